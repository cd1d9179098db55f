//! Only rustc's module loader may see woven text; `include_str!` gets the pristine file.

use crate::snapshot::normal;
use regex::Regex;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// Where the pristine copy of a woven file goes. The name is as long, so no offset moves.
pub fn pristine_copy(file: &Path) -> PathBuf {
    file.with_extension("r~")
}

/// Points each `include_str!` and `include_bytes!` of a Rust file at its pristine copy, and
/// returns those files.
pub fn divert(path: &Path, text: &mut String, is_woven: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"include_(?:str|bytes)!\s*\(\s*"([^"\\/][^"\\]*\.rs)""#)
            .expect("a valid pattern")
    });
    let names = INCLUDE.captures_iter(text).filter_map(|found| found.get(1));
    let files = names.map(|name| (name.end(), normal(&path.with_file_name(name.as_str()))));
    let files: Vec<_> = files.filter(|(_, file)| is_woven(file)).collect();
    for (end, _) in &files {
        text.replace_range(end - 1..*end, "~");
    }
    files.into_iter().map(|(_, file)| file).collect()
}
