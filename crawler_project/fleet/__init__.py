"""Crawling with many machines: leases go to workers through Redis, and outcomes come back."""
