"""Evaluates the tasks that no rule accounts for: meaning shortlists the new messages, and the model judges those."""
