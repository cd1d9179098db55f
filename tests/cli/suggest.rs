//! `nsmut suggest`: its patch is applied, and judged by Cargo, rustfmt and another run.

use crate::project::{MANIFEST, Project, TEST};

const LIBRARY: &str = r#"#![deny(warnings)]
mod money;

pub use money::{Money, Problem};

pub fn is_even(n: u32) -> bool {
    n.is_multiple_of(2)
}

pub fn longest<T: AsRef<str>>(words: &[T]) -> Option<usize> {
    words.iter().map(|word| word.as_ref().len()).max()
}

pub fn initial(name: &str) -> &str {
    &name[..1]
}

/// Panics on an empty name.
pub fn rest(name: &str) -> &str {
    &name[1..]
}

pub fn discard(number: u8) -> bool {
    std::fs::remove_file(format!("draft-{number}")).is_ok()
}

pub fn is_past(seconds: u64) -> bool {
    std::time::UNIX_EPOCH
        .elapsed()
        .is_ok_and(|now| now.as_secs().gt(&seconds))
}

pub fn settings() -> &'static [u8] {
    include_bytes!("../.env")
}

#[derive(Default)]
pub struct Basket(Vec<u8>);

impl Basket {
    pub fn add(&mut self, weight: u8) {
        self.0.push(weight);
    }

    pub fn is_heavy(&self) -> bool {
        self.0.contains(&201)
    }
}
"#;

const MONEY: &str = r#"#[derive(Debug, PartialEq)]
pub enum Problem {
    NoCurrency,
    NoNumber,
}

pub struct Money(u32);

impl std::str::FromStr for Money {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Money, Problem> {
        let digits = text.strip_prefix("EUR ").ok_or(Problem::NoCurrency)?;
        digits.parse().map(Money).or(Err(Problem::NoNumber))
    }
}

impl std::fmt::Display for Money {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}", self.0)?;
        f.write_str(if self.0 == 48213 { "!" } else { "" })
    }
}

#[allow(dead_code)]
fn is_round(cents: u32) -> bool {
    cents.is_multiple_of(100)
}
"#;

#[test]
fn the_patch_closes_the_misses_that_a_call_can_show() {
    let money = MONEY.replace('\n', "\r\n");
    let secret = [(".gitignore", "target\n.env\n"), (".env", "API_TOKEN=q7Rk2mXv9LpT4wZc8NbY\n")];
    let project = Project::with(
        &[&[("src/lib.rs", LIBRARY), ("src/money.rs", &money)], &secret[..]].concat(),
    )
    .committed();
    let before = project.run("", 2);
    let said = project.sh("nsmut suggest > ../patch; cat ../patch").exits(0);
    let said = said.prints("pin today's behaviour").complains("read them first");
    assert!(!said.out.lines().any(|it| it.starts_with('-') && !it.starts_with("--- ")));

    assert!(!said.out.contains("q7Rk2mXv") && !said.err.contains("q7Rk2mXv"));

    // One panic is a bug, and the other is documented.
    assert!(said.err.contains("likely bug: the original code panics at src/lib.rs:15"));
    assert!(said.err.contains("initial(\"\")") && !said.err.contains("rest(\""), "{}", said.err);
    let shown = format!("nsmut show {}", before.id("replace Basket::is_heavy -> bool with false"));
    project.sh(&shown).prints("basket.add(201);");
    project.sh("cat target/nsmut/report.html").prints("basket.add(201);");

    project.sh("git apply --whitespace=nowarn ../patch; rustfmt --edition 2021 --check src/lib.rs tests/it.rs").exits(0);
    let (outside, inside) = (project.read("tests/it.rs"), project.read("src/money.rs"));
    assert!(outside.starts_with(TEST) && outside.contains("EUR "), "{outside}");
    // Only what the public API cannot reach is tested from inside.
    assert_eq!(project.read("src/lib.rs"), LIBRARY);
    assert!(
        inside.contains("use super::is_round;\r\n") && !inside.contains("to_string"),
        "{inside}"
    );
    project.sh("cargo test -q --offline").exits(0);
    // A test must not touch files, read the clock, or hold a secret.
    let after = project.run("", 2);
    let mut left: Vec<_> = after.misses().iter().filter_map(|it| it.split(' ').nth(1)).collect();
    left.dedup();
    assert_eq!(left, ["discard", "is_past", "settings"]);
}

#[test]
fn it_needs_a_run_and_a_miss() {
    let project = Project::with(&[]);
    project.sh("nsmut suggest").exits(1).complains("holds no finished run");
    let report = project.run("", 2);
    project.sh("nsmut suggest ffffffffff").exits(1);
    let killed = report.id("replace is_even -> bool with true");
    let said = project.sh(&format!("nsmut suggest {killed}")).exits(0).complains("is no miss");
    assert_eq!(said.out, "");
    project.edit("src/lib.rs", "is_old", "is_aged");
    let said = project.sh("nsmut suggest").exits(0).complains("the source has changed");
    assert_eq!(said.out, "");
}

#[test]
fn a_crate_without_std_gets_tests_that_bring_it_in() {
    let library = "#![no_std]\n\npub struct Tag;\n\nimpl core::fmt::Display for Tag {\n    \
                   fn fmt(&self, f: &mut core::fmt::Formatter) -> core::fmt::Result {\n        \
                   f.write_str(\"tag\")\n    }\n}";
    let manifest = MANIFEST.replace("2021", "2018");
    let project = Project::of(&[("Cargo.toml", &manifest), ("src/lib.rs", library)]).committed();
    project.run("", 2);
    let said = project.sh("nsmut suggest").exits(0).prints("assert_eq!(Tag.to_string(), \"tag\");");
    // The file's last line has no newline, and stays as it is.
    assert!(!said.out.contains("\n-"), "{}", said.out);
    project.write("../patch", &said.out);
    project.sh("git apply ../patch; cargo test --offline").exits(0).prints("1 passed");
}
