# Writes patients.csv, which is invented, and glmnet's answers for it to glmnet_answers.json.
# Run it in this folder: Rscript glmnet_answers.R
suppressMessages({library(glmnet); library(splines)})
glmnet.control(fdev = 0, devmax = 1)  # so that no path stops early
set.seed(1)
n <- 60
d <- data.frame(age = round(runif(n, 20, 80)), dose = round(rexp(n), 2),
                arm = sample(c("a", "b", "c"), n, TRUE), w = round(runif(n, 0.5, 3), 1),
                base = round(rnorm(n, 5), 1), fold = sample(rep_len(1:5, n)), pair = rep(1:30, 2))
genes <- round(matrix(rnorm(n * 80), n) + 0.5 * rnorm(n), 2)
colnames(genes) <- paste0("g", 1:80)
d$y <- round(d$base + 0.1 * d$age - d$dose + 2 * (d$arm == "c") + genes[, 1] - genes[, 2] + rnorm(n), 2)
d <- cbind(d, genes)
write.csv(d, "patients.csv", row.names = FALSE, quote = FALSE)

answer <- function(formula, penalty, mix = NULL, lambda = NULL, folds = NULL, weights = NULL,
                   unpenalised = NULL) {
  frame <- model.frame(as.formula(formula), d)
  x <- model.matrix(terms(frame), frame)
  intercept <- attr(terms(frame), "intercept") == 1
  penalised <- !attr(x, "assign") %in% match(unpenalised, labels(terms(frame)))
  if (intercept) { x <- x[, -1]; penalised <- penalised[-1] }
  given <- list(x, model.response(frame), weights = if (!is.null(weights)) d[[weights]],
                offset = model.offset(frame), alpha = switch(penalty, lasso = 1, ridge = 0, mix),
                intercept = intercept, penalty.factor = penalised, thresh = 1e-22, maxit = 1e8)
  options <- list(penalty = penalty, mix = mix, lambda_ = lambda, folds = folds, weights = weights,
                  unpenalised = unpenalised)
  found <- list(formula = formula, options = Filter(Negate(is.null), options))
  if (is.null(lambda)) lambda <- do.call(glmnet, given)$lambda
  if (!is.null(folds)) {
    cv <- suppressWarnings(do.call(cv.glmnet, c(given, list(lambda = lambda, foldid = d[[folds]]))))
    found$cv <- list(lambda = cv$lambda, mse = cv$cvm, std_error = cv$cvsd)
    found$lambda_1se <- cv$lambda.1se
    lambda <- cv$lambda.min
  }
  b <- coef(do.call(glmnet, c(given, list(lambda = lambda))))[, 1]
  c(found, list(coefficients = as.list(if (intercept) b else b[-1])))
}

tall <- "y ~ age + dose + arm + g1 + g2 + g3 + g4"
wide <- paste("y ~ age + arm +", paste(colnames(genes), collapse = " + "))
answers <- list(
  lasso = answer(tall, "lasso", folds = "fold"),
  ridge = answer(tall, "ridge", folds = "fold"),
  weighted = answer(tall, "elastic-net", 0.3, folds = "fold", weights = "w"),
  unpenalised = answer(tall, "lasso", folds = "fold", unpenalised = c("arm", "g4")),
  unpenalised_ridge = answer(tall, "ridge", lambda = 2, unpenalised = "arm", weights = "w"),
  small_folds = answer(tall, "lasso", lambda = c(1, 0.3, 0.1, 0.03), folds = "pair", weights = "w"),
  no_intercept = answer("y ~ 0 + arm + dose + g1", "elastic-net", 0.5, lambda = 0.2),
  offset = answer("y ~ ns(age, 3) + arm * dose + offset(base)", "elastic-net", 0.8, lambda = 0.05),
  wide_lasso = answer(wide, "lasso", folds = "fold"),
  wide_ridge = answer(wide, "ridge", lambda = c(100, 10, 1), folds = "fold"),
  wide_net = answer(wide, "elastic-net", 0.05, folds = "fold", weights = "w", unpenalised = "age"))
lines <- vapply(answers, jsonlite::toJSON, "", auto_unbox = TRUE, digits = I(10))
writeLines(c("{", paste0('"', names(lines), '": ', lines, collapse = ",\n"), "}"), "glmnet_answers.json")
