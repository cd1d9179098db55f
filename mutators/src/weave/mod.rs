//! Weaves many edits of one file into one text, in which a run-time switch chooses among them.
//!
//! The woven text calls `__nsmut::on(SITE)`, a safe `fn(u32) -> u32` of a crate passed with
//! `--extern`. It returns 0 for the original code, or the number of the arm to run.
//!
//! `tree` reduces the syntax to what matters here, `plan` finds each edit's site, and `text` writes
//! the switches and reads errors back. `values` lets the baseline compare each edit with the original.
//!
//! The weaver sees no types, so it takes any value for one with a destructor, and any call for one
//! that is generic, unless the file shows otherwise. The source keeps its lines but not its
//! columns, and an arm stands on the last line of its site.

mod const_fns;
pub mod constants;
mod flatten;
mod includes;
mod markers;
mod observers;
mod plan;
#[cfg(test)]
mod tests;
mod text;
mod tree;
pub mod values;

pub use crate::mark::mark;
pub use const_fns::{ConstFn, const_fns, remove_const};
pub use includes::{PRISTINE_EXTENSION, divert_includes};
pub use markers::MARKER_SITES;
pub use text::{Blame, OBSERVER, Woven};

use crate::{Edit, syntax};
use plan::{Arm, Planner, Site};
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use text::{Kept, Wrap};
use values::Observed;

/// How to turn one edit on.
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
pub struct Weaver {
    source: String,
    sites: Vec<NumberedSite>,
    arms: Vec<Option<(Switch, Arm)>>,
    chains: HashMap<Site, Vec<Range<usize>>>,
    functions: Vec<tree::Function>,
    values: values::Plan,
    markers: Vec<markers::Marker>,
}

struct NumberedSite {
    site: Site,
    number: u32,
    edits: Vec<usize>,
}

impl Weaver {
    /// Plans `edits`. Each has one of `numbers`, and a site takes that of its first edit.
    pub fn new(source: &str, edits: &[Edit], numbers: &[u32]) -> Weaver {
        let mut weaver = Weaver { source: source.to_owned(), ..Weaver::default() };
        let Ok(parsed) = syntax::parse(source) else { return weaver };
        let mut planner = Planner::new(source, &parsed);
        let mut indexes = HashMap::new();
        for (edit, planned) in edits.iter().map(|edit| planner.plan(edit)).enumerate() {
            weaver.arms.push(planned.map(|(site, arm)| {
                let index = *indexes.entry(site.clone()).or_insert_with(|| {
                    weaver.sites.push(NumberedSite {
                        site,
                        number: numbers[edit],
                        edits: Vec::new(),
                    });
                    weaver.sites.len() - 1
                });
                let NumberedSite { number, edits, .. } = &mut weaver.sites[index];
                edits.push(edit);
                (
                    Switch { site: *number, arm: edits.len() as u32, check_plain: arm.check_plain },
                    arm,
                )
            }));
        }
        let (values, markers) = (weaver.plan_values(&planner), weaver.plan_markers(numbers));
        Weaver {
            chains: planner.chains,
            functions: planner.tree.functions,
            values,
            markers,
            ..weaver
        }
    }

    /// The switch of an edit, or `None` if only a rebuild can judge it.
    pub fn switch(&self, edit: usize) -> Option<Switch> {
        self.arms.get(edit)?.as_ref().map(|(switch, _)| *switch)
    }

    /// Weaves the edits for which `keep` holds. Numbers do not depend on `keep`. Every line of the
    /// source keeps its number, and with nothing kept the text is the source. A `const fn` with a
    /// switch compiles only after [`remove_const`].
    pub fn weave(&self, keep: &dyn Fn(usize) -> bool) -> Woven {
        self.weave_observing(keep, &|_| false)
    }

    /// As [`Weaver::weave`], with arms that observe the values of the edits for which `observe` holds.
    pub fn weave_observing(
        &self,
        keep: &dyn Fn(usize) -> bool,
        observe: &dyn Fn(usize) -> bool,
    ) -> Woven {
        let source = &self.source;
        let mut wraps = Vec::new();
        for (index, arms) in self.arms_by_function(keep) {
            let function = &self.functions[index];
            let flow =
                arms.iter().filter_map(|kept| Some((kept.0, kept.2.flow.clone()?))).collect();
            wraps.push(Wrap { flow, ..Wrap::around(&function.range, &arms) });
        }
        // Without the prelude, only `extern crate` finds a crate in every edition.
        let bare = source.contains("no_implicit_prelude");
        let observers = self.observers(keep, &|edit| !bare && keep(edit) && observe(edit));
        let markers = self.markers.iter().filter(|it| !bare && it.edits.iter().any(|&it| keep(it)));
        wraps.extend(markers.clone().map(|it| it.wrap()));
        let lines = syntax::Lines::new(source);
        let mut sites: Vec<_> = self.sites.iter().collect();
        sites.sort_by_key(|it| it.site.form);
        for NumberedSite { site, number, edits } in sites {
            let arms = self.kept(edits, keep);
            if arms.is_empty() {
                continue;
            }
            let observer = observers
                .get(number)
                .map(|it| it.arm(source, lines.line(site.range.start), markers.clone()));
            let function = if observer.is_some() { "on_or_observe" } else { "on" };
            let call = format!("__nsmut::{function}({number})");
            let on = if bare { format!("({{ extern crate __nsmut; {call} }})") } else { call };
            wraps.push(Wrap::switch(site, &on, &arms, observer));
            wraps.extend(self.chains.get(site).into_iter().flat_map(|at| Wrap::steps(at, &arms)));
        }
        let expressions = observers.into_values().flat_map(|it| it.expressions);
        let mutants = expressions.flat_map(|(_, mutants)| mutants);
        let literals = self.values.literals.iter().filter(|(edit, _)| keep(*edit)).cloned();
        let observed = mutants.map(|(edit, it)| (edit, Observed::Expression(it))).chain(literals);
        let marked =
            markers.flat_map(|it| it.edits.iter().map(|&edit| (edit, Observed::Marker(it.number))));
        let mut woven = Woven::new(source, wraps);
        woven.observed = marked.chain(observed).collect();
        woven
    }

    fn kept(&self, edits: &[usize], keep: &dyn Fn(usize) -> bool) -> Vec<Kept<'_>> {
        let arm = |&edit: &usize| self.arms[edit].as_ref().map(|(at, arm)| (edit, at.arm, arm));
        edits.iter().filter(|&&edit| keep(edit)).filter_map(arm).collect()
    }

    fn arms_by_function(&self, keep: &dyn Fn(usize) -> bool) -> BTreeMap<usize, Vec<Kept<'_>>> {
        let mut functions = BTreeMap::<_, Vec<_>>::new();
        for NumberedSite { site, edits, .. } in &self.sites {
            for kept in self.kept(edits, keep) {
                functions.entry(site.function).or_default().push(kept);
            }
        }
        functions
    }
}
