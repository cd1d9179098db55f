use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

static TAKEN: AtomicBool = AtomicBool::new(false);

pub fn take() -> bool {
    !TAKEN.swap(true, SeqCst)
}

#[test]
fn first() {
    assert!(take());
}

#[test]
fn second() {
    assert!(take());
}
