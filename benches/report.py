"""Figures as the rows of a Markdown table."""

from collections.abc import Iterable


def duration(seconds: float) -> str:
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{seconds / size:.3g} {unit}"


def print_row(cells: Iterable[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_header(names: str) -> None:
    """From a comma-separated list."""
    print_row(names.split(","))
    print_row("---" for _ in names.split(","))
