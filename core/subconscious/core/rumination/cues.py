"""The English words by which code tells what a line is about, and what sort of thing it says."""

import re
import sys
from functools import lru_cache

from subconscious.core.calendar_words import MONTHS, SHORT_MONTHS, SHORT_WEEKDAYS, WEEKDAYS
from subconscious.core.words import STOP_WORDS, key_words, stem, words_of

# Mail is wrapped wherever a line is full.
_SPACE = r"(?:\s{1,3})"


def _cue(phrases: str) -> re.Pattern[str]:
    """Patterns, separated by a comma and a space. A * stands for the rest of a word."""
    choices = " ".join(phrases.split()).replace(", ", "|").replace("*", r"\w{0,9}").replace("'", "['’]?")
    return re.compile(rf"\b(?:{choices.replace(' ', _SPACE)})(?!\w)", re.IGNORECASE)


MONEY = _cue(
    """bill, bills, billing, billed, cost*, spend*, spent, invoic*, pay, payment*, payroll, payout*, paid, unpaid,
    pric*, revenue, sales, takings, budget*, refund*, charg*, fee, fees, tax, taxes, vat, rent, deposit*, bank*,
    loan*, mortgage, salar*, wages, subscription*, credit*, donation*, expense*, purchase order, checkout"""
)
STAKES = _cue(
    """contract*, legal*, lawyer*, solicitor*, court, lawsuit, lease, licen[cs]*, permit, permits, visa, passport,
    audit*, complian*, regulat*, inspect*, insur*, penalt*, filing, grant, tender, proposal*, quote, quotation,
    renew*, expir*, board, investor*, customer*, client*, patient*, tenant*, launch*, release, production, outage*,
    security, breach*, vulnerab*, password*, certificate*, backup*, data loss, safety, unsafe, injur*, fire, gas,
    leak*, flood*, mou?ld, allerg*, medic*, prescription*, dose*, insulin, blood, doctor*, hospital*, surgery,
    offer letter, application, deadline*, shipment*, signed, signature, sign-?off, approv*"""
)
URGENT = _cue(
    """urgent*, asap, as soon as possible, immediately, right away, critical, blocked, blocking, blocker, holding up,
    time-sensitive, last chance, final notice, overdue, can't (?:proceed|start|continue|go ahead), otherwise"""
)
NO_HURRY = _cue(
    """no (?:rush|hurry|pressure), not urgent, whenever, when you (?:get|have) (?:a|the|some) (?:chance|moment|time),
    some ?time, at some point, some ?day, one of these days, if you (?:like|want|need|have any), feel free,
    optional"""
)
CHASE = _cue(
    """any (?:update|news|word|progress|luck|thoughts)s?, follow(?:ing)?\\Wup, circling back, bumping, chasing,
    (?:gentle|friendly|second|another) (?:nudge|reminder), still (?:need|waiting), (?:haven't|not) heard,
    did you (?:see|get) my, (?:had|get|got) a chance to, asking again, (?:second|third) time (?:asking|I)"""
)
SALES_PITCH = _cue(
    r"""(?:book|schedule|for|see) a (?:quick |short |free )?demo, \d\d\W?min(?:ute)?s? (?:call|chat|of your time),
    free trial, companies like yours, our (?:platform|solution), reaching out, came across your, unsubscribe,
    leave (?:us )?a review, (?:short|quick|our) survey, exciting (?:opportunity|role)"""
)
# Work that leaves a trace in writing, so that finding none means something.
DELIVERABLE = _cue(
    """send*, e-?mail*, forward, share, submit*, file, upload*, publish*, deliver*, draft*, write, review*, finish*,
    complete, prepare, sign, return, confirm*, approve, get back, get you, fix, update*, pay, transfer, circulate,
    report, slides, deck, numbers, figures, estimate, feedback, comments, over to you, with you, ready, you'll have"""
)
JOB = _cue(
    """backup*, backed up, back-up, snapshot*, sync*, export*, import*, job, jobs, cron*, batch, pipeline*, etl,
    build*, deploy*, scan*, replica*, heartbeat, health ?check*, monitor*, report, reports, reconcil*, processed,
    generated, uploaded, completed, succeeded, successful*, passed, sensor*, reading, readings, meter, logger,
    check-?in, checked, checks?, statement, timesheet*, tracking, rotat*, archiv*, refresh*"""
)
NEWSLETTER = _cue(
    r"""newsletter*, unsubscribe, digest, headlines, top stories, edition, \d{1,2}% off, deals?, shop now, promo*,
    read more, sponsored, of the day, horoscope, forecast, streak, marketing, recommended for you, trending"""
)
SMALL_TALK = _cue(
    """lunch, breakfast, dinner, coffee, tea, walk*, weather, stand-?up, gym, yoga, jog*, steps, workout, slept,
    sleep, woke, mood, commute, meditat*, inbox, pages, wordle, km, miles"""
)
TROUBLE = _cue(
    """worr*, concern*, nervous, uneasy, afraid, risk*, problem*, trouble*, issues? with, broken?, break, breaks,
    breaking, fail*, errors?, bugs?, buggy, crash*, freez(?:es|ing), hang(?:s|ing), slow*, sluggish, laggy, flaky,
    tim(?:es|ed|ing) out, timeouts?, stuck, outage*, (?:is|was|went|been|are) down, complain*, unhappy, angry, upset,
    frustrat*, leak*, drip*, damp, smell*, crack*, damag*, faulty, defect*, unsafe, dangerous, wrong, incorrect,
    missing, delay*, slipping, behind schedule, declined, rejected, bounc(?:ed|ing), twice, dropp(?:ing|ed) out,
    keeps? \\w+ing, overheat*, stopped, aborted, acting up, playing up,
    (?:not|isn't|aren't|doesn't|don't|didn't|won't|hasn't|haven't|can't|cannot|couldn't|unable to)
    (?:been |be )?(?:work*|load*|open*|start*|run*|arriv*|show*|connect*|log in|sign in|access|clos*|lock*|print*)"""
)
_AMISS = _cue(
    r"""not, never, \w+n[’\x27]t, cannot, too \w+, again, still, yet another, barely, hardly, felt, seem(?:s|ed),
    no (?:hot|one|way|sign), had to, anyone else, nearly, almost"""
)
# Words of trouble that don't say which.
FEELING = _cue(
    """worr*, concern*, nervous, uneasy, afraid, risk*, problem*, trouble*, complain*, unhappy, wrong, serious*"""
)
# Trouble that is denied, and so is none.
_DENIABLE = (
    "worr*|concern*|problem*|trouble*|issue*|error*|fail*|risk*|delay*|complain*|wrong|missing|leak*|bug*|crash*"
)
_NO_TROUBLE = _cue(
    rf"(?:no|not|zero|0|without|never|nothing|don't)(?: \w+)? (?:{_DENIABLE}), (?:{_DENIABLE})[:=]? (?:0|none)"
)
ODD = _cue(
    """odd, weird, strange, suspicious, why, noticed, look(?:ing|ed)? into, investigat*, zero, empty, blank, spik*,
    jump*, doubled, tripled, dropped, (?:too|so|very|way) (?:high|low),
    (?:haven't|hasn't|not) (?:seen|had|got|come|heard), any (?:news|word|update*), what happened, where is, where's,
    still (?:no|not|nothing|waiting)"""
)
REASON = _cue("because, due to, thanks to, owing to, caused by, as expected")
THANKS = _cue("thanks for, thank you for, received, got (?:it|them|the), looks (?:good|great)")
HANDED_OVER = _cue(
    "done, sent, attached, here (?:it is|you go|they are|is|are), here's, uploaded, shared, paid, booked"
)
SETTLED = _cue(
    """fixed, resolved, solved, sorted, repaired, restored, replaced, patched, reverted, rolled back, re-?enabled,
    restarted, back (?:to normal|up|online), (?:works|working|running|fine|normal) (?:again|now), all clear,
    false alarm, taken care of, dealt with, no longer an? (?:issue|problem|concern)"""
)
_NOT_YET = _cue(
    r"""not, never, \w+n[’\x27]t, will, \w+[’\x27]ll, should, must, needs?, until, once, if, when, hope*, get,
    getting, to be, can, could, please, still, yet, unless"""
)
CHANGE = _cue(
    """chang(?:ed|e to|ing), moved, moving, switch(?:ed|ing|over), migrat*, upgrad(?:ed|ing), updated,
    deploy(?:ed|ing), install(?:ed|ing), replaced, rotated, renamed, swapped, reconfigured, enabled, disabled,
    turned (?:on|off), merged, removed, rolled out, went live, cut over, launched, shipped, released, patched,
    rebooted, reset, revoked, set up,
    new (?:account|plan|provider|supplier|version|system|server|key|keys|password|router|firmware), (?:\\w+ )change"""
)
# What may upset a plan.
UPSET = _cue(
    """cancel*, postpon*, reschedul*, pushed, brought forward, expir*, discontinu*, unavailable, sold out,
    out of stock, no longer, closed, closing, strike, recall*, resign*, leaving, freeze, frozen, only, not until,
    can't, cannot"""
)
SYSTEM = _cue(
    """account*, server*, host*, database*, config*, setting*, key, keys, token*, password*, credential*, provider*,
    version, firmware, software, plugin*, integration*, api, dns, domain, firewall, router, network, site, website,
    system*, platform, script*, permission*, billing"""
)
ON_PURPOSE = _cue(
    """on purpose, deliberate*, intentional*, as (?:planned|expected|agreed), (?:is|are|was|that's) expected, expect,
    retir*, decommission*, discontinu*, sunset*, cancel*, paus*, suspend*, (?:shut|shutting|wound|winding) down,
    (?:turn|switch)(?:ed|ing)? (?:\\w+ ){0,4}off, no longer, no more, won't be, will (?:stop|end|be|drop|read|show),
    (?:last|final) (?:one|day|report|run|dose), unsubscribed, wrapped up, finished the, planned, one-off"""
)
AWAY = _cue(
    """holiday*, vacation, (?:on|annual|parental|sick) leave, out of (?:the )?office, ooo, pto, (?:days?|week) off,
    (?:i'm|i am|i'll be|we're|is|are) (?:away|off|out|travell?ing), off (?:sick|until|next|for), back on,
    closed (?:for|until|from|all|this|next|today|tomorrow), shutdown"""
)
# Figures of which less is better, so that a fall or a zero is good news.
UNWANTED = _cue(
    """errors?, fail*, bugs?, incidents?, complain*, warnings?, alerts?, crash*, tickets?, backlog, outstanding,
    overdue, unread, pending, queue*, latency, downtime, defects?, reject*, bounce*, returns, refunds?, cancell*,
    no-shows?, absen*, spam, threats?, vulnerab*, waiting, pain, debt, owed, to go, retries, timeouts?, issues?,
    churn*"""
)

_WHEN = """today tonight yesterday tomorrow morning afternoon evening night overnight daily nightly weekly monthly day
    week month year weekend am pm last next now far utc"""
# A log words the same routine result in many ways.
_ROUTINE = """ok okay fine good done complete completed finished ran run went succeeded success successful successfully
    usual normal came come around approx roughly total still without zero nil none re fw fwd"""
_COMMONPLACE = """hi hello hey dear thanks thank regards best cheers sorry yes yeah yep sure well really quite bit lot
    little much many few one two three first second another other else every each something someone somebody thing
    everyone everything nothing people anybody way time hour minute moment new old big small long great bad better
    right back even ever never always already yet soon later since until while because though although however maybe
    might must need want like know think thought feel felt seem look see saw seen say said tell told ask hear heard
    mention notice make made take took give gave go going gone getting keep kept put use try find found work help
    start happen send sent call talk check mean team guy fyi quick question update note email mail message meeting
    can't won't didn't doesn't haven't hasn't wasn't aren't couldn't wouldn't shouldn't there's he's she's they're
    they've what's down through between during under per via same whole half either honestly actually probably
    pretty getting issue able cannot"""
_NOT_SHAPE = key_words(" ".join([_WHEN, *WEEKDAYS, *SHORT_WEEKDAYS, *MONTHS, *SHORT_MONTHS, _ROUTINE]))
_NOT_TOPIC = _NOT_SHAPE | key_words(_COMMONPLACE)
# "Shop A" and "Shop B" differ in nothing else.
_LETTER = re.compile(r"(?<=\w )[A-HJ-Z]\b(?!['’])")


def shape_words(text: str) -> frozenset[str]:
    """What stays the same in a line that recurs: no figures, dates or ways of saying that all went well."""
    stems = {stem(word) for word in words_of(text) if word not in STOP_WORDS and len(word) > 1 and word[0].isalpha()}
    return frozenset(map(sys.intern, stems - _NOT_SHAPE)).union(_LETTER.findall(text))


@lru_cache(maxsize=256)
def topic_words(text: str) -> frozenset[str]:
    """What a text is about, without the words that any text may hold."""
    return frozenset(sys.intern(word) for word in key_words(text) - _NOT_TOPIC if word[0].isalpha())


def has_stakes(text: str) -> bool:
    return bool(MONEY.search(text) or STAKES.search(text) or re.search(r"[$€£¥₹] ?\d{1,3}[,.]?\d{2}", text))


def tells_of_trouble(text: str) -> bool:
    return bool(TROUBLE.search(_NO_TROUBLE.sub("", text)))


def hints_at_trouble(text: str) -> bool:
    return bool(_AMISS.search(_NO_TROUBLE.sub("", text)))


def says_settled(text: str) -> bool:
    """It has been put right: not that it will be, should be or hasn't been."""
    found = SETTLED.search(text)
    if not found or text.rstrip().endswith("?") or re.search(r"\b(?:but|still)\b", text[found.end() :], re.IGNORECASE):
        return False
    clause = re.split(r"[,;:]", text[: found.start()])[-1]
    return not _NOT_YET.search(clause)
