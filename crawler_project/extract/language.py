"""Tells a text's language: by its script, and within the Latin script by its commonest words."""

import re

_SAMPLE = 200  # characters from each of three places
_HAN = re.compile("[\u3400-\u9fff]+")
_LATIN = re.compile("[a-zà-ÿ]+")
# A script, its usual language, and others that a page may declare for it.
_SCRIPTS = (
    (re.compile("[\u3040-\u30ff]+"), "ja", ()),
    (re.compile("[\uac00-\ud7af]+"), "ko", ()),
    (re.compile("[\u0400-\u04ff]+"), "ru", ("uk", "bg", "sr", "be", "mk", "kk", "mn")),
    (re.compile("[\u0600-\u06ff]+"), "ar", ("fa", "ur", "ug")),
    (re.compile("[\u0370-\u03ff]{3,}"), "el", ()),
    (re.compile("[\u0590-\u05ff]+"), "he", ()),
    (re.compile("[\u0900-\u097f]+"), "hi", ("mr", "ne")),
    (re.compile("[\u0e00-\u0e7f]+"), "th", ()),
    (re.compile("[\u0f00-\u0fff]+"), "bo", ()),
)
_OTHER_SCRIPT = re.compile("[\u0370-\u0fff\u3040-\u30ff\uac00-\ud7af]")
_NOT_LATIN = frozenset({"zh", *(code for _, usual, others in _SCRIPTS for code in (usual, *others))})
_COMMON = {
    "en": "the of and to is that for with this are was it be from by or not you have in on",
    "de": "der die und das ist nicht mit von den zu für auf ein eine sich auch dem wird in",
    "fr": "le la les des et est une du pour dans que qui pas sur au avec ce de en un",
    "es": "el la los las y es una del por para que con se su al como más de en un",
    "pt": "o os da do das dos é uma não para que com em se ao na mais de um",
    "it": "il la di che è per una della non con del sono gli le nel anche un in",
    "nl": "het een van en is dat niet op voor met zijn te ook aan er de in",
}
_COMMON_WORDS = {language: frozenset(words.split()) for language, words in _COMMON.items()}
_CODE = re.compile(r"\s*([a-z]{2})(?![a-z])")


def language_of(text: str, declared: str = "") -> str:
    """An ISO 639-1 code, or "". Site templates often declare the wrong one, so the text has the first say."""
    code = match[1] if (match := _CODE.match(declared.lower())) else ""
    if len(text) > 3 * _SAMPLE:
        text = " ".join(text[start : start + _SAMPLE] for start in (0, len(text) // 3, 2 * len(text) // 3))
    words = _LATIN.findall(text.lower())
    if not text.isascii():
        han = _count(_HAN, text)
        if _OTHER_SCRIPT.search(text):
            for script, usual, others in _SCRIPTS:
                if _count(script, text) > max(len(words) / 3, han / 5):
                    return code if code in others else usual
        if han > len(words) / (10 if code == "zh" else 3):  # Chinese technical writing is full of Latin words
            return "ja" if code == "ja" and han < 20 else "zh"
    if not words:
        return code
    distinct = set(words)
    scores = {language: len(distinct & common) for language, common in _COMMON_WORDS.items()}
    best = max(scores, key=lambda language: (scores[language], language == code))
    if code and code not in _NOT_LATIN and scores[best] < scores.get(code, 3) + 3:
        return code
    return best if scores[best] >= 3 else "en" if text.isascii() or scores["en"] else code


def _count(script: re.Pattern[str], text: str) -> int:
    return sum(map(len, script.findall(text)))
