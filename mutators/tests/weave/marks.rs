//! What the weaver finds out about code that is not compiled, or that runs in the compiler.

use crate::rustc::Rustc;
use nsmut_mutators::Edit;
use nsmut_mutators::weave::mark;

fn edit(source: &str, old: &str, text: &str) -> Edit {
    let start = source.find(old).unwrap();
    Edit { range: start..start + old.len(), text: text.to_owned() }
}

#[test]
fn the_compiler_reads_only_the_marks_of_compiled_code() {
    let source = "
        #[cfg(windows)] mod a { const A: u8 = 10; }
        mod b { #![cfg(windows)] fn b() -> u8 { 11 } }
        #[cfg_attr(unix, cfg(windows))] fn c() -> u8 { 12 }
        #[cfg(unix)] fn d(x: u8) -> Vec<u8> {
            #[cfg(windows)] let x = 13;
            match x { #[cfg(windows)] 14 => (), _ => () }
            vec![#[cfg(windows)] 15, 16]
        }
        fn e() { #[cfg(windows)] e(); } // No newline.";
    let (arm, call) = ("#[cfg(windows)] 14 => (),", "#[cfg(windows)] e();");
    let gone =
        [("10", "0"), ("11", "0"), ("12", "0"), ("13", "0"), (arm, ""), ("15", "0"), (call, "")];
    let edits = gone.into_iter().chain([("16", "0"), (call, "()")]);
    let edits: Vec<_> = edits.map(|(old, text)| edit(source, old, text)).enumerate().collect();
    let dep_info = Rustc::new("2015").dep_info(&mark(source, &edits));
    let read: Vec<_> =
        dep_info.lines().filter_map(|line| line.strip_prefix("# env-dep:")).collect();
    assert_eq!(read, ["NSMUT_7", "NSMUT_8"]);
}

#[test]
fn what_the_compiler_evaluates_gets_no_switch() {
    let source = "const A: u8 = 7; pub const fn f(x: u8) -> [u8; 2] { [g(x).h() + x; 1 << 1] }";
    let edits = [edit(source, "7", "8"), edit(source, "+", "-"), edit(source, "<<", ">>")];
    let weaver = crate::weaver(source, &edits);
    assert_eq!([0, 1, 2].map(|edit| weaver.switch(edit).is_some()), [false, true, false]);
    assert_eq!(weaver.weave(&|_| false).text, source);
}
