//! What `default` leaves out, even where `classic` has it.

use crate::{Place, Settings, scan};

/// The mutants of a function body that `default` lacks, of those in `all` whose families it has.
fn dropped(code: &str) -> Vec<String> {
    let found = |set: &str| {
        let settings = Settings { selection: set.parse().unwrap(), ..Settings::default() };
        scan(&format!("fn f() {{ {code} }}"), Place::default(), &settings).unwrap().mutations
    };
    let default = Vec::from_iter(found("default").iter().map(|it| it.key));
    let noise = found("all").into_iter().filter(|it| it.place.noise && !default.contains(&it.key));
    let noise = noise.filter(|it| it.family.set < crate::Set::All);
    noise.map(|it| it.description.split(" in f").next().unwrap().to_owned()).collect()
}

#[test]
fn a_tie_that_cannot_happen_or_matter() {
    for code in [
        "if a == b { x } else if a > b { y }",
        "if b == a { x } else { if a > b { y } }",
        "if b >= a { return; } if a > b { y }",
        "if a.len() == 0 { continue } a.len() > 0",
        "if a != b { a > b }",
        "a != b && a > b",
        "if a > b { b = a; }",
        "if a > b { a - b } else { b - a }",
        "if a > 9 { 9 } else { a }",
    ] {
        assert_eq!(dropped(code), ["replace > with >="], "{code}");
    }
    for code in [
        "if a == b { x } if a > b { y }",
        "if a == b { return; } a += c; if a > b { y }",
        "if a == b { return; } else { a = c } if a > b { y }",
        "if a == b { return; } while a > b { g() }",
        "if a == b { a > b }",
        "if a == c { x } else if a > b { y }",
        "if g() == b { x } else if g() > b { y }",
        "a == b && a > b",
        "if a > b { b = a; at = i; }",
        "if a > b { a } else { b }",
    ] {
        assert_eq!(dropped(code), [""; 0], "{code}");
    }
}

#[test]
fn a_size_keeps_one_mutant_unless_any_size_would_do() {
    let kept = |code: &str| {
        let settings = Settings { selection: "default".parse().unwrap(), ..Settings::default() };
        let found = scan(code, Place::default(), &settings).unwrap().mutations.into_iter();
        Vec::from_iter(found.filter(|it| it.family.name != "body").map(|it| it.replacement))
    };
    assert_eq!(kept("const MAX_UPLOAD: usize = 10 * (1 << 20);"), ["/"]);
    assert_eq!(kept("const MIB: usize = 1 << 20;"), [">>"]);
    assert_eq!(kept("const DAY: usize = 24 * 3000;"), ["+", "/"]);
    assert_eq!(kept("const BUFFER_LEN: usize = 2 * 20;"), ["+", "/"]);
    for code in [
        "const BUFFER_CAPACITY: usize = 64 * (1 << 10);",
        "fn f() { S { a, dfa_size_limit: 1000 * 1024 } }",
        "fn f() { a.cache_capacity(10 << 20) }",
        "fn f() { let mut buf = vec![0; 4096]; }",
        "fn f() { let n = a.len() * 2 + 1; Vec::with_capacity(n) }",
        "fn f() { sleep(from_millis(50)) }",
    ] {
        assert_eq!(kept(code), [""; 0], "{code}");
    }
    assert_eq!(dropped("let n = a * 2; b.reserve(n); b.resize(n, c)"), [""; 0]);
}

#[test]
fn hints_hashes_logs_and_help() {
    for code in [
        "impl Iterator for A { fn size_hint(&self) -> usize { b } }",
        "impl Hash for A { fn hash(&self) { a.hash(s); b } }",
        "mod m { struct A; impl Hasher for A { fn finish(&self) -> u64 { a } } }",
        "impl Debug for A { fn fmt(&self) -> bool { a } }",
        "if a && !b.is_empty() { debug!(); }",
        "fn doc_short() -> &str { \"Search them all.\" }",
        "impl Error for A { fn description(&self) -> &str { \"bad glob\" } }",
        "fn print_usage() { println!(\"Usage: a\"); }",
        "Arg::new(a).help(\"Quiet\")",
        "a.optflag(b, c, \"say less\")",
    ] {
        assert_ne!(dropped(code), [""; 0], "{code}");
    }
    let folded = dropped("impl Hash for A { fn hash(&self) { a.to_lowercase().hash(s) } }");
    assert_eq!(folded, ["replace f::<impl Hash for A>::hash with ()"]);
    for code in [
        "mod m { impl Iterator for A { fn size_hint() { b } } impl ExactSizeIterator for A {} }",
        "mod m { pub struct A; impl Hasher for A { fn finish(&self) -> u64 { a } } }",
        "mod m { impl Hash for A { fn hash(&self) { a } } impl Borrow<str> for A {} }",
        "if a && b { eprintln!(); }",
        "if a && save() { debug!(); }",
        "drop(send(a + b));",
        "a.reserve(b + c); unsafe { a.set_len(b + c) }",
        "fn disk_usage() -> String { format!(\"{a} B\") }",
        "fn doc_format() -> &str { \"html\" }",
        "a.optflag(\"q\", \"quiet\", b)",
    ] {
        assert_eq!(dropped(code), [""; 0], "{code}");
    }
}

#[test]
fn a_failed_write_that_the_next_one_reports() {
    let first = ["ignore the error of w.write_all(a)"];
    assert_eq!(dropped("w.write_all(a)?; g(); writeln!(w)?;"), first);
    assert_eq!(dropped("for a in b { w.write_all(a)?; } write!(w, c)"), first);
    for code in [
        "w.write_all(a)?; other.write_all(a)?;",
        "w.write_all(a)?; if b { w.write_all(a)?; }",
        "w.write_all(a)?; if b { return c; } w.write_all(a)?;",
        "w.write_all(a)?; w.flush()?; let _ = w.write_all(a);",
        "g(|| { w.write_all(a)?; b }); w.write_all(a)?;",
    ] {
        assert_eq!(dropped(code), [""; 0], "{code}");
    }
}

#[test]
fn bits_that_cannot_meet_or_are_dropped() {
    assert_eq!(dropped("(a << 6) | (b << 1) | c"), ["replace | with ^"; 2]);
    assert_eq!(dropped("(a & 0xf0) >> 4"), ["replace 0xf0 with 0xf1"]);
    for code in [
        "a | b",
        "a | (1 << n)",
        "(1 << 2) | a",
        "(a << 1) | 2",
        "(a & 0x1f) >> n",
        "(a & 0x2f) >> 4",
    ] {
        assert_eq!(dropped(code), [""; 0], "{code}");
    }
}
