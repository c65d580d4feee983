use crate::suppressions::Suppressions;

pub fn recipients(subscribers: &[u64], suppressions: &Suppressions) -> Vec<u64> {
    subscribers
        .iter()
        .copied()
        .filter(|id| !suppressions.ids().contains(id))
        .collect()
}
