pub fn chosen() -> u32 {
    7
}

pub fn retried() -> u32 {
    7
}

pub fn shaky() -> u32 {
    7
}

pub fn filtered() -> u32 {
    7
}

pub fn unasked() -> u32 {
    7
}

/// ```
/// assert_eq!(sample::documented(), 7);
/// ```
pub fn documented() -> u32 {
    7
}

#[cfg(test)]
fn alone() {
    static IS_USED: std::sync::OnceLock<()> = std::sync::OnceLock::new();
    IS_USED.set(()).unwrap();
    assert_eq!(std::env::var("NEXTEST_PROFILE").unwrap(), "fast");
    assert_eq!(chosen(), 7);
}

#[test]
fn one() {
    alone();
}

#[test]
fn two() {
    alone();
}

#[test]
fn steady() {
    assert_eq!(retried(), 7);
}

#[test]
fn second_try() {
    assert!(shaky() == 7 || std::env::var("NEXTEST_ATTEMPT").unwrap() == "2");
}

#[test]
fn slow() {
    assert_eq!(filtered(), 7);
}

#[test]
fn is_unasked() {
    assert_eq!(unasked(), 7);
}
