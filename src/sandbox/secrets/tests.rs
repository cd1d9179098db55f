use super::{Secrets, is_secret, recognise};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::fs;

fn secrets_of(values: Vec<String>, public: &[std::path::PathBuf]) -> Secrets {
    let secrets = Secrets::default();
    secrets.add(values, public);
    secrets
}

#[test]
fn knows_variables_by_name_and_by_value() {
    for name in
        ["GH_TOKEN", "PGPASSWORD", "SSHPASS", "openai_api_key", "DB_PASS", "npm_config__authToken"]
    {
        assert!(is_secret(name, "x"), "{name}");
    }
    for name in ["TOKENIZERS_PARALLELISM", "PATH", "GIT_AUTHOR_NAME", "KEYBOARD", "CACHE_BYPASS"] {
        assert!(!is_secret(name, "x"), "{name}");
    }
    for value in ["postgres://me:hunter2@db/", "sk_live_madeup01", "Xq3madeUp9Zr7madeUp2Lm5T"] {
        assert!(is_secret("SETTING", value), "{value}");
    }
    let commit = "0123456789abcdef0123456789abcdef01234567";
    for value in ["postgres://me@localhost:5432/db", "x86_64-unknown-linux-gnu", commit] {
        assert!(!is_secret("SETTING", value), "{value}");
    }
}

#[test]
fn takes_only_the_secret_part_of_a_variable() {
    for (name, value, secret) in [
        ("DATABASE_URL", "postgres://me:hunter2@localhost/db", &["hunter2"][..]),
        ("CONNECTION", "Server=db;Password=hunter2;Pooling=true", &["hunter2"]),
        ("SSHPASS", "two words", &["two words"]),
        ("KEY_TYPE", "ed25519", &[]),
        ("AUTH_URL", "https://example.invalid/oauth", &[]),
        ("USE_AUTH", "true", &[]),
    ] {
        assert_eq!(recognise::in_variable(name, value), secret, "{name}");
    }
}

#[test]
fn finds_secrets_in_the_usual_files() {
    let folder = tempfile::tempdir().unwrap();
    let key = "-----BEGIN PRIVATE KEY-----\\nbWFkZXVw\\nb3RoZXI=\\n-----END PRIVATE KEY-----";
    for (name, text, secrets) in [
        (
            ".env",
            "\u{feff}export TOKEN='a b c d'\r\nPORT=808080\r\nPASS=hunter2 # x\r\n",
            "a b c d|hunter2",
        ),
        ("prod.env", "SHOP=madeup0123456789\nHOST=localhost", "madeup0123456789"),
        ("a.json", r#"{"n": 1, "db": {"password": "hunter2", "user": "alice1"}}"#, "hunter2"),
        ("b.json", &format!(r#"{{"private_key": "{key}"}}"#), "b3RoZXI=|bWFkZXVw"),
        ("a.yaml", "name: checkout\napi_key: hunter2\n", "hunter2"),
        ("a.xml", "<user>alice1</user><password>hunter2</password>", "hunter2"),
        ("a.rs", "const TOKEN: &str = \"hunter2\";\nlet token = lexer.next();", "hunter2"),
        (".netrc", "machine db login me password hunter2\n", "hunter2"),
        ("config", "extraheader = AUTHORIZATION: basic bWFkZXVw", "bWFkZXVw|basic bWFkZXVw"),
        ("id", "madeup-0123456789abcdef\n", "madeup-0123456789abcdef"),
        ("notes.txt", "built for x86_64-unknown-linux-gnu\n", ""),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
        let mut found = recognise::in_file(&folder.path().join(name));
        found.sort();
        found.dedup();
        assert_eq!(found.join("|"), secrets, "{name}");
    }
}

#[test]
fn hides_parts_and_escaped_forms_but_nothing_public() {
    let public = tempfile::NamedTempFile::new().unwrap();
    fs::write(&public, "use postgres::Client;").unwrap();
    let values = ["madeup-0123456789", "a\"b\\c1", "postgres", "passed"].map(String::from);
    let secrets = secrets_of(values.into(), &[public.path().into()]);
    for (text, redacted) in [
        ("madeup-0123456789 and up-012345.", "[secret] and [secret]."),
        (&format!("{:?}", "a\"b\\c1"), "\"[secret]\""),
        (&format!("{:?}", b"a\"b\\c1"), "[[secret]]"),
        ("postgres: 1 passed", "postgres: 1 passed"),
    ] {
        assert_eq!(secrets.redact(text), redacted);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_cut_anywhere_leaves_at_most_one_letter(secret in "[A-Z]{6,20}", head in 0..30usize, tail in 0..30usize) {
        let line = format!("is {secret} now");
        let (head, tail) = (&line[..head.min(line.len())], &line[tail.min(line.len())..]);
        let text = format!("{head}\n[9 bytes left out]\n{tail}");
        let redacted = secrets_of(vec![secret], &[]).redact(&text);
        let is_hidden = |line: &str| line.matches(char::is_uppercase).count() <= 1;
        prop_assert!(redacted.lines().all(is_hidden), "{redacted}");
    }
}
