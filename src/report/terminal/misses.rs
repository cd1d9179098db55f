//! Chooses the misses to show while a run goes on: the first of each cause, up to a limit.

use super::diagnostic;
use crate::model::{Judged, Verdict};
use crate::report::{causes, digest};
use std::sync::Arc;

/// Counted apart, so that unreached code, which is known first, leaves room for the survivors.
const MOST_UNREACHED: usize = 4;
const MOST_OTHERS: usize = 12;
const CUT: &str = "Further misses are left to the summary and the report.\n\n";

/// Each method gives the text to print now.
#[derive(Default)]
pub struct Misses {
    /// The first miss of each cause so far.
    shown: Vec<Judged>,
    /// Held back until the burst of `unreached` verdicts ends.
    held: Vec<Unreached>,
    burst_goes_on: bool,
    is_cut: bool,
    told_of_cut: bool,
}

/// The mutants of one unreached branch or function.
struct Unreached {
    first: Judged,
    source: Arc<str>,
    mutants: usize,
}

impl Misses {
    pub fn add(&mut self, judged: &Judged, source: &Arc<str>) -> String {
        let is_alike = |other: &Judged| {
            digest::is_grave(&other.finding) == digest::is_grave(&judged.finding)
                && causes::are_alike(other, judged)
        };
        let is_held = is_plainly_unreached(judged);
        self.burst_goes_on |= is_held;
        if let Some(held) = self.held.iter_mut().find(|it| is_held && is_alike(&it.first)) {
            held.mutants += 1;
            let place = |it: &Judged| (it.mutant.line, it.mutant.column);
            if place(judged) < place(&held.first) {
                held.first = judged.clone();
            }
            return String::new();
        }
        let mut styled = if is_held { String::new() } else { self.end_burst() };
        if self.shown.iter().any(is_alike) {
            return styled;
        }
        let of_its_kind = self.shown.iter().filter(|it| is_plainly_unreached(it) == is_held);
        if of_its_kind.count() >= if is_held { MOST_UNREACHED } else { MOST_OTHERS } {
            self.is_cut = true;
            return styled;
        }
        self.shown.push(judged.clone());
        if is_held {
            self.held.push(Unreached { first: judged.clone(), source: source.clone(), mutants: 1 });
        } else {
            styled += &diagnostic::miss(judged, source);
        }
        styled
    }

    pub fn tick(&mut self) -> String {
        if std::mem::take(&mut self.burst_goes_on) { String::new() } else { self.end_burst() }
    }

    pub fn end_burst(&mut self) -> String {
        let render = |Unreached { first, source, mutants }| match mutants {
            1 => diagnostic::miss(&first, &source),
            _ => diagnostic::unreached(&first, &source, mutants),
        };
        let mut styled = String::from_iter(self.held.drain(..).map(render));
        if self.is_cut && !std::mem::replace(&mut self.told_of_cut, true) {
            styled += CUT;
        }
        styled
    }
}

fn is_plainly_unreached(Judged { finding, .. }: &Judged) -> bool {
    finding.verdict == Verdict::Unreached && !digest::is_grave(finding)
}
