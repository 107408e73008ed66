"""Write the JSON tables in ``text/`` from ICU's CLDR data. It needs ``pip install PyICU``."""

import json
from collections import defaultdict

import icu

from corank_tools.text.punctuation import ARABIC, TABLE
from corank_tools.text.scripts import ALPHABETS

_PUNCTUATION = 3  # ICU's ULOCDATA_ES_PUNCTUATION, which PyICU does not name
_MAX_LETTERS = 100  # syllabaries and Han have no single-byte code page


def _marks(locale: str) -> str:
    data = icu.LocaleData(locale)
    used = set(data.getExemplarSet(0, _PUNCTUATION))
    delimiters = map(data.getDelimiter, range(4))
    return "".join([*delimiters, *(mark for mark in ("«", *ARABIC.values()) if mark in used)])


def _alphabet(locale: str) -> str:
    letters = "".join(icu.LocaleData(locale).getExemplarSet(0, 0)).lower()
    return "".join(sorted({letter for letter in letters if not letter.isascii()}))


def main() -> None:
    table: dict[str, dict[str, str]] = defaultdict(dict)
    for name in icu.Locale.getAvailableLocales():
        full = icu.Locale(name).addLikelySubtags()
        language, region = f"{full.getLanguage()}_{full.getScript()}", full.getCountry()
        own = table[language].setdefault("", _marks(language))
        if (regional := _marks(f"{language}_{region}")) != own:
            table[language][region] = regional
    alphabets = {name: own for name in table if len(own := _alphabet(name)) <= _MAX_LETTERS}
    for path, data in ((TABLE, table), (ALPHABETS, alphabets)):
        path.write_text(json.dumps(data, ensure_ascii=False, sort_keys=True) + "\n", "utf-8")


if __name__ == "__main__":
    main()
