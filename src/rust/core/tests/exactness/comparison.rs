//! Decides whether Monte Carlo estimates agree with what they should be.

/// The standard errors by which an estimate may miss. With errors from 100 or more batches, one
/// comparison passes this by chance at most 3 times in 10 million, if batch means are near normal.
const LIMIT: f64 = 5.5;
/// The largest standard error that a proof may rest on. Most are a tenth of this.
const MAX_ERROR: f64 = 0.02;

/// A mean and its standard error.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub mean: f64,
    pub error: f64,
}

impl Estimate {
    pub fn exact(mean: f64) -> Self {
        Self { mean, error: 0.0 }
    }

    /// An estimate for each position in the independent `batches`.
    pub fn each(batches: &[Vec<f64>]) -> Vec<Self> {
        assert!(batches.len() >= 100, "too few batches for the limit");
        let count = batches.len() as f64;
        let estimate = |position: usize| {
            let values = || batches.iter().map(|batch| batch[position]);
            let mean = values().sum::<f64>() / count;
            let squares: f64 = values().map(|value| (value - mean).powi(2)).sum();
            Self { mean, error: (squares / (count - 1.0) / count).sqrt() }
        };
        (0..batches[0].len()).map(estimate).collect()
    }
}

/// Two routes to one quantity, which is on a scale of about 1.
pub struct Comparison {
    pub name: String,
    pub found: Estimate,
    pub expected: Estimate,
}

impl Comparison {
    fn error(&self) -> f64 {
        self.found.error.hypot(self.expected.error)
    }

    fn score(&self) -> f64 {
        (self.found.mean - self.expected.mean).abs() / self.error()
    }
}

impl std::fmt::Display for Comparison {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { name, found, expected } = self;
        write!(f, "score {:.2}, error {:.4}, ", self.score(), self.error())?;
        write!(f, "{:.4} for {:.4}, in {name}", found.mean, expected.mean)
    }
}

fn largest(comparisons: &[Comparison], size: fn(&Comparison) -> f64) -> &Comparison {
    // `abs` clears the sign of a NaN, which then counts as the largest.
    let largest = comparisons.iter().max_by(|a, b| size(a).abs().total_cmp(&size(b).abs()));
    largest.expect("there is a comparison")
}

/// Requires agreement, and errors small enough to make it mean something: a chain that hardly moves
/// would agree with anything.
pub fn assert_agree(case: &str, comparisons: &[Comparison]) {
    let [worst, noisiest] =
        [Comparison::score, Comparison::error].map(|size| largest(comparisons, size));
    println!("{case}: worst of {} has {worst}", comparisons.len());
    assert!(worst.score() < LIMIT, "{case} disagrees: {worst}");
    assert!(noisiest.error() < MAX_ERROR, "{case} is too noisy: {noisiest}");
}

/// For negative controls: requires a miss that [`assert_agree`] would reject.
pub fn assert_differ(case: &str, comparisons: &[Comparison]) {
    let worst = largest(comparisons, Comparison::score);
    println!("{case}: {worst}");
    assert!(worst.score() > LIMIT, "{case} went unnoticed: {worst}");
}
