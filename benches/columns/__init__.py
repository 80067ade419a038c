"""How good a choice of columns is, beside those of other selectors."""
