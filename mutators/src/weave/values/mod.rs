//! Lets one unmutated run tell, for many mutants, whether each would ever give another value.
//!
//! The switch around an expression gets one more arm, which only the baseline takes: the original
//! code, with each operand handed to the runtime on its way. The runtime computes from these what
//! each mutant of the expression would have given, and compares that with the real result.

pub mod formula;
mod literal;
mod operands;
mod spell;
pub mod value;

pub(super) use literal::Literal;
pub(super) use operands::{Access, Code, Operand};

use super::plan::{Planner, Site};
use super::tree::precedence::COMPARE;
use super::tree::{Id, Kind, contains};
use spell::Speller;
use std::collections::BTreeMap;
use std::ops::Range;

/// The modules that the runtime shares with this crate, by name.
pub const SHARED_MODULES: [(&str, &str); 2] =
    [("formula", include_str!("formula.rs")), ("value", include_str!("value.rs"))];

/// Each takes room in the stack frame, and a letter in a formula.
const MOST_OPERANDS: usize = 16;
/// A site that starts more statements before an expression is too large to be copied for it.
const MOST_STATEMENTS: usize = 64;
/// Of one expression; each is a bit in what a recording keeps.
const MOST_MUTANTS: usize = 64;

/// What a recording can tell about the values of one mutant.
#[derive(Clone, Debug, PartialEq)]
pub enum Observed {
    /// Its site is one literal, so it gives another value whenever the site is hit.
    Literal {
        original: String,
        mutated: String,
    },
    Expression(ObservedExpression),
    /// Only whether its statement runs, which this site says.
    Marker(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ObservedExpression {
    /// The site whose arm observes it, and which of that arm's expressions it is.
    pub site: u32,
    pub number: u32,
    /// Which of the expression's mutants it is.
    pub position: usize,
    /// The formulas of the original and of the mutant.
    pub original: String,
    pub mutated: String,
    /// The code of the operand in each slot; `None` for a literal.
    pub operands: Vec<Option<String>>,
    /// The slots in the smallest comparison around the edit, or else all.
    pub nearest: Vec<usize>,
    pub subject: Subject,
    /// The edit may also change a type or what a closure owns, so the same value proves nothing.
    pub changes_more: bool,
}

/// What has the value that is compared.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// The mutated operator or condition itself.
    Itself,
    /// A larger expression, as it is with the edit.
    Expression(String),
    /// The place that an assignment sets.
    Place(String),
}

/// An edit, as a change of one node.
#[derive(Clone, Debug)]
pub struct Target {
    pub node: Id,
    pub effect: Effect,
    pub edit: crate::Edit,
    pub changes_more: bool,
}

#[derive(Clone, Debug)]
pub enum Effect {
    Operator(String),
    /// The node becomes a literal.
    Literal(Literal),
    /// A `!`, a `-` or a whole assignment.
    Deleted,
}

/// A largest expression of operators, with its mutants.
pub(super) struct Expression {
    pub range: Range<usize>,
    /// The smallest site around it, where its slots are declared.
    pub site: usize,
    /// Each with its range, and that of the variable on whose type its purity depends.
    pub operands: Vec<(Operand, Range<usize>, Option<Range<usize>>)>,
    /// By edit, and not yet numbered.
    pub mutants: Vec<(usize, ObservedExpression)>,
}

#[derive(Default)]
pub(super) struct Plan {
    pub expressions: Vec<Expression>,
    pub literals: Vec<(usize, Observed)>,
}

impl Plan {
    /// `targets` holds edits with their sites. `sites` holds the index of each site that can take an
    /// observing arm, by its start and end.
    pub fn new(
        planner: &Planner,
        sites: &BTreeMap<(usize, usize), usize>,
        targets: &[(usize, &Site, &Target)],
    ) -> Plan {
        let (mut plan, code, tree) = (Plan::default(), planner.code(), &planner.tree);
        let mut expressions = BTreeMap::new();
        for &(edit, own_site, target) in targets {
            let found = largest_expression(code, sites, target.node);
            let root = found.map_or(target.node, |(root, _)| root);
            let range = &tree[root].range;
            if let (Some(old), Effect::Literal(new)) = (code.literal(root), &target.effect)
                && own_site.range == *range
            {
                let mutated = planner.patched(range, &target.edit).trim().to_owned();
                let literal = Observed::Literal { original: code.text(root).into(), mutated };
                plan.literals.extend((old != *new).then_some((edit, literal)));
                continue;
            }
            let Some((_, site)) = found else { continue };
            // A new operator may regroup the operators around it, as far as its site goes.
            let is_cut =
                tree.parent(root).is_some_and(|up| tree[up].run > 0 && !code.is_assignment(up))
                    && !contains(range, &own_site.range);
            if !is_cut && planner.can_pass_through_a_call(root) {
                expressions.entry((root, site)).or_insert_with(Vec::new).push((edit, target));
            }
        }
        for ((root, site), targets) in expressions {
            let operands = code.operands(root);
            if operands.len() > MOST_OPERANDS {
                continue;
            }
            let describe =
                |(edit, target)| Some((edit, describe(planner, code, root, &operands, target)?));
            let mutants = targets.into_iter().filter_map(describe).take(MOST_MUTANTS).collect();
            let range = |id: Id| tree[id].range.clone();
            let placed = |it: Operand| {
                let (own, variable) = (range(it.node), it.variable.map(range));
                (it, own, variable)
            };
            let operands = operands.into_iter().map(placed).collect();
            plan.expressions.push(Expression { range: range(root), site, operands, mutants });
        }
        plan
    }
}

/// The outermost operator around `node` that lies in a site, with the smallest such site.
fn largest_expression(
    code: Code,
    sites: &BTreeMap<(usize, usize), usize>,
    node: Id,
) -> Option<(Id, usize)> {
    let tree = code.tree;
    let site_around = |id: Id| {
        // A closure would capture the slots.
        let mut around =
            tree.ancestors(id).take_while(|&it| !matches!(tree[it].kind, Kind::Closure { .. }));
        around.find_map(|it| {
            let Range { start, end } = tree[it].range;
            // A site of several statements may start before this one.
            let siblings = tree.siblings(it).0.iter().filter(|_| tree.is_statement(it));
            let earlier = siblings.rev().map(|&it| tree[it].range.start).filter(|&at| at < start);
            let mut starts = [start].into_iter().chain(earlier.take(MOST_STATEMENTS));
            starts.find_map(|at| sites.range((at, end)..(at + 1, 0)).next().map(|(_, site)| *site))
        })
    };
    let operators = tree.ancestors(node).skip(1).take_while(|&it| code.is_operator(it));
    let operators =
        operators.filter(|&it| tree[it].kind != Kind::Paren && !code.is_assignment(node));
    let roots = Vec::from_iter([node].into_iter().chain(operators));
    roots.into_iter().rev().find_map(|root| Some((root, site_around(root)?)))
}

fn describe(
    planner: &Planner,
    code: Code,
    root: Id,
    operands: &[Operand],
    target: &Target,
) -> Option<ObservedExpression> {
    let tree = code.tree;
    let formula = |target| Speller { code, operands, target }.formula(root);
    let is_comparison =
        |&id: &Id| matches!(tree[id].kind, Kind::Binary { precedence: COMPARE, .. });
    let mut inside = tree.ancestors(target.node).take_while(|&id| id >= root);
    let near = &tree[inside.find(is_comparison).unwrap_or(root)].range;
    let name = |it: &Operand| code.literal(it.node).is_none().then(|| code.text(it.node).into());
    let is_near = |&slot: &usize| contains(near, &tree[operands[slot].node].range);
    Some(ObservedExpression {
        site: 0,
        number: 0,
        position: 0,
        changes_more: target.changes_more,
        original: formula(None)?,
        mutated: formula(Some(target))?,
        operands: operands.iter().map(name).collect(),
        nearest: (0..operands.len()).filter(is_near).collect(),
        subject: match root {
            _ if code.is_assignment(root) => Subject::Place(code.text(root + 1).into()),
            _ if root == target.node => Subject::Itself,
            _ => Subject::Expression(planner.patched(&tree[root].range, &target.edit)),
        },
    })
}
