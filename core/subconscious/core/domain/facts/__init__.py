"""This package defines the facts that sentences state, which rumination compares to find clashes."""
