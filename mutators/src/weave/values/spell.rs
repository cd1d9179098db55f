//! Writes the formula of an expression, with or without an edit.

use super::formula::{NEGATE, NOT, OPERATORS, OR_SLOT, TYPED_AS, UNTOUCHED};
use super::operands::{Access, Code, Operand};
use super::{Effect, Target};
use crate::weave::tree::{Id, Kind, contains, precedence};
use std::iter::Peekable;

/// A part of a run of operators. Another operator may group the run in another way.
enum Part<'a> {
    Term(String),
    Operator(&'a str),
}

pub struct Speller<'a> {
    pub code: Code<'a>,
    pub operands: &'a [Operand],
    pub target: Option<&'a Target>,
}

impl<'a> Speller<'a> {
    pub fn formula(&self, root: Id) -> Option<String> {
        let node = &self.code.tree[root];
        let (Kind::Binary { operator, .. }, true) = (&node.kind, self.code.is_assignment(root))
        else {
            return self.term(root);
        };
        // The value of an assignment is here what it leaves in its place.
        let operator = match self.effect(root) {
            Some(Effect::Deleted) => return Some(format!("{}a", char::from(UNTOUCHED))),
            Some(Effect::Operator(other)) => other,
            _ => &self.code.source[operator.clone()],
        };
        let value = self.operand(node.children[1])?;
        match operator.strip_suffix('=')? {
            "" => Some(value),
            operator => Some(format!("{}a{value}", symbol(operator)?)),
        }
    }

    fn effect(&self, id: Id) -> Option<&'a Effect> {
        self.target.filter(|target| target.node == id).map(|target| &target.effect)
    }

    fn slot(&self, id: Id) -> Option<(char, Access)> {
        let index = self.operands.iter().position(|operand| operand.node == id)?;
        Some((char::from(b'a' + index as u8), self.operands[index].access))
    }

    fn operand(&self, id: Id) -> Option<String> {
        self.slot(id).map(|slot| slot.0.into()).or_else(|| self.code.literal(id)?.formula())
    }

    fn term(&self, id: Id) -> Option<String> {
        let node = &self.code.tree[id];
        if let Some(Effect::Literal(literal)) = self.effect(id) {
            let slot = self.slot(id).filter(|(_, access)| *access != Access::Result);
            let typed = slot.map(|(letter, _)| format!("{}{letter}", char::from(TYPED_AS)));
            return Some(typed.unwrap_or_default() + &literal.formula()?);
        }
        if !self.code.is_operator(id) {
            return self.operand(id);
        }
        if !matches!(node.kind, Kind::Binary { .. }) {
            let sign = match self.code.text(id).as_bytes()[0] {
                _ if self.effect(id).is_some() => None,
                b'!' => Some(char::from(NOT)),
                b'-' => Some(char::from(NEGATE)),
                _ => None,
            };
            return Some(String::from_iter(sign) + &self.term(node.children[0])?);
        }
        let mut parts = Vec::new();
        self.run(id, &mut parts)?;
        let formula = group(&mut parts.into_iter().peekable(), 0)?;
        let slot = self.slot(id).filter(|(_, access)| *access != Access::Result);
        Some(match slot.filter(|_| self.is_kept(id)) {
            Some((letter, _)) => format!("{}{letter}{formula}", char::from(OR_SLOT)),
            None => formula,
        })
    }

    /// Whether the edit lies outside a node, so that the node keeps the value that it had.
    fn is_kept(&self, id: Id) -> bool {
        let tree = self.code.tree;
        !self.target.is_some_and(|target| contains(&tree[id].range, &tree[target.node].range))
    }

    fn run(&self, id: Id, parts: &mut Vec<Part<'a>>) -> Option<()> {
        let node = &self.code.tree[id];
        let Kind::Binary { operator, .. } = &node.kind else { return None };
        for (position, &side) in node.children.iter().enumerate() {
            if position == 1 {
                parts.push(Part::Operator(match self.effect(id) {
                    Some(Effect::Operator(other)) => other,
                    _ => &self.code.source[operator.clone()],
                }));
            }
            // Only a comparison has a slot, and no edit outside it regroups it.
            let is_binary = matches!(self.code.tree[side].kind, Kind::Binary { .. });
            match is_binary && self.slot(side).is_none() {
                true => self.run(side, parts)?,
                false => parts.push(Part::Term(self.term(side)?)),
            }
        }
        Some(())
    }
}

/// Reads terms and the operators between them that bind more tightly than `level`.
fn group<'a>(parts: &mut Peekable<impl Iterator<Item = Part<'a>>>, level: u8) -> Option<String> {
    let Part::Term(mut formula) = parts.next()? else { return None };
    let binds =
        |part: &Part| matches!(part, Part::Operator(it) if precedence::of(it) > Some(level));
    while let Some(Part::Operator(operator)) = parts.next_if(binds) {
        let right = group(parts, precedence::of(operator)?)?;
        formula = format!("{}{formula}{right}", symbol(operator)?);
    }
    Some(formula)
}

fn symbol(operator: &str) -> Option<char> {
    OPERATORS.iter().find(|(text, _)| *text == operator).map(|(_, byte)| char::from(*byte))
}
