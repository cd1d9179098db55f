//! Which addresses lead nowhere.

use super::Observed;
use super::listener::Call;
use crate::model::BlockedKind;
use nix::errno::Errno;
use nix::sys::socket::{self, AddressFamily, SockFlag, SockType, SockaddrStorage, sockopt};
use std::net::{IpAddr, SocketAddr};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixDatagram;
use std::path::Path;

pub const CALLS: [libc::c_long; 5] =
    [libc::SYS_bind, libc::SYS_connect, libc::SYS_sendto, libc::SYS_sendmsg, libc::SYS_sendmmsg];

/// The C library asks these before it looks up a user or a host.
const EVERYDAY: [&str; 3] = ["/var/run/nscd", "/run/nscd", "/run/systemd/userdb"];
/// As the sandbox's `resolv.conf` has it.
const NAME_SERVER: &str = "127.0.0.1:53";

pub fn inspect(call: &Call, observed: &mut Observed) -> Option<()> {
    let [_, second, third, _, fifth, sixth] = call.arguments;
    let (address, length) = match call.number {
        libc::SYS_connect | libc::SYS_bind => (second, third),
        libc::SYS_sendto => (fifth, sixth),
        // Both start with a `msghdr`: the address, its length, the pieces of data.
        libc::SYS_sendmsg | libc::SYS_sendmmsg => (call.word(second)?, call.word(second + 8)?),
        _ => return None,
    };
    if call.number == libc::SYS_sendmmsg && address == 0 {
        // This is how glibc asks for a host, and the name says more than the server's address.
        let query = call.bytes(call.word(call.word(second + 16)?)?, 300)?;
        let host = host_in_query(&query)
            .filter(|_| NAME_SERVER.parse().is_ok_and(|server| !is_served(server)))?;
        observed.attempt(BlockedKind::Network, NAME_SERVER.into(), false);
        observed.attempt(BlockedKind::Network, host, true);
        return None;
    }
    let address = call.bytes(address, (length as u32).min(128) as usize)?;
    let (family, rest) = address.split_first_chunk::<2>()?;
    let is_unix = i32::from(u16::from_ne_bytes(*family)) == libc::AF_UNIX;
    let ip = match i32::from(u16::from_ne_bytes(*family)) {
        libc::AF_NETLINK => return None,
        // A service may call the job.
        _ if call.number == libc::SYS_bind => {
            observed.has_talked = true;
            return call
                .path(libc::AT_FDCWD, rest)
                .filter(|_| is_unix)
                .map(|it| observed.look(&it));
        }
        libc::AF_INET => IpAddr::from(*rest.get(2..)?.first_chunk::<4>()?),
        libc::AF_INET6 => IpAddr::from(*rest.get(6..)?.first_chunk::<16>()?).to_canonical(),
        libc::AF_UNIX => return inspect_unix(call, rest, observed),
        _ => return None,
    };
    let target = SocketAddr::new(ip, u16::from_be_bytes(*rest.first_chunk()?));
    let is_local = ip.is_loopback() || ip.is_unspecified();
    // `getaddrinfo` connects to port 0 to sort its answers.
    if target.port() != 0 {
        reach(observed, BlockedKind::Network, target.to_string(), is_local && is_served(target));
    }
    Some(())
}

fn inspect_unix(call: &Call, name: &[u8], observed: &mut Observed) -> Option<()> {
    if let [0, name @ ..] = name {
        let target = format!("@{}", String::from_utf8_lossy(name).replace('\0', "@"));
        let bound = std::fs::read("/proc/net/unix").ok()?;
        let served = String::from_utf8_lossy(&bound).contains(&format!(" {target}\n"));
        reach(observed, BlockedKind::Socket, target, served);
        return Some(());
    }
    let path = call.path(libc::AT_FDCWD, name)?;
    if !EVERYDAY.iter().any(|folder| path.starts_with(folder)) {
        observed.look(&path);
        reach(observed, BlockedKind::Socket, path.to_string_lossy().into(), is_bound(&path));
    }
    Some(())
}

fn reach(observed: &mut Observed, kind: BlockedKind, target: String, is_served: bool) {
    observed.has_talked |= is_served;
    observed.attempt(kind, target, !is_served);
}

/// A datagram socket's `connect` sends nothing, and a listener of another type refuses it in a way of its own.
fn is_bound(path: &Path) -> bool {
    let result = UnixDatagram::unbound().and_then(|probe| probe.connect(path));
    !result
        .is_err_and(|error| matches!(error.raw_os_error(), Some(libc::ECONNREFUSED | libc::ENOENT)))
}

/// Tries to take the port, since a server would notice a connection.
fn is_served(address: SocketAddr) -> bool {
    let family = if address.is_ipv4() { AddressFamily::Inet } else { AddressFamily::Inet6 };
    [SockType::Stream, SockType::Datagram].into_iter().any(|kind| {
        let taken = socket::socket(family, kind, SockFlag::SOCK_CLOEXEC, None).and_then(|probe| {
            socket::setsockopt(&probe, sockopt::ReuseAddr, &(kind == SockType::Stream))?;
            socket::bind(probe.as_raw_fd(), &SockaddrStorage::from(address))
        });
        taken == Err(Errno::EADDRINUSE)
    })
}

fn host_in_query(query: &[u8]) -> Option<String> {
    // After the id and flags: one question, no answer, no authority.
    let mut rest = query.get(4..)?.strip_prefix(&[0, 1, 0, 0, 0, 0])?.get(2..)?;
    let mut labels = Vec::new();
    while let [length @ 1..=63, after @ ..] = rest {
        let (label, after) = after.split_at_checked(usize::from(*length))?;
        labels.push(
            str::from_utf8(label)
                .ok()
                .filter(|label| label.bytes().all(|byte| byte.is_ascii_graphic()))?,
        );
        rest = after;
    }
    (!labels.is_empty()).then(|| labels.join("."))
}
