use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

pub static BUSY: AtomicBool = AtomicBool::new(false);

pub fn release() {
    BUSY.store(false, SeqCst);
}

#[test]
fn a_takes_and_releases() {
    BUSY.store(true, SeqCst);
    release();
}

#[test]
fn b_finds_it_free() {
    std::thread::sleep(std::time::Duration::from_millis(60));
    assert!(!BUSY.load(SeqCst));
}
