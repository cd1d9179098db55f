use serde::{Deserialize, Serialize};

/// A mutant as users see it. Lines and columns count from 1, columns in characters, and the end
/// is exclusive.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mutant {
    /// Sixteen hex digits that survive edits elsewhere in the file, moved lines and reformatting.
    pub id: String,
    /// `FILE:LINE:COLUMN: DESCRIPTION`.
    pub name: String,
    /// From the workspace root.
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
    /// `None` outside any function.
    pub function: Option<String>,
    /// The family.
    pub mutator: String,
    pub replacement: String,
    /// Applies with `git apply` from the workspace root.
    pub diff: String,
}

impl Mutant {
    /// The family of the mutants that `nsmut.toml` spells out.
    pub const HAND_WRITTEN: &str = "hand_written";

    /// The name without its position.
    pub fn description(&self) -> &str {
        let position = format!(":{}:{}: ", self.line, self.column);
        self.name.split_once(&position).map_or(&self.name, |(_, rest)| rest)
    }
}
