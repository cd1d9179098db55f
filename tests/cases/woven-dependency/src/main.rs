fn seen(n: u8) -> usize {
    let mut typed = Vec::new();
    typed.push(n);
    let mut named = Vec::new();
    named.extend(Some(n));
    let named: Vec<u8> = named;
    typed.len() + named.len() + sample::LIMIT
}

fn main() {
    seen(0);
}

#[test]
fn counts() {
    assert_eq!(seen(1), 7);
}
