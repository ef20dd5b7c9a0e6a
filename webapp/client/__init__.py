"""The commands that are clients of the HTTP API. They need no Django."""
