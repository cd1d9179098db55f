//! Lets the compiler say which edits lie in code that `cfg` leaves out.

mod gates;
mod spots;

use crate::Edit;
use crate::syntax;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

/// The source with `option_env!("NSMUT_<n>")` placed so that it is expanded exactly when the code
/// of the edit paired with `n` is compiled. The text must parse and expand, but need not type-check.
///
/// Each marker is an item under the `cfg` attributes around its edit. It stands at the end of the
/// file, unless the edit is in a macro, which may drop the code under conditions of its own.
pub fn mark(source: &str, edits: &[(usize, Edit)]) -> String {
    let (gates, spots) = syntax::parse(source).map(|it| gates::survey(&it)).unwrap_or_default();
    let mut markers: BTreeMap<Option<usize>, String> = BTreeMap::new();
    for (number, edit) in edits {
        let old = source.get(edit.range.clone()).unwrap_or_default();
        let start = edit.range.end - old.trim_start().len();
        let code = start..start + old.trim().trim_end_matches(',').len();
        let around = (0..spots.len()).filter(|&index| spots[index].takes(source, &code));
        let spot = around.max_by_key(|&index| spots[index].range.start);
        let from = spot.map_or(0, |index| spots[index].range.start);
        let text = markers.entry(spot).or_default();
        let earlier = gates.partition_point(|gate| gate.range.start <= code.start);
        for index in std::iter::successors(earlier.checked_sub(1), |&index| gates[index].parent) {
            let gate = &gates[index];
            // What replaces an attribute is not under it.
            let replaced = code.start == gate.range.start && !edit.text.trim().is_empty();
            if contains(&gate.range, &code) && !replaced && from <= gate.range.start {
                *text += &gate.attribute;
            }
        }
        let _ = writeln!(text, "const _: () = {{ let _ = option_env!(\"NSMUT_{number}\"); }};");
    }
    let at_end = markers.remove(&None).unwrap_or_default();
    let inside = markers.into_iter().filter_map(|(spot, text)| Some(spots[spot?].insertions(text)));
    let mut insertions = Vec::from_iter(inside.flatten());
    insertions.sort_by_key(|(offset, _)| *offset);
    let (mut text, mut done) = (String::new(), 0);
    for (offset, insertion) in insertions {
        text.extend([&source[std::mem::replace(&mut done, offset)..offset], &insertion]);
    }
    format!("{text}{}\n{at_end}", &source[done..])
}

fn contains(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}
