//! Finds the test code in a Rust file.

use nsmut_mutators::syntax::{self, Lines};
use quote::ToTokens;
use std::ops::RangeInclusive;
use syn::spanned::Spanned;
use syn::{Attribute, Item, Meta};

/// An item that only tests use.
pub struct TestItem {
    /// `Some` for a test function.
    pub test: Option<String>,
    /// Without comments and layout, and with the names and attributes of the modules around it.
    pub tokens: String,
}

#[derive(Default)]
pub struct TestCode {
    pub items: Vec<TestItem>,
    pub lines: Vec<RangeInclusive<usize>>,
    /// The modules in other files that only tests use.
    pub modules: Vec<String>,
}

impl TestCode {
    /// With `whole`, all of the file is test code.
    pub fn of(text: &str, whole: bool) -> TestCode {
        let mut code = TestCode::default();
        let Ok(parsed) = syntax::parse(text) else { return code };
        let lines = Lines::new(text);
        let whole = whole || parsed.file.attrs.iter().any(is_for_tests);
        let mut pending = vec![(&parsed.file.items, whole, spell(&parsed.file.attrs))];
        while let Some((items, in_tests, around)) = pending.pop() {
            for item in items {
                let attributes = attributes(item);
                let is_ours = in_tests || attributes.iter().any(is_for_tests);
                let is_generator = matches!(item, Item::Macro(it) if it.mac.tokens.to_string().contains("# [test]"));
                if is_ours || is_generator {
                    let bytes = parsed.range(item.span());
                    code.lines.push(lines.line(bytes.start)..=lines.line(bytes.end));
                }
                let test = match item {
                    Item::Mod(syn::ItemMod { ident, content: Some((_, items)), .. }) => {
                        let around = format!("{around}{}{ident}", spell(attributes));
                        pending.push((items, is_ours, around));
                        continue;
                    }
                    Item::Mod(module) => {
                        code.modules.extend(is_ours.then(|| module.ident.to_string()));
                        None
                    }
                    Item::Use(_) => continue,
                    Item::Fn(function) if attributes.iter().any(is_test) => {
                        Some(function.sig.ident.to_string())
                    }
                    _ => None,
                };
                code.items.extend((is_ours || is_generator).then(|| TestItem {
                    test,
                    tokens: format!("{around}{}", item.to_token_stream()),
                }));
            }
        }
        code
    }
}

fn spell(attributes: &[Attribute]) -> String {
    attributes
        .iter()
        .filter(|it| !it.path().is_ident("doc"))
        .map(|it| it.to_token_stream().to_string())
        .collect()
}

fn attributes(item: &Item) -> &[Attribute] {
    match item {
        Item::Const(it) => &it.attrs,
        Item::Enum(it) => &it.attrs,
        Item::Fn(it) => &it.attrs,
        Item::Impl(it) => &it.attrs,
        Item::Macro(it) => &it.attrs,
        Item::Mod(it) => &it.attrs,
        Item::Static(it) => &it.attrs,
        Item::Struct(it) => &it.attrs,
        Item::Trait(it) => &it.attrs,
        Item::Type(it) => &it.attrs,
        Item::Use(it) => &it.attrs,
        _ => &[],
    }
}

/// `#[test]`, `#[tokio::test]`, `#[rstest]`, `#[test_case(…)]` and their like.
fn is_test(attribute: &Attribute) -> bool {
    attribute.path().segments.last().is_some_and(|last| last.ident.to_string().contains("test"))
}

fn is_for_tests(attribute: &Attribute) -> bool {
    let Meta::List(list) = &attribute.meta else { return is_test(attribute) };
    let condition = list.tokens.to_string().replace(' ', "");
    let names_test = condition.split(['(', ')', ',']).any(|word| word == "test")
        && !condition.contains("not(test");
    is_test(attribute)
        || (list.path.is_ident("cfg") && names_test && !condition.starts_with("any("))
}

/// The fenced code of a Markdown file, or of doc comments and the attributes that include docs.
pub fn fences(text: &str, is_markdown: bool) -> Vec<String> {
    let (mut fences, mut open, mut in_block) = (Vec::new(), None::<String>, false);
    for line in text.lines().map(str::trim) {
        in_block |= line.starts_with("/**") || line.starts_with("/*!");
        let bare = (is_markdown || in_block).then(|| line.trim_start_matches("* "));
        in_block &= !line.ends_with("*/");
        let Some(doc) = line.strip_prefix("///").or(line.strip_prefix("//!")).or(bare) else {
            let includes = line.starts_with('#') && line.contains("doc = include_str!");
            fences.extend(includes.then(|| line.to_owned()));
            continue;
        };
        let doc = doc.trim();
        match (&mut open, doc.starts_with("```") || doc.starts_with("~~~")) {
            (None, true) => open = Some(doc.into()),
            (Some(_), true) => fences.extend(open.take()),
            (Some(fence), false) => fence.extend(["\n", doc]),
            (None, false) => {}
        }
    }
    fences.into_iter().chain(open).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doctests_are_found_in_each_kind_of_doc() {
        let text = "#![doc = include_str!(\"a.md\")]\n/// Prose.\n/// ```no_run\n/// a();\n/// ```\n\
                    /**\n * ```\n * b();\n * ```\n */\nconst C: &str = \"\n```\n\";";
        assert_eq!(
            fences(text, false),
            ["#![doc = include_str!(\"a.md\")]", "```no_run\na();", "```\nb();"]
        );
    }

    #[test]
    fn inner_docs_tildes_and_unclosed_fences_count() {
        assert_eq!(
            fences("//! ~~~rust\n//! a\n//! ~~~\n#[inline]\nlet doc = include_str!(b);", false),
            ["~~~rust\na"]
        );
        assert_eq!(
            fences("/*! Title\n```\na\n``` */\n```\n/** B\n```\nb", false),
            ["```\na", "```\nb"]
        );
    }

    #[test]
    fn any_item_can_be_for_tests() {
        for item in [
            "const A: u8 = 0;",
            "enum A {}",
            "fn a() {}",
            "impl A {}",
            "a! {}",
            "mod a;",
            "static A: u8 = 0;",
            "struct A;",
            "trait A {}",
            "type A = B;",
            "use a;",
        ] {
            let code = TestCode::of(&format!("{item}\n#[cfg(test)]\n{item}"), false);
            assert_eq!(code.lines, [2..=3], "{item}");
            assert_eq!(code.modules.len(), usize::from(item == "mod a;"));
        }
    }

    #[test]
    fn attributes_say_what_is_for_tests() {
        let is_for_tests =
            |head: &str| !TestCode::of(&format!("{head} fn f() {{}}"), false).items.is_empty();
        for head in [
            "#[tokio::test]",
            "#[test_case(1)]",
            "#![cfg(test)]",
            "#[cfg(all(unix, test))]",
            "m! { #[test] }",
        ] {
            assert!(is_for_tests(head), "{head}");
        }
        for head in [
            "#[inline]",
            "#[cfg(unix)]",
            "#[cfg(not(test))]",
            "#[cfg(any(test, a))]",
            "#[allow(test)]",
            "m! {}",
        ] {
            assert!(!is_for_tests(head), "{head}");
        }
    }

    #[test]
    fn the_docs_of_a_module_are_no_part_of_its_tests() {
        let tokens = |docs| {
            TestCode::of(&format!("{docs} mod m {{ fn f() {{}} }}"), true).items.remove(0).tokens
        };
        assert_eq!(tokens("/** A. */"), tokens(""));
    }
}
