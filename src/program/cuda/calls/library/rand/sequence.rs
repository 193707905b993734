//! The order in which cuRAND takes numbers from a generator's subsequences.
//!
//! They take turns. In its turn a subsequence of xorwow gives one number or one pair, and one of Philox gives four
//! numbers. A call may end within such a four; the next call then draws all four afresh, and skips those that are past.

use super::distribution::Distribution;
use super::engine::{Algorithm, Engine};

pub struct Sequence {
    engines: Vec<Engine>,
    turn: usize,
    /// Whose turn it is, and how many of its numbers are past.
    current: usize,
    past: usize,
}

impl Algorithm {
    /// The least that a subsequence gives in its turn.
    pub fn turn(self) -> u64 {
        if self == Self::Xorwow { 1 } else { 4 }
    }
}

impl Sequence {
    /// Starts after `offset` words.
    pub fn new(algorithm: Algorithm, seed: u64, offset: u64) -> Self {
        let (count, turn) = (if algorithm == Algorithm::Xorwow { 4096 } else { 65536 }, algorithm.turn());
        let (turns, past) = (offset / turn, (offset % turn) as usize);
        let mut engines = Engine::subsequences(algorithm, seed, count, turns / count * turn);
        let current = (turns % count) as usize;
        engines[..current].iter_mut().for_each(|engine| (0..turn).for_each(|_| _ = engine.next()));
        Self { engines, turn: turn as usize, current, past }
    }

    pub fn draw(&mut self, distribution: Distribution, count: usize) -> Vec<f64> {
        let (mut numbers, mut turn) = (Vec::with_capacity(count), Vec::new());
        while numbers.len() < count {
            let mut engine = self.engines[self.current];
            turn.clear();
            while turn.len() < self.turn {
                distribution.draw(&mut engine, &mut turn);
            }
            let end = turn.len().min(self.past + count - numbers.len());
            numbers.extend(&turn[self.past..end]);
            self.past = end % turn.len();
            if self.past == 0 {
                self.engines[self.current] = engine;
                self.current = (self.current + 1) % self.engines.len();
            }
        }
        numbers
    }
}
