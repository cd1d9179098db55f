//! Whether a job's threads are asleep, and whether anything could still wake one.

use nix::sys::uio::{RemoteIoVec, process_vm_readv};
use nix::time::ClockId;
use nix::unistd::Pid;
use procfs::process::{Process, Syscall, Task};
use std::fs;
use std::io::IoSliceMut;
use std::time::Duration;

/// A system call's number and arguments.
pub type WaitingCall = (i64, [u64; 6]);

/// A thread that waits in a system call.
#[derive(Debug, PartialEq)]
pub struct Sleeper {
    process: i32,
    call: Option<WaitingCall>,
    /// Unchanged as long as the thread has not run.
    switches: Option<u64>,
}

#[derive(Default)]
pub struct Threads {
    pub asleep: Vec<Sleeper>,
    /// The search ends at the second.
    pub awake: Vec<i32>,
}

impl Threads {
    pub fn all_sleep(&self) -> bool {
        self.awake.is_empty() && !self.asleep.is_empty()
    }

    pub fn of(processes: &[i32]) -> Threads {
        let mut threads = Threads::default();
        let tasks = processes.iter().flat_map(|&process| Process::new(process)?.tasks());
        for task in tasks.flatten().flatten() {
            match task.stat().map(|stat| stat.state) {
                Ok('R' | 'D') => threads.awake.push(task.tid),
                Ok('S' | 'T' | 't') => threads.asleep.push(Sleeper {
                    process: task.pid,
                    call: waiting_call(&task),
                    switches: task.status().ok().and_then(|it| it.voluntary_ctxt_switches),
                }),
                _ => {}
            }
            if threads.awake.len() == 2 {
                break;
            }
        }
        threads
    }
}

pub fn waiting_call(task: &Task) -> Option<WaitingCall> {
    match task.syscall().ok()? {
        Syscall::Blocked { syscall_number, argument_registers, .. } => {
            Some((syscall_number, argument_registers))
        }
        _ => None,
    }
}

/// Whether the kernel still has something to send on a TCP connection, as after a delayed ACK.
pub fn packets_are_due() -> bool {
    let connections = [procfs::net::tcp(), procfs::net::tcp6()].into_iter().flatten().flatten();
    connections.into_iter().any(|connection| connection.tx_queue != 0)
}

impl Sleeper {
    /// True if only another thread of the job could wake it before `left` has passed. The job has
    /// run for `elapsed`, and so has the wait at most. The cell has `interrupted` these calls.
    pub fn outlasts(&self, elapsed: Duration, left: Duration, interrupted: &[WaitingCall]) -> bool {
        let Some((number, arguments)) = self.call.filter(|_| self.switches.is_some()) else {
            return false;
        };
        // The kernel resumes a wait that has a timeout under another number.
        let resumed = interrupted.iter().find(|call| call.1 == arguments);
        let (number, [a, b, c, d, ..]) = *resumed
            .filter(|_| number == libc::SYS_restart_syscall)
            .unwrap_or(&(number, arguments));
        let relative =
            |at: u64| at == 0 || self.time_at(at).is_some_and(|time| time > elapsed + left);
        let absolute = |clock: ClockId, at: u64| {
            at == 0
                || self
                    .time_at(at)
                    .zip(clock.now().ok())
                    .is_some_and(|(time, now)| time > Duration::from(now) + left)
        };
        let millis = |count: u64| {
            (count as i32) < 0 || Duration::from_millis(count & 0xffff_ffff) > elapsed + left
        };
        match number as libc::c_long {
            libc::SYS_futex => {
                match b as i32 & !(libc::FUTEX_PRIVATE_FLAG | libc::FUTEX_CLOCK_REALTIME) {
                    libc::FUTEX_WAIT => relative(d),
                    libc::FUTEX_WAIT_BITSET if b as i32 & libc::FUTEX_CLOCK_REALTIME != 0 => {
                        absolute(ClockId::CLOCK_REALTIME, d)
                    }
                    libc::FUTEX_WAIT_BITSET => absolute(ClockId::CLOCK_MONOTONIC, d),
                    _ => false,
                }
            }
            libc::SYS_clock_nanosleep if b as i32 & libc::TIMER_ABSTIME != 0 => {
                absolute(ClockId::from_raw(a as i32), c)
            }
            libc::SYS_clock_nanosleep | libc::SYS_ppoll => relative(c),
            libc::SYS_nanosleep => relative(a),
            libc::SYS_epoll_pwait => millis(d),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_epoll_wait => millis(d),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_poll => millis(c),
            libc::SYS_wait4 | libc::SYS_waitid => true,
            // A socket may have a timeout of its own.
            libc::SYS_read | libc::SYS_write => {
                fs::read_link(format!("/proc/{}/fd/{a}", self.process))
                    .is_ok_and(|it| it.to_string_lossy().starts_with("pipe:"))
            }
            _ => false,
        }
    }

    fn time_at(&self, address: u64) -> Option<Duration> {
        let mut bytes = [[0; 8]; 2];
        let remote = [RemoteIoVec { base: address as usize, len: 16 }];
        process_vm_readv(
            Pid::from_raw(self.process),
            &mut [IoSliceMut::new(bytes.as_flattened_mut())],
            &remote,
        )
        .ok()?;
        let [seconds, nanos] = bytes.map(u64::from_ne_bytes);
        Duration::from_secs(seconds).checked_add(Duration::from_nanos(nanos))
    }
}

/// Whether a timer would wake the process, through a descriptor or a signal.
pub fn has_timer(process: i32, within: Duration) -> bool {
    let read =
        |name: &str| fs::read_to_string(format!("/proc/{process}/{name}")).unwrap_or_default();
    let descriptors =
        fs::read_dir(format!("/proc/{process}/fdinfo")).into_iter().flatten().flatten();
    let is_due = |info: String| {
        let value = info
            .lines()
            .find_map(|line| line.strip_prefix("it_value: ("))
            .filter(|it| !it.starts_with("0, 0)"));
        value.is_some_and(|it| {
            it.split(',').next().and_then(|it| it.parse().ok()) <= Some(within.as_secs())
        })
    };
    let caught = Process::new(process).and_then(|it| it.status()).ok().map(|it| it.sigcgt);
    caught.is_none_or(|mask| mask & (1 << (libc::SIGALRM - 1)) != 0)
        || !read("timers").is_empty()
        || descriptors.filter_map(|it| fs::read_to_string(it.path()).ok()).any(is_due)
}
