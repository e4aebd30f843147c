# The coefficients that test_running.py expects of version-1.toml. Run from this folder.
d <- read.csv("clinic.csv")
date <- function(text) {
  short <- as.integer(substring(text, 7))
  as.Date(paste0(substr(text, 1, 6), ifelse(short > 28, 1900, 2000) + short), "%d/%m/%Y")
}
d$years <- as.numeric(date(d$seen) - date(d$born)) / 365.25
d$smoke <- factor(d$smoke, c(2, 1, 3), c("former", "never", "current"))
d$sbp <- replace(d$SBP.mmHg, 4, 131)
print(coef(lm(sbp ~ smoke + years, subset(d[-2, ], age >= 18 & dose < 90))), digits = 12)
