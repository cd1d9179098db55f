//! Makes each found input as simple as it can be.

use crate::edit::Editor;
use crate::knowledge::CRASH_COST;
use crate::plan::Form;
use crate::probe::probe;
use crate::process::{seconds, shared};
use crate::random::Random;
use crate::run::{Outcome, run};
use crate::search::{ROUND, STEPS, Search};
use crate::tree::{Literal, Tree};

/// How many edits in a row may bring nothing.
const PATIENCE: usize = 1500;

impl Search {
    pub fn shrink(&mut self, end: f64) {
        let count = self.known.goals.len();
        for goal in 0..count {
            let now = seconds();
            let (deadline, until) =
                (now + (end - now) / (count - goal).min(8) as f64, shared().work + 4 * ROUND);
            shared().cursor = 0;
            let goes_on = |until| shared().cursor < PATIENCE && shared().work < until;
            while self.known.goals[goal].best.is_some() && goes_on(until) && seconds() <= deadline {
                let pause = until.min(shared().work + ROUND);
                self.round(|search, random| {
                    while goes_on(pause) {
                        shared().cursor += 1;
                        search.shrink_once(random, goal);
                    }
                });
            }
        }
    }

    fn shrink_once(&mut self, random: &mut Random, goal: usize) -> Option<()> {
        let (plan, (best, old)) = (self.plan, self.known.goals[goal].best.clone()?);
        // What shows another mutant well may show this one.
        let tree = match self.known.goals.get(shared().cursor - 1).filter(|_| random.one_in(2)) {
            Some(other) => other.best.clone()?.1,
            None => self.editor(random, plan.scope_of(&old), &[]).simplify(old.clone())?,
        };
        let is_fault = goal >= plan.mutants.len();
        let least = if is_fault { plan.cost_of(&tree) } else { plan.test_cost(&tree, "") };
        if least >= best % CRASH_COST || tree == old {
            return None;
        }
        match run(plan, &self.code, &tree, None, STEPS) {
            Outcome::Value(value) if !is_fault && probe().reached().contains(&goal) => {
                let cost = plan.test_cost(&tree, &value);
                if cost < best
                    && self.tells_apart(&tree, &Outcome::Value(value), goal, probe().steps)
                {
                    self.known.kills(plan, goal, cost, &tree);
                }
            }
            Outcome::Panic(place, _) if place == self.known.goals[goal].place => {
                self.known.fails(plan, &place, &tree)
            }
            _ => {}
        }
        if self.known.goals[goal].cost() < best {
            shared().cursor = 0;
        }
        Some(())
    }
}

impl Editor<'_> {
    fn simplify(&mut self, mut tree: Tree) -> Option<Tree> {
        for _ in 0..1 + self.random.low(3) {
            let at = self.random.below(tree.size());
            match self.random.below(12) {
                0 | 1 => tree = self.reshape(tree)?,
                2 => tree = self.change(tree)?,
                // Equal parts of two texts often must stay equal.
                3 => {
                    let seed = self.random.next();
                    for at in 0..tree.size() {
                        let node = tree.node_mut(at);
                        if let Literal::Text(text) = &mut node.literal {
                            simplify_text(&mut Random(seed), text);
                        }
                    }
                }
                4 => {
                    let Literal::Text(text) = &tree.node_mut(at).literal else { continue };
                    let old = *self.random.pick(&text.chars().collect::<Vec<_>>())?;
                    let new = if self.random.one_in(3) {
                        String::new()
                    } else {
                        simple_char(self.random).into()
                    };
                    for at in 0..tree.size() {
                        if let Literal::Text(text) = &mut tree.node_mut(at).literal {
                            *text = text.replace(old, &new);
                        }
                    }
                }
                5 => {
                    let node = tree.node_mut(at);
                    node.call = self.alike(node.call, at == 0)?;
                }
                _ => self.simplify_node(tree.node_mut(at)),
            }
        }
        Some(tree)
    }

    fn simplify_node(&mut self, node: &mut Tree) {
        let form = self.plan.calls[node.call].form;
        match &mut node.literal {
            Literal::Text(text) => simplify_text(self.random, text),
            Literal::Integer(code) if form == Form::Char => {
                *code = simple_char(self.random) as i128
            }
            Literal::Integer(number) => {
                let unit = 10i128.pow(self.random.below(number.to_string().len()).min(30) as u32);
                let (small, digit) = (self.random.low(10) as i128, *number / unit % 10 * unit);
                let options = [
                    small,
                    *number / 2,
                    *number / 10,
                    *number - number.signum(),
                    *number - digit,
                    *number / unit * unit,
                    unit,
                    *number % unit,
                ];
                let Form::Integer(least, most) = form else { return };
                *number = self.random.any(options).clamp(least, most);
            }
            Literal::Float(number) => {
                *number = self.random.any([
                    0.0,
                    1.0,
                    2.0,
                    0.5,
                    number.round(),
                    (*number / 10.0).round(),
                    number.abs(),
                ]);
            }
            Literal::None if form == Form::List && !node.args.is_empty() => {
                let from = self.random.below(node.args.len());
                node.args.drain(from..from + 1 + self.random.low(node.args.len() - from));
            }
            Literal::None => {
                let below = node.nodes().into_iter().skip(1);
                let alike: Vec<_> =
                    below.filter(|it| self.type_of(it) == self.type_of(node)).collect();
                if let Some(&inner) = alike.get(self.random.low(alike.len())) {
                    *node = inner.clone();
                }
            }
        }
    }
}

fn simple_char(random: &mut Random) -> char {
    random.any(['a', 'a', 'b', 'c', 'd', '0', '0', '1', '2', ' ', 'é', 'à', 'ü', 'ö'])
}

fn simplify_text(random: &mut Random, text: &mut String) {
    let mut chars: Vec<char> = text.chars().collect();
    let from = random.below(chars.len());
    let count = if random.one_in(2) { 1 } else { 1 + random.low(chars.len() - from) };
    let new = match random.below(6) {
        0 => vec![simple_char(random); count],
        1 => vec![simple_char(random)],
        _ => Vec::new(),
    };
    chars.splice(from..chars.len().min(from + count), new);
    *text = chars.into_iter().collect();
}
