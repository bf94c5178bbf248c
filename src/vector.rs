//! A text's direction, as the embedding model gives it and the store keeps it.

pub const WIDTH: usize = 384;

/// In eight bits a dimension.
#[derive(Clone, Copy, Debug)]
pub struct Vector {
    /// What makes `values` one unit long.
    pub scale: f32,
    pub values: [i8; WIDTH],
}

impl Vector {
    pub fn of(direction: &[f32]) -> Option<Self> {
        let largest = direction.iter().fold(0.0, |largest: f32, value| largest.max(value.abs()));
        let values: [i8; WIDTH] = std::array::from_fn(|at| rounded(direction[at] * 127.0 / largest));
        let scale = (dot(&values, &values) as f32).sqrt().recip();
        let is_sound = scale.is_finite() && direction.iter().all(|value| value.is_finite()) && largest > 0.0;
        is_sound.then_some(Self { scale, values })
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        dot(&self.values, &other.values) as f32 * self.scale * other.scale
    }
}

fn dot(a: &[i8; WIDTH], b: &[i8; WIDTH]) -> i32 {
    a.iter().zip(b).map(|(a, b)| i32::from(*a) * i32::from(*b)).sum()
}

/// Adding 1.5 × 2²³ leaves the nearest integer in a float's lowest bits, and needs no branch.
pub fn rounded(value: f32) -> i8 {
    (value + 12_582_912.0).to_bits() as i8
}
