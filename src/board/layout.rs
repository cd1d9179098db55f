// The one description of the board. Both nsmut and the runtime are compiled with this file, so it
// must suit an old rustc without `std`.

/// How many sites the runtime has room for. A macro, since assembly takes no constant.
macro_rules! sites {
    () => {
        2097152
    };
}
pub const SITES: u32 = sites!();
/// A site from here on has no switch. It says that a function was entered, in every mode.
pub const FIRST_PROBE: u32 = SITES - (1 << 16);

// The board is 64-bit words. These come first.
/// 0 for nothing, `RECORD`, or the active site plus 1.
pub const MODE: usize = 0;
pub const ARM: usize = 1;
/// The process exits once `HITS` passes this.
pub const MOST_HITS: usize = 2;
pub const HITS: usize = 3;
/// How many log entries were asked for, which may be more than there are.
pub const LOGGED: usize = 4;
/// Not 0 once a test has had Cargo build a member.
pub const BUILDS: usize = 5;
/// Not 0 once a test has had Cargo check a member without building it.
pub const CHECKS: usize = 6;
/// From here on, a site and its count of hits for each entry.
pub const LOG: usize = 8;

// After the log: whether a test program leaves its process as it found it.
/// 0, `WATCH_NEXT`, or the id of the process that has taken this up.
pub const WATCHED: usize = 25 << 18;
pub const WATCH_NEXT: u64 = u64::MAX;
/// What that process says as it exits: `UNCHANGED` and `NOT_HIT`, or neither.
pub const AT_EXIT: usize = WATCHED + 1;
pub const UNCHANGED: u64 = 1;
pub const NOT_HIT: u64 = 2;
/// How many `static`s it watches. A place and a size for each follow.
pub const STATICS: usize = WATCHED + 2;
pub const MOST_STATICS: usize = 1 << 13;

pub const LOG_ENTRIES: u64 = 3 << 20;
pub const RECORD: u64 = u64::MAX;
