//! The walk through macro calls and the rules of a `macro_rules!`.

use super::walk::Walker;
use super::{Function, Include, Place};
use crate::family::{Family, name};
use crate::site::{Change, Node};
use crate::syntax::{self, Attributed, MacroCode, Piece, last_name, macro_exprs};
use std::ops::Range;
use std::sync::Arc;
use syn::visit::Visit;
use syn::{Block, Expr, LitStr, Macro, Stmt};

/// The bytes of `$( … ),*`, and of the code in it.
#[derive(Clone)]
pub struct Repeated {
    whole: Range<usize>,
    round: Range<usize>,
}

impl<'a> Walker<'a> {
    /// `defines` is the name of a `macro_rules!`.
    pub fn macro_call(&mut self, call: &'a Macro, defines: Option<&syn::Ident>) {
        let brackets = self.input.parsed.range(call.delimiter.span().join());
        if self.place.closed || self.include(call) {
            return;
        }
        // Modules are followed whatever is selected.
        let may_declare =
            ["mod", "include"].map(|it| self.input.source[brackets.clone()].contains(it));
        let is_mutated = self.input.beyond_classic && !self.place.excluded;
        if !is_mutated && !may_declare.contains(&true) {
            return;
        }
        let exprs = macro_exprs(call);
        let code = if exprs.is_empty() { MacroCode::of(call) } else { MacroCode::default() };
        // The code does not live as long as the file, so it gets a walker of its own.
        let mut inner = Walker {
            input: self.input,
            scan: &mut *self.scan,
            ancestors: self.ancestors.clone(),
            declared_empty: Default::default(),
            scope: self.scope.clone(),
            place: self.place.and(Place::BEYOND_CLASSIC),
            conditional: false,
            item_start: 0,
        };
        inner.item(|w| {
            w.conditional = true;
            w.enter(Node::Macro(call, &exprs), |w| {
                exprs.iter().for_each(|expr| w.visit_expr(expr));
                w.place.in_macro = true;
                match defines.map(ToString::to_string) {
                    Some(name) if syntax::is_for_tests(&name) => {}
                    Some(name) => w.definition(&name, brackets, &code),
                    None => code.pieces.iter().for_each(|piece| w.piece(piece)),
                }
            });
        });
    }

    /// Notes the file of an `include!("…")`. False for any other call.
    fn include(&mut self, call: &Macro) -> bool {
        let is_include = last_name(&call.path) == "include";
        let Some(path) = is_include.then(|| call.parse_body::<LitStr>().ok()).flatten() else {
            return false;
        };
        self.scan.includes.push(Include {
            path: path.value(),
            offset: self.input.parsed.range(call.bang_token.span).start,
            place: self.place.and(Place { in_macro: true, ..Place::BEYOND_CLASSIC }),
            conditions: self.scope.conditions.clone(),
            skips: Vec::new(),
        });
        true
    }

    fn definition(&mut self, name: &str, range: Range<usize>, code: &'a MacroCode) {
        let (source, parsed) = (self.input.source, self.input.parsed);
        let repeated = code.holes.repetitions.iter().map(|it| {
            let outer = parsed.range(it.parentheses);
            let inside = &source[outer.start + 1..outer.end - 1];
            let start = outer.end - 1 - inside.trim_start().len();
            Repeated { whole: parsed.range(it.whole), round: start..start + inside.trim().len() }
        });
        self.place.in_definition = true;
        self.as_function(&format!("{name}!"), range, |w| {
            w.scope.repeated = w.scope.repeated.iter().cloned().chain(repeated).collect();
            code.pieces.iter().for_each(|piece| w.piece(piece));
        });
    }

    fn piece(&mut self, piece: &'a Piece) {
        match piece {
            Piece::Value(value) => self.visit_expr(value),
            Piece::Rule(block) => self.items_or_statements(block),
            Piece::Whole(block) => self.block_in_macro(block),
            Piece::Braces(block, head) => self.guarded(block, &head.attributes, false, |w| {
                let Some(name) = &head.function else { return w.block_in_macro(block) };
                let range = w.input.parsed.range(block.brace_token.span.join());
                w.as_function(&name.to_string(), range, |w| w.visit_block(block));
            }),
        }
    }

    fn block_in_macro(&mut self, block: &'a Block) {
        match self.scope.function {
            Some(_) if !self.place.in_definition => self.visit_block(block),
            _ => self.items_or_statements(block),
        }
    }

    /// Here a macro call may make items, so it is no statement to delete.
    fn items_or_statements(&mut self, block: &'a Block) {
        self.enter(Node::Block(block), |w| {
            for stmt in &block.stmts {
                let call = match stmt {
                    Stmt::Macro(call) => &call.mac,
                    Stmt::Expr(Expr::Macro(call), None) => &call.mac,
                    _ => {
                        w.visit_stmt(stmt);
                        continue;
                    }
                };
                w.guarded(stmt, stmt.attributes(), false, |w| w.visit_macro(call));
            }
        });
    }

    /// Calls `descend` with the code in `range` as the innermost function.
    pub fn as_function(
        &mut self,
        name: &str,
        range: Range<usize>,
        descend: impl FnOnce(&mut Self),
    ) {
        self.named(name, |w| {
            let name = w.scope.namespace.to_string();
            w.scope.function = Some(Arc::new(Function { name, range }));
            descend(w);
        });
    }

    /// Fits a change to the repetitions that it touches, of which its family saw only one round.
    /// `None` if it would tear one apart, or leave one without a metavariable to repeat.
    pub fn fit(&self, family: &Family, mut change: Change) -> Option<Change> {
        let source = self.input.source;
        change.text = syntax::with_dollars(change.text);
        change.description = syntax::with_dollars(change.description);
        // An inner repetition comes after the one around it.
        for Repeated { whole, round } in self.scope.repeated.iter().rev() {
            let Range { start, end } = change.range;
            if end <= whole.start
                || whole.end <= start
                || (start <= whole.start && whole.end <= end)
            {
                continue;
            }
            let is_inside = round.start <= start && end <= round.end;
            let left = || [&source[round.start..start], &change.text, &source[end..round.end]];
            if is_inside && left().concat().replace("$crate", "").contains('$') {
                continue;
            }
            let takes_all = start <= round.start && round.end <= end;
            // Any other value in place of a list would change the length of the list.
            let may_go = !is_inside
                || change.text.is_empty()
                || matches!(family.name, name::BODY | name::CONDITION);
            (takes_all && may_go && !change.text.contains(&source[round.clone()])).then_some(())?;
            change.range = start.min(whole.start)..end.max(whole.end);
        }
        Some(change)
    }
}
