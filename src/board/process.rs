//! Asks the runtime whether a test program leaves its process as it found it.

use super::layout::{AT_EXIT, MOST_STATICS, NOT_HIT, UNCHANGED, WATCH_NEXT, WATCHED};
use anyhow::Result;
use std::fs::File;
use std::os::unix::fs::FileExt;

/// The symbol from which the places of `static`s are counted.
pub const ANCHOR: &str = "NSMUT_ANCHOR";

/// Both are true unless the runtime saw otherwise.
pub struct ProcessEnd {
    pub has_changed: bool,
    pub ran_mutant: bool,
}

/// Has the next woven process watch these `static`s, each a place and a size. `None` watches nothing.
pub fn watch_process(board: &File, statics: Option<&[(i64, u64)]>) -> Result<()> {
    let words = match statics.filter(|it| it.len() <= MOST_STATICS) {
        Some(statics) => {
            let ranges = statics.iter().flat_map(|&(place, size)| [place as u64, size]);
            [WATCH_NEXT, 0, statics.len() as u64].into_iter().chain(ranges).collect()
        }
        None => vec![0, 0],
    };
    let bytes: Vec<_> = words.into_iter().flat_map(u64::to_ne_bytes).collect();
    Ok(board.write_all_at(&bytes, 8 * WATCHED as u64)?)
}

pub fn process_end(board: &File) -> Result<ProcessEnd> {
    let mut word = [0; 8];
    board.read_exact_at(&mut word, 8 * AT_EXIT as u64)?;
    let flags = u64::from_ne_bytes(word);
    Ok(ProcessEnd { has_changed: flags & UNCHANGED == 0, ran_mutant: flags & NOT_HIT == 0 })
}
