#' What the prior implies
#'
#' Gives the prior's tree sizes, f(x) at any one row, and sigma, computed exactly and without
#' sampling. Without data the family must be `"gaussian"` or `"probit"`; for the first, f(x) is for
#' a response that runs from -0.5 to 0.5, and sigma is in units of `sigest`. `smooth` and `linear`
#' are refused, since the spread of f(x) then differs from row to row. Group effects and the forests
#' for a variance or a treatment's effect are left out.
#'
#' Tree sizes assume that every node has rows and cuts to split, so on very small data they are too
#' large. They are followed up to 100 leaves, and a quantile beyond that is `Inf`.
#'
#' @param x.train Optional predictors, as for [bart()]; or a fit, whose prior is described.
#' @inheritParams bart
#' @param offset Numeric vector, a known addition to f(x) on the link scale.
#' @param level Number, the prior probability between `lwr` and `upr`.
#' @param x A table from `bart_prior()`.
#' @param ... Arguments of [bart()], such as `base`, `power`, `k`, `sigdf`, `sigquant` and `family`.
#'   With a fit, they replace its own. For `plot()`, graphical arguments for every panel.
#' @return A data frame with a row for each `quantity`: the leaves in a tree, f(x), and as the
#'   family has them, sigma, the probability of the event or the negative binomial's size.
#'   `estimate` is the prior median, and the interval runs from `lwr` to `upr`. The attribute
#'   `"leaves"` holds the probabilities of 1, 2, ... leaves.
#' @examples
#' bart_prior()
#' bart_prior(base = 0.5, power = 1, family = "probit")
#' plot(bart_prior(mpg ~ ., mtcars, k = 3))
#' @export
bart_prior <- function(x.train, ...) {
  UseMethod("bart_prior", dispatch_on(x.train, ...))
}

#' @rdname bart_prior
#' @export
bart_prior.default <- function(x.train, y.train, ..., weights = NULL, offset = NULL, level = 0.95) {
  check_exact_names()
  settings <- check_settings(merge_settings(list(...), names(formals())))
  if (missing(x.train)) {
    if (!missing(y.train) || !is.null(weights) || !is.null(offset)) {
      abort("{.arg y.train}, {.arg weights} and {.arg offset} need {.arg x.train}.")
    }
    return(prior_table(placeholder_model(settings), list(y = c(0, 1)), level))
  }
  training <- as_training(x.train, y.train, weights, offset)
  model <- new_model(training, read_response(training, settings$family), settings)
  data <- model_data(model)
  prior_table(learn_priors(model, data), data, level)
}

#' @rdname bart_prior
#' @export
bart_prior.formula <- function(
  formula,
  data = NULL,
  subset,
  weights,
  na.action = NULL,
  ...,
  offset
) {
  check_exact_names()
  arguments <- row_arguments()
  bart_prior.default(formula_training(formula, data, arguments, na.action), NULL, ...)
}

#' @rdname bart_prior
#' @export
bart_prior.rustbart <- function(x.train, ..., level = 0.95) {
  x.train <- open_fit(x.train)
  refuse_effect_forest(x.train)
  own <- x.train$settings[setting_names]
  given <- list(...)
  settings <- check_settings(merge_settings(c(own[!names(own) %in% names(given)], given)))
  if (settings$family != x.train$family) {
    abort("{.arg family} cannot differ from the fit's.", i = "Give the data in place of the fit.")
  }
  x.train$settings <- settle_defaults(settings, settings$family, 0)
  prior_table(x.train, model_data(x.train), level)
}

prior_table <- function(model, data, level) {
  settings <- model$settings
  refuse_smooth_prior(settings)
  level <- check_probability(level)
  leaves <- prior_leaves(settings$base, settings$power)
  about <- list(level = level, laws = prior_laws(model, data))
  probabilities <- c(0.5, interval_ends(level))
  sizes <- findInterval(probabilities, cumsum(leaves), left.open = TRUE) + 1
  quantiles <- cbind(
    `leaves in a tree` = replace(sizes, sizes > length(leaves), Inf),
    vapply(about$laws, law_quantiles, numeric(3), probabilities)
  )
  columns <- list(
    quantity = colnames(quantiles),
    estimate = unname(quantiles[1, ]),
    lwr = unname(quantiles[2, ]),
    upr = unname(quantiles[3, ])
  )
  structure(new_table(columns, "rustbart_prior", about), leaves = leaves)
}

# The probabilities of 1 to `most` leaves. A node is a leaf, or else the sum of two independent
# nodes one level down. A tree of at most `most` leaves has no split at depth `most - 1`.
prior_leaves <- function(base, power, most = 100) {
  if (anyNA(c(base, power))) {
    # A sampled number is stood in for by the midpoints of its range.
    ends <- matrix(rust_depth_ranges(), 2)
    middles <- function(ends) ends[[1]] + diff(ends) * (seq_len(8) - 0.5) / 8
    bases <- if (is.na(base)) middles(ends[, 1]) else base
    powers <- if (is.na(power)) middles(ends[, 2]) else power
    return(rowMeans(mapply(prior_leaves, rep(bases, each = length(powers)), powers)))
  }
  total <- outer(seq_len(most), seq_len(most), `+`)
  small <- total <= most
  sizes <- numeric(most)
  for (depth in rev(seq_len(most) - 1)) {
    splits <- base / (1 + depth)^power
    sizes <- c(1 - splits, splits * rowsum(outer(sizes, sizes)[small], total[small]))
  }
  sizes
}

# The prior on each quantity. f(x) is an equal mixture of normals, with a `scale` for each value of
# k; a sampled k is stood in for by many of its quantiles.
prior_laws <- function(model, data) {
  description <- describe_family(model, data)
  core <- run_core(rust_prior, list(family = description))
  k <- if (is.na(model$settings$k)) core$k else model$settings$k
  f <- list(kind = "f", centre = sum(core$range / 2), scale = diff(core$range / 2) / k)
  c(list(`f(x)` = f), family_of(model)$priors(f, description))
}

law_quantiles <- function(law, probabilities) {
  if (law$kind == "size") {
    return(log(probabilities)^-2)
  }
  if (law$kind == "sigma") {
    return(law$scale * sqrt(law$df / stats::qchisq(probabilities, law$df, lower.tail = FALSE)))
  }
  widest <- max(law$scale)
  solve <- function(p) {
    gap <- function(z) mean(stats::pnorm(z * widest / law$scale)) - p
    if (p == 0.5) 0 else stats::uniroot(gap, c(-10, 10), tol = 1e-12)$root
  }
  f <- law$centre + widest * vapply(probabilities, solve, 0)
  if (law$kind == "probability") law_link(law)$linkinv(f) else f
}

law_link <- function(law) stats::make.link(law[["link"]] %||% "probit")

# The prior probability below each of `values`.
law_below <- function(law, values) {
  if (law$kind == "size") {
    return(exp(-1 / sqrt(values)))
  }
  if (law$kind == "sigma") {
    return(stats::pchisq(law$df * (law$scale / values)^2, law$df, lower.tail = FALSE))
  }
  f <- if (law$kind == "probability") law_link(law)$linkfun(values) else values
  rowMeans(stats::pnorm(outer(f - law$centre, law$scale, `/`)))
}

#' @export
print.rustbart_prior <- function(x, digits = 3, ...) {
  print.data.frame(x, digits = digits, ...)
  leaves <- attr(x, "leaves")
  if (!is.null(leaves)) {
    shares <- sprintf("%.2f", c(leaves[1:4], max(1 - sum(leaves[1:4]), 0)))
    writeLines(paste("Probability of 1, 2, 3, 4 and more leaves:", toString(shares)))
  }
  invisible(x)
}

#' @rdname bart_prior
#' @export
plot.rustbart_prior <- function(x, ...) {
  laws <- table_about(x)$laws
  leaves <- attr(x, "leaves")
  shown <- max(min(sum(cumsum(leaves) < 0.995) + 1, 20), 5)
  local_panels(1, 1 + length(laws))
  plot_bars(
    seq(0.5, shown + 0.5),
    leaves[seq_len(shown)],
    "Leaves in a tree",
    "Prior probability",
    ...
  )
  for (name in names(laws)) {
    law <- laws[[name]]
    ends <- switch(
      law$kind,
      f = law_quantiles(law, if (length(law$scale) > 1) c(0.025, 0.975) else c(0.001, 0.999)),
      sigma = c(0, law_quantiles(law, 0.98)),
      size = c(0, law_quantiles(law, 0.75)),
      probability = 0:1
    )
    edges <- seq(ends[[1]], ends[[2]], length.out = 51)
    plot_bars(edges, diff(law_below(law, edges)) / diff(edges), name, "Prior density", ...)
  }
  invisible(x)
}

plot_bars <- function(edges, heights, across, up, ..., col = plot_colours(1)) {
  open_plot(list(xlim = range(edges), ylim = c(0, max(heights)), xlab = across, ylab = up), ...)
  border <- if (length(heights) > 20) col else "white"
  graphics::rect(edges[-length(edges)], 0, edges[-1], heights, col = col, border = border)
}
