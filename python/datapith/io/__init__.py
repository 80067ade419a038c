"""Reads tables as people save them. Needs the extra ``cli``."""

from .._extras import needs_extra

with needs_extra("cli"):
    from ._read import read_table

__all__ = ["read_table"]
