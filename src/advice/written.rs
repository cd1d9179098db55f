//! Finds where a test is written, from its name.

use nsmut_mutators::syntax::{self, Lines, Parsed};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use syn::Item;

#[derive(Clone)]
pub struct Written {
    pub file: String,
    pub line: usize,
    /// The names that its code holds.
    pub words: Arc<HashSet<String>>,
    /// The folders, the file and the inline modules around it.
    modules: Vec<String>,
    /// A `fn`, and not just a word in the call of a macro that may make a test of that name.
    is_function: bool,
}

/// What may be a test in one file, by name.
pub type TestsOfFile = HashMap<String, Vec<Written>>;

pub fn in_file(file: &str, source: &str) -> TestsOfFile {
    let Ok(parsed) = syntax::parse(source) else { return TestsOfFile::new() };
    let path = file.trim_end_matches(".rs").trim_end_matches("/mod");
    let (modules, lines) = (path.split('/').map(str::to_owned).collect(), Lines::new(source));
    let mut walk = Walk { file, parsed: &parsed, lines, modules, found: TestsOfFile::new() };
    walk.items(&parsed.file.items);
    walk.found
}

/// `name` is the test's path within its program, which is made of `files`.
pub fn find<'a>(name: &str, files: &[&'a TestsOfFile]) -> Option<&'a Written> {
    let path = Vec::from_iter(name.split("::").map(|it| it.trim_start_matches("r#")));
    // rstest and the like make a module of one function, with a test for each case.
    (0..path.len()).rev().take(2).find_map(|at| {
        let fit = |it: &&Written| {
            let pairs = path[..at].iter().rev().zip(it.modules.iter().rev());
            let shared = pairs.take_while(|(a, b)| a == b).count();
            (shared, it.is_function, std::cmp::Reverse(it.modules.len()))
        };
        files.iter().filter_map(|file| file.get(path[at])).flatten().rev().max_by_key(fit)
    })
}

/// rustdoc names a test `FILE - ITEM (line N)`.
pub fn of_doctest(name: &str) -> Option<Written> {
    let (file, rest) = name.split_once(" - ")?;
    let (item, rest) = rest.rsplit_once("(line ")?;
    Some(Written {
        file: file.into(),
        line: rest.split_once(')')?.0.parse().ok()?,
        words: Arc::new(item.trim().split("::").map(str::to_owned).collect()),
        modules: Vec::new(),
        is_function: false,
    })
}

struct Walk<'a> {
    file: &'a str,
    parsed: &'a Parsed,
    lines: Lines<'a>,
    modules: Vec<String>,
    found: TestsOfFile,
}

impl Walk<'_> {
    fn items(&mut self, items: &[Item]) {
        for item in items {
            match item {
                Item::Fn(it) if !it.attrs.is_empty() => {
                    self.add(&it.sig.ident, &words(it.block.to_token_stream()), true);
                }
                Item::Mod(it) if let Some((_, items)) = &it.content => {
                    self.modules.push(it.ident.to_string());
                    self.items(items);
                    self.modules.pop();
                }
                Item::Macro(it) if it.ident.is_none() => {
                    let words = words(it.mac.tokens.clone());
                    for token in it.mac.tokens.clone() {
                        if let TokenTree::Ident(name) = token {
                            self.add(&name, &words, false);
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn add(&mut self, name: &Ident, words: &Arc<HashSet<String>>, is_function: bool) {
        let (line, _) = self.lines.position(self.parsed.range(name.span()).start);
        let (file, words, modules) = (self.file.into(), words.clone(), self.modules.clone());
        let name = name.to_string().trim_start_matches("r#").into();
        self.found.entry(name).or_default().push(Written {
            file,
            line,
            words,
            modules,
            is_function,
        });
    }
}

fn words(tokens: TokenStream) -> Arc<HashSet<String>> {
    let (mut words, mut open) = (HashSet::new(), vec![tokens]);
    while let Some(tokens) = open.pop() {
        for token in tokens {
            match token {
                TokenTree::Ident(word) => drop(words.insert(word.to_string())),
                TokenTree::Group(group) => open.push(group.stream()),
                _ => {}
            }
        }
    }
    words.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn place(name: &str) -> Option<String> {
        let files = [
            in_file("src/b/mod.rs", "mod tests {\n#[test]\nfn adds() {}\n}"),
            in_file(
                "src/a.rs",
                "fn adds() {}\nmod tests {\n#[test] fn adds() {}\ncase!(made, 1);\n#[rstest] fn each() {}\n}",
            ),
            in_file(
                "src/lib.rs",
                "#[test] fn adds() {}\nproptest! {\n#[test]\nfn holds(n in 0..9) {}\n}",
            ),
        ];
        find(name, &files.each_ref()).map(|it| format!("{}:{}", it.file, it.line))
    }

    #[test]
    fn tests_of_one_name_are_told_apart_by_their_modules() {
        let found = ["b::tests::adds", "a::tests::adds", "adds"].map(|name| place(name).unwrap());
        assert_eq!(found, ["src/b/mod.rs:3", "src/a.rs:3", "src/lib.rs:1"]);
    }

    #[test]
    fn a_test_that_a_macro_makes_is_where_the_macro_names_it() {
        let found =
            ["a::tests::made", "a::tests::each::case_1", "holds"].map(|name| place(name).unwrap());
        assert_eq!(found, ["src/a.rs:4", "src/a.rs:5", "src/lib.rs:4"]);
        assert_eq!(place("a::tests::nowhere"), None);
    }

    #[test]
    fn a_doctest_says_where_it_is() {
        let found = of_doctest("shop/src/lib.rs - Cart::total (line 12) - compile fail").unwrap();
        assert!(
            found.file == "shop/src/lib.rs" && found.line == 12 && found.words.contains("total")
        );
    }
}
