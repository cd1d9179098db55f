//! The grounds of one run of tests.

use super::Reuse;
use crate::baseline::Baseline;
use crate::harness::Program;
use crate::judge::{Batch, Trace};
use crate::sandbox::Footprint;
use crate::store::{Ground, Grounds};
use std::path::Path;

/// Says how much of a unit counts: [`Ground::Items`] where probes tell the rest, else [`Ground::Code`].
pub type OfUnit = fn(String) -> Ground;

impl Reuse {
    pub(super) fn run_grounds(
        &mut self,
        baseline: &Baseline,
        batch: &Batch,
        trace: &Trace,
        of_unit: OfUnit,
    ) -> Grounds {
        let (mut grounds, mut packages) = (self.trace_grounds(trace), Vec::new());
        for program in
            batch.after.iter().chain([&batch.group]).map(|&it| &baseline.built.programs[it])
        {
            grounds.extend(self.program_grounds(program, of_unit));
            packages.extend(program.package.clone().map(|it| (it, of_unit)));
        }
        let target = &self.source.workspace.target_dir;
        let units = || self.memory.build.iter().flat_map(|it| &it.units);
        let mut uses_all = false;
        for path in trace.footprint.looked.iter().filter(|it| it.starts_with(target)) {
            match units().find(|unit| unit.executable.as_ref() == Some(path)) {
                Some(unit) => {
                    grounds.push(of_unit(unit.name.clone()));
                    packages.push((unit.package.clone(), of_unit));
                }
                // A library, or what a build script made.
                None if self.is_built(path) => uses_all = true,
                None => grounds.push(Ground::Targets),
            }
        }
        for unit in units().filter(|_| uses_all) {
            grounds.push(Ground::Code(unit.name.clone()));
            packages.push((unit.package.clone(), Ground::Code));
        }
        let mut facts = self.facts(grounds);
        packages
            .iter()
            .for_each(|(name, of_unit)| facts.add(self.package_facts(name, *of_unit).iter()));
        facts
    }

    /// What a program rests on beside its package, whatever it does.
    fn program_grounds(&self, program: &Program, of_unit: OfUnit) -> Vec<Ground> {
        // No unit's name covers the versions of the dependencies that only doctests use.
        let lock_file = || Ground::File(self.source.workspace.root.join("Cargo.lock"));
        match (&program.package, &program.unit) {
            (None, _) => vec![Ground::Settings],
            (_, Some(unit)) => vec![of_unit(unit.clone())],
            (Some(package), _) if self.examples_include.contains(package) => {
                vec![Ground::Everything]
            }
            // Its code is a part of its identity.
            _ if program.text.is_some() => vec![lock_file()],
            (Some(package), _) => vec![lock_file(), Ground::Users(package.clone())],
        }
    }

    fn trace_grounds(&self, trace: &Trace) -> Vec<Ground> {
        let entered = trace.entered.iter().flat_map(|site| self.outlines.entered(*site));
        let entered = entered.map(|(path, it)| Ground::Function(path.into(), it.key.clone()));
        let mut grounds: Vec<_> = entered.chain(self.outside_grounds(&trace.footprint)).collect();
        grounds.extend(trace.has_gaps.then_some(Ground::Unknown));
        // What a service reads is not seen, and what it entered may have been before this run.
        grounds.extend(trace.had_services.then_some(Ground::Everything));
        grounds
    }

    fn is_built(&self, path: &Path) -> bool {
        let inner = path.strip_prefix(&self.source.workspace.target_dir).unwrap_or(path);
        self.suite.folder.join(inner).is_file()
    }

    /// What a job looked at outside the target folder.
    pub(super) fn outside_grounds(&self, footprint: &Footprint) -> Vec<Ground> {
        let Footprint { looked, opened, listed, is_complete, .. } = footprint;
        let looked = looked.iter().cloned().map(|path| match opened.contains(&path) {
            true => Ground::File(path),
            false => Ground::Metadata(path),
        });
        let all = looked.chain(listed.iter().cloned().map(Ground::Listing));
        let all = all.filter(|it| it.path().is_some_and(|path| self.files.can_change(path)));
        // The journal holds only UTF-8.
        let storable = |it: Ground| {
            if it.path().and_then(Path::to_str).is_some() { it } else { Ground::Unknown }
        };
        all.map(storable).chain((!is_complete).then_some(Ground::Unknown)).collect()
    }
}
