//! Decides how far the compiler's word on an arm holds for the plain patch.
//!
//! The original code stays beside the arm, and may lend it what the patch takes away: the type of
//! a variable or of a result, an `impl`, or freedom from the rules of a `const fn`.

use super::change::{Change, Class};
use super::climb::Spot;
use super::{Arm, Form, Planner, Trust};
use crate::syntax::lexer::{self, Token};
use crate::weave::tree::{Id, Inferred, Kind, Role, Use};
use std::ops::Range;

impl Planner<'_> {
    pub(super) fn assess(&self, change: &Change, spot: &Spot, arm: &mut Arm) {
        let (tree, site) = (&self.tree, &spot.site);
        let function = &tree.functions[site.function];
        let last = tree.siblings(spot.node).0.last().map(|&last| (last, tree[last].range.end));
        let last = last.filter(|_| site.form <= Form::Statements);
        let whole_body =
            last.is_some_and(|(_, end)| end == site.range.end) && self.is_body(spot.node);
        let signed = function.typed || site.form == Form::Iterators;
        let lends = match whole_body {
            true if signed => self.holds_shared_item(&change.edit.range),
            true => spot.loose || !change.class.keeps_types(),
            false => {
                (spot.loose && !self.has_telling_branch(last.map_or(spot.node, |(last, _)| last)))
                    || (change.class == Class::Other && self.lends(change, spot))
                    // What is asked of a sum says nothing about its operand.
                    || (change.class == Class::Offset && tree[change.node].inferred > Inferred::Number)
            }
        };
        arm.check_plain = lends || self.may_leave_const(change);

        let typed = match last {
            Some((last, end)) => site.range.end < end || tree.is_typed(last),
            None => {
                // A method's name does not prove that its result has one type.
                let node = &tree[spot.node];
                let is_fixed = node.is_concrete() && !matches!(node.kind, Kind::Method(_));
                is_fixed && change.node != spot.node || tree.is_typed(spot.node)
            }
        };
        let is_open = |used: &Use| {
            used.local.declared < site.range.start && used.local.inferred > Inferred::Nothing
        };
        let borrows_types = site.copied(change.edit).any(|part| {
            tree.locals.uses_in(&part).iter().any(is_open) || self.jumps_untyped(&part, spot.node)
        });
        arm.trust = match (lends, whole_body) {
            _ if self.breaks_let_chain(change) => Trust::Everything,
            (false, true) if signed && site.copied(change.edit).next().is_none() => {
                Trust::Everything
            }
            (false, _) if typed && !borrows_types => Trust::Types,
            _ => Trust::Names,
        };
        arm.flow =
            (!whole_body && change.class == Class::Other).then(|| self.flow(change)).flatten();
    }

    /// Whether the code that an edit removes may be all that tells inference a type.
    fn lends(&self, change: &Change, spot: &Spot) -> bool {
        let (tree, site) = (&self.tree, &spot.site.range);
        // What is left of a statement may no longer say what it said: `best = None`.
        let scope = tree.ancestors(change.node).find(|&id| {
            tree[id].ends_temporaries() || matches!(tree[id].kind, Kind::Statement | Kind::Tail)
        });
        let around = scope.map_or(site, |scope| &tree[scope].range);
        let evidence = match change.last_statement {
            Some(_) => change.core.clone(),
            None if tree.is_typed(change.node) || tree[change.node].kind == Kind::Json => {
                change.core.clone()
            }
            None => around.start.max(site.start)..around.end.min(site.end).max(change.core.end),
        };
        let repeated = change.last_statement == Some(change.node) && self.has_twin(change.node);
        let names = self.tells_type(&evidence, site.start, change.node);
        !repeated && (names || self.jumps_untyped(&evidence, change.node))
            || self.holds_shared_item(&change.edit.range)
    }

    /// As [`Planner::lends`], for a match arm that a guard turns off.
    pub(super) fn arm_lends(&self, change: &Change) -> bool {
        let (tree, id) = (&self.tree, change.node);
        let (parts, _) = tree.siblings(id);
        let (choice, scrutinee, arms) = (parts[0] - 1, &tree[parts[0]], &parts[1..]);

        let discarded = tree[choice].parent.is_some_and(|up| tree[up].kind == Kind::Statement);
        let value = !discarded && !tree.is_typed(choice) && !self.has_telling_branch(id);
        let bound = |used: &Use| used.local.declared >= change.core.start;
        let pattern = arms.len() == 2
            && match scrutinee.inferred {
                Inferred::Perhaps => tree.locals.uses_in(&change.core).iter().any(bound),
                inferred => inferred == Inferred::Surely,
            };
        let body = &tree[tree[id].children[tree[id].children.len() - 1]].range;
        let names = self.tells_type(&change.core, change.core.start, id);
        pattern || ((value || names || self.jumps_untyped(body, id)) && !self.has_twin(id))
    }

    /// Whether `range` may be what gives a type to a variable from before `start`.
    fn tells_type(&self, range: &Range<usize>, start: usize, id: Id) -> bool {
        let (locals, function) = (&self.tree.locals, &self.tree.functions[self.tree[id].function]);
        let earlier = |used: &&Use| used.may_give_type && used.local.declared < start;
        locals.uses_in(range).iter().filter(earlier).any(|used| match used.local.inferred {
            Inferred::Nothing => false,
            // A number without a type becomes an `i32` or `f64`, too late only for a method.
            Inferred::Number => function.needs_number_types,
            Inferred::Perhaps => {
                !locals.uses_outside(used.local, range).any(|other| other.fixes_type)
            }
            Inferred::Surely => !self.told_before(used, range),
        })
    }

    /// Whether code before `range` already does the same with a variable, as in a second `list.push`.
    fn told_before(&self, used: &Use, range: &Range<usize>) -> bool {
        let next = |used: &Use| {
            self.tokens[self.token_index(used.at) + 1..].iter().take(2).map(|token| token.text)
        };
        let mut earlier =
            self.tree.locals.uses_outside(used.local, range).take_while(|other| other.at < used.at);
        matches!(next(used).next(), Some("." | "="))
            && earlier.any(|other| !other.gets_open_value && next(other).eq(next(used)))
    }

    /// The branches of an `if` or `match` that `id` is or ends.
    pub(super) fn branches_around(&self, id: Id) -> impl Iterator<Item = Id> {
        let tree = &self.tree;
        let within = |&id: &Id| {
            tree[id].role == Role::Branch || matches!(tree[id].kind, Kind::Tail | Kind::Block)
        };
        let is_branch = |&id: &Id| tree[id].parent.is_some_and(|up| tree[up].kind == Kind::Choice);
        tree.ancestors(id).take_while(within).filter(is_branch)
    }

    /// Whether `id` is, or ends, a branch whose type another branch fixes.
    pub(super) fn has_telling_branch(&self, id: Id) -> bool {
        let tree = &self.tree;
        self.branches_around(id).any(|branch| {
            let others = tree.siblings(branch).0.iter().filter(|&&other| other != branch);
            others.map(|&other| &tree[other]).any(|other| {
                other.role == Role::Branch
                    && other.inferred < Inferred::Surely
                    && (!other.number || tree[branch].number)
            })
        })
    }

    /// Whether `range` hands a value to a loop, closure or `impl Trait` that takes its type from it.
    fn jumps_untyped(&self, range: &Range<usize>, id: Id) -> bool {
        let ends = |token: &Token| matches!(token.text, ";" | "}" | ",");
        self.tokens_in(range).windows(2).any(|pair| match pair[0].text {
            "return" => !ends(&pair[1]) && !self.tree.returns_typed(id),
            "break" => !ends(&pair[1]),
            _ => false,
        })
    }

    /// Whether a neighbour differs from this statement or arm only in its literals.
    fn has_twin(&self, id: Id) -> bool {
        let shape = |id: Id| {
            let node = &self.tree[id];
            let start = match node.kind {
                Kind::Arm { pattern_end, .. } => pattern_end,
                _ => node.range.start,
            };
            let tokens = self.tokens_in(&(start..node.range.end)).iter();
            tokens.map(|token| if token.kind == lexer::Kind::Literal { "" } else { token.text })
        };
        let (siblings, position) = self.tree.siblings(id);
        let neighbours = [position.wrapping_sub(1), position + 1].map(|index| siblings.get(index));
        neighbours.into_iter().flatten().any(|&other| shape(other).eq(shape(id)))
    }

    /// Only `&&` may join `let` conditions, and the parser says so in the arm as in the patch.
    fn breaks_let_chain(&self, change: &Change) -> bool {
        let node = &self.tree[change.node];
        change.class == Class::Operator && node.run > 0 && self.tree[node.run_end].binds
    }

    /// Whether `range` holds an item that code outside its block can use.
    pub(super) fn holds_shared_item(&self, range: &Range<usize>) -> bool {
        let shared = ["impl", "macro_export", "no_mangle", "export_name"];
        self.tokens_in(range).iter().any(|token| shared.contains(&token.text))
    }

    /// Whether the patch may break a rule of `const fn`, which woven code is free of.
    fn may_leave_const(&self, change: &Change) -> bool {
        let function = &self.tree.functions[self.tree[change.node].function];
        let calls = change.new.windows(2).any(|pair| {
            let named =
                pair[0].kind == lexer::Kind::Word && !pair[0].text.starts_with(char::is_uppercase);
            named && matches!(pair[1].text, "(" | "!")
        });
        let drops = || {
            let removed = self.tree.locals.uses_in(&change.core);
            function.owns_parameters || removed.iter().any(|used| !used.local.plain)
        };
        function.is_const
            && match change.class {
                Class::Operator | Class::Literal | Class::Offset => false,
                Class::Rename | Class::Retype => change.new[0].kind == lexer::Kind::Word,
                Class::Other => calls || drops(),
            }
    }
}
