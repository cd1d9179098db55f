use super::{Family, Set};
use crate::site::{Change, Node, Site};
use syn::Lit;

pub const FAMILY: Family = Family {
    name: "string",
    about: "Replaces the text of a string, and keeps the placeholders of a format string",
    set: Set::Default,
    mutate,
};

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let literal = site.literal()?;
    let text = match literal {
        Lit::Str(text) => format!("{:?}", other(site, &text.value())?),
        // The length of a byte string is part of its type.
        Lit::ByteStr(bytes) => format!("b\"{}\"", "x".repeat(bytes.value().len())),
        _ => return None,
    };
    Some(vec![site.replace(site.range(literal), &text)])
}

fn other(site: &Site, text: &str) -> Option<String> {
    let may_format = match site.parent() {
        Some(Node::Macro(call, _)) => {
            !["json", "vec"].contains(&crate::syntax::last_name(&call.path).as_str())
        }
        _ => false,
    };
    match placeholders(text) {
        kept if may_format && !kept.is_empty() => (kept != text).then_some(kept),
        _ => Some(if text == "xyzzy" { "" } else { "xyzzy" }.to_owned()),
    }
}

fn placeholders(format: &str) -> String {
    let unescaped = format.replace("{{", "");
    let insides = unescaped.split('{').skip(1).filter_map(|rest| rest.split_once('}'));
    insides.flat_map(|(inside, _)| ["{", inside, "}"]).collect()
}

#[test]
fn replaces_text() {
    super::assert_mutants(FAMILY, r#"get("key")"#, &[r#"get("xyzzy")"#]);
    super::assert_mutants(FAMILY, r#"b"GET""#, &[r#"b"xxx""#]);
    let expected = [r#"json!({"xyzzy": "{a}"})"#, r#"json!({"url": "xyzzy"})"#];
    super::assert_mutants(FAMILY, r#"json!({"url": "{a}"})"#, &expected);
}

#[test]
fn keeps_placeholders() {
    super::assert_mutants(
        FAMILY,
        r#"format!("{{{a}}}: {:>4}", b)"#,
        &[r#"format!("{a}{:>4}", b)"#],
    );
    super::assert_mutants(FAMILY, r#"format!("{}", a)"#, &[]);
}

#[test]
fn braces_mean_nothing_outside_a_format() {
    super::assert_mutants(FAMILY, r#"g("{a}")"#, &[r#"g("xyzzy")"#]);
    super::assert_mutants(FAMILY, r#"vec!["{a}"]"#, &[r#"vec!["xyzzy"]"#]);
    super::assert_mutants(FAMILY, r#"format!("a} {{b}}")"#, &[r#"format!("xyzzy")"#]);
    super::assert_mutants(FAMILY, r#""xyzzy""#, &[r#""""#]);
}
