fn answer() -> u32 {
    21 << 1
}

fn main() {
    print!("{}", answer());
}
