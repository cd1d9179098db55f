use super::Judged;
use std::sync::Arc;

/// What a run tells the person who watches it.
#[derive(Clone, Debug)]
pub enum Event {
    /// A stage begins: a verb such as `Building`, and its object.
    Stage {
        verb: &'static str,
        detail: String,
    },
    /// How far the current stage has come.
    Progress {
        done: usize,
        total: usize,
    },
    /// What a test printed under a mutant. Only a replay tells of it.
    TestOutput(String),
    /// This many verdicts will follow.
    Planned {
        mutants: usize,
    },
    /// A verdict, with the text of the mutant's file. A later one for the same id replaces it.
    Judged {
        judged: Box<Judged>,
        source: Arc<str>,
    },
    Warning(String),
}
