pub fn other(flag: bool) -> bool {
    !flag
}
