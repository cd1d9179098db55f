//! Literals as people write them.

use crate::suggest::api::Ty;
use crate::suggest::tree::Literal;

/// With `is_typed`, the literal tells its type by itself.
pub fn literal(literal: &Literal, ty: &Ty, is_typed: bool) -> String {
    let name = ty.foreign().map_or("", |it| it.0);
    let suffix = if is_typed { format!("_{name}") } else { String::new() };
    match literal {
        Literal::Integer(code) if name == "char" => {
            format!("{:?}", char::from_u32(*code as u32).unwrap_or('a'))
        }
        Literal::Integer(number) => integer(*number, ty, &suffix),
        Literal::Float(number) if name == "f32" => {
            float(&format!("{:?}", *number as f32), name, &suffix)
        }
        Literal::Float(number) => float(&format!("{number:?}"), name, &suffix),
        Literal::Text(text) if *ty == Ty::text() => string(text),
        Literal::Text(text) => {
            let bytes: Vec<u8> = text.chars().map(|it| it as u8).collect();
            let literal = format!("b\"{}\"", bytes.escape_ascii()).replace("\\'", "'");
            if is_typed { format!("&{literal}[..]") } else { literal }
        }
        Literal::None => String::new(),
    }
}

pub fn integer(number: i128, ty: &Ty, suffix: &str) -> String {
    let (name, (least, most)) = (ty.foreign().map_or("", |it| it.0), ty.range().unwrap_or((0, 0)));
    match number {
        _ if number == most && most > 255 && name != "u128" => format!("{name}::MAX"),
        _ if number == least && least < -128 => format!("{name}::MIN"),
        -99_999..=99_999 => format!("{number}{suffix}"),
        _ => {
            let digits = number.unsigned_abs().to_string().into_bytes();
            let groups: Vec<_> = digits.rchunks(3).rev().map(String::from_utf8_lossy).collect();
            format!("{}{}{suffix}", if number < 0 { "-" } else { "" }, groups.join("_"))
        }
    }
}

/// From its `Debug` form.
pub fn float(text: &str, name: &str, suffix: &str) -> String {
    match text {
        "NaN" => format!("{name}::NAN"),
        "inf" => format!("{name}::INFINITY"),
        "-inf" => format!("{name}::NEG_INFINITY"),
        _ => format!("{text}{suffix}"),
    }
}

pub fn string(text: &str) -> String {
    let escaped = format!("{text:?}");
    let only_quotes = escaped.len() == text.len() + 2 + text.matches(['"', '\\']).count();
    match (only_quotes, text.contains('"')) {
        (true, true) if !text.contains("\"#") => format!("r#\"{text}\"#"),
        (true, false) if text.contains('\\') => format!("r\"{text}\""),
        _ => escaped,
    }
}
