#!/bin/sh
# Stops the install, with what to do, unless a recent enough Rust is at hand.
PATH="$PATH:$HOME/.cargo/bin"
needed=$(sed -n 's/^rust-version = "1\.\([0-9]*\)"/\1/p' src/rust/Cargo.toml)

fail() {
  echo "rustbart needs cargo and rustc 1.$needed or later, but $1." >&2
  echo "Install Rust from https://rustup.rs (or run 'rustup update'), then try again." >&2
  exit 1
}

cargo --version 2>/dev/null || fail "cargo was not found"
version=$(rustc --version 2>/dev/null) || fail "rustc was not found"
echo "$version"
[ "$(echo "$version" | cut -d. -f2)" -ge "$needed" ] || fail "this is $version"
