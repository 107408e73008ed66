"""Write ``text/punctuation.json`` from the CLDR data in ICU. It needs ``pip install PyICU``."""

import json
from collections import defaultdict

import icu

from corank_tools.text.punctuation import ARABIC, TABLE

_PUNCTUATION = 3  # ICU's ULOCDATA_ES_PUNCTUATION, which PyICU does not name


def _marks(locale: str) -> str:
    data = icu.LocaleData(locale)
    used = set(data.getExemplarSet(0, _PUNCTUATION))
    delimiters = map(data.getDelimiter, range(4))
    return "".join([*delimiters, *(mark for mark in ("«", *ARABIC.values()) if mark in used)])


def main() -> None:
    table: dict[str, dict[str, str]] = defaultdict(dict)
    for name in icu.Locale.getAvailableLocales():
        full = icu.Locale(name).addLikelySubtags()
        language, region = f"{full.getLanguage()}_{full.getScript()}", full.getCountry()
        own = table[language].setdefault("", _marks(language))
        if (regional := _marks(f"{language}_{region}")) != own:
            table[language][region] = regional
    TABLE.write_text(json.dumps(table, ensure_ascii=False, sort_keys=True) + "\n", "utf-8")


if __name__ == "__main__":
    main()
