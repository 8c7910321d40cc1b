# The one fitting function: runs the chains, and fills a fit with their draws.

fit_bart <- function(
  training,
  settings,
  x_test = NULL,
  offset_test = NULL,
  call = NULL,
  progress = NULL
) {
  response <- read_response(training, settings$family)
  settings <- settle_defaults(settings, response$family, length(weighted_rows(training)))
  encoding <- learn_encoding(training$x, settings$factors)
  inform_suspect_text(training$x, encoding)
  fit <- new_fit(training, response, encoding, settings, call)
  fit["test"] <- list(prepare_test_rows(fit, x_test, offset_test, "inform"))
  keep <- choose_kept_fits(fit, settings$draws)
  data <- prepare_data(training$x, fit$y, fit$weights, fit$offset, encoding, settings)
  print_cuts(data$grid, encoding, settings)
  run <- sample_chains(fit, data, plan_chains(settings), keep[["train"]], progress)
  add_fits(add_chains(fit, run, data$grid), keep, run$fits)
}

# Whether to keep the draws at the training and the test rows.
choose_kept_fits <- function(fit, draws) {
  rows <- c(train = length(fit$y), test = NROW(fit$test$x))
  bytes <- 8 * rows * draws
  keep <- bytes <= limits$fit_bytes
  wanted <- fit$settings$keeptrainfits
  keep[["train"]] <- wanted %||% keep[["train"]]
  check_fit_memory(
    rows[["train"]],
    fit$encoding,
    replace(fit$settings, "draws", draws),
    sum(rows[keep])
  )
  for (part in names(rows)[!keep & c(is.null(wanted), TRUE)]) {
    inform(
      "{.field yhat.{part}} would take {format_bytes(bytes[[part]])}, so it is left out.",
      i = "For the draws at the rows you need, use {.code predict(fit, newdata, draws = TRUE)}."
    )
  }
  keep
}

print_cuts <- function(grid, encoding, settings) {
  if (settings$printcutoffs > 0 && settings$verbose) {
    cuts <- split(
      grid$cuts,
      factor(rep(seq_along(grid$counts), grid$counts), seq_along(grid$counts))
    )
    first <- vapply(
      cuts,
      function(cuts) toString(signif(utils::head(cuts, settings$printcutoffs), 6)),
      ""
    )
    cat(paste0("Cuts of ", encoding$columns, ": ", first, "\n")[grid$counts > 0], sep = "")
  }
}

# Returns the `chains`, the scale of their trees and, where the sampler could write them, the
# `fits`.
sample_chains <- function(fit, data, plans, keep_fits, progress = NULL) {
  settings <- fit$settings
  response <- core_response(data, settings)
  args <- list(
    x = data$x,
    grid = data$grid,
    response = response,
    prior = core_prior(settings, fit$encoding),
    earlier = fit$trees,
    offset = data$offset,
    keep_fits = keep_fits && nrow(data$x) == length(fit$y) && !has_cluster(),
    nthread = settings$nthread
  )
  sweeps <- plans[[1]]$nskip + plans[[1]]$ndpost
  progress <- progress %||%
    new_progress(settings$verbose, sweeps, "Sweeps", settings$printevery, length(plans))
  runs <- run_tasks("rust_sample", args, list(plans = plans), progress, sweeps)
  run <- runs[[1]]
  run$chains <- do.call(c, lapply(runs, `[[`, "chains"))
  run$sigest <- response$sigest
  run
}

# Stores each chain's record, with its trees apart, and the components that stack the chains.
add_chains <- function(fit, run, grid) {
  segments <- do.call(c, lapply(run$chains, `[[`, "segments"))
  trees <- list(
    grid = grid,
    center = run$center,
    step = run$step,
    ntree = fit$settings$ntree,
    segments = segments
  )
  sealed <- run_core(rust_seal, list(trees = trees))
  fit$trees <- c(trees, sealed["checksum"])
  fit$varcount <- structure(sealed$varcount, dimnames = list(NULL, fit$encoding$columns))
  fit$chains <- lapply(run$chains, function(chain) {
    replace(chain, "segments", length(chain$segments))
  })
  stacked <- function(name) unlist(lapply(run$chains, `[[`, name))
  fit$chain <- rep(seq_along(run$chains), lengths(lapply(run$chains, `[[`, "trace")))
  fit["k"] <- list(if (is.na(fit$settings$k)) stacked("k"))
  if (fit$family == "gaussian") {
    burn_in <- run$chains[[1]]$burn_in
    fit$first.sigma <- burn_in[seq_along(burn_in) %% fit$settings$keepevery == 0 & !is.na(burn_in)]
    fit$sigma <- stacked("trace")
    fit$sigest <- run$sigest
  }
  fit
}

# Adds f at the training and test rows. `fits` are the training draws, if the sampler wrote them.
add_fits <- function(fit, keep, fits) {
  on_link_scale <- function(rows, output) {
    summarise_rows(
      fit,
      rows,
      output,
      probit = FALSE,
      nthread = fit$settings$nthread,
      verbose = fit$settings$verbose
    )
  }
  train <- training_rows(fit)
  fit["yhat.train"] <- list(fits %||% if (keep[["train"]]) on_link_scale(train, "draws"))
  fit["yhat.test"] <- list(
    if (!is.null(fit$test) && keep[["test"]]) on_link_scale(fit$test, "draws")
  )
  if (fit$family == "gaussian") {
    fit$yhat.train.mean <- sampled_means(fit) %||% c(on_link_scale(train, "means"))
    fit["yhat.test.mean"] <- list(if (!is.null(fit$test)) c(on_link_scale(fit$test, "means")))
  }
  fit$chains <- lapply(fit$chains, replace, "fit_sums", NULL)
  if (!fit$settings$keeptrees) {
    fit["probabilities"] <- list(if (fit$family == "probit") fitted_means(fit))
    fit["trees"] <- list(NULL)
  }
  fit
}

# The training means, if the chains summed every row over every draw.
sampled_means <- function(fit) {
  sums <- Reduce(`+`, lapply(fit$chains, `[[`, "fit_sums"))
  if (length(sums) == length(fit$y)) {
    fit$trees$center + fit$trees$step * sums / length(fit$chain) + (fit$offset %||% 0)
  }
}
