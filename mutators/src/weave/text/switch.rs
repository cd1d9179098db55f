//! The code of each form of switch.

use super::{Piece, Wrap};
use crate::weave::plan::{Arm, Form, Site};
use std::ops::Range;

/// The variable that holds the value of a chain's earlier steps.
pub const SO_FAR: &str = "__nsmut_so_far";
const CHOSEN: &str = "__nsmut_arm";

/// An edit that is woven: its index, the number of its arm, and the arm.
pub type Kept<'a> = (usize, u32, &'a Arm);

impl<'a> Wrap<'a> {
    /// The original comes first, so that an arm of another type is the one that gets the error.
    pub fn switch(site: &Site, on: &str, arms: &[Kept<'a>]) -> Wrap<'a> {
        let (before, after) = match site.form {
            Form::NewGuard => (format!(" if {on} == 0"), ""),
            Form::Guard { binds: true } => (format!(" {on} == 0 && "), ""),
            Form::Guard { binds: false } => (format!(" {on} == 0 && ("), ")"),
            Form::Statements => (format!(" match {on} {{ 0 => {{ "), " }"),
            Form::Block => (format!("{{ match {on} {{ 0 => "), " } }"),
            Form::Expression => (format!("(match {on} {{ 0 => "), " })"),
            Form::Chain => (format!("({{ let {CHOSEN} = {on}; "), " __nsmut_so_far })"),
        };
        let mut wrap = Wrap::around(&site.range, arms);
        wrap.before.push(Piece::Glue(before));
        if matches!(site.form, Form::Statements | Form::Block | Form::Expression) {
            let mut close = if site.form == Form::Statements { " }" } else { "" };
            for (position, kept) in arms.iter().enumerate() {
                let last = position + 1 == arms.len();
                let pattern = if last { "_".to_owned() } else { kept.1.to_string() };
                wrap.after.extend([Piece::Glue(format!("{close}, {pattern} => ")), code(kept)]);
                close = "";
            }
        }
        wrap.after.push(Piece::Glue(after.to_owned()));
        wrap
    }

    /// One `let` for each step of a chain.
    pub fn steps(steps: &[Range<usize>], arms: &[Kept<'a>]) -> Vec<Wrap<'a>> {
        let mut touching = vec![Vec::new(); steps.len()];
        for kept in arms {
            (kept.2.steps.0..=kept.2.steps.1).for_each(|step| touching[step].push(*kept));
        }
        let step = |(index, (range, arms)): (usize, (_, Vec<Kept<'a>>))| {
            let mut wrap = Wrap::around(range, &arms);
            wrap.before.push(Piece::Glue(format!(" let {SO_FAR} = match {CHOSEN} {{ ")));
            for kept in &arms {
                // An arm that began in the step before has done this step too.
                let done = kept.2.steps.0 < index;
                let value = if done { Piece::Glue(SO_FAR.to_owned()) } else { code(kept) };
                let pattern = Piece::Glue(format!("{} => ", kept.1));
                wrap.before.extend([pattern, value, Piece::Glue(", ".to_owned())]);
            }
            wrap.before.push(Piece::Glue(format!("_ => {}", if index > 0 { SO_FAR } else { "" })));
            wrap.after.push(Piece::Glue(" };".to_owned()));
            wrap
        };
        steps.iter().zip(touching).enumerate().map(step).collect()
    }

    /// Adds no text. An error in `range` is near these arms.
    pub fn around(range: &Range<usize>, arms: &[Kept]) -> Wrap<'a> {
        let edits = arms.iter().map(|kept| kept.0).collect();
        Wrap { range: range.clone(), edits, ..Wrap::default() }
    }
}

fn code<'a>(&(edit, _, arm): &Kept<'a>) -> Piece<'a> {
    Piece::Arm { code: &arm.code, edit, trust: arm.trust }
}
