#![deny(warnings)]

const fn digits(mut n: u64) -> u64 {
    let mut seen = 0;
    while n != 0 {
        seen = n;
        n /= 10;
    }
    seen
}

pub const FIRST: u64 = digits(7);

#[test]
fn first_digit() {
    assert_eq!(FIRST, 7);
}
