//! Tells nsmut when a service answers.

use crate::sandbox::wire::{self, Readiness, Reply};
use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{fs, thread};

/// How long a service with no `ready` address has to stay alive.
const GRACE: Duration = Duration::from_millis(50);
/// A server may accept a connection while it starts and never answer that one.
const PATIENCE: Duration = Duration::from_secs(2);

/// Where the news goes, until the service has ended.
static LISTENER: Mutex<Option<UnixStream>> = Mutex::new(None);

/// Polls on a thread of its own, while the cell reads the service's output. Returns any text that
/// the cell must look for there instead.
pub fn announce(socket: UnixStream, readiness: Readiness) -> io::Result<Option<String>> {
    *LISTENER.lock().unwrap() = Some(socket);
    if let Readiness::Prints(text) = readiness {
        return Ok(Some(text));
    }
    let poll = move || {
        let started = Instant::now();
        if let Readiness::Answers { addresses, request } = readiness {
            let answers = |address| answers(address, request.as_deref(), started).unwrap_or(false);
            while !addresses.iter().any(answers) {
                thread::sleep((started.elapsed() / 10).clamp(Duration::from_millis(1), GRACE));
            }
        } else {
            thread::sleep(GRACE);
        }
        tell();
    };
    thread::Builder::new().spawn(poll).map(|_| None)
}

pub fn tell() {
    if let Some(socket) = LISTENER.lock().unwrap().take() {
        let _ = wire::send(&socket, &Reply::Serving(executables()), &[]);
    }
}

/// After this, nothing more is announced.
pub fn silence() {
    LISTENER.lock().unwrap().take();
}

fn answers(address: &SocketAddr, request: Option<&str>, started: Instant) -> io::Result<bool> {
    let mut stream = TcpStream::connect_timeout(address, PATIENCE)?;
    let Some(request) = request else { return Ok(true) };
    stream.set_read_timeout(Some(PATIENCE.max(started.elapsed())))?;
    stream.write_all(request.as_bytes())?;
    let mut status = [0; "HTTP/1.1 200".len()];
    stream.read_exact(&mut status)?;
    // Hanging up in mid-reply makes some servers fail.
    stream.set_read_timeout(Some(GRACE))?;
    let _ = io::copy(&mut stream.take(1 << 20), &mut io::sink());
    Ok(status.starts_with(b"HTTP/") && matches!(status[9], b'2' | b'3'))
}

fn executables() -> Vec<PathBuf> {
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    let others = processes
        .filter(|entry| entry.file_name().to_string_lossy().parse().is_ok_and(|pid: u32| pid != 1));
    let found: BTreeSet<_> =
        others.filter_map(|entry| fs::read_link(entry.path().join("exe")).ok()).collect();
    found.into_iter().filter(|path| path.to_str().is_some()).collect()
}
