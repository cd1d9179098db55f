pub fn depth() -> u64 {
    1_000 + 20
}

pub fn dive(n: u64) -> u64 {
    match n.checked_sub(1) {
        Some(rest) => dive(rest) ^ (n & 1) ^ (n & 2) ^ (n & 4) ^ (n & 8),
        None => 0,
    }
}

#[test]
fn dives() {
    std::hint::black_box(dive(depth()));
}
