//! Walks each target's module tree and collects its mutants.

mod diff;
mod found;
mod left_out;
mod reader;
#[cfg(test)]
mod tests;
mod tree;

pub use diff::diff;
pub use left_out::left_out;
pub use nsmut_mutators::{FAMILIES, Family, Set};

use crate::model::{Mutant, Reason, Stop};
use nsmut_mutators::syntax::STACK_BYTES;
use nsmut_mutators::{Edit, Settings, UnknownName};
use rayon::prelude::*;
use reader::Reader;
use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tree::Pending;

/// The root file of a library, binary or proc-macro target.
pub struct Root {
    pub package: String,
    /// From the workspace root.
    pub file: PathBuf,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `default`, `classic`, `all`, `none`, or family names with commas.
    pub mutators: String,
    /// Expressions for `Err(…)`, from `--error`.
    pub error_values: Vec<String>,
    /// Functions and methods whose arguments stay as they are, `with_capacity` included if wanted.
    pub skip_calls: Vec<String>,
}

#[derive(Default)]
pub struct Discovery {
    /// Each file once, in the order in which cargo-mutants lists them.
    pub files: Vec<SourceFile>,
    /// Each file of the module trees, wanted or not, with why it has no mutant in case it has none.
    pub seen: BTreeMap<String, Reason>,
    pub warnings: Vec<String>,
}

pub struct SourceFile {
    pub package: String,
    /// From the workspace root.
    pub path: String,
    pub text: Arc<str>,
    pub mutants: Vec<Found>,
}

pub struct Found {
    pub mutant: Mutant,
    pub edit: Edit,
    /// The reason that a `// nsmut: skip` comment gives.
    pub skipped: Option<String>,
    /// The edit replaces the whole body of its function.
    pub whole_body: bool,
    /// The lines of the innermost function around it, attributes and signature included.
    pub function_lines: Option<RangeInclusive<usize>>,
    /// A `cfg`, or a macro, in this file may leave the code out of a build that holds the file.
    pub conditional: bool,
    /// The predicates of the `cfg` attributes around it and on the way to its file, from the outside
    /// in. Those that a macro adds are not known.
    pub conditions: Vec<String>,
}

/// Finds the mutants of `roots`. `read` gives the bytes of a path from the workspace root;
/// `wanted` says whether a file's mutants are asked for (its modules are followed either way).
pub fn discover(
    roots: &[Root],
    options: &Options,
    read: &(dyn Fn(&Path) -> std::io::Result<Vec<u8>> + Sync),
    wanted: &(dyn Fn(&str) -> bool + Sync),
) -> anyhow::Result<Discovery> {
    let reader = Reader { settings: options.settings()?, read, wanted };
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?;

    let mut roots: Vec<&Root> = roots.iter().collect();
    roots.sort_by_key(|root| (&root.package, &root.file));
    let mut pending: Vec<Pending> = roots.into_iter().map(Pending::root).collect();
    let mut seen = HashSet::new();
    let mut discovery = Discovery::default();
    while let Some(turn) = pending.iter().map(Pending::turn).min() {
        let mut level = Vec::from_iter(pending.extract_if(.., |file| file.turn() == turn));
        tree::share_openness(&mut level);
        level.retain(|file| seen.insert(file.path.clone()));
        let visits: Vec<_> = pool.install(|| level.par_iter().map(|f| reader.visit(f)).collect());
        for (file, visit) in level.iter().zip(visits) {
            let visit = visit?;
            discovery.seen.insert(file.path.to_string_lossy().into_owned(), visit.reason);
            discovery.files.extend(visit.file);
            discovery.warnings.extend(visit.warnings);
            pending.extend(visit.modules);
        }
    }
    discovery.files.sort_by(|a, b| a.package.cmp(&b.package));
    Ok(discovery)
}

/// The function of such a mutant is named after the macro: `square!`, or `impl_add!::add`.
pub fn is_in_macro_rules(mutant: &Mutant) -> bool {
    let mut names = mutant.function.iter().flat_map(|function| function.split("::"));
    names.any(|name| name.ends_with('!'))
}

impl Options {
    fn settings(&self) -> Result<Settings, Stop> {
        let selection = self.mutators.parse().map_err(|unknown: UnknownName| {
            let families: Vec<_> = FAMILIES.iter().map(|family| family.name).collect();
            Stop::usage(unknown.to_string()).help(format!(
                "the sets are default, classic, all and none; the families are {}",
                families.join(", ")
            ))
        })?;
        let error_value = |code: &String| {
            nsmut_mutators::error_value(code).map_err(|error| {
                Stop::usage(format!("the error value `{code}` does not parse: {}", error.message))
                    .help("give a Rust expression, as in --error 'MyError::Broken'")
            })
        };
        let error_values = self.error_values.iter().map(error_value).collect::<Result<_, _>>()?;
        Ok(Settings { selection, error_values, skip_calls: self.skip_calls.clone() })
    }
}
