use super::{Family, Set};
use crate::site::{Change, Node, Site};
use crate::syntax::spell;
use syn::{FnArg, Pat, PatType};

pub const FAMILY: Family = Family {
    name: "parameter",
    about: "Makes a function ignore an argument and use the default of its type",
    set: Set::All,
    mutate,
};

/// How the types start that are known to have a default.
const TYPES: &str = "bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize String \
                     Option Vec &str";

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let Node::Function(signature, block) = site.node else { return None };
    let start = site.range(block.stmts.first()?).start;
    let changes = signature.inputs.iter().filter_map(|input| {
        let FnArg::Typed(PatType { pat, ty, .. }) = input else { return None };
        let Pat::Ident(variable) = &**pat else { return None };
        let (name, ty) = (variable.ident.to_string(), spell(ty));
        let known = TYPES.split(' ').any(|known| ty.split('<').next() == Some(known));
        (known && !name.starts_with('_')).then(|| Change {
            range: start..start,
            text: format!("let {}: {ty} = Default::default(); ", spell(pat)),
            description: format!("replace parameter {name} with Default::default()"),
        })
    });
    Some(changes.collect())
}

#[test]
fn shadows_parameters() {
    let expected = ["fn g(mut a: u8, b: Own) { let mut a: u8 = Default::default(); h(a) }"];
    super::assert_mutants(FAMILY, "fn g(mut a: u8, b: Own) { h(a) }", &expected);
}
