//! Which calls fit together, for a test in one scope.

use crate::plan::{Form, Plan};
use crate::run::Code;
use crate::tree::{Literal, Tree};

pub const NEVER: u32 = u32::MAX / 2;

pub struct Grammar {
    /// For each call, the depth of the least tree that makes it.
    pub depths: Vec<u32>,
    /// For each type, the calls that make an argument of it.
    pub builders: Vec<Vec<usize>>,
    /// For each type, the calls that take it and lead to a check, each with the argument's position.
    pub users: Vec<Vec<(usize, usize)>>,
    /// For each type, how many more calls a check needs.
    pub to_check: Vec<u32>,
}

impl Grammar {
    pub fn new(plan: &Plan, code: &Code, scope: usize) -> Grammar {
        let is_usable =
            |&call: &usize| code.calls[call].is_some() && plan.sees(scope, plan.calls[call].scope);
        let usable: Vec<usize> = (0..plan.calls.len()).filter(is_usable).collect();
        let (mut depths, types) = (vec![NEVER; plan.calls.len()], code.shows.len());
        let mut to_build = vec![NEVER; types];
        let mut to_check: Vec<_> = code.shows.iter().map(|it| it.map_or(NEVER, |_| 0)).collect();
        let can_take = |to_build: &[u32], takes: &[usize], at: usize| {
            takes.iter().enumerate().all(|(other, &ty)| other == at || to_build[ty] < NEVER)
        };
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            let mut lower = |known: &mut u32, found: u32| {
                has_changed |= found < *known;
                *known = found.min(*known);
            };
            for &index in &usable {
                let call = &plan.calls[index];
                let deepest = call.takes.iter().map(|&ty| to_build[ty]).max().unwrap_or(0);
                lower(&mut depths[index], if call.form == Form::List { 1 } else { deepest + 1 });
                if call.builds {
                    lower(&mut to_build[call.gives], depths[index]);
                }
                let onward = to_check[call.gives] + 1;
                for (at, &ty) in call.takes.iter().enumerate() {
                    if can_take(&to_build, call.takes, at) {
                        lower(&mut to_check[ty], onward);
                    }
                }
            }
        }
        let (mut builders, mut users) = (vec![Vec::new(); types], vec![Vec::new(); types]);
        for index in usable {
            let call = &plan.calls[index];
            if call.builds && depths[index] < NEVER {
                builders[call.gives].push(index);
            }
            for (at, &ty) in call.takes.iter().enumerate() {
                // A number is checked as it is, and a list of results tells no more than they do.
                let is_argument = plan.check_costs[ty] == 0
                    && (call.is_own || call.builds && call.gives != ty && call.takes.len() > 1);
                let is_wrapper = call.form == Form::List || is_argument;
                if !is_wrapper
                    && to_check[call.gives] < NEVER
                    && can_take(&to_build, call.takes, at)
                {
                    users[ty].push((index, at));
                }
            }
        }
        Grammar { depths, builders, users, to_check }
    }
}

impl Plan {
    /// The module in which a test of `tree` must stand.
    pub fn scope_of(&self, tree: &Tree) -> usize {
        let scopes = tree.args.iter().map(|arg| self.scope_of(arg));
        scopes.fold(self.calls[tree.call].scope, |a, b| if self.sees(a, b) { a } else { b })
    }

    /// How hard `tree` is to read.
    pub fn cost_of(&self, tree: &Tree) -> u32 {
        let call = &self.calls[tree.call];
        let own = match &tree.literal {
            Literal::None => 0,
            Literal::Integer(code) if call.form == Form::Char => {
                char::from_u32(*code as u32).map_or(0, char_cost)
            }
            Literal::Integer(number) if matches!(call.form, Form::Integer(_, most) if most == *number) => {
                20
            }
            Literal::Integer(number) => number.to_string().chars().map(char_cost).sum(),
            Literal::Float(number) => format!("{number:?}").chars().map(char_cost).sum(),
            Literal::Text(text) => text.chars().map(char_cost).sum(),
        };
        call.cost + own + tree.args.iter().map(|arg| self.cost_of(arg)).sum::<u32>()
    }

    /// How hard the test is to read that expects `value` of `tree`.
    pub fn test_cost(&self, tree: &Tree, value: &str) -> u32 {
        let privacy = if self.scope_of(tree) == 0 { 0 } else { 2000 };
        let escapes = value.matches('\\').count() * 4;
        self.cost_of(tree)
            + self.check_costs[self.calls[tree.call].gives]
            + privacy
            + (value.len() + escapes) as u32
    }
}

fn char_cost(character: char) -> u32 {
    match character {
        'a' => 3,
        '0' | '1' | 'b' => 4,
        '2' | '9' | 'c' => 5,
        '3'..='8' | 'd'..='z' => 6,
        '"' | '\\' | '\n' | '\t' => 9,
        ' '..='~' => 7,
        'é' => 10,
        'À'..='ÿ' | 'α'..='ω' | 'а'..='я' | '€' => 12,
        _ if character.is_alphabetic() => 16,
        _ => 30,
    }
}
