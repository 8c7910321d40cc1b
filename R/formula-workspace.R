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
    "expression" = ,
    "quote" = bound,
    "@" = ,
    "$" = walk(parts[1], bound),
    "=" = ,
    "<-" = walk_target(parts[[1]], walk(parts[2], bound), found),
    "if" = {
      bound <- walk(parts[1], bound)
      intersect(walk(parts[2], bound), walk(parts[3], bound))
    },
    "for" = intersect(walk(parts[3], c(walk(parts[2], bound), as.character(parts[[1]]))), bound),
    "function" = intersect(walk(c(parts[[1]], parts[2]), c(bound, names(parts[[1]]))), bound),
    walk(parts, bound)
  )
}

# As `walk_code()`, for the left of an assignment: `f(x) <- 1` reads `x`, and calls `f<-`.
walk_target <- function(target, bound, found) {
  force(bound)
  if (is.call(target)) {
    walk_code(target, bound, found)
  }
  while (is.call(target)) {
    found$functions <- c(found$functions, setdiff(paste0(operator(target), "<-"), bound))
    target <- target[[2]]
  }
  c(bound, as.character(target))
}

# Every name and string in some code.
code_words <- function(code) {
  if (typeof(code) == "closure" && !isNamespace(environment(code))) {
    code_words(c(formals(code), body(code)))
  } else if (is.call(code) || is.list(code) && !is.object(code)) {
    unlist(lapply(code, code_words), use.names = FALSE)
  } else if (is.name(code) || is.character(code)) {
    as.character(code)
  }
}

# What `code` finds in `env`, other than `variables` and what `root` supplies. `copies` holds the
# functions being copied, since they may call each other.
capture_objects <- function(code, env, root, variables = NULL, copies = list()) {
  find <- function(names, mode) {
    look <- function(env, inherits) mget(as.character(names), env, mode, list(NULL), inherits)
    found <- look(env, TRUE)
    is_in <- function(env) as.logical(Map(identical, found, look(env, FALSE)))
    found[!is_in(baseenv()) & !is_in(root)]
  }
  used <- free_names(code)
  objects <- c(find(setdiff(used$variables, variables), "any"), find(used$functions, "function"))
  words <- code_words(c(code, Filter(Negate(is.list), objects)))
  lapply(distinct(objects), detach_object, words, root, copies)
}

# A copy that is cut loose from the workspace. A table, an environment or a list that is read by
# name keeps only the parts that are among the `words` of the code.
detach_object <- function(value, words, root, copies) {
  if (typeof(value) == "closure" && !isNamespace(environment(value))) {
    return(detach_function(value, root, copies))
  }
  if (is.environment(value)) {
    value <- mget(intersect(names(value), words), value)
    words <- setdiff(words, names(Filter(is.environment, value)))
  } else if (is.data.frame(value)) {
    value <- named_rows(unclass(value)[names(value) %in% words], nrow(value), row_labels(value))
  } else if (is.list(value) && !is.object(value) && any(names(value) %in% words)) {
    value <- value[names(value) %in% words]
  } else if (inherits(value, "formula")) {
    environment(value) <- globalenv()
  }
  if (!is.list(value)) {
    return(own_copy(value))
  }
  `attributes<-`(lapply(unclass(value), detach_object, words, root, copies), attributes(value))
}

detach_function <- function(value, root, copies) {
  known <- Find(function(pair) identical(pair$original, value), copies)
  if (!is.null(known)) {
    return(known$copy)
  }
  home <- topenv(environment(value))
  home <- if (isNamespace(home) && !isBaseNamespace(home)) home else root
  copy <- utils::removeSource(value)
  environment(copy) <- new.env(parent = home)
  code <- list(call("function", formals(value), body(value)))
  copies <- c(copies, list(list(original = value, copy = copy)))
  list2env(capture_objects(code, environment(value), home, NULL, copies), environment(copy))
  copy
}
