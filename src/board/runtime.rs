// The crate that woven code calls, after `layout.rs`. nsmut compiles it for each project, whose rustc
// may be years old; it is no module of nsmut.

use core::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64, Ordering::Relaxed};

type Board = [AtomicU64; LOG + 2 * LOG_ENTRIES as usize];

// Four bytes for each site. rustc takes a third of a second over a `static` of this size.
core::arch::global_asm!(concat!(".comm NSMUT_STATE, 4 * ", sites!(), ", 64"));
extern "C" {
    /// What this process knows of a site: nothing, `OFF`, `ACTIVE`, or its log entry plus `IN_LOG`.
    static NSMUT_STATE: [AtomicU32; SITES as usize];
}
const OFF: u32 = 1;
const ACTIVE: u32 = 2;
const IN_LOG: u32 = 3;

static BOARD: AtomicPtr<Board> = AtomicPtr::new(core::ptr::null_mut());

extern "C" {
    fn open(path: *const u8, flags: i32, ...) -> i32;
    fn close(fd: i32) -> i32;
    fn mmap(at: *mut u8, length: usize, protection: i32, flags: i32, fd: i32, offset: isize) -> *mut u8;
    fn __errno_location() -> *mut i32;
    fn _exit(status: i32) -> !;
}

/// The arm to run at a site; 0 is the original code.
#[inline(never)]
pub fn on(site: u32) -> u32 {
    // SAFETY: the linker makes it this large and zeroed, and it holds only atomics.
    let state = unsafe { &NSMUT_STATE[(site % SITES) as usize] };
    let mut known = state.load(Relaxed);
    if known == OFF {
        return 0;
    }
    let Some(board) = board() else { return 0 };
    if known == 0 {
        known = first_hit(board, site);
        state.store(known, Relaxed);
    }
    if known == ACTIVE {
        // A lost count only delays the end, and an atomic sum would slow every mutant.
        let hits = board[HITS].load(Relaxed) + 1;
        board[HITS].store(hits, Relaxed);
        if hits > board[MOST_HITS].load(Relaxed) {
            // SAFETY: it takes any status. A panic would not do, since tests catch panics.
            unsafe { _exit(125) }
        }
        return board[ARM].load(Relaxed) as u32;
    }
    if let Some([_, count]) = entry(board, known.wrapping_sub(IN_LOG).into()) {
        count.store(count.load(Relaxed) + 1, Relaxed);
    }
    0
}

fn entry(board: &Board, at: u64) -> Option<&[AtomicU64]> {
    board[LOG..].chunks(2).nth(at as usize)
}

#[cold]
fn first_hit(board: &Board, site: u32) -> u32 {
    match board[MODE].load(Relaxed) {
        RECORD => {
            let at = board[LOGGED].fetch_add(1, Relaxed).min(LOG_ENTRIES);
            let Some([logged_site, count]) = entry(board, at) else { return OFF };
            logged_site.store(site.into(), Relaxed);
            count.store(0, Relaxed);
            at as u32 + IN_LOG
        }
        mode if mode == u64::from(site) + 1 => ACTIVE,
        _ => OFF,
    }
}

#[inline]
fn board() -> Option<&'static Board> {
    let mut board = BOARD.load(Relaxed);
    if board.is_null() {
        board = map();
        BOARD.store(board, Relaxed);
    }
    // SAFETY: null, or a mapping of the whole board that is never removed and holds only atomics.
    unsafe { board.as_ref() }
}

#[cold]
fn map() -> *mut Board {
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
        if mapped as isize == -1 { core::ptr::null_mut() } else { mapped.cast() }
    }
}
