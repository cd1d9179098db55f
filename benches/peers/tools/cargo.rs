use crate::project::Project;
use crate::results::Measurement;
use crate::{Bench, meter};
use anyhow::Result;

pub fn test(bench: &Bench, project: &Project) -> Result<Measurement> {
    Ok(meter::run(project, &["cargo", "test"], &[0], bench.limit())?.0)
}

/// Leaves what `cargo test` leaves, without waiting for the tests.
pub fn build_tests(bench: &Bench, project: &Project) -> Result<()> {
    meter::run(project, &["cargo", "test", "--no-run", "--workspace"], &[0], bench.limit())
        .map(drop)
}
