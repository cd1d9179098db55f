//! Derives what holds for a node from what holds for its children.

use super::precedence::{AND, ASSIGN, ATOM, CAST, COMPARE, OR, PREFIX, RANGE, SHIFT};
use super::{Id, Inferred, Kind, Node, Role, Tree, vocabulary};

impl Node {
    pub fn precedence(&self) -> u8 {
        match self.kind {
            Kind::Binary { precedence, .. } | Kind::Projection { precedence } => precedence,
            Kind::Range => RANGE,
            Kind::Cast => CAST,
            Kind::Prefix | Kind::Reference => PREFIX,
            _ => ATOM,
        }
    }

    /// Whether the temporaries of this node die as soon as it has its value, switch or no switch.
    pub fn ends_temporaries(&self) -> bool {
        use Role::{Bound, Branch, Fixed, Result, Root};
        !self.binds && matches!(self.role, Root | Bound { .. } | Fixed | Branch | Result)
    }

    /// Whether its type stays the same whatever the types of its parts are.
    pub fn is_concrete(&self) -> bool {
        match &self.kind {
            Kind::Method(name) => vocabulary::is_query(name) || name == "to_string",
            Kind::Binary { precedence, .. } => matches!(*precedence, ASSIGN | AND | OR | COMPARE),
            Kind::Cast | Kind::Repetition | Kind::Struct { generic: false } => true,
            Kind::Json => true,
            Kind::Call | Kind::Macro { .. } => self.inferred == Inferred::Nothing,
            _ => false,
        }
    }
}

impl Tree {
    /// Whether `id` may name a location, which a switch would move or copy.
    pub fn is_place(&self, id: Id) -> bool {
        match self[id].kind {
            Kind::Paren => self.is_place(self[id].children[0]),
            Kind::Path | Kind::Projection { .. } | Kind::Macro { opaque: true } => true,
            _ => false,
        }
    }

    pub(super) fn derive_facts(&mut self, id: Id) {
        let node = &self[id];
        let children = || self.children(id);
        let (first, last) = (children().next(), children().next_back());
        let tail = last.filter(|last| last.kind == Kind::Tail);
        let leaks = |&child: &Id| {
            let part = &self[child];
            let is_callee =
                matches!(node.kind, Kind::Call | Kind::Aggregate) && part.kind == Kind::Path;
            // A constant or a unit struct is made anew wherever it is named.
            let is_made = !self.is_place(child) || (part.constant && !is_callee);
            let stored = part.role == Role::Place && !part.plain && is_made;
            !part.ends_temporaries() && (part.temporaries || stored)
        };
        let temporaries = match node.kind {
            Kind::Block => tail.is_some_and(|tail| tail.temporaries),
            Kind::Macro { opaque: true } => true,
            Kind::Repetition | Kind::Arm { .. } => false,
            _ => node.temporaries || node.children.iter().any(leaks),
        };
        let binds = match node.kind {
            Kind::Binary { .. } => children().any(|child| child.binds),
            ref kind => *kind == Kind::Test,
        };
        let constant = match node.kind {
            Kind::Path | Kind::Method(_) | Kind::Call | Kind::Macro { .. } | Kind::Jump => false,
            Kind::Closure { .. } | Kind::Choice | Kind::Repetition | Kind::Postfix => false,
            Kind::Json => false,
            _ => children().all(|child| child.constant),
        };
        let unique = match &node.kind {
            Kind::Closure { .. } => true,
            Kind::Method(name) if !vocabulary::may_wrap(name) => false,
            Kind::Block => tail.is_some_and(|tail| tail.unique),
            Kind::Choice | Kind::Jump | Kind::Postfix | Kind::Projection { .. } => false,
            Kind::Call => children().any(|child| child.unique),
            _ => !node.is_concrete() && children().any(|child| child.unique),
        };
        let primitive = match &node.kind {
            Kind::Binary { precedence: AND | OR | COMPARE, .. } => true,
            Kind::Binary { precedence: ASSIGN, .. } => false,
            Kind::Binary { .. } | Kind::Paren | Kind::Prefix => children().all(|it| it.primitive),
            _ => false,
        };
        let plain = match &node.kind {
            Kind::Literal | Kind::Reference => true,
            Kind::Paren | Kind::Range | Kind::Aggregate => children().all(|child| child.plain),
            _ => primitive,
        };
        let branches = || children().filter(|child| child.role == Role::Branch);
        let number = match node.kind {
            Kind::Binary { precedence: ASSIGN | AND | OR | COMPARE, .. } => false,
            Kind::Cast | Kind::Struct { generic: false } | Kind::Jump | Kind::Repetition => false,
            Kind::Binary { precedence: SHIFT, .. } | Kind::Projection { .. } | Kind::Method(_) => {
                first.is_some_and(|first| first.number)
            }
            Kind::Binary { .. } | Kind::Range => children().all(|child| child.number),
            Kind::Block => tail.is_some_and(|tail| tail.number),
            Kind::Arm { .. } => last.is_some_and(|body| body.number),
            Kind::Choice => {
                branches().any(|branch| branch.number)
                    && branches().all(|it| it.number || it.inferred > Inferred::Nothing)
            }
            Kind::Closure { .. } | Kind::Frozen => false,
            _ => children().any(|child| child.number),
        };
        let inferred = match node.kind {
            Kind::Cast | Kind::Binary { precedence: AND | OR | COMPARE, .. } => None,
            Kind::Struct { generic: false } => None,
            Kind::Binary { .. } | Kind::Range => children().map(|child| child.inferred).min(),
            Kind::Projection { .. } => first.map(|base| base.inferred),
            Kind::Block => Some(tail.map_or(Inferred::Surely, |tail| tail.inferred)),
            Kind::Arm { .. } => last.map(|body| body.inferred),
            Kind::Choice => children().filter(|c| c.role == Role::Branch).map(|c| c.inferred).min(),
            Kind::Jump => Some(Inferred::Surely),
            Kind::Other => Some(Inferred::Perhaps),
            Kind::Aggregate if first.is_none() => Some(Inferred::Surely),
            _ => children().map(|child| child.inferred).max(),
        };
        let run = match (&node.kind, first) {
            (Kind::Binary { precedence, .. }, Some(left)) if left.precedence() == *precedence => {
                left.run + 1
            }
            (kind, _) => usize::from(matches!(kind, Kind::Binary { .. })),
        };
        let node = &mut self.nodes[id];
        (node.temporaries, node.binds, node.constant) = (temporaries, binds, constant);
        (node.unique, node.plain, node.run) = (unique, plain, run);
        (node.primitive, node.number) = (primitive, number);
        node.inferred = inferred.unwrap_or_default();
    }

    pub(super) fn link_runs(&mut self) {
        for id in 0..self.nodes.len() {
            let continues = |&parent: &Id| {
                self[id].run > 0 && parent + 1 == id && self[parent].run == self[id].run + 1
            };
            let parent = self[id].parent.filter(continues);
            self.nodes[id].run_end = parent.map_or(id, |parent| self[parent].run_end);
        }
    }
}
