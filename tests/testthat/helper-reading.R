# Rows with every kind of predictor, missing values in `gap` and `soil`, and an exposure `time`.
mixed_rows <- function(n = 120) {
  set.seed(2)
  rows <- data.frame(
    a = runif(n, 1, 3),
    soil = factor(sample(c("clay", "loam", "sand", NA), n, TRUE)),
    b = runif(n),
    gap = replace(rnorm(n), sample(n, n / 4), NA),
    site = sample(letters[1:14], n, TRUE),
    grade = ordered(sample(3, n, TRUE), labels = c("low", "mid", "high")),
    wet = runif(n) > 0.5,
    day = as.Date("2020-01-01") + sample(300, n, TRUE),
    time = runif(n, 1, 2)
  )
  signal <- 3 * rows$a * rows$b + 2 * (rows$soil %in% "loam") + 2 * is.na(rows$gap)
  rows$y <- signal + 2 * (rows$site < "g") + as.integer(rows$grade) + 2 * rows$wet + rnorm(n)
  rows
}

# The draws at `rows` with the values in the list `setting` written into them.
draws_with <- function(fit, rows, setting, ...) {
  for (name in names(setting)) {
    rows[[name]] <- rep(setting[[name]], nrow(rows))
  }
  predict(fit, rows, draws = TRUE, ...)
}

# A draws by combinations matrix of averages over `rows`, found by expanding them.
brute_force <- function(fit, rows, at, ...) {
  settings <- expand.grid(at, stringsAsFactors = FALSE)
  average <- function(i) rowMeans(draws_with(fit, rows, settings[i, , drop = FALSE], ...))
  vapply(seq_len(nrow(settings)), average, numeric(length(fit$chain)))
}

expect_exact <- function(dependence, fit, rows, ...) {
  for (j in seq_along(dependence$fd)) {
    at <- setNames(dependence$levs[j], dependence$xlbs[[j]])
    testthat::expect_equal(dependence$fd[[j]], brute_force(fit, rows, at, type = "link", ...))
  }
}

# The draws behind a table, as a plain matrix.
table_draws <- function(table) {
  draws <- posterior::as_draws(table)
  matrix(draws, ncol = posterior::nvariables(draws))
}

# Draws on a device that is closed when the calling test ends.
local_null_device <- function(frame = parent.frame()) {
  grDevices::pdf(NULL)
  do.call(on.exit, list(quote(grDevices::dev.off()), add = TRUE), envir = frame)
}

# Snapshots draw fixed numbers, so that they change with the drawing and not with the sampler.
expect_drawing <- function(title, draw) {
  testthat::skip_if_not_installed("vdiffr")
  vdiffr::expect_doppelganger(title, draw)
}

# Evenly spread draws about each of `centres`.
fixed_draws <- function(centres, spread = 0.2, count = 40) {
  outer(spread * qnorm(ppoints(count)), centres, `+`)
}
