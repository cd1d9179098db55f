//! A switch whose arms are iterators of different types: an enum with a variant for each.
//!
//! Each variant holds an identity function from its own items to those that the signature names.
//! With a bound in its place, one arm with wrong items would cause errors in all the others.

use super::{Kept, Piece, Wrap};
use std::ops::Range;

/// The methods that are passed on to the iterator `__i`. The others are built on these.
const METHODS: [(&str, &str); 6] = [
    ("next(&mut self) -> Option<__T>", "__i.next().map(__same)"),
    ("size_hint(&self) -> (usize, Option<usize>)", "__i.size_hint()"),
    ("nth(&mut self, __n: usize) -> Option<__T>", "__i.nth(__n).map(__same)"),
    ("count(self) -> usize", "__i.count()"),
    ("last(self) -> Option<__T>", "__i.last().map(__same)"),
    (
        "fold<__B, __F: FnMut(__B, __T) -> __B>(self, __b: __B, __f: __F) -> __B",
        "__i.map(__same).fold(__b, __f)",
    ),
];

impl Wrap {
    pub(super) fn iterators(range: &Range<usize>, on: &str, item: &str, arms: &[Kept]) -> Wrap {
        let numbers = || [0].into_iter().chain(arms.iter().map(|kept| kept.1));
        let list =
            |each: &dyn Fn(u32) -> String| numbers().map(each).collect::<Vec<_>>().join(", ");
        let bounded = list(&|arm| format!("__I{arm}: Iterator"));
        let names = list(&|arm| format!("__I{arm}"));
        let variants = list(&|arm| format!("V{arm}(__I{arm}, fn(__I{arm}::Item) -> __T)"));
        let methods = METHODS.map(|(signature, call)| {
            let cases = list(&|arm| format!("__Either::V{arm}(__i, __same) => {call}"));
            format!("fn {signature} {{ match self {{ {cases} }} }}")
        });
        // Within a tuple, the item is not coerced.
        let end = format!(" }}, |__x| {{ let __x = (__x,); let __x: ({item},) = __x; __x.0 }})");
        let mut wrap = Wrap::around(range, arms);
        wrap.before.push(Piece::Glue(format!(
            " {{ enum __Either<__T, {bounded}> {{ {variants} }} \
             impl<__T, {bounded}> Iterator for __Either<__T, {names}> {{ type Item = __T; {} }} \
             match {on} {{ 0 => __Either::V0({{ ",
            methods.join(" ")
        )));
        wrap.after.push(Piece::Glue(end.clone()));
        wrap.write_arms(arms, |number, code| format!("__Either::V{number}({{ {code}{end}"));
        wrap.after.push(Piece::Glue(" } }".to_owned()));
        wrap
    }
}
