# The settings that cross-validation compares.

tunable <- c("sigest", "sigdf", "sigquant", "k", "power", "base", "binaryOffset", "ntree", "sparse")

default_grid <- function(family) {
  authors <- expand.grid(
    noise = 1:3,
    k = c(1, 2, 3, 5),
    ntree = c(50, 200),
    power = 2,
    sparse = FALSE
  )
  added <- data.frame(
    noise = 1,
    k = rep(1:3, each = 3),
    ntree = 200,
    power = c(2, 1, 1),
    sparse = c(TRUE, FALSE, TRUE)
  )
  grid <- rbind(authors, added)
  noise <- data.frame(sigdf = c(3, 3, 10), sigquant = c(0.9, 0.99, 0.75))[grid$noise, ]
  if ("sigdf" %in% find_family(family)$settings) cbind(noise, grid[-1]) else grid[-1]
}

# `given` holds the settings that the user fixed, and the family.
check_grid <- function(grid, given) {
  if (is.null(grid)) {
    grid <- default_grid(given$family)
    grid <- grid[setdiff(names(grid), names(given))]
    grid <- if (ncol(grid) > 0) unique(grid) else grid[1, ]
  } else if (
    !is.list(grid) ||
      length(grid) == 0 ||
      any(lengths(grid) == 0) ||
      !all(nzchar(names(grid) %||% ""))
  ) {
    abort("{.arg grid} must be a data frame or a named list with at least one setting.")
  } else if (!is.data.frame(grid)) {
    check_count(prod(lengths(grid)), max = limits$settings, name = "the size of grid")
    grid <- expand.grid(grid, stringsAsFactors = FALSE)
  }
  for (name in setdiff(names(grid), tunable)) {
    abort("{.arg grid} cannot vary {.var {name}}.", i = "It can vary {.or {.arg {tunable}}}.")
  }
  for (name in names(grid)[duplicated(names(grid))]) {
    abort("{.arg grid} names {.arg {name}} more than once.")
  }
  for (name in intersect(names(grid), names(given))) {
    abort("{.arg {name}} is both in {.arg grid} and an argument.")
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

# Ranking settings takes fewer draws than the final fit does.
shorten_run <- function(settings) {
  run <- check_run(250, settings$nskip, 1, settings$nchain)
  replace(settings, names(run), run)
}
