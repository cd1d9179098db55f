//! The weaver against real rustc: each woven arm must do what its plain patch does.

mod blame;
mod generated;
mod large;
mod marks;
mod oracle;
mod rustc;
mod samples;

use nsmut_mutators::Edit;
use nsmut_mutators::weave::Weaver;

/// Runs `test` with the stack that the parser needs.
fn with_stack<T: Send>(test: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(nsmut_mutators::syntax::STACK_BYTES);
    std::thread::scope(|scope| thread.spawn_scoped(scope, test).unwrap().join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn weaver(source: &str, edits: &[Edit]) -> Weaver {
    Weaver::new(source, edits, &Vec::from_iter(0..edits.len() as u32))
}

fn mutations(source: &str, set: &str) -> Vec<nsmut_mutators::Mutation> {
    let settings =
        nsmut_mutators::Settings { selection: set.parse().unwrap(), ..Default::default() };
    nsmut_mutators::scan(source, Default::default(), &settings).unwrap().mutations
}
