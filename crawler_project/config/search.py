"""The `[search]` section."""

from crawler_project.config.section import Section


class SearchConfig(Section, kw_only=True, frozen=True):
    pass
