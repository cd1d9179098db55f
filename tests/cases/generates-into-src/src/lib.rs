pub mod made;

pub static MASK: u32 = 1 << 3;

pub fn double(n: u32) -> u32 {
    n << 1
}

#[test]
fn doubles() {
    assert_eq!((double(4), MASK), (made::EIGHT, 8));
    assert_eq!(std::fs::read_to_string("made.txt").unwrap(), "8");
}
