"""The search page, the admin console and the API."""
