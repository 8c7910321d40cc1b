#!/bin/sh
# Packs the crates in Cargo.lock for an offline install, and lists their authors and licences.
# Run it after any change to the dependencies.
set -eu
cd "$(dirname "$0")/../src/rust"
cargo vendor --locked --quiet vendor >/dev/null

# Tests, examples and benchmarks are never built, and would triple the archive.
rm -rf vendor/*/tests vendor/*/examples vendor/*/benches vendor/*/.github vendor/*/Cargo.lock
sed -i 's/"files":{[^}]*}/"files":{}/' vendor/*/.cargo-checksum.json

# The lock also names crates for features that are off. Cargo reads only their manifests.
built=$(cargo tree --locked --workspace --target all --prefix none --format '{p}' | cut -d ' ' -f 1,2)
package() { sed -n "s/^$2 = \"\(.*\)\"/\1/p" "$1/Cargo.toml" | head -n 1; }
crates=
for crate in vendor/*; do
  if echo "$built" | grep -Fqx "$(package "$crate" name) v$(package "$crate" version)"; then
    crates="$crates $crate"
  else
    find "$crate" -mindepth 1 ! -name Cargo.toml ! -name .cargo-checksum.json -delete
  fi
done

# extendr's licence lies at the top of its repository, and is in none of its crates.
for crate in vendor/extendr-*; do
  cp ../../tools/licences/extendr "$crate/LICENSE"
done
for crate in $crates; do
  if ! ls "$crate" | grep -Eqi 'licen[cs]e|copying'; then
    echo "$crate has no licence text. Add it to tools/licences, and copy it in above." >&2
    exit 1
  fi
done
tar --sort=name --mtime=2020-01-01 --owner=0 --group=0 --numeric-owner -c vendor | xz -9 >vendor.tar.xz

field() { tr -d '\n' <"$1/Cargo.toml" | sed -n "s/$2/\1/p" | tr -d '"' | tr -s ' ' | sed 's/^ //; s/,$//'; }
{
  echo "rustbart bundles these Rust crates, in src/rust/vendor.tar.xz with their licence texts."
  for crate in $crates; do
    name=$(package "$crate" name)
    authors=$(field "$crate" '.*authors = \[\([^]]*\)\].*')
    printf '\n%s %s\n' "$name" "$(package "$crate" version)"
    echo "  Authors: ${authors:-the $name contributors}"
    echo "  Licence: $(field "$crate" '.*license = "\([^"]*\)".*')"
    echo "  Source: $(field "$crate" '.*repository = "\([^"]*\)".*')"
  done
} >../../inst/AUTHORS
rm -rf vendor
