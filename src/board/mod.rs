//! The board: a file that nsmut shares with woven code, to choose a mutant and to count hits.

// Some of it only the runtime uses.
#[allow(dead_code)]
mod layout;
mod process;

pub use layout::{BUILDS, CHECKS, FIRST_PROBE, SITES};
pub use process::{ANCHOR, process_end, watch_process};

use anyhow::Result;
use layout::*;
use std::collections::BTreeSet;
use std::fs::File;
use std::os::unix::fs::FileExt;

/// The source of the crate that woven code calls.
pub const RUNTIME: &str = concat!(
    "#![no_std]\n",
    include_str!("layout.rs"),
    include_str!("runtime.rs"),
    include_str!("runtime_process.rs")
);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    Off,
    /// No mutant; count the hits of every site.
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
        Setting::Record => words[MODE] = RECORD,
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
    Ok(Reading {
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
