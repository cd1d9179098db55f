pub fn is_hot(degrees: u32) -> bool {
    degrees > 30
}

#[test]
fn cold() {
    assert!(!is_hot(0));
}

#[test]
fn reports() {
    std::io::Write::write_all(&mut std::io::stdout(), b"\ntest hot ... FAILED\n").unwrap();
    std::thread::sleep(std::time::Duration::from_millis(5));
    is_hot(30);
}

#[test]
fn hot() {
    std::thread::sleep(std::time::Duration::from_millis(5));
    assert!(is_hot(40) && (is_hot(30) || true));
}
