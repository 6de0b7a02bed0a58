"""Finds passwords, codes, card numbers, keys and the tokens of links by their form. `masking` calls it.

A secret is either announced by a label or has a shape of its own. Every repeat that could backtrack is bounded,
because strangers write the text. Patterns are compiled on first use, since the prompt hook imports this.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from subconscious.core.text.words import STOP_WORDS, places_of

SecretKind = Literal["password", "code", "card number", "key", "link token"]


class Span(NamedTuple):
    start: int
    end: int
    kind: SecretKind


_PASSWORD = (
    r"pass ?(?:word|phrase|code)s?|passwd|pwd?|p/w|(?:wi-?fi|wpa2?|network) key"
    r"|(?<!boarding )(?<!bus )(?<!day )(?<!first )(?<!second )pass(?=\*{0,2} ?[:=])|passwort|kennwort"
    r"|mot de passe|contraseña|senha|wachtwoord|пароль|密码|パスワード"
)
_CODE = (
    r"(?:verification|security|one[- ]time|single[- ]use|log[- ]?in|sign[- ]?in|access|authentication|auth|activation"
    r"|two[- ](?:factor|step)|2fa|mfa|sms|reset|recovery|backup|door|gate|alarm|entry|lock ?box|keypad|safe|guard"
    r"|participant|host|leader|moderator|conference|meeting)\s(?:codes?|pin)|pass[- ]?code|otp|pin|cv[vc]2?"
    r"|(?:bestätigungs|sicherheits|verifizierungs)code|code de (?:vérification|sécurité)|código de \w{6,12}"
    r"|код подтверждения|验证码|認証コード"
)
_KEY = r"(?:api|access|secret|private|account|signing|licen[cs]e|recovery)[ _-]?key|secret|token"
_OTHER_CODES = (
    r"zip|post|postal|area|country|promo|discount|coupon|voucher|referral|tracking|order|booking|reservation|error"
    r"|product|tax|sort|billing|cost|company|customer|project|reference"
)
# What joins a label to its value, as in "password for the guest network is" or "**PIN**:".
_OF = (
    r"(?:\s\([^\n()]{1,30}\))?"
    r"(?:\s(?:for|to|on|of|at|from|you|für|pour|para|du|de)\b"
    # Mail is often wrapped in the middle of a sentence.
    r"(?:[^\n:=.!?,]|\.(?=\w)|\n(?=(?-i:[a-z]))){1,50}?)?"
)
_VERB = (
    r"\s(?:is|are|was|will\sbe|remains|ist|lautet|est|es|é|(?:(?:has|have)\sbeen\s|is\s|was\s)?(?:changed|reset|set)\sto)"
    r"(?:\s(?:now|still|just))?\b\s?:?|['’]s\b"
)
_JOIN = rf"""["'*`]{{0,2}}{_OF}(?:(?P<sign>[ \t]{{0,20}}(?:=>?|[:：是は])|\s[-–—|#]>?\s)|(?P<verb>{_VERB})|\sto\b)"""
_GAP = r"(?:\*\*)?\s{0,20}"
_VALUE = r"""(?:["“'‘`](?P<quoted>[^\n"”`]{3,80}?)["”'’`](?!\w)|(?P<bare>\S{3,200}))"""
# Not the start of an amount, a date, a time or a longer number.
_WHOLE = r"(?![\w%@]|[-/:.,]\d| \d{3}| ?(?:am|pm|usd|eur|gbp|dollars|euros)\b)"
_DIGITS = (
    rf"(?!\d{{4}}-\d\d-\d\d|\d{{3}}[- ]\d{{3}}[- ]\d{{4}}\b)"
    rf"(?:\d{{3,4}}(?:[- ]\d{{2,4}}){{1,3}}|\d{{3,12}}){_WHOLE}"
)
_LETTERED = r"(?-i:(?=[A-Z-]{0,12}\d)[A-Z\d]{1,8}(?:-[A-Z\d]{3,8}){1,5}|(?=[A-Z]{0,9}\d)[A-Z\d]{5,10})(?![\w-])"
_CODE_VALUE = rf"""["“'*`#]{{0,2}}(?P<value>{_DIGITS}|(?=[\d-]{{0,20}}[a-z]){_LETTERED})"""
_SHORT_CODE = rf"(?P<value>(?:G-)?(?:\d{{3}}[- ]\d{{3}}|\d{{4,8}})){_WHOLE}"
_START = r"(?<![a-z])"

_PASSWORDS = rf"(?i)(?:{_START}|(?-i:(?<=[a-z])(?=P)))(?:{_PASSWORD})(?![a-z])(?:{_JOIN}|(?=\s)){_GAP}(?={_VALUE})"
_PASSWORD_CUES = (
    "pass",
    "pw",
    "p/w",
    " key",
    "kennwort",
    "contraseña",
    "senha",
    "wachtwoord",
    "пароль",
    "密码",
    "パスワード",
)
_CODE_CUES = ("cod", "cód", "pin", "otp", "cvv", "cvc", "код", "验证码", "コード")
# A match holds one of its pattern's cues, and starts at most this far before it. The pattern is tried nowhere else.
_CUE_REACH = 48
_SHAPES: tuple[tuple[SecretKind, tuple[str, ...], str], ...] = (
    (
        "code",
        _CODE_CUES,
        rf"(?i){_START}(?:{_CODE})(?![a-z])(?: (?:number|no\.?|code|#))?"
        rf"(?:{_JOIN}|\.?(?=\s*\n)|\s?#)?{_GAP}{_CODE_VALUE}",
    ),
    (
        "code",
        _CODE_CUES,
        # The code stands on a line of its own, some way below its label.
        rf"(?im){_START}(?:{_CODE}|(?:this|following) code|code below)\b[^\d]{{0,160}}?\n[ \t*]{{0,20}}"
        r"(?P<value>\d{3} \d{3}|\d{6,8})[ \t*]{0,20}$",
    ),
    (
        "code",
        ("code",),
        rf"(?i)\b(?:your|the|this|enter|following) (?!(?:{_OTHER_CODES}) )(?:\w{{1,20}} )?(?<!zip )code{_JOIN}"
        rf"{_GAP}(?=G-|\d{{6}}|\d{{3}}[- ]\d{{3}}|(?<=\s)\d{{4,5}}\b(?! \w)){_SHORT_CODE}",
    ),
    (
        "code",
        ("is your", "as your", "ist dein", "ist ihr"),
        rf"(?i)(?<![\w$€£.,/-]){_SHORT_CODE} (?:[ia]s your|ist (?:dein|ihr)) (?!(?:\w+ )?(?:{_OTHER_CODES}) )"
        r"(?:[\w-]{1,20} ){0,4}(?:\w{0,16}code|otp|pin|password)\b",
    ),
    (
        "code",
        ("to sign", "to log", "to verify", "to confirm your"),
        rf"(?i)\b(?:enter|use|type)(?: the)?(?: code)? {_SHORT_CODE} to (?:sign|log|verify|confirm your)",
    ),
    (
        "password",
        ("s the", "s your", "s my", "s our"),
        r"(?i)(?<!\S)(?=\S{0,40}\d)(?=\S{0,40}[a-z])(?P<value>\S{6,40}) [ia]s (?:the|your|my|our) "
        r"(?:[\w-]{1,20} ){0,2}password\b",
    ),
    (
        "password",
        ("password",),
        r"(?i)password\b[^\n]{0,80}?\b(?:reset|changed|set) to\b:?\s{0,4}(?=[^\s\d]{0,40}\d)"
        r"(?P<value>[^\s\[(]\S{3,80}[^\s.,;)])",
    ),
    ("password", ("://",), r"://[^\s:/@]{0,80}:(?P<value>[^\s/]{1,200})@[\w.-]"),
    (
        "key",
        ("key", "secret", "token"),
        rf"""(?i)(?:{_KEY})(?![a-z])(?:{_JOIN}|(?=\s)){_GAP}["'`“]?(?!https?:)"""
        r"(?P<value>(?=[a-z_+/.~-]{0,80}\d)(?=[\d_+/.~-]{0,80}[a-z])[\w+/.~-]{11,4000}[\w+/]={0,2})",
    ),
    ("key", ("bearer", "basic"), r"(?i)(?:\bbearer|authorization: basic) (?P<value>(?![a-z]{1,20}\b)[\w+/.~=-]{12,})"),
    (
        "key",
        ("private key",),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----\s*(?P<value>(?:[^-]|-(?!----))+)",
    ),
    (
        "key",
        ("_", "sk-", "glpat", "xox", "xapp", "akia", "asia", "aiza", "ya29", "eyj", "pypi-", "sg."),
        r"(?<![\w-])(?P<value>(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|AIza"
        r"|ya29\.|npm_|pypi-|hf_|ntn_)(?![a-z_-]+(?![\w-]))[\w-]{16,}|A[KS]IA[A-Z\d]{16}\b"
        r"|(?:eyJ[\w-]{8,}|SG)\.[\w-]{8,}\.[\w-]{8,})",
    ),
    # A dial-in string that enters the passcode by itself.
    ("code", ("#,",), r"#,{1,6}\*?(?P<value>\d{4,10})#"),
)

# Words that follow "the password is" without being the password.
_STATES = frozenset(
    """wrong incorrect invalid valid correct same different case secure safe strong weak long short blank empty new
    old good fine ok okay necessary below above unknown none n/a confidential private secret due ready sent set reset
    hidden available mandatory optional simple easy password username user login id click see enter use call contact
    forgot lost known written kept given shown yours mine one two important active temporary date first last""".split()  # noqa: SIM905
)
_NOT_A_PASSWORD = (
    r"(?i)[\[(]hidden|https?:|www\.|[\w.+-]+@[\w-]+\.[a-z]{2,}"
    r"|[$€£][\d.,]+$|\d{1,4}([-/.:])\d\d?(\1\d+)?$|[\W_]+$|<.*>$"
)
_CARD = r"(?<![\w.,/=+#-])(?:\d{13,19}|\d{4}([.\s-])(?:\d{6}\1\d{4,5}|\d{4}\1\d{4}\1\d{4}))(?![\w/]|[-.,]\d)"
_ISSUED = r"4\d{15}|4\d{18}|(?:5[1-5]|2[2-7]|35|6[0245])\d{14}|3[47]\d{13}|3[068]\d{12}"
_OTHER_NUMBER = (
    r"(?i)(?:\b(?:order|invoice|tracking|reference|ref|booking|ticket|parcel|imei|serial)\b"
    r"(?: (?:number|no|id|is)){0,2}\W{0,4}|\b[a-z]{2}\d\d (?:\w{4} ){0,2})$"
)
_LINK = r"""https?://[^\s/<>"“”]{1,300}(?P<rest>/[^\s<>"“”]*)"""
_SECRET_PARAMETER = (
    # A mail filter may have wrapped the link in its own, which encodes the separators.
    r"(?i)(?:[?&#;]|%3f|%26|%23)"
    r"(?:[\w-]{0,20}(?:token|secret|passw(?:or)?d|passcode|signature)|api_?key|pwd?|pass|pin|tok|otp|sig|oobcode)(?:=|%3d)"
    r"(?!\[hidden)(?P<value>[^&#]{3,})"
)
# Teams' short link carries its passcode as `p`, and iCloud's link answers an invitation in the user's name.
_MEETING_PARAMETER = r"(?i)(?:/meet/\d{6,20}\?p|%2fmeet%2f\d{6,20}%3fp|/eventreply/\?t)(?:=|%3d)(?P<value>\w{3,})"
_SIGN_IN_PATH = (
    r"(?i)reset|passw|recover|magic|verif|activat|log_?-?in|sign_?-?in|\bo?auth\b"
    r"|confirm[-_/]?(?:e?mail|acc)|webhooks?/|hooks\.slack"
)
_SIGN_IN_WORDS = (
    r"(?i)(?:(?:reset|set|choose|change|create) (?:\w+ ){0,3}password|password reset"
    r"|(?:magic|sign-?in|log-?in|reset) link"
    r"|(?:verify|confirm|activate) your (?:e-?mail|account)|link (?:below )?to (?:sign|log) ?in)(?:(?!://)[\s\S])*$"
)
_OPAQUE = (
    r"(?<![\w%.~+-])(?=[\w%.~+-]{0,200}\d)(?!%2[fF]|https?%|\w{1,40}%20)"
    r"(?![a-z]+(?:[-_](?:[a-z]+|\d{1,4}))+(?![\w%~+-]))[\w%.~+-]{16,}"
)
_CODE_LIST = r"(?i)\b(?:back-?up|recovery|scratch|emergency|one[- ]time)(?: \w{1,12})? codes\b"
# What stands between the label and the list: the rest of a sentence, or a few lines of advice.
_LIST_START = r"(?i)[:\n]|\bare\b"
_LIST_LEAD_CHARACTERS = 300
_LISTED_CODE = (
    r"(?i)[\s,;|*•`☐-]{0,20}(?:and |\d\d?[.)]\s{1,4})?"
    r"(?!\d{4}-\d\d-\d\d|\d{3}-\d{3}-\d{4}|(?:19|20)\d\d-(?:19|20)\d\d\b)"
    r"(?P<value>\d{4} \d{4}(?: \d{4}(?! \d))?|[a-z\d]{4,8}(?:-[a-z\d]{4,8}){1,5}|(?=[a-z]{0,15}\d)[a-z\d]{6,16})"
    r"(?![\w@%]|[-/:.]\w)"
)
_PUNCTUATION = ".,;:)]>\"'”’`"


def find_secrets(text: str) -> Iterator[Span]:
    """Yield where the secrets are. The spans are in no order, and may overlap."""
    # The dotted İ alone has a longer lower case, which would shift the cues.
    lower = text.replace("İ", "i").lower()
    if "unsubscribe" in lower:
        # Nearly every bill and receipt ends with such a link, and its token opens no account.
        text = re.sub(_LINK, lambda link: " " * len(link[0]) if "unsubscribe" in link[0].lower() else link[0], text)
    for kind, cues, pattern in _SHAPES:
        yield from (Span(*found.span("value"), kind) for found in _matches(pattern, cues, text, lower))
    yield from filter(None, map(_password, _matches(_PASSWORDS, _PASSWORD_CUES, text, lower)))
    if "codes" in lower:
        yield from _listed_codes(text)
    yield from _cards(text)
    if "://" in text:
        yield from _link_tokens(text)


def _matches(pattern: str, cues: Sequence[str], text: str, lower: str) -> Iterator[re.Match[str]]:
    """Yield what `re.finditer` would. That tries every place, and takes a tenth of a second on a long newsletter."""
    if not (places := sorted(place for cue in cues for place in places_of(cue, lower))):
        return
    match, start = re.compile(pattern).match, 0
    for place in places:
        start = max(start, place - _CUE_REACH)
        while start <= place:
            if found := match(text, start):
                yield found
            start = found.end() if found else start + 1


def _password(found: re.Match[str]) -> Span | None:
    if found["quoted"]:
        return Span(*found.span("quoted"), "password") if found["quoted"].lower() not in _STATES else None
    start, word = found.start("bare"), found["bare"].rstrip(_PUNCTUATION).removesuffix("**")
    if "&" in word and re.search(r"[?&]\w*$", found.string[max(found.start() - 20, 0) : found.start()]):
        word = word.partition("&")[0]  # It is a link's parameter.
    if len(word) < 3 or re.match(_NOT_A_PASSWORD, word):
        return None
    if re.match(r" (?:has been|was) (?:reset|changed)", found.string[found.end("bare") : found.end("bare") + 30]):
        return None  # It names the account.
    joined = found["sign"] or found["verb"]
    if re.search(r"\d|[a-z][A-Z]|\w[!#$%&*+=@^_~]+\w", word):
        is_long = len(word) >= 4 and not re.fullmatch(r"\d+-?(?:st|nd|rd|th|days?|digits?|char\w*)", word)
        is_announced = joined or (re.search(r"\d", word) and not re.fullmatch(r"(?:19|20)\d\d", word))
        return Span(start, start + len(word), "password") if is_long and is_announced else None
    # Plain words are a password only if they are all that is left of the sentence, or follow the label's colon.
    rest = re.split(r"[.,;!?)](?:\s|$)|\n|\s{2}|\s[-–(]|\sand\s|”", found.string[start : start + 80])[0].rstrip()
    words = rest.lower().split()
    if not (joined and words) or found["bare"].endswith(":"):
        return None
    if not any(map(_is_prose, words)) and len(words) <= 6 and (len(words) != 2 or found["sign"]):
        return Span(start, start + len(rest), "password")
    follows_colon = found["sign"] and found["sign"].strip() in ":=" and "\n" not in found[0]
    return Span(start, start + len(word), "password") if follows_colon and not _is_prose(word.lower()) else None


def _is_prose(word: str) -> bool:
    return word in STOP_WORDS or word in _STATES or word.endswith(("ed", "ing", "ly", "sensitive"))


def _listed_codes(text: str) -> Iterator[Span]:
    """Backup codes come as two or more in a row, shortly after their label."""
    code, done = re.compile(_LISTED_CODE), 0
    for label in re.finditer(_CODE_LIST, text):
        for lead in re.compile(_LIST_START).finditer(text, label.end(), label.end() + _LIST_LEAD_CHARACTERS):
            if lead.end() < done:
                continue
            codes, done = [], lead.end()
            while found := code.match(text, done):
                codes.append(found)
                done = found.end()
            if sum(bool(re.search(r"\d", each["value"])) for each in codes) >= 2:
                yield from (Span(*each.span("value"), "code") for each in codes)


def _cards(text: str) -> Iterator[Span]:
    for found in re.finditer(_CARD, text):
        digits = re.sub(r"\D", "", found[0])
        luhn = sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
        before = text[max(found.start() - 30, 0) : found.start()]
        if luhn % 10 == 0 and re.fullmatch(_ISSUED, digits) and not re.search(_OTHER_NUMBER, before):
            yield Span(*found.span(), "card number")


def _link_tokens(text: str) -> Iterator[Span]:
    """Only the token is a secret, so a reader still sees where the link leads."""
    for link in re.finditer(_LINK, text):
        start, rest = link.start("rest"), link["rest"].rstrip(_PUNCTUATION)
        parameters = (_SECRET_PARAMETER, _MEETING_PARAMETER)
        spans = [found.span("value") for pattern in parameters for found in re.finditer(pattern, rest)]
        before = text[max(link.start() - 160, 0) : link.start()]
        if re.search(_SIGN_IN_PATH, link[0]) or re.search(_SIGN_IN_WORDS, before):
            spans += [found.span() for found in re.finditer(_OPAQUE, rest)]
        yield from (Span(start + first, start + last, "link token") for first, last in spans)
