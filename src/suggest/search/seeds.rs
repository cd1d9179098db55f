//! The literals of a package's tests, documentation and source, from which inputs start.

use crate::cargo::Source;
use proc_macro2::{TokenStream, TokenTree};
use std::collections::BTreeSet;
use std::path::Path;

const MOST: usize = 2000;
const LONGEST_TEXT: usize = 200;

#[derive(Default)]
pub struct Seeds {
    pub texts: BTreeSet<String>,
    pub numbers: BTreeSet<i128>,
    /// As source.
    pub floats: BTreeSet<String>,
}

impl Seeds {
    pub fn of(source: &Source, package: &Path) -> Seeds {
        let mut seeds =
            Seeds { texts: ["", "a", "ab"].map(String::from).into(), ..Seeds::default() };
        let files = source.snapshot.rust_files().iter().filter(|it| it.starts_with(package));
        for text in files.filter_map(|it| source.text(it)) {
            // It is parsed first, since that refuses what is nested too deeply.
            if let Ok(parsed) = nsmut_mutators::syntax::parse(&text) {
                seeds.add(quote::ToTokens::to_token_stream(&parsed.file));
            }
        }
        source.text(&package.join("README.md")).iter().for_each(|it| seeds.add_quoted(it));
        // Of a great many, an even sample.
        seeds.texts =
            seeds.texts.iter().step_by(seeds.texts.len().div_ceil(MOST)).cloned().collect();
        seeds.numbers =
            seeds.numbers.iter().step_by(seeds.numbers.len() / MOST + 1).copied().collect();
        seeds
    }

    fn add(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Group(group) => {
                    match syn::parse2::<syn::MetaNameValue>(group.stream()) {
                        Ok(syn::MetaNameValue { value: syn::Expr::Lit(doc), path, .. })
                            if path.is_ident("doc") =>
                        {
                            if let syn::Lit::Str(line) = doc.lit {
                                self.add_quoted(&line.value());
                            }
                        }
                        _ => self.add(group.stream()),
                    }
                }
                TokenTree::Literal(literal) => match syn::Lit::new(literal) {
                    syn::Lit::Str(it) => self.add_text(&it.value()),
                    syn::Lit::ByteStr(it) => {
                        self.add_text(&it.value().into_iter().map(char::from).collect::<String>())
                    }
                    syn::Lit::Char(it) => self.add_text(&it.value().to_string()),
                    syn::Lit::Byte(it) => self.add_text(&char::from(it.value()).to_string()),
                    syn::Lit::Int(it) => self.numbers.extend(it.base10_parse::<i128>()),
                    syn::Lit::Float(it) => {
                        let number = it.base10_parse().ok().filter(|it: &f64| it.is_finite());
                        self.floats.extend(number.map(|it| format!("{it:?}")));
                    }
                    _ => {}
                },
                _ => {}
            }
        }
    }

    fn add_quoted(&mut self, prose: &str) {
        for (line, quote) in prose.lines().flat_map(|line| [(line, '"'), (line, '`')]) {
            line.split(quote).skip(1).step_by(2).for_each(|it| self.add_text(it));
        }
    }

    fn add_text(&mut self, text: &str) {
        self.texts.insert(text.chars().take(LONGEST_TEXT).collect());
    }
}
