"""Tables that look like real data, but whose dimension is known.

    X, truth = FAMILIES["spectra"](2000, np.random.default_rng(0))

The truth is the number of continuous variables behind a row: the rank of the Jacobian of the
noise-free map. Measurement noise and rounding do not count, even in a column that is otherwise
constant (a background pixel, a bond length), and nor do categories. An unrelated column that is as
wide as the others counts as one. Only shared units tell those two kinds of column apart.

A family draws its parameters before its rows, so one seed gives one model at any number of rows.
`audit(name, rng)` checks that model's truth. A draw whose `snr` is under 3 has a direction that
is too near the noise to hold against an estimator.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import signal, special
from scipy.spatial.transform import Rotation

MODELS = {}
FAMILIES = {}


@dataclass
class Model:
    """Rows are `observe(clean(z), rng)`, for standard normal z."""

    truth: int
    clean: Callable
    observe: Callable
    n_labels: int = 0  # further columns of z, which only choose categories
    latents: Callable = lambda shape, rng: rng.normal(size=shape)

    def draw_latents(self, n_rows, rng):
        return self.latents((n_rows, self.truth + self.n_labels), rng)


def family(make: Callable) -> Callable:
    """Registers `make(rng) -> Model` as `draw(n_rows, rng) -> (X, truth)`."""

    def draw(n_rows, rng):
        model = make(rng)
        return model.observe(model.clean(model.draw_latents(n_rows, rng)), rng), model.truth

    draw.__doc__ = make.__doc__
    MODELS[make.__name__], FAMILIES[make.__name__] = make, draw
    return make


def audit(
    name: str, rng: np.random.Generator, n_points: int = 15, models: dict = MODELS
) -> dict[str, float]:
    """Medians over points of the Jacobian's rank, and of its weakest direction for one standard
    deviation of z: over the noise (`snr`), and over its strongest direction (`thinness`)."""
    model = models[name](rng)
    d, step = model.truth, 1e-4
    z = model.draw_latents(400, rng)
    spread = model.observe(model.clean(z), rng).std(axis=0) + 1e-12
    moves = np.eye(d, z.shape[1])
    found = []
    for point in z[:n_points]:
        jacobian = (model.clean(point + step * moves) - model.clean(point - step * moves)) / (
            2 * step
        )
        near = model.clean(point + 0.05 * rng.normal(size=(200, d)) @ moves)
        noise = np.sqrt(np.mean((model.observe(near, rng) - near) ** 2, axis=0)) + 1e-6 * spread
        plain, white = (
            np.linalg.svd(jacobian / unit, compute_uv=False) for unit in (spread, noise)
        )
        found.append((np.sum(plain > 1e-6 * plain[0]), white[d - 1], plain[d - 1] / plain[0]))
    rank, snr, thinness = np.median(found, axis=0)
    return {"truth": d, "columns": len(spread), "rank": rank, "snr": snr, "thinness": thinness}


# ---- Parts


def _whole(rng: np.random.Generator, low: float, high: float) -> int:
    return int(np.exp(rng.uniform(np.log(low), np.log(high + 1))))


def _between(
    rng: np.random.Generator, low: float, high: float, size: int | None = None
) -> np.ndarray:
    return np.exp(rng.uniform(np.log(low), np.log(high), size))


def _uniform(z: np.ndarray) -> np.ndarray:
    return 2 * special.ndtr(z) - 1


def _padded(z: np.ndarray, places: list[int], width: int) -> np.ndarray:
    """Uniform values in [-1, 1] at these places, and 0 at the others."""
    full = np.zeros((len(z), width))
    full[:, places] = _uniform(z)
    return full


def _digits(x: np.ndarray, digits: int) -> np.ndarray:
    unit = 10.0 ** (np.floor(np.log10(np.abs(x) + 1e-300)) + 1 - digits)
    return np.round(x / unit) * unit


def _noise(sd: float) -> Callable:
    return lambda x, rng: x + sd * rng.normal(size=x.shape)


def _camera(sd: float) -> Callable:
    return lambda x, rng: np.clip(np.round(x + sd * rng.normal(size=x.shape)), 0, 255)


def _loadings(rng: np.random.Generator, d: int, width: int, weakest: float = 0.4) -> np.ndarray:
    """Factors of unequal strength, in columns of unit variance."""
    loadings = rng.normal(size=(d, width)) * np.geomspace(1, weakest, d)[:, None]
    return loadings / np.linalg.norm(loadings, axis=0)


def _bent(rng: np.random.Generator, d: int, width: int) -> Callable:
    """A mildly curved map to columns of about unit variance."""
    straight, inner = _loadings(rng, d, width, 0.6), _loadings(rng, d, width, 0.6)
    phase, bend = rng.uniform(0, 2 * np.pi, width), rng.uniform(0.2, 0.6)
    return lambda z: z @ straight + bend * np.sin(z @ inner + phase)


# ---- Images and spectra


@family
def sprites(rng: np.random.Generator) -> Model:
    """8-bit 24 x 24 images of a soft ellipse: position, then size, angle, brightness."""
    d, edge = _whole(rng, 2, 5), rng.uniform(0.6, 1.2)
    places = [0, 1, *rng.permutation([2, 3, 4])][:d]
    grid_y, grid_x = np.mgrid[-11.5:12, -11.5:12].reshape(2, -1)

    def clean(z):
        x, y, size, angle, light = _padded(z, places, 5).T[:, :, None]
        dx, dy, cos, sin = grid_x - 4 * x, grid_y - 4 * y, np.cos(1.2 * angle), np.sin(1.2 * angle)
        radius = np.sqrt((cos * dx + sin * dy) ** 2 / 3 + (cos * dy - sin * dx) ** 2)
        return 20 + (160 + 60 * light) * special.expit((3.2 + size - radius) / edge)

    return Model(d, clean, _camera(_between(rng, 0.5, 5)))


@family
def spectra(rng: np.random.Generator) -> Model:
    """Beer-Lambert absorbances of 2 to 7 compounds, with a peak shift, a baseline and sensor
    noise."""
    n_compounds, axis = _whole(rng, 2, 7), np.linspace(0, 1, _whole(rng, 100, 300))
    centres, widths = (
        rng.uniform(0.05, 0.95, (n_compounds, 3, 1)),
        rng.uniform(0.015, 0.05, (n_compounds, 3, 1)),
    )
    heights, shift = rng.uniform(0.2, 0.6, (n_compounds, 3, 1)), rng.uniform(0.004, 0.012)

    def clean(z):
        at = axis - shift * z[:, [0]]
        total = 0.2 + 0.03 * z[:, [1]] * (1 + axis)
        fine = np.linspace(-0.1, 1.1, 6000)
        pure = (heights * np.exp(-0.5 * ((fine - centres) / widths) ** 2)).sum(axis=1)
        for amount, spectrum in zip(np.exp(0.35 * z[:, 2:].T), pure, strict=False):
            total = total + amount[:, None] * np.interp(at, fine, spectrum)
        return total

    return Model(n_compounds + 2, clean, _noise(_between(rng, 0.001, 0.01)))


# ---- Engineering tables


def _engineering(
    rng: np.random.Generator,
    correlation: float = 0.0,
    error: float = 0.0,
    inputs_only: bool = False,
) -> Model:
    d = _whole(rng, 3, 10)
    skews, n_derived = rng.uniform(0.2, 1.0, d), _whole(rng, d, 2 * d + 2)
    recipes = [(rng.integers(5), rng.choice(d, 3, replace=False)) for _ in range(n_derived)]
    units, digits = _between(rng, 1e-3, 1e4, d + n_derived), rng.integers(3, 5)
    mixing = np.linalg.cholesky(correlation + (1 - correlation) * np.eye(d)).T
    if inputs_only:
        recipes, units = [], units[:d]
    formulas = [
        lambda a, b, c: a * b,
        lambda a, b, c: a / b,
        lambda a, b, c: a * np.sqrt(b) / c,
        lambda a, b, c: a / (a + b + c),
        lambda a, b, c: np.log1p(a * b + c),
    ]

    def clean(z):
        inputs = np.exp(skews * (z @ mixing))
        derived = [formulas[kind](*inputs[:, columns].T) for kind, columns in recipes]
        return np.column_stack([inputs, *derived]) * units

    return Model(
        d, clean, lambda x, rng: _digits(x * (1 + error * rng.normal(size=x.shape)), digits)
    )


@family
def engineering(rng: np.random.Generator) -> Model:
    """3 to 10 log-normal inputs with their ratios, products and logs, in unlike units, to 3 or 4
    digits."""
    return _engineering(rng)


@family
def engineering_correlated(rng: np.random.Generator) -> Model:
    """The same, from inputs that are correlated by 0.5 to 0.9."""
    return _engineering(rng, correlation=rng.uniform(0.5, 0.9))


@family
def inputs_only(rng: np.random.Generator) -> Model:
    """The inputs alone, correlated by 0.3 to 0.8: every column is a dimension, and no gap shows
    it."""
    return _engineering(rng, correlation=rng.uniform(0.3, 0.8), inputs_only=True)


# ---- Factors, items and counts


def _factors(rng: np.random.Generator, least_noise: float, most_noise: float) -> Model:
    d = _whole(rng, 2, 15)
    loadings = _loadings(rng, d, _whole(rng, 4 * d, 10 * d), rng.uniform(0.25, 0.7))
    return Model(
        d, lambda z: z @ loadings, _noise(_between(rng, least_noise, most_noise, loadings.shape[1]))
    )


@family
def factors_quiet(rng: np.random.Generator) -> Model:
    """2 to 15 unequal linear factors; each column's noise is 1 to 10% of its standard deviation."""
    return _factors(rng, 0.01, 0.1)


@family
def likert(rng: np.random.Generator) -> Model:
    """Five- or seven-point items, 10 to 20 for each of 2 to 8 traits, with loadings of 0.7 to
    0.9."""
    d, per_trait, top = _whole(rng, 2, 8), _whole(rng, 10, 20), rng.choice([5, 7])
    loadings = np.repeat(np.eye(d), per_trait, axis=1) + 0.1 * rng.normal(size=(d, d * per_trait))
    strength = rng.uniform(0.7, 0.9, d * per_trait)
    loadings *= rng.choice([-1, 1], len(strength)) * strength / np.linalg.norm(loadings, axis=0)
    means, gain = (top + 1) / 2 + rng.uniform(-0.7, 0.7, len(strength)), top / 4.5
    noise = _noise(gain * np.sqrt(1 - strength**2))
    return Model(
        d,
        lambda z: means + gain * z @ loadings,
        lambda x, rng: np.clip(np.round(noise(x, rng)), 1, top),
    )


def _rates(rng: np.random.Generator, d: int) -> Callable:
    width = _whole(rng, 100, 400)
    loadings, base = rng.uniform(0.4, 0.8) * _loadings(rng, d, width), rng.normal(2, 1, width)
    return lambda z: np.exp(base + z @ loadings)


@family
def poisson_counts(rng: np.random.Generator) -> Model:
    """100 to 400 Poisson counts whose log rates are linear in 2 to 12 factors."""
    d = _whole(rng, 2, 12)
    return Model(d, _rates(rng, d), lambda x, rng: rng.poisson(x).astype(float))


# ---- Generators


def _network(rng: np.random.Generator, activation: Callable, n_massive: int = 0) -> Model:
    d = _whole(rng, 2, 40)
    hidden, width = max(128, 6 * d), _whole(rng, max(64, 4 * d), 768)
    sizes = [d, *[hidden] * rng.integers(2, 5)]
    layers = [
        (rng.normal(size=(a, b)) * np.sqrt(2 / a), 0.2 * rng.normal(size=b))
        for a, b in itertools.pairwise(sizes)
    ]
    last = rng.normal(size=(hidden, width)) / np.sqrt(hidden)
    last[:, :n_massive] *= _between(rng, 5, 100, n_massive)

    def clean(z):
        for weights, bias in layers:
            z = activation(z @ weights + bias)
        return z @ last

    return Model(d, clean, lambda x, rng: x.astype(np.float32).astype(float))


@family
def relu_generator(rng: np.random.Generator) -> Model:
    """2 to 40 Gaussians through 2 to 4 random ReLU layers, to 64 to 768 columns; no noise."""
    return _network(rng, lambda x: np.maximum(x, 0))


@family
def massive_columns(rng: np.random.Generator) -> Model:
    """The same with GELU, and 2 to 5 columns that are 5 to 100 times as wide, as in
    transformers."""
    return _network(rng, lambda x: x * special.expit(1.702 * x), _whole(rng, 2, 5))


# ---- Mechanisms


def _chain(turns: np.ndarray, bend: float, lengths: np.ndarray) -> np.ndarray:
    """The ends of links, each turned about the one before and then bent by a fixed angle."""
    frame, ends = np.eye(3), [np.zeros((len(turns), 3))]
    kink = Rotation.from_rotvec([0, 0, bend]).as_matrix()
    for turn, length in zip(turns.T, lengths, strict=False):
        frame = frame @ Rotation.from_rotvec(np.outer(turn, [1, 0, 0])).as_matrix() @ kink
        ends.append(ends[-1] + length * frame[:, :, 0])
    return np.stack(ends, axis=1)


def _molecule(rng: np.random.Generator, d: int) -> Callable:
    """Atoms of a chain with d torsions, each of which favours three staggered angles."""
    wells = rng.uniform(0, 0.7)

    def atoms(z):
        angles = np.pi * _uniform(z)
        torsions = np.pad(angles + wells * np.sin(3 * angles) / 3, ((0, 0), (2, 0)))
        return _chain(torsions, np.radians(70.5), np.full(d + 2, 1.53))

    return atoms


@family
def molecule_distances(rng: np.random.Generator) -> Model:
    """All distances between the atoms of a chain with 2 to 10 free torsions, with thermal
    jitter."""
    d = _whole(rng, 2, 10)
    atoms, (first, second) = _molecule(rng, d), np.triu_indices(d + 3, 1)

    def clean(z):
        at = atoms(z)
        return np.linalg.norm(at[:, first] - at[:, second], axis=2)

    return Model(d, clean, _noise(_between(rng, 0.003, 0.02)))


@family
def molecule_tumbling(rng: np.random.Generator) -> Model:
    """Coordinates of a chain with 1 to 6 torsions that also turns and drifts: 6 more dimensions."""
    d, drift = _whole(rng, 1, 6), _between(rng, 0.7, 3)
    atoms = _molecule(rng, d)

    def clean(z):
        at = atoms(z[:, 6:])
        turned = (at - at.mean(axis=1, keepdims=True)) @ Rotation.from_rotvec(z[:, :3]).as_matrix()
        return (turned + drift * z[:, None, 3:6]).reshape(len(z), -1)

    return Model(d + 6, clean, _noise(_between(rng, 0.003, 0.03)))


# ---- Untidy tables: a mildly curved map with 1 to 5% noise, and one complication


def _plain(rng: np.random.Generator) -> tuple[int, int, Callable, float]:
    d = _whole(rng, 2, 10)
    width = _whole(rng, 4 * d, 8 * d)
    return d, width, _bent(rng, d, width), _between(rng, 0.01, 0.05)


@family
def tidy_control(rng: np.random.Generator) -> Model:
    """2 to 10 Gaussians, mildly bent, with 1 to 5% noise and no complication."""
    d, _, bent, sd = _plain(rng)
    return Model(d, bent, _noise(sd))


@family
def class_mixture(rng: np.random.Generator) -> Model:
    """3 to 10 classes of unequal size and spread, each its own sheet of the same dimension."""
    d, width, _, sd = _plain(rng)
    n_classes = _whole(rng, 3, 10)
    sheets = [
        (_bent(rng, d, width), rng.uniform(0.5, 1.5), 1.5 * rng.normal(size=width))
        for _ in range(n_classes)
    ]
    cuts = np.cumsum(rng.dirichlet(np.full(n_classes, 4)))[:-1]

    def clean(z):
        labels, rows = np.searchsorted(cuts, special.ndtr(z[:, d])), np.empty((len(z), width))
        for label, (bent, size, centre) in enumerate(sheets):
            rows[labels == label] = centre + size * bent(z[labels == label, :d])
        return rows

    return Model(d, clean, _noise(sd), n_labels=1)


@family
def zero_inflated(rng: np.random.Generator) -> Model:
    """Skewed amounts with 3% error, each of which reads 0 in the 10 to 50% of rows below its
    limit."""
    d, width, bent, _ = _plain(rng)
    limits = special.ndtri(rng.uniform(0.1, 0.5, width))
    return Model(
        d,
        lambda z: np.expm1(0.6 * np.maximum(bent(z) - limits, 0)),
        lambda x, rng: _digits(x * (1 + 0.03 * rng.normal(size=x.shape)), 3),
    )


@family
def noise_columns(rng: np.random.Generator) -> Model:
    """With 1 to 4 unrelated columns as wide as the others; each counts as a dimension."""
    d, _, bent, sd = _plain(rng)
    return Model(
        d + _whole(rng, 1, 4), lambda z: np.column_stack([bent(z[:, :d]), z[:, d:]]), _noise(sd)
    )


@family
def category_columns(rng: np.random.Generator) -> Model:
    """In unlike units, with 2 to 5 unrelated codes of 2 to 4 levels, which do not count."""
    d, width, bent, sd = _plain(rng)
    levels, units = rng.integers(2, 5, _whole(rng, 2, 5)), _between(rng, 0.1, 1000, width)
    return Model(
        d,
        lambda z: np.column_stack(
            [bent(z[:, :d]) * units, np.floor(levels * special.ndtr(z[:, d:]))]
        ),
        _noise(np.pad(sd * units, (0, len(levels)))),
        n_labels=len(levels),
    )


@family
def sensor_series(rng: np.random.Generator) -> Model:
    """Rows are steps in time: each driver has an autocorrelation of 0.8 to 0.98."""
    d, _, bent, sd = _plain(rng)
    memory = 1 - _between(rng, 0.02, 0.2)

    def latents(shape, rng):
        shocks = rng.normal(size=(shape[0] + 300, d))
        return signal.lfilter([np.sqrt(1 - memory**2)], [1, -memory], shocks, axis=0)[300:]

    return Model(d, bent, _noise(sd), latents=latents)


@family
def repeated_visits(rng: np.random.Generator) -> Model:
    """2 to 8 shuffled visits of each subject, whose variables move by 3 to 20% between visits."""
    d, _, bent, sd = _plain(rng)
    visits, change = _whole(rng, 2, 8), _between(rng, 0.03, 0.2)

    def latents(shape, rng):
        subjects = rng.normal(size=shape)[rng.permutation(shape[0]) // visits]
        return subjects + change * rng.normal(size=shape)

    return Model(d, bent, _noise(sd), latents=latents)


# ---- Unrelated columns, each of which is a dimension


@family
def skewed_columns(rng: np.random.Generator) -> Model:
    """2 to 6 independent log-normal columns, with sigma from 1 to 2.2."""
    d = _whole(rng, 2, 6)
    sigmas = rng.uniform(1, 2.2, d)
    return Model(d, lambda z: np.exp(sigmas * z), lambda x, rng: x)


@family
def whole_numbers(rng: np.random.Generator) -> Model:
    """2 to 5 independent columns, some of them whole numbers with 20 to 80 values, as ages are."""
    d = _whole(rng, 2, 5)
    spans, whole = rng.uniform(10, 40, d), np.arange(d) < rng.integers(1, d)
    return Model(
        d,
        lambda z: spans * _uniform(z),
        lambda x, rng: np.where(whole, np.round(x), np.round(x, 2)),
    )
