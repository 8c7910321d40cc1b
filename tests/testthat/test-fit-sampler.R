field <- field_data(200)

new_chain <- function(..., y = field$y, seed = 1) {
  set.seed(seed)
  bart_sampler(field[c("x", "soil")], y, ..., ntree = 20)
}

mean_fit <- function(sampler, sweeps = 200) {
  sampler$step(100)
  rowMeans(replicate(sweeps, {
    sampler$step()
    sampler$fitted()
  }))
}

test_that("a sampler is the chain that bart() runs", {
  sampler <- new_chain()
  sampler$step(30)
  fit <- quick_bart(field[c("x", "soil")], field$y, nskip = 29, ndpost = 1, nchain = 1)
  expect_equal(sampler$fitted(), c(fit$yhat.train))
  expect_equal(sampler$sigma(), fit$sigma)
  expect_equal(sampler$predict(field[5:1, ]), sampler$fitted()[5:1])
  expect_output(print(sampler), "regression on 200 rows")
})

test_that("the fit follows a new response and offset, and leaves the offset out", {
  sampler <- new_chain(y = numeric(200), range = c(-2, 10))
  sampler$set(y = field$y + 5 * field$z, offset = 5 * field$z)
  expect_lt(error_of(mean_fit(sampler), 4 * field$x + 3 * (field$soil == "loam")), 0.2)
})

test_that("with a range, the first response sets nothing", {
  ends <- lapply(list(numeric(200), field$z), function(first) {
    sampler <- new_chain(y = first, range = c(-2, 10))
    sampler$set(y = field$y)
    sampler$step(5)
    sampler$fitted()
  })
  expect_identical(ends[[1]], ends[[2]])
})

test_that("rows of zero weight say nothing", {
  ends <- lapply(c(0, 9), function(value) {
    sampler <- new_chain()
    sampler$set(y = replace(field$y, 1:50, value), weights = rep(0:1, c(50, 150)))
    sampler$step(5)
    sampler$fitted()
  })
  expect_identical(ends[[1]], ends[[2]])
})

test_that("the first response sets nothing in rows of zero weight", {
  weights <- rep(0:1, c(50, 150))
  for (y in list(field$y, as.double(field$y > median(field$y)))) {
    ends <- lapply(c(1, -999, 1e12), function(value) {
      sampler <- new_chain(y = replace(y, 1:50, value), weights = weights)
      sampler$step(5)
      list(sampler$fitted(), sampler$sigma())
    })
    expect_identical(ends[[2]], ends[[1]])
    expect_identical(ends[[3]], ends[[1]])
  }
  sampler <- new_chain(y = replace(field$y, 3, -999), weights = weights)
  expect_error(sampler$set(weights = 1), "far outside.*row 3")
  expect_error(new_chain(weights = 0), "above zero in at least 2 rows")
})

test_that("a set sigma stays until NA frees it", {
  sampler <- new_chain()
  sampler$set(sigma = 3)
  sampler$step(20)
  sampler$set(weights = field$z)
  sampler$step()
  expect_equal(sampler$sigma(), 3)
  sampler$set(sigma = NA)
  expect_equal(sampler$sigma(), 3)
  sampler$step(100)
  expect_lt(sampler$sigma(), 0.5)
})

test_that("a probit chain takes new classes", {
  sampler <- new_chain(y = numeric(200), family = "probit")
  sampler$set(y = as.numeric(field$x > 0.5))
  expect_gt(mean((mean_fit(sampler) > 0) == (field$x > 0.5)), 0.95)
  expect_equal(sampler$sigma(), 1)
  expect_refused(sampler$set(sigma = 2), "no `sigma`")
  expect_refused(sampler$set(y = field$x), "classes")
})

test_that("bad input is an error that leaves the chain as it was", {
  sampler <- new_chain()
  expect_refused(sampler$set(y = field$y[-1]), "199 values")
  expect_refused(sampler$set(y = replace(field$y, 3, NA)), "row 3")
  expect_refused(sampler$set(y = field$y + 1, offset = Inf), "finite")
  expect_refused(sampler$set(y = replace(field$y, 7, 1e6)), "row 7")
  expect_refused(sampler$set(offset = 1, weights = -1), "negative")
  expect_refused(sampler$set(sigma = 0), "above 0")
  expect_refused(sampler$set(sigma = 1e-200), "far off")
  expect_refused(sampler$step(0.5), "whole number")
  untouched <- new_chain()
  sampler$step(3)
  untouched$step(3)
  expect_identical(sampler$fitted(), untouched$fitted())
})

test_that("settings that have no part are refused", {
  expect_refused(new_chain(ndpost = 10), "`ndpost`")
  expect_refused(new_chain(range = c(2, 1)), "lower first")
  expect_refused(new_chain(y = field$x > 0.5, range = 0:1, family = "probit"), "no `range`")
  expect_refused(new_chain(y = numeric(200)), "constant")
})

test_that("a saved sampler says that it has lost its chain", {
  saved <- unserialize(serialize(new_chain(), NULL))
  expect_refused(saved$step(), "lost its chain")
  expect_refused(saved$fitted(), "lost its chain")
  expect_refused(saved$predict(field), "lost its chain")
})

test_that("sigma cannot be fixed where trees model the noise", {
  sampler <- bart_sampler(mtcars["wt"], mtcars$mpg, variance = TRUE, ntree = 5)
  expect_error(sampler$set(sigma = 1), "cannot be fixed")
  expect_error(
    bart_sampler(mtcars["wt"], mtcars$mpg, variance = TRUE, sigma = 1),
    "cannot be fixed"
  )
})
