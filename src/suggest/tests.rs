use super::api::{Api, Context, PUBLIC, ROOT};
use super::calls::Catalog;
use super::text;
use super::tree::{Literal, Tree};
use super::write::value::expected;
use proptest::prelude::*;
use std::path::Path;

fn read(files: &[(&str, &str)]) -> Api {
    let text = |path: &Path| files.iter().find(|it| path == it.0).map(|it| it.1.to_owned());
    Api::read("/lib.rs".as_ref(), true, &[], &text)
}

fn spelled(text: &str) -> String {
    text::spell(text, |path| path.trim_start_matches("crate::").into())
}

/// The calls of the crate's functions, each with its types and the module that it needs.
fn calls(files: &[(&str, &str)]) -> Vec<String> {
    let api = read(files);
    let catalog = Catalog::new(&api, &vec![Some(0); api.functions.len()]);
    let line = |call: &super::calls::Call| {
        let text =
            text::fill(&call.text, |at, _| format!("‹{}›", api.spell(&call.holes[at].0).unwrap()));
        let place = if call.scope == PUBLIC {
            String::new()
        } else {
            format!(" in {}", api.module_path(call.scope))
        };
        spelled(&format!("{text}: {}{place}", api.spell(&call.gives).unwrap()))
    };
    catalog.calls.iter().filter(|it| it.function.is_some()).map(line).collect()
}

#[test]
fn an_item_goes_by_its_widest_path() {
    let root =
        "mod a; pub use a::{b::*, Old as New}; pub type Result<T> = std::result::Result<T, New>;";
    let a = "use std::str; pub struct Old; pub(crate) fn inner(_: &str) -> crate::Result<u8> {}
             pub mod b { use super::*; pub fn open() -> Old {} fn hidden() -> u8 {} }
             #[cfg(test)] fn helper() -> u8 {}";
    assert_eq!(
        calls(&[("/lib.rs", root), ("/a/mod.rs", a)]),
        [
            "a::inner(‹&str›): Result<u8, New> in crate",
            "open(): New",
            "a::b::hidden(): u8 in crate::a::b"
        ]
    );
}

#[test]
fn generic_parameters_get_types_that_meet_their_bounds() {
    let source = "pub fn a<T: Ord>(_: &[T]) -> T {}
        pub fn b<S: AsRef<str> + ?Sized>(_: &S, _: impl std::io::Read) -> impl Iterator<Item = char> {}
        pub fn c<I, E>(_: &I, _: impl Fn(&E) -> bool) -> u8 where for<'a> &'a I: IntoIterator<Item = E> {}
        pub fn d<T: Default>() -> T {}
        pub unsafe fn e() -> u8 {}";
    assert_eq!(
        calls(&[("/lib.rs", source)]),
        [
            "a(‹&[i32]›): i32",
            "b(‹&str›, ‹&[u8]›).collect::<Vec<_>>(): Vec<char>",
            "c(&‹Vec<i32>›, ‹fn(&i32) -> bool›): u8",
            "d::<i32>(): i32"
        ]
    );
}

#[test]
fn traits_are_called_as_people_call_them() {
    let source = "pub struct A;
        impl std::str::FromStr for A { type Err = (); fn from_str(_: &str) -> Result<Self, Self::Err> {} }
        impl std::fmt::Display for A { fn fmt(&self, _: &mut std::fmt::Formatter) -> std::fmt::Result {} }
        impl std::ops::AddAssign<u8> for A { fn add_assign(&mut self, _: u8) {} }
        impl From<A> for u8 { fn from(_: A) -> u8 {} }";
    assert_eq!(
        calls(&[("/lib.rs", source)]),
        [
            "‹&str›.parse::<A>(): Result<A, ()>",
            "‹A›.to_string(): String",
            "‹A› += ‹u8›: A",
            "u8::from(‹A›): u8"
        ]
    );
}

#[test]
fn a_printed_value_becomes_source_only_if_a_test_could_write_it() {
    let source = "use std::time::Duration; #[derive(Debug, PartialEq)] pub struct Closed(u8);
        #[derive(Debug, PartialEq)] pub enum E { A, B(String), C { n: i64, next: Option<Box<E>> } }";
    let api = read(&[("/lib.rs", source)]);
    for (ty, debug, source) in [
        ("Result<u8, E>", r#"Err(B("a\"b"))"#, Some(r##"Err(E::B(r#"a"b"#.to_string()))"##)),
        (
            "E",
            "C { n: -1000000, next: Some(A) }",
            Some("E::C { n: -1_000_000, next: Some(Box::new(E::A)) }"),
        ),
        ("Vec<String>", r#"["a"]"#, Some(r#"["a"]"#)),
        ("Option<Vec<u16>>", "Some([65535])", Some("Some(vec![u16::MAX])")),
        ("Vec<u8>", "[97, 10]", Some(r#"b"a\n""#)),
        ("(Duration,)", "(1.5µs,)", Some("(std::time::Duration::from_nanos(1500),)")),
        ("Option<f64>", "Some(NaN)", None),
        ("Closed", "Closed(1)", None),
    ] {
        let ty = Context::new(&api, ROOT).read(&syn::parse_str(ty).unwrap()).unwrap();
        assert_eq!(expected(&api, &ty, debug).map(|it| spelled(&it)).as_deref(), source);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn a_tree_is_read_as_it_was_written(text in "[%psnr \n\ré]*", integer: i128, float: f64) {
        let leaf = |literal| Tree { call: 1, literal, args: Vec::new() };
        let args = [Literal::Text(text), Literal::Integer(integer), Literal::Float(float)].map(leaf).into();
        let tree = Tree { call: 7, literal: Literal::None, args };
        let line = tree.to_string();
        prop_assert!(!line.contains('\n'));
        prop_assert_eq!(Tree::read(&mut line.split(' ')), Some(tree));
    }
}
