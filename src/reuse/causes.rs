//! Why verdicts fell, in one line.

use super::Reuse;
use crate::model::count;
use crate::plan::Candidate;
use crate::store::{FactId, Ground};
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

/// The line names this many causes.
const NAMED: usize = 3;
const TESTS: &str = "new or changed tests";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// No verdict was stored.
    New,
    Changed(String),
}

/// The first cause found for each id.
#[derive(Default)]
pub struct Causes(HashMap<String, Cause>);

impl Causes {
    pub fn note(&mut self, candidate: &Candidate, cause: Cause) {
        self.0.entry(candidate.mutant.id.clone()).or_insert(cause);
    }
}

impl Reuse {
    pub(super) fn cause(&mut self, fallen: FactId) -> Cause {
        if let Ground::Test(identity) = self.ground(fallen)
            && let Some(known) = self.memory.tests.get(identity).map(|it| it.grounds.clone())
            && let Some(inner) = self.first_fallen(&known)
        {
            return self.cause(inner);
        }
        let root = &self.source.workspace.root;
        let short = |path: &Path| path.strip_prefix(root).unwrap_or(path).display().to_string();
        let mut units = self.memory.build.iter().flat_map(|it| &it.units);
        Cause::Changed(match self.ground(fallen) {
            Ground::Settings => "the options, the environment or the toolchain".into(),
            Ground::Function(path, key) => format!("`{key}` in {}", short(path)),
            Ground::Items(name) | Ground::Code(name) => match units.find(|it| it.name == *name) {
                Some(unit) => format!("the code of {}", unit.package),
                None => "the targets, features or dependencies".into(),
            },
            Ground::Readers(path) => format!("the code built with {}", short(path)),
            Ground::Users(package) => format!("the code built with {package}"),
            Ground::Targets | Ground::GitSources => "the targets, features or dependencies".into(),
            Ground::File(path) | Ground::Metadata(path) => short(path),
            Ground::Listing(path) => {
                format!("the files in {}/", short(&path.join(".")).trim_end_matches("/."))
            }
            Ground::Test(_) | Ground::Suite => TESTS.into(),
            Ground::Places => "moved code".into(),
            Ground::Everything => "the project's files or its commit".into(),
            Ground::Unknown => "runs that could not be observed".into(),
        })
    }

    /// Says how many verdicts stood, and why those of `open` did not. `None` if none was stored.
    pub fn account(&self, stood: usize, open: &[&Candidate]) -> Option<String> {
        let mut counts: BTreeMap<Cause, usize> = BTreeMap::new();
        for candidate in open {
            let cause = self.causes.0.get(&candidate.mutant.id).cloned();
            *counts.entry(cause.unwrap_or(Cause::Changed(TESTS.into()))).or_default() += 1;
        }
        let new = counts.remove(&Cause::New).unwrap_or(0);
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        let others: usize = counts.iter().skip(NAMED).map(|(_, count)| count).sum();
        let mut parts = Vec::new();
        for (cause, count) in counts.iter().take(NAMED) {
            let Cause::Changed(what) = cause else { continue };
            parts.push(format!("{count} fell with {what}"));
        }
        parts.extend((others > 0).then(|| format!("{others} fell with other changes")));
        parts.extend((new > 0).then(|| format!("{new} had none")));
        let head = format!("{stood} of {}", count(stood + open.len(), "verdict"));
        (stood > 0 || !counts.is_empty()).then(|| [vec![head], parts].concat().join("; "))
    }
}
