//! Long runs of operators, such as a sum of 300 terms.
//!
//! Each operator's left operand is all that comes before it, so copies would grow with the square
//! of the length. Instead the run is computed a step at a time, and an arm copies a step or two.

use super::change::Change;
use super::climb::Spot;
use super::{Arm, Form, Planner, Site};
use crate::weave::text::SO_FAR;
use crate::weave::tree::{Id, Kind, precedence};
use std::ops::Range;

/// The fewest operators for which steps are shorter than copies.
const LONG: usize = 12;

impl Planner<'_> {
    /// The last operator of the long run that the spot is an operator of.
    fn long_run(&self, spot: &Spot) -> Option<Id> {
        let end = self.tree[spot.node].run_end;
        let run = &self.tree[end];
        (run.run >= LONG && !run.temporaries && !run.binds).then_some(end)
    }

    /// Steps cut across the left operands of a run, so a site there has to take the whole run.
    pub(super) fn whole_chain(&self, spot: &Spot) -> Option<Site> {
        self.long_run(spot).map(|end| self.expression_site(end))
    }

    pub(super) fn chain_step(&mut self, change: &Change, spot: &Spot) -> Option<(Site, Arm)> {
        let end = self.long_run(spot)?;
        let node = &self.tree[spot.node];
        let Kind::Binary { operator, precedence: level } = &node.kind else { return None };
        let inside = self.step(spot.node).start <= change.core.start;
        (inside && spot.precedence >= *level && !self.tree[end].braced).then_some(())?;
        // An operator that binds more tightly takes the term before it away from that term's step.
        let tighter =
            *operator == change.core && precedence::of(change.edit.text.trim()) > Some(*level);
        let first = if tighter && node.run > 1 { node.children[0] } else { spot.node };
        let copy = self.copy(&(self.step(first).start..node.range.end), change.edit);
        let code = if self.tree[first].run > 1 { format!("{SO_FAR} {copy}") } else { copy };
        let arm = Arm { code, steps: (self.tree[first].run - 1, node.run - 1), ..Arm::default() };
        let site = Site { form: Form::Chain, ..self.expression_site(end) };
        if !self.chains.contains_key(&site) {
            // Each operator's left operand is the node that follows it.
            let steps = (end..end + self.tree[end].run).rev().map(|id| self.step(id)).collect();
            self.chains.insert(site.clone(), steps);
        }
        Some((site, arm))
    }

    /// An operator and its right operand. The first step has both operands.
    fn step(&self, id: Id) -> Range<usize> {
        let node = &self.tree[id];
        match node.run {
            1 => node.range.clone(),
            _ => self.tree[node.children[0]].range.end..node.range.end,
        }
    }
}
