"""Simulated tables for fitting the constants of ``intrinsic_dimension``.

A table is made in four steps, each drawn at random: hidden variables, a map from them to columns,
a way of measuring those columns, and some untidiness. Noise is kept well under the weakest
direction of the map, so that the number of hidden variables is the table's dimension.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import signal, special

from .manifolds import Array, log_uniform

Map = Callable[[Array], Array]


class Table(NamedTuple):
    kind: str
    rows: Array
    #: The least and the greatest right answer, or None if no whole number is right.
    truth: tuple[int, int] | None


def _whole(rng: Generator, low: float, high: float) -> int:
    return int(log_uniform(rng, low, high + 1))


def _pick(rng: Generator, weights: dict) -> Callable:
    chances = np.array(list(weights.values()), float)
    return list(weights)[rng.choice(len(chances), p=chances / chances.sum())]


def _standard(x: Array) -> Array:
    return (x - x.mean(0)) / (x.std(0) + 1e-12)


# ---- Hidden variables, of about unit spread


def normal(rng: Generator, n: int, d: int) -> Array:
    return rng.normal(size=(n, d))


def even(rng: Generator, n: int, d: int) -> Array:
    return rng.uniform(-1.7, 1.7, (n, d))


def skewed(rng: Generator, n: int, d: int) -> Array:
    return _standard(np.exp(rng.uniform(0.2, 0.9, d) * normal(rng, n, d)))


def heavy(rng: Generator, n: int, d: int) -> Array:
    freedom = rng.uniform(2.5, 6)
    spread = np.sqrt(rng.chisquare(freedom, (n, rng.choice([1, d]))) / freedom)
    return 0.7 * normal(rng, n, d) / spread


def clustered(rng: Generator, n: int, d: int) -> Array:
    count = _whole(rng, 2, 20)
    labels = rng.choice(count, n, p=rng.dirichlet(np.full(count, 3)))
    within = rng.uniform(0.5, 1.5, (count, 1)) * log_uniform(rng, 0.25, 1)
    return _standard(normal(rng, count, d)[labels] + within[labels] * normal(rng, n, d))


def related(rng: Generator, n: int, d: int) -> Array:
    share = rng.uniform(0.2, 0.75)
    return np.sqrt(1 - share) * normal(rng, n, d) + np.sqrt(share) * normal(rng, n, 1)


def in_time(rng: Generator, n: int, d: int) -> Array:
    memory = 1 - log_uniform(rng, min(0.1, rng.choice([2, 20, 20]) / n), 0.3)
    z = signal.lfilter([1], [1, -memory], normal(rng, n + 200, d), axis=0)
    if rng.random() < 0.3:
        z = signal.lfilter([1], [1, -0.7], z, axis=0)
    return _standard(z[200:])


def in_visits(rng: Generator, n: int, d: int) -> Array:
    visits = min(_whole(rng, 2, 20), max(2, n // 80))
    order = rng.permutation(n) if rng.random() < 0.7 else np.arange(n)
    moves = rng.random(d) < rng.choice([0.3, 1])
    moves[0] = True
    change = log_uniform(rng, 0.003, 0.3) * moves * (rng.random((n, 1)) < rng.choice([0.3, 1, 1]))
    subjects = np.where(change.any(1), order // visits, n + order)
    return normal(rng, 2 * n, d)[subjects] + change * normal(rng, n, d)


def on_grid(rng: Generator, n: int, d: int) -> Array:
    steps = max(8, int(n ** (1 / d) * log_uniform(rng, 0.7, 3)))
    return rng.integers(steps, size=(n, d)) * 3.4 / steps - 1.7


_HIDDEN = {
    normal: 8,
    even: 4,
    skewed: 1,
    heavy: 1.5,
    clustered: 2,
    related: 1,
    in_time: 1.5,
    in_visits: 2,
    on_grid: 0.4,
}

# ---- Maps from d hidden variables to columns


def _forms(rng: Generator, d: int, width: int, weakest: float = 0.6) -> Array:
    forms = normal(rng, d, width) * np.geomspace(1, weakest, d)[:, None]
    return forms / np.linalg.norm(forms, axis=0)


def linear(rng: Generator) -> tuple[int, Map]:
    d = _whole(rng, 1, 25)
    forms = _forms(rng, d, _whole(rng, 2 * d + 2, 12 * d + 30), rng.uniform(0.2, 1))
    return d, lambda z: z @ forms


def scales(rng: Generator) -> tuple[int, Map]:
    """Each column follows one trait, as the items of a questionnaire do."""
    d = _whole(rng, 1, 10)
    traits = np.repeat(np.arange(d), rng.integers(4, _whole(rng, 6, 22), d))
    forms = np.eye(d)[:, traits] + rng.uniform(0, 0.2) * normal(rng, d, len(traits))
    forms *= rng.choice([-1, 1], len(traits)) / np.linalg.norm(forms, axis=0)
    return d, lambda z: z @ forms


def bent(rng: Generator) -> tuple[int, Map]:
    d = _whole(rng, 1, 14)
    width = _whole(rng, 1.5 * d + 2, 9 * d + 10)
    straight, inner = _forms(rng, d, width), _forms(rng, d, width)
    phase, bend = rng.uniform(0, 6.3, width), rng.uniform(0.15, 0.9)
    wave = [np.sin, np.tanh, lambda x: (x - phase) ** 2 / 3][rng.integers(3)]
    return d, lambda z: z @ straight + bend * wave(z @ inner + phase)


def network(rng: Generator) -> tuple[int, Map]:
    d = _whole(rng, 2, 45)
    hidden, width = max(64, 5 * d), _whole(rng, max(24, 3 * d), 400)
    sizes, gain = [d, *[hidden] * rng.integers(1, 4)], rng.uniform(0.8, 1.5)
    layers = [
        ((normal(rng, a, hidden) * gain / np.sqrt(a)).astype("f"), 0.3 * rng.normal(size=hidden))
        for a in sizes[:-1]
    ]
    last = (normal(rng, hidden, width) / np.sqrt(hidden)).astype("f")
    kinds = [np.tanh, lambda x: np.maximum(x, 0), lambda x: x * (1 + np.tanh(0.85 * x)) / 2]
    fire, ends_fired = kinds[rng.integers(3)], rng.random() < 0.3

    def columns(z: Array) -> Array:
        z = z.astype("f")
        for weights, bias in layers:
            z = fire(z @ weights + bias.astype("f"))
        return (fire(z @ last) if ends_fired else z @ last).astype(float)

    return d, columns


def pictures(rng: Generator) -> tuple[int, Map]:
    """Spots that move, grow and dim, on a line as in a spectrum, or in a plane."""
    axes, count = rng.integers(1, 3), rng.integers(1, 4)
    side = _whole(rng, 50, 250) if axes == 1 else _whole(rng, 9, 20)
    free = np.flatnonzero(rng.random(count * (axes + 2)) < 0.7)
    free = free if len(free) else np.zeros(1, int)
    centres, grid = rng.uniform(0.2, 0.8, (count, axes)), np.linspace(0, 1, side)
    size = log_uniform(rng, 0.02, 0.08) if axes == 1 else rng.uniform(0.08, 0.15)
    travel = size * log_uniform(rng, 0.15, 1.5)
    centres[:, 0] = (np.arange(count) + 1) / (count + 1)

    def columns(z: Array) -> Array:
        full = np.zeros((len(z), count * (axes + 2)))
        full[:, free] = 2 * np.tanh(z / 2)
        total = 0
        for centre, own in zip(centres, np.split(full, count, axis=1), strict=True):
            width, spot = size * np.exp(0.2 * own[:, [0]]), 1 + 0.3 * own[:, [1]]
            for axis in range(axes):
                place = centre[axis] + travel * own[:, [2 + axis]]
                bump = np.exp(-0.5 * np.minimum(((grid - place) / width) ** 2, 60))
                spot = (spot[:, :, None] * bump[:, None, :]).reshape(len(z), -1)
            total = total + spot
        return total

    return len(free), columns


def curves(rng: Generator) -> tuple[int, Map]:
    """A curve with a few parameters, read at many times: growth, yields or a ringing."""
    time, d = np.linspace(0.02, 1, _whole(rng, 12, 100)), rng.integers(2, 6)
    places, form = rng.permutation(5)[:d], rng.integers(3)

    def columns(z: Array) -> Array:
        full = np.zeros((len(z), 5))
        full[:, places] = 2 * np.tanh(z / 2)
        a, b, c, e, level = full.T[:, :, None]
        if form == 0:
            rise = special.expit(10 * np.exp(0.4 * b) * (time - 0.5 - 0.1 * c))
            return (1 + 0.2 * a) * rise + 0.2 * e * time**2 + 0.1 * level
        if form == 1:
            age = 6 * time * np.exp(0.4 * b)
            slope = -np.expm1(-age) / age
            return level + a * slope + (3 + 2 * c) * (slope - np.exp(-age)) + 0.5 * e * time**3
        ring = np.cos((12 + 1.5 * b) * time + 0.5 * c)
        return (1 + 0.25 * a) * np.exp(-1.5 * np.exp(0.4 * e) * time) * ring + 0.1 * level

    return d, columns


def sensors(rng: Generator) -> tuple[int, Map]:
    """How near a point is to each of many stations."""
    d = _whole(rng, 1, 6)
    stations, reach = 1.3 * normal(rng, _whole(rng, 3 * d + 3, 120), d), d * rng.uniform(0.5, 2)
    law = [np.sqrt, np.log1p, lambda x: np.exp(-x / reach)][rng.integers(3)]
    return d, lambda z: law(
        np.abs((z * z).sum(1)[:, None] - 2 * z @ stations.T + (stations**2).sum(1))
    )


def joints(rng: Generator) -> tuple[int, Map]:
    """The joints of a limb in the plane, as places or as directions."""
    d, swing, summed = _whole(rng, 2, 9), rng.uniform(0.3, 1), rng.random() < 0.6

    def columns(z: Array) -> Array:
        headings = np.cumsum(2 * swing * np.tanh(z / 2), axis=1)
        links = np.stack([np.cos(headings), np.sin(headings)])
        return np.hstack(list(np.cumsum(links, axis=2) if summed else links))

    return d, columns


def formulas(rng: Generator) -> tuple[int, Map]:
    """Positive inputs, with quantities that are worked out from them."""
    d = _whole(rng, 3, 12)
    skews = rng.uniform(0.1, rng.uniform(0.3, 1), d)
    laws = [
        lambda a, b, c: a * b,
        lambda a, b, c: a / b,
        lambda a, b, c: a + b + c,
        lambda a, b, c: a * b**2 / np.sqrt(c),
        lambda a, b, c: a / (a + b),
        lambda a, b, c: np.hypot(a, b),
        lambda a, b, c: np.log1p(a + b * c),
        lambda a, b, c: a - b,
    ]
    recipes = [
        (laws[rng.integers(len(laws))], rng.choice(d, 3, replace=False))
        for _ in range(_whole(rng, 1, 3 * d))
    ]

    def columns(z: Array) -> Array:
        inputs = np.exp(skews * np.clip(z, -5, 5))
        return np.column_stack([inputs, *(law(*inputs[:, at].T) for law, at in recipes)])

    return d, columns


_MAPS = {
    linear: 5,
    scales: 3.5,
    bent: 5,
    network: 2.5,
    pictures: 2,
    curves: 1.5,
    sensors: 1.5,
    joints: 1,
    formulas: 3,
}

# ---- Ways to measure columns of unit variance. `most` is the noise that the map can bear.


def exactly(rng: Generator, x: Array, most: float) -> Array:
    step = min(most, log_uniform(rng, 1e-6, 0.1))
    return np.round(x / step) * step


def with_noise(rng: Generator, x: Array, most: float) -> Array:
    n, width = x.shape
    level = min(most, log_uniform(rng, 0.005, 1.2) if width >= 24 else log_uniform(rng, 0.005, 0.3))
    noise, form = normal(rng, n, width), rng.integers(9)
    if form < 3:
        noise *= log_uniform(rng, 0.08, 0.7) ** rng.random(width)
    elif form == 3:
        noise *= np.exp(0.5 * normal(rng, n, 1) - 0.3)
    elif form == 4:
        noise *= np.exp(0.6 * normal(rng, n, width) - 0.4)
    elif form == 5:
        noise *= 0.3 + 0.6 * np.abs(x).clip(0, 3)
    elif form == 6 and level < 0.1:
        noise = 0.7 * signal.lfilter([1], [1, -rng.uniform(0.2, 0.7)], noise, axis=1)
    return x + level * noise


def as_amounts(rng: Generator, x: Array, most: float) -> Array:
    """Skewed, and perhaps zero below a limit, or as shares of a whole."""
    width, form = x.shape[1], rng.integers(4)
    skews = rng.uniform(0.3, 1.2) * (rng.uniform(0.3, 1.3, width) if form < 2 else 1)
    amounts = np.exp(skews * with_noise(rng, x, most / 2).clip(-6, 6))
    if form == 1 and most > 0.8:
        return np.maximum(amounts - np.exp(skews * rng.uniform(-1.3, 0.3, width)), 0)
    if form == 2 and most > 0.8:
        amounts *= np.exp(rng.normal(size=width))
        return amounts / amounts.sum(1, keepdims=True)
    return amounts


def clipped(rng: Generator, x: Array, most: float) -> Array:
    limits = rng.uniform(0.7, 2, (2, x.shape[1]))
    return with_noise(rng, x, most / 2).clip(-limits[0], limits[1])


def as_items(rng: Generator, x: Array, most: float) -> Array:
    top = rng.choice([2, 2, 3, 4, 5, 5, 7, 11])
    noise = min(most * 0.8, rng.uniform(0.4, 1.3)) * rng.uniform(0.7, 1.3, x.shape[1])
    values = _standard(x + noise * normal(rng, *x.shape)) + rng.random() * rng.uniform(
        -1.2, 1.2, x.shape[1]
    )
    return np.round((top - 1) / 2 + values * top / 4.5).clip(0, top - 1)


def as_counts(rng: Generator, x: Array, most: float) -> Array:
    slope = rng.uniform(0.4, 0.9)
    mean = max(log_uniform(rng, 0.7, 60), 3 / (slope * most) ** 2)
    rates = mean * np.exp(
        slope * x.clip(-8, 8) + rng.uniform(0.2, 1.2) * rng.normal(size=x.shape[1])
    )
    if rng.random() < 0.4:
        rates *= np.exp(min(0.5, 0.5 * slope * most) * normal(rng, *x.shape))
    counts = rng.poisson(rates).astype(float)
    return np.log1p(counts) if rng.random() < 0.25 else counts


def _bearable_noise(columns: Map, z: Array, unit: Array) -> float:
    """Under a third of the weakest direction of the map, at a typical point."""
    d, step = z.shape[1], 1e-2
    moved = columns((z[:7, None] + step * np.eye(d + 1, d)).reshape(-1, d)).reshape(7, d + 1, -1)
    jacobians = (moved[:, :d] - moved[:, d:]) / (step * unit)
    values = np.linalg.svd(jacobians, compute_uv=False)
    weakest, strongest = np.median(values[:, d - 1]), np.median(values[:, 0])
    return float(weakest / 3.3) if weakest > 0.03 * strongest else 0.0


def _untidy(rng: Generator, x: Array, in_one_unit: bool) -> tuple[Array, int]:
    """The table with some flaws, and how many dimensions they add."""
    (n, width), added = x.shape, 0
    spread = np.sqrt(x.var(0).mean())
    if rng.random() < 0.08:
        wild = rng.random((n, rng.choice([1, width]))) < log_uniform(rng, 0.002, 0.03)
        x = x + wild * x.std(0) * log_uniform(rng, 2, 20) * normal(rng, n, width)
    if rng.random() < 0.04 and width > 15:
        x = np.where(rng.random(x.shape) < rng.uniform(0.005, 0.05), x.mean(0), x)
    if rng.random() < 0.05:
        x = np.column_stack([x, x[:, rng.integers(width, size=_whole(rng, 1, width))]])
    if rng.random() < 0.05:
        added = int(rng.integers(1, 4))
        x = np.column_stack(
            [x, spread * _pick(rng, {normal: 1, even: 1, skewed: 1})(rng, n, added)]
        )
    if rng.random() < 0.05:
        levels = rng.integers(2, 7)
        codes = rng.integers(levels, size=n)
        if rng.random() < 0.5:
            x = x + 0.7 * x.std(0) * normal(rng, levels, x.shape[1])[codes] * (not added)
        x = np.column_stack([x, np.eye(levels)[codes] if rng.random() < 0.5 else codes])
    if not in_one_unit and rng.random() < 0.5:
        x = x * np.exp(rng.uniform(-4, 4, x.shape[1]))
    return x, added


def measured(rng: Generator, n: int) -> Table:
    while True:
        make, hidden = _pick(rng, _MAPS), _pick(rng, _HIDDEN)
        d, columns = make(rng)
        in_one_unit = make in (network, pictures, curves, sensors, joints)
        trial = normal(rng, 60, d)
        spreads = columns(trial).std(0) + 1e-9
        unit = np.sqrt(np.mean(spreads**2)) if in_one_unit else spreads
        most = _bearable_noise(columns, trial, unit) * {clustered: 0.4, related: 0.5}.get(hidden, 1)
        if most > 0 and 12 * d <= n:
            break
    is_wide = len(spreads) >= max(6, 4 * d) and most > 0.45
    is_plain = make in (linear, scales, bent)
    measure = _pick(
        rng,
        {
            exactly: 6 if make in (network, formulas) else 1,
            with_noise: 6,
            as_amounts: 2 * is_plain,
            clipped: 0.7 * is_plain * is_wide,
            as_items: (12 if make is scales else 2) * is_plain * is_wide,
            as_counts: (3 if is_plain else 0.3) * is_wide,
        },
    )
    x = columns(hidden(rng, min(n, 500_000 // len(spreads)), d))
    x, added = _untidy(rng, measure(rng, (x - x.mean(0)) / unit, most), in_one_unit)
    if make is formulas:
        x = x - x.min(0) * (rng.random() < 0.5)
    return Table(f"{make.__name__} {hidden.__name__} {measure.__name__}", x, (d + added,) * 2)


def classes(rng: Generator, n: int) -> Table:
    """Several classes, each a sheet of its own, of one dimension."""
    d, count = _whole(rng, 1, 10), _whole(rng, 2, min(12, 2 + n // 100))
    width, apart = _whole(rng, 2 * d + 1, 8 * d + 8), rng.uniform(0.3, 3)
    sheets = []
    for size in rng.multinomial(n, rng.dirichlet(np.full(count, 5))):
        z = normal(rng, size, d)
        sheet = z @ _forms(rng, d, width) + 0.3 * np.sin(z @ _forms(rng, d, width))
        sheets.append(apart * rng.normal(size=width) + rng.uniform(0.5, 1.5) * sheet)
    x = rng.permutation(np.vstack(sheets))
    return Table("classes", x + log_uniform(rng, 0.003, 0.15) * normal(rng, *x.shape), (d, d))


def blobs(rng: Generator, n: int) -> Table:
    d, count = _whole(rng, 2, 20), _whole(rng, 2, 12)
    centres = log_uniform(rng, 1, 8) * normal(rng, count, d)
    return Table("blobs", centres[rng.integers(count, size=n)] + normal(rng, n, d), (d, d))


def shares(rng: Generator, n: int) -> Table:
    """Parts of a whole, which lose one dimension to their sum."""
    width = _whole(rng, 3, 25)
    parts = rng.gamma(log_uniform(rng, 0.3, 8) * rng.uniform(0.5, 2, width), size=(n, width))
    parts /= parts.sum(1, keepdims=True)
    return Table("shares", parts.round(rng.choice([3, 4, 12])), (width - 1,) * 2)


def turned(rng: Generator, n: int) -> Table:
    """A solid that is turned into more columns, and is exact or has the same noise in each."""
    d = _whole(rng, 1, 6 if n > 5000 else min(70, n / 10))
    width = min(d + _whole(rng, 1, 3 * d + 40), max(d + 2, 500_000 // n))
    x = _pick(rng, {normal: 3, even: 3, skewed: 1, heavy: 1})(rng, n, d)
    x = x @ np.linalg.qr(normal(rng, width, d))[0].T
    noise = log_uniform(rng, 0.02, 0.3) * np.sqrt(d / width) * (rng.random() < 0.7)
    return Table("turned", x + noise * normal(rng, n, width), (d, d))


def _count_above(x: Array, share: float) -> int:
    """How many columns must be known before the rest each have under this share to themselves."""
    left, count = np.corrcoef(x.T), 0
    while left.diagonal().max() > share:
        j = np.argmax((left**2).sum(0) / np.maximum(left.diagonal(), 1e-9))
        left, count = left - np.outer(left[j], left[j]) / left[j, j], count + 1
    return count


def records(rng: Generator, n: int) -> Table:
    """A few related columns with no gap in their spectrum. The line between noise and a dimension
    is drawn at a tenth to a fifth of a column's variance."""
    width = _whole(rng, rng.choice([2, 5]), 24)
    z = _pick(rng, _HIDDEN | {clustered: 8, heavy: 4, on_grid: 0})(rng, n, width)
    if rng.random() < 0.3:
        z = _standard(z + rng.uniform(0.2, 0.7) * np.roll(z, 1, axis=1) * np.tanh(z[:, :1]))
    if rng.random() < 0.7:
        x = z @ (normal(rng, width, width) * np.arange(1, width + 1)[:, None] ** -rng.uniform(0, 2))
        x = _standard(x) + log_uniform(rng, 0.05, 0.6) * z * rng.random(width)
    else:
        shared = normal(rng, n, rng.integers(1, 3))
        width = min(width, 14)
        x = z[:, :width] + rng.uniform(0.3, 1.9) * shared @ _forms(rng, shared.shape[1], width)
    x = _standard(x)
    truth = _count_above(x, 0.18), _count_above(x, 0.1)
    skews = rng.uniform(0.01, rng.uniform(0.1, 1.3), width)
    x = _standard(np.exp(skews * x.clip(-5, 5)))
    steps = np.where(rng.random(width) < rng.random(), rng.uniform(0.02, 0.3, width), 1e-4)
    return Table("records", np.round(x / steps), truth)


def graded(rng: Generator, n: int) -> Table:
    """Many columns whose variances fall away with no gap and no floor, in groups within groups, as
    photographs and embeddings do. Such a table has no whole number of dimensions."""
    width = _whole(rng, 26, 400)
    n, depth = min(n, 400_000 // width), min(2 * width, 256)
    fall = np.arange(1 + rng.uniform(0, 4), 300)[:depth] ** -rng.uniform(0.4, 1.1)
    fall[: rng.integers(4)] *= rng.choice([1, 1, rng.uniform(1, 4)])
    z = normal(rng, n, depth) * np.exp(rng.uniform(0, 0.5) * normal(rng, n, 1))
    for _ in range(rng.integers(3)):
        count = _whole(rng, 3, 5 + n // 5)
        sizes = np.arange(1, count + 1) ** -rng.uniform(0, 1.2)
        labels = rng.choice(count, n, p=sizes / sizes.sum())
        own = np.exp(rng.uniform(0, 1.5) * rng.random((count, 1)) * normal(rng, count, depth))
        own *= np.exp(rng.uniform(0, 0.8) * normal(rng, count, 1)) / np.sqrt(
            np.mean(own**2, axis=1, keepdims=True)
        )
        z = z * own[labels] + rng.uniform(0.3, 2) * normal(rng, count, depth)[labels]
        if rng.random() < 0.3:
            z = z[np.argsort(labels)]
    x = (z * fall).astype("f") @ normal(rng, depth, width).astype("f")
    x = (x / x.std()).astype(float)
    forms = [
        x,
        x,
        np.logaddexp(0, 2 * x),
        np.round(8 + 8 * x + 4 * rng.normal(size=width)).clip(0, 16),
    ]
    return Table("graded", forms[rng.integers(4)], None)


def fractal(rng: Generator, n: int) -> Table:
    """The attractor of a few random similarities, perhaps along a line, bent or in noise."""
    while True:
        d, base = _whole(rng, 1, 3), rng.integers(2, 5)
        cells = np.argwhere(rng.random((base,) * d) < rng.uniform(0.2, 0.9))
        size = np.log(max(len(cells), 1)) / np.log(base)
        if size > 0.4 and abs(size / max(round(size), 1) - 1) > 0.04:
            break
    x, turns = rng.random((n, d)), rng.choice([-1, 1], cells.shape) ** rng.integers(2)
    for chosen in rng.integers(len(cells), size=(24, n)):
        x = ((x - 0.5) * turns[chosen] + 0.5 + cells[chosen]) / base
    x = np.column_stack([x, rng.random((n, int(rng.random() < 0.2)))])
    if rng.random() < 0.4:
        x = np.column_stack([x, np.sin(2 * x @ normal(rng, x.shape[1], rng.integers(1, 6)))])
    if rng.random() < 0.25:
        x += log_uniform(rng, 0.1, 0.6) * (4 / n) ** (1 / size) * normal(rng, *x.shape)
    return Table("fractal", x, None)


def faces(rng: Generator, n: int) -> Table:
    """The surface of a box or of a simplex, which is flat but for its edges."""
    d = _whole(rng, 2, 40)
    x, row, side = rng.random((n, d + 1)), np.arange(n), rng.integers(d + 1, size=n)
    x[row, side] = rng.integers(rng.integers(1, 3), size=n)
    return Table("faces", x, (d, d))


def wound(rng: Generator, n: int) -> Table:
    """A line or a sheet that is rolled or coiled, so that its turns lie close."""
    d = _whole(rng, 1, 3)
    turns = log_uniform(rng, 1, max(1.5, n ** (1 / d) / (40 if d == 1 else 12)))
    along, rest = rng.random(n), rng.random((n, d - 1))
    angle, form = 2 * np.pi * turns * along, rng.integers(3)
    radius = [np.ones(n), 0.3 + along, 2 + np.cos(2 * np.pi * along)][form]
    x = np.column_stack([radius * np.cos(angle), radius * np.sin(angle), rest])
    if form != 1:
        x = np.column_stack([x, along if form == 0 else np.sin(2 * np.pi * along)])
    noise = rng.choice([0, log_uniform(rng, 0.002, 0.04) / turns])
    return Table("wound", x + noise * x.std(0) * normal(rng, *x.shape), (d, d))


def periodic(seed: int) -> Table:
    """Angles by their sines and cosines. Few rows of so curved a set seem to fill their columns."""
    rng = np.random.default_rng([seed, 0xC1C])
    n, d = _whole(rng, 300, 6000), _whole(rng, 3, 16)
    turns = rng.random((n, d))
    angles = 2 * np.pi * rng.choice([1, rng.uniform(0.5, 1)]) * turns
    angles += rng.choice([0, 0, rng.random()]) * np.roll(angles, 1, axis=1) * (np.arange(d) % 2)
    radii = 1 - rng.choice([0, rng.random(), 1]) * np.roll(turns, 1, axis=1)
    x = np.hstack([radii * np.cos(angles), radii * np.sin(angles)])
    if rng.random() < 0.5:
        x = x @ np.linalg.qr(normal(rng, _whole(rng, 2 * d, 8 * d), 2 * d))[0].T
    noise = rng.choice([0, log_uniform(rng, 0.003, 0.05)]) * x.std()
    return Table("periodic", x + noise * normal(rng, *x.shape), (d, d))


def lumpy(seed: int) -> Table:
    """A plain solid whose rows do not lie evenly: on a lattice, in repeats, or in a few blobs."""
    rng = np.random.default_rng([seed, 0x10B])
    n, d, form = _whole(rng, 500, 4000), _whole(rng, 2, 7), seed % 4
    if form == 0:
        d = min(d, 4)
        x = np.indices(np.round(n ** (1 / d) * rng.uniform(0.8, 1.2, d)).astype(int))
        x = x.reshape(d, -1).T @ normal(rng, d, _whole(rng, 2 * d, 30))
    elif form == 1:
        times = _whole(rng, 2, min(30, n // 60))
        x = np.repeat(even(rng, n // times, d), times, axis=0)
        moved = _whole(rng, 1, d)
        x[:, :moved] += log_uniform(rng, 0.001, 0.2) * normal(rng, len(x), moved)
    elif form == 2:
        d, count = _whole(rng, 3, 16), _whole(rng, 2, 6)
        centres = rng.uniform(2, 8) * even(rng, count, d)
        x = centres[rng.integers(count, size=n)] + normal(rng, n, d)
    else:
        d = _whole(rng, 2, 12)
        x = np.tanh(
            rng.uniform(0.4, 1.5) * even(rng, n, d) @ _forms(rng, d, rng.integers(3, 8) * d)
        )
    return Table("lumpy", rng.permutation(x) if rng.random() < 0.5 else x, (d, d))


def thick(seed: int) -> Table:
    """A curved line or sheet in a few columns, with noise that is small beside its bends."""
    rng = np.random.default_rng([seed, 0x71C])
    n, d, form = (
        _whole(rng, 400, rng.choice([4000, 4000, 40_000])),
        rng.choice([1, 2, 2, 2, 3]),
        seed % 4,
    )
    along, rest = rng.random(n), rng.uniform(0.8, 3) * rng.random((n, d - 1))
    in_order = d == 1 and rng.random() < 0.3
    along = np.linspace(0, 1, n) if in_order else along
    turns = rng.uniform(0.5, 2.5 if d < 3 else 1.3)
    angle, room = 2 * np.pi * turns * along, 1.0
    if form == 0:
        start = rng.uniform(0.3, 0.7)
        radius, room = start + along, min(start, 1 / turns)
        x = np.column_stack([radius * np.cos(angle), radius * np.sin(angle), rest])
    elif form == 1:
        room = min(0.5, 1 / turns)
        x = np.column_stack([2 * along, np.sin(angle) * rng.uniform(0.4, 1), rest])
    elif form == 2:
        x, room = normal(rng, n, d + 1), rng.choice([1, rng.uniform(0.3, 0.6)])
        x *= rng.choice([1, room], (n, 1)) / np.linalg.norm(x, axis=1, keepdims=True)
    else:
        room = min(1, 3 / turns)
        x = np.column_stack([np.cos(angle), np.sin(angle), 3 * along, rest])
    if rng.random() < 0.5:
        x = x @ np.linalg.qr(normal(rng, x.shape[1] + _whole(rng, 1, 25), x.shape[1]))[0].T
    noise = room * log_uniform(rng, 0.012, 0.13) * (not in_order or rng.random() < 0.4)
    return Table("thick", x + noise * normal(rng, *x.shape), (d, d))


def dense_fractal(seed: int) -> Table:
    rng = np.random.default_rng([seed, 0xF4A])
    return fractal(rng, _whole(rng, 2000, 15_000))


_KINDS = {
    measured: 55,
    classes: 4,
    blobs: 3,
    shares: 2,
    turned: 6,
    records: 18,
    graded: 13,
    fractal: 8,
    faces: 2,
    wound: 4,
}


def table(seed: int) -> Table:
    """The table with this number."""
    rng = np.random.default_rng([seed, 0x7AB])
    n = _whole(rng, *[(40, 300), (250, 4000), (4000, 100_000)][rng.choice(3, p=[0.12, 0.76, 0.12])])
    make = _pick(rng, _KINDS)
    return make(rng, n if make in (measured, fractal, wound, turned) else min(n, 12_000))
