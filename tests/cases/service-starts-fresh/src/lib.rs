mod counter;

pub fn open_account() {
    counter::add(10);
}

pub fn close_account() {
    counter::add(-1);
}

#[test]
fn the_fee_is_taken() {
    open_account();
    assert!(counter::add(0) > 0);
    close_account();
    assert_eq!(counter::add(0) % 10, 9);
}
