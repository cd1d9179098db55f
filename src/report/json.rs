//! JSON with a line for each mutant, which is safe to print in a log or to embed in a page.

use super::text;
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use std::io::{self, Write};

pub fn write(value: &impl Serialize, out: &mut impl Write) -> io::Result<()> {
    value.serialize(&mut Serializer::with_formatter(
        &mut *out,
        Records { open_arrays: 0, separator: ",\n" },
    ))?;
    out.write_all(b"\n")
}

/// All on one line.
pub fn line(value: &serde_json::Value) -> String {
    let (mut bytes, records) = (Vec::new(), Records { open_arrays: 0, separator: "," });
    value
        .serialize(&mut Serializer::with_formatter(&mut bytes, records))
        .expect("a `Value` is JSON");
    String::from_utf8(bytes).expect("JSON is UTF-8") + "\n"
}

/// Compact, but for a separator of its own before each record of an outermost array.
struct Records {
    open_arrays: usize,
    separator: &'static str,
}

impl Formatter for Records {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open_arrays += 1;
        out.write_all(b"[")
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open_arrays -= 1;
        out.write_all(b"]")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        let separator = if self.open_arrays == 1 { self.separator } else { "," };
        out.write_all(&separator.as_bytes()[usize::from(first)..])
    }

    /// Escapes more than JSON asks for; a parser reads the same string.
    fn write_string_fragment<W>(&mut self, out: &mut W, fragment: &str) -> io::Result<()>
    where
        W: Write + ?Sized,
    {
        let (mut written, mut previous) = (0, ' ');
        for (at, c) in fragment.char_indices() {
            let opens_markup = matches!((previous, c), ('#', '#') | ('<', '/' | '!'));
            if opens_markup || (c > '~' && text::is_active(c)) {
                write!(out, "{}\\u{:04x}", &fragment[written..at], c as u32)?;
                written = at + c.len_utf8();
            }
            previous = c;
        }
        out.write_all(&fragment.as_bytes()[written..])
    }
}
