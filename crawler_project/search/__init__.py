"""Answers queries from the index."""
