//! Unified diffs, as git and diff write them and as editors save them.

use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};

/// How git heads a file in the diff of a merge against all its parents.
const COMBINED: [&str; 2] = ["diff --cc ", "diff --combined "];

/// What a diff does to one text file.
#[derive(Debug)]
pub struct FilePatch {
    /// As the diff spells it; `None` if it deletes the file.
    pub path: Option<String>,
    pub hunks: Vec<Hunk>,
    /// The diff says that it differs, but not where.
    pub is_binary: bool,
}

#[derive(Debug)]
pub struct Hunk {
    /// The numbers of its first lines, before and after.
    pub old_start: usize,
    pub new_start: usize,
    /// Without their line endings.
    pub lines: Vec<(Side, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Old,
    New,
    Both,
}

pub fn parse(bytes: &[u8]) -> Result<Vec<FilePatch>, String> {
    let mut text = String::from_utf8_lossy(bytes);
    if text.contains('\0') {
        return Err("it is not UTF-8 text".into());
    } else if text.starts_with('\x1b') {
        // Git's `color.ui = always`.
        text = anstream::adapter::strip_str(&text).to_string().into();
    }
    let text: String = text.lines().flat_map(|line| [bare(line), "\n"]).collect();
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    if text.lines().any(|line| COMBINED.iter().any(|start| line.starts_with(start))) {
        return Err(
            "it is a combined diff, which leaves out what a merge took from one side".into()
        );
    }
    let is_git = text.lines().any(|line| line.starts_with("diff --git "));
    let mut files = Vec::new();
    for file in PatchSet::parse(
        &text,
        if is_git { ParseOptions::gitdiff() } else { ParseOptions::unidiff() },
    ) {
        let file = file.map_err(|error| error.to_string())?;
        let path = match file.operation() {
            FileOperation::Delete(_) => None,
            FileOperation::Create(path) | FileOperation::Modify { modified: path, .. } => {
                Some(path.to_string())
            }
            FileOperation::Rename { to, .. } | FileOperation::Copy { to, .. } => {
                Some(to.to_string())
            }
        };
        let hunks = file.patch().as_text().map_or(&[][..], |patch| patch.hunks());
        files.push(FilePatch {
            path,
            hunks: hunks.iter().map(hunk).collect(),
            is_binary: file.patch().is_binary(),
        });
    }
    if files.is_empty() { Err("it holds no patch".into()) } else { Ok(files) }
}

fn hunk(hunk: &diffy::Hunk<str>) -> Hunk {
    let line = |line: &diffy::Line<str>| {
        let (side, text) = match line {
            diffy::Line::Context(text) => (Side::Both, text),
            diffy::Line::Delete(text) => (Side::Old, text),
            diffy::Line::Insert(text) => (Side::New, text),
        };
        (side, bare(text).to_owned())
    };
    // An empty range is named by the line before it.
    let start = |range: diffy::HunkRange| range.start() + usize::from(range.is_empty());
    Hunk {
        old_start: start(hunk.old_range()),
        new_start: start(hunk.new_range()),
        lines: hunk.lines().iter().map(line).collect(),
    }
}

/// A line without a byte order mark, and without the blanks that editors add or strip at its end.
pub fn bare(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim_end()
}

impl FilePatch {
    /// The path with and without a prefix such as `b/`, the likelier first.
    pub fn spellings(&self) -> Vec<&str> {
        let Some(path) = self.path.as_deref() else { return Vec::new() };
        let rest = path.split_once('/').map(|(prefix, rest)| (prefix.len() == 1, rest));
        match rest {
            Some((true, rest)) => vec![rest, path],
            Some((false, rest)) => vec![path, rest],
            None => vec![path],
        }
    }

    /// The patched text, in the line endings of `source`. A hunk may have moved.
    pub fn apply(&self, source: &str) -> Option<String> {
        let lines: Vec<_> = source.split_inclusive('\n').collect();
        let ending = if source.contains("\r\n") { "\r\n" } else { "\n" };
        let (mut text, mut done) = (String::new(), 0);
        for hunk in &self.hunks {
            let old: Vec<_> = hunk
                .lines
                .iter()
                .filter(|(side, _)| *side != Side::New)
                .map(|(_, line)| line)
                .collect();
            let fits = |at: &usize| {
                old.iter()
                    .enumerate()
                    .all(|(k, line)| lines.get(at + k).is_some_and(|it| bare(it) == *line))
            };
            let at = (done..=lines.len())
                .filter(fits)
                .min_by_key(|at| (at + 1).abs_diff(hunk.old_start))?;
            text.extend(lines[done..at].iter().copied());
            done = at;
            for (side, line) in &hunk.lines {
                match side {
                    Side::New => text.extend([line, ending]),
                    Side::Both => text += lines[done],
                    Side::Old => {}
                }
                done += usize::from(*side != Side::New);
            }
        }
        Some(text + &lines[done..].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATCH: &str = "--- a/f.rs\n+++ b/f.rs\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n";

    #[test]
    fn a_patch_applies_however_it_and_its_file_are_saved() {
        for patch in [
            PATCH.to_owned(),
            format!("\u{feff}{}", PATCH.replace('\n', "\r\n")),
            PATCH.trim_end().to_owned(),
        ] {
            let file = parse(patch.as_bytes()).unwrap().remove(0);
            assert_eq!(file.spellings()[0], "f.rs");
            assert_eq!(file.apply("zero\none\ntwo\n").unwrap(), "zero\none\n2\n");
            assert_eq!(file.apply("\u{feff}one\r\ntwo\r\nend").unwrap(), "\u{feff}one\r\n2\r\nend");
            assert_eq!(file.apply("one\nthree\n"), None);
        }
    }

    #[test]
    fn what_is_no_diff_is_refused() {
        assert!(parse(b"hello\n").is_err());
        assert!(parse(b"-\0-\0").unwrap_err().contains("UTF-8"));
        assert!(parse(b"\n").unwrap().is_empty());
    }

    #[test]
    fn git_may_colour_a_diff_and_rename_a_file() {
        let rename =
            "\x1b[1mdiff --git a/a b/b\x1b[m\nsimilarity index 100%\nrename from a\nrename to b\n";
        assert_eq!(parse(rename.as_bytes()).unwrap()[0].path.as_deref(), Some("b"));
        let escape = PATCH.replace("+2", "+\x1b[m");
        assert_eq!(parse(escape.as_bytes()).unwrap()[0].hunks[0].lines[2].1, "\x1b[m");
    }

    #[test]
    fn a_prefix_of_one_letter_is_likely_gits() {
        let spellings = |path: &str| {
            FilePatch { path: Some(path.into()), hunks: Vec::new(), is_binary: false }
                .spellings()
                .join(" ")
        };
        assert_eq!(["b/src/f", "src/f", "f"].map(spellings), ["src/f b/src/f", "src/f f", "f"]);
    }

    #[test]
    fn a_hunk_goes_to_the_nearest_place_that_fits() {
        let apply = |hunk: &str| {
            parse(format!("--- f\n+++ f\n{hunk}").as_bytes()).unwrap()[0]
                .apply("a\na\na\n")
                .unwrap()
        };
        assert_eq!(apply("@@ -2 +2 @@\n-a\n+b\n"), "a\nb\na\n");
        assert_eq!(apply("@@ -3,0 +4 @@\n+b\n"), "a\na\na\nb\n");
    }
}
