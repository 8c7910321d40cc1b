# What other packages must be told, beyond the methods that NAMESPACE registers.

.onLoad <- function(libname, pkgname) {
  when_loaded("parsnip", register_engine)
  when_loaded("mlr3", register_learners)
  when_loaded("marginaleffects", register_linear_class)
}

# Runs `action` whenever `package` loads, and now if it already has.
when_loaded <- function(package, action) {
  setHook(packageEvent(package, "onLoad"), function(...) action())
  if (isNamespaceLoaded(package)) {
    action()
  }
}
