name: check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  package:
    name: ${{ matrix.os }}, R ${{ matrix.r }}, Rust ${{ matrix.rust }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, r: release, rust: stable }
          - { os: ubuntu-latest, r: devel, rust: stable }
          # The oldest Rust that src/rust/Cargo.toml allows.
          - { os: ubuntu-latest, r: oldrel-1, rust: "1.100" }
          - { os: macos-latest, r: release, rust: stable }
          # Rtools links with MinGW, and Rust's default target on Windows is MSVC.
          - { os: windows-latest, r: release, rust: stable, target: x86_64-pc-windows-gnu }
    env:
      GITHUB_PAT: ${{ secrets.GITHUB_TOKEN }}
    steps:
      - uses: actions/checkout@v6
      - uses: dtolnay/rust-toolchain@master
        with:
          toolchain: ${{ matrix.rust }}
          targets: ${{ matrix.target }}
      - uses: r-lib/actions/setup-pandoc@v2
      - uses: r-lib/actions/setup-r@v2
        with:
          r-version: ${{ matrix.r }}
          use-public-rspm: true
      - uses: r-lib/actions/setup-r-dependencies@v2
        with:
          extra-packages: any::rcmdcheck
      - uses: r-lib/actions/check-r-package@v2
        with:
          upload-snapshots: true

  core:
    name: Rust core, ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        # The vector kernels differ between x86-64 and Arm.
        os: [ubuntu-latest, macos-latest]
    defaults:
      run:
        working-directory: src/rust
    steps:
      - uses: actions/checkout@v6
      - uses: dtolnay/rust-toolchain@stable
      - run: cargo test --package rustbart-core --locked
