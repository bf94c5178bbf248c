//! What a record gives the word index: its passages, and each term's weight packed into two bytes.

use std::cell::RefCell;
use std::ops::Range;

use bm25::{EmbedderBuilder, TokenEmbedder, Tokenizer};
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use crate::record::{Body, Kind, Layer, digest};
use crate::searchable::{self, Part};
use crate::text::tokenizer;

const K1: f32 = 0.8;
const B: f32 = 0.4;
/// Weights are stored, so they cannot follow the store's own average length. This is a note's.
const AVERAGE_TERMS: f32 = 16.0;

const COLD: u16 = 1 << 15;
const CHECKPOINT: u16 = 1 << 14;
const AGENT_SPEECH: u16 = 1 << 13;
/// Below the flags: where the term first stands in the passage, modulo 64, and then its weight.
const POSITIONS: u16 = 64;
const WEIGHT: u16 = 127;
const WEIGHT_SCALE: f32 = WEIGHT as f32 / (K1 + 1.0);

/// One term in one passage.
#[derive(Clone, Copy, Debug, Default)]
pub struct Posting {
    pub passage: u32,
    pub(super) bits: u16,
}

impl Posting {
    pub fn weight(self) -> f32 {
        f32::from(self.bits & WEIGHT) * const { 1.0 / WEIGHT_SCALE }
    }

    /// Where the term first stands in its passage, modulo 64.
    pub fn position(self) -> u8 {
        ((self.bits >> 7) % POSITIONS) as u8
    }

    pub fn is_next_to(self, position: u8) -> bool {
        matches!(self.position().abs_diff(position), 1 | 63)
    }

    pub fn is_cold(self) -> bool {
        self.bits & COLD != 0
    }

    pub fn is_checkpoint(self) -> bool {
        self.bits & CHECKPOINT != 0
    }

    /// Whether the passage is something that the agent said in a conversation.
    pub fn is_agent_speech(self) -> bool {
        self.bits & AGENT_SPEECH != 0
    }
}

/// The term under which a question is indexed whole, whatever its case and punctuation.
pub fn question_term(question: &str) -> String {
    format!("?{}", digest(&[&tokenizer::wording(question).join(" ")]))
}

#[derive(Default)]
struct Words(Option<RefCell<tokenizer::Stems>>);

impl Tokenizer for Words {
    fn tokenize(&self, text: &str) -> Vec<String> {
        self.0.as_ref().map_or_else(|| tokenizer::terms(text), |stems| stems.borrow_mut().terms(text))
    }
}

impl TokenEmbedder for Words {
    type EmbeddingSpace = SmolStr;

    fn embed(term: &str) -> SmolStr {
        term.into()
    }
}

pub(super) struct Passage {
    pub span: Range<usize>,
    /// Each term once, with its bits.
    pub terms: Vec<(SmolStr, u16)>,
}

/// The same body always gives the same passages, which is how its entries are found to remove them.
pub(super) fn passages(body: &Body) -> Vec<Passage> {
    let parts = searchable::parts(body);
    let words = Words((parts.len() > 1).then(RefCell::default));
    let embedder =
        EmbedderBuilder::<Words, Words>::with_avgdl(AVERAGE_TERMS).k1(K1).b(B).tokenizer(words).build();
    let is_checkpoint = body.kind == Kind::Checkpoint;
    let flags = if body.layer == Layer::Cold { COLD } else { 0 } | if is_checkpoint { CHECKPOINT } else { 0 };
    let mut passages = Vec::new();
    for Part { span, text, is_agent_speech } in parts {
        let speech = if is_agent_speech { AGENT_SPEECH } else { 0 };
        let words = embedder.embed(&text).0.into_iter().zip((0..POSITIONS).cycle());
        let mut terms: Vec<_> = words
            .map(|(term, position)| {
                let weight = ((term.value * WEIGHT_SCALE).round() as u16).clamp(1, WEIGHT);
                (term.index, flags | speech | position << 7 | weight)
            })
            .collect();
        if passages.is_empty() {
            terms.extend(body.answers.iter().map(|question| (question_term(question).into(), 1 | flags)));
        }
        let mut seen = FxHashSet::with_capacity_and_hasher(terms.len(), Default::default());
        let mut is_first =
            terms.iter().map(|(term, _)| seen.insert(term.as_str())).collect::<Vec<_>>().into_iter();
        terms.retain(|_| is_first.next() == Some(true));
        passages.push(Passage { span, terms });
    }
    passages
}
