#[test]
fn reads_what_was_saved() {
    assert_eq!(std::fs::read_to_string("greeting.txt").unwrap(), "hello");
}
