//! The switches of one file.

use super::constants::Constants;
use crate::plan::Candidate;
use nsmut_mutators::weave::{Loom, Switch, Woven};
use std::path::Path;

pub struct WovenFile {
    /// The candidate of each edit.
    pub members: Vec<usize>,
    first_site: u32,
    /// The text that the loom was made for.
    source: String,
    loom: Loom,
    /// As last shown to the compiler.
    pub woven: Woven,
}

impl WovenFile {
    pub fn new(members: Vec<usize>, first_site: u32) -> WovenFile {
        let loom = Loom::default();
        WovenFile {
            members,
            first_site,
            source: String::new(),
            woven: loom.weave(&|_| false),
            loom,
        }
    }

    /// Plans the switches, anew if the switched constants have changed the text.
    pub fn plan(&mut self, path: &Path, candidates: &[Candidate], constants: &Constants) {
        let edit = |&at: &usize| Some(candidates[at].generated()?.edit.clone());
        let mut edits: Vec<_> = self.members.iter().filter_map(edit).collect();
        let source = constants.rewrite(path, &candidates[self.members[0]].source, &mut edits);
        if source != self.source {
            (self.loom, self.source) = (Loom::new(&source, &edits, self.first_site), source);
        }
    }

    pub fn switches(&self) -> impl Iterator<Item = (usize, Option<Switch>)> {
        self.members.iter().enumerate().map(|(edit, &at)| (at, self.loom.switch(edit)))
    }

    pub fn weave(&mut self, is_kept: &(dyn Fn(usize) -> bool + Sync)) {
        self.woven = self.loom.weave(&|edit| is_kept(self.members[edit]));
    }
}
