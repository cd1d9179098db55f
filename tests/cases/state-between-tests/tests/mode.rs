#[test]
fn a_sets_a_mode() {
    std::env::set_var("CASE_MODE", "on");
    case::forget_mode();
}

#[test]
fn b_finds_no_mode() {
    std::thread::sleep(std::time::Duration::from_millis(40));
    assert!(std::env::var("CASE_MODE").is_err());
}
