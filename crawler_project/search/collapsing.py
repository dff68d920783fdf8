"""Shows one page of each group of duplicates."""

from tantivy import Query

from crawler_project.index.schema import DUPLICATE
from crawler_project.search.queries import all_of, term, with_ids
from crawler_project.search.view import View

_MAX_STAND_INS = 200
_DUPLICATE = term("tag", DUPLICATE)


def collapsed(view: View, required: list[Query], excluded: list[Query], thorough: bool) -> list[Query]:
    """What to exclude, for one page of each group of duplicates: its leader or, if that does not match, another.

    Unless `thorough`, a query that matches a great many duplicates shows leaders only.
    """
    if not view.has_duplicates:
        return excluded
    matching = all_of([*required, _DUPLICATE], excluded)
    count, copies = view.best(matching, _MAX_STAND_INS, "id")
    if not count:
        return excluded
    if count > _MAX_STAND_INS:
        if not thorough:
            return [*excluded, _DUPLICATE]
        copies = view.best(matching, count, "id")[1]
    stand_ins = dict(zip(view.values("group", copies), (id for id, _ in copies), strict=True))
    for leader, _ in view.best(all_of([*required, with_ids(stand_ins)], excluded), len(stand_ins), "id")[1]:
        del stand_ins[leader]
    return [*excluded, all_of([_DUPLICATE], [with_ids(stand_ins.values())]) if stand_ins else _DUPLICATE]
