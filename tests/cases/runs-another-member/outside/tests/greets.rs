#[test]
fn says_hello() {
    let greeter = concat!(env!("CARGO_TARGET_TMPDIR"), "/../debug/greeter");
    assert_eq!(std::process::Command::new(greeter).output().unwrap().stdout, b"hello");
}
