# What a family supplies, and the choice among them. No code outside the `family-` files tests a
# family's name.

# Every family. Under `family = "auto"` the first that claims the response gets it.
family_makers <- function() {
  list(
    ph = family_ph,
    aft = family_aft,
    negbin = family_negbin,
    poisson = family_poisson,
    multinomial = family_multinomial,
    ordinal = family_ordinal,
    logit = family_logit,
    probit = family_probit,
    student = family_student,
    gaussian = family_gaussian
  )
}

# Each family is made once, when it is first asked for.
families <- new.env()

find_family <- function(name) {
  families[[name]] %||% assign(name, family_makers()[[name]](), families)
}

all_families <- function() sapply(names(family_makers()), find_family, simplify = FALSE)

family_of <- function(model) find_family(model[["family"]])

# A family's own fields, laid over the defaults. If one is given twice, the later counts. Each must
# give these:
#
# * `name`, which is also the core's, and `title`, which print() shows.
# * `read(training)`: `y` as a vector or matrix of numbers, its `classes` if it has any, and in
#   `about` whatever else the fit should keep as `fit$outcome`.
# * `describe(model, data)`: the core's fields other than `name`, `y`, `weights` and `offset`.
# * `loss`: one of those in `family-loss.R`.
# * `in_sample(fit)`: named measures of the fit to the training rows.
# * `plot(fit, plquants, cols, ...)`: the panel beside the trace.
new_family <- function(...) {
  family <- list(
    # Whether "auto" picks it for these training data.
    claims = function(training) FALSE,
    # Whether f(x) can miss the mean of a skewed response. Only bart() then picks it unasked.
    robust = FALSE,
    # The call to a stats::family() that means the same, if there is one.
    glm = NULL,
    # Or else a stats::family() that describes a fit.
    fitted_glm = function(fit) NULL,
    # Or else the names that other packages know the family and its link by.
    known_as = NULL,
    # Those of `optional_settings` that apply, and values for the settings that are left NULL.
    settings = character(),
    defaults = list(k = 2),
    takes_offset = TRUE,
    # Whether weights are precisions, which the noise of a new row then depends on.
    precisions = FALSE,
    # Each row's number of trials, if `y` holds them.
    trials = function(y) NULL,
    # Checks the rows of a fit or a fold, and gives what it estimates from them.
    learn = function(model, data) list(),
    # A label for each predictor that gets the model's forest. NULL is one, without a label.
    forests = function(model) NULL,
    # The core's fields for questions about the draws.
    distribution = function(model, times) list(),
    # BayesTree's components that are particular to the family.
    components = function(fit) list(),
    # The parameters whose draws can span many powers of ten, and so have no useful mean.
    skewed = character(),
    # Whether the mean response is f(x) itself.
    identity = FALSE,
    types = c("response", "link", "sd", "quantile"),
    # The `times` that a `type` uses, from those given.
    times = function(fit, type, times) refuse_times(times, type),
    # The names of a row's values under a `type`. NULL is one value, without a name.
    value_names = function(fit, type, times) NULL,
    # What a `type` gives, in words that can follow "Change in".
    quantity = function(fit, type, times) paste("mean of", response_label(fit)),
    link_scale = "link",
    # What `type = "sd"` is the standard deviation of.
    sd_of = response_label,
    # For `type = "class"`, the positions of the classes with these mean responses.
    classify = NULL,
    # Turn numbers like the fit's `y` into the user's form, and the reverse.
    decode = function(y, fit) y,
    encode = function(y, fit, rows) check_length(y, rows, name = "y", unit = response_unit(fit)),
    residuals = function(fit) fit$y - fitted_means(fit),
    # Another `type` of residuals() that gives those.
    residual_name = NULL,
    # For quantile residuals: each response is known to lie above `lower` and at most at `upper`, of
    # so many `trials`. NULL if responses have no order.
    spans = function(fit) list(lower = fit$y, upper = fit$y),
    # Lines for print() about the response.
    describe_response = function(fit) NULL,
    # What folds are balanced by, if anything.
    strata = function(y) NULL,
    # The priors that bart_prior() shows beside that of f(x), `f`, given the core's `description`.
    priors = function(f, description) list(),
    # For bart_causal(): a large effect, as a share of half the range that the prior on f(x) covers.
    effect_unit = NULL,
    # For bart_sampler(): the core's `description` with the `changes` of `$set()`, once checked.
    renew = NULL
  )
  own <- list(...)
  replace(family, names(own), own)
}

refuse_times <- function(times, type) {
  if (!is.null(times)) {
    abort("{.arg times} has no part in {.code type = \"{type}\"} for this model.")
  }
}

# The name of a family, from its name or from what glm() would take.
check_family <- function(family) {
  if (identical(family, "binomial")) {
    family <- stats::binomial
  }
  if (is.function(family)) {
    family <- try_quietly(family()) %||% family
  }
  if (!inherits(family, "family")) {
    return(check_choice(family, c("auto", names(family_makers())), "family"))
  }
  is_same <- function(own) {
    identical(eval(own$glm)[c("family", "link")], family[c("family", "link")])
  }
  found <- names(Filter(is_same, all_families()))
  if (length(found) == 0) {
    abort(
      "There is no {.val {family$family}} family with the {.val {family$link}} link.",
      i = "{.arg family} can be {.or {.val {names(family_makers())}}}."
    )
  }
  found[[1]]
}

# Returns the `family`, and what its `read()` gives.
read_response <- function(training, family) {
  y <- training$y
  if (!is.atomic(y) || is.complex(y) || is.raw(y)) {
    abort(paste(
      "{.arg {training$y_name}} must be numbers, logical values, text or a factor,",
      "not {describe(y)}."
    ))
  }
  missing <- data_numbers(training)[missing_responses(y)]
  if (length(missing) > 0) {
    abort(
      paste(
        "{.arg {training$y_name}} is missing in {length(missing)} row{?s},",
        "first in row {missing[[1]]}."
      ),
      i = "Remove those rows, or use a formula with {.code na.action = na.omit}."
    )
  }
  if (family == "auto") {
    family <- Find(function(name) find_family(name)$claims(training), names(family_makers()))
  }
  chosen <- find_family(family)
  if (!chosen$takes_offset && !is.null(training$offset)) {
    abort("A model of family {.val {family}} has no {.arg offset}.")
  }
  c(list(family = family), chosen$read(training))
}

# A model without data, for bart_prior(): its response runs from -0.5 to 0.5, or is binary.
placeholder_model <- function(settings) {
  family <- if (settings$family == "auto") "gaussian" else settings$family
  if (!family %in% c("gaussian", "probit")) {
    abort("The prior of family {.val {family}} depends on the data, so give them too.")
  }
  learned <- list(range = c(-0.5, 0.5), sigest = 1)
  list(family = family, settings = settle_defaults(settings, family, 0), learned = learned)
}

# For each row. as.character() writes a NaN as text.
missing_responses <- function(y) {
  missing <- if (is.character(y)) is.na(y) | y == "NaN" else is.na(y)
  if (is.matrix(missing)) rowSums(missing) > 0 else as.vector(missing)
}

check_one_column <- function(training) {
  if (NCOL(training$y) != 1) {
    abort(
      "{.arg {training$y_name}} must be one column, not {NCOL(training$y)}.",
      i = if (inherits(training$y, "Surv")) {
        "Survival times need {.fn bart} with the family {.val ph} or {.val aft}."
      }
    )
  }
}
