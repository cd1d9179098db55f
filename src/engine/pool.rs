//! The workers, and work spread over them.

use super::services::Running;
use crate::sandbox::Sandbox;
use anyhow::Result;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// One worker.
pub struct Slot {
    pub index: usize,
    pub sandbox: Sandbox,
    pub services: Option<Running>,
}

/// Does `work` on each item, on all slots at once, and returns the results in order.
pub fn each<T: Sync, R: Send>(
    slots: &mut [Slot],
    items: &[T],
    work: impl Fn(&mut Slot, &T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let serve = |slot: &mut Slot| -> Result<Vec<(usize, R)>> {
        let mut done = Vec::new();
        loop {
            let at = next.fetch_add(1, Relaxed);
            let Some(item) = items.get(at) else { return Ok(done) };
            done.push((at, work(slot, item).inspect_err(|_| next.store(items.len(), Relaxed))?));
        }
    };
    let mut done: Vec<_> = on_all(slots, serve)?.into_iter().flatten().collect();
    done.sort_by_key(|(at, _)| *at);
    Ok(done.into_iter().map(|(_, result)| result).collect())
}

/// Gives each slot a thread.
pub fn on_all<R: Send>(
    slots: &mut [Slot],
    work: impl Fn(&mut Slot) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    std::thread::scope(|scope| {
        let thread = || std::thread::Builder::new().stack_size(nsmut_mutators::syntax::STACK_BYTES);
        let threads: Vec<_> =
            slots.iter_mut().map(|slot| thread().spawn_scoped(scope, || work(slot))).collect();
        let join = |thread: std::thread::ScopedJoinHandle<_>| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        threads.into_iter().map(|thread| join(thread?)).collect()
    })
}
