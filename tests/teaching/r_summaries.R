# Writes r_summaries.txt: R's printed summary of each model. Run it in this folder.
births <- read.csv("../../src/slopewise/examples/birthwt.csv")
models <- c(
  "bwt ~ age + lwt + race + smoke", "bwt ~ lwt", "bwt ~ 1", "bwt ~ 0 + lwt",
  "bwt ~ age * smoke + I(lwt^2)", "log(bwt) ~ poly(age, 2) + ht", "bwt ~ lwt + I(2 * lwt) + age",
  "I(bwt/1e+06) ~ I(lwt * 1000) + ui", "I(bwt * 1e+05) ~ I(age/1000) + race",
  "I(bwt + 900 * lwt) ~ lwt + age", "bwt ~ ifelse(age > 30, NA, age)", "lwt ~ ftv + low"
)
show <- function(formula, rows, weighted = FALSE) {
  cat("###", formula, "|", rows, "|", if (weighted) "lwt", "\n")
  data <- births[seq_len(rows), ]
  fit <- if (weighted) lm(as.formula(formula), data, weights = lwt) else lm(as.formula(formula), data)
  lines <- trimws(capture.output(summary(fit)), "right")
  writeLines(lines[grep("Residuals:", lines):(length(lines) - 1)])
}
sink("r_summaries.txt")
for (formula in models) show(formula, 189)
show("bwt ~ age + race", 189, weighted = TRUE)
show("bwt ~ age", 6)
show("bwt ~ age", 7, weighted = TRUE)
show("bwt ~ age + lwt", 12)
sink()
