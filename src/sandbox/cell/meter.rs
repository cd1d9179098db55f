//! Measures what a job uses. All other processes of the cell are the job's.

use super::foresight::Foresight;
use super::leftovers::segments;
use super::sleepers::Threads;
use crate::sandbox::{Limit, Limits, SHARED, Usage};
use anyhow::Result;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::statfs::{Statfs, fstatfs, statfs};
use nix::sys::time::TimeValLike;
use nix::unistd::{SysconfVar, sysconf};
use std::fs::{self, File};
use std::io::Read;
use std::time::{Duration, Instant};

/// What the kernel spends on a file beyond its content, so that empty files count too.
const BYTES_PER_FILE: u64 = 1024;
const BLOCK: u64 = 512;
const TICK: Duration = Duration::from_millis(10);

pub struct Meter<'a> {
    scratch: &'a File,
    started: Instant,
    cpu_before: Duration,
    disk_before: u64,
    foresight: Foresight,
    /// The limit that the job is sure to pass.
    pub foreseen: Option<Limit>,
    pub usage: Usage,
}

impl Meter<'_> {
    pub fn start(scratch: &File, foresight: Foresight) -> Result<Meter<'_>> {
        let (cpu_before, disk_before) = lasting(scratch)?;
        Ok(Meter {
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
        let pids: Vec<u32> =
            names.filter_map(|name| name.to_str()?.parse().ok()).filter(|&pid| pid != 1).collect();
        let page = sysconf(SysconfVar::PAGE_SIZE)?.unwrap_or(4096) as u64;
        let mut memory = segments().resident_pages * page;
        let mut tasks = pids.len() as u64;
        self.usage.tasks = self.usage.tasks.max(tasks);
        for &pid in &pids {
            if self.passed(limits).is_some() {
                break;
            }
            let Some(process) = Process::read(pid) else { continue };
            cpu += TICK * process.ticks as u32;
            memory += process.pages * page;
            tasks += process.threads.saturating_sub(1);
            disk += process.written;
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

struct Process {
    /// Its own, and those of the children that it has waited for.
    ticks: u64,
    /// Likewise, the bytes written to real disks, as only a build can.
    written: u64,
    threads: u64,
    pages: u64,
}

impl Process {
    fn read(pid: u32) -> Option<Process> {
        let mut buffer = [0; 1024];
        let length = File::open(format!("/proc/{pid}/stat")).ok()?.read(&mut buffer).ok()?;
        // The name, in parentheses, may hold anything.
        let after_name = buffer[..length].rsplit(|&byte| byte == b')').next()?;
        let fields: Vec<&str> = str::from_utf8(after_name).ok()?.split_whitespace().collect();
        // Numbered as in proc_pid_stat(5).
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let ticks = (14..=17).map(field).sum::<Option<u64>>()?;
        let io = fs::read_to_string(format!("/proc/{pid}/io")).unwrap_or_default();
        let written = io.lines().find_map(|line| line.strip_prefix("write_bytes: ")?.parse().ok());
        Some(Process {
            ticks,
            written: written.unwrap_or(0),
            threads: field(20)?,
            pages: field(24)?,
        })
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
