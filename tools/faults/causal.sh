# Faults in the product of a term and a multiplier, and in monotone trees.

# The product.
fault product-weights-not-squared geweke::product::two_forests_in_probit term/product/mod.rs \
  '*weight = z * z' '*weight = z.abs()'

# Monotone trees.
fault order-ignores-other-columns monotone::three_cuts term/hard/monotone/order.rs \
  '.filter(|&j| j != column)' '.filter(|_| false)'
fault leaves-ignore-upper-bounds geweke::monotone::one_column prior/leaf.rs \
  'truncated_normal::between(low, high, rng)' 'truncated_normal::between(low, high + 1.0, rng)'
fault bounds-from-levelled-leaves geweke::monotone::one_column term/hard/monotone/mod.rs \
  'std::mem::swap(values, before);' 'values.copy_from(tree, |node| node.value);'
