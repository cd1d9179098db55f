//! Says how a job ended, in words for a person.

use super::{Exit, Limit};
use nix::sys::signal::Signal;
use std::fmt;

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Exit::Code(code) => write!(f, "it exited with status {code}"),
            Exit::Signal(number) => match Signal::try_from(*number) {
                Ok(signal) => write!(f, "it died of {signal}"),
                Err(_) => write!(f, "it died of signal {number}"),
            },
            Exit::Over(Limit::Wall) => write!(f, "it did not end in time"),
            Exit::Over(Limit::Cpu) => write!(f, "it kept computing past its limit"),
            Exit::Over(Limit::Memory) => write!(f, "it went over its memory limit"),
            Exit::Over(Limit::Disk) => write!(f, "it went over its disk limit"),
            Exit::Over(Limit::Output) => write!(f, "it went over its output limit"),
            Exit::Over(Limit::Tasks) => {
                write!(f, "it went over its limit of threads and processes")
            }
            Exit::Stopped => write!(f, "it failed"),
            Exit::NotStarted(why) => write!(f, "it could not be started: {why}"),
        }
    }
}
