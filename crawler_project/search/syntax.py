"""The query language. Whatever does not parse is text."""

import re
from collections.abc import Iterator

from msgspec import Struct

from crawler_project.errors import BadInput
from crawler_project.search.model import MAX_QUERY_LENGTH

MAX_DEPTH = 16  # brackets inside brackets
MAX_OPERATORS = 64  # phrases, exclusions, ORs and filters


class Text(Struct, frozen=True):
    text: str
    quoted: bool = False
    place: str = ""  # intitle, inurl, or anywhere


class Filter(Struct, frozen=True):
    name: str
    value: str


class Not(Struct, frozen=True):
    node: Node


class Either(Struct, frozen=True):
    nodes: list[Node]


class All(Struct, frozen=True):
    nodes: list[Node]


type Node = Text | Filter | Not | Either | All
type _Token = Text | Filter | str

_PUNCTUATION = str.maketrans(
    {**{chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}, **dict.fromkeys("“”„「」『』", '"'), "−": "-"}
)
_OPERATOR = r"(?<![a-z0-9/.?&=_])(?:site|filetype|intitle|inurl|lang|before|after|category):"
_TOKEN = re.compile(
    rf"""(?P<minus>(?<![^\s(,])-(?=[\w"(]|\.\w))
    | (?P<url>(?:https?://|(?<![a-z0-9.])www\.)[^\s"]*[^\s"),.。])
    | (?P<operator>{_OPERATOR})(?:"(?P<quoted_value>[^"]+)"|(?P<value>[^\s()",;、]+))
    | "(?P<phrase>[^"]*)"
    | (?P<bracket>[()])
    | (?P<either>(?-i:(?<![!\#-(*-~])(?:OR|\|)(?![!\#-')-~])))
    | (?P<both>(?-i:(?<!\S)AND(?!\S)))""",
    re.VERBOSE | re.IGNORECASE,
)


def parse(query: str) -> All:
    """Loose words that stand together are one `Text`."""
    if len(query) > MAX_QUERY_LENGTH:
        raise BadInput(f"the query is longer than the limit of {MAX_QUERY_LENGTH} characters")
    query = query.encode(errors="replace").decode().translate(_PUNCTUATION)
    found = _balanced(list(_tokens(query)))
    if sum(token not in ("(", ")") and not is_loose(token) for token in found) > MAX_OPERATORS:
        raise BadInput(f"the query has more than the limit of {MAX_OPERATORS} phrases, filters and operators")
    nodes = _group(iter(found), 0)
    if all(isinstance(node, Not) for node in nodes):  # with nothing to take away from, a minus is only text
        nodes = _group(iter([token for token in found if token != "-"]), 0)
    return All(nodes)


def is_loose(node: object) -> bool:
    return isinstance(node, Text) and not node.quoted and not node.place


def _tokens(query: str) -> Iterator[_Token]:
    done = 0
    for match in _TOKEN.finditer(query):
        yield from map(Text, query[done : match.start()].split())
        done = match.end()
        if match["operator"]:
            yield _operation(match["operator"][:-1].lower(), match["quoted_value"], match["value"])
        elif match["url"]:
            yield Text(match["url"], place="address")
        elif match["phrase"]:
            yield Text(match["phrase"], quoted=True)
        elif sign := match["minus"] or match["bracket"] or (match["either"] and "OR"):
            yield sign
    yield from map(Text, query[done:].split())


def _operation(name: str, quoted: str | None, value: str) -> Text | Filter:
    return Text(quoted or value, bool(quoted), name) if name in ("intitle", "inurl") else Filter(name, quoted or value)


def _balanced(tokens: list[_Token]) -> list[_Token]:
    opened, stray = [], set()
    for at, token in enumerate(tokens):
        if token == "(":
            opened.append(at)
        elif token == ")" and opened:
            opened.pop()
        elif token == ")":
            stray.add(at)
    stray.update(opened)
    return [token for at, token in enumerate(tokens) if at not in stray]


def _group(tokens: Iterator[_Token], depth: int) -> list[Node]:
    """OR joins its two neighbours, and so binds more tightly than a space."""
    if depth > MAX_DEPTH:
        raise BadInput(f"the query's brackets are nested past the limit of {MAX_DEPTH}")
    choices: list[list[Node]] = []
    negated = joined = False
    for token in tokens:
        if token == ")":
            break
        if token == "-":
            negated = True
        elif token == "OR" and choices and not joined:
            joined = True
        else:
            node: Node = All(_group(tokens, depth + 1)) if token == "(" else Text(token) if token == "OR" else token  # type: ignore[assignment]
            if not joined:
                choices.append([])
            choices[-1].append(Not(node) if negated else node)
            negated = joined = False
    if joined:
        choices.append([Text("OR")])
    return _merged([choice[0] if len(choice) == 1 else Either(choice) for choice in choices])


def _merged(nodes: list[Node]) -> list[Node]:
    merged: list[Node] = []
    for node in (part for each in nodes for part in (each.nodes if isinstance(each, All) else [each])):
        match merged[-1:], node:
            case [Text(before, False, "")], Text(after, False, ""):
                merged[-1] = Text(f"{before} {after}")
            case _:
                merged.append(node)
    return merged
