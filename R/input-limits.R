# The limits on input, which ?bart states, and the check of memory.

limits <- list(
  rows = 1e8,
  columns = 1e6,
  cuts = 1e4,
  levels = 1e5,
  trees = 1e5,
  draws = 1e6,
  sweeps = 1e8,
  chains = 1000,
  threads = 1024,
  settings = 1e4,
  # The size above which yhat.train and yhat.test are left out by default.
  fit_bytes = 1e9
)

check_size <- function(rows, columns, name) {
  if (rows > limits$rows || columns > limits$columns) {
    abort(
      "{.arg {name}} has {format_count(rows)} rows and {format_count(columns)} columns.",
      i = "The limits are {format_count(limits$rows)} and {format_count(limits$columns)}."
    )
  }
  check_memory(8 * rows * columns, "As a dense matrix, {.arg {name}}", "Use fewer rows or columns.")
}

# `subject` and `advice` are templates, filled in from the caller's variables.
check_memory <- function(bytes, subject, advice, .envir = parent.frame()) {
  if (bytes > mem.maxVSize() * 2^20 || !rust_can_allocate(bytes)) {
    needs <- paste(
      subject,
      "needs about",
      format_bytes(bytes),
      "of memory, more than is available."
    )
    abort(needs, i = advice, .envir = .envir)
  }
}
