# Draws docs/figures/speed.png from the results of bench/speed.R beside other packages.
results <- read.csv("output/speed.csv", colClasses = c(level = "character"))
results <- results[!startsWith(results$case, "own") & results$level == "", ]
results <- results[order(results$ratio), ]
is_model <- startsWith(results$case, "model")
labels <- sub("^(huge|shape|loop): ", "", results$case)

png("docs/figures/speed.png", width = 8.8, height = 10.5, units = "in", res = 100)
par(mar = c(4.2, 19, 0.5, 1))
rows <- seq_along(labels)
plot(
  results$ratio,
  rows,
  log = "x",
  xlim = c(min(results$least, 1), 1.5 * max(results$ratio)),
  type = "n",
  yaxt = "n",
  ylab = "",
  xlab = "Times faster than the peer"
)
abline(h = rows, col = "grey92")
abline(v = 1, col = "grey60")
segments(results$least, rows, results$most, rows, col = "#0072B2")
points(results$ratio, rows, pch = 16, col = ifelse(is_model, "#D55E00", "#0072B2"))
text(results$most, rows, signif(results$ratio, 2), pos = 4, cex = 0.75)
axis(2, rows, labels, las = 1, cex.axis = 0.85, tick = FALSE)
invisible(dev.off())
