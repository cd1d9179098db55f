//! The switches of one file.

use super::constants::Constants;
use crate::plan::Candidate;
use nsmut_mutators::weave::{Switch, Weaver, Woven};
use std::path::Path;

pub struct WovenFile {
    /// The candidate of each edit.
    pub members: Vec<usize>,
    first_site: u32,
    /// The text that the weaver was made for.
    source: String,
    weaver: Weaver,
    /// As last shown to the compiler.
    pub woven: Woven,
}

impl WovenFile {
    pub fn new(members: Vec<usize>, first_site: u32) -> WovenFile {
        let weaver = Weaver::default();
        WovenFile {
            members,
            first_site,
            source: String::new(),
            woven: weaver.weave(&|_| false),
            weaver,
        }
    }

    /// Plans the switches, anew if the switched constants have changed the text.
    pub fn plan(&mut self, path: &Path, candidates: &[Candidate], constants: &Constants) {
        let edit = |&at: &usize| Some(candidates[at].generated()?.edit.clone());
        let mut edits: Vec<_> = self.members.iter().filter_map(edit).collect();
        let source = constants.rewrite(path, &candidates[self.members[0]].source, &mut edits);
        if source != self.source {
            let numbers = Vec::from_iter((self.first_site..).take(edits.len()));
            (self.weaver, self.source) = (Weaver::new(&source, &edits, &numbers), source);
        }
    }

    pub fn switches(&self) -> impl Iterator<Item = (usize, Option<Switch>)> {
        self.members.iter().enumerate().map(|(edit, &at)| (at, self.weaver.switch(edit)))
    }

    pub fn weave(&mut self, is_kept: &(dyn Fn(usize) -> bool + Sync)) {
        self.woven = self.weaver.weave(&|edit| is_kept(self.members[edit]));
    }
}
