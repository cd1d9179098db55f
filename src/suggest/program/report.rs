//! Runs what was found once more, each time in a new process as a test would be, and prints it.
//!
//! ```text
//! test COST KILLED,… ENDED,… VALUE TREE
//! fault PLACE MESSAGE TREE
//! reached MUTANT,…
//! ```

use crate::probe::probe;
use crate::process::{Ending, isolated, shared};
use crate::run::{Outcome, run};
use crate::search::{STEPS, Search};
use crate::tree::{Tree, Word};

/// A run that takes this many branches, on an input that is small, does not end.
const ENDLESS: u64 = 30_000_000;

impl Search {
    pub fn report(&self) {
        let (mutants, faults) = self.known.goals.split_at(self.plan.mutants.len());
        let mut trees: Vec<&Tree> = Vec::new();
        for (_, tree) in mutants.iter().flat_map(|it| &it.best) {
            if !trees.contains(&tree) {
                trees.push(tree);
                self.report_test(tree);
            }
        }
        for (_, tree) in faults.iter().flat_map(|it| &it.best) {
            let (log, ending) = isolated(self.plan.filter, || {
                if let Outcome::Panic(place, message) =
                    run(self.plan, &self.code, tree, None, 10 * ENDLESS)
                {
                    shared().log.add(format_args!("{} {}", Word(&place), Word(&message)));
                }
            });
            match ending {
                Ending::Done if !log.is_empty() => println!("fault {log} {tree}"),
                Ending::Endless => println!("fault {0} {0} {tree}", Word("")),
                _ => {}
            }
        }
        let reached = (0..mutants.len()).filter(|&it| !mutants[it].inputs.is_empty());
        println!("reached {}", list(reached));
    }

    fn report_test(&self, tree: &Tree) -> Option<()> {
        let (plan, code) = (self.plan, &self.code);
        let (log, _) = isolated(plan.filter, || {
            let (first, reached) = (run(plan, code, tree, None, STEPS), probe().reached());
            let is_steady = (0..32).all(|_| run(plan, code, tree, None, STEPS) == first);
            if let (Outcome::Value(value), true) = (first, is_steady) {
                shared().log.add(format_args!("{} {value}", list(reached)));
            }
        });
        let (reached, value) = log.split_once(' ')?;
        let (mut killed, mut ended) = (Vec::new(), Vec::new());
        for mutant in reached.split(',').flat_map(str::parse::<usize>) {
            // A hang takes long to confirm, and matters only where nothing better is known.
            let is_needed = matches!(&self.known.goals[mutant].best, Some(best) if best.1 == *tree);
            let (log, ending) = isolated(plan.filter, || {
                let outcome =
                    run(plan, code, tree, Some(mutant), if is_needed { ENDLESS } else { STEPS });
                shared().log.add(Outcome::Value(value.into()).differs(&outcome));
            });
            match ending {
                Ending::Done if log == "true" => killed.push(mutant),
                Ending::Endless | Ending::Crashed if is_needed => ended.push(mutant),
                _ => {}
            }
        }
        println!(
            "test {} {} {} {} {tree}",
            plan.test_cost(tree, value),
            list(killed),
            list(ended),
            Word(value)
        );
        Some(())
    }
}

fn list(numbers: impl IntoIterator<Item = usize>) -> String {
    numbers.into_iter().map(|it| format!("{it},")).collect()
}
