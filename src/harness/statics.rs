//! Finds the `static`s of a test program, through which one test could pass state to another.

use crate::cargo::{TargetDir, shim::Style};
use object::{Object, ObjectSection, ObjectSymbol, ReadCache, SymbolKind};
use regex::Regex;
use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

/// The `static`s of these crates belong to the test harness or to nsmut, or only remember what the
/// machine is like, a random seed, or a count of threads.
const WITHOUT_STATE: &str = "std core alloc test std_detect panic_unwind nsmut_runtime \
                             memchr regex_automata getrandom foldhash ahash";
/// Comparing more than this at each exit would cost as much as a quick test.
const MOST_BYTES: u64 = 1 << 20;

/// Each one's distance from the runtime's anchor, and its size.
type Places = Arc<[(i64, u64)]>;

/// Those of the programs in one target folder, each read when it is first asked for.
pub struct Statics {
    /// The target folder as tests see it, and as nsmut does. `None` without a runtime.
    folder: Option<(PathBuf, PathBuf)>,
    known: Mutex<HashMap<String, Option<Places>>>,
}

impl Statics {
    pub fn new(dir: &TargetDir) -> Statics {
        let folder = (dir.style == Style::Woven)
            .then(|| (dir.workspace().target_dir.clone(), dir.folder.clone()));
        Statics { folder, known: Mutex::default() }
    }

    /// `None` if they cannot be watched.
    pub fn of(&self, program: &str) -> Option<Places> {
        let (inside, on_host) = self.folder.as_ref()?;
        let read = || find(&on_host.join(Path::new(program).strip_prefix(inside).ok()?));
        self.known
            .lock()
            .expect("no worker panics")
            .entry(program.into())
            .or_insert_with(read)
            .clone()
    }
}

fn find(program: &Path) -> Option<Places> {
    let cache = ReadCache::new(File::open(program).ok()?);
    let file = object::File::parse(&cache).ok()?;
    let anchor = file
        .symbols()
        .find(|it| it.is_definition() && it.name() == Ok(crate::board::ANCHOR))?
        .address();
    let is_writable = |it: &object::Section<_>| matches!(it.name(), Ok(".data" | ".bss"));
    let sections: Vec<_> = file.sections().filter(is_writable).map(|it| it.index()).collect();
    let statics = file.symbols().filter(|it| {
        let is_variable = it.kind() == SymbolKind::Data
            && it.section_index().is_some_and(|at| sections.contains(&at));
        is_variable && it.size() > 0 && it.name().map_or(true, can_hold_state)
    });
    let ranges: Places =
        statics.map(|it| (it.address().wrapping_sub(anchor) as i64, it.size())).collect();
    (ranges.iter().map(|(_, size)| size).sum::<u64>() <= MOST_BYTES).then_some(ranges)
}

fn can_hold_state(symbol: &str) -> bool {
    static CRATE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:^|[^:\w])(\w+)::").expect("a valid pattern"));
    let Ok(path) = rustc_demangle::try_demangle(symbol).map(|it| format!("{it:#}")) else {
        // The second is the C library's note that the destructors have run.
        return !symbol.starts_with("NSMUT_") && !symbol.starts_with("completed.");
    };
    CRATE
        .captures_iter(&path)
        .any(|found| !WITHOUT_STATE.split_whitespace().any(|it| *it == found[1]))
}

#[test]
fn a_static_counts_if_its_path_names_any_crate_that_can_keep_state() {
    for (symbol, expected) in [
        ("_ZN4shop4BUSY17h0123456789abcdefE", true),
        ("_ZN3std9panicking4HOOK17h0123456789abcdefE", false),
        ("_ZN27_$LT$std..A$u20$shop..B$GT$1X17h0123456789abcdefE", true),
        ("sqlite3Config", true),
        ("NSMUT_ENTRIES", false),
    ] {
        assert_eq!(can_hold_state(symbol), expected, "{symbol}");
    }
}
