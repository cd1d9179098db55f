//! Which features would compile a mutant that no build has compiled. This is only advice.

use crate::plan::Candidate;
use crate::project::Project;
use cargo_platform::{Cfg, CfgExpr};
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Every choice among this many features is tried.
const MOST_FEATURES: usize = 10;

pub struct NeededFeatures {
    project: Arc<Project>,
    of_target: OnceCell<Vec<Cfg>>,
}

impl NeededFeatures {
    pub fn new(project: Arc<Project>) -> NeededFeatures {
        NeededFeatures { project, of_target: OnceCell::new() }
    }

    /// Such as "with the feature `a`". `None` if features alone would not do.
    pub fn of(&self, candidate: &Candidate) -> Option<String> {
        let Project { toolchain, workspace, target, .. } = &*self.project;
        let path = workspace.root.join(&candidate.mutant.file);
        let roots = workspace.owner(&path)?.targets.iter().filter(|it| it.src_path == path);
        let required = roots.flat_map(|it| &it.required_features);
        let mut conditions = candidate.generated()?.conditions.clone();
        conditions.extend(required.map(|name| format!("feature = {name:?}")));
        let cfgs = || toolchain.cfgs(target).lines().filter_map(|it| it.parse().ok()).collect();
        needed(&conditions, self.of_target.get_or_init(cfgs))
    }
}

fn needed(conditions: &[String], of_target: &[Cfg]) -> Option<String> {
    let all = conditions.iter().map(|it| it.replace('\n', " ").parse().ok()).collect::<Option<_>>();
    let (all, mut names) = (CfgExpr::All(all?), BTreeSet::new());
    features_in(&all, &mut names);
    let names: Vec<_> = names.into_iter().take(MOST_FEATURES).collect();
    let among = |bits: u32| names.iter().enumerate().filter(move |(at, _)| bits >> at & 1 == 1);
    let holds = |bits| {
        let on = among(bits).filter_map(|(_, name)| format!("feature = {name:?}").parse().ok());
        all.matches(&Vec::from_iter(on.chain(of_target.iter().cloned())))
    };
    let on = (0..1 << names.len()).filter(|&bits| holds(bits)).min_by_key(|it| it.count_ones())?;
    let off = (0..names.len()).map(|at| 1 << at).filter(|bit| !holds(on | bit)).sum();
    let phrase = |(word, bits): (&str, u32)| {
        let names = Vec::from_iter(among(bits).map(|(_, name)| format!("`{name}`")));
        let noun = if names.len() > 1 { "features" } else { "feature" };
        (bits != 0).then(|| format!("{word} the {noun} {}", names.join(", ")))
    };
    let phrases = Vec::from_iter([("with", on), ("without", off)].into_iter().filter_map(phrase));
    Some(phrases.join(" and ")).filter(|text| !text.is_empty())
}

fn features_in(condition: &CfgExpr, names: &mut BTreeSet<String>) {
    match condition {
        CfgExpr::Value(Cfg::KeyPair(key, name)) if key.as_str() == "feature" => {
            names.insert(name.clone());
        }
        CfgExpr::Not(inner) => features_in(inner, names),
        CfgExpr::All(all) | CfgExpr::Any(all) => all.iter().for_each(|it| features_in(it, names)),
        _ => {}
    }
}

#[test]
fn the_fewest_features_are_named_and_none_where_the_target_is_wrong() {
    let needed = |all: &[&str]| {
        let all = Vec::from_iter(all.iter().map(|it| it.replace('\'', "\"")));
        needed(&all, &["unix".parse().unwrap()]).unwrap_or_default()
    };
    assert_eq!(needed(&["any(feature = 'a', feature = 'b')", "unix"]), "with the feature `a`");
    assert_eq!(
        needed(&["all(feature = 'a', not(feature = 'c'))", "feature = 'b'"]),
        "with the features `a`, `b` and without the feature `c`"
    );
    assert_eq!([needed(&["feature = 'a'", "windows"]), needed(&[])], ["", ""]);
}
