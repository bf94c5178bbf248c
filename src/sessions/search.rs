//! Searching the archive.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::owners::Owners;
use super::query::{Query, holds_phrase};
use super::rank::{self, Postings, Ranked};
use super::{Filter, KeptTurn, Session, Sessions};
use crate::error::Result;
use crate::store::sessions::{PassageId, SessionRow, TurnId, pieces};
use crate::text::plain::span_of;
use crate::text::tokenizer::{Stems, terms, wording};
use crate::text::variant;

/// The passages of this many sessions are read for the order of their words.
const READ: usize = 10;
/// What it adds to have all the query's words in their order, as a pasted error has.
const IN_ORDER: f32 = 0.5;
/// For the words of asking, such as "tell" and "know".
const FILLER: f32 = 0.5;
const OTHER_ALPHABET: f32 = 0.8;
/// A passage that scores less than this share of its session's best is not shown.
const SHOWN_SHARE: f32 = 0.5;

pub struct Found {
    pub session: Session,
    /// Best first.
    pub matches: Vec<Match>,
}

pub struct Match {
    /// Its text is the passage alone.
    pub turn: KeptTurn,
    /// The matching words in that text.
    pub marks: Vec<Range<usize>>,
}

/// The passages that a search may give.
struct Scope<'a> {
    /// For each session, the number of the first turn that is left out.
    ends: FxHashMap<i64, u32>,
    filter: &'a Filter,
}

impl Scope<'_> {
    fn has(&self, passage: PassageId) -> bool {
        let turn = passage.turn();
        self.ends.get(&turn.session()).is_some_and(|end| turn.number() < *end)
            && self.filter.speaker.is_none_or(|speaker| speaker == passage.speaker())
    }
}

/// A session's best passages, with their texts.
pub(super) struct Candidate {
    pub session: i64,
    pub score: f32,
    pub passages: Vec<KeptTurn>,
}

impl Sessions<'_> {
    /// Best first, and each session once.
    pub fn search(&self, text: &str, filter: &Filter, limit: usize) -> Result<Vec<Found>> {
        let query = Query::parse(text)?;
        self.archive.at_one_moment(|| {
            let owners = Owners::new(self)?;
            let rows = self.matching(filter, &owners)?;
            let mut matched = FxHashSet::default();
            let ranked = self.rank(&query, &rows, filter, &mut matched)?;
            let mut stems = Stems::default();
            let mut candidates = Vec::new();
            for ranked in ranked.iter().take(limit.max(READ)) {
                let mut candidate = self.read(ranked)?;
                candidate.score += IN_ORDER * share_in_order(&query, &candidate.passages, &mut stems);
                candidates.push(candidate);
            }
            candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
            self.rerank(text, &mut candidates);
            let mut found = Vec::new();
            for candidate in candidates.into_iter().take(limit) {
                let Some(row) = rows.iter().find(|row| row.n == candidate.session) else { continue };
                let to_match =
                    |turn: KeptTurn| Match { marks: marks(&turn.text, &query, &matched, &mut stems), turn };
                let matches = candidate.passages.into_iter().map(to_match).collect();
                found.push(Found { session: self.describe(row, &owners)?, matches });
            }
            Ok(found)
        })
    }

    /// How many sessions have most of a query's words. Its quotation marks mean nothing.
    pub fn count_matching(&self, text: &str, filter: &Filter) -> Result<usize> {
        let query = Query::loosened(text)?;
        let rows = self.matching(filter, &Owners::new(self)?)?;
        let scope = self.scope(&rows, filter)?;
        let mut counts: FxHashMap<TurnId, usize> = FxHashMap::default();
        for term in &query.terms {
            let postings = self.postings(term, &scope, &mut FxHashSet::default())?;
            for own in postings.passages.chunk_by(|a, b| a.0.turn() == b.0.turn()) {
                *counts.entry(own[0].0.turn()).or_default() += 1;
            }
        }
        let turns = counts.into_iter().filter(|(_, count)| count * 2 >= query.terms.len());
        Ok(turns.map(|(turn, _)| turn.session()).collect::<FxHashSet<i64>>().len())
    }

    fn scope<'f>(&self, rows: &[SessionRow], filter: &'f Filter) -> Result<Scope<'f>> {
        let mut ends: FxHashMap<i64, u32> = rows.iter().map(|row| (row.n, u32::MAX)).collect();
        if filter.is_for_agent {
            ends.extend(self.open_exchanges(rows)?);
        }
        Ok(Scope { ends, filter })
    }

    /// The index's terms that stood for the query's are added to `matched`.
    fn rank(
        &self,
        query: &Query,
        rows: &[SessionRow],
        filter: &Filter,
        matched: &mut FxHashSet<String>,
    ) -> Result<Vec<Ranked>> {
        let mut scope = self.scope(rows, filter)?;
        let mut all = Vec::new();
        for phrase in &query.phrases {
            let postings = self.phrase_postings(phrase, &scope)?;
            let holders: FxHashSet<i64> =
                postings.passages.iter().map(|(at, _)| at.turn().session()).collect();
            scope.ends.retain(|session, _| holders.contains(session));
            all.push(postings);
        }
        for postings in &mut all {
            postings.passages.retain(|(passage, _)| scope.has(*passage));
        }
        for term in &query.terms {
            let weight = if query.subject.contains(term) { 1.0 } else { FILLER };
            all.push(Postings { weight, ..self.postings(term, &scope, matched)? });
        }
        if query.is_one_name {
            keep_whole_names(&mut all);
        }
        Ok(rank::rank(&all, rows))
    }

    /// Of a term, its variants and its spellings in the other alphabet.
    fn postings(&self, term: &str, scope: &Scope, matched: &mut FxHashSet<String>) -> Result<Postings> {
        let mut variants = vec![(term.to_owned(), 1.0)];
        let spellings = variant::transliterations(term).into_iter().map(|other| (other, OTHER_ALPHABET));
        for (spelling, share) in [(term.to_owned(), 1.0)].into_iter().chain(spellings) {
            for relative in self.archive.relatives(&spelling)? {
                let strength = share * variant::likeness(&spelling, &relative);
                if strength > 0.0 && relative != term {
                    variants.push((relative, strength));
                }
            }
        }
        let mut passages = Vec::new();
        for (variant, strength) in variants {
            let own = self.archive.passages_with(&variant)?.into_iter().filter(|passage| scope.has(*passage));
            passages.extend(own.map(|passage| (passage, strength)));
            matched.insert(variant);
        }
        passages.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        passages.dedup_by_key(|(passage, _)| *passage);
        Ok(Postings { weight: 1.0, passages })
    }

    fn phrase_postings(&self, phrase: &[String], scope: &Scope) -> Result<Postings> {
        let mut passages = Vec::new();
        let mut look_in = |turn: KeptTurn| {
            if !scope.has(turn.id.passage(0, turn.speaker)) || !holds_phrase(&turn.text, phrase) {
                return;
            }
            let pieces = pieces(&turn.text);
            let with = |words: &[String]| {
                pieces.iter().position(|piece| holds_phrase(&turn.text[piece.clone()], words))
            };
            // It may run on from one passage into the next.
            let piece =
                if pieces.len() == 1 { 0 } else { with(phrase).or_else(|| with(&phrase[..1])).unwrap_or(0) };
            passages.push((turn.id.passage(piece, turn.speaker), 1.0));
        };
        match self.turns_with_all(&terms(&phrase.join(" ")), scope)? {
            Some(turns) => {
                for id in turns {
                    self.archive.turn(id)?.into_iter().for_each(&mut look_in);
                }
            }
            None => {
                for session in scope.ends.keys() {
                    self.archive.all_turns(*session)?.into_iter().for_each(&mut look_in);
                }
            }
        }
        passages.sort_by_key(|(passage, _)| *passage);
        Ok(Postings { weight: phrase.len().min(3) as f32, passages })
    }

    /// `None` if there are no terms to go by.
    fn turns_with_all(&self, terms: &[String], scope: &Scope) -> Result<Option<FxHashSet<TurnId>>> {
        let mut turns: Option<FxHashSet<TurnId>> = None;
        for term in terms {
            let own = self.archive.passages_with(term)?.into_iter().filter(|passage| scope.has(*passage));
            let is_left = |turn: &TurnId| turns.as_ref().is_none_or(|left| left.contains(turn));
            turns = Some(own.map(PassageId::turn).filter(is_left).collect());
        }
        Ok(turns)
    }

    fn read(&self, ranked: &Ranked) -> Result<Candidate> {
        let least = SHOWN_SHARE * ranked.passages[0].1;
        let mut passages = Vec::new();
        for (passage, _) in ranked.passages.iter().filter(|(_, score)| *score >= least) {
            let Some(mut turn) = self.archive.turn(passage.turn())? else { continue };
            let span = pieces(&turn.text).get(passage.piece()).cloned().unwrap_or_default();
            turn.text = turn.text[span].to_owned();
            passages.push(turn);
        }
        Ok(Candidate { session: ranked.session, score: ranked.score, passages })
    }
}

/// The first postings are the whole name's, and the others its parts'.
fn keep_whole_names(all: &mut [Postings]) {
    let Some((whole, parts)) = all.split_first_mut() else { return };
    let mut counts: FxHashMap<PassageId, usize> = FxHashMap::default();
    for (passage, _) in parts.iter().flat_map(|part| &part.passages) {
        *counts.entry(*passage).or_default() += 1;
    }
    let needed = parts.len();
    counts.extend(whole.passages.iter().map(|(passage, _)| (*passage, needed)));
    for part in parts {
        part.passages.retain(|(passage, _)| counts[passage] == needed);
    }
}

/// The largest share of the query's pairs of neighbouring terms that one passage has side by side.
fn share_in_order(query: &Query, passages: &[KeptTurn], stems: &mut Stems) -> f32 {
    if query.terms.len() < 2 {
        return 0.0;
    }
    let count_in = |turn: &KeptTurn| {
        let own = stems.terms(&turn.text);
        query.terms.windows(2).filter(|pair| own.windows(2).any(|other| other == *pair)).count()
    };
    passages.iter().map(count_in).max().unwrap_or(0) as f32 / (query.terms.len() - 1) as f32
}

fn marks(text: &str, query: &Query, matched: &FxHashSet<String>, stems: &mut Stems) -> Vec<Range<usize>> {
    let words: Vec<&str> =
        text.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty()).collect();
    let mut is_marked: Vec<bool> =
        words.iter().map(|word| stems.terms(word).iter().any(|term| matched.contains(term))).collect();
    for phrase in &query.phrases {
        for (at, run) in words.windows(phrase.len()).enumerate() {
            if run.iter().zip(phrase).all(|(word, wanted)| wording(word).concat() == *wanted) {
                is_marked[at..at + phrase.len()].fill(true);
            }
        }
    }
    words
        .iter()
        .zip(is_marked)
        .filter(|(_, is_marked)| *is_marked)
        .map(|(word, _)| span_of(word, text))
        .collect()
}
