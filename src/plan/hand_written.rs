//! The mutants that `nsmut.toml` spells out.

use super::{Candidate, Origin, Read, patch};
use crate::cargo::Workspace;
use crate::config::HandWritten;
use crate::discover;
use crate::model::{Finding, Mutant, Verdict, test_name};
use crate::snapshot::normal;
use nsmut_mutators::syntax::Lines;
use nsmut_mutators::{Edit, Place, Settings};
use std::path::Path;

/// A file, its text, and the change to it.
type Changed = (String, String, Edit);

pub fn candidate(written: &HandWritten, workspace: &Workspace, read: Read) -> Candidate {
    let changes = changes(written, read);
    let unplaced = || {
        (
            written.file.clone().unwrap_or("nsmut.toml".into()),
            String::new(),
            Edit { range: 0..0, text: String::new() },
        )
    };
    let (file, source, edit) =
        changes.as_ref().map_or_else(|_| unplaced(), |changes| changes[0].clone());
    let lines = Lines::new(&source);
    let ((line, column), (end_line, end_column)) =
        (lines.position(edit.range.start), lines.position(edit.range.end));
    let mutant = Mutant {
        id: blake3::hash(format!("hand-written {}", written.name).as_bytes()).to_hex()[..16].into(),
        name: format!("{file}:{line}:{column}: {}", written.name),
        diff: changes
            .iter()
            .flatten()
            .map(|(file, source, edit)| discover::diff(file, source, edit))
            .collect(),
        function: function_at(&source, edit.range.start),
        mutator: Mutant::HAND_WRITTEN.into(),
        replacement: edit.text,
        file,
        line,
        column,
        end_line,
        end_column,
    };
    let owner = workspace.owner(&workspace.root.join(&mutant.file));
    let files = changes.map(|changes| {
        changes.into_iter().map(|(file, source, edit)| (file, edit.apply(&source))).collect()
    });
    Candidate {
        package: owner.map(|member| member.name.clone()).unwrap_or_default(),
        source: String::from_utf8(read(Path::new(&mutant.file)).unwrap_or_default())
            .unwrap_or_default()
            .into(),
        origin: Origin::HandWritten { files, killed_by: written.killed_by.clone() },
        skipped: None,
        mutant,
    }
}

/// The innermost function around this byte, under the name that its other mutants give it.
fn function_at(source: &str, offset: usize) -> Option<String> {
    let settings = Settings { selection: "all".parse().ok()?, ..Settings::default() };
    let scan = nsmut_mutators::scan(source, Place::default(), &settings).ok()?;
    let functions = scan.mutations.into_iter().filter_map(|mutation| mutation.function);
    let around = functions.filter(|function| function.range.contains(&offset));
    around.min_by_key(|function| function.range.len()).map(|function| function.name.clone())
}

fn changes(written: &HandWritten, read: Read) -> Result<Vec<Changed>, String> {
    let text_of = |file: &str| {
        let path = normal(Path::new(file));
        if path.has_root() || path.starts_with("..") {
            return Err(format!("{file} lies outside the workspace"));
        }
        let bytes = read(&path).map_err(|error| format!("cannot read {file}: {error}"))?;
        Ok((
            path.display().to_string(),
            String::from_utf8(bytes).map_err(|_| format!("{file} is not UTF-8"))?,
        ))
    };
    let mut changes = Vec::new();
    if let (Some(file), Some(find), Some(replace)) =
        (&written.file, &written.find, &written.replace)
    {
        let (file, source) = text_of(file)?;
        let ending = if source.contains("\r\n") { "\r\n" } else { "\n" };
        let [find, text] =
            [find, replace].map(|text| text.replace("\r\n", "\n").replace('\n', ending));
        let range = match source.match_indices(&find).collect::<Vec<_>>()[..] {
            [(at, _)] => at..at + find.len(),
            [] => return Err(format!("{file} does not hold the text of `find`")),
            ref all => {
                return Err(format!(
                    "{file} holds the text of `find` {} times; make it longer",
                    all.len()
                ));
            }
        };
        changes.push((file, source, Edit { range, text }));
    } else if let Some(path) = &written.patch {
        let unread = |error: String| format!("cannot read {}: {error}", path.display());
        for file in
            patch::parse(&read(path).map_err(|it| unread(it.to_string()))?).map_err(unread)?
        {
            let spellings = file.spellings();
            let first = spellings
                .first()
                .ok_or(format!("{} deletes a file, which a mutant cannot", path.display()))?;
            let is_new = file
                .hunks
                .iter()
                .flat_map(|it| &it.lines)
                .all(|(side, _)| *side == patch::Side::New);
            let found = spellings.iter().find_map(|it| text_of(it).ok());
            let found = found.or_else(|| {
                (is_new && !first.contains("..") && !first.starts_with('/'))
                    .then(|| (first.to_string(), String::new()))
            });
            let (name, source) = found.map_or_else(|| text_of(first), Ok)?;
            let patched = file
                .apply(&source)
                .ok_or(format!("{} no longer applies to {name}", path.display()))?;
            let edit = difference(&source, &patched);
            changes.push((name, source, edit));
        }
    }
    changes.retain(|(_, source, edit)| source[edit.range.clone()] != edit.text);
    if changes.is_empty() { Err("it changes nothing".into()) } else { Ok(changes) }
}

/// The smallest single edit that turns `old` into `new`.
fn difference(old: &str, new: &str) -> Edit {
    let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| {
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum::<usize>()
    };
    let start = shared(&mut old.chars().zip(new.chars()));
    let tail = shared(&mut old[start..].chars().rev().zip(new[start..].chars().rev()));
    Edit { range: start..old.len() - tail, text: new[start..new.len() - tail].into() }
}

/// Why a hand-written mutant fails the run.
pub fn fault(candidate: &Candidate, finding: &Finding) -> Option<String> {
    if candidate.generated().is_some() {
        return None;
    } else if let Some(why) = candidate.stale() {
        return Some(format!("it is stale: {why}"));
    } else if finding.verdict == Verdict::Unviable {
        return Some("it is unviable: it does not compile".into());
    }
    let kills =
        |wanted: &&String| finding.killed_by.iter().any(|name| test_name::is_named(name, wanted));
    let idle: Vec<_> =
        candidate.killers().iter().filter(|it| !kills(it)).map(|it| format!("`{it}`")).collect();
    let idle = (!idle.is_empty()).then(|| idle.join(" or "))?;
    Some(match finding.killed_by.first() {
        Some(other) => format!("it was not killed by {idle}, but by `{other}`"),
        None => format!("it was not killed by {idle}, nor by any other test"),
    })
}
