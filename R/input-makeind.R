#' Turn factors into dummy columns
#'
#' Builds BayesTree's predictor matrix. [bart()] needs no such step. It makes the same dummies for
#' an unordered factor of up to 10 levels, but splits a larger one by subsets of its levels and an
#' ordered one by its order.
#'
#' @param x Data frame or matrix of predictors.
#' @param all Logical: keep a dummy for every level? If `FALSE`, each factor's last level has none.
#'   A factor with two levels always has one dummy, for its first.
#' @return A numeric matrix. Numbers, logical values and times come first, then a `name.level`
#'   column for the levels of each factor or text column.
#' @examples
#' head(makeind(iris))
#' head(makeind(iris, all = FALSE))
#' @export
makeind <- function(x, all = TRUE) {
  predictors <- as_predictors(x, "x")
  encoding <- learn_encoding(predictors, "dummies", ordered = FALSE, all = check_flag(all))
  structure(encode(predictors, encoding), dimnames = list(NULL, encoding$columns))
}
