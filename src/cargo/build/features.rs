//! Asks Cargo's resolver whether more packages would change a build.

use super::{BuildOptions, Builder};
use crate::cargo::feature_args;
use crate::sandbox::{Exit, View};
use crate::workers::Worker;
use anyhow::Result;
use std::collections::BTreeSet;

/// Each package with its features, after the one that depends on it. A package that is built for
/// the host and for the target may have other features in each role.
#[derive(Default)]
pub struct FeatureTree(BTreeSet<(String, String)>);

impl FeatureTree {
    /// Reads what `cargo tree --prefix=depth` prints, where each package starts with a space.
    fn parse(text: &str) -> FeatureTree {
        let (mut edges, mut above) = (BTreeSet::new(), Vec::<&str>::new());
        for (depth, package) in text.lines().filter_map(|line| line.split_once(' ')) {
            let (Ok(depth), package) = (depth.parse(), package.trim_end_matches(" (*)")) else {
                continue;
            };
            above.truncate(depth);
            edges.insert((above.last().copied().unwrap_or_default().into(), package.into()));
            above.push(package);
        }
        FeatureTree(edges)
    }

    /// Whether `larger` builds all of this, and in the same way.
    pub fn is_kept_by(&self, larger: &FeatureTree) -> bool {
        self.0.is_subset(&larger.0)
    }
}

impl Builder {
    /// That of `cargo test` for these packages, if Cargo can resolve them together.
    pub fn feature_tree(
        &self,
        worker: &mut Worker,
        packages: &BTreeSet<String>,
    ) -> Result<Option<FeatureTree>> {
        let (options, source) = (&self.command.options, &self.source);
        let mut tree = self.cargo([
            "tree",
            "--color=never",
            "--edges=normal,build,dev",
            "--prefix=depth",
            "--format= {p} [{f}]",
        ]);
        let members = source.workspace.members.iter().filter(|it| packages.contains(&it.name));
        tree.push(members.map(|member| format!("--package={}", member.id)));
        tree.push(feature_args(options));
        tree.push(self.settings());
        tree.push(options.cargo_arg.iter().filter(|it| it.starts_with("--target=")));
        let view = View::new(source.snapshot.mounts(None));
        let outcome = self.run(worker, &view, tree, BuildOptions::default())?;
        Ok((outcome.exit == Exit::Code(0)).then(|| FeatureTree::parse(&outcome.stdout)))
    }
}

#[test]
fn a_feature_counts_in_the_role_in_which_it_is_added() {
    let alone = FeatureTree::parse("0 a []\n1 dep []\n1 macro []\n2 dep []\n");
    let with = |app| FeatureTree::parse(&format!("0 app []\n1 a []\n{app}\n\n0 a [] (*)\n"));
    assert!(alone.is_kept_by(&with("2 dep []\n2 macro []\n3 dep [] (*)\n1 other [x]")));
    assert!(!alone.is_kept_by(&with("2 dep [x]\n2 macro []\n3 dep []")));
}
