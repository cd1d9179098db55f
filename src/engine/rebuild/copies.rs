//! The copies of the plain build in which mutants are built. There are only as many as workers
//! that compute at once, however many more wait for a sleeping test.

use crate::cargo::TargetDir;
use crate::workers::Worker;
use anyhow::Result;
use std::sync::{Condvar, Mutex};

pub struct Copies {
    /// Each with its number. `None` is yet to be made.
    free: Mutex<Vec<(usize, Option<TargetDir>)>>,
    returned: Condvar,
}

/// Goes back when it is dropped.
pub struct Borrowed<'a> {
    copies: &'a Copies,
    number: usize,
    dir: Option<TargetDir>,
}

impl Copies {
    pub fn new(count: usize) -> Copies {
        let free = Mutex::new((0..count).rev().map(|number| (number, None)).collect());
        Copies { free, returned: Condvar::new() }
    }

    pub fn borrow(&self, worker: &Worker, original: &TargetDir) -> Result<Borrowed<'_>> {
        let lock = || self.free.lock().expect("no worker panics");
        let mut taken = lock().pop();
        if taken.is_none() {
            let wait = || self.returned.wait_while(lock(), |free| free.is_empty());
            worker.idly(|| taken = wait().expect("no worker panics").pop());
        }
        let (number, dir) = taken.expect("one was returned");
        let mut borrowed = Borrowed { copies: self, number, dir };
        if borrowed.dir.is_none() {
            borrowed.dir = Some(original.copy_for(number)?);
        }
        Ok(borrowed)
    }
}

impl std::ops::Deref for Borrowed<'_> {
    type Target = TargetDir;

    fn deref(&self) -> &TargetDir {
        self.dir.as_ref().expect("it is made before it is lent")
    }
}

impl Drop for Borrowed<'_> {
    fn drop(&mut self) {
        self.copies.free.lock().expect("no worker panics").push((self.number, self.dir.take()));
        self.copies.returned.notify_one();
    }
}
