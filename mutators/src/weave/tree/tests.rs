//! What the tree holds for each kind of syntax.

use super::*;

/// A line for each function, each node and each use of a variable, with whatever is not the default.
fn describe(source: &str) -> String {
    let tree = Tree::new(source, &crate::syntax::parse(source).unwrap());
    let code = |range: &Range<usize>| crate::weave::tests::short(&source[range.clone()]);
    let flags =
        |all: &[(bool, &str)]| String::from_iter(all.iter().filter(|it| it.0).map(|it| it.1));
    let mut lines = Vec::new();
    for it in &tree.functions {
        let numbers = (it.needs_number_types, " numbers");
        let flags = flags(&[(it.typed, " typed"), (it.owns_parameters, " owns"), numbers]);
        lines.push(format!("`{}`{flags} {}", code(&it.range), it.item.as_deref().unwrap_or("")));
    }
    for (id, it) in tree.nodes.iter().enumerate() {
        let kind = format!("{:?}", it.kind);
        let used = tree.locals.uses_in(&it.range).iter().filter(|used| {
            let is_own = |&child: &Id| !tree[child].range.contains(&used.at);
            it.children.iter().all(is_own)
        });
        let uses = used.map(|it| {
            let (local, name) = (it.local, &source[it.local.declared..][..1]);
            let how = [(it.whole, "w"), (it.takes, "t"), (it.tells, "i"), (it.pins, "p")];
            format!(
                " ({name} {:?} {}{})",
                local.inferred,
                flags(&how),
                flags(&[(local.plain, " plain")])
            )
        });
        let facts = flags(&[
            (it.role != Role::Value, &format!(" {:?}", it.role)),
            (it.needs > 0, &format!(" needs {}", it.needs)),
            (it.precedence() < precedence::ATOM, &format!(" binds at {}", it.precedence())),
            (it.inferred > Inferred::Nothing, &format!(" {:?}", it.inferred)),
            (it.function > 0, &format!(" in {}", it.function)),
            (tree.is_place(id), " place"),
            (it.braced, " braced"),
            (it.temporaries, " temporaries"),
            (it.binds, " binds"),
            (it.constant, " constant"),
            (it.unique, " unique"),
            (it.plain, " plain"),
        ]);
        let indent = " ".repeat(tree.ancestors(id).count());
        let kind = match it.kind {
            Kind::Binary { .. } | Kind::Projection { .. } | Kind::Method(_) => "",
            Kind::Arm { spare, .. } => ["Last arm", "Arm"][usize::from(spare)],
            _ => &kind,
        };
        lines.push(format!(
            "{indent}`{}` {kind}{facts}{}",
            code(&it.range),
            String::from_iter(uses)
        ));
    }
    lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

#[test]
fn control_flow() {
    let source = "fn f(a: S, b: u8) {
            if let Some(a) = g() && a.ok { a } else if b { 1 } else { return };
            while let N(c) = None { c; }
            for d in 0..b { m! {} d }
            match g().x { Up => a, e @ Some(h) if b => (e, h), rest => { rest }, _ => e };
            let _ = (loop {}, unsafe { g().x }, { || 1 }, { 1; }, if b { 1 } else { None });
            let Some(_) = b else { ; panic!() };
            (c, d, _, const { 1 });
            if b { 1 }
        }";
    insta::assert_snapshot!(describe(source));
}

#[test]
fn operators() {
    let source = "fn f(a: S, b: u8) {
            let (n, mut v) = (1u8, Vec::new());
            n = v + 1 == a;
            (v[n], v.x, (a).y, -b, &a, 2 as u8, 1.., g()?, G { x: 1, ..a }, Self {});
            v = (1 | 2 ^ 3 & 4 << 5 * 6, b < 1 && true);
            let v = 1; v - b;
        }";
    insta::assert_snapshot!(describe(source));
}

#[test]
fn calls_and_closures() {
    let source = "struct K; impl K { fn own(&self) {} fn make() {} fn open<T>(&self) {} }
        fn f(a: S) {
            let v = K::make(); v.own(); v.open(); v.make(); v.is_it(); v.len();
            let w = K::new(); K::other(); m::K::x(); Vec::<_>::new(); Vec::<u8>::new();
            w.parse(); w.parse::<u8>(); a.into(); w.trim(a);
            1.saturating_add(2).wrapping_mul(3).unwrap().rev();
            None
                .map(1, |x| x).take(1).count();
            g(a, |y| -> u8 { y }, 1); g(1); [|| 1][0]; vec![|| 1]; T(|| 1).split();
        }
        fn g() { [1].len(); 1.rev(); }";
    insta::assert_snapshot!(describe(source));
}

#[test]
fn macros() {
    let source = r#"fn f(a: S, b: S) {
            m!(a, "{b:?} a"); info!(a); asm!("");
            format_args!("{a}", b); format!(concat!(a)); try!(a); vec![a]; vec![];
            json!({ "k": g(a, [1]), "l": [b] });
            todo!()
        }"#;
    insta::assert_snapshot!(describe(source));
}

#[test]
fn signatures_and_patterns() {
    let source =
        "fn f(a: [u8; 1], b: (u8, &S)) -> impl iter::Iterator<Item = u8> + Sync { || return; }
        fn g(a: (u8, S)) -> impl Iterator<Item = u8> { return a }
        fn h(a: dyn T) -> impl Iterator<Item = u8> + Clone {}
        fn i() -> impl Stream<Item = u8> {}
        fn j() -> impl Iterator<Item = impl T> {}
        #[unsafe(naked)] fn k() { 1 }
        static L: F = |a: u8| a;
        fn m() {
            fn inner(z: S) {}
            let ref a = g(); let b @ _ = g(); let _ = &g(); let _ = g(); let _: &S = &g();
            let c = &g(); let d = g().len(); (c, d, z)
        }";
    insta::assert_snapshot!(describe(source));
}
