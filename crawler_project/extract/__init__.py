"""Turns fetched bytes into pages and links."""
