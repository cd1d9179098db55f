//! Reads from the node around a variable what the code does with it.

use super::lower::Lower;
use super::precedence::{ASSIGN, COMPARE, SHIFT};
use super::{Id, Inferred, Kind, Role, Tree};

impl Lower<'_> {
    /// Refines the uses of the variables that are children of `id`.
    pub fn refine_uses(&mut self, id: Id) {
        for position in 0..self.tree[id].children.len() {
            let fixes_type = self.fixes_type(id, position);
            let Tree { nodes, locals, .. } = &mut self.tree;
            let (node, part) = (&nodes[id], &nodes[nodes[id].children[position]]);
            let (first, alone) = (position == 0, node.children.len() == 1);
            let Some(used) = locals.use_at(part.range.start) else { continue };
            let borrowed = match &node.kind {
                Kind::Reference | Kind::Macro { .. } | Kind::Json => part.role == Role::Place,
                Kind::Binary { precedence: ASSIGN | COMPARE, .. } => part.role == Role::Place,
                Kind::Projection { .. } => first && !alone,
                _ => false,
            };
            let is_place = matches!(part.kind, Kind::Path | Kind::Projection { .. });
            used.may_move &= !(borrowed && is_place);
            if part.kind != Kind::Path {
                continue;
            }
            let projects = first && matches!(node.kind, Kind::Method(_) | Kind::Projection { .. });
            used.is_whole = !(projects && alone && matches!(node.kind, Kind::Projection { .. }));
            used.may_give_type =
                !(first && alone && node.is_concrete() && matches!(node.kind, Kind::Method(_)));
            // An operator cannot tell what its left operand is.
            let operand =
                matches!(node.kind, Kind::Binary { precedence, .. } if precedence != ASSIGN);
            used.may_give_type &= !(first && operand && used.local.inferred > Inferred::Number);
            used.may_give_type &= node.kind != Kind::Json;
            used.fixes_type = fixes_type;
            let mut others = node.children[1..].iter().map(|&other| &nodes[other]);
            used.gets_open_value =
                first && others.clone().any(|it| it.inferred == Inferred::Surely);
            // After `list.push(1)`, the type of the list holds that of the literal.
            let is_open = first && used.local.inferred == Inferred::Surely;
            let gets_number = is_open && others.any(|other| other.number);
            // The compiler needs to know a type before it can look for a method or a field.
            if projects {
                used.may_give_type &= used.local.inferred != Inferred::Perhaps || used.local.number;
                locals.settle(&self.source[part.range.clone()]);
            }
            if gets_number {
                locals.note_number(&self.source[part.range.clone()]);
            }
        }
    }

    /// Whether the child of `id` at `position` can have only one type there. A call says nothing
    /// unless its signature is in sight: `usize::from(n)` takes several.
    fn fixes_type(&self, id: Id, position: usize) -> bool {
        let (tree, node) = (&self.tree, &self.tree[id]);
        let child = |position: usize| &tree[node.children[position]];
        let is_operand = child(position).inferred <= Inferred::Number;
        match &node.kind {
            Kind::Tail => tree[id].parent.is_some_and(|block| {
                tree[block].role == Role::Root && tree.functions[node.function].typed
            }),
            Kind::Jump => child(position).role == Role::Returned && self.returns_typed,
            Kind::Declaration { .. } => child(position).role == Role::Bound { typed: true },
            Kind::Struct { generic } => !generic,
            Kind::Call => {
                position > 0 && self.declared.fixes_arguments(&self.source[child(0).range.clone()])
            }
            Kind::Projection { .. } => position > 0 && is_operand,
            Kind::Binary { operator, precedence } => {
                let shifts = *precedence == SHIFT || self.source[operator.clone()].len() == 3;
                let other = child(1 - position);
                is_operand && !shifts && other.primitive && !other.number
            }
            _ => false,
        }
    }
}
