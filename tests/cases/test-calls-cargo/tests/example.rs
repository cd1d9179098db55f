#[test]
fn the_example_prints_eight() {
    let mut cargo = std::process::Command::new(env!("CARGO"));
    let output = cargo.args(["run", "--example", "show"]).output().unwrap();
    assert_eq!(output.stdout, b"8", "{output:?}");
}
