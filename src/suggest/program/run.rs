//! Runs one input.

use crate::plan::Plan;
use crate::probe::probe;
use crate::process::shared;
use crate::tree::{Literal, Tree};
use std::any::Any;
use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};

/// The names of the generated files end so.
const GENERATED: &str = "_calls.rs";
const LONGEST_VALUE: usize = 400;

/// A call's value; `None` if it does not take these arguments, as `unwrap` does not take an error.
pub type Made = Option<Box<dyn Any>>;
pub type Make = fn(&mut Args) -> Made;
pub type Show = fn(&dyn Any) -> Option<String>;

/// The generated functions that have compiled.
pub struct Code {
    pub calls: Vec<Option<Make>>,
    /// For each type, its `Debug` form.
    pub shows: Vec<Option<Show>>,
}

/// The arguments of a call.
pub struct Args<'a> {
    literal: &'a Literal,
    values: std::vec::IntoIter<Box<dyn Any>>,
    lent: &'a mut Vec<Box<dyn Any>>,
}

impl Args<'_> {
    pub fn take<T: 'static>(&mut self) -> Option<T> {
        Some(*self.values.next()?.downcast().ok()?)
    }

    pub fn rest<T: 'static>(&mut self) -> Option<Vec<T>> {
        (0..self.values.len()).map(|_| self.take()).collect()
    }

    pub fn lend<T: 'static>(&mut self) -> Option<&'static mut T> {
        let value = self.values.next()?;
        self.keep(value)
    }

    fn keep<T: 'static>(&mut self, value: Box<dyn Any>) -> Option<&'static mut T> {
        self.lent.push(value);
        let value: *mut T = self.lent.last_mut()?.downcast_mut()?;
        // SAFETY: it is lent once, and dropped after all that was made from it. A function that
        // keeps it for longer harms only this child process.
        Some(unsafe { &mut *value })
    }

    pub fn integer(&self) -> Option<i128> {
        if let Literal::Integer(number) = self.literal { Some(*number) } else { None }
    }

    pub fn float(&self) -> Option<f64> {
        if let Literal::Float(number) = self.literal { Some(*number) } else { None }
    }

    pub fn text(&mut self) -> Option<&'static str> {
        let Literal::Text(text) = self.literal else { return None };
        Some(self.keep::<String>(Box::new(text.clone()))?)
    }

    pub fn bytes(&mut self) -> Option<&'static [u8]> {
        let bytes: Vec<u8> = self.text()?.chars().map(|it| it as u8).collect();
        Some(self.keep::<Vec<u8>>(Box::new(bytes))?)
    }
}

#[derive(Clone, PartialEq)]
pub enum Outcome<'a> {
    Value(String),
    /// In the project's code, at a place and with a message.
    Panic(String, String),
    /// This call did not take its arguments.
    Refused(&'a Tree),
    /// It depends on the machine, or is too long to read.
    Useless,
}

thread_local! {
    /// The place and the message of the last panic.
    static LAST: RefCell<(String, String)> = RefCell::default();
}

pub fn catch_panics() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if probe().steps == 0 {
            return usual(info);
        }
        let place = info.location().map(|it| format!("{}:{}", it.file(), it.line()));
        let payload = info.payload();
        let message = payload.downcast_ref::<String>().map(String::as_str);
        let message = message.or_else(|| payload.downcast_ref::<&str>().copied());
        LAST.with(|it| it.replace((place.unwrap_or_default(), message.unwrap_or_default().into())));
    }));
}

/// The process ends if the run takes more than `limit` branches.
pub fn run<'a>(
    plan: &Plan,
    code: &Code,
    tree: &'a Tree,
    mutant: Option<usize>,
    limit: u64,
) -> Outcome<'a> {
    if mutant.is_none() {
        shared().input.set(tree);
    }
    shared().mutant = mutant;
    shared().runs += 1;
    probe().begin(mutant.map(|it| &plan.mutants[it]), limit);
    let result = panic::catch_unwind(AssertUnwindSafe(|| {
        let mut lent = Lent(Vec::new());
        let value = evaluate(code, tree, &mut lent.0)?;
        Ok(code.shows[plan.calls[tree.call].gives].and_then(|show| show(&*value)))
    }));
    shared().work += probe().steps + if result.is_ok() { 300 } else { 4000 };
    match result {
        _ if probe().is_tainted => Outcome::Useless,
        Ok(Ok(Some(value))) if value.len() <= LONGEST_VALUE || mutant.is_some() => {
            Outcome::Value(value)
        }
        Ok(Ok(_)) => Outcome::Useless,
        Ok(Err(refusing)) => Outcome::Refused(refusing),
        Err(_) => match LAST.with(RefCell::take) {
            (place, message) if plan.calls[shared().call].is_own && !place.contains(GENERATED) => {
                Outcome::Panic(place, message)
            }
            _ => Outcome::Refused(tree),
        },
    }
}

/// Later values may borrow from earlier ones.
struct Lent(Vec<Box<dyn Any>>);

impl Drop for Lent {
    fn drop(&mut self) {
        while self.0.pop().is_some() {}
    }
}

fn evaluate<'a>(
    code: &Code,
    tree: &'a Tree,
    lent: &mut Vec<Box<dyn Any>>,
) -> Result<Box<dyn Any>, &'a Tree> {
    let values = tree.args.iter().map(|arg| evaluate(code, arg, lent));
    let values = values.collect::<Result<Vec<_>, _>>()?.into_iter();
    shared().call = tree.call;
    code.calls[tree.call]
        .and_then(|call| call(&mut Args { literal: &tree.literal, values, lent }))
        .ok_or(tree)
}

impl Outcome<'_> {
    /// Whether a test that expects `self` fails on `other`. Floats are checked with some slack.
    pub fn differs(&self, other: &Outcome) -> bool {
        match (self, other) {
            (_, Outcome::Useless) => false,
            (Outcome::Value(ours), Outcome::Value(theirs)) if ours != theirs => {
                let is_float = |text: &str| text.contains(['.', 'e']);
                match (ours.parse::<f64>(), theirs.parse::<f64>()) {
                    (Ok(a), Ok(b)) if is_float(ours) && a.is_finite() && b.is_finite() => {
                        (a - b).abs() > 1e-5 * a.abs().max(1.0)
                    }
                    _ => true,
                }
            }
            (Outcome::Value(_), other) => !matches!(other, Outcome::Value(_)),
            _ => false,
        }
    }
}
