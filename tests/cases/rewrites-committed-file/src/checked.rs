pub fn rate_again() -> u32 {
    7
}
