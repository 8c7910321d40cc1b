# Copies what a formula needs from the user's workspace, and nothing else.

# The names that `expressions` look up as `functions` and as `variables`. Unlike all.vars(), this
# leaves out the `x` of `d$x` and the arguments of functions written in place.
free_names <- function(expressions) {
  expressions <- unname(expressions)
  calls <- vapply(expressions, is.call, NA)
  found <- if (any(calls)) function_names(as.function(list(as.call(c(list, expressions[calls])))))
  plain <- vapply(Filter(is.name, expressions), as.character, "")
  list(functions = found$functions, variables = unique(c(plain, found$variables)))
}

# codetools warns about code that R itself accepts.
function_names <- function(fun) {
  suppressWarnings(codetools::findGlobals(fun, merge = FALSE))
}

# The variables that `code` reads, in the order of evaluation, and before it has assigned them.
# codetools counts `z` as local in `z <- z + 1`.
read_before_assigned <- function(code) {
  assigned <- read <- character()
  visit <- function(code) {
    if (operator(code) %in% c("<-", "=", "for") && is.name(code[[2]])) {
      visit(code[[3]])
      assigned <<- c(assigned, as.character(code[[2]]))
      lapply(as.list(code)[-(1:3)], visit)
    } else if (is.call(code)) {
      lapply(as.list(code)[if (operator(code) == "$") 2 else -1], visit)
    } else if (is.name(code)) {
      read <<- c(read, setdiff(as.character(code), assigned))
    }
  }
  visit(code)
  intersect(read, codetools::findLocals(code))
}

# The objects behind `names`, a result of `free_names()`, that neither base R nor the namespace
# `home` supplies. `copies` holds the functions being copied, since they may call each other.
capture_objects <- function(names, env, home = baseenv(), copies = list()) {
  find <- function(names, mode) {
    look <- function(env, inherits) mget(as.character(names), env, mode, list(NULL), inherits)
    found <- look(env, TRUE)
    is_in <- function(env) as.logical(Map(identical, found, look(env, FALSE)))
    found[!is_in(baseenv()) & !is_in(home)]
  }
  objects <- c(find(names$variables, "any"), find(names$functions, "function"))
  lapply(objects[!duplicated(names(objects))], detach_function, copies)
}

# A user's own function, or one that a package made for them, cut loose from its workspace.
detach_function <- function(value, copies) {
  if (typeof(value) != "closure" || isNamespace(environment(value))) {
    return(value)
  }
  for (pair in copies) {
    if (identical(pair$original, value)) {
      return(pair$copy)
    }
  }
  home <- topenv(environment(value))
  home <- if (isNamespace(home)) home else .BaseNamespaceEnv
  copy <- utils::removeSource(value)
  environment(copy) <- new.env(parent = home)
  names <- function_names(value)
  names$variables <- setdiff(
    c(names$variables, read_before_assigned(body(value))),
    names(formals(value))
  )
  copies <- c(copies, list(list(original = value, copy = copy)))
  list2env(capture_objects(names, environment(value), home, copies), environment(copy))
  copy
}
