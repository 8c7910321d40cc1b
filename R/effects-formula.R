# A fit's formula, in the forms that formula(), terms() and update() give.

# The formula with its dot spelt out.
recipe_formula <- function(recipe) {
  stats::as.formula(
    call("~", recipe$response, recipe_side(recipe)),
    list2env(recipe$objects, parent = .BaseNamespaceEnv)
  )
}

recipe_side <- function(recipe) {
  sum_of_terms(recipe$terms, recipe$offsets, recipe$products, recipe$groups$terms)
}

sum_of_terms <- function(predictors, offsets, products, groups) {
  join <- function(terms, by) Reduce(function(left, right) call(by, left, right), terms)
  if (!is.null(products)) {
    predictors <- lapply(products, function(labels) join(predictors[labels], ":"))
  }
  join(c(predictors, offset_calls(offsets), groups), "+") %||% 1
}

offset_calls <- function(offsets) {
  lapply(offsets, function(offset) call("offset", offset))
}

# What stats::terms() gives, with the `predvars` of a model frame. Plain terms are laid out here,
# which is far quicker with thousands of columns. As in lme4, group terms are left out.
recipe_terms <- function(recipe) {
  recipe$groups <- NULL
  count <- length(recipe$terms)
  variables <- unname(c(recipe$response, recipe$terms, offset_calls(recipe$offsets)))
  labels <- vapply(variables, deparse1, "", backtick = TRUE)
  replay <- unname(recipe$replay)
  if (length(recipe$parts) > 0) {
    replay <- lapply(replay, function(term) do.call(substitute, list(term, recipe$parts)))
  }
  replay[-seq_len(count)] <- offset_calls(replay[-seq_len(count)])
  predvars <- c(response_code(recipe), replay)
  if (!is.null(recipe$products)) {
    terms <- stats::terms(recipe_formula(recipe))
    order <- match(rownames(attr(terms, "factors")), labels)
    return(structure(terms, predvars = as.call(c(quote(list), predvars[order]))))
  }
  factors <- matrix(0L, length(labels), count, dimnames = list(labels, labels[1 + seq_len(count)]))
  factors[cbind(1 + seq_len(count), seq_len(count))] <- 1L
  structure(
    recipe_formula(recipe),
    variables = as.call(c(quote(list), variables)),
    offset = if (length(recipe$offsets) > 0) 1L + count + seq_along(recipe$offsets),
    factors = factors,
    term.labels = colnames(factors),
    order = rep(1L, count),
    intercept = 1L,
    response = 1L,
    predvars = as.call(c(quote(list), predvars)),
    class = c("terms", "formula")
  )
}

# As update.formula(): a dot in `new` stands for that side of the fit's formula.
updated_formula <- function(recipe, new, linear) {
  fill <- function(side, old) do.call(substitute, list(side, list(. = old)))
  old <- call("(", recipe_side(recipe))
  terms <- read_terms(fill(new[[length(new)]], old), character(), linear = linear)
  response <- if (length(new) == 3) fill(new[[2]], recipe$response) else recipe$response
  call("~", response, sum_of_terms(terms$predictors, terms$offsets, terms$products, terms$groups))
}
