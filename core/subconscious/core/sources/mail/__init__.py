"""Mail: parsing, files, IMAP and sending."""
