"""Turns ranked ids into hits."""

from crawler_project.index.folding import Folded
from crawler_project.index.schema import PASSAGES
from crawler_project.search import queries
from crawler_project.search.marking import Needle, mark
from crawler_project.search.matching import Plan
from crawler_project.search.model import Hit, Marked
from crawler_project.search.passages import Chooser
from crawler_project.search.ranking import Ranked
from crawler_project.search.reading import Opened, Reader
from crawler_project.search.terms import Term, is_cjk
from crawler_project.search.view import View

_MAX_TITLE = 300  # characters


def needles_of(plan: Plan) -> list[Needle]:
    """The rarest first."""
    return [Needle(each, plan.weights[term]) for term in plan.terms for each in (term, *term.synonyms)]


def hits_of(ranked: list[Ranked], plan: Plan, reader: Reader) -> list[Hit]:
    found = [(each, opened) for each in ranked if (opened := reader.open(each.id))]
    if not found:
        return []
    needles = needles_of(plan)
    shown = _shown([opened for _, opened in found], needles, plan, reader)
    for number, (title, snippet) in enumerate(shown if plan.has_cjk else ()):
        if not (title.marks or snippet.marks):
            (again,) = _shown([found[number][1]], [needle.spaced_out() for needle in needles], plan, reader)
            shown[number] = again if again[0].marks or again[1].marks else shown[number]
    has_rules = plan.view.generation.recipe.rules or plan.view.generation.recipe.model
    return [
        Hit(
            id=each.id,
            url=(page := opened.page).url,
            title=title,
            snippet=snippet,
            published=page.published,
            score=each.score,
            filetype=page.filetype,
            language=page.language,
            category=page.category or (_category(each.id, plan.view) if has_rules else ""),
            fields=page.fields,
            duplicates=opened.duplicates,
            cached=not page.noarchive,
            private=page.private,
            pinned=each.pinned,
            explanation=each.parts,
        )
        for (each, opened), (title, snippet) in zip(found, shown, strict=True)
    ]


def _shown(pages: list[Opened], needles: list[Needle], plan: Plan, reader: Reader) -> list[tuple[Marked, Marked]]:
    """The title and snippet of each."""
    whole = _whole_run(plan)
    chooser = Chooser(needles, whole)
    texts: list[str] = []
    for opened in pages:
        passage = _best_passage(opened.id, plan, reader) if opened.id in plan.view.long_pages else None
        texts += opened.page.title[:_MAX_TITLE], _snippet(chooser, opened, passage)
    marked = mark(texts, [Needle(Term((whole,))), *needles] if whole and len(plan.terms) > 1 else needles)
    return list(zip(marked[::2], marked[1::2], strict=True))


def _whole_run(plan: Plan) -> str:
    """The query's longest stretch of CJK text, if that is most of it."""
    run = max(filter(is_cjk, plan.loose.tokens), key=len, default="") if plan.has_cjk else ""
    return run if 2 * len(run) > len(plan.text) else ""


def _snippet(chooser: Chooser, opened: Opened, passage: str | None) -> str:
    page = opened.page
    if passage:
        return chooser.passage(passage, Folded(passage), page.side_text, 0, is_cut=not passage.startswith(page.text))
    # The title is shown just above.
    is_repeated = page.text.startswith("\n", len(page.title)) and page.text.startswith(page.title)
    return chooser.passage(page.text, opened.folded, page.side_text, len(page.title) + 1 if is_repeated else 0)


def _best_passage(id: int, plan: Plan, reader: Reader) -> str | None:
    wanted = [each for term in plan.terms for each in (term, *term.synonyms)]
    choices = [queries.term("words", each.stem or each.tokens[0], PASSAGES) for each in wanted]
    exact = [part for each in wanted if not each.stem for part in queries.exact_terms(each.tokens)]
    choices += [queries.term("exact", part, PASSAGES) for part in exact[:100]]
    part = reader.part(id, queries.any_of(choices))
    return part.decode() if part else None


def _category(id: int, view: View) -> str:
    hits = view.best(queries.term("id", id), 1, "id")[1]
    return str((hits and view.pages.doc(hits[0][1]).get_first("category")) or "")
