#!/usr/bin/env python3
"""Prints the polynomials of the built-in functions, with their errors.

Usage: fit.py [NAME...]. Needs python3-mpmath. The build does not run it.
"""
import sys
from typing import Any, Callable, NamedTuple

import mpmath as mp  # type: ignore

Real = Any
Function = Callable[[Real], Real]
mp.mp.prec = 200


class Fit(NamedTuple):
    """A polynomial near `target` that minimises the weighted error."""
    target: Function
    weight: Function
    low: float
    high: float
    terms: dict[str, int]


def of_square(function: Function) -> Function:
    return lambda z: function(mp.sqrt(z))


def odd_tail(function: Function, high: float, **terms: int) -> Fit:
    """The P in function(x) = x + x^3 P(x^2), by relative error."""
    return Fit(of_square(lambda x: (function(x) - x) / x**3),
               of_square(lambda x: x**3 / function(x)), 0, high**2, terms)


def smooth_erfc(u: Real) -> Real:
    """erfc(x) e^(x^2) / t, where t = 3 / (3 + x) and u = 2 t - 1."""
    x = 6 / (u + 1) - 3
    return mp.erfc(x) * mp.exp(x**2) * 2 / (u + 1)


FITS = {
    "exp": Fit(lambda r: (mp.expm1(r) - r) / r**2,
               lambda r: r**2 / abs(mp.expm1(r)),
               -0.3467, 0.3467, {"float": 5, "double": 10}),
    "log": Fit(lambda f: (mp.log1p(f) - f) / f**2,
               lambda f: f**2 / abs(mp.log1p(f)),
               -0.2929, 0.4143, {"float": 8}),
    "atanh": Fit(of_square(lambda s: 2 * (mp.atanh(s) - s - s**3 / 3) / s**5),
                 lambda z: z**2 / 2, 0, 0.02944, {"float": 3, "double": 7}),
    "atanh2": Fit(of_square(lambda s: 2 * (mp.atanh(s) - s) / s**3 / mp.ln2),
                  lambda z: z * mp.ln2 / 2, 0, 0.02944, {"float": 4}),
    "sin": odd_tail(mp.sin, 0.795, float=3, double=6),
    "cos": Fit(of_square(lambda x: (mp.cos(x) - 1) / x**2),
               of_square(lambda x: x**2 / mp.cos(x)),
               0, 0.795**2, {"float": 4, "double": 7}),
    "atan": odd_tail(mp.atan, 1, float=8, double=19),
    "asin": odd_tail(mp.asin, 0.5, float=5, double=12),
    "rsqrt": Fit(lambda t: 1 / mp.sqrt(t), mp.sqrt,
                 0.932, 1.070, {"float": 3}),
    "erf": Fit(of_square(lambda x: mp.erf(x) / x - 1),
               of_square(lambda x: x / mp.erf(x)),
               0, 1, {"float": 6, "double": 12}),
    "log_erfc": Fit(lambda u: mp.log(mp.erfc(1 + u)),
                    lambda u: mp.erfc(1 + u) / mp.erf(1 + u) + 1e-5,
                    0, 3, {"float": 6}),
    "log_erfc_double": Fit(lambda u: mp.log(mp.erfc(1 + u)),
                           lambda u: mp.erfc(1 + u) / mp.erf(1 + u) + 1e-13,
                           0, 5, {"double": 15}),
    "erfc": Fit(smooth_erfc, lambda u: 1 / smooth_erfc(u),
                -0.81, 1, {"float": 10, "double": 22}),
    "exp2": Fit(lambda r: (2**r - 1) / r, lambda r: abs(r) / 2**r,
                -0.5, 0.5, {"float": 5}),
    "exp2_precise": Fit(lambda r: (2**r - 1) / r, lambda r: abs(r) / 2**r,
                        -0.5, 0.5, {"float": 6}),
    "srgb_encode": Fit(lambda u: 1.055 * u**(mp.mpf(5) / 3) - 0.055,
                       lambda u: 1, 0.2365, 1, {"float": 5}),
    "srgb_decode": Fit(lambda u: u**0.8, lambda u: u**-0.8,
                       0.3, 1, {"float": 7}),
}


def extrema(errors: list[Real], count: int) -> list[int]:
    """The positions of `count` large errors whose signs alternate."""
    peaks = [0]
    for i, error in enumerate(errors):
        if (error < 0) != (errors[peaks[-1]] < 0):
            peaks.append(i)
        elif abs(error) > abs(errors[peaks[-1]]):
            peaks[-1] = i
    while len(peaks) > count:
        sizes = [abs(errors[i]) for i in peaks]
        least = sizes.index(min(sizes))
        if len(peaks) == count + 1 or least in (0, len(peaks) - 1):
            peaks.pop(0 if sizes[0] < sizes[-1] else -1)
        else:
            first = least - (sizes[least - 1] < sizes[least + 1])
            del peaks[first:first + 2]
    return peaks


def remez(points: list[tuple[Real, Real, Real]], count: int) -> list[Real]:
    """The minimax polynomial through (x, target, weight), lowest first."""
    chosen = [(2 * i + 1) * len(points) // (2 * count + 2) + 1
              for i in range(count + 1)]
    for _ in range(30):
        rows = [[points[i][0]**k for k in range(count)] +
                [(-1)**n / points[i][2]] for n, i in enumerate(chosen)]
        solution = list(mp.lu_solve(rows, [points[i][1] for i in chosen]))
        errors = [(y - mp.polyval(solution[-2::-1], x)) * w
                  for x, y, w in points]
        previous, chosen = chosen, extrema(errors, count + 1)
        if chosen == previous or len(chosen) <= count:
            break
    return solution[:count]


def report(name: str, fit: Fit, kind: str) -> None:
    """Rounds one coefficient at a time, and lets the rest make up for it."""
    middle, radius = (fit.high + fit.low) / 2, (fit.high - fit.low) / 2
    grid = [middle - radius * mp.cospi((i + 0.5) / 600) for i in range(600)]
    points = [(x, fit.target(x), fit.weight(x)) for x in grid]
    texts = []
    for count in range(fit.terms[kind], 0, -1):
        exact = remez(points, count)[0]
        with mp.workprec(24 if kind == "float" else 53):
            rounded = +exact
        texts.append(f"{float(rounded):.9g}F" if kind == "float"
                     else repr(float(rounded)))
        points = [(x, (y - rounded) / x, w * abs(x)) for x, y, w in points]
    error = max(abs(y * w) for _, y, w in points)
    print(f"{name} {kind} 2^{float(mp.log(error, 2)):.1f}:", ", ".join(texts))


if __name__ == "__main__":
    for wanted in sys.argv[1:] or FITS:
        for precision in FITS[wanted].terms:
            report(wanted, FITS[wanted], precision)
