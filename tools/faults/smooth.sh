# Faults in soft trees and the linear term.

fault soft-width-without-prior geweke::soft::regression term/soft/mod.rs \
  'accepts(odds * ratio, rng)' 'accepts(ratio, rng)'
fault linear-forgets-unseen-directions geweke::linear::more_columns term/linear/mod.rs \
  'self.unseen.len() > self.along.len()' 'false'
