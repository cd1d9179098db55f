//! The file that nsmut shares with woven code. `switch/runtime.rs` is the other side.

use crate::cargo::shim::NOTICE_AT;
use anyhow::Result;
use std::fs::File;
use std::os::unix::fs::FileExt;

/// The board is 64-bit words. These come first; the log follows, a site and a count for each entry.
const HEADER: usize = 8;
const MODE: usize = 0;
const ARM: usize = 1;
const BUDGET: usize = 2;
const HITS: usize = 3;
const LOGGED: usize = 4;
const LOG_ENTRIES: u64 = 3 << 20;
const RECORD: u64 = u64::MAX;

/// How many sites the runtime has room for.
pub const SITES: u32 = 1 << 21;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    Off,
    /// No mutant; count the hits of every site.
    Record,
    /// This arm of this site, until it has been hit more than `budget` times.
    On {
        site: u32,
        arm: u32,
        budget: u64,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// How often the mutant ran.
    pub hits: u64,
    /// Sites with their hits; each process adds its own.
    pub log: Vec<(u32, u64)>,
    /// Too many processes ran for the log to hold them all.
    pub overflowed: bool,
    /// A test had Cargo build a member.
    pub builds: bool,
    /// A test had Cargo check a member, without building it.
    pub checks: bool,
}

pub fn set(board: &File, setting: Setting) -> Result<()> {
    let mut words = [0u64; HEADER];
    match setting {
        Setting::Off => {}
        Setting::Record => words[MODE] = RECORD,
        Setting::On { site, arm, budget } => {
            (words[MODE], words[ARM], words[BUDGET]) = (u64::from(site) + 1, arm.into(), budget);
        }
    }
    Ok(board.write_all_at(words.map(u64::to_ne_bytes).as_flattened(), 0)?)
}

pub fn read(board: &File) -> Result<Reading> {
    let words = |from: usize, count: usize| -> Result<Vec<u64>> {
        let mut bytes = vec![[0; 8]; count];
        board.read_exact_at(bytes.as_flattened_mut(), 8 * from as u64)?;
        Ok(bytes.into_iter().map(u64::from_ne_bytes).collect())
    };
    let header = words(0, HEADER)?;
    let log = words(HEADER, 2 * header[LOGGED].min(LOG_ENTRIES) as usize)?;
    let [builds, checks, ..] = header[NOTICE_AT as usize / 8].to_ne_bytes().map(|byte| byte != 0);
    Ok(Reading {
        hits: header[HITS],
        log: log.chunks(2).map(|entry| (entry[0] as u32, entry[1])).collect(),
        overflowed: header[LOGGED] > LOG_ENTRIES,
        builds,
        checks,
    })
}
