# Which classes share a method. Saved fits keep their classes, so the linear models cannot be given
# a parent in common with BART.

# The generics whose method for "rustbart" reads only what every model's fit holds.
shared_generics <- list(
  base = c("as.array", "as.matrix"),
  stats = c(
    c("family", "fitted", "formula", "model.frame", "model.matrix", "nobs", "predict"),
    c("residuals", "sigma", "simulate", "terms", "update")
  ),
  bayesplot = c("neff_ratio", "pp_check"),
  bundle = "bundle",
  butcher = "axe_call",
  coda = c("as.mcmc", "as.mcmc.list"),
  DALEX = "yhat",
  emmeans = c("emm_basis", "recover_data"),
  generics = c("augment", "glance", "tidy"),
  insight = c(
    c("find_predictors", "find_response", "find_weights"),
    c("get_data", "get_predicted", "model_info")
  ),
  loo = c("loo", "waic"),
  marginaleffects = c("get_predict", "get_vcov", "sanitize_model_specific"),
  posterior = c(
    paste0("as_draws_", c("array", "df", "list", "matrix")),
    c("ess_bulk", "ess_tail", "rhat")
  ),
  rstantools = c(
    c("bayes_R2", "log_lik", "posterior_epred", "posterior_interval", "posterior_linpred"),
    c("posterior_predict", "predictive_interval")
  ),
  vip = "vi_model"
)

# The NAMESPACE lines that give `class` the methods that `owner` has for some `generics`, which are
# listed by package.
borrow_methods <- function(class, generics, owner = "rustbart") {
  packages <- rep(names(generics), lengths(generics))
  generics <- unlist(generics, use.names = FALSE)
  prefixes <- ifelse(packages == "base", "", paste0(packages, "::"))
  sprintf("S3method(%s%s, %s, %s.%s)", prefixes, generics, class, generics, owner)
}

#' @evalNamespace borrowed_methods()
borrowed_methods <- function() {
  converters <- list(base = "as.array", coda = shared_generics$coda, posterior = "as_draws_df")
  c(
    borrow_methods("rustbart_linear", shared_generics),
    borrow_methods("rustbart_scenarios", converters),
    borrow_methods("rustbart_importance", converters),
    borrow_methods("rustbart_interactions", converters),
    borrow_methods("rustbart_interactions", list(posterior = "as_draws"), "rustbart_importance")
  )
}
