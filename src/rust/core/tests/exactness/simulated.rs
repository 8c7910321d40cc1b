//! A data set of realistic size with every kind of column, and the models to fit to it.

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rustbart_core::chains::{self, Output, Plan, Schedule, TrainingFits};
use rustbart_core::data::{Grid, Index, Kind, Matrix, Spacing};
use rustbart_core::forest::{Forest, Frame, Predictions};
use rustbart_core::kernels::Kernels;
use rustbart_core::model::{Gaussian, NoisePrior, Prior, Probit, Response, Shrinkage};
use rustbart_core::sampler::Posterior;
use rustbart_core::summary::Summary;
use rustbart_core::workers::Monitor;
use rustbart_core::{Result, Rng};

/// The columns before this one are ordered.
pub const FIRST_FACTOR: usize = 3;
const KINDS: [Kind; 5] = [
    Kind::Ordered(100, Spacing::Blend),
    Kind::Ordered(7, Spacing::Even),
    Kind::Ordered(300, Spacing::Rank),
    Kind::Levels(5),
    Kind::Levels(600),
];

#[derive(Clone, Copy, Debug)]
pub enum Family {
    Regression,
    Weighted,
    Probit,
}

/// Each family under the default prior, and with a learned k and the sparse prior.
pub fn models(tree_count: usize) -> Vec<(Family, Prior)> {
    let plain = Prior { tree_count, ..Prior::default() };
    let sparse_groups = Some(vec![0, 1, 1, 2, 3]);
    let learned = Prior { shrinkage: Shrinkage::Learned, sparse_groups, ..plain.clone() };
    let families = [Family::Regression, Family::Weighted, Family::Probit];
    families.into_iter().flat_map(|f| [(f, plain.clone()), (f, learned.clone())]).collect()
}

#[derive(Clone)]
pub struct Simulated {
    /// Column by column. The second and fourth have missing values.
    pub x: Vec<f64>,
    /// For probit, an event is a positive y.
    pub y: Vec<f64>,
    pub noise: NoisePrior,
    weights: Vec<f64>,
    offset: Vec<f64>,
}

/// What a run of chains gives. Matrices are draws by rows.
pub struct Fitted {
    pub frame: Frame,
    pub outputs: Vec<Output>,
    pub training_fits: Vec<f64>,
}

impl Simulated {
    pub fn new(rows: usize) -> Self {
        let rng = &mut Rng::seed_from_u64(rows as u64);
        let (mut x, mut y) = (vec![0.0; rows * KINDS.len()], Vec::new());
        for row in 0..rows {
            let [a, b, c, d, e]: [f64; 5] = std::array::from_fn(|_| rng.random());
            let error = 0.3 * rng.sample::<f64, _>(StandardNormal);
            y.push((6.0 * a * b).sin() + 2.0 * (c - 0.7) + f64::from(d < 0.4) + error);
            let or_missing = |value: f64, every| if row % every == 1 { f64::NAN } else { value };
            let levels = [or_missing((5.0 * d).ceil(), 11), (600.0 * e).ceil()];
            let values = [a, or_missing(b - 0.5, 7), (4.0 * c).exp(), levels[0], levels[1]];
            x[row..].iter_mut().step_by(rows).zip(values).for_each(|(x, value)| *x = value);
        }
        let weights = (0..rows).map(|_| rng.random_range(0.2..5.0)).collect();
        let offset = (0..rows).map(|_| rng.random_range(-1.0..1.0)).collect();
        Self { x, y, noise: NoisePrior { df: 3.0, scale: 0.4 }, weights, offset }
    }

    pub fn matrix(&self) -> Matrix<'_> {
        Matrix::new(&self.x, self.y.len(), KINDS.len()).unwrap()
    }

    pub fn index(&self, kernels: Kernels, monitor: &Monitor) -> Result<(Grid, Index)> {
        let grid = Grid::learn(self.matrix(), &KINDS, monitor)?;
        let index = Index::new(self.matrix(), &grid, kernels, monitor)?;
        Ok((grid, index))
    }

    pub fn response(&self, family: Family) -> Result<Box<dyn Response>> {
        Ok(match family {
            Family::Regression => Box::new(Gaussian::new(&self.y, None, self.noise)?),
            Family::Weighted => Box::new(Gaussian::new(&self.y, Some(&self.weights), self.noise)?),
            Family::Probit => {
                let events: Vec<bool> = self.y.iter().map(|&y| y > 0.0).collect();
                Box::new(Probit::new(&events, 0.3, Some(&self.offset))?)
            }
        })
    }

    /// Runs a short chain for each of `seeds`, and keeps `draws` draws of each.
    pub fn fit(
        &self,
        (family, prior): &(Family, Prior),
        seeds: std::ops::Range<u64>,
        draws: usize,
        kernels: Kernels,
        monitor: &Monitor,
    ) -> Result<Fitted> {
        let ((grid, index), response) = (self.index(kernels, monitor)?, self.response(*family)?);
        let schedule = |seed| Schedule { seed, burn_in: 60, sweeps: 100, draws };
        let plans: Vec<_> =
            seeds.map(|seed| Plan { schedule: schedule(seed), start: None }).collect();
        let mut training_fits = vec![0.0; plans.len() * draws * self.y.len()];
        let posterior = Posterior { grid: &grid, index: &index, response: &*response, prior };
        let fits = TrainingFits { matrix: &mut training_fits, offset: None };
        let outputs = chains::run(posterior, &plans, Some(fits), monitor)?;
        let frame = Frame { grid, scale: response.scale(), tree_count: prior.tree_count };
        Ok(Fitted { frame, outputs, training_fits })
    }
}

impl Fitted {
    /// The draws of f at the rows of `x`, and each row's mean.
    pub fn predict(
        &self,
        x: Matrix<'_>,
        kernels: Kernels,
        monitor: &Monitor,
    ) -> Result<[Vec<f64>; 2]> {
        let segments: Vec<_> = self.outputs.iter().map(|output| output.trees.records()).collect();
        let forest = Forest::new(&self.frame, &segments);
        let source = &Predictions::new(&forest, x, kernels)?;
        let summary = Summary { source, offset: None, probit: false };
        let (mut draws, mut means) =
            (vec![0.0; forest.draws.len() * x.rows()], vec![0.0; x.rows()]);
        summary.draws(&mut draws, monitor)?;
        summary.means(&mut means, monitor)?;
        Ok([draws, means])
    }
}
