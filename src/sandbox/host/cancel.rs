//! Ends sandboxes from another thread.

use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// All clones are one handle. It cannot be reset: later work takes a new one, and new sandboxes.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<Mutex<Workers>>);

#[derive(Debug, Default)]
struct Workers {
    are_cancelled: bool,
    sockets: Vec<Weak<UnixStream>>,
}

/// The error of each job that a [`Cancel`] ended or kept from starting.
#[derive(Debug)]
pub struct Cancelled;

impl Cancel {
    /// Kills every process of the sandboxes that were started with this handle.
    pub fn cancel(&self) {
        let mut workers = self.lock();
        workers.are_cancelled = true;
        for socket in workers.sockets.drain(..).filter_map(|socket| socket.upgrade()) {
            let _ = socket.shutdown(Shutdown::Both);
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.lock().are_cancelled
    }

    /// Takes the socket of a worker, which ends when that closes.
    pub(super) fn register(&self, socket: &Arc<UnixStream>) -> anyhow::Result<()> {
        let mut workers = self.lock();
        workers.sockets.retain(|socket| socket.strong_count() > 0);
        workers.sockets.push(Arc::downgrade(socket));
        if workers.are_cancelled { Err(Cancelled.into()) } else { Ok(()) }
    }

    /// Whatever came of work that was cancelled meanwhile is not to be believed.
    pub(super) fn check<T>(&self, result: anyhow::Result<T>) -> anyhow::Result<T> {
        if self.is_cancelled() { Err(Cancelled.into()) } else { result }
    }

    fn lock(&self) -> MutexGuard<'_, Workers> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl std::fmt::Display for Cancelled {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("the run was cancelled")
    }
}

impl std::error::Error for Cancelled {}
