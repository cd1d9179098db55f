fn main() {
    print!("{}", sample::EIGHT);
}
