use super::{Family, Set};
use crate::site::{Change, Site};
use crate::syntax::spell;
use syn::{Expr, Member};

pub const FAMILY: Family = Family {
    name: "struct_field",
    about: "Deletes a field of a struct expression that ends in `..base`",
    set: Set::Classic,
    mutate,
};

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let Expr::Struct(literal) = site.expr()? else { return None };
    literal.rest.as_ref()?;
    let owner = spell(&literal.path);
    let changes = literal.fields.pairs().filter_map(|field| {
        let Member::Named(name) = &field.value().member else { return None };
        let what = format!("field {name} from struct {owner} expression");
        Some(site.delete(site.range(&field), &what))
    });
    Some(changes.collect())
}

#[test]
fn deletes_fields_that_the_base_supplies() {
    let expected = ["S { b, ..base }", "S { a: 1, ..base }"];
    super::assert_mutants(FAMILY, "S { a: 1, b, ..base }", &expected);
    super::assert_mutants(FAMILY, "S { a: 1, b }", &[]);
}
