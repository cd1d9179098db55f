//! The arm that only the baseline takes: the original code, which hands its values to the runtime.

use super::{Piece, Woven, Wrap};
use crate::weave::flatten::flatten;
use crate::weave::markers::Marker;
use crate::weave::plan::{Form, Site};
use crate::weave::tree::contains;
use crate::weave::values::{Access, Expression, ObservedExpression};
use std::ops::Range;

/// What `on_or_observe` returns to choose this arm.
pub const OBSERVER: u32 = u32::MAX;

/// A site whose switch has an observing arm, with all that lies in it.
pub struct Observer<'a> {
    pub site: &'a Site,
    pub number: u32,
    /// The index of each site, the site and its number; outer ones first, this one included.
    pub sites: Vec<(usize, &'a Site, u32)>,
    /// Each expression with those of its mutants that are woven.
    pub expressions: Vec<(&'a Expression, Vec<(usize, ObservedExpression)>)>,
}

impl Observer<'_> {
    /// The arm, whose code starts on `line` of `source`.
    pub(in crate::weave) fn arm<'m>(
        &self,
        source: &str,
        line: usize,
        markers: impl Iterator<Item = &'m Marker>,
    ) -> Piece {
        let is_inside = |it: &&Marker| {
            contains(&self.site.range, &it.statement) && self.site.range != it.statement
        };
        let mut wraps = Vec::from_iter(markers.filter(is_inside).map(Marker::wrap));
        for (index, (expression, _)) in self.expressions.iter().enumerate() {
            for (slot, (operand, range, _)) in expression.operands.iter().enumerate() {
                let (before, close) = match operand.access {
                    Access::Value => ("__nsmut::value(", ""),
                    Access::Shared => ("*__nsmut::shared(&(", ")"),
                    Access::Mutable => ("*__nsmut::mutable(&mut (", ")"),
                    Access::Result => continue,
                };
                let after = format!("{close}, &mut __nsmut_{index}[{slot}])");
                wraps.push(Wrap::glue(range, format!(" {before}"), after));
            }
        }
        wraps
            .extend(self.sites.iter().map(|&(index, site, number)| self.site(index, site, number)));
        wraps.extend((0..self.expressions.len()).map(|index| self.expression(source, index)));
        let start = self.site.range.start;
        wraps.iter_mut().for_each(|it| it.range = it.range.start - start..it.range.end - start);
        let code = flatten(&Woven::new(&source[self.site.range.clone()], wraps).text, line);
        let mutants = self.expressions.iter().flat_map(|(_, mutants)| mutants);
        Piece::Observer { code, edits: mutants.map(|(edit, _)| *edit).collect() }
    }

    /// Counts the hit, as the site's switch would, and declares the slots of its expressions.
    fn site(&self, index: usize, site: &Site, number: u32) -> Wrap {
        let mut head = String::new();
        if number != self.number {
            head = format!("__nsmut::hit({number}); ");
        }
        for (name, (expression, _)) in self.expressions.iter().enumerate() {
            if expression.site == index {
                let slots = expression.operands.len();
                head += &format!("let mut __nsmut_{name} = [__nsmut::UNSET; {slots}]; ");
            }
        }
        let (before, after) = match site.form {
            Form::NewGuard | Form::Guard { .. } => {
                return Wrap::switch(site, &format!("__nsmut::hit({number})"), &[], None);
            }
            Form::Statements | Form::Iterators => (format!(" {{ {head}"), " }"),
            Form::Block => (format!("{{ {head}("), ") }"),
            _ if site.names.is_empty() => (format!("({{ {head}("), ") })"),
            _ => (format!("({{ {head}{}", site.names), ") })"),
        };
        Wrap::glue(&site.range, before, after.into())
    }

    fn expression(&self, source: &str, index: usize) -> Wrap {
        let (expression, mutants) = &self.expressions[index];
        let slots = format!("&mut __nsmut_{index}");
        let purity = expression.operands.iter().map(|(it, ..)| char::from(b'0' + it.pure));
        let formulas = mutants.iter().map(|(_, mutant)| &mutant.mutated);
        let formulas = [&mutants[0].1.original].into_iter().chain(formulas);
        let program: String =
            purity.chain(formulas.flat_map(|it| " ".chars().chain(it.chars()))).collect();
        let all: usize = self.expressions.iter().map(|(_, mutants)| mutants.len()).sum();
        let mut begin =
            format!("__nsmut::begin({}, {index}, {all}, b\"{program}\", {slots})", self.number);
        let variables = expression.operands.iter().enumerate().filter_map(|(slot, it)| {
            let variable = &source[it.2.clone()?];
            Some(format!(", __nsmut::variable(&{variable}, {slots}[{slot}])"))
        });
        let variables = flatten(&String::from_iter(variables), 0);
        if !variables.is_empty() {
            begin = format!("({begin}{variables}).0");
        }
        Wrap::glue(&expression.range, format!(" __nsmut::end({begin}, "), format!(", {slots})"))
    }
}

impl Wrap {
    pub fn glue(range: &Range<usize>, before: String, after: String) -> Wrap {
        let (before, after) = (vec![Piece::Glue(before)], vec![Piece::Glue(after)]);
        Wrap { range: range.clone(), before, after, ..Wrap::default() }
    }
}
