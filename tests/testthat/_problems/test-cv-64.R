# Extracted from test-cv.R:64

# setup ------------------------------------------------------------------------
library(testthat)
test_env <- simulate_test_env(package = "rustbart", path = "..")
attach(test_env, warn.conflicts = FALSE)

# prequel ----------------------------------------------------------------------
quick_cv <- function(..., seed = 1) {
  set.seed(seed)
  bart_cv(..., ndpost = 40, nskip = 30, verbose = FALSE)
}

# test -------------------------------------------------------------------------
tuned <- quick_cv(Ozone ~ Wind, airquality, grid = list(ntree = 2), folds = Month)
expect_equal(tuned$folds, airquality$Month[!is.na(airquality$Ozone)])
expect_equal(update(tuned$fit, nskip = 0)$settings$ntree, 2)
