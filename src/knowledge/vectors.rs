//! What an embedding model makes of a text, and how two of those compare.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use serde::{Deserialize, Serialize};

/// Sentences that have nothing to do with each other.
pub const UNRELATED: [&str; 8] = [
    "The river freezes over in January.",
    "She practised the violin every evening.",
    "Add the flour and stir until smooth.",
    "The senate passed the budget late at night.",
    "Prime numbers have exactly two divisors.",
    "The striker scored in the last minute.",
    "Bees carry pollen from flower to flower.",
    "The castle was built in the twelfth century.",
];
/// Leaves room above it, even with a model that sees no difference between those sentences.
const HIGHEST_FLOOR: f32 = 0.8;

/// A byte for each dimension, which takes a quarter of the memory and changes a cosine in its third decimal.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "Packed", try_from = "Packed")]
pub struct Vector {
    scale: f32,
    values: Box<[i8]>,
}

impl Vector {
    pub fn new(values: &[f32]) -> Self {
        let scale = values.iter().fold(f32::EPSILON, |most, value| most.max(value.abs())) / f32::from(i8::MAX);
        Self { scale, values: values.iter().map(|value| (value / scale).round() as i8).collect() }
    }

    /// Its product with a third vector is the mean of theirs, so it does the work of both.
    pub fn mean(one: &[f32], other: &[f32]) -> Self {
        Self::new(&one.iter().zip(other).map(|(one, other)| (one + other) / 2.0).collect::<Vec<_>>())
    }

    pub fn dimensions(&self) -> usize {
        self.values.len()
    }

    fn dot(&self, other: &Self) -> f32 {
        let products = self.values.iter().zip(&other.values).map(|(a, b)| i32::from(*a) * i32::from(*b));
        products.fold(0, i32::wrapping_add) as f32 * self.scale * other.scale
    }
}

#[derive(Serialize, Deserialize)]
struct Packed(f32, String);

impl From<Vector> for Packed {
    fn from(Vector { scale, values }: Vector) -> Self {
        Self(scale, STANDARD_NO_PAD.encode(values.iter().map(|value| value.cast_unsigned()).collect::<Vec<_>>()))
    }
}

impl TryFrom<Packed> for Vector {
    type Error = base64::DecodeError;

    fn try_from(Packed(scale, text): Packed) -> Result<Self, Self::Error> {
        Ok(Self { scale, values: STANDARD_NO_PAD.decode(text)?.into_iter().map(u8::cast_signed).collect() })
    }
}

/// One model gives unrelated texts a cosine of 0.03, and another one of 0.7. Measuring that lets one threshold serve all.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Calibration {
    pub dimensions: usize,
    floor: f32,
}

impl Calibration {
    /// From the model's vectors for [`UNRELATED`].
    pub fn new(unrelated: &[Vec<f32>]) -> Self {
        Self::of(&unrelated.iter().map(|values| Vector::new(values)).collect::<Vec<_>>())
    }

    pub fn of(vectors: &[Vector]) -> Self {
        let with_earlier = |at: usize| vectors[..at].iter().map(|other| vectors[at].dot(other)).collect::<Vec<_>>();
        let cosines: Vec<_> = (0..vectors.len()).flat_map(with_earlier).collect();
        let mean = cosines.iter().sum::<f32>() / cosines.len() as f32;
        Self { dimensions: vectors[0].dimensions(), floor: mean.clamp(0.0, HIGHEST_FLOOR) }
    }

    /// About 0 for unrelated texts, and 1 for the same.
    pub fn closeness(self, one: &Vector, other: &Vector) -> f32 {
        (one.dot(other) - self.floor) / (1.0 - self.floor)
    }
}
