//! A value of a built-in type, and Rust's operators on it. `None` stands for a possible panic, and
//! for all else that is not sure.
//!
//! The runtime holds a copy of this file, so it uses only `core`, as an old rustc knows it.

use core::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Type {
    /// The operand was not evaluated.
    Unset,
    /// It is not built in, or it is a `u128` that no `i128` holds.
    Opaque,
    /// A literal, which takes the type of the other operand.
    AnyInteger,
    AnyFloat,
    Bool,
    Char,
    F32,
    F64,
    /// With its number of bits.
    Signed(u8),
    Unsigned(u8),
}

#[rustfmt::skip]
const TYPES: [Type; 16] = [
    Type::Unset, Type::Opaque, Type::Bool, Type::Char, Type::F32, Type::F64,
    Type::Signed(8), Type::Signed(16), Type::Signed(32), Type::Signed(64), Type::Signed(128),
    Type::Unsigned(8), Type::Unsigned(16), Type::Unsigned(32), Type::Unsigned(64),
    Type::Unsigned(128),
];

/// Packed, since each observed operand takes room in a stack frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C, packed(8))]
pub struct Value {
    /// For a float, the bits of an `f64`.
    pub number: i128,
    pub ty: Type,
}

impl From<bool> for Value {
    fn from(truth: bool) -> Value {
        Value { number: truth.into(), ty: Type::Bool }
    }
}

impl Value {
    pub const UNSET: Value = Value { number: 0, ty: Type::Unset };

    /// The last word is never 0, so it tells whether the words have been written.
    pub fn to_words(self) -> [u64; 3] {
        let code = TYPES.iter().position(|&ty| ty == self.ty).unwrap_or(1);
        [self.number as u64, (self.number >> 64) as u64, code as u64 + 1]
    }

    pub fn from_words([low, high, code]: [u64; 3]) -> Option<Value> {
        let ty = *TYPES.get(code.checked_sub(1)? as usize)?;
        Some(Value { number: i128::from(high as i64) << 64 | i128::from(low), ty })
    }

    pub fn is_known(self) -> bool {
        self.ty > Type::Opaque
    }

    pub fn is_float(self) -> bool {
        matches!(self.ty, Type::AnyFloat | Type::F32 | Type::F64)
    }

    pub fn as_float(self) -> f64 {
        f64::from_bits(self.number as u64)
    }

    /// Which NaN an operation gives is not specified.
    pub fn float(number: f64, ty: Type) -> Option<Value> {
        let rounded = if ty == Type::F32 { f64::from(number as f32) } else { number };
        (!number.is_nan()).then_some(Value { number: rounded.to_bits().into(), ty })
    }

    pub fn integer(number: i128, ty: Type) -> Option<Value> {
        let fits = match ty {
            Type::Signed(bits) => matches!(number >> (bits - 1), 0 | -1),
            Type::Unsigned(bits) => number >= 0 && number >> (bits - 1) <= 1,
            Type::Char => u32::try_from(number).ok().and_then(char::from_u32).is_some(),
            Type::Bool => matches!(number, 0 | 1),
            _ => false,
        };
        fits.then_some(Value { number, ty })
    }

    /// A literal with the type `ty`; any other value only if it has that type.
    pub fn typed_as(self, ty: Type) -> Option<Value> {
        match (self.ty, ty) {
            (Type::AnyInteger, _) => Value::integer(self.number, ty),
            (Type::AnyFloat, Type::F32 | Type::F64) => Value::float(self.as_float(), ty),
            (Type::AnyFloat, _) => None,
            (own, _) => (own == ty).then_some(self),
        }
    }

    /// Both values with one type.
    pub fn unify(self, other: Value) -> Option<(Value, Value)> {
        let ty = self.ty.max(other.ty);
        Some((self.typed_as(ty)?, other.typed_as(ty)?))
    }

    pub fn complement(self) -> Option<Value> {
        match self.ty {
            Type::Bool => Some(Value::from(self.number == 0)),
            _ => Value::wrapped(!self.number, self.ty),
        }
    }

    pub fn negated(self) -> Option<Value> {
        if self.is_float() {
            return Value::float(-self.as_float(), self.ty);
        }
        Value::integer(self.number.checked_neg()?, self.ty)
    }

    /// Cuts `number` down to the bits of `ty`.
    fn wrapped(number: i128, ty: Type) -> Option<Value> {
        let number = match ty {
            Type::Signed(bits) => number << (128 - bits) >> (128 - bits),
            Type::Unsigned(bits) => ((number as u128) << (128 - bits) >> (128 - bits)) as i128,
            _ => return None,
        };
        Value::integer(number, ty)
    }

    /// `operator` is a byte of a formula.
    pub fn combine(self, operator: u8, right: Value) -> Option<Value> {
        if matches!(operator, b'S' | b'R') {
            let (Type::Signed(bits) | Type::Unsigned(bits)) = self.ty else { return None };
            let by = u8::try_from(right.number).ok().filter(|&by| by < bits)?;
            let shifted = if operator == b'S' { self.number << by } else { self.number >> by };
            return Value::wrapped(shifted, self.ty);
        }
        let (left, right) = self.unify(right)?;
        let (a, b, ty) = (left.number, right.number, left.ty);
        let (x, y) = (left.as_float(), right.as_float());
        let order = if left.is_float() { x.partial_cmp(&y) } else { Some(a.cmp(&b)) };
        let truth = |holds: fn(Ordering) -> bool| Some(Value::from(order.map(holds) == Some(true)));
        match operator {
            b'=' => truth(Ordering::is_eq),
            b'N' => Some(Value::from(order != Some(Ordering::Equal))),
            b'<' => truth(Ordering::is_lt),
            b'>' => truth(Ordering::is_gt),
            b'L' => truth(Ordering::is_le),
            b'G' => truth(Ordering::is_ge),
            // An `f64` has so many more digits that rounding twice gives what `f32` would.
            b'+' if left.is_float() => Value::float(x + y, ty),
            b'-' if left.is_float() => Value::float(x - y, ty),
            b'*' if left.is_float() => Value::float(x * y, ty),
            b'/' if left.is_float() => Value::float(x / y, ty),
            _ if left.is_float() => None,
            b'+' => Value::integer(a.checked_add(b)?, ty),
            b'-' => Value::integer(a.checked_sub(b)?, ty),
            b'*' => Value::integer(a.checked_mul(b)?, ty),
            b'/' => Value::integer(a.checked_div(b)?, ty),
            // The remainder overflows where the quotient does.
            b'%' => Value::integer(a.checked_div(b)?, ty).and(Value::integer(a % b, ty)),
            b'&' => Value::integer(a & b, ty),
            b'|' => Value::integer(a | b, ty),
            b'^' => Value::integer(a ^ b, ty),
            _ => None,
        }
    }
}
