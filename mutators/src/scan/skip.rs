//! `// nsmut: skip REASON` and `// nsmut: skip(FAMILY, …) REASON`.

use super::{Mutation, Scan};
use crate::family::Family;
use crate::selection::family_named;
use crate::syntax::lexer::{Kind, Token};
use crate::syntax::{Lines, MacroCode, Parsed, Piece, macro_exprs};
use std::collections::HashMap;
use std::ops::Range;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

/// What one comment asks for.
#[derive(Clone, Debug)]
pub struct Skip {
    /// Empty for all.
    families: Vec<&'static str>,
    pub reason: String,
}

impl Skip {
    pub fn applies_to(&self, family: &Family) -> bool {
        self.families.is_empty() || self.families.contains(&family.name)
    }

    fn parse(text: &str) -> Result<Skip, String> {
        let rest = text.strip_prefix("skip").filter(|rest| !rest.starts_with(char::is_alphabetic));
        let rest = rest.ok_or("expected `nsmut: skip REASON` or `nsmut: skip(FAMILY) REASON`")?;
        let (families, reason) = match rest.strip_prefix('(') {
            None => (Vec::new(), rest),
            Some(rest) => {
                let (names, reason) = rest.split_once(')').ok_or("`skip(` has no `)`")?;
                let families = names.split(',').map(|name| family_named(name.trim(), &[]));
                (families.collect::<Result<_, _>>().map_err(|e| e.to_string())?, reason)
            }
        };
        Ok(Skip { families, reason: reason.trim_start_matches(':').trim().to_owned() })
    }
}

/// The comments meant for nsmut: where each starts, and what follows `nsmut:`.
pub fn directives<'a>(comments: &[Token<'a>]) -> Vec<(usize, &'a str)> {
    let text = |comment: &Token<'a>| {
        Some(comment.text.strip_prefix("//")?.trim_start().strip_prefix("nsmut:")?.trim())
    };
    comments.iter().filter_map(|comment| Some((comment.start, text(comment)?))).collect()
}

pub fn apply(
    scan: &mut Scan,
    directives: &[(usize, &str)],
    parsed: &Parsed,
    tokens: &[Token],
    lines: &Lines,
) {
    if directives.is_empty() {
        return;
    }
    let mut reach = Reach { parsed, tokens, lines, by_line: HashMap::new() };
    reach.visit_file(&parsed.file);
    let mut mutations: Vec<&mut Mutation> = scan.mutations.iter_mut().collect();
    mutations.sort_by_key(|mutation| mutation.edit.range.start);

    for &(offset, text) in directives {
        let mut warn = |message| scan.warnings.push((lines.line(offset), message));
        let skip = match Skip::parse(text) {
            Ok(skip) => skip,
            Err(problem) => {
                warn(format!("this comment suppresses nothing: {problem}"));
                continue;
            }
        };
        let range = reach.of_comment(offset);
        let mut used = false;
        let first = mutations.partition_point(|m| m.edit.range.start < range.start);
        for mutation in mutations[first..].iter_mut().take_while(|m| m.edit.range.start < range.end)
        {
            // A comment on the first of several statements is not about the whole function.
            let reaches_further = mutation.family.replaces_bodies()
                && mutation.edit.range.end > range.end
                && skip.families.is_empty();
            if skip.applies_to(mutation.family) && !reaches_further {
                mutation.skipped = Some(skip.reason.clone());
                used = true;
            }
        }
        let modules = scan.modules.iter_mut().map(|it| (it.offset, &mut it.skips));
        let includes = scan.includes.iter_mut().map(|it| (it.offset, &mut it.skips));
        for (_, skips) in modules.chain(includes).filter(|(offset, _)| range.contains(offset)) {
            skips.push(skip.clone());
            used = true;
        }
        if !used {
            warn("this skip comment suppresses nothing".to_owned());
        }
    }
}

/// For each line, the bytes of the items, statements, arms and fields that it stands for.
struct Reach<'a> {
    parsed: &'a Parsed,
    tokens: &'a [Token<'a>],
    lines: &'a Lines<'a>,
    by_line: HashMap<usize, Range<usize>>,
}

impl Reach<'_> {
    /// A comment after code is about that line, and any other about the next line of code.
    fn of_comment(&self, offset: usize) -> Range<usize> {
        let next = self.tokens.partition_point(|token| token.start < offset);
        let own = self.lines.line(offset);
        let line = match (self.tokens[..next].last(), self.tokens.get(next)) {
            (Some(before), _) if self.lines.line(before.range().end) == own => own,
            (_, Some(after)) => self.lines.line(after.start),
            (_, None) => own,
        };
        self.by_line.get(&line).cloned().unwrap_or_else(|| self.lines.range(line))
    }

    /// A node answers to its lines from the first attribute to the first token after them, and
    /// to its last line if a `;` ends it.
    fn note(&mut self, node: &impl Spanned) {
        let range = self.parsed.range(node.span());
        let first = self.tokens.partition_point(|token| token.start < range.start);
        let mut depth = 0;
        let head = self.tokens[first..].iter().find(|token| {
            let outside = depth == 0 && !matches!(token.text, "#" | "[");
            depth += i32::from(token.kind == Kind::Open) - i32::from(token.kind == Kind::Close);
            outside
        });
        let head = head.map_or(range.start, |token| token.start);
        let last = self.tokens[..self.tokens.partition_point(|t| t.start < range.end)].last();
        let end = last.filter(|token| token.text == ";").map(|token| self.lines.line(token.start));
        for line in (self.lines.line(range.start)..=self.lines.line(head)).chain(end) {
            let known = self.by_line.entry(line).or_insert_with(|| self.lines.range(line));
            *known = known.start.min(range.start)..known.end.max(range.end);
        }
    }
}

macro_rules! note_each {
    ($($method:ident: $node:ident),*) => {$(
        fn $method(&mut self, node: &syn::$node) {
            self.note(node);
            visit::$method(self, node);
        }
    )*};
}

impl Visit<'_> for Reach<'_> {
    note_each!(
        visit_item: Item,
        visit_impl_item: ImplItem,
        visit_trait_item: TraitItem,
        visit_stmt: Stmt,
        visit_arm: Arm,
        visit_field_value: FieldValue
    );

    fn visit_macro(&mut self, call: &syn::Macro) {
        if macro_exprs(call).iter().all(|expr| matches!(expr, syn::Expr::Macro(_))) {
            MacroCode::of(call)
                .pieces
                .iter()
                .filter_map(Piece::block)
                .for_each(|it| self.visit_block(it));
        }
    }
}
