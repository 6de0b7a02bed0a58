"""Teaches the models behind clashes: which sentences state a fact, which are near in meaning, and how two relate."""
