//! What a family sees, and what it hands back.

use crate::Settings;
use crate::syntax::{Parsed, last_name};
use std::collections::HashSet;
use std::ops::Range;
use syn::spanned::Spanned;
use syn::{Arm, Block, Expr, Ident, Item, ItemImpl, Lit, Macro, Signature, Stmt};

/// A step on the way from the top of a file down to an expression.
#[derive(Clone, Copy)]
pub enum Node<'a> {
    Item(&'a Item),
    Function(&'a Signature, &'a Block),
    Block(&'a Block),
    Stmt(&'a Stmt),
    Expr(&'a Expr),
    Arm(&'a Arm),
    /// A macro call and the expressions in it.
    Macro(&'a Macro, &'a [Expr]),
    /// An associated constant.
    Constant,
    /// A type, a pattern, a generic argument or the inside of an attribute.
    Notation,
}

/// One node, with all that a family may want to know about its place.
pub struct Site<'a> {
    pub node: Node<'a>,
    /// From the outside in.
    pub ancestors: &'a [Node<'a>],
    /// The name of the innermost function, empty outside any.
    pub function: &'a str,
    /// The variables that were declared so far without a value.
    pub declared_empty: &'a HashSet<Ident>,
    pub source: &'a str,
    pub parsed: &'a Parsed,
    pub settings: &'a Settings,
}

/// What a family proposes.
pub struct Change {
    pub range: Range<usize>,
    pub text: String,
    pub description: String,
}

/// The most characters of code that a description quotes.
const QUOTED: usize = 60;

impl<'a> Site<'a> {
    pub fn expr(&self) -> Option<&'a Expr> {
        match self.node {
            Node::Expr(expr) => Some(expr),
            _ => None,
        }
    }

    pub fn parent(&self) -> Option<Node<'a>> {
        self.ancestors.last().copied()
    }

    /// The signature and the body of the innermost function, the node itself included.
    pub fn enclosing_function(&self) -> Option<(&'a Signature, &'a Block)> {
        self.outwards().find_map(|node| match node {
            Node::Function(signature, body) => Some((signature, body)),
            _ => None,
        })
    }

    /// The innermost `impl` around the node, if it is one of the trait `name`.
    pub fn impl_of(&self, name: &str) -> Option<&'a ItemImpl> {
        let block = self.outwards().find_map(|node| match node {
            Node::Item(Item::Impl(block)) => Some(block),
            _ => None,
        })?;
        (last_name(&block.trait_.as_ref()?.1) == name).then_some(block)
    }

    /// The node and those around it, from the inside out.
    pub fn outwards(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        std::iter::once(self.node).chain(self.ancestors.iter().rev().copied())
    }

    pub fn literal(&self) -> Option<&'a Lit> {
        match self.expr()? {
            Expr::Lit(literal) => Some(&literal.lit),
            _ => None,
        }
    }

    /// Whether the node is this very expression, and not just one like it.
    pub fn is(&self, expr: &Expr) -> bool {
        self.expr().is_some_and(|own| std::ptr::eq(own, expr))
    }

    /// Costs as much as the node is large, so take the ends of a chain from its tokens.
    pub fn range(&self, node: &impl Spanned) -> Range<usize> {
        self.parsed.range(node.span())
    }

    pub fn replace(&self, range: Range<usize>, text: &str) -> Change {
        let description = format!("replace {} with {}", self.quote(&range), shorten(text));
        Change { range, text: text.to_owned(), description }
    }

    /// Deletes `range`, which the description calls `what`.
    pub fn delete(&self, range: Range<usize>, what: &str) -> Change {
        Change { range, text: String::new(), description: format!("delete {what}") }
    }

    /// The code in `range`, short enough for a description.
    pub fn quote(&self, range: &Range<usize>) -> String {
        shorten(&self.source[range.clone()])
    }
}

fn shorten(code: &str) -> String {
    let head = &code[..code.floor_char_boundary(QUOTED * 16)];
    let line = one_line(head);
    match line.char_indices().nth(QUOTED) {
        None if head.len() == code.len() => line,
        cut => format!("{}...", line[..cut.map_or(line.len(), |(at, _)| at)].trim_end()),
    }
}

/// Joins lines with one space in place of each line break and the indentation after it.
pub fn one_line(code: &str) -> String {
    let mut joined = String::new();
    for line in code.lines().map(|line| line.trim_start_matches([' ', '\t'])) {
        if !joined.is_empty() && !joined.ends_with(' ') {
            joined.push(' ');
        }
        joined += line;
    }
    joined
}
