use std::num::NonZeroU8;

/// What is charged for an order, month by month, in cents.
pub fn charges(total: u64) -> Vec<u64> {
    vec![total]
}

/// The same, spread over several months, with the odd cents in the earliest ones.
pub fn spread_charges(total: u64, months: NonZeroU8) -> Vec<u64> {
    let months = u64::from(months.get());
    let (each, odd) = (total / months, total % months);
    (0..months).map(|month| each + u64::from(month <= odd)).collect()
}
