//! Source text in, mutants out. Nothing here touches a file or a process.

mod edit;
mod family;
mod flow;
mod junk;
mod mark;
pub mod outline;
mod scan;
mod selection;
mod site;
pub mod syntax;
pub mod weave;

pub use edit::Edit;
pub use family::{FAMILIES, Family, Set};
pub use scan::{
    Function, Include, Module, Mutation, Place, Scan, Segment, Settings, Skip, error_value,
    has_functions, scan,
};
pub use selection::{Selection, UnknownName};

/// The settings of property tests: the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
