test_that("every argument of the BART package and of dbarts is ours, or is in the table", {
  skip_if_not_installed("BART")
  skip_if_not_installed("dbarts")
  theirs <- c(
    c(BART::wbart, BART::pbart, BART::lbart, BART::gbart, BART::mc.wbart, BART::mc.gbart),
    c(dbarts::bart, dbarts::bart2, dbarts::dbarts)
  )
  theirs <- unlist(lapply(theirs, function(fun) names(formals(fun))))
  ours <- names(c(formals(bart.default), formals(bart.formula)))
  expect_setequal(c(setdiff(theirs, ours), "openmp"), foreign_arguments$name)
  expect_true(all(na.omit(foreign_arguments$ours) %in% ours))
})

test_that("each foreign argument gets its own row's advice, by either interface", {
  for (row in split(foreign_arguments, foreign_arguments$name)) {
    advice <- if (is.na(row$note)) sprintf("Did you mean `%s`?", row$ours) else row$note
    given <- setNames(list(1), row$name)
    expect_refused(do.call(bart, c(list(mtcars["wt"], mtcars$mpg), given)), advice)
    expect_refused(do.call(bart, c(list(mpg ~ wt, mtcars), given)), advice)
  }
})

test_that("dbarts' calls say what to write", {
  fit <- quick_bart(mpg ~ wt, mtcars)
  for (type in names(foreign_types)) {
    expect_refused(predict(fit, mtcars, type = type), foreign_types[[type]])
  }
  expect_refused(predict(fit, mtcars, mc.cores = 2), "`nthread`")
  expect_refused(bart(mpg ~ wt, mtcars[1:20, ], mtcars[21:32, ]), "x.test = test")
  expect_null(foreign_hint("a", c("newdata", "type")))
})

test_that("a negative `xind` leaves variables out", {
  fit <- quick_bart(mpg ~ wt + hp + qsec, mtcars)
  expect_equal(pdbart(fit, xind = -2, pl = FALSE)$fd, pdbart(fit, xind = c(1, 3), pl = FALSE)$fd)
  expect_identical(pd2bart(fit, xind = -1, pl = FALSE)$xlbs, c("hp", "qsec"))
  expect_refused(pdbart(fit, xind = c(-1, 2), pl = FALSE), "`xind`")
})

test_that("dbarts' prior on k says what to write", {
  expect_refused(bart(mtcars["wt"], mtcars$mpg, k = chi(1.25, Inf)), "`k = NA`")
})

test_that("the help examples of BART and dbarts run with the call renamed", {
  skip_on_cran()
  skip_if_not_installed("BART")
  skip_if_not_installed("dbarts")
  run_example <- function(topic, package) {
    code <- utils::example(topic, package, character.only = TRUE, give.lines = TRUE)
    env <- new.env()
    env$wbart <- env$pbart <- env$bart <- function(...) bart(..., ntree = 20, nthread = 1)
    env$data <- function(name) {
      utils::data(list = as.character(substitute(name)), package = package, envir = env)
    }
    on_null_device(utils::capture.output(eval(str2expression(code), env)))
    env
  }
  for (topic in c("wbart", "gbart")) {
    expect_identical(dim(run_example(topic, "BART")$bartFit$yhat.train), c(5L, 100L))
  }
  trial <- run_example("pbart", "BART")
  expect_length(trial$post$prob.test.mean, 4 * trial$N)
  expect_gt(cor(run_example("bart", "dbarts")$fitmat)["Ey", "bart"], 0.9)
})
