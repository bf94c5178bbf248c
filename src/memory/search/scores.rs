//! A score for every passage, handed out from the best down.

/// Most queries want only the first few, so no more than this many are sorted at first.
const FIRST_BATCH: usize = 64;

pub(in crate::memory) struct Scores {
    by_passage: Vec<f32>,
    /// The next best, the best last. Each is a score above its passage: scores are positive, so
    /// their bits order as they do, and of equal scores the newest comes first.
    batch: Vec<u64>,
    batch_size: usize,
    /// All that are not below this have been in a batch.
    below: u64,
}

impl Scores {
    /// A passage with a score of 0 is no match.
    pub fn new(by_passage: Vec<f32>) -> Self {
        Self { by_passage, batch: Vec::new(), batch_size: FIRST_BATCH, below: u64::MAX }
    }

    pub fn of(&self, passage: u32) -> f32 {
        self.by_passage.get(passage as usize).copied().unwrap_or(0.0)
    }

    pub fn next_best(&mut self) -> Option<u32> {
        if self.batch.is_empty() && self.below > 0 {
            self.fill_batch();
        }
        self.batch.pop().map(|scored| scored as u32)
    }

    /// Takes all from some score up that have not had their turn: `batch_size` at least, if there are so many.
    fn fill_batch(&mut self) {
        let mut least = 1 << 32;
        for (passage, score) in self.by_passage.iter().enumerate().rev() {
            let scored = u64::from(score.to_bits()) << 32 | passage as u64;
            if scored >= least && scored < self.below {
                self.batch.push(scored);
                if self.batch.len() == self.batch_size * 2 {
                    least = *self.batch.select_nth_unstable(self.batch_size).1;
                    self.batch.drain(..self.batch_size);
                }
            }
        }
        self.batch.sort_unstable();
        self.below = self.batch.first().copied().unwrap_or(0);
        self.batch_size *= 16;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_match_comes_once_the_best_and_then_the_newest_first() {
        let mut rng = fastrand::Rng::with_seed(1);
        let all: Vec<f32> = (0..5_000).map(|_| f32::from(rng.u8(..40)) / 7.0).collect();
        let mut expected: Vec<u32> = (0..5_000).rev().filter(|at| all[*at as usize] > 0.0).collect();
        expected.sort_by(|a, b| all[*b as usize].total_cmp(&all[*a as usize]));
        let mut scores = super::Scores::new(all);
        assert_eq!(std::iter::from_fn(|| scores.next_best()).collect::<Vec<_>>(), expected);
    }
}
