"""The checks on real catalogues, beside pofilter: false faults, broken strings, and terms."""

import random
import re
from collections import defaultdict
from statistics import fmean

import catalogues
from timing import show
from translate.filters import checks
from translate.storage import pypo

import corank_tools as ct

SAMPLE = 30  # strings of each language, for each way of breaking one
# pofilter's checks of syntax. Its others are about style, and flag far more.
THEIRS = [
    "accelerators",
    "emails",
    "endwhitespace",
    "escapes",
    "functions",
    "newlines",
    "options",
    "printf",
    "pythonbraceformat",
    "urls",
    "variables",
    "xmltags",
]
LINK = "https://example.org/Help"
ICU = "{{n, plural, offset:1 one {{# {0}}} few {{# {0}}} many {{# {0}}} other {{# {0}}}}}"
# These catalogues have little such syntax, so it is added to both sides and then broken in one.
ADDED = {
    "accelerator": ("&{}", lambda text: text[1:]),
    "option": ("{} --force", lambda text: text.replace("--force", "--erzwingen")),
    "function": ("{} open_door()", lambda text: text.replace("open_door", "tür")),
    "variable": ("{} :attribute $2", lambda text: text.replace(":attribute", ":attribut")),
    "address": (f"{{}} {LINK}", lambda text: text.replace("/Help", "/help")),
    "Markdown": ("[{}](docs/a.md)", lambda text: text.replace("](", "] (")),
    "final space": ("{}: ", str.rstrip),
    "printf length": ("{} %lld", lambda text: text.replace("%lld", "%d")),
    "MessageFormat": ("{} {{0}}", lambda text: text.replace("{0}", "l'{0}")),
    "ICU": (ICU, lambda text: text.replace("offset:1 ", "")),
    "Fluent": ("{} {{ -brand-name }}", lambda text: text.replace("-brand-name", "-marke")),
}
FLAGS = {"printf length": ["c-format"], "MessageFormat": ["java-format"]}
OWN = {
    "printf field lost": (r"%(\(\w+\))?[sd]", ""),
    "printf name changed": (r"%\((\w+)\)", r"%(\1x)"),
    "brace changed": (r"\{(\w+)\}", r"{\1x}"),
    "tag lost": (r"</\w+>", ""),
}
TERMS = [
    "add",
    "change",
    "delete",
    "save",
    "select",
    "search",
    "create",
    "edit",
    "remove",
    "user",
    "page",
    "file",
    "password",
    "image",
    "group",
    "account",
    "document",
    "site",
    "language",
    "address",
]


def ours(pairs):
    return [bool(pair.get("faults")) for pair in ct.check(pairs)]


def theirs(pairs):
    config = checks.CheckerConfig(accelmarkers=["&"])
    checker = checks.StandardChecker(checkerconfig=config, limitfilters=THEIRS)

    def fails(pair):
        unit = pypo.pounit(pair["source"])
        unit.target = pair["mt"]
        return bool(checker.run_filters(unit))

    return list(map(fails, pairs))


def broken(strings):
    rng, found = random.Random(0), defaultdict(list)
    for pairs in strings.values():
        sound = [pair for pair, is_faulty in zip(pairs, ours(pairs)) if not is_faulty]
        sound = [pair for pair in sound if "plural" not in pair]
        plain = [p for p in sound if re.fullmatch(r"[A-Z][a-z ]{5,30}", p["source"])]
        plain = [p for p in plain if p["mt"].replace(" ", "").isalpha()]
        for kind, (form, spoil) in ADDED.items():
            for pair in rng.sample(plain, SAMPLE):
                sides = {side: form.format(pair[side]) for side in ("source", "mt")}
                whole = pair | sides | {"flags": FLAGS.get(kind, [])}
                found[kind].append((whole, whole | {"mt": spoil(whole["mt"])}))
        for kind, (pattern, spoilt) in OWN.items():
            own = [p for p in sound if all(re.search(pattern, p[k]) for k in ("source", "mt"))]
            for pair in rng.sample(own, min(SAMPLE, len(own))):
                found[kind].append(
                    (pair, pair | {"mt": re.sub(pattern, spoilt, pair["mt"], count=1)})
                )
    rows = [
        [
            kind,
            len(own),
            *(100 * fmean(tool(list(x))) for tool in (ours, theirs) for x in zip(*own)),
        ]
        for kind, own in found.items()
    ]
    rows.append(["mean", None, *map(fmean, list(zip(*rows))[2:])])
    header = ["", "strings", "whole", "broken", "pofilter: whole", "broken"]
    show("Strings with a fault, %", header, rows, 1)


def has_form(term, text):
    """By a long common start. This is not our own matcher, which would mark its own work."""
    least = max(2 if term >= "가" else 4, len(term) - 3)
    words = re.findall(r"\w+", text.lower())
    return len(term) >= least and any(word.startswith(term[:least]) for word in words)


def terms(language, pairs):
    """A term's translation is that of the message which is the term alone."""
    alone = {p["source"].lower(): p["mt"].lower() for p in pairs if p["mt"].isalpha()}
    forms, lacking = [], []
    for term in (term for term in TERMS if term in alone):
        word = alone[term]
        for pair in pairs:
            text, asked = pair["mt"].lower(), pair | {"terms": {term: word}}
            if term in pair["source"].lower():
                is_inflected = word not in re.findall(r"\w+", text) and has_form(word, text)
                forms += [asked] * is_inflected
            elif not has_form(word, text):
                lacking.append(asked)
    lacking = random.Random(0).sample(lacking, 1_000)
    shares = (
        fmean(bool(p.get("missing_terms")) for p in ct.check(own)) for own in (forms, lacking)
    )
    return [language, len(forms), *(100 * share for share in shares)]


def main():
    strings = {language: catalogues.strings_of(language) for language in catalogues.LANGUAGES}
    every = [pair for pairs in strings.values() for pair in pairs]
    rows = [
        [name, sum(found := tool(every)), len(every), 100 * fmean(found)]
        for name, tool in (("mt-check", ours), ("pofilter", theirs))
    ]
    show("People's strings with a fault", ["", "count", "of", "%"], rows)
    broken(strings)
    rows = [terms(x, pairs) for x, pairs in strings.items() if x not in ("ja", "zh_Hans")]
    show(
        "Terms called missing, %", ["", "forms", "of inflected forms", "of texts without"], rows, 1
    )
