//! A site may be far wider than its edit, so that a hit of it does not say that the edited code ran.
//! A marker does: a site without arms, before the statement that holds the edit.

use super::Weaver;
use super::text::Wrap;
use std::collections::BTreeMap;
use std::ops::Range;

/// A marker has the number of its first edit plus this. An edit with too high a number gets none.
pub const MARKER_SITES: Range<u32> = 3 << 19..7 << 18;

pub(super) struct Marker {
    pub statement: Range<usize>,
    pub number: u32,
    pub edits: Vec<usize>,
}

impl Marker {
    pub fn wrap(&self) -> Wrap {
        Wrap::glue(&self.statement, format!(" __nsmut::on({}); ", self.number), String::new())
    }
}

impl Weaver {
    pub(super) fn plan_markers(&self, numbers: &[u32]) -> Vec<Marker> {
        let mut markers = BTreeMap::new();
        for (edit, planned) in self.arms.iter().enumerate() {
            let Some(statement) = planned.as_ref().and_then(|(_, arm)| arm.statement.clone())
            else {
                continue;
            };
            let number = MARKER_SITES.start.saturating_add(numbers[edit]);
            if MARKER_SITES.contains(&number) {
                let new = || Marker { statement: statement.clone(), number, edits: Vec::new() };
                markers.entry(statement.start).or_insert_with(new).edits.push(edit);
            }
        }
        markers.into_values().collect()
    }
}
