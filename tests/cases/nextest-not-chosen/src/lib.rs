pub fn seven() -> u32 {
    7
}

#[test]
fn needs_nextest() {
    std::env::var("NEXTEST").unwrap();
}
