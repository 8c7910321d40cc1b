skip_on_cran()

rows <- model_rows()
x <- rows[c("soil", "x")]
short <- list(ntree = 20, ndpost = 40, nskip = 20)
direct <- function(y, ...) {
  set.seed(1)
  `rownames<-`(predict(do.call(bart, c(list(x, y, ..., verbose = FALSE), short)), x), NULL)
}

test_that("mlr3 takes three classes, with weights that count rows", {
  skip_if_not_installed("mlr3")
  task <- mlr3::as_task_classif(rows[c("soil", "x", "kind", "years")], "kind")
  task$set_col_roles("years", "weights_learner")
  learner <- do.call(mlr3::lrn, c("classif.rustbart", predict_type = "prob", short))
  set.seed(1)
  found <- learner$train(task)$predict(task)$prob
  expect_equal(found, direct(rows$kind, weights = rows$years))
})

test_that("parsnip takes unordered and ordered classes", {
  skip_if_not_installed("parsnip")
  model <- parsnip::bart("classification", trees = 20)
  model <- parsnip::set_engine(model, "rustbart", ndpost = 40, nskip = 20)
  for (y in rows[c("kind", "grade")]) {
    set.seed(1)
    fit <- parsnip::fit_xy(model, x, y)
    chances <- predict(fit, x, "prob")
    expect_named(chances, paste0(".pred_", levels(y)))
    expect_equal(as.matrix(chances), direct(y), ignore_attr = TRUE)
    expect_equal(as.integer(predict(fit, x)$.pred_class), max.col(chances, "first"))
    ends <- predict(fit, x, "conf_int", std_error = TRUE)
    expect_true(all(ends[paste0(".pred_lower_", levels(y))] < chances))
    expect_true(all(ends[paste0(".pred_upper_", levels(y))] > chances))
    expect_true(all(unlist(predict(fit, x, "pred_int")) %in% 0:1))
  }
})

test_that("parsnip gives no standard error that it would get wrong", {
  skip_if_not_installed("parsnip")
  model <- parsnip::set_engine(parsnip::bart("regression", trees = 5), "rustbart", variance = TRUE)
  fit <- parsnip::fit_xy(model, x, rows$y)
  ends <- predict(fit$fit, x, interval = "prediction")
  expect_equal(predict(fit, x, "pred_int")$.pred_lower, unname(ends[, "lwr"]))
  expect_refused(predict(fit, x, "pred_int", std_error = TRUE), "one variance")
})

test_that("caret and DALEX take three classes", {
  skip_if_not_installed("caret")
  skip_if_not_installed("DALEX")
  control <- caret::trainControl("none")
  tuned <- caret::train(x, rows$kind, caret_rustbart(), trControl = control, ndpost = 40)
  chances <- predict(tuned$finalModel, x)
  expect_equal(as.matrix(predict(tuned, x, "prob")), chances, ignore_attr = TRUE)
  explainer <- DALEX::explain(tuned$finalModel, x, rows$kind, verbose = FALSE)
  expect_equal(explainer$model_info$type, "multiclass")
  expect_equal(explainer$y_hat, chances, ignore_attr = TRUE)
})

test_that("mice imputes three classes where they belong", {
  for (ordered in c(FALSE, TRUE)) {
    y <- cut(rows$x, 3, ordered_result = ordered)
    seen <- seq_along(y) %% 3 > 0
    set.seed(1)
    imputed <- mice.impute.rustbart(y, seen, cbind(rows$x))
    expect_identical(levels(imputed), levels(y))
    expect_gt(mean(imputed == y[!seen]), 0.7)
  }
})

test_that("scripts get each class's probability at the test rows", {
  fit <- do.call(bart, c(list(x, rows$grade, x[1:4, ], verbose = FALSE), short))
  expect_equal(fit$prob.test.mean, predict(fit, x[1:4, ]), ignore_attr = TRUE)
})

test_that("emmeans gives an ordinal fit's probabilities on request", {
  skip_if_not_installed("emmeans")
  fit <- do.call(bart, c(list(grade ~ soil, rows, verbose = FALSE), short))
  means <- summary(emmeans::emmeans(fit, ~ grade | soil, mode = "prob"), point.est = mean)
  expect_equal(means$emmean, c(t(predict(fit, data.frame(soil = levels(rows$soil))))))
})

test_that("insight gets the variables behind a response of two columns", {
  skip_if_not_installed("insight")
  fit <- do.call(bart, c(list(survival::Surv(time, status) ~ x, rows, verbose = FALSE), short))
  expect_equal(insight::get_data(fit), rows[c("x", "time", "status")], ignore_attr = TRUE)
  expect_refused(residuals(fit, "pearson"), "no \"pearson\" residuals")
})
