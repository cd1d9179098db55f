//! Turns the doctests that rustdoc extracts into as few crates as possible.

use serde::Deserialize;
use std::collections::BTreeMap;
use std::ops::Range;

/// Says which doctest of a merged crate to run. An argument would reach the doctest's own code.
pub const WHICH: &str = "NSMUT_DOCTEST";
/// Code with one of these words can tell that it shares a crate.
const TELLTALES: [&str; 13] = [
    "type_name",
    "module_path!",
    "line!",
    "column!",
    "file!",
    "Location",
    "global_allocator",
    "no_mangle",
    "macro_export",
    "crate::",
    "no_std",
    "no_main",
    "inventory",
];

/// What `rustdoc --output-format=doctest` prints.
#[derive(Deserialize)]
pub struct Extracted {
    pub format_version: u32,
    pub doctests: Vec<Doctest>,
}

#[derive(Clone, Deserialize)]
pub struct Doctest {
    pub name: String,
    pub file: String,
    #[serde(rename = "doctest_attributes")]
    pub is: Attributes,
    /// `None` if it does not parse.
    doctest_code: Option<Code>,
    original_code: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Attributes {
    pub should_panic: bool,
    pub no_run: bool,
    pub compile_fail: bool,
    pub test_harness: bool,
    #[serde(default)]
    pub error_codes: Vec<String>,
    standalone_crate: bool,
    ignore: Ignore,
    edition: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
enum Ignore {
    None,
    All,
    Some(Vec<String>),
}

#[derive(Clone, Deserialize)]
struct Code {
    crate_level: String,
    code: String,
    wrapper: Option<Wrapper>,
}

#[derive(Clone, Deserialize)]
struct Wrapper {
    before: String,
    after: String,
}

/// One crate of doctests.
pub struct Source {
    pub text: String,
    pub edition: String,
    /// Each doctest's index, and its bytes of the text.
    pub members: Vec<(usize, Range<usize>)>,
}

impl Doctest {
    pub fn is_ignored(&self, target: &str) -> bool {
        match &self.is.ignore {
            Ignore::None => false,
            Ignore::All => true,
            Ignore::Some(targets) => targets.iter().any(|part| target.contains(part)),
        }
    }

    fn head(&self) -> &str {
        self.doctest_code.as_ref().map_or("", |code| &code.crate_level)
    }

    fn body(&self) -> String {
        match &self.doctest_code {
            Some(Code { code, wrapper: Some(around), .. }) => {
                format!("{}{code}{}", around.before, around.after)
            }
            Some(Code { code, .. }) => code.clone(),
            None => self.original_code.clone(),
        }
    }

    /// Stays the same when it only moves.
    pub fn digest(&self) -> String {
        let all = format!("{:?}", (&self.is, self.head(), &self.original_code));
        blake3::hash(all.as_bytes()).to_string()
    }

    pub fn can_merge(&self) -> bool {
        let (is, code) = (&self.is, &self.original_code);
        !(is.compile_fail
            || is.test_harness
            || is.standalone_crate
            || TELLTALES.iter().any(|word| code.contains(word)))
    }

    pub fn alone(&self, index: usize, edition: &str) -> Source {
        let text = format!("{}\n{}\n", self.head(), self.body());
        Source {
            edition: self.is.edition.clone().unwrap_or(edition.into()),
            members: vec![(index, 0..text.len())],
            text,
        }
    }
}

/// One crate for each edition and set of crate attributes among `doctests`.
pub fn merge<'a>(
    doctests: impl Iterator<Item = (usize, &'a Doctest)>,
    edition: &str,
    library: &str,
) -> Vec<Source> {
    let import = format!("extern crate r#{library};");
    let mut kinds: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, doctest) in doctests {
        let is_lint = |line: &str| {
            let attribute = line.trim_start_matches(['#', '!', '[']);
            line.ends_with(")]")
                && ["allow(", "warn(", "deny(", "forbid("]
                    .iter()
                    .any(|it| attribute.starts_with(it))
        };
        let lines = doctest.head().lines().map(str::trim);
        let head: Vec<_> =
            lines.filter(|line| !line.is_empty() && !is_lint(line) && *line != import).collect();
        kinds
            .entry((doctest.is.edition.as_deref().unwrap_or(edition), head))
            .or_default()
            .push((index, doctest));
    }
    let mut sources = Vec::new();
    for ((edition, head), doctests) in kinds {
        let mut text = head.join("\n") + "\n";
        if edition == "2015"
            && doctests.iter().any(|(_, it)| it.head().contains(&import))
            && !text.contains(library)
        {
            text += &import;
        }
        let (mut members, mut arms) = (Vec::new(), String::new());
        for (index, doctest) in doctests {
            let start = text.len();
            let entry = "pub fn __nsmut_main() -> impl ::std::process::Termination { main() }";
            text += &format!("mod doctest_{index} {{\n{}\n{entry}\n}}\n", doctest.body());
            members.push((index, start..text.len()));
            if !doctest.is.no_run {
                arms += &format!("\"{index}\" => doctest_{index}::__nsmut_main().report(),\n");
            }
        }
        text += &format!(
            "fn main() -> ::std::process::ExitCode {{\nuse std::process::Termination;\n\
             match &*::std::env::var(\"{WHICH}\").unwrap_or_default() {{\n{arms}_ => ::std::process::abort(),\n}}\n}}\n"
        );
        sources.push(Source { text, edition: edition.into(), members });
    }
    sources
}
