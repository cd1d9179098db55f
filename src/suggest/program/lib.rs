//! The search for inputs that tell a mutant from the original. nsmut compiles this crate in the
//! sandbox and gives it to the woven code in place of its runtime; it is no module of nsmut, but
//! for `tree.rs`. The project's rustc may be years old.

mod edit;
mod grammar;
mod knowledge;
mod literal;
mod plan;
mod probe;
mod process;
mod random;
mod report;
mod run;
mod search;
mod shrink;
mod tree;

pub use nsmut_runtime::*;
pub use plan::{Call, Form, Mutant, Plan};
pub use probe::{on, on as on_or_observe};
pub use run::{Args, Code, Made};

use grammar::Grammar;
use knowledge::Knowledge;
use search::Search;

/// Searches, and prints what it found.
pub fn main(plan: &'static Plan, code: Code) {
    probe::watch(plan.mutants);
    run::catch_panics();
    let grammars = (0..plan.parents.len()).map(|scope| Grammar::new(plan, &code, scope)).collect();
    let mut search = Search { plan, code, grammars, known: Knowledge::new(plan) };
    search.explore(false, plan.work, plan.seconds * 0.55);
    search.explore(true, plan.work / 2, plan.seconds * 0.75);
    search.shrink(plan.seconds);
    search.report();
}
