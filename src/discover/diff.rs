//! Writes an edit as a unified diff.

use nsmut_mutators::Edit;
use std::fmt::Write;

const CONTEXT: usize = 3;

/// The diff of one edit, for `git apply`. It counts the lines before the edit and reads no others
/// but those that it prints.
pub fn diff(path: &str, source: &str, edit: &Edit) -> String {
    let newlines = source[..edit.range.start].bytes().filter(|&byte| byte == b'\n').count();
    diff_at(path, source, edit, newlines + 1)
}

/// The same for an edit that is known to start on `line`.
pub(super) fn diff_at(path: &str, source: &str, edit: &Edit, line: usize) -> String {
    let start = source[..edit.range.start].rfind('\n').map_or(0, |at| at + 1);
    let end =
        source[edit.range.end..].find('\n').map_or(source.len(), |at| edit.range.end + at + 1);
    let changed =
        [&source[start..edit.range.start], &edit.text, &source[edit.range.end..end]].concat();

    let mut before: Vec<&str> = lines(&source[..start]).rev().take(CONTEXT).collect();
    before.reverse();
    let after: Vec<&str> = lines(&source[end..]).take(CONTEXT).collect();
    let (old, new): (Vec<_>, Vec<_>) =
        (lines(&source[start..end]).collect(), lines(&changed).collect());

    let extent = |middle: &[&str]| match before.len() + middle.len() + after.len() {
        0 => "0,0".to_owned(),
        count => format!("{},{count}", line - before.len()),
    };
    let (from, to) = (label("a/", path), label("b/", path));
    let mut text = format!("--- {from}\n+++ {to}\n@@ -{} +{} @@\n", extent(&old), extent(&new));
    for (mark, part) in [(" ", &before), ("-", &old), ("+", &new), (" ", &after)] {
        for line in part {
            let end = if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
            text.extend([mark, line, end]);
        }
    }
    text
}

fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split_inclusive('\n')
}

/// A path as git reads it: quoted if it holds what would end it, and closed by a tab after a space.
fn label(side: &str, path: &str) -> String {
    let needs_escape = |c: char| c.is_ascii_control() || c == '"' || c == '\\';
    if !path.contains(needs_escape) {
        return [side, path, if path.contains(' ') { "\t" } else { "" }].concat();
    }
    let mut quoted = format!("\"{side}");
    for c in path.chars() {
        if needs_escape(c) {
            let _ = write!(quoted, "\\{:03o}", u32::from(c));
        } else {
            quoted.push(c);
        }
    }
    quoted + "\""
}
