"""This package fits the model of what the user dismisses. It needs NumPy, so it runs in a child process."""
