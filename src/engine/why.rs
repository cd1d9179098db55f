//! Puts into words why a mutant survived.

use crate::baseline::Difference;
use crate::board::OperandValues;
use crate::model::{Why, WhyKind};
use nsmut_mutators::weave::values::formula::compute;
use nsmut_mutators::weave::values::value::{Type, Value};
use nsmut_mutators::weave::values::{ObservedExpression, Subject};
use regex::Regex;
use std::collections::HashSet;
use std::sync::LazyLock;

/// Longer code is cut in the middle.
const MOST_CHARS: usize = 48;

pub fn other_literal(test: &str, mutated: &str, original: &str) -> Why {
    let text = format!("in `{test}` it gave {}, not {}", short(mutated), short(original));
    Why { kind: WhyKind::NoCheck, text }
}

pub fn no_check(test: &str, mutant: &ObservedExpression, seen: &Difference) -> Why {
    let did = match &mutant.subject {
        Subject::Itself => "it gave".to_owned(),
        Subject::Expression(code) => format!("it made `{}`", short(code)),
        Subject::Place(code) => format!("it left `{}` at", short(code)),
    };
    let text = format!("in `{test}` {did} {}, not {}", show(seen.mutated), show(seen.original));
    Why { kind: WhyKind::NoCheck, text }
}

/// For a mutant that never differed from the original.
pub fn no_input(mutant: &ObservedExpression, seen: &OperandValues) -> Option<Why> {
    let all = variables(mutant, seen);
    let near = Vec::from_iter(all.iter().copied().filter(|slot| mutant.nearest.contains(slot)));
    let changed = if near.is_empty() { &all } else { &near };
    let mut telling = telling_inputs(mutant, seen, changed).peekable();
    let first = telling.peek().map(|(_, input)| input.clone());
    let name = |slot: usize| format!("`{}`", short(mutant.operands[slot].as_deref().unwrap_or("")));
    // Of one operand alone it can be said only where the value was never seen beside any others.
    let is_new = |slot, value| all.len() == 1 || !may_have_been(seen, slot, value);
    let alone =
        telling.map(|(slot, input)| (slot, input[slot])).find(|&(slot, it)| is_new(slot, it));
    // The two sides of a comparison say more together.
    let alone = alone.filter(|_| changed.len() != 2);
    let (were, never) = match (alone, &all[..]) {
        (_, []) => return None,
        (Some((slot, value)), _) => {
            (format!("{} was {}", name(slot), values(seen, slot)), Some(show(value)))
        }
        (None, &[slot]) => (format!("{} was {}", name(slot), values(seen, slot)), None),
        (None, _) => {
            let tuple = |input: &Vec<Value>| {
                format!(
                    "({})",
                    Vec::from_iter(all.iter().map(|&slot| show(input[slot]))).join(", ")
                )
            };
            let names = Vec::from_iter(all.iter().map(|&slot| name(slot))).join(", ");
            let samples = listed(seen.samples.iter().map(tuple).collect(), seen.has_more);
            (format!("({names}) was {samples}"), first.as_ref().map(tuple))
        }
    };
    let text = match never {
        Some(never) if seen.has_more => format!("{were}, but never {never}"),
        Some(never) => format!("{were}, never {never}"),
        None => format!("{were}, for which it gives what the original does"),
    };
    Some(Why { kind: WhyKind::NoInput, text })
}

/// The slots that the result depends on, without literals, and once for each variable.
fn variables(mutant: &ObservedExpression, seen: &OperandValues) -> Vec<usize> {
    let used = seen.samples.iter().flat_map(|sample| {
        [&mutant.original, &mutant.mutated].map(|formula| evaluate(formula, sample).1)
    });
    let used = used.fold(0, |all, used| all | used);
    let slots = (0..mutant.operands.len()).filter(|slot| used >> slot & 1 == 1);
    let slots = Vec::from_iter(slots.filter(|&slot| mutant.operands[slot].is_some()));
    let is_first = |&slot: &usize| {
        !slots.iter().any(|&earlier| earlier < slot && are_twins(mutant, seen, earlier, slot))
    };
    slots.iter().copied().filter(is_first).collect()
}

/// Whether `later` names the same variable as `earlier`, as in `low < x && x < high`.
fn are_twins(
    mutant: &ObservedExpression,
    seen: &OperandValues,
    earlier: usize,
    later: usize,
) -> bool {
    let agree = |it: &Vec<Value>| it[later] == it[earlier] || it[later].ty == Type::Unset;
    mutant.operands[earlier] == mutant.operands[later]
        && !mutant.operands[later].as_ref().is_some_and(|code| code.contains('('))
        && seen.samples.iter().all(agree)
}

/// Samples with one of `slots` changed, for which the mutant gives another value.
fn telling_inputs<'a>(
    mutant: &'a ObservedExpression,
    seen: &'a OperandValues,
    slots: &'a [usize],
) -> impl Iterator<Item = (usize, Vec<Value>)> + 'a {
    let changed = move |(sample, slot): (&'a Vec<Value>, usize)| {
        candidates(mutant, sample, sample[slot]).into_iter().map(move |value| {
            let is_changed =
                |at: usize| at == slot || (at > slot && are_twins(mutant, seen, slot, at));
            let new = |(at, old): (usize, &Value)| if is_changed(at) { value } else { *old };
            (slot, Vec::from_iter(sample.iter().enumerate().map(new)))
        })
    };
    let tells = |(_, input): &(usize, Vec<Value>)| {
        let [original, mutated] =
            [&mutant.original, &mutant.mutated].map(|it| evaluate(it, input).0);
        original.zip(mutated).and_then(|(a, b)| a.unify(b)).is_some_and(|(a, b)| a != b)
    };
    let starts = seen.samples.iter().flat_map(move |it| slots.iter().map(move |&slot| (it, slot)));
    starts.flat_map(changed).filter(tells)
}

/// Values of the type of `old` at and beside the literals and the other operands, then small ones.
fn candidates(mutant: &ObservedExpression, sample: &[Value], old: Value) -> Vec<Value> {
    let formulas = [&mutant.original, &mutant.mutated];
    let literals = formulas.into_iter().flat_map(|formula| {
        formula.match_indices(['#', '.']).filter_map(|(at, _)| evaluate(&formula[at..], &[]).0)
    });
    let small = [0, 2, 10, 1000].map(|number| Value { number, ty: Type::AnyInteger });
    let known = Vec::from_iter(literals.chain(sample.iter().copied()).filter(|it| it.is_known()));
    let beside = |near: Value, step: i8| match (old.is_float(), near.is_float()) {
        (true, true) => Value::float(near.as_float() + f64::from(step) / 2.0, old.ty),
        (true, false) => Value::float(near.number as f64 + f64::from(step) / 2.0, old.ty),
        (false, false) => Value::integer(near.number.checked_add(step.into())?, old.ty),
        (false, true) => None,
    };
    let around = |values: &[Value]| {
        let steps = [0, 1, -1].into_iter();
        Vec::from_iter(steps.flat_map(|step| values.iter().filter_map(move |&it| beside(it, step))))
    };
    [around(&known), around(&small)].concat()
}

fn evaluate(formula: &str, input: &[Value]) -> (Option<Value>, u32) {
    let computed = compute(formula.as_bytes(), &|slot| *input.get(slot).unwrap_or(&Value::UNSET));
    (computed.value, computed.used)
}

fn may_have_been(seen: &OperandValues, slot: usize, value: Value) -> bool {
    match seen.has_more {
        true => seen.range(slot).is_none_or(|range| range.contains(&{ value.number })),
        false => seen.samples.iter().any(|sample| sample[slot] == value),
    }
}

/// What one operand was.
fn values(seen: &OperandValues, slot: usize) -> String {
    let mut values =
        Vec::from_iter(seen.samples.iter().map(|it| it[slot]).filter(|it| it.is_known()));
    values.sort_unstable();
    values.dedup();
    let Some((range, like)) = seen.range(slot).filter(|_| seen.has_more).zip(values.first()) else {
        return listed(values.into_iter().map(show).collect(), seen.has_more);
    };
    let [low, high] = [*range.start(), *range.end()].map(|number| show(Value { number, ..*like }));
    match range.end() - range.start() {
        0 => low,
        1 => format!("{low} and {high}"),
        _ => format!("between {low} and {high}"),
    }
}

fn listed(mut items: Vec<String>, has_more: bool) -> String {
    let mut known = HashSet::new();
    items.retain(|item| known.insert(item.clone()));
    match items.split_last() {
        _ if has_more => format!("{} and others", items.join(", ")),
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

fn show(value: Value) -> String {
    let number = value.number;
    match value.ty {
        Type::Unset | Type::Opaque => "_".to_owned(),
        Type::Bool => (number != 0).to_string(),
        Type::Char => char::from_u32(number as u32).map_or("_".to_owned(), |it| format!("{it:?}")),
        Type::F32 => format!("{:?}", value.as_float() as f32),
        Type::F64 | Type::AnyFloat => format!("{:?}", value.as_float()),
        _ => number.to_string(),
    }
}

fn short(code: &str) -> String {
    // The weaver turns the name of a switched constant into a call.
    static CONSTANT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b([A-Z][A-Z0-9_]*)\(\)\[0\]").expect("a valid pattern"));
    let code = CONSTANT.replace_all(code, "$1");
    let letters = Vec::from_iter(code.split_whitespace().collect::<Vec<_>>().join(" ").chars());
    if letters.len() <= MOST_CHARS {
        return String::from_iter(letters);
    }
    let (start, end) = (&letters[..MOST_CHARS / 2], &letters[letters.len() - MOST_CHARS / 2..]);
    String::from_iter(start.iter().chain(&['…']).chain(end))
}
