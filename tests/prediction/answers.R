# Rscript answers.R, in this folder, writes answers.json.
d <- read.csv("../linear/data/trial.csv")
old <- d[1:80, ]
scores <- function(formula, new, w = rep(1, nrow(new)), fit_weights = rep(1, 80)) {
  fit <- lm(as.formula(formula), cbind(old, weight = fit_weights), weights = weight)
  y <- eval(formula(fit)[[2]], new); p <- predict(fit, new)
  kept <- !is.na(y + p); y <- y[kept]; p <- p[kept]; w <- w[kept]
  line <- lm(y ~ p, weights = w); bias <- lm(y - p ~ 1, weights = w)
  limits <- rbind(confint(bias), confint(line)[2:1, ])
  list(n = length(y), rmse = sqrt(weighted.mean((y - p)^2, w)), mae = weighted.mean(abs(y - p), w),
       r_squared = 1 - sum(w * (y - p)^2) / sum(w * (y - weighted.mean(y, w))^2),
       mean_error = coef(bias)[[1]], calibration_slope = coef(line)[[2]],
       calibration_intercept = coef(line)[[1]],
       intervals = data.frame(conf_low = unname(limits[, 1]), conf_high = unname(limits[, 2])))
}
new <- d[-(1:80), ]
band <- predict(lm(sbp ~ age + bmi + arm, old), new, interval = "prediction")

dnase <- read.csv("../curves/data/dnase.csv")
curve <- nls(density ~ bottom + (top - bottom) / (1 + (EC50 / conc)^hill), dnase,
             list(bottom = 0, top = 2.4, EC50 = 4.5, hill = 0.9), control = list(tol = 1e-7))
read <- function(y) with(as.list(coef(curve)), EC50 / ((top - bottom) / (y - bottom) - 1)^(1 / hill))
means <- aggregate(density ~ conc, dnase, mean)

writeLines(jsonlite::toJSON(list(
  plain = c(scores("sbp ~ age + bmi + arm", new),
            coverage = mean(band[, 2] <= new$sbp & new$sbp <= band[, 3], na.rm = TRUE)),
  logged = scores("log(sbp) ~ splines::ns(age, 3)", new),
  weights = scores("sbp ~ age", new, new$w, old$w),
  counts = scores("sbp ~ age", new[rep(seq_len(nrow(new)), new$times), ], fit_weights = old$times),
  recovery = read(means$density) / means$conc,
  unknown = read(mean(c(0.9, 0.93, 0.91)))
), digits = NA, auto_unbox = TRUE), "answers.json")
