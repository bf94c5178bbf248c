//! Scoring passages against the words of a query.

use std::collections::BinaryHeap;
use std::ops::Range;

use super::holders::Holders;
use super::{Memory, View};
use crate::error::Result;
use crate::record::RecordId;
use crate::store::{Posting, Row, Run};
use crate::text::tokenizer;

const MAX_TERMS: usize = 48;
const COLD: f32 = 0.75;
/// Neighbours in the query that are neighbours in a passage earn this share of a term more.
const PHRASE: f32 = 0.5;
/// Rarity is judged as if the store had this many more passages, none with the term. In a store
/// of five records, every word would otherwise look common.
const PRIOR_PASSAGES: f32 = 20.0;

#[derive(Clone, Debug, Default)]
pub struct Query {
    /// What is asked about.
    pub main: Vec<String>,
    /// What stands around it, and counts for half.
    pub background: Vec<String>,
    /// Leave out what the agent itself said in earlier conversations.
    pub without_agent_speech: bool,
}

/// How one passage meets a query.
#[derive(Clone, Copy, Debug, Default)]
pub struct Match {
    /// BM25.
    pub score: f32,
    /// The summed rarity of the main terms that it holds, each from 0 to 1.
    pub mass: f32,
    /// The same for the background terms.
    pub background_mass: f32,
    /// How many main terms it holds.
    pub terms: f32,
    /// Bit 1 and up say which of the query's terms it holds, and the top byte where the last of
    /// them stands. There is a `Match` for every passage with any term, so its size shows in the time.
    held: u64,
}

/// What a term of the query, in one variant, adds to a passage that holds it.
struct Gain {
    /// The term's bit in [`Match::held`].
    bit: u64,
    /// For each unit of weight: anywhere, and more for standing next to the term before.
    score: f32,
    phrase_score: f32,
    mass: f32,
    background_mass: f32,
    terms: f32,
}

impl Match {
    #[inline(always)]
    fn add(&mut self, gain: &Gain, posting: Posting) {
        let weight = posting.weight() * if posting.is_cold() { COLD } else { 1.0 };
        if self.held & gain.bit >> 1 != 0 && posting.is_next_to((self.held >> 56) as u8) {
            self.score += gain.phrase_score * weight;
        }
        self.score += gain.score * weight;
        self.mass += gain.mass;
        self.background_mass += gain.background_mass;
        self.terms += gain.terms;
        self.held = self.held << 8 >> 8 | gain.bit | u64::from(posting.position()) << 56;
    }
}

pub struct Ranking<'a> {
    memory: &'a Memory,
    matches: Vec<Match>,
    places: Vec<u32>,
    /// A score above its passage. Scores are positive, so their bits order as they do, and of equal
    /// scores the newest comes first.
    order: BinaryHeap<u64>,
    seen: Vec<Row>,
    /// The summed rarity of all main terms.
    full_mass: f32,
    /// Each term of the query, its rarity, and whether it is a main one.
    terms: Vec<(String, f32, bool)>,
    /// How many passages were searched.
    size: usize,
}

/// A record, by its best passage.
pub struct Ranked {
    pub view: View,
    pub span: Range<usize>,
    pub matched: Match,
}

impl Memory {
    pub(super) fn rank(&self, query: &Query) -> Result<Ranking<'_>> {
        let runs = self.runs()?;
        let size =
            self.visible().iter().map(|project| self.store.passage_count(project)).sum::<Result<usize>>()?;
        // By passage: 0, or its place in `matches` plus one. Pages that stay zero cost nothing.
        let mut places = vec![0u32; self.store.last_passage()? as usize + 1];
        let total = size as f32 + PRIOR_PASSAGES;
        let rarity = |holders: f32| libm::logf(1.0 + (total - holders + 0.5).max(0.5) / (holders + 0.5));
        let background = query.background.iter().filter(|term| !query.main.contains(term));
        let terms = query.main.iter().map(|term| (term, true)).chain(background.map(|term| (term, false)));
        let (mut found, mut matches) =
            (Holders::among(places.len()), Vec::<Match>::with_capacity(places.len()));
        let (mut full_mass, mut last_idf, mut weighed) = (0.0, 0.0, Vec::new());
        for (number, (term, is_main)) in (1..).zip(terms.take(MAX_TERMS)) {
            found.look_up(&self.store, &runs, term)?;
            let idf = rarity(found.count().max(1.0));
            let mass = idf / rarity(1.0);
            weighed.push((term.clone(), mass, is_main));
            full_mass += if is_main { mass } else { 0.0 };
            for (likeness, postings) in found.by_likeness() {
                let (main, around) = if is_main { (likeness, 0.0) } else { (0.0, likeness) };
                let gain = Gain {
                    bit: 1 << number,
                    score: idf * likeness * (main + around / 2.0),
                    phrase_score: PHRASE * idf.min(last_idf) * likeness * main,
                    mass: mass * main,
                    background_mass: mass * around,
                    terms: main,
                };
                for &posting in postings {
                    if query.without_agent_speech && posting.is_agent_speech() {
                        continue;
                    }
                    let Some(place) = places.get_mut(posting.passage as usize) else { continue };
                    if *place == 0 {
                        matches.push(Match::default());
                        *place = matches.len() as u32;
                    }
                    matches[*place as usize - 1].add(&gain, posting);
                }
            }
            last_idf = idf;
        }
        let mut order = Vec::with_capacity(matches.len());
        for (passage, place) in places.iter().enumerate() {
            if let Some(place) = place.checked_sub(1) {
                order.push(u64::from(matches[place as usize].score.to_bits()) << 32 | passage as u64);
            }
        }
        let order = BinaryHeap::from(order);
        Ok(Ranking {
            memory: self,
            matches,
            places,
            order,
            seen: Vec::new(),
            full_mass,
            terms: weighed,
            size,
        })
    }

    fn runs(&self) -> Result<Vec<Run>> {
        Ok(self
            .visible()
            .iter()
            .map(|project| self.store.runs(project))
            .collect::<Result<Vec<_>>>()?
            .concat())
    }

    /// The records that hold exactly `term`, newest first.
    pub(super) fn holding(&self, term: &str, limit: usize) -> Result<Vec<(View, Range<usize>)>> {
        let (mut passages, mut views) = (Vec::new(), Vec::<(View, _)>::new());
        self.store.postings(&self.runs()?, term, |other, postings| {
            if other == term {
                passages.extend(postings);
            }
        })?;
        passages.retain(|posting| !posting.is_checkpoint());
        passages.sort_by_key(|posting| std::cmp::Reverse(posting.passage));
        for posting in passages.iter().take(limit) {
            let Some((row, span)) = self.store.passage(posting.passage)? else { continue };
            let stored = self
                .store
                .record_at(row)?
                .filter(|stored| views.iter().all(|(view, _)| *view.id() != stored.record.id));
            views.extend(
                stored
                    .map(|stored| self.view(stored))
                    .transpose()?
                    .filter(View::applies)
                    .map(|view| (view, span)),
            );
        }
        Ok(views)
    }
}

impl Ranking<'_> {
    /// How much of the query a passage holds: the geometric mean of its mass, which favours long
    /// queries, and its share of the whole, which favours short ones. One rare word of one gives 1.
    pub fn fit(&self, matched: Match) -> f32 {
        matched.mass / self.full_mass.max(1.0).sqrt()
    }

    /// The share of the query's rarity that a passage holds. `credit` is what it earns for a term that it lacks.
    pub fn coverage(&self, matched: Match, credit: impl Fn(&str) -> f32) -> f32 {
        let (mut held, mut whole) = (matched.mass + matched.background_mass / 2.0, 0.0);
        for ((term, mass, is_main), number) in self.terms.iter().zip(1..) {
            let mass = if *is_main { *mass } else { mass / 2.0 };
            held += if matched.held >> number & 1 == 0 { mass * credit(term) } else { 0.0 };
            whole += mass;
        }
        held / whole.max(f32::EPSILON)
    }

    /// How the passage of a record in which `span` starts meets the query.
    pub fn match_at(&self, record: &RecordId, span: &Range<usize>) -> Result<Match> {
        let passages = self.memory.store.passages_of(record)?;
        let passage = passages.iter().find(|(_, own)| span.start < own.end).map(|(id, _)| *id as usize);
        let place = passage.and_then(|passage| self.places.get(passage)?.checked_sub(1));
        Ok(place.map(|place| self.matches[place as usize]).unwrap_or_default())
    }

    /// 1 for a store of ten records, falling to 0 at a hundred. Few records offer few chance
    /// matches, so less evidence is needed among them.
    pub fn smallness(&self) -> f32 {
        (2.0 - libm::log10f(self.size as f32)).clamp(0.0, 1.0)
    }

    pub fn best(
        &mut self,
        count: usize,
        wanted: impl Fn(&crate::record::Record) -> bool,
    ) -> Result<Vec<Ranked>> {
        std::iter::from_fn(|| self.next(&wanted).transpose()).take(count).collect()
    }

    /// The next best record that applies here and that `wanted` lets through.
    pub fn next(&mut self, wanted: impl Fn(&crate::record::Record) -> bool) -> Result<Option<Ranked>> {
        let store = &self.memory.store;
        while let Some(passage) = self.order.pop().map(|scored| scored as u32) {
            let Some((row, span)) = store.passage(passage)? else { continue };
            let Err(at) = self.seen.binary_search(&row) else { continue };
            self.seen.insert(at, row);
            let Some(stored) = store.record_at(row)?.filter(|stored| wanted(&stored.record)) else {
                continue;
            };
            let view = self.memory.view(stored)?;
            if view.applies() {
                return Ok(Some(Ranked {
                    view,
                    span,
                    matched: self.matches[self.places[passage as usize] as usize - 1],
                }));
            }
        }
        Ok(None)
    }
}

/// The part of a record's text to show for a match: at most an entry's worth, around the terms.
pub(super) fn best_passage(text: &str, span: Range<usize>, terms: &[String]) -> String {
    let text = text.get(span).unwrap_or(text);
    if text.len() <= crate::text::passage::PASSAGE_BYTES {
        return text.trim().to_owned();
    }
    let pieces = crate::text::passage::pack(text, crate::text::passage::PASSAGE_BYTES)
        .into_iter()
        .map(|span| &text[span]);
    let held = |piece: &&str| {
        tokenizer::distinct(tokenizer::terms(piece)).iter().filter(|term| terms.contains(term)).count()
    };
    pieces.rev().max_by_key(held).unwrap_or(text).to_owned()
}
