//! Reads from the node around a variable what the code does with it.

use super::lower::Lower;
use super::precedence::{ASSIGN, COMPARE};
use super::{Id, Inferred, Kind, Role, vocabulary};

impl Lower<'_> {
    /// Refines the uses of the variables that are children of `id`.
    pub fn refine_uses(&mut self, id: Id) {
        let (nodes, locals) = (&self.tree.nodes, &mut self.tree.locals);
        let node = &nodes[id];
        for (position, part) in node.children.iter().map(|&child| &nodes[child]).enumerate() {
            let (first, alone) = (position == 0, node.children.len() == 1);
            let Some(used) = locals.use_at(part.range.start) else { continue };
            let borrowed = match &node.kind {
                Kind::Reference | Kind::Macro { .. } | Kind::Json => part.role == Role::Place,
                Kind::Binary { precedence: ASSIGN | COMPARE, .. } => part.role == Role::Place,
                Kind::Method(name) => first && vocabulary::is_view(name),
                Kind::Projection { .. } => first && !alone,
                _ => false,
            };
            used.takes &= !(borrowed && matches!(part.kind, Kind::Path | Kind::Projection { .. }));
            if part.kind != Kind::Path {
                continue;
            }
            let projects = first && matches!(node.kind, Kind::Method(_) | Kind::Projection { .. });
            used.whole = !(projects && alone && matches!(node.kind, Kind::Projection { .. }));
            used.tells =
                !(first && alone && node.is_concrete() && matches!(node.kind, Kind::Method(_)));
            // An operator cannot tell what its left operand is.
            let operand =
                matches!(node.kind, Kind::Binary { precedence, .. } if precedence != ASSIGN);
            used.tells &= !(first && operand && used.local.inferred > Inferred::Number);
            used.tells &= node.kind != Kind::Json;
            used.pins = match node.kind {
                Kind::Call | Kind::Method(_) | Kind::Struct { .. } | Kind::Jump | Kind::Tail => {
                    !projects
                }
                Kind::Binary { precedence: ASSIGN, .. } | Kind::Projection { .. } => !first,
                _ => false,
            };
            // The compiler needs to know a type before it can look for a method or a field.
            if projects {
                used.tells &= used.local.inferred != Inferred::Perhaps;
                locals.settle(&self.source[part.range.clone()]);
            }
        }
    }
}
