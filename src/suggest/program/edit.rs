//! Makes and changes trees of calls.

use crate::grammar::{Grammar, NEVER};
use crate::knowledge::Knowledge;
use crate::literal::Literals;
use crate::plan::{Form, Plan};
use crate::random::Random;
use crate::tree::{Literal, Tree};

const MOST_NODES: usize = 80;

pub struct Editor<'a> {
    pub plan: &'a Plan,
    pub grammar: &'a Grammar,
    pub scope: usize,
    pub known: &'a Knowledge,
    pub random: &'a mut Random,
    pub pairs: &'a [(u64, u64)],
}

impl Tree {
    /// By its position in [`Tree::nodes`].
    pub fn node_mut(&mut self, mut index: usize) -> &mut Tree {
        let mut node = self;
        while index > 0 {
            index -= 1;
            let mut at = 0;
            while index >= node.args[at].size() {
                index -= node.args[at].size();
                at += 1;
            }
            node = &mut node.args[at];
        }
        node
    }

    pub fn size(&self) -> usize {
        1 + self.args.iter().map(Tree::size).sum::<usize>()
    }
}

impl Editor<'_> {
    pub fn type_of(&self, tree: &Tree) -> usize {
        self.plan.calls[tree.call].gives
    }

    fn literals<'a>(&'a mut self, siblings: &'a [Literal]) -> Literals<'a> {
        Literals { plan: self.plan, random: self.random, pairs: self.pairs, siblings }
    }

    /// `call` with new arguments, but for the one that is given.
    pub fn call(
        &mut self,
        call: usize,
        mut given: Option<(usize, Tree)>,
        depth: u32,
    ) -> Option<Tree> {
        let (form, takes) = (self.plan.calls[call].form, self.plan.calls[call].takes);
        let mut args: Vec<Tree> = Vec::new();
        if form == Form::List {
            let count = if depth == 0 { 0 } else { self.random.low(7) + self.random.below(2) };
            args.extend((0..count).filter_map(|_| self.value(takes[0], depth - 1)));
            return Some(Tree { call, literal: Literal::None, args });
        }
        for (at, &ty) in takes.iter().enumerate() {
            let mut others = args.iter().chain(given.as_ref().map(|it| &it.1));
            let twin =
                others.find(|it| self.type_of(it) == ty).filter(|_| self.random.one_in(3)).cloned();
            args.push(match (&given, twin) {
                (Some((position, _)), _) if *position == at => given.take()?.1,
                (_, Some(twin)) => twin,
                _ => self.value(ty, depth.saturating_sub(1))?,
            });
        }
        Some(Tree { call, literal: self.literals(&[]).fresh(form), args })
    }

    /// A value of a type: a part of an earlier input, or a new one.
    pub fn value(&mut self, ty: usize, depth: u32) -> Option<Tree> {
        let (builders, depths) = (&self.grammar.builders[ty], &self.grammar.depths);
        let least = builders.iter().map(|&it| depths[it]).min()?;
        if !self.random.one_in(if least > 1 { 4 } else { 2 }) {
            let earlier = self.random.pick(&self.known.parts[ty]);
            if let Some((_, part)) = earlier.filter(|it| self.plan.sees(self.scope, it.0)) {
                return Some(part.clone());
            }
        }
        let fitting: Vec<_> =
            builders.iter().filter(|&&it| depths[it] <= depth.max(least)).collect();
        let call = **self.random.pick(&fitting)?;
        self.call(call, None, depth)
    }

    /// Calls more on the value of `tree`, until there is something to check.
    pub fn finish(&mut self, mut tree: Tree) -> Option<Tree> {
        for step in 0..8 {
            let ty = self.type_of(&tree);
            let (users, left) = (&self.grammar.users[ty], self.grammar.to_check[ty]);
            let is_plain = self.plan.check_costs[ty] == 0;
            if left == 0 && (users.is_empty() || is_plain || step > 3 || self.random.one_in(4)) {
                return Some(tree);
            }
            let leads_on = |it: &&(usize, usize)| {
                step < 3 || self.grammar.to_check[self.plan.calls[it.0].gives] < left.max(1)
            };
            let users: Vec<_> = users.iter().filter(leads_on).collect();
            match self.random.pick(&users) {
                Some(&&(call, at)) => tree = self.call(call, Some((at, tree)), 3)?,
                None => return Some(tree).filter(|_| left == 0),
            }
        }
        None
    }

    /// A new input around `call`.
    pub fn around(&mut self, call: usize) -> Option<Tree> {
        if self.grammar.depths[call] >= NEVER {
            return None;
        }
        let depth = 2 + self.random.below(4) as u32;
        let tree = self.call(call, None, depth)?;
        self.finish(tree)
    }

    pub fn change(&mut self, mut tree: Tree) -> Option<Tree> {
        for _ in 0..1 + self.random.low(4) {
            let nodes = tree.nodes();
            let leaves: Vec<_> =
                (0..nodes.len()).filter(|&at| nodes[at].literal != Literal::None).collect();
            match self.random.pick(&leaves).filter(|_| !self.random.one_in(3)) {
                Some(&at) => {
                    let others = leaves.iter().filter(|&&it| it != at);
                    let siblings: Vec<_> =
                        others.take(8).map(|&it| nodes[it].literal.clone()).collect();
                    let leaf = tree.node_mut(at);
                    let form = self.plan.calls[leaf.call].form;
                    leaf.literal = self.literals(&siblings).change(form, &leaf.literal);
                }
                None => tree = self.reshape(tree)?,
            }
        }
        Some(tree).filter(|it| it.size() <= MOST_NODES)
    }

    /// Another call on the same arguments. Only the outermost may give another type.
    pub fn alike(&mut self, call: usize, is_outermost: bool) -> Option<usize> {
        let (call, grammar) = (&self.plan.calls[call], self.grammar);
        let users = call.takes.first().map_or(&[][..], |&first| &grammar.users[first]);
        let others =
            users.iter().map(|it| it.0).chain(grammar.builders[call.gives].iter().copied());
        let fits = |&it: &usize| {
            let other = &self.plan.calls[it];
            let can_end = is_outermost && grammar.to_check[other.gives] == 0;
            other.takes == call.takes
                && other.form == call.form
                && (can_end || other.gives == call.gives)
        };
        self.random.pick(&others.filter(fits).collect::<Vec<_>>()).copied()
    }

    pub fn reshape(&mut self, mut tree: Tree) -> Option<Tree> {
        let nodes = tree.nodes();
        let at = self.random.below(nodes.len());
        let (mut node, ty) = (nodes[at].clone(), self.type_of(nodes[at]));
        let call = &self.plan.calls[node.call];
        let new = match self.random.below(8) {
            0..=4 if call.form == Form::List => {
                let (from, to) =
                    (self.random.below(node.args.len()), self.random.below(node.args.len() + 1));
                match (self.random.below(4), node.args.get(from).cloned()) {
                    (0, Some(_)) => drop(node.args.remove(from)),
                    (1, Some(twin)) => node.args.insert(to, twin),
                    _ => node.args.insert(to, self.value(call.takes[0], 3)?),
                }
                node
            }
            // Another way on from a value.
            0 | 1 => {
                let is_own = |it: &&&Tree| self.plan.calls[it.call].is_own;
                let own: Vec<_> = nodes.iter().filter(is_own).collect();
                let start = (**self.random.pick(&own)?).clone();
                return self.finish(start);
            }
            // Another value of the same type from the input.
            2 => {
                let alike: Vec<_> = nodes.iter().filter(|it| self.type_of(it) == ty).collect();
                (**self.random.pick(&alike)?).clone()
            }
            // One more step, as of a builder, perhaps several times.
            3 | 4 => {
                let users = self.grammar.users[ty].iter();
                let steps: Vec<_> = users.filter(|it| self.plan.calls[it.0].gives == ty).collect();
                if let Some(&&(step, position)) = self.random.pick(&steps) {
                    for _ in 0..1 + self.random.low(3) * self.random.low(5) {
                        node = self.call(step, Some((position, node)), 3)?;
                    }
                }
                node
            }
            5 => Tree { call: self.alike(node.call, at == 0)?, ..node },
            _ => self.value(ty, 4).unwrap_or(node),
        };
        *tree.node_mut(at) = new;
        if self.grammar.to_check[self.type_of(&tree)] == 0 { Some(tree) } else { self.finish(tree) }
    }
}
