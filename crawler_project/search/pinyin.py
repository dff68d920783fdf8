"""The sounds of Chinese characters. A character counts under each of its readings, so 银行 is yinhang and yinxing."""

from collections import defaultdict
from functools import cache

from crawler_project.index.folding import fold


@cache
def _tables() -> tuple[dict[str, tuple[str, ...]], dict[str, list[str]]]:
    from pypinyin.phrases_dict import phrases_dict
    from pypinyin.pinyin_dict import pinyin_dict

    toneless = cache(lambda sound: fold(sound.translate(str.maketrans("üǖǘǚǜ", "vvvvv"))))
    # A character's first reading, and those that it has in some word. The others are archaic.
    heard = {(chr(code), sounds.partition(",")[0]) for code, sounds in pinyin_dict.items() if 0x4E00 <= code <= 0x9FA5}
    heard |= {
        (each, sounds[0]) for word, said in phrases_dict.items() for each, sounds in zip(word, said, strict=False)
    }
    readings: dict[str, dict[str, None]] = defaultdict(dict)
    for character, sound in sorted(heard):
        readings[fold(character)][toneless(sound)] = None
    characters = defaultdict(list)
    for character, own in readings.items():
        for sound in own:
            characters[sound].append(character)
    return {character: tuple(own) for character, own in readings.items()}, dict(characters)


def readings(character: str) -> tuple[str, ...]:
    """Without tones."""
    return _tables()[0].get(character, ())


def homophones(character: str) -> list[str]:
    """Itself too."""
    return list(dict.fromkeys([character, *(each for sound in readings(character) for each in _tables()[1][sound])]))


def first_characters(letters: str, whole: bool = False) -> list[str]:
    """Those that text typed as `letters` may start with. Unless `whole`, the letters may be initials."""
    sounds = [sound for sound in _tables()[1] if any(_steps(sound, letters, whole))]
    return list(dict.fromkeys(character for sound in sounds for character in _tables()[1][sound]))


def spells(letters: str, text: str, whole: bool = False) -> bool:
    """Whether `letters` are the pinyin of the start of `text`. With `whole`, of all of it, and without initials."""
    rests = {letters}
    for character in text:
        if "" in rests and not whole:
            return True
        sounds = readings(character) or (character,)
        rests = {rest[step:] for rest in rests for sound in sounds for step in _steps(sound, rest, whole)}
        if not rests:
            return False
    return "" in rests


def _steps(sound: str, letters: str, whole: bool) -> list[int]:
    """How many of the letters one character may take."""
    steps = [len(sound)] if letters.startswith(sound) else []
    if letters and sound[:1] == letters[0] and not whole:
        if sound.startswith(letters):
            steps.append(len(letters))
        # An initial is followed by the next one, never by its own vowel.
        steps += [size for size in (1, 2) if sound[:size] == letters[:size] and sound[1:size] in ("", "h")]
        return [step for step in steps if step >= min(len(sound), len(letters)) or letters[step] not in "iuv"]
    return steps
