"""Cases for automated mail, work tools, attachments and other languages, with their scorer."""
