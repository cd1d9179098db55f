//! The target that tests are built for, and how they are run there.

use super::{Config, program, variable_of, words};
use crate::cargo::Toolchain;
use crate::model::Stop;
use cargo_platform::{Cfg, Platform};
use std::collections::BTreeSet;

impl Config {
    /// The triple that tests are built for.
    pub fn target(&self, toolchain: &Toolchain, cargo_args: &[String]) -> Result<String, Stop> {
        let flags = cargo_args.iter().filter_map(|it| it.strip_prefix("--target="));
        let mut targets: Vec<_> = flags.map(String::from).collect();
        if targets.is_empty() {
            targets.extend(self.get(&["build", "target"]).iter().flat_map(|it| words(&it.1)));
        }
        let named = |it: String| if it == "host-tuple" { toolchain.host.clone() } else { it };
        let mut targets: BTreeSet<_> = targets.into_iter().map(named).collect();
        if targets.len() > 1 {
            let all = Vec::from_iter(targets).join(" and ");
            return Err(Stop::usage(format!("Cargo is set to build for {all}"))
                .help("a run tests one target; choose it with -C --target=TRIPLE"));
        }
        Ok(targets.pop_first().unwrap_or(toolchain.host.clone()))
    }

    /// The program, with its arguments, through which the project runs its tests.
    pub fn runner(&self, toolchain: &Toolchain, target: &str) -> Vec<String> {
        let by_cfg = || {
            let sections = self.values(&["target"]).filter_map(|(_, all)| all.as_table()).flatten();
            let mut keys = sections.filter(|(_, it)| it.get("runner").is_some()).peekable();
            let cfgs = keys.peek().map(|_| self.cfgs(toolchain, target))?;
            let fits = |key: &str| key.parse().is_ok_and(|it: Platform| it.matches(target, &cfgs));
            self.get(&["target", keys.find(|(key, _)| fits(key))?.0, "runner"])
        };
        let runner = self.get(&["target", target, "runner"]).or_else(by_cfg);
        let Some((base, runner)) = runner else { return Vec::new() };
        let mut line = words(&runner);
        line.iter_mut().take(1).for_each(|name| *name = program(base, name));
        line
    }

    /// What `cfg(…)` in a key is tested against: the target's own, and those that flags add.
    fn cfgs(&self, toolchain: &Toolchain, target: &str) -> Vec<Cfg> {
        let encoded = std::env::var("CARGO_ENCODED_RUSTFLAGS");
        let encoded = encoded.ok().map(|it| it.split('\x1f').map(String::from).collect());
        let flags: Vec<String> = encoded.unwrap_or_else(|| {
            let flags = self.variable("RUSTFLAGS");
            let flags = flags.or_else(|| self.get(&["target", target, "rustflags"]));
            flags.or_else(|| self.get(&["build", "rustflags"])).map_or(vec![], |it| words(&it.1))
        });
        let apart = flags.windows(2).filter(|pair| pair[0] == "--cfg").map(|pair| &*pair[1]);
        let added = apart.chain(flags.iter().filter_map(|it| it.strip_prefix("--cfg=")));
        toolchain.cfgs(target).lines().chain(added).filter_map(|it| it.parse().ok()).collect()
    }

    pub fn linker(&self, target: &str) -> Option<String> {
        let (base, value) = self.get(&["target", target, "linker"])?;
        Some(program(base, value.as_str()?))
    }

    pub fn runner_variable(target: &str) -> String {
        variable_of(&["target", target, "runner"])
    }
}

#[test]
fn a_cfg_runner_is_chosen_by_the_target_and_not_by_the_host() {
    let text = "[target.'cfg(unix)']\nrunner = 'here'\n\
                [target.'cfg(target_family = \"wasm\")']\nrunner = 'wasmtime run'\n\
                [target.x86_64-unknown-freebsd]\nrunner = ['named']";
    let (root, config) = super::tests::config(&[("config.toml", text)], &[]);
    let toolchain = Toolchain::of(root.path()).unwrap();
    let targets = ["wasm32-wasip1", "x86_64-unknown-netbsd", "x86_64-unknown-freebsd"];
    let runners = targets.map(|it| config.runner(&toolchain, it).join(" "));
    assert_eq!(runners, ["wasmtime run", "here", "named"]);
}
