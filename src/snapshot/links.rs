//! What becomes of a symbolic link in the project.

use super::inventory::{EntryKind, Inventory, ProjectEntry};
use super::{Subject, is_rust, normal};
use std::path::Path;
use walkdir::WalkDir;

/// The sandbox shows these in its own way, or must not show them.
const OF_THE_MACHINE: [&str; 8] =
    ["/usr", "/etc", "/nix", "/dev", "/proc", "/sys", "/run", "/var/run"];

/// Adds what the link leads to, and returns what stands in its place.
pub fn follow(inventory: &mut Inventory, link: &Path, subject: &Subject) -> Option<ProjectEntry> {
    let (written, folder) = (link.read_link().ok()?, link.parent()?);
    let own = link.symlink_metadata().ok()?;
    let Ok(target) = link.canonicalize() else {
        return Some(ProjectEntry::new(EntryKind::Link(written), &own));
    };
    let holds_project = inventory.roots.iter().any(|root| root.starts_with(&target));
    let is_built = subject.left_out.iter().any(|path| target.starts_with(path));
    let mut is_shown = inventory.covers(&target);
    if !is_shown && !holds_project && !is_built && !holds_home(&target) {
        let found = target.metadata().ok()?;
        if is_code(&target) && found.is_file() {
            return Some(ProjectEntry::new(EntryKind::File, &found));
        } else if is_code(&target) {
            inventory.roots.push(target.clone());
            is_shown = true;
        } else if (found.is_file() || found.is_dir()) && is_data(&target, link) {
            inventory.shown.push(target.clone());
            inventory.untracked.push(target.clone());
            is_shown = true;
        }
    }
    // A relative link also holds in the copy and in the mirror, and links on its way are not shown.
    let is_direct = written.is_relative() && {
        let next = normal(&folder.join(&written));
        next == target || inventory.covers(&next)
    };
    let relative = pathdiff::diff_paths(&target, folder).filter(|_| is_shown && !is_direct);
    Some(ProjectEntry::new(EntryKind::Link(relative.unwrap_or(written)), &own))
}

fn is_code(path: &Path) -> bool {
    let near = WalkDir::new(path).max_depth(1).into_iter().flatten();
    near.into_iter().any(|it| is_rust(it.path()) || it.file_name() == "Cargo.toml")
}

/// Real config and credentials lie under a name with a dot, such as `~/.ssh` or `~/.config`.
fn is_data(target: &Path, link: &Path) -> bool {
    let shared = target.iter().zip(link).take_while(|(a, b)| a == b).count();
    let is_dotted =
        target.iter().skip(shared).any(|name| name.as_encoded_bytes().starts_with(b"."));
    let is_scratch = ["/tmp", "/var/tmp"].iter().any(|own| Path::new(own).starts_with(target));
    !is_dotted && !is_scratch && !OF_THE_MACHINE.iter().any(|folder| target.starts_with(folder))
}

pub fn holds_home(folder: &Path) -> bool {
    std::env::home_dir().is_some_and(|home| home.starts_with(folder))
}
