/// Whether packet `a` was sent after packet `b`. Numbers start again from zero after 65,535, and
/// of two numbers the later is the one that is less than 32,768 ahead.
pub fn is_later(a: u16, b: u16) -> bool {
    (a > b && a - b < 32_768) || (a < b && b - a > 32_768)
}

#[cfg(test)]
mod tests {
    use super::is_later;

    #[test]
    fn orders_neighbours() {
        assert!(is_later(2, 1));
        assert!(!is_later(1, 2));
        assert!(!is_later(1, 1));
    }
}
