/// ```ignore
/// assert_eq!(sample::half(8), 4);
/// ```
pub fn half(n: u32) -> u32 {
    n / 2
}
