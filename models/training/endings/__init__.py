"""This package teaches the small model that tells what the date of an ending means."""
