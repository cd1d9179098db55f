pub fn rate() -> u32 {
    5
}
