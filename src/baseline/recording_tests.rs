//! The real runtime under real woven code: what a recording says of each mutant must be what the
//! mutant then does.

use crate::board::*;
use nsmut_mutators::weave::values::value::{Type, Value};
use nsmut_mutators::weave::values::{Observed, ObservedExpression};
use nsmut_mutators::weave::{Blame, Switch, Weaver};
use nsmut_mutators::{Settings, scan, syntax};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::collections::BTreeSet;
use std::fs::File;
use std::process::{Command, Output};
use tempfile::TempDir;

/// Calls `run` with the two numbers that it is given. `noisy` is an operand with an effect.
const MAIN: &str = r#"
fn noisy<T: std::fmt::Debug>(value: T) -> T { print!("[{value:?}]"); value }
fn main() {
    std::panic::set_hook(Box::new(|_| print!("panic")));
    let [a, b] = [1, 2].map(|at| std::env::args().nth(at).unwrap().parse::<i8>().unwrap());
    run(a, b)
}"#;

struct Program {
    folder: TempDir,
    board: File,
    /// The description of each observed mutant.
    mutants: Vec<(String, Switch, ObservedExpression)>,
}

#[derive(Debug, PartialEq)]
enum Seen {
    Same,
    Unknown,
    /// Its value and the original's.
    Differs(Value, Value),
}

impl Program {
    /// Mutates `code`, and leaves `driver` as it is.
    fn new(code: &str, driver: &str) -> Program {
        let thread = std::thread::Builder::new().stack_size(syntax::STACK_BYTES);
        let build = || Program::build(code, driver);
        std::thread::scope(|scope| thread.spawn_scoped(scope, build).unwrap().join().unwrap())
    }

    fn build(code: &str, driver: &str) -> Program {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("board");
        let board = File::create_new(&path).unwrap();
        board.set_len(8 * WORDS as u64).unwrap();
        let rustc = |name: &str, text: &str, arguments: &[&str]| {
            std::fs::write(folder.path().join(name), text).unwrap();
            let mut rustc = Command::new("rustc");
            rustc.args([name, "--edition=2021", "--cap-lints=allow", "--error-format=json"]);
            let output = rustc.args(arguments).current_dir(folder.path()).output().unwrap();
            String::from_utf8(output.stderr).unwrap()
        };
        let runtime = runtime().replace(crate::sandbox::BOARD, path.to_str().unwrap());
        assert_eq!(rustc("runtime.rs", &runtime, &["--crate-type=rlib", "-O"]), "");

        let settings = Settings { selection: "default".parse().unwrap(), ..Settings::default() };
        let mutations = scan(code, Default::default(), &settings).unwrap().mutations;
        let edits = Vec::from_iter(mutations.iter().map(|it| it.edit.clone()));
        let weaver = Weaver::new(code, &edits, &Vec::from_iter(0..edits.len() as u32));
        let mut unviable = BTreeSet::new();
        let woven = loop {
            let woven = weaver.weave_observing(&|edit| !unviable.contains(&edit), &|_| true);
            let text = [&woven.text, driver, MAIN].concat();
            let errors = rustc("main.rs", &text, &["--extern=__nsmut=libruntime.rlib"]);
            let errors = crate::cargo::CompileError::all_in(&errors, folder.path());
            let mut places =
                errors.iter().flat_map(|it| Some((it, it.primary.first()?))).peekable();
            if places.peek().is_none() {
                break woven;
            }
            for (error, place) in places {
                match woven.blame(error.code.as_deref(), place.bytes.clone()) {
                    Blame::Arm { edit, .. } => _ = unviable.insert(edit),
                    other => panic!("{other:?}: {}\n{text}", error.message),
                }
            }
        };
        let mutants = woven.observed.into_iter().filter_map(|(edit, observed)| {
            let Observed::Expression(observed) = observed else { return None };
            Some((mutations[edit].description.clone(), weaver.switch(edit)?, observed))
        });
        Program { mutants: mutants.collect(), folder, board }
    }

    fn output(&self, setting: Setting, input: [i8; 2]) -> Output {
        set(&self.board, setting).unwrap();
        let mut main = Command::new(self.folder.path().join("main"));
        main.args(input.map(|it| it.to_string())).output().unwrap()
    }

    fn run(&self, setting: Setting, input: [i8; 2]) -> String {
        String::from_utf8(self.output(setting, input).stdout).unwrap()
    }

    /// What the program prints, and what is seen of each mutant.
    fn record(&self, input: [i8; 2]) -> (String, Vec<Seen>) {
        let printed = self.run(Setting::Record, input);
        let values = read(&self.board).unwrap().values.unwrap();
        let seen = self.mutants.iter().map(|(.., mutant)| {
            let mut all = values.expressions.iter();
            let own = all.find(|it| (it.site, it.number) == (mutant.site, mutant.number));
            let difference =
                own.and_then(|it| it.differences.iter().find(|it| it.0 == mutant.position));
            let may_differ = own.is_some_and(|it| it.may_differ >> mutant.position & 1 == 1);
            match difference {
                Some(&(_, own, original)) => Seen::Differs(own, original),
                _ if may_differ
                    || mutant.changes_more
                    || values.given_up.contains(&mutant.site) =>
                {
                    Seen::Unknown
                }
                _ => Seen::Same,
            }
        });
        (printed, seen.collect())
    }

    /// The mutants that would do just what the original does.
    fn same(&self, input: [i8; 2]) -> Vec<&str> {
        let seen = self.mutants.iter().zip(self.record(input).1);
        seen.filter(|(_, seen)| *seen == Seen::Same).map(|((name, ..), _)| name.as_str()).collect()
    }
}

fn printed(value: Value) -> String {
    match value.ty {
        Type::Bool => (value == Value::from(true)).to_string(),
        Type::F32 => format!("{:?}", value.as_float() as f32),
        _ => { value.number }.to_string(),
    }
}

/// Operators without parentheses between them, so that a mutant may regroup them.
fn run_of(terms: BoxedStrategy<String>, operators: &'static [&str]) -> BoxedStrategy<String> {
    let rest = prop::collection::vec((select(operators), terms.clone()), 1..3);
    let join = |text, (operator, term)| format!("{text} {operator} {term}");
    (terms, rest).prop_map(move |(first, rest)| rest.into_iter().fold(first, join)).boxed()
}

/// A function of two numbers, whose body is one expression or assignment.
fn function() -> impl Strategy<Value = String> {
    let any_of = |terms: &'static [&str]| select(terms).prop_map(str::to_owned).boxed();
    let number = any_of(&["a", "b", "noisy(b)", "!a", "(a - 1)", "(b % 3)", "(1 << (a & 3))"]);
    let integer = run_of(number, &["+", "-", "*", "/", "%", "&", "|", "^", ">>"]);
    let float = run_of(any_of(&["a", "-b", "(a * 0.1)", "noisy(a)"]), &["+", "-", "*", "/"]);
    let truth = any_of(&["a < b", "a + 1 >= b", "noisy(a) == 2", "!(b > 0)", "&a != &b", "b <= 3"]);
    let assignment =
        (select(&["+=", "*=", "/=", "|=", ">>=", "="][..]), any_of(&["b", "1", "noisy(b)"]));
    let types = || select(&["i8", "u8", "i64", "u128"][..]);
    prop_oneof![
        3 => (types(), integer).prop_map(|(ty, it)| format!("(a: {ty}, b: {ty}) -> {ty} {{ {it} }}")),
        1 => float.prop_map(|it| format!("(a: f32, b: f32) -> f32 {{ {it} }}")),
        3 => run_of(truth, &["&&", "||"]).prop_map(|it| format!("(a: i8, b: i8) -> bool {{ {it} }}")),
        1 => (types(), assignment).prop_map(|(ty, (operator, value))| {
            format!("(mut a: {ty}, b: {ty}) -> {ty} {{ a {operator} {value}; a }}")
        }),
    ]
}

#[test]
fn a_mutant_gives_the_value_that_was_computed_for_it() {
    let seed = std::env::var("WEAVE_SEED").map_or(1, |it| it.parse().unwrap());
    let mut runner =
        TestRunner::new(Config { rng_seed: RngSeed::Fixed(seed), ..Config::default() });
    let (mut code, mut calls) = (String::new(), String::new());
    for at in 0..30 {
        code += &format!("fn f{at}{}\n", function().new_tree(&mut runner).unwrap().current());
        let call = format!("print!(\"={{:?}}\", f{at}(a as _, b as _))");
        calls += &format!("let _ = std::panic::catch_unwind(|| {call}); println!();");
    }
    let program = Program::new(&code, &format!("fn run(a: i8, b: i8) {{ {calls} }}"));
    let mut counts = [0; 2];
    for input in [[2, 2], [0, 1], [-128, -1], [100, 3]] {
        let (original, seen) = program.record(input);
        assert_eq!(original, program.run(Setting::Off, input));
        for ((name, Switch { site, arm, .. }, _), seen) in program.mutants.iter().zip(seen) {
            let on = Setting::On { site: *site, arm: *arm, most_hits: u64::MAX };
            let (mutated, context) = (program.run(on, input), format!("{name} {input:?}\n{code}"));
            let changed = mutated.lines().zip(original.lines()).find(|(a, b)| a != b);
            match seen {
                Seen::Same => assert_eq!(changed, None, "{context}"),
                Seen::Differs(own, original) => {
                    let values =
                        changed.map(|(a, b)| [a, b].map(|it| it.rsplit('=').next().unwrap()));
                    assert_eq!(values, Some([&*printed(own), &*printed(original)]), "{context}");
                }
                Seen::Unknown => continue,
            }
            counts[usize::from(seen == Seen::Same)] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 100), "{counts:?}");
}

#[test]
fn only_what_is_built_in_and_has_no_effect_is_the_same() {
    let code = "
        struct Own { count: i8, list: Vec<i8> }
        impl Own { fn fields(&self) { if self.count > 0 && self.list.len() < 9 { print!(\"x\") } } }
        fn generic<T: PartialOrd>(a: T, b: T) { noisy(a < b); }
        fn overloaded(a: Odd, b: Odd) { noisy(a < b); }
        fn named_len(odd: &Odd) { if odd.is_empty() { print!(\"x\") } }
        fn through_deref(odd: Odd) { if *odd { print!(\"x\") } }
        fn leaves_early(a: Option<i8>) -> Option<()> { if a? > 0 { print!(\"x\") } None }
        fn hot(a: i8) { for _ in [(); 1_100_000] { std::hint::black_box(a > 9); } }";
    let driver = "
        #[derive(PartialEq, PartialOrd)] struct Odd(i8);
        impl Odd { fn is_empty(&self) -> bool { noisy(true) } }
        impl std::ops::Deref for Odd { type Target = bool; fn deref(&self) -> &bool { noisy(&true) } }
        fn run(a: i8, b: i8) {
            Own { count: a, list: vec![] }.fields();
            (generic(&a, &b), overloaded(Odd(a), Odd(b)), named_len(&Odd(a)), through_deref(Odd(a)));
            (leaves_early(Some(a)), leaves_early(None), hot(a));
        }";
    let program = Program::new(code, driver);
    let mut same = program.same([2, 5]);
    same.sort_unstable();
    let expected = [
        "replace 0 with 1 in Own::fields",
        "replace && with || in Own::fields",
        "replace < with <= in Own::fields",
        "replace < with <= in generic",
        "replace > with >= in Own::fields",
        "replace condition self.count > 0 && self.list.len() < 9 with true in Own::fields",
    ];
    assert_eq!(same, Vec::from_iter(BTreeSet::from(expected)));

    std::fs::remove_file(program.folder.path().join("board")).unwrap();
    let without_board = program.output(Setting::Off, [2, 5]);
    assert_eq!(without_board.status.code(), Some(126));
    assert!(String::from_utf8_lossy(&without_board.stderr).contains("cannot map"));
}
