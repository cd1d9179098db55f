//! The code of each form of switch.

use super::{OBSERVER, Piece, Wrap};
use crate::weave::plan::{Arm, Form, Site};
use std::ops::Range;

/// The variable that holds the value of a chain's earlier steps.
pub const SO_FAR: &str = "__nsmut_so_far";
const CHOSEN: &str = "__nsmut_arm";

/// An edit that is woven: its index, the number of its arm, and the arm.
pub type Kept<'a> = (usize, u32, &'a Arm);

impl Wrap {
    /// The original comes first, so that an arm of another type is the one that gets the error.
    pub fn switch(site: &Site, on: &str, arms: &[Kept], observer: Option<Piece>) -> Wrap {
        // Without parentheses, an arm that starts with `match` or `if` would end at its brace.
        let (open, close) = match (site.form, site.names.as_str()) {
            (Form::Statements, _) => ("{ ", " }"),
            (_, "") => ("(", ")"),
            (_, json) => (json, ")"),
        };
        let (before, after) = match site.form {
            Form::Iterators => return Wrap::iterators(&site.range, on, &site.names, arms),
            Form::NewGuard => (format!(" if {on} == 0"), ""),
            Form::Guard { binds: true } => (format!(" {on} == 0 && "), ""),
            Form::Guard { binds: false } => (format!(" {on} == 0 && ("), ")"),
            Form::Statements => (format!(" match {on} {{ 0 => {open}"), " }"),
            Form::Block => (format!("{{ match {on} {{ 0 => {open}"), " } }"),
            Form::Expression => (format!("(match {on} {{ 0 => {open}"), " })"),
            Form::Chain => (format!("({{ let {CHOSEN} = {on}; "), " __nsmut_so_far })"),
        };
        let mut wrap = Wrap::around(&site.range, arms);
        wrap.before.push(Piece::Glue(before));
        if matches!(site.form, Form::Statements | Form::Block | Form::Expression) {
            wrap.after.push(Piece::Glue(close.to_owned()));
            if let Some(observer) = observer {
                wrap.after.extend([Piece::Glue(format!(", {OBSERVER} => ")), observer]);
            }
            wrap.write_arms(arms, |_, code| [open, code, close].concat());
        }
        wrap.after.push(Piece::Glue(after.to_owned()));
        wrap
    }

    /// Adds the arms that follow the original. The last one takes all other numbers too.
    pub(super) fn write_arms(&mut self, arms: &[Kept], spell: impl Fn(u32, &str) -> String) {
        for (position, &(edit, number, arm)) in arms.iter().enumerate() {
            let pattern =
                if position + 1 == arms.len() { "_".to_owned() } else { number.to_string() };
            self.after.push(Piece::Glue(format!(", {pattern} => ")));
            self.after.push(Piece::Arm { code: spell(number, &arm.code), edit, trust: arm.trust });
        }
    }

    /// One `let` for each step of a chain.
    pub fn steps(steps: &[Range<usize>], arms: &[Kept]) -> Vec<Wrap> {
        let mut touching = vec![Vec::new(); steps.len()];
        for kept in arms {
            (kept.2.steps.0..=kept.2.steps.1).for_each(|step| touching[step].push(*kept));
        }
        let step = |(index, (range, arms)): (usize, (_, Vec<Kept>))| {
            let mut wrap = Wrap::around(range, &arms);
            wrap.before.push(Piece::Glue(format!(" let {SO_FAR} = match {CHOSEN} {{ ")));
            for kept in &arms {
                // An arm that began in the step before has done this step too.
                let done = kept.2.steps.0 < index;
                let value = if done { Piece::Glue(SO_FAR.to_owned()) } else { code(kept) };
                let pattern = Piece::Glue(format!("{} => ", kept.1));
                wrap.before.extend([pattern, value, Piece::Glue(", ".to_owned())]);
            }
            wrap.before.push(Piece::Glue(format!("_ => ({}", if index > 0 { SO_FAR } else { "" })));
            wrap.after.push(Piece::Glue(") };".to_owned()));
            wrap
        };
        steps.iter().zip(touching).enumerate().map(step).collect()
    }

    /// Adds no text. An error in `range` is near these arms.
    pub fn around(range: &Range<usize>, arms: &[Kept]) -> Wrap {
        let edits = arms.iter().map(|kept| kept.0).collect();
        Wrap { range: range.clone(), edits, ..Wrap::default() }
    }
}

fn code(&(edit, _, arm): &Kept) -> Piece {
    Piece::Arm { code: format!("({})", arm.code), edit, trust: arm.trust }
}
