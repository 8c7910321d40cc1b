#!/bin/sh
# Prints a PATH on which Rust is recent enough to build the package, or stops with what to do.
rust="$(dirname "$0")/../src/rust"
needed=$(sed -n 's/^rust-version = "1\.\([0-9]*\)"/\1/p' "$rust/Cargo.toml")

# tar on macOS reads xz by itself, so the test is to try.
if ! tar -tJf "$rust/vendor.tar.xz" >/dev/null 2>&1; then
  echo "rustbart needs xz to unpack its Rust crates, and tar could not read them." >&2
  echo "Install xz (on Debian and Ubuntu, xz-utils), then try again." >&2
  exit 1
fi

# Succeeds if the program is recent enough, and leaves its version in $version.
is_recent() {
  version=$("$1" --version 2>/dev/null) || version="no $1"
  minor=$(echo "$version" | sed -n 's/^[^ ]* 1\.\([0-9]*\).*/\1/p')
  [ "${minor:-0}" -ge "$needed" ]
}

# R's HOME on Windows is the Documents folder, but rustup installs under the profile.
profile=${USERPROFILE:+$(cygpath "$USERPROFILE" 2>/dev/null)}
given=$PATH
found=
for folder in "" "${CARGO_HOME:+$CARGO_HOME/bin}" "$HOME/.cargo/bin" "${profile:+$profile/.cargo/bin}"; do
  PATH="${folder:+$folder:}$given"
  if is_recent cargo && cargo=$version && is_recent "${RUSTC:-rustc}"; then
    echo "Using $cargo and $version" >&2
    echo "$PATH"
    exit 0
  fi
  case $found in "" | "no "*) found=$version ;; esac
done

echo "rustbart needs cargo and rustc 1.$needed or later, but found $found." >&2
echo "Install Rust from https://rustup.rs (or run 'rustup update'), then try again." >&2
exit 1
