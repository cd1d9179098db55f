use super::*;
use std::process::Command;

fn run(files: &[(&str, &str)], mutators: &str) -> anyhow::Result<Discovery> {
    let read = |path: &Path| match files.iter().find(|(name, _)| path == Path::new(name)) {
        Some((_, text)) => Ok(text.as_bytes().to_vec()),
        None => Err(std::io::ErrorKind::NotFound.into()),
    };
    let roots = [Root { package: "p".into(), file: files[0].0.into() }];
    let options = Options { mutators: mutators.into(), ..Options::default() };
    discover(&roots, &options, &read, &|path| !path.contains("excluded"))
}

fn mutated_files(discovery: &Discovery) -> Vec<&str> {
    discovery.files.iter().filter(|f| !f.mutants.is_empty()).map(|f| f.path.as_str()).collect()
}

fn stop(files: &[(&str, &str)], mutators: &str) -> String {
    run(files, mutators).err().unwrap().downcast::<Stop>().unwrap().message
}

const CODE: &str = "fn f() { g() }";

#[test]
fn follows_modules_breadth_first_as_rustc_resolves_them() {
    let root = r#"mod a; mod inline { mod r#b; } #[path = "../else/c.rs"] mod c;
        #[cfg(test)] mod tests; #[cfg_attr(unix, path = "unix.rs")] mod os;
        #[path = "lib.rs"] mod again; mod excluded;"#;
    let files = [
        ("src/lib.rs", root),
        ("src/a.rs", "mod deep; #[path = \"side.rs\"] mod side; fn f() { g() }"),
        ("src/a/deep/mod.rs", CODE),
        ("src/side.rs", CODE),
        ("src/inline/b.rs", CODE),
        ("else/c.rs", "mod d; fn f() { g() }"),
        ("else/d.rs", "fn f() -> impl Copy { a + b }"),
        ("src/tests.rs", CODE),
        ("src/unix.rs", "fn f() -> impl Copy { a + b }"),
        ("src/excluded.rs", "mod kept; fn f() { g() }"),
        ("src/excluded/kept.rs", CODE),
    ];
    let classic = run(&files, "classic").unwrap();
    let first = ["src/a.rs", "src/inline/b.rs", "else/c.rs"];
    let second = ["src/a/deep/mod.rs", "src/side.rs"];
    assert_eq!(mutated_files(&classic), [&first[..], &second].concat());
    assert_eq!(classic.warnings, [""; 0]);
    let moved = &classic.files[3].mutants[0].mutant;
    assert_eq!(moved.name, "src/../else/c.rs:1:17: replace f with ()");

    let default = run(&files, "default").unwrap();
    let expected = [&first[..], &["src/unix.rs"], &second, &["else/d.rs"]].concat();
    assert_eq!(mutated_files(&default), expected);
}

#[test]
fn a_file_that_the_build_may_not_need_is_only_a_warning() {
    let root =
        "mod gone;\n#[cfg(windows)] mod odd;\nmod excluded;\n#[path = \"../../x.rs\"] mod x;";
    let files = [("src/lib.rs", root), ("src/odd.rs", "\nfn 1() {}"), ("src/excluded.rs", "(")];
    let warnings = run(&files, "classic").unwrap().warnings;
    let starts = [
        "src/lib.rs:1: found no file for the module `gone`",
        "cannot parse src/odd.rs:2:4: expected identifier",
        "cannot parse src/excluded.rs:1:1: an unmatched bracket",
        "../x.rs is outside the workspace",
    ];
    assert_eq!(warnings.len(), starts.len(), "{warnings:?}");
    for (warning, start) in warnings.iter().zip(starts) {
        assert!(warning.starts_with(start), "{warning}");
    }
}

#[test]
fn bad_input_stops_the_run_and_is_named() {
    let broken = [("src/lib.rs", "mod a;"), ("src/a.rs", "\nfn 1() {}")];
    assert_eq!(stop(&broken, "classic"), "cannot parse src/a.rs:2:4: expected identifier");
    let unknown = stop(&[("src/lib.rs", "")], "classic,logicl");
    assert_eq!(unknown, "unknown mutator `logicl`; did you mean `logical`?");
    let endless = format!("fn f() {{ {} }}", "a += b;".repeat(5000));
    assert!(stop(&[("src/lib.rs", &endless)], "classic").contains("over 256 MiB"));
}

#[test]
fn a_skip_comment_on_a_module_covers_its_files() {
    let root = "// nsmut: skip generated\nmod a;";
    let files = [("src/lib.rs", root), ("src/a.rs", "mod b;"), ("src/a/b.rs", CODE)];
    let discovery = run(&files, "classic").unwrap();
    assert_eq!(discovery.files[2].mutants[0].skipped.as_deref(), Some("generated"));
    assert_eq!(discovery.warnings, [""; 0]);
}

#[test]
fn git_applies_every_diff_however_the_file_is_saved() {
    let clean =
        "fn größe(a: u8) -> bool { a > 1 }\n\n/// Doc\npub fn g() {\n    h();\n    i()\n}\n";
    let saved = [
        ("plain.rs", clean.to_owned()),
        ("my dir/größe 1.rs", format!("\u{feff}{}", clean.replace('\n', "\r\n"))),
        ("a\"b\\c\td.rs", clean.trim_end().to_owned()),
    ];
    let positions = |file: &SourceFile| -> Vec<_> {
        file.mutants
            .iter()
            .map(|f| (f.mutant.line, f.mutant.column, f.function_lines.clone()))
            .collect()
    };
    let expected = positions(&run(&[("plain.rs", clean)], "classic").unwrap().files[0]);
    assert_eq!(
        expected[2..],
        [(1, 29, Some(1..=1)), (1, 29, Some(1..=1)), (1, 29, Some(1..=1)), (5, 5, Some(3..=7))]
    );

    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("my dir")).unwrap();
    for (path, text) in &saved {
        let file = run(&[(path, text)], "classic").unwrap().files.remove(0);
        assert_eq!(positions(&file), expected);
        for Found { mutant, edit, .. } in &file.mutants {
            assert_eq!(mutant.diff, diff(path, text, edit));
            std::fs::write(folder.path().join(path), text).unwrap();
            std::fs::write(folder.path().join("patch"), &mutant.diff).unwrap();
            let git = Command::new("git").args(["apply", "patch"]).current_dir(&folder).output();
            assert!(git.unwrap().status.success(), "{}", mutant.diff);
            assert_eq!(
                std::fs::read_to_string(folder.path().join(path)).unwrap(),
                edit.apply(text)
            );
        }
    }
}

#[test]
fn follows_what_macros_declare_and_include() {
    let root = r#"cfg_if! { if #[cfg(a)] { mod a; mod gone; } else { mod b; } } #[cfg(b)] mod b;
        mod inline { include!("parts/items.rs"); } #[cfg(test)] mod tests; mod excluded;
        #[mutants::skip] mod skipped; cfg_a! { mod broken; }"#;
    let files = [
        ("src/lib.rs", root),
        ("src/a.rs", CODE),
        ("src/b.rs", CODE),
        ("src/parts/items.rs", "mod c; fn f() -> impl A { include!(\"value.in\") }"),
        ("src/parts/c.rs", CODE),
        ("src/parts/value.in", "{ let a = b + c; a }"),
        ("src/tests.rs", "mod gone; mod deep;"),
        ("src/tests/deep.rs", CODE),
        ("src/excluded.rs", CODE),
        ("src/skipped.rs", CODE),
        ("src/broken.rs", "fn"),
    ];
    assert_eq!(mutated_files(&run(&files, "classic").unwrap()), ["src/b.rs"]);
    let default = run(&files, "default").unwrap();
    let expected = ["src/b.rs", "src/a.rs", "src/parts/c.rs", "src/parts/value.in"];
    assert_eq!(mutated_files(&default), expected);
    assert_eq!(default.warnings.len(), 1, "{:?}", default.warnings);
    let reasons = ["tests/deep", "excluded", "skipped", "broken", "parts/items"]
        .map(|name| default.seen[&format!("src/{name}.rs")]);
    use Reason::{Excluded, NoMutant, Skipped, TestCode, Unreadable};
    assert_eq!(reasons, [TestCode, Excluded, Skipped, Unreadable, NoMutant]);
}

#[test]
fn a_file_that_tests_share_with_the_product_is_mutated() {
    for test in ["#[cfg(test)]", "#[cfg(all(test, unix))]"] {
        let root = format!("{test} #[path = \"a.rs\"] mod real; mod a;");
        let discovery = run(&[("src/lib.rs", &root), ("src/a.rs", CODE)], "default").unwrap();
        assert_eq!(mutated_files(&discovery), ["src/a.rs"]);
    }
}

#[test]
fn a_mutant_knows_each_cfg_on_the_way_to_it() {
    let root = "#[cfg(feature = \"a\")] cfg_if! { if #[cfg(b)] { mod m; } }";
    let files = [("src/lib.rs", root), ("src/m.rs", "#[cfg(c)] fn f() { g() } fn h() { g() }")];
    let found = run(&files, "default").unwrap().files.remove(1).mutants;
    let conditions = Vec::from_iter(found.iter().map(|it| it.conditions.join("; ")));
    assert_eq!(conditions, ["feature = \"a\"; b; c", "feature = \"a\"; b"]);
}
