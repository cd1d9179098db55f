use super::*;

/// Passes every test but `victim`, which fails after the first test has run before it under the
/// mutant. Each run under the mutant ends like `model`.
struct Leaving {
    model: Attempt,
    victim: TestId,
    runs: Vec<Batch>,
}

impl Executor for Leaving {
    fn run(&mut self, RunRequest { batch, purpose, .. }: RunRequest) -> Result<Attempt> {
        let is_exposed = purpose.is_mutated() && (batch.tests.contains(&0) || batch.after == [0]);
        self.runs.extend((purpose == Purpose::Try).then(|| batch.clone()));
        let (failed, passed): (Vec<_>, _) =
            batch.tests.iter().partition(|&&it| is_exposed && it == self.victim);
        Ok(Attempt { end: fails_if(!failed.is_empty()), passed, failed, ..self.model.clone() })
    }
}

/// The killer of a mutant that only the first test reaches, and how many tests each try held.
fn killer(list: &TestList, model: Attempt, victim: TestId) -> (String, Vec<usize>) {
    let mut executor = Leaving { model, victim, runs: Vec::new() };
    let found = judge(&mut executor, list, &mut TestHistory::default(), &case(&[0], Search::Quick));
    (
        found.unwrap().finding.killed_by.concat(),
        executor.runs.iter().map(|it| it.tests.len()).collect(),
    )
}

fn with_slow_bystander() -> TestList {
    let mut list = list();
    [list.tests[3].usage.wall, list.groups[0].usage.wall] = [Duration::from_secs(60); 2];
    list
}

#[test]
fn no_other_test_runs_where_nothing_is_left() {
    let model = Attempt { ran_mutant_itself: true, ..Attempt::default() };
    assert_eq!(killer(&list(), model, 3), (String::new(), vec![1]));
}

#[test]
fn what_the_mutant_leaves_brings_in_bystanders_however_slow() {
    let in_memory = Attempt {
        ran_mutant_itself: true,
        trace: Trace { left_state: true, ..Trace::default() }.into(),
        ..Attempt::default()
    };
    for model in [in_memory, Attempt { affects: vec![3], ..Attempt::default() }] {
        assert_eq!(killer(&with_slow_bystander(), model, 3), ("p/lib d".into(), vec![1, 4]));
    }
}

#[test]
fn what_other_tests_leave_in_memory_counts_only_for_code_in_their_process() {
    let mut list = with_slow_bystander();
    list.groups[0].has_state = true;
    let killer =
        |ran_mutant_itself| killer(&list, Attempt { ran_mutant_itself, ..Attempt::default() }, 3).0;
    assert_eq!([true, false].map(killer), ["p/lib d", ""]);
}

#[test]
fn a_later_program_runs_on_the_files_of_an_earlier_one() {
    let model = Attempt { affects: vec![5], ..Attempt::default() };
    assert_eq!(killer(&list(), model, 5), ("p/cli f".into(), vec![1, 2]));
}
