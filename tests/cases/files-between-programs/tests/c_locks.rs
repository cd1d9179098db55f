#[test]
fn finds_no_lock() {
    assert!(std::fs::metadata("/tmp/case.lock").is_err());
}
