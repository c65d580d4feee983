/// What is charged for an order, month by month, in cents.
pub fn charges(total: u64) -> Vec<u64> {
    vec![total]
}
