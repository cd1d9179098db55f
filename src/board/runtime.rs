// The crate that woven code calls, after `layout.rs`. nsmut compiles it for each project, whose rustc
// may be years old; it is no module of nsmut.

use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64, AtomicU8};

type Board = [AtomicU64; WORDS];

/// For each site, 1 once this process knows that it runs the original and counts nothing.
static mut OFF: [u8; SITES as usize] = [0; SITES as usize];

// Four bytes for each site. rustc takes a third of a second over a `static` of this size.
core::arch::global_asm!(concat!(".comm NSMUT_ENTRIES, 4 * ", sites!(), ", 64"));
extern "C" {
    /// In a recording: this process's log entry for each site, plus 1.
    static NSMUT_ENTRIES: [AtomicU32; SITES as usize];
}

static BOARD: AtomicPtr<Board> = AtomicPtr::new(core::ptr::null_mut());

/// Runs before `main`. Later the program may have no descriptor left, or no right to open files.
#[used]
#[link_section = ".init_array"]
static MAP_AT_START: extern "C" fn() = map;

extern "C" {
    fn open(path: *const u8, flags: i32, ...) -> i32;
    fn close(fd: i32) -> i32;
    fn write(fd: i32, bytes: *const u8, length: usize) -> isize;
    fn mmap(at: *mut u8, length: usize, protection: i32, flags: i32, fd: i32, offset: isize) -> *mut u8;
    fn __errno_location() -> *mut i32;
    fn _exit(status: i32) -> !;
}

/// The arm to run at a site; 0 is the original code.
#[inline(always)]
pub fn on(site: u32) -> u32 {
    // SAFETY: the index is in range. An atomic load would be a call in an unoptimised build; the
    // byte only ever goes from 0 to 1, and either gives the right arm.
    if unsafe { OFF[(site & (SITES - 1)) as usize] } == 0 { hit(site) } else { 0 }
}

/// As `on`, for a site that may not be off.
#[inline(never)]
pub fn hit(site: u32) -> u32 {
    let (board, site) = (board(), site % SITES);
    match board[MODE].load(Relaxed) {
        mode if mode == u64::from(site) + 1 => {
            // A lost count only delays the end, and an atomic sum would slow every mutant.
            let hits = board[HITS].load(Relaxed) + 1;
            board[HITS].store(hits, Relaxed);
            if hits > board[MOST_HITS].load(Relaxed) {
                // SAFETY: it takes any status. A panic would not do, since tests catch panics.
                unsafe { _exit(125) }
            }
            WAS_HIT.store(1, Relaxed);
            return board[ARM].load(Relaxed) as u32;
        }
        RECORD if site < FIRST_PROBE => count(board, site),
        _ => {
            if site >= FIRST_PROBE {
                log(board, site);
            }
            // SAFETY: the index is in range, and an `AtomicU8` is a `u8`.
            unsafe { (*core::ptr::addr_of!(OFF[site as usize]).cast::<AtomicU8>()).store(1, Relaxed) }
        }
    }
    0
}

fn count(board: &Board, site: u32) {
    // SAFETY: the linker makes it this large and zeroed, and it holds only atomics.
    let known = unsafe { &NSMUT_ENTRIES[site as usize] };
    if known.load(Relaxed) == 0 {
        known.store(log(board, site) + 1, Relaxed);
    }
    if let Some([_, count]) = entry(board, known.load(Relaxed) - 1) {
        count.store(count.load(Relaxed) + 1, Relaxed);
    }
}

/// Adds an entry to the log, if there is room, and returns its index.
#[cold]
fn log(board: &Board, site: u32) -> u32 {
    let at = board[LOGGED].fetch_add(1, Relaxed).min(LOG_ENTRIES) as u32;
    if let Some([logged_site, count]) = entry(board, at) {
        logged_site.store(site.into(), Relaxed);
        count.store(0, Relaxed);
    }
    at
}

fn entry(board: &Board, at: u32) -> Option<&[AtomicU64]> {
    board[LOG..][..2 * LOG_ENTRIES as usize].chunks(2).nth(at as usize)
}

#[inline]
fn board() -> &'static Board {
    // SAFETY: null, or a mapping of the whole board that is never removed and holds only atomics.
    let mapped = || unsafe { BOARD.load(Relaxed).as_ref() };
    // Another constructor may run woven code before this crate's.
    mapped().unwrap_or_else(|| {
        map();
        mapped().unwrap_or_else(|| give_up())
    })
}

/// To go on with the original code would make every mutant here a survivor.
#[cold]
fn give_up() -> ! {
    let message = "nsmut: this process cannot map /nsmut/board, so it cannot switch mutants\n";
    // SAFETY: the bytes are valid, and any status will do.
    unsafe {
        write(2, message.as_ptr(), message.len());
        _exit(126)
    }
}

#[cold]
extern "C" fn map() {
    const READ_WRITE: i32 = 2;
    const CLOSE_ON_EXEC: i32 = 0o2000000;
    const READ_AND_WRITE: i32 = 3;
    const SHARED: i32 = 1;
    // SAFETY: plain system calls with a terminated path. The code under test may be about to read
    // `errno`, so that is put back.
    unsafe {
        let errno = *__errno_location();
        let fd = open(b"/nsmut/board\0".as_ptr(), READ_WRITE | CLOSE_ON_EXEC);
        let mapped = mmap(core::ptr::null_mut(), core::mem::size_of::<Board>(), READ_AND_WRITE, SHARED, fd, 0);
        close(fd);
        *__errno_location() = errno;
        if mapped as isize != -1 {
            BOARD.store(mapped.cast(), Relaxed);
            watch_process(&*mapped.cast());
        }
    }
}
