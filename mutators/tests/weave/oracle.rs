//! Builds modules once woven and once with every plain patch, and compares what they log.

use crate::rustc::{Error, Rustc};
use nsmut_mutators::weave::{Blame, OBSERVER, Weaver, Woven, const_fns, remove_const};
use nsmut_mutators::{Edit, syntax};
use std::collections::{BTreeMap, BTreeSet};

/// A module, and one of its edits or none.
type Key = (usize, Option<usize>);

/// In place of an edit: the run that takes every observing arm.
const OBSERVED: Option<usize> = Some(usize::MAX);

struct Module<'a> {
    source: &'a str,
    edits: Vec<Edit>,
    names: Vec<String>,
    weaver: Weaver,
}

pub struct Comparison {
    /// The mutants that ran both ways.
    pub compared: usize,
    /// The mutants that compile, but that the woven program cannot run.
    pub rebuilt: Vec<String>,
}

/// Each source is a module with a `pub fn run(a: i32, b: i32)`, which is left as it is if it comes
/// after `// The driver.`
pub fn compare(sources: &[&str], set: &str, edition: &'static str) -> Comparison {
    crate::with_stack(|| {
        let modules: Vec<_> = sources.iter().map(|source| Module::new(source, set)).collect();
        let rustc = Rustc::new(edition);
        let plain = run_plain(&modules, &rustc);
        let (woven, certain) = run_woven(&modules, &rustc);
        let mut result = Comparison { compared: 0, rebuilt: Vec::new() };
        for (index, module) in modules.iter().enumerate() {
            let (original, source) = ((index, None), module.source);
            assert_eq!(woven[&original], plain[&original], "with no mutant:\n{source}");
            assert_eq!(woven[&(index, OBSERVED)], plain[&original], "while observed:\n{source}");
            for (edit, name) in module.names.iter().enumerate() {
                let key = (index, Some(edit));
                let checked = module.weaver.switch(edit).is_some_and(|switch| switch.check_plain);
                match (woven.get(&key), plain.get(&key)) {
                    (Some(woven), Some(plain)) => {
                        assert_eq!(woven, plain, "{name}:\n{source}");
                        result.compared += 1;
                    }
                    (Some(_), None) => assert!(checked, "only woven compiles: {name}:\n{source}"),
                    (None, Some(_)) => {
                        assert!(!certain.contains(&key), "wrongly certain: {name}:\n{source}");
                        result.rebuilt.push(name.clone());
                    }
                    (None, None) => {}
                }
            }
        }
        result
    })
}

impl<'a> Module<'a> {
    fn new(source: &'a str, set: &str) -> Module<'a> {
        let driver = source.find("// The driver.").unwrap_or(source.len());
        let mut mutations = crate::mutations(source, set);
        mutations.retain(|mutation| mutation.edit.range.start < driver);
        let (edits, names): (Vec<_>, _) =
            mutations.into_iter().map(|mutation| (mutation.edit, mutation.description)).unzip();
        Module { source, weaver: crate::weaver(source, &edits), edits, names }
    }
}

/// A program of modules, with the offset of each.
struct Program<K> {
    text: String,
    starts: BTreeMap<usize, K>,
    calls: String,
    keys: Vec<Key>,
}

impl<K: Copy> Program<K> {
    fn new() -> Program<K> {
        let text = include_str!("prelude.rs.txt").to_owned();
        Program { text, starts: BTreeMap::new(), calls: String::new(), keys: Vec::new() }
    }

    fn module(&mut self, key: K, source: &str) {
        self.text += &format!("mod m{} {{ use crate::*; ", self.starts.len() + 1);
        self.starts.insert(self.text.len(), key);
        self.text += &format!("{source}\n}}\n");
    }

    /// Runs the last module with a switch set.
    fn call(&mut self, key: Key, site: u32, arm: u32) {
        let (name, module) = (self.keys.len(), self.starts.len());
        self.calls += &format!("(\"{name}\", {site}, {arm}, m{module}::run),");
        self.keys.push(key);
    }

    /// The log of each call, or each error with its module and its span in there.
    fn run(&self, rustc: &Rustc) -> Result<BTreeMap<Key, String>, Vec<(K, Error)>> {
        let main = "fn main() { std::panic::set_hook(Box::new(|_| {})); \
                    for &(name, site, arm, run) in CALLS { __nsmut::choose(site, arm); trace(name, run) } }";
        let Program { text, calls, .. } = self;
        let table = format!("const CALLS: &[(&str, u32, u32, fn(i32, i32))] = &[{calls}];");
        let errors = rustc.build(&format!("{text}{table}{main}"));
        if errors.is_empty() {
            let output = rustc.run();
            let logs = output.lines().map(|line| line.split_once(' ').unwrap().1.to_owned());
            return Ok(self.keys.iter().copied().zip(logs).collect());
        }
        let locate = |error: Error| {
            let (start, key) = self.starts.range(..=error.span.start).next_back().unwrap();
            (*key, Error { span: error.span.start - start..error.span.end - start, ..error })
        };
        Err(errors.into_iter().map(locate).collect())
    }
}

fn run_plain(modules: &[Module], rustc: &Rustc) -> BTreeMap<Key, String> {
    let mut texts = BTreeMap::new();
    for (index, module) in modules.iter().enumerate() {
        texts.insert((index, None), module.source.to_owned());
        let patched = module.edits.iter().map(|edit| edit.apply(module.source)).enumerate();
        let parsing = patched.filter(|(_, text)| syntax::parse(text).is_ok());
        texts.extend(parsing.map(|(edit, text)| ((index, Some(edit)), text)));
    }
    loop {
        let mut program = Program::new();
        for (&key, text) in &texts {
            program.module(key, text);
            program.call(key, 0, 0);
        }
        match program.run(rustc) {
            Ok(logs) => return logs,
            Err(errors) => errors.iter().for_each(|(key, error)| {
                assert!(key.1.is_some(), "{}:\n{}", error.message, modules[key.0].source);
                texts.remove(key);
            }),
        }
    }
}

/// The logs, and the edits that were blamed with certainty.
fn run_woven(modules: &[Module], rustc: &Rustc) -> (BTreeMap<Key, String>, BTreeSet<Key>) {
    let (mut dropped, mut certain) = (BTreeSet::new(), BTreeSet::new());
    loop {
        let mut program = Program::new();
        let mut texts: Vec<Woven> = Vec::new();
        for (index, module) in modules.iter().enumerate() {
            let keep = |edit| !dropped.contains(&(index, Some(edit)));
            texts.push(module.weaver.weave_observing(&keep, &|_| true));
            remove_const(&mut texts[index].text, &const_fns(module.source));
            assert_eq!(texts[index].text.lines().count(), module.source.lines().count());
            program.module(index, &texts[index].text);
            program.call((index, None), 0, 0);
            program.call((index, OBSERVED), u32::MAX, OBSERVER);
            for edit in (0..module.edits.len()).filter(|&edit| keep(edit)) {
                let Some(switch) = module.weaver.switch(edit) else { continue };
                program.call((index, Some(edit)), switch.site, switch.arm);
            }
        }
        let errors = match program.run(rustc) {
            Ok(logs) => return (logs, certain),
            Err(errors) => errors,
        };
        for (index, error) in errors {
            match texts[index].blame(error.code.as_deref(), error.span.clone()) {
                Blame::Arm { edit, certain: sure } => {
                    dropped.insert((index, Some(edit)));
                    certain.extend(sure.then_some((index, Some(edit))));
                }
                Blame::Near(edits) => dropped.extend(edits.iter().map(|&edit| (index, Some(edit)))),
                Blame::Observer(_) | Blame::Nothing => panic!("{error:?}:\n{}", texts[index].text),
            }
        }
    }
}
