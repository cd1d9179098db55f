//! `--message-format json`: lines in the form of Cargo's, for editors and scripts.

use super::source::Source;
use super::{digest, json, text, words};
use crate::model::{Judged, Mutant, Run};
use cargo_metadata::Target;
use serde_json::{Value, json};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// A member of the workspace.
pub struct Package {
    pub id: String,
    pub dir: PathBuf,
    pub targets: Vec<Target>,
}

/// Each method gives the lines to print now.
pub struct Messages {
    root: PathBuf,
    packages: Vec<Package>,
    /// `rendered` keeps its colours, by which older versions of bacon know a warning.
    is_coloured: bool,
    /// The ids of the mutants that this round has told of.
    told: HashSet<String>,
}

impl Messages {
    pub fn new(root: PathBuf, packages: Vec<Package>, is_coloured: bool) -> Messages {
        Messages { root, packages, is_coloured, told: HashSet::new() }
    }

    /// Nothing for a mutant that is in order, or that this round has told of.
    pub(super) fn judged(&mut self, judged: &Judged, saved: &str) -> String {
        let Judged { mutant, finding } = judged;
        let is_wanted = digest::fails(finding) || finding.known;
        if !is_wanted || !self.told.insert(mutant.id.clone()) {
            return String::new();
        }
        let level = match finding {
            _ if digest::is_grave(finding) => "error",
            _ if finding.known => "note",
            _ => "warning",
        };
        let fitted = |line: &str| text::cut(&text::line(line), 500).into_owned();
        let child = |level, line: &str| diagnostic(level, &fitted(line), Vec::new());
        let mut children =
            Vec::from_iter(words::grounds(judged).iter().map(|it| child("note", it)));
        children.push(child("help", &format!("nsmut show {}", words::short_id(mutant))));
        let mut message =
            diagnostic(level, &fitted(&words::headline(judged)), vec![span(mutant, saved)]);
        message["code"] =
            json!({ "code": format!("nsmut::{}", finding.verdict.name()), "explanation": null });
        message["children"] = children.into();
        message["rendered"] = self.rendered(super::terminal::as_rustc(level, judged, saved));
        let mut record = self.compiler_message(&mutant.file, message);
        record["mutant"] = json!(judged);
        json::line(&record)
    }

    /// The misses that no event told of, and the counts.
    pub(super) fn summary(&mut self, Run { report, sources }: &Run) -> String {
        let source = |it: &Judged| sources.get(&it.mutant.file).map_or("", String::as_str);
        let misses = String::from_iter(report.mutants.iter().map(|it| self.judged(it, source(it))));
        let (complete, summary) = (report.complete, &report.summary);
        misses
            + &json::line(
                &json!({ "reason": "nsmut-summary", "complete": complete, "summary": summary }),
            )
    }

    /// Ends a round. An editor shows only what has a place, so an error is put on the manifest:
    /// a run that could not judge must not look like one without a miss.
    pub(super) fn finished(&mut self, success: bool, error: Option<&str>) -> String {
        self.told.clear();
        let failure = error.map(|error| {
            let top = Mutant { file: "Cargo.toml".into(), ..Mutant::default() };
            let said = format!("nsmut: {}", text::output(error));
            let mut message = diagnostic("error", &said, vec![span(&top, "")]);
            message["rendered"] = self.rendered(super::terminal::as_rustc_error(&said));
            json::line(&self.compiler_message(&top.file, message))
        });
        failure.unwrap_or_default()
            + &json::line(&json!({ "reason": "build-finished", "success": success }))
    }

    fn rendered(&self, styled: String) -> Value {
        if self.is_coloured { styled } else { anstream::adapter::strip_str(&styled).to_string() }
            .into()
    }

    fn compiler_message(&self, file: &str, message: Value) -> Value {
        let path = self.root.join(file);
        let shared = |other: &Path| path.iter().zip(other).take_while(|(a, b)| a == b).count();
        // Of equals `max_by_key` takes the last, and Cargo lists the library first.
        let owners = self.packages.iter().filter(|it| path.starts_with(&it.dir));
        let package = owners.max_by_key(|it| shared(&it.dir)).or(self.packages.first());
        let target = package
            .iter()
            .flat_map(|it| &it.targets)
            .rev()
            .max_by_key(|it| shared(it.src_path.as_std_path()));
        json!({
            "reason": "compiler-message",
            "package_id": package.map(|it| &it.id),
            "manifest_path": package.map_or(&self.root, |it| &it.dir).join("Cargo.toml").to_string_lossy(),
            "target": target,
            "message": message,
        })
    }
}

fn diagnostic(level: &str, message: &str, spans: Vec<Value>) -> Value {
    json!({
        "$message_type": "diagnostic", "message": message, "code": null, "level": level,
        "spans": spans, "children": [], "rendered": null,
    })
}

/// As rustc counts: bytes of the file as it is saved, and columns in characters.
fn span(mutant: &Mutant, saved: &str) -> Value {
    let (line, column) = (mutant.line.max(1), mutant.column.max(1));
    let (end_line, end_column) = (mutant.end_line, mutant.end_column).max((line, column));
    let source = Source::new(saved);
    let lines = source.excerpt(mutant).map_or("", |(lines, _)| lines).split('\n').zip(line..);
    let lines = lines.map(|(text, number)| {
        let start = if number == line { column } else { 1 };
        let end = if number == end_line { end_column } else { text.chars().count() + 1 };
        json!({ "text": text, "highlight_start": start, "highlight_end": end })
    });
    // The replacement is no `suggested_replacement`: an editor would offer the mutant as a fix.
    json!({
        "file_name": mutant.file,
        "byte_start": offset(saved, line, column), "byte_end": offset(saved, end_line, end_column),
        "line_start": line, "line_end": end_line, "column_start": column, "column_end": end_column,
        "is_primary": true, "text": Vec::from_iter(lines), "label": words::replacement(mutant),
        "suggested_replacement": null, "suggestion_applicability": null, "expansion": null,
    })
}

fn offset(saved: &str, line: usize, column: usize) -> usize {
    let text = saved.strip_prefix('\u{feff}').unwrap_or(saved);
    let start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
    let within: usize =
        text[start..].chars().take(column.saturating_sub(1)).map(char::len_utf8).sum();
    saved.len() - text.len() + start + within
}
