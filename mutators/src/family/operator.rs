//! Swaps a binary operator by table, for the families that do nothing else.

use crate::site::{Change, Site};
use syn::Expr;

/// `table` pairs an operator with its replacements.
pub fn swap(site: &Site, table: &[(&str, &[&str])]) -> Option<Vec<Change>> {
    let Expr::Binary(binary) = site.expr()? else { return None };
    let range = site.range(&binary.op);
    let (_, others) =
        table.iter().find(|(operator, _)| **operator == site.source[range.clone()])?;
    Some(others.iter().map(|other| site.replace(range.clone(), other)).collect())
}
