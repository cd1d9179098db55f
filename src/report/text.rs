//! Keeps source and test output from acting on whatever displays it.

use regex::Regex;
use std::borrow::Cow;
use std::sync::LazyLock;

/// Whether a terminal, an XML parser or a bidirectional layout would obey or refuse a character.
pub fn is_active(c: char) -> bool {
    let layout = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    (c.is_control() && c != '\n' && c != '\t') || layout || matches!(c, '\u{fffe}' | '\u{ffff}')
}

fn picture(c: char) -> char {
    let picture = char::from_u32(0x2400 + c as u32).filter(|_| c < ' ');
    picture.unwrap_or(char::REPLACEMENT_CHARACTER)
}

/// Lines that end in LF, with a picture for each active character. Columns stay as they are.
pub fn block(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    let lines = text.replace("\r\n", "\n");
    lines.chars().map(|c| if is_active(c) { picture(c) } else { c }).collect()
}

/// A name or a path, on one line.
pub fn line(text: &str) -> Cow<'_, str> {
    let block = block(text);
    if block.contains(['\n', '\t']) { block.replace(['\n', '\t'], " ").into() } else { block }
}

/// What a test or a compiler printed, without its colours.
pub fn output(text: &str) -> String {
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| Regex::new("\x1b\\[[0-9;:]*m").unwrap());
    block(&COLOUR.replace_all(text, "")).trim_end().to_owned()
}

/// Breaks up what a CI runner would take from its log as a command: `::` at the start of a line
/// (GitHub), and `##[` or `##name[` anywhere (GitHub, Azure, TeamCity).
pub fn without_commands(text: &str) -> String {
    static COMMAND: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^([^\S\n]*:)(:+)|(##[a-zA-Z]*)(\[)").unwrap());
    COMMAND.replace_all(text, "$1$3 $2$4").into_owned()
}

/// At most `bytes` bytes, the ellipsis included.
pub fn cut(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    format!("{}…", &text[..text.floor_char_boundary(bytes - '…'.len_utf8())]).into()
}

/// A diff without the names of its file, unless it changes several.
pub fn hunks(diff: &str) -> Cow<'_, str> {
    let start = diff.find("\n@@ ").filter(|at| !diff[*at..].contains("\n+++ "));
    block(start.map_or(diff, |at| &diff[at + 1..]).trim_end_matches(['\r', '\n']))
}
