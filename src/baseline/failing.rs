//! What the user is told of tests that fail unmutated.

use super::Baseline;
use crate::judge::{End, SoloRun};
use crate::model::{BlockedKind, Status, Stop};
use crate::progress::Progress;

impl Baseline {
    pub fn name_of(&self, broken: &SoloRun) -> String {
        broken.last.name.clone().unwrap_or_else(|| self.list.tests[broken.test].name.clone())
    }

    /// Stops the run if a test always fails, unless the user said to set such tests aside.
    pub fn accept(&self, skip_failing_tests: bool, progress: &Progress) -> Result<(), Stop> {
        for test in self.history.flaky() {
            progress.warn(format!(
                "test `{}` sometimes fails unmutated, so it kills nothing",
                self.list.tests[test].name
            ));
        }
        if skip_failing_tests {
            let set_aside = |it| {
                format!("test `{}` fails before any mutation, and is set aside", self.name_of(it))
            };
            self.broken.iter().for_each(|it| progress.warn(set_aside(it)));
            return Ok(());
        }
        let Some((first, others)) = self.broken.split_first() else { return Ok(()) };
        let verb = if matches!(first.last.end, End::Over(_)) { "does not end" } else { "fails" };
        let mut lines = vec![
            format!("test `{}` {verb} before any mutation", self.name_of(first)),
            first.last.message.clone(),
        ];
        let mut help = "fix it, or pass --skip-failing-tests";
        for blocked in first.last.blocked.iter().take(5) {
            let (why, remedy) = match blocked.kind {
                BlockedKind::File => (
                    "which the sandbox does not offer",
                    "name it in `read` or `seed` under [sandbox] in nsmut.toml, or pass --skip-failing-tests",
                ),
                BlockedKind::Socket => (
                    "and the sandbox hides the host's sockets",
                    "serve it from a [[service]] in nsmut.toml, or pass --skip-failing-tests",
                ),
                BlockedKind::Network => (
                    "and the sandbox has only its own loopback",
                    "serve it from a [[service]] in nsmut.toml, or pass --skip-failing-tests",
                ),
            };
            lines.push(format!("it tried to reach {}, {why}", blocked.target));
            help = if lines.len() == 3 { remedy } else { help };
        }
        lines.extend(
            others.iter().take(20).map(|it| format!("test `{}` fails too", self.name_of(it))),
        );
        lines.extend((others.len() > 20).then(|| format!("and {} more", others.len() - 20)));
        Err(Stop::new(Status::BaselineFails, lines.join("\n")).help(help))
    }
}
