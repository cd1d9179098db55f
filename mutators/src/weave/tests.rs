//! What the weaver makes of the samples. `tests/weave` shows with rustc that the result is right;
//! these show each decision, and notice a wider site or a needless check, which only cost time.

use super::*;
use crate::{Settings, scan};
use std::fmt::Write;

fn loom(source: &str, set: &str) -> (Vec<Edit>, Loom) {
    let settings = Settings { selection: set.parse().unwrap(), ..Settings::default() };
    let driver = source.find("// The driver.").unwrap_or(source.len());
    let mutations = scan(source, Default::default(), &settings).unwrap().mutations;
    let edits = mutations.into_iter().map(|it| it.edit).filter(|it| it.range.start < driver);
    let edits: Vec<_> = edits.collect();
    let loom = Loom::new(source, &edits, 7);
    (edits, loom)
}

pub fn short(code: &str) -> String {
    let code = code.split_whitespace().collect::<Vec<_>>().join(" ");
    if code.len() > 44 { format!("{}…{}", &code[..24], &code[code.len() - 16..]) } else { code }
}

/// A line for each site, with its edits. After an edit, `T` or `E` is its trust if that is more
/// than names, `?` asks for a check of the plain patch, and brackets hold its flow.
fn plans(samples: &str) -> String {
    let mut text = String::new();
    for source in samples.split("// ----\n") {
        let (edits, loom) = loom(source, "all");
        let name = |edit: usize| {
            let Edit { range, text } = &edits[edit];
            format!("{} → {}", short(&source[range.clone()]), short(text))
        };
        for (site, members) in &loom.sites {
            write!(text, "{:?} `{}`{}", site.form, short(&source[site.range.clone()]), site.names)
                .unwrap();
            for (edit, _, arm) in loom.kept(members, &|_| true) {
                let trust = ["", " T", " E"][arm.trust as usize];
                let check = if arm.check_plain { " ?" } else { "" };
                let flow = arm.flow.as_ref().map_or(String::new(), |flow| {
                    format!(
                        " [{}{}]",
                        if flow.jump { "jump " } else { "" },
                        flow.variables.join(" ")
                    )
                });
                write!(text, " ┃ {}{trust}{check}{flow}", name(edit)).unwrap();
            }
            text.push('\n');
        }
        for edit in (0..edits.len()).filter(|&edit| loom.switch(edit).is_none()) {
            writeln!(text, "Rebuilt: {}", name(edit)).unwrap();
        }
        text.push('\n');
    }
    text
}

macro_rules! samples {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            let samples = include_str!(concat!("../../tests/weave/samples/", stringify!($name), ".rs.txt"));
            insta::assert_snapshot!(plans(samples));
        }
    )*};
}
samples!(grammar inference ownership signatures temporaries types);

#[test]
fn each_form_of_switch_is_written_on_the_lines_of_its_source() {
    let forms = [
        ("const fn f(a: u8) -> u8 {\n a\n - 1\n}", "body,arithmetic"),
        ("#[no_implicit_prelude] fn f() { g(); if a { b } else if !c { d } }", "statement,unary"),
        ("fn f() { let g = || -> bool { true }; match a { 0 => { !b } _ => c } }", "boolean,unary"),
        ("fn f() { match a { 0 => b, _ => g } }", "match_arm"),
        ("fn f() { if a { b } else if c { d } else { e }; }", "condition"),
        ("fn f() -> impl Iterator<Item = u8> { a.rev() }", "chain"),
        ("fn f() { g(json!({ \"a\": [b, c] })) }", "entry"),
        ("fn f() { g(a + b - c + d + e + f + g + h + i + j + k + l + m) }", "arithmetic"),
        ("fn f() { g(a && b && c && d && e && f && g && h && i && j && k && l && m) }", "logical"),
    ];
    let woven = forms.map(|(source, set)| {
        let loom = loom(source, set).1;
        assert_eq!(loom.weave(&|_| false).text, source);
        loom.weave(&|edit| edit < 5).text
    });
    insta::assert_snapshot!(woven.join("\n\n"));
}

#[test]
fn an_error_is_traced_to_an_arm_a_site_a_flow_or_nothing() {
    let source = "const OUT: u8 = 0;
        fn f(mut s: S, t: S) -> u8 { g(!site); s = h(); if c { k(t); s = h(); return 1; } end(s, t) }";
    let (edits, loom) = loom(source, "unary,statement,jump,number,body");
    let woven = loom.weave(&|_| true);
    let blame = |code, word: &str| {
        let start = woven.text.rfind(word).unwrap();
        let name = |edit: usize| {
            format!("{}→{}", short(&source[edits[edit].range.clone()]), edits[edit].text)
        };
        match woven.blame(code, start..start + word.len()) {
            Blame::Arm { edit, certain } => format!("{} certain: {certain}", name(edit)),
            Blame::Near(edits) => format!("near {:?}", Vec::from_iter(edits.into_iter().map(name))),
            Blame::Nothing => "nothing".into(),
        }
    };
    let words = ["OUT", "-> u8", "!site", "site", "end", "s, t", "t) ", "0 ", "0"];
    let codes = [None, Some("E0425"), Some("E0308"), Some("E0382"), Some("E0384")];
    let lines = words.iter().flat_map(|word| {
        codes.map(|code| format!("`{word}` {}: {}\n", code.unwrap_or("-"), blame(code, word)))
    });
    insta::assert_snapshot!(lines.collect::<String>());
}

#[test]
fn sites_count_from_the_first_and_arms_from_one() {
    let (edits, loom) = loom("fn f() { g(a + b, !c) }", "arithmetic,unary");
    let switches = (0..=edits.len()).map(|edit| loom.switch(edit).map(|it| (it.site, it.arm)));
    assert_eq!(Vec::from_iter(switches), [Some((7, 1)), Some((7, 2)), Some((8, 1)), None]);
}

#[test]
fn large_copies_end_where_their_function_has_used_up_its_share() {
    let source = format!("fn f() {{ g(vec![{}]) }}", "item, ".repeat(400));
    let (edits, loom) = loom(&source, "entry");
    let woven = (0..edits.len()).filter_map(|edit| loom.switch(edit)).count();
    let share = (128 << 10) + 8 * source.len();
    assert_eq!((edits.len(), woven), (400, share / (source.len() - 20)));
}

#[test]
fn const_fns_are_found_with_their_lines_and_calls() {
    let source = "fn plain() { a() }\nconst fn outer() {\n m::b().c(); assert!(d());\n \
                  const fn inner() { e() }\n}\nimpl T { const fn method() {} }";
    let found =
        const_fns(source).into_iter().map(|it| (it.name, it.lines, Vec::from_iter(it.calls)));
    let expected =
        r#"[("inner", 4..=4, ["e"]), ("outer", 2..=5, ["b", "c", "d"]), ("method", 6..=6, [])]"#;
    assert_eq!(format!("{:?}", Vec::from_iter(found)), expected);
}

#[test]
fn a_group_of_constants_becomes_calls_and_one_copy_for_each_arm() {
    let home = "pub const A: &[u8] =\n &[half(4)];\nconst fn half(n: u8) -> u8 { n / 2 }\n\
                const B: &'static str = if A.len() > 0 { \"\" } else { \"\" };\nconst _: () = assert!(A[0] > 0);\n\
                fn f() { g(A, B) }";
    let user = "use m::A; fn h() { m::A.len(); T::A; }";
    let at = home.find('/').unwrap();
    let edit = Edit { range: at..at + 1, text: "*".into() };
    let [group] = &constants::groups(&[home, user], &[(0, &edit)])[..] else { panic!("one group") };
    let rewritten =
        |file, text| constants::apply(text, group.rewrite(file, text, 3, "a.rs"), &mut []);
    let (switch, arms) = group.switch(home, 3, &[(1, &edit)]);
    let arms =
        arms.into_iter().map(|(arm, bytes)| format!("arm {arm}: {}\n", short(&switch[bytes])));
    let copy = group.rewrite_copy(1, 0, "A + m::A + u8::A + <T>::A + { const A: u8 = B; } + C");
    let parts = [rewritten(0, home), rewritten(1, user), switch.clone(), arms.collect(), copy];
    insta::assert_snapshot!(parts.join("\n\n"));
}

#[test]
fn a_mark_stands_under_each_cfg_around_its_edit() {
    let source = "#[cfg(a)] mod m { #[cfg(b)] fn f() { one; } #[inline] fn g() { #[cfg(c)] two(); }
        #[cfg_attr(d, inline, cfg(e))] fn h() { v![#[cfg(f)] three, four]; } #[cfg_attr(g, inline)] fn i() {
        match x { #[cfg(h)] five => (), } } } fn j() { six }";
    let deleted =
        ["one", "two", " #[cfg(c)] two();", "three", "four", "#[cfg(h)] five => (),", "six"];
    let edits = deleted.map(|old| (old, "")).into_iter().chain([("#[cfg(c)] two();", "()")]);
    let edit = |(old, text): (&str, &str)| {
        let start = source.find(old).unwrap();
        Edit { range: start..start + old.len(), text: text.into() }
    };
    let marked = mark(source, &Vec::from_iter(edits.map(edit).enumerate()));
    insta::assert_snapshot!(marked.strip_prefix(source).unwrap());
}
