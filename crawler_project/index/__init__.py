"""The tantivy index: a view of the store that can always be rebuilt."""
