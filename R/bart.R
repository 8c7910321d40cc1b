#' Fit Bayesian additive regression trees
#'
#' Samples the posterior of a sum of trees f(x), for numbers, classes, counts or survival times.
#' The arguments up to `verbose` are those of BayesTree, in its order.
#'
#' @param x.train Matrix, data frame or vector of predictors. Columns can be numbers, logical
#'   values, factors, text, dates, times or durations, and can have units and missing values.
#' @param y.train Vector, two-column matrix or `Surv()`: the response; see Families in [bart()]. Of
#'   two classes, the event is the second level, `TRUE` or 1. It cannot have missing values; a
#'   formula leaves such rows out.
#' @param x.test Optional matrix or data frame of rows to predict, with the columns of `x.train`. A
#'   level that was not in the training data counts as missing, with a message.
#' @param sigest Number, a rough estimate of sigma that places its prior. `NA` takes the residual
#'   standard deviation of a (weighted) linear regression, or the standard deviation of y if that
#'   fit is perfect or leaves under two degrees of freedom. The regression uses a fixed subsample
#'   once the rows pass 10,000 or 20 million / columns^2, and gives way to the standard deviation
#'   of y if that leaves under two rows for each column. With group terms, the estimate is at most
#'   the standard deviation of y within groups.
#' @param sigdf,sigquant Numbers: the degrees of freedom of the prior on sigma, and the prior
#'   probability that sigma is below `sigest`.
#' @param k Number of prior standard deviations of f(x) in half the range of y (for probit, in 3;
#'   `vignette("model")` has every family). Larger values shrink more. `NA` samples k, under the
#'   prior 2 * chi(1.5) cut off below 0.1. The default is 2 for regression and `"aft"`, and `NA` for
#'   classes, counts and hazards.
#' @param power,base Numbers. A node at depth d splits with prior probability
#'   `base / (1 + d)^power`. The defaults are 2 and 0.95. `NA` samples either, under a uniform prior
#'   from 0.7 to 3 for `power`, and from 0.2 to 0.95 for `base`. Their draws are not kept.
#' @param binaryOffset Number. For probit, f(x) is shrunk toward this value.
#' @param ntree Whole number of trees. The default is 200, and fewer under `smooth`.
#' @param ndpost,nskip Whole numbers. Each chain runs `nskip` sweeps of burn-in, then `ndpost`
#'   sweeps. By default the data set `nskip`; see Burn-in.
#' @param printevery Whole number of sweeps between progress lines, outside interactive use.
#' @param keepevery Whole number. `ndpost %/% keepevery` draws are kept in all, whatever `nchain`
#'   is: each chain gives an evenly spaced, near-equal share.
#' @param keeptrainfits Logical: keep `yhat.train`? By default, yes unless it would pass 1 GB.
#' @param usequants Logical. `FALSE` spaces the cuts evenly over a column's range, and `TRUE` over
#'   the ranks of its distinct values. `NA` spaces them evenly in the average of the two. Under
#'   `TRUE` and `NA`, cuts are midpoints between values, and all are used if there are at most
#'   `numcut`. `NA` adds some in wide gaps, so that the fit climbs across a gap in several steps.
#' @param numcut Whole number of cuts: one for all columns, or one for each column before or after
#'   [makeind()], matched by name if it has names. The default is 100. Under `usequants = NA` it is
#'   one for every 16 rows, from 100 to 1,000, since large data would outgrow the grid.
#' @param printcutoffs Whole number of each column's cuts to print.
#' @param verbose Logical: show progress once a run has taken two seconds? Never shown inside knitr.
#' @param nchain Whole number of chains. There are never more chains than draws.
#' @param nthread Whole number of threads, which never changes a result. The default is the cores
#'   that R may use, and at most `getOption("mc.cores")`.
#' @param family String, the distribution of the response; see Families. A function or call such as
#'   `binomial("probit")` does as well. `"auto"` chooses from the response.
#' @param weights Numeric vector. For `"gaussian"`, `"student"` and `"aft"` they are precisions: row
#'   i has scale `sigma / sqrt(weights[i])`. Elsewhere they count rows: weight 3 is that row three
#'   times. Zero leaves a row out of the fit. They are never survey weights: put the design's
#'   variables among the predictors, and weight the predictions when you average them.
#' @param offset,offset.test Numeric vectors: known additions to f(x) on the link scale, for the
#'   training and the test rows. Fitted and predicted values include them.
#' @param sparse Logical: put Linero's Dirichlet prior on which variable splits? It helps when few
#'   of many predictors matter. A factor counts as one variable. The default is `FALSE`, except
#'   under `smooth`.
#' @param keeptrees Logical: keep the trees? Prediction needs them.
#' @param factors String. `"auto"` gives dummies to a factor with up to 10 levels, and splits one
#'   with more by subsets of its levels. `"dummies"` and `"subsets"` force either way. Ordered
#'   factors are always split by their order. Without `sparse`, a factor of 11 to 50 levels that is
#'   split by subsets is chosen five times as often as another column.
#' @param smooth Logical: use soft trees, whose splits on numbers send a share of each row to each
#'   side? They suit an f(x) that changes gradually. The defaults are then `NA` for `k`,
#'   `power` and `base`, `sparse = TRUE`, `linear = TRUE` and 50 to 100 trees, by the number of
#'   rows.
#' @param linear Logical, or names of predictors: add a shrunken linear term in all of them that are
#'   not factors, or in those? It is flat beyond the training range, and counts a missing value as
#'   the column's mean. [coef()][coef.rustbart()] gives its slopes.
#' @param variance Logical, or names of predictors: let the noise vary with all predictors, or with
#'   those? See Unequal variance.
#' @param monotone Named vector of 1 and -1, such as `c(dose = 1, price = -1)`: f(x) never falls in
#'   `dose` and never rises in `price`, in any draw and whatever the other predictors are. A missing
#'   value has no place in the order. It takes any predictor but an unordered factor, as the formula
#'   writes it, and no other term may use the same variable. It cannot be combined with `smooth`,
#'   and makes `k = NA` the default.
#' @param formula Formula such as `y ~ .`. It can transform variables, remove them with `-` and hold
#'   `offset()` and [group terms][group-terms] such as `(1 | g)`. An interaction stands for its
#'   variables, since trees find interactions themselves.
#' @param data Data frame holding the variables of `formula`, and of `subset`, `weights` and
#'   `offset`.
#' @param subset Logical or index vector of the rows to use.
#' @param na.action Function that deals with missing values in the response; the default is
#'   `getOption("na.action")`. A missing predictor never removes a row.
#' @param ... For the formula method, any argument from `x.test` on. An unknown or shortened name
#'   is an error, and so is a setting that the family does not use.
#'
#' @return A list of class `c("rustbart", "bart")` that [base::saveRDS()] stores whole.
#'
#' | Component | Content |
#' |---|---|
#' | `yhat.train`, `yhat.test` | Draws of f(x): draws by rows (by classes). `NULL` above 1 GB. |
#' | `yhat.train.mean`, `yhat.test.mean` | Their means, for regression. |
#' | `sigma`, `first.sigma` | Sigma's draws, if it has any, and the first chain's in burn-in. |
#' | `parameters` | Draws by name: sigma, a sampled k, and those of the family and the groups. |
#' | `k` | The draws of a sampled k. A multinomial fit has each class's in `parameters`. |
#' | `varcount` | The number of splits on each column, draws by columns. |
#' | `chain` | The chain behind each draw. |
#' | `y`, `x.train` | The training data. |
#' | `family`, `classes` | The model, and the response's classes; of two, the event is last. |
#' | `sigest`, `binaryOffset`, `call` | As given or estimated. |
#'
#' f(x) is on the link scale, and includes any offset and `binaryOffset`. `y` holds two classes as 0
#' and 1, more classes from 1 on, and a survival time as the two ends between which it lies.
#' `vignette("moving")` lists the components that are worked out for scripts from the BART package.
#' The others are internal.
#'
#' @section Families:
#' | `family` | Response | `"auto"` picks it for |
#' |---|---|---|
#' | `"gaussian"` | Numbers, with normal errors | Numbers |
#' | `"student"` | Numbers, with Student-t errors of learned `df` | Numbers with a few wild values |
#' | `"poisson"` | Counts | |
#' | `"negbin"` | Counts, with variance mean + mean^2 / `size` | Counts with `offset(log(...))` |
#' | `"ph"` | A right-censored [survival::Surv()], with proportional hazards | The same |
#' | `"aft"` | A `Surv()` with any censoring, and log-normal times | Left or interval censoring |
#' | `"probit"` | Two classes, or `cbind(successes, failures)` | Two classes, or all 0 and 1 |
#' | `"logit"` | The same | `cbind()`, or two classes with fractional weights |
#' | `"multinomial"` | Classes | Three or more unordered classes |
#' | `"ordinal"` | Ordered classes, or whole numbers | An ordered factor with three or more |
#'
#' With a log offset, even zeros and ones are taken for counts. `variance` and the prior on sigma
#' are for `"gaussian"`, `"student"` and `"aft"`. Counts and `"ph"` take none of `smooth`, `linear`
#' and `monotone`, and `"multinomial"` takes no `monotone`, offset or group terms.
#' `vignette("outcomes")` has examples.
#'
#' @section Wild values:
#' `"auto"` fits numbers with Student-t errors, and names the rows, if any are wild and the
#' predictors do not explain them. `family = "gaussian"` keeps normal errors.
#'
#' * Distances are from the median of the response less its offset. Up to 1% of the rows can be
#'   wild, or three if that is no more than a tenth.
#' * A value is wild if it is over twice as far out as the rest, and if a Pareto tail that is fitted
#'   to the farthest of the rest, on both sides or on its own, would reach it in under one sample in
#'   1,000. A skewed response has a long tail, so its largest values are not wild, short of 50 times
#'   as far out as the next.
#' * Two or more are explained if up to three conditions on the predictors pick out rows of which
#'   they make up a third, and chance would do so under once in 100 times.
#' * If over half of the responses are equal, as with costs that are mostly zero, or the rest take
#'   two values, the rows are named but the errors stay normal.
#'
#' The rule does not see a mistyped value that lies among the others. If you suspect those, give
#' `family = "student"`. There f(x) is the centre of symmetric errors, which for a skewed response
#' is not the mean, and `sigma` is their scale. The prior on f(x) and `sigest` leave out the rows
#' that are over twice as far out as 95% of them, unless the predictors explain those.
#'
#' @section Classes:
#' Unused levels are dropped. Under `"auto"`, text that looks like numbers or identifiers is an
#' error, and so are an empty class and classes that differ only in case or spaces.
#'
#' Probit and ordinal take only whole `weights`. As in [glm()], shares of successes can come with
#' their trials as `weights`. For `cbind()`, predictions are probabilities and simulated responses
#' are numbers of successes. With rare events among many trials, keep to the logit model with hard
#' trees: the others then mix slowly.
#'
#' A multinomial model has a forest for each class and no reference class, and its f(x) is centred
#' over the classes. In an ordinal model P(y <= j) is `pnorm(cut[j] - f(x))`, and the cut nearest
#' the median is held at 0.
#'
#' @section Counts and hazards:
#' f(x) is the log of the mean count, or of the hazard over a baseline. Its prior is centred on the
#' overall rate, so the units of exposure and of time change nothing. Give the exposure as
#' `offset(log(years))`.
#'
#' The baseline hazard is constant in each of up to 100 bins of time that hold equal shares of the
#' events, and the last bin's goes on for ever. Tied times are taken as exact, as by Breslow's
#' method. Late entry, predictors that change over time and competing risks are refused. See
#' [bart_survival()] for curves.
#'
#' @section Unequal variance:
#' With `variance`, 40 more trees model the log of the noise's scale, and learn how far it varies.
#' `predict(type = "sd")` gives it at any row, `pdbart(type = "sd")` shows what it depends on, and
#' prediction intervals follow it. `sigma` is then its geometric mean over the training rows. So
#' that tied responses cannot drive it to zero, it stays above about 1% of `sigest`.
#'
#' @section Burn-in:
#' Unless you give `nskip`, each chain starts with about 10 * sqrt(rows) sweeps, from 100 to 1,000.
#' It doubles them while the mean log density of the training rows is still rising by more than it
#' would wander: up to four times, or three under `smooth`, and to 8,000 at most. `print()` shows
#' the lengths that the chains chose.
#'
#' @section Differences from BayesTree:
#' Five defaults differ. Passing BayesTree's value restores its setting.
#'
#' | Argument | BayesTree | Here | Why |
#' |---|---|---|---|
#' | `nchain` | 1 | 4 | One chain's intervals are too narrow on large data. |
#' | `nskip` | 100 | 100 to 8,000 | With many rows or little noise, the fit improves for longer. |
#' | `usequants` | `FALSE` | `NA` | One outlier wastes an even grid; large data need more cuts. |
#' | `keeptrainfits` | `TRUE` | `TRUE` up to 1 GB | Larger draws can exhaust memory. |
#' | `k`, for probit | 2 | `NA` | A fixed k gives intervals that miss when the signal is strong. |
#'
#' BayesTree also gives dummies to every factor, as `factors = "dummies"` does for unordered ones,
#' and keeps normal errors when some values are wild, as `family = "gaussian"` does.
#'
#' The sampler differs in three ways. Any node with two rows can split, where BayesTree almost never
#' splits one with under five. The move that changes a rule includes its proposal ratio; without it,
#' variables with few cuts are favoured. And cuts by rank span the whole column, where BayesTree's
#' can leave its upper half without one.
#'
#' @section Formulas:
#' A term's value in a row must depend on that row alone. `log()`, `poly()`, `scale()`,
#' [splines::ns()] and your own row-wise functions qualify. `rank(x)`, `x - mean(x)`, lags and
#' `as.numeric(end - start)`, whose units R picks from all the rows, are refused: make them columns
#' first. The fit copies the functions and constants that its terms use, and of a table in the
#' workspace only the columns that they name.
#'
#' A dot stands for every column that is not behind the response. As in [lm()], that includes
#' columns used for `weights` or an offset: write `y ~ . - w` to leave `w` out.
#'
#' @section Column classes:
#' Columns are converted before any term is evaluated, in training and in new rows alike.
#'
#' | Class | Is read as |
#' |---|---|
#' | `integer64` | Numbers. |
#' | haven's labelled vectors | Their values, with declared missing codes as `NA`. |
#' | `Period`, `Duration`, `Interval`, `ITime` | A `difftime` in seconds. |
#' | `difftime`, `hms`, `units` | Numbers in the training units, to which new rows are converted. |
#'
#' An offset with units is converted to those of the response.
#'
#' @section Missing values:
#' Nothing is imputed and no row is dropped. Each split learns which way missing values go, and can
#' split on missingness itself. `Inf` and `-Inf` are the largest and smallest values. For a value
#' that is missing only in new rows, see [predict.bart()].
#'
#' @section Limits:
#' Up to 100 million rows, a million columns, 10,000 cuts and 100,000 levels in a column, 100,000
#' trees, 1,000 chains, 100 million sweeps and a million kept draws. A fit that the system cannot
#' grant the memory for is refused before sampling. f(x) is resolved to about a ten-millionth of the
#' range of y.
#'
#' @section Threads and clusters:
#' Chains run side by side. With two or more threads for each chain and over 65,000 rows, a chain's
#' hard trees share the rows among them. If a [future::plan()] is set, the chains run on its workers
#' and give the same draws.
#'
#' @references
#' Chipman, H. A., George, E. I. and McCulloch, R. E. (2010). BART: Bayesian additive regression
#' trees. *The Annals of Applied Statistics*, 4(1), 266-298.
#'
#' Linero, A. R. (2018). Bayesian regression trees for high-dimensional prediction and variable
#' selection. *Journal of the American Statistical Association*, 113(522), 626-636.
#'
#' Linero, A. R. and Yang, Y. (2018). Bayesian regression tree ensembles that adapt to smoothness
#' and sparsity. *Journal of the Royal Statistical Society B*, 80(5), 1087-1110.
#' @seealso [predict.bart()], [plot.bart()]
#' @examples
#' set.seed(1)
#' fit <- bart(Ozone ~ ., airquality)
#' fit
#' predict(fit, airquality[1:3, ], interval = "prediction")
#'
#' # A binary response, with predictors and response apart
#' manual <- bart(mtcars[c("mpg", "wt", "hp")], mtcars$am)
#' head(fitted(manual))
#' @export
bart <- function(x.train, ...) {
  refuse_foreign_call(...)
  # R's own error for the start of several names, such as `off`, would not say which was typed.
  check_exact_names()
  known <- names(c(formals(bart.default), formals(bart.formula)))
  refuse_abbreviations(...names(), known)
  UseMethod("bart", dispatch_on(x.train, ...))
}

# A formula given by name need not come first.
dispatch_on <- function(first, ...) {
  value <- if ("formula" %in% ...names()) {
    ...elt(match("formula", ...names()))
  } else if (!missing(first)) {
    first
  } else if ("data" %in% ...names()) {
    abort("{.arg data} was given without a formula.", i = "Put one such as {.code y ~ .} first.")
  }
  if (is.character(value) && length(value) == 1 && grepl("~", value, fixed = TRUE)) {
    abort("The formula is text.", i = "Convert it with {.fn as.formula}.")
  }
  value
}

#' @rdname bart
#' @export
bart.default <- function(
  x.train,
  y.train,
  x.test = NULL,
  sigest = NA,
  sigdf = 3,
  sigquant = 0.90,
  k = NULL,
  power = NULL,
  base = NULL,
  binaryOffset = 0,
  ntree = NULL,
  ndpost = 1000,
  nskip = NULL,
  printevery = 100,
  keepevery = 1,
  keeptrainfits = NULL,
  usequants = NA,
  numcut = NULL,
  printcutoffs = 0,
  verbose = TRUE,
  nchain = 4,
  nthread = NULL,
  family = "auto",
  weights = NULL,
  offset = NULL,
  offset.test = NULL,
  sparse = NULL,
  keeptrees = TRUE,
  factors = c("auto", "dummies", "subsets"),
  smooth = FALSE,
  linear = smooth,
  variance = FALSE,
  monotone = NULL,
  ...
) {
  by_formula <- !missing(x.train) && inherits(x.train, "rustbart_training")
  check_dots_empty(..., .known = names(c(formals(), if (by_formula) formals(bart.formula))))
  settings <- check_settings(mget(setting_names))
  training <- as_training(x.train, y.train, weights, offset)
  fit_bart(training, settings, x.test, offset.test, tidy_call(match.call(), "bart"))
}

#' @rdname bart
#' @export
bart.formula <- function(formula, data = NULL, subset, weights, na.action = NULL, ..., offset) {
  check_exact_names()
  arguments <- row_arguments()
  training <- formula_training(formula, data, arguments, na.action)
  fit <- bart.default(training, NULL, ...)
  fit$call <- tidy_call(match.call(), "bart")
  fit
}

# What a fit's call has in place of a table of data.
unstored <- as.name("<not stored>")

# The call under the generic's name. do.call() puts values there, which would bring along a
# formula's workspace and every column of the data.
tidy_call <- function(call, name) {
  parts <- lapply(as.list(call), function(part) {
    if (inherits(part, "quosure")) {
      part <- rlang::quo_squash(part)
    }
    if (is.call(part)) {
      attributes(part) <- NULL
      if ("function" %in% all.names(part)) utils::removeSource(part) else part
    } else if (is.matrix(part)) {
      part
    } else if (is.data.frame(part)) {
      named_rows(own_column(part), nrow(part), row_labels(part))
    } else {
      own_copy(part)
    }
  })
  tables <- names(parts) %in% c("data", "x.test") & lengths(parts) > 0
  parts[tables & !vapply(parts, is.language, NA)] <- list(unstored)
  as.call(c(as.name(name), parts[-1]))
}
