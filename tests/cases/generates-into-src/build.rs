fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    std::fs::write("src/made.rs", "pub const EIGHT: u32 = 8;").unwrap();
    std::fs::write("made.txt", "8").unwrap();
}
