//! Finds `while` loops that cannot end once they are entered, such as one whose `i += 1` has become
//! `i *= 1`. The compiler needs seconds to give up on each, and no time for a failed assertion.

use super::survey::words;
use crate::syntax::{self, Parsed, is_assignment, last_name};
use quote::ToTokens;
use std::collections::BTreeSet;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr};

const TRAP: &str = r#"assert!(false, "this loop never ends (long_running_const_eval)");"#;

/// `item` with a failing assertion at the start of its first such loop.
pub fn trap(item: String) -> String {
    let lends = ["&mut", "& mut", "&raw", "ref mut", "unsafe"].iter().any(|it| item.contains(it));
    let parsed = (item.contains("while") && !lends).then(|| syntax::parse(&item).ok()).flatten();
    let Some(parsed) = parsed else { return item };
    let mut search = Search { parsed: &parsed, found: None };
    search.visit_file(&parsed.file);
    search.found.map_or(item.clone(), |at| [&item[..at], TRAP, &item[at..]].concat())
}

struct Search<'a> {
    parsed: &'a Parsed,
    found: Option<usize>,
}

impl Visit<'_> for Search<'_> {
    fn visit_expr_while(&mut self, it: &syn::ExprWhile) {
        let mut effects = Effects::default();
        effects.visit_expr_while(it);
        if !effects.may_leave && effects.changed.is_disjoint(&names(&it.cond)) {
            self.found.get_or_insert(self.parsed.range(it.body.brace_token.span.open()).end);
        }
        visit::visit_expr_while(self, it);
    }
}

fn names(expr: &Expr) -> BTreeSet<String> {
    let text = expr.to_token_stream().to_string();
    words(&text)
        .filter(|word| word.starts_with(|c: char| !c.is_numeric()))
        .map(Into::into)
        .collect()
}

#[derive(Default)]
struct Effects {
    may_leave: bool,
    /// The names in whatever is assigned to, or has a method called on it, or is borrowed.
    changed: BTreeSet<String>,
}

impl Visit<'_> for Effects {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Break(_) | Expr::Return(_) | Expr::Try(_) => self.may_leave = true,
            Expr::Continue(it) => self.may_leave |= it.label.is_some(),
            Expr::Assign(it) => self.changed.extend(base(&it.left)),
            Expr::Binary(it) if is_assignment(expr) && !is_idle(it) => {
                self.changed.extend(base(&it.left))
            }
            Expr::MethodCall(it) if it.method != "len" => self.changed.extend(base(&it.receiver)),
            // A `Cell` changes through a shared reference.
            Expr::Reference(it) => self.changed.extend(base(&it.expr)),
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.may_leave |= !["assert", "debug_assert", "panic"].contains(&&*last_name(&call.path));
    }
}

/// The variables that a place may belong to.
fn base(place: &Expr) -> BTreeSet<String> {
    match place {
        Expr::Index(it) => base(&it.expr),
        Expr::Field(it) => base(&it.base),
        _ => names(place),
    }
}

/// Whether an assignment leaves its variable as it was.
fn is_idle(it: &syn::ExprBinary) -> bool {
    let by = it.right.to_token_stream().to_string();
    match it.op {
        BinOp::AddAssign(_) | BinOp::SubAssign(_) => by == "0",
        BinOp::MulAssign(_) | BinOp::DivAssign(_) => by == "1",
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_trapped(condition: &str, body: &str) -> bool {
        let item = |body: &str| {
            format!("const fn f() {{ while true {{ break }} while {condition} {{{body} }} }}")
        };
        let trapped = trap(item(body));
        assert!(trapped == item(body) || trapped == item(&format!("{TRAP}{body}")), "{trapped}");
        trapped != item(body)
    }

    #[test]
    fn a_loop_that_changes_nothing_in_its_condition_is_trapped() {
        for body in [
            "",
            "i *= 1; i /= 1; i += 0; i -= 0;",
            "out[i] = g(i); out[i].x += 1; out.0 = 1;",
            "if i == 1 || i != 2 || i <= 3 || i >= 4 || i > 5 { continue }",
            "assert!(i > 0); debug_assert!(a); panic!()",
        ] {
            assert!(is_trapped("i < all.len() && all[0] > 0", body), "{body}");
        }
    }

    #[test]
    fn any_way_out_leaves_it_to_the_compiler() {
        for body in [
            "i += 1;",
            "i *= 2;",
            "i >>= 1;",
            "i = 9;",
            "(i, j) = (j, i);",
            "all[1].x = 0;",
            "all.shrink();",
            "g(&all);",
            "let p = &mut j;",
            "let ref mut p = j;",
            "let p = & mut j;",
            "let p = &raw mut j;",
            "unsafe { g() }",
            "if c { break }",
            "return",
            "g()?;",
            "continue 'outer",
            "leave!();",
        ] {
            assert!(!is_trapped("i < all.len()", body), "{body}");
        }
        assert!(!is_trapped("let Some(x) = items.next()", ""));
    }
}
