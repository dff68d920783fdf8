"""Runs a page's scripts in Chromium. The browser has no network: the client makes its requests."""
