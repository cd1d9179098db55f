//! What counts as a secret: by its name, by its shape, or by the file that it stands in.

use regex::Regex;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::LazyLock;

/// A word of the name ends in one of these, as in `PGPASSWORD` and `SSHPASS`.
const ENDINGS: &str = "TOKEN SECRET SECRETS PASSWORD PASSWD PASS PASSPHRASE CREDENTIAL CREDENTIALS \
    APIKEY ACCESSKEY PRIVATEKEY PRIVKEY SECRETKEY SSHKEY AUTHKEY MASTERKEY AUTHORIZATION NETRC";
/// A word of the name is one of these.
const WORDS: &str = "KEY KEYS PWD PW PSK PAT AUTH JWT BEARER COOKIE WEBHOOK DSN CREDS MNEMONIC";
/// A name that ends in one of these tells of a secret, and holds none.
const ABOUT: &str = "TYPE ALG ALGO ALGORITHM MODE METHOD FILE PATH DIR NAME USER USERNAME HOST \
    PROVIDER SCHEME SOCK SIZE LENGTH TTL";
/// Programs, in which a value without quotes is an expression.
const CODE: &str = "rs js mjs cjs ts py rb go c h cpp java html map";
const LARGEST_FILE: u64 = 1 << 20;
/// A larger file is data or a log, where a field that is called `key` means little.
const LARGEST_CONFIG: u64 = 64 << 10;

/// The one group that matches is the secret.
static SHAPES: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?x) (?-u:\b) (?:
          ( (?: [sr]k_(?:live|test) | gh[pousr] | github_pat | whsec | dop_v1 ) _ [[:word:]]{6,} )
        | ( (?: sk | glpat | xox[abprs] | pypi | AGE-SECRET-KEY ) - [[:word:]-]{20,} )
        | ( (?: hf_ | npm_ | cio | AIza | ya29\. | hvs\. ) [[:alnum:]]{20} [[:word:]-]{10,} )
        | ( (?: AKIA | ASIA ) [A-Z0-9]{16} )
        | ( eyJ [[:word:]-]{8,} \. eyJ [[:word:].-]+ )
        | hooks\.slack\.com/services/ ( [[:word:]/]+ )
        | (?i-u: authorization: \x20* (?: basic | bearer ) ) \x20+ ( [[:graph:]--["']]+ )
        | [a-z0-9+]+ :// [[:graph:]--[/:@"']]* : ( [[:graph:]--[/"']]+ ) @
        | PRIVATE\x20KEY (?: \x20BLOCK )? ----- ( [[:ascii:]]*? ) -----END )"#,
    )
});

/// Whether project code must not get this variable.
pub fn is_secret(name: &str, value: &str) -> bool {
    let is_mixed =
        |word: &str| word.contains(char::is_uppercase) && word.contains(char::is_lowercase);
    is_secret_name(name)
        || SHAPES.is_match(value)
        || value.to_ascii_lowercase().contains("password=")
        || value.contains("PRIVATE KEY-----")
        || !value.contains(['/', ' '])
            && random_words(value).any(|it| it.len() >= 24 && is_mixed(it))
}

fn is_secret_name(name: &str) -> bool {
    words(name).iter().filter(|word| !is_one_of("BYPASS COMPASS", word)).any(|word| {
        is_one_of(WORDS, word) || ENDINGS.split(' ').any(|ending| word.ends_with(ending))
    })
}

pub fn in_variable(name: &str, value: &str) -> Vec<String> {
    if !is_secret(name, value) {
        return Vec::new();
    }
    // It may hold a connection string, or a whole file.
    let mut found = [by_shape(value), assigned(value, false, false)].concat();
    if found.is_empty() || is_secret_name(name) && !value.contains(['{', '\n']) {
        found.extend(of_value(name, value));
    }
    worth_hiding(found)
}

pub fn in_file(path: &Path) -> Vec<String> {
    let Some(file) = path.metadata().ok().filter(|it| it.is_file() && it.len() <= LARGEST_FILE)
    else {
        return Vec::new();
    };
    let bytes = std::fs::read(path).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start_matches('\u{feff}');
    let mut found = by_shape(text);
    if file.len() <= LARGEST_CONFIG && !text.contains('\0') {
        let names: Vec<_> = path.iter().rev().take(2).map(|it| it.to_string_lossy()).collect();
        let is_code = path.extension().is_some_and(|it| is_one_of(CODE, &it.to_string_lossy()));
        let is_for_secrets =
            !is_code && (names.iter().any(|name| is_secret_name(name)) || file.mode() & 0o077 == 0);
        let is_dotenv = words(&names[0]).iter().any(|word| is_one_of("ENV ENVRC", word));
        found.extend(assigned(text, is_code, is_dotenv || is_for_secrets));
        let is_commit = text.trim().len() == 40;
        let is_one_token = text.split_whitespace().count() == 1 && !is_commit;
        if is_for_secrets || is_one_token && random_words(text).next().is_some() {
            found.extend(unnamed(text));
        }
    }
    worth_hiding(found)
}

fn by_shape(text: &str) -> Vec<String> {
    let groups = SHAPES.captures_iter(text).filter_map(|all| all.iter().skip(1).flatten().next());
    groups.map(|found| found.as_str().into()).collect()
}

/// The secrets that are given a name, in any of the usual formats of config files.
fn assigned(text: &str, needs_quotes: bool, takes_random: bool) -> Vec<String> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        regex(r#"([[:word:].-]+)["']?[ \t]*(?:(?:: *&[[:word:]' ]+)?=|:|>)[ \t]*"#)
    });
    static VALUE: LazyLock<Regex> = LazyLock::new(|| {
        regex(r#"^(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s{\[<][^\r\n]*?)(?: #|</|;|,?\r?\n|$))"#)
    });
    let mut found = Vec::new();
    for name in NAME.captures_iter(text) {
        let is_named = is_secret_name(&name[1]);
        let value =
            (is_named || takes_random).then(|| VALUE.captures(&text[name.get_match().end()..]));
        let Some(value) = value.flatten() else { continue };
        let bare = value.get(3).filter(|_| !needs_quotes);
        let Some(value) = value.get(1).or(value.get(2)).or(bare) else { continue };
        let parts = of_value(&name[1], value.as_str()).into_iter();
        found.extend(parts.filter(|part| is_named || random_words(part).next().is_some()));
    }
    found
}

/// What is secret in a value that has a secret's name. Of a URL, that is never all.
fn of_value(name: &str, value: &str) -> Vec<String> {
    let is_about = words(name).last().is_some_and(|word| is_one_of(ABOUT, word));
    if is_about
        || value.starts_with('/') && Path::new(value).exists()
        || value.contains("-----BEGIN")
    {
        Vec::new()
    } else if value.contains("://") {
        random_words(value).map(String::from).collect()
    } else {
        vec![value.trim().into()]
    }
}

/// In a file of secrets: each line that names nothing, and its last field, as in `.netrc`.
fn unnamed(text: &str) -> Vec<String> {
    let is_bare = |line: &&str| {
        !line.trim_end_matches('=').contains(['=', '"', '<', '[', '{'])
            && !line.contains(": ")
            && !line.starts_with(['#', '-'])
    };
    let lines = text.lines().map(str::trim).filter(is_bare);
    lines.filter_map(|line| line.rsplit([' ', ':']).next()).map(String::from).collect()
}

/// Splits values into lines, and drops those so short that they would be found everywhere.
fn worth_hiding(values: Vec<String>) -> Vec<String> {
    let lines = values.iter().flat_map(|value| value.lines()).flat_map(|line| line.split("\\n"));
    let is_long = |line: &&str| line.len() >= 6 || line.len() >= 4 && has_letter_and_digit(line);
    lines.map(str::trim).filter(is_long).map(String::from).collect()
}

/// Unlike `postgres` or `changeme`.
pub fn is_distinctive(value: &str) -> bool {
    let is_word = value.chars().all(|it| it.is_ascii_alphabetic());
    value.len() >= if is_word { 14 } else { 12 } || value.len() >= 6 && has_letter_and_digit(value)
}

fn random_words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric());
    words.filter(|word| word.len() >= 12 && has_letter_and_digit(word))
}

fn has_letter_and_digit(text: &str) -> bool {
    text.contains(char::is_alphabetic) && text.contains(char::is_numeric)
}

fn words(name: &str) -> Vec<String> {
    name.split(|letter: char| !letter.is_ascii_alphabetic()).map(str::to_ascii_uppercase).collect()
}

fn is_one_of(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a fixed regex")
}
