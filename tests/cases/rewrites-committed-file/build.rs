fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    std::fs::write("src/made.rs", "pub fn rate() -> u32 { 7 }").unwrap();
}
