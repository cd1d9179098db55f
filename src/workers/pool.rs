//! Spreads work over the workers.

use super::{Resources, Turns, Worker};
use crate::sandbox::Spec;
use anyhow::Result;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::SystemTime;

/// Decides what each worker does, on the thread that called [`Pool::dispatch`].
pub trait Dispatcher {
    type Task: Send;
    type Event: Send;
    /// With `None` this worker is done.
    fn next(&mut self, worker: usize) -> Option<Self::Task>;
    fn handle(&mut self, worker: usize, event: Self::Event) -> Result<()>;
}

pub struct Pool {
    /// No worker is older.
    pub created: SystemTime,
    spec: Arc<Spec>,
    turns: Arc<Turns>,
    /// How many compute at once. The others are spares.
    pub jobs: usize,
    /// Each starts when it first gets a task.
    workers: Vec<Option<Worker>>,
}

impl Pool {
    pub fn new(spec: Spec, resources: &Resources) -> Pool {
        Pool {
            created: SystemTime::now(),
            spec: Arc::new(spec),
            turns: Arc::new(Turns::new(resources.jobs, resources.for_sleepers())),
            jobs: resources.jobs,
            workers: (0..resources.workers()).map(|_| None).collect(),
        }
    }

    /// The worker for what is done alone.
    pub fn first(&mut self) -> Result<&mut Worker> {
        started(&mut self.workers[0], 0, &self.spec, &self.turns)
    }

    /// Runs tasks until the dispatcher has none left, or something has failed.
    pub fn dispatch<D: Dispatcher>(
        &mut self,
        dispatcher: &mut D,
        work: impl Fn(&mut Worker, D::Task) -> Result<D::Event> + Sync,
    ) -> Result<()> {
        let (spec, turns, work) = (&self.spec, &self.turns, &work);
        thread::scope(|scope| {
            let (events, inbox) = mpsc::channel();
            let mut outboxes = Vec::new();
            for (index, worker) in self.workers.iter_mut().enumerate() {
                let ((outbox, tasks), events) = (mpsc::channel(), events.clone());
                let (turn, mut thread) =
                    ((index < self.jobs).then(|| turns.take()), thread::Builder::new());
                // Only a test lends its turn, so a spare parses nothing and needs no deep stack.
                if turn.is_some() {
                    thread = thread.stack_size(nsmut_mutators::syntax::STACK_BYTES);
                }
                thread.spawn_scoped(scope, move || {
                    let _turn = turn.unwrap_or_else(|| turns.take());
                    let run = |task| {
                        Some(started(worker, index, spec, turns).and_then(|it| work(it, task)))
                    };
                    // The first message has no event, and only asks for a task.
                    let mut messages = [None].into_iter().chain(tasks.into_iter().map(run));
                    messages.try_for_each(|event| events.send((index, event))).is_ok()
                })?;
                outboxes.push(Some(outbox));
            }
            drop(events);
            let mut result = Ok(());
            for (index, event) in inbox {
                result = result.and(event.map_or(Ok(()), |event| dispatcher.handle(index, event?)));
                let task = result.is_ok().then(|| dispatcher.next(index)).flatten();
                // Dropping its outbox ends a worker's thread.
                let outbox = outboxes[index].take().zip(task);
                outboxes[index] =
                    outbox.and_then(|(outbox, task)| outbox.send(task).ok().map(|()| outbox));
            }
            result
        })
    }

    /// Does `work` on each item, on all workers at once, and returns the results in order.
    pub fn map<T: Sync, R: Send>(
        &mut self,
        items: &[T],
        work: impl Fn(&mut Worker, &T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let mut each = Each { open: 0..items.len(), done: Vec::new() };
        self.dispatch(&mut each, |worker, at| Ok((at, work(worker, &items[at])?)))?;
        each.done.sort_by_key(|(at, _)| *at);
        Ok(each.done.into_iter().map(|(_, result)| result).collect())
    }
}

fn started<'a>(
    worker: &'a mut Option<Worker>,
    index: usize,
    spec: &Arc<Spec>,
    turns: &Arc<Turns>,
) -> Result<&'a mut Worker> {
    Ok(match worker {
        Some(worker) => worker,
        None => worker.insert(Worker::start(index, spec, turns.clone())?),
    })
}

struct Each<R> {
    open: std::ops::Range<usize>,
    done: Vec<(usize, R)>,
}

impl<R: Send> Dispatcher for Each<R> {
    type Task = usize;
    type Event = (usize, R);

    fn next(&mut self, _: usize) -> Option<usize> {
        self.open.next()
    }

    fn handle(&mut self, _: usize, result: (usize, R)) -> Result<()> {
        self.done.push(result);
        Ok(())
    }
}
