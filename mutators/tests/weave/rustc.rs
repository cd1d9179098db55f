//! Compiles and runs programs, with a stand-in for the runtime.

use std::ops::Range;
use std::process::Command;
use tempfile::TempDir;

const RUNTIME: &str = "
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
static SITE: AtomicU32 = AtomicU32::new(0);
static ARM: AtomicU32 = AtomicU32::new(0);
pub fn choose(site: u32, arm: u32) { SITE.store(site, Relaxed); ARM.store(arm, Relaxed) }
#[inline(never)]
pub fn on(site: u32) -> u32 { if SITE.load(Relaxed) == site { ARM.load(Relaxed) } else { 0 } }
pub use on as hit;
pub fn on_or_observe(site: u32) -> u32 { if ARM.load(Relaxed) == u32::MAX { u32::MAX } else { on(site) } }
pub const UNSET: u8 = 0;
pub fn begin(_: u32, _: u32, _: u32, _: &'static [u8], _: &mut [u8]) {}
pub fn end<T>(_: (), result: T, _: &mut [u8]) -> T { result }
pub fn value<T>(operand: T, _: &mut u8) -> T { operand }
pub fn shared<'a, T: ?Sized>(operand: &'a T, _: &mut u8) -> &'a T { operand }
pub fn mutable<'a, T: ?Sized>(operand: &'a mut T, _: &mut u8) -> &'a mut T { operand }
pub fn variable<T: ?Sized>(_: &T, _: &mut u8) {}";

pub struct Rustc {
    folder: TempDir,
    edition: &'static str,
}

#[derive(Debug)]
pub struct Error {
    pub code: Option<String>,
    pub span: Range<usize>,
    pub message: String,
}

impl Rustc {
    pub fn new(edition: &'static str) -> Rustc {
        let rustc = Rustc { folder: TempDir::new().unwrap(), edition };
        let errors = rustc.call(RUNTIME, &["--crate-type=lib", "--crate-name=__nsmut"]);
        assert!(errors.is_empty(), "{errors:?}");
        rustc
    }

    /// The errors of a program. If there are none, it can be run.
    pub fn build(&self, program: &str) -> Vec<Error> {
        self.call(program, &["--extern=__nsmut=lib__nsmut.rlib", "-Cprefer-dynamic", "-Crpath"])
    }

    pub fn run(&self) -> String {
        let output = Command::new(self.folder.path().join("main")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The dep-info file of a library that compiles.
    pub fn dep_info(&self, library: &str) -> String {
        let errors = self.call(library, &["--crate-type=lib", "--emit=dep-info,metadata"]);
        assert!(errors.is_empty(), "{errors:?}");
        std::fs::read_to_string(self.folder.path().join("main.d")).unwrap()
    }

    fn call(&self, source: &str, arguments: &[&str]) -> Vec<Error> {
        std::fs::write(self.folder.path().join("main.rs"), source).unwrap();
        let output = Command::new("rustc")
            .args([
                "main.rs",
                "--cap-lints=allow",
                "--error-format=json",
                "--edition",
                self.edition,
            ])
            .args(arguments)
            .current_dir(self.folder.path())
            .output()
            .unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        let errors: Vec<Error> = stderr.lines().filter_map(error).collect();
        assert_eq!(errors.is_empty(), output.status.success(), "{stderr}");
        errors
    }
}

fn error(line: &str) -> Option<Error> {
    let diagnostic: serde_json::Value = serde_json::from_str(line).ok()?;
    let spans = diagnostic["spans"].as_array().filter(|_| diagnostic["level"] == "error")?;
    let mut span = spans.iter().find(|span| span["is_primary"] == true)?;
    while span["file_name"] != "main.rs" {
        span = span["expansion"].get("span")?;
    }
    let offset = |name: &str| span[name].as_u64().unwrap() as usize;
    Some(Error {
        code: diagnostic["code"]["code"].as_str().map(str::to_owned),
        span: offset("byte_start")..offset("byte_end"),
        message: diagnostic["message"].to_string(),
    })
}
