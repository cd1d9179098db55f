//! Where to write the test for a miss: next to the closest test, and for unreached code, from the
//! nearest place that a test runs. Nothing here changes a verdict.

mod flow;
mod written;

use crate::model::{Coverage, Finding, Judged, Mutant, Place, Run, TestPlace, Verdict};
use flow::{Flow, Reached};
use std::collections::HashMap;
use written::{TestsOfFile, Written};

/// Gives the text of a file, by its path from the workspace root.
type Read = Box<dyn Fn(&str) -> Option<String> + Send>;

/// Parses each file when it first needs it, so its thread needs the parser's stack.
#[derive(Default)]
pub struct Adviser {
    read: Option<Read>,
    pub coverage: Coverage,
    /// How many mutants each test reaches.
    breadth: Vec<usize>,
    reached: HashMap<String, Vec<Reached>>,
    flows: HashMap<String, Flow>,
    files: HashMap<String, TestsOfFile>,
    written: HashMap<usize, Option<Written>>,
}

impl Adviser {
    /// One that can look for tests in the project's files.
    pub fn reading(read: impl Fn(&str) -> Option<String> + Send + 'static) -> Adviser {
        Adviser { read: Some(Box::new(read)), ..Adviser::default() }
    }

    /// Replaces what it knows of the tests that reach `mutants`.
    pub fn learn<'a>(&mut self, coverage: Coverage, mutants: impl Iterator<Item = &'a Mutant>) {
        let (mut reached, mut sharers) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        for mutant in mutants {
            if let Some(&set) = coverage.mutants.get(&mutant.id) {
                let code = (mutant.line, mutant.column)..(mutant.end_line, mutant.end_column);
                reached.entry(mutant.file.clone()).or_default().push((code, set));
                *sharers.entry(set).or_insert(0) += 1;
            }
        }
        reached.values_mut().for_each(|all| all.sort_by_key(|(code, _): &Reached| code.start));
        self.breadth = vec![0; coverage.tests.len()];
        for (set, mutants) in sharers {
            coverage.tests_in(set).for_each(|test| self.breadth[test] += mutants);
        }
        (self.coverage, self.reached, self.written) = (coverage, reached, HashMap::new());
    }

    /// Sets `closest_test` and `nearest_reached`. `source` is the text of the mutant's file.
    pub fn advise(&mut self, mutant: &Mutant, source: &str, finding: &mut Finding) {
        (finding.closest_test, finding.nearest_reached) = (None, None);
        let is_unreached = finding.verdict == Verdict::Unreached;
        let set = match self.coverage.mutants.get(&mutant.id) {
            _ if !finding.verdict.is_missed() => None,
            Some(set) if !is_unreached => Some(*set),
            // A rebuilt mutant has no record of its own, so the code around it stands in.
            _ => self.nearest(mutant, source, is_unreached).map(|(line, set)| {
                finding.nearest_reached =
                    is_unreached.then(|| Place { file: mutant.file.clone(), line });
                set
            }),
        };
        finding.closest_test = set.and_then(|set| self.closest(mutant, set));
    }

    /// Each shard knew only its own mutants, so the joined run knows nearer places.
    pub fn refine(Run { report, sources }: &mut Run) {
        let mut adviser = Adviser::default();
        adviser.learn(report.coverage.clone(), report.mutants.iter().map(|it| &it.mutant));
        for Judged { mutant, finding } in &mut report.mutants {
            if finding.verdict == Verdict::Unreached
                && let Some(source) = sources.get(&mutant.file)
                && let Some((line, _)) = adviser.nearest(mutant, source, true)
            {
                finding.nearest_reached = Some(Place { file: mutant.file.clone(), line });
            }
        }
    }

    /// A line that tests run, and those tests. It lies in the mutant's function if any there does;
    /// with `anywhere`, else on the way to a call of that function, or just nearby.
    fn nearest(&mut self, mutant: &Mutant, source: &str, anywhere: bool) -> Option<(usize, usize)> {
        let reached = self.reached.get(&mutant.file)?;
        let flow = self.flows.entry(mutant.file.clone()).or_insert_with(|| Flow::of(source));
        let own = flow.turn_before((mutant.line, mutant.column), reached);
        if own.is_some() || !anywhere {
            return own;
        }
        let mut calls = mutant.function.iter().flat_map(|name| flow.calls_of(name));
        calls.find_map(|call| flow.turn_before(call, reached)).or_else(|| {
            // The same for all of a function, so that its mutants stay one finding.
            let start = flow.start_of_function((mutant.line, mutant.column)).unwrap_or(mutant.line);
            let lines = reached.iter().map(|(code, set)| (code.start.0, *set));
            lines.min_by_key(|(line, _)| line.abs_diff(start))
        })
    }

    /// A test that names the function comes to it directly. Of the others, the one that runs the
    /// least other code does.
    fn closest(&mut self, mutant: &Mutant, set: usize) -> Option<TestPlace> {
        let function = mutant.function.as_deref().and_then(|name| name.rsplit("::").next());
        let tests = Vec::from_iter(self.coverage.tests_in(set));
        for &test in &tests {
            if !self.written.contains_key(&test) {
                let written = self.find(test);
                self.written.insert(test, written);
            }
        }
        let placed =
            tests.into_iter().filter_map(|test| Some((test, self.written[&test].as_ref()?)));
        let (test, Written { file, line, .. }) = placed.min_by_key(|(test, written)| {
            let is_direct = function.is_some_and(|name| written.words.contains(name));
            let name = &self.coverage.tests[*test];
            (!is_direct, is_doctest(name), self.breadth[*test], name)
        })?;
        Some(TestPlace { name: self.coverage.tests[test].clone(), file: file.clone(), line: *line })
    }

    fn find(&mut self, test: usize) -> Option<Written> {
        let name = &self.coverage.tests[test];
        let (program, own) = name.split_once(' ')?;
        if is_doctest(name) {
            return written::of_doctest(own);
        }
        let read = self.read.as_ref()?;
        let paths = self.coverage.files.get(program)?;
        for path in paths {
            let parse = || written::in_file(path, &read(path).unwrap_or_default());
            self.files.entry(path.clone()).or_insert_with(parse);
        }
        written::find(own, &Vec::from_iter(paths.iter().map(|path| &self.files[path]))).cloned()
    }
}

fn is_doctest(name: &str) -> bool {
    name.split_once(' ')
        .is_some_and(|(program, own)| program.ends_with("/doc") && own.contains(" - "))
}
