//! What a worker mounts once for all its cells, and the steps that make a cell's tree from that.

use super::{etc, sys};
use crate::sandbox::mounts::{Step, TreeBuilder, What, bind, resolve, seal, tmpfs};
use crate::sandbox::wire::{Layout, NewCell, NewLayers, ServiceFiles};
use crate::sandbox::{BIN, BOARD, BOARD_BYTES, HOME, Mount, SHARED, View};
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

/// They cover this folder, which every system has and which holds no source of a mount.
const BASE: &str = "/dev/pts";
const DEVICES: [&str; 6] = ["null", "zero", "full", "random", "urandom", "tty"];
const DEVICE_LINKS: [(&str, &str); 5] = [
    ("fd", "/proc/self/fd"),
    ("stdin", "/proc/self/fd/0"),
    ("stdout", "/proc/self/fd/1"),
    ("stderr", "/proc/self/fd/2"),
    ("ptmx", "pts/ptmx"),
];

pub struct BaseMounts {
    layout: Layout,
    /// The layout's lasting steps, each with its mount here if it has one.
    lasting: Vec<(Step, Option<PathBuf>)>,
    /// The folder of each memory layer, by the file that lists it.
    in_memory: BTreeMap<PathBuf, PathBuf>,
}

impl BaseMounts {
    /// Also returns the board.
    pub fn prepare(mut layout: Layout) -> Result<(BaseMounts, File)> {
        tmpfs(Path::new(BASE), "")?;
        tmpfs(&BaseMounts::path("shared"), "")?;
        devices(&BaseMounts::path("dev"))?;
        sys::build(&BaseMounts::path("sys"), &layout.in_sys)?;
        aliases(&BaseMounts::path("bin"), &layout)?;
        etc::write_layer(&BaseMounts::path("etc"))?;
        tmpfs(&BaseMounts::path("board"), &format!("size={BOARD_BYTES}"))?;
        let board = File::create_new(BaseMounts::path("board/file"))?;
        board.set_len(BOARD_BYTES)?;

        let mut builder = TreeBuilder::new(Path::new(BASE), Path::new(BASE), &BTreeSet::new())?;
        let mut lasting = Vec::new();
        for (index, mut step) in std::mem::take(&mut layout.lasting).into_iter().enumerate() {
            // The mount of a file cannot be bound again once an editor has replaced that file.
            let (true, What::ReadOnly(layers)) = (step.at.is_dir(), &mut step.what) else {
                lasting.push((step, None));
                continue;
            };
            if step.at == Path::new("/etc") {
                layers.insert(0, BaseMounts::path("etc"));
            }
            let at = Path::new(&index.to_string()).join(step.at.strip_prefix("/")?);
            let place = builder.root.join(&at);
            match builder.build(&[Step::new(at, step.what.clone())]).and_then(|()| seal(&place)) {
                Ok(()) => lasting.push((step, Some(place))),
                Err(_) if layout.dispensable.contains(&step.at) => {}
                Err(error) => return Err(error),
            }
        }
        Ok((BaseMounts { layout, lasting, in_memory: BTreeMap::new() }, board))
    }

    pub fn path(name: &str) -> PathBuf {
        Path::new(BASE).join(name)
    }

    /// What the `prepare` of the service with this number made.
    pub fn prepared(service: usize) -> PathBuf {
        BaseMounts::path(&format!("prepared-{service}"))
    }

    /// Makes what a cell needs and must outlive it.
    pub fn provide_for(&mut self, request: &NewCell, layers: NewLayers) -> Result<()> {
        for (list, layer) in layers.added {
            let folder = tempfile::tempdir_in(BASE)?.keep();
            layer.fill(&folder)?;
            self.in_memory.insert(list, folder);
        }
        for outdated in layers.removed.iter().filter_map(|list| self.in_memory.remove(list)) {
            fs::remove_dir_all(outdated)?;
        }
        if let Some(ServiceFiles::Make(service)) = request.service {
            let folder = BaseMounts::prepared(service);
            // It fails if nothing has been prepared yet.
            let _ = nix::mount::umount2(&folder, nix::mount::MntFlags::MNT_DETACH);
            tmpfs(&folder, &request.ceiling.mount_options())?;
        }
        Ok(())
    }

    /// All that a cell with this view holds.
    pub fn steps(&self, view: &View, joined: &BTreeSet<PathBuf>) -> Vec<Step> {
        let kernel = |kind: &str, options: &str| What::Kernel(kind.into(), options.into());
        let mut steps = vec![
            Step::new("/proc", kernel("proc", "")),
            Step::new("/dev", What::Bind(BaseMounts::path("dev"))),
            Step::new("/dev/pts", kernel("devpts", "newinstance,ptmxmode=666,mode=620,max=256")),
            Step::new("/sys", What::Bind(BaseMounts::path("sys"))),
            Step::new("/dev/shm", What::Scratch(0o1777)),
            Step::new("/tmp", What::Scratch(0o1777)),
            Step::new("/var/tmp", What::Scratch(0o1777)),
            Step::new(HOME, What::Scratch(0o700)),
            Step::new(BIN, What::Bind(BaseMounts::path("bin"))),
            Step::new(SHARED, What::Bind(BaseMounts::path("shared"))),
            Step::new(BOARD, What::Bind(BaseMounts::path("board/file"))),
        ];
        if fs::read_to_string("/proc/filesystems").is_ok_and(|kinds| kinds.contains("mqueue")) {
            steps.push(Step::new("/dev/mqueue", kernel("mqueue", "")));
        }
        let is_there = |step: &Step| step.sources().iter().all(|source| source.exists());
        let fresh = self.layout.fresh.iter().filter(|step| is_there(step)).cloned();
        let own: Vec<Step> =
            fresh.chain(view.mounts.iter().map(|mount| self.step_of(mount))).collect();
        for (step, mounted) in self.lasting.iter().filter(|(step, _)| is_there(step)) {
            // A mount point that the folder lacks takes an overlay of the cell's own.
            let has_room = |place: &Path| {
                own.iter().filter_map(|later| later.at.strip_prefix(&step.at).ok()).all(|below| {
                    below.as_os_str().is_empty() || place.join(below).symlink_metadata().is_ok()
                })
            };
            steps.push(match mounted {
                Some(place)
                    if has_room(place) && !joined.iter().any(|it| it.starts_with(&step.at)) =>
                {
                    Step::new(&step.at, What::Bind(place.clone()))
                }
                _ => step.clone(),
            });
        }
        steps.extend(own);
        steps
    }

    /// Steps that cover each secret that the finished tree at `root` shows, as when Cargo's home
    /// lies in the project.
    pub fn redactions(&self, root: &Path, steps: &[Step]) -> Vec<Step> {
        let mut covers = Vec::new();
        for (file, text) in &self.layout.redacted {
            for step in steps.iter().filter(|step| !step.sources().is_empty()) {
                let sources = step.sources().iter().chain([&step.at]);
                let below = sources.filter_map(|source| file.strip_prefix(source).ok());
                covers.extend(
                    below.map(|below| Step::new(step.at.join(below), What::Text(text.clone()))),
                );
            }
        }
        covers.dedup();
        covers.retain(|cover| resolve(root, &cover.at).is_ok_and(|path| path.is_file()));
        covers
    }

    fn step_of(&self, mount: &Mount) -> Step {
        let what = match mount {
            Mount::Throwaway { layers, .. } | Mount::Copy { layers, .. } => {
                let folders = layers.iter().map(|layer| self.in_memory.get(layer).unwrap_or(layer));
                What::Throwaway(folders.cloned().collect())
            }
            Mount::Writable { folder, .. } => What::Bind(folder.clone()),
            Mount::ReadOnly { source, .. } => What::ReadOnly(vec![source.clone()]),
        };
        Step::new(mount.at(), what)
    }
}

fn aliases(bin: &Path, layout: &Layout) -> Result<()> {
    tmpfs(bin, "")?;
    for alias in &layout.aliases {
        File::create(bin.join(alias))?;
        bind(&layout.program, &bin.join(alias))?;
    }
    seal(bin)
}

fn devices(dev: &Path) -> Result<()> {
    tmpfs(dev, "")?;
    for name in DEVICES {
        File::create_new(dev.join(name))?;
        bind(&Path::new("/dev").join(name), &dev.join(name))?;
    }
    for (name, to) in DEVICE_LINKS {
        symlink(to, dev.join(name))?;
    }
    for name in ["pts", "shm", "mqueue"] {
        fs::create_dir(dev.join(name))?;
    }
    // A device still takes writes, but root's job cannot change the mode of the host's node.
    seal(dev)
}
