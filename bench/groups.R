# Group terms beside nlme and lme4, the coverage for new groups, the cost of a sweep, and scaling.
# Usage: Rscript bench/groups.R [agreement] [coverage] [speed] [scale]
library(rustbart)
options(width = 140, digits = 3)

fit_quietly <- function(...) suppressMessages(bart(..., nthread = 1, verbose = FALSE))

effective <- function(draws) round(posterior::ess_bulk(matrix(draws, ncol = 4)))

# Friedman's function, plus groups of `size` rows with a treatment `w`, an intercept and a slope in
# `t`.
grouped_rows <- function(groups, size, intercept_sd = 1, slope_sd = 0) {
  n <- groups * size
  x <- as.data.frame(matrix(runif(n * 10), n))
  g <- rep(seq_len(groups), each = size)
  rows <- cbind(x, g = g, w = g %% 2, t = runif(n, -1, 1))
  f <- 10 * sin(pi * x$V1 * x$V2) + 20 * (x$V3 - 0.5)^2 + 10 * x$V4 + 5 * x$V5
  effects <- rnorm(groups, sd = intercept_sd)[g] + (1 + rnorm(groups, sd = slope_sd)[g]) * rows$t
  cbind(rows, f = f, y = f + rows$w + effects + rnorm(n))
}

friedman <- function(rest) as.formula(paste("y ~", paste0("V", 1:10, collapse = " + "), rest))

# `sds` are the reference's, in the order of the fit's, and `effect` its estimate and standard
# error.
compare <- function(case, fit, vary, sds, effect) {
  own <- fit$parameters[, startsWith(colnames(fit$parameters), "sd["), drop = FALSE]
  draws <- c(as.array(bart_contrast(fit, vary, type = "link")))
  data.frame(
    case = case,
    quantity = c(colnames(own), names(vary)),
    mean = c(colMeans(own), mean(draws)),
    sd = c(apply(own, 2, sd), sd(draws)),
    reference = c(sds, effect[[1]]),
    se = c(rep(NA, length(sds)), effect[[2]]),
    ess = c(apply(own, 2, effective), effective(draws)),
    row.names = NULL
  )
}

beside_lme <- function(case, formula, data, vary, fixed, random, coefficient = names(vary)) {
  model <- nlme::lme(fixed, data, random)
  sds <- suppressWarnings(as.numeric(nlme::VarCorr(model)[, "StdDev"]))
  effect <- summary(model)$tTable[coefficient, ]
  compare(case, fit_quietly(formula, data), vary, head(sds[!is.na(sds)], -1), effect)
}

agreement <- function() {
  teeth <- function(case, formula, fixed, random) {
    data <- transform(nlme::Orthodont, age = age - 11)
    beside_lme(case, formula, data, list(Sex = c("Male", "Female")), fixed, random, "SexFemale")
  }
  # The reference knows Friedman's function.
  simulated <- function(case, data, term, random) {
    beside_lme(case, friedman(paste("+ w + t +", term)), data, list(w = 0:1), y ~ f + w + t, random)
  }
  schools <- merge(nlme::MathAchieve, nlme::MathAchSchool[c("School", "Sector")])
  pupils <- MathAch ~ Minority + Sex + SES + MEANSES + Sector
  sector <- list(Sector = c("Public", "Catholic"))
  by_school <- update(pupils, . ~ . + (1 | School))
  nested <- transform(grouped_rows(200, 10), a = (g - 1) %/% 5)
  nested$y <- nested$y + rnorm(40, sd = 2)[nested$a + 1]
  rbind(
    teeth("Orthodont", distance ~ age + Sex + (1 | Subject), distance ~ age + Sex, ~ 1 | Subject),
    teeth(
      "with slopes",
      distance ~ age + Sex + (age | Subject),
      distance ~ age * Sex,
      ~ age | Subject
    ),
    beside_lme("MathAchieve", by_school, schools, sector, pupils, ~ 1 | School, "SectorCatholic"),
    simulated("30 of 60", grouped_rows(30, 60, 2), "(1 | g)", ~ 1 | g),
    simulated("500 of 4", grouped_rows(500, 4), "(1 | g)", ~ 1 | g),
    simulated("slopes", grouped_rows(100, 20, 1, 1), "(t | g)", ~ t | g),
    simulated("nested", nested, "(1 | a / g)", ~ 1 | a / g),
    other_families()
  )
}

other_families <- function() {
  g <- rep(1:300, each = 4)
  rows <- data.frame(g = g, w = g %% 2, x = runif(1200))
  link <- -0.5 + 0.5 * rows$w + rows$x + rnorm(300, sd = 0.8)[g]
  one <- function(family, y, glm) {
    rows$y <- y
    model <- lme4::glmer(y ~ w + x + (1 | g), rows, glm, nAGQ = 7)
    fit <- fit_quietly(y ~ w + x + (1 | g), rows, family = family)
    compare(family, fit, list(w = 0:1), lme4::getME(model, "theta"), coef(summary(model))["w", ])
  }
  rbind(
    one("probit", rbinom(1200, 1, pnorm(link)), binomial("probit")),
    one("logit", rbinom(1200, 1, plogis(link)), binomial),
    one("poisson", rpois(1200, exp(link)), poisson)
  )
}

coverage <- function() {
  share <- function(fit, test, y) {
    ends <- suppressMessages(predict(
      fit,
      test,
      interval = "prediction",
      level = 0.9,
      verbose = FALSE,
      nthread = 1
    ))
    mean(y >= ends[, "lwr"] & y <= ends[, "upr"])
  }
  simulated <- function(term, ...) {
    shares <- replicate(4, {
      test <- transform(grouped_rows(1000, 1, ...), g = -g)
      fit <- fit_quietly(
        friedman(paste("+ w + t +", term)),
        grouped_rows(100, 10, ...),
        ndpost = 400
      )
      share(fit, test, test$y)
    })
    c(mean(shares), sd(shares) / 2)
  }
  held_out <- function(formula, data, folds) {
    search <- suppressMessages(bart_cv(
      formula,
      data,
      list(k = 2),
      folds,
      level = 0.9,
      ndpost = 200,
      nthread = 1
    ))
    c(search$results$coverage, NA)
  }
  pupils <- MathAch ~ Minority + Sex + SES + MEANSES + (1 | School)
  found <- rbind(
    intercepts = simulated("(1 | g)", 2),
    slopes = simulated("(t | g)", 2, 2),
    Orthodont = held_out(distance ~ age + Sex + (1 | Subject), nlme::Orthodont, 9),
    MathAchieve = held_out(pupils, nlme::MathAchieve, 3)
  )
  `colnames<-`(found, c("coverage", "se"))
}

cpu <- function(code) sum(system.time(code)[1:2])

# The time of a one-sweep run is taken off, and the cases take turns.
speed <- function() {
  rows <- grouped_rows(500, 20, 1, 1)[sample(10000), ]
  ours <- function(rest) {
    function(sweeps) fit_quietly(friedman(rest), rows, nskip = sweeps, ndpost = 1, nchain = 1)
  }
  theirs <- function(sweeps) {
    dbarts::rbart_vi(
      friedman("+ w + t"),
      rows,
      group.by = rows$g,
      n.trees = 200,
      n.burn = sweeps,
      n.samples = 2,
      n.thin = 1,
      n.chains = 1,
      n.threads = 1,
      verbose = FALSE,
      keepTrees = FALSE
    )
  }
  per_sweep <- function(run, sweeps) 1000 * (cpu(run(sweeps + 1)) - cpu(run(1))) / sweeps
  cases <- list(
    plain = ours("+ w + t"),
    intercepts = ours("+ w + t + (1 | g)"),
    slopes = ours("+ w + t + (t | g)")
  )
  times <- replicate(11, c(vapply(cases, per_sweep, 0, 2000), dbarts = per_sweep(theirs, 40)))
  ratios <- apply(sweep(times, 2, times["plain", ], `/`), 1, quantile, c(0.5, 0.25, 0.75))
  cbind(ms = apply(times, 1, median), t(ratios))
}

# Groups of three rows. Each size runs in a new process, whose peak memory Linux reports.
scale <- function() {
  one <- function(groups) {
    callr::r(args = list(groups), function(groups) {
      peak <- function() {
        as.numeric(gsub("\\D", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE))) /
          1024
      }
      g <- rep(seq_len(groups), each = 3)
      rows <- data.frame(g = paste0("id", g), x = runif(3 * groups), w = g %% 2)
      rows$y <- rows$x + rows$w + rnorm(groups)[g] + rnorm(3 * groups)
      loadNamespace("rustbart")
      before <- peak()
      time <- system.time({
        fit <- rustbart::bart(
          y ~ x + w + (1 | g),
          rows,
          nskip = 100,
          ndpost = 100,
          nchain = 1,
          nthread = 1,
          keeptrainfits = FALSE
        )
        predict(fit, rows, nthread = 1)
      })
      c(
        groups = groups,
        seconds = sum(time[1:2]),
        megabytes = peak() - before,
        sd = mean(fit$parameters[, 2])
      )
    })
  }
  t(vapply(c(1e4, 1e5), one, numeric(4)))
}

parts <- list(agreement = agreement, coverage = coverage, speed = speed, scale = scale)
wanted <- commandArgs(TRUE)
for (name in if (length(wanted) > 0) wanted else names(parts)) {
  set.seed(11)
  print(parts[[name]]())
}
