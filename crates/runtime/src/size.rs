//! Sizes as users write them.

/// The bytes of a size such as `4096`, `512m` or `1.5 GiB`. Units are powers of 1024, however they
/// are spelled.
pub fn parse_size(text: &str) -> Option<u64> {
    parse_size::Config::new().with_binary().parse_size(text.trim()).ok()
}

#[cfg(test)]
mod tests {
    use super::parse_size;

    #[test]
    fn sizes_are_read_with_or_without_a_unit() {
        assert_eq!(parse_size("4096"), Some(4096));
        assert_eq!(parse_size("512m"), Some(512 << 20));
        assert_eq!(parse_size("500MB"), Some(500 << 20));
        assert_eq!(parse_size(" 2 GiB "), Some(2 << 30));
        assert_eq!(parse_size("1.5Gi"), Some(3 << 29));
        for text in ["G", "-1", "3 pages", "99999999999999G"] {
            assert_eq!(parse_size(text), None, "{text}");
        }
    }
}
