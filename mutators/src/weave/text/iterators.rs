//! A switch whose arms are iterators of different types: an enum with a variant for each.

use super::{Kept, Piece, Wrap};
use std::ops::Range;

/// The methods that are passed on, with their arguments. The others are built on these.
const METHODS: [(&str, &str); 6] = [
    ("next(&mut self) -> Option<__T>", "next()"),
    ("size_hint(&self) -> (usize, Option<usize>)", "size_hint()"),
    ("nth(&mut self, __n: usize) -> Option<__T>", "nth(__n)"),
    ("count(self) -> usize", "count()"),
    ("last(self) -> Option<__T>", "last()"),
    ("fold<__B, __F: FnMut(__B, __T) -> __B>(self, __b: __B, __f: __F) -> __B", "fold(__b, __f)"),
];

impl Wrap {
    pub(super) fn iterators(range: &Range<usize>, on: &str, arms: &[Kept]) -> Wrap {
        let numbers = || [0].into_iter().chain(arms.iter().map(|kept| kept.1));
        let list =
            |each: &dyn Fn(u32) -> String| numbers().map(each).collect::<Vec<_>>().join(", ");
        let bounded = list(&|arm| format!("__I{arm}: Iterator<Item = __T>"));
        let names = list(&|arm| format!("__I{arm}"));
        let variants = list(&|arm| format!("V{arm}(__I{arm})"));
        let methods = METHODS.map(|(signature, call)| {
            let cases = list(&|arm| format!("__Either::V{arm}(__i) => __i.{call}"));
            format!("fn {signature} {{ match self {{ {cases} }} }}")
        });
        let mut wrap = Wrap::around(range, arms);
        wrap.before.push(Piece::Glue(format!(
            " {{ enum __Either<__T, {bounded}> {{ {variants} }} \
             impl<__T, {bounded}> Iterator for __Either<__T, {names}> {{ type Item = __T; {} }} \
             match {on} {{ 0 => __Either::V0({{ ",
            methods.join(" ")
        )));
        wrap.after.push(Piece::Glue(" })".to_owned()));
        wrap.write_arms(arms, |number, code| format!("__Either::V{number}({code})"));
        wrap.after.push(Piece::Glue(" } }".to_owned()));
        wrap
    }
}
