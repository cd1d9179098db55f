//! Source text in, mutants out. Nothing here touches a file or a process.

mod edit;
pub mod syntax;
pub mod weave;

pub use edit::Edit;
