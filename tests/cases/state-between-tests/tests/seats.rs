#[test]
fn a_takes_a_seat() {
    case::TAKEN.0.store(1, std::sync::atomic::Ordering::SeqCst);
    case::free_seat();
}

#[test]
fn b_finds_none_taken() {
    std::thread::sleep(std::time::Duration::from_millis(40));
    assert_eq!(case::TAKEN.0.load(std::sync::atomic::Ordering::SeqCst), 0);
}
