//! The changed lines of code that no test was asked about, and why.

use super::code_lines::code_lines;
use super::touched::Touched;
use crate::model::{Lines, Reason, Verdict};
use crate::plan::Candidate;
use std::ops::Range;

/// Each changed line of code, in order. Only the verdicts tell which of them went unjudged.
#[derive(Default)]
pub struct ChangedCode(Vec<Line>);

struct Line {
    file: String,
    number: usize,
    /// The ids of the mutants on it that the run may try.
    mutants: Vec<String>,
    /// The reason if there is none.
    otherwise: Reason,
}

impl ChangedCode {
    /// `mutants` are those of the file, each with whether the filters keep it.
    pub fn add(
        &mut self,
        file: &str,
        text: &str,
        touched: &Touched,
        otherwise: Reason,
        mutants: &[(&Candidate, bool)],
    ) {
        let code = code_lines(text);
        for &number in &touched.lines {
            let otherwise = match code.as_ref().map(|code| code.get(&number)) {
                Some(None) => continue,
                Some(Some(is_skipped)) if *is_skipped && otherwise == Reason::NoMutant => {
                    Reason::Skipped
                }
                _ => otherwise,
            };
            let mut line = Line { file: file.into(), number, mutants: Vec::new(), otherwise };
            for (candidate, is_kept) in
                mutants.iter().filter(|(it, _)| extent(it).contains(&number))
            {
                match (&candidate.skipped, is_kept) {
                    (Some(_), _) => line.otherwise = Reason::Skipped,
                    (None, false) => line.otherwise = Reason::Excluded,
                    (None, true) => line.mutants.push(candidate.mutant.id.clone()),
                }
            }
            self.0.push(line);
        }
    }

    /// `verdict` gives that of a mutant by its id, if the run has judged it.
    pub fn unchecked(&self, verdict: impl Fn(&str) -> Option<Verdict>) -> Vec<Lines> {
        let reason = |line: &Line| {
            let verdicts: Vec<_> = line.mutants.iter().map(|id| verdict(id)).collect();
            if verdicts.is_empty() {
                Some(line.otherwise)
            } else if verdicts.contains(&Some(Verdict::NotCompiled)) {
                // The others on this line span more than the `cfg` does.
                Some(Reason::NotCompiled)
            } else if verdicts.iter().flatten().any(|it| it.is_detected() || it.is_missed()) {
                None
            } else if verdicts.contains(&Some(Verdict::Unviable)) {
                Some(Reason::Unviable)
            } else {
                Some(Reason::NotTried)
            }
        };
        Lines::spans(
            self.0.iter().filter_map(|it| Some((it.file.as_str(), it.number, reason(it)?))),
        )
    }
}

/// The lines of which a mutant says something.
fn extent(candidate: &Candidate) -> Range<usize> {
    let (first, last) = (candidate.mutant.line, candidate.mutant.end_line);
    let body = candidate.generated().filter(|it| it.whole_body);
    match body.and_then(|it| it.function_lines.as_ref()) {
        // Replacing a whole body says something of its signature, and little of each line in it.
        Some(function) => *function.start()..first + usize::from(first == last),
        None => first..last + 1,
    }
}
