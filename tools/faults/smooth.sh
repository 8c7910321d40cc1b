# Faults in soft trees and the linear term.

fault soft-width-without-prior geweke::soft::regression term/soft/width.rs \
  '(new, log_ratio.exp())' '(new, (0.0 * log_ratio).exp())'
fault widths-not-normalised geweke::soft::regression term/soft/width.rs \
  '- count * weights' '- 0.7 * count * weights'
fault linear-forgets-unseen-directions geweke::linear::more_columns term/linear/mod.rs \
  'self.unseen.len() > self.along.len()' 'false'
fault width-keeps-the-old-leaf-prior geweke::soft::regression term/soft/backfit.rs \
  'self.noise.at(width?)' 'self.noise.at(width.map(|_| self.width)?)'
