/// Whether packet `a` was sent after packet `b`. Numbers start again from zero after 65,535, and
/// of two numbers the later is the one that is less than 32,768 ahead.
pub fn is_later(a: u16, b: u16) -> bool {
    (a.wrapping_sub(b) as i16) > 0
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

    #[test]
    fn orders_across_zero() {
        assert!(is_later(0, 65_535));
        assert!(!is_later(65_535, 0));
    }

    #[test]
    fn leaves_opposites_unordered() {
        assert!(is_later(32_767, 0));
        assert!(!is_later(32_768, 0));
        assert!(!is_later(0, 32_768));
    }
}
