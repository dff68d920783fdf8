"""One run of a crawl, around its frontier: seeds, the run record, progress and the summary."""
