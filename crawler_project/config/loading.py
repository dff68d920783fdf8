"""Reads and checks `zhuwang.toml`, with flags laid over it."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec

from crawler_project.config.root import Config
from crawler_project.config.section import Section
from crawler_project.config.site import Site, SiteDefaults
from crawler_project.errors import BadInput

FILE_NAME = "zhuwang.toml"


def load_config(file: str | Path | None = None, **flags: Any) -> Config:
    """Read `file`, else the `zhuwang.toml` here or in the data folder. Flags that are None were not given."""
    flags = {key: value for key, value in flags.items() if value is not None}
    usual = (Path(FILE_NAME), Path(flags.get("data", Config().data), FILE_NAME))
    path = Path(file) if file else next((path for path in usual if path.is_file()), None)
    values = _read(path) if path else {}
    if "data" in flags:
        flags["data"] = str(Path(flags["data"]).expanduser().absolute())
    sections = values.pop("site", {})
    where = f"{path}: " if path else ""
    _convert(values, Config, where)
    config = _convert(values | flags, Config, "", strict=False)
    if not isinstance(sections, dict) or not all(isinstance(section, dict) for section in sections.values()):
        raise BadInput(f'{where}`site` takes sections such as [site."www.example.org"]')
    for key, section in sections.items():
        unknown = section.keys() - Site.__struct_fields__
        if "." not in key and any(isinstance(section[name], dict) for name in unknown):
            raise BadInput(f'{where}[site.{key}.{min(unknown)}…]: put a host with dots in quotes: [site."a.example"]')
    defaults = {key: getattr(config, key) for key in SiteDefaults.__struct_fields__}
    flagged = {key: value for key, value in defaults.items() if key in flags}
    sites = {
        _site_key(key): _convert(defaults | section | flagged, Site, f'{where}[site."{key}"]: ')
        for key, section in sections.items()
    }
    for key, site in sites.items():
        if key.startswith("*") and site.has_credentials:
            raise BadInput(f'{where}[site."{key}"]: credentials go to one site only, so name its host in full')
    folder = path.absolute().parent if path and "data" in values else Path.cwd()
    data = str(folder / Path(config.data).expanduser())
    return msgspec.structs.replace(config, site=sites, data=data, file=str(path.absolute()) if path else "")


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8: save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path}: {error}") from None


def _site_key(key: str) -> str:
    from crawler_project import urls  # its parser is slow to load, and most commands need none

    if key == "*":
        return key
    wildcard = "*." if key.startswith("*.") else ""
    return wildcard + urls.site_of(urls.from_typed(key.removeprefix(wildcard)))


def _convert[T](values: dict[str, Any], kind: type[T], where: str, strict: bool = True) -> T:
    try:
        return msgspec.convert(values, kind, strict=strict)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$.")
        place = place.removesuffix("`")
        if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.S):
            key = ".".join(filter(None, [place, unknown[1]]))
            raise BadInput(f"{where}unknown setting `{key}`{_hint(unknown[1], kind)}") from None
        if problem.startswith("Invalid enum") and (choices := _choices(kind, place)):
            problem = f"{problem.removeprefix('Invalid enum value ')} is not one of {', '.join(choices)}"
        raise BadInput(f"{where}bad value for `{place}`: {problem}" if place else f"{where}{problem}") from None


def _choices(kind: type, key: str) -> tuple[str, ...]:
    field = next((field for field in msgspec.structs.fields(kind) if field.name == key), None)
    return getattr(field.type, "__args__", ()) if field else ()


def _hint(key: str, kind: type) -> str:
    known = {name for section in (kind, Site, *Section.__subclasses__()) for name in section.__struct_fields__}  # type: ignore[attr-defined]
    if key in known:
        return "; it belongs in another section"
    close = difflib.get_close_matches(key.lower(), known, 1)
    return f"; did you mean `{close[0]}`?" if close else ""
