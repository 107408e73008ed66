"""Each kind of fault, beside the right answers that resemble it. The texts are model-written."""

import pytest

import corank_tools as ct
from corank_tools.checks.faults import check_texts
from support import CASE_FILES, read, sparse


def faults(languages, source, *texts):
    """Of the first text. The rest are the other candidates."""
    source_lang, target_lang = (code or None for code in languages.split(">"))
    record = {"source": source, "source_lang": source_lang, "target_lang": target_lang}
    return check_texts(record, list(texts)).faults.get(0, [])


FILES = "{n, plural, one {# file} other {# files}} in {dir}"
LONG = "The committee adopted the proposal after a long debate, although several members objected."

RIGHT = [
    # apologies and refusals that translate something
    (
        "es>en",
        "Lo siento, no puedo ayudarte con eso.",
        "I'm sorry, but I can't help you with that.",
    ),
    ("fi>en", "Valitettavasti en voi auttaa siinä.", "Unfortunately, I can't help with that."),
    ("de>en", "Das kann ich nicht übersetzen.", "I can't translate that."),
    ("de>en", "Als KI habe ich keine Meinung.", "As an AI, I have no opinion."),
    ("fr>en", "Il m'est impossible d'accéder à votre demande.", "I cannot fulfil your request."),
    (
        "ja>en",
        "楽しみです！",
        "I can't wait!",
        "I look forward to it.",
        "I am looking forward to it.",
    ),
    ("tr>en", "Bilmiyorum.", "I don't know.", "The cat is asleep.", "The cat is sleeping."),
    ("en>de", "Failed to reach the help desk.", "Ich kann den Helpdesk nicht erreichen."),
    ("en>ja", "Your request was rejected.", "リクエストを処理できません。"),
    ("en>ko", "The request failed.", "요청을 처리할 수 없습니다."),
    ("en>ja", "Unable to process the request.", "リクエストを処理できません。"),
    ("en>de", "She sang “I Can't Get No Satisfaction”.", "Sie sang „I Can't Get No Satisfaction“."),
    ("ko>de", "그는 그 노래를 밤새 불렀다.", "Er sang die ganze Nacht „I Can't Stop Loving You“."),
    # headings and notes that the source has
    ("de>en", "Übersetzung: Anna Berg", "Translation: Anna Berg"),
    ("de>en", "Aus dem Russischen von Anna Berg", "Translation: Anna Berg"),
    ("en>ru", "Transfer failed, please try again", "Перевод отклонён: повторите попытку ещё раз"),
    ("en>de", "In German, it is called Heimat.", "Deutsch: Man nennt es Heimat."),
    ("de>en", "Ergebnis – drei Tote und zwei Verletzte", "Result: three dead and two injured"),
    ("fr>en", "Bien sûr, voici la liste des invités.", "Sure, here is the list: the guests."),
    ("de>en", "Tür zu.\nBeachten Sie, dass sie klemmt.", "Close the door.\nNote: it sticks."),
    ("en>de", "Use ```code``` here.", "Verwende hier ```code```."),
    ("en>de", "<s>Old price</s>", "<s>Alter Preis</s>"),
    # fields
    ("en>de", "%-20s %5d files", "%-25s %6d Dateien"),
    ("en>fa", "%d files", "%Id پرونده"),
    ("en>tr", "%d%% done", "%%%d bitti"),
    ("en>tr", "%1 is 50% done", "%1 %50 bitti"),
    (">en", "Enflasyon %1 oldu.", "Inflation was 1%."),
    ("en>ja", "%b %d, %Y", "%Y年%m月%d日"),
    ("en>de", "%(n)d of %(all)d", "%(n)d von %(all)d (alle %(all)d)"),
    ("en>de", "{} of {}", "von {1} sind es {0}"),
    ("fr>en", "Cela coûte 20 $US.", "It costs US$20."),
    ("en>de", "See https://a.org/x%20d%20e now", "Siehe jetzt https://a.org/x%20d%20e"),
    ("en>de", "Press <Enter> now", "Drücken Sie jetzt <Eingabe>"),
    (
        "en>de",
        '<a href="/a" title="Help">Go</a> <b>on</b>',
        '<b>Los</b> <a title="Hilfe" href="/a">da</a>',
    ),
    ("en>de", "Well <laugh/> maybe not.", "Nun <lachen/> vielleicht nicht."),
    ("en>de", "See https://gnu.org/gpl.html", "Siehe https://gnu.org/gpl.de.html"),
    ("en>de", "The shop opens at nine.\n", "Der Laden öffnet um neun."),
    # plural forms
    (
        "en>ru",
        FILES,
        "{n, plural, one {# файл} few {# файла} many {# файлов} other {# файла}} в {dir}",
    ),
    ("en>ja", FILES, "{dir} に {n} 個のファイル"),
    ("en>fr", "{n, plural, other {# files}} of {a}", "{n, plural, other {# fichiers}} d’{a}"),
    ("en>ja", "One file was deleted.|{n} files were deleted.", "{n} 件を削除しました。"),
    (
        "en>de",
        "{0} No files|{1} One file|[2,*] :n files",
        "{0} Keine|{1} Eine Datei|[2,*] :n Dateien",
    ),
    ("en>pl", "%d day left|%d days left", "Został jeden dzień|Zostały %d dni|Zostało %d dni"),
    # numbers
    ("en>de", "It costs 1,500.50 euros.", "Es kostet 1.500,50 Euro."),
    ("en>fr", "We sold 12,000 in 2019.", "Nous en avons vendu 12 000 en 2019."),
    ("en>zh", "1.5 million people came.", "来了150万人。"),
    ("hi>en", "जनसंख्या १ करोड़ ३८ लाख है।", "The population is 13.8 million."),
    ("en>de", "Come at 3:30 pm.", "Komm um 15.30 Uhr."),
    ("en>fr", "Come at 9 pm.", "Viens à 21h00."),
    ("en>de", "It is 20 miles away.", "Es ist 32 km entfernt."),
    ("en>de", "It was 86°F outside.", "Draußen waren es 30 °C."),
    ("en>de", "He lived in the 1960s.", "Er lebte in den 60er-Jahren."),
    ("sv>en", "Det byggdes på 1800-talet.", "It was built in the 19th century."),
    ("en>th", "It opened in 2020.", "เปิดในปี พ.ศ. 2563"),
    ("en>de", "Twelve of the 3 groups left.", "12 der drei Gruppen gingen."),
    ("en>ja", "In March, 2 people left.", "3月に二人が去った。"),
    ("en>zh", "Get 20% off today.", "今天享受8折优惠。"),
    ("en>de", "It grew by 5.25 percent.", "Es wuchs um rund 5,3 Prozent."),
    ("en>de", "Due on 03/12/2021.", "Fällig am 12.3.21."),
    # lengths, scripts, copies and encodings
    ("en>zh", LONG, "尽管数人反对，委员会久议后仍通过该案。"),
    ("ja>en", "どうもありがとうございました。", "Thanks."),
    ("en>de", "Thank you very much indeed!", "Danke!"),
    ("fr>en", "Qu'est-ce que c'est que ça ?", "What's that?"),
    ("en>de", "(C)", "©"),
    ("en>zh", "The network is down.", "網路連線已經中斷。"),
    ("en>sr", "The government adopted the law.", "Влада је усвојила закон."),
    ("en>uz", "The file could not be opened.", "Файлни очиб бўлмади."),
    ("en>hr", "The government adopted the law yesterday.", "Vlada je jučer usvojila novi zakon."),
    ("en>ja", "sudo apt-get install build-essential", "sudo apt-get install build-essential"),
    (
        "en>de",
        "Logitech Ultra Cordless Media Desktop Pro",
        "Logitech Ultra Cordless Media Desktop Pro",
    ),
    ("en>fr", "KEY: “café”", "CLÉ\xa0: «\xa0café\xa0»"),
    ("en>pt", "SISTER AND BROTHER", "IRMÃ E IRMÃO"),
    ("en>de", "He said “it is big”.", "Er sagte: „Es ist groß“…"),
    ("en>de", "You may see Ã© there.", "Dort steht vielleicht Ã©."),
]

WRONG = {
    "chatter": [
        ("de>en", "Er beendete den Prozess sofort.", "I'm sorry, but I can't help with that."),
        ("ur>en", "فرانس کی تجویز کی حمایت", "I'm sorry, but I cannot translate this text."),
        ("ur>en", "فرانس کی تجویز کی حمایت", "I'm sorry, but I can't assist with that request."),
        ("de>en", "Er hat ihn nicht getötet.", "As an AI language model, I must decline."),
        (
            "de>en",
            "Guten Morgen, liebe Leute!",
            "Please provide the text you want me to translate.",
        ),
        ("en>de", "He killed the process.", "Es tut mir leid, dabei kann ich nicht helfen."),
        ("en>zh", "He killed the process.", "抱歉，我无法协助处理该请求。"),
        (
            "en>ja",
            "He killed the process.",
            "申し訳ありませんが、そのリクエストにはお応えできません。",
        ),
        ("en>de", "He did not kill it.", "I cannot do that."),
        ("en>de", "A cat.", "<think>The user wants German, so"),
    ],
    "placeholders": [
        ("en>de", "%s of %d", "%2$s von %1$d"),
        ("en>de", "%(name)s left", "%(Name)s ging"),
        ("en>de", "%.2f MB left", "MB übrig"),
        ("en>de", "Hello %user_name%!", "Hallo %Benutzername%!"),
        ("en>de", "<b><i>Stop</i></b> now", "<b><i>Halt</b></i> jetzt"),
        ("en>de", "Read <0>the terms</0>", "Lies die Bedingungen"),
        ("en>de", "%s: not found\n", "%s: nicht gefunden"),
        ("en>de", FILES, "{n, plural, one {# Datei} andere {# Dateien}} in {dir}"),
        ("en>de", FILES, "{n, plural, one {# Datei} other {# Dateien} in {dir}"),
        ("en>de", FILES, "{n, plural, eine {# Datei} other {# Dateien}} in {dir}"),
        (
            "en>de",
            "{g, select, male {He} other {They}} left",
            "{g, select, Mann {Er} other {Sie}} ging",
        ),
        ("en>de", "{n} file|{n} files", "Datei|Dateien"),
        ("en>de", "Mail help@a.org now.", "Schreibe an hilfe@a.org.", "Schreibe an help@a.org."),
    ],
    "numbers": [
        ("en>de", "Take 15 mg twice a day.", "Nehmen Sie zweimal täglich 50 mg ein."),
        ("en>de", "Take 15 mg twice a day.", "Nehmen Sie zweimal täglich 150 mg ein."),
        ("en>de", "Take 1.5 mg twice a day.", "Nehmen Sie zweimal täglich 15 mg ein."),
        ("en>de", "Take 2 tablets a day.", "Nehmen Sie täglich 14 Tabletten."),
        ("hi>en", "यह १८५७ में हुआ था।", "It happened in 1847."),
        ("en>de", "From 1990 to 1995.", "Von 1980 bis 1985.", "Von 1990 bis 1995."),
    ],
    "too-short": [
        ("en>de", LONG, "Der Ausschuss nahm den Vorschlag"),
        ("en>de", LONG, "Angenommen."),
        ("en>zh", LONG, "委员会经过长"),
        ("en>ja", LONG, "コミッティーはとてもながいディスカッションのあとで"),
        (
            "am>en",
            "ኮሚቴው ከረጅም ውይይት በኋላ ሃሳቡን በሙሉ ድምጽ ተቀብሎ ለምክር ቤቱ እንዲቀርብ ወስኗል።",
            "After a long talk, all of us in the room set it",
        ),
        ("en>de", f"{LONG} Nobody was surprised by that.", "Niemand war davon überrascht."),
    ],
    "garbled": [
        ("en>fr", "A coffee, please.", "Un cafÃ©, s'il vous plaÃ®t."),
        ("en>es", "Yes, of course.", "SÃ\xad, claro."),
        ("fr>en", "C'est ici.", "Itâ€™s here."),
        ("en>ru", "Good morning.", "Доброе утро.".encode().decode("cp1251")),
        ("en>zh", "Good morning.", "早上好。".encode().decode("latin-1")),
        ("en>fr", "A coffee, please.", "Un caf\ufffd, merci."),
    ],
    "wrong-language": [
        ("en>zh-TW", "The network is down.", "网络连接已经断开。"),
        ("en>zho_Hans", "The network is down.", "網路連線已經中斷。"),
        ("en>sr-Cyrl", "The government adopted the law.", "Vlada je juče usvojila novi zakon."),
        ("de>sr", "Die Regierung nahm das Gesetz an.", "The government has adopted the new law."),
    ],
    "copies-source": [
        ("en>de", "Open file", "Open file", "Datei öffnen"),
        ("en>de", "the file could not be opened", "the file could not be opened"),
        ("en>ru", "invalid argument", "invalid argument", "неверный аргумент"),
        ("de>en", "guten morgen liebe leute", "guten morgen liebe leute"),
        ("es>pt", "El perro de mi hermano es muy viejo.", "El perro de mi hermano es muy viejo."),
    ],
}


@pytest.mark.parametrize("case", RIGHT, ids=lambda case: case[1][:30])
def test_a_right_answer_has_no_fault(case):
    assert faults(*case) == []


@pytest.mark.parametrize(
    ("fault", "case"),
    [(fault, case) for fault, cases in WRONG.items() for case in cases],
    ids=lambda value: value if type(value) is str else value[2][:30],
)
def test_junk_has_its_fault(fault, case):
    assert fault in faults(*case)


def test_a_lone_pair_may_have_changed_several_numbers():
    assert faults("en>de", "From 1990 to 1995.", "Von 1980 bis 1985.") == ["numbers"]


def test_where_all_are_short_it_is_the_source_that_is_wordy():
    assert faults("en>de", LONG, "Angenommen.", "Beschlossen.") == []


@pytest.mark.parametrize(
    ("source", "text", "numbers", "found"),
    [
        ("%d file in %s", "Eine Datei in %s", [1], {}),
        ("{count} files", "Zwei Dateien", [2], {}),
        ("%d file in %s", "Eine Datei", [1], {0: ["placeholders"]}),
        ("%d file", "%s Datei", [1], {0: ["placeholders"]}),
        ("%d file", "Eine Datei", [1, 21, 31, 41, 51], {0: ["placeholders"]}),
    ],
)
def test_a_plural_form_for_few_numbers_may_spell_its_own_out(source, text, numbers, found):
    assert check_texts({"source": source, "plural": {"numbers": numbers}}, [text]).faults == found


def test_a_field_may_be_spelt_another_way():
    assert faults("en>de", "Run $SHELL now.", "Jetzt ${SHELL} ausführen.") == []
    assert faults("en>de", "%s is in <a id='%s'>", "In <a id='%2$s'> steht %1$s") == []


LOOK_ALIKES = (
    "garbled-both-sides bad-source less-common-language changed-numbers converted-numbers "
    "entities decoder-marks zawgyi fluent"
)


@pytest.mark.parametrize("name", LOOK_ALIKES.split())
def test_junk_is_faulted_and_its_look_alikes_are_not(name):
    given = read(CASE_FILES / f"cleaning/{name}.jsonl")
    is_junk = {record["id"]: record["id"].startswith(("missed", "bad")) for record in given}
    assert {record["id"]: "faults" in record for record in sparse(ct.check(given))} == is_junk
    for before, after in zip(given, sparse(ct.check(given, repair=True))):
        if not is_junk[before["id"]]:
            assert after["mt"] == before["mt"]
        elif "faults" not in after:
            assert after["mt"] == before.get("right", before["mt"])
