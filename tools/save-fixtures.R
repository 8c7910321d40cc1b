# Saves two small fits in the current format, with their predictions, for test-fit-store.R. Run it
# from the package's folder after raising `fit_format`. A saved fit stands for those that users
# hold, so it is never replaced.
library(rustbart)

save_fixture <- function(fit, newdata) {
  name <- sprintf("format-%d-%s.rds", fit$format, fit$family)
  path <- file.path("tests", "testthat", "fixtures", name)
  if (file.exists(path)) {
    stop(path, " exists, and later versions must keep reading it.", call. = FALSE)
  }
  fixture <- list(
    fit = fit,
    newdata = newdata,
    draws = predict(fit, newdata, type = "link", draws = TRUE),
    intervals = predict(fit, newdata, interval = "credible")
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
plots$rain[1:6] <- NA

# `rain` was missing in training, and `sun` is missing only here.
newdata <- plots[5:12, ]
newdata$sun[[8]] <- NA

save_fixture(
  bart(yield ~ log(rain) + sun + site, plots, ntree = 5, ndpost = 12, nchain = 2, nthread = 1),
  newdata
)
predictors <- c("rain", "sun", "soil")
save_fixture(
  bart(plots[predictors], plots$yield > 5, ntree = 5, ndpost = 12, nchain = 2, nthread = 1),
  newdata[predictors]
)
