//! Finds the edits whose values can be compared with those of the original.

use super::change::{Change, Class};
use super::{Form, Planner, Site};
use crate::weave::tree::{Id, Inferred, Kind, Role, contains};
use crate::weave::values::{Code, Effect, Literal, Target};

/// An observing arm is one more copy of its site, so larger sites go without.
const MOST_OBSERVED_BYTES: usize = 2 << 10;
/// Nor is a longer function copied for the sake of the mutants that replace its body.
const MOST_BODY_BYTES: usize = 160;

impl Planner<'_> {
    pub fn code(&self) -> Code<'_> {
        Code { tree: &self.tree, source: self.source }
    }

    /// `None` unless the edit gives one node another value.
    pub(super) fn target(&self, change: &Change) -> Option<Target> {
        let (tree, code) = (&self.tree, self.code());
        let is_statement = matches!(tree[change.node].kind, Kind::Statement | Kind::Tail);
        let mut node =
            if is_statement { *tree[change.node].children.first()? } else { change.node };
        let is_whole = change.core == tree[change.node].range;
        if let Some(signed) = tree.parent(node).filter(|&up| code.literal(up).is_some()) {
            node = signed;
        }
        let patched = || self.patched(&tree[node].range, change.edit);
        let effect = match &tree[node].kind {
            _ if change.class == Class::Literal || code.literal(node).is_some() => {
                code.literal(node).filter(|_| contains(&tree[node].range, &change.core))?;
                Effect::Literal(Literal::parse(&patched())?)
            }
            Kind::Binary { operator, .. } if *operator == change.core => {
                (code.is_operator(node) || self.can_observe_assignment(node)).then_some(())?;
                Effect::Operator(change.edit.text.trim().into())
            }
            Kind::Prefix if change.class == Class::Operator => Effect::Deleted,
            _ if !is_whole => return None,
            _ if change.new.is_empty() => {
                (is_statement && self.can_observe_assignment(node)).then_some(Effect::Deleted)?
            }
            _ => {
                let is_body = is_statement && change.core.len() <= MOST_BODY_BYTES;
                let is_condition = !is_statement && tree[node].role == Role::Fixed;
                (is_body && tree[change.node].kind == Kind::Tail || is_condition).then_some(())?;
                (!code.is_assignment(node) && !tree[node].binds).then_some(())?;
                while tree[node].kind == Kind::Paren {
                    node += 1;
                }
                Effect::Literal(
                    Literal::parse(&change.edit.text).filter(|it| it.formula().is_some())?,
                )
            }
        };
        let changes_more = self.capturing_closure(change).or(self.retyped_number(change));
        Some(Target {
            node,
            effect,
            edit: change.edit.clone(),
            changes_more: changes_more.is_some(),
        })
    }

    /// Whether `id` is an assignment to a place that surely holds a value, likely a built-in one.
    fn can_observe_assignment(&self, id: Id) -> bool {
        let (tree, code) = (&self.tree, self.code());
        let (Kind::Binary { operator, .. }, &[place, value]) =
            (&tree[id].kind, &tree[id].children[..])
        else {
            return false;
        };
        let holds_value = match tree[place].kind {
            _ if operator.len() > 1 => true,
            Kind::Path => tree[place].primitive && tree[place].inferred < Inferred::Surely,
            Kind::Projection { .. } => tree[value].primitive || tree[place].children.len() == 2,
            _ => false,
        };
        code.is_assignment(id) && holds_value && code.may_be_built_in(value)
    }

    /// Whether the expression keeps its type and its lifetime as the argument of a generic call.
    pub fn can_pass_through_a_call(&self, id: Id) -> bool {
        self.promotion(id).is_none() && !self.takes_type_from_above(id)
    }

    /// Whether a copy of the site does just what the site does, even if one process runs both.
    pub fn can_observe(&self, site: &Site) -> bool {
        let nodes = &self.tree.nodes;
        let first = nodes.partition_point(|node| node.range.start < site.range.start);
        let mut inside = nodes[first..].iter().take_while(|node| node.range.start < site.range.end);
        let has_one_type = match site.form {
            Form::Statements => self.tree.functions[site.function].typed,
            form => matches!(form, Form::Expression | Form::Block),
        };
        has_one_type
            && site.names.is_empty()
            && site.range.len() <= MOST_OBSERVED_BYTES
            // Each of these may hold a `static`.
            && !inside.any(|node| matches!(node.kind, Kind::Item | Kind::Macro { opaque: true }))
    }
}
