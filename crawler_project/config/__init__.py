"""The settings of `zhuwang.toml`."""

from crawler_project.config.loading import load_config
from crawler_project.config.root import Config
from crawler_project.config.site import Site

__all__ = ["Config", "Site", "load_config"]
