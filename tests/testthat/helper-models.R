# Rows with a response of every kind.
model_rows <- function(n = 90) {
  set.seed(3)
  rows <- data.frame(
    x = runif(n),
    gap = replace(runif(n), 1:8, NA),
    soil = factor(rep_len(c("clay", "loam", "sand"), n)),
    site = rep(letters[1:6], length.out = n, each = 5),
    years = runif(n, 1, 3)
  )
  f <- 3 * rows$x + (rows$soil == "loam") - 2
  rows$y <- f + rnorm(n, sd = 0.5)
  rows$wet <- factor(ifelse(f + rnorm(n) > 0, "yes", "no"))
  rows$grade <- cut(f + 0.7 * sin(7 * seq_len(n)), c(-Inf, -1, 0, 0.7, Inf), ordered_result = TRUE)
  rows$kind <- factor(rows$grade, labels = c("d", "a", "d", "b c"), ordered = FALSE)
  rows$tries <- seq_len(n) %% 7
  rows$hits <- round(rows$tries * plogis(rows$y))
  rows$claims <- rnbinom(n, size = 3, mu = rows$years * exp(f + 1))
  time <- rexp(n, exp(f))
  rows$time <- pmin(time, 2 * rows$years)
  rows$status <- as.double(time == rows$time)
  rows
}

# A line for every model: the arguments of bart() besides its data, the `values` that a row's mean
# has if it has several, and the verbs that it `refuses`, each with words from the error.
model_table <- list(
  gaussian = list(args = list(y ~ x + gap + soil)),

  smooth = list(
    args = list(y ~ x + gap + soil + site + offset(years), weights = quote(years), smooth = TRUE),
    refuses = c(prior = "`smooth` and `linear`")
  ),

  linear = list(args = list(y ~ x + gap + soil, linear = "x"), refuses = c(prior = "`linear`")),

  smooth_logit = list(
    args = list(cbind(hits, tries - hits) ~ x + gap + soil + (1 | site), smooth = TRUE),
    refuses = c(
      prior = "`smooth`",
      prediction = "no prediction",
      quantile = "logit",
      sd = "logit",
      select = "group terms"
    )
  ),

  weighted = list(args = list(y ~ x + gap + soil + offset(years), weights = quote(years), k = NA)),

  variance = list(args = list(y ~ x + gap + soil, variance = c("x", "soil"))),

  student_variance = list(args = list(y ~ x + gap + soil, family = "student", variance = TRUE)),

  poisson = list(args = list(claims ~ x + gap + soil, family = "poisson", weights = quote(years))),

  negbin = list(args = list(claims ~ x + gap + soil + offset(log(years)), sparse = TRUE)),

  ph = list(
    args = list(survival::Surv(time, status) ~ x + gap + soil),
    refuses = c(sd = "ph", r_squared = "ph")
  ),

  monotone = list(args = list(y ~ x + gap + soil, monotone = c(x = 1, gap = -1))),

  causal = list(
    fitter = quote(bart_causal),
    args = list(y ~ x + gap + soil, treatment = "wet"),
    refuses = c(cv = "treatment", select = "treatment")
  ),

  causal_probit = list(
    fitter = quote(bart_causal),
    args = list(wet ~ x + gap + soil + (1 | site), treatment = "status"),
    refuses = c(
      cv = "treatment",
      select = "treatment",
      prediction = "no prediction",
      quantile = "probit",
      sd = "probit"
    )
  ),

  groups = list(
    args = list(y ~ x + gap + soil + (x | site) + (1 | site:soil)),
    refuses = c(select = "group terms")
  ),

  grouped_hazards = list(
    args = list(survival::Surv(time, status) ~ x + gap + soil + (x || site)),
    refuses = c(sd = "ph", r_squared = "ph", select = "group terms")
  ),

  aft = list(
    args = list(survival::Surv(time, status, type = "left") ~ x + gap + soil, variance = "x"),
    refuses = c(r_squared = "aft", pp_check = "interval-censored")
  ),

  student = list(args = list(y ~ x + gap + soil, weights = quote(years), family = "student")),

  logit = list(
    args = list(cbind(hits, tries - hits) ~ x + gap + soil + offset(years)),
    refuses = c(prediction = "no prediction interval", quantile = "logit", sd = "logit")
  ),

  counted = list(
    args = list(wet ~ x + gap + soil, weights = quote(tries + 1)),
    refuses = c(prediction = "no prediction interval", quantile = "probit", sd = "probit")
  ),

  multinomial = list(
    args = list(kind ~ x + gap + soil),
    values = 3,
    refuses = c(
      prediction = "no prediction interval",
      quantile = "multinomial",
      sd = "multinomial",
      r_squared = "multinomial",
      panels = "multinomial"
    )
  ),

  ordinal = list(
    args = list(grade ~ x + gap + soil + offset(years)),
    values = 4,
    refuses = c(
      prediction = "no prediction interval",
      quantile = "ordinal",
      sd = "ordinal",
      r_squared = "ordinal"
    )
  ),

  probit = list(
    args = list(wet ~ x + gap + soil, sparse = TRUE),
    refuses = c(prediction = "no prediction interval", quantile = "probit", sd = "probit")
  )
)
