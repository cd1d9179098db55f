//! The command line, driven as a user would: the real binary, on small crates in real repositories.

mod bad_input;
mod cargo_settings;
mod choosing;
mod commands;
mod early_end;
mod in_diff;
mod interruption;
mod optimised;
mod places;
mod project;
mod released;
mod reuse;
mod shards;
mod since;
mod suggest;
mod values;
