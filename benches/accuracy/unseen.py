"""Tables of known dimension that the default estimator was not designed on.

    X, truth = FAMILIES["drug_levels"](2000, np.random.default_rng(0))

They are for measuring only: a family that a change is tuned to belongs in
`benches.quality.realistic`, whose meaning of the truth they share. Running this module audits each
truth: the Jacobian must have that rank, and its weakest direction must stand clear of the noise.
"""

from collections.abc import Callable

import numpy as np
from scipy import special
from scipy.spatial.transform import Rotation

from benches.quality.realistic import Model, audit

Rng = np.random.Generator
Map = Callable[[np.ndarray], np.ndarray]
Observer = Callable[[np.ndarray, Rng], np.ndarray]

MODELS: dict[str, Callable[[Rng], Model]] = {}
FAMILIES: dict[str, Callable[[int, Rng], tuple[np.ndarray, int]]] = {}


def family(make: Callable[[Rng], Model]) -> Callable[[Rng], Model]:
    def draw(n_rows: int, rng: Rng) -> tuple[np.ndarray, int]:
        model = make(rng)
        return model.observe(model.clean(model.draw_latents(n_rows, rng)), rng), model.truth

    draw.__doc__ = make.__doc__
    MODELS[make.__name__], FAMILIES[make.__name__] = make, draw
    return make


def _count(rng: Rng, least: int, most: int) -> int:
    return int(rng.integers(least, most + 1))


def _even(z: np.ndarray) -> np.ndarray:
    """Standard normal values as uniform ones in [-1, 1]."""
    return special.erf(z / np.sqrt(2))


def _first(z: np.ndarray, count: int) -> np.ndarray:
    """`count` columns to unpack, of which those that z lacks stay at their mean of 0."""
    return np.pad(z, ((0, 0), (0, count - z.shape[1]))).T[:, :, None]


def _gauge(
    step: float | np.ndarray, error: float | np.ndarray = 0.0, relative: float | np.ndarray = 0.0
) -> Observer:
    """An instrument with a fixed error and a proportional one, read to the nearest step."""

    def observe(x: np.ndarray, rng: Rng) -> np.ndarray:
        read = x + np.hypot(error, relative * x) * rng.normal(size=x.shape)
        return np.round(read / step) * step

    return observe


# ---- Life sciences


@family
def drug_levels(rng: Rng) -> Model:
    """Plasma levels of a swallowed drug and its metabolite, from 3 to 5 rates and volumes."""
    d, hours = _count(rng, 3, 5), np.geomspace(0.25, 24, _count(rng, 8, 16))

    def clean(z: np.ndarray) -> np.ndarray:
        volume, removal, uptake, share, excretion = np.exp(0.3 * _even(_first(z, 5)) * np.sqrt(3))
        fast, slow, last = 2.5 * uptake, 0.1 * removal, 0.55 * excretion

        def through(a: np.ndarray, b: np.ndarray) -> np.ndarray:
            return (np.exp(-b * hours) - np.exp(-a * hours)) / (a - b)

        drug = 400 / volume * fast * through(fast, slow)
        formed = fast * slow * (through(last, slow) - through(fast, slow)) / (fast - last)
        return np.hstack([drug, 600 * share / volume * formed])

    return Model(d, clean, _gauge(0.01, 0.05, rng.uniform(0.007, 0.02)))


@family
def cytometry(rng: Rng) -> Model:
    """4 to 12 dyes, each dim or bright, spill into 24 to 64 detectors that count photons."""
    d, colours = _count(rng, 4, 12), np.linspace(0, 1, _count(rng, 24, 64))
    peaks = (np.arange(d) + rng.uniform(0.3, 0.7, d))[:, None] / d
    spill = np.exp(-0.5 * ((colours - peaks) * d / np.where(colours > peaks, 0.8, 0.4)) ** 2)
    cuts, cofactor = rng.uniform(-0.7, 0.7, d), rng.choice([0, 150])

    def shown(x: np.ndarray) -> np.ndarray:
        return np.arcsinh(x / cofactor) if cofactor else x

    def observe(x: np.ndarray, rng: Rng) -> np.ndarray:
        photons = rng.poisson(cofactor * np.sinh(x) if cofactor else x)
        return shown(photons + 10 * rng.normal(size=x.shape))

    return Model(
        d, lambda z: shown(3000 * np.exp(0.4 * z + 0.6 * np.tanh(2 * (z - cuts))) @ spill), observe
    )


@family
def life_tables(rng: Rng) -> Model:
    """Deaths per 100,000 by age, from Siler's law with an accident hump: 3 to 5 parameters."""
    d, ages = _count(rng, 3, 5), np.arange(0, 90, rng.choice([1, 2, 5]))
    people = rng.uniform(2e6, 8e6) * np.exp(-((ages / 75) ** 4))

    def clean(z: np.ndarray) -> np.ndarray:
        old, infant, hump, ageing, background = _first(z, 5)
        return 1e5 * (
            0.01 * np.exp(0.6 * infant + 0.3 * old - 0.7 * ages)
            + 3e-4 * np.exp(0.4 * background)
            + 1e-3 * np.exp(0.5 * hump - ((ages - 23) / 7) ** 2)
            + 0.015 * np.exp(0.3 * old + (0.095 + 0.008 * ageing) * (ages - 65))
        )

    return Model(d, clean, lambda x, rng: np.round(rng.poisson(x * people / 1e5) / people * 1e5, 1))


@family
def tuned_neurons(rng: Rng) -> Model:
    """Spike counts of 80 to 300 cells, each tuned to two of 2 to 4 angles: a torus."""
    d, width = _count(rng, 2, 4), _count(rng, 80, 300)
    tuning = np.stack([rng.permutation(d) < 2 for _ in range(width)]) * rng.uniform(0.5, 1.5)
    preferred, peak = rng.uniform(0, 2 * np.pi, (width, d)), rng.lognormal(4, 0.5, width)

    def clean(z: np.ndarray) -> np.ndarray:
        away = np.cos(np.pi * _even(z)[:, None] - preferred) - 1
        return 0.5 + peak * np.exp((tuning * away).sum(axis=2))

    return Model(d, clean, lambda x, rng: rng.poisson(x).astype(float))


# ---- Money


@family
def yield_curves(rng: Rng) -> Model:
    """Svensson yields in percent at 10 to 30 maturities, and 0 to 3 credit spreads."""
    n_terms, n_ratings = _count(rng, 3, 4), _count(rng, 0, 3)
    years = np.geomspace(0.08, 30, _count(rng, 10, 30))
    short, long = years / 1.2, years / 9
    slope = -np.expm1(-short) / short
    humps = [slope - np.exp(-short), -np.expm1(-long) / long - np.exp(-long)]
    shapes = np.stack([1.2 + 0 * years, 1.3 * slope, 2.2 * humps[0], 2.5 * humps[1]])[:n_terms]

    def clean(z: np.ndarray) -> np.ndarray:
        safe = 4.5 - 1.5 * slope + z[:, :n_terms] @ shapes
        spreads = np.cumsum(0.6 * np.exp(0.5 * z[:, n_terms:]), axis=1)
        risky = [safe[:, ::3] + s[:, None] * (0.6 + 0.1 * np.sqrt(years[::3])) for s in spreads.T]
        return np.hstack([safe, *risky])

    return Model(n_terms + n_ratings, clean, _gauge(0.01, rng.uniform(0.003, 0.015)))


@family
def option_chains(rng: Rng) -> Model:
    """Black-Scholes calls in cents, by strike and term: the spot and 1 to 4 smile traits."""
    d = _count(rng, 2, 5)
    grid = np.meshgrid(np.linspace(75, 125, _count(rng, 7, 15)), [0.1, 0.25, 0.5, 1, 2])
    strike, term = (axis.ravel() for axis in grid)

    def clean(z: np.ndarray) -> np.ndarray:
        spot, level, tilt, skew, smile = _first(z, 5)
        money = np.log(strike / 100) - 0.06 * spot
        shape = (0.25 * skew - 0.4) * money + 0.3 * np.exp(0.7 * smile) * np.tanh(4 * money) ** 2
        width = 0.22 * np.exp(0.3 * level + 0.1 * tilt * np.log(2 * term) + shape) * np.sqrt(term)
        upper = width / 2 - money / width
        return strike * (np.exp(-money) * special.ndtr(upper) - special.ndtr(upper - width))

    gauge = _gauge(0.01, rng.uniform(0.005, 0.02))
    return Model(d, clean, lambda x, rng: np.maximum(gauge(x, rng), 0.01))


@family
def payslips(rng: Rng) -> Model:
    """Rate, hours and 1 to 4 extras, with sums, caps and tax bands to the cent, and a tax class."""
    d = _count(rng, 3, 6)
    typical, skews = rng.uniform(80, 500, d - 2), rng.uniform(0.4, 1.1, d - 2)

    def clean(z: np.ndarray) -> np.ndarray:
        rate, hours = 12 + 12 * np.exp(0.6 * z[:, 0]), 150 + 45 * _even(z[:, 1])
        extras = typical * np.exp(skews * (0.4 * z[:, :1] + 0.9 * z[:, 2:d]))
        tax_class = np.digitize(z[:, d], [-0.3, 0.9]) + 1
        basic, overtime = rate * np.minimum(hours, 160), 1.5 * rate * np.maximum(hours - 160, 0)
        gross = basic + overtime + extras.sum(axis=1)
        pension, insurance = 0.05 * basic, 0.08 * np.minimum(gross, 5500)
        taxable = np.maximum(gross - pension - 400 * tax_class, 0)
        tax = 0.2 * taxable + 0.2 * np.maximum(taxable - 4000, 0)
        net = gross - pension - insurance - tax
        parts = [basic, overtime, extras, gross, pension, insurance, tax, net, 1.14 * gross]
        return np.column_stack([tax_class, rate, hours, *parts])

    return Model(d, clean, _gauge(0.01), n_labels=1)


# ---- Earth and sky


@family
def weather_reports(rng: Rng) -> Model:
    """Temperature, humidity, pressure and wind, with what a station derives from them."""

    def clean(z: np.ndarray) -> np.ndarray:
        air, humid = 14 + 8 * z[:, 0], 100 * special.expit(0.7 + 0.8 * z[:, 1] - 0.4 * z[:, 0])
        pressure = 1005 + 9 * z[:, 2] - 3 * z[:, 1]
        wind, bearing = 5 * np.sqrt(-special.log_ndtr(-z[:, 3])), np.pi * (1 + _even(z[:, 4]))
        saturated = 6.112 * np.exp(17.62 * air / (243.12 + air))
        vapour, kelvin = saturated * humid / 100, air + 273.15
        magnus = np.log(vapour / 6.112)
        heat = [air, kelvin * (1000 / pressure) ** 0.286, air + 0.33 * vapour - 0.7 * wind - 4]
        water = [humid, 243.12 * magnus / (17.62 - magnus), vapour, saturated - vapour]
        mass = [pressure, 622 * vapour / pressure, 348.4 * (pressure - 0.378 * vapour) / kelvin]
        motion = [wind, np.degrees(bearing), wind * np.sin(bearing), wind * np.cos(bearing)]
        return np.column_stack([*heat, *water, *mass, *motion])

    steps = np.array([0.1, 0.1, 0.1, 1, 0.1, 0.01, 0.01, 0.1, 0.01, 0.1, 0.1, 1, 0.01, 0.01])
    return Model(5, clean, _gauge(steps, rng.uniform(0, 1) * steps))


@family
def rock_assays(rng: Rng) -> Model:
    """Mixtures of 3 to 8 minerals, whose shares sum to one: oxides in percent, traces in ppm."""
    d, n_traces = _count(rng, 2, 7), _count(rng, 15, 35)
    oxides = 100 * rng.dirichlet(np.geomspace(8, 0.4, 10), d + 1)
    traces = rng.lognormal(3.5, 1.5, n_traces) * rng.lognormal(0, 1, (d + 1, n_traces))
    minerals, evenness = np.hstack([oxides, traces]), rng.uniform(1, 3)

    def clean(z: np.ndarray) -> np.ndarray:
        # Breaking a stick at beta-distributed places gives Dirichlet shares.
        broken = special.betaincinv(evenness, evenness * np.arange(d, 0, -1), special.ndtr(z))
        left = np.cumprod(np.column_stack([np.ones(len(z)), 1 - broken]), axis=1)
        return np.column_stack([broken * left[:, :-1], left[:, -1]]) @ minerals

    major = np.arange(10 + n_traces) < 10
    errors = np.where(major, 0.005, rng.uniform(0.01, 0.04, len(major)))
    return Model(d, clean, _gauge(np.where(major, 0.01, 0.1), relative=errors))


@family
def quake_arrivals(rng: Rng) -> Model:
    """P and S delays and log amplitudes at 8 to 30 stations: a hypocentre and a magnitude."""
    n_stations = _count(rng, 8, 30)
    stations = np.column_stack([rng.uniform(-45, 45, (n_stations, 2)), np.zeros(n_stations)])

    def clean(z: np.ndarray) -> np.ndarray:
        source = _even(z[:, :3]) * [40, 25, 12] + [0, 0, 18]
        km = np.linalg.norm(source[:, None] - stations, axis=2)
        magnitude = 1.5 - special.log_ndtr(-z[:, 3:]) / np.log(10)
        return np.hstack([km / 6, km / 3.5, magnitude - 1.11 * np.log10(km) - 0.002 * km])

    errors = np.repeat([0.03, 0.07, 0.03], n_stations) * rng.uniform(0.5, 1.5)
    return Model(4, clean, _gauge(0.01, errors))


@family
def star_magnitudes(rng: Rng) -> Model:
    """Black bodies in 12 to 40 bands: distance, heat, dust, then 0 to 2 absorption features.

    Faint stars are measured less well, so the noise differs from row to row."""
    d, microns = _count(rng, 3, 5), np.geomspace(0.2, 4.6, _count(rng, 12, 40))
    dust = 0.55 / microns + 1.2 * np.exp(-((np.log(microns / 0.22) / 0.15) ** 2))
    jump, band = (np.exp(-((np.log(microns / at) / 0.2) ** 2)) for at in (0.38, 1.6))
    error = rng.uniform(0.003, 0.007)

    def clean(z: np.ndarray) -> np.ndarray:
        distance, heat, reddening, first, second = _first(z, 5)
        flux = microns**-3 / np.expm1(14388 / (microns * 6500 * np.exp(0.2 * heat)))
        absorbed = 0.7 * np.exp(0.5 * reddening) * dust + 0.25 * (first * jump + second * band)
        return 13 + distance - 2.5 * np.log10(flux) + absorbed

    def observe(x: np.ndarray, rng: Rng) -> np.ndarray:
        return _gauge(0.001, error * np.sqrt(1 + 10 ** (0.4 * (np.minimum(x, 21) - 17))))(x, rng)

    return Model(d, clean, observe)


# ---- Machines and signals


@family
def wifi_fingerprints(rng: Rng) -> Model:
    """Whole dBm from 40 to 200 access points, -100 if unheard: a place, perhaps a gain."""
    d, width = _count(rng, 2, 3), _count(rng, 40, 200)
    hall = np.array([60, rng.uniform(20, 50)])
    points, waves = rng.uniform(-1, 1, (width, 2)) * hall, rng.normal(0, 0.08, (2, width))
    phases = rng.uniform(0, 2 * np.pi, width)

    def clean(z: np.ndarray) -> np.ndarray:
        place = _even(z[:, :2]) * hall
        metres = np.sqrt(((place[:, None] - points) ** 2).sum(axis=2) + 9)
        level = -35 - 36 * np.log10(metres) + 3 * np.sin(place @ waves + phases)
        return np.maximum(level + 4 * _first(z, 3)[2], -100)

    gauge = _gauge(1, rng.uniform(0.5, 2))
    return Model(d, clean, lambda x, rng: np.where(x > -100, np.maximum(gauge(x, rng), -100), x))


@family
def power_flows(rng: Rng) -> Model:
    """Flows in MW, currents in A and bus angles of a meshed grid with 6 to 24 varying loads."""
    d = _count(rng, 6, 24)
    n_buses = d + _count(rng, 3, d)
    buses = np.arange(n_buses)
    starts = np.concatenate([buses, rng.choice(n_buses, n_buses // 2)])
    ends = np.concatenate([buses + 1, starts[n_buses:] + rng.integers(2, 6, n_buses // 2)])
    lines = (np.eye(n_buses)[starts] - np.eye(n_buses)[ends % n_buses])[:, 1:]
    admittance = rng.uniform(5, 20, len(lines))
    angles = np.linalg.inv(lines.T * admittance @ lines)[rng.permutation(n_buses - 1)[:d]]
    sizes, together = rng.uniform(20, 80, d), rng.uniform(0.2, 0.6)
    mixing = np.linalg.cholesky(together + (1 - together) * np.eye(d)).T

    def clean(z: np.ndarray) -> np.ndarray:
        angle = (sizes * np.exp(0.3 * z @ mixing)) @ angles
        flow = angle @ lines.T * admittance
        return np.hstack([flow, 4.4 * np.hypot(flow, 8), np.degrees(angle / 100)])

    steps = np.repeat([0.1, 1, 0.01], [len(lines), len(lines), n_buses - 1])
    return Model(d, clean, _gauge(steps, steps, rng.uniform(0.001, 0.005)))


@family
def cell_impedances(rng: Rng) -> Model:
    """Modulus in ohms and phase in degrees of a battery's circuit with 3 to 6 varying elements."""
    d, s = _count(rng, 3, 6), 2j * np.pi * np.geomspace(0.01, 1e4, _count(rng, 15, 60))

    def clean(z: np.ndarray) -> np.ndarray:
        lead, transfer, layer, diffusion, film, film_layer = np.exp(0.3 * _first(z, 6))
        slow = 1 / (1 / (0.04 * transfer + 0.008 * diffusion / np.sqrt(s)) + s * layer)
        total = 0.02 * lead + slow + 1 / (1 / (0.015 * film) + 0.02 * s * film_layer)
        return np.hstack([np.abs(total), np.angle(total, deg=True)])

    error, modulus = rng.uniform(0.002, 0.01), np.arange(2 * len(s)) < len(s)
    steps = np.where(modulus, 1e-5, 0.01)
    return Model(d, clean, _gauge(steps, np.degrees(error) * ~modulus, error * modulus))


@family
def face_landmarks(rng: Rng) -> Model:
    """Pixel positions of 30 to 68 points seen in perspective: a pose, and 0 to 6 expressions."""
    n_modes, n_points = _count(rng, 0, 6), _count(rng, 30, 68)
    face = rng.normal(size=(n_points, 3)) * [4, 5, 2.5]
    modes = 0.6 * np.sin(face @ rng.normal(0, 0.35, (n_modes, 3, 3)) + rng.uniform(0, 6, 3))

    def clean(z: np.ndarray) -> np.ndarray:
        turn = Rotation.from_euler("yxz", z[:, :3] * [0.35, 0.2, 0.15]).as_matrix()
        shape = (face + np.tensordot(z[:, 6:], modes, axes=1)) @ turn
        seen = shape + (_even(z[:, 3:6]) * [6, 4, 15] + [0, 0, 60])[:, None]
        return ([640, 360] + 900 * seen[:, :, :2] / seen[:, :, 2:]).reshape(len(z), -1)

    return Model(6 + n_modes, clean, _gauge(rng.choice([0.01, 1]), rng.uniform(0.3, 1.2)))


@family
def vowel_spectra(rng: Rng) -> Model:
    """Decibels in 40 to 128 bands: 2 to 4 formants, the loudness and the voice's tilt."""
    n_formants, hertz = _count(rng, 2, 4), 700 * (np.geomspace(1.15, 7, _count(rng, 40, 128)) - 1)

    def clean(z: np.ndarray) -> np.ndarray:
        loudness, tilt, *moves = _first(z, 6)
        level = 50 + 5 * loudness - (4 + tilt) * np.log2(hertz / 500)
        ranges = [(520, 230), (1500, 550), (2600, 300), (3500, 300)]
        for (centre, span), move in zip(ranges, moves, strict=True):
            ratio = hertz / (centre + span * _even(move))
            level = level - 10 * np.log10((1 - ratio**2) ** 2 + (ratio / 6) ** 2)
        return level

    return Model(n_formants + 2, clean, _gauge(0.01, rng.uniform(0.2, 0.7)))


@family
def quantized_embeddings(rng: Rng) -> Model:
    """6 to 30 variables through an attention layer, to 128 to 512 unit-length columns in int8."""
    d, width = _count(rng, 6, 30), int(rng.choice([128, 256, 384, 512]))
    keys, values = rng.normal(size=(d, 8, 16)) / np.sqrt(d), rng.normal(size=(128, width))
    residual = rng.normal(size=(d, width)) * np.geomspace(1, 0.4, d)[:, None] / np.sqrt(d)
    common = rng.normal(size=width) * rng.uniform(0.3, 1.5)

    def clean(z: np.ndarray) -> np.ndarray:
        attention = special.softmax(np.tensordot(z, keys, axes=1), axis=2).reshape(len(z), -1)
        vectors = common + z @ residual + 0.6 * attention @ values
        return 25 * np.sqrt(width) * vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    return Model(d, clean, lambda x, rng: np.clip(np.round(x), -127, 127))


if __name__ == "__main__":
    print(f"{'family':22}{'truths':>8}{'columns':>10}{'full rank':>11}{'least snr':>11}")
    for name in MODELS:
        draws = [audit(name, np.random.default_rng(seed), models=MODELS) for seed in range(10)]
        truth, width, rank, snr = (
            np.array([draw[key] for draw in draws]) for key in ("truth", "columns", "rank", "snr")
        )
        spans = f"{truth.min():5}-{truth.max():<2}{width.min():6}-{width.max():<3}"
        print(f"{name:22}{spans}{np.mean(rank == truth):11.0%}{snr.min():11.1f}")
