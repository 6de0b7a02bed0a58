"""What AI agents get: the prompt hook, the MCP server, and connecting a client to both."""
