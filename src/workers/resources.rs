//! How much a build or a test may use.

use crate::config::Options;
use crate::sandbox::{Limits, Usage};
use std::time::Duration;

const MIB: u64 = 1 << 20;
const MEMORY: u64 = 2048 * MIB;
const DISK: u64 = 1024 * MIB;
const OUTPUT: u64 = 512 * MIB;
const TASKS: u64 = 2000;
const SPARES: usize = 16;

#[derive(Clone, Copy, Debug)]
pub struct Resources {
    pub jobs: usize,
    pub cores: usize,
    /// Three quarters of the available memory.
    all_memory: u64,
    memory: Option<u64>,
    pub timeout: Option<Duration>,
}

impl Resources {
    pub fn of(options: &Options) -> anyhow::Result<Resources> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let mut system = sysinfo::System::new()?;
        system.refresh_memory();
        let of_cgroup = crate::sandbox::memory_limit().unwrap_or(u64::MAX);
        Ok(Resources {
            jobs: options.jobs.map_or(cores, usize::from),
            all_memory: system.available_memory().min(of_cgroup) / 4 * 3,
            memory: options.memory.map(|size| size.0),
            timeout: options.timeout.map(Duration::from_secs_f64),
            cores,
        })
    }

    /// With the spare ones. A single job runs one test at a time, even if that sleeps.
    pub fn workers(&self) -> usize {
        if self.jobs == 1 { 1 } else { self.jobs + SPARES }
    }

    /// The memory for all tests that have lent their turn.
    pub fn for_sleepers(&self) -> u64 {
        self.all_memory / 4
    }

    fn share(&self) -> u64 {
        (self.all_memory - self.for_sleepers()) / self.jobs as u64
    }

    pub fn for_build(&self) -> Limits {
        Limits { memory: Some(self.all_memory), ..Limits::default() }
    }

    /// For a mutant's build, where the unmutated one took this much.
    pub fn for_rebuild(&self, Usage { wall: took, memory, disk, .. }: Usage) -> Limits {
        Limits {
            wall: Some(Duration::from_secs(10) + took * 5 * self.jobs.min(4) as u32),
            memory: Some(self.share().min(2 * MEMORY).max(2 * memory)),
            disk: Some(2 * DISK + 4 * disk),
            output: Some(OUTPUT),
            tasks: Some(TASKS),
            ..Limits::default()
        }
    }

    pub fn for_baseline(&self, wall: Duration) -> Limits {
        let room = Some(self.all_memory);
        let wall = Some(self.timeout.unwrap_or(wall));
        Limits {
            wall,
            idle: wall,
            cpu: None,
            memory: self.memory.or(room),
            disk: room,
            output: Some(16 * OUTPUT),
            tasks: Some(16 * TASKS),
        }
    }

    /// Passing these makes a verdict, for tests that needed `usual` unmutated.
    pub fn wide(&self, usual: Usage) -> Limits {
        let (second, share) = (Duration::from_secs(1), self.share());
        let cpu = 3 * second + (50 * usual.cpu).min(10 * usual.cpu + 20 * second);
        let idle = 5 * second + 5 * usual.idle;
        Limits {
            // Only a machine that barely runs reaches this before the other two.
            wall: Some(self.timeout.unwrap_or(idle + 20 * cpu)),
            idle: Some(self.timeout.unwrap_or(idle)),
            cpu: self.timeout.is_none().then_some(cpu),
            memory: Some(self.memory.unwrap_or(MEMORY.min(share / 3 * 2).max(2 * usual.memory))),
            disk: Some(DISK.min(share / 3).max(2 * usual.disk)),
            output: Some(OUTPUT.max(2 * usual.output)),
            tasks: Some(TASKS.max(2 * usual.tasks)),
        }
    }

    /// Passing these only raises a suspicion.
    pub fn narrow(&self, usual: Usage) -> Limits {
        let (second, wide) = (Duration::from_secs(1), self.wide(usual));
        Limits {
            wall: wide.wall,
            idle: wide.idle.min(Some(second / 4 + 2 * usual.idle)),
            cpu: Some(second / 10 + 5 * usual.cpu),
            memory: wide.memory.min(Some(128 * MIB + 4 * usual.memory)),
            disk: wide.disk.min(Some(64 * MIB + 4 * usual.disk)),
            output: wide.output.min(Some(16 * MIB + 4 * usual.output)),
            tasks: wide.tasks.min(Some(256 + 4 * usual.tasks)),
        }
    }

    /// How often the mutated code may run in tests that ran it `usual` times unmutated.
    pub fn narrow_hits(usual: u64) -> u64 {
        usual.saturating_mul(100).max(20_000)
    }
}
