//! Parses the code that an edit leaves behind.

use super::Planner;
use super::change::{Change, Class};
use crate::weave::tree::{Id, Kind, Role, Tree, precedence};
use std::ops::Range;

/// What holds for a piece of code once it is patched.
#[derive(Clone, Copy, Default)]
pub struct Patched {
    pub precedence: u8,
    pub temporaries: bool,
    pub place: bool,
    pub concrete: bool,
    /// It is statements, and one of them declares something.
    pub declares: bool,
    /// Nothing is left of it.
    pub empty: bool,
}

impl Planner<'_> {
    /// The patched form of the expression `id`, if that is an expression.
    pub(super) fn patched_expression(&self, id: Id, change: &Change) -> Option<Patched> {
        let node = &self.tree[id];
        if let Kind::Binary { operator, .. } = &node.kind
            && *operator == change.core
            && change.class == Class::Operator
        {
            let parts = node.children.iter().map(|&child| self.tree[child].precedence());
            let precedence = parts.chain(precedence::of(change.edit.text.trim())).min()?;
            return Some(Patched { precedence, ..Patched::default() });
        }
        let open = format!("({}", self.json_call(id).unwrap_or_default());
        let close = if node.kind == Kind::Json { "))" } else { ")" };
        let tree = self.parse(id, &node.range, change, [&open, close])?;
        // The function's block, its tail, the parentheses, and what is in them.
        let patched = tree.nodes.get(3).filter(|_| tree[2].kind == Kind::Paren)?;
        (node.binds || !patched.binds).then_some(())?;
        let is_bool = matches!(&change.new[..], [word] if matches!(word.text, "true" | "false"));
        let open_ended = matches!(patched.kind, Kind::Closure { .. } | Kind::Jump);
        Some(Patched {
            precedence: if open_ended { 0 } else { patched.precedence() },
            temporaries: patched.temporaries,
            place: tree.is_place(3),
            concrete: patched.is_concrete() || (is_bool && patched.kind == Kind::Literal),
            ..Patched::default()
        })
    }

    /// The patched form of a run of statements, if that is a run of statements.
    pub(super) fn patched_statements(
        &self,
        last: Id,
        first: Id,
        change: &Change,
    ) -> Option<Patched> {
        let range = self.tree[first].range.start..self.tree[last].range.end;
        let tree = self.parse(first, &range, change, ["", ""])?;
        let declares = |&id: &Id| matches!(tree[id].kind, Kind::Declaration { .. } | Kind::Item);
        let declares = tree[0].children.iter().any(declares);
        let empty = tree[0].children.is_empty();
        Some(Patched { declares, empty, temporaries: tree[0].temporaries, ..Patched::default() })
    }

    fn parse(
        &self,
        id: Id,
        range: &Range<usize>,
        change: &Change,
        around: [&str; 2],
    ) -> Option<Tree> {
        let size = self.copy_size(range, change.edit);
        self.affords(self.tree[id].function, size).then_some(())?;
        let [open, close] = around;
        let source = format!("fn f() {{ {open}{}\n{close} }}", self.patched(range, change.edit));
        // A metavariable reads as a name.
        let source = source.replace('$', "_");
        Some(Tree::new(&source, &crate::syntax::parse(&source).ok()?))
    }

    /// Whether the code around the edit would make the parser read the plain patch in another way.
    pub(super) fn misparses(&self, change: &Change) -> bool {
        let (tree, text) = (&self.tree, change.edit.text.as_str());
        let after = &self.source[change.edit.range.end..];
        let glued: String =
            text.chars().next_back().into_iter().chain(after.chars().next()).collect();
        let before = change.core.start.checked_sub(1).map(|_| self.token_index(change.core.start));
        let previous = before.and_then(|index| self.tokens.get(index.checked_sub(1)?));
        let after_type = previous.and_then(|token| tree.innermost(&token.range()));
        let opens_generics = matches!(text.trim(), "<" | "<<")
            && after_type.is_some_and(|id| tree[id].kind == Kind::Cast);

        let next = self.tokens.get(self.token_index(change.core.end));
        let first = change.new.first().or(next).map_or("", |token| token.text);
        let mut leading =
            tree.ancestors(change.node).take_while(|&id| tree[id].range.start == change.core.start);
        let ends_statement = matches!(first, "{" | "if" | "match" | "unsafe" | "loop")
            && change.last_statement.is_none()
            && !matches!(tree[change.node].kind, Kind::Arm { .. })
            && leading.any(|id| {
                let starts = matches!(tree[id].kind, Kind::Statement | Kind::Tail);
                (starts || tree[id].role == Role::Branch)
                    && tree[id].range.end > tree[change.node].range.end + 1
            });
        matches!(glued.as_str(), "/*" | "//" | "&&" | "||" | "<-")
            || opens_generics
            || ends_statement
    }
}
