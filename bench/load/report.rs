//! Figures under dotted names, each with one sample for each round.

use std::{fmt, time::Instant};

use serde_json::{Value, json};

#[derive(Default)]
pub struct Report {
    figures: Vec<(String, Vec<f64>)>,
    ratios: Vec<(String, f64)>,
}

impl Report {
    pub fn add(&mut self, name: &str, sample: f64) {
        eprintln!("{name} {sample:.2}");
        match self.figures.iter_mut().find(|(known, _)| known == name) {
            Some((_, samples)) => samples.push(sample),
            None => self.figures.push((name.into(), vec![sample])),
        }
    }

    /// Divides one figure's median by another's.
    pub fn add_ratio(&mut self, name: &str, above: &str, below: &str) {
        let median = |name| percentile(&self.figures.iter().find(|(known, _)| known == name).unwrap().1, 50);
        self.ratios.push((name.into(), median(above) / median(below)));
    }

    pub fn to_json(&self) -> Value {
        let mut root = json!({});
        let mut set = |name: &str, value| *name.split('.').fold(&mut root, |node, key| &mut node[key]) = value;
        for (name, samples) in &self.figures {
            let [min, median, max] = spread(samples);
            set(name, json!({"median": median, "min": min, "max": max}));
        }
        self.ratios.iter().for_each(|(name, ratio)| set(name, json!(ratio)));
        root
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{:64} {:>10} {:>10} {:>10}", "", "median", "min", "max")?;
        for (name, samples) in &self.figures {
            let [min, median, max] = spread(samples);
            writeln!(f, "{name:64} {median:10.2} {min:10.2} {max:10.2}")?;
        }
        self.ratios.iter().try_for_each(|(name, ratio)| writeln!(f, "{name:64} {ratio:10.3}"))
    }
}

fn spread(samples: &[f64]) -> [f64; 3] {
    [0, 50, 100].map(|rank| percentile(samples, rank))
}

pub fn percentile(samples: &[f64], rank: usize) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() - 1) * rank / 100]
}

pub fn ms_since(began: Instant) -> f64 {
    began.elapsed().as_secs_f64() * 1000.0
}
