"""Finds the body text and metadata of HTML pages."""
