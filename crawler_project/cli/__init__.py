"""The `zhuwang` command. The only part of the engine that may import the folders beside it."""
