"""Item pipelines: extract, then commit."""
