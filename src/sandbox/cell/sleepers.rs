//! Whether a job's threads are asleep, and whether anything could still wake one.

use nix::sys::uio::{RemoteIoVec, process_vm_readv};
use nix::time::ClockId;
use nix::unistd::Pid;
use std::fs;
use std::io::IoSliceMut;
use std::time::Duration;

/// A thread that waits in a system call.
#[derive(Debug, PartialEq)]
pub struct Sleeper {
    process: u32,
    thread: u32,
    /// The call's number and arguments.
    call: Vec<u64>,
    /// Unchanged as long as the thread has not run.
    switches: String,
}

#[derive(Default)]
pub struct Threads {
    pub asleep: Vec<Sleeper>,
    /// The search ends at the second.
    pub awake: Vec<u32>,
}

impl Threads {
    pub fn all_sleep(&self) -> bool {
        self.awake.is_empty() && !self.asleep.is_empty()
    }

    pub fn of(processes: &[u32]) -> Threads {
        let (mut asleep, mut awake) = (Vec::new(), Vec::new());
        for &process in processes {
            let threads =
                fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
            for thread in threads.filter_map(|entry| entry.file_name().to_str()?.parse().ok()) {
                let read = |name| {
                    fs::read_to_string(format!("/proc/{process}/task/{thread}/{name}"))
                        .unwrap_or_default()
                };
                let status = read("status");
                let field = |name| {
                    status.lines().find_map(|line| line.strip_prefix(name)).unwrap_or("").trim()
                };
                match field("State:").chars().next() {
                    Some('R' | 'D') if awake.is_empty() => awake.push(thread),
                    Some('R' | 'D') => return Threads { asleep, awake: vec![awake[0], thread] },
                    Some('S' | 'T' | 't') => {
                        let number = |word: &str| {
                            word.strip_prefix("0x")
                                .map_or(word.parse().ok(), |hex| u64::from_str_radix(hex, 16).ok())
                        };
                        let call = read("syscall").split_whitespace().map_while(number).collect();
                        asleep.push(Sleeper {
                            process,
                            thread,
                            call,
                            switches: field("voluntary_ctxt_switches:").into(),
                        });
                    }
                    _ => {}
                }
            }
        }
        Threads { asleep, awake }
    }
}

/// Whether the kernel still has something to send on a TCP connection, as after a delayed ACK.
pub fn packets_are_due() -> bool {
    let is_due = |row: &str| {
        let queues = row.split_whitespace().nth(4);
        queues.is_some_and(|queues| !queues.starts_with("00000000:"))
    };
    let tables = ["/proc/net/tcp", "/proc/net/tcp6"]
        .map(|path| fs::read_to_string(path).unwrap_or_default());
    tables.iter().any(|table| table.lines().skip(1).any(is_due))
}

impl Sleeper {
    /// True if only another thread of the job could wake it before `left` has passed. The job has
    /// run for `elapsed`, and so has the wait at most.
    pub fn outlasts(&self, elapsed: Duration, left: Duration) -> bool {
        let [number, a, b, c, d, ..] = self.call[..] else { return false };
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
            Pid::from_raw(self.process as i32),
            &mut [IoSliceMut::new(bytes.as_flattened_mut())],
            &remote,
        )
        .ok()?;
        let [seconds, nanos] = bytes.map(u64::from_ne_bytes);
        Duration::from_secs(seconds).checked_add(Duration::from_nanos(nanos))
    }
}

/// Whether a timer would wake the process, through a descriptor or a signal.
pub fn has_timer(process: u32, within: Duration) -> bool {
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
    let caught = read("status")
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("SigCgt:")?.trim(), 16).ok());
    caught.is_none_or(|mask| mask & (1 << (libc::SIGALRM - 1)) != 0)
        || !read("timers").is_empty()
        || descriptors.filter_map(|it| fs::read_to_string(it.path()).ok()).any(is_due)
}
