# Writes data/ and answers.json. Run from this folder: Rscript answers.R
# Needs jsonlite and MASS.
options(warn = -1)

# Public data, from R's datasets and MASS: Treloar (1974), in Bates and Watts (1988); an ELISA of
# DNase, in Davidian and Giltinan (1995); Dr T. Davies's weight loss, in Venables and Ripley (2002).
tables <- list(puromycin = Puromycin, dnase = data.frame(subset(DNase, Run == 1))[-1], wtloss = MASS::wtloss)
for (name in names(tables)) write.csv(tables[[name]], sprintf("data/%s.csv", name), row.names = FALSE, quote = FALSE)

tight <- function(formula, data, start) {
  nls(formula, data, as.list(start), weights = w, control = list(tol = 1e-8, nDcentral = TRUE, warnOnly = TRUE))
}

# confint() interpolates. These are the roots themselves.
exact_limits <- function(m, formula, data) {
  b <- coef(m); se <- sqrt(diag(vcov(m)))
  target <- deviance(m) + qt(0.975, df.residual(m))^2 * sigma(m)^2
  t(sapply(names(b), function(name) sapply(c(-1, 1), function(side) uniroot(function(value) {
    held <- as.formula(do.call(substitute, list(formula, setNames(list(value), name))))
    deviance(tight(held, data, b[names(b) != name])) - target
  }, b[name] + side * c(1.5, 3.3) * se[name], tol = 1e-10 * se[name])$root)))
}

answer <- function(data, typed, formula, start, at, outcome = NULL, weights = NULL, given = FALSE) {
  table <- tables[[data]]
  weigh <- function(rows) if (is.null(weights)) 1 + 0 * rows[[1]] else eval(str2lang(weights), rows)
  table$w <- weigh(table)
  m <- tight(formula, table, start); b <- coef(m); limits <- exact_limits(m, formula, table)
  slopes <- deriv(formula[[3]], names(b))
  bands <- function(rows) {
    f <- eval(slopes, c(as.list(b), rows)); g <- attr(f, "gradient"); f <- c(f)
    v <- rowSums(g %*% vcov(m) * g); t <- qt(0.975, df.residual(m)); one <- sqrt(v + sigma(m)^2 / weigh(rows))
    data.frame(fit = f, conf_low = f - t * sqrt(v), conf_high = f + t * sqrt(v), pred_low = f - t * one, pred_high = f + t * one)
  }
  x <- table[[names(at)]]
  read <- function(edge) uniroot(function(x) bands(setNames(list(x), names(at)))[[edge]] - outcome, range(x), tol = 1e-13)$root
  mean <- sort(c(read("conf_low"), read("conf_high"))); one <- sort(c(read("pred_low"), read("pred_high")))
  tangent <- lm(residuals(m) ~ 0 + attr(eval(slopes, c(as.list(b), table)), "gradient"), weights = table$w)
  pure <- lm(eval(formula[[2]], table) ~ factor(x), weights = table$w)
  found <- list(
    coefficients = data.frame(term = names(b), estimate = b, std_error = sqrt(diag(vcov(m))),
                              conf_low = limits[, 1], conf_high = limits[, 2], row.names = NULL),
    model = list(sigma = sigma(m), df_residual = df.residual(m), aic = AIC(m), bic = BIC(m)),
    predictions = bands(at),
    inverse = data.frame(estimate = read("fit"), conf_low = mean[1], conf_high = mean[2], pred_low = one[1], pred_high = one[2]),
    tests = list(shapiro_wilk = list(p_value = shapiro.test(sqrt(table$w) * residuals(m))$p.value)))
  if (df.residual(pure) >= nrow(table) / 2) found$tests$lack_of_fit <- list(statistic =
    (deviance(m) - deviance(pure)) / (df.residual(m) - df.residual(pure)) / sigma(pure)^2)
  options <- list(at = at, inverse = outcome, weights = weights, start = if (given) as.list(start))
  list(data = data, formula = typed, options = Filter(length, options), expect = found,
       cooks_distance = unname(cooks.distance(tangent)))
}

answers <- list(
  answer("puromycin", "rate ~ SSmicmen(conc, Vm, K)", rate ~ Vm * conc / (K + conc), c(Vm = 190, K = 0.06), list(conc = 0.3), 110),
  answer("puromycin", "rate ~ michaelis_menten(conc)", rate ~ Vmax * conc / (Km + conc), c(Vmax = 190, Km = 0.06),
         list(conc = 0.3), 100, weights = "1 / conc^0.25"),
  answer("dnase", "density ~ SSlogis(log(conc), Asym, xmid, scal)", density ~ Asym / (1 + exp((xmid - log(conc)) / scal)),
         c(Asym = 2, xmid = 1, scal = 1), list(conc = 2), 0.9),
  answer("dnase", "density ~ SSfpl(log(conc), A, B, xmid, scal)", density ~ A + (B - A) / (1 + exp((xmid - log(conc)) / scal)),
         c(A = 0, B = 2, xmid = 1, scal = 1), list(conc = 2), 0.9),
  answer("dnase", "density ~ dose_response(conc)", density ~ bottom + (top - bottom) / (1 + (EC50 / conc)^hill),
         c(bottom = 0, top = 2, EC50 = 4, hill = 1), list(conc = 2), 0.9),
  answer("dnase", "density ~ dose_response(conc, bottom = 0)", density ~ top / (1 + (EC50 / conc)^hill),
         c(top = 2, EC50 = 4, hill = 1), list(conc = 2), 0.9),
  answer("wtloss", "Weight ~ SSasymp(Days, Asym, R0, lrc)", Weight ~ Asym + (R0 - Asym) * exp(-exp(lrc) * Days),
         c(Asym = 80, R0 = 180, lrc = -5), list(Days = 100), 140),
  answer("wtloss", "Weight ~ b0 + b1 * 2^(-Days / th)", Weight ~ b0 + b1 * 2^(-Days / th),
         c(b0 = 90, b1 = 95, th = 120), list(Days = 100), 140, given = TRUE),
  answer("wtloss", "log(Weight) ~ log(exponential_plateau(Days))", log(Weight) ~ log(plateau + (initial - plateau) * exp(-rate * Days)),
         c(initial = 180, plateau = 80, rate = 0.005), list(Days = 100), 5, given = TRUE))
writeLines(sprintf("[\n%s\n]", paste(sapply(answers, jsonlite::toJSON, auto_unbox = TRUE, digits = 9), collapse = ",\n")), "answers.json")
