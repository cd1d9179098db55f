//! Weaves many edits of one file into one text, in which a run-time switch chooses among them.
//!
//! The woven text calls `__nsmut::on(SITE)`, a safe `fn(u32) -> u32` of a crate passed with
//! `--extern`. It returns 0 for the original code, or the number of the arm to run.
//!
//! `tree` reduces the syntax to what matters here, `plan` finds each edit's site, and `text` writes
//! the switches and reads errors back.
//!
//! The weaver sees no types, so it takes any value for one with a destructor, and any call for one
//! that is generic, unless the file shows otherwise. The source keeps its lines but not its
//! columns, and an arm stands on the last line of its site.

mod const_fns;
pub mod constants;
mod flatten;
mod mark;
mod plan;
#[cfg(test)]
mod tests;
mod text;
mod tree;

pub use const_fns::{ConstFn, const_fns};
pub use mark::mark;
pub use text::{Blame, Woven};

use crate::{Edit, syntax};
use plan::{Arm, Planner, Site};
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use text::{Kept, Wrap};

/// How much the compiler's word on a woven arm says about the plain patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Switch {
    /// The argument of `on`.
    pub site: u32,
    /// What `on` must return to choose this edit; at least 1.
    pub arm: u32,
    /// The arm may compile where the plain patch does not, so the patch needs its own check.
    pub check_plain: bool,
}

/// The plan for one file: which edits a switch can express, and where.
#[derive(Default)]
pub struct Loom {
    source: String,
    first_site: u32,
    /// Each site with its edits.
    sites: Vec<(Site, Vec<usize>)>,
    arms: Vec<Option<(Switch, Arm)>>,
    chains: HashMap<Site, Vec<Range<usize>>>,
    functions: Vec<tree::Function>,
}

impl Loom {
    /// Plans `edits`, numbering sites from `first_site`; there are at most as many sites as edits.
    pub fn new(source: &str, edits: &[Edit], first_site: u32) -> Loom {
        let mut loom = Loom { source: source.to_owned(), first_site, ..Loom::default() };
        let Ok(parsed) = syntax::parse(source) else { return loom };
        let mut planner = Planner::new(source, &parsed);
        let mut indexes = HashMap::new();
        for (edit, planned) in edits.iter().map(|edit| planner.plan(edit)).enumerate() {
            loom.arms.push(planned.map(|(site, arm)| {
                let index = *indexes.entry(site.clone()).or_insert_with(|| {
                    loom.sites.push((site, Vec::new()));
                    loom.sites.len() - 1
                });
                let edits = &mut loom.sites[index].1;
                edits.push(edit);
                let (site, check_plain) = (first_site + index as u32, arm.check_plain);
                (Switch { site, arm: edits.len() as u32, check_plain }, arm)
            }));
        }
        Loom { chains: planner.chains, functions: planner.tree.functions, ..loom }
    }

    /// The switch of an edit, or `None` if only a rebuild can judge it.
    pub fn switch(&self, edit: usize) -> Option<Switch> {
        self.arms.get(edit)?.as_ref().map(|(switch, _)| *switch)
    }

    /// Weaves the edits for which `keep` holds. Numbers do not depend on `keep`. Every line of the
    /// source keeps its number, and with nothing kept the text is the source. A `const fn` with a
    /// switch loses its `const`.
    pub fn weave(&self, keep: &dyn Fn(usize) -> bool) -> Woven {
        let mut source = self.source.clone();
        let mut wraps = Vec::new();
        for (index, arms) in self.arms_by_function(keep) {
            let function = &self.functions[index];
            if let Some(token) = &function.const_token {
                source.replace_range(token.clone(), &" ".repeat(token.len()));
            }
            let flow =
                arms.iter().filter_map(|kept| Some((kept.0, kept.2.flow.clone()?))).collect();
            wraps.push(Wrap { flow, ..Wrap::around(&function.range, &arms) });
        }
        // Without the prelude, only `extern crate` finds a crate in every edition.
        let bare = source.contains("no_implicit_prelude");
        let mut sites: Vec<_> = self.sites.iter().zip(self.first_site..).collect();
        sites.sort_by_key(|((site, _), _)| site.form);
        for ((site, edits), number) in sites {
            let arms = self.kept(edits, keep);
            if arms.is_empty() {
                continue;
            }
            let call = format!("__nsmut::on({number})");
            let on = if bare { format!("({{ extern crate __nsmut; {call} }})") } else { call };
            wraps.push(Wrap::switch(site, &on, &arms));
            wraps.extend(self.chains.get(site).into_iter().flat_map(|at| Wrap::steps(at, &arms)));
        }
        Woven::new(&source, wraps)
    }

    fn kept(&self, edits: &[usize], keep: &dyn Fn(usize) -> bool) -> Vec<Kept<'_>> {
        let arm = |&edit: &usize| self.arms[edit].as_ref().map(|(at, arm)| (edit, at.arm, arm));
        edits.iter().filter(|&&edit| keep(edit)).filter_map(arm).collect()
    }

    fn arms_by_function(&self, keep: &dyn Fn(usize) -> bool) -> BTreeMap<usize, Vec<Kept<'_>>> {
        let mut functions = BTreeMap::<_, Vec<_>>::new();
        for (site, edits) in &self.sites {
            for kept in self.kept(edits, keep) {
                functions.entry(site.function).or_default().push(kept);
            }
        }
        functions
    }
}
