//! For a review: the pairs among all records that say nearly the same, or disagree.

use std::collections::{BTreeMap, HashMap};

use super::similar::{ALIKE, CLOSE, NEAR, compared_part, may_repeat};
use crate::memory::{Memory, View};
use crate::text::quality::disagree;
use crate::text::tokenizer::Stems;
use crate::vector::Vector;

/// The newest records are compared with all others, as far as this many cosines go.
const COMPARISONS: usize = 40_000_000;
/// How many of a record's rarest terms are looked up, and how many holders of each are compared.
const PROBES: usize = 4;
const NEIGHBOURS: usize = 12;

impl Memory {
    /// Pairs of places in `views`, the earlier place first, and whether the two disagree.
    pub(in crate::memory) fn similar_pairs(&self, views: &[View]) -> Vec<(usize, usize, bool)> {
        let vectors = self.vectors_of(views);
        let differs = |at: usize, other: usize| {
            !vectors.is_empty() && disagree(&views[at].record.body.text, &views[other].record.body.text)
        };
        let mut pairs: BTreeMap<_, _> =
            near_duplicates(views).into_iter().map(|(at, other)| (at, (other, differs(at, other)))).collect();
        for (done, (at, own)) in vectors.iter().enumerate().take(COMPARISONS / vectors.len().max(1)) {
            let close = vectors[done + 1..].iter().map(|(other, vector)| (own.cosine(vector), *other));
            let close = close.filter(|(cosine, other)| {
                *cosine >= CLOSE && may_repeat(&views[*at].record, &views[*other].record)
            });
            if let Some((cosine, other)) = close.max_by(|a, b| a.0.total_cmp(&b.0)) {
                let differs = differs(*at, other);
                pairs.extend((differs || cosine >= ALIKE).then_some((*at, (other, differs))));
            }
        }
        pairs.into_iter().map(|(at, (other, differs))| (at, other, differs)).collect()
    }

    /// The vector of each record's first passage, by its place in `views`.
    fn vectors_of(&self, views: &[View]) -> Vec<(usize, Vector)> {
        let (Some(semantics), mut vectors) = (self.semantics(), Vec::new()) else { return Vec::new() };
        let places: HashMap<&str, usize> = views.iter().map(|view| view.id().as_str()).zip(0..).collect();
        for project in self.visible() {
            let _ = semantics.vectors.scan(&project, |id, parts| {
                vectors.extend(places.get(id).copied().zip(parts.next().map(|part| part.1)))
            });
        }
        vectors.sort_by_key(|(at, _)| *at);
        vectors
    }
}

/// Pairs of places in `views`, the earlier place first. Near-duplicates share a rare term, so
/// only such records are compared, and the work grows in step with their number.
fn near_duplicates(views: &[View]) -> Vec<(usize, usize)> {
    // Terms go by number: each one's holders, and each record's terms.
    let mut numbers = HashMap::new();
    let mut holders = Vec::<Vec<usize>>::new();
    let mut terms = Vec::new();
    let mut stems = Stems::default();
    for (at, view) in views.iter().enumerate() {
        let number = |term: String| {
            let number = *numbers.entry(term).or_insert(holders.len());
            holders.resize(holders.len().max(number + 1), Vec::new());
            if holders[number].last() != Some(&at) {
                holders[number].push(at);
            }
            number
        };
        let mut own: Vec<usize> =
            stems.terms(compared_part(&view.record.body)).into_iter().map(number).collect();
        own.sort_unstable();
        own.dedup();
        terms.push(own);
    }
    let mut pairs = Vec::new();
    let mut last_holder = vec![usize::MAX; holders.len()];
    for (at, own) in terms.iter().enumerate() {
        own.iter().for_each(|term| last_holder[*term] = at);
        let mut shared: Vec<&Vec<usize>> =
            own.iter().map(|term| &holders[*term]).filter(|places| places.len() > 1).collect();
        shared.sort_by_key(|places| places.len());
        let later = shared.iter().take(PROBES).flat_map(|places| {
            places[places.partition_point(|other| *other <= at)..].iter().take(NEIGHBOURS)
        });
        let is_near = |other: &usize| {
            let sizes = [own.len(), terms[*other].len()];
            if (sizes[0].min(sizes[1]) as f32) < NEAR * sizes[0].max(sizes[1]) as f32 {
                return false;
            }
            let common = terms[*other].iter().filter(|term| last_holder[**term] == at).count();
            common as f32 / (own.len() + terms[*other].len() - common) as f32 >= NEAR
                && may_repeat(&views[at].record, &views[*other].record)
        };
        pairs.extend(later.copied().find(is_near).map(|other| (at, other)));
    }
    pairs
}
