"""The frozen dataclasses that the functions return."""
