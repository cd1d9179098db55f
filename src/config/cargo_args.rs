//! Sorts the arguments for Cargo, which may come from three places and repeat what an option says.
//! Cargo refuses most flags that it is given twice.

use super::{NextestArgs, Options};
use crate::model::Stop;

/// The flags of `cargo test` that take a value.
const WITH_VALUE: &str = "--package --exclude --bin --example --test --bench --features --jobs --profile \
    --target --target-dir --manifest-path --lockfile-path --message-format --color --config -Z";
const SHORT: [(&str, &str); 6] = [
    ("-p", "--package"),
    ("-F", "--features"),
    ("-j", "--jobs"),
    ("-r", "--release"),
    ("-q", "--quiet"),
    ("-v", "--verbose"),
];
/// These only say what Cargo prints, where it builds and whether it goes on. nsmut settles that.
const OURS: &str = "--message-format --color --quiet --verbose --timings --future-incompat-report \
    --target-dir --no-fail-fast";

pub(super) fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|it| it == name)
}

impl Options {
    /// Moves into the options what they can say. What stays in `cargo_arg` is there once, with each
    /// flag and its value in one word.
    pub(super) fn sort_cargo_args(&mut self) -> Result<(), Stop> {
        if self.uses_nextest() {
            self.nextest_args = NextestArgs::take_from(&mut self.cargo_arg);
        }
        let mut words = std::mem::take(&mut self.cargo_arg).into_iter();
        while let Some(word) = words.next() {
            if word == "--" {
                self.test_args.splice(0..0, words);
                break;
            } else if self.uses_nextest() && !word.starts_with('-') {
                self.nextest_args.choice.push(word);
                continue;
            }
            let (name, mut value) = split(&word, &SHORT);
            if value.is_none() && is_among(WITH_VALUE, name) {
                let missing = || Stop::usage(format!("Cargo's `{name}` needs a value"));
                value = Some(words.next().ok_or_else(missing)?);
            }
            self.take_cargo_arg(name, value)?;
        }
        let mut seen = std::collections::HashSet::new();
        let is_switch =
            |it: &str| ["--include-ignored", "--ignored", "--exact", "--nocapture"].contains(&it);
        self.test_args.retain(|it| !is_switch(it) || seen.insert(it.clone()));
        Ok(())
    }

    fn take_cargo_arg(&mut self, name: &str, value: Option<String>) -> Result<(), Stop> {
        match (name, value) {
            ("--release", _) => self.take_profile("release".into())?,
            ("--profile", Some(profile)) => self.take_profile(profile)?,
            ("--features", Some(list)) => self.features.push(list),
            ("--all-features", _) => self.all_features = true,
            ("--no-default-features", _) => self.no_default_features = true,
            ("--locked", _) => self.locked = true,
            ("--offline", _) => self.offline = true,
            ("--frozen", _) => (self.locked, self.offline) = (true, true),
            ("--manifest-path" | "--no-run", _) => {
                return Err(Stop::usage(format!("nsmut cannot hand `{name}` on to Cargo"))
                    .help("leave it out; nsmut's own -d and --manifest-path choose the project"));
            }
            _ if is_among(OURS, name) => {}
            (_, value) => {
                let joint = if name.starts_with("--") { "=" } else { "" };
                let word = value.map_or(name.into(), |value| format!("{name}{joint}{value}"));
                let is_outdated = |old: &str| name == "--jobs" && old.starts_with("--jobs=");
                self.cargo_arg.retain(|old| *old != word && !is_outdated(old));
                self.cargo_arg.push(word);
            }
        }
        Ok(())
    }

    fn take_profile(&mut self, profile: String) -> Result<(), Stop> {
        match self.profile.replace(profile.clone()).filter(|other| *other != profile) {
            Some(other) => {
                Err(Stop::usage(format!("two profiles are asked for: `{other}` and `{profile}`"))
                    .help("keep one, in --profile, -C, nsmut.toml or .cargo/mutants.toml"))
            }
            None => Ok(()),
        }
    }
}

/// A flag's long name, and the value that is written in the same word.
pub(super) fn split<'a>(word: &'a str, short: &[(&str, &'a str)]) -> (&'a str, Option<String>) {
    if word.starts_with("--") {
        word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value.into())))
    } else if let Some((name, long)) = short.iter().find(|(name, _)| word.starts_with(name)) {
        let value = word[name.len()..].trim_start_matches('=');
        (long, (!value.is_empty()).then(|| value.into()))
    } else {
        (word, None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sorted(options: &str, line: &str) -> Result<Options, Stop> {
        let mut options: Options = toml::from_str(options).unwrap();
        options.cargo_arg = line.split(' ').map(String::from).collect();
        options.sort_cargo_args().map(|()| options)
    }

    #[test]
    fn each_flag_reaches_cargo_once() {
        let line = "-r --locked --frozen --target t --target=t -j2 --jobs 3 --message-format short -vv \
                    -Fa --lib --lib -Z x --config k=1 name -- --exact";
        let it = sorted("profile = 'release'\ntest-args = ['--exact']", line).unwrap();
        assert_eq!(it.cargo_arg.join(" "), "--target=t --jobs=3 --lib -Zx --config=k=1 name");
        assert_eq!((it.profile.as_deref(), it.locked, it.offline), (Some("release"), true, true));
        assert_eq!((it.features, it.test_args), (vec!["a".into()], vec!["--exact".into()]));
    }

    #[test]
    fn what_cannot_be_meant_is_named() {
        let refusal = |options, line| sorted(options, line).unwrap_err().message;
        assert!(refusal("profile = 'quick'", "--release").ends_with("`quick` and `release`"));
        assert_eq!(refusal("", "--target"), "Cargo's `--target` needs a value");
        assert!(refusal("", "--no-run").contains("--no-run"));
    }
}
