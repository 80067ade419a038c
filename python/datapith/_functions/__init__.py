"""The public functions: each converts its input, calls the core and builds a result."""
