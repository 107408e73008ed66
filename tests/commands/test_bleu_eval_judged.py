import pytest

from support import failure, records, segment


def judged(*scores, **fields):
    return segment(*({"text": "x " * i + "y", "human": x} for i, x in enumerate(scores)), **fields)


def test_gain_is_the_share_of_what_could_be_gained():
    corpus = [judged(3, 0, 0), judged(1, 5), judged(2, 2), judged(None, 1, 9)]
    (row,) = records("pick-baseline first | bleu-eval -q --judged human", corpus)
    # The last winner is unjudged. The rest lead by 2, -2 and 0, of a possible 2, 2 and 0.
    assert (row["judged"], row["gain"]) == (2, 0)
    (row,) = records("pick-baseline longest | bleu-eval --judged human", corpus)
    assert row["gain"] == pytest.approx(100 * (-1 + 2 + 0 + 4) / (2 + 2 + 0 + 4))
    assert "has the field votes" in failure("consensus | bleu-eval --judged votes", corpus)


def test_gain_has_an_interval_and_a_paired_test(tmp_path):
    corpus = [judged(int(i % 5 == 0), 0.5, id=i) for i in range(100)]
    first, longest, same = records(
        "cat > c; for m in first:a longest:b first:c;"
        " do pick-baseline ${m%:*} --name ${m#*:} c; done"
        " | bleu-eval --judged human --baseline a",
        corpus,
        tmp_path,
    )
    assert (first["gain"], longest["gain"]) == pytest.approx((-60, 60))
    # Each segment gains 100 or loses it, so the standard error is 200 * sqrt(0.2 * 0.8 / 100).
    assert first["gain_ci"] == pytest.approx(1.96 * 8, rel=0.15)
    assert longest["gain_p_value"] < 0.01
    assert same["gain_p_value"] == 1


def test_a_row_for_each_group_with_its_means():
    pairs = [
        {"mt": "a b", "post_edit": edit, "editor": editor, "label": label}
        for edit, editor, label in (("a b", "A", 1), ("a c", "B", 1), ("c d", "A", -1))
    ]
    rows = records("bleu-eval --ref post_edit --metrics ter --by editor --mean label", pairs)
    assert [
        (r["group"], r["segments"], r["ter"], r["mean_label"], r["share_useful"]) for r in rows
    ] == [
        ("A", 2, 50, 0, 0.5),
        ("B", 1, 50, 1, 1),
    ]
