pub fn is_empty(name: &str) -> bool {
    name.is_empty()
}

#[cfg(not(feature = "strict"))]
pub fn is_allowed(name: &str) -> bool {
    name.is_ascii()
}

#[cfg(feature = "strict")]
pub fn is_short(name: &str) -> bool {
    name.len().lt(&3)
}
