"""Results in words and as HTML. Nothing here imports a result at run time."""
