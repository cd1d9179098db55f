#[test]
fn shortness() {
    assert!(rules::is_short("") && !rules::is_short("long"));
}
