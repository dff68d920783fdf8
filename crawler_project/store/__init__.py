"""One SQLite database holds everything that cannot be rebuilt."""
