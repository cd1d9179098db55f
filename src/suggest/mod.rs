//! Finds inputs that tell misses from the original, and writes them as tests.
//!
//! `api` reads what a crate declares, and `calls` turns that into pieces of source. `search`
//! compiles those with `program` into the woven crate and runs it. `draft` chooses among the inputs
//! that it found, `write`, `place` and `patch` make tests of them, and `proof` tries the tests.

mod api;
mod calls;
mod draft;
mod patch;
mod place;
mod proof;
mod search;
mod subject;
#[cfg(test)]
mod tests;
mod text;
#[path = "program/tree.rs"]
mod tree;
mod write;

use crate::engine::switch::{self, Weaving};
use crate::model::{Mutant, count};
use crate::sandbox::Secrets;
use crate::session::{Session, Variant};
use anyhow::Result;
use draft::Draft;
use search::Fault;
use std::collections::{BTreeMap, BTreeSet};
use subject::Subject;
use write::{Body, Style};

#[derive(Default)]
pub struct Suggestions {
    /// For `git apply`.
    pub patch: String,
    pub tests: Vec<Test>,
    /// What the original does wrong, each for a person to read.
    pub faults: Vec<String>,
    /// Why each other miss has no test, by id.
    pub left: BTreeMap<String, Left>,
}

pub struct Test {
    pub name: String,
    pub source: String,
    /// By id.
    pub kills: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Left {
    /// Inputs ran it, and none showed a difference that a test could check.
    NoDifference,
    Unreached,
    /// It has no switch, or its crate could not be searched.
    Unsearched,
    /// The source has changed since the run.
    Gone,
}

pub fn suggest(session: &mut Session, misses: &[&Mutant]) -> Result<Suggestions> {
    let workspace = &session.project.workspace;
    let members = misses.iter().filter_map(|it| workspace.owner(&workspace.root.join(&it.file)));
    let has_library = members.flat_map(|it| &it.targets).any(|it| {
        it.is_lib()
            || it.is_rlib()
            || it.is_cdylib()
            || it.is_proc_macro()
            || it.is_dylib()
            || it.is_staticlib()
    });
    let targets =
        ["--bins"].into_iter().chain(has_library.then_some("--lib")).map(String::from).collect();
    let ids: BTreeSet<_> = misses.iter().map(|it| it.id.clone()).collect();
    let Variant { builder, graph, candidates } = session.variant(BTreeMap::new(), &ids, targets)?;
    let (source, progress) = (&builder.source, &builder.progress);

    let mut all = Suggestions {
        left: ids.into_iter().map(|id| (id, Left::Gone)).collect(),
        ..Suggestions::default()
    };
    all.left.extend(candidates.iter().map(|it| (it.mutant.id.clone(), Left::Unsearched)));
    let Some(woven) = switch::build(&builder, session.pool(), &graph, &candidates, false, false)?
    else {
        return Ok(all);
    };
    let switch = |(candidate, outcome): (_, &Weaving)| {
        if let Weaving::Woven(it) = outcome { Some((candidate, *it)) } else { None }
    };
    let mut switched: Vec<_> = candidates.iter().zip(&woven.outcomes).filter_map(switch).collect();
    let total = switched.len() as f64;
    let mut units: Vec<_> =
        woven.built.units.iter().filter(|it| it.is_test && !it.at_build_time).collect();
    // A library and a binary may share a file.
    units.sort_by_key(|it| (!it.label.ends_with("/lib"), &it.label));
    let subjects: Vec<_> =
        units.into_iter().filter_map(|unit| Subject::new(source, unit, &mut switched)).collect();

    let (mut drafts, secrets) = (Vec::new(), Secrets::of_this_process());
    for subject in &subjects {
        progress.stage(
            "Searching",
            format!("{} for {}", subject.unit.label, count(subject.misses.len(), "mutant")),
        );
        let found = match search::run(
            session.pool().first()?,
            &woven.dir,
            subject,
            subject.misses.len() as f64 / total,
        )? {
            Ok(found) => found,
            Err(why) => {
                progress.warn(format!("cannot search {}\n{}", subject.unit.label, why.trim_end()));
                continue;
            }
        };
        for (at, miss) in subject.misses.iter().enumerate() {
            let why =
                if found.reached.contains(&at) { Left::NoDifference } else { Left::Unreached };
            all.left.insert(miss.candidate.mutant.id.clone(), why);
        }
        let faults = found.faults.iter().filter_map(|it| describe(subject, it));
        all.faults.extend(faults.map(|it| secrets.redact(&it)));
        drafts.extend(Draft::choose(source, subject, found.inputs));
    }

    drafts.retain(|it| it.printed().iter().all(|text| !secrets.touch(text.as_bytes())));
    draft::make_names_unique(&mut drafts);
    if !drafts.is_empty() {
        progress.stage("Proving", count(drafts.len(), "test"));
    }
    let patch = proof::prove(session, builder.clone(), &mut drafts)?;
    all.patch = patch.text(&source.workspace.root);
    for (Draft { name, kills, .. }, (source, _)) in drafts.into_iter().zip(patch.tests) {
        all.left.retain(|id, _| !kills.contains(id));
        all.tests.push(Test { name, source, kills });
    }
    Ok(all)
}

/// `None` for a panic that the documentation announces, or that asks for more than all memory.
fn describe(subject: &Subject, fault: &Fault) -> Option<String> {
    let mut functions =
        fault.tree.nodes().into_iter().filter_map(|it| subject.catalog.calls[it.call].function);
    let what = match &fault.panic {
        Some(_) if functions.any(|it| subject.api.functions[it].documents_panic) => return None,
        Some((_, message)) if message == "capacity overflow" => return None,
        Some((place, message)) => {
            let place =
                if place.starts_with("/rustc/") { String::new() } else { format!(" at {place}") };
            format!("panics{place}: {}", message.lines().next().unwrap_or_default())
        }
        None => "does not end".into(),
    };
    let code = Body::call(subject, &fault.tree, Style::Inline).statements.join("\n");
    Some(format!("{what}\n{}", write::short(&code)))
}
