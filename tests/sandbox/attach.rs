//! A job on nsmut's own streams.

use crate::rig::{self, Rig};
use nix::pty::{Winsize, openpty};
use nix::sys::termios::tcgetattr;
use std::fs::File;
use std::io::{Read, Write};
use std::process::Stdio;

/// In the rerun, attaches `script` and prints how it ended.
fn attached(script: &str) -> bool {
    if rig::is_rerun() {
        let mut rig = Rig::new();
        let job = rig.shell(script);
        println!("{:?}", rig.sandbox.attach(&rig.view, &job).unwrap());
    }
    rig::is_rerun()
}

#[test]
fn input_output_and_status_pass_through() {
    if attached("test ! -t 0; wc -c; echo err >&2; echo again > /dev/stderr; exit 7") {
        return;
    }
    let outside = rig::scratch();
    let log = outside.path().join("log");
    rig::write(&log, "before\n");
    let errors = File::options().append(true).open(&log).unwrap();
    let mut nsmut = rig::rerun(&[])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(errors)
        .spawn()
        .unwrap();
    nsmut.stdin.take().unwrap().write_all(&[0; 1_000_000]).unwrap();
    let said = String::from_utf8(nsmut.wait_with_output().unwrap().stdout).unwrap();
    assert!(said.contains("1000000\nCode(7)\n"), "{said}");
    // Given the real descriptor, the job would have emptied the file.
    assert_eq!(std::fs::read_to_string(log).unwrap(), "before\nerr\nagain\n");
}

#[test]
fn a_terminal_is_relayed_with_its_size_and_ctrl_c() {
    if attached(
        "stty size; read name; trap 'exit 5' INT; echo hello $name; while :; do sleep .01; done",
    ) {
        return;
    }
    let pty =
        openpty(&Winsize { ws_row: 31, ws_col: 97, ws_xpixel: 0, ws_ypixel: 0 }, None).unwrap();
    let before = tcgetattr(&pty.slave).unwrap();
    let end = || pty.slave.try_clone().unwrap();
    let mut nsmut =
        rig::rerun(&["setsid", "--ctty"]).stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();
    drop(pty.slave);
    let mut terminal = File::from(pty.master);
    for (wait_for, keys) in [("31 97\r\n", "you\r"), ("hello you\r\n", "\x03"), ("Code(5)", "")] {
        let mut seen = Vec::new();
        while !seen.ends_with(wait_for.as_bytes()) {
            let mut byte = [0];
            terminal.read_exact(&mut byte).unwrap();
            seen.extend(byte);
        }
        terminal.write_all(keys.as_bytes()).unwrap();
    }
    assert!(nsmut.wait().unwrap().success());
    assert_eq!(tcgetattr(&terminal).unwrap().local_flags, before.local_flags);
}
