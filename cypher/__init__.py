"""The stored queries, one to a file."""
