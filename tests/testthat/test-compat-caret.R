skip_on_cran()
skip_if_not_installed("caret")

short_train <- function(x, y, ...) {
  set.seed(1)
  suppressPackageStartupMessages(
    caret::train(x, y, method = caret_rustbart(), ..., ndpost = 40, nskip = 20, nthread = 1)
  )
}

test_that("regression is tuned, weighted and ranked", {
  data <- field_data()
  data$z[[3]] <- NA
  x <- data[c("x", "z", "soil")]
  tuned <- short_train(x, data$y, weights = 1:60, trControl = caret::trainControl("cv", 3))
  expect_equal(sort(tuned$results$k), c(1, 2, 4))
  expect_lt(min(tuned$results$RMSE), sd(data$y) / 2)
  fit <- tuned$finalModel
  expect_equal(fit$settings$k, tuned$bestTune$k)
  expect_equal(fit$weights, 1:60)
  expect_equal(predict(tuned, x), unname(predict(fit, x)))
  importance <- bart_importance(fit)
  found <- caret::varImp(tuned, scale = FALSE)$importance
  expect_equal(found[importance$variable, "Overall"], importance$estimate)
})

test_that("classes keep their order", {
  data <- field_data()
  wet <- factor(ifelse(data$y > 3, "yes", "no"), c("yes", "no"))
  x <- data[c("x", "soil")]
  control <- caret::trainControl("cv", 3, classProbs = TRUE)
  tuned <- short_train(x, wet, trControl = control, tuneLength = 1)
  no <- unname(predict(tuned$finalModel, x))
  expect_equal(as.list(predict(tuned, x, "prob")), list(yes = 1 - no, no = no))
  expect_identical(predict(tuned, x), factor(ifelse(no > 0.5, "no", "yes"), levels(wet)))
  expect_gt(tuned$results$Accuracy, 0.8)
})
