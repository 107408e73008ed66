"""Finding a term in a source, and in a translation. The sentences are model-written."""

import pytest

import corank_tools as ct
from corank_tools.checks.terms.matching import TermIndex, TermSearch
from support import CASE_FILES, read


def rows(table):
    """Each line has a language, a term, texts that have it, and after " ! " texts that do not."""
    for line in table.strip().splitlines():
        language, term, texts = line.split(" | ")
        for has_it, own in zip((True, False), texts.split(" ! ")):
            for text in own.split("; "):
                yield None if language == "-" else language, term, text, has_it


BOTH = """
en | art | Modern Art.; the arts; art's sake ! start; artist; party
en | account | Accounts; the account’s owner ! accountant; accountable
en | policy | policies ! police
en | universe | universes ! university
en | operation | operations ! operator; operate
en | car | cars ! care; cared; card; caring
en | save | saved; saving; saves ! savings bank
en | log | logged; logging; logs ! login; catalog
en | new | new ! news
en | analysis | analyses ! analyst
en | status | statuses ! statue
en | ID | two IDs ! idea
en | e-mail address | E-Mail addresses; e mail address ! e-mail. Address; address
en | C++ | in C++. ! in C.
en | Acme | Acme™ tools; Ａｃｍｅ ! Acne
de | Konto | des Kontos; zwei Konten ! Kontakt; Kontrolle; Kontor
de | Vertrag | Verträge; den Verträgen ! Vertrauen
de | Seite | Seiten ! seit gestern
de | Art | Arten ! Start; Artikel; Karte; Partei; Gegenwart
de | Ort | Orte ! Export; Antwort; sofort; Ordner; Wort
de | Straße | STRASSE; Straßen ! Strafe
de | erstellen | erstellt; erstelle ! erste
de | freigeben | freigegeben; freizugeben ! frei
de | personenbezogene Daten | personenbezogenen Daten ! Daten
de | offener Posten | die offenen Posten; offene Posten ! offizielle Posten
de | neues Konto | mit dem neuen Konto; neue Konten ! neutrales Konto
de | Nutzer | den Nutzern ! der Nutzen
de | Zeitraum | Zeiträume ! Zeitrahmen
de | Zentrum | Zentren ! Zentner
nl | boom | bomen ! bom
sv | konto | kontot; konton ! kontakt
fr | compte utilisateur | les comptes utilisateurs ! le compte
fr | utilisateur | l'utilisateur; l’utilisateur ! utile
fr | cheval | chevaux ! cheveux
es | configuración | configuraciones ! confianza
pt | botão | botões ! bola
it | banca | banche ! banda
ru | учётная запись | учетной записи; Учётные записи ! запись
ru | ошибка | ошибок; ошибками ! шибко
ru | код | кода; кодом ! когда; штрихкодирование
uk | рахунок | рахунку; рахунками ! рахувати
pl | konto | na koncie; kontem ! kontakt; koniec
cs | účet | účtu; účtem ! učitel
el | λογαριασμός | του λογαριασμού; ΛΟΓΑΡΙΑΣΜΟΣ ! λόγος
fi | asiakas | asiakkaan; asiakkaille ! asia
fi | sopimus | sopimuksen ! sopiva
hu | fiók | fiókját; fiókban ! fiú
tr | kitap | kitabı; kitaplarımızdan ! kimlik
tr | işlem | İşlemler; İŞLEM ! iş
hi | खाता | खाते; खातों ! खाना
ar | حساب | الحساب; بحسابك; والحسابات; حِسَاب ! حاسوب; حسب
ar | كلمة المرور | بكلمة المرور; كلمات المرور ! كلمة
he | חשבון | בחשבון; החשבונות; לחשבונך ! מחשב
fa | کتاب | کتاب‌ها; كتابها ! کباب
ko | 계정 | 계정을; 계정에서는 ! 계산
ko | 저장하다 | 저장합니다 ! 저녁
zh | 账户 | 请登录您的账户。 ! 用户的账单
zh | API | 调用API接口 ! 调用RAPID接口
ja | 保存する | ファイルを保存しました ! 保護する
ja | サーバー | サーバに接続; ｻｰﾊﾞｰ ! サービス
ja | 読み込む | 設定を読み込みます ! 本を読みます
th | บัญชี | เปิดบัญชีผู้ใช้ของคุณ ! เปิดบัตร
"""
IN_TRANSLATIONS = """
de | Konto | Benutzerkonto; Benutzerkonten; Kontostand; E-Mail-Konto ! Skonto
de | Art | Dokumentart; Zahlungsarten ! Standard
de | Speicher | Rechen- und Speicherressourcen; Arbeitsspeichers ! Speiche
de | Vertrag | Mietverträge; Vertragsende ! vertraut
de | aktivieren | aktiviert ! deaktivieren
de | Audit-Protokoll | Auditprotokolle; Audit Protokoll ! Protokoll
de | Auditprotokoll | des Audit-Protokolls ! Audit
de | auswählen | Wählen Sie eine Datei aus.; ausgewählte ! Wählen Sie aus der Liste
nl | rekening | bankrekeningnummer ! tekening
sv | konto | användarkontot ! kontroll
fi | tili | käyttäjätilille; tilin ! tila
ko | 계정 | 사용자계정을 ! 계단
- | Konto | Kontos; Benutzerkonto ! Kontakt
- | Art | Art ! Start; Artikel
"""
IN_SOURCES = """
en | IT | the IT team ! It is; is it
de | Konto | das Konto ! Benutzerkonto
ja | ログ | ログを見る ! プログラムを見る; カタログ
zh | 和服 | 她穿着和服 ! 产品和服务
zh | 数据 | 打开数据库 ! 次数根据
th | ตา | ตาของเขา ! ตารางข้อมูล
"""


@pytest.mark.parametrize(("language", "term", "text", "has_it"), [*rows(BOTH), *rows(IN_SOURCES)])
def test_in_a_source(language, term, text, has_it):
    assert TermIndex([term], language).find(text) == ([[term]] if has_it else [])


TRANSLATIONS = [*rows(BOTH), *rows(IN_TRANSLATIONS)]
SEGMENTS = read(CASE_FILES / "localisation/inflected-terms.jsonl")
LANGUAGES = [*(row[0] for row in TRANSLATIONS), *(each["target_lang"] for each in SEGMENTS)]


@pytest.mark.parametrize("language", list(dict.fromkeys(LANGUAGES)))
def test_in_a_translation(language):
    """One test has all of a language's cases, so that its dictionary is loaded once."""
    for _, term, text, has_it in (row for row in TRANSLATIONS if row[0] == language):
        assert TermSearch(["", text], language).using(term) == ({1} if has_it else set()), text
    for record in ct.select_all([each for each in SEGMENTS if each["target_lang"] == language]):
        lacking = ["missing_terms" in candidate for candidate in record["candidates"]]
        assert lacking == [False, False, True], record["id"]


def test_the_longest_term_is_found_first():
    index = TermIndex(["account", "account manager", "manager", "key account manager role"], "en")
    assert index.find("Key account managers have an account.") == [["account manager"], ["account"]]
    assert TermIndex(["账户", "账户经理"], "zh").find("联系账户经理") == [["账户经理"]]


def test_a_listed_word_is_not_taken_for_a_form_of_another():
    assert TermIndex(["account", "accounting"], "en").find("Accounting") == [["accounting"]]


def test_capitals_tell_a_name_from_a_word():
    index = TermIndex(["Apple", "apple"], "en", names={"Apple"})
    assert index.find("an apple from Apple") == [["apple"], ["Apple"]]
    assert index.find("Apple pie") == [["Apple", "apple"]]


def test_a_text_that_is_only_the_start_of_a_term_lacks_it():
    assert TermSearch(["Konto für"], None).using("Konto für neue Kunden") == set()
