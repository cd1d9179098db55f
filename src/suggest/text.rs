//! Source text with marked paths, which are spelled out only once it is known where the text goes.
//! A mark is made of control characters, which no literal holds unescaped.

use super::api::Scope;

const OPEN: char = '\u{2}';
const CLOSE: char = '\u{3}';

/// `path` starts with `crate` or another crate's name, and can be used in `scope`.
pub fn path(scope: Scope, path: &str) -> String {
    format!("{OPEN}{scope} {path}{CLOSE}")
}

/// Marks each path that stands between backticks, for a call into the standard library.
pub fn marked(text: &str) -> String {
    let part = |(at, it): (usize, &str)| {
        if at % 2 == 1 { path(super::api::PUBLIC, it) } else { it.into() }
    };
    text.split('`').enumerate().map(part).collect()
}

pub fn paths(text: &str) -> impl Iterator<Item = (Scope, &str)> {
    text.split(OPEN).skip(1).filter_map(|it| {
        let (scope, path) = it.split_once(CLOSE)?.0.split_once(' ')?;
        Some((scope.parse().ok()?, path))
    })
}

pub fn spell(text: &str, mut spelled: impl FnMut(&str) -> String) -> String {
    let part = |it: &str| match it.split_once(CLOSE) {
        Some((mark, rest)) => spelled(mark.split_once(' ').map_or(mark, |it| it.1)) + rest,
        None => it.into(),
    };
    text.split(OPEN).map(part).collect()
}

/// Puts the arguments in place of `$0`, `$1` and so on. `arg` is told whether a `.` or `[` follows.
pub fn fill(template: &str, mut arg: impl FnMut(usize, bool) -> String) -> String {
    let mut parts = template.split('$');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = part.trim_start_matches(|it: char| it.is_ascii_digit());
        let is_receiver = rest.starts_with(['.', '[']) && !rest.starts_with("..");
        text += &arg(part[..part.len() - rest.len()].parse().unwrap_or(0), is_receiver);
        text += rest;
    }
    text
}

pub fn snake_case(name: &str) -> String {
    let (mut snake, mut was_lower) = (String::new(), false);
    for it in name.trim_start_matches("r#").chars() {
        snake.extend((it.is_uppercase() && was_lower).then_some('_'));
        snake.extend(it.to_lowercase());
        was_lower = it.is_lowercase() || it.is_ascii_digit();
    }
    snake
}
