//! How control gets to a place in a file, and how far along that way the tests come.

use nsmut_mutators::syntax::{self, Lines, Parsed};
use std::ops::Range;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Block, Expr, Signature, Stmt};

/// A line and a column.
pub type Position = (usize, usize);

/// The code of a mutant that some test reaches, and its set of tests.
pub type Reached = (Range<Position>, usize);

#[derive(Default)]
pub struct Flow {
    /// An outer one comes before those within it.
    steps: Vec<Step>,
    /// Calls that name a function of this file, as far as names can tell: the callee as written.
    calls: Vec<(Vec<String>, Position)>,
}

struct Step {
    kind: Kind,
    range: Range<Position>,
    parent: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Function,
    Block,
    /// A statement, or an expression that has branches.
    Code,
}

impl Flow {
    /// Empty for a file that is not Rust.
    pub fn of(source: &str) -> Flow {
        let Ok(parsed) = syntax::parse(source) else { return Flow::default() };
        let (lines, flow) = (Lines::new(source), Flow::default());
        let mut walk = Walk { parsed: &parsed, lines, flow, parent: None };
        walk.visit_file(&parsed.file);
        walk.flow
    }

    /// The last line that tests come to on the way to `place` within its function, and those tests.
    /// `reached` is sorted by start.
    pub fn turn_before(&self, place: Position, reached: &[Reached]) -> Option<(usize, usize)> {
        let tests_in = |step: &Step| {
            let from = reached.partition_point(|(code, _)| code.start < step.range.start);
            let starting =
                reached[from..].iter().take_while(|(code, _)| code.start < step.range.end);
            starting.filter(|(code, _)| code.end <= step.range.end).map(|(_, set)| *set).next()
        };
        let mut at = self.steps.iter().rposition(|step| step.range.contains(&place))?;
        loop {
            let step = &self.steps[at];
            if let Some(set) = tests_in(step) {
                return Some((step.range.start.0, set));
            }
            let parent = step.parent.filter(|_| step.kind != Kind::Function)?;
            if self.steps[parent].kind == Kind::Block {
                let is_sibling = |it: &&Step| it.parent == Some(parent) && it.kind == Kind::Code;
                let (earlier, later) = self.steps[parent..].split_at(at - parent);
                let later =
                    later.iter().take_while(|it| it.range.start < self.steps[parent].range.end);
                // Whatever comes to a later statement has begun this one.
                if let Some(set) = later.filter(is_sibling).find_map(tests_in) {
                    return Some((step.range.start.0, set));
                }
                let last = |it: &Step| Some((it.range.start.0, tests_in(it)?));
                if let Some(found) = earlier.iter().rev().filter(is_sibling).find_map(last) {
                    return Some(found);
                }
            }
            at = parent;
        }
    }

    pub fn start_of_function(&self, place: Position) -> Option<usize> {
        let around = |it: &&Step| it.kind == Kind::Function && it.range.contains(&place);
        self.steps.iter().rfind(around).map(|it| it.range.start.0)
    }

    /// Where this file calls a function, which is named as mutants name it.
    pub fn calls_of(&self, function: &str) -> impl Iterator<Item = Position> {
        let words = Vec::from_iter(function.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let names_it = move |path: &[String]| match path {
            [.., owner, _] if owner != "Self" && !words.contains(&&**owner) => false,
            _ => path.last().map(String::as_str) == words.last().copied(),
        };
        self.calls.iter().filter(move |(path, _)| names_it(path)).map(|(_, place)| *place)
    }
}

struct Walk<'a> {
    parsed: &'a Parsed,
    lines: Lines<'a>,
    flow: Flow,
    parent: Option<usize>,
}

impl Walk<'_> {
    fn range(&self, node: &impl Spanned) -> Range<Position> {
        let bytes = self.parsed.range(node.span());
        self.lines.position(bytes.start)..self.lines.position(bytes.end)
    }

    fn step(&mut self, kind: Kind, range: Range<Position>, within: impl FnOnce(&mut Self)) {
        let parent = self.parent.replace(self.flow.steps.len());
        self.flow.steps.push(Step { kind, range, parent });
        within(self);
        self.parent = parent;
    }

    fn function(&mut self, signature: &Signature, body: &Block) {
        let range =
            self.range(&signature.fn_token).start..self.range(&body.brace_token.span.close()).end;
        self.step(Kind::Function, range, |walk| walk.visit_block(body));
    }
}

impl<'ast> Visit<'ast> for Walk<'_> {
    fn visit_item_fn(&mut self, it: &'ast syn::ItemFn) {
        self.function(&it.sig, &it.block);
    }

    fn visit_impl_item_fn(&mut self, it: &'ast syn::ImplItemFn) {
        self.function(&it.sig, &it.block);
    }

    fn visit_trait_item_fn(&mut self, it: &'ast syn::TraitItemFn) {
        it.default.iter().for_each(|body| self.function(&it.sig, body));
    }

    fn visit_block(&mut self, block: &'ast Block) {
        let range = self.range(&block.brace_token.span.join());
        self.step(Kind::Block, range, |walk| visit::visit_block(walk, block));
    }

    fn visit_stmt(&mut self, stmt: &'ast Stmt) {
        match stmt {
            Stmt::Item(item) => self.visit_item(item),
            _ => self.step(Kind::Code, self.range(stmt), |walk| visit::visit_stmt(walk, stmt)),
        }
    }

    fn visit_expr(&mut self, expr: &'ast Expr) {
        match expr {
            Expr::If(_) | Expr::Match(_) | Expr::While(_) | Expr::ForLoop(_) => {
                return self
                    .step(Kind::Code, self.range(expr), |walk| visit::visit_expr(walk, expr));
            }
            Expr::Call(call) if let Expr::Path(callee) = &*call.func => {
                let path = callee.path.segments.iter().map(|it| it.ident.to_string());
                self.flow.calls.push((path.collect(), self.range(callee).start));
            }
            Expr::MethodCall(call) if matches!(&*call.receiver, Expr::Path(it) if it.path.is_ident("self")) =>
            {
                self.flow
                    .calls
                    .push((vec![call.method.to_string()], self.range(&call.method).start));
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `RUN` marks code that tests reach, `DEAD` the place asked about, and `HERE` the answer.
    fn assert_turn(source: &str) {
        let lines = Lines::new(source);
        let code = |(at, _)| (lines.position(at)..lines.position(at + 3), 0);
        let reached = Vec::from_iter(source.match_indices("RUN").map(code));
        let place = lines.position(source.find("DEAD").unwrap());
        let found = Flow::of(source).turn_before(place, &reached).map(|(line, _)| line);
        assert_eq!(found, source.find("HERE").map(|at| lines.position(at).0), "{source}");
    }

    #[test]
    fn a_branch_turns_at_its_condition() {
        assert_turn("fn f() {\n RUN;\n if RUN { // HERE\n DEAD\n }\n}");
        assert_turn("fn f() {\n if RUN {\n RUN\n } else if RUN { // HERE\n DEAD\n }\n}");
        assert_turn("fn f() {\n if RUN { // HERE\n if a {\n DEAD\n }\n }\n}");
    }

    #[test]
    fn an_arm_turns_at_its_match_and_not_at_another_arm() {
        assert_turn("fn f() {\n match a { // HERE\n A => RUN,\n B => {\n DEAD\n }\n }\n}");
    }

    #[test]
    fn a_later_statement_shows_that_this_one_was_begun() {
        assert_turn("fn f() {\n RUN;\n let Some(a) = b else { // HERE\n DEAD\n };\n RUN\n}");
    }

    #[test]
    fn code_after_a_return_turns_at_the_last_statement_that_ran() {
        assert_turn("fn f() {\n RUN;\n if RUN { return; } // HERE\n a();\n DEAD\n}");
    }

    #[test]
    fn the_code_of_another_function_shows_nothing() {
        assert_turn("fn f() {\n RUN;\n fn g() {\n DEAD\n }\n}");
        assert_turn("fn f() { RUN }\nfn g() { DEAD }");
    }

    #[test]
    fn a_call_counts_unless_it_names_another_owner() {
        let flow =
            Flow::of("fn f() {\nVec::new();\nShop::new();\nSelf::new();\nx.new();\nself.new();\n}");
        assert_eq!(Vec::from_iter(flow.calls_of("Shop<T>::new").map(|it| it.0)), [3, 4, 6]);
    }
}
