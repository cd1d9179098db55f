fn main() {
    print!("hello");
}
