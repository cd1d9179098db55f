use std::fmt;

/// The exit status of nsmut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Passed = 0,
    Usage = 1,
    Missed = 2,
    BaselineFails = 4,
    DiffMismatch = 5,
    DiffUnreadable = 6,
    NothingTested = 7,
    NoSandbox = 69,
    Internal = 70,
    Interrupted = 130,
}

impl Status {
    /// `None` unless the error is a [`Stop`].
    pub fn of(error: &anyhow::Error) -> Option<Status> {
        error.downcast_ref::<Stop>().map(|stop| stop.status)
    }
}

/// An error that has an exit status of its own and a remedy. Any other error is [`Status::Internal`].
#[derive(Clone, Debug)]
pub struct Stop {
    pub status: Status,
    /// One line that names the cause; further lines give details.
    pub message: String,
    pub help: Option<String>,
}

impl Stop {
    pub fn new(status: Status, message: impl Into<String>) -> Stop {
        Stop { status, message: message.into(), help: None }
    }

    /// Wrong usage, config or input.
    pub fn usage(message: impl Into<String>) -> Stop {
        Stop::new(Status::Usage, message)
    }

    pub fn help(self, help: impl Into<String>) -> Stop {
        Stop { help: Some(help.into()), ..self }
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Stop {}
