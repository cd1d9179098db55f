pub fn double(n: u32) -> u32 {
    n << 1
}

#[test]
fn doubles() {
    assert_eq!(double(4).to_string(), std::env::var("FROM_RUNNER").unwrap());
}
