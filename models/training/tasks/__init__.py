"""The examples for the small models that read a task's wording, and the script that fits them."""
