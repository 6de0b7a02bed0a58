"""This package teaches the small models that `rumination.clashes.readings` runs."""
