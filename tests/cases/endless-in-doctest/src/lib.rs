/// ```
/// const LEFT: u64 = sample::drain(7);
/// assert_eq!(LEFT, 0);
/// ```
pub const fn drain(mut n: u64) -> u64 {
    while n != 0 {
        n /= 10;
    }
    n
}
