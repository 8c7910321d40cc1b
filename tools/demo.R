# Fits a regression and a binary response, predicts held-out rows and writes the plots.
library(rustbart)
folder <- commandArgs(trailingOnly = TRUE)[[1]]
set.seed(1)

save_plot <- function(fit, name) {
  path <- file.path(folder, paste0(name, ".png"))
  png(path, width = 9, height = 4.5, units = "in", res = 120)
  plot(fit)
  dev.off()
  cat("Wrote", path, "\n\n")
}

held_out <- sample(nrow(MASS::Boston), 100)
test <- MASS::Boston[held_out, ]
housing <- bart(medv ~ ., MASS::Boston[-held_out, ])
print(housing)
prices <- data.frame(observed = test$medv, predict(housing, test, interval = "prediction"))
print(head(prices), digits = 3)
cat(sprintf(
  "Held out: RMSE %.2f; the 95%% intervals cover %.0f%%\n",
  sqrt(mean((prices$observed - prices$fit)^2)),
  100 * mean(prices$lwr <= prices$observed & prices$observed <= prices$upr)
))
save_plot(housing, "boston")

diabetes <- bart(type ~ ., MASS::Pima.tr)
print(diabetes)
risks <- data.frame(
  observed = MASS::Pima.te$type,
  predict(diabetes, MASS::Pima.te, interval = "credible")
)
print(head(risks), digits = 2)
cat(sprintf(
  "Held out: %.0f%% classified correctly\n",
  100 * mean((risks$fit > 0.5) == (risks$observed == "Yes"))
))
save_plot(diabetes, "pima")
