pub fn double(n: u32) -> u32 {
    n << 1
}

#[test]
fn doubles() {
    assert_eq!(double(4), 8);
    assert!(include_str!("lib.rs").lines().all(|line| line.len() < 80));
}
