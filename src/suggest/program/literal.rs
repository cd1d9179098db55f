//! Makes and changes numbers and texts.

use crate::plan::{Form, Plan};
use crate::random::Random;
use crate::tree::Literal;

const LONGEST_TEXT: usize = 400;
const ODD_CHARS: [char; 16] = [
    ' ', '\n', '\t', '\r', '\0', '"', '\'', '\\', 'é', 'É', 'ß', '€', '中', '😀', '\u{7f}',
    '\u{a0}',
];

pub struct Literals<'a> {
    pub plan: &'a Plan,
    pub random: &'a mut Random,
    /// The operands of comparisons that the input met.
    pub pairs: &'a [(u64, u64)],
    /// The input's other literals.
    pub siblings: &'a [Literal],
}

impl Literals<'_> {
    pub fn fresh(&mut self, form: Form) -> Literal {
        match form {
            Form::Fixed | Form::List => Literal::None,
            Form::Integer(least, most) => Literal::Integer(match self.random.below(16) {
                0 => self.random.any([least, most, most - 1, most / 2 + 1]),
                1..=7 => self.random.low(12) as i128,
                8 | 9 if least < 0 => self.number().saturating_neg().clamp(least, most),
                _ => Some(self.number()).filter(|it| (least..=most).contains(it)).unwrap_or(1),
            }),
            Form::Float => Literal::Float(match self.random.below(12) {
                0 => {
                    self.random.any([f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 1e30, 1e-9])
                }
                1..=3 => self.random.pick(self.plan.floats).copied().unwrap_or(0.5),
                4 | 5 => self.number() as f64,
                _ => (self.random.low(40) as f64 - 4.0) / self.random.any([1.0, 1.0, 2.0, 10.0]),
            }),
            Form::Char => Literal::Integer(self.character(form) as i128),
            Form::Text | Form::Bytes if self.random.one_in(4) => {
                Literal::Text((0..self.random.low(10)).map(|_| self.character(form)).collect())
            }
            Form::Text | Form::Bytes => fitted(self.seed().chars().collect(), form),
        }
    }

    pub fn change(&mut self, form: Form, old: &Literal) -> Literal {
        match (form, old) {
            (Form::Integer(least, most), &Literal::Integer(old)) if !self.random.one_in(4) => {
                Literal::Integer(self.change_number(old).clamp(least, most))
            }
            (Form::Char, &Literal::Integer(old)) if self.random.one_in(2) => Literal::Integer(
                char::from_u32(self.change_number(old) as u32).unwrap_or('a') as i128,
            ),
            (Form::Float, &Literal::Float(old)) if self.random.one_in(2) => {
                Literal::Float(self.random.any([
                    old + 1.0,
                    old - 1.0,
                    old * 2.0,
                    old / 2.0,
                    -old,
                    old * 10.0,
                ]))
            }
            (_, Literal::Text(old)) => {
                let mut text: Vec<char> = old.chars().collect();
                self.change_text(form, &mut text);
                fitted(text, form)
            }
            _ => self.fresh(form),
        }
    }

    fn seed(&mut self) -> &str {
        self.random.pick(self.plan.texts).copied().unwrap_or("a")
    }

    fn number(&mut self) -> i128 {
        let near = self.random.any([0, 0, 1, -1]);
        match self.random.below(8) {
            0 => (1 << self.random.any([7, 8, 15, 16, 31, 32, 63, 64])) + near,
            1 => 10i128.pow(self.random.low(21) as u32) + near,
            2 => (self.random.next() >> self.random.below(64)).into(),
            3 => self.random.low(300) as i128,
            _ => self.random.pick(self.plan.numbers).map_or(2, |it| it.saturating_add(near)),
        }
    }

    fn change_number(&mut self, old: i128) -> i128 {
        let step = 1 + self.random.low(16) as i128;
        let (left, right) = self.random.pick(self.pairs).copied().unwrap_or((0, 1));
        let gap = i128::from(right as i64) - i128::from(left as i64);
        match (self.random.below(9), self.random.pick(self.siblings)) {
            (0, _) => old.saturating_add(step),
            (1, _) => old.saturating_sub(step),
            (2, _) => old.saturating_mul(self.random.any([2, 10, -1, 1000])),
            (3, _) => old / self.random.any([2, 10]),
            (4, _) => old ^ (1 << self.random.low(64)),
            (5, Some(Literal::Integer(other))) => {
                other.saturating_add(self.random.any([0, 0, 1, -1]))
            }
            (6, _) => old.saturating_add(self.number().saturating_mul(self.random.any([1, -1]))),
            // As if one operand were this number plus a constant.
            _ => old
                .saturating_add(gap * self.random.any([1, 1, -1]) + self.random.any([0, 0, 1, -1])),
        }
    }

    fn character(&mut self, form: Form) -> char {
        let character = match self.random.below(10) {
            0 => self.random.any(ODD_CHARS),
            1 if form == Form::Bytes => self.random.below(256) as u8 as char,
            1 | 2 => (b' ' + self.random.below(95) as u8) as char,
            3 | 4 => self.random.any(['a', 'b', 'c', '0', '1', '9']),
            _ => {
                let seed: Vec<char> = self.seed().chars().take(40).collect();
                self.random.pick(&seed).copied().unwrap_or('a')
            }
        };
        if form == Form::Bytes { character as u8 as char } else { character }
    }

    fn change_text(&mut self, form: Form, text: &mut Vec<char>) {
        let at = if self.random.one_in(6) {
            self.random.any([0, text.len()])
        } else {
            self.random.below(text.len() + 1)
        };
        let (one, some) =
            (text.len().min(at + 1), text.len().min(at + 1 + self.random.low(text.len())));
        let (range, new): (_, Vec<char>) = match self.random.below(17) {
            0 | 1 => (at..at, vec![self.character(form)]),
            2 | 3 => (at..one, vec![self.character(form)]),
            4 => (at..some, Vec::new()),
            5 => (self.random.any([(0, at), (at, text.len())]).0..at.max(some), Vec::new()),
            6 => (at..at, text[at..some].repeat(1 + self.random.low(3) * self.random.low(24))),
            7 => (at..some, text[at..some].iter().rev().copied().collect()),
            8 => (at..self.random.any([at, some, text.len()]), self.piece()),
            9 => (at..at, self.seed().chars().collect()),
            10 => match self.random.pick(self.siblings) {
                Some(Literal::Text(other)) => {
                    (self.random.any([0, 0, at])..text.len(), other.chars().collect())
                }
                _ => (at..some, self.piece()),
            },
            11 => {
                // Many different characters, near to each other or far apart.
                let first = self.random.any(['a', 'à', 'α', 'а', '一']) as u32;
                let (count, step) =
                    (1 + self.random.low(48) as u32, self.random.any([1, 1, 2, 8, 32]));
                (
                    at..at,
                    (0..count).filter_map(|index| char::from_u32(first + index * step)).collect(),
                )
            }
            12 | 13 => {
                let (left, right) = self.random.pick(self.pairs).copied().unwrap_or((0, 1));
                let (left, right) = self.random.any([(left, right), (left, right), (right, left)]);
                let found = (at..text.len()).chain(0..at).find(|&at| text[at] as u64 == left);
                let wanted = right.wrapping_add(self.random.any([0, 0, 1, u64::MAX]));
                match (found, char::from_u32(wanted as u32)) {
                    (Some(at), Some(wanted)) => (at..at + 1, vec![wanted]),
                    // It may be the length that was compared.
                    _ if right > left && right - left < 300 => (
                        at..at,
                        vec![text.get(at).copied().unwrap_or('a'); (right - left) as usize],
                    ),
                    _ => (at..one, Vec::new()),
                }
            }
            _ => self.change_digits(text, at),
        };
        text.splice(range, new);
    }

    /// A part of a seed, or of another text of the input.
    fn piece(&mut self) -> Vec<char> {
        let text: Vec<char> = match self.random.pick(self.siblings) {
            Some(Literal::Text(other)) if self.random.one_in(2) => other.chars().collect(),
            _ => self.seed().chars().collect(),
        };
        let from = self.random.below(text.len());
        text[from..from + self.random.below(text.len() - from + 1)].to_vec()
    }

    /// Another number in place of the digits at or after `at`.
    fn change_digits(&mut self, text: &[char], at: usize) -> (std::ops::Range<usize>, Vec<char>) {
        let is_digit = |at: &usize| text[*at].is_ascii_digit();
        let inside = (at..text.len()).find(is_digit).unwrap_or(at);
        let start = inside - (0..inside).rev().take_while(is_digit).count();
        let end = inside + (inside..text.len()).take_while(is_digit).count();
        let new = match text[start..end].iter().collect::<String>().parse() {
            Ok(old) if !self.random.one_in(3) => self.change_number(old),
            _ => self.number(),
        };
        let width = self.random.any([0, end - start]);
        (start..end, format!("{:0width$}", new.unsigned_abs()).chars().collect())
    }
}

fn fitted(text: Vec<char>, form: Form) -> Literal {
    let fit = |it: char| if form == Form::Bytes { it as u8 as char } else { it };
    Literal::Text(text.into_iter().take(LONGEST_TEXT).map(fit).collect())
}
