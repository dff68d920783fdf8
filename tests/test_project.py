"""Rules for the tree as a whole."""

import ast
import re
from pathlib import Path

import msgspec
import pytest

from crawler_project.cli.main import COMMANDS
from crawler_project.config import Config

ROOT = Path(__file__).parents[1]
DOCS = {path: path.read_text() for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}
PACKAGES = ("crawler_project", "spiders", "pipelines", "search_service", "settings")


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def may_import(module, name):
    if name.partition(".")[0] not in (*PACKAGES, "scripts", "tests") or module.startswith(
        ("crawler_project.cli", "crawler_project.__main__")
    ):
        return True
    engine = "crawler_project.config" if module.startswith("settings") else "crawler_project"
    return name.startswith((module.partition(".")[0], engine)) and not name.startswith("crawler_project.cli")


@pytest.mark.parametrize("package", PACKAGES)
def test_imports_go_only_towards_the_engine(package):
    modules = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in (ROOT / package).rglob("*.py")}
    assert modules
    assert [
        (module, name) for module, path in modules.items() for name in imports_of(path) if not may_import(module, name)
    ] == []


def test_every_setting_and_command_is_documented():
    sections = msgspec.json.schema(Config)["$defs"].values()
    names = {name for section in sections for name in section.get("properties", ())} - {"file"}
    text = "".join(DOCS.values())
    assert {name for name in names if not re.search(rf"`(\[*|[\w.\"\[]+\.){name}[`\] .]", text)} == set()
    assert {name for name in COMMANDS if f"zhuwang {name}" not in text} == set()


def test_the_docs_link_only_to_files_that_exist():
    links = [(path, link) for path, text in DOCS.items() for link in re.findall(r"\]\(([^)#:]+)[)#]", text)]
    assert [link for path, link in links if not (path.parent / link).exists()] == []
