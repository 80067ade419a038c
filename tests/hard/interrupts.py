"""How long Ctrl-C waits. For a large table, run in `tests`:

python -m hard.interrupts ROWS COLUMNS SECONDS [ROUTE ...]
"""

import signal
import sys
import time
import warnings
from contextlib import contextmanager, suppress

import numpy as np
from hard.calls import ROUTES, prepared, sheet


@contextmanager
def _timer(handler, first, interval=0.0):
    """Python runs this handler just when it would run that of Ctrl-C."""
    previous = signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, first, interval)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def longest_wait(run, seconds):
    """The longest processor time without a look at signals, when it began, and the whole time.

    This covers every moment of a call on one thread. The call is interrupted after `seconds`.
    """
    looks = [time.thread_time()]

    def look(*_):
        looks.append(time.thread_time())
        if looks[-1] - looks[0] > seconds:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt

    with suppress(KeyboardInterrupt), _timer(look, 0.005, 0.005):
        run()
    times = np.array([*looks, time.thread_time()]) - looks[0]
    return np.diff(times).max(), times[np.diff(times).argmax()], times[-1]


def wait_at(run, moment, clock=time.perf_counter):
    """The time from an interrupt to the end of the call, or 0 if the call ends first."""
    start = clock()
    try:
        with _timer(signal.default_int_handler, moment):
            run()
    except KeyboardInterrupt:
        return clock() - start - moment
    return 0.0


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    rows, columns, seconds, *routes = sys.argv[1:]
    X = sheet(int(rows), int(columns))
    for route in routes or ROUTES:
        wait, start, whole = longest_wait(prepared(route, X, n_jobs=1), float(seconds))
        moments = [start / 2 + 0.01, *(whole / 2 * np.array([0.05, 0.2, 0.5]))]
        two = max(wait_at(prepared(route, X, n_jobs=2), moment) for moment in moments)
        print(
            f"{route:48} one thread {wait:.3f} s (at {start:.2f} of {whole:.2f}), two {two:.3f} s"
        )
