//! The workers, and work spread over them.

use super::Lab;
use crate::sandbox::Sandbox;
use anyhow::Result;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, ScopedJoinHandle};

/// One worker.
pub struct Slot {
    pub index: usize,
    pub sandbox: Sandbox,
}

/// Does `work` on each item, on all slots at once, and returns the results in order.
pub fn each<T: Sync, R: Send>(
    lab: &Lab,
    slots: &mut [Slot],
    items: &[T],
    work: impl Fn(&mut Slot, &T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let (open, done) = (Mutex::new(items.iter().enumerate()), Mutex::new(Vec::new()));
    let next = |_| open.lock().expect("no worker panics").next();
    drain(lab, slots, next, |slot, (at, item)| {
        let result = work(slot, item)?;
        done.lock().expect("no worker panics").push((at, result));
        Ok(())
    })?;
    let mut done = done.into_inner().expect("no worker panics");
    done.sort_by_key(|(at, _)| *at);
    Ok(done.into_iter().map(|(_, result)| result).collect())
}

/// Each worker does what `next` gives for its index, until that is nothing or one has failed.
/// Spare workers join while tests sleep.
pub fn drain<T>(
    lab: &Lab,
    slots: &mut [Slot],
    next: impl Fn(usize) -> Option<T> + Sync,
    work: impl Fn(&mut Slot, T) -> Result<()> + Sync,
) -> Result<()> {
    let has_failed = AtomicBool::new(false);
    let items = |index| {
        let (has_failed, next) = (&has_failed, &next);
        std::iter::from_fn(move || if has_failed.load(Relaxed) { None } else { next(index) })
    };
    let fail = |_: &_| has_failed.store(true, Relaxed);
    let spare = |index| {
        let (_turn, mut items) = (lab.turns.take(), items(index).peekable());
        if items.peek().is_none() {
            return Ok(());
        }
        let mut slot = lab.start_slot(index).inspect_err(fail)?;
        items.try_for_each(|item| work(&mut slot, item)).inspect_err(fail)
    };
    let (spare, spares) = (&spare, slots.len()..lab.budget.workers());
    let regulars: Vec<_> = slots.iter_mut().map(|slot| (slot, lab.turns.take())).collect();
    thread::scope(|scope| {
        // Only a test lends its turn, so a spare parses nothing and needs no deep stack.
        let deep = || thread::Builder::new().stack_size(nsmut_mutators::syntax::STACK_BYTES);
        let regulars = regulars.into_iter().map(|(slot, turn)| {
            deep().spawn_scoped(scope, || {
                let _turn = turn;
                items(slot.index).try_for_each(|item| work(slot, item)).inspect_err(fail)
            })
        });
        let spares =
            spares.map(|index| thread::Builder::new().spawn_scoped(scope, move || spare(index)));
        let threads: Vec<_> = regulars.chain(spares).collect();
        let join = |thread: ScopedJoinHandle<_>| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        threads.into_iter().try_for_each(|thread| join(thread?))
    })
}
