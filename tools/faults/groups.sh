# Faults in group effects, and in their trades with other terms.

# The covariance and the effects.
fault groups-evidence-lacks-determinant groups::nested_intercepts term/groups/normal.rs \
  'exponent / 2.0 - determinants.value()' 'exponent / 2.0 - 0.8 * determinants.value()'
fault groups-flat-partial-correlations groups::correlated term/groups/covariance.rs \
  '(after.count() - 1) as f64 / 2.0' '0.0 * after.count() as f64'
fault groups-rescaling-lacks-jacobian groups::correlated term/groups/covariance.rs \
  'factor * (1.0 + old * old) / (1.0 + new * new)' '(1.0 + old * old) / (1.0 + new * new)'
fault groups-proposal-density-ignored groups::intercepts_and_slopes term/groups/exponential.rs \
  '(dot(at, at) / PROPOSAL_DF).ln_1p()' '(0.0 * dot(at, at))'

# The trades.
fault groups-node-counts-one-group groups::nested_intercepts term/groups/forests.rs \
  'precision * count as f64' 'precision * 1.0'
fault groups-nested-noise-halved groups::nested_slopes term/groups/nested.rs \
  'precision(k).sqrt()' '(0.5 * precision(k).sqrt())'
fault groups-line-ignores-effects groups::beside_soft term/groups/lines.rs \
  'score + pull * effects[k]' 'score'
fault groups-stairs-ignore-leaves groups::correlated term/hard/trades.rs \
  '-total / squares' '0.0 * total'
fault groups-trade-ignores-order groups::beside_monotone term/hard/trades.rs \
  '!order.allows(tree, &structure.subsets)' 'order.allows(tree, &structure.subsets) && false'
