//! Reads an edit: what sort of change it is, where it lies in the tree, and what it leaves there.

use super::{Planner, code_tokens};
use crate::Edit;
use crate::syntax::lexer::{self, Token};
use crate::weave::tree::{Id, Kind, Role, names_its_result, precedence};
use std::ops::Range;

pub struct Change<'e> {
    pub edit: &'e Edit,
    /// The replaced tokens, without leading attributes.
    pub core: Range<usize>,
    /// The tokens that replace them.
    pub new: Vec<Token<'e>>,
    pub class: Class,
    /// The smallest node around the edit, or the first of the statements that it replaces.
    pub node: Id,
    /// The last of the statements that it replaces, if it replaces whole statements.
    pub last_statement: Option<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    /// Another operator, or none in place of `!` or `-`.
    Operator,
    Literal,
    /// Another method with the same sort of result.
    Rename,
    /// The same code, plus or minus a literal.
    Offset,
    /// A range or a method that takes the same operands, but has another type.
    Retype,
    Other,
}

impl Planner<'_> {
    pub(super) fn read<'e>(&self, edit: &'e Edit) -> Option<Change<'e>> {
        self.source.get(edit.range.clone())?;
        let old = without_attributes(self.tokens_in(&edit.range));
        let core = match (old.first(), old.last()) {
            (Some(first), Some(last)) => first.start..last.range().end,
            _ => edit.range.clone(),
        };
        let new = code_tokens(&edit.text);
        let mut node = self.tree.innermost(&core)?;
        let statements = match core.is_empty() && edit.text.trim_end().ends_with(';') {
            true => self.statement_after(node, core.start).map(|next| (next, next)),
            false => self.whole_statements(node, &core),
        };
        let class = match self.classify(old, &new) {
            // A whole function body is a replacement, even if it is one literal.
            Class::Operator if statements.is_some() => Class::Other,
            Class::Literal if statements.is_some_and(|(first, _)| self.is_body(first)) => {
                Class::Other
            }
            class => class,
        };
        let statements = statements.filter(|_| class == Class::Other);
        node = statements.map_or(node, |(first, _)| first);
        let in_type = match self.tree[node].kind {
            Kind::Frozen => true,
            Kind::Item => statements.is_none(),
            Kind::Binary { .. } | Kind::Prefix | Kind::Literal | Kind::Macro { .. } => false,
            Kind::Arm { .. } | Kind::Test => false,
            _ => matches!(class, Class::Operator | Class::Literal),
        };
        let last_statement = statements.map(|(_, last)| last);
        (!in_type).then_some(Change { edit, core, new, class, node, last_statement })
    }

    /// Whether a statement is the first of a function.
    pub(super) fn is_body(&self, statement: Id) -> bool {
        self.tree[statement - 1].role == Role::Root && self.tree[statement - 1].kind == Kind::Block
    }

    /// The statement that one inserted at `offset` would come before.
    fn statement_after(&self, node: Id, offset: usize) -> Option<Id> {
        let tree = &self.tree;
        let holds = |&id: &Id| tree[id].kind == Kind::Block && tree[id].range.start < offset;
        let statements = &tree[tree.ancestors(node).find(holds)?].children;
        statements.get(statements.partition_point(|&id| tree[id].range.end <= offset)).copied()
    }

    /// The first and the last statement, if `core` is exactly a run of statements.
    fn whole_statements(&self, node: Id, core: &Range<usize>) -> Option<(Id, Id)> {
        let tree = &self.tree;
        let mut same = tree.ancestors(node).take_while(|&id| tree[id].range == *core);
        if let Some(statement) = same.find(|&id| tree.is_statement(id)) {
            return Some((statement, statement));
        }
        let children = &tree[node].children;
        let first = children.partition_point(|&child| tree[child].range.end <= core.start);
        let end = children.partition_point(|&child| tree[child].range.end <= core.end);
        let (first, last) = (*children.get(first)?, children[end.checked_sub(1)?]);
        // The range of an item has its attributes.
        let starts = tree[first].range.start == core.start || tree[first].kind == Kind::Item;
        (tree.is_statement(first) && starts && tree[last].range.end == core.end)
            .then_some((first, last))
    }

    fn classify(&self, old: &[Token], new: &[Token]) -> Class {
        let spell = |tokens: &[Token]| tokens.iter().map(|token| token.text).collect::<String>();
        let is_operator = |tokens: &[Token]| precedence::of(&spell(tokens)).is_some();
        let is_range = |tokens: &[Token]| matches!(&*spell(tokens), ".." | "..=");
        match (old, new) {
            (_, [kept @ .., sign, amount])
                if matches!(sign.text, "+" | "-")
                    && amount.kind == lexer::Kind::Literal
                    && !old.is_empty()
                    && kept
                        .iter()
                        .map(|token| token.text)
                        .eq(old.iter().map(|token| token.text)) =>
            {
                Class::Offset
            }
            _ if old.len() > 4 => Class::Other,
            _ if is_range(old) && is_range(new) => Class::Retype,
            ([sign], []) if matches!(sign.text, "!" | "-") => Class::Operator,
            _ if is_operator(old) && is_operator(new) => Class::Operator,
            _ if is_literal(old) && is_literal(new) => Class::Literal,
            ([old], [new]) if old.kind == lexer::Kind::Word && new.kind == lexer::Kind::Word => {
                let called = self.source[old.range().end..].trim_start().starts_with(['(', ':']);
                let method = called
                    && old.text.starts_with(char::is_lowercase)
                    && !matches!(old.text, "break" | "continue" | "return");
                let wraps = names_its_result(old.text) || names_its_result(new.text);
                match (method, wraps) {
                    (false, _) => Class::Other,
                    (true, false) => Class::Rename,
                    (true, true) => Class::Retype,
                }
            }
            _ => Class::Other,
        }
    }
}

fn is_literal(tokens: &[Token]) -> bool {
    let part = |token: &Token| {
        token.kind == lexer::Kind::Literal
            || matches!(token.text, "true" | "false" | "-" | "." | "b" | "c")
    };
    let valued = |token: &Token| token.kind == lexer::Kind::Literal || token.text.len() > 1;
    tokens.iter().all(part) && tokens.iter().any(valued)
}

fn without_attributes<'t, 's>(mut tokens: &'t [Token<'s>]) -> &'t [Token<'s>] {
    while let [hash, rest @ ..] = tokens
        && hash.text == "#"
        && let Some(close) = balanced(rest.iter())
    {
        tokens = &rest[close + 1..];
    }
    tokens
}

/// The position of the bracket that pairs with the first one in `tokens`, read in either direction.
pub fn balanced<'t>(mut tokens: impl Iterator<Item = &'t Token<'t>>) -> Option<usize> {
    let mut depth = 0;
    tokens.position(|token| {
        let step = i32::from(token.text == "[") - i32::from(token.text == "]");
        depth += step;
        step != 0 && depth == 0
    })
}
