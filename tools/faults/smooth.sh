# Faults in soft trees and the linear term.

fault soft-jumps-taken-as-independent geweke::soft::regression term/soft/regression.rs \
  'self.factor[entry(split + 1, 0)] += shared;' ''
fault soft-width-without-prior geweke::soft::regression term/soft/mod.rs \
  'accepts(odds * ratio, rng)' 'accepts(ratio, rng)'
fault linear-forgets-unseen-directions geweke::linear::more_columns term/linear/mod.rs \
  'self.unseen.len() > self.along.len()' 'false'
