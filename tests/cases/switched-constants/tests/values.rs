use sample::*;

#[test]
fn values() {
    assert_eq!((seconds(1), *nth(0), owned().1), (3600, 9, 2));
    assert!(is_one(1) && !is_one(0));
    assert_eq!(echo(), sample::ECHOED);
}
