# Rscript course_tests.R, in this folder, writes course_tests.json.
d <- read.csv("data/trial.csv")
misfit <- function(formula, settings, w = rep(1, nrow(d)), rows = seq_len(nrow(d))) {
  e <- cbind(d, weight = w, cell = interaction(d[settings], drop = TRUE))[rows, ]
  a <- anova(lm(as.formula(formula), e, weights = weight), lm(sbp ~ cell, e, weights = weight))
  list(statistic = a$F[2], df = a$Df[2], df_residual = a$Res.Df[2], p_value = a$`Pr(>F)`[2],
       sum_sq = a$`Sum of Sq`[2], pure_error_sum_sq = a$RSS[2])
}
correlations <- list()
for (method in c("pearson", "spearman", "kendall")) for (n in c(7, 20, 60)) for (x in c("dose", "stage")) {
  for (alternative in c("less", "greater")) {
    e <- head(d[complete.cases(d) & !duplicated(d$dose) & !duplicated(d$sbp), ], n)
    test <- suppressWarnings(cor.test(e[[x]], e$sbp, method = method, alternative = alternative))
    correlations[[length(correlations) + 1]] <- list(
      method = method, alternative = alternative, x = x, rows = as.integer(rownames(e)),
      p_value = test$p.value, limits = as.list(test$conf.int))
  }
}
arms <- t.test(sbp ~ factor(sex, c("M", "F")), d, var.equal = TRUE, alternative = "less", conf.level = 0.9)
writeLines(jsonlite::toJSON(list(
  plain = misfit("sbp ~ age", "age"),
  several = misfit("sbp ~ stage + arm + sex", c("stage", "arm", "sex")),
  weights = misfit("sbp ~ log(age)", "age", w = d$w),
  counts = misfit("sbp ~ stage", "stage", rows = rep(seq_len(nrow(d)), d$times)),
  two_groups = list(p_value = arms$p.value, conf_high = arms$conf.int[2]),
  correlations = correlations
), digits = NA, auto_unbox = TRUE), "course_tests.json")
