schools <- school_rows()
fit <- fit_groups(y ~ x + time + private + (time | school), schools, ndpost = 400)
new <- transform(schools[c(1, 3, 5, 5), ], school = c("Y", "Y", "Z", "A"))

quietly <- function(...) suppressMessages(predict(...))

test_that("new groups are counted in a message, and known ones get none", {
  expect_snapshot(remarks(predict(fit, transform(new, school = c("Y", "Z", NA, "A")))))
  expect_silent(predict(fit, schools))
  expect_silent(predict(fit, new, re.form = NA))
})

test_that("a mistyped group in a contrast gets the message too", {
  expect_message(bart_contrast(fit, list(school = c("A", "a"))), "1 new group")
  expect_silent(bart_contrast(fit, list(school = c("A", "B"))))
})

test_that("a row with nothing in it gets NA", {
  expect_equal(unname(expect_silent(predict(fit, schools[c(1, NA), ]))), c(predict(fit)[[1]], NA))
})

test_that("with few groups, a new group's mean count is not set by the prior's tail", {
  set.seed(3)
  rows <- data.frame(g = rep(1:3, each = 30), x = runif(90))
  rows$y <- rpois(90, exp(1 + rows$x + rnorm(3, sd = 0.5)[rows$g]))
  new_mean <- function() {
    counts <- bart(y ~ x + (1 | g), rows, family = "poisson", ntree = 10, nthread = 1)
    quietly(counts, data.frame(g = 0, x = 0.5))
  }
  expect_lt(mean(replicate(10, new_mean())), 2 * mean(rows$y))
})

test_that("a new group's answer takes no random numbers and depends on no other row", {
  seed <- .Random.seed
  together <- quietly(fit, new, interval = "prediction")
  expect_identical(.Random.seed, seed)
  for (row in 1:4) {
    expect_identical(
      quietly(fit, new[row, ], interval = "prediction"),
      together[row, , drop = FALSE]
    )
  }
})

test_that("a new group has the population's mean and adds its variance", {
  rows <- new[1:3, ]
  expect_equal(quietly(fit, rows), predict(fit, rows, re.form = NA))
  added <- quietly(fit, rows, draws = TRUE) - predict(fit, rows, draws = TRUE, re.form = NA)
  p <- fit$parameters
  variance <- function(t) mean(p[, 2]^2 + (t * p[, 3])^2 + 2 * t * p[, 2] * p[, 3] * p[, 4])
  expect_equal(colMeans(added^2), vapply(rows$time, variance, 0), tolerance = 0.1)
})

test_that("a new group's probability is the integral over the population", {
  binary <- fit_groups(y > 4 ~ time + (1 | school), schools, ndpost = 1000)
  f <- predict(binary, new[1:3, ], "link", draws = TRUE, re.form = NA)
  exact <- colMeans(pnorm(f / sqrt(1 + binary$parameters[, "sd[school]"]^2)))
  expect_lt(max(abs(quietly(binary, new[1:3, ]) - exact)), 0.02)
})

test_that("re.form keeps the effects that it names", {
  skip_if_not_installed("nlme")
  effects <- nlme::ranef(fit)$school[schools$school, ]
  none <- predict(fit, schools[c("x", "time", "private")], re.form = NA)
  expect_equal(predict(fit, re.form = ~0), none)
  added <- function(...) unname(predict(fit, ...) - none)
  expect_equal(added(re.form = ~ (1 | school)), effects[[1]], tolerance = 1e-5)
  slopes <- effects$time * schools$time
  expect_equal(added(schools, re.form = ~ (0 + time | school)), slopes, tolerance = 1e-5)
  expect_equal(added(schools), effects[[1]] + slopes, tolerance = 1e-5)
  skip_if_not_installed("rstantools")
  expect_equal(
    colMeans(rstantools::posterior_epred(fit, re.form = NA)),
    unname(none),
    tolerance = 1e-6
  )
})

test_that("held variables move the slopes and groups that read them", {
  expect_exact(
    pdbart(fit, xind = c("x", "time"), levs = list(0.5, c(0, 3)), pl = FALSE),
    fit,
    schools
  )
  expect_exact(pdbart(fit, xind = "time", re.form = NA, pl = FALSE), fit, schools, re.form = NA)
  at <- list(school = c("A", "B"), time = 4)
  expect_equal(table_draws(bart_scenarios(fit, at)), brute_force(fit, schools, at))
})

test_that("an average over many new groups is more certain than over one", {
  rows <- schools[rep(5, 100), ]
  average <- function(labels) {
    suppressMessages(bart_scenarios(fit, list(x = 0.5), transform(rows, school = labels)))
  }
  one <- average("Z")
  many <- average(1:100)
  expect_equal(many$estimate, one$estimate, tolerance = 1e-6)
  expect_lt(many$upr - many$lwr, 0.5 * (one$upr - one$lwr))
})

test_that("simulated rows share the effects of their own new group only", {
  skip_if_not_installed("rstantools")
  rows <- transform(schools[rep(5, 3), ], school = c("Y", "Y", "Z"))
  simulated <- function() suppressMessages(rstantools::posterior_predict(fit, rows, seed = 1))
  expect_identical(simulated(), simulated())
  expect_gt(cor(simulated())[1, 2], 0.9)
  expect_lt(cor(simulated())[1, 3], 0.3)
})

test_that("other packages see the groups", {
  skip_if_not_installed("marginaleffects")
  # marginaleffects warns of any argument that is not on its own list for the class.
  found <- suppressWarnings(marginaleffects::predictions(fit, schools[1:3, ], re.form = NA))
  expected <- predict(fit, schools[1:3, ], re.form = NA, draws = TRUE)
  expect_equal(found$estimate, apply(expected, 2, median))
  skip_if_not_installed("emmeans")
  means <- summary(emmeans::emmeans(fit, "private", at = list(x = 0.5, time = 2)))
  typical <- data.frame(private = c(FALSE, TRUE), x = 0.5, time = 2)
  expect_equal(means$emmean, apply(predict(fit, typical, re.form = NA, draws = TRUE), 2, median))
})

test_that("new rows that lack what a term reads are refused", {
  expect_snapshot({
    refusal(predict(fit, schools[names(schools) != "school"]))
    refusal(suppressMessages(predict(fit, transform(schools[1:2, ], time = c(1, NA)))))
    refusal(predict(fit, re.form = ~ (1 | rater)))
    refusal(predict(fit, re.form = FALSE))
  })
})
