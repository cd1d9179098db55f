//! Reads the value of a literal from its text.

use super::formula::{FALSE, FLOAT, INTEGER, TRUE};
use syn::Lit;

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Bool(bool),
    /// A `char` or a byte too.
    Integer(i128),
    Float(f64),
    Text(Vec<u8>),
}

impl Literal {
    /// `text` may have a minus sign.
    pub fn parse(text: &str) -> Option<Literal> {
        Some(match syn::parse_str(text).ok()? {
            Lit::Bool(it) => Literal::Bool(it.value),
            Lit::Int(it) if it.suffix().starts_with('f') => Literal::float(it.base10_digits())?,
            Lit::Int(it) => Literal::Integer(it.base10_parse().ok()?),
            Lit::Float(it) => Literal::float(it.base10_digits())?,
            Lit::Byte(it) => Literal::Integer(it.value().into()),
            Lit::Char(it) => Literal::Integer(u32::from(it.value()).into()),
            Lit::Str(it) => Literal::Text(it.value().into()),
            Lit::ByteStr(it) => Literal::Text(it.value()),
            _ => return None,
        })
    }

    /// Its type is not known, so it must give the same `f32` by way of an `f64`.
    fn float(digits: &str) -> Option<Literal> {
        let (wide, narrow) = (digits.parse::<f64>().ok()?, digits.parse::<f32>().ok()?);
        (wide as f32 == narrow).then_some(Literal::Float(wide))
    }

    pub fn formula(&self) -> Option<String> {
        Some(match self {
            Literal::Bool(truth) => char::from(if *truth { TRUE } else { FALSE }).into(),
            Literal::Integer(number) => format!("{}{number};", char::from(INTEGER)),
            Literal::Float(number) => format!("{}{};", char::from(FLOAT), number.to_bits()),
            Literal::Text(_) => return None,
        })
    }
}
