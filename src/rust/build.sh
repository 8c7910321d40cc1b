#!/bin/sh
# Builds librustbart.a into the package's src folder, offline, from the vendored crates.
# The argument, if any, is a target triple. Set CARGO_TARGET_DIR to keep the build for next time.
set -e
PATH=$(sh ../tools/check-rust.sh)
# cargo obeys CARGO_BUILD_TARGET, and then writes the archive one folder further down.
target="${1:-$CARGO_BUILD_TARGET}"
target_dir="${CARGO_TARGET_DIR:-rust/target}"

tar -xJf rust/vendor.tar.xz -C rust
# A private CARGO_HOME keeps cargo from writing to the user's own.
CARGO_HOME="$(pwd)/.cargo" cargo build --lib --release --offline --locked -j 2 \
  --manifest-path rust/Cargo.toml --target-dir "$target_dir" ${target:+--target "$target"} \
  --config 'source.crates-io.replace-with="vendored"' \
  --config 'source.vendored.directory="rust/vendor"'
cp "$target_dir/$target/release/librustbart.a" .
rm -rf .cargo rust/vendor rust/target
