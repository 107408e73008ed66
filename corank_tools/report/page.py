"""worker-report's self-contained HTML page. Every piece of users' text is escaped."""

from base64 import b64encode
from difflib import SequenceMatcher
from html import escape
from pathlib import Path

from corank_tools.metrics.tokenizers import looks_unsegmented
from corank_tools.records import Record
from corank_tools.report.edits import EditEffects, EditLog
from corank_tools.report.figures import aggressiveness_figure, editor_bins_figure
from corank_tools.selection.work import Answer

_COLUMNS = {
    "worker": ("Worker", ""),
    "count": ("Answers", ""),
    "words": ("Words", ""),
    "blank": ("Blank", ""),
    "quality": ("Quality", "agreement with other workers, from no references; higher is better"),
    "quality_ci": ("95% interval", ""),
    "aggressiveness": ("Aggressiveness", "the share of words changed"),
    "ter_gold": ("TER", "the distance from the references; lower is better"),
    "effectiveness": ("Effectiveness", "how much editing lowered that TER; higher is better"),
    "flags": ("Flags", ""),
}
_MAX_MARKED_CHARACTERS = 2_000


def _text(value: object) -> str:
    return f"<bdi>{escape(str(value))}</bdi>"


def _anchor(place: int) -> str:
    return f"worker-{place}"


def marked_changes(original: str, edit: str) -> str:
    texts = [text[:_MAX_MARKED_CHARACTERS] for text in (original, edit)]
    gap = "" if any(map(looks_unsegmented, texts)) else " "
    old, new = (text.split() if gap else list(text) for text in texts)
    parts = []
    for kind, i, i_end, j, j_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        removed, added = escape(gap.join(old[i:i_end])), escape(gap.join(new[j:j_end]))
        if kind == "equal":
            parts.append(added)
        else:
            parts += [
                f"<{tag}>{text}</{tag}>" for tag, text in (("del", removed), ("ins", added)) if text
            ]
    return f"<bdi>{gap.join(parts)}</bdi>"


def _cell(key: str, row: Record, place: int) -> str:
    value = row.get(key)
    if key == "worker":
        return f'<th scope="row">{_text(value)}</th>'
    if key == "flags":
        links = (f'<a href="#{_anchor(place)}">{flag["flag"]}</a>' for flag in row[key])
        return f'<td class="flags" data-sort="{len(row[key])}">{" ".join(links)}</td>'
    if value is None:
        return '<td data-sort="">–</td>'
    if key == "quality_ci":
        return f'<td data-sort="{value[0]}">{value[0]:.3f} to {value[1]:.3f}</td>'
    return f'<td data-sort="{value}">{value:{".3f" if isinstance(value, float) else ","}}</td>'


def _table(role: str, rows: list[Record]) -> str:
    own = [(place, row) for place, row in enumerate(rows) if row["role"] == role]
    if not own:
        return ""
    keys = [key for key in _COLUMNS if any(row.get(key) is not None for _, row in own)]
    head = "".join(f'<th scope="col"><button>{_COLUMNS[key][0]}</button></th>' for key in keys)
    body = "\n".join(
        f"<tr>{''.join(_cell(key, row, place) for key in keys)}</tr>" for place, row in own
    )
    legend = " ".join(
        f"<b>{title}</b>: {meaning}."
        for title, meaning in map(_COLUMNS.__getitem__, keys)
        if meaning
    )
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return (
        f'<h2>{role.title()}s</h2><p class="note">{legend} Click a heading to sort.</p>'
        f'<div class="scroll">{table}</div>'
    )


def _example(label: str, source: str | None, original: str | None, text: str | None) -> str:
    if text is None:
        shown = "<i>blank</i>"
    else:
        shown = _text(text) if original is None else marked_changes(original, text)
    origin = f'<div class="note">{_text(source)}</div>' if source else ""
    return f'<li><div class="note">{label}</div>{origin}<div>{shown}</div></li>'


def _label(record_id: object) -> str:
    return "" if record_id is None else _text(record_id)


def _flags(rows: list[Record]) -> str:
    parts = []
    for place, row in enumerate(rows):
        for number, flag in enumerate(row["flags"]):
            examples = "".join(
                _example(
                    _label(seen["id"]), seen.get("source"), seen.get("original"), seen.get("text")
                )
                for seen in flag["examples"]
            )
            anchor = "" if number else f' id="{_anchor(place)}"'
            parts.append(
                f"<details{anchor}><summary><b>{_text(row['worker'])}</b> {row['role']}, "
                f'<span class="flag">{flag["flag"]}</span> {escape(flag["evidence"])}</summary>'
                f"<ul>{examples}</ul></details>"
            )
    return f"<h2>Flags</h2>{''.join(parts) or '<p>Nobody is flagged.</p>'}"


def _figures(effects: EditEffects | None) -> str:
    if effects is None:
        return ""
    captions = (
        "Figure 1. Each point is one edit. Those above the line helped.",
        "Figure 2. What each fifth of the editors did for worse and better translations.",
    )
    images = (
        b64encode(draw(effects)).decode() for draw in (aggressiveness_figure, editor_bins_figure)
    )
    figures = "".join(
        f'<figure><img alt="{caption}" src="data:image/png;base64,{image}">'
        f"<figcaption>{caption}</figcaption></figure>"
        for caption, image in zip(captions, images)
    )
    return f'<h2>What editing did</h2><div class="figures">{figures}</div>'


def _edits(title: str, answers: list[Answer]) -> str:
    items = (
        _example(f"<b>{_text(a.worker)}</b> {_label(a.record_id)}", a.source, a.original, a.text)
        for a in answers
    )
    return f"<h2>{title}</h2><ul>{''.join(items)}</ul>"


def worker_page(rows: list[Record], edits: EditLog) -> str:
    style, script = (
        Path(__file__).with_suffix(kind).read_text("utf-8") for kind in (".css", ".js")
    )
    translators, flagged = (
        sum(row["role"] == "translator" for row in rows),
        sum(bool(row["flags"]) for row in rows),
    )
    sections = [
        f"<h1>Worker report</h1><p>Translators: {translators:,}. "
        f"Editors: {len(rows) - translators:,}. "
        f"Answers: {sum(row['count'] for row in rows):,}. Flagged: {flagged:,}. "
        "A flag is a reason to read someone's work, not a verdict on it.</p>",
        _table("translator", rows),
        _table("editor", rows),
        _figures(edits.effects()),
        _flags(rows),
        *(_edits(title, answers) for title, answers in edits.examples().items()),
    ]
    body = "\n".join(sections)
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>Worker report</title><style>{style}</style></head>\n"
        f"<body>{body}\n<script>{script}</script></body></html>\n"
    )
