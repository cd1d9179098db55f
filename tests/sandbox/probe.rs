//! This binary as project code: a job that tries one thing, and exits with 0 if it could.

use crate::rig::Rig;
use nix::sys::signal::kill;
use nix::sys::socket::{AddressFamily, SockFlag, SockType, socket};
use nsmut::sandbox::{Exit, Job};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream, ToSocketAddrs, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::process::Command;
use std::time::Duration;
use std::{env, thread};

const STOPPED: i32 = 3;
const MARK: &str = "probe=";

/// libtest takes the last word for one more filter.
pub fn command(name: &str, target: &str) -> Vec<String> {
    let program = crate::rig::text(env::current_exe().unwrap());
    [
        &program,
        "--exact",
        "--ignored",
        "--nocapture",
        "probe::act",
        &format!("{MARK}{name}={target}"),
    ]
    .map(String::from)
    .into()
}

pub fn succeeds_outside(name: &str, target: &str) -> bool {
    let command = command(name, target);
    Command::new(&command[0]).args(&command[1..]).output().unwrap().status.success()
}

impl Rig {
    pub fn probe(&self, name: &str, target: &str) -> Job {
        self.job(&command(name, target))
    }

    /// The probe gets through without the sandbox, and not in it, traced or not.
    #[track_caller]
    pub fn assert_stops(&mut self, name: &str, target: &str) {
        assert!(succeeds_outside(name, target), "{name} {target} fails without the sandbox");
        for trace in [false, true] {
            let outcome = self.run(&Job { trace, ..self.probe(name, target) });
            assert_eq!(outcome.exit, Exit::Code(STOPPED), "{name} {target}: {outcome:?}");
        }
    }
}

#[test]
#[ignore = "other tests run it as their project code"]
fn act() {
    if let Some((name, target)) =
        env::args().next_back().unwrap().strip_prefix(MARK).and_then(|rest| rest.split_once('='))
    {
        let result = attempt(name, target);
        println!("{result:?}");
        std::process::exit(if result.is_ok() { 0 } else { STOPPED });
    }
}

fn attempt(name: &str, target: &str) -> io::Result<()> {
    let number = || target.parse::<usize>().unwrap();
    match name {
        "tcp" => drop(TcpStream::connect(target)?),
        "udp" => {
            // The second send learns that nobody took the first.
            let socket = UdpSocket::bind("0.0.0.0:0")?;
            socket.connect(target)?;
            socket.send(b"one").and_then(|_| socket.send(b"two"))?;
        }
        "send-to" => drop(UdpSocket::bind("0.0.0.0:0")?.send_to(b"one", target)?),
        "look-up" => drop((target, 80).to_socket_addrs()?),
        "socket" => drop(UnixStream::connect(target)?),
        "abstract" => drop(UnixStream::connect_addr(&SocketAddr::from_abstract_name(target)?)?),
        "vsock" => drop(socket(AddressFamily::Vsock, SockType::Stream, SockFlag::empty(), None)?),
        "open-to-write" => {
            drop(File::options().write(true).custom_flags(libc::O_NONBLOCK).open(target)?)
        }
        // SAFETY: with null arguments the calls that tests name do nothing.
        "call" => {
            _ = nix::errno::Errno::result(unsafe { libc::syscall(number() as _, 0, 0, 0, 0, 0) })?
        }
        "read" => drop(File::open(target)?),
        "write" => fs::write(target, "written")?,
        "signal" => kill(nix::unistd::Pid::from_raw(number() as i32), nix::sys::signal::SIGCONT)?,
        "own-servers" => {
            let (tcp, name) = (TcpListener::bind(target)?, SocketAddr::from_abstract_name("own")?);
            let _unix = (
                UnixListener::bind("/tmp/own")?,
                UnixListener::bind("own")?,
                UnixListener::bind_addr(&name)?,
            );
            TcpStream::connect(tcp.local_addr()?)?;
            UnixStream::connect("/tmp/own")
                .and(UnixStream::connect("own"))
                .and(UnixStream::connect_addr(&name))?;
        }
        "serve" => serve(target)?,
        "memory" => hold(vec![1u8; number()]),
        "reserve" => hold(Vec::<u8>::with_capacity(number())),
        "threads" => hold((0..number()).map(|_| thread::spawn(thread::park)).collect::<Vec<_>>()),
        _ => panic!("no probe {name}"),
    }
    Ok(())
}

fn hold<T>(value: T) {
    let _held = std::hint::black_box(value);
    thread::sleep(Duration::from_millis(500));
}

/// Is unavailable for its first two requests, and notes each in the shared folder.
fn serve(address: &str) -> io::Result<()> {
    for (count, stream) in TcpListener::bind(address)?.incoming().enumerate() {
        let mut stream = stream?;
        let request: Vec<String> = BufReader::new(&stream)
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        fs::write(env::var("NSMUT_SHARED").unwrap() + "/last", count.to_string())?;
        let status =
            if count < 2 || !request.first().is_some_and(|line| line.starts_with("GET /health ")) {
                503
            } else {
                200
            };
        let _ = write!(stream, "HTTP/1.1 {status} \r\n\r\n");
    }
    Ok(())
}
