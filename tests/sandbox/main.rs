//! The sandbox, tried with real namespaces on stand-ins that each test makes for itself.

mod attach;
mod blocked;
mod builds;
mod commands;
mod footprints;
mod foresight;
mod home;
mod hosts;
mod jobs;
mod lifetime;
mod limits;
mod pristine;
mod probe;
mod project;
mod project_files;
mod renames;
mod rig;
mod secrets;
mod services;
mod speed;
mod views;
mod walls;
