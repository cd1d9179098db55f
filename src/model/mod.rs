//! The nouns of a run. Depends on no other module.

mod advice;
mod coverage;
mod event;
mod mutant;
mod names;
mod run;
mod score;
mod status;
mod unchecked;
mod verdict;

pub use advice::{Place, TestPlace, Why, WhyKind};
pub use coverage::Coverage;
pub use event::Event;
pub use mutant::Mutant;
pub use names::{count, test_name};
pub use run::{FORMAT, Format, Judged, Report, Run, Shard, Timing, Versions};
pub use score::{Estimate, Score};
pub use status::{Status, Stop};
pub use unchecked::{LeftOut, Lines, Reason};
pub use verdict::{Blocked, BlockedKind, Engine, Finding, Verdict};
