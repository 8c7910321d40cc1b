skip_on_cran()
skip_if_not_installed("DALEX")

test_that("DALEX knows the task, and explains the class that was asked for", {
  data <- awkward_data()[-c(2, 7), ]
  explain <- function(fit, ...) DALEX::explain(fit, data[c("x", "soil")], ..., verbose = FALSE)
  fit <- quick_bart(wet ~ x + soil, data)
  yes <- unname(predict(fit, data))
  explainer <- explain(fit, as.numeric(data$wet == "yes"))
  expect_identical(explainer$model_info$type, "classification")
  expect_equal(DALEX::model_performance(explainer)$measures$accuracy, mean((yes > 0.5) == fit$y))
  expect_equal(explain(fit, predict_function_target_column = "no")$y_hat, 1 - yes)
  fit <- quick_bart(y ~ x + soil, data)
  explainer <- explain(fit, data$y)
  expect_identical(explainer$model_info$type, "regression")
  expect_equal(
    DALEX::model_performance(explainer)$measures$rmse,
    error_of(predict(fit, data), data$y)
  )
})
