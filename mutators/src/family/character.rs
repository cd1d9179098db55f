use super::{Family, Set};
use crate::site::{Change, Site};
use syn::Lit;

pub const FAMILY: Family = Family {
    name: "character",
    about: "Replaces a character or a byte with the next one",
    set: Set::All,
    mutate,
};

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let literal = site.literal()?;
    let text = match literal {
        Lit::Char(old) => format!("{:?}", (old.value()..=char::MAX).nth(1).unwrap_or('\0')),
        Lit::Byte(old) => format!("b'{}'", old.value().wrapping_add(1).escape_ascii()),
        _ => return None,
    };
    Some(vec![site.replace(site.range(literal), &text)])
}

#[test]
fn takes_the_next_character() {
    super::assert_mutants(FAMILY, "('&', b'[')", &[r"('\'', b'[')", r"('&', b'\\')"]);
}
