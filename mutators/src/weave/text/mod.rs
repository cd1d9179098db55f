//! Writes woven text. Switches are only ever wrapped around the source, which stays as it is.

mod blame;

mod iterators;
mod observer;
mod switch;

pub use blame::Blame;

pub use observer::{OBSERVER, Observer};
pub use switch::{Kept, SO_FAR};

use super::plan::{Flow, Trust};
use super::values::Observed;
use std::cmp::Reverse;
use std::ops::Range;

/// The text for the compiler, and the way back from its errors.
#[derive(Default)]
pub struct Woven {
    pub text: String,
    /// What a recording of this text tells about some of the edits. Of two for one edit, the later says more.
    pub observed: Vec<(usize, Observed)>,
    /// The code of each observing arm, with the edits that it observes.
    observers: Vec<(Range<usize>, Vec<usize>)>,
    /// The code of each arm, in order.
    arms: Vec<(Range<usize>, usize, Trust)>,
    /// Functions and sites, each before those inside it.
    regions: Vec<Region>,
}

struct Region {
    range: Range<usize>,
    parent: Option<usize>,
    edits: Vec<usize>,
    /// In a function: the edits that may leave a variable unset, moved or borrowed.
    flow: Vec<(usize, Flow)>,
}

/// What is written before and after a range of the source.
#[derive(Default)]
pub struct Wrap {
    pub range: Range<usize>,
    pub before: Vec<Piece>,
    pub after: Vec<Piece>,
    pub edits: Vec<usize>,
    pub flow: Vec<(usize, Flow)>,
}

pub enum Piece {
    Glue(String),
    Arm { code: String, edit: usize, trust: Trust },
    Observer { code: String, edits: Vec<usize> },
}

impl Woven {
    /// The wraps must nest. Of two with one range, the earlier is the outer one.
    pub(super) fn new(source: &str, mut wraps: Vec<Wrap>) -> Woven {
        wraps.sort_by_key(|wrap| (wrap.range.start, Reverse(wrap.range.end)));
        let mut woven = Woven::default();
        let mut open: Vec<usize> = Vec::new();
        let mut copied = 0;
        let mut copy_to = |text: &mut String, end: usize| {
            text.push_str(&source[std::mem::replace(&mut copied, end)..end]);
        };
        for next in wraps.iter().map(Some).chain([None]) {
            let start = next.map_or(source.len(), |wrap| wrap.range.start);
            while let Some(index) = open.pop_if(|index| wraps[*index].range.end <= start) {
                copy_to(&mut woven.text, wraps[index].range.end);
                woven.write(&wraps[index].after);
                woven.regions[index].range.end = woven.text.len();
            }
            copy_to(&mut woven.text, start);
            let Some(Wrap { before, edits, flow, .. }) = next else { break };
            let (at, parent) = (woven.text.len(), open.last().copied());
            open.push(woven.regions.len());
            let (edits, flow) = (edits.clone(), flow.clone());
            woven.regions.push(Region { range: at..at, parent, edits, flow });
            woven.write(before);
        }
        woven
    }

    fn write(&mut self, pieces: &[Piece]) {
        for piece in pieces {
            let start = self.text.len();
            match *piece {
                Piece::Glue(ref glue) => self.text += glue,
                Piece::Arm { ref code, edit, trust } => {
                    self.text += code;
                    self.arms.push((start..self.text.len(), edit, trust));
                }
                Piece::Observer { ref code, ref edits } => {
                    self.text += code;
                    self.observers.push((start..self.text.len(), edits.clone()));
                }
            }
        }
    }
}
