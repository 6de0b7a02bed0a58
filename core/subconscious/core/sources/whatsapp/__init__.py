"""WhatsApp's chat exports, from iOS and Android."""
