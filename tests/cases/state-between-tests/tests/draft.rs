#[test]
fn a_writes_a_draft() {
    std::fs::write("draft", "").unwrap();
    case::remove_draft();
}

#[test]
fn b_finds_no_draft() {
    std::thread::sleep(std::time::Duration::from_millis(40));
    assert!(!std::path::Path::new("draft").exists());
}
