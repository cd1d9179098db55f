//! The resolved dependencies.

use cargo_metadata::{DependencyKind, Metadata, Target};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// The members whose code runs during a build.
    pub at_build_time: BTreeSet<String>,
    /// The names of packages from a registry or git, and of their libraries. These never change.
    pub fixed: BTreeSet<String>,
    /// For each member, itself and the members that its tests are built with, through any package.
    pub members_used: BTreeMap<String, BTreeSet<String>>,
}

impl Graph {
    pub fn of(metadata: &Metadata) -> Graph {
        let nodes = metadata.resolve.iter().flat_map(|resolve| &resolve.nodes);
        let edges: BTreeMap<_, _> = nodes.map(|node| (&node.id, &node.deps)).collect();
        let of_kind = |id, kind: DependencyKind| {
            let all = edges.get(id).copied().into_iter().flatten();
            all.filter(move |dep| dep.dep_kinds.iter().any(|it| it.kind == kind))
                .map(|dep| &dep.pkg)
        };
        let macros =
            metadata.packages.iter().filter(|it| it.targets.iter().any(Target::is_proc_macro));
        let mut pending: Vec<_> = macros.map(|package| &package.id).collect();
        pending.extend(edges.keys().flat_map(|id| of_kind(*id, DependencyKind::Build)));
        let members = metadata.workspace_packages();
        let members_from = |mut pending: Vec<_>| {
            let mut reached = BTreeSet::new();
            while let Some(id) = pending.pop() {
                if reached.insert(id) {
                    pending.extend(
                        of_kind(id, DependencyKind::Normal)
                            .chain(of_kind(id, DependencyKind::Build)),
                    );
                }
            }
            members
                .iter()
                .filter(|it| reached.contains(&it.id))
                .map(|it| it.name.to_string())
                .collect()
        };
        let members_used = members.iter().map(|it| {
            let direct = of_kind(&it.id, DependencyKind::Development).chain([&it.id]);
            (it.name.to_string(), members_from(direct.collect()))
        });
        let fixed = metadata.packages.iter().filter(|package| package.source.is_some());
        let names = fixed.flat_map(|package| {
            let libraries = package
                .targets
                .iter()
                .filter(|it| it.is_lib() || it.is_rlib() || it.is_proc_macro());
            libraries.map(|target| target.name.replace('-', "_")).chain([package.name.to_string()])
        });
        Graph {
            at_build_time: members_from(pending),
            members_used: members_used.collect(),
            fixed: names.collect(),
        }
    }
}
