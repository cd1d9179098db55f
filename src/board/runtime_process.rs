// A part of the runtime: tells whether a test program ends in the state in which it began. If it
// does, its tests have left nothing in the process that later ones could find.

/// nsmut gives the places of the program's `static`s as distances from this one.
#[no_mangle]
#[used]
static NSMUT_ANCHOR: AtomicU64 = AtomicU64::new(0);
static AT_START: AtomicU64 = AtomicU64::new(0);
/// The active site has been hit in this process.
static WAS_HIT: AtomicU8 = AtomicU8::new(0);

extern "C" {
    static environ: *const usize;
    fn atexit(call: extern "C" fn()) -> i32;
    fn getpid() -> i32;
    fn getcwd(path: *mut u8, room: usize) -> *mut u8;
    fn umask(mask: u32) -> u32;
    fn poll(descriptors: *mut [i32; 2], count: usize, timeout: i32) -> i32;
}

/// The first woven process of a job is its test program.
fn watch_process(board: &Board) {
    // SAFETY: the calls take no pointer but that of a function.
    unsafe {
        if board[WATCHED].compare_exchange(WATCH_NEXT, getpid() as u64, Relaxed, Relaxed).is_ok() {
            AT_START.store(process_state(board), Relaxed);
            atexit(compare_at_exit);
        }
    }
}

extern "C" fn compare_at_exit() {
    let board = board();
    // SAFETY: the call takes no pointer. A fork inherits this handler.
    if board[WATCHED].load(Relaxed) == unsafe { getpid() } as u64 {
        let is_same = process_state(board) == AT_START.load(Relaxed);
        let is_hit = WAS_HIT.load(Relaxed) != 0;
        board[AT_EXIT].store(u64::from(is_same) * UNCHANGED + u64::from(!is_hit) * NOT_HIT, Relaxed);
    }
}

/// A hash of the `static`s, the environment, the working folder, the umask and the open descriptors.
fn process_state(board: &Board) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    let mut add = |value: u64| hash = (hash ^ value).wrapping_mul(0x100_0000_01b3);
    let (mut folder, mut descriptors) = ([0u8; 512], [[0; 2]; 64]);
    descriptors.iter_mut().zip(0..).for_each(|(it, number)| it[0] = number);
    // SAFETY: nsmut took the ranges from this program's symbols. `environ` is null or ends with a
    // null, and the two calls write no more than the room that they are given.
    unsafe {
        let count = board[STATICS].load(Relaxed) as usize;
        for range in board[STATICS + 1..].chunks(2).take(count) {
            let start = (&NSMUT_ANCHOR as *const _ as usize).wrapping_add(range[0].load(Relaxed) as usize);
            (0..range[1].load(Relaxed) as usize).for_each(|at| add(((start + at) as *const u8).read_volatile().into()));
        }
        let mut variable = environ;
        while !variable.is_null() && *variable != 0 {
            add(*variable as u64);
            variable = variable.add(1);
        }
        getcwd(folder.as_mut_ptr(), folder.len());
        let mask = umask(0);
        umask(mask);
        add(mask.into());
        poll(descriptors.as_mut_ptr(), descriptors.len(), 0);
    }
    folder.iter().take_while(|byte| **byte != 0).for_each(|byte| add((*byte).into()));
    descriptors.iter().for_each(|it| add(it[1] as u64));
    hash
}
