# Sourced by the other scripts, from the package's folder. What it installs goes in .env/.

PATH=$(sh tools/check-rust.sh)
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/.env/target}"

# Makes sure that the R on the PATH has the named packages, if need be by changing the PATH.
need_r() {
  if ! command -v Rscript >/dev/null && ! command -v micromamba >/dev/null && [ "$(id -u)" = 0 ] &&
    command -v apt-get >/dev/null; then
    apt-get update
    apt-get install -y r-base-dev r-recommended r-cran-posterior pandoc
  fi
  if command -v Rscript >/dev/null; then
    mkdir -p .env/library
    if R_LIBS="$PWD/.env/library${R_LIBS:+:$R_LIBS}" Rscript tools/install-packages.R "$@"; then
      export R_LIBS="$PWD/.env/library${R_LIBS:+:$R_LIBS}"
      return
    fi
  fi
  if ! command -v micromamba >/dev/null; then
    echo "This needs R 4.2 or later with these packages: $*" >&2
    echo "Install them, or install micromamba and run this again." >&2
    exit 1
  fi
  if ! cmp -s tools/environment.yml .env/conda/environment.yml; then
    echo "Setting up R from conda-forge in .env/conda"
    micromamba create --yes --quiet --prefix "$PWD/.env/conda" --file tools/environment.yml
    cp tools/environment.yml .env/conda/
  fi
  export PATH="$PWD/.env/conda/bin:$PATH"
}
