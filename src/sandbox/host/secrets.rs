//! What counts as a secret, in the environment and in Cargo's config.

use std::path::Path;
use toml::{Table, Value};

/// A word of the name ends in one of these, as in `PGPASSWORD`.
const ENDINGS: [&str; 12] = [
    "TOKEN",
    "SECRET",
    "SECRETS",
    "PASSWORD",
    "PASSWD",
    "PASSPHRASE",
    "CREDENTIAL",
    "CREDENTIALS",
    "APIKEY",
    "ACCESSKEY",
    "PRIVATEKEY",
    "AUTHORIZATION",
];
/// A word of the name is one of these.
const WORDS: [&str; 11] =
    ["KEY", "KEYS", "PASS", "PWD", "PAT", "AUTH", "JWT", "COOKIE", "WEBHOOK", "DSN", "CREDS"];

pub fn is_secret(name: &str, value: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let mut words = name.split(|letter: char| !letter.is_ascii_alphabetic());
    words.any(|word| WORDS.contains(&word) || ENDINGS.iter().any(|ending| word.ends_with(ending)))
        || holds_password(value)
}

/// A URL with a password, a connection string with one, or a private key.
fn holds_password(value: &str) -> bool {
    let in_url = value.split("://").skip(1).any(|rest| {
        let authority = rest.split(['/', ' ']).next().unwrap_or(rest);
        authority.rsplit_once('@').is_some_and(|(user, _)| user.contains(':'))
    });
    in_url || value.to_ascii_lowercase().contains("password=") || value.contains("PRIVATE KEY-----")
}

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

#[cfg(test)]
mod tests {
    use super::is_secret;

    #[test]
    fn knows_secrets_by_name_and_by_value() {
        for name in [
            "GH_TOKEN",
            "PGPASSWORD",
            "AWS_SECRET_ACCESS_KEY",
            "openai_api_key",
            "DB_PASS",
            "npm_config__authToken",
        ] {
            assert!(is_secret(name, "x"), "{name}");
        }
        for name in ["TOKENIZERS_PARALLELISM", "PATH", "GIT_AUTHOR_NAME", "KEYBOARD", "RUSTFLAGS"] {
            assert!(!is_secret(name, "x"), "{name}");
        }
        assert!(is_secret("DATABASE_URL", "postgres://me:hunter2@localhost/db"));
        assert!(!is_secret("DATABASE_URL", "postgres://me@localhost:5432/db"));
    }
}
