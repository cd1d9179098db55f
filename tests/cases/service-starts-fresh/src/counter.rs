use std::io::Write;

pub fn add(number: i32) -> i32 {
    let mut counter = std::net::TcpStream::connect("127.0.0.1:7001").unwrap();
    writeln!(counter, "{number}").unwrap();
    std::io::read_to_string(counter).unwrap().parse().unwrap()
}
