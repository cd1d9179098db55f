//! The values that must be in nothing that nsmut prints or leaves.

mod compiler;
mod recognise;
#[cfg(test)]
mod tests;

pub use recognise::is_secret;

use super::Env;
use aho_corasick::AhoCorasick;
use rayon::prelude::*;
use regex::bytes::Regex;
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

const MASK: &str = "[secret]";
/// Any part of a secret that is this long is hidden, since a mutant may print only some of it.
const PIECE: usize = 8;
/// nsmut reads these words in a test's output.
const LIBTEST_WORDS: &str = "running tests benchmarks test result: ok. FAILED passed; failed; \
    ignored; measured; filtered out; finished in failures: successes: stdout thread panicked at \
    - should panic - compile fail";

/// All clones are one set.
#[derive(Clone, Default)]
pub struct Secrets(Arc<RwLock<Option<Arc<Known>>>>);

struct Known {
    values: Vec<String>,
    pieces: AhoCorasick,
    /// The values that no library would hold by chance.
    distinctive: AhoCorasick,
}

impl Secrets {
    /// Each snapshot adds to these and each sandbox redacts them, since all share one terminal.
    pub fn of_this_process() -> Secrets {
        static ALL: LazyLock<Secrets> = LazyLock::new(Secrets::default);
        ALL.clone()
    }

    /// Adds those of nsmut's own environment, of the variables that are `set` for project code, and of
    /// the `private` files. What a `public` file holds, in its name or its text, is no secret.
    pub fn gather(&self, set: &Env, private: &[PathBuf], public: &[PathBuf]) {
        let own = super::host::own_variables();
        let variables = own.iter().chain(set);
        let mut values: Vec<_> =
            variables.flat_map(|(name, value)| recognise::in_variable(name, value)).collect();
        values.par_extend(private.par_iter().flat_map_iter(|file| recognise::in_file(file)));
        self.add(values, public);
    }

    fn known(&self) -> Option<Arc<Known>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn add(&self, mut values: Vec<String>, public: &[PathBuf]) {
        values.extend(self.known().iter().flat_map(|known| known.values.clone()));
        values.sort();
        values.dedup();
        if values.is_empty() {
            return;
        }
        let mut pieces: Vec<Vec<u8>> = values.iter().flat_map(|value| pieces_of(value)).collect();
        pieces.sort();
        pieces.dedup();
        let all = searcher(&pieces);
        let found_in = |text: &[u8]| -> BTreeSet<usize> {
            all.find_overlapping_iter(text).map(|found| found.pattern().as_usize()).collect()
        };
        let in_file = |file: &PathBuf| {
            let text = std::fs::read(file).unwrap_or_default();
            &found_in(&text) | &found_in(file.as_os_str().as_encoded_bytes())
        };
        let mut known = found_in(LIBTEST_WORDS.as_bytes());
        known.par_extend(public.par_iter().flat_map_iter(in_file));
        let pieces = pieces.into_iter().enumerate().filter(|(at, _)| !known.contains(at));
        let pieces = searcher(pieces.map(|(_, piece)| piece));
        values.retain(|value| pieces.is_match(value));
        let distinctive = searcher(values.iter().filter(|it| recognise::is_distinctive(it)));
        let known = (!values.is_empty()).then(|| Arc::new(Known { values, pieces, distinctive }));
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = known;
    }

    /// The text with `[secret]` for each secret. Call it before the text is shortened.
    pub fn redact(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.redact_bytes(text.as_bytes())).into()
    }

    pub(super) fn redact_bytes(&self, text: &[u8]) -> Vec<u8> {
        let Some(known) = self.known() else { return text.into() };
        let found = known.pieces.find_overlapping_iter(text).map(|found| found.range());
        let mut hidden: Vec<_> = found.chain(known.stumps(text)).collect();
        hidden.sort_by_key(|range| range.start);
        let (mut redacted, mut done) = (Vec::new(), None);
        for range in hidden {
            if done < Some(range.start) {
                redacted.extend(&text[done.unwrap_or(0)..range.start]);
                redacted.extend(MASK.bytes());
            }
            done = done.max(Some(range.end));
        }
        redacted.extend(&text[done.unwrap_or(0)..]);
        redacted
    }

    /// Whether `redact` would change the text.
    pub fn touch(&self, text: &[u8]) -> bool {
        self.known().is_some_and(|known| known.pieces.is_match(text))
    }

    pub fn is_empty(&self) -> bool {
        self.known().is_none()
    }

    /// Whether a file, which may be a large binary, holds a whole secret.
    pub fn are_in(&self, file: &Path) -> bool {
        let (Some(known), Ok(file)) = (self.known(), std::fs::File::open(file)) else {
            return false;
        };
        known.distinctive.stream_find_iter(file).next().is_some()
    }
}

impl Known {
    /// What is left of a secret, however short, on either side of a cut in a job's output.
    fn stumps(&self, text: &[u8]) -> Vec<Range<usize>> {
        static CUT: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\n\[[0-9]+ bytes left out\]\n").expect("a fixed regex"));
        let mut stumps = Vec::new();
        for cut in CUT.find_iter(text) {
            for value in self.values.iter().map(String::as_bytes) {
                for length in 2..value.len().min(PIECE) {
                    if text[..cut.start()].ends_with(&value[..length]) {
                        stumps.push(cut.start() - length..cut.start());
                    }
                    if text[cut.end()..].starts_with(&value[value.len() - length..]) {
                        stumps.push(cut.end()..cut.end() + length);
                    }
                }
            }
        }
        stumps
    }
}

/// Also as `{:?}` prints the text, and its bytes.
fn pieces_of(value: &str) -> Vec<Vec<u8>> {
    let (quoted, bytes) = (format!("{value:?}"), format!("{:?}", value.as_bytes()));
    let forms = [value, &quoted[1..quoted.len() - 1]].map(str::as_bytes);
    let pieces = forms.into_iter().flat_map(|form| form.windows(PIECE.min(form.len())));
    pieces.chain([bytes.trim_matches(['[', ']']).as_bytes()]).map(Vec::from).collect()
}

fn searcher(patterns: impl IntoIterator<Item = impl AsRef<[u8]>>) -> AhoCorasick {
    AhoCorasick::new(patterns).expect("the patterns come from small files")
}

impl std::fmt::Debug for Secrets {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} secrets", self.known().map_or(0, |known| known.values.len()))
    }
}
