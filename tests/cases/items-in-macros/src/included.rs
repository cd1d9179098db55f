pub fn included(flag: bool) -> (bool, bool) {
    (!flag, include!("value.in"))
}
