//! Gives the mutations of one file their names, ids and diffs.

use super::Found;
use super::diff::diff_at;
use super::tree::Pending;
use crate::model::{Mutant, Stop};
use nsmut_mutators::Mutation;
use nsmut_mutators::syntax::Lines;
use rayon::prelude::*;

/// Each diff holds whole lines, so many mutants on one endless line would fill the memory.
const MOST_DIFF_BYTES: usize = 256 << 20;

pub fn describe(
    mutations: Vec<Mutation>,
    file: &Pending,
    text: &str,
    lines: &Lines,
) -> Result<Vec<Found>, Stop> {
    let path = &file.path.to_string_lossy();
    let diff_bytes = mutations.iter().map(|Mutation { edit, .. }| {
        let [first, last] =
            [edit.range.start, edit.range.end].map(|at| lines.range(lines.line(at)));
        2 * (last.end - first.start) - edit.range.len() + edit.text.len()
    });
    if diff_bytes.sum::<usize>() > MOST_DIFF_BYTES {
        let (count, limit) = (mutations.len(), MOST_DIFF_BYTES >> 20);
        let message = format!("the diffs of the {count} mutants in {path} take over {limit} MiB");
        let help = format!("break its long lines, or leave it out with --exclude '{path}'");
        return Err(Stop::usage(message).help(help));
    }

    let found = |mutation: Mutation| {
        let Mutation { family, edit, function, .. } = mutation;
        let (line, column) = lines.position(edit.range.start);
        let (end_line, end_column) = lines.position(edit.range.end);
        let inherited = || file.skips.iter().find(|skip| skip.applies_to(family));
        Found {
            mutant: Mutant {
                id: blake3::keyed_hash(&mutation.key, path.as_bytes()).to_hex()[..16].to_owned(),
                name: format!(
                    "{}:{line}:{column}: {}",
                    file.spelled.display(),
                    mutation.description
                ),
                file: path.to_string(),
                line,
                column,
                end_line,
                end_column,
                function: function.as_ref().map(|function| function.name.clone()),
                mutator: family.name.to_owned(),
                replacement: mutation.replacement,
                diff: diff_at(path, text, &edit, line),
            },
            edit,
            skipped: mutation.skipped.or_else(|| inherited().map(|skip| skip.reason.clone())),
            whole_body: family.replaces_bodies(),
            function_lines: function.map(|f| lines.line(f.range.start)..=lines.line(f.range.end)),
            conditional: mutation.conditional,
            conditions: [&file.conditions[..], &mutation.conditions].concat(),
        }
    };
    Ok(mutations.into_par_iter().map(found).collect())
}
