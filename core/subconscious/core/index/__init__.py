"""The index job: from stored messages to concepts with receipts."""
