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
            let mut lost = removed.iter().filter(captured).filter(|used| moves || used.takes);
            lost.any(|lost| {
                let mut others = tree.locals.uses_outside(lost.local, &change.core);
                // A closure drops its variables in the order in which it first names them.
                let keeps_its_place = |used: &Use| {
                    let between = tree.locals.uses_in(&(lost.at..used.at.max(lost.at))).iter();
                    between.filter(captured).all(|it| it.local.declared == lost.local.declared)
                };
                let stays = |used: &Use| moves && used.whole && used.at > closure.start;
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
        let (locals, core) = (&self.tree.locals, &change.core);
        let is_number = |used: &&Use| used.local.inferred == Inferred::Number;
        let numbers = locals.uses_in(core).iter().filter(is_number);
        let words = self.tokens_in(core).iter().filter(|token| token.kind == lexer::Kind::Word);
        let tells = change.class == Class::Other && words.count() > numbers.clone().count();
        let adrift = |used: &&Use| {
            let mut others = locals.uses_outside(used.local, core).peekable();
            others.peek().is_some() && !others.any(|other| other.pins)
        };
        let earlier =
            numbers.filter(|used| tells && used.tells && used.local.declared < core.start);
        earlier.filter(adrift).map(|used| used.local.declared).min()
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
