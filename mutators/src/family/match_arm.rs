use super::{Family, Set};
use crate::site::{Change, Site, one_line};
use crate::syntax::spell;
use syn::{Arm, Expr, Pat};

pub const FAMILY: Family = Family {
    name: "match_arm",
    about: "Deletes an arm of a `match` that has a `_` arm",
    set: Set::Classic,
    mutate,
};

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let Expr::Match(choice) = site.expr()? else { return None };
    let is_wild = |arm: &&Arm| matches!(arm.pat, Pat::Wild(_));
    choice.arms.iter().find(is_wild)?;
    // Deleting a guarded arm is the same as the guard `false`.
    let arms = choice.arms.iter().filter(|arm| !is_wild(arm) && arm.guard.is_none());
    let name = |arm: &Arm| format!("match arm {}", one_line(&spell(&arm.pat)));
    Some(arms.map(|arm| site.delete(site.range(arm), &name(arm))).collect())
}

#[test]
fn deletes_arms_that_the_wildcard_can_stand_in_for() {
    let code = "match n { 0 => a, 1 if c => b, _ => d }";
    super::assert_mutants(FAMILY, code, &["match n { 1 if c => b, _ => d }"]);
    super::assert_mutants(FAMILY, "match n { 0 => a, other => b }", &[]);
}
