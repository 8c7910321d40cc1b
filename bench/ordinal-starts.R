# Starts three ordinal chains with their cuts a tenth, once and ten times as far apart as they
# should be. Usage: Rscript bench/ordinal-starts.R
source("bench/latent-data.R")
set.seed(1)
d <- simulate_outcome("ordinal", 3000)
fit <- rustbart::bart(d$x, d$y, nskip = 0, ndpost = 3, nchain = 3, nthread = 1, verbose = FALSE)
for (j in 1:3) {
  saved <- fit$chains[[j]]$state$family
  cuts <- 10^(j - 2) * if (is.raw(saved)) readBin(saved, "double", 3) else saved
  fit$chains[[j]]$state$family <- if (is.raw(saved)) writeBin(cuts, raw()) else cuts
}
fit <- rustbart::bart_extend(fit, 1000, verbose = FALSE)
for (j in 1:3) {
  draws <- cbind(fit$parameters[fit$chain == j, 1:3], level = fit$chains[[j]]$trace)
  late <- tail(draws, nrow(draws) / 2)
  print(round(rbind(mean = colMeans(late), sd = apply(late, 2, sd)), 3))
}
