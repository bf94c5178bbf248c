//! Turning a published model into files that a fresh process can use at once.

use std::path::Path;

use base64::Engine;
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde::Deserialize;

use super::WIDTH;
use super::encoder::{LAYERS, ZERO};
use super::weights::Weights;
use crate::error::{AtPath, Error, Result};
use crate::vector::rounded;

#[derive(Default)]
struct Tensors(Vec<(String, Dtype, Vec<u8>)>);

impl Tensors {
    fn bytes(&mut self, name: &str, bytes: Vec<u8>) {
        self.0.push((name.to_owned(), Dtype::U8, bytes));
    }

    fn floats(&mut self, name: &str, values: &[f32]) {
        self.0.push((name.to_owned(), Dtype::F32, bytemuck::cast_slice(values).to_vec()));
    }

    fn file(&self) -> Option<Vec<u8>> {
        let views = self.0.iter().map(|(name, sort, bytes)| {
            Some((name, TensorView::new(*sort, vec![bytes.len() * 8 / sort.bitsize()], bytes).ok()?))
        });
        safetensors::serialize(views.collect::<Option<Vec<_>>>()?, None).ok()
    }

    /// `smoothing` is what each input is multiplied by before it is rounded; the weights undo it.
    fn linear(&mut self, name: &str, weights: &[f32], biases: &[f32], smoothing: &[f32]) {
        let rows = weights.chunks(smoothing.len());
        let weights: Vec<f32> =
            rows.flat_map(|row| row.iter().zip(smoothing).map(|(weight, smooth)| weight / smooth)).collect();
        self.quantised(name, &weights, smoothing.len(), ZERO - 1, ZERO);
        self.floats(&format!("{name}.bias"), biases);
        self.floats(&format!("{name}.smoothing"), smoothing);
    }

    /// Each row as whole numbers up to `steps` either side of `zero`, with a scale of its own.
    fn quantised(&mut self, name: &str, values: &[f32], width: usize, steps: u8, zero: u8) {
        let mut bytes = Vec::with_capacity(values.len());
        let mut scales = Vec::new();
        for row in values.chunks(width) {
            let scale =
                row.iter().fold(f32::EPSILON, |largest, value| largest.max(value.abs())) / f32::from(steps);
            bytes.extend(row.iter().map(|value| (rounded(value / scale) as u8).wrapping_add(zero)));
            scales.push(scale);
        }
        self.bytes(name, bytes);
        self.floats(&format!("{name}.scale"), &scales);
    }
}

fn unexpected(path: &Path) -> Error {
    Error::Invalid(format!("{} is not laid out as expected; download it again", path.display()))
}

pub fn vocabulary(path: &Path) -> Result<Vec<u8>> {
    #[derive(Deserialize)]
    struct Tokenizer {
        normalizer: serde_json::Value,
        model: Unigram,
    }
    #[derive(Deserialize)]
    struct Unigram {
        vocab: Vec<(String, f32)>,
    }
    let json = std::fs::read(path).at("read", path)?;
    let convert = || {
        let (Tokenizer { normalizer, model }, mut tensors) =
            (serde_json::from_slice(&json).ok()?, Tensors::default());
        // Only the marks, such as `<s>`, have a score of 0.
        let pieces = model.vocab.iter().zip(0u64..).filter(|((_, score), _)| *score < 0.0);
        let mut pieces: Vec<_> = pieces.map(|((piece, _), id)| (piece, id)).collect();
        pieces.sort();
        tensors.bytes("pieces", fst::Map::from_iter(pieces).ok()?.into_fst().into_inner());
        tensors.floats("scores", &model.vocab.iter().map(|(_, score)| *score).collect::<Vec<_>>());
        let normaliser =
            base64::prelude::BASE64_STANDARD.decode(normalizer["precompiled_charsmap"].as_str()?);
        tensors.bytes("normaliser", normaliser.ok()?);
        tensors.file()
    };
    convert().ok_or_else(|| unexpected(path))
}

pub fn encoder(path: &Path) -> Result<Vec<u8>> {
    tensors_of(&Weights::open(path)?).and_then(|tensors| tensors.file()).ok_or_else(|| unexpected(path))
}

fn tensors_of(source: &Weights) -> Option<Tensors> {
    let is_roberta = source.bytes("classifier.dense.bias").is_some();
    let mut tensors = Tensors::default();
    let get = |name: &str| source.floats(name).or_else(|| source.floats(&format!("roberta.{name}")));
    let both = |name: &str| get(&format!("{name}.weight")).zip(get(&format!("{name}.bias")));
    // A few features leave each layer norm far larger than the rest, and would take up a byte's
    // whole range. Half of that, on a log scale, is moved into the weights that read them.
    let norm = |tensors: &mut Tensors, name: &str, from: &str| -> Option<Vec<f32>> {
        let (gains, biases) = both(from)?;
        tensors.floats(&format!("{name}.weight"), gains);
        tensors.floats(&format!("{name}.bias"), biases);
        Some(
            gains
                .iter()
                .zip(biases)
                .map(|(gain, bias)| (gain.abs() + bias.abs()).max(0.05).sqrt().recip())
                .collect(),
        )
    };
    tensors.floats("epsilon", &[if is_roberta { 1e-5 } else { 1e-12 }]);
    tensors.quantised("table", get("embeddings.word_embeddings.weight")?, WIDTH, 127, 0);
    // RoBERTa counts positions from 2. Every token is of the first type, so that is added here.
    let positions =
        get("embeddings.position_embeddings.weight")?.get(if is_roberta { 2 * WIDTH } else { 0 }..)?;
    let first_type = get("embeddings.token_type_embeddings.weight")?.get(..WIDTH)?.iter().cycle();
    tensors.floats(
        "positions",
        &positions.iter().zip(first_type).map(|(place, sort)| place + sort).collect::<Vec<_>>(),
    );
    let mut smoothing = norm(&mut tensors, "norm", "embeddings.LayerNorm")?;
    for layer in 0..LAYERS {
        let name = |part: &str| format!("{layer}.{part}");
        let from = |part: &str| format!("encoder.layer.{layer}.{part}");
        let projections =
            ["query", "key", "value"].iter().map(|part| both(&from(&format!("attention.self.{part}"))));
        let (weights, biases): (Vec<_>, Vec<_>) = projections.collect::<Option<_>>()?;
        tensors.linear(&name("attention"), &weights.concat(), &biases.concat(), &smoothing);
        let [mix, up, down] =
            ["attention.output.dense", "intermediate.dense", "output.dense"].map(|part| both(&from(part)));
        tensors.linear(&name("mix"), mix?.0, mix?.1, &[1.0; WIDTH]);
        smoothing = norm(&mut tensors, &name("mix.norm"), &from("attention.output.LayerNorm"))?;
        tensors.linear(&name("up"), up?.0, up?.1, &smoothing);
        tensors.linear(&name("down"), down?.0, down?.1, &[1.0; 4 * WIDTH]);
        smoothing = norm(&mut tensors, &name("down.norm"), &from("output.LayerNorm"))?;
    }
    if let Some((hidden, logit)) = both("classifier.dense").zip(both("classifier.out_proj")) {
        tensors.linear("classifier.hidden", hidden.0, hidden.1, &smoothing);
        tensors.linear("classifier.logit", logit.0, logit.1, &[1.0; WIDTH]);
    }
    Some(tensors)
}
