//! A sample.

/// ```compile_fail
/// const TOO_LARGE: u8 = sample::digit(10);
/// ```
pub const fn digit(n: u8) -> u8 {
    if n > 9 {
        panic!("no digit");
    }
    n
}

/// Quotes the kernel.
pub fn complaint(file: String) -> String {
    file + ": No space left on device, or Disk quota exceeded"
}
