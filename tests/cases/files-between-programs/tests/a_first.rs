#[test]
fn saves() {
    std::fs::write("greeting.txt", case::greeting()).unwrap();
}

#[test]
fn locks() {
    std::fs::write("/tmp/case.lock", "").unwrap();
    case::unlock();
}
