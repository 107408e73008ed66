"""People's translations in the catalogues of some Python packages, installed for the purpose."""

import os
from pathlib import Path

from timing import run

from corank_tools.research.paper.pipes import pipe

PACKAGES = "django wagtail sphinx django-allauth djangorestframework"
LANGUAGES = [
    "ar",
    "cs",
    "de",
    "es",
    "fi",
    "fr",
    "hu",
    "it",
    "ja",
    "ko",
    "nl",
    "pl",
    "pt_BR",
    "ru",
    "sv",
    "tr",
    "uk",
    "zh_Hans",
]


def files_of(language):
    """CATALOGUES names a folder that has the packages already."""
    if "CATALOGUES" not in os.environ:
        os.environ["CATALOGUES"] = os.path.abspath("catalogues")
        run(f"python -m pip install --quiet --no-deps --target catalogues {PACKAGES}")
    return sorted(Path(os.environ["CATALOGUES"]).glob(f"**/{language}/LC_MESSAGES/*.po"))


def strings_of(language):
    """As pairs, without the fuzzy ones."""
    os.environ["FILES"] = "\n".join(map(str, files_of(language)))
    flags = f"--unedited --source-lang en --target-lang {language}"
    pairs = pipe(f'mapfile -t files <<< "$FILES"; mt-import po -q {flags} "${{files[@]}}"')
    return [pair for pair in pairs if pair.get("state") != "fuzzy" and pair["mt"]]
