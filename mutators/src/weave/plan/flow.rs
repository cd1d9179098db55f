//! Edits that can leave a variable unset, moved or borrowed. Their errors show far from their arms.

use super::Planner;
use super::change::Change;
use crate::weave::tree::{Id, Kind, Use, contains};

#[derive(Clone, Debug, Default)]
pub struct Flow {
    /// The edit removes or changes a `return`, `break` or `continue`.
    pub jump: bool,
    /// The variables that the edit would set, or that are taken or set just before the jump.
    pub variables: Vec<String>,
}

impl Planner<'_> {
    pub(super) fn flow(&self, change: &Change) -> Option<Flow> {
        let tree = &self.tree;
        let word = |used: &Use, after: usize| self.tokens[self.token_index(used.at) + after].text;
        let name = |used: &Use| word(used, 0).to_owned();
        match self.tokens_in(&change.core).first()?.text {
            "return" | "break" | "continue" => {
                let holds = |&id: &Id| matches!(tree[id].kind, Kind::Block | Kind::Arm { .. });
                let start = tree[tree.ancestors(change.node).find(holds)?].range.start;
                let before = tree.locals.uses_in(&(start..change.core.start)).iter();
                let spent =
                    |used: &&Use| (used.may_move && !used.local.plain) || word(used, 1) == "=";
                Some(Flow { jump: true, variables: before.filter(spent).map(name).collect() })
            }
            "drop" => Some(Flow::default()),
            _ => {
                let mut expression = tree[change.node].children.iter().chain([&change.node]);
                let target = expression.find_map(|&id| match &tree[id].kind {
                    Kind::Binary { operator, .. } if &self.source[operator.clone()] == "=" => {
                        contains(&change.core, operator)
                            .then_some(change.core.start..operator.start)
                    }
                    _ => None,
                })?;
                let variables = tree.locals.uses_in(&target).iter().map(name).collect();
                Some(Flow { jump: false, variables })
            }
        }
    }
}
