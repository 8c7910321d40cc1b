#!/usr/bin/env bash
# Plants faults in a copy of the sampler, one at a time, and checks that its tests catch each.
#
# Usage: tools/plant-faults.sh [fault ...]    (all faults by default)
#
# A fault is a replacement of text that occurs once in a file. When that code changes, the script
# reports the fault as out of date, and its entry below needs the new text.
set -euo pipefail

source_dir=$(cd "$(dirname "$0")/../src/rust" && pwd)
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$source_dir/target}/planted
cp -R "$source_dir"/{Cargo.toml,Cargo.lock,core,src} "$copy"
cd "$copy"

wanted=" $* "
tried=0
status=0

# fault NAME TEST FILE OLD NEW: with OLD replaced by NEW in FILE, a test matching TEST must fail.
fault() {
  local name=$1 test=$2 file=core/src/$3 old=$4 new=$5 text verdict
  [[ $wanted == "  " || $wanted == *" $name "* ]] || return 0
  tried=$((tried + 1))
  text=$(<"$file")
  if [[ $text != *"$old"* || $text == *"$old"*"$old"* ]]; then
    verdict="OUT OF DATE: its text is not in $file exactly once"
  else
    printf '%s\n' "${text%%"$old"*}$new${text#*"$old"}" >"$file"
    if ! cargo test -p rustbart-core --no-run >log 2>&1; then
      verdict="DOES NOT BUILD: $(grep -m 1 '^error' log)"
    elif cargo test -p rustbart-core -- "$test" >log 2>&1; then
      verdict="MISSED by $test"
    else
      verdict="caught by $test: $(sed -n '/panicked at/{n;p;q;}' log | cut -c 1-120)"
    fi
    cp "$source_dir/$file" "$file"
  fi
  echo "$name: $verdict"
  [[ $verdict == caught* ]] || status=1
}

# The moves.
fault no-proposal-ratio enumeration::unequal sampler/moves.rs \
  '(if leaves == 1 { self.grow } else { leaves as f64 }) / twigs as f64' '1.0'
fault twigs-miscounted enumeration::unequal sampler/grow.rs \
  'usize::from(leaf != 0 && tree.is_twig(tree[leaf].parent()))' '0'
fault no-change-prior-ratio enumeration::unequal sampler/change.rs \
  'odds *= new / old;' 'odds *= f64::from(new > 0.0);'
fault change-ignores-exhausted-leaves enumeration::one_column sampler/change.rs \
  'prior.may_run_out(tree[split].depth() + 1)' 'false'
fault lopsided-shift enumeration::one_column sampler/shift.rs \
  'nudge as u32 % 2' 'u32::from(rng.random_bool(0.55))'

# The tree prior.
fault exhausted-leaves-may-split enumeration::unequal model/tree_prior.rs \
  'if can_split { 1.0 - self.at_depth(depth) } else { 1.0 }' '1.0 - self.at_depth(depth)'
fault used-up-columns-counted enumeration::unequal model/tree_prior.rs \
  '(self.usable.len() - self.used_up.len()) as f64' 'self.usable.len() as f64'
fault cuts-ignore-missingness enumeration::missing model/tree_prior.rs \
  'if room.missingness { 1.0 - MISSINGNESS_SHARE } else { 1.0 }' '1.0'
fault missingness-share-ignores-cuts enumeration::missing model/tree_prior.rs \
  'if room.cuts() == 0 {' 'if false {'
fault lopsided-subset-shift enumeration::subsets sampler/shift.rs \
  '^= 1 << (level % 8)' '|= 1 << (level % 8)'

# Sigma, weights and latents.
fault stale-sigma geweke::regression sampler/mod.rs \
  'self.context.leaf_model = self.leaf_prior.given(self.response.variance());' \
  'if self.sweeps == 0 { self.context.leaf_model = self.leaf_prior.given(self.response.variance()); }'
fault sigma-one-sweep-late geweke::regression sampler/mod.rs \
  'self.context.leaf_model = self.leaf_prior.given(self.response.variance());' \
  'thread_local!(static LAST: std::cell::Cell<f64> = 0.0.into());
   let (now, last) = (self.response.variance(), LAST.replace(self.response.variance()));
   self.context.leaf_model = self.leaf_prior.given(if self.sweeps == 0 { now } else { last });'
fault sigma-ignores-weights geweke::weights model/gaussian.rs \
  'working.measure()' 'working.kernels.moments(&working.residual, &working.residual, None)'
fault grow-adds-back-unweighted enumeration::weights sampler/grow.rs \
  'children[0].weight * tree[leaf]' 'children[0].count as f64 * tree[leaf]'
fault change-adds-back-unweighted enumeration::weights sampler/change.rs \
  'residuals.shared_weight(new.mask, old.mask)' \
  'residuals.working.kernels.count_both(&residuals.masks, new.mask, old.mask) as f64'
fault wrong-truncation-side geweke::probit model/probit.rs \
  'f64::from(-signs[row] *' 'f64::from(signs[row] *'
fault latents-ignore-offsets enumeration::probit model/probit.rs \
  '(target[row] + known[row])' '(target[row] + known[0])'

# A learned k.
fault wrong-rescaling-exponent geweke::learned_k model/leaf_prior.rs \
  'factor.powf(-K_DF - 1.0)' 'factor.powf(-K_DF)'
fault rescaling-ignores-weights geweke::learned_k model/response.rs \
  'kernels.moments(a, b, *weights)' 'kernels.moments(a, b, None)'
fault rescaling-drops-jacobian geweke::learned_k model/probit.rs \
  'odds: factor * (log_ratio' 'odds: 1.0 * (log_ratio'
fault wrong-k-degrees geweke::learned_k model/leaf_prior.rs \
  'K_DF + count as f64' 'K_DF + count as f64 - 0.5'

# The sparse prior.
fault no-failed-draws geweke::sparse model/sparse.rs '+= failures;' '+= 0.0 * failures;'
fault shares-not-divided geweke::sparse model/sparse.rs \
  'self.shares[variable] / self.sizes[variable]' 'self.shares[variable]'
fault wrong-concentration-prior geweke::sparse model/sparse.rs '0.5 * theta.ln()' '0.6 * theta.ln()'
fault change-ignores-shares geweke::sparse model/tree_prior.rs \
  'Some(sparse) => sparse.weight_without(&self.used_up)' 'Some(_) => 1.0'

# Arithmetic.
fault leaves-not-whole fits::running model/leaf_prior.rs 'to_step(sum * inverse' '(sum * inverse'
fault no-flush kernels::tests kernels/pass.rs \
  'const RUN_WORDS: usize = 16;' 'const RUN_WORDS: usize = 1 << 14;'

if ((tried < $#)); then
  echo "Not every name is a fault:$wanted" >&2
  exit 2
fi
exit "$status"
