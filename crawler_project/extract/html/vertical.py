"""Applies a site's rules for a vertical collection."""

from parsel import Selector

from crawler_project.config.vertical import Vertical


def links_to_follow(rules: Vertical, html: str) -> tuple[list[str], list[str]]:
    """The raw hrefs of further list pages, and of detail pages."""
    page = Selector(text=html)
    paging, details = (
        page.css(rule).xpath("descendant-or-self::*/@href").getall() if rule else []
        for rule in (rules.paging, rules.details)
    )
    return paging, details
