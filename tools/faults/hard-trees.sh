# Faults in the moves, the priors, the hard forest, and the Gaussian and probit families.

# The moves.
fault no-proposal-ratio enumeration::unequal moves/choice.rs \
  'ways as i64 as f64 / (twigs * SIDES) as i64 as f64' '1.0'
fault bar-is-the-move-die enumeration::unequal moves/mod.rs 'bar: dice.fraction()' 'bar: (kind as usize as f64 + dice.fraction()) / 4.0'
fault growth-table-one-child enumeration::unequal prior/depth.rs 'depth + 1)).powi(2)' 'depth + 1))'
fault twigs-miscounted enumeration::unequal moves/grow.rs \
  'usize::from(tree.is_beside_leaf(leaf))' '0'
fault no-change-prior-ratio enumeration::unequal moves/change.rs \
  'odds *= new / old;' 'odds *= f64::from(new > 0.0);'
fault change-ignores-exhausted-leaves enumeration::one_column moves/change.rs \
  'prior.may_run_out(tree[split].depth() + 1)' 'false'
fault proof-ignores-later-splits moves::change::tests moves/change.rs \
  '(node.rule.column == old.column) |' 'false |'
fault proof-ignores-used-columns moves::change::tests tree/open_rules.rs \
  'rule.bins_left() + 1 < self.end' 'rule.bins_left() < self.end'
fault missing-rows-nest enumeration::missing data/index.rs \
  '& (a.missing_left() == b.missing_left())' ''
fault first-try-always-taken stats::truncated_normal::tests stats/truncated_normal.rs \
  '(draw, !accepted)' '(draw, !accepted & (row % 8 > 0))'
fault transpose-one-shuffle-short kernels::tests kernels/transpose.rs \
  'shuffle(shuffle(vectors))' 'shuffle(vectors)'
fault lopsided-shift enumeration::one_column moves/shift.rs \
  'nudge as u32 % 2' 'u32::from(rng.random_bool(0.55))'

# The tree prior.
fault exhausted-leaves-may-split enumeration::unequal prior/tree.rs \
  'if can_split { 1.0 - self.depth.splits(depth) } else { 1.0 }' '1.0 - self.depth.splits(depth)'
fault used-up-columns-counted enumeration::unequal prior/tree.rs \
  '(self.usable.len() - self.used_up.len()) as f64' 'self.usable.len() as f64'
fault cuts-ignore-missingness enumeration::missing prior/tree.rs \
  'if open.missingness { 1.0 - MISSINGNESS_SHARE } else { 1.0 }' '1.0'
fault missingness-share-ignores-cuts enumeration::missing prior/tree.rs \
  'if open.cuts() == 0 {' 'if false {'
fault lopsided-subset-shift enumeration::subsets moves/shift.rs \
  '^= 1 << (level % 8)' '|= 1 << (level % 8)'
fault tickets-miscounted geweke::normal::weights_missing prior/tree.rs \
  '(0..times(j).clamp(1, 100))' '(0..times(j).clamp(1, 2))'
fault used-up-leaves-teach-depth geweke::normal::learned_k_and_depth prior/tree.rs \
  'f64::from(is_free)' 'f64::from(is_free || true)'

# A hard tree's update.
fault change-forgets-old-leaves enumeration::unequal term/hard/backfit.rs \
  'sums.total += difference *' 'sums.total += 0.5 * difference *'
fault accepted-edit-keeps-old-fit fits::running term/hard/plan.rs \
  'residuals.defer(leaf.mask, difference)' 'residuals.defer(leaf.mask, 0.0 * difference)'
fault rough-log-always-believed prior::leaf::tests prior/leaf.rs 'margin.abs() > 0.06' 'margin.abs() > 0.0'
fault normals-lack-a-sign stats::normals::tests kernels/elementary.rs '(length << 31)' '(length << 31 & turn)'

# Sigma, weights and latents.
fault stale-sigma geweke::normal::regression family/noise.rs \
  'working.variance = noise.variance;' \
  'if working.variance.is_nan() { working.variance = noise.variance; }'
fault sigma-ignores-weights geweke::normal::weights_missing family/noise.rs \
  'working.moments(&working.residual, &working.residual)' \
  'working.kernels.moments(&working.residual, &working.residual, None)'
fault old-weights-kept geweke::normal::weights_and_offsets family/noise.rs \
  'self.noise.precisions.as_ref().map(|all| Values::new(all.iter().copied()));' \
  'working.weights.take().or(self.noise.precisions.as_ref().map(|w| Values::new(w.iter().copied())));'
fault zero-weights-counted geweke::normal::weights_and_offsets family/noise.rs \
  'df + counted as f64' 'df + rows as f64'
fault add-back-unweighted enumeration::weights term/hard/backfit.rs \
  'first.sums = rest.with_fit(first.value);' \
  'first.sums = Sums { total: rest.total + f64::from(first.count) * first.value, ..rest };'
fault levelled-leaf-keeps-its-difference enumeration::weights term/hard/backfit.rs \
  'leaf.sums.total -= found;' ''
fault levelling-forgets-the-first-leaf enumeration::weights term/hard/backfit.rs \
  'sums.total += found;' 'sums.total += 0.0 * found;'
fault light-sums-cancel enumeration::weights_that_differ term/hard/backfit.rs \
  'const LIGHT: f64 = 1.0 / 256.0;' 'const LIGHT: f64 = -1.0;'
fault wrong-truncation-side geweke::normal::probit family/probit.rs \
  'f64::from(-signs[row] *' 'f64::from(signs[row] *'
fault latents-ignore-offsets enumeration::probit family/probit.rs \
  '(target[row] + known[row])' '(target[row] + known[0])'

# A learned k, and the moves between terms.
fault wrong-rescaling-exponent geweke::normal::learned_k prior/leaf.rs \
  'factor.powf(-K_DF - 1.0)' 'factor.powf(-K_DF)'
fault rescaling-ignores-weights geweke::normal::learned_k rescaling.rs \
  'working.moments(part, b)' 'working.kernels.moments(part, b, None)'
fault rescaling-drops-jacobian geweke::normal::learned_k rescaling.rs \
  'odds: factor * log_ratio' 'odds: 1.0 * log_ratio'
fault wrong-k-degrees geweke::normal::learned_k prior/leaf.rs \
  'K_DF + count as f64' 'K_DF + count as f64 - 0.5'
fault rescaling-takes-every-term geweke::normal::two_forests term/predictor.rs \
  'other.0 != position' 'other.0 > position'
fault level-traded-backwards geweke::normal::two_forests term/predictor.rs \
  '- loses.precision * loses.mean' '+ loses.precision * loses.mean'

# The sparse prior.
fault no-failed-draws geweke::normal::sparse prior/sparse.rs '+= failures;' '+= 0.0 * failures;'
fault shares-not-divided geweke::normal::sparse prior/sparse.rs \
  'self.shares[variable] / self.sizes[variable]' 'self.shares[variable]'
fault wrong-concentration-prior geweke::normal::sparse prior/sparse.rs '0.5 * theta.ln()' '0.6 * theta.ln()'
fault change-ignores-shares geweke::normal::sparse prior/tree.rs \
  'Some(sparse) => sparse.weight_without(&self.used_up)' 'Some(_) => 1.0'

# Arithmetic.
fault leaves-not-whole fits::running prior/leaf.rs 'to_step(sums.total * inverse' '(sums.total * inverse'
fault no-flush kernels::tests kernels/pass.rs \
  'rows.groups.len() <= RUN_GROUPS &&' 'true &&'
fault second-half-misplaced kernels::tests kernels/masks.rs 'first + middle' 'first'
fault lone-row-skips-levels fits::stored data/point.rs '>> (rank % 8)' '>> (rank % 4)'
fault root-forgets-missing fits::stored forest/roots.rs 'if rule.missing_left() {' 'if false {'
fault root-dropped-above-a-split fits::stored forest/roots.rs 'next).node > 0' 'next).node > 1'
