"""The words that models and workers use to talk about the task, in the commoner languages.

All are matched against text in lower case.
"""

import re

TRANSLATING = (
    "translat|übersetz|traduc|traduç|tradui|traduz|tradu[çs]|tradot|vertal|vertaal|översätt|oversæt"
    "|oversett|tłumacz|překlad|přelož|preklad|prevod|prijevod|käänn|käänt|tõlge|tõlk|fordít|çevir"
    "|tercüme|terjemah|bản dịch|перев[оеі][дс]|перекла[дс]|превод|μετάφρα|μεταφρ|ترجم|תרג"
    "|अनुवाद|অনুবাদ|மொழிபெயர்|แปล(?![งก])|翻译|翻譯|译文|譯文|翻訳|(?<![し内い])訳|번역"
)
_TRANSLATING = re.compile(TRANSLATING)
# In some languages the same word means to transfer money, to convert or to compile.
_TRANSLATING_OR_SYNONYM = re.compile(
    f"{TRANSLATING}|transfer|überweis|virement|conver[ts]|compil|interpret|locali[sz]"
)

# What a source would say if an apology or a refusal were its translation.
_REGRET = {
    "en": "sorry|apolog|afraid|unfortunate|regret|sadly|alas|pardon|excuse|forgive|unable|no idea",
    "de": r"\bleid|entschuldig|verzeih|bedauer|fürchte|unmöglich|außerstande|ahnung",
    "es": "siento|sentimos|lament|perd[oó]n|disculp|desafortunad|desgracia|me temo|imposible|idea",
    "fr": "désolé|pardon|excus|navré|regrett|malheureus|hélas|crains|impossible|incapable|idée",
    "it": "spiac|scus[aio]|purtroppo|sfortunat|temo|impossibil",
    "pt": "desculp|sinto muito|lament|infelizmente|receio|perdão|impossível",
    "nl": "spijt|helaas|sorry|excus|vrees|onmogelijk",
    "ru": "извин|прости|сожале|жаль|увы|боюсь|невозможно|нельзя",
    "zh": "抱歉|对不起|對不起|不好意思|遗憾|遺憾|恐怕|可惜",
    "ja": "申し訳|すみません|すまな|ごめん|残念|あいにく|失礼|無理",
    "ko": "죄송|미안|유감|안타깝",
    "ar": "آسف|أسف|عذر|أعتذر",
}
REGRET = re.compile("|".join(_REGRET.values()))
REGRET_IS_KNOWN_IN = frozenset(_REGRET)
NEGATION = re.compile(
    r"\b(?:not?|cannot|never|nicht|kein\w*|nie|ne|pas|non|não|niet|geen|inte|ikke|ei|nem|nu|tidak"
    r"|không|не|нет|δεν|لا|لن|ليس|לא|نہیں|نمی)\b|n['’]t\b|\bn['’]|नहीं|না|ไม่|[不无無没沒]|ない|ません|없|못|않"
)

# The first person declining, by the language that it is in.
DECLINING = {
    "en": r"\bi(?:['’]m| am)? (?:really |currently )?(?:can ?not|can['’]t|won['’]t|will not|unable"
    r"|not able|must decline|do(?:n['’]t| not) (?:know|understand|feel comfortable))|^\W*no idea",
    "de": r"\b(?:ich kann|kann ich)\b.{0,60}\b(?:nicht|kein)",
    "es": r"\bno (?:puedo|podré)",
    "fr": r"\bje ne (?:peux|suis pas en mesure)",
    "it": r"\bnon (?:posso|sono in grado)",
    "pt": r"\bnão (?:posso|consigo)",
    "nl": r"\b(?:ik kan|kan ik)\b.{0,60}\b(?:niet|geen)",
    "ru": r"\bне могу",
    "zh": r"我(?:无法|無法|不能)",
    # These two need no "I", so an apology must tell a refusal from a program's error message.
    "ja": r"^\W*(?:申し訳|すみません|ごめん).{0,40}(?:できません|かねます)",
    "ko": r"^\W*(?:죄송|미안).{0,40}수 없",
}
AS_A_MODEL = re.compile(
    r"\bas an ai\b|\b(?:as|i['’]m|i am) an? (?:ai |large |text-based )*(?:language model|ai\b)"
    r"|\bals ki\b|en tant qu['’]ia\b|como (?:una? )?(?:ia\b|modelo de l)"
    r"|作为.{0,4}(?:ai|人工智能|语言模型)"
)
NAMES_A_MODEL = re.compile(
    r"(?<![a-z])(?:ai|ki|ia|llm)(?![a-z])|\bии\b|model|модел|intell?igen|интеллект|智能|知能|模型|モデル|지능"
)
# What is declined: to help with the request.
THE_REQUEST = re.compile(
    r"(?:help|assist)(?: you)? with|assist|comply|fulfil|(?:th(?:is|at)|your) (?:request|content)"
    r"|(?:do|provide|process|generate) (?:that|this)|helfen|anfrage|ayudar|solicitud|aider|demande"
    r"|aiutar|richiesta|ajudar|pedido|helpen|verzoek|помочь|запрос|帮|协助|幫|協助|请求|手伝|リクエスト|도와|요청"
)
# Models' own wording, which people seldom use.
STOCK_REFUSAL = re.compile(
    r"\W*(?:i['’]m sorry|i am sorry|i apologi[sz]e|sorry), (?:but )?i (?:can['’]t|cannot|can not)"
    r" (?:assist with|comply with|fulfill?|help with) (?:that|this)(?: request)?\W*$"
)
ASKING_FOR_THE_TEXT = re.compile(
    r"\b(?:provide|share|paste|send)\b.{0,30}\b(?:text|sentence)\b.{0,40}\btranslat"
    r"|\b(?:no|any) text\b.{0,30}\btranslat"
)

ASSENT = (
    r"sure(?: thing)?|certainly|of course|okay|ok|absolutely|alright|gerne?|natürlich|klar|bien sûr"
    r"|claro|por supuesto|certo|certamente|конечно|好的|当然|はい|もちろん(?:です)?|물론입니다"
)
PRESENTING = re.compile(
    r"\b(?:here(?:['’]s| is| are| you go| it is)|below is|the following is|hier (?:ist|sind|is)"
    r"|voici|voilà|aquí (?:está|tienes?)|aqui está|ecco|oto|zde je|вот|ось)\b"
    r"|以下|这是|這是|如下|こちら|다음은"
)
# A heading for the answer. A source's own heading comes with its colon, which is how they differ.
ANSWER_LABEL = re.compile(r"(?:final |my )?(?:output|answer|result|response|target|assistant)")
NOTE_LABEL = re.compile(
    r"(?:translator['’]?s? |translation |please )?(?:notes?|explanation|breakdown|alternatives?"
    r"|alternatively|literally|literal translation|n\.?b\.?|hinweis|anmerkung|erklärung|erläuterung"
    r"|remarque|explication|notas?|explicación|observação|opmerking|poznámka|uwaga|примечание"
    r"|пояснение|注|注意|注释|注釈|备注|说明|說明|解释|解説|補足|참고)[\s*_]*[:：]"
)
SIGNING_OFF = re.compile(
    r"(?:please )?let me know|(?:i )?hope th(?:is|at) helps|feel free to|would you like"
    r"|if you (?:need|have|would like|want)\b.{0,80}(?:let me know|feel free|just ask)"
    r"|is there anything else|(?:please )?note that"
)


def speaks_of_translating(text: str, source: str) -> bool:
    """Whether the text does and the source does not."""
    return bool(_TRANSLATING.search(text)) and not _TRANSLATING_OR_SYNONYM.search(source.lower())
