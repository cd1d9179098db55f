//! Chooses for each edit the smallest piece of code that can be switched without changing its meaning.

mod chain;
mod change;
mod climb;
mod context;
mod definitions;
mod flow;
mod lending;
mod patched;
mod target;

pub use flow::Flow;

use super::flatten::flatten;
use super::tree::{Id, Kind, Tree};
use super::values::Target;
use crate::Edit;
use crate::syntax::lexer::{self, Token, lex};
use crate::syntax::{Lines, Parsed};
use change::{Change, Class};
use std::collections::HashMap;
use std::ops::Range;

/// Copies up to this many bytes are always made.
const SMALL_COPY: usize = 256;
/// Larger copies in one function may add up to this, plus [`COPIES_OF_FUNCTION`] times its size.
/// Each costs compile time, and a share of the stack frame in a debug build.
const COPY_BYTES: usize = 128 << 10;
const COPIES_OF_FUNCTION: usize = 8;

/// Where a switch stands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub range: Range<usize>,
    pub form: Form,
    pub function: usize,
    /// What the form has to spell out: the type of the items, or the start of a `json!` call.
    pub names: String,
}

impl Site {
    /// The parts before and after an edit, which its arm repeats. None is empty.
    fn copied(&self, edit: &Edit) -> impl Iterator<Item = Range<usize>> + use<> {
        let parts = [self.range.start..edit.range.start, edit.range.end..self.range.end];
        parts.into_iter().filter(|part| !part.is_empty())
    }
}

/// How a switch is written. Of two sites with one range, the earlier form is the outer one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Form {
    /// The last statements of a function that returns `impl Iterator`. Each arm has its own type.
    Iterators,
    Statements,
    /// A new guard, at the end of a pattern.
    NewGuard,
    /// One more condition before a guard.
    Guard {
        binds: bool,
    },
    /// An expression where only a block may stand.
    Block,
    Expression,
    /// A long run of operators, computed a step at a time.
    Chain,
}

/// One edit as an arm of a switch.
#[derive(Clone, Debug, Default)]
pub struct Arm {
    /// The patched code, on one line.
    pub code: String,
    /// In a chain: the step that `code` replaces, and the last step that it includes.
    pub steps: (usize, usize),
    pub check_plain: bool,
    pub trust: Trust,
    pub flow: Option<Flow>,
    pub target: Option<Target>,
    /// The statement that holds the edit, if its site starts before that.
    pub statement: Option<Range<usize>>,
}

/// Which errors in an arm the plain patch has too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    /// Those about names, methods and operators that do not exist.
    #[default]
    Names,
    /// Also those about types, since the original arm lends it none.
    Types,
    Everything,
}

pub struct Planner<'a> {
    source: &'a str,
    /// Without comments.
    tokens: Vec<Token<'a>>,
    lines: Lines<'a>,
    pub tree: Tree,
    /// The bytes of large copies in each function.
    spent: Vec<usize>,
    /// The steps of each site that is a chain.
    pub chains: HashMap<Site, Vec<Range<usize>>>,
    defined: Vec<definitions::Body>,
}

pub fn code_tokens(text: &str) -> Vec<Token<'_>> {
    lex(text).filter(|token| token.kind != lexer::Kind::Comment).collect()
}

impl<'a> Planner<'a> {
    pub fn new(source: &'a str, parsed: &Parsed) -> Planner<'a> {
        let mut tree = Tree::new(source, parsed);
        let defined = definitions::bodies(parsed, &mut tree);
        let spent = vec![0; tree.functions.len()];
        let (tokens, lines) = (code_tokens(source), Lines::new(source));
        Planner { source, tokens, lines, tree, spent, chains: HashMap::new(), defined }
    }

    fn plan_in_function(&mut self, edit: &Edit) -> Option<(Site, Arm)> {
        let change = self.read(edit)?;
        if let Some(site) = self.guard(&change) {
            let check_plain = self.arm_lends(&change);
            return Some((site, Arm { check_plain, ..Arm::default() }));
        }
        let spot = self.climb(&change)?;
        let (site, mut arm) = match self.chain_step(&change, &spot) {
            Some(step) => step,
            None => {
                let site = self.whole_chain(&spot).unwrap_or_else(|| spot.site.clone());
                let read = self.copy_size(&self.tree[change.node].range, edit);
                self.spend(site.function, self.copy_size(&site.range, edit), read)?;
                // A second `impl` would clash with the first.
                (!site.copied(edit).any(|part| self.holds_shared_item(&part))).then_some(())?;
                let code = self.copy(&site.range, edit);
                (site, Arm { code, ..Arm::default() })
            }
        };
        self.assess(&change, &spot, &mut arm);
        arm.target = self.target(&change);
        let statement = self.tree.ancestors(change.node).find(|&id| self.tree.is_statement(id));
        let statement = statement
            .map(|id| self.attributes_start(self.tree[id].range.start)..self.tree[id].range.end);
        arm.statement =
            statement.filter(|it| site.range.start < it.start && it.end <= site.range.end);
        Some((site, arm))
    }

    /// The guard that stands for a deleted arm, if another arm keeps the match exhaustive.
    fn guard(&self, change: &Change) -> Option<Site> {
        let node = &self.tree[change.node];
        let Kind::Arm { pattern_end, spare: true } = node.kind else { return None };
        let deletes = change.new.is_empty() && change.core == node.range;
        let (range, form) = match node.children[..] {
            _ if !deletes
                || self.has_untyped_branches(change.node)
                || self.capturing_closure(change).or(self.retyped_number(change)).is_some() =>
            {
                return None;
            }
            [guard, _] => {
                (self.tree[guard].range.clone(), Form::Guard { binds: self.tree[guard].binds })
            }
            _ => (pattern_end..pattern_end, Form::NewGuard),
        };
        Some(Site { range, form, function: node.function, names: String::new() })
    }

    fn tokens_in(&self, range: &Range<usize>) -> &[Token<'a>] {
        &self.tokens[self.token_index(range.start)..self.token_index(range.end)]
    }

    /// How many tokens start before `offset`.
    fn token_index(&self, offset: usize) -> usize {
        self.tokens.partition_point(|token| token.start < offset)
    }

    /// The source in `range`, with the edit.
    pub fn patched(&self, range: &Range<usize>, edit: &Edit) -> String {
        let before = &self.source[range.start..edit.range.start.max(range.start)];
        let after = &self.source[edit.range.end.min(range.end)..range.end];
        [before, &edit.text, after].concat()
    }

    fn copy(&self, range: &Range<usize>, edit: &Edit) -> String {
        flatten(&self.patched(range, edit), self.lines.line(range.start))
    }

    fn copy_size(&self, range: &Range<usize>, edit: &Edit) -> usize {
        range.len().saturating_sub(edit.range.len())
    }

    fn affords(&self, function: usize, bytes: usize) -> bool {
        let limit = COPY_BYTES + COPIES_OF_FUNCTION * self.tree.functions[function].range.len();
        bytes <= SMALL_COPY || self.spent[function] + bytes <= limit
    }

    /// A copy that is refused still costs the bytes that were `read` to plan it.
    fn spend(&mut self, function: usize, copied: usize, read: usize) -> Option<()> {
        let affords = self.affords(function, copied);
        let bytes = if affords { copied } else { read };
        self.spent[function] += if bytes > SMALL_COPY { bytes } else { 0 };
        affords.then_some(())
    }

    fn expression_site(&self, id: Id) -> Site {
        let node = &self.tree[id];
        let form = if node.braced { Form::Block } else { Form::Expression };
        let names = self.json_call(id).unwrap_or_default();
        Site { range: node.range.clone(), form, function: node.function, names }
    }

    /// What makes an expression of an object or array inside `json!`, but for a closing parenthesis.
    fn json_call(&self, id: Id) -> Option<String> {
        let tree = &self.tree;
        let call =
            tree.ancestors(id).find(|&up| tree[up].kind != Kind::Json).filter(|&up| up != id)?;
        let path = self.tokens_in(&tree[call].range).iter().take_while(|token| token.text != "!");
        Some(path.map(|token| token.text).chain(["!("]).collect())
    }
}

impl Class {
    /// Whether the patched code asks as much of inference as the original, and gives as much.
    fn keeps_types(self) -> bool {
        !matches!(self, Class::Retype | Class::Other)
    }
}
