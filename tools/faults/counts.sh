# Faults in the exponential likelihood's trees, the families that use it, and the variance forest.

# The trees.
fault no-cubic-remainder counts::poisson_with_one prior/exponential.rs \
  '* inverse - remainder;' '* inverse - 0.0 * remainder;'
fault wide-tree-left-in counts::poisson_with_one term/hard/rates.rs \
  '(sign < 0.0).then_some(tree)' 'None'
fault rescaling-step-taken-as-fixed rescaling::tests rescaling.rs \
  '(likelihood + back - there)' '(likelihood + 0.0 * (back - there))'

# The families.
fault wrong-prior-on-size counts::negative family/negbin.rs \
  '-0.5 * size.ln()' '-0.6 * size.ln()'
fault wrong-prior-on-baseline hazards::proportional family/ph.rs \
  'bins * self.shape * sums.ln()' '0.8 * bins * self.shape * sums.ln()'
fault level-trade-too-free variance::weighted family/variance.rs \
  'if accepts(odds, rng)' 'if accepts(odds.sqrt(), rng)'
