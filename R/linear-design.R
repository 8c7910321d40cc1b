# The columns of a linear model whose formula has interactions.

# For each column of the design, the encoded columns whose product it is, under its name. A negative
# number stands for one less that column: the second level of a factor that has a single dummy. NULL
# without interactions.
design_products <- function(recipe, encoding) {
  if (is.null(recipe$products)) {
    return(NULL)
  }
  owner <- names(recipe$terms)[recipe$origin[encoding$variable]]
  columns <- split(
    stats::setNames(seq_along(owner), encoding$columns),
    factor(owner, unique(owner))
  )
  key <- function(labels) paste(sort(match(labels, names(columns))), collapse = " ")
  keys <- c("", vapply(recipe$products, key, ""))
  # As in lm(), a factor needs all its levels in a term whose margin is not in the model.
  variable_columns <- function(label, term) {
    own <- columns[[match(label, names(columns))]]
    j <- encoding$variable[[own[[1]]]]
    other <- if (encoding$types[[j]] == "logical") "FALSE" else encoding$levels[[j]][-1]
    if (length(own) > 1 || length(other) != 1 || key(setdiff(term, label)) %in% keys) {
      return(as.list(own))
    }
    as.list(c(own, stats::setNames(-own, paste(encoding$names[[j]], other, sep = "."))))
  }
  cross <- function(a, b) {
    check_memory(200 * length(a) * length(b), "The interaction", "Cross fewer levels.")
    b <- rep(b, each = length(a))
    stats::setNames(Map(c, a, b), paste(names(a), names(b), sep = ":"))
  }
  by_term <- lapply(recipe$products, function(term) {
    Reduce(cross, lapply(term, variable_columns, term))
  })
  unlist(by_term, recursive = FALSE)
}

# The design, from the encoded matrix `x`.
linear_design <- function(x, fit) {
  check_complete(x, fit$encoding)
  if (is.null(fit[["products"]])) {
    return(x)
  }
  column <- function(j) if (j > 0) x[, j] else 1 - x[, -j]
  product <- function(columns) Reduce(`*`, lapply(columns, column))
  matrix(vapply(fit$products, product, numeric(nrow(x))), nrow(x), length(fit$products))
}

# The formula reader passes over `- 1`, which here would fit another model than the one written.
check_intercept <- function(rhs) {
  pending <- list(rhs)
  while (length(pending) > 0) {
    operators <- vapply(pending, operator, "")
    last <- lapply(pending[operators == "-"], function(term) term[[length(term)]])
    if (0 %in% Filter(is.numeric, pending) || 1 %in% Filter(is.numeric, last)) {
      abort(
        "The formula removes the intercept, which these models always have.",
        i = "Leave out {.code - 1} or {.code 0 +}."
      )
    }
    sums <- pending[operators %in% c("+", "-", "(", "*")]
    pending <- do.call(c, lapply(sums, function(sum) as.list(sum)[-1]))
  }
}
