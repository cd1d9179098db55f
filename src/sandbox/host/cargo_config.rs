//! Cargo's config files, as jobs see them.

use crate::sandbox::secrets::is_secret;
use std::path::Path;
use toml::{Table, Value};

/// A Cargo config file without what only a download needs, or `None` if it cannot be read. Cargo
/// names a broken one itself, on the host.
pub fn clean_cargo_config(path: &Path) -> Option<String> {
    let text = std::fs::read_to_string(path).ok()?;
    let mut config: Table = text.trim_start_matches('\u{feff}').parse().ok()?;
    config.retain(|section, _| !matches!(section, "http" | "credential-alias"));
    for (section, value) in config.iter_mut() {
        match (section.as_str(), value) {
            ("registry" | "env", Value::Table(table)) => drop_secrets(table),
            ("registries", Value::Table(registries)) => {
                registries
                    .iter_mut()
                    .filter_map(|(_, registry)| registry.as_table_mut())
                    .for_each(drop_secrets);
            }
            _ => {}
        }
    }
    Some(config.to_string())
}

fn drop_secrets(table: &mut Table) {
    table.retain(|name, value| !is_secret(name, &value.to_string()));
}
