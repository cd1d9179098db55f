//! Writes an input as a test that a person would write.

mod body;
mod literal;
mod name;
pub(super) mod value;

pub use body::{Body, Style, short};
pub use name::name;
pub use value::is_plain;
