"""Finds who a sentence mentions, addresses or assigns a task to. The other modules of `index` call it."""

import re
import unicodedata
from collections.abc import Collection

from subconscious.core.domain.message import Party
from subconscious.core.index.given_names import ALSO_WORDS, GIVEN_NAMES
from subconscious.core.text.words import fold, words_of

# Text past this length is ignored, since no real sentence is that long.
MAX_CHARS = 2000


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TITLES = _words("mr mrs ms miss mx dr prof professor senator sen governor gov judge rep sir chairman president")
_PLACE_OPENERS = _words("san santa st saint fort ft port lake mount mt los las sao the")
# A capitalised run that holds one of these is an organisation, a place or a thing.
_THINGS = _words(
    """inc corp corporation co company llc llp ltd plc gmbh group partners associates holdings capital bank
    fund foundation institute university college school academy hospital clinic center centre library museum
    street st avenue ave road rd boulevard blvd drive square plaza tower building hall room airport station
    hotel inn park bridge county city island beach valley river bay theater theatre stadium church award prize
    act day show energy power gas electric systems software services solutions technologies labs studio media
    news times journal report project program team committee commission department office international global
    consulting industries motors airlines market store cafe restaurant club trust insurance securities
    conference summit series edition pro plus suite cloud stanley sachs mae mac lauren schwab packard hopkins
    andersen mellon jacobs klein hortons secret products"""
)
_NOT_NAMES = _THINGS | _words(
    """all team everyone everybody folks guys gang people friends friend colleagues both there sirs madam
    gentlemen ladies here channel customer member user subscriber also thanks thank thx please pls hi hello
    hey
    dear yes yeah yep no nope ok okay sure well so oh ah hmm sorry great good cool fine right now then next
    first second third last finally however anyway otherwise meanwhile instead again besides plus still yet
    therefore thus hence furthermore moreover regardless overall later today tomorrow tonight yesterday
    morning
    afternoon evening night monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu
    thurs
    fri sat sun january february march july august september october november december fyi btw ps asap note
    reminder update question action todo subject re fw fwd from to cc sent date time urgent important agenda
    summary status regards best cheers sincerely love i we you he she it they this that these those who what
    which when where why how someone somebody anyone nobody nothing something everything one each some many
    a an and but or if as in on at for with by of my our your his her their its is are was has have had can
    could would should do does did not let need needs want remember try go get going happy glad ready nice
    hard easy back up welcome feel look see listen wait done perfect awesome excellent agreed alright legal
    finance marketing sales engineering support management security design product ops hr accounting
    payment delivery price prices work things link email mail phone fax meeting call plan how error warning"""
)
_COLLECTIVES = _words(
    """inc corp corporation company llc llp ltd plc gmbh group partners associates holdings foundation institute
    university college team committee commission department dept office services solutions systems technologies
    support helpdesk desk admin administrator announcements newsletter news list mailing staff employees everyone
    all recipients users members customers customer service billing sales marketing communications resources
    the of and"""
)
_MAILBOXES = _COLLECTIVES | _words(
    """info contact hello help mail mailer server webmaster postmaster root hr it accounts press jobs careers
    orders feedback security legal compliance dev devel discuss announce owner request noreply talk"""
)
_PARTICLES = r"(?:van|von|de|der|den|del|della|di|da|dos|du|la|le|bin|al|el)"
_UPPER = "A-ZÀ-ÖØ-ÞĆČĐİŁŚŞŠŻŽ"
_WORD = rf"[{_UPPER}][^\W\d_]{{0,24}}(?:(?:-|['’](?=[{_UPPER}]))[^\W\d_]{{1,24}}){{0,2}}(?!\w)"
_TITLE = r"(?:Mrs?|Ms|Mx|Dr|Prof|Sen|Gov|Rep)\.?"
_RUN = re.compile(
    rf"(?<![\w@./-])(?:{_TITLE}\s+)?{_WORD}(?:(?:(?<=\s[A-Z])\.)?\s{{1,3}}(?:{_PARTICLES} ){{0,2}}{_WORD})*"
)
_NAME = rf"(?P<name>(?:{_TITLE} )?{_WORD}(?: (?:{_PARTICLES} ){{0,2}}{_WORD})?)"
_TYPED_NAME = r"(?P<name>[a-z]{2,15})"
_ROLE = re.compile(
    r"\b(?:colleague|manager|boss|assistant|lawyer|attorney|accountant|friend|named"
    r"|(?:spoke|talked|speak|talk)"
    r" (?:to|with)),? $"
)
_ASKS = r"(?i:(?:can|could|would|will|do|did|are|have) (?:you|u)|please|pls|plz)\b"
_HELLO = r"(?i:hi|hello|hey|hiya|dear|(?:good )?(?:morning|afternoon|evening)|thanks|thank you)"
_FILLER = r"(?:(?i:also|and|so|ok|okay|oh|btw|sorry),? )?"
# Patterns for addressing someone, each with whether a match alone proves that the word is a name.
_ADDRESSES = [
    (re.compile(pattern), sure)
    for pattern, sure in (
        (rf"^{_FILLER}(?:{_HELLO},? )?@{_NAME}(?![.\w]\w)", True),
        (rf"^{_FILLER}(?:{_HELLO},? )?@(?P<name>\w(?:[\w.-]{{0,30}}\w)?)", True),
        (rf"^{_HELLO},? {_NAME}(?: ?[,:;!.–—-]|$| and | {_ASKS})", True),
        (rf"^{_HELLO},? {_TYPED_NAME}(?: ?[,:!–—-]|$| {_ASKS})", False),
        (rf"^{_FILLER}{_NAME} ?(?:[,:–—]|--?) ?{_ASKS}", True),
        (
            rf"^{_FILLER}{_NAME}(?: ?(?:,(?! (?:who|our|former|President|Chair\w*"
            rf"|Manager|Director|VP|CEO|the chair\w*|the \w+,|{_WORD}(?:,| and)))|[:–—]|--|-(?: |$))| {_ASKS})",
            False,
        ),
        (rf"^{_TYPED_NAME}[,:]? {_ASKS}", False),
        (rf"(?<!\w)@{_NAME},? {_ASKS}", True),
        (rf"(?<!\w)@(?P<name>\w(?:[\w.-]{{0,30}}\w)?),? {_ASKS}", True),
        (rf"(?:\b[a-z]+,| please| thanks) (?P<name>{_WORD}) ?[?.!]*$", False),
    )
]
_AND = r",? and |, | ?[&/] ?"
_ADDRESSEE_LIST = re.compile(
    rf"{_FILLER}(?:{_HELLO},? )?(?P<names>[^\W\d]{{2,20}}(?:(?:{_AND})[^\W\d]{{2,20}}){{0,3}}?)"
    rf"(?: ?[:–—-]|,?$|,? {_ASKS}|, (?=[a-z]|I\b)(?!and ))"
)
_ASSIGNMENT = re.compile(
    rf"(?:^|(?<=[ @(])){_NAME}(?:(?: and {_WORD})? (?:will|shall|is going to|is to"
    rf"|(?:has )?(?:agreed|promised|offered"
    r"|volunteered) to|needs to|has to|should|must|owns|is (?:handling|taking|responsible for)"
    r"|(?:said|says) (?:that )?(?:s?he|they)(?: will| would|['’]ll|['’]d))|['’]ll|(?P<to> to))"
    r" (?!(?:be (?:out|away|off|late|in|on|at)|not)\b)(?P<verb>[a-z]+)"
)
_TASK_VERBS = _words(
    """send book draft write review check call email ask follow update prepare schedule set share confirm fix
    circulate arrange contact finish look get make order talk create find organise organize own handle"""
)


def find_names(sentence: str) -> list[str]:
    """Return the full names mentioned, verbatim and in order. Doubtful names are left out."""
    sentence = sentence[:MAX_CHARS]
    names = []
    for run in _RUN.finditer(sentence):
        name = _find_person(run[0], sentence[max(0, run.start() - 30) : run.start()])
        if name and not sentence.startswith((" &", "@", ", Inc"), run.end()):
            names.append(name)
    return list(dict.fromkeys(names))


def addressee(sentence: str) -> str | None:
    """Return the name that a sentence or greeting line is addressed to."""
    sentence = " ".join(sentence[:MAX_CHARS].split())
    for pattern, sure in _ADDRESSES:
        if (match := pattern.search(sentence)) and (name := _as_name(match["name"], sure)):
            return name
    return None


def addressees(sentence: str, readers: Collection[str]) -> list[str]:
    """Return every name addressed. `readers` are the recipients' given names, which always count as names."""
    sentence = " ".join(sentence[:MAX_CHARS].split())
    if listed := _ADDRESSEE_LIST.match(sentence):
        names = re.split(_AND, listed["names"])
        known = [fold(name) in readers for name in names]
        if all(known) or (
            len(names) > 1 and all(own or _as_name(n, False) for n, own in zip(names, known, strict=True))
        ):
            return names
    return [name] if (name := addressee(sentence)) else []


def is_known_name(name: str, readers: Collection[Party]) -> bool:
    """Whether it is a common given name, or stands in the name or address of one of the readers."""
    spelled = (fold(f"{party.name} {party.address.partition('@')[0]}") for party in readers)
    return bool(_as_name(name, False)) or any(fold(name.split()[0]) in each for each in spelled)


def is_organisation(name: str, address: str) -> bool:
    """Whether this is a company, team, list or role mailbox, as opposed to a person."""
    words = words_of(name) if "@" not in name else []
    if not _COLLECTIVES.isdisjoint(words):
        return True
    personal = len(words) > 1 or (bool(words) and _is_given_name(words[0]))
    return (
        not personal and "@" in address and not _MAILBOXES.isdisjoint(re.split(r"[\W\d_]+", address.partition("@")[0]))
    )


def named_actor(sentence: str) -> str | None:
    """Return the person that the sentence assigns a task to, as in "Tom will book the room"."""
    sentence = " ".join(sentence[:MAX_CHARS].split())
    for match in _ASSIGNMENT.finditer(sentence):
        before = sentence[: match.start()].rstrip(" @")
        opens = not before or before[-1] in ":;,-–—("
        # "Tom to book the room" assigns; "I asked Tom to book it" and "from Tom to the team" do not.
        if match["to"] and not (opens and not re.fullmatch(r"the|an?|me|you|us|all|my|our", match["verb"])):
            continue
        if re.search(r"\b(?:if|whether|when|unless|of|to|with|from|for|by|the)$", before[-10:], re.IGNORECASE):
            continue
        if match["to"] and match["name"] == "Hope":
            continue  # "Hope to see you"
        first, _, rest = match["name"].partition(" ")
        name = rest if rest and _key(first) in _NOT_NAMES else match["name"]
        if found := _as_name(name, sure=bool(match["to"]) and match["verb"] in _TASK_VERBS):
            return found
    return None


def _key(word: str) -> str:
    return unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode().lower().rstrip(".")


def _is_given_name(word: str) -> bool:
    return _key(word).split("-")[0] in GIVEN_NAMES


def _as_name(name: str, sure: bool) -> str | None:
    """Return the name, without its last words if they aren't part of it. Unless `sure`, it must be a known name."""
    first, *rest = name.split()
    if _key(first) in _TITLES:
        return name if rest and _key(rest[0]) not in _NOT_NAMES else None
    if rest and _key(rest[-1]) in _THINGS:
        return None
    if _is_given_name(first):
        if first.islower() and first in ALSO_WORDS and not sure:
            return None
    elif not sure or _key(first) in _NOT_NAMES or first.endswith(("ly", "ing")) or first.isupper():
        return None
    return first if rest and _key(rest[-1]) in _NOT_NAMES else name


def _find_person(run: str, before: str) -> str | None:
    """Find a person's name within a run of capitalised words."""
    words = list(re.finditer(r"\S+", run))
    keys = [_key(word[0]) for word in words]
    opens = not before.strip()
    for index, key in enumerate(keys):
        titled = index > 0 and keys[index - 1] in _TITLES
        cued = titled or (index == 0 and len(keys) == 2 and bool(_ROLE.search(before)))
        if key in _TITLES or not (_is_given_name(key) or (cued and key not in _NOT_NAMES)):
            continue
        if any(later in _THINGS for later in keys[index + 1 :]):
            return None
        stop = next((i for i in range(index + 1, len(keys)) if keys[i] in _NOT_NAMES and len(keys[i]) > 1), len(keys))
        name = [word[0] for word in words[index:stop]]
        previous = keys[index - 1] if index else "".join(before.lower().split()[-1:]).rstrip(".")
        full = [word for word in name if word[0].isupper() and len(word.rstrip(".")) > 1]
        # A run with more capitalised words than a name would have is a heading.
        if not 2 <= len(full) <= 3 or len(keys) - stop > 1 or (index > 1 and not titled):
            return None
        if previous in _PLACE_OPENERS or name[-1] != full[-1] or any(word.isupper() for word in full):
            return None
        if opens and index == 0 and key in ALSO_WORDS and (key == "will" or _is_given_name(name[1])):
            continue
        return run[words[index].start() : words[stop - 1].end()]
    return None
