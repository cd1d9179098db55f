//! The arguments of `cargo nextest run`, some of which look like Cargo's and mean something else.

use super::cargo_args::{is_among, split};
use serde::Serialize;

const SHORT: [(&str, &str); 3] = [("-E", "--filterset"), ("-P", "--profile"), ("-j", "--jobs")];
const CHOICE: &str = "--filterset --filter-expr --run-ignored --partition --ignore-default-filter";
const SETTINGS: &str =
    "--profile --config-file --tool-config-file --user-config-file --override-version-check";
/// These say what nextest prints, how many tests run at once and whether it goes on. nsmut settles that.
const OURS: &str = "--jobs --test-threads --fail-fast --no-fail-fast --max-fail --no-tests --no-capture \
    --nocapture --failure-output --success-output --status-level --final-status-level --show-progress \
    --hide-progress-bar --no-input-handler --cargo-quiet --cargo-verbose --flaky-result";
const SWITCHES: &str = "--ignore-default-filter --override-version-check --fail-fast --no-fail-fast \
    --no-capture --nocapture --hide-progress-bar --no-input-handler --cargo-quiet --cargo-verbose";

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct NextestArgs {
    /// Those that choose tests.
    pub choice: Vec<String>,
    /// Those that choose the config and its profile.
    pub settings: Vec<String>,
    pub retries: Option<String>,
}

impl NextestArgs {
    /// Leaves in `args` what is for Cargo, as Cargo spells it.
    pub(super) fn take_from(args: &mut Vec<String>) -> NextestArgs {
        let (mut taken, mut words) = (NextestArgs::default(), std::mem::take(args).into_iter());
        while let Some(word) = words.next() {
            let (name, mut value) = split(&word, &SHORT);
            if word == "--" {
                args.extend([word].into_iter().chain(words));
                break;
            } else if ![CHOICE, SETTINGS, OURS, "--retries"].iter().any(|it| is_among(it, name)) {
                args.push(match name {
                    "--cargo-profile" => word.replacen(name, "--profile", 1),
                    "--build-jobs" => word.replacen(name, "--jobs", 1),
                    _ => word,
                });
                continue;
            } else if value.is_none() && !is_among(SWITCHES, name) {
                value = words.next();
            }
            let word = value.as_ref().map_or(name.into(), |value| format!("{name}={value}"));
            if name == "--retries" {
                taken.retries = value;
            } else if is_among(CHOICE, name) && !taken.choice.contains(&word) {
                taken.choice.push(word);
            } else if is_among(SETTINGS, name) && !taken.settings.contains(&word) {
                taken.settings.push(word);
            }
        }
        // The sandbox passes on none of nextest's variables. nextest sets this one for its own tests.
        if let Ok(profile) = std::env::var("NEXTEST_PROFILE")
            && std::env::var_os("NEXTEST").is_none()
            && !taken.settings.iter().any(|it| it.starts_with("--profile="))
        {
            taken.settings.push(format!("--profile={profile}"));
        }
        taken
    }
}

#[test]
fn a_profile_is_nextests_and_a_cargo_profile_is_cargos() {
    let line = "-P ci --cargo-profile quick -E test(a) -j 2 --no-fail-fast --lib --retries=1 -- -E";
    let mut args = line.split(' ').map(String::from).collect();
    let NextestArgs { choice, settings, retries } = NextestArgs::take_from(&mut args);
    assert_eq!(args.join(" "), "--profile quick --lib -- -E");
    assert_eq!([choice, settings], [["--filterset=test(a)"], ["--profile=ci"]]);
    assert_eq!(retries.as_deref(), Some("1"));
}
