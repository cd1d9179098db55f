//! Takes an expression apart into operators, which a formula can follow, and operands, whose values
//! the running program has to hand over.

use super::formula::pure;
use super::literal::Literal;
use crate::weave::tree::precedence::{AND, ASSIGN, COMPARE, OR, SHIFT};
use crate::weave::tree::{Id, Kind, Role, Tree};

/// A function body's tree with its text.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub tree: &'a Tree,
    pub source: &'a str,
}

/// A node whose value goes into a slot.
pub struct Operand {
    pub node: Id,
    pub access: Access,
    /// One of the bits of [`pure`], or none.
    pub pure: u8,
    /// The variable on whose type that depends.
    pub variable: Option<Id>,
}

/// How the operator takes an operand, and so how it is handed over.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Value,
    Shared,
    Mutable,
    /// It is the whole expression.
    Result,
}

impl<'a> Code<'a> {
    pub fn text(self, id: Id) -> &'a str {
        &self.source[self.tree[id].range.clone()]
    }

    /// The value of a literal, or of one with a minus sign.
    pub fn literal(self, id: Id) -> Option<Literal> {
        let node = &self.tree[id];
        let is_negative = node.kind == Kind::Prefix && self.tree[id + 1].kind == Kind::Literal;
        (node.kind == Kind::Literal || is_negative).then(|| Literal::parse(self.text(id)))?
    }

    pub fn is_assignment(self, id: Id) -> bool {
        matches!(self.tree[id].kind, Kind::Binary { precedence: ASSIGN, .. })
    }

    /// Whether a formula follows this node, and does not take it as an operand.
    pub fn is_operator(self, id: Id) -> bool {
        let node = &self.tree[id];
        match node.kind {
            Kind::Paren => true,
            Kind::Prefix => self.literal(id).is_none(),
            Kind::Binary { .. } if node.binds || self.is_assignment(id) => false,
            Kind::Binary { .. } => node.children.iter().all(|&it| self.may_be_built_in(it)),
            _ => false,
        }
    }

    /// Only spares work: the program finds out the real type.
    pub fn may_be_built_in(self, id: Id) -> bool {
        let name = self.text(id).rsplit(':').next().unwrap_or_default();
        match self.tree[id].kind {
            Kind::Literal => self.tree[id].primitive,
            Kind::Path => !(self.tree[id].constant && name.contains(char::is_lowercase)),
            Kind::Reference | Kind::Aggregate | Kind::Struct { .. } | Kind::Range => false,
            _ => true,
        }
    }

    /// The operands of the expression `root`, in order. The last is the expression itself.
    pub fn operands(self, root: Id) -> Vec<Operand> {
        let mut operands = Vec::new();
        if self.is_assignment(root) {
            let sides = self.tree[root].children.iter().zip([Access::Mutable, Access::Value]);
            let sides = sides.filter(|(side, _)| self.literal(**side).is_none());
            return sides.map(|(&side, access)| self.operand(side, access)).collect();
        }
        if self.is_operator(root) {
            self.collect(root, Access::Value, &mut operands);
        }
        operands.push(self.operand(root, Access::Result));
        operands
    }

    fn collect(self, id: Id, access: Access, operands: &mut Vec<Operand>) {
        let node = &self.tree[id];
        for (position, &child) in node.children.iter().enumerate() {
            let (access, level) = match node.kind {
                Kind::Binary { precedence: COMPARE, .. } => (Access::Shared, COMPARE),
                Kind::Binary { precedence, .. } => (Access::Value, precedence),
                Kind::Paren => (access, 0),
                _ => (Access::Value, 0),
            };
            let is_needed = if self.is_operator(child) {
                self.collect(child, access, operands);
                // If the sides of a comparison are not built in, its result still is.
                matches!(level, 0 | AND | OR)
                    && matches!(self.tree[child].kind, Kind::Binary { precedence: COMPARE, .. })
                    && !self.tree.children(child).any(|side| side.primitive)
            } else {
                // A literal has the type of the other side, if that has one of its own.
                let other = node.children[node.children.len() - 1 - position];
                let is_typed = (level == SHIFT && position == 1)
                    || (level != SHIFT && !self.has_only_literals(other));
                self.literal(child).is_none() || !is_typed
            };
            operands.extend(is_needed.then(|| self.operand(child, access)));
        }
    }

    fn has_only_literals(self, id: Id) -> bool {
        let mut children = self.tree[id].children.iter();
        self.literal(id).is_some()
            || (self.is_operator(id) && children.all(|&child| self.has_only_literals(child)))
    }

    fn operand(self, node: Id, access: Access) -> Operand {
        let (pure, variable) = self.purity(node);
        Operand { node, access, pure, variable }
    }

    /// When leaving out the node changes nothing, given that its value is of a built-in type.
    fn purity(self, id: Id) -> (u8, Option<Id>) {
        let node = &self.tree[id];
        if node.direct || self.literal(id).is_some() || self.is_operator(id) {
            return (pure::ALWAYS, None);
        }
        let &[base] = &node.children[..] else { return (0, None) };
        let condition = match &node.kind {
            Kind::Cast if self.tree[base].direct => return (pure::ALWAYS, None),
            Kind::Projection { .. } if self.tree[base].range.end == node.range.end => {
                pure::IF_REFERENCE
            }
            // On the type that each condition names, the standard library's method comes first.
            Kind::Method(name) => match name.as_str() {
                "len" | "is_empty" => pure::IF_COLLECTION,
                "is_some" | "is_none" => pure::IF_OPTION,
                "is_whitespace" | "is_alphabetic" | "is_alphanumeric" | "is_numeric"
                | "is_uppercase" | "is_lowercase" | "is_control" => pure::IF_CHAR,
                "is_ascii_digit"
                | "is_ascii_hexdigit"
                | "is_ascii_whitespace"
                | "is_ascii_alphabetic"
                | "is_ascii_alphanumeric"
                | "is_ascii_uppercase"
                | "is_ascii_lowercase" => pure::IF_CHAR_OR_BYTE,
                _ => 0,
            },
            _ => 0,
        };
        if condition > 0 && self.can_be_borrowed(base) {
            (condition, Some(base))
        } else {
            (0, None)
        }
    }

    /// Whether `&node` runs no code, and makes no closure capture more than it does.
    fn can_be_borrowed(self, id: Id) -> bool {
        let tree = self.tree;
        let Some(used) = tree.locals.uses_in(&tree[id].range).first() else { return false };
        let closure = tree.ancestors(id).find(|&up| tree[up].role == Role::Result);
        let start = closure.and_then(|body| tree.parent(body)).map_or(0, |it| tree[it].range.start);
        tree[id].direct && used.local.declared >= start
    }
}
