"""This package finds due dates in sentences. A new English date pattern goes in `days` or `periods`, as a `@_rule`."""

from subconscious.core.text.dates.due import DateFigure, Due, current_dates, dates_in, find_deadline, find_due

__all__ = ["DateFigure", "Due", "current_dates", "dates_in", "find_deadline", "find_due"]
