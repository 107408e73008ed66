"""Models saved by a release must open, and give the same results, in every later one.

The files in models_v*/ were learnt from the sample, or from made-up words. Never regenerate them.
"""

import pytest

from corank_tools import sample
from corank_tools.core.records import field
from support import CASE_FILES, ROOT, failure, jsonl, read, records, segment


@pytest.mark.parametrize(
    ("feed", "command", "path", "expected"),
    [
        (f"cat {sample.CROWD}", "consensus", "selected.score", (0.847262, 0.874098)),
        (f"binqe-features {sample.EDITS}", "binqe-label", "label_score", (0.821326, 0.821326)),
        (f"cat {sample.EDITS}", "binqe-predict", "predicted_score", (-1.378822, -0.276564)),
    ],
    ids=["consensus", "binqe-label", "binqe-predict"],
)
@pytest.mark.parametrize("version", [1, 2])
def test_a_released_version(feed, command, path, expected, version):
    model = ROOT / f"tests/models_v{version}/{command}.json"
    first = records(f"{feed} | {command} --model {model}")[0]
    assert field(first, path) == pytest.approx(expected[version - 1], abs=1e-5)


def objects_in(value):
    """The parts of a model that have named fields, as against tables of words or workers."""
    yield value
    for key in ("model", "workers", "corrections", "classifier", "tables", "source"):
        if isinstance(value.get(key), dict):
            yield from objects_in(value[key])


@pytest.mark.parametrize("command", ["consensus", "binqe-label", "binqe-predict"])
def test_an_unknown_field_or_version_is_refused(command, tmp_path):
    (model,) = read(ROOT / f"tests/models_v1/{command}.json")

    def message():
        (tmp_path / "m").write_bytes(jsonl([model]))
        return failure(f"{command} --model m", cwd=tmp_path)

    for part in list(objects_in(model)):
        part["later"] = 1
        assert "unknown field `later`" in message()
        del part["later"]
    model["version"] = 99
    assert "version 99 is unknown" in message()


def test_no_weight_is_ignored(tmp_path):
    def save(weights):
        model = {"format": "corank-tools/consensus", "version": 1, "model": {"weights": weights}}
        (tmp_path / "m").write_bytes(jsonl([model]))

    save({"length": 1})
    assert records("consensus --model m", [segment("a", "a b")], tmp_path)[0]["selected"]["index"]
    save({"charm": 1})
    assert "'charm', a signal that this release lacks" in failure(
        "consensus --model m", cwd=tmp_path
    )


def test_a_router_of_version_3():
    model, job = ROOT / "tests/models_v3/binqe-predict.json", "localisation/router-next.jsonl"
    last = records(f"binqe-predict --no-audit --model {model} {CASE_FILES / job}")[-1]
    assert (last["predicted_score"], last["route"]) == (0.453169, "accept")


def test_relatedness_of_version_1():
    source = "tlfjr wtsid wxbxa zzvpp alrax yshsq rtrab gtxlr"
    texts = "декдб кидии жкедг дгдкж кзааг жгежв жкижз гидек", "казиг жгкдг биаед гкждз аиеаз зизге"
    given = [{"source": source, "mt": text} for text in texts]
    right, wrong = records(f"mt-check --model {ROOT}/tests/models_v1/mt-check.json.xz", given)
    assert right["relatedness"] == 7.635
    assert not {"pair_score", "faults"} & {*right}
    assert wrong["faults"] == ["unrelated"]


def test_pair_scores_of_version_2():
    given = [
        {
            "source": "alrax qxcvn dfpad tbqam qxhjl pyznc wkwcb gduct",
            "mt": "казиг жгкдг биаед гкждз аиеаз зизге бзеба иаеаи",
        },
        {
            "source": "tvqbh pmgbi sdzbi hjiju ypoak pqatv krifs vjgiv",
            "mt": "вдзек зкбиа жгавв биеге дкдае аждвд аиеаб кказе",
        },
    ]
    checked = records(f"mt-check --model {ROOT}/tests/models_v2/mt-check.json.xz", given)
    assert [(pair["pair_score"], pair.get("faults")) for pair in checked] == [
        (0.0153, ["unrelated"]),
        (0.9819, None),
    ]
