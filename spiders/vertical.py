"""`scrapy crawl vertical`: only the list pages that the settings name, their paging and their detail pages."""

from msgspec.structs import replace

from crawler_project.config import Config
from crawler_project.crawl.seeds import vertical_lists
from crawler_project.errors import BadInput
from spiders import web


class VerticalSpider(web.WebSpider):
    name = "vertical"

    def load_config(self) -> Config:
        config = super().load_config()
        seeds = config.seeds if self.arguments.get("seeds") else vertical_lists(config)
        if not seeds:
            raise BadInput('no site has list pages: set `lists` under [site."HOST".vertical] in zhuwang.toml')
        return replace(config, seeds=seeds, ranges=[])

    def goes_on_with_stored_seeds(self) -> bool:
        return False
