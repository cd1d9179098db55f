//! What the search has found. A child logs each finding as a line, from which its parent learns the same.

use crate::plan::Plan;
use crate::process::shared;
use crate::tree::{Tree, Word};

/// A test that fails by a hang or a crash is the last resort.
pub const CRASH_COST: u32 = 5000;
const MOST_BUGS: usize = 12;

pub struct Knowledge {
    /// The inputs that did something new.
    pub inputs: Vec<Input>,
    /// For each type, the values of it in those inputs, with their scopes.
    pub parts: Vec<Vec<(usize, Tree)>>,
    /// One for each mutant, and then one for each fault of the original.
    pub goals: Vec<Goal>,
    /// For each call, the inputs that hold it.
    pub inputs_with: Vec<Vec<usize>>,
    /// For each call, how often an input that held it ended its process without a mutant.
    pub strikes: Vec<u32>,
}

pub struct Input {
    pub tree: Tree,
    pub scope: usize,
    pub pairs: Vec<(u64, u64)>,
}

#[derive(Default)]
pub struct Goal {
    /// The inputs that reach the mutant.
    pub inputs: Vec<usize>,
    /// The simplest input that shows it, with its cost.
    pub best: Option<(u32, Tree)>,
    pub crashes: u32,
    /// Where the original panics; empty for a hang.
    pub place: String,
}

impl Goal {
    pub fn cost(&self) -> u32 {
        self.best.as_ref().map_or(u32::MAX, |it| it.0)
    }

    pub fn is_open(&self) -> bool {
        self.cost() >= CRASH_COST && self.crashes < 12
    }

    pub fn offer(&mut self, cost: u32, tree: Tree) {
        if cost < self.cost() {
            self.best = Some((cost, tree));
        }
    }
}

impl Knowledge {
    pub fn new(plan: &Plan) -> Knowledge {
        Knowledge {
            inputs: Vec::new(),
            parts: vec![Vec::new(); plan.check_costs.len()],
            goals: plan.mutants.iter().map(|_| Goal::default()).collect(),
            inputs_with: vec![Vec::new(); plan.calls.len()],
            strikes: vec![0; plan.calls.len()],
        }
    }

    pub fn keep(&mut self, plan: &Plan, tree: &Tree, reached: &[usize], pairs: &[(u64, u64)]) {
        let reached: String = reached.iter().map(|it| format!("{it},")).collect();
        let pairs = pairs.iter().filter(|it| it.0 != it.1);
        let pairs: String = pairs.map(|it| format!("{},{},", it.0, it.1)).collect();
        self.tell(plan, format!("input {reached} {pairs} {tree}"));
    }

    pub fn kills(&mut self, plan: &Plan, goal: usize, cost: u32, tree: &Tree) {
        self.tell(plan, format!("shows {goal} {cost} {tree}"));
    }

    pub fn fails(&mut self, plan: &Plan, place: &str, tree: &Tree) {
        let (faults, cost) = (&self.goals[plan.mutants.len()..], plan.cost_of(tree));
        let known = faults.iter().find(|it| it.place == place);
        if known.map_or(faults.len() < MOST_BUGS, |it| cost < it.cost()) && plan.scope_of(tree) == 0
        {
            self.tell(plan, format!("fault {} {cost} {tree}", Word(place)));
        }
    }

    fn tell(&mut self, plan: &Plan, line: String) {
        shared().log.add(format_args!("{line}\n"));
        self.learn(plan, &line);
    }

    /// `None` for a line that a crash has cut short.
    pub fn learn(&mut self, plan: &Plan, line: &str) -> Option<()> {
        let mut words = line.split(' ');
        let (kind, first, second) = (words.next()?, words.next()?, words.next()?);
        let tree = Tree::read(&mut words)?;
        match kind {
            "shows" => {
                self.goals.get_mut(first.parse::<usize>().ok()?)?.offer(second.parse().ok()?, tree)
            }
            "fault" => {
                let (place, faults) = (Word::read(first)?, plan.mutants.len()..self.goals.len());
                let at =
                    faults.clone().find(|&at| self.goals[at].place == place).unwrap_or(faults.end);
                self.goals.extend((at == faults.end).then(|| Goal { place, ..Goal::default() }));
                self.goals[at].offer(second.parse().ok()?, tree);
            }
            _ => {
                let numbers =
                    |list: &str| list.split(',').flat_map(str::parse).collect::<Vec<u64>>();
                for mutant in numbers(first) {
                    self.goals.get_mut(mutant as usize)?.inputs.push(self.inputs.len());
                }
                for node in tree.nodes() {
                    let call = &plan.calls[node.call];
                    self.inputs_with[node.call].push(self.inputs.len());
                    let parts = &mut self.parts[call.gives];
                    let is_known = parts.iter().rev().take(64).any(|it| it.1 == *node);
                    if call.builds && node.size() <= 24 && !is_known {
                        parts.push((plan.scope_of(node), node.clone()));
                    }
                }
                let pairs = numbers(second).chunks_exact(2).map(|it| (it[0], it[1])).collect();
                self.inputs.push(Input { scope: plan.scope_of(&tree), tree, pairs });
            }
        }
        Some(())
    }
}
