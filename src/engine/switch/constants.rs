//! The constants that are switched, and what the compiler's errors say about them.

use crate::cargo::{CompileError, Source};
use crate::plan::Candidate;
use nsmut_mutators::Edit;
use nsmut_mutators::syntax::Lines;
use nsmut_mutators::weave::Switch;
use nsmut_mutators::weave::constants::{self, Group};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

pub struct Constants<'a> {
    candidates: &'a [Candidate],
    /// The Rust files of the workspace's members.
    files: Vec<(PathBuf, String)>,
    groups: Vec<SwitchedGroup>,
}

struct SwitchedGroup {
    group: Group,
    site: u32,
    /// The candidate of each arm from 1 on.
    members: Vec<usize>,
    /// The files and lines that it changes.
    lines: BTreeSet<(PathBuf, usize)>,
    /// The bytes of each arm, as last shown to the compiler; empty if it was not.
    arms: Vec<(u32, Range<usize>)>,
}

/// What an error means for switched constants.
pub enum Objection {
    /// This mutant does not compile.
    Arm(usize),
    /// These cannot be switched after all.
    Group(Vec<usize>),
}

impl<'a> Constants<'a> {
    /// Of the mutants of `by_file`, those of constants get sites from `first_site` on.
    pub fn new(
        project: &Source,
        candidates: &'a [Candidate],
        by_file: &BTreeMap<PathBuf, Vec<usize>>,
        first_site: u32,
    ) -> Constants<'a> {
        let own = project.member_files().filter(|path| project.snapshot.resolve(path) == **path);
        let files: Vec<_> =
            own.filter_map(|path| Some((path.clone(), project.text(path)?))).collect();
        let placed = files.iter().enumerate().flat_map(|(file, (path, _))| {
            by_file.get(path).into_iter().flatten().map(move |&at| (file, at))
        });
        let (owners, edits): (Vec<_>, Vec<_>) = placed
            .filter_map(|(file, at)| Some((at, (file, &candidates[at].generated()?.edit))))
            .unzip();
        let texts: Vec<_> = files.iter().map(|(_, text)| text.as_str()).collect();
        let mut numbering = BTreeMap::new();
        let switched = |(group, site): (Group, u32)| {
            let mut lines = BTreeSet::new();
            for (file, bytes) in group
                .ranges()
                .map(|it| (group.file, it))
                .chain(group.uses.iter().map(|(file, it)| (*file, it)))
            {
                let numbering = numbering.entry(file).or_insert_with(|| Lines::new(texts[file]));
                lines.insert((files[file].0.clone(), numbering.line(bytes.start)));
            }
            SwitchedGroup {
                members: group.edits.iter().map(|&edit| owners[edit]).collect(),
                group,
                site,
                lines,
                arms: Vec::new(),
            }
        };
        let groups =
            constants::groups(&texts, &edits).into_iter().zip(first_site..).map(switched).collect();
        Constants { candidates, files, groups }
    }

    pub fn switches(&self) -> impl Iterator<Item = (usize, Switch)> {
        self.groups.iter().flat_map(|it| {
            (1..)
                .zip(&it.members)
                .map(|(arm, &at)| (at, Switch { site: it.site, arm, check_plain: false }))
        })
    }

    fn included(&self, it: &SwitchedGroup) -> PathBuf {
        self.files[it.group.file].0.with_file_name(format!(".nsmut-{}.rs", it.site))
    }

    /// The file with the kept arms of each group that has one. Only these groups are rewritten.
    pub fn weave(&mut self, is_kept: impl Fn(usize) -> bool) -> Vec<(PathBuf, Vec<u8>)> {
        let mut shown = Vec::new();
        for index in 0..self.groups.len() {
            let it = &self.groups[index];
            let kept = (1..).zip(&it.members).filter(|(_, at)| is_kept(**at));
            let kept: Vec<_> = kept
                .filter_map(|(arm, &at)| Some((arm, &self.candidates[at].generated()?.edit)))
                .collect();
            let (text, arms) = it.group.switch(&self.files[it.group.file].1, it.site, &kept);
            shown.extend((!kept.is_empty()).then(|| (self.included(it), text.into_bytes())));
            self.groups[index].arms = if kept.is_empty() { Vec::new() } else { arms };
        }
        shown
    }

    /// The text of a file with its constants as calls. `edits` of the file are made to fit.
    pub fn rewrite(&self, path: &Path, source: &str, edits: &mut [Edit]) -> String {
        let Ok(file) = self.files.binary_search_by_key(&path, |(path, _)| path) else {
            return source.into();
        };
        let mut changes = Vec::new();
        for it in self.groups.iter().filter(|it| !it.arms.is_empty()) {
            let own = it.group.rewrite(file, source, it.site, &format!(".nsmut-{}.rs", it.site));
            for edit in edits.iter_mut().filter(|_| !own.is_empty()) {
                edit.text = it.group.rewrite_copy(file, edit.range.start, &edit.text);
            }
            changes.extend(own);
        }
        constants::apply(source, changes, edits)
    }

    /// For an error in the file of a group.
    pub fn in_arms(&self, error: &CompileError) -> Option<Objection> {
        let places = || error.primary.iter().chain(&error.related);
        self.groups.iter().find_map(|it| {
            let included = self.included(it);
            let place = places().find(|place| place.file == included)?;
            Some(match it.arms.iter().find(|(_, bytes)| bytes.contains(&place.bytes.start)) {
                Some((arm, _)) if *arm > 0 => Objection::Arm(it.members[*arm as usize - 1]),
                _ => Objection::Group(it.members.clone()),
            })
        })
    }

    /// The mutants of the groups that have changed a line which `error` cites.
    pub fn near(&self, error: &CompileError) -> Vec<usize> {
        let places: Vec<_> = error
            .primary
            .iter()
            .chain(&error.related)
            .map(|place| (place.file.clone(), place.line))
            .collect();
        let is_cited = |it: &&SwitchedGroup| {
            !it.arms.is_empty() && places.iter().any(|place| it.lines.contains(place))
        };
        self.groups.iter().filter(is_cited).flat_map(|it| it.members.clone()).collect()
    }

    pub fn members(&self) -> BTreeSet<usize> {
        self.groups.iter().flat_map(|it| it.members.clone()).collect()
    }
}
