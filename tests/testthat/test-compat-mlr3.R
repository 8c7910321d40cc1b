skip_on_cran()
skip_if_not_installed("mlr3")

short_lrn <- function(id, ...) {
  set.seed(1)
  mlr3::lrn(id, ntree = 20, ndpost = 40, nskip = 20, ...)
}

test_that("the learners give the fit's own numbers", {
  data <- awkward_data()[-c(2, 7), ]
  x <- data[c("soil", "x")]
  task <- mlr3::as_task_regr(data[c("soil", "x", "y", "w")], "y")
  task$set_col_roles("w", "weights_learner")
  learner <- short_lrn("regr.rustbart", predict_type = "se")$train(task)
  direct <- quick_bart(x, data$y, weights = data$w)
  found <- learner$predict(task)
  expected <- predict(direct, x, se.fit = TRUE)
  expect_equal(cbind(found$response, found$se), unname(cbind(expected$fit, expected$se.fit)))
  expect_equal(unname(learner$importance()), bart_importance(direct)$estimate)

  task <- mlr3::as_task_classif(data[c("soil", "x", "wet")], "wet", positive = "yes")
  learner <- short_lrn("classif.rustbart", predict_type = "prob")$train(task)
  no <- unname(predict(quick_bart(x, relevel(data$wet, "yes")), x))
  expect_equal(learner$predict(task)$prob, cbind(yes = 1 - no, no = no))
})

test_that("they pass mlr3's own checks, whichever package loads first", {
  results <- in_new_session(function() {
    lapply(c("rustbart", "mlr3", "checkmate", "testthat"), library, character.only = TRUE)
    lapply(list.files(system.file("testthat", package = "mlr3"), full.names = TRUE), source)
    set.seed(1)
    lapply(c("regr.rustbart", "classif.rustbart"), function(id) {
      learner <- lrn(id, ntree = 20, ndpost = 40, nskip = 20)
      expect_learner(learner, check_man = FALSE)
      result <- run_autotest(learner)
      if (isTRUE(result)) "passed" else paste(result$task$id, result$error)
    })
  })
  expect_identical(results, list("passed", "passed"))
  keys <- in_new_session(function() {
    lapply(c("mlr3", "rustbart"), loadNamespace)
    mlr3::mlr_learners$keys("rustbart")
  })
  expect_setequal(keys, c("regr.rustbart", "classif.rustbart"))
})
