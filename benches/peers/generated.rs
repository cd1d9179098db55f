//! Generated crates whose right verdicts are known.

use crate::project::Project;
use anyhow::Result;

/// A library, and what `classic` must find in it.
pub struct Generated {
    source: String,
    pub mutants: usize,
    /// How the name of the one missed mutant starts and ends. Tests kill all the others.
    pub miss: Option<(String, &'static str)>,
}

impl Generated {
    /// The missed mutant is on the line marked `// missed`.
    fn new(code: &str, test: &str, mutants: usize, miss: &'static str) -> Generated {
        let line = code.lines().position(|line| line.ends_with("// missed"));
        let miss = line.map(|line| (format!("src/lib.rs:{}:", line + 1), miss));
        Generated { source: format!("{code}\n#[test]\nfn test() {{ {test} }}\n"), mutants, miss }
    }

    pub fn project(&self) -> Result<Project> {
        Project::package("", &[("src/lib.rs".into(), self.source.clone())])
    }
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

/// As many mutants as tests, in one file: each function has four of both.
pub fn wide(mutants: usize) -> Generated {
    let source = lines(mutants / 4, |f| {
        let tests = lines(4, |t| {
            format!("#[test]\nfn f{f}_{t}() {{ assert_eq!(f{f}({}, 3), {}); }}", t + 5, t + 8)
        });
        format!("pub fn f{f}(a: u32, b: u32) -> u32 {{ a + b }}\n{tests}")
    });
    Generated { source, mutants, miss: None }
}

pub fn sum() -> Generated {
    sum_of(300, "", "")
}

pub fn parentheses() -> Generated {
    sum_of(61, "(", ")")
}

/// Each `+` has two mutants and the body has three. The last term is 0, so its sign is missed.
fn sum_of(terms: usize, open: &str, close: &str) -> Generated {
    let (opened, middle) = (open.repeat(terms - 1), format!("+ a{close}\n").repeat(terms - 2));
    let body = format!("{opened}a\n{middle}+ zero{close} // missed\n");
    let code = format!("pub fn sum(a: i64, zero: i64) -> i64 {{\n{body}}}");
    let test = format!("assert_eq!(sum(3, 0), {});", 3 * (terms - 1));
    Generated::new(&code, &test, 2 * (terms - 1) + 3, "replace + with - in sum")
}

/// The test tries every arm but the last.
pub fn arms() -> Generated {
    let arms = lines(1999, |n| format!("{n} => {},", n + 1));
    let body = format!("match n {{\n{arms}1999 => 2000, // missed\n_ => 0,\n}}");
    let code = format!("pub fn next(n: u32) -> u32 {{\n{body}\n}}");
    let test = "for n in 0..1999 { assert_eq!(next(n), n + 1); }";
    Generated::new(&code, test, 2002, "delete match arm 1999 in next")
}

/// Both branches of the innermost `if` are the same.
pub fn ifs() -> Generated {
    let opened = lines(59, |n| format!("if n != {n} {{"));
    let closed = lines(59, |n| format!("}} else {{ {} }}", 58 - n));
    let innermost = "if n != 59 { n } else { n } // missed";
    let code = format!("pub fn depth(n: u32) -> u32 {{\n{opened}{innermost}\n{closed}}}");
    let test = "for n in 0..=60 { assert_eq!(depth(n), n); }";
    Generated::new(&code, test, 62, "replace != with == in depth")
}

/// 100,000 lines in 100 modules.
pub fn long() -> Result<Project> {
    let module = lines(100, |f| {
        format!(
            "pub fn f{f}(values: &[u32], limit: u32) -> u32 {{
    let mut total = {f};
    for &value in values {{
        if value < limit && value != 7 {{
            total += value * 2;
        }}
    }}
    total
}}
"
        )
    });
    let mut files: Vec<_> = (0..100).map(|m| (format!("src/m{m}.rs"), module.clone())).collect();
    files.push(("src/lib.rs".into(), lines(100, |m| format!("pub mod m{m};"))));
    Project::package("", &files)
}
