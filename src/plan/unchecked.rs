//! The changed lines of code that no test was asked about, and why.

use super::Candidate;
use super::test_code::TestCode;
use super::touched::Touched;
use crate::model::{Lines, Reason, Verdict};
use nsmut_mutators::syntax;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::BTreeSet;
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
        for &number in
            touched.lines.iter().filter(|it| code.as_ref().is_none_or(|code| code.contains(it)))
        {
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

/// The lines with a word or a value outside tests, imports and attributes. `None` if it is no Rust.
fn code_lines(text: &str) -> Option<BTreeSet<usize>> {
    let (parsed, numbers) = (syntax::parse(text).ok()?, syntax::Lines::new(text));
    let (mut lines, mut pending) =
        (BTreeSet::new(), Vec::<TokenStream>::from([parsed.file.to_token_stream()]));
    while let Some(tokens) = pending.pop() {
        let (mut in_attribute, mut in_import) = (false, false);
        let mut tokens = tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            let is_mark = |token: Option<&TokenTree>, mark| matches!(token, Some(TokenTree::Punct(it)) if it.as_char() == mark);
            match &token {
                TokenTree::Punct(_) => in_import &= !is_mark(Some(&token), ';'),
                TokenTree::Group(it)
                    if in_import || (in_attribute && it.delimiter() == Delimiter::Bracket) => {}
                TokenTree::Group(it) => pending.push(it.stream()),
                TokenTree::Ident(it) if it == "use" && !is_mark(tokens.peek(), '<') => {
                    in_import = true
                }
                TokenTree::Ident(it)
                    if ["else", "pub", "crate", "super"].iter().any(|word| it == word) => {}
                _ if in_import => {}
                _ => {
                    let bytes = parsed.range(token.span());
                    lines.extend(numbers.line(bytes.start)..=numbers.line(bytes.end));
                }
            }
            in_attribute =
                is_mark(Some(&token), '#') || (in_attribute && is_mark(Some(&token), '!'));
        }
    }
    for test in TestCode::of(text, false).lines {
        lines.retain(|line| !test.contains(line));
    }
    Some(lines)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_told_from_what_stands_around_it() {
        let text = "//! Docs.\npub(crate) use a::{\n    b,\n};\n#[derive(\n    C)]\nconst D: u8 = 1\n    * E;\n\
                    /* A\n   comment. */\nconst F: [&str] = [\n\"\nuse\n\",\n];\n#[test]\nfn g() {}\n";
        assert_eq!(Vec::from_iter(code_lines(text).unwrap()), [7, 8, 11, 12, 13, 14]);
    }
}
