//! Follows symbolic links as the kernel would in another root.

use super::{Step, What};
use anyhow::{Result, bail};
use std::fs;
use std::path::{Component, Path, PathBuf};

/// Where `path` leads if `root` is `/`. A link in a project must not steer a mount onto the host.
pub fn resolve(root: &Path, path: &Path) -> Result<PathBuf> {
    follow(root, path, &mut Vec::new())
}

/// As [`resolve`], noting each link on the way.
pub fn follow(root: &Path, path: &Path, links: &mut Vec<Step>) -> Result<PathBuf> {
    let mut here = root.to_path_buf();
    let mut rest = path.to_path_buf();
    for _ in 0..40 {
        let mut parts = rest.components();
        let to = loop {
            match parts.next() {
                None => return Ok(here),
                Some(Component::RootDir) => here = root.into(),
                Some(Component::ParentDir) if here != root => drop(here.pop()),
                Some(Component::Normal(name)) => {
                    here.push(name);
                    if let Ok(to) = fs::read_link(&here) {
                        break to;
                    }
                }
                Some(_) => {}
            }
        };
        rest = to.join(parts.as_path());
        links.push(Step::new(&here, What::Link(to)));
        here.pop();
    }
    bail!("{} has too many levels of symbolic links", path.display())
}
