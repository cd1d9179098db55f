//! What the project's code calls while it runs: the switches, the hooks of LLVM's
//! SanitizerCoverage, and the functions of libc that would tie a result to this machine.

use crate::plan::Mutant;
use crate::process::{self, Ending, shared};

pub const EDGES: usize = 1 << 17;
pub const COMPARISONS: usize = 1 << 15;
const PAIRS: usize = 32;
const WATCHED: usize = 1 << 14;

/// What the present run has done.
pub struct Probe {
    pub steps: u64,
    pub limit: u64,
    /// It read the clock or the environment.
    pub is_tainted: bool,
    /// The site and the arm of the mutant that is on.
    pub active: Option<(u32, u32)>,
    pub sites: Vec<u32>,
    /// The operands of some unequal comparisons.
    pub pairs: [(u64, u64); PAIRS],
    is_recording: bool,
    counts: [u8; EDGES],
    edges: Vec<u32>,
    place: usize,
    closer: Vec<(usize, u8)>,
    mutants: Vec<(u32, usize)>,
    /// Most sites have no mutant, and this tells quickly.
    watched: [bool; WATCHED],
}

static mut PROBE: Probe = Probe {
    steps: 0,
    limit: u64::MAX,
    is_tainted: false,
    active: None,
    sites: Vec::new(),
    pairs: [(0, 0); PAIRS],
    is_recording: false,
    counts: [0; EDGES],
    edges: Vec::new(),
    place: 0,
    closer: Vec::new(),
    mutants: Vec::new(),
    watched: [false; WATCHED],
};

pub fn probe() -> &'static mut Probe {
    // SAFETY: no process here has a second thread, and no caller keeps this while other code runs.
    unsafe { &mut *std::ptr::addr_of_mut!(PROBE) }
}

pub fn watch(mutants: &[Mutant]) {
    probe().mutants = mutants.iter().map(|it| it.site).zip(0..).collect();
    mutants.iter().for_each(|it| probe().watched[it.site as usize % WATCHED] = true);
}

impl Probe {
    /// The record of the original's run stays while mutants are tried.
    pub fn begin(&mut self, mutant: Option<&Mutant>, limit: u64) {
        (self.steps, self.limit, self.is_tainted) = (0, limit, false);
        self.active = mutant.map(|it| (it.site, it.arm));
        self.is_recording = mutant.is_none();
        if self.is_recording {
            for edge in self.edges.drain(..) {
                self.counts[edge as usize] = 0;
            }
            self.sites.clear();
            self.closer.clear();
            self.pairs = [(0, 0); PAIRS];
        }
    }

    /// The mutants whose sites the original came by.
    pub fn reached(&self) -> Vec<usize> {
        self.mutants.iter().filter(|it| self.sites.contains(&it.0)).map(|it| it.1).collect()
    }

    /// Whether the original took a new branch, took one far more often, or brought the operands of
    /// a comparison closer than any run before.
    pub fn take_news(&mut self) -> bool {
        let (shared, mut is_new) = (shared(), !self.closer.is_empty());
        for &edge in &self.edges {
            let count = self.counts[edge as usize];
            let class =
                1 << if count < 3 { count - 1 } else { (8 - count.leading_zeros() as u8).min(7) };
            is_new |= shared.edges[edge as usize] & class == 0;
            shared.edges[edge as usize] |= class;
        }
        for (place, closeness) in self.closer.drain(..) {
            shared.closest[place] = shared.closest[place].max(closeness);
        }
        is_new
    }
}

/// The arm to run at a site; 0 is the original code.
pub fn on(site: u32) -> u32 {
    let probe = probe();
    match probe.active {
        Some((active, arm)) if active == site => return arm,
        None if probe.watched[site as usize % WATCHED] && !probe.sites.contains(&site) => {
            probe.sites.push(site)
        }
        _ => {}
    }
    0
}

#[no_mangle]
unsafe extern "C" fn __sanitizer_cov_trace_pc_guard_init(start: *mut u32, end: *mut u32) {
    // SAFETY: LLVM passes the bounds of its array of guards.
    let guards = std::slice::from_raw_parts_mut(start, end.offset_from(start) as usize);
    guards.iter_mut().zip(0..).for_each(|(guard, number)| *guard = number);
}

#[no_mangle]
extern "C" fn __sanitizer_cov_trace_pc_guard(guard: &u32) {
    let (probe, edge) = (probe(), *guard as usize % EDGES);
    probe.steps += 1;
    if probe.steps > probe.limit {
        // A panic would not do: LLVM has added this call where none may unwind.
        process::exit(Ending::Endless);
    }
    if probe.is_recording {
        probe.place = edge * 3;
        if probe.counts[edge] == 0 {
            probe.edges.push(edge as u32);
        }
        probe.counts[edge] = probe.counts[edge].saturating_add(1);
    }
}

fn compare(left: u64, right: u64) {
    let probe = probe();
    // Addresses differ from run to run.
    if !probe.is_recording || matches!((left | right) >> 46, 1..=3) {
        return;
    }
    probe.place += 1;
    let closeness = 1 + left.abs_diff(right).leading_zeros() as u8;
    let place = probe.place % COMPARISONS;
    if closeness > shared().closest[place] && probe.closer.len() < 256 {
        probe.closer.push((place, closeness));
    }
    // A comparison that was never equal is worth more than one that was.
    let pair = &mut probe.pairs[place % PAIRS];
    if left != right && (*pair == (0, 0) || shared().closest[place] < 65) {
        *pair = (left, right);
    }
}

macro_rules! comparisons {
    ($($name:ident $constant:ident $type:ty,)*) => {$(
        #[no_mangle]
        extern "C" fn $name(left: $type, right: $type) {
            compare(left.into(), right.into());
        }
        #[no_mangle]
        extern "C" fn $constant(constant: $type, value: $type) {
            compare(value.into(), constant.into());
        }
    )*};
}

comparisons! {
    __sanitizer_cov_trace_cmp1 __sanitizer_cov_trace_const_cmp1 u8,
    __sanitizer_cov_trace_cmp2 __sanitizer_cov_trace_const_cmp2 u16,
    __sanitizer_cov_trace_cmp4 __sanitizer_cov_trace_const_cmp4 u32,
    __sanitizer_cov_trace_cmp8 __sanitizer_cov_trace_const_cmp8 u64,
}

#[no_mangle]
unsafe extern "C" fn __sanitizer_cov_trace_switch(value: u64, cases: *const u64) {
    // SAFETY: LLVM passes the number of cases, their width, and the cases.
    let cases = std::slice::from_raw_parts(cases.add(2), *cases as usize);
    let probe = probe();
    if probe.is_recording && !cases.is_empty() {
        probe.pairs[probe.place % PAIRS] = (value, cases[shared().runs as usize % cases.len()]);
    }
}

#[no_mangle]
unsafe extern "C" fn clock_gettime(_clock: i32, time: *mut [isize; 2]) -> i32 {
    probe().is_tainted = true;
    // SAFETY: the caller passes a `timespec`, which holds at least this much.
    *time = [1 << 30, 0];
    0
}

#[no_mangle]
extern "C" fn getenv(_name: *const u8) -> *const u8 {
    probe().is_tainted = true;
    std::ptr::null()
}

/// Keeps the search repeatable. Each call still gives other bytes, and each `HashMap` another order.
#[no_mangle]
unsafe extern "C" fn getrandom(buffer: *mut u8, length: usize, _flags: u32) -> isize {
    let mut random = crate::random::Random(shared().runs);
    // SAFETY: the caller passes a buffer of this length.
    (0..length).for_each(|at| *buffer.add(at) = random.next() as u8);
    length as isize
}
