pub fn greeting() -> String {
    "hello".into()
}

pub fn unlock() {
    std::fs::remove_file("/tmp/case.lock").unwrap();
}
