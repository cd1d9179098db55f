pub fn is_full(count: u32) -> bool {
    count >= 2
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

    static SEATS: AtomicU32 = AtomicU32::new(0);

    fn take_a_seat() {
        let count = SEATS.fetch_add(1, SeqCst) + 1;
        assert_eq!(super::is_full(count), count == 2);
    }

    #[test]
    fn first() {
        take_a_seat()
    }

    #[test]
    fn second() {
        take_a_seat()
    }
}
