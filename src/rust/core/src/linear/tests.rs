//! Holds the chains to posteriors that are worked out by other means.

use rand::{RngExt, SeedableRng};
use rand_distr::{Exp1, Gamma, StandardNormal};

use super::chain::draw_local;
use super::*;
use crate::Rng;

const BATCHES: usize = 40;
const DRAWS: usize = 12_000;

/// Two orthogonal rows of five columns: the reduction of three rows of data.
const WIDE: [f64; 10] = [1.0, 0.5, -1.0, 0.5, 2.0, 0.0, 0.5, 0.8, -0.5, 0.8];
const RESPONSE: [f64; 2] = [2.5, -1.0];

fn wide(residual_squares: f64, rows: usize) -> Reduced {
    Reduced::new(Matrix::new(&WIDE, 2, 5).unwrap(), &RESPONSE, residual_squares, rows).unwrap()
}

/// A mean and its standard error, from independent estimates.
fn pooled(estimates: impl Iterator<Item = f64>) -> (f64, f64) {
    let estimates = DVector::from_iterator(BATCHES, estimates);
    (estimates.mean(), (estimates.variance() / (BATCHES - 1) as f64).sqrt())
}

/// Bounded or logarithmic, since with so few rows the posterior has heavy tails.
fn features(beta: &[f64], sigma: f64, lambda: f64) -> [f64; 6] {
    let near_zero = f64::from(beta[4].abs() < 0.2);
    [beta[0].atan(), beta[2].atan(), (beta[1] * beta[3]).atan(), near_zero, sigma.ln(), lambda.ln()]
}

fn by_chain(data: &Reduced, prior: Prior, seed: u64) -> DVector<f64> {
    let schedule = Schedule { seed, burn_in: 100, sweeps: DRAWS, draws: DRAWS };
    let output = run(data, prior, &[schedule], &Monitor::default()).unwrap().remove(0);
    let draws = output.beta.chunks(5).zip(output.sigma.iter().zip(&output.lambda));
    let each = draws.map(|(beta, (&sigma, &lambda))| features(beta, sigma, lambda));
    each.map(|features| DVector::from_column_slice(&features)).sum::<DVector<f64>>() / DRAWS as f64
}

/// Weights draws from the prior, as the models define it, by the likelihood. An unknown log sigma
/// is uniform over a range that holds the posterior.
fn by_weighting(data: &Reduced, prior: Prior, rng: &mut Rng) -> DVector<f64> {
    let lasso = prior.penalty == Penalty::Lasso;
    let (mut sums, mut total) = (DVector::zeros(6), 0.0);
    for _ in 0..150_000 {
        let lambda = match prior.lambda {
            Lambda::Fixed(lambda) => lambda,
            Lambda::Gamma(shape, rate) => rng
                .sample(Gamma::new(shape, 1.0 / rate).unwrap())
                .powf(if lasso { 0.5 } else { 1.0 }),
        };
        let sigma = prior.sigma.unwrap_or_else(|| rng.random_range(-5.0..7.0_f64).exp());
        let beta = DVector::from_fn(5, |_, _| {
            let normal: f64 = rng.sample(StandardNormal);
            let laplace = rng.sample::<f64, _>(Exp1).copysign(normal);
            sigma * if lasso { laplace / lambda } else { normal / lambda.sqrt() }
        });
        let squares = (&data.y - &data.x * &beta).norm_squared() + data.residual_squares;
        let weight = (-squares / (2.0 * sigma * sigma) - data.df * sigma.ln()).exp();
        sums += DVector::from_column_slice(&features(beta.as_slice(), sigma, lambda)) * weight;
        total += weight;
    }
    sums / total
}

fn assert_exact(data: &Reduced, prior: Prior) {
    let rng = &mut Rng::seed_from_u64(1);
    let chains = Vec::from_fn(BATCHES, |seed| by_chain(data, prior, seed as u64));
    let weighted = Vec::from_fn(BATCHES, |_| by_weighting(data, prior, rng));
    for feature in 0..6 {
        let [(found, error), (wanted, other_error)] =
            [&chains, &weighted].map(|batches| pooled(batches.iter().map(|batch| batch[feature])));
        let error = error.hypot(other_error);
        assert!(error < 0.005, "{prior:?}, feature {feature} is too noisy to judge: {error}");
        assert!(
            (found - wanted).abs() < 4.0 * error + 1e-9,
            "{prior:?}, feature {feature}: {found} against {wanted}, with error {error}"
        );
    }
}

#[test]
fn chains_are_exact_with_more_columns_than_rows() {
    for penalty in [Penalty::Ridge, Penalty::Lasso] {
        for lambda in [Lambda::Fixed(1.5), Lambda::Gamma(2.0, 0.7)] {
            for sigma in [None, Some(0.8)] {
                assert_exact(&wide(0.0, 3), Prior { penalty, lambda, sigma });
            }
        }
    }
}

#[test]
fn chains_are_exact_with_collinear_columns_and_a_residual() {
    for penalty in [Penalty::Ridge, Penalty::Lasso] {
        let lambda = Lambda::Gamma(2.0, 0.7);
        assert_exact(&wide(4.0, 8), Prior { penalty, lambda, sigma: None });
    }
}

#[test]
fn local_variances_have_their_mean_however_small_the_coefficient() {
    let rng = &mut Rng::seed_from_u64(1);
    for size in [0.0, 1e-12, 0.3, 50.0] {
        let draws = DVector::from_fn(200_000, |_, _| draw_local(size, rng));
        assert!(draws.min() > 0.0);
        let error = ((size + 2.0) / 200_000.0_f64).sqrt();
        assert!((draws.mean() - size - 1.0).abs() < 4.0 * error, "at {size}: {}", draws.mean());
    }
}

#[test]
fn the_kernel_adds_up_across_blocks_of_columns() {
    let rng = &mut Rng::seed_from_u64(1);
    let x = DMatrix::from_fn(7, 600, |_, _| rng.random::<f64>());
    let local = DVector::from_fn(600, |_, _| rng.random::<f64>());
    let data = Reduced::new(Matrix::new(x.as_slice(), 7, 600).unwrap(), &[1.0; 7], 1.0, 8).unwrap();
    let kernel = marginal::Kernel::lasso(&data, local.as_slice(), &Monitor::default()).unwrap();
    let marginal::Kernel::Full(kernel) = kernel else { panic!("the lasso's kernel is full") };
    assert!((kernel - &x * DMatrix::from_diagonal(&local) * x.transpose()).amax() < 1e-10);
}

#[test]
fn a_prior_that_is_not_positive_is_refused() {
    let schedule = Schedule { seed: 1, burn_in: 0, sweeps: 1, draws: 1 };
    for lambda in [Lambda::Fixed(-1.0), Lambda::Fixed(f64::NAN), Lambda::Gamma(-1.0, -1.0)] {
        let prior = Prior { penalty: Penalty::Lasso, lambda, sigma: None };
        let result = run(&wide(0.0, 3), prior, &[schedule], &Monitor::default());
        assert_eq!(result, Err(Error::Invalid("the prior is positive")));
    }
}
