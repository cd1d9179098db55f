//! What helps a person to close a miss.

use serde::{Deserialize, Serialize};

/// Why a mutant survived.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Why {
    pub kind: WhyKind,
    /// The values seen, such as "`total` was 20 and 80, never 50".
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WhyKind {
    /// In every test the mutant did just what the original does.
    NoInput,
    /// In some test it did something else, and no assertion noticed.
    NoCheck,
}

/// A test, and where it is written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestPlace {
    /// As in `covered_by`.
    pub name: String,
    /// From the workspace root.
    pub file: String,
    pub line: usize,
}

/// A line of a file, counted from 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// From the workspace root.
    pub file: String,
    pub line: usize,
}
