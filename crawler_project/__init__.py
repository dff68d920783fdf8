"""The engine: settings, store, frontier, extraction, index and search."""
