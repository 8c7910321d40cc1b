count_rows <- function(n = 200, level = 1, size = Inf) {
  set.seed(2)
  rows <- data.frame(x = runif(n), z = runif(n), years = runif(n, 0.5, 4))
  rows$mean <- level * rows$years * exp(2 * (rows$x > 0.5))
  rows$y <- if (is.finite(size)) rnbinom(n, size = size, mu = rows$mean) else rpois(n, rows$mean)
  rows
}

exposed <- y ~ x + z + offset(log(years))

test_that("auto takes counts with a log offset, however that is given", {
  rows <- count_rows(30)
  chosen <- function(...) bart(..., ntree = 2, ndpost = 4, nskip = 2)$family
  expect_message(expect_equal(chosen(exposed, rows), "negbin"), "negative binomial")
  suppressMessages({
    expect_equal(bart(y ~ x, rows, offset = log(years), ndpost = 4)$family, "negbin")
    expect_equal(chosen(rows["x"], rows$y, offset = log(rows$years) - log(12)), "negbin")
    expect_equal(chosen(pmin(y, 1) ~ x + offset(log(years)), rows), "negbin")
  })
  expect_message(chosen(y ~ x + offset(log10(years)), rows), "negbin.*gaussian")
  expect_no_message(expect_equal(chosen(sqrt(y) ~ x + offset(log(years)), rows), "gaussian"))
  expect_equal(chosen(exposed, rows, family = poisson), "poisson")
})

test_that("what is not a count is refused, with the response and the row", {
  rows <- count_rows(30)
  fit <- function(y, ...) short_fit(claims ~ x, cbind(rows, claims = y), family = "poisson", ...)
  expect_refused(fit(replace(rows$y, 4, -1)), "`claims` must be counts, but row 4 is -1")
  expect_refused(fit(replace(rows$y, 7, 0.5)), "row 7 is 0.5")
  expect_refused(fit(replace(rows$y, 2, Inf)), "row 2 is Inf")
  expect_refused(short_fit(exposed, transform(rows, y = replace(y, 2:3, c(NA, -9)))), "row 3 is -9")
  expect_refused(fit(0), "`claims` has no events")
  expect_refused(fit(factor(rows$y)), "must be counts")
  expect_refused(short_fit(y ~ x + offset(365 * years), rows, family = "negbin"), "log of the")
  expect_equal(fit(rows$y / 49 * 49)$y, rows$y)
})

test_that("densities and quantiles are R's own, for small and large counts", {
  for (family in c("poisson", "negbin")) {
    for (level in c(0.05, 4, 3000, 1e6)) {
      rows <- count_rows(40, level, if (family == "negbin") 3 else Inf)
      fit <- short_fit(exposed, rows, family = family, ndpost = 30)
      mu <- exp(fit$yhat.train)
      size <- if (family == "negbin") fit$parameters[, "size"] else Inf
      density <- ask_draws(fit, list(quantity = "log_density"), 1:30)
      expect_equal(c(density), c(dnbinom(rows$y[col(mu)], size, mu = mu, log = TRUE)))
      probs <- c(0.001, 0.3, 0.975)
      found <- predict(fit, type = "quantile", probs = probs)
      below <- function(q) colMeans(matrix(pnbinom(q[col(mu)], size, mu = mu), 30))
      expect_true(all(found == round(found)))
      expect_true(all(t(apply(found, 2, below)) >= probs - 1e-8))
      expect_true(all(t(apply(found - 1, 2, below)) < probs + 1e-8))
    }
  }
})

test_that("counts near a million beside a stretch of zeros fit, even with one tree", {
  rows <- count_rows(200, 1e6)
  rows$x <- round(rows$x)
  rows$y <- ifelse(rows$x == 0, 0, rpois(200, 1e6 * rows$years))
  for (ntree in c(1, 50)) {
    for (family in c("poisson", "negbin")) {
      rates <- fitted(short_fit(exposed, rows, family = family, ntree = ntree, nskip = 400)) /
        rows$years
      expect_lt(max(abs(rates[rows$x == 1] / 1e6 - 1)), 0.01)
      expect_lt(max(rates[rows$x == 0]), 0.2)
    }
  }
})

test_that("the unit of exposure changes nothing", {
  rows <- count_rows(size = 4)
  days <- transform(rows, years = years * 365.25e3)
  expect_equal(fitted(short_fit(exposed, days)), fitted(short_fit(exposed, rows)), tolerance = 1e-4)
})

test_that("a row of weight 3 is that row three times", {
  rows <- transform(count_rows(60, size = 2), w = rep(1:3, 20), x = round(x))
  fit <- function(data) {
    short_fit(y ~ x + offset(log(years)), data, weights = w, ndpost = 4000, ntree = 5)
  }
  weighted <- fit(rows)
  repeated <- fit(transform(rows[rep(1:60, rows$w), ], w = 1))
  ends <- function(fit) predict(fit, data.frame(x = 0:1, years = 1), interval = "credible")
  expect_equal(ends(weighted), ends(repeated), tolerance = 0.03)
  sizes <- lapply(list(weighted, repeated), function(fit) {
    quantile(fit$parameters[, "size"], 1:9 / 10)
  })
  expect_equal(sizes[[1]], sizes[[2]], tolerance = 0.05)
})

test_that("the size is found and the mean mixes, when counts are far above the size", {
  fit <- short_fit(exposed, count_rows(500, 1000, size = 5), ndpost = 400, nchain = 2)
  expect_equal(mean(fit$parameters[, "size"]), 5, tolerance = 0.2)
  expect_gt(posterior::ess_bulk(matrix(rowMeans(fit$yhat.train), ncol = 2)), 100)
})

test_that("a negative binomial fit has glm's residuals", {
  skip_if_not_installed("MASS")
  fit <- short_fit(exposed, count_rows(size = 2))
  reference <- MASS::negative.binomial(median(fit$parameters[, "size"]))
  errors <- fit$y - fitted(fit)
  expect_equal(residuals(fit, "pearson"), errors / sqrt(reference$variance(fitted(fit))))
  expect_equal(residuals(fit, "deviance")^2, reference$dev.resids(fit$y, fitted(fit), 1))
})

test_that("the rootogram leaves the user's random numbers alone", {
  fit <- short_fit(exposed, count_rows(level = 50, size = 2))
  before <- .Random.seed
  on_null_device(plot(fit))
  expect_identical(.Random.seed, before)
})

test_that("the size of Poisson counts is printed by its median", {
  fit <- short_fit(exposed, count_rows())
  shown <- sub(".*median size: ([^ ]+) .*", "\\1", paste(capture.output(fit), collapse = " "))
  expect_equal(as.double(shown), median(fit$parameters[, "size"]), tolerance = 0.01)
})
