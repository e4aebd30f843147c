"""A comparison of methods as a script in base R."""

from slopewise.analyses.agreement.comparing import Compared
from slopewise.prose.r.data import r_data
from slopewise.prose.r.syntax import r_expression, r_preamble, r_script

_LIMITS = """limits <- function(d) {
  estimate <- mean(d) + c(bias = 0, lower = -1, upper = 1) * qnorm(0.975) * sd(d)
  se <- sd(d) * sqrt(1 / n + c(0, 1, 1) * qnorm(0.975)^2 / (2 * n - 2))
  reach <- qt((1 + level) / 2, n - 1) * se
  cbind(estimate, low = estimate - reach, high = estimate + reach, se)
}
limits(b - a)"""
_LINES = """deming <- function(rows) {
  axis <- prcomp(cbind(a[rows], b[rows] / sqrt(error_ratio)))$rotation[, 1]
  slope <- sqrt(error_ratio) * axis[[2]] / axis[[1]]
  intercept <- mean(b[rows] - slope * a[rows])
  c(intercept = intercept, slope = slope, bias = intercept + (slope - 1) * at)
}
cbind(deming = deming(1:n), se = apply(sapply(-(1:n), deming), 1, sd) * (n - 1) / sqrt(n))
# Passing-Bablok. Listing every slope suits some thousands of pairs at most.
step <- function(v) signif(outer(v, v, "-")[lower.tri(diag(n))], 10)
run <- step(a); rise <- step(b); slopes <- ifelse(run == 0, Inf, rise / run)[rise != -run]
slopes <- c(sort(slopes[slopes > -1]), rep(Inf, sum(slopes < -1))); slope <- median(slopes)
reach <- qnorm((1 + level) / 2) * sqrt(n * (n - 1) * (2 * n + 5) / 18)
first <- max(0, round((length(slopes) - reach) / 2))
ends <- c(slopes[first], rev(slopes)[first]); c(slope = slope, limit = ends)
middle <- median(b - slope * a); tilted <- vapply(ends, function(s) median(b - s * a), 0)
c(intercept = middle, published = sort(tilted))"""
_WIDENED = """# The intercept's limits, with the error of the median residual.
share <- min(qnorm((1 + level) / 2) / sqrt(4 * n), 0.5); heights <- b - slope * a
own <- abs(quantile(heights, 0.5 + c(-share, share), names = FALSE) - middle)
tilt <- pmax(c(-1, 1) * (sort(tilted) - middle), 0)
ranks <- function(v) rank(round(v / diff(range(a + b)), 9)) - (n + 1) / 2
up <- ranks(heights); r <- cor(sign(up), up * ranks(a + b)) * sign(diff(tilted))
middle + c(low = -1, high = 1) * sqrt(tilt^2 + own^2 + 2 * r * tilt * own)"""
_INDICES = """c(concordance = 2 * cov(a, b) / (2 * cov(a, b) + sum((b - a)^2) / (n - 1)))
c(icc = 2 * cov(a, b) / (var(a) + var(b) + mean(b - a)^2 - var(b - a) / n))"""


def agreement_script(compared: Compared) -> str:
    readings, request = compared.readings, compared.request
    selection = readings.mask.selection
    a, b = (r_expression(node, selection.kinds) for node in readings.mask.needed)
    return r_script(
        [
            *r_preamble(readings.mask.needed, with_gaps=readings.dropped > 0),
            *r_data(request, readings.table, readings.source, selection),
            f"both <- na.omit(with(data, cbind({a}, {b})))",
            "a <- as.numeric(both[, 1]); b <- as.numeric(both[, 2]); n <- length(a)",
            f"level <- {request.level!r}; error_ratio <- {request.error_ratio!r}",
            f"at <- c({', '.join(map(repr, request.bias_at))})",
            _LIMITS,
            *(["exp(limits(log(b / a))[, 1:3])"] if compared.on_ratios else []),
            _LINES,
            *([_WIDENED] if compared.passing_bablok.published else []),
            _INDICES,
        ]
    )
