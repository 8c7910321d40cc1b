//! A data set of realistic size with every kind of column, and the models to fit to it.

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rustbart_core::data::{Grid, Kind, Matrix, Spacing};
use rustbart_core::kernels::Kernels;
use rustbart_core::model::{Data, Model};
use rustbart_core::run::{self, Plan};
use rustbart_core::schedule::Schedule;
use rustbart_core::stored::Stored;
use rustbart_core::summary::Summary;
use rustbart_core::training_fits::TrainingFits;
use rustbart_core::value::Value;
use rustbart_core::workers::Monitor;
use rustbart_core::working::Scale;
use rustbart_core::{Result, Rng, record};

use crate::likelihood::NoisePrior;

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
pub fn models(tree_count: usize) -> Vec<(Family, Value<'static>)> {
    let learned = record!(name = "hard", ntree = tree_count, base = 0.95, power = 2.0);
    let (plain, learned) =
        (learned.clone().with("k", 2.0), learned.with("variables", vec![1, 2, 2, 3, 4]));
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
    layout: Value<'static>,
    pub scale: Scale,
    pub chains: Vec<Value<'static>>,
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
        let weights = Vec::from_fn(rows, |_| rng.random_range(0.2..5.0));
        let offset = Vec::from_fn(rows, |_| rng.random_range(-1.0..1.0));
        Self { x, y, noise: NoisePrior { df: 3.0, scale: 0.4 }, weights, offset }
    }

    pub fn matrix(&self) -> Matrix<'_> {
        Matrix::new(&self.x, self.y.len(), KINDS.len()).unwrap()
    }

    /// Some of the rows, as the core reads them.
    pub fn rows(&self, rows: std::ops::Range<usize>) -> Value<'static> {
        let x = self.matrix().slice(rows);
        let values: Vec<f64> = (0..x.columns()).flat_map(|j| x.column(j)).copied().collect();
        record!(x = Value::Matrix(values.into(), [x.rows(), x.columns()]))
    }

    /// The data, the family and the one term of a model.
    pub fn describe(&self, (family, term): &(Family, Value<'static>)) -> Result<Value<'static>> {
        let range =
            self.y.iter().fold([f64::MAX, f64::MIN], |[min, max], &y| [min.min(y), max.max(y)]);
        let NoisePrior { df, scale } = self.noise;
        let normal = record!(name = "gaussian", range = range.to_vec(), df = df, scale = scale);
        let family = match family {
            Family::Regression => normal,
            Family::Weighted => normal.with("weights", self.weights.clone()),
            Family::Probit => record!(name = "probit", center = 0.3, offset = self.offset.clone()),
        };
        let grid = Grid::learn(self.matrix(), &KINDS, &Monitor::default())?;
        let data = self.rows(0..self.y.len()).with("grid", grid.write());
        Ok(data
            .with("family", family.with("y", self.y.clone()))
            .with("terms", Value::list([term.clone()])))
    }

    /// Runs a short chain for each of `seeds`, and keeps `draws` draws of each.
    pub fn fit(
        &self,
        model: &(Family, Value<'static>),
        seeds: std::ops::Range<u64>,
        draws: usize,
        kernels: Kernels,
        monitor: &Monitor,
    ) -> Result<Fitted> {
        let description = self.describe(model)?;
        let model = Model::read(&description, &Data::read(&description, kernels, monitor)?)?;
        let schedule = |seed| Schedule { seed, burn_in: 60, sweeps: 100, draws };
        let plans: Vec<_> =
            seeds.map(|seed| Plan { schedule: schedule(seed), start: None }).collect();
        let mut training_fits = vec![0.0; plans.len() * draws * self.y.len()];
        let fits = TrainingFits { array: &mut training_fits, predictors: 1, offset: None };
        let chains = run::chains(&model, &plans, Some(fits), monitor)?;
        Ok(Fitted { layout: model.layout(), scale: model.scales[0], chains, training_fits })
    }
}

impl Fitted {
    /// One field of every chain, one after another.
    pub fn stacked(&self, name: &'static str) -> Vec<f64> {
        self.chains.iter().flat_map(|chain| chain.doubles(name).unwrap()).copied().collect()
    }

    /// The draws of f at `rows`, and each row's mean.
    pub fn predict(
        &self,
        rows: &Value<'_>,
        kernels: Kernels,
        monitor: &Monitor,
    ) -> Result<[Vec<f64>; 2]> {
        let stored =
            Stored::read(&self.layout, self.chains.iter().filter_map(|c| c.find("segment")))?;
        let parameters = Value::Matrix(Vec::new().into(), [stored.draw_count(), 0]);
        let request =
            record!(family = record!(name = "probit"), quantity = "link", parameters = parameters);
        stored.at_rows(rows, kernels, |source| {
            let ask = |output| {
                Summary::read(&request.clone().with("output", output), source)?.answer(monitor)
            };
            Ok([ask("draws")?, ask("means")?])
        })
    }
}
