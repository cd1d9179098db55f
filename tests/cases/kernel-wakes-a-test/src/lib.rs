pub fn pieces() -> usize {
    2
}

/// The second small write waits in the kernel for a delayed ACK, while every thread sleeps.
#[test]
fn talks_over_tcp() {
    use std::io::{Read, Write};
    use std::net::{TcpListener, TcpStream};
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let (mut server, _) = listener.accept().unwrap();
    pieces();
    for _ in 0..4 {
        client.write_all(b"a").unwrap();
        client.write_all(b"b").unwrap();
        for _ in 0..2 {
            wait_for(&server);
            server.read_exact(&mut [0]).unwrap();
        }
        server.write_all(b"c").unwrap();
        client.read_exact(&mut [0]).unwrap();
    }
}

#[cfg(test)]
fn wait_for(socket: &impl std::os::fd::AsRawFd) {
    extern "C" {
        fn poll(fds: *mut [i32; 2], count: u64, timeout: i32) -> i32;
    }
    unsafe { poll(&mut [socket.as_raw_fd(), 1], 1, -1) };
}
