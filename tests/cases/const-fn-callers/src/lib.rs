pub struct Span(pub u32);
pub struct Size(pub u32);

impl Span {
    pub const fn new(n: u32) -> Span {
        Span(twice(n))
    }
}

impl Size {
    pub const fn new(n: u32) -> Size {
        Size(n << 2)
    }
}

const fn twice(n: u32) -> u32 {
    n << 1
}

/// ```
/// const EIGHT: u32 = sample::eightfold(1);
/// assert_eq!(EIGHT, 8);
/// ```
pub const fn eightfold(n: u32) -> u32 {
    n << 3
}

pub const fn label() -> String {
    String::new()
}

pub const UNIT: Size = Size::new(1);

#[test]
fn values() {
    assert_eq!((Span::new(2).0, UNIT.0, label()), (4, 4, String::new()));
}
