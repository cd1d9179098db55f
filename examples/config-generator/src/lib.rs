//! One address for the local models on a LAN, and client configs that point at it.

pub mod catalog;
pub mod gpu;
pub mod listing;
pub mod model;
pub mod opencode;
pub mod select;
pub mod server;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
