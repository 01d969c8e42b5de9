"""The front ends for AI assistants: hooks, the MCP server, and setting clients up to use them."""
