//! The changed lines of code that have no mutant.

use super::Change;
use super::test_code::TestCode;
use crate::discover::SourceFile;
use crate::model::Lines;
use std::collections::BTreeSet;

pub fn lines(change: &Change, file: &SourceFile) -> Vec<Lines> {
    let Some(touched) = change.files.get(&file.path) else { return Vec::new() };
    let mut checked: BTreeSet<usize> =
        TestCode::of(&file.text, false).lines.into_iter().flatten().collect();
    for found in file.mutants.iter().filter(|found| found.skipped.is_none()) {
        let (first, last) = (found.mutant.line, found.mutant.end_line);
        // Replacing a whole body says something of its signature, and little of each line in it.
        match found.function_lines.as_ref().filter(|_| found.whole_body) {
            Some(function) => checked.extend(*function.start()..first + usize::from(first == last)),
            None => checked.extend(first..=last),
        }
    }
    let mut spans: Vec<Lines> = Vec::new();
    for (line, text) in (1..).zip(file.text.lines()) {
        if !touched.lines.contains(&line) || checked.contains(&line) || !is_code(text) {
            continue;
        }
        match spans.last_mut() {
            Some(span) if span.last + 1 == line => span.last = line,
            _ => spans.push(Lines::new(&file.path, line, line)),
        }
    }
    spans
}

fn is_code(line: &str) -> bool {
    let code = line.split("//").next().unwrap_or_default().trim();
    let is_inert =
        ["/*", "* ", "#[", "#![", "use ", "pub use "].iter().any(|start| code.starts_with(start));
    !is_inert
        && code.split(|c: char| !c.is_alphanumeric()).any(|word| !word.is_empty() && word != "else")
}
