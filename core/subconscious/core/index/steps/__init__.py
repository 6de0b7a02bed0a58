"""The three steps that `Backlog` takes with a message: prepare it for the reader, interpret its labels, record it."""
