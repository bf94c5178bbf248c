//! Ordering the best sessions by meaning, where the local model is installed. Nothing is embedded
//! ahead of time: a search reads a few passages, and the archive has a hundred thousand.

use std::time::{Duration, Instant};

use super::Sessions;
use super::search::Candidate;
use crate::memory::model_failure;
use crate::semantic::Models;

const SESSIONS: usize = 6;
const PATIENCE: Duration = Duration::from_secs(3);
/// What a cosine of 1 adds to a score by words, which is at most 2.3.
const LIKENESS: f32 = 1.5;
/// The same for one unit of the reranker's logit.
const LOGIT: f32 = 0.1;

impl Sessions<'_> {
    /// Leaves the order by words if the model fails or is too slow.
    pub(super) fn rerank(&self, query: &str, candidates: &mut [Candidate]) {
        if candidates.len() < 2 {
            return;
        }
        let home = self.memory.home();
        let opened =
            Models::open(&home.models()).inspect_err(|error| model_failure::note(home, &error.to_string()));
        let Ok(Some(models)) = opened else { return };
        let count = candidates.len().min(SESSIONS);
        let best = &mut candidates[..count];
        let texts: Vec<&str> =
            best.iter().flat_map(|own| &own.passages).map(|turn| turn.text.as_str()).collect();
        let Some(mut gains) = gains(&models, query, &texts).map(Vec::into_iter) else { return };
        for candidate in best.iter_mut() {
            candidate.score += gains.by_ref().take(candidate.passages.len()).reduce(f32::max).unwrap_or(0.0);
        }
        best.sort_by(|a, b| b.score.total_cmp(&a.score));
    }
}

fn gains(models: &Models, query: &str, texts: &[&str]) -> Option<Vec<f32>> {
    let deadline = Some(Instant::now() + PATIENCE);
    if let Some(logits) = models.rerank(query, texts, deadline) {
        return Some(logits.into_iter().map(|logit| LOGIT * logit).collect());
    }
    let mut vectors = models.embed(&[texts, &[query]].concat(), deadline)?;
    let query = vectors.pop()?;
    Some(vectors.iter().map(|vector| LIKENESS * vector.cosine(&query)).collect())
}
