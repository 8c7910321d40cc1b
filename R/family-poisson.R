# Poisson counts with the log link.

family_poisson <- function() {
  new_count_family(name = "poisson", title = "Poisson model", glm = quote(stats::poisson()))
}
