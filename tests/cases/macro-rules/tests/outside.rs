sample::summer!(2 << 1, 3);

#[test]
fn sums_in_another_crate() {
    assert_eq!(sum(5), 12);
}
