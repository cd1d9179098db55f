//! Only rustc's module loader may see woven text; `include_str!` gets the pristine file.

use super::plan::code_tokens;
use crate::syntax::lexer::Token;

/// The extension of a woven file's pristine copy. It is as long as `rs`, so no offset moves.
pub const PRISTINE_EXTENSION: &str = "r~";

/// Points each `include_str!` and `include_bytes!` of a woven file at its pristine copy, and
/// returns the paths that they had.
pub fn divert_includes(text: &mut String, is_woven: impl Fn(&str) -> bool) -> Vec<String> {
    if !text.contains("include_") {
        return Vec::new();
    }
    let included = |call: &[Token]| {
        let [name, bang, _, path] = call else { return None };
        (matches!(name.text, "include_str" | "include_bytes") && bang.text == "!").then_some(())?;
        let file = path.text.strip_prefix('"')?.strip_suffix('"')?;
        let is_plain = file.ends_with(".rs") && !file.starts_with('/') && !file.contains('\\');
        (is_plain && is_woven(file)).then(|| (path.range().end - 1, file.to_owned()))
    };
    let found: Vec<_> = code_tokens(text).windows(4).filter_map(included).collect();
    for (end, _) in &found {
        text.replace_range(end - PRISTINE_EXTENSION.len()..*end, PRISTINE_EXTENSION);
    }
    found.into_iter().map(|(_, file)| file).collect()
}

#[test]
fn only_includes_of_woven_files_are_diverted() {
    let mut text = r#"include_str!("a.rs"); include_bytes!["b.rs"]; include!("a.rs");"#.to_owned();
    assert_eq!(divert_includes(&mut text, |file| file == "a.rs"), ["a.rs"]);
    assert_eq!(text, r#"include_str!("a.r~"); include_bytes!["b.rs"]; include!("a.rs");"#);
}
