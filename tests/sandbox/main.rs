//! The sandbox, tried with real namespaces on stand-ins that each test makes for itself.

mod builds;
mod jobs;
mod rig;
