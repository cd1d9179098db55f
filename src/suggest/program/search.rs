//! Tries inputs, keeps those that do something new, and runs the mutants that they reach.

use crate::edit::Editor;
use crate::grammar::{Grammar, NEVER};
use crate::knowledge::{CRASH_COST, Knowledge};
use crate::plan::Plan;
use crate::probe::probe;
use crate::process::{Ending, isolated, seconds, shared};
use crate::random::Random;
use crate::run::{Code, Outcome, run};
use crate::tree::Tree;

/// The most branches that the original may take on an input.
pub const STEPS: u64 = 300_000;
/// The work of one child process.
pub const ROUND: u64 = 20_000_000;
/// After this many ended processes, a call is made only now and then.
const STRIKES: u32 = 8;

pub struct Search {
    pub plan: &'static Plan,
    pub code: Code,
    /// One for each scope.
    pub grammars: Vec<Grammar>,
    pub known: Knowledge,
}

impl Search {
    /// Until the CPU time is `end`. Gives up early once much of its work has brought nothing.
    pub fn explore(&mut self, is_private: bool, work: u64, end: f64) {
        shared().edges.fill(0);
        shared().closest.fill(0);
        shared().tries.fill(0);
        let start = shared().work;
        let (mut last_kill, mut last_input) = (start, start);
        loop {
            let (now, before) = (shared().work, (self.open().len(), self.known.inputs.len()));
            let targets = self.targets(is_private);
            let is_stale =
                now - last_kill > work / 2 || now - last_kill.max(last_input) > work / 30;
            if targets.is_empty() || now - start > work || is_stale || seconds() > end {
                return;
            }
            self.round(|search, random| {
                while shared().work < now + ROUND {
                    shared().work += 300;
                    if let Some(tree) = search.next_input(random, &targets, is_private) {
                        search.try_input(random, tree);
                    }
                }
            });
            if self.open().len() < before.0 {
                last_kill = shared().work;
            }
            if self.known.inputs.len() > before.1 {
                last_input = shared().work;
            }
        }
    }

    fn open(&self) -> Vec<usize> {
        (0..self.plan.mutants.len()).filter(|&it| self.known.goals[it].is_open()).collect()
    }

    /// The open mutants, each with the calls that may lead to it.
    fn targets(&self, is_private: bool) -> Vec<(usize, Vec<usize>)> {
        let can_make = |&call: &usize| {
            let scope = self.plan.calls[call].scope;
            (scope != 0) == is_private && self.grammars[scope].depths[call] < NEVER
        };
        let own = (0..self.plan.calls.len()).filter(|&it| self.plan.calls[it].is_own);
        let has_any = !is_private && own.clone().any(|it| can_make(&it));
        let calls =
            |mutant: usize| self.plan.mutants[mutant].calls.iter().copied().filter(can_make);
        let targets = self.open().into_iter().map(|it| (it, calls(it).collect::<Vec<_>>()));
        targets.filter(|it| has_any || !it.1.is_empty()).collect()
    }

    /// Does `work` in a child process, and learns from what it found and from how it ended.
    pub fn round(&mut self, work: impl FnOnce(&mut Search, &mut Random)) {
        let plan = self.plan;
        let (log, ending) = isolated(plan.filter, || work(self, &mut Random(shared().work)));
        log.split_terminator('\n').for_each(|line| _ = self.known.learn(plan, line));
        let Some(tree) = Tree::read(&mut shared().input.take().split(' ')) else { return };
        match (ending, shared().mutant) {
            (Ending::Done, _) => {}
            (_, Some(mutant)) => {
                self.known.goals[mutant].crashes += 1;
                if ending != Ending::Impure {
                    self.known.goals[mutant].offer(CRASH_COST + plan.test_cost(&tree, ""), tree);
                }
            }
            (_, None) => {
                let calls = tree.nodes().into_iter().map(|it| it.call);
                let mut own = calls.filter(|&it| plan.calls[it].is_own);
                // The last call to start is the likely cause.
                let call =
                    Some(shared().call).filter(|&it| plan.calls[it].is_own).or_else(|| own.next());
                call.into_iter().for_each(|it| self.known.strikes[it] += 1);
                if ending == Ending::Endless && tree.is_modest() {
                    self.known.fails(plan, "", &tree);
                    shared().log.take();
                }
            }
        }
        shared().work += if ending == Ending::Endless { probe().limit.min(STEPS) } else { 0 };
    }

    pub fn editor<'a>(
        &'a self,
        random: &'a mut Random,
        scope: usize,
        pairs: &'a [(u64, u64)],
    ) -> Editor<'a> {
        Editor {
            plan: self.plan,
            grammar: &self.grammars[scope],
            scope,
            known: &self.known,
            random,
            pairs,
        }
    }

    fn next_input(
        &self,
        random: &mut Random,
        targets: &[(usize, Vec<usize>)],
        is_private: bool,
    ) -> Option<Tree> {
        // Of two mutants, the one that has had fewer tries.
        let two = [random.pick(targets)?, random.pick(targets)?];
        let (mutant, calls) = two.into_iter().min_by_key(|it| shared().tries[it.0])?;
        let call = match calls.get(random.low(calls.len())) {
            Some(&call) if is_private || !random.one_in(4) => call,
            _ => Some(random.below(self.plan.calls.len()))
                .filter(|&it| self.plan.calls[it].is_own && self.plan.calls[it].scope == 0)?,
        };
        let (reaching, holding) =
            (&self.known.goals[*mutant].inputs, &self.known.inputs_with[call]);
        let inputs = if reaching.is_empty() || random.one_in(3) { holding } else { reaching };
        // Later inputs go further, and smaller ones run sooner.
        let two = [random.low(inputs.len()), random.below(inputs.len())];
        let two = two.into_iter().filter_map(|at| inputs.iter().rev().nth(at));
        let input =
            two.map(|&it| &self.known.inputs[it]).min_by_key(|it| self.plan.cost_of(&it.tree));
        let fresh_odds = if self.known.inputs.len() < 200 { 2 } else { 6 };
        match input.filter(|it| (it.scope != 0) == is_private && !random.one_in(fresh_odds)) {
            Some(input) => {
                self.editor(random, input.scope, &input.pairs).change(input.tree.clone())
            }
            None => self.editor(random, self.plan.calls[call].scope, &[]).around(call),
        }
    }

    fn try_input(&mut self, random: &mut Random, mut tree: Tree) {
        let plan = self.plan;
        let strikes = tree.nodes().iter().map(|it| self.known.strikes[it.call]).max().unwrap_or(0);
        let allowed = if tree.is_modest() { strikes / 4 } else { strikes };
        if allowed > STRIKES && !random.one_in((allowed * allowed / 16) as usize) {
            return;
        }
        for _ in 0..3 {
            match run(plan, &self.code, &tree, None, STEPS) {
                Outcome::Value(value) => return self.try_mutants(random, &tree, value),
                Outcome::Panic(place, _) => return self.known.fails(plan, &place, &tree),
                // What `unwrap` refuses is an error, and worth a look as such.
                Outcome::Refused(Tree { args, .. }) if args.len() == 1 => {
                    let scope = plan.scope_of(&tree);
                    let Some(next) = self.editor(random, scope, &[]).finish(args[0].clone()) else {
                        return;
                    };
                    tree = next;
                }
                _ => return,
            }
        }
    }

    fn try_mutants(&mut self, random: &mut Random, tree: &Tree, value: String) {
        let (plan, reached, steps) = (self.plan, probe().reached(), probe().steps);
        let is_new = probe().take_news();
        let is_rare = |&it: &usize| self.known.goals[it].is_open() && shared().tries[it] < 3;
        if is_new || reached.iter().any(is_rare) {
            self.known.keep(plan, tree, &reached, &probe().pairs);
        }
        let (cost, value) = (plan.test_cost(tree, &value), Outcome::Value(value));
        for mutant in reached {
            // A mutant that many inputs reach, and none kills, must not take all the time.
            let odds = if is_new { 1 } else { (1 + shared().tries[mutant] as usize / 500).min(24) };
            let goal = &self.known.goals[mutant];
            let may_gain = goal.is_open() || (is_new && cost < goal.cost() && goal.crashes < 12);
            if may_gain && random.one_in(odds) {
                shared().tries[mutant] += 1;
                if self.tells_apart(tree, &value, mutant, steps) && cost < goal.cost() {
                    self.known.kills(plan, mutant, cost, tree);
                }
            }
        }
    }

    /// Whether the mutant gives something else than `value`, while the original always gives that.
    pub fn tells_apart(&self, tree: &Tree, value: &Outcome, mutant: usize, steps: u64) -> bool {
        let repeats = || run(self.plan, &self.code, tree, None, STEPS) == *value;
        value.differs(&run(self.plan, &self.code, tree, Some(mutant), 20 * steps + STEPS))
            && (0..8).all(|_| repeats())
    }
}

impl Tree {
    /// It holds no large number, which could explain a long run.
    pub fn is_modest(&self) -> bool {
        use crate::tree::Literal;
        let is_small = match &self.literal {
            Literal::None => true,
            Literal::Integer(number) => number.unsigned_abs() <= 20,
            Literal::Float(number) => number.abs() <= 20.0,
            Literal::Text(text) => {
                text.len() <= 40
                    && text.split(|it: char| !it.is_ascii_digit()).all(|it| it.len() < 3)
            }
        };
        is_small && self.args.iter().all(Tree::is_modest)
    }
}
