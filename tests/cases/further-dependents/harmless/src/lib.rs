#[test]
fn emptiness() {
    assert!(rules::is_empty("") && !rules::is_empty("a"));
}

#[test]
fn fails_anyway() {
    panic!("`cargo test` at the root does not run this");
}
