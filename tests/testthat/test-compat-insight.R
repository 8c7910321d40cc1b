skip_if_not_installed("insight")

test_that("the response is a variable, with its own values", {
  fit <- bart(log(mpg) ~ wt, mtcars, weights = carb, ntree = 5, ndpost = 20)
  expect_identical(insight::find_response(fit), "mpg")
  expect_equal(unname(insight::get_response(fit)), mtcars$mpg)
  expect_identical(insight::find_weights(fit), "carb")
  expect_identical(insight::find_response(quick_bart(I(mpg - wt) ~ wt, mtcars)), "mpg")
})

test_that("model_info() tells the families apart", {
  flags <- function(fit) {
    unlist(insight::model_info(fit)[c("is_linear", "is_binomial", "is_probit", "is_bayesian")])
  }
  expect_equal(unname(flags(quick_bart(am ~ wt, mtcars))), c(FALSE, TRUE, TRUE, TRUE))
  expect_equal(unname(flags(quick_bart(mtcars["wt"], mtcars$mpg))), c(TRUE, FALSE, FALSE, TRUE))
  ridge <- quick_linear(bayes_ridge, mpg ~ wt, mtcars)
  expect_equal(unname(flags(ridge)), c(TRUE, FALSE, FALSE, TRUE))
})

test_that("get_predicted() gives the posterior mean probability", {
  fit <- quick_bart(am ~ wt, mtcars)
  found <- as.data.frame(insight::get_predicted(fit, mtcars, ci = 0.8))
  expected <- predict(fit, mtcars, interval = "credible", level = 0.8)
  expect_equal(as.matrix(found), expected, ignore_attr = TRUE)
  expect_equal(
    as.numeric(insight::get_predicted(fit, predict = "link")),
    unname(colMeans(fit$yhat.train)),
    tolerance = 1e-6
  )
})
