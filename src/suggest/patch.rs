//! Puts tests into their files, with their imports, as rustfmt would have them.

use super::draft::Draft;
use super::place::Place;
use super::text;
use super::write::Style;
use anyhow::Result;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

const NOTICE: &str =
    "// These tests pin today's behaviour. Check that each expected value is right.";
/// Parts the pieces that rustfmt gets as one text.
const CUT: &str = "// nsmut: cut here";
const STD_PRELUDE: &str =
    "#[allow(unused_imports)]\nuse self::std::{format, prelude::v1::*, vec};\n";

/// Formats source for a place.
pub type Format<'a> = dyn FnMut(&Place, String) -> Result<String> + 'a;

#[derive(Default)]
pub struct Patch {
    /// The old and the new text of each file.
    pub files: BTreeMap<PathBuf, (String, String)>,
    /// For each draft, its source and its lines in the new file.
    pub tests: Vec<(String, Range<usize>)>,
}

/// Text for a file, with its offset and the draft whose test it is.
type Insertion = (usize, String, Option<usize>);

impl Patch {
    pub fn new(drafts: &[Draft], format: &mut Format) -> Result<Patch> {
        let mut insertions: BTreeMap<&PathBuf, (&str, Vec<Insertion>)> = BTreeMap::new();
        for (first, draft) in drafts.iter().enumerate() {
            let group: Vec<_> =
                (0..drafts.len()).filter(|&it| drafts[it].is_beside(draft)).collect();
            if group[0] == first {
                let file =
                    insertions.entry(&draft.place.file).or_insert((&draft.place.text, Vec::new()));
                file.1.extend(insertions_for(drafts, &group, format)?);
            }
        }
        let mut patch = Patch { tests: vec![Default::default(); drafts.len()], ..Patch::default() };
        for (file, (old, mut insertions)) in insertions {
            insertions.sort_by_key(|it| it.0);
            let (mut new, mut done) = (String::new(), 0);
            for (at, text, draft) in insertions {
                new += &old[std::mem::replace(&mut done, at)..at];
                if let Some(draft) = draft {
                    let (first, indent) =
                        (new.lines().count() + 1, text.len() - text.trim_start().len());
                    let lines: Vec<_> =
                        text.lines().map(|it| it.get(indent..).unwrap_or(it)).collect();
                    patch.tests[draft] = (lines.join("\n"), first..first + lines.len());
                }
                new += &if old.contains("\r\n") { text.replace('\n', "\r\n") } else { text };
            }
            patch.files.insert(file.clone(), (old.into(), new + &old[done..]));
        }
        Ok(patch)
    }

    /// For `git apply` in `root`.
    pub fn text(&self, root: &Path) -> String {
        let of = |(file, (old, new)): (&PathBuf, &(String, String))| {
            let name = pathdiff::diff_paths(file, root).unwrap_or(file.clone());
            let mut options = diffy::DiffOptions::new();
            options.set_original_filename(format!("a/{}", name.display()));
            options.set_modified_filename(format!("b/{}", name.display()));
            let formatter = diffy::PatchFormatter::new().suppress_blank_empty(false);
            formatter.fmt_patch(&options.create_patch(old, new)).to_string()
        };
        self.files.iter().map(of).collect()
    }
}

/// For the drafts that share a module.
fn insertions_for(
    drafts: &[Draft],
    group: &[usize],
    format: &mut Format,
) -> Result<Vec<Insertion>> {
    let (place, mut imports) = (&drafts[group[0]].place, Imports::default());
    let tests: Vec<_> = group.iter().map(|&it| imports.test(&drafts[it])).collect();
    let pieces = [imports.lines(place), NOTICE.into()].into_iter().chain(tests);
    let pieces: String = pieces.map(|it| format!("{CUT}\n{it}\n")).collect();
    let whole =
        format!("{}{pieces}{CUT}\n{}", "mod a {\n".repeat(place.depth), "}\n".repeat(place.depth));
    let (whole, mut pieces) = (format(place, whole)?, Vec::<String>::new());
    let mut indent = "";
    for line in whole.lines().filter(|it| !it.trim().is_empty()) {
        match (line.strip_suffix(CUT), pieces.last_mut()) {
            (Some(before), _) => (indent, _) = (before, pieces.push(String::new())),
            (None, Some(piece)) => piece.extend([line, "\n"]),
            (None, None) => {}
        }
    }
    anyhow::ensure!(pieces.len() == group.len() + 3, "rustfmt has lost a part of the tests");
    let (at, outer) = (place.tests_at, &indent[..indent.len() - indent.len() / place.depth.max(1)]);
    let gap = |at: usize| {
        let last = place.text[..at].lines().next_back().unwrap_or_default().trim();
        if last.is_empty() || last.ends_with('{') { "" } else { "\n" }
    };
    let mut insertions = Vec::new();
    let mut add = |at, text: &str, draft| insertions.push((at, text.to_owned(), draft));
    match (&place.new_module, pieces[0].as_str()) {
        (Some(name), imports) => {
            add(
                at,
                &format!("{}{outer}#[cfg(test)]\n{outer}mod {name} {{\n{imports}", gap(at)),
                None,
            );
            add(at, if imports.is_empty() { "" } else { "\n" }, None);
        }
        (None, "") => add(at, gap(at), None),
        (None, imports) => {
            add(place.imports_at, &format!("{}{imports}", gap(place.imports_at)), None);
            add(at, if at == place.imports_at { "\n" } else { gap(at) }, None);
        }
    }
    for (index, (&draft, test)) in group.iter().zip(&pieces[2..]).enumerate() {
        add(at, if index == 0 { &pieces[1] } else { "\n" }, None);
        add(at, test, Some(draft));
    }
    if place.new_module.is_some() {
        add(at, &format!("{outer}}}\n"), None);
    }
    Ok(insertions)
}

/// What the new tests bring into a module.
#[derive(Default)]
struct Imports {
    /// The path behind each name.
    paths: BTreeMap<String, String>,
    /// They use what `no_std` takes away.
    needs_std: bool,
}

impl Imports {
    fn test(&mut self, draft: &Draft) -> String {
        let (body, place) = (draft.body(), &draft.place);
        // An import beside the tests would not share their `cfg`.
        let may_import = draft.style != Style::Typed && body.attributes.is_empty();
        let code = body.statements.join("\n");
        let needs_std = ["std::", "to_string", "format!", "vec", "Vec", "Box"];
        self.needs_std |= place.is_no_std && needs_std.iter().any(|it| code.contains(it));
        let mut lines = Vec::new();
        let traits: String = body.traits.iter().map(String::as_str).collect();
        for (_, path) in text::paths(&traits) {
            if !may_import || self.name(place, path).is_none() {
                lines.push(format!("use {} as _;", place.spell(path)));
            }
        }
        lines.push(text::spell(&code, |path| {
            may_import
                .then(|| self.name(place, path))
                .flatten()
                .unwrap_or_else(|| place.spell(path))
        }));
        let attributes: String = body.attributes.iter().map(|it| format!("{it}\n")).collect();
        format!(
            "#[test]\n{attributes}fn {}() {{\n    {}\n}}",
            draft.name,
            lines.join("\n").replace('\n', "\n    ")
        )
    }

    /// The one word that stands for `path`, if need be by a new import.
    fn name(&mut self, place: &Place, path: &str) -> Option<String> {
        if let Some((name, _)) =
            place.names.iter().find(|it| it.0 != "_" && it.1.iter().any(|it| it == path))
        {
            return Some(name.clone());
        }
        let name = path.rsplit("::").next()?;
        // An import could hide a name that other tests use.
        let is_free = !place.names.contains_key(name)
            && (!place.has_unknown_names || path.starts_with("crate::"));
        (is_free && self.paths.entry(name.into()).or_insert(path.into()) == path)
            .then(|| name.into())
    }

    fn lines(&self, place: &Place) -> String {
        let mut modules: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for (name, path) in &self.paths {
            let path = place.spell(path);
            modules.entry(path[..path.len() - name.len()].into()).or_default().push(name);
        }
        let line = |(module, names): (String, Vec<&str>)| match names[..] {
            [name] => format!("use {module}{name};\n"),
            _ => format!("use {module}{{{}}};\n", names.join(", ")),
        };
        let library = if place.names.contains_key("std") { "" } else { "extern crate std;\n" };
        let std = [library, STD_PRELUDE].map(String::from).into_iter().filter(|_| self.needs_std);
        std.chain(modules.into_iter().map(line)).collect()
    }
}
