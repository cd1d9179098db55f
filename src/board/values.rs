//! Reads what the observing arms of one run wrote.

use super::layout::record::*;
use nsmut_mutators::weave::values::value::Value;
use std::ops::RangeInclusive;

#[derive(Clone, Debug, Default)]
pub struct RecordedValues {
    /// Each that was evaluated.
    pub expressions: Vec<RecordedExpression>,
    /// The sites that ran too often to be observed to the end.
    pub given_up: Vec<u32>,
}

#[derive(Clone, Debug)]
pub struct RecordedExpression {
    pub site: u32,
    pub number: u32,
    /// A bit for each mutant that is not known to have done just what the original did.
    pub may_differ: u64,
    /// The position of each mutant that gave another value, with that and the original's.
    pub differences: Vec<(usize, Value, Value)>,
    /// Only if some mutant never differed.
    pub operands: Option<OperandValues>,
}

/// The values that the operands of an expression had.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OperandValues {
    /// A few distinct evaluations, each with a value for every operand.
    pub samples: Vec<Vec<Value>>,
    /// There were others.
    pub has_more: bool,
    /// For each operand, the greatest rank of its values and the complement of the least.
    ends: Vec<[u64; 2]>,
}

impl OperandValues {
    /// The least and the greatest value of an operand, if it is a whole number that an `i64` holds.
    pub fn range(&self, operand: usize) -> Option<RangeInclusive<i128>> {
        let [high, low] = *self.ends.get(operand).filter(|ends| !ends.contains(&u64::MAX))?;
        let number = |word: u64| i128::from((word ^ rank(0)) as i64);
        Some(number(!low)..=number(high)).filter(|range| !range.is_empty())
    }

    pub fn merge(&mut self, other: OperandValues) {
        self.ends.resize(other.ends.len().max(self.ends.len()), [0; 2]);
        for (own, other) in self.ends.iter_mut().zip(other.ends) {
            *own = [own[0].max(other[0]), own[1].max(other[1])];
        }
        self.samples.extend(other.samples);
        self.samples.sort_unstable();
        self.samples.dedup();
        self.has_more |= other.has_more || self.samples.len() > SAMPLES;
        self.samples.truncate(SAMPLES);
    }
}

/// `None` if the records are cut short, as when a process was killed while it made one.
pub fn parse(mut words: &[u64]) -> Option<RecordedValues> {
    let mut values = RecordedValues::default();
    while !words.is_empty() {
        let size = Some(*words.get(SIZE)? as usize).filter(|&size| size >= HEAD)?;
        let (record, rest) = words.split_at_checked(size)?;
        let site = (record[KEY] >> 32) as u32;
        match (record[KEY] as u32).checked_sub(1) {
            None => values.given_up.extend((record[STOPPED] == GAVE_UP).then_some(site)),
            // A thread made it, and then found that another had been quicker.
            Some(_) if record[OPERANDS] == 0 => {}
            Some(number) => values.expressions.push(expression(site, number, record)?),
        }
        words = rest;
    }
    Some(values)
}

fn expression(site: u32, number: u32, record: &[u64]) -> Option<RecordedExpression> {
    let operand_words = (record[OPERANDS] as usize).checked_mul(OPERAND_WORDS)?;
    let (operands, mutants) = record[HEAD..].split_at_checked(operand_words)?;
    let value = |words: &[u64]| Value::from_words(*words.first_chunk()?);
    let mutants = || mutants.chunks_exact(MUTANT_WORDS).take(64).enumerate();
    let is_same = |words: &[u64]| words[0] == SAME && record[UNFINISHED] == 0;
    let difference = |(position, words): (usize, &[u64])| {
        (words[0] == DIFFERS).then_some((position, value(&words[1..])?, value(&words[4..])?))
    };
    let operands = || operands.chunks(OPERAND_WORDS);
    let sample = |at: usize| operands().map(|words| value(&words[2 + 3 * at..])).collect();
    let seen = || {
        let samples: Vec<_> = (0..SAMPLES).filter_map(sample).collect();
        let ends = operands().map(|words| [words[0], words[1]]).collect();
        OperandValues { has_more: record[DISTINCT] > samples.len() as u64, samples, ends }
    };
    Some(RecordedExpression {
        site,
        number,
        may_differ: mutants().map(|(at, words)| u64::from(!is_same(words)) << at).sum(),
        differences: mutants().filter_map(difference).collect(),
        operands: mutants().any(|(_, words)| is_same(words)).then(seen),
    })
}
