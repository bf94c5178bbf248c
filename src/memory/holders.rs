//! The passages that hold a term, in any of its variants and in either alphabet.

use std::ops::Range;

use crate::error::Result;
use crate::store::{Posting, Run, Store};
use crate::text::variant;

const TRANSLITERATED: f32 = 0.8;

/// Its memory is used again for each term of a query.
pub(super) struct Holders {
    postings: Vec<Posting>,
    /// How far a variant stands in for the term, and where its postings are.
    variants: Vec<(f32, Range<usize>)>,
    /// A bit for each passage.
    seen: Vec<u64>,
    count: f32,
}

impl Holders {
    pub fn among(passages: usize) -> Self {
        let (postings, seen) = (Vec::with_capacity(passages), vec![0; passages.div_ceil(64)]);
        Self { postings, variants: Vec::new(), seen, count: 0.0 }
    }

    pub fn look_up(&mut self, store: &Store, runs: &[Run], term: &str) -> Result<()> {
        self.postings.clear();
        self.variants.clear();
        let spellings = variant::transliterations(term);
        let spellings = spellings.iter().map(|spelling| (spelling.as_str(), TRANSLITERATED));
        for (spelling, worth) in [(term, 1.0)].into_iter().chain(spellings) {
            store.postings(runs, spelling, |other, postings| {
                let (likeness, start) = (worth * variant::likeness(spelling, other), self.postings.len());
                if likeness > 0.0 {
                    for posting in postings {
                        self.postings.push(posting);
                    }
                    self.variants.push((likeness, start..self.postings.len()));
                }
            })?;
        }
        self.keep_the_closest();
        Ok(())
    }

    /// Leaves each passage to the closest variant that it holds.
    fn keep_the_closest(&mut self) {
        self.variants.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.seen.fill(0);
        self.count = 0.0;
        for (likeness, range) in &mut self.variants {
            let (postings, mut kept, mut counted) = (&mut self.postings[range.clone()], 0, 0u32);
            for at in 0..postings.len() {
                let (posting, bit) = (postings[at], 1 << (postings[at].passage % 64));
                match self.seen.get_mut(posting.passage as usize / 64) {
                    Some(bits) if *bits & bit == 0 => *bits |= bit,
                    _ => continue,
                }
                postings[kept] = posting;
                kept += 1;
                counted += u32::from(!posting.is_checkpoint());
            }
            range.end = range.start + kept;
            self.count += counted as f32 * *likeness;
        }
    }

    /// How many passages hold the term, without checkpoints. A variant counts by its likeness.
    pub fn count(&self) -> f32 {
        self.count
    }

    pub fn by_likeness(&self) -> impl Iterator<Item = (f32, &[Posting])> {
        self.variants.iter().map(|(likeness, range)| (*likeness, &self.postings[range.clone()]))
    }
}
