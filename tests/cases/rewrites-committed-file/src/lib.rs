mod checked;
mod made;

pub fn price(n: u32) -> u32 {
    n * made::rate()
}

pub fn rest(n: u32) -> u32 {
    n % checked::rate_again()
}

#[test]
fn prices() {
    assert_eq!((price(2), rest(14)), (14, 0));
    assert!(std::fs::read_to_string("src/made.rs").unwrap().contains('7'));
}
