fn main() {
    print!("{}", sample::double(4));
}
