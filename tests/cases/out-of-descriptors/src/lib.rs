pub fn describe(opened: usize) -> &'static str {
    if opened == 0 { "none" } else { "some" }
}

#[test]
fn describes_a_full_table() {
    let open = || std::fs::File::open("Cargo.toml").ok();
    let files: Vec<_> = std::iter::from_fn(open).collect();
    assert_eq!(describe(files.len()), "some");
}
