use super::{Family, Set};
use crate::site::{Change, Site};
use syn::Lit;

pub const FAMILY: Family =
    Family { name: "number", about: "Changes a number by one", set: Set::Default, mutate };

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let literal = site.literal()?;
    let text = match literal {
        Lit::Int(int) => {
            let value: u128 = int.base10_parse().ok()?;
            // 255 and its like may be the most that their type holds.
            let is_full = value >= 127 && value & value.wrapping_add(1) == 0;
            let other = if value == 1 || is_full { value - 1 } else { value + 1 };
            match int.to_string().get(..2) {
                Some("0x") => format!("{other:#x}"),
                Some("0o") => format!("{other:#o}"),
                Some("0b") => format!("{other:#b}"),
                _ => other.to_string(),
            }
        }
        Lit::Float(float) => {
            let value: f64 = float.base10_parse().ok()?;
            // Adding one to a large float changes nothing.
            format!("{:?}", if value == 1.0 || value > 1e6 { 0.0 } else { value + 1.0 })
        }
        _ => return None,
    };
    Some(vec![site.replace(site.range(literal), &(text + literal.suffix()))])
}

#[test]
fn changes_numbers() {
    super::assert_mutants(FAMILY, "(0, 1)", &["(1, 1)", "(0, 0)"]);
    super::assert_mutants(FAMILY, "(8_080u16, 0xFF)", &["(8081u16, 0xFF)", "(8_080u16, 0xfe)"]);
    super::assert_mutants(FAMILY, "(0.5, 1e30f32)", &["(1.5, 1e30f32)", "(0.5, 0.0f32)"]);
}

#[test]
fn keeps_the_base_and_stays_in_range() {
    for (old, new) in [
        ("0o7", "0o10"),
        ("0b10", "0b11"),
        ("127", "126"),
        ("63", "64"),
        ("1.0", "0.0"),
        ("1e6", "1000001.0"),
    ] {
        super::assert_mutants(FAMILY, old, &[new]);
    }
}
