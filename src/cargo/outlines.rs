//! The outlines of a workspace's Rust files, and the site of each function's probe.

use super::Source;
use crate::board::{FIRST_PROBE, SITES};
use cargo_metadata::Target;
use nsmut_mutators::outline::{Digests, Function, Outline, Surroundings};
use nsmut_mutators::syntax::{STACK_BYTES, forget_spans};
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// How many numbers a function tries before it shares one.
const TRIES: usize = 8;

#[derive(Default)]
pub struct Outlines {
    pub files: BTreeMap<PathBuf, OutlinedFile>,
    /// The functions behind each probe. If several share one, all count as entered.
    probes: HashMap<u32, Vec<(PathBuf, usize)>>,
}

pub struct OutlinedFile {
    pub digests: Digests,
    pub includes_source: bool,
    /// One for each function.
    pub sites: Vec<u32>,
}

impl Outlines {
    pub fn of(source: &Source) -> Outlines {
        let outline = |path: &PathBuf| {
            let member = source.workspace.owner(path)?;
            let mut folders = path.ancestors().skip(1).take_while(|it| *it != member.dir);
            let is_of_other_package =
                folders.any(|it| source.text(&it.join("Cargo.toml")).is_some());
            if is_of_other_package || source.snapshot.resolve(path) != *path {
                return None;
            }
            let outline = Outline::of(&source.text(path)?);
            forget_spans();
            let mut outline = outline?;
            let is_near =
                |it: &Target| it.src_path.parent().is_some_and(|folder| path.starts_with(folder));
            let (tests, others): (Vec<_>, Vec<_>) = member
                .targets
                .iter()
                .filter(|it| !it.is_custom_build() && is_near(it))
                .partition(|it| it.is_test());
            outline.is_test_code = !tests.is_empty() && others.is_empty();
            Some((path.clone(), outline))
        };
        let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
        let (pool, files) =
            (pool.expect("discovery has started the same threads"), source.snapshot.rust_files());
        let outlines: Vec<_> = pool.install(|| files.par_iter().filter_map(outline).collect());
        let around = Surroundings::of(outlines.iter().map(|(_, it)| it));
        let digests: Vec<_> = outlines.par_iter().map(|(_, it)| around.digests(it)).collect();
        let mut all = Outlines::default();
        for ((path, outline), digests) in outlines.into_iter().zip(digests) {
            let mut number = |(at, function): (usize, &Function)| {
                let mut tries = numbers_for(&path, &function.key, FIRST_PROBE..SITES).take(TRIES);
                let free = tries.clone().find(|site| !all.probes.contains_key(site));
                let site = free.or(tries.next()).expect("there are sites");
                all.probes.entry(site).or_default().push((path.clone(), at));
                site
            };
            let sites = digests.functions.iter().enumerate().map(&mut number).collect();
            let includes_source = outline.includes_source;
            all.files.insert(path, OutlinedFile { digests, includes_source, sites });
        }
        all
    }

    pub fn entered(&self, site: u32) -> impl Iterator<Item = (&Path, &Function)> {
        let functions = self.probes.get(&site).into_iter().flatten();
        functions.map(|(path, at)| (path.as_path(), &self.files[path].digests.functions[*at]))
    }

    pub fn function(&self, path: &Path, key: &str) -> Option<&Function> {
        self.files.get(path)?.digests.functions.iter().find(|it| it.key == key)
    }

    /// The function with a probe whose body holds these bytes.
    pub fn around(&self, path: &Path, bytes: &Range<usize>) -> Option<&Function> {
        let functions = &self.files.get(path)?.digests.functions;
        let at = functions.partition_point(|it| it.bytes.start <= bytes.start).checked_sub(1)?;
        Some(&functions[at]).filter(|it| bytes.end <= it.bytes.end)
    }
}

/// All of `sites`, from one that depends only on a function's name. So an edit elsewhere does not
/// change the numbers in its woven text, and the build stays incremental.
pub fn numbers_for(
    path: &Path,
    key: &str,
    sites: Range<u32>,
) -> impl Iterator<Item = u32> + Clone + use<> {
    let mut hasher = blake3::Hasher::new();
    let hash = hasher.update(path.as_os_str().as_encoded_bytes()).update(key.as_bytes()).finalize();
    let [a, b, c, d, ..] = *hash.as_bytes();
    let first = sites.start + u32::from_le_bytes([a, b, c, d]) % sites.len() as u32;
    (first..sites.end).chain(sites.start..first)
}
