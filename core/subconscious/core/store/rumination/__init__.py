"""This package holds the SQL for insights, threads and their evidence, and for the facts that may clash."""
