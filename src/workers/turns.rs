//! `-j` counts the workers that compute. While a test sleeps, a spare worker gets its turn.

use std::sync::{Condvar, Mutex, MutexGuard};

pub struct Turns {
    room: Mutex<Room>,
    freed: Condvar,
}

struct Room {
    /// Below zero once a test has woken while its turn was lent.
    turns: isize,
    /// For the tests that have lent their turn, since each may wake and grow to its limit.
    memory: u64,
}

/// A worker's right to compute.
pub struct Turn<'a>(&'a Turns);

/// Lends a worker's turn whenever its test sleeps.
pub struct Loan<'a> {
    turns: &'a Turns,
    memory: u64,
    is_reserved: bool,
    is_lent: bool,
}

impl Turns {
    pub fn new(turns: usize, memory: u64) -> Turns {
        Turns { room: Mutex::new(Room { turns: turns as isize, memory }), freed: Condvar::new() }
    }

    fn room(&self) -> MutexGuard<'_, Room> {
        self.room.lock().expect("no worker panics")
    }

    fn wait(&self, room: MutexGuard<'_, Room>) {
        let wait =
            || self.freed.wait_while(room, |room| room.turns <= 0).expect("no worker panics");
        crate::progress::untimed(|| wait().turns -= 1);
    }

    pub fn take(&self) -> Turn<'_> {
        self.wait(self.room());
        Turn(self)
    }

    /// Before a test that may use `memory`. Waits while too many workers are awake.
    pub fn loan(&self, memory: u64) -> Loan<'_> {
        let mut room = self.room();
        if room.turns < 0 {
            room.turns += 1;
            self.wait(room);
        }
        Loan { turns: self, memory, is_reserved: false, is_lent: false }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.room().turns += 1;
        self.0.freed.notify_one();
    }
}

impl Loan<'_> {
    pub fn note(&mut self, is_asleep: bool) {
        let mut room = self.turns.room();
        if is_asleep && !self.is_reserved && room.memory >= self.memory {
            room.memory -= self.memory;
            self.is_reserved = true;
        }
        let is_lent = is_asleep && self.is_reserved;
        room.turns += isize::from(is_lent) - isize::from(self.is_lent);
        self.is_lent = is_lent;
        if is_lent {
            self.turns.freed.notify_one();
        }
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.note(false);
        self.turns.room().memory += if self.is_reserved { self.memory } else { 0 };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn room(turns: &Turns) -> (isize, u64) {
        let room = turns.room();
        (room.turns, room.memory)
    }

    #[test]
    fn a_sleeper_lends_its_turn_and_keeps_its_memory_until_it_ends() {
        let turns = Turns::new(1, 10);
        let (_own, mut loan) = (turns.take(), turns.loan(6));
        loan.note(true);
        assert_eq!(room(&turns), (1, 4));
        let spare = turns.take();
        loan.note(false);
        assert_eq!(room(&turns), (-1, 4));
        drop((loan, spare));
        assert_eq!(room(&turns), (0, 10));
    }

    #[test]
    fn a_sleeper_that_would_not_fit_keeps_its_turn() {
        let turns = Turns::new(1, 10);
        let (_own, mut loan) = (turns.take(), turns.loan(11));
        loan.note(true);
        assert_eq!(room(&turns), (0, 10));
        drop(loan);
        assert_eq!(room(&turns), (0, 10));
    }

    #[test]
    fn a_woken_worker_starts_no_test_until_the_spare_has_ended() {
        let turns = Turns::new(1, 10);
        let (_own, mut loan) = (turns.take(), turns.loan(1));
        loan.note(true);
        let spare = turns.take();
        drop(loan);
        std::thread::scope(|scope| {
            let next = scope.spawn(|| drop(turns.loan(1)));
            while room(&turns).0 < 0 {
                std::thread::yield_now();
            }
            assert!(!next.is_finished());
            drop(spare);
        });
        assert_eq!(room(&turns), (0, 10));
    }
}
