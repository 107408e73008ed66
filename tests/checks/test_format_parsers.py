"""The check `placeholders` beside the real parsers, on generated translations.

A translation has the source's fields in any order. Most then get one edit that may break them.
"""

import os
import random
import re
import shutil
import subprocess
from datetime import datetime

import fluent.syntax
import pytest
from icu4py.messageformat import MessageFormat

from corank_tools.checks.faults import context_of
from corank_tools.checks.rules.placeholders import broken_placeholders
from corank_tools.text.format_strings import GRAMMARS

PAIRS = int(os.environ.get("PAIRS", 300))  # for each format
PRINTF = "%s %d %5d %-8s %.2f %x %c %%"
C = f"{PRINTF} %i %u %ld %lu %lld %zu %lf %Lf %p %08X %A %*d %.*s %m %<PRIu64> %<PRId32>"
# In a source, @ becomes the number of its argument.
FIELDS = {
    "c": [C, "%@$s %@$d %@$lu"],
    "objc": [f"{C} %\0"],
    "awk": [f"{PRINTF} %i %u %*d", "%@$s %@$d"],
    "java-printf": [f"{PRINTF} %,d %n %b %S %tY", "%@$s %@$d %@$tH"],
    "javascript": [f"{PRINTF} %b", "%@$s %@$d"],
    "lua": ["%s %d %5d %.2f %x %c %% %q %i"],
    "object-pascal": ["%s %d %5d %-8s %.2f %x %% %n"],
    "perl": [f"{PRINTF} %u %ld", "%@$s %@$d"],
    "php": [f"{PRINTF} %u %'*10s %05d", "%@$s %@$d"],
    "python": [f"{PRINTF} %r %i %*d", "%(a@)s %(b@)d %(c@).2f %(d@)r %%"],
    "tcl": [f"{PRINTF} %i %u %ld", "%@$s %@$d"],
    "csharp": ["{#} {#,5} {#:N2} {#,-8:d} {{ }}"],
    "java": [
        "{#} {#,number} {#,number,integer} {#,number,0.00} {#,date,short} {#,time,HH:mm} '' '{'"
        " {#,choice,0\1none|1\1one|1<{#}}"
    ],
    "kde": ["%@"],
    "perl-brace": ["{a@} {b_@}"],
    "python-brace": ["{a@} {b@:>5} {c@.name} {d@[0]} {e@:{w}} {{ }}", "{#} {#:.2f}"],
    "qt": ["%@", "%@ %L@"],
    "qt-plural": ["%n %Ln"],
    "sh": ["$a@ ${b@} $C_@"],
}
# Where msgfmt passes a string that its program cannot print in full, or at all.
STRICTER = {
    "csharp": "msgfmt compares only the highest number",
    "perl-brace": "msgfmt allows a field that nothing fills",
    "python-brace": "msgfmt allows a lone }, which Python refuses",
    "java": "msgfmt allows any style of date, and any limit of a choice",
}
WITHOUT_GRAMMAR = {
    "boost": "%@%",
    "elisp": "%@$s %@$d",
    "gcc-internal": "%@$s %@$d %@$qs",
    "gfc-internal": "%@$s %@$d",
    "kde-kuit": "%@",
    "librep": "%@$s %@$d",
    "lisp": "~A ~S",
    "ruby": "%{a@} %<b@>d %<c@>s",
    "scheme": "~a ~s",
    "smalltalk": "%@",
    "ycp": "%@",
}


def program(name):
    if not shutil.which(name) and not os.environ.get("CI"):
        pytest.skip(f"{name} is not installed")
    return name


def is_broken(source, text, **fields):
    return any(broken_placeholders(context_of({"source": source, **fields}, [text])))


def fields_from(choices, rng):
    chosen = rng.choices(choices.split(), k=rng.randint(1, 3))
    marks = ({"@": str(i + 1), "#": str(i), "\0": "@", "\1": "#"} for i in range(3))
    return [field.translate(str.maketrans(own)) for field, own in zip(chosen, marks)]


def edited(fields, choices, rng):
    """With a field lost, doubled, replaced or misspelt, a stray sign, or printf's numbers."""
    fields, i = list(fields), rng.randrange(len(fields))
    field, cut = fields[i], rng.randrange(len(fields[i]))
    if rng.random() < 0.15 and all(re.fullmatch(r"%[^$*(%]*[a-zA-Z]", each) for each in fields):
        return [f"%{n}${each[1:]}" for n, each in enumerate(fields, 1)][::-1]
    fields[i] = rng.choice(
        [
            "",
            f"{field} {field}",
            rng.choice(fields_from(choices, rng)),
            field[:cut] + field[cut + 1 :],
            field[:cut] + rng.choice(" sdx1é") + field[cut:],
            f"{field} {rng.choice(['%', '{', '}', '$', 'l’', 'l' + chr(39)])}",
        ]
    )
    return fields


def generated(styles, seed):
    """Each source, its translation, and whether that was edited."""
    rng = random.Random(seed)
    for _ in range(PAIRS):
        fields = fields_from(choices := rng.choice(styles), rng)
        own = rng.sample(fields, len(fields)) if rng.random() < 0.4 else fields
        is_edited = rng.random() < 0.7
        own = edited(own, choices, rng) if is_edited else own
        yield f"Take {' with '.join(fields)} again", f"Nimm {' und '.join(own)} wieder", is_edited


def refused_by_msgfmt(name, pairs, is_plural=False):
    """The indexes of the pairs. Each entry takes one line, so that an error's line names it."""
    entry = 'msgctxt "{i}" msgid "{source}" msgstr "{text}"'
    if is_plural:
        entry = 'msgctxt "{i}" msgid "One" msgid_plural "{source}" '
        entry += 'msgstr[0] "{text}" msgstr[1] "{source}"'
    lines = ['msgid ""', r'msgstr "Content-Type: text/plain; charset=UTF-8\n"']
    for i, (source, text, *_) in enumerate(pairs):
        lines += [f"#, {name}-format", entry.format(i=i, source=source, text=text)]
    command = [program("msgfmt"), "--check-format", "-o", os.devnull, "-"]
    done = subprocess.run(command, input="\n".join(lines).encode(), capture_output=True)
    errors = re.findall(rb"(?m)^<stdin>:(\d+): ", done.stderr)
    refused = {int(line) // 2 - 2 for line in errors}
    assert bool(done.returncode) == bool(refused) and len(refused) < len(pairs), done.stderr
    return refused


def test_every_grammar_is_compared():
    assert FIELDS.keys() == GRAMMARS.keys()


@pytest.mark.parametrize("is_plural", [False, True])
@pytest.mark.parametrize("name", FIELDS)
def test_a_flagged_string_is_broken_where_msgfmt_says_so(name, is_plural):
    pairs = list(generated(FIELDS[name], name))
    refused = refused_by_msgfmt(name, pairs, is_plural)
    assert refused or is_plural
    record = {"flags": [f"{name}-format"]} | ({"plural": {"numbers": [1]}} if is_plural else {})
    differences = [
        (source, text, i in refused)
        for i, (source, text, is_edited) in enumerate(pairs)
        if is_broken(source, text, **record) != (i in refused)
        and (i in refused or not is_edited or name not in STRICTER)
    ]
    assert not differences, "\n".join(map(str, differences[:12]))


@pytest.mark.parametrize("name", WITHOUT_GRAMMAR)
def test_a_flag_with_no_grammar_gets_the_check_for_unflagged_strings(name):
    rng, pairs = random.Random(name), []
    for _ in range(PAIRS // 5):
        fields = fields_from(WITHOUT_GRAMMAR[name], rng)
        kept = rng.sample(fields, len(fields) - rng.randint(0, 1))
        pairs.append((f"Take {' with '.join(fields)} again", f"Nimm {' und '.join(kept)} wieder"))
    ours = {i for i, pair in enumerate(pairs) if is_broken(*pair, flags=[f"{name}-format"])}
    assert ours == refused_by_msgfmt(name, pairs)


JAVA = """
public class Check {
    public static void main(String[] arguments) {
        new java.util.Scanner(System.in, "UTF-8").useDelimiter("\\n").forEachRemaining(line -> {
            try {
                var format = new java.text.MessageFormat(line, java.util.Locale.ROOT);
                var shown = new java.util.TreeSet<Integer>();
                for (int i = 0; i < 3; i++) {
                    Object[] values = {5L, 5L, 5L};
                    String before = format.format(values);
                    values[i] = 100_000_000L;
                    if (!format.format(values).equals(before)) shown.add(i);
                }
                System.out.println(shown);
            } catch (IllegalArgumentException error) {
                System.out.println("error");
            }
        });
    }
}
"""


def test_a_java_message_is_broken_where_java_or_msgfmt_says_so(tmp_path):
    """Java must accept it, and print the same arguments as for the source."""
    pairs = list(generated(FIELDS["java"], "MessageFormat"))
    (tmp_path / "Check.java").write_text(JAVA)
    lines = "\n".join(text for pair in pairs for text in pair[:2]).encode()
    program("javac")  # running a source file takes the compiler
    shown = subprocess.check_output(["java", tmp_path / "Check.java"], input=lines).splitlines()
    assert len(shown) == 2 * len(pairs)
    refused = {i for i in range(len(pairs)) if shown[2 * i] != shown[2 * i + 1]}
    assert refused
    refused |= refused_by_msgfmt("java", pairs)
    differences = [
        (source, text, i in refused)
        for i, (source, text, _) in enumerate(pairs)
        if is_broken(source, text, flags=["java-format"]) != (i in refused)
    ]
    assert not differences, "\n".join(map(str, differences[:12]))


def misspelt(message, rng):
    """With one sign of its syntax lost or added, or one word changed."""
    token = rng.choice(list(re.finditer(r"\w+|\S", message)))
    new = rng.choice(["", "", "Wort", token[0] * 2, "'" + token[0], "\n" + token[0]])
    return message[: token.start()] + new + message[token.end() :]


ICU = [
    "{n, plural, one {# ▲} other {# ▲}} ▲ {who}",
    "{n, plural, offset:1 =0 {▲} one {{who} ▲ # ▲} other {{who} ▲ # ▲}}",
    "{who, select, Ann {▲ {n, number, integer}} other {▲ {who} {n, number, integer}}}",
    "▲ {n, number, ::currency/EUR} ▲ {day, date, short}",
    "{n, selectordinal, other {#.}} ▲ {day, time, HH:mm}",
]


def printed_by_icu(message):
    values = {"n": 7, "who": "Bo", "day": datetime(2020, 3, 4, 5, 6)}
    try:
        return MessageFormat(message, "de").format(values)
    except (ValueError, RuntimeError):
        return None


@pytest.mark.parametrize("source", ICU)
def test_an_icu_message_is_broken_where_icu_refuses_or_misprints_it(source):
    rng, refusals = random.Random(source), 0
    for text in (misspelt(source, rng) for _ in range(PAIRS)):
        printed, expected = printed_by_icu(text), printed_by_icu(source)
        if printed is None or re.search("[{}]", printed):
            refusals += 1
            assert is_broken(source, text, target_lang="de"), text
        elif re.sub(r"[▲'\s]|Wort", "", text) == re.sub(r"[▲\s]", "", source):
            keeps_values = re.findall(r"\d+|Bo", printed) == re.findall(r"\d+|Bo", expected)
            assert keeps_values or is_broken(source, text, target_lang="de"), text
    assert refusals > PAIRS / 4
    for words in ("Wort", "l'eau", "l''eau", "50 %", "「語」"):
        assert not is_broken(source, source.replace("▲", words), target_lang="de")


FLUENT = [
    "▲ { $name } ▲ { -brand-name }",
    "▲ { NUMBER($n, minimumFractionDigits: 2) } ▲ { menu-save.label }",
    "{ $n ->\n  [one] ▲ { $n }\n *[other] ▲ { $n } ▲\n}",
    '▲ [ { -brand-name(case: "genitive") } * ▲ { DATETIME($day) }',
]


@pytest.mark.parametrize("source", FLUENT)
def test_a_fluent_message_is_broken_where_the_parser_finds_junk_or_other_references(source):
    def references(value):
        resource = fluent.syntax.parse("m = " + value.replace("\n", "\n  "), with_spans=False)
        if [type(entry).__name__ for entry in resource.body] != ["Message"]:
            return None
        placeables = r"\$\w+|(?<=\{ )[\w.-]+(?= \}|\()"
        return set(re.findall(placeables, fluent.syntax.serialize(resource))) - {"NUMBER"}

    rng, verdicts = random.Random(source), []
    for text in (misspelt(source, rng) for _ in range(PAIRS // 3)):
        verdicts.append(references(text) != references(source))
        has_unknown_key = re.search(r"\[(?!\s*(?:one|other)\s*\])\w", text)
        assert is_broken(source, text) == verdicts[-1] or has_unknown_key, text
    assert set(verdicts) == {False, True}
