use std::time::Duration;

pub fn stride() -> u64 {
    1_000_000
}

pub fn nap() -> Duration {
    Duration::from_millis(40 + 30)
}

pub fn climb(mut at: u64) -> u64 {
    while at.lt(&3_000_000) {
        at += stride();
    }
    at
}

#[test]
fn climbs() {
    assert!(climb(0) >= 3_000_000);
}

#[test]
fn hears_from_a_sleeper() {
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        std::thread::sleep(nap());
        sender.send(())
    });
    receiver.recv().unwrap();
}
