"""Decides what to fetch next, and records what came of it."""
