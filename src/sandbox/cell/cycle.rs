//! Proves that a thread will never end: it makes no system call, and its registers and all the
//! memory that it can write are exactly as they were a moment ago.

use super::sleepers::{WaitingCall, waiting_call};
use crate::sandbox::BOARD;
use nix::sys::ptrace::{self, Options};
use nix::sys::uio::{RemoteIoVec, process_vm_readv};
use nix::sys::wait::{Id, WaitPidFlag as Wait, WaitStatus, waitid, waitpid};
use nix::unistd::Pid;
use procfs::process::{MMPermissions, MMapPath, MemoryPageFlags, PageInfo, Process};
use std::collections::{HashMap, HashSet};
use std::io::IoSliceMut;
use std::ops::Range;
use std::time::Duration;

/// Stops fall at random, and three must fall on the same state.
const STOPS: usize = 1000;
/// Equal registers over changing memory, this often, mean that the loop gets somewhere.
const NEAR_MISSES: usize = 12;
const MOST_MEMORY: usize = 8 << 20;
const MOST_MAPPED: usize = 1 << 30;

/// The caller must know that no other thread runs meanwhile. If the thread has fallen asleep since
/// it was seen to run, its call is added to `interrupted`.
pub fn repeats(thread: i32, interrupted: &mut Vec<WaitingCall>) -> bool {
    let thread = Pid::from_raw(thread);
    if ptrace::seize(thread, Options::PTRACE_O_TRACESYSGOOD).is_err() {
        return false;
    }
    let mut signal = None;
    let task = Process::new(thread.as_raw()).and_then(|it| it.task_main_thread()).ok();
    let mut note_call = || interrupted.extend(task.as_ref().and_then(waiting_call));
    let proved = search(thread, &mut signal, &mut note_call).is_some();
    note_call();
    // This fails only if the thread is gone.
    let _ = ptrace::detach(thread, signal);
    proved
}

/// Leaves the thread stopped, and in `signal` what it was about to receive.
fn search(
    thread: Pid,
    signal: &mut Option<nix::sys::signal::Signal>,
    at_first_stop: impl FnOnce(),
) -> Option<()> {
    let mut stop = || {
        ptrace::interrupt(thread).ok()?;
        // An exit is left for the cell to collect.
        let next =
            waitid(Id::Pid(thread), Wait::WEXITED | Wait::WSTOPPED | Wait::WNOWAIT | Wait::__WALL);
        (!matches!(next, Ok(WaitStatus::Exited(..) | WaitStatus::Signaled(..)))).then_some(())?;
        match waitpid(thread, Some(Wait::__WALL)).ok()? {
            WaitStatus::PtraceEvent(..) => return Some(()),
            WaitStatus::Stopped(_, pending) => *signal = Some(pending),
            _ => {}
        }
        None
    };
    stop()?;
    at_first_stop();
    let layout = MemoryMap::of(thread)?;
    let mut memory = vec![0; layout.pages.iter().map(|it| it.len).sum()];
    let (mut seen, mut near_misses) = (HashMap::<_, HashSet<_>>::new(), 0);
    let mut last = None;
    for _ in 0..STOPS {
        let registers = registers(thread)?;
        // Code that reads the clock needs no system call to get somewhere.
        let mut words = registers
            .chunks_exact(8)
            .map(|word| u64::from_ne_bytes(word.try_into().unwrap_or_default()));
        (!words.any(|word| layout.clock.contains(&(word as usize)))).then_some(())?;
        // The thread may not have run at all since the last stop.
        if last.replace(registers.clone()).as_ref() != Some(&registers) {
            if let Some(states) = seen.get_mut(&registers) {
                let read =
                    process_vm_readv(thread, &mut [IoSliceMut::new(&mut memory)], &layout.pages);
                (read == Ok(memory.len())).then_some(())?;
                if !states.insert(blake3::hash(&memory)) {
                    return (MemoryMap::of(thread)? == layout).then_some(());
                }
                near_misses += usize::from(states.len() > 1);
                (near_misses < NEAR_MISSES).then_some(())?;
            } else {
                seen.insert(registers, HashSet::new());
            }
        }
        ptrace::syscall(thread, None).ok()?;
        std::thread::sleep(Duration::from_micros(20));
        stop()?;
    }
    None
}

/// The general and the floating-point registers.
fn registers(thread: Pid) -> Option<Vec<u8>> {
    let mut all = Vec::new();
    for set in [libc::NT_PRSTATUS, libc::NT_PRFPREG] {
        let mut bytes = [0u8; 1024];
        let mut room = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: bytes.len() };
        // SAFETY: the kernel writes at most `iov_len` bytes, and then their number.
        let result = unsafe {
            libc::ptrace(libc::PTRACE_GETREGSET, thread.as_raw(), set as usize, &raw mut room)
        };
        all.extend((result == 0).then_some(&bytes[..room.iov_len])?);
    }
    Some(all)
}

#[derive(PartialEq)]
struct MemoryMap {
    /// The writable pages that have ever been used. The board only counts hits.
    pages: Vec<RemoteIoVec>,
    clock: Range<usize>,
}

impl MemoryMap {
    fn of(thread: Pid) -> Option<MemoryMap> {
        let (process, size) = (Process::new(thread.as_raw()).ok()?, procfs::page_size() as usize);
        let mut table = process.pagemap().ok()?;
        let (mut layout, mut mapped) = (MemoryMap { pages: Vec::new(), clock: 0..0 }, 0);
        for map in process.maps().ok()? {
            let (start, end) = (map.address.0 as usize, map.address.1 as usize);
            let is_board =
                matches!(&map.pathname, MMapPath::Path(path) if path.as_os_str() == BOARD);
            if map.pathname == MMapPath::Vdso {
                layout.clock = start..end;
            } else if map.perms.contains(MMPermissions::READ | MMPermissions::WRITE) && !is_board {
                mapped += end - start;
                (mapped <= MOST_MAPPED).then_some(())?;
                let pages = table.get_range_info(start / size..end / size).ok()?;
                for (page, base) in pages.into_iter().zip((start..).step_by(size)) {
                    match (page, layout.pages.last_mut()) {
                        (PageInfo::MemoryPage(it), _) if !it.contains(MemoryPageFlags::PRESENT) => {
                        }
                        (_, Some(run)) if run.base + run.len == base => run.len += size,
                        _ => layout.pages.push(RemoteIoVec { base, len: size }),
                    }
                }
            }
        }
        (layout.pages.iter().map(|it| it.len).sum::<usize>() <= MOST_MEMORY).then_some(layout)
    }
}
