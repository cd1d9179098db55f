//! The board: a file that nsmut shares with woven code, to choose a mutant and to count hits.

// Some of it only the runtime uses.
#[allow(dead_code)]
mod layout;
mod process;
mod values;

#[cfg(test)]
pub use layout::WORDS;
pub use layout::{BUILDS, CHECKS, FIRST_PROBE, SITES};
pub use process::{ANCHOR, process_end, watch_process};
pub use values::{OperandValues, RecordedValues};

use anyhow::Result;
use layout::*;
use nix::fcntl::{FallocateFlags, fallocate};
use nsmut_mutators::weave::{MARKER_SITES, OBSERVER, values::SHARED_MODULES};
use std::collections::BTreeSet;
use std::fs::File;
use std::os::unix::fs::FileExt;

/// The source of the crate that woven code calls.
pub fn runtime() -> String {
    let own = [
        include_str!("layout.rs"),
        include_str!("runtime.rs"),
        include_str!("runtime_observer.rs"),
        include_str!("runtime_process.rs"),
    ];
    let shared = SHARED_MODULES.map(|(name, text)| format!("pub mod {name} {{\n{text}}}\n"));
    format!("#![no_std]\n{}{}const OBSERVER: u32 = {OBSERVER};\n", own.concat(), shared.concat())
}

const _: () = assert!(SITES / 2 < MARKER_SITES.start && MARKER_SITES.end <= FIRST_PROBE);
const _: () = assert!(8 * WORDS as u64 == crate::sandbox::BOARD_BYTES);
const _: () = assert!(LOG + 2 * LOG_ENTRIES as usize <= WATCHED);
const _: () = assert!(STATICS + 2 * MOST_STATICS < ALL_EVALUATIONS);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    Off,
    /// No mutant; count the hits of every site, and observe values.
    Record,
    /// This arm of this site, until it has been hit more than `most_hits` times.
    On {
        site: u32,
        arm: u32,
        most_hits: u64,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// How often the mutant ran.
    pub hits: u64,
    /// Sites with their hits; each process adds its own.
    pub log: Vec<(u32, u64)>,
    /// The sites from [`FIRST_PROBE`] on that were hit, with or without a mutant; sorted.
    pub entered: Vec<u32>,
    /// `None` unless this was a recording, and all that was observed fitted on the board.
    pub values: Option<RecordedValues>,
    /// Too many processes ran for the log to hold them all.
    pub overflowed: bool,
    /// A test had Cargo build a member.
    pub builds: bool,
    /// A test had Cargo check a member, without building it.
    pub checks: bool,
}

pub fn set(board: &File, setting: Setting) -> Result<()> {
    let mut words = [0u64; LOG];
    match setting {
        Setting::Off => {}
        Setting::Record => {
            words[MODE] = RECORD;
            let zero = FallocateFlags::FALLOC_FL_PUNCH_HOLE | FallocateFlags::FALLOC_FL_KEEP_SIZE;
            let (start, words) = (ALL_EVALUATIONS as i64, (WORDS - ALL_EVALUATIONS) as i64);
            fallocate(board, zero, 8 * start, 8 * words)?;
        }
        Setting::On { site, arm, most_hits } => {
            (words[MODE], words[ARM]) = (u64::from(site) + 1, arm.into());
            words[MOST_HITS] = most_hits;
        }
    }
    Ok(board.write_all_at(words.map(u64::to_ne_bytes).as_flattened(), 0)?)
}

/// Sets [`BUILDS`] or [`CHECKS`].
pub fn raise_flag(board: &File, word: usize) -> Result<()> {
    Ok(board.write_all_at(&[1], 8 * word as u64)?)
}

pub fn read(board: &File) -> Result<Reading> {
    let words = |from: usize, count: usize| -> Result<Vec<u64>> {
        let mut bytes = vec![[0; 8]; count];
        board.read_exact_at(bytes.as_flattened_mut(), 8 * from as u64)?;
        Ok(bytes.into_iter().map(u64::from_ne_bytes).collect())
    };
    let header = words(0, LOG)?;
    let log = words(LOG, 2 * header[LOGGED].min(LOG_ENTRIES) as usize)?;
    let log = log.chunks(2).map(|entry| (entry[0] as u32, entry[1]));
    let (log, probes): (Vec<_>, Vec<_>) = log.partition(|(site, _)| *site < FIRST_PROBE);
    let is_whole = header[MODE] == RECORD && header[RECORD_WORDS] <= (WORDS - RECORDS) as u64;
    let records = is_whole.then(|| words(RECORDS, header[RECORD_WORDS] as usize)).transpose()?;
    Ok(Reading {
        values: records.as_deref().and_then(values::parse),
        hits: header[HITS],
        log,
        entered: BTreeSet::from_iter(probes.into_iter().map(|(site, _)| site))
            .into_iter()
            .collect(),
        overflowed: header[LOGGED] > LOG_ENTRIES,
        builds: header[BUILDS] != 0,
        checks: header[CHECKS] != 0,
    })
}
