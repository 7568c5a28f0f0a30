"""Numbers as a paper prints them."""

import math


def with_error(value: float, error: float) -> str:
    """To the error's second digit, but with three to six digits of the value."""
    if not (math.isfinite(value) and math.isfinite(error)) or value == 0 or error == 0:
        return f"{value:.4g}"
    digits = math.floor(math.log10(abs(value))) - math.floor(math.log10(error)) + 2
    return f"{value:#.{min(max(digits, 3), 6)}g}".rstrip(".") + f" ± {error:.2g}"
