"""Scrapy spiders and the download rules that they need."""
