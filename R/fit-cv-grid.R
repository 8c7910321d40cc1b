# The settings that cross-validation compares.

tunable <- c(
  c("sigest", "sigdf", "sigquant", "k", "power", "base", "binaryOffset", "ntree", "sparse"),
  c("smooth", "linear")
)

# Kinds of model differ by far more than nearby priors do, and what is learned needs no search. The
# first row is bart()'s default for regression. Soft trees take the k that hard ones would. Learning
# it suits the smoothest functions, but does a little worse on most real tables.
default_grid <- function(given) {
  grid <- data.frame(
    smooth = c(FALSE, FALSE, FALSE, FALSE, TRUE),
    linear = c(FALSE, FALSE, TRUE, TRUE, TRUE),
    k = c(2, 3, 2, NA, find_family(given$family)$defaults$k),
    power = c(2, 2, 0.7, NA, NA),
    base = c(0.95, 0.95, 0.95, NA, NA),
    sparse = c(FALSE, FALSE, TRUE, TRUE, TRUE)
  )
  allowed <- if ("smooth" %in% find_family(given$family)$settings && !length(given[["monotone"]])) {
    if (is.null(given[["smooth"]])) c(FALSE, TRUE) else check_flag(given$smooth, name = "smooth")
  } else {
    FALSE
  }
  grid[grid$smooth %in% allowed, ]
}

authors_grid <- function() {
  grid <- expand.grid(noise = 1:3, k = c(1, 2, 3, 5), ntree = c(50, 200))
  cbind(data.frame(sigdf = c(3, 3, 10), sigquant = c(0.9, 0.99, 0.75))[grid$noise, ], grid[-1])
}

# `given` holds the settings that the user fixed, and the family.
check_grid <- function(grid, given) {
  if (is.null(grid) || identical(grid, "authors")) {
    grid <- if (is.null(grid)) default_grid(given) else authors_grid()
    unused <- setdiff(optional_settings, find_family(given$family)$settings)
    grid <- grid[setdiff(names(grid), c(names(given), unused))]
    grid <- if (ncol(grid) > 0) unique(grid) else grid[1, ]
  } else if (
    !is.list(grid) ||
      length(grid) == 0 ||
      any(lengths(grid) == 0) ||
      !all(nzchar(names(grid) %||% ""))
  ) {
    abort("{.arg grid} must be {.val authors}, or a data frame or named list of settings.")
  } else if (!is.data.frame(grid)) {
    check_count(prod(lengths(grid)), max = limits$settings, name = "the size of grid")
    grid <- expand.grid(grid, stringsAsFactors = FALSE)
  }
  name <- setdiff(names(grid), tunable)
  if (length(name) > 0) {
    abort("{.arg grid} cannot vary {.var {name}}.", i = "It can vary {.or {.arg {tunable}}}.")
  }
  name <- names(grid)[duplicated(names(grid))]
  if (length(name) > 0) {
    abort("{.arg grid} names {.arg {name}} more than once.")
  }
  name <- intersect(names(grid), names(given))
  if (length(name) > 0) {
    abort("{.arg {name}} {?is/are} both in {.arg grid} and an argument.")
  }
  new_frame(
    lapply(grid, identity),
    check_count(nrow(grid), max = limits$settings, name = "the size of grid")
  )
}

# The checked settings of each row of `grid`.
grid_settings <- function(grid, given) {
  lapply(seq_len(nrow(grid)), function(row) {
    check_settings(merge_settings(c(given, as.list(grid[row, , drop = FALSE]))))
  })
}

# Kinds of model settle at different speeds, so the default grid gets this burn-in in the folds.
kinds_burn_in <- 1000

# Ranking settings takes fewer draws than the final fit does, and by default fewer chains.
shorten_run <- function(settings, given, nskip = NULL) {
  chains <- if (is.null(given[["nchain"]])) 2 else settings$nchain
  run <- check_run(250, settings$nskip %||% nskip, 1, chains)
  replace(settings, names(run), run)
}

# Chains settle on different forests, so pooling more of them gains as much as mixing the best
# models would, and leaves one model to read. On large tables each chain takes minutes.
refit_settings <- function(given, rows) {
  if (is.null(given[["nchain"]]) && is.null(given[["ndpost"]]) && rows <= 20000) list(nchain = 12)
}
