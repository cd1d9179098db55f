#![feature(never_type)]

/// ```
/// assert_eq!(sample::double(3), 6);
/// ```
pub fn double(n: u32) -> u32 {
    n << 1
}
