//! A forward pass of the BERT encoder that both models are, on rten's kernels.
//!
//! Activations have a row for each feature and a column for each token. The weights are then the
//! left side of each product, which rten reads from the mapped file in about half the time.

use std::ops::Range;
use std::path::Path;
use std::time::Instant;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, GemmUninitOptions, QuantParams};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::NdTensorView;
use rten_vecmath::{Gelu, Softmax};

use super::WIDTH;
use super::weights::Weights;
use crate::error::Result;
use crate::vector::rounded;

pub const LAYERS: usize = 12;
const HEADS: usize = 12;
const HEAD_WIDTH: usize = WIDTH / HEADS;
/// Layers' weights keep to 1..=127 around this zero, since AVX2 overflows on pairs of full bytes.
pub const ZERO: u8 = 64;

pub struct Encoder(Weights);

impl Encoder {
    pub fn open(path: &Path) -> Result<Self> {
        Weights::open(path).map(Self)
    }

    /// For each sequence, the sum of its tokens' last states.
    pub fn pooled(&self, sequences: &[Vec<u32>], deadline: Option<Instant>) -> Option<Vec<Vec<f32>>> {
        let (states, spans) = self.encode(sequences, deadline)?;
        let sum = |span: &Range<usize>| {
            states.chunks(states.len() / WIDTH).map(|row| row[span.clone()].iter().sum()).collect()
        };
        Some(spans.iter().map(sum).collect())
    }

    /// For each sequence, the classifier's logit on its first token.
    pub fn classified(&self, sequences: &[Vec<u32>], deadline: Option<Instant>) -> Option<Vec<f32>> {
        let (states, spans) = self.encode(sequences, deadline)?;
        let firsts =
            states.chunks(states.len() / WIDTH).flat_map(|row| spans.iter().map(|span| row[span.start]));
        let mut hidden = self.linear("classifier.hidden", &firsts.collect::<Vec<_>>(), spans.len())?;
        // tanh, through the logistic function, so that no hook has to load the maths library.
        hidden.iter_mut().for_each(|value| *value *= 2.0);
        rten_vecmath::Sigmoid {}.map_mut(&mut hidden);
        hidden.iter_mut().for_each(|value| *value = 2.0 * *value - 1.0);
        self.linear("classifier.logit", &hidden, spans.len())
    }

    pub fn table_sum(&self, tokens: &[u32]) -> Option<Vec<f32>> {
        let mut sum = vec![0.0; WIDTH];
        for token in tokens {
            sum.iter_mut().zip(self.table_row(*token)?).for_each(|(sum, value)| *sum += value);
        }
        Some(sum)
    }

    fn table_row(&self, token: u32) -> Option<impl Iterator<Item = f32>> {
        let scale = *self.0.floats("table.scale")?.get(token as usize)?;
        let row = self.0.bytes("table")?.chunks(WIDTH).nth(token as usize)?;
        Some(row.iter().map(move |value| f32::from(*value as i8) * scale))
    }

    /// The sequences stand side by side, with no padding. Also returns each one's columns.
    fn encode(
        &self,
        sequences: &[Vec<u32>],
        deadline: Option<Instant>,
    ) -> Option<(Vec<f32>, Vec<Range<usize>>)> {
        let tokens: usize = sequences.iter().map(Vec::len).sum();
        let mut states = vec![0.0; WIDTH * tokens];
        let mut spans = Vec::new();
        let mut column = 0;
        for sequence in sequences {
            spans.push(column..column + sequence.len());
            for (token, position) in sequence.iter().zip(self.0.floats("positions")?.chunks(WIDTH)) {
                let cells = states[column..].iter_mut().step_by(tokens);
                cells
                    .zip(self.table_row(*token)?)
                    .zip(position)
                    .for_each(|((cell, word), place)| *cell = word + place);
                column += 1;
            }
        }
        self.normalise("norm", &mut states, tokens)?;
        for layer in 0..LAYERS {
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return None;
            }
            let name = |part: &str| format!("{layer}.{part}");
            let attended = attend(&self.linear(&name("attention"), &states, tokens)?, &spans, tokens)?;
            add(&mut states, &self.linear(&name("mix"), &attended, tokens)?);
            self.normalise(&name("mix.norm"), &mut states, tokens)?;
            let mut wide = self.linear(&name("up"), &states, tokens)?;
            Gelu {}.map_mut(&mut wide);
            add(&mut states, &self.linear(&name("down"), &wide, tokens)?);
            self.normalise(&name("down.norm"), &mut states, tokens)?;
        }
        Some((states, spans))
    }

    /// Weights times input plus bias, in integers: each token is scaled to fill a byte.
    fn linear(&self, name: &str, input: &[f32], tokens: usize) -> Option<Vec<f32>> {
        let part = |part: &str| self.0.floats(&format!("{name}.{part}"));
        let scales = part("scale")?;
        let biases = part("bias")?;
        let smoothing = part("smoothing")?;
        let mut largest = vec![f32::MIN_POSITIVE; tokens];
        for (row, smooth) in input.chunks(tokens).zip(smoothing) {
            for (largest, value) in largest.iter_mut().zip(row) {
                let size = (value * smooth).abs();
                *largest = if size > *largest { size } else { *largest };
            }
        }
        let stretch: Vec<f32> = largest.iter().map(|largest| 127.0 / largest).collect();
        let mut bytes: Vec<i8> = Vec::with_capacity(input.len());
        for (row, smooth) in input.chunks(tokens).zip(smoothing) {
            bytes.extend(row.iter().zip(&stretch).map(|(value, stretch)| rounded(value * smooth * stretch)));
        }
        let mut sums = vec![0; scales.len() * tokens];
        let zeros = vec![ZERO; scales.len()];
        let weights =
            NdTensorView::try_from_data([scales.len(), smoothing.len()], self.0.bytes(name)?).ok()?;
        let input = NdTensorView::try_from_data([smoothing.len(), tokens], &bytes[..]).ok()?;
        let options =
            GemmOptions { a_quant: Some(QuantParams { zero_point: &zeros }), ..GemmOptions::default() };
        GemmExecutor::<u8, i8, i32>::new()
            .gemm(&mut sums, GemmInputA::Unpacked(weights), GemmInputB::Unpacked(input), options)
            .ok()?;
        let mut output = Vec::with_capacity(sums.len());
        for ((row, scale), bias) in sums.chunks(tokens).zip(scales).zip(biases) {
            let scale = scale / 127.0;
            output
                .extend(row.iter().zip(&largest).map(|(sum, largest)| *sum as f32 * largest * scale + bias));
        }
        Some(output)
    }

    fn normalise(&self, name: &str, states: &mut [f32], tokens: usize) -> Option<()> {
        let part = |part: &str| self.0.floats(&format!("{name}.{part}"));
        let mut means = vec![0.0; tokens];
        let mut spreads = vec![0.0; tokens];
        let epsilon = *self.0.floats("epsilon")?.first()?;
        states.chunks(tokens).for_each(|row| add(&mut means, row));
        means.iter_mut().for_each(|sum| *sum /= WIDTH as f32);
        for row in states.chunks_mut(tokens) {
            for ((value, mean), spread) in row.iter_mut().zip(&means).zip(&mut spreads) {
                *value -= mean;
                *spread += *value * *value;
            }
        }
        spreads.iter_mut().for_each(|sum| *sum = (*sum / WIDTH as f32 + epsilon).sqrt().recip());
        for ((row, gain), bias) in states.chunks_mut(tokens).zip(part("weight")?).zip(part("bias")?) {
            row.iter_mut().zip(&spreads).for_each(|(value, spread)| *value = *value * spread * gain + bias);
        }
        Some(())
    }
}

fn add(sums: &mut [f32], values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}

/// `projected` holds the queries' rows, then the keys', then the values'.
fn attend(projected: &[f32], spans: &[Range<usize>], tokens: usize) -> Option<Vec<f32>> {
    let kernel = GemmExecutor::<f32>::new();
    let mut attended = vec![0.0; WIDTH * tokens];
    for span in spans {
        let length = span.len();
        let heads = |part: usize, shape: [usize; 2], strides: [usize; 2]| {
            let start = move |head: usize| (part * WIDTH + head * HEAD_WIDTH) * tokens + span.start;
            (0..HEADS).map(move |head| {
                NdTensorView::from_slice_with_strides(shape, &projected[start(head)..], strides).ok()
            })
        };
        let queries: Vec<_> = heads(0, [length, HEAD_WIDTH], [1, tokens])
            .map(|view| view.map(GemmInputA::Unpacked))
            .collect::<Option<_>>()?;
        let keys: Vec<_> = heads(1, [HEAD_WIDTH, length], [tokens, 1])
            .map(|view| view.map(GemmInputB::Unpacked))
            .collect::<Option<_>>()?;
        let values: Vec<_> = heads(2, [HEAD_WIDTH, length], [tokens, 1])
            .map(|view| view.map(GemmInputA::Unpacked))
            .collect::<Option<_>>()?;
        let mut scores = Box::new_uninit_slice(HEADS * length * length);
        let mut mixed = Box::new_uninit_slice(WIDTH * length);
        let options =
            GemmUninitOptions { alpha: (HEAD_WIDTH as f32).sqrt().recip(), ..GemmUninitOptions::default() };
        let scores = kernel.batched_gemm_uninit(&mut scores, &queries, &keys, options).ok()?;
        scores.chunks_mut(length).for_each(|row| _ = Softmax::new_mut(row).dispatch());
        let shares = scores
            .chunks(length * length)
            .map(|head| NdTensorView::from_slice_with_strides([length, length], head, [1, length]).ok());
        let shares: Vec<_> = shares.map(|view| view.map(GemmInputB::Unpacked)).collect::<Option<_>>()?;
        let mixed =
            kernel.batched_gemm_uninit(&mut mixed, &values, &shares, GemmUninitOptions::default()).ok()?;
        attended
            .chunks_mut(tokens)
            .zip(mixed.chunks(length))
            .for_each(|(row, own)| row[span.clone()].copy_from_slice(own));
    }
    Some(attended)
}
