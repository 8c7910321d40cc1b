# Faults in soft trees and the linear term.

fault soft-width-without-prior geweke::soft::regression term/soft/width.rs \
  '(new, log_ratio.exp())' '(new, (0.0 * log_ratio).exp())'
fault widths-not-normalised geweke::soft::regression term/soft/width.rs \
  '- count * weights' '- 0.7 * count * weights'
fault linear-forgets-unseen-directions geweke::linear::more_columns term/linear/mod.rs \
  'self.unseen.len() > self.along.len()' 'false'
fault width-keeps-the-old-leaf-prior geweke::soft::regression term/soft/backfit.rs \
  'self.noise.at(width?)' 'self.noise.at(width.map(|_| self.width)?)'
fault stale-shares-after-an-edit geweke::soft::regression term/soft/backfit.rs \
  'if changed ||' 'if changed && false ||'
fault shared-sums-lose-their-factor kernels::gates_tests kernels/program.rs \
  '&& *first == common' '&& (*first == common || *count == 1)'
fault small-evidence-is-not-halved prior::leaf::tests prior/leaf.rs \
  'product.shrink.ln() / 2.0' 'product.shrink.ln()'
