//! `--file`, `--exclude`, `--re` and `--exclude-re`.

use crate::config::Options;
use crate::model::Stop;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use regex::Regex;

pub struct Filter {
    files: GlobSet,
    not_files: GlobSet,
    names: Vec<Regex>,
    not_names: Vec<Regex>,
}

impl Filter {
    pub fn new(options: &Options) -> Result<Filter, Stop> {
        let (files, not_files) = (globs(&options.file)?, globs(&options.exclude)?);
        Ok(Filter {
            files,
            not_files,
            names: patterns(&options.re)?,
            not_names: patterns(&options.exclude_re)?,
        })
    }

    pub fn wants_file(&self, file: &str) -> bool {
        (self.files.is_empty() || self.files.is_match(file)) && !self.not_files.is_match(file)
    }

    pub fn wants_name(&self, name: &str) -> bool {
        let any = |patterns: &[Regex]| patterns.iter().any(|pattern| pattern.is_match(name));
        (self.names.is_empty() || any(&self.names)) && !any(&self.not_names)
    }
}

/// A glob without a slash matches a name at any depth, and a folder stands for all in it.
fn globs(globs: &[String]) -> Result<GlobSet, Stop> {
    let bad = |error: globset::Error| {
        Stop::usage(error.to_string()).help("a glob looks like `src/**/*.rs`")
    };
    let mut set = GlobSetBuilder::new();
    for glob in globs {
        let whole = if glob.contains('/') {
            glob.trim_start_matches("./").trim_end_matches('/').into()
        } else {
            format!("**/{glob}")
        };
        // `src/*` means the files right in `src`, and not those in its folders.
        let is_exact = glob.contains('/') && glob.contains('*');
        let inside = (!is_exact).then(|| format!("{whole}/**"));
        for glob in [&whole].into_iter().chain(&inside) {
            set.add(GlobBuilder::new(glob).literal_separator(true).build().map_err(bad)?);
        }
    }
    set.build().map_err(bad)
}

fn patterns(patterns: &[String]) -> Result<Vec<Regex>, Stop> {
    let compile = |pattern: &String| {
        Regex::new(pattern).map_err(|error| {
            Stop::usage(format!("`{pattern}` is no regex\n{error}"))
                .help("put a `\\` before each of `+*?()[]|` that stands for itself")
        })
    };
    patterns.iter().map(compile).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wanted(config: &str) -> Vec<&'static str> {
        let filter = Filter::new(&toml::from_str(config).unwrap()).unwrap();
        let files = ["src/lib.rs", "src/net/lib.rs", "src/net/tcp.rs"];
        files
            .into_iter()
            .filter(|file| filter.wants_file(file) && filter.wants_name(file))
            .collect()
    }

    #[test]
    fn globs_match_names_paths_and_folders() {
        assert_eq!(wanted("file = ['lib.rs']"), ["src/lib.rs", "src/net/lib.rs"]);
        assert_eq!(wanted("file = ['src/*']"), ["src/lib.rs"]);
        assert_eq!(wanted("file = ['./src/net/']\nexclude = ['tcp.rs']"), ["src/net/lib.rs"]);
        assert_eq!(wanted("exclude = ['net']"), ["src/lib.rs"]);
    }

    #[test]
    fn an_exclusion_beats_a_match() {
        assert_eq!(wanted("re = ['net', 'nothing']\nexclude-re = ['tcp']"), ["src/net/lib.rs"]);
    }
}
