"""Fills in a login form as a browser would."""

from collections.abc import Collection, Iterator
from urllib.parse import urlencode

from msgspec import Struct
from selectolax.lexbor import LexborNode

from crawler_project import urls
from spiders.download.exchange import Answer
from spiders.download.login_pages import tree_with_password


class Form(Struct):
    action: str | None
    values: list[tuple[str, str]]  # what it would send untouched: hidden fields, ticked boxes, its first button
    names: set[str]
    codec: str

    def filled(self, fields: dict[str, str]) -> bytes:
        values = [pair for pair in self.values if pair[0] not in fields] + list(fields.items())
        return urlencode(values, encoding=self.codec, errors="xmlcharrefreplace").encode()


def find_form(answer: Answer, url: str, names: Collection[str]) -> Form | None:
    """The form with a password field that best fits `names`; of equals, the one that asks for least else."""
    if not (found := tree_with_password(answer)):
        return None
    tree, codec = found
    base = tree.css_first("base[href]")
    base_url = (base and urls.normalize(base.attributes["href"] or "", url)) or url
    forms = []
    for form in tree.css("form"):
        # A form opened between a table's rows is parsed as empty, though browsers still send the table's fields.
        holder = form.parent if form.parent and form.parent.tag in ("table", "tbody", "tr") else form
        holder = holder if holder.tag != "tr" or holder.parent is None else holder.parent
        if not holder.css_first("input[type=password i]"):
            continue
        controls = holder.css("input[name], select[name], textarea[name], button[name]")
        action = (form.attributes.get("action") or "").strip()
        in_utf8 = "utf" in (form.attributes.get("accept-charset") or "").lower()
        forms.append(
            Form(
                urls.normalize(action, base_url, codec) if action else url,
                list(_values(controls)),
                {control.attributes["name"] or "" for control in controls},
                "utf-8" if in_utf8 else codec,
            )
        )
    return max(forms, key=lambda form: (len(form.names.intersection(names)), -len(form.names)), default=None)


def _values(controls: list[LexborNode]) -> Iterator[tuple[str, str]]:
    is_pressed = False
    for control in controls:
        attributes = control.attributes
        name, value = attributes["name"], attributes.get("value") or ""
        kind = (attributes.get("type") or ("submit" if control.tag == "button" else "")).lower()
        if not name or "disabled" in attributes or kind in ("button", "reset", "file"):
            continue
        if kind in ("submit", "image"):
            if not is_pressed:
                yield from [(name, value)] if kind == "submit" else [(f"{name}.x", "1"), (f"{name}.y", "1")]
            is_pressed = True
        elif kind in ("checkbox", "radio"):
            if "checked" in attributes:
                yield name, value or "on"
        elif control.tag == "select":
            if option := control.css_first("option[selected]") or control.css_first("option"):
                yield name, option.attributes.get("value", option.text(strip=True)) or ""
        else:
            yield name, control.text() if control.tag == "textarea" else value
