"""Holds the parts of the command line that need no Typer, which takes longer to import than a search takes to run."""
