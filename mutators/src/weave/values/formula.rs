//! Computes what an expression over built-in types gives, from the values of its operands.
//!
//! The runtime holds a copy of this file, so it uses only `core`, as an old rustc knows it.
//!
//! A formula is in prefix notation, with one byte for each operator. A lowercase letter is a slot,
//! which holds the value of an operand, and `#5;` is a literal. So `total + 1 <= limit` is `L+a#1;b`.

use super::value::{Type, Value};

/// Each binary operator with its byte.
pub const OPERATORS: [(&str, u8); 18] = [
    ("+", b'+'),
    ("-", b'-'),
    ("*", b'*'),
    ("/", b'/'),
    ("%", b'%'),
    ("&", b'&'),
    ("|", b'|'),
    ("^", b'^'),
    ("<<", b'S'),
    (">>", b'R'),
    ("==", b'='),
    ("!=", b'N'),
    ("<", b'<'),
    (">", b'>'),
    ("<=", b'L'),
    (">=", b'G'),
    ("&&", b'A'),
    ("||", b'O'),
];
pub const NOT: u8 = b'!';
pub const NEGATE: u8 = b'~';
pub const TRUE: u8 = b'T';
pub const FALSE: u8 = b'F';
/// Before a decimal integer, or the decimal bits of an `f64`. Both end at a semicolon.
pub const INTEGER: u8 = b'#';
pub const FLOAT: u8 = b'.';
/// Before a slot and a literal: the literal, with the type of the slot.
pub const TYPED_AS: u8 = b':';
/// Before a slot and a formula: the slot holds the formula's value, should that be unknown.
pub const OR_SLOT: u8 = b'?';
/// Before a slot: its value, where the operand itself is not evaluated.
pub const UNTOUCHED: u8 = b'K';

/// Why an operand has no effect. Each is a bit; all but `ALWAYS` depend on the type of a variable.
pub mod pure {
    pub const ALWAYS: u8 = 1;
    /// It is `*variable`.
    pub const IF_REFERENCE: u8 = 2;
    /// It calls a method such as `len` on the variable.
    pub const IF_COLLECTION: u8 = 4;
    pub const IF_OPTION: u8 = 8;
    pub const IF_CHAR: u8 = 16;
    pub const IF_CHAR_OR_BYTE: u8 = 32;
}

pub struct Computed {
    /// `None` if it needs an operand that is unset or of another type, or if it may panic.
    pub value: Option<Value>,
    /// A bit for each slot whose operand it evaluates.
    pub evaluated: u32,
    /// A bit for each slot whose value it uses.
    pub used: u32,
}

pub fn compute(formula: &[u8], slots: &dyn Fn(usize) -> Value) -> Computed {
    let mut reader = Reader { rest: formula, slots, evaluated: 0, used: 0 };
    let value = reader.term(true);
    Computed { value, evaluated: reader.evaluated, used: reader.used }
}

struct Reader<'a> {
    rest: &'a [u8],
    slots: &'a dyn Fn(usize) -> Value,
    evaluated: u32,
    used: u32,
}

impl Reader<'_> {
    fn byte(&mut self) -> u8 {
        let Some((&first, rest)) = self.rest.split_first() else { return b';' };
        self.rest = rest;
        first
    }

    fn slot(&mut self, letter: u8, runs: bool) -> Option<Value> {
        let index = usize::from(letter - b'a');
        let value = Some((self.slots)(index)).filter(|value| runs && value.is_known());
        self.used |= u32::from(value.is_some()) << index;
        value
    }

    fn number(&mut self) -> i128 {
        let (mut number, mut sign) = (0, 1);
        loop {
            match self.byte() {
                b';' => return number,
                b'-' => sign = -1,
                digit => number = number * 10 + sign * i128::from(digit - b'0'),
            }
        }
    }

    /// Reads one term to its end. It `runs` unless `&&` or `||` cuts it off.
    fn term(&mut self, runs: bool) -> Option<Value> {
        match self.byte() {
            letter @ b'a'..=b'z' => {
                self.evaluated |= u32::from(runs) << (letter - b'a');
                self.slot(letter, runs)
            }
            TRUE => Some(Value::from(true)),
            FALSE => Some(Value::from(false)),
            INTEGER => Some(Value { number: self.number(), ty: Type::AnyInteger }),
            FLOAT => Some(Value { number: self.number(), ty: Type::AnyFloat }),
            NOT => self.term(runs)?.complement(),
            NEGATE => self.term(runs)?.negated(),
            UNTOUCHED => {
                let letter = self.byte();
                self.slot(letter, runs)
            }
            TYPED_AS => {
                let (original, literal) = (self.term(runs), self.term(runs));
                literal?.typed_as(original?.ty)
            }
            OR_SLOT => {
                let (letter, used) = (self.byte(), self.used);
                self.term(runs).or_else(|| {
                    self.used = used;
                    self.slot(letter, runs)
                })
            }
            operator @ (b'A' | b'O') => {
                let left = self.term(runs);
                let goes_on = left == Some(Value::from(operator == b'A'));
                let right = self.term(runs && goes_on);
                if goes_on { right } else { left }
            }
            b';' => None,
            operator => {
                let (left, right) = (self.term(runs), self.term(runs));
                left?.combine(operator, right?)
            }
        }
    }
}
