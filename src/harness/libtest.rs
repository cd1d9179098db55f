//! The command line and the output of Rust's test harness.

/// The user's arguments for the harness, sorted by what they do.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HarnessArgs {
    /// Those that choose tests by name.
    choice: Vec<String>,
    /// The rest, without those that change the format of the output.
    flags: Vec<String>,
}

impl HarnessArgs {
    pub fn parse(args: &[String]) -> HarnessArgs {
        let mut parsed = HarnessArgs::default();
        let mut args = args.iter();
        while let Some(arg) = args.next() {
            let takes_value = [
                "--skip",
                "--test-threads",
                "--color",
                "--format",
                "--logfile",
                "--shuffle-seed",
                "-Z",
            ];
            let value = takes_value.contains(&arg.as_str()).then(|| args.next()).flatten();
            let word = value.map_or(arg.clone(), |value| {
                format!("{arg}{}{value}", if arg == "-Z" { "" } else { "=" })
            });
            match word.split('=').next().unwrap_or_default() {
                "--color" | "--format" | "-q" | "--quiet" | "--show-output" | "--report-time" => {}
                name if name == "--skip" || name == "--exact" || !name.starts_with('-') => {
                    parsed.choice.push(word)
                }
                _ => parsed.flags.push(word),
            }
        }
        parsed
    }

    /// For a run of all the tests that the user chose, or of these alone.
    pub fn to_run(&self, names: Option<Vec<String>>) -> Vec<String> {
        let choice =
            names.map_or(self.choice.clone(), |names| [vec!["--exact".into()], names].concat());
        [&self.flags[..], &choice, &["--color=never".into()]].concat()
    }

    pub fn runs_ignored(&self) -> bool {
        self.flags.iter().any(|flag| flag == "--ignored" || flag == "--include-ignored")
    }

    pub fn fixes_threads(&self) -> bool {
        self.flags.iter().any(|flag| flag.starts_with("--test-threads"))
    }

    /// Whether the harness would run a test of this name that is not ignored.
    pub fn chooses(&self, name: &str) -> bool {
        let is_exact = self.choice.iter().any(|it| it == "--exact");
        let matches = |filter: &str| if is_exact { name == filter } else { name.contains(filter) };
        let mut filters = self.choice.iter().filter(|it| !it.starts_with('-')).peekable();
        let is_wanted = filters.peek().is_none() || filters.any(|it| matches(it));
        let is_skipped =
            self.choice.iter().filter_map(|it| it.strip_prefix("--skip=")).any(matches);
        is_wanted && !is_skipped && !self.flags.iter().any(|it| it == "--ignored")
    }
}

/// The names in the output of `--list`.
pub fn listed(output: &str) -> Vec<String> {
    let names = output
        .lines()
        .filter_map(|line| line.strip_suffix(": test").or(line.strip_suffix(": benchmark")));
    names.map(str::to_owned).collect()
}

/// What the harness printed about a run.
#[derive(Debug, Default, PartialEq)]
pub struct Results<'a> {
    pub passed: Vec<&'a str>,
    pub failed: Vec<&'a str>,
    /// How many tests its closing line counts as run.
    pub ran: Option<usize>,
}

impl<'a> Results<'a> {
    /// Tests write to the same stream, so a result may stand lines after its name.
    pub fn parse(output: &'a str) -> Results<'a> {
        let mut results = Results::default();
        let (mut open, mut in_failures) = (None, false);
        for line in output.lines() {
            let mut rest = line;
            if let Some(counts) = line.strip_prefix("test result: ") {
                let numbers = counts.split(' ').filter_map(|word| word.parse::<usize>().ok());
                (results.ran, in_failures) = (Some(numbers.take(2).sum()), false);
            } else if line == "failures:" {
                in_failures = true;
            } else if let Some(name) =
                line.strip_prefix("---- ").and_then(|it| it.strip_suffix(" stdout ----"))
            {
                results.failed.extend(
                    Some(name).filter(|name| in_failures && !results.failed.contains(name)),
                );
            } else if let Some((name, result)) =
                line.rsplit_once(" ... ").and_then(|(a, b)| Some((a.split_once("test ")?.1, b)))
            {
                let modes = [" - should panic", " - compile fail", " - compile"];
                (open, rest) = (
                    Some(modes.iter().find_map(|it| name.strip_suffix(it)).unwrap_or(name)),
                    result,
                );
            }
            match rest {
                "ok" if !in_failures => results.passed.extend(open.take()),
                "FAILED" if !in_failures => results.failed.extend(open.take()),
                _ => {}
            }
        }
        results
    }
}

/// The panic message, or else the last words, of the test `name` in the output of a failed run.
pub fn failure_message(output: &str, name: Option<&str>) -> String {
    let section = name.and_then(|name| output.split_once(&format!("---- {name} stdout ----\n")));
    let text = section.map_or(output, |(_, rest)| rest.split("\n---- ").next().unwrap_or(rest));
    let text = text.split("\nfailures:\n").next().filter(|_| section.is_some()).unwrap_or(text);
    let is_noise = |line: &&str| {
        let starts = ["note: run with `RUST_BACKTRACE", "running ", "test result: ", "failures:"];
        line.trim().is_empty() || starts.iter().any(|start| line.starts_with(start))
    };
    let lines: Vec<_> = text.lines().filter(|line| !is_noise(line)).collect();
    let panic = lines
        .iter()
        .rposition(|line| line.starts_with("thread '") && line.contains(" panicked at "));
    let Some(at) = panic else { return lines[lines.len().saturating_sub(6)..].join("\n") };
    let place =
        lines[at].split_once(" panicked at ").map_or("", |(_, place)| place.trim_end_matches(':'));
    // Weaving moves columns, and keeps lines.
    let place = place.rsplit_once(':').map_or(place, |(line, _)| line);
    format!("{}\n(panicked at {place})", lines[at + 1..lines.len().min(at + 13)].join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const RUN: &str = "
running 3 tests
test a::one - should panic ... ok
test two ... a child says
ok
test three ... FAILED

failures:

---- three stdout ----
test fake ... ok

thread 'three' (7) panicked at src/lib.rs:4:90:
assertion failed
  left: 1
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace


failures:
    three

test result: FAILED. 2 passed; 1 failed; 4 ignored; 0 measured; 0 filtered out; finished in 0.00s
";

    #[test]
    fn results_survive_what_tests_print() {
        assert_eq!(
            Results::parse(RUN),
            Results { passed: vec!["a::one", "two"], failed: vec!["three"], ran: Some(3) }
        );
        assert_eq!(Results::parse("running 1 test\ntest a ... "), Results::default());
    }

    #[test]
    fn the_message_is_the_panic_or_the_last_words() {
        assert_eq!(
            failure_message(RUN, Some("three")),
            "assertion failed\n  left: 1\n(panicked at src/lib.rs:4)"
        );
        assert_eq!(failure_message("\nrunning 1 test\nError: Oops\n", None), "Error: Oops");
    }

    #[test]
    fn named_tests_replace_the_users_choice_and_keep_the_flags() {
        let args = ["--skip", "slow", "parse", "-q", "--test-threads", "1", "--include-ignored"]
            .map(String::from);
        let args = HarnessArgs::parse(&args);
        assert_eq!(
            args.to_run(None).join(" "),
            "--test-threads=1 --include-ignored --skip=slow parse --color=never"
        );
        assert_eq!(
            args.to_run(Some(vec!["a".into()])).join(" "),
            "--test-threads=1 --include-ignored --exact a --color=never"
        );
        assert!(args.runs_ignored() && args.fixes_threads());
        assert_eq!(
            ["parse_a", "parse_slow", "other"].map(|name| args.chooses(name)),
            [true, false, false]
        );
    }

    fn parse(line: &str) -> HarnessArgs {
        HarnessArgs::parse(&Vec::from_iter(line.split_whitespace().map(String::from)))
    }

    #[test]
    fn an_options_value_is_no_filter() {
        let args =
            parse("--color always --format json --logfile a --shuffle-seed 1 -Z b --exact c");
        let expected = "--logfile=a --shuffle-seed=1 -Zb --exact d --color=never";
        assert_eq!(args.to_run(Some(vec!["d".into()])).join(" "), expected);
        assert!(!args.runs_ignored() && !args.fixes_threads());
        assert!(parse("--ignored").runs_ignored());
    }

    #[test]
    fn tests_are_chosen_as_the_harness_would() {
        for (line, expected) in [
            ("", [true, true, true]),
            ("a c", [true, true, true]),
            ("--exact a", [true, false, false]),
            ("--skip b --skip c", [true, false, false]),
            ("--exact --skip a", [false, true, true]),
            ("--nocapture --ignored", [false, false, false]),
        ] {
            assert_eq!(["a", "ab", "c"].map(|name| parse(line).chooses(name)), expected, "{line}");
        }
    }

    #[test]
    fn a_list_holds_tests_and_benchmarks() {
        assert_eq!(listed("a::b: test\nc: benchmark\n\n1 test, 1 benchmark\n"), ["a::b", "c"]);
    }

    #[test]
    fn a_failure_is_found_by_its_line_or_by_its_section() {
        let run = "test a test b ... x ... FAILED\ntest c - compile fail ... ok\ntest d - compile ... ok\n\
               ---- e stdout ----\nfailures:\n---- f stdout ----\ntest g ... FAILED\n\
               test result: FAILED. 2 passed; 2 failed\ntest h ... ok\n";
        let Results { passed, failed, .. } = Results::parse(run);
        assert_eq!((passed, failed), (vec!["c", "d", "h"], vec!["a test b ... x", "f"]));
    }

    #[test]
    fn a_message_is_short_and_ends_with_its_test() {
        let lines = |count| String::from_iter((1..=count).map(|n| format!("{n}\n")));
        let panic = format!("x\nthread 'a' panicked at b.rs:1:2:\n{}", lines(20));
        assert_eq!(failure_message(&panic, None), lines(12) + "(panicked at b.rs:1)");
        let noise = " \nfailures:\nthread 'a' ends\ntest result: ok\nfailures:";
        assert_eq!(failure_message(&(lines(9) + noise), None), "5\n6\n7\n8\n9\nthread 'a' ends");
        let two = "---- a stdout ----\none\n---- b stdout ----\ntwo\n";
        assert_eq!(failure_message(two, Some("a")), "one");
    }
}
