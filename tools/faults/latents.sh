# Faults in the families that hand the terms a normal regression given their latents.

# Binomial and multinomial.
fault polya-gamma-ignores-trials geweke::classes::logit_with_trials family/logit.rs \
  '|row| trials.counts[row][0] + trials.counts[row][1],' '|_| 1.0,'
fault gamma-latent-ignores-odds geweke::classes::logit_with_gamma family/logit.rs \
  'rng.sample(gamma) * chance *' 'rng.sample(gamma) * chance.sqrt() *'
fault jumps-not-thinned stats::polya_gamma::tests stats/polya_gamma.rs \
  'height < excess(jump)' 'height < excess(jump) + 1.0'
fault spare-slots-not-thinned stats::polya_gamma::tests stats/polya_gamma.rs \
  'needs[row] * SLOT / mean' 'PEAK'
fault one-latent-for-all-trials geweke::classes::probit family/probit.rs \
  'truncated_sum::draw(ends, count, rng)' 'count * truncated_sum::draw(ends, 1.0, rng)'
fault earlier-classes-left-out geweke::classes::multinomial family/multinomial.rs \
  '} else if class > 0 {' '} else if class > 1 {'

# Ordered classes.
fault stretch-without-jacobian geweke::classes::ordinal family/ordinal.rs \
  'log_ratio + free * log_factor' 'log_ratio + 0.0 * free * log_factor'

# Student-t errors and censored times.
fault df-without-jacobian geweke::latent_noise::student family/student.rs \
  '(df * (df - MIN_DF)).ln()' '(df * df).ln()'
fault ridge-ignores-prior geweke::latent_noise::aft_under_heavy family/aft.rs \
  'noise_odds + odds.log()' '0.0 * noise_odds + odds.log()'
fault far-rows-give-their-targets geweke::latent_noise::regression_with_light family/gaussian.rs \
  'noise.weighted_sum(self.squares(working))' \
  'working.moments(&working.residual, &working.residual)[1]'
