#' Summarise a fit and check its chains
#'
#' Reports what was fitted, the in-sample fit, the leading variables, tree sizes, acceptance rates
#' and the mixing of the chains, and says whether to run longer.
#'
#' @section When to run longer:
#' R-hat is above 1.1 in most ordinary BART fits, including those that predict well, so the advice
#' does not rest on it. It rests on the Monte Carlo error of a posterior mean, which is how far it
#' would move in another run, as a share of the posterior standard deviation. That is taken from the
#' spread between the chains or from batches within them, whichever is larger, and pooled over f(x)
#' at 200 training rows.
#'
#' A run is long enough if the share is at most 25% and the fit is not drifting. Monte Carlo error
#' then adds at most 3% to the total uncertainty of a typical prediction. Otherwise the advice is a
#' call to [bart_extend()], which thins so that the fit keeps its size:
#'
#' * If the trace is still drifting, to discard the draws and lengthen the burn-in to 20,000 sweeps.
#'   It drifts if the first tenth of its draws is two standard deviations from their second half, or
#'   if the second half of the whole run is surely one from the quarter before.
#' * If the chains have settled apart, to add chains until the share would be 20%. One chain cannot
#'   show this, so it passes only at 10%.
#' * If they agree as well as their length allows, to make them longer.
#'
#' Nothing is advised that would take more than some minutes, or on large data ten default fits. The
#' summary then says what error remains. Sigma and other parameters can mix more slowly than f(x),
#' and the table gives their own errors.
#'
#' @param object A fit from [bart()].
#' @param x The result of `summary()`.
#' @param ... Must be empty.
#' @return A list of class `summary.rustbart`.
#'
#' * `description`: the lines that the fit prints.
#' * `in.sample`: RMSE and R-squared, weighted if the fit is; for classes, accuracy and Brier
#'   score; for survival times, concordance. They flatter the model: use [bart_cv()] to judge it.
#' * `importance`: the result of [bart_importance()].
#' * `leaves`: the share of trees with 1, 2, ... leaves. `NULL` without the trees.
#' * `acceptance`: the share of each kind of proposal that was accepted.
#' * `diagnostics`: for each `variable` of [as_draws.rustbart()]: its `rhat`, its `ess` from
#'   [posterior::ess_bulk()], and `error`, the Monte Carlo error as a share of the posterior
#'   standard deviation.
#' * `error`: that share for f(x) at a typical row, on which the advice rests.
#' * `ndpost`: the further sweeps that are advised, for each existing chain, or 0.
#' * `advice`: the advice in words.
#' @examples
#' set.seed(1)
#' summary(bart(mpg ~ ., mtcars))
#' @name summary.bart
#' @export
summary.rustbart <- function(object, ...) {
  check_dots_empty(...)
  object <- open_fit(object)
  diagnostics <- diagnose_chains(object)
  tally <- function(name) Reduce(`+`, lapply(object$chains, `[[`, name))
  result <- list(
    description = utils::capture.output(print.rustbart(object)),
    in.sample = in_sample_fit(object),
    importance = bart_importance(object, type = default_importance(object)),
    leaves = if (object$settings$keeptrees) leaf_shares(object),
    acceptance = stats::setNames(tally("accepted") / tally("proposed"), object$chains[[1]]$moves),
    diagnostics = diagnostics
  )
  structure(c(result, advise_length(object)), class = "summary.rustbart")
}

in_sample_fit <- function(object) family_of(object)$in_sample(object)

leaf_shares <- function(object) {
  shares <- run_core(rust_tree_sizes, list(trees = stored_trees(object)))
  stats::setNames(shares, seq_along(shares))
}

#' @rdname summary.bart
#' @export
print.summary.rustbart <- function(x, ...) {
  listed <- function(names, values) paste(names, values, collapse = ", ")
  moves <- x$acceptance[!is.na(x$acceptance)]
  lines <- c(
    paste(
      "In-sample fit, which flatters the model:",
      listed(names(x$in.sample), vapply(x$in.sample, format, "", digits = 3))
    ),
    describe_importance(x$importance),
    if (!is.null(x$leaves)) {
      sprintf(
        "Leaves in a tree: %.1f on average, %d at most",
        sum(x$leaves * seq_along(x$leaves)),
        length(x$leaves)
      )
    },
    paste("Proposals accepted:", listed(names(moves), percent(moves)))
  )
  writeLines(c(x$description, "", lines, ""))
  print(format_diagnostics(x$diagnostics), quote = FALSE, right = TRUE)
  writeLines(c("", wrap_advice(x$advice)))
  invisible(x)
}

wrap_advice <- function(advice) {
  unlist(lapply(advice, function(text) if (startsWith(text, " ")) text else strwrap(text)))
}

# The rows of f(x) are condensed to the median and the worst of each measure.
format_diagnostics <- function(diagnostics) {
  is_f <- is_f_variable(diagnostics$variable)
  measures <- as.matrix(diagnostics[c("rhat", "ess", "error")])
  rownames(measures) <- diagnostics$variable
  # A parameter that the model holds fixed has no measures, where the others have.
  fixed <- is.na(diagnostics$ess) & !all(is.na(diagnostics$ess))
  shown <- measures[!is_f & !fixed, , drop = FALSE]
  if (any(is_f)) {
    f <- measures[is_f, , drop = FALSE]
    condensed <- rbind(apply(f, 2, stats::median), c(max(f[, 1]), min(f[, 2]), max(f[, 3])))
    rownames(condensed) <- paste("f(x),", c("median", "worst"), "of", count_of(sum(is_f), "row"))
    shown <- rbind(shown, condensed)
  }
  matrix(
    c(sprintf("%.2f", shown[, 1]), sprintf("%.0f", shown[, 2]), percent(shown[, 3])),
    ncol = 3,
    dimnames = list(rownames(shown), c("R-hat", "Effective draws", "Monte Carlo error / SD"))
  )
}
