"""An origin's robots.txt, by RFC 9309."""

import re

from protego import Protego

from crawler_project.frontier.messages import ROBOTS_TOKEN

LIFETIME = 24 * 3600
MAX_REDIRECTS = 5
_WIDE_COLON = re.compile(r"^([a-z -]+)：", re.I | re.M)  # from a Chinese keyboard
_AGENT_LINE = re.compile(r"^(user-agent[ \t]*:[ \t]*)(\*(?=\s|$)|[a-z_-]+).*", re.I | re.M)
_DISALLOW_LINE = re.compile(r"^disallow[ \t]*:.*", re.I | re.M)
_GROUP = re.compile(r"((?:^user-agent.*\n?)+)((?:^(?!user-agent).+\n?)*)", re.I | re.M)


def _token_only(line: re.Match[str]) -> str:
    """A line names the crawler that its first word does, and no other: protego would match `zhu` to us too."""
    name = line[2].lower()
    return line[1] + (name if name in ("*", ROBOTS_TOKEN) else "other")


class Robots:
    def __init__(self, text: str, fetched_at: float) -> None:
        lines = (line.partition("#")[0].strip() for line in _WIDE_COLON.sub(r"\1:", text).splitlines())
        self.text = _AGENT_LINE.sub(_token_only, "\n".join(filter(None, lines)))
        self.expires_at = fetched_at + LIFETIME
        self._rules = Protego.parse(self.text)
        self.delay = self._rules.crawl_delay(ROBOTS_TOKEN) or 0
        self.sitemaps = list(self._rules.sitemaps)

    def allows(self, url: str) -> bool:
        return not self.text or self._rules.can_fetch(url, ROBOTS_TOKEN)

    def rule_against(self, url: str) -> str:
        """The line that forbids a URL: the longest of ours that matches it. Too slow for a crawl; `why` asks."""
        matching = [
            line
            for line in dict.fromkeys(_DISALLOW_LINE.findall(self._own_groups()))
            if not Protego.parse(f"User-agent: *\n{line}").can_fetch(url, ROBOTS_TOKEN)
        ]
        return max(matching, key=len, default="")

    def _own_groups(self) -> str:
        groups = _GROUP.findall(self.text)
        name = ROBOTS_TOKEN if any(ROBOTS_TOKEN in agents for agents, _ in groups) else "*"
        return "\n".join(rules for agents, rules in groups if name in agents)
