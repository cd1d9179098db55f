pub fn untested(flag: bool) -> bool {
    !flag
}
