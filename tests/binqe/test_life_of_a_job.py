"""A job is routed, edited, audited and handed back, in every format that has states."""

import random
import re
import shutil
from collections import Counter
from dataclasses import dataclass
from functools import partial
from itertools import cycle

import polib
import pytest
from lxml import etree

import corank_tools as ct
from corank_tools.checks.verdict import verdict
from corank_tools.core.states import review_of
from corank_tools.core.stream.in_memory import InMemory
from corank_tools.core.stream.text_files import Source
from corank_tools.exports.deliveries import Deliveries
from corank_tools.exports.rows import Rows
from corank_tools.formats.po.catalogue import Catalogue
from corank_tools.formats.po.importer import PoImport
from corank_tools.formats.po.job import PoJob
from corank_tools.formats.xliff.importer import XliffImport
from corank_tools.formats.xliff.job import XliffJob
from support import CASE_FILES, failure, output, read, real_files, records, sparse
from xliff_files import PHRASE, TRADOS, marks, version_1, version_2
from xliff_files import unit as trans_unit

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TRAIN = read(CASE_FILES / "review/train.jsonl")
SENTENCES = sorted({(pair["source"], pair["mt"]) for pair in TRAIN})
M, MQ = "{http://www.memsource.com/mxlf/2.0}", "{MQXliff}"


@dataclass
class Xliff:
    """`states` are those of raw MT, of a confirmed text, and the ways to reject one."""

    template: str
    namespace: str
    state_at: tuple[str, str]
    states: tuple[str | None, ...]
    importer = partial(XliffImport, tags="keep")

    def job(self, units):
        body = "".join(
            self.template.format(id=number, source=source, target=text)
            for number, (source, text, _) in enumerate(units)
        )
        is_new = self.template.startswith(("<unit", "<segment"))
        if self.template.startswith("<segment"):
            body = f'<unit id="u">{body}</unit>'
        root = etree.fromstring(version_2(body) if is_new else version_1(body, self.namespace))
        for unit, (*_, is_finished) in zip(self.units(root), units):
            self.set(unit, self.states[is_finished])
        return etree.tostring(root)

    def units(self, root):
        return root.xpath("//*[local-name()='trans-unit' or local-name()='segment']")

    def holder(self, unit):
        return next(unit.iter("{*}" + self.state_at[0]))

    def set(self, unit, state):
        if state is not None:
            self.holder(unit).attrib.pop("subState", None)
            self.holder(unit).set(self.state_at[1], state)

    def target(self, unit):
        target = next(unit.iter("{*}target"))
        return target[0] if len(target) else target

    def contents(self, data):
        """Each unit's text, and whether it is marked as finished."""
        finished = (self.states[1], "translated")
        return [
            (self.target(x).text or "", self.holder(x).get(self.state_at[1]) in finished)
            for x in self.units(etree.fromstring(data))
        ]

    def edited(self, data, actions, rng):
        root = etree.fromstring(data)
        for unit, (action, text) in zip(self.units(root), actions):
            if action == "edit":
                self.target(unit).text = text
            if action in ("edit", "confirm"):
                self.set(unit, self.states[1])
            elif action == "reject" and (state := rng.choice([*self.states[2:], None])):
                self.set(unit, state)
            elif action == "reject":
                self.target(unit).text = None
        return etree.tostring(root)

    def destination(self, path):
        return XliffJob(Source.of(str(path)), False, None, print)


@dataclass
class Po:
    is_fuzzy: bool  # whether the raw MT is
    importer = PoImport

    def job(self, units):
        catalogue = polib.POFile()
        catalogue.metadata = {"Language": "de", "Content-Type": "text/plain; charset=UTF-8"}
        for number, (source, text, is_finished) in enumerate(units):
            entry = polib.POEntry(msgctxt=str(number), msgid=source, msgstr=text)
            entry.fuzzy = self.is_fuzzy and not is_finished
            catalogue.append(entry)
        return str(catalogue).encode()

    def contents(self, data):
        return [(entry.msgstr, entry.translated()) for entry in polib.pofile(data.decode())]

    def edited(self, data, actions, _):
        catalogue = polib.pofile(data.decode())  # it wraps long comments, as editors do
        for entry, (action, text) in zip(catalogue, actions):
            if action != "skip":
                entry.msgstr = {"edit": text, "confirm": entry.msgstr, "reject": ""}[action]
                entry.fuzzy = False
        return str(catalogue).encode()

    def destination(self, path):
        return PoJob(Catalogue.read(Source.of(str(path))), False, None, print)


UNIT = '<trans-unit id="{id}"><source>{source}</source><target>{target}</target></trans-unit>'
REJECTIONS = ("needs-translation", "rejected", "x-rejected")
FORMATS = {
    "xliff-1.2": Xliff(
        UNIT, "", ("target", "state"), ("needs-review-translation", "final", *REJECTIONS)
    ),
    "xliff-no-states": Xliff(UNIT, "", ("target", "state"), (None, "translated", *REJECTIONS)),
    "xliff-tags": Xliff(
        re.sub(r"(\{source}|\{target})", r'<g id="1">\1</g>', UNIT),
        "",
        ("target", "state"),
        ("new", "signed-off", *REJECTIONS),
    ),
    "xliff-2-segments": Xliff(
        '<segment id="{id}"><source>{source}</source><target>{target}</target></segment>',
        "",
        ("segment", "state"),
        ("initial", "final"),
    ),
    "xliff-2": Xliff(
        '<unit id="{id}"><segment><source>{source}</source>'
        "<target>{target}</target></segment></unit>",
        "",
        ("segment", "state"),
        ("initial", "reviewed"),
    ),
    "phrase": Xliff(UNIT, PHRASE, ("trans-unit", M + "confirmed"), ("0", "1")),
    "memoq": Xliff(
        UNIT,
        'xmlns:mq="MQXliff"',
        ("trans-unit", MQ + "status"),
        ("MachineTranslated", "ManuallyConfirmed", "Rejected"),
    ),
    "trados": Xliff(
        '<trans-unit id="{id}"><source>{source}</source>'
        '<seg-source><mrk mtype="seg" mid="1">{source}</mrk></seg-source>'
        '<target><mrk mtype="seg" mid="1">{target}</mrk></target>'
        '<sdl:seg-defs><sdl:seg id="1" origin="nmt"/></sdl:seg-defs></trans-unit>',
        TRADOS,
        ("seg", "conf"),
        ("Draft", "Translated", "RejectedTranslation"),
    ),
    "po": Po(is_fuzzy=True),
    "po-no-flags": Po(is_fuzzy=False),
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("job") / "model"
    ct.predict([], train=TRAIN, risk=0.5, accept_hter=0.3, save_model=path)
    return ct.load_model(path)


class Job:
    """Two files, with finished rows, and with copies within and between them."""

    def __init__(self, kind, folder, rng):
        self.format, self.folder, self.rng = FORMATS[kind], folder, rng
        share_finished = 0 if kind == "po-no-flags" else 0.3
        self.units = {
            name: [(*rng.choice(SENTENCES), rng.random() < share_finished) for _ in range(40)]
            for name in "ab"
        }
        for name, units in self.units.items():
            self.path("job", name).write_bytes(self.format.job(units))

    def path(self, stage, name):
        return self.folder / f"{stage}-{name}"

    def read(self, stage, before=None):
        importer, pairs = self.format.importer(unedited=before is None), []
        for name in self.units:
            path = self.path(stage, name)
            earlier = before and Source.of(str(self.path(before, name)))
            found = importer.read(Source.of(str(path)), path.name, earlier)
            pairs += [pair | {"unit": (name, _number(pair))} for *_, pair in found]
        return pairs

    def write(self, records, into, stage):
        for name in self.units:
            job = self.format.destination(path := self.path(into, name))
            Deliveries(into=str(path)).export(InMemory(records), Rows(), job)
            self.path(stage, name).write_bytes(job.as_bytes())

    def contents(self, stage):
        return {
            (name, number): found
            for name in self.units
            for number, found in enumerate(
                self.format.contents(self.path(stage, name).read_bytes())
            )
        }

    def edit(self, first):
        """The editors mostly confirm the audit rows, and mostly skip the others."""
        actions = {}
        for pair in first:
            weights = (20, 2, 1, 1) if pair.get("audit") else (1, 1, 1, 25)
            (action,) = self.rng.choices(["confirm", "edit", "reject", "skip"], weights)
            if self.is_finished(pair["unit"]) or pair["route"] == "retranslate":
                action = "skip"
            actions[pair["unit"]] = (
                action,
                self.sentence(pair["unit"])[1].replace("heute", "jetzt gleich"),
            )
        for name in self.units:
            own = [action for unit, action in actions.items() if unit[0] == name]
            data = self.format.edited(self.path("routed", name).read_bytes(), own, self.rng)
            self.path("edited", name).write_bytes(data)
        return {unit: action for unit, (action, _) in actions.items()}

    def is_finished(self, unit):
        return self.units[unit[0]][unit[1]][2]

    def sentence(self, unit):
        return self.units[unit[0]][unit[1]][:2]


def _number(pair):
    return int(
        pair["context"] if "context" in pair else pair["id"].replace(":u:", ":").split(":")[2]
    )


def routed_job(kind, folder, seed, model):
    job = Job(kind, folder, random.Random(f"{kind} {seed}"))
    first = sparse(ct.predict(job.read("job"), model=model, audit=20, seed=seed))
    job.write(first, "job", "routed")
    return job, first


@pytest.mark.parametrize("kind", FORMATS)
def test_the_life_of_a_job(kind, tmp_path, model):
    seen = Counter()
    for seed in range(3):
        job, first = routed_job(kind, tmp_path, seed, model)
        assert not any("audit_pool" in pair for pair in first if job.is_finished(pair["unit"]))
        actions = job.edit(first)
        second = sparse(ct.predict(first, model=model, audited=job.read("edited", "job")))
        job.write(second, "edited", "final")
        edited, final = job.contents("edited"), job.contents("final")
        by_people = {unit for unit, action in actions.items() if action in ("edit", "confirm")}
        accepted = {p["unit"] for p in second if review_of(p) == "accepted"}
        seen.update([*actions.values(), *["accepted"] * len(accepted)])

        # No rejected or corrected text ships unread, in the job or in a corpus.
        refused = {job.sentence(unit) for unit in actions if actions[unit] in ("reject", "edit")}
        for pair in second:
            unit = pair["unit"]
            if job.sentence(unit) in refused and not (unit in by_people or job.is_finished(unit)):
                seen["held back"] += 1
                assert not final[unit][1]
                assert not verdict(pair).is_exported

        # No unread text counts as read.
        drawn = [pair for pair in second if pair.get("audit")]
        skipped = sum(actions[pair["unit"]] == "skip" for pair in drawn)
        assert drawn[0]["audit_result"]["unread"] == skipped
        assert {p["unit"] for p in job.read("final", "job") if "post_edit" in p} == by_people
        for unit, (_, is_finished) in final.items():
            assert is_finished == (unit in by_people | accepted or job.is_finished(unit))
        statuses = {pair["unit"]: review_of(pair) for pair in job.read("final")}
        for pair in second:
            if pair["route"] != "retranslate" and pair["unit"] in statuses:
                assert statuses[pair["unit"]] == review_of(pair)

        # No person's text is lost, and no rejection.
        for unit, action in actions.items():
            if action != "skip" or job.is_finished(unit):
                assert final[unit] == edited[unit]

        # A second round changes nothing.
        again = sparse(ct.predict(first, model=model, audited=job.read("final", "job")))
        job.write(again, "final", "again")
        for name in job.units:
            assert job.path("again", name).read_bytes() == job.path("final", name).read_bytes()
        anew = sparse(ct.predict(job.read("final"), model=model, audit=20))
        assert all(statuses[p["unit"]] == "unreviewed" for p in anew if "audit_pool" in p)
        job.write(anew, "final", "anew")
        assert job.contents("anew") == final
    assert seen.keys() == {"confirm", "edit", "reject", "skip", "accepted", "held back"}


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("returned", ["job", "routed"])
def test_an_untouched_file_proves_nothing(kind, returned, tmp_path, model):
    job, first = routed_job(kind, tmp_path, 0, model)
    marked = sum(job.path("routed", name).read_bytes().count(b"audit: edit") for name in job.units)
    assert marked == 20
    assert job.read(returned, "job") == []
    # Without the earlier file, the importer cannot know that these targets are the MT.
    importer = job.format.importer()
    importer.without_mt = True
    path = job.path(returned, "a")
    targets = [pair for *_, pair in importer.read(Source.of(str(path)), "job-a")]
    for audited in ([], targets):
        with pytest.raises(ct.InputError, match="no audit row shows an editor's work"):
            ct.predict(first, model=model, audited=audited)


def without_notes(data):
    if not data.startswith(b"<"):
        return re.sub(rb"(?m)^# .*\n", b"", data)
    return re.sub(rb"</?notes>|<note .*?</note>", b"", data)


@pytest.mark.parametrize("kind", ["xliff-no-states", "phrase", "po-no-flags"])
@pytest.mark.parametrize("before", ["routed", "job"])
def test_a_tool_that_drops_our_notes(kind, before, tmp_path, model):
    job, first = routed_job(kind, tmp_path, 1, model)
    actions = job.edit(first)
    expected = sparse(ct.predict(first, model=model, audited=job.read("edited", "job")))
    for name in job.units:
        job.path("bare", name).write_bytes(without_notes(job.path("edited", name).read_bytes()))
    second = sparse(ct.predict(first, model=model, audited=job.read("bare", before)))
    if before == "routed":  # its notes stand in
        assert list(map(review_of, second)) == list(map(review_of, expected))
    job.write(second, "bare", "final")
    final = job.contents("final")
    refused = {job.sentence(unit) for unit in actions if actions[unit] == "reject"}
    for pair in second:
        if job.sentence(pair["unit"]) in refused and review_of(pair) != "approved":
            assert not (verdict(pair).is_exported or final[pair["unit"]][1])

    # The notes of the file that we delivered keep its accepted MT from passing for post-edits.
    for name in job.units:
        job.path("done", name).write_bytes(without_notes(job.path("final", name).read_bytes()))
    assert not any("post_edit" in pair for pair in job.read("done", "final"))


@pytest.mark.parametrize("kind", ["xliff-1.2", "phrase", "po-no-flags"])
def test_a_new_round_accepts_no_copy_of_a_rejected_text(kind, tmp_path, model):
    job, first = routed_job(kind, tmp_path, 2, model)
    refused = {job.sentence(unit) for unit, action in job.edit(first).items() if action == "reject"}
    anew = sparse(ct.predict(job.read("edited"), model=model, audit=80))
    assert refused
    assert not refused & {job.sentence(pair["unit"]) for pair in anew if "audit_pool" in pair}


def test_a_state_that_segments_share_never_makes_a_persons_text_a_draft(tmp_path):
    """The second segment of a finished unit is empty, so the unit is opened again."""
    sources = f"<seg-source>{marks(a='Good day.', b='Come in.')}</seg-source>"
    job = version_1(trans_unit("", marks(a="Guten Tag.", b=""), more=sources))
    (tmp_path / "job").write_bytes(job.replace(b"<target>", b'<target state="final">'))
    rows = [{"id": "u:b", "source": "Come in.", "mt": "Herein."}]
    assert b"needs-review" in output("mt-export xliff --into job | tee opened", rows, tmp_path)
    rows = [{"id": "u:a", "source": "Good day.", "mt": "Hallo.", "route": "accept"}]
    assert b">Guten Tag.<" in output("mt-export xliff --into opened", rows, tmp_path)


def test_a_correction_of_tags_or_spaces_is_not_overwritten(tmp_path):
    job = version_1(trans_unit("The front door.", "Die Haus Tür."))
    job = job.replace(b"<target>", b'<target state="new" state-qualifier="mt-suggestion">')
    (tmp_path / "job").write_bytes(job)
    (pair,) = records("mt-import xliff --unedited job", cwd=tmp_path)
    pair |= {"predicted_score": 1, "route": "edit"}
    script = "mt-export xliff --into job | sed 's/Haus T/HausT/' > edited"
    output(script, [pair], tmp_path)
    written = output("mt-export xliff --into edited", [pair | {"route": "accept"}], tmp_path)
    assert written == (tmp_path / "edited").read_bytes()


PLURAL = 'msgid "%d house"\nmsgid_plural "%d houses"\nmsgstr[0] "%d Haus"\nmsgstr[1] "%d Häuser"\n'


def statuses_in(catalogue, folder):
    return list(map(review_of, records(f"{catalogue} | mt-import po --unedited", cwd=folder)))


def accepted_catalogue(folder):
    (folder / "job.po").write_text(f'#, fuzzy\nmsgctxt "a"\n{PLURAL}')
    pairs = [
        x | {"route": "accept", "audit_result": {}}
        for x in records("mt-import po job.po", cwd=folder)
    ]
    output("mt-export po --target-lang de --into job.po > routed.po", pairs, folder)
    return pairs


def test_a_flag_that_plural_forms_share_is_no_rejection(tmp_path):
    _, plural = accepted_catalogue(tmp_path)
    output("mt-export po --into routed.po > again.po", [plural | {"route": "edit"}], tmp_path)
    assert statuses_in("cat again.po", tmp_path) == ["accepted", "unreviewed"]


@pytest.mark.skipif(not shutil.which("msgmerge"), reason="needs gettext")
def test_gettexts_tools_neither_approve_nor_reject(tmp_path):
    accepted_catalogue(tmp_path)
    empty = re.sub(r'(msgstr\S+) ".*"', r'\1 ""', PLURAL)
    (tmp_path / "new.pot").write_text(f'msgctxt "a"\n{empty}\nmsgctxt "b"\n{empty}')
    merged = statuses_in("msgmerge -q routed.po new.pot | msgcat -", tmp_path)
    assert merged == ["accepted", "accepted", "unreviewed", "unreviewed"]
    script = "sed s/Häuser/Bauten/ routed.po | msgcat routed.po - | mt-import po --mt job.po"
    assert "msgcat left several translations" in failure(script, cwd=tmp_path)


def test_the_catalogue_of_another_job_is_refused(tmp_path):
    (tmp_path / "other.po").write_text(PLURAL)
    said = failure(f"mt-import po --mt other.po {CASE_FILES}/review/job.po", cwd=tmp_path)
    assert "other.po has none of the messages" in said


@pytest.mark.corpora
def test_routing_a_vendors_own_file_approves_nothing_and_can_be_repeated(tmp_path):
    importer, accepted = XliffImport("keep", unedited=True), 0

    def pairs_in(path):
        return [pair for *_, pair in importer.read(Source.of(str(path)), "job")]

    def export(pairs, into):
        job = XliffJob(Source.of(str(into)), False, "fr", print)
        Deliveries(into=str(into)).export(InMemory(pairs), Rows(), job)
        return job.as_bytes()

    paths = [path for path in real_files("formats").glob("*/*") if path.suffix != ".xml"]
    for path in sorted(paths):
        job, routed = tmp_path / "job", tmp_path / "routed"
        job.write_bytes(
            re.sub(rb'm:confirmed="1"', b'm:confirmed="0"', path.read_bytes(), count=60)
        )
        before = {pair["id"]: pair for pair in pairs_in(job)}
        routes = zip(before.values(), cycle(["accept", "edit", "retranslate"]))
        pairs = [x if review_of(x) == "approved" else x | {"route": route} for x, route in routes]
        routed.write_bytes(export(pairs, job))
        assert export(pairs, routed) == routed.read_bytes(), path
        after = {pair["id"]: review_of(pair) for pair in pairs_in(routed)}
        accepted += [*after.values()].count("accepted")
        for status in ("approved", "rejected"):
            expected = {name for name, pair in before.items() if review_of(pair) == status}
            assert {name for name in after if after[name] == status} == expected, path
        edited = XliffImport("keep").read(Source.of(str(routed)), "job", Source.of(str(job)))
        assert not [pair for *_, pair in edited if "post_edit" in pair], path
    assert accepted > 30
