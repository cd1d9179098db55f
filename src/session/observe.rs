//! Under `--since`: which tests there are now, and which of them read the files that changed.

use super::judges::Focus;
use super::run::Round;
use super::{RunMode, Session};
use crate::baseline::Baseline;
use crate::cargo::shim;
use crate::engine::Engines;
use crate::judge::{Batch, Test, Trace};
use crate::plan::{Observed, TestEdits};
use crate::store::{self, key};
use anyhow::Result;
use std::collections::HashSet;
use std::sync::Arc;

impl Session {
    /// Runs the present tests, where only that tells which of them the change affects.
    pub(super) fn observed(
        &mut self,
        round: Round,
        edits: &TestEdits,
        known: Option<Observed>,
    ) -> Result<Observed> {
        if !edits.needs_observing() {
            return Ok(Observed::default());
        }
        let key = key::of_base(&round.stored.key, &format!("{edits:?}"), &[])?;
        let path = self.output.build_folder()?.join("observed.json");
        let stored = store::read_json::<(String, Observed)>(&path).ok();
        let stored = stored.filter(|it| it.0 == key && !self.project.settings.options.fresh);
        let observed = match known.or(stored.map(|it| it.1)) {
            Some(observed) => observed,
            None => {
                self.progress
                    .stage("Checking", "which tests the changed files and settings affect");
                let focus = Focus {
                    packages: edits.packages(),
                    filter: Some(Arc::new(|_, names| names)),
                    ..Focus::default()
                };
                observe(
                    &self.prepare(round.source, Vec::new(), &focus, RunMode::Stored)?.engines,
                    edits,
                )
            }
        };
        store::write_json(&path, &(key, &observed))?;
        Ok(observed)
    }
}

/// What a baseline of the working tree shows, if it has run every test that matters.
pub fn if_whole(engines: &Engines, edits: &TestEdits) -> Option<Observed> {
    let Baseline { list, traces, .. } = &engines.baseline;
    let has_run = |test| traces.contains_key(&Batch::of(list, test));
    let is_whole = edits.packages().is_subset(&engines.builder.command.packages)
        && (0..list.tests.len()).all(has_run);
    (is_whole && edits.needs_observing()).then(|| observe(engines, edits))
}

/// A test that read a file at the merge base, and is not edited, still looks for it.
fn observe(engines: &Engines, edits: &TestEdits) -> Observed {
    let Baseline { built, list, traces, .. } = &engines.baseline;
    // What the code under test includes is a part of that code.
    let units = built.build.units.iter().filter(|unit| !unit.is_test && !unit.at_build_time);
    let of_code: HashSet<_> =
        units.flat_map(|unit| &unit.files).map(|it| shim::unmirrored(it)).collect();
    let target_dir = &engines.builder.source.workspace.target_dir;
    let reads = |trace: &Arc<Trace>| {
        // What a service reads is not traced.
        !edits.data.is_empty()
            && (trace.footprint.used_service || trace.footprint.sees(&edits.data))
    };
    let mut observed = Observed::of(engines.baseline.judging_tests());
    for (group, program) in list.groups.iter().zip(&built.programs) {
        let is_included = edits
            .is_compiled_in(program.files.iter().filter(|it| !of_code.contains(*it)), target_dir);
        for (test, Test { name, .. }) in group.tests.clone().map(|it| (it, &list.tests[it])) {
            let alone = Batch::of(list, test);
            let batch = if group.together {
                Batch { tests: group.tests.clone().collect(), ..alone }
            } else {
                alone
            };
            if is_included || traces.get(&batch).is_none_or(|traces| traces.iter().any(reads)) {
                observed.add_reader(name);
            }
        }
    }
    observed
}
