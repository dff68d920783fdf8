"""Decides which pages a query finds. Their order is decided in `ranking`."""

from collections import Counter
from urllib.parse import unquote

from tantivy import Query

from crawler_project.index.analyser import tokens
from crawler_project.index.folding import fold
from crawler_project.search import queries
from crawler_project.search.filters import typed_filter
from crawler_project.search.queries import all_of, any_of, in_a_row, scored_by, term, unscored
from crawler_project.search.syntax import All, Either, Filter, Node, Not, Text, is_loose
from crawler_project.search.terms import Lexicon, Term, Wording
from crawler_project.search.view import View

MAX_TERMS = 32  # of a longer text, only the rarest count
_LONG = 5  # terms
_MAX_TELLING_PAGES = 20_000  # past this, only the two rarest terms can find a page
_COMMON = 10_000  # pages
_MIN_START, _COMPLETIONS = 4, 5
_SPARE = 0.25  # a long query's commonest terms, up to this share of its weight, cannot find a page by themselves


class Plan:
    """A parsed query, in the terms of one view.

    Its loose words are apart from its conditions, which always hold. A page needs all the words of a short query. It
    needs only a telling one of a long query, or of a middling one that would find too little otherwise.
    """

    def __init__(self, tree: All, view: View, lexicon: Lexicon, private: bool) -> None:
        self.view = view
        self.private = private
        self.unknown: list[str] = []  # English words that no page has
        self._lexicon = lexicon
        self.wordings: list[Wording] = []  # all that is asked for, wherever it stands in the query
        self.has_filter = False
        nodes = [self._checked(node) for node in tree.nodes]
        self.text = " ".join(node.text for node in nodes if isinstance(node, Text) and is_loose(node))
        self.loose = self._read(self.text, wanted=True)
        self.loose.terms = [part for each in self.loose.terms for part in self._loosened(self._completed(each))]
        self._has_phrase = any(isinstance(node, Text) and node.quoted and tokens(node.text) for node in nodes)
        self.conditions, self.excluded = self._clauses([node for node in nodes if not is_loose(node)], wanted=True)
        self.weights = {term: self._rarity(term) for wording in self.wordings for term in wording.terms}
        self.terms = sorted(self.weights, key=self.weights.__getitem__, reverse=True)[:MAX_TERMS]
        self.tokens = [token for wording in self.wordings for token in wording.tokens]
        self.wants_new = any(wording.wants_new for wording in self.wordings)
        self.is_long = len(self.loose.terms) >= _LONG
        self.has_cjk = any(each.is_cjk for each in self.terms)
        self.is_english_question = self.is_long and not self.has_cjk
        # Two words that the user set apart are both meant. Two that the segmenter found in one run are only a guess.
        is_cut = (
            0 < len(self.loose.terms) <= 2 and len(self.text) > 3 and " " not in self.text and not self.text.isascii()
        )
        is_name = any(each.is_name for each in self.loose.terms)
        self.may_relax = len(self.loose.terms) > 2 or self.loose.length > 3 or (is_cut and not is_name)

    def has_rare_term(self, pages: int) -> bool:
        """Whether a loose term is on no more pages than that."""
        least = self.view.rarity_at(pages)
        return any(not each.synonyms and not 0 < self.weights[each] < least for each in self.loose.terms)

    def is_seen(self, wanted: Term) -> bool:
        """Whether a page has it. What only private pages have must look absent, or results would give it away."""
        if not self._rarity(wanted):
            return False
        is_one_term = len(queries.exact_terms(wanted.tokens)) < 2
        return (is_one_term and not self.view.hidden(self.private)) or self.view.count(
            self.anywhere(wanted), self.private
        ) > 0

    def _completed(self, wanted: Term) -> Term:
        """A word that no page has stands for the words that it is the start of: postgres for postgresql."""
        if not wanted.stem or len(wanted.tokens[0]) < _MIN_START or self.is_seen(wanted):
            return wanted
        longer = self.view.pages.terms_with_prefix("exact", wanted.tokens[0], limit=_COMPLETIONS)
        self.unknown.append(wanted.tokens[0])
        return Term(wanted.tokens, wanted.stem, tuple(Term((word,)) for word, _ in longer))

    def _loosened(self, wanted: Term) -> list[Term]:
        """Two stop words such as "of the" mean nothing, and on a large index are the slowest phrase there is."""
        if len(wanted.tokens) == 2 and not wanted.synonyms and 0 < self._rarity(wanted) < self.view.rarity_at(_COMMON):
            return [Term((token,)) for token in wanted.tokens]
        return [wanted]

    def strict(self) -> Query:
        return all_of([self.anywhere(term) for term in self.loose.terms])

    def relaxed(self) -> Query:
        terms = [term for term in self.terms if term in self.loose.terms]
        if len(terms) == 1 and terms[0].is_cjk and len(word := terms[0].tokens[0]) > 3:  # a compound, such as 申请材料
            parts = [term("exact", pair) for pair in {*queries.pairs(word)[::2], word[-2:]}]
            return any_of([self.strict(), all_of(parts)])
        weight = (1 - _SPARE) * sum(self.weights[term] for term in terms)
        pages = found = 0
        telling: list[Query] = []
        rest: list[Query] = []
        for each in filter(self.weights.__getitem__, terms):  # the rarest first
            pages += self.view.pages_at(self.weights[each])
            is_telling = weight > 0 and not each.is_one_character and (found < 2 or pages < _MAX_TELLING_PAGES)
            weight, found = weight - self.weights[each], found + is_telling
            if each.is_cjk and len(each.tokens[0]) > 2 and not each.synonyms:
                (telling if is_telling else rest).extend(term("exact", pair) for pair in queries.pairs(each.tokens[0]))
            else:
                (telling if is_telling else rest).append(self.anywhere(each))
        if self._has_phrase and self.loose.length > 3:  # which tells more than any word
            return all_of([], optional=telling + rest)
        return scored_by(any_of(telling), rest) if telling else self.strict()

    def _checked(self, node: Node) -> Node:
        if isinstance(node, Filter) and typed_filter(node.name, node.value) is None:
            return Text(f"{node.name} {node.value}")
        return node

    def _read(self, text: str, wanted: bool) -> Wording:
        wording = self._lexicon.read(text, self.view.analyser)
        if wanted and wording.terms:
            self.wordings.append(wording)
        return wording

    def _clauses(self, nodes: list[Node], wanted: bool) -> tuple[list[Query], list[Query]]:
        required = [self._query(node, wanted) for node in nodes if not isinstance(node, Not)]
        excluded = [self._query(node.node, not wanted) for node in nodes if isinstance(node, Not)]
        return list(filter(None, required)), list(filter(None, excluded))

    def _query(self, node: Node, wanted: bool) -> Query | None:
        """None for a part with nothing to look for, such as punctuation."""
        match self._checked(node):
            case Text() as text:
                return self._text(text, wanted)
            case Filter(name, value):
                self.has_filter = True
                return unscored(typed_filter(name, value) or queries.NOTHING)
            case Either(nodes):
                choices = list(filter(None, (self._query(choice, wanted) for choice in nodes)))
                return any_of(choices) if choices else None
            case group:
                required, excluded = self._clauses(group.nodes if isinstance(group, All) else [group], wanted)
                return all_of(required, excluded) if required or excluded else None

    def _text(self, node: Text, wanted: bool) -> Query | None:
        if not (found := tokens(fold(node.text))):
            return None
        if node.place in ("inurl", "address"):
            self.has_filter = True
            address = node.text.split("://", 1)[-1].partition("#")[0] if node.place == "address" else node.text
            parts = tokens(fold(unquote(address)).replace("_", " "))
            in_url = in_a_row("url", parts) if parts else queries.NOTHING
            if node.place == "inurl":
                return in_url
            if wanted:
                self.wordings.append(Wording(found, [Term(tuple(found))], Counter(), len(found), address=in_url))
            return any_of([in_url, in_a_row("exact", found)])
        wording = self._read(node.text, wanted)
        if node.quoted or (not wanted and len(wording.terms) > 1 and " " not in node.text):
            wording.terms, wording.wants_new = [Term(tuple(found))], False
        return all_of([(self._in_title if node.place else self.anywhere)(term) for term in wording.terms])

    def anywhere(self, wanted: Term) -> Query:
        if wanted.stem:
            has_side = self.view.pages.doc_freq("side", wanted.stem)
            choices = [term("words", wanted.stem)]
            choices += [Query.boost_query(term("side", wanted.stem), 0.1)] if has_side else []
        else:
            choices = [in_a_row("exact", wanted.tokens)]
            if wanted.tokens[0][0].isdigit() and "D" in wanted.tokens[0]:
                choices.append(in_a_row("exact", (f"v{wanted.tokens[0]}", *wanted.tokens[1:])))
        return any_of(choices + [self.anywhere(synonym) for synonym in wanted.synonyms])

    def _in_title(self, wanted: Term) -> Query:
        own = term("title", wanted.stem) if wanted.stem else in_a_row("title_exact", wanted.tokens)
        return any_of([own, *map(self._in_title, wanted.synonyms)])

    def _rarity(self, wanted: Term) -> float:
        rarity = self.view.rarity
        if wanted.stem:
            own = rarity("words", wanted.stem) or rarity("side", wanted.stem)
        elif parts := queries.exact_terms(wanted.tokens):
            own = max(rarity("exact", part) for part in parts[:MAX_TERMS])
        else:
            own = rarity("characters", wanted.tokens[0])
        return own or max(map(self._rarity, wanted.synonyms), default=0)
