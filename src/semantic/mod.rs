//! The optional local models: one turns text into a vector, the other judges a question and an answer.

mod convert;
mod download;
mod encoder;
pub mod install;
mod vocabulary;
mod weights;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::Instant;

use encoder::Encoder;
pub use vocabulary::Vocabulary;

use crate::error::Result;
use crate::vector::{Vector, WIDTH};

/// The embedding model was trained on no more.
const TOKENS: usize = 128;
/// Texts share a pass up to this many tokens, as each pass reads all the weights.
const BATCH_TOKENS: usize = 512;
const QUESTION_TOKENS: usize = 48;
const ANSWER_TOKENS: usize = 80;

/// A model as huggingface.co has it, and the name of its converted file.
pub struct Source {
    pub repository: &'static str,
    pub revision: &'static str,
    pub file: &'static str,
    weights_bytes: u64,
    weights_sha256: &'static str,
}

pub const EMBEDDER: Source = Source {
    repository: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    file: "embedder-1.safetensors",
    weights_bytes: 470_641_600,
    weights_sha256: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
};

pub const RERANKER: Source = Source {
    repository: "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    revision: "1427fd652930e4ba29e8149678df786c240d8825",
    file: "reranker-1.safetensors",
    weights_bytes: 470_592_698,
    weights_sha256: "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4",
};

/// The two models share it.
const VOCABULARY_FILE: &str = "vocabulary-1.safetensors";

/// Every method gives `None` past its deadline, or if a file turns out to be damaged.
pub struct Models {
    pub vocabulary: Vocabulary,
    embedder: Encoder,
    reranker: Option<Encoder>,
    /// Why the reranker is not used, though it is installed.
    pub reranker_failure: Option<crate::error::Error>,
}

/// The files are checked by `doctor` and not on each use, so damage must end in `None`.
fn guarded<T>(work: impl FnOnce() -> Option<T>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()?
}

/// A pass frees and asks for the same large buffers in every layer. By default glibc hands them
/// back to the kernel each time, and then pays a page fault for every 4 KB of them.
fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: this only sets two of the allocator's thresholds, under its own lock.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 16 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 32 << 20);
    }
}

impl Models {
    /// `None` if the embedding model is not installed.
    pub fn open(folder: &Path) -> Result<Option<Self>> {
        if !folder.join(EMBEDDER.file).exists() {
            return Ok(None);
        }
        keep_freed_memory();
        let (reranker, reranker_failure) = match Encoder::open(&folder.join(RERANKER.file)) {
            Ok(reranker) => (Some(reranker), None),
            Err(error) if folder.join(RERANKER.file).exists() => (None, Some(error)),
            Err(_) => (None, None),
        };
        Ok(Some(Self {
            vocabulary: Vocabulary::open(&folder.join(VOCABULARY_FILE))?,
            embedder: Encoder::open(&folder.join(EMBEDDER.file))?,
            reranker,
            reranker_failure,
        }))
    }

    /// Vectors of different models, or conversions, cannot be compared.
    pub fn tag() -> String {
        format!("{} {}", EMBEDDER.revision, EMBEDDER.file)
    }

    pub fn embed(&self, texts: &[&str], deadline: Option<Instant>) -> Option<Vec<Vector>> {
        guarded(|| {
            let framed = |text: &&str| Vocabulary::frame(&[&self.vocabulary.tokens(text, TOKENS - 2)]);
            let mut waiting = texts.iter().map(framed).peekable();
            let mut vectors = Vec::new();
            while waiting.peek().is_some() {
                let mut batch = Vec::new();
                let mut length = 0;
                while let Some(tokens) = waiting.next_if(|tokens| length + tokens.len() <= BATCH_TOKENS) {
                    length += tokens.len();
                    batch.push(tokens);
                }
                for sum in self.embedder.pooled(&batch, deadline)? {
                    vectors.push(Vector::of(&sum)?);
                }
            }
            Some(vectors)
        })
    }

    /// A word's direction by the embedding table alone, which takes no pass through the model.
    pub fn word(&self, word: &str) -> Option<Vector> {
        guarded(|| Vector::of(&self.embedder.table_sum(&self.vocabulary.tokens(word, TOKENS))?))
    }

    /// How well each text answers `question`, as a logit. Also `None` without the reranker.
    pub fn rerank(&self, question: &str, texts: &[&str], deadline: Option<Instant>) -> Option<Vec<f32>> {
        guarded(|| {
            let reranker = self.reranker.as_ref()?;
            let question = self.vocabulary.tokens(question, QUESTION_TOKENS);
            let pair =
                |text: &&str| Vocabulary::frame(&[&question, &self.vocabulary.tokens(text, ANSWER_TOKENS)]);
            let logits = reranker.classified(&texts.iter().map(pair).collect::<Vec<_>>(), deadline)?;
            logits.iter().all(|logit| logit.is_finite()).then_some(logits)
        })
    }
}
