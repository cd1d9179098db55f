pub fn seed() -> u32 {
    7
}

#[test]
fn is_seeded() {
    let file = std::env::var("SEED").unwrap();
    assert_eq!(std::fs::read_to_string(file).unwrap(), seed().to_string());
}
