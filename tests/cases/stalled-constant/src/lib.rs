const fn sum(all: &[u8], more: &[u8]) -> u8 {
    let (mut total, mut i, mut j) = (0, 0, 0);
    while i < all.len() {
        total |= all[i];
        i += 1;
    }
    while j < more.len() {
        total |= more[j];
        j += 1;
    }
    total
}

pub const BITS: u8 = sum(&[1, 2], &[]);

#[test]
fn bits() {
    assert_eq!(BITS, 3);
}
