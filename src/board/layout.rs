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
/// How many words of records were asked for, which may be more than there are.
pub const RECORD_WORDS: usize = 7;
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

// The rest of the board holds what observing arms saw. A recording starts with it zeroed.
pub const WORDS: usize = 8 << 20;
/// How often any expression was compared with its mutants.
pub const ALL_EVALUATIONS: usize = 13 << 19;
/// A hash table of the places of records, by their keys. All processes share the records.
pub const INDEX: usize = ALL_EVALUATIONS + 8;
pub const INDEX_SLOTS: usize = 1 << 15;
pub const RECORDS: usize = INDEX + INDEX_SLOTS;

/// The words of a record. It is about a site, or about one of the expressions in it.
pub mod record {
    /// The site in the high half. In the low half 0, or the number of the expression plus 1.
    pub const KEY: usize = 0;
    /// In words.
    pub const SIZE: usize = 1;

    /// Of a site: how often its expressions were compared with their mutants.
    pub const EVALUATIONS: usize = 2;
    /// Of a site: how many of its mutants need no more comparing.
    pub const SETTLED: usize = 3;
    /// Of a site: 0, `ALL_SETTLED` or `GAVE_UP`.
    pub const STOPPED: usize = 4;
    pub const ALL_SETTLED: u64 = 1;
    pub const GAVE_UP: u64 = 2;

    /// Of an expression: how many operands it has.
    pub const OPERANDS: usize = 2;
    /// Of an expression: how many evaluations began and did not end, as when an operand panics.
    pub const UNFINISHED: usize = 3;
    /// Of an expression: how many distinct sets of operands it has had, counted to just past `SAMPLES`.
    pub const DISTINCT: usize = 4;
    pub const SAMPLES: usize = 4;

    /// Then come the operands, and after them the mutants.
    pub const HEAD: usize = 5;
    /// An operand has its greatest `rank`, the complement of its least, and its samples.
    pub const OPERAND_WORDS: usize = 2 + 3 * SAMPLES;
    /// A mutant has its state, and where that is `DIFFERS` its value and the original's.
    pub const MUTANT_WORDS: usize = 7;

    pub const SAME: u64 = 0;
    /// It gave the same value, but would have left out code that may have an effect.
    pub const SKIPS_CODE: u64 = 1;
    pub const UNKNOWN: u64 = 2;
    pub const DIFFERS: u64 = 3;

    /// A word with the order of the numbers that an `i64` holds; 0 or `u64::MAX` beyond them.
    pub fn rank(number: i128) -> u64 {
        number.clamp(i64::MIN.into(), i64::MAX.into()) as u64 ^ 1 << 63
    }
}
