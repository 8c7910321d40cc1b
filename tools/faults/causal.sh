# Faults in the product of a term and a multiplier, and in monotone trees.

# The product.
fault product-weights-not-squared geweke::product term/product/mod.rs \
  '*weight = z * z' '*weight = z.abs()'
fault product-ignores-weights geweke::product::two_forests_in_weighted term/product/mod.rs \
  '*weight *= own' '*weight *= own.min(1.0)'

# Monotone trees.
fault order-ignores-other-columns monotone::three_cuts term/hard/monotone/order.rs \
  '.filter(|&j| j != column)' '.filter(|_| false)'
fault order-ignores-missing-values monotone::opposite term/hard/monotone/order.rs \
  'rule.missing_left() == left' 'rule.missing_left() == left && false'
fault order-counts-absent-levels monotone::subsets term/hard/monotone/order.rs \
  '(8 * byte + 7).saturating_sub(count)' '0'
fault cuts-miscounted geweke::monotone::one_column term/hard/monotone/mod.rs \
  'self.monotone.cuts[column] += 1' 'self.monotone.cuts[column] += 2'
