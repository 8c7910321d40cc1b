# The one fitting function: runs the chains, and fills a fit with their draws.

fit_bart <- function(
  training,
  settings,
  x_test = NULL,
  offset_test = NULL,
  call = NULL,
  progress = NULL
) {
  fit <- new_fit(new_model(training, read_response(training, settings$family), settings), call)
  inform_suspect_text(training$x, fit$encoding)
  fit["test"] <- list(prepare_test_rows(fit, x_test, offset_test, "inform"))
  # With its class, each use of a component would look for a method, which a small fit feels.
  model <- unclass(fit)
  keep <- choose_kept_fits(model, model$settings$draws)
  data <- model_data(model)
  model <- learn_priors(model, data)
  print_cuts(data$grid, model$encoding, model$settings)
  run <- sample_chains(model, data, plan_chains(model$settings), keep[["train"]], progress)
  add_fits(`class<-`(add_chains(model, run), class(fit)), keep, run$fits)
}

# Whether to keep the draws at the training and the test rows.
choose_kept_fits <- function(fit, draws) {
  rows <- c(train = NROW(fit$y), test = NROW(fit$test$x))
  bytes <- 8 * rows * draws * link_width(fit)
  keep <- bytes <= limits$fit_bytes
  wanted <- fit$settings$keeptrainfits
  keep[["train"]] <- wanted %||% keep[["train"]]
  check_fit_memory(
    rows[["train"]],
    fit$encoding,
    replace(fit$settings, c("draws", "ntree"), list(draws, link_width(fit) * fit$settings$ntree)),
    sum(rows[keep]) * link_width(fit)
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

# The numbers that a row has on the link scale.
link_width <- function(fit) max(length(family_of(fit)$value_names(fit, "link", NULL)), 1)

# Returns the `chains`, the `layout` of their draws and, where the sampler could write them, the
# `fits`.
sample_chains <- function(fit, data, plans, keep_fits, progress = NULL) {
  settings <- fit$settings
  keep_fits <- keep_fits && nrow(data$x) == NROW(fit$y) && !has_cluster()
  args <- c(
    data[c("x", "z", "grid", "offset")],
    describe_model(fit, data),
    list(earlier = fit$trees, kept_fits = keep_fits * link_width(fit), nthread = settings$nthread)
  )
  if (settings$nskip.grows && is.null(fit$trees)) {
    args$gauge <- list(
      family = describe_distribution(fit),
      y = data$y,
      weights = if (family_of(fit)$precisions) data$weights,
      offset = data$offset,
      # A sweep of soft trees costs several of hard ones.
      longest = min(settings$nskip * if (is_smooth(fit)) 8 else 16, 8000)
    )
  }
  sweeps <- mean(vapply(plans, function(plan) as.double(plan$nskip) + plan$ndpost, 0))
  progress <- progress %||%
    new_progress(settings$verbose, sweeps, "Sweeps", settings$printevery, length(plans))
  runs <- run_tasks("rust_sample", args, list(plans = plans), progress, sweeps)
  chains <- lapply(do.call(c, lapply(runs, function(run) run[[1]]$chains)), function(chain) {
    c(chain[names(chain) != "segment"], list(segments = list(chain$segment)))
  })
  list(layout = runs[[1]][[1]]$layout, chains = chains, fits = if (keep_fits) runs[[1]][[2]])
}

# Stores each chain's record, with its trees apart, and the components that stack the chains.
add_chains <- function(fit, run) {
  fit$chains <- lapply(run$chains, function(chain) {
    replace(chain, "segments", length(chain$segments))
  })
  fit <- stack_chains(fit)
  sealed <- seal_trees(run$layout, do.call(c, lapply(run$chains, `[[`, "segments")))
  fit$trees <- sealed$trees
  fit$link.count <- max(vapply(run$layout$terms, `[[`, 0L, "predictor"))
  # Assigning the names would copy the counts, which are large on wide data.
  fit$varcount <- `dimnames<-`(sealed$varcount, list(NULL, fit$encoding$columns))
  fit["k"] <- list(if ("k" %in% colnames(fit$parameters)) unname(fit$parameters[, "k"]))
  components <- family_of(fit)$components(fit)
  fit[names(components)] <- components
  fit
}

stack_chains <- function(fit) {
  fit$chain <- rep(seq_along(fit$chains), lengths(lapply(fit$chains, `[[`, "trace")))
  stacked <- function(name) {
    matrix(as.double(unlist(lapply(fit$chains, `[[`, name))), length(fit$chain), byrow = TRUE)
  }
  fit$parameters <- `dimnames<-`(stacked("parameters"), list(NULL, fit$chains[[1]]$names))
  fit$family.draws <- stacked("family")
  fit$settings$nskip <- max(burn_in_lengths(fit))
  fit
}

burn_in_lengths <- function(fit) lengths(lapply(fit$chains, `[[`, "burn_in"))

# The `trees` of a fit, with their checksum, and the `varcount`.
seal_trees <- function(layout, segments) {
  trees <- c(layout, list(segments = segments))
  sealed <- run_core(rust_seal, list(trees = trees))
  list(trees = c(trees, sealed["checksum"]), varcount = sealed$varcount)
}

# Adds f at the training and test rows. `fits` are the training draws, if the sampler wrote them.
add_fits <- function(fit, keep, fits) {
  link <- read_type(fit, "link")
  on_link_scale <- function(rows, output) {
    request <- c(link, output = output)
    shape_values(
      summarise_rows(fit, rows, request, fit$settings$nthread, fit$settings$verbose),
      request
    )
  }
  train <- training_rows(fit)
  if (!is.null(fits) && !is.null(link$labels)) {
    shape <- c(nrow(fits), NROW(fit$y), length(link$labels))
    attributes(fits) <- list(dim = shape, dimnames = list(NULL, NULL, link$labels))
  }
  fit["yhat.train"] <- list(fits %||% if (keep[["train"]]) on_link_scale(train, "draws"))
  fit["yhat.test"] <- list(
    if (!is.null(fit$test) && keep[["test"]]) on_link_scale(fit$test, "draws")
  )
  if (family_of(fit)$identity) {
    fit$yhat.train.mean <- sampled_means(fit) %||% on_link_scale(train, "means")
    fit["yhat.test.mean"] <- list(if (!is.null(fit$test)) on_link_scale(fit$test, "means"))
  }
  fit$chains <- lapply(fit$chains, replace, "fit_means", NULL)
  if (!fit$settings$keeptrees) {
    fit$means <- fitted_means(fit)
    fit["trees"] <- list(NULL)
  }
  fit
}

# The training means, if the chains averaged every row over every draw.
sampled_means <- function(fit) {
  means <- lapply(fit$chains, `[[`, "fit_means")
  if (all(lengths(means) == NROW(fit$y))) {
    shares <- tabulate(fit$chain) / length(fit$chain)
    total <- 0
    for (j in seq_along(means)) {
      total <- total + means[[j]] * shares[[j]]
    }
    total + (fit$offset %||% 0)
  }
}
