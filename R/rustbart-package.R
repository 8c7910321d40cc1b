#' @details Start with [bart()] and `vignette("rustbart")`.
#'
#' @section Instruction levels:
#' The sampler uses the widest vector instructions that the processor has, and gives the same draws
#' with each. To compare their speed, set the environment variable `RUSTBART_SIMD` to `"avx512"`,
#' `"avx2"`, `"sse4.2"` or `"baseline"`.
#' @keywords internal
#' @useDynLib rustbart, .registration = TRUE
"_PACKAGE"

# Base R has this from version 4.4.
`%||%` <- function(x, y) if (is.null(x)) y else x # nolint: object_name_linter.
