//! Measures what a job uses. All other processes of the cell are the job's.

use super::foresight::Foresight;
use super::leftovers::segments;
use super::sleepers::Threads;
use crate::sandbox::{Limit, Limits, SHARED, Usage};
use anyhow::Result;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::statfs::{Statfs, fstatfs, statfs};
use nix::sys::time::TimeValLike;
use procfs::process::Process;
use std::fs::{self, File};
use std::time::{Duration, Instant};

/// What the kernel spends on a file beyond its content, so that empty files count too.
const BYTES_PER_FILE: u64 = 1024;
const BLOCK: u64 = 512;
const TICK: Duration = Duration::from_millis(10);

pub struct UsageMeter<'a> {
    scratch: &'a File,
    started: Instant,
    cpu_before: Duration,
    disk_before: u64,
    foresight: Foresight,
    /// The limit that the job is sure to pass.
    pub foreseen: Option<Limit>,
    pub usage: Usage,
}

impl UsageMeter<'_> {
    pub fn start(scratch: &File, foresight: Foresight) -> Result<UsageMeter<'_>> {
        let (cpu_before, disk_before) = lasting(scratch)?;
        Ok(UsageMeter {
            scratch,
            started: Instant::now(),
            cpu_before,
            disk_before,
            foresight,
            foreseen: None,
            usage: Usage::default(),
        })
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// Stops early once a limit is passed: among thousands of busy tasks the cell gets little time.
    pub fn sample(&mut self, limits: &Limits) -> Result<()> {
        let interval = self.elapsed() - self.usage.wall;
        self.usage.wall += interval;
        let (mut cpu, mut disk) = self.settle()?;
        let names = fs::read_dir("/proc")?.flatten().map(|entry| entry.file_name());
        let pids: Vec<i32> =
            names.filter_map(|name| name.to_str()?.parse().ok()).filter(|&pid| pid != 1).collect();
        let page = procfs::page_size();
        let mut memory = segments().resident_pages * page;
        let mut tasks = pids.len() as u64;
        self.usage.tasks = self.usage.tasks.max(tasks);
        for &pid in &pids {
            if self.passed(limits).is_some() {
                break;
            }
            let Ok(process) = Process::new(pid) else { continue };
            let Ok(stat) = process.stat() else { continue };
            // These hold what the children used that it has waited for.
            cpu += TICK * (stat.utime + stat.stime + (stat.cutime + stat.cstime) as u64) as u32;
            disk += process.io().map_or(0, |io| io.write_bytes);
            memory += stat.rss * page;
            tasks += (stat.num_threads as u64).saturating_sub(1);
            self.usage.disk = self.usage.disk.max(disk);
            self.usage.cpu = cpu;
            self.usage.memory = self.usage.memory.max(memory);
            self.usage.tasks = self.usage.tasks.max(tasks);
        }
        if limits.idle.is_some() && self.passed(limits).is_none() {
            let threads = Threads::of(&pids);
            if threads.all_sleep() {
                self.usage.idle += interval;
            }
            self.foreseen = self.foresight.look(threads, &pids, &self.usage, limits);
        }
        Ok(())
    }

    /// Takes the figures that outlast processes, and returns the CPU time and the disk among them.
    pub fn settle(&mut self) -> Result<(Duration, u64)> {
        let (cpu, disk) = lasting(self.scratch)?;
        let disk = disk.saturating_sub(self.disk_before);
        (self.usage.cpu, self.usage.disk) = (cpu - self.cpu_before, self.usage.disk.max(disk));
        Ok((self.usage.cpu, disk))
    }

    pub fn passed(&self, limits: &Limits) -> Option<Limit> {
        fn over<T: PartialOrd>(used: T, limit: Option<T>) -> bool {
            limit.is_some_and(|limit| used > limit)
        }
        let used = &self.usage;
        [
            (over(used.tasks, limits.tasks), Limit::Tasks),
            (over(used.memory, limits.memory), Limit::Memory),
            (over(used.disk, limits.disk), Limit::Disk),
            (over(used.output, limits.output), Limit::Output),
            (over(used.cpu, limits.cpu), Limit::Cpu),
            (over(used.wall, limits.wall) || over(used.idle, limits.idle), Limit::Wall),
        ]
        .into_iter()
        .find_map(|(passed, limit)| passed.then_some(limit))
        .or(self.foreseen)
    }
}

/// The CPU time of the processes reaped so far; what they wrote to real disks, and the scratch space.
fn lasting(scratch: &File) -> Result<(Duration, u64)> {
    let reaped = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    let cpu = (reaped.user_time() + reaped.system_time()).num_microseconds();
    let scratch = bytes_used(&fstatfs(scratch)?) + bytes_used(&statfs(SHARED)?);
    Ok((Duration::from_micros(cpu as u64), scratch + reaped.block_writes() as u64 * BLOCK))
}

pub fn bytes_used(space: &Statfs) -> u64 {
    (space.blocks() - space.blocks_free()) * space.block_size() as u64
        + (space.files() - space.files_free()) * BYTES_PER_FILE
}
