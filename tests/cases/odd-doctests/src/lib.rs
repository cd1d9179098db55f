//! ```ignore
//! this is no Rust
//! ```
//!
//! ```no_run
//! loop { sample::idle(); }
//! ```

/// ```compile_fail
/// let _ = [0u8; sample::ROOM - 4];
/// ```
pub const ROOM: usize = 7 >> 1;

/// ```
/// struct Local;
/// assert!(std::any::type_name::<Local>().starts_with("rust_out::main"));
/// assert_eq!(sample::one(), 1);
/// ```
pub fn one() -> u8 {
    1
}

/// ```
/// #[macro_use] extern crate sample as renamed;
/// fn main() -> Result<(), String> {
///     assert_eq!(std::env::args().count(), 1);
///     if renamed::two() == 2 { Ok(()) } else { Err("not two".into()) }
/// }
/// ```
pub fn two() -> u8 {
    2
}

/// ```edition2015
/// let async = sample::three();
/// assert_eq!(async, 3);
/// ```
pub fn three() -> u8 {
    3
}

pub fn idle() {
    std::thread::yield_now();
}
