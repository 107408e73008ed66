"""A language's own marks. The sentences are model-written."""

import pytest

from corank_tools.selection.consensus.typography import better_punctuated
from support import CASE_FILES, choices, records, segment

SOURCE = 'She said: "Come in."'


@pytest.mark.parametrize(
    ("language", "own", "other"),
    [
        ("de", "Sie sagte: „Komm.“", 'Sie sagte: „Komm."'),
        ("de", "Sie sagte: „Komm.“", 'Sie sagte: "Komm."'),
        ("de", "Sie sagte: „Komm.“", "Sie sagte: “Komm.”"),
        ("de", "Sie sagte: „Komm.“", "Sie sagte: „Komm.”"),
        ("de", "Sie sagte: „Komm.“", "Sie sagte: „Komm."),
        ("de", "Sie sagte: „Komm.“", "Sie sagte: « Komm. »"),
        ("de", "„Komm“, sagte sie.", '"Komm," sagte sie.'),
        ("de", "Ja, gut.", "Ja，gut。"),
        ("fr", "Elle a dit : « Entrez. »", 'Elle a dit: "Entrez."'),
        ("fr", "Le mot «\u202foui\u202f» suffit.", "Le mot “oui” suffit."),
        ("fr", "Le mot «\xa0oui\xa0» suffit.", "Le mot «oui» suffit."),
        ("pl", "Słowo „tak”.", "Słowo „tak“."),
        ("ru", "Слово «да».", 'Слово "да".'),
        ("sv", "Ordet ”ja”.", "Ordet “ja”."),
        ("es", "¿Vienes?", "Vienes?"),
        ("en", "The word “yes”.", "The word „yes“."),
        ("en", 'The word "yes".', 'The word “yes".'),
        ("ja", "彼女は「どうぞ」と言った。", '彼女は "どうぞ" と言った。'),
        ("ja", "はい、元気です。", "はい, 元気です."),
        ("zh", "她说：“请进。”", '她说: "请进."'),
        ("zh-Hant", "她說：「請進。」", "她說：“請進。”"),
        ("ar", "نعم، هل أنت بخير؟", "نعم, هل أنت بخير?"),
        (None, "Sie sagte: „Komm.“", 'Sie sagte: „Komm."'),
    ],
)
def test_own_marks_are_better(language, own, other):
    assert better_punctuated([other, own, other], SOURCE, language) == {0: [1], 2: [1]}


@pytest.mark.parametrize(
    ("language", "source", "first", "second"),
    [
        ("en", SOURCE, 'The word "yes".', "The word “yes”."),
        ("de", SOURCE, "Das Wort »ja«.", "Das Wort „ja“."),
        ("de-CH", SOURCE, "Das Wort «ja».", "Das Wort „ja“."),
        ("es", SOURCE, "La palabra «sí».", "La palabra “sí”."),
        ("pt", SOURCE, "A palavra «sim».", "A palavra “sim”."),
        ("da", SOURCE, "Ordet »ja«.", "Ordet “ja”."),
        ("nl", SOURCE, "Het woord “ja”.", 'Het woord "ja".'),
        ("he", SOURCE, 'צה"ל אמר "כן".', 'צה"ל אמר ”כן”.'),
        ("ja", "Name:", "名前:", "名前："),
        ("zh", "Open a.txt", "打开文件.txt", "打开文件。txt"),
        ("ko", SOURCE, "네, 좋아요.", "네 , 좋아요."),
        (None, SOURCE, 'Das Wort "ja".', "Das Wort „ja“."),
        ("liv", SOURCE, "Sõnā „jā“.", "Sõnā “jā”."),
        ("de", SOURCE, 'Das Wort "ja".', "Das Wort ja."),
        ("de", SOURCE, 'Das Wort "ja".', "Das Wort „nein“."),
        ("de", 'She said: "Come in.', "Sie sagte: „Komm.", "Sie sagte: „Komm.“"),
        ("de", 'Call print("yes").', 'Rufe print("yes") auf.', "Rufe print(„yes“) auf."),
        ("de", 'Set mode="on".', 'Setze mode="on".', "Setze mode=„on“."),
        ("de", 'A 5" screen', 'Ein 5" Schirm', "Ein 5“ Schirm"),
    ],
)
def test_weak_evidence_demotes_nothing(language, source, first, second):
    assert better_punctuated([first, second], source, language) == {}


def test_own_marks_beat_a_majority_and_the_judge_but_other_words_do_not():
    straight, own = 'Sie sagte: "Komm herein."', "Sie sagte: „Komm herein.“"
    judged = [{"text": t, "signals": {"judge": x}} for t, x in ((straight, 95), (own, 60))]
    pools = ([straight] * 4 + [own], judged, [straight] * 4 + ["Sie rief: „Tritt ein.“"])
    given = [segment(*pool, source=SOURCE, target_lang="de") for pool in pools]
    done = records("consensus --explain", given)
    assert choices(done) == [4, 1, 0]
    assert done[0]["candidates"][0]["because"]["typography"] < 0
    assert choices(records("consensus --plain", given[:1])) == [0]


def test_the_winner_borrows_its_languages_marks():
    rows = records("consensus straight-quotes.jsonl | mt-export jsonl", cwd=CASE_FILES / "cleaning")
    assert [row["target"] for row in rows] == [
        "„Die Suppe ist kalt“, sagte der Gast.",
        "Klicken Sie auf „Senden“, um die Bestellung abzuschließen.",
        'Auf dem Schild am Tor steht "Zutritt verboten".',
        'Führen Sie am Ende print("done") aus.',
    ]
