"""Names an element in a way that finds its like on the site's other pages."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

# From <body> down: each step, and which of the siblings with that step it is, of how many.
type Path = tuple[tuple[str, int, int], ...]

_LASTING_NAME = re.compile(r"[A-Za-z][A-Za-z_-]*")  # a digit usually numbers one page or post
_NUMBERED = re.compile(r"([A-Za-z][A-Za-z_-]{2,})\d+")
_MAX_STEPS = 40


def step_of(node: LexborNode) -> str:
    """A CSS selector: the tag, with its first lasting class, or the start of its class, or its id less any number."""
    attributes = node.attributes
    return _step(node.tag or "", (attributes.get("class") or "")[:200], (attributes.get("id") or "")[:200])


@lru_cache(maxsize=4096)
def _step(tag: str, classes: str, identifier: str) -> str:
    tag = tag if tag.isascii() and tag.isalnum() else "*"
    if name := next(filter(_LASTING_NAME.fullmatch, classes.split()), None):
        return f"{tag}.{name}"
    if stem := _LASTING_NAME.match(classes):
        return f'{tag}[class^="{stem[0]}"]'
    if numbered := _NUMBERED.fullmatch(identifier):
        return f'{tag}[id^="{numbered[1]}"]'
    return f"{tag}#{identifier}" if _LASTING_NAME.fullmatch(identifier) else tag


def path_to(node: LexborNode, root: LexborNode) -> Path | None:
    steps: list[tuple[str, int, int]] = []
    while node.mem_id != root.mem_id:
        if (parent := node.parent) is None or len(steps) == _MAX_STEPS:
            return None
        step = step_of(node)
        alike = [sibling.mem_id for sibling in _children(parent, step)]
        steps.append((step, alike.index(node.mem_id), len(alike)))
        node = parent
    return tuple(reversed(steps))


def follow(path: Path, root: LexborNode) -> LexborNode | None:
    node = root
    for step, position, count in path:
        alike = _children(node, step)
        if len(alike) != count:
            return None
        node = alike[position]
    return node


def _children(parent: LexborNode, step: str) -> list[LexborNode]:
    return [
        child
        for child in parent.iter()
        if (step[0] == "*" or step.startswith(child.tag or "-")) and child.is_element_node and step_of(child) == step
    ]
