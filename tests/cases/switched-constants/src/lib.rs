pub mod time {
    pub const MINUTE: u32 = 30 << 1;
    pub const HOUR: u32 = MINUTE * 60;
    const _: () = assert!(HOUR != 1);
}
use time::HOUR;

const fn square(n: u8) -> u8 {
    n * n
}
const SQUARES: [u8; 2] = [square(3), square(4)];

pub const ECHOED: u32 = 5 << 1;
pub const ONE: u8 = 2 >> 1;
pub const OWNED: (String, u8) = (String::new(), 1 << 1);

pub fn seconds(hours: u32) -> u32 {
    hours.saturating_mul(HOUR)
}

pub fn nth(n: usize) -> &'static u8 {
    &SQUARES[n]
}

pub fn echo() -> u32 {
    ECHOED
}

pub fn is_one(n: u8) -> bool {
    matches!(n, ONE)
}

pub fn owned() -> (String, u8) {
    OWNED
}
