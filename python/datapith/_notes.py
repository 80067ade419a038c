"""Remarks that travel with a result."""

from dataclasses import dataclass


class UnreliableWarning(UserWarning):
    """The data cannot support the result. Its notes say why."""


@dataclass(frozen=True)
class Note:
    """Something that a function did to the data, or found in it.

    Attributes
    ----------
    code : str
        A stable name to match on, such as ``"duplicates"``.
    message : str
        The cause, the count or column, and the remedy.
    """

    code: str
    message: str

    def __str__(self) -> str:
        return self.message
