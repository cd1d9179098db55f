//! Tells when a file of the project has been saved.

use crate::sandbox::Cancel;
use crate::snapshot::{OUTPUT_MARK, Subject};
use anyhow::{Context, Result};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, mpsc};
use std::time::{Duration, SystemTime};

/// An editor saves in several steps.
const QUIET: Duration = Duration::from_millis(30);
/// How soon a wait notices Ctrl-C.
const POLL: Duration = Duration::from_millis(50);

pub struct Saves(Arc<(Mutex<State>, Condvar)>);

struct State {
    watcher: RecommendedWatcher,
    subject: Subject,
    /// The size and time of each file, as last seen.
    files: BTreeMap<PathBuf, (u64, Option<SystemTime>)>,
    is_pending: bool,
    /// Ends the round that a save would outdate.
    round: Option<Cancel>,
}

impl Saves {
    pub fn watch(subject: &Subject) -> Result<Saves> {
        let (sender, events) = mpsc::channel();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if !event.is_ok_and(|it| it.kind.is_access()) {
                // Nobody listens once nsmut is ending.
                let _ = sender.send(());
            }
        })?;
        let (subject, files) = (subject.clone(), BTreeMap::new());
        let mut state = State { watcher, subject, files, is_pending: false, round: None };
        state.look().context("cannot watch the project")?;
        let saves = Saves(Arc::new((Mutex::new(state), Condvar::new())));
        let shared = Saves(saves.0.clone());
        std::thread::spawn(move || {
            while events.recv().is_ok() {
                (0..10)
                    .take_while(|_| events.recv_timeout(QUIET).is_ok())
                    .for_each(|_| events.try_iter().for_each(drop));
                let mut state = shared.state();
                if state.look().unwrap_or(true) {
                    state.is_pending = true;
                    state.round.take().inspect(|it| it.cancel());
                    shared.0.1.notify_all();
                }
            }
        });
        Ok(saves)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.0.lock().expect("looking does not panic")
    }

    /// Whatever has been saved so far will be in the round's snapshot.
    pub fn begin_round(&self) {
        self.state().is_pending = false;
    }

    /// The next save of a file of `subject` cancels `round`.
    pub fn outdate(&self, subject: &Subject, round: Cancel) {
        let mut state = self.state();
        let has_grown = state.subject.packages != subject.packages;
        (state.subject, state.round) = (subject.clone(), Some(round));
        if has_grown {
            // A folder that cannot be watched is tried again after each save.
            let _ = state.look();
        }
    }

    pub fn end_round(&self) {
        self.state().round = None;
    }

    pub fn are_pending(&self) -> bool {
        self.state().is_pending
    }

    pub fn wait(&self, cancel: &Cancel) {
        let mut state = self.state();
        while !state.is_pending && !cancel.is_cancelled() {
            state = self.0.1.wait_timeout(state, POLL).expect("looking does not panic").0;
        }
    }
}

impl State {
    /// Watches each folder, and says whether a file has changed. A recursive watch would take in the
    /// target folder, which each round writes to.
    fn look(&mut self) -> notify::Result<bool> {
        let mut files = BTreeMap::new();
        let roots = &self.subject.packages;
        for root in roots.iter().filter(|it| !it.ancestors().skip(1).any(|up| roots.contains(up))) {
            let (mut walk, left_out) =
                (ignore::WalkBuilder::new(root), self.subject.left_out.clone());
            walk.hidden(false).ignore(false).require_git(false).filter_entry(move |it| {
                let name = it.file_name().to_string_lossy();
                let is_editors = name.ends_with(['~', '#'])
                    || name.starts_with(".#")
                    || (name.starts_with('.') && name.contains(".sw"));
                let is_output = left_out.iter().any(|path| path == it.path())
                    || it.path().join(OUTPUT_MARK).exists();
                !(is_editors || is_output || name == ".git")
            });
            for entry in walk.build().flatten() {
                if entry.file_type().is_some_and(|it| it.is_dir()) {
                    self.watcher.watch(entry.path(), RecursiveMode::NonRecursive)?;
                } else if let Ok(found) = entry.path().metadata() {
                    files.insert(entry.into_path(), (found.len(), found.modified().ok()));
                }
            }
        }
        Ok(std::mem::replace(&mut self.files, files) != self.files)
    }
}
