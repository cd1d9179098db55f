//! The project's code runs only in child processes, which may crash, and which may not touch the
//! world: a suggested test is run outside the sandbox one day.

use crate::probe::{COMPARISONS, EDGES};
use std::fmt::{self, Write};
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

const MEMORY: usize = 256 << 20;
/// For a loop in a dependency, whose branches are not counted.
const CPU_SECONDS: usize = 3;

extern "C" {
    fn fork() -> i32;
    fn waitpid(pid: i32, status: *mut i32, options: i32) -> i32;
    fn mmap(at: usize, length: usize, protection: i32, flags: i32, fd: i32, from: isize)
    -> *mut u8;
    fn setrlimit(resource: i32, limits: &[usize; 2]) -> i32;
    fn prctl(option: i32, ...) -> i32;
    fn times(ticks: &mut [isize; 4]) -> isize;
    fn close(fd: i32) -> i32;
    fn _exit(status: i32) -> !;
}

/// What outlives a child.
pub struct Shared {
    /// Branches taken so far, with a share for each run and each process.
    pub work: u64,
    pub runs: u64,
    /// How far a list of jobs has come.
    pub cursor: usize,
    pub edges: [u8; EDGES],
    pub closest: [u8; COMPARISONS],
    /// How often each mutant has been tried.
    pub tries: [u32; 1 << 16],
    /// The input that is running, and its mutant.
    pub input: Buffer<{ 1 << 16 }>,
    pub mutant: Option<usize>,
    /// The call that began last.
    pub call: usize,
    /// Lines from the child.
    pub log: Buffer<{ 1 << 24 }>,
}

pub struct Buffer<const N: usize> {
    length: usize,
    bytes: [u8; N],
}

impl<const N: usize> Buffer<N> {
    pub fn take(&mut self) -> String {
        let length = std::mem::take(&mut self.length).min(N);
        String::from_utf8_lossy(&self.bytes[..length]).into_owned()
    }

    /// What does not fit is lost.
    pub fn add(&mut self, text: impl fmt::Display) {
        let _ = write!(self, "{text}");
    }

    pub fn set(&mut self, text: impl fmt::Display) {
        self.length = 0;
        self.add(text);
    }
}

impl<const N: usize> Write for Buffer<N> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let room = self.bytes.get_mut(self.length..self.length + text.len()).ok_or(fmt::Error)?;
        room.copy_from_slice(text.as_bytes());
        self.length += text.len();
        Ok(())
    }
}

pub fn shared() -> &'static mut Shared {
    static SHARED: AtomicPtr<Shared> = AtomicPtr::new(std::ptr::null_mut());
    const READ_AND_WRITE: i32 = 3;
    const SHARED_AND_ANONYMOUS: i32 = 0x21;
    // SAFETY: the mapping stays, and zeroes are a valid `Shared`. A parent waits while its child runs.
    unsafe {
        if SHARED.load(Relaxed).is_null() {
            let size = std::mem::size_of::<Shared>();
            let mapped = mmap(0, size, READ_AND_WRITE, SHARED_AND_ANONYMOUS, -1, 0);
            assert!(mapped as isize != -1, "cannot map memory");
            SHARED.store(mapped.cast(), Relaxed);
        }
        &mut *SHARED.load(Relaxed)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Done = 120,
    Endless,
    Crashed,
    /// It tried to use a file, a process, a thread or the like.
    Impure,
}

pub fn exit(ending: Ending) -> ! {
    // SAFETY: it takes any status.
    unsafe { _exit(ending as i32) }
}

/// Does `work` in a child process, and gives the lines that it logged.
pub fn isolated(filter: &[u64], work: impl FnOnce()) -> (String, Ending) {
    const SIGXCPU: i32 = 24;
    const SIGSYS: i32 = 31;
    let mut status = 0;
    shared().work += 200_000;
    shared().input.set("");
    // SAFETY: this process has one thread.
    match unsafe { fork() } {
        0 => {
            confine(filter);
            // A mutant may corrupt the search's own memory, and so make it panic.
            let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
            exit(if result.is_ok() { Ending::Done } else { Ending::Crashed })
        }
        // SAFETY: it writes one integer.
        child => assert!(child > 0 && unsafe { waitpid(child, &mut status, 0) } > 0, "cannot fork"),
    }
    let ending = match (status & 0x7f, status >> 8) {
        (0, code) if code == Ending::Done as i32 => Ending::Done,
        (0, code) if code == Ending::Endless as i32 => Ending::Endless,
        (SIGXCPU, _) => Ending::Endless,
        (0 | SIGSYS, _) => Ending::Impure,
        _ => Ending::Crashed,
    };
    (shared().log.take(), ending)
}

fn confine(filter: &[u64]) {
    const CPU: i32 = 0;
    const DATA: i32 = 2;
    const CORE: i32 = 4;
    const NO_NEW_PRIVS: i32 = 38;
    const SET_SECCOMP: i32 = 22;
    #[repr(C)]
    struct Program(u16, *const u64);
    let program = Program(filter.len() as u16, filter.as_ptr());
    // SAFETY: plain system calls, whose arguments outlive them.
    let is_confined = unsafe {
        // Rust's `println!` takes a closed stream for a sink.
        (0..3).for_each(|stream| _ = close(stream));
        setrlimit(CPU, &[CPU_SECONDS, CPU_SECONDS + 1]);
        setrlimit(DATA, &[MEMORY, MEMORY]);
        setrlimit(CORE, &[0, 0]);
        prctl(NO_NEW_PRIVS, 1usize, 0usize, 0usize, 0usize) == 0
            && prctl(SET_SECCOMP, 2usize, &program) == 0
    };
    if !is_confined {
        exit(Ending::Impure);
    }
}

/// The CPU time of this process and of its children that have ended.
pub fn seconds() -> f64 {
    let mut ticks = [0; 4];
    // SAFETY: it fills four words.
    unsafe { times(&mut ticks) };
    ticks.iter().sum::<isize>() as f64 / 100.0
}
