pub const FACTOR: u8 = 1 << 1;
pub static OFFSET: u8 = 3 - 1;

pub fn archive() -> u8 {
    std::fs::rename("inbox", "archive").unwrap();
    let number: u8 = std::fs::read_to_string("archive/old/number").unwrap().trim().parse().unwrap();
    number * FACTOR + OFFSET
}

#[test]
fn archives() {
    assert_eq!(archive(), 16);
}
