"""The interface's two languages. Templates are written in English, and `zh.toml` translates them."""

import re
import tomllib
from pathlib import Path

LANGUAGES = ("en", "zh")
CHINESE: dict[str, str] = tomllib.loads(Path(__file__).with_name("zh.toml").read_text(encoding="utf-8"))

_ACCEPTED = re.compile(r"(?:^|,)\s*(en|zh)(?:-[\w-]*)?\s*(?:;\s*q=([01](?:\.\d*)?))?\s*(?=,|$)")


def preferred_language(accept_language: str) -> str:
    accepted = _ACCEPTED.findall(accept_language[:500].lower())
    language: str = max(accepted, key=lambda pair: float(pair[1] or 1), default=("en",))[0]
    return language


def translate(language: str, text: str, /, **values: object) -> str:
    text = CHINESE.get(text, text) if language == "zh" else text
    return text.format(**values) if values else text
