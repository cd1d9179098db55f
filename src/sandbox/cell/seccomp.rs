//! The two seccomp filters: one refuses what namespaces do not contain, one reports to the tracer.

use libc::{
    BPF_ABS, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_LD, BPF_RET, BPF_W, c_long, c_ulong, sock_filter,
};
use nix::errno::Errno;
use std::os::fd::{FromRawFd, OwnedFd};

#[cfg(target_arch = "x86_64")]
const ARCH: u32 = 0xc000_003e;
#[cfg(target_arch = "aarch64")]
const ARCH: u32 = 0xc000_00b7;
#[cfg(target_arch = "riscv64")]
const ARCH: u32 = 0xc000_00f3;
/// The calls of the x32 ABI, which shares x86-64's `ARCH`, start here.
const FOREIGN_CALLS: u32 = 0x4000_0000;

pub const NO_SUCH_FAMILY: Errno = Errno::EAFNOSUPPORT;
/// Others, such as `AF_VSOCK`, ignore network namespaces.
const FAMILIES: [i32; 4] = [libc::AF_UNIX, libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];
/// `io_uring` makes sockets past this filter. Keyrings and the kernel's log have no namespace.
const REFUSED: [c_long; 8] = [
    libc::SYS_io_uring_setup,
    libc::SYS_io_uring_enter,
    libc::SYS_io_uring_register,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_keyctl,
    libc::SYS_syslog,
    libc::SYS_bpf,
];

// Offsets in `seccomp_data`, on a little-endian machine.
const CALL: u32 = 0;
const CALL_ARCH: u32 = 4;
const fn argument(index: u32) -> u32 {
    16 + 8 * index
}

/// Binds this thread and all that it starts.
pub fn refuse() -> nix::Result<()> {
    let fail = |errno: Errno| give(libc::SECCOMP_RET_ERRNO | errno as u32);
    let mut program = vec![
        load(CALL_ARCH),
        jump(BPF_JEQ, ARCH, 1, 0),
        give(libc::SECCOMP_RET_KILL_PROCESS),
        load(CALL),
        jump(BPF_JGE, FOREIGN_CALLS, 0, 1),
        fail(Errno::ENOSYS),
    ];
    for call in REFUSED {
        program.extend(when(call as u32, &[fail(Errno::ENOSYS)]));
    }
    let mut by_family = vec![load(argument(0))];
    by_family.extend(FAMILIES.iter().flat_map(|&family| when(family as u32, &[ALLOW])));
    by_family.push(fail(NO_SUCH_FAMILY));
    program.extend(when(libc::SYS_socket as u32, &by_family));
    program.extend(when(libc::SYS_socketpair as u32, &by_family));
    program.push(ALLOW);
    install(&program, 0).map(drop)
}

/// Makes each of `calls`, by this thread or anything that it starts, wait for an answer on the
/// returned descriptor.
pub fn notify(calls: impl Iterator<Item = c_long>) -> nix::Result<OwnedFd> {
    let report = give(libc::SECCOMP_RET_USER_NOTIF);
    // Each write to a TCP stream is a `sendto` with no address.
    let if_addressed = [load(argument(5)), jump(BPF_JEQ, 0, 0, 1), ALLOW, report];
    let mut program = vec![load(CALL)];
    for call in calls {
        program.extend(when(
            call as u32,
            if call == libc::SYS_sendto { &if_addressed } else { &if_addressed[3..] },
        ));
    }
    program.push(ALLOW);
    let listen = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
    // The second flag, from Linux 5.19, keeps a signal from interrupting a call that is being looked at.
    let listener = install(&program, listen | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
        .or_else(|_| install(&program, listen))?;
    // SAFETY: the kernel has just made this descriptor.
    Ok(unsafe { OwnedFd::from_raw_fd(listener as i32) })
}

fn install(program: &[sock_filter], flags: c_ulong) -> nix::Result<c_long> {
    let program =
        libc::sock_fprog { len: program.len() as u16, filter: program.as_ptr().cast_mut() };
    // Before Linux 5.16 a filter would also turn on mitigations that slow every test.
    let flags = flags | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    // SAFETY: the kernel only reads the program, which outlives the call.
    Errno::result(unsafe {
        libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program)
    })
}

const ALLOW: sock_filter = give(libc::SECCOMP_RET_ALLOW);

/// Runs `body`, which must end in a verdict, if the loaded word is `value`.
fn when(value: u32, body: &[sock_filter]) -> Vec<sock_filter> {
    [&[jump(BPF_JEQ, value, 0, body.len() as u8)], body].concat()
}

const fn load(offset: u32) -> sock_filter {
    sock_filter { code: (BPF_LD | BPF_W | BPF_ABS) as u16, jt: 0, jf: 0, k: offset }
}

const fn jump(test: u32, value: u32, if_true: u8, if_false: u8) -> sock_filter {
    sock_filter { code: (BPF_JMP | test) as u16, jt: if_true, jf: if_false, k: value }
}

const fn give(verdict: u32) -> sock_filter {
    sock_filter { code: BPF_RET as u16, jt: 0, jf: 0, k: verdict }
}
