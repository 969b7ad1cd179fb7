"""The log of the upper tails of χ² and F. SciPy's `logsf` underflows, and then every strong predictor ties at p = 0.

The series and continued fractions are those of the incomplete gamma and beta functions (DLMF 8.7.1, 8.9.2, 8.17.22).
"""

import math

from chaid.compiled import step

PRECISION = 1e-15
MOST_TERMS = 1_000_000
TINY = 1e-300


@step
def log_tail(statistic: float, df: float, residual_df: float) -> float:
    """log p of F, or of χ² where `residual_df` is 0."""
    if statistic <= 0 or df <= 0:
        return 0.0
    if statistic == math.inf:
        return -math.inf
    if residual_df > 0:
        return _log_f_tail(statistic, df, residual_df)
    if df == 1 and statistic < 1000:
        root = math.sqrt(statistic / 2)
        return math.log1p(-math.erf(root)) if root < 0.5 else math.log(math.erfc(root))
    return -statistic / 2 if df == 2 else _log_gamma_tail(df / 2, statistic / 2)


@step
def _log_gamma_tail(a: float, x: float) -> float:
    log_front = a * math.log(x) - x - math.lgamma(a)
    if x < a + 1:
        term = total = 1 / a
        while term > total * PRECISION:
            a += 1
            term *= x / a
            total += term
        return math.log1p(-math.exp(log_front) * total)
    value = ratio = x + 1 - a
    inverse = 0.0
    for n in range(1, MOST_TERMS):
        ratio, inverse = _lentz(n * (a - n), x + 2 * n + 1 - a, ratio, inverse)
        value *= ratio * inverse
        if abs(ratio * inverse - 1) < PRECISION:
            break
    return log_front - math.log(value)


@step
def _log_f_tail(statistic: float, df: float, residual_df: float) -> float:
    a, b, odds = residual_df / 2, df / 2, statistic * df / residual_df
    log_front = _log_rising(a, b) - math.lgamma(b) - a * math.log1p(odds) - b * math.log1p(1 / odds)
    x = 1 / (1 + odds)
    in_tail = x < (a + 1) / (a + b + 2)
    if not in_tail:  # the fraction converges quickly only on the near side of the mean
        a, b, x = b, a, odds / (1 + odds)
    value = ratio = 1.0
    inverse = 0.0
    for m in range(MOST_TERMS):
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        ratio, inverse = _lentz(odd, 1.0, ratio, inverse)
        change = ratio * inverse
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        ratio, inverse = _lentz(even, 1.0, ratio, inverse)
        change *= ratio * inverse
        value *= change
        if abs(change - 1) < PRECISION:
            break
    log_side = log_front - math.log(a * value)
    return log_side if in_tail else math.log1p(-math.exp(log_side))


@step
def _log_rising(a: float, b: float) -> float:
    """log Γ(a + b) - log Γ(a). With millions of rows the plain difference loses half its digits."""
    if a < 1000:
        return math.lgamma(a + b) - math.lgamma(a)
    return (a - 0.5) * math.log1p(b / a) + b * (math.log(a + b) - 1) - b / (12 * a * (a + b))


@step
def _lentz(numerator: float, denominator: float, ratio: float, inverse: float) -> tuple[float, float]:
    """One more term of a continued fraction, whose value then changes by the product of the two results."""
    ratio = denominator + numerator / ratio
    below = denominator + numerator * inverse
    return (ratio if ratio != 0 else TINY), 1 / (below if below != 0 else TINY)
