ends <- function(prior, quantity) {
  unlist(prior[prior$quantity == quantity, c("lwr", "estimate", "upr")], use.names = FALSE)
}

test_that("tree sizes match trees grown from the prior", {
  set.seed(1)
  grow <- function(depth) if (runif(1) < 0.8 / (1 + depth)) grow(depth + 1) + grow(depth + 1) else 1
  sizes <- replicate(20000, grow(0))
  leaves <- attr(bart_prior(base = 0.8, power = 1), "leaves")
  expect_equal(sum(leaves), 1)
  expect_lt(max(abs(leaves - tabulate(sizes, 100) / 20000)), 0.01)
  expect_identical(ends(bart_prior(), "leaves in a tree"), c(1, 2, 5))
  expect_identical(ends(bart_prior(power = 0), "leaves in a tree")[[3]], Inf)
})

test_that("k and sigquant mean what they say", {
  prior <- bart_prior(mpg ~ wt, mtcars, k = 3, level = 2 * pnorm(3) - 1)
  expect_equal(ends(prior, "f(x)")[-2], range(mtcars$mpg))
  prior <- bart_prior(mtcars["wt"], mtcars$mpg, sigquant = 0.75, sigdf = 10, level = 0.5)
  expect_equal(ends(prior, "sigma")[[3]], sigma(lm(mpg ~ wt, mtcars)))
  prior <- bart_prior(family = "probit", k = 2, binaryOffset = 1, level = 2 * pnorm(2) - 1)
  expect_equal(ends(prior, "probability"), pnorm(c(-2, 1, 4)))
})

test_that("a sampled k widens f(x) as a simulation does", {
  set.seed(1)
  k <- 2 * sqrt(rchisq(1e5, 1.5))
  f <- (rnorm(1e5) * 3 / k)[k >= 0.1]
  prior <- bart_prior(am ~ wt, mtcars, level = 0.8)
  expect_equal(ends(prior, "f(x)")[-2], quantile(f, c(0.1, 0.9), names = FALSE), tolerance = 0.02)
})

test_that("a fit gives its own prior, which arguments can change", {
  fit <- quick_bart(mpg ~ wt + offset(hp / 10), mtcars, weights = carb - 1, base = 0.5)
  expect_equal(
    bart_prior(fit, k = 5),
    bart_prior(mpg ~ wt + offset(hp / 10), mtcars, weights = carb - 1, base = 0.5, k = 5)
  )
  expect_error(bart_prior(fit, family = "probit"), "cannot differ")
  expect_error(bart_prior(pwer = 1), "Did you mean `power`")
  expect_error(bart_prior(base = 2), "`base`")
})

test_that("the prior prints and looks as it did", {
  expect_output(print(bart_prior()), "0.05, 0.55, 0.28, 0.09, 0.03")
  expect_drawing("prior", function() plot(bart_prior(mpg ~ wt, mtcars)))
})

test_that("a sampled base or power averages the sizes of trees over its range", {
  leaves <- function(...) attr(bart_prior(mpg ~ wt, mtcars, ...), "leaves")
  expect_equal(leaves(base = NA)[[1]], 1 - (0.2 + 0.95) / 2)
  two <- integrate(function(power) 0.95 * (1 - 0.95 / 2^power)^2 / 2.3, 0.7, 3)$value
  expect_equal(leaves(power = NA)[[2]], two, tolerance = 1e-3)
})
