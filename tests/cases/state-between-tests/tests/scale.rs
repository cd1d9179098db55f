#[test]
fn a_sets_the_scale() {
    case::SCALE.store(5, std::sync::atomic::Ordering::SeqCst);
}

#[test]
fn b_never_shrinks() {
    std::thread::sleep(std::time::Duration::from_millis(40));
    assert!(case::scaled(10) >= 10);
}
