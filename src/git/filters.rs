//! Programs that change a file on its way in or out of git, as Git LFS does. One may be a script of
//! the project, so none runs outside the sandbox.

use super::{Git, fields, git, line};
use crate::model::Stop;
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::PathBuf;

/// Few enough paths for any command line.
const PATHS_AT_ONCE: usize = 100;

/// The settings of each filter, by its name.
pub struct Filters(BTreeMap<String, BTreeMap<String, String>>);

impl Filters {
    pub fn of(repository: &Git) -> Result<Filters> {
        // This fails where nothing matches.
        let ask = ["config", "-z", "--get-regexp", r"^filter\."];
        let listing = git(&repository.root, ask).output()?.stdout;
        let mut filters = BTreeMap::<_, BTreeMap<_, _>>::new();
        for entry in fields(&listing).map(String::from_utf8_lossy) {
            let (key, value) = entry.split_once('\n').unwrap_or((&entry, "true"));
            let Some((name, setting)) = key["filter.".len()..].rsplit_once('.') else { continue };
            if name.contains(['=', char::REPLACEMENT_CHARACTER]) {
                let message = format!("git cannot be kept from running the filter `{name}`");
                return Err(Stop::usage(message)
                    .help("give it a name of letters and digits")
                    .into());
            }
            filters.entry(name.into()).or_default().insert(setting.into(), value.into());
        }
        Ok(Filters(filters))
    }

    /// Arguments for git under which no filter runs.
    pub(super) fn turned_off(&self) -> Vec<String> {
        self.arguments(|_| ["clean", "process", "required"].map(|key| format!("{key}=")).into())
    }

    /// Arguments for a git that lacks the user's config. A filter that fails then fails the command.
    pub fn turned_on(&self) -> Vec<String> {
        self.arguments(|settings| {
            let given = settings.iter().map(|(key, value)| format!("{key}={value}"));
            given.chain(["required=true".into()]).collect()
        })
    }

    fn arguments(&self, set: impl Fn(&BTreeMap<String, String>) -> Vec<String>) -> Vec<String> {
        let each = self.0.iter().flat_map(|(name, settings)| {
            set(settings).into_iter().map(move |setting| format!("filter.{name}.{setting}"))
        });
        each.flat_map(|setting| ["-c".into(), setting]).collect()
    }

    /// Those of `paths` that a filter changes when they are checked out.
    pub fn among<'a>(
        &self,
        git: &Git,
        paths: impl Iterator<Item = &'a PathBuf>,
    ) -> Result<BTreeSet<PathBuf>> {
        let smudges = |name: &[u8]| {
            let settings = self.0.get(&line(name));
            settings.is_some_and(|it| it.contains_key("smudge") || it.contains_key("process"))
        };
        let paths: Vec<_> = paths.filter(|_| !self.0.is_empty()).map(|it| it.as_os_str()).collect();
        let mut filtered = BTreeSet::new();
        for paths in paths.chunks(PATHS_AT_ONCE) {
            let ask = ["check-attr", "-z", "filter", "--"].map(OsStr::new);
            let answers = git.ask(ask.iter().chain(paths))?;
            let names = fields(&answers).skip(2).step_by(3);
            let under_one = paths.iter().zip(names).filter(|(_, name)| smudges(name));
            filtered.extend(under_one.map(|(path, _)| path.into()));
        }
        Ok(filtered)
    }
}
