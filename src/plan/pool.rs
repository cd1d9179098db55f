//! The mutants that pass the filters.

use super::candidate::Generated;
use super::filter::Filter;
use super::modules::{self, Kind};
use super::{Candidate, Change, ChangedCode, Origin, Read, hand_written};
use crate::cargo::Workspace;
use crate::discover::{self, Found, SourceFile};
use crate::model::Reason;
use crate::project::Project;
use crate::snapshot::is_rust;
use anyhow::Result;
use std::collections::BTreeMap;
use std::path::Path;

pub struct Pool {
    pub candidates: Vec<Candidate>,
    pub changed_code: ChangedCode,
    /// Each file of the module trees, with why it has no mutant in case it has none.
    pub seen: BTreeMap<String, Reason>,
    pub warnings: Vec<String>,
}

impl Pool {
    pub fn gather(
        project: &Project,
        workspace: &Workspace,
        read: Read,
        change: Option<&Change>,
    ) -> Result<Pool> {
        let (settings, options) = (&project.settings, &project.settings.options);
        let filter = Filter::new(options)?;
        // A change is tested wherever it lies, and not only in the packages that Cargo would choose.
        let is_anywhere =
            options.package.is_empty() && (options.since.is_some() || options.in_diff.is_some());
        let chosen = if is_anywhere {
            workspace.names()
        } else {
            workspace.chosen(options)?.iter().map(|it| it.name.clone()).collect()
        };
        let wanted = discover::Options {
            mutators: options.mutators.clone().unwrap_or("default".into()),
            error_values: options.error.clone(),
            skip_calls: settings.skip_calls.clone(),
        };
        let roots = modules::roots(workspace, &chosen, Kind::Product);
        let discovery = discover::discover(&roots, &wanted, read, &|file| filter.wants_file(file))?;
        let mut candidates: Vec<_> = discovery.files.into_iter().flat_map(generated).collect();

        let written =
            settings.tables.mutant.iter().map(|it| hand_written::candidate(it, workspace, read));
        let is_chosen = |it: &Candidate| {
            options.package.is_empty() || it.stale().is_some() || chosen.contains(&it.package)
        };
        candidates.extend(written.filter(|it| is_chosen(it) && filter.wants_file(&it.mutant.file)));

        let (mut changed_code, mut warnings) = (ChangedCode::default(), discovery.warnings);
        let mut seen = discovery.seen;
        // Reports hold the text of each mutated file. Only one that git ignores can have a secret.
        let secrets = crate::sandbox::Secrets::of_this_process();
        for (file, reason) in
            seen.iter_mut().filter(|it| secrets.are_in(&workspace.root.join(it.0)))
        {
            warnings
                .push(format!("{file} is not mutated, since git ignores it and it holds a secret"));
            candidates.retain(|it| it.mutant.file != *file);
            *reason = Reason::Excluded;
        }
        if let Some(change) = change {
            changed_code = code_of(change, workspace, &seen, &filter, read, &candidates)?;
            warnings.extend_from_slice(&change.warnings);
        }
        seen.extend(candidates.iter().map(|it| (it.mutant.file.clone(), Reason::Excluded)));
        candidates.retain(|it| filter.wants_name(&it.mutant.name));
        Ok(Pool { candidates, changed_code, seen, warnings })
    }
}

fn generated(file: SourceFile) -> impl Iterator<Item = Candidate> {
    file.mutants.into_iter().map(move |found| {
        let Found {
            mutant,
            edit,
            skipped,
            whole_body,
            function_lines,
            conditional,
            conditions,
            ..
        } = found;
        let origin = Origin::Generated(Generated {
            edit,
            whole_body,
            function_lines,
            conditional,
            conditions,
        });
        Candidate {
            mutant,
            package: file.package.clone(),
            source: file.text.clone(),
            origin,
            skipped,
        }
    })
}

fn code_of(
    change: &Change,
    workspace: &Workspace,
    seen: &BTreeMap<String, Reason>,
    filter: &Filter,
    read: Read,
    candidates: &[Candidate],
) -> Result<ChangedCode> {
    let (mut code, kinds) = (ChangedCode::default(), modules::kinds(workspace, read)?);
    for (file, touched) in change.files.iter().filter(|(file, _)| is_rust(file.as_ref())) {
        let otherwise = match kinds.get(file) {
            Some(Kind::Test) => continue,
            _ if file.starts_with("../") => Reason::OutsideWorkspace,
            Some(Kind::BuildScript) => Reason::BuildScript,
            Some(Kind::Example) | None => Reason::NoModule,
            Some(Kind::Product) => seen.get(file).copied().unwrap_or(Reason::OtherPackage),
        };
        let mutants = candidates.iter().filter(|it| it.mutant.file == *file);
        let mutants: Vec<_> = mutants.map(|it| (it, filter.wants_name(&it.mutant.name))).collect();
        let text = read(Path::new(file)).unwrap_or_default();
        code.add(file, &String::from_utf8_lossy(&text), touched, otherwise, &mutants);
    }
    Ok(code)
}
