//! Mutants that do what another mutant does.

use crate::Edit;
use crate::family::{Family, Set, name};
use crate::scan::Mutation;
use crate::site::{Change, Node, Site};
use std::collections::HashSet;
use syn::{Expr, ReturnType, Stmt};

/// The edit that another family would make to the same effect.
pub fn same_as(site: &Site, family: &Family, change: &Change) -> Option<Edit> {
    let edit = |range, text| Some(Edit::spaced(site.source, range, text));
    match (family.name, site.node, site.ancestors) {
        (name::STATEMENT, Node::Stmt(_), [.., Node::Function(signature, body), Node::Block(_)])
            if body.stmts.len() == 1 && signature.output == ReturnType::Default =>
        {
            edit(change.range.clone(), "()")
        }
        (name::CONDITION, Node::Expr(Expr::If(branch)), _) if change.text == "false" => {
            match (&branch.then_branch.stmts[..], &branch.else_branch) {
                ([only], None) => edit(site.range(only), ""),
                _ => None,
            }
        }
        (name::NUMBER, _, [.., Node::Expr(Expr::Binary(binary))]) if site.is(&binary.right) => {
            let operator = site.range(&binary.op);
            let old: u128 = site.source[change.range.clone()].replace('_', "").parse().ok()?;
            let raised = change.text.parse::<u128>().ok()? > old;
            let other = match (&site.source[operator.clone()], raised) {
                ("<", true) => "<=",
                (">=", true) => ">",
                ("<=", false) => "<",
                (">", false) => ">=",
                (operator, _) => idle(operator).filter(|_| old == 1)?,
            };
            edit(operator, other)
        }
        (name::STATEMENT, Node::Stmt(Stmt::Expr(Expr::Binary(step), _)), _)
            if super::equal::is_number(&step.right, "1") =>
        {
            let operator = site.range(&step.op);
            edit(operator.clone(), idle(&site.source[operator])?)
        }
        _ => None,
    }
}

/// What `arithmetic` puts for an operator, such that an operand of 1 does nothing.
fn idle(operator: &str) -> Option<&'static str> {
    let swaps = [("+", "*"), ("-", "/"), ("+=", "*="), ("-=", "/=")];
    swaps.into_iter().find(|(old, _)| *old == operator).map(|(_, new)| new)
}

/// Keeps one of each group of mutants with the same effect, and every `classic` one.
pub fn drop_repeats(mutations: &mut Vec<Mutation>) {
    let set = |mutation: &Mutation| match mutation.place.set(mutation.family) {
        Some(set) if !mutation.is_classic() => set.max(mutation.family.set),
        _ => Set::Classic,
    };
    // The narrowest set goes first, so that a wider set holds all of a narrower one.
    let mut order: Vec<usize> = (0..mutations.len()).collect();
    order.sort_by_key(|&index| (set(&mutations[index]), mutations[index].same_as.is_some()));
    let mut seen = HashSet::new();
    let mut keep = vec![false; mutations.len()];
    for index in order {
        let mutation = &mutations[index];
        let is_new = seen.insert(mutation.same_as.as_ref().unwrap_or(&mutation.edit));
        keep[index] = is_new || set(mutation) == Set::Classic;
    }
    let mut keep = keep.into_iter();
    mutations.retain(|_| keep.next() == Some(true));
}
