"""The crawl that `control.spawn` starts. Standard output takes the cause of a failure back to the parent."""

import sys

import msgspec

from crawler_project.children import die_with_parent
from crawler_project.cli.crawl import crawl
from crawler_project.config import Config
from crawler_project.errors import BadInput, ZhuwangError

if __name__ == "__main__":
    die_with_parent()
    try:
        sys.exit(crawl(*msgspec.json.decode(sys.stdin.buffer.read(), type=tuple[Config, str, bool])))
    except (ZhuwangError, OSError) as error:
        print(error)
        sys.exit(2 if isinstance(error, BadInput) else 1)
    except KeyboardInterrupt:
        sys.exit(130)
