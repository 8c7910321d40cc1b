#!/usr/bin/env bash
# Plants faults in a copy of the sampler, one at a time, and checks that its tests catch each.
#
# Usage: tools/plant-faults.sh [fault ...]    (all faults by default)
#
# A fault is a replacement of text that occurs once in a file. When that code changes, the script
# reports the fault as out of date, and its entry in tools/faults/ needs the new text.
set -euo pipefail

source_dir=$(cd "$(dirname "$0")/../src/rust" && pwd)
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$source_dir/target}/planted
# With the copy in one place, cargo can build on its last run.
copy=$CARGO_TARGET_DIR/copy
rm -rf "$copy"
mkdir -p "$copy"
cp -R "$source_dir"/{Cargo.toml,Cargo.lock,core,src} "$copy"
cd "$copy"

wanted=" $* "
tried=0
status=0

# fault NAME TEST FILE OLD NEW: with OLD replaced by NEW in FILE, a test matching TEST must fail.
fault() {
  local name=$1 test=$2 file=core/src/$3 old=$4 new=$5 text suite verdict
  [[ $wanted == "  " || $wanted == *" $name "* ]] || return 0
  tried=$((tried + 1))
  text=$(<"$file")
  if [[ $text != *"$old"* || $text == *"$old"*"$old"* ]]; then
    verdict="OUT OF DATE: its text is not in $file exactly once"
  else
    printf '%s\n' "${text%%"$old"*}$new${text#*"$old"}" >"$file"
    [[ $test == *tests* ]] && suite=(--lib) || suite=(--test exactness)
    if ! cargo test -p rustbart-core "${suite[@]}" --no-run >log 2>&1; then
      verdict="DOES NOT BUILD: $(grep -m 1 '^error' log)"
    elif cargo test -p rustbart-core "${suite[@]}" -- "$test" >log 2>&1; then
      verdict="MISSED by $test"
    else
      verdict="caught by $test: $(sed -n '/panicked at/{n;p;q;}' log | cut -c 1-120)"
    fi
    cp "$source_dir/$file" "$file"
  fi
  echo "$name: $verdict"
  [[ $verdict == caught* ]] || status=1
}

for faults in "$source_dir"/../../tools/faults/*.sh; do
  . "$faults"
done

if ((tried < $#)); then
  echo "Not every name is a fault:$wanted" >&2
  exit 2
fi
exit "$status"
