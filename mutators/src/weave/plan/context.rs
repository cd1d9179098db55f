//! What the code around an expression asks of it, and would not get through a switch.

use super::Planner;
use super::change::{Change, Class};
use crate::syntax::lexer;
use crate::weave::tree::{Id, Inferred, Kind, Role, Use, contains};

impl Planner<'_> {
    /// Whether a switch would move or copy a place at `id`, where the source leaves it alone.
    pub(super) fn is_borrowed(&self, id: Id) -> bool {
        let parent = self.tree[id].parent.map(|parent| &self.tree[parent].kind);
        // A statement that is one macro call may expand to several statements.
        let several =
            matches!(parent, Some(Kind::Declaration { .. } | Kind::Statement | Kind::Tail));
        self.tree[id].role == Role::Place
            || matches!(parent, Some(Kind::Paren | Kind::Method(_) | Kind::Call))
            || (several && matches!(self.tree[id].kind, Kind::Macro { .. }))
    }

    /// A literal takes its type from a cast and its range from a minus sign, but not through a switch.
    pub(super) fn takes_type_from_above(&self, id: Id) -> bool {
        let tree = &self.tree;
        let passes = |id: Id| {
            matches!(
                tree[id].kind,
                Kind::Literal | Kind::Prefix | Kind::Paren | Kind::Block | Kind::Tail
            )
        };
        let above = tree.ancestors(id).find(|&id| !passes(id));
        let signed = tree.parent(id).is_some_and(|up| tree[up].kind == Kind::Prefix);
        (passes(id) && above.is_some_and(|cast| tree[cast].kind == Kind::Cast))
            || (signed && tree[id].constant)
    }

    /// The outermost node that borrows a constant around `id`, which may be promoted to a static.
    pub(super) fn promotion(&self, id: Id) -> Option<Id> {
        let tree = &self.tree;
        let constants = tree.ancestors(id).take_while(|&id| tree[id].constant);
        let borrowers = constants.filter(|&id| tree[id].role == Role::Place);
        let lasting = |&up: &Id| {
            matches!(tree[up].kind, Kind::Reference | Kind::Method(_) | Kind::Projection { .. })
                && !tree[up].is_concrete()
        };
        borrowers.filter_map(|id| tree.parent(id)).filter(lasting).last()
    }

    /// The outermost closure that may own a variable only for the sake of the removed code.
    pub(super) fn capturing_closure(&self, change: &Change) -> Option<Id> {
        let (tree, removed) = (&self.tree, self.tree.locals.uses_in(&change.core));
        let frees = |&id: &Id| {
            let Kind::Closure { moves, .. } = tree[id].kind else { return false };
            let closure = &tree[id].range;
            let captured = |used: &&Use| used.local.declared < closure.start && !used.local.plain;
            let mut lost = removed.iter().filter(captured).filter(|used| moves || used.may_move);
            lost.any(|lost| {
                let mut others = tree.locals.uses_outside(lost.local, &change.core);
                // A closure drops its variables in the order in which it first names them.
                let keeps_its_place = |used: &Use| {
                    let between = tree.locals.uses_in(&(lost.at..used.at.max(lost.at))).iter();
                    between.filter(captured).all(|it| it.local.declared == lost.local.declared)
                };
                let stays = |used: &Use| moves && used.is_whole && used.at > closure.start;
                // A variable that is used after the closure was not moved into it.
                !others.any(|used| used.at >= closure.end || (stays(used) && keeps_its_place(used)))
            })
        };
        let removes = !removed.is_empty() && change.class != Class::Offset;
        removes.then(|| tree.ancestors(change.node).filter(frees).last())?
    }

    /// Where a number is declared that may get its type from the removed code alone. In the patch
    /// it is then an `i32` or `f64`, so the arm needs a variable of its own.
    pub(super) fn retyped_number(&self, change: &Change) -> Option<usize> {
        let (tree, locals) = (&self.tree, &self.tree.locals);
        // In `sum = byte`, what replaces `byte` changes what is known of `sum`.
        let passes_type = |&id: &Id| {
            tree[id].range == change.core
                || matches!(tree[id].kind, Kind::Paren | Kind::Aggregate | Kind::Prefix)
        };
        let value = tree.ancestors(change.node).take_while(passes_type).last();
        let value = value.filter(|&id| change.last_statement.is_none() && !tree.is_typed(id));
        let user = value.and_then(|id| tree.parent(id));
        let user = user.filter(|&id| !matches!(tree[id].kind, Kind::Choice | Kind::Block));
        let core = user.map_or(&change.core, |id| &tree[id].range);
        let is_open = |used: &&Use| {
            let mut others = locals.uses_outside(used.local, core);
            used.local.number && !others.any(|other| other.fixes_type)
        };
        let open = locals.uses_in(core).iter().filter(is_open);
        let has_type = |token: &&lexer::Token| match token.kind {
            lexer::Kind::Literal => token.text.contains(['u', 'i', 'f', 'b']),
            kind => kind == lexer::Kind::Word,
        };
        let typed = self.tokens_in(core).iter().filter(has_type).count();
        (change.class == Class::Other && typed > open.clone().count()).then_some(())?;
        let told = open.filter(|used| used.may_give_type && used.local.declared < core.start);
        let mut from = told.map(|used| used.local.declared).min()?;
        // The original would pass the type on to the arm through any earlier number that they share.
        let end = tree.functions[tree[change.node].function].range.end;
        while let Some(earlier) = (locals.uses_in(&(from..end)).iter().filter(is_open))
            .map(|used| used.local.declared)
            .filter(|&declared| declared < from)
            .min()
        {
            from = earlier;
        }
        Some(from)
    }

    /// Whether the branches beside the one that `id` is or ends are numbers without a type.
    pub(super) fn has_untyped_branches(&self, id: Id) -> bool {
        let tree = &self.tree;
        self.branches_around(id).any(|branch| {
            let siblings = tree.siblings(branch).0.iter().filter(|&&other| other != branch);
            let mut others = siblings.map(|&it| &tree[it]).filter(|it| it.role == Role::Branch);
            !tree.is_typed(branch) && !tree[branch].number && others.any(|other| other.number)
        }) && !self.has_telling_branch(id)
    }

    /// Whether `id` is a `vec!` in which an entry that the edit leaves alone fixes the type.
    pub(super) fn keeps_element_type(&self, id: Id, change: &Change) -> bool {
        let mut entries = self.tree[id].children.iter().map(|&entry| &self.tree[entry]);
        self.tree[id].kind == Kind::Macro { opaque: false }
            && entries.any(|entry| {
                entry.inferred < Inferred::Surely && !contains(&change.core, &entry.range)
            })
    }
}
