"""This package finds two things in the user's messages that can't both hold. `watch` runs the rest.

`overlaps` and `absences` work from the agenda. `conflicts` works from the pairs of facts that `pairs` has the reader
relate and `belief` weighs. Code compares every date and amount, and `judge` asks the language model about what is
left in doubt.
"""
