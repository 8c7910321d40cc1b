# Every verb on every model. A verb checks its own result, or the model must refuse it by name.

rows <- model_rows()
draws <- 24L

expect_shape <- function(values, ...) {
  testthat::expect_equal(dim(values) %||% length(values), c(...))
  testthat::expect_true(all(is.finite(values)))
}

# Each row's share in an average.
shares <- function(fit) proportions(rows_stood_for(fit) %||% rep(1, nrow(rows)))

# `call` makes the fit, and `values` is the width of a row's mean, or NULL for one number.
verbs <- list(
  print = function(fit, values, call) expect_output(print(fit), "24 draws from 2 chains"),
  summary = function(fit, values, call) expect_output(print(summary(fit)), "R-hat"),
  plot = function(fit, values, call) expect_silent(on_null_device(plot(fit))),
  parameters = function(fit, values, call) {
    expect_shape(fit$parameters, draws, length(colnames(fit$parameters)))
  },
  fitted = function(fit, values, call) {
    expect_shape(fitted(fit), nrow(rows), values)
    expect_equal(predict(fit, rows), fitted(fit), tolerance = 1e-4)
  },
  residuals = function(fit, values, call) expect_shape(residuals(fit), nrow(rows), values),
  draws = function(fit, values, call) {
    found <- predict(fit, rows[1:5, ], draws = TRUE)
    expect_shape(found, draws, 5, values)
    expect_equal(c(colMeans(found)), c(unname(predict(fit, rows[1:5, ]))), tolerance = 1e-6)
  },
  credible = function(fit, values, call) {
    expect_shape(predict(fit, rows[1:5, ], interval = "credible"), 5, values, 3)
  },
  prediction = function(fit, values, call) {
    ends <- predict(fit, rows[1:5, ], interval = "prediction", level = 0.8)[, c("lwr", "upr")]
    quantiles <- predict(fit, rows[1:5, ], type = "quantile", probs = c(0.1, 0.9))
    expect_equal(unname(ends), unname(quantiles))
  },
  quantile = function(fit, values, call) {
    expect_shape(predict(fit, rows[1:5, ], type = "quantile", draws = TRUE), draws, 5, 3)
  },
  sd = function(fit, values, call) expect_shape(predict(fit, rows[1:5, ], type = "sd"), 5),
  simulate = function(fit, values, call) expect_equal(dim(simulate(fit, 2)), c(nrow(rows), 2)),
  saving = function(fit, values, call) {
    for (ascii in c(FALSE, TRUE)) {
      again <- unserialize(serialize(fit, NULL, ascii = ascii))
      expect_equal(predict(again, rows, draws = TRUE), predict(fit, rows, draws = TRUE))
    }
  },
  extend = function(fit, values, call) {
    longer <- bart_extend(fit, draws, verbose = FALSE)
    link <- function(fit) matrix(predict(fit, rows[1:5, ], "link", draws = TRUE), length(fit$chain))
    expect_equal(link(longer)[c(1:12, 25:36), ], link(fit))
    expect_equal(longer$parameters[c(1:12, 25:36), , drop = FALSE], fit$parameters)
  },
  threads = function(fit, values, call) {
    set.seed(1)
    expect_identical(eval(rlang::call_modify(call, nthread = 2))$trees, fit$trees)
  },
  cv = function(fit, values, call) {
    call <- rlang::call_modify(call, grid = list(power = 1:2), folds = 3)
    call[[1]] <- quote(bart_cv)
    expect_shape(suppressMessages(eval(call))$results$loss, 2)
  },
  prior = function(fit, values, call) expect_true("f(x)" %in% bart_prior(fit)$quantity),
  dependence = function(fit, values, call) {
    found <- pdbart(fit, xind = "x", levs = list(0.3), pl = FALSE)
    link <- predict(fit, transform(rows, x = 0.3), "link", draws = TRUE)
    expect_equal(c(found$fd[[1]]), c(apply(link, -2, weighted.mean, shares(fit))), tolerance = 1e-5)
    expect_silent(on_null_device(plot(found)))
  },
  contrast = function(fit, values, call) {
    means <- function(at) colSums(shares(fit) * as.matrix(predict(fit, transform(rows, x = at))))
    found <- bart_contrast(fit, list(x = c(0.2, 0.8)))
    expect_equal(found$estimate, unname(means(0.8) - means(0.2)), tolerance = 1e-5)
  },
  importance = function(fit, values, call) {
    expect_true(all(c("x", "gap", "soil") %in% bart_importance(fit)$variable))
  },
  shap = function(fit, values, call) {
    shap <- bart_shap(fit, rows[1:5, ], rows[41:60, ], draws = TRUE)
    link <- predict(fit, rows[1:5, ], "link", draws = TRUE)
    totals <- apply(shap, -3, sum) + c(matrix(attr(shap, "baseline"), draws)[rep(1:draws, 5), ])
    expect_equal(c(totals), c(link), tolerance = 1e-4)
    means <- bart_shap(fit, rows[1:5, ], rows[41:60, ])
    expect_equal(c(means), c(colMeans(shap)))
    expect_silent(on_null_device(lapply(c("beeswarm", "dependence", "waterfall"), plot, x = shap)))
  },
  select = function(fit, values, call) {
    call <- rlang::call_modify(call, nperm = 19, sparse = rlang::zap())
    call[[1]] <- quote(bart_select)
    expect_shape(suppressMessages(eval(call))$p.value, length(levels(column_variables(fit))))
  },
  panels = function(fit, values, call) {
    expect_silent(on_null_device(plot(fit, which = c("residuals", "qq"))))
  },
  trees = function(fit, values, call) expect_equal(unique(bart_trees(fit, 1, 1:2)$tree), 1:2),
  posterior = function(fit, values, call) {
    expect_true(all(colnames(fit$parameters) %in% posterior::variables(posterior::as_draws(fit))))
  },
  rstantools = function(fit, values, call) {
    skip_if_not_installed("rstantools")
    expect_shape(rstantools::posterior_epred(fit), draws, nrow(rows), values)
    expect_shape(rstantools::posterior_predict(fit, ndraws = 4), 4, nrow(rows))
    expect_shape(rstantools::log_lik(fit), draws, nrow(rows))
  },
  loo = function(fit, values, call) {
    skip_if_not_installed("loo")
    expect_true(is.finite(suppressWarnings(loo::loo(fit))$estimates[["elpd_loo", "Estimate"]]))
  },
  glance = function(fit, values, call) {
    skip_if_not_installed("generics")
    tries <- if ("cbind" %in% all.names(call)) rows$tries else rep(1, nrow(rows))
    expect_equal(generics::glance(fit)$nobs, sum(tries > 0))
  },
  augment = function(fit, values, call) {
    skip_if_not_installed("generics")
    own <- generics::augment(fit, rows)
    expect_equal(c(own$.resid), c(residuals(fit)), ignore_attr = TRUE)
    new <- generics::augment(fit, newdata = rows[1:5, ], interval = "credible", se_fit = TRUE)
    expect_equal(new$.fitted, take_rows(own$.fitted, 1:5), tolerance = 1e-4, ignore_attr = TRUE)
    expect_true(all(new$.lower < new$.upper))
    if (".resid" %in% names(new)) {
      expect_equal(new$.resid, take_rows(own$.resid, 1:5), tolerance = 1e-3, ignore_attr = TRUE)
    }
  },
  rvars = function(fit, values, call) {
    link <- predict(fit, rows[c(7, 2), ], "link")
    found <- posterior::as_draws_rvars(fit, rows = c(7, 2))$f
    expect_equal(mean(found), link, tolerance = 1e-4, ignore_attr = TRUE)
  },
  r_squared = function(fit, values, call) {
    skip_if_not_installed("rstantools")
    shares <- rstantools::bayes_R2(fit)
    expect_true(length(shares) == draws && all(shares > 0 & shares < 1))
  },
  pp_check = function(fit, values, call) {
    skip_if_not_installed("bayesplot")
    skip_if_not_installed("ggfortify")
    expect_s3_class(suppressMessages(bayesplot::pp_check(fit, ndraws = 3)), "ggplot")
  },
  insight = function(fit, values, call) {
    skip_if_not_installed("insight")
    info <- insight::model_info(fit)
    expect_equal(info$is_survival, inherits(model.response(model.frame(fit)), "Surv"))
    expect_equal(info$is_ordinal || info$is_multinomial, !is.null(values))
  },
  marginaleffects = function(fit, values, call) {
    skip_if_not_installed("marginaleffects")
    withr::local_options(marginaleffects_posterior_center = "mean")
    found <- marginaleffects::avg_comparisons(fit, variables = list(x = c(0.2, 0.8)), wts = FALSE)
    own <- bart_contrast(fit, list(x = c(0.2, 0.8)), weights = rep(1, nrow(rows)))
    expect_equal(sort(found$estimate), sort(own$estimate), tolerance = 1e-4)
  },
  emmeans = function(fit, values, call) {
    skip_if_not_installed("emmeans")
    grid <- emmeans::ref_grid(fit, at = list(soil = "loam"))
    row <- transform(grid@grid[1, ], site = if ("site" %in% names(grid@grid)) site else "a")
    type <- if (length(predict(fit, row, "link")) == 1) "link" else "response"
    expected <- unname(c(predict(fit, row, type, re.form = NA)))
    found <- summary(grid, point.est = mean)$prediction
    expect_equal(if (type == "link") found[[1]] else found, expected, tolerance = 1e-4)
  }
)

for (name in names(model_table)) {
  model <- model_table[[name]]
  run <- list(ntree = 10, ndpost = draws, nskip = 20, nchain = 2, nthread = 1, verbose = FALSE)
  call <- as.call(c(model$fitter %||% quote(bart), model$args, data = quote(rows), run))
  set.seed(1)
  fit <- suppressMessages(eval(call))
  for (verb in names(verbs)) {
    test_that(paste(verb, "works on, or refuses, the model", name), {
      if (verb %in% names(model$refuses)) {
        expect_refused(verbs[[verb]](fit, model$values, call), model$refuses[[verb]])
      } else {
        verbs[[verb]](fit, model$values, call)
      }
    })
  }
}

test_that("every family has a line in the table", {
  expect_true(all(names(family_makers()) %in% names(model_table)))
})
