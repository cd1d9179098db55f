pub static EIGHT: u32 = 1 << 3;

/// ```
/// assert_eq!(sample::double(3), 6);
/// ```
pub fn double(n: u32) -> u32 {
    n * built::TWO
}
