test_that("the authors' grid is there by name", {
  grid <- check_grid("authors", list(family = "gaussian"))
  expect_equal(nrow(unique(grid)), 24)
  expect_setequal(paste(grid$sigdf, grid$sigquant), c("3 0.9", "3 0.99", "10 0.75"))
  expect_equal(dim(check_grid("authors", list(family = "probit"))), c(8, 2))
  expect_false("ntree" %in% names(check_grid("authors", list(family = "gaussian", ntree = 5))))
  expect_refused(check_grid("author", list(family = "gaussian")), "authors")
})

test_that("the default grid holds only models that can be fitted", {
  grid <- function(...) check_grid(NULL, list(...))
  expect_setequal(grid(family = "gaussian")$smooth, c(FALSE, TRUE))
  expect_false(any(grid(family = "gaussian", monotone = c(x = 1))$smooth))
  expect_equal(grid(family = "gaussian", smooth = TRUE)$linear, TRUE)
  expect_named(grid(family = "poisson"), c("k", "power", "base", "sparse"))
  expect_refused(grid(family = "gaussian", smooth = "yes"), "`smooth`")
})

test_that("the default search finds soft trees for a smooth function, and its call refits them", {
  set.seed(1)
  data <- friedman(150)
  x <- data$x
  y <- data$y
  tuned <- bart_cv(x, y, folds = 3, nthread = 1, verbose = FALSE)
  expect_true(tuned$best$smooth)
  expect_length(tuned$fit$chains, 12)
  again <- update(tuned$fit)
  fixed <- setdiff(names(again$settings), "nskip")
  expect_equal(again$settings[fixed], tuned$fit$settings[fixed])
  expect_silent(on_null_device(plot(tuned)))
})

test_that("chains that are given are obeyed in the folds and the final fit", {
  settings <- check_settings(merge_settings(list(nchain = 3)))
  expect_equal(shorten_run(settings, list(nchain = 3))$nchain, 3)
  expect_length(bart_cv(mpg ~ wt, mtcars, list(ntree = 2), nchain = 3)$fit$chains, 3)
})
