"""Tells a login page from a page that merely has a login box."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.extract.decoding import decode
from spiders.download.exchange import Answer

_PASSWORD_FIELD = re.compile(rb"""type\s*=\s*["']?password""", re.I)
_CODE = re.compile(rb"<(script|style)[\s>].*?(?:</\1\s*>|\Z)", re.I | re.S)
# No login page is larger. Parsing takes the square of the tags or attributes at worst, and holds up every download.
_MAX_BYTES, _MAX_TAGS, _MAX_WORDS = 2 << 20, 5000, 15_000
_SEPARATORS = bytes.maketrans(b"/\"'", b"   ")
_ASKS_TO_LOG_IN = re.compile(
    r"\b(?:log|sign)[ -]?(?:in|on)\b|\bauthenticat|\bpassword\b|\bsession (?:has )?expired"
    r"|登[录錄陆陸入]|身份[认認][证證]|身份[验驗][证證]|[输輸]入密[码碼]",
    re.I,
)
_SIDE_TAGS = frozenset({"header", "nav", "aside", "footer", "dialog"})
_SIDE_NAME = re.compile(
    r"(?:^|[\s_-])(?:header|top-?bar|nav(?:bar)?|menu|side(?:bar)?|footer|modal|pop-?up|dropdown|widget)(?:$|[\s_-])",
    re.I,
)
_NOT_A_PLACE = re.compile(r"(?:card|panel|login|form|has|with|no)[_-]\w+")  # as in `card-header` and `has-sidebar`
_NOT_TEXT = "script, style, noscript, template, svg, select, textarea, button, label, h1, h2, h3"
# In bytes of UTF-8, by which a Chinese sentence is about as long as an English one.
_SENTENCE, _CAPTION, _NOTICE = 50, 150, 1200


def tree_with_password(answer: Answer) -> tuple[LexborHTMLParser, str] | None:
    """The page and its codec, if it may have a password field. Next to free for any other."""
    body = answer.body
    if len(body) > _MAX_BYTES or (b"assword" not in body and b"ASSWORD" not in body):
        return None
    if not _PASSWORD_FIELD.search(body) or not answer.is_html:
        return None
    body = _CODE.sub(b"", body)
    if body.count(b"<") > _MAX_TAGS or len(body.translate(_SEPARATORS).split(None, _MAX_WORDS)) > _MAX_WORDS:
        return None
    text, codec = decode(body, answer.headers.get("content-type", ""))
    return LexborHTMLParser(text), codec


def is_login_page(answer: Answer) -> bool:
    if not (found := tree_with_password(answer)):
        return False
    tree, _ = found
    fields = tree.css("input[type=password i]")[:5]
    if not fields or tree.body is None:
        return False
    central = next((field for field in fields if not _is_aside(field)), None)
    headings = [node for node in tree.css("h1, h2, h3")[:20] if not _is_aside(node)]
    titles = tree.css("title")[:1] + [node for node in headings if node.tag == "h1"]
    is_titled = any(_ASKS_TO_LOG_IN.search(node.text().strip()[:200]) for node in titles)
    if central is None:
        # Beside the content, the box is the point of the page only if there is no content.
        return is_titled and sum(_measure(tree.body, _form_of(fields[0]), with_sides=True)) < _SENTENCE
    prose, links = _measure(tree.body, _form_of(central), with_sides=False)
    if is_titled:
        return prose < _NOTICE
    if headings and all(_ASKS_TO_LOG_IN.search(node.text().strip()[:200]) for node in headings):
        return prose < _CAPTION
    return prose + links < _SENTENCE


def _is_side(node: LexborNode) -> bool:
    if node.tag in ("body", "html"):
        return False
    attributes = node.attributes
    names = _NOT_A_PLACE.sub("", f"{attributes.get('id')} {attributes.get('class')}"[:200])
    is_hidden = "hidden" in attributes or "display:none" in (attributes.get("style") or "").replace(" ", "")
    return is_hidden or node.tag in _SIDE_TAGS or bool(_SIDE_NAME.search(names))


def _is_aside(node: LexborNode | None) -> bool:
    while node is not None and node.is_element_node:
        if _is_side(node):
            return True
        node = node.parent
    return False


def _form_of(field: LexborNode) -> LexborNode | None:
    """None if it holds more than a form's own words: some sites wrap the whole page in one."""
    form = field.parent
    while form is not None and form.tag != "form":
        form = form.parent
    return form if form is not None and _length(form.text()) < _CAPTION else None


def _measure(body: LexborNode, form: LexborNode | None, with_sides: bool) -> tuple[int, int]:
    """The length of the text outside links, and inside them. Headings, and sentences about logging in, do not count."""
    silent = {node.mem_id for node in (*body.css(_NOT_TEXT), form) if node is not None}
    lengths = [0, 0]
    stack = [(body, False)]
    while stack and lengths[0] < _NOTICE:
        node, in_link = stack.pop()
        if node.is_text_node:
            text = node.text_content or ""
            if (length := _length(text)) > 2 * _CAPTION or not _ASKS_TO_LOG_IN.search(text):
                lengths[in_link] += length
        elif node.is_element_node and node.mem_id not in silent and (with_sides or not _is_side(node)):
            stack.extend((child, in_link or node.tag == "a") for child in node.iter(include_text=True))
    return lengths[0], lengths[1]


def _length(text: str) -> int:
    return len(" ".join(text.split()).encode())
