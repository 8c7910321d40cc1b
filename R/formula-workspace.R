# Copies what a formula needs from the user's workspace, and nothing else.

# The names that `expressions` look up as `functions` and as `variables`. Unlike all.vars(), this
# leaves out the `x` of `d$x`, the arguments of functions written in place, and whatever the code
# has assigned before reading it.
free_names <- function(expressions) {
  calls <- vapply(expressions, is.call, NA)
  found <- list2env(list(
    functions = character(),
    variables = unname(vapply(Filter(is.name, expressions), as.character, ""))
  ))
  lapply(expressions[calls], walk_code, character(), found)
  lapply(as.list(found), unique)
}

# Goes through `code` in the order of evaluation, and adds to the environment `found` each name that
# is not `bound`. Returns the names that are sure to be bound afterwards.
walk_code <- function(code, bound, found) {
  walk <- function(parts, bound) {
    Reduce(function(bound, part) walk_code(part, bound, found), parts, bound)
  }
  if (is.name(code)) {
    found$variables <- c(found$variables, setdiff(as.character(code), c(bound, "")))
  }
  if (!is.call(code)) {
    return(bound)
  }
  found$functions <- c(found$functions, setdiff(operator(code), c(bound, "")))
  parts <- if (is.name(code[[1]])) as.list(code)[-1] else as.list(code)
  switch(
    operator(code),
    "::" = ,
    ":::" = ,
    "~" = ,
    "expression" = ,
    "quote" = bound,
    "@" = ,
    "$" = walk(parts[1], bound),
    "=" = ,
    "<-" = {
      bound <- walk(parts[2], bound)
      walk_target(parts[[1]], bound, found)
    },
    "if" = {
      bound <- walk(parts[1], bound)
      intersect(walk(parts[2], bound), walk(parts[3], bound))
    },
    "for" = {
      bound <- walk(parts[2], bound)
      walk(parts[3], c(bound, as.character(parts[[1]])))
      bound
    },
    "function" = {
      walk(c(as.list(parts[[1]]), parts[2]), c(bound, names(parts[[1]])))
      bound
    },
    walk(parts, bound)
  )
}

# As `walk_code()`, for the left of an assignment: `f(x) <- 1` reads `x`, and calls `f<-`.
walk_target <- function(target, bound, found) {
  if (is.call(target)) {
    walk_code(target, bound, found)
  }
  while (is.call(target)) {
    found$functions <- c(found$functions, setdiff(paste0(operator(target), "<-"), bound))
    target <- target[[2]]
  }
  c(bound, as.character(target))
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
  names <- free_names(list(call("function", formals(value), body(value))))
  copies <- c(copies, list(list(original = value, copy = copy)))
  list2env(capture_objects(names, environment(value), home, copies), environment(copy))
  copy
}
