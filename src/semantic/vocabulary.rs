//! The models' tokenizer: SentencePiece normalisation, then the likeliest split into pieces.

use std::path::Path;

use fst::raw::{Fst, Output};
use spm_precompiled::Precompiled;

use super::weights::{Weights, damaged};
use crate::error::Result;

const START: u32 = 0;
const END: u32 = 2;
const UNKNOWN: u32 = 3;
/// Ten below the score of the rarest piece.
const UNKNOWN_SCORE: f64 = -30.364_751_815_795_9;
const SPACE: char = '▁';
/// No piece is longer, so no more of a text than this for each token is ever needed.
const PIECE_BYTES: usize = 48;

pub struct Vocabulary {
    /// `pieces` maps a piece to its id, `scores` has its log probability by id.
    weights: Weights,
    normaliser: Precompiled,
}

impl Vocabulary {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let weights = Weights::open(path)?;
        let normaliser = weights.bytes("normaliser").and_then(|bytes| Precompiled::from(bytes).ok());
        Ok(Self { normaliser: normaliser.ok_or_else(|| damaged(path, "it has no normaliser"))?, weights })
    }

    /// One text or a pair, between the marks that the models expect.
    pub(super) fn frame(texts: &[&[u32]]) -> Vec<u32> {
        [&[START][..], &texts.join(&[END, END][..]), &[END]].concat()
    }

    /// The first `limit` tokens. Marks such as `</s>` in a text stay text.
    pub fn tokens(&self, text: &str, limit: usize) -> Vec<u32> {
        let pieces = self.weights.bytes("pieces").and_then(|bytes| Fst::new(bytes).ok());
        let Some((pieces, scores)) = pieces.zip(self.weights.floats("scores")) else { return Vec::new() };
        let text = &text[..text.floor_char_boundary(limit.saturating_mul(PIECE_BYTES))];
        let text = self.normaliser.normalize_string(text);
        let words = text.split(|c: char| c.is_whitespace() || c == SPACE).filter(|word| !word.is_empty());
        words.flat_map(|word| split(&format!("{SPACE}{word}"), &pieces, scores)).take(limit).collect()
    }
}

fn split(word: &str, pieces: &Fst<&[u8]>, scores: &[f32]) -> Vec<u32> {
    // For each end: the best score of the word up to there, and its last piece's start and id.
    let mut best: Vec<Option<(f64, usize, u32)>> = vec![None; word.len() + 1];
    for (start, c) in word.char_indices() {
        let before = best[start].map_or(0.0, |(score, ..)| score);
        let mut offer = |end: usize, score: f64, id: u32| {
            if best[end].is_none_or(|(known, ..)| before + score > known) {
                best[end] = Some((before + score, start, id));
            }
        };
        let mut node = pieces.root();
        let mut output = Output::zero();
        let mut is_known = false;
        for (byte, end) in word.as_bytes()[start..].iter().zip(start + 1..) {
            let Some(step) = node.find_input(*byte).map(|at| node.transition(at)) else { break };
            node = pieces.node(step.addr);
            output = output.cat(step.out);
            if node.is_final() {
                let id = output.cat(node.final_output()).value() as u32;
                offer(end, scores[id as usize].into(), id);
                is_known |= end == start + c.len_utf8();
            }
        }
        if !is_known {
            offer(start + c.len_utf8(), UNKNOWN_SCORE, UNKNOWN);
        }
    }
    let steps = std::iter::successors(best[word.len()], |(_, start, _)| best[*start]);
    let mut ids: Vec<u32> = steps.map(|(.., id)| id).collect();
    ids.reverse();
    ids.dedup_by(|a, b| (*a, *b) == (UNKNOWN, UNKNOWN));
    ids
}
