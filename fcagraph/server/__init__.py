"""The explorer and its HTTP API, which only read."""
