"""Tell English from other languages by script, common words and spelling."""

import re

# The opening of a long message is enough to judge it by.
SAMPLE_CHARS = 4000


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words that another language also uses often ("in", "is", "we", "to", "die", "was") are in neither list.
_ENGLISH = _words(
    """the and you your that this with have has from they them their there what when where which who why
    how would could should can please pls thanks thank it its be been are were not but if or our us my she
    his him about by just need needs get got send let know going make sure out up any some more than then
    today tomorrow tmrw tonight next week before after back does did done yes new now here very still until
    i'll i'm i've we'll we're it's don't can't won't let's that's call book pay buy ask check renew due fix
    with into said says meet lunch dinner monday tuesday wednesday thursday friday saturday sunday"""
)
_FOREIGN = _words(
    # German
    """der das und ist nicht ich sie wir ihr ein eine einen einem den dem mit für auf bitte bis zum zur von
    zu im wird werden kannst können mir dir uns noch auch sind habe haben danke morgen heute aber oder wenn
    dass schicken muss sich nach bei wie vielen freitag montag dich mich schon gibt kein keine """
    # French
    """le la les des du une est et je tu vous nous il elle pas pour avec dans sur que qui ce cette au aux
    merci bonjour demain avant mais sont suis peux vais ne te se votre notre moi oui très vendredi lundi
    c'est j'ai s'il envoyer faut de un en être """
    # Spanish, Portuguese, Italian
    """el los las una por para con del es está gracias hola mañana pero puedes voy antes muy hoy lo su al
    y viernes lunes enviar hay tengo como esta este os da dos das uma não você obrigado obrigada amanhã até
    com em eu vou pode ao na foi mais isso meu di che non gli della sono è grazie ciao domani entro puoi ti
    mi ci nel alla questo anche favore abbiamo ho più dopo """
    # Dutch and the Nordic languages
    """het een van ik jij niet voor zijn op dat naar graag kun kunt bedankt wij ook maar deze heb zal aan
    uit nog vrijdag sturen moet och att det är jag inte på som för vi kan ska av ett mig og jeg ikke er til
    skal har af meg deg takk tak imorgen innan inden fredag på ja ei että olen voitko kiitos huomenna se """
    # Polish, Czech, Turkish, Romanian, Hungarian, Indonesian
    """nie się jest że proszę czy jutro jak dla od ale tego będzie mnie w z jsem prosím bir ve bu için ile
    lütfen yarın kadar çok değil mı misin var și să este pe cu nu az egy hogy nem yang dan saya tidak untuk
    ini itu akan tolong besok kami anda"""
)
_SPELLING = re.compile(
    r"[^\x00-\x7f’]|^(?:[ldjn]|qu)'\w{3}|(?:ung|keit|lich|zione|mente|lijk|amos|iamo|ez|ssa|iyor|eren|ieren)$"
    r"|cz|sz|ij|sch[lmnrw]"
)
_LOAN_WORDS = _words("café résumé resumé naïve fiancé fiancée cliché déjà entrée décor sung hung young")
_ADDRESS = re.compile(r"@|/|www\.|\w\.\w")
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
_LAST_LATIN = "\u024f"


def is_english(text: str) -> bool:
    """Whether a sentence or message is English. Latin-script text with no sign either way counts as English."""
    plain = " ".join(t for t in text[:SAMPLE_CHARS].split() if not (t.isascii() and _ADDRESS.search(t)))
    words = _WORD.findall(plain.replace("’", "'"))
    english = foreign = 0.0
    for position, word in enumerate(words):
        lower = word.lower()
        if lower in _ENGLISH or word == "I":
            english += 1
        elif max(word) > _LAST_LATIN:
            # Scripts without spaces pack several words into one run.
            foreign += max(1, len(word) / 4) if max(word) >= "\u3000" else 1
        elif (position and word[0].isupper()) or (word.isupper() and len(word) <= 3):
            continue  # A name says nothing of the language around it.
        elif lower in _FOREIGN:
            foreign += 1
        elif lower not in _LOAN_WORDS and _SPELLING.search(lower):
            foreign += 0.75
        elif lower in ("to", "for", "of", "at", "on", "will", "is", "we", "was") or lower.endswith("ing"):
            english += 0.4
    return bool(words) and english >= foreign
