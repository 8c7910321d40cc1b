# Saves small fits in the installed version's format, with what they predict and print, for
# test-fit-upgrade.R. Run it from the package's folder with each release installed. A saved fit
# stands for those that users hold, so it is never replaced.
library(rustbart)

save_fixture <- function(name, fit, newdata) {
  model <- if (inherits(fit, "bart_cv")) fit$fit else fit
  path <- file.path(
    "tests",
    "testthat",
    "fixtures",
    sprintf("format-%d-%s.rds", model$format, name)
  )
  if (file.exists(path)) {
    return(message("Keeping ", path))
  }
  fixture <- list(
    fit = fit,
    newdata = newdata,
    draws = predict(fit, newdata, type = "link", draws = TRUE),
    intervals = predict(fit, newdata, interval = "credible"),
    fitted = fitted(fit),
    printed = capture.output(print(fit)),
    summary = unclass(summary(model))
  )
  saveRDS(fixture, path, version = 3, compress = "xz")
}

set.seed(1)
plots <- data.frame(
  rain = round(runif(48, 1, 9), 1),
  sun = round(runif(48), 2),
  site = rep(letters[1:12], 4),
  soil = factor(sample(c("clay", "loam", "sand"), 48, replace = TRUE))
)
fertile <- plots$site %in% c("a", "d", "e", "h", "k")
plots$yield <- round(2 * log(plots$rain) + 2 * plots$sun + 3 * fertile + rnorm(48, sd = 0.3), 1)
complete <- transform(
  plots,
  area = rep(1:4, 12),
  wait = as.difftime(rain, units = "days"),
  grade = ordered(rep(1:3, 16))
)
plots$rain[1:6] <- NA

# `rain` was missing in training, and `sun` is missing only here.
newdata <- plots[5:12, ]
newdata$sun[[8]] <- NA

save_fixture(
  "gaussian",
  bart(yield ~ log(rain) + sun + site, plots, ntree = 5, ndpost = 12, nchain = 2, nthread = 1),
  newdata
)
predictors <- c("rain", "sun", "soil")
save_fixture(
  "probit",
  bart(plots[predictors], plots$yield > 5, ntree = 5, ndpost = 12, nchain = 2, nthread = 1),
  newdata[predictors]
)

x <- as.matrix(complete[c("rain", "sun")])
save_fixture(
  "matrix",
  bart(x, complete$yield, x[1:3, ], ntree = 5, ndpost = 12, nchain = 2),
  x[5:12, ]
)

shift <- 0.4
bend <- function(value) abs(value - shift)
new <- complete[5:12, ]
units(new$wait) <- "hours"
save_fixture(
  "terms",
  bart(
    yield ~ poly(rain, 2) +
      scale(sun) +
      I(rain - mean(rain)) +
      bend(sun) +
      soil +
      site +
      grade +
      wait +
      as.numeric(wait) +
      as.integer(soil) +
      offset(log(area)),
    complete,
    weights = area,
    ntree = 10,
    ndpost = 12,
    nchain = 2
  ),
  new
)
save_fixture(
  "classes",
  bart(factor(yield > 5) ~ sun + soil, complete, sparse = TRUE, ntree = 5, ndpost = 12, nchain = 2),
  new
)
save_fixture(
  "tuned",
  bart_cv(yield ~ log(rain) + soil, complete, list(k = 1:2), 2, ntree = 5, ndpost = 12, nchain = 2),
  new
)
save_fixture(
  "ridge",
  bayes_ridge(yield ~ scale(rain) + soil + offset(sun), complete, ndpost = 12, nchain = 2),
  new
)
save_fixture(
  "lasso",
  bayes_lasso(
    complete[predictors],
    complete$yield,
    weights = complete$area,
    ndpost = 12,
    nchain = 2
  ),
  new[predictors]
)
timed <- transform(complete, wait = lubridate::dhours(rain))
save_fixture(
  "durations",
  bart(yield ~ wait + log(wait) + sun, timed, ntree = 5, ndpost = 12, nchain = 2),
  timed[5:12, ]
)
