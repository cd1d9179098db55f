use super::{Place, TestPlace, Why};
use serde::{Deserialize, Serialize};

/// What the tests say about a mutant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Killed,
    Timeout,
    OutOfMemory,
    Survived,
    Unreached,
    Flaky,
    Unviable,
    NotCompiled,
    Skipped,
    Error,
}

impl Verdict {
    pub const ALL: [Verdict; 10] = [
        Verdict::Killed,
        Verdict::Timeout,
        Verdict::OutOfMemory,
        Verdict::Survived,
        Verdict::Unreached,
        Verdict::Flaky,
        Verdict::Unviable,
        Verdict::NotCompiled,
        Verdict::Skipped,
        Verdict::Error,
    ];

    pub fn is_detected(self) -> bool {
        matches!(self, Verdict::Killed | Verdict::Timeout | Verdict::OutOfMemory)
    }

    pub fn is_missed(self) -> bool {
        matches!(self, Verdict::Survived | Verdict::Unreached | Verdict::Flaky)
    }

    /// As `report.json` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Killed => "killed",
            Verdict::Timeout => "timeout",
            Verdict::OutOfMemory => "out_of_memory",
            Verdict::Survived => "survived",
            Verdict::Unreached => "unreached",
            Verdict::Flaky => "flaky",
            Verdict::Unviable => "unviable",
            Verdict::NotCompiled => "not_compiled",
            Verdict::Skipped => "skipped",
            Verdict::Error => "error",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    Switch,
    Rebuild,
}

/// Something that project code tried and the sandbox stopped.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Blocked {
    pub kind: BlockedKind,
    /// `192.0.2.7:8080`, a socket's path (`@name` if abstract), or a file's path.
    pub target: String,
}

impl Blocked {
    /// Equal, but for a loopback port that the kernel picked: that differs from run to run.
    pub fn is_like(&self, other: &Blocked) -> bool {
        let is_picked = |it: &Blocked| {
            let address = it.target.parse::<std::net::SocketAddr>();
            address.is_ok_and(|address| {
                address.ip().is_loopback() && (32768..61000).contains(&address.port())
            })
        };
        self == other || (is_picked(self) && is_picked(other))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BlockedKind {
    Network,
    Socket,
    File,
}

/// A verdict with its grounds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub verdict: Verdict,
    pub engine: Engine,
    /// The verdict came from an earlier run.
    pub reused: bool,
    pub killed_by: Vec<String>,
    /// At most [`Finding::MOST_NAMES`] of the tests that ran the mutant.
    pub covered_by: Vec<String>,
    /// How many tests ran the mutant.
    pub covered_by_count: usize,
    /// The panic message of a kill, rustc's error, the reason for a skip. Bounded.
    pub evidence: Option<String>,
    pub blocked: Vec<Blocked>,
    /// A miss that does not fail the run, since `--known-misses` holds it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub known: bool,
    /// Under `--since`: the tests that detected this miss at the merge base.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lost_killers: Vec<String>,
    /// Why this hand-written mutant fails the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
    /// Why it survived, where nsmut can tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<Why>,
    /// Of a miss: the test that comes most directly to this code, or to `nearest_reached`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub closest_test: Option<TestPlace>,
    /// Of unreached code: the nearest place that a test does reach.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nearest_reached: Option<Place>,
    /// The source of a test that kills it, once `nsmut suggest` has found one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suggested_test: Option<String>,
}

impl Finding {
    pub const MOST_NAMES: usize = 100;

    pub fn new(verdict: Verdict, engine: Engine) -> Finding {
        Finding {
            verdict,
            engine,
            reused: false,
            killed_by: Vec::new(),
            covered_by: Vec::new(),
            covered_by_count: 0,
            evidence: None,
            blocked: Vec::new(),
            known: false,
            lost_killers: Vec::new(),
            fault: None,
            why: None,
            closest_test: None,
            nearest_reached: None,
            suggested_test: None,
        }
    }

    /// A miss that counts against the run.
    pub fn is_new_miss(&self) -> bool {
        self.verdict.is_missed() && !self.known
    }
}
