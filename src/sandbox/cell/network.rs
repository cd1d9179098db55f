//! The kernel's count of packets that had nowhere to go.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

const COUNTERS: [&str; 5] =
    ["OutNoRoutes", "AttemptFails", "NoPorts", "Ip6OutNoRoutes", "Udp6NoPorts"];

pub struct Refusals {
    v4: File,
    /// A kernel may lack IPv6.
    v6: Option<File>,
    seen: u64,
}

impl Refusals {
    pub fn new() -> io::Result<Refusals> {
        let mut refusals = Refusals {
            v4: File::open("/proc/net/snmp")?,
            v6: File::open("/proc/net/snmp6").ok(),
            seen: 0,
        };
        refusals.have_grown()?;
        Ok(refusals)
    }

    /// Since the last call.
    pub fn have_grown(&mut self) -> io::Result<bool> {
        let mut buffer = [0; 16 << 10];
        let mut count = 0;
        // A line of names, then a line of values.
        let mut lines = read(&self.v4, &mut buffer)?.lines();
        while let (Some(names), Some(values)) = (lines.next(), lines.next()) {
            count += sum(names.split(' ').zip(values.split(' ')));
        }
        if let Some(v6) = &self.v6 {
            count += sum(read(v6, &mut buffer)?.lines().filter_map(|line| line.split_once('\t')));
        }
        Ok(std::mem::replace(&mut self.seen, count) != count)
    }
}

fn read<'a>(file: &File, buffer: &'a mut [u8]) -> io::Result<&'a str> {
    let length = file.read_at(buffer, 0)?;
    str::from_utf8(&buffer[..length]).map_err(io::Error::other)
}

fn sum<'a>(counters: impl Iterator<Item = (&'a str, &'a str)>) -> u64 {
    let moved =
        counters.filter(|(name, value)| *value != "0" && COUNTERS.contains(&name.trim_end()));
    moved.filter_map(|(_, value)| value.parse::<u64>().ok()).sum()
}
