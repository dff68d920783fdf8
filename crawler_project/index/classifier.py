"""A linear text classifier. scikit-learn trains it; using it takes only numpy, and its file holds only arrays."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from typing import Self

import numpy as np

from crawler_project.errors import BadInput
from crawler_project.index.analyser import Analyser
from crawler_project.index.folding import fold

_READ = 2000  # characters of a text
_WORDS_WEIGHT = 0.6
_LATIN = re.compile("[a-z]+")
_MAX_FEATURES = 300_000
_ANALYSER = Analyser()  # always the default one, so that a model outlives a change of segmenter


def _features(text: str) -> tuple[Counter[str], Counter[str]]:
    """Words; and characters, alone and in pairs, which make up for the segmenter's mistakes. English needs none."""
    spelled = " ".join(_LATIN.sub("a", fold(text[:_READ])).split())
    words = Counter(f"\t{word}" for word in _ANALYSER.terms(text[:_READ]))
    return words, Counter([*spelled, *map("".join, pairwise(spelled))] if not spelled.isascii() else [])


@dataclass
class Classifier:
    names: list[str]
    columns: dict[str, int]
    rarity: np.ndarray  # of each feature
    weights: np.ndarray  # by feature, then category
    bias: np.ndarray

    @classmethod
    def train(cls, texts: Sequence[str], labels: Sequence[str]) -> Self:
        try:
            from scipy.sparse import csr_matrix
            from sklearn.linear_model import RidgeClassifier
        except ImportError:
            raise BadInput("training needs scikit-learn: pip install scikit-learn") from None
        seen = Counter(feature for text in texts for feature in chain(*_features(text))).most_common(_MAX_FEATURES)
        if len(set(labels)) < 2 or not seen:
            raise BadInput("training needs examples, with words in them, of two categories or more")
        rarity = 1 + np.log((1 + len(texts)) / (1 + np.array([count for _, count in seen], np.float32)))
        model = cls([], {feature: at for at, (feature, _) in enumerate(seen)}, rarity, np.empty(0), np.empty(0))
        columns, values = zip(*map(model._vector, texts), strict=True)
        starts = np.cumsum([0, *map(len, columns)])
        rows = csr_matrix((np.concatenate(values), np.concatenate(columns), starts), (len(texts), len(seen)))
        fitted = RidgeClassifier(solver="sparse_cg").fit(rows, labels)
        weights, bias = np.atleast_2d(fitted.coef_), fitted.intercept_
        if len(weights) == 1:  # for two categories it gives only the second's
            weights, bias = np.vstack([-weights, weights]), np.hstack([-bias, bias])
        model.names, model.weights, model.bias = fitted.classes_.tolist(), weights.T.astype(np.float16), bias
        return model

    def predict(self, text: str) -> tuple[str, float]:
        """The category, and its lead over the next: about 2 for a clear case. None for text with no known word."""
        columns, values = self._vector(text)
        if not len(columns):
            return "", 0
        scores = values @ self.weights[columns] + self.bias
        second, best = np.argsort(scores)[-2:]
        return self.names[best], float(scores[best] - scores[second])

    def _vector(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        columns, values = [], []
        for features, length in zip(_features(text), (_WORDS_WEIGHT, 1), strict=True):
            counts = {self.columns[feature]: count for feature, count in features.items() if feature in self.columns}
            columns.append(np.fromiter(counts, np.int32))
            weights = (1 + np.log(np.fromiter(counts.values(), np.float32))) * self.rarity[columns[-1]]
            values.append(length * weights / (np.linalg.norm(weights) or 1))
        return np.concatenate(columns), np.concatenate(values)

    def to_bytes(self) -> bytes:
        features = np.frombuffer("\n".join(self.columns).encode(), np.uint8)
        file = io.BytesIO()
        np.savez(file, names=self.names, features=features, rarity=self.rarity, weights=self.weights, bias=self.bias)
        return file.getvalue()

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with np.load(path, allow_pickle=False) as arrays:
                columns = {feature: at for at, feature in enumerate(arrays["features"].tobytes().decode().split("\n"))}
                return cls(arrays["names"].tolist(), columns, arrays["rarity"], arrays["weights"], arrays["bias"])
        except ValueError, KeyError, EOFError, zipfile.BadZipFile:
            raise BadInput(f"{path} is damaged: run `zhuwang train` again, or delete it") from None
