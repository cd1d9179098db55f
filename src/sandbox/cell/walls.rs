//! Turns a fork of the worker into a cell.

use super::leftovers::Scratch;
use super::seccomp;
use crate::sandbox::Mount;
use crate::sandbox::mounts::{TreeBuilder, bind, seal, tmpfs};
use crate::sandbox::wire::{Ceiling, NewCell, ServiceFiles};
use crate::sandbox::worker::BaseMounts;
use anyhow::{Context, Result, ensure};
use nix::errno::Errno;
use nix::mount::{MntFlags, MsFlags, mount, umount2};
use nix::sched::{CloneFlags, unshare};
use nix::sys::prctl;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::socket::{AddressFamily, SockFlag, SockType, socket};
use nix::unistd::{AccessFlags, access, chdir, geteuid, getpid, pivot_root, setsid};
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

pub fn raise(base: &BaseMounts, request: &NewCell) -> Result<Scratch> {
    unshare(CloneFlags::CLONE_NEWNS | CloneFlags::CLONE_NEWIPC)
        .context("cannot make mount and IPC namespaces")?;
    setsid()?;
    let scratch = change_root(base, request)?;
    // If memory runs out between two samples, the kernel should pick a job.
    fs::write("/proc/self/oom_score_adj", "1000")?;
    setrlimit(Resource::RLIMIT_CORE, 0, 0)?;
    cap_tasks(request.ceiling)?;
    seal_proc()?;
    drop_privileges().context("cannot drop privileges")?;
    seccomp::refuse().context("cannot install a seccomp filter")?;
    verify()?;
    Ok(scratch)
}

fn change_root(base: &BaseMounts, request: &NewCell) -> Result<Scratch> {
    let (frame, mut scratch) = (BaseMounts::path("frame"), BaseMounts::path("scratch"));
    tmpfs(&frame, "")?;
    match request.service {
        Some(ServiceFiles::Make(service)) => scratch = BaseMounts::prepared(service),
        _ => tmpfs(&scratch, &request.ceiling.mount_options())?,
    }
    let copies = request.view.mounts.iter().filter(|mount| matches!(mount, Mount::Copy { .. }));
    let joined = request.joined.iter().chain(copies.map(Mount::at)).cloned().collect();
    let mut builder = TreeBuilder::new(&frame, &scratch, &joined)?;
    if let Some(ServiceFiles::StartFrom(service)) = request.service {
        builder.prepared = Some(BaseMounts::prepared(service));
    }
    let steps = base.steps(&request.view, &joined);
    builder.build(&steps)?;
    builder.build(&base.redactions(&builder.root, &steps))?;
    if let Some(ServiceFiles::Make(_)) = request.service {
        builder.label_places()?;
    }
    // This reaches every mount of a piece of the frame, the root among them.
    let read_only =
        MsFlags::MS_REMOUNT | MsFlags::MS_RDONLY | MsFlags::MS_NOSUID | MsFlags::MS_NODEV;
    mount(None::<&str>, &frame, None::<&str>, read_only, None::<&str>)?;
    let scratch = Scratch { root: File::open(scratch)?, places: builder.places };
    chdir(&builder.root)?;
    pivot_root(".", ".").context("cannot change the root")?;
    umount2(".", MntFlags::MNT_DETACH)?;
    chdir("/")?;
    Ok(scratch)
}

fn cap_tasks(ceiling: Ceiling) -> Result<()> {
    let Some(tasks) = ceiling.tasks else { return Ok(()) };
    // Root is exempt from `RLIMIT_NPROC`. Before Linux 6.14 `pid_max` is the whole machine's, and
    // must be left alone; before 5.14 the limit counts all of the user's tasks.
    let release = fs::read_to_string("/proc/sys/kernel/osrelease")?;
    let version: Vec<u32> =
        release.split(['.', '-']).take(2).map_while(|part| part.parse().ok()).collect();
    if version[..] >= [6, 14][..] {
        // It fails only above the kernel's own maximum, which then holds.
        let _ = fs::write("/proc/sys/kernel/pid_max", tasks.to_string());
    } else if version[..] >= [5, 14][..] {
        let tasks = getrlimit(Resource::RLIMIT_NPROC)?.0.min(tasks);
        setrlimit(Resource::RLIMIT_NPROC, tasks, tasks)?;
    }
    Ok(())
}

/// A job that root started still owns the kernel's files: it could write the controls among them,
/// and change the mode of any for the whole machine.
fn seal_proc() -> Result<()> {
    for entry in fs::read_dir("/proc")? {
        let (path, file) = entry.and_then(|entry| Ok((entry.path(), entry.metadata()?)))?;
        if !file.is_symlink() && (file.uid() == geteuid().as_raw() || path.ends_with("sys")) {
            bind(&path, &path)?;
            seal(&path)?;
        }
    }
    Ok(())
}

/// The cell keeps one capability, which a job loses at `exec`. With it the cell can read the
/// arguments of a traced call, and the kernel lets no job change the cell's priority or affinity.
fn drop_privileges() -> nix::Result<()> {
    const VERSION_3: u32 = 0x2008_0522;
    const SYS_PTRACE: u32 = 1 << 19;
    // SAFETY: this `prctl` takes no pointer. `capset` reads a header of two words and two sets of three.
    let result = unsafe {
        let mut capability: libc::c_ulong = 0;
        while libc::prctl(libc::PR_CAPBSET_DROP, capability) == 0 {
            capability += 1;
        }
        libc::syscall(libc::SYS_capset, &mut [VERSION_3, 0], &[SYS_PTRACE, SYS_PTRACE, 0, 0, 0, 0])
    };
    Errno::result(result)?;
    prctl::set_no_new_privs()?;
    prctl::set_dumpable(false)
}

/// Looks at the walls from inside, in case a call above claimed more than it did.
fn verify() -> Result<()> {
    let interfaces = fs::read_to_string("/proc/net/route").unwrap_or_default();
    let vsock = socket(AddressFamily::Vsock, SockType::Stream, SockFlag::SOCK_CLOEXEC, None);
    let read_only = |path: &str| access(path, AccessFlags::W_OK).is_err();
    for (holds, wall) in [
        (getpid().as_raw() == 1, "processes are not apart"),
        (!geteuid().is_root(), "the user is root"),
        (interfaces.lines().count() <= 1, "the network has a route"),
        (
            ["/", "/usr", "/etc", "/proc/sys/kernel/hostname"].into_iter().all(read_only),
            "the system is writable",
        ),
        (!Path::new("/dev/kmsg").exists(), "the host's devices show"),
        (vsock.err() == Some(seccomp::NO_SUCH_FAMILY), "the seccomp filter has no effect"),
    ] {
        ensure!(holds, "a wall does not hold: {wall}");
    }
    Ok(())
}
