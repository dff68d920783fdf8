"""Shows one page of each group of duplicates: its leader or, if that does not match, a stand-in."""

from tantivy import Query

from crawler_project.index.schema import DUPLICATE
from crawler_project.search.queries import all_of, term, with_ids
from crawler_project.search.view import View

DUPLICATES = term("tag", DUPLICATE)
_FEW = 200


def stand_ins(view: View, required: list[Query], excluded: list[Query], leaders: list[int] | None) -> list[int]:
    """`leaders` are all the other pages that match, if they are known."""
    matching = all_of([*required, DUPLICATES], excluded)
    count, copies = view.best(matching, _FEW, "id")
    if not count:
        return []
    if count > _FEW:
        copies = view.best(matching, count, "id")[1]
    by_group = dict(zip(view.values("group", copies), [id for id, _ in copies], strict=True))
    if leaders is None:
        leaders = [id for id, _ in view.best(all_of([*required, with_ids(by_group)], excluded), len(by_group), "id")[1]]
    return [by_group[group] for group in by_group.keys() - leaders]
