fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=src/checked.rs");
    let checked = "pub fn rate_again() -> u32 {\n    7\n}\n";
    if std::fs::read_to_string("src/checked.rs").unwrap() != checked {
        std::fs::write("src/checked.rs", checked).unwrap();
    }
    std::fs::write("src/made.rs", "pub fn rate() -> u32 { 7 }").unwrap();
}
