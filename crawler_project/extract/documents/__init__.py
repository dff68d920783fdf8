"""Text from files that are not web pages."""
