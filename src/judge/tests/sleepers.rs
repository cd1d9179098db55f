use super::*;

/// Counts how often one had to wait for a run, where several can run at once.
struct Roomy {
    kills: bool,
    waits: Vec<usize>,
}

impl Executor for Roomy {
    fn run(&mut self, request: RunRequest) -> Result<Attempt> {
        Ok(self.run_all(&[request])?.remove(0))
    }

    fn has_room(&self) -> bool {
        true
    }

    fn run_all(&mut self, requests: &[RunRequest]) -> Result<Vec<Attempt>> {
        self.waits.push(requests.len());
        let mut script =
            Scripted(|_, purpose: Option<_>, _: &[_]| fails_if(self.kills && purpose.is_some()), 0);
        requests.iter().map(|request| script.run(*request)).collect()
    }
}

#[test]
fn a_test_that_sleeps_is_waited_for_once() {
    let waits = |kills, cpu| {
        let (mut list, mut executor) = (list(), Roomy { kills, waits: Vec::new() });
        let usage = &mut list.tests[0].usage;
        [usage.wall, usage.idle, usage.cpu] = [9, 9, cpu].map(Duration::from_secs);
        let found =
            judge(&mut executor, &list, &mut TestHistory::default(), &case(&[0], Search::Quick));
        assert_eq!(found.unwrap().finding.verdict.is_detected(), kills);
        executor.waits
    };
    assert_eq!([waits(true, 0), waits(false, 0), waits(true, 5)], [vec![5], vec![5], vec![1; 5]]);
}
