use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

pub struct Seats(pub AtomicU32);
pub static TAKEN: Seats = Seats(AtomicU32::new(0));
pub static SCALE: AtomicU32 = AtomicU32::new(1);

pub fn free_seat() {
    TAKEN.0.store(0, SeqCst);
}

pub fn forget_mode() {
    std::env::remove_var("CASE_MODE");
}

pub fn remove_draft() {
    std::fs::remove_file("draft").unwrap();
}

pub fn scaled(n: u32) -> u32 {
    n * SCALE.load(SeqCst)
}
