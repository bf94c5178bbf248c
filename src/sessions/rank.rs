//! Ranking sessions by their best passage, and by all that they say.

use crate::conversation::Speaker;
use crate::store::sessions::{PassageId, SessionRow};

/// What a term counts for in a passage when it stands in the one before or after, as a question's words do for its answer.
const NEAR: f32 = 0.35;
/// The session as a whole, against its best passage.
const WHOLE: f32 = 0.8;
/// Its second best passage, against the best.
const SECOND: f32 = 0.25;
const SATURATION: f32 = 0.8;
const LENGTH_SHARE: f32 = 0.5;
/// For what a tool or a program wrote.
const UNSAID: f32 = 0.8;
const BEST_PASSAGES: usize = 3;

/// Where one term or phrase of a query stands.
pub struct Postings {
    pub weight: f32,
    /// In order, each with how well it matches, up to 1.
    pub passages: Vec<(PassageId, f32)>,
}

#[derive(Debug)]
pub struct Ranked {
    pub session: i64,
    pub score: f32,
    /// Best first, and each of another turn.
    pub passages: Vec<(PassageId, f32)>,
}

#[derive(Clone, Copy)]
struct Occurrence {
    passage: PassageId,
    term: usize,
    strength: f32,
}

/// How telling a term is.
struct Rarity {
    among_passages: f32,
    among_sessions: f32,
}

fn rarity(holders: usize, all: usize) -> f32 {
    libm::logf(1.0 + (all.saturating_sub(holders) as f32 + 0.5) / (holders as f32 + 0.5))
}

fn session_of(passage: PassageId) -> i64 {
    passage.turn().session()
}

/// Best first. `sessions` come newest first, which settles ties, and `terms` have passages of those alone.
pub fn rank(terms: &[Postings], sessions: &[SessionRow]) -> Vec<Ranked> {
    let all_passages: usize = sessions.iter().map(|session| session.passages as usize).sum();
    let usual_length = all_passages as f32 / sessions.len().max(1) as f32;
    let mut rarities = Vec::new();
    for Postings { weight, passages } in terms {
        let holders = passages.chunk_by(|a, b| session_of(a.0) == session_of(b.0));
        rarities.push(Rarity {
            among_passages: weight * rarity(passages.len(), all_passages),
            among_sessions: weight * rarity(holders.count(), sessions.len()),
        });
    }
    let mut ranked = Vec::new();
    let mut wholes = Vec::new();
    for session in sessions {
        let mut occurrences = occurrences_in(session.n, terms);
        if occurrences.is_empty() {
            continue;
        }
        wholes.push(as_a_whole(&occurrences, &rarities, session.passages as f32 / usual_length));
        occurrences.sort_by_key(|occurrence| occurrence.passage);
        let passages = best_passages(&occurrences, &rarities);
        let score = passages[0].1 + SECOND * passages.get(1).map_or(0.0, |(_, score)| *score);
        ranked.push(Ranked { session: session.n, score, passages });
    }
    let best_passage = ranked.iter().map(|ranked| ranked.score).fold(f32::MIN_POSITIVE, f32::max);
    let best_whole = wholes.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    for (ranked, whole) in ranked.iter_mut().zip(wholes) {
        ranked.score = ranked.score / best_passage + WHOLE * whole / best_whole;
    }
    sort(&mut ranked);
    ranked
}

/// By term.
fn occurrences_in(session: i64, terms: &[Postings]) -> Vec<Occurrence> {
    let mut occurrences = Vec::new();
    for (term, Postings { passages, .. }) in terms.iter().enumerate() {
        let start = passages.partition_point(|(passage, _)| session_of(*passage) < session);
        let end = passages.partition_point(|(passage, _)| session_of(*passage) <= session);
        let own = &passages[start..end];
        occurrences.extend(own.iter().map(|&(passage, strength)| Occurrence { passage, term, strength }));
    }
    occurrences
}

/// Equal scores keep their order.
pub fn sort(ranked: &mut [Ranked]) {
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
}

/// BM25, with the passages that have a term for its count. `occurrences` come by term.
fn as_a_whole(occurrences: &[Occurrence], rarities: &[Rarity], relative_length: f32) -> f32 {
    let damping = SATURATION * (1.0 - LENGTH_SHARE + LENGTH_SHARE * relative_length);
    let of_term = |own: &[Occurrence]| {
        let count: f32 = own.iter().map(|occurrence| occurrence.strength).sum();
        rarities[own[0].term].among_sessions * count / (count + damping)
    };
    occurrences.chunk_by(|a, b| a.term == b.term).map(of_term).sum()
}

/// `occurrences` come by passage. Passages are of about one size, so their length has no say.
fn best_passages(occurrences: &[Occurrence], rarities: &[Rarity]) -> Vec<(PassageId, f32)> {
    let passages: Vec<&[Occurrence]> = occurrences.chunk_by(|a, b| a.passage == b.passage).collect();
    let mut strengths = vec![0.0f32; rarities.len()];
    let mut scored = Vec::new();
    for (at, own) in passages.iter().enumerate() {
        let passage = own[0].passage;
        strengths.fill(0.0);
        let around = &passages[at.saturating_sub(1)..passages.len().min(at + 2)];
        for other in around.iter().filter(|other| is_near(passage, other[0].passage)) {
            let share = if other[0].passage == passage { 1.0 } else { NEAR };
            for occurrence in *other {
                strengths[occurrence.term] = strengths[occurrence.term].max(share * occurrence.strength);
            }
        }
        let score: f32 =
            strengths.iter().zip(rarities).map(|(strength, term)| strength * term.among_passages).sum();
        let is_said = matches!(passage.speaker(), Speaker::Human | Speaker::Agent);
        scored.push((passage, if is_said { score } else { UNSAID * score }));
    }
    let mut best = Vec::new();
    while best.len() < BEST_PASSAGES
        && let Some(&(passage, score)) = scored.iter().min_by(|a, b| b.1.total_cmp(&a.1))
    {
        best.push((passage, score));
        scored.retain(|(other, _)| other.turn() != passage.turn());
    }
    best
}

fn is_near(a: PassageId, b: PassageId) -> bool {
    match a.turn().number().abs_diff(b.turn().number()) {
        0 => a.piece().abs_diff(b.piece()) <= 1,
        apart => apart == 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::sessions::TurnId;

    /// Each session is its turns, and each turn its terms as letters. Returns the sessions' places, best first.
    fn order(sessions: &[&str], query: &str) -> Vec<i64> {
        let row = |(n, turns): (i64, &&str)| SessionRow {
            n,
            passages: turns.split(' ').count() as u32,
            ..SessionRow::default()
        };
        let postings = |term: char| {
            let mut passages = Vec::new();
            for (session, turns) in (1..).zip(sessions) {
                for (number, _) in (1..).zip(turns.split(' ')).filter(|(_, turn)| turn.contains(term)) {
                    passages.push((TurnId::new(session, number).passage(0, Speaker::Human), 1.0));
                }
            }
            Postings { weight: 1.0, passages }
        };
        let rows: Vec<SessionRow> = (1..).zip(sessions).map(row).collect();
        rank(&query.chars().map(postings).collect::<Vec<_>>(), &rows).iter().map(|own| own.session).collect()
    }

    #[test]
    fn sessions_rank_by_closeness_rarity_and_density() {
        for (why, sessions, expected) in [
            ("together, then near, then apart", &["a x b", "a b x", "ab x x"][..], &[3, 2, 1][..]),
            ("the rarer term", &["a", "a", "b"], &[3, 1, 2]),
            ("more of the session is about it", &["a x x x", "a x x a"], &[2, 1]),
            ("a long session has most words by chance", &["a x x x x x x x", "a x"], &[2, 1]),
            ("a tie goes to the newer, and no match is no hit", &["a", "x", "a"], &[1, 3]),
        ] {
            assert_eq!(order(sessions, "ab"), expected, "{why}");
        }
    }
}
