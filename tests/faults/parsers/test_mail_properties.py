import html
import io
from datetime import UTC, datetime, timedelta, timezone
from email.header import Header
from email.utils import format_datetime, formataddr
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from subconscious.core.domain.message import Party
from subconscious.core.sources.mail.formats import mbox
from subconscious.core.sources.mail.parse import parse_mail
from subconscious.core.sources.mail.parsing.headers import parse_date, readable
from subconscious.core.sources.mail.parsing.html_text import html_to_text
from subconscious.core.sources.mail.parsing.parties import parse_parties
from subconscious.core.sources.mail.text.footers import without_footers
from subconscious.core.sources.mail.text.own_words import passages
from subconscious.core.sources.mail.text.quoted_dates import quoted_date
from subconscious.core.sources.mail.text.signatures import without_signature
from tests.support import mails
from tests.support.strategies import phrases, soup

SENT = datetime(2031, 3, 10, 9, tzinfo=UTC)
ANN = Party("Ann Lee", "ann@example.com")
INTRODUCTIONS = [
    "On Mon, 2 Mar 2026 at 09:30, Ann Lee <ann@example.com> wrote:",
    "Am 02.03.2026 um 09:30 schrieb Ann Lee <ann@example.com>:",
]
HEADERS = "From: Ann Lee <ann@example.com>\nSent: Monday, March 2, 2026 9:30 AM\nTo: Bo\nSubject: Plan"
LINES = "¬".join([*INTRODUCTIONS, *HEADERS.split("\n")]) + (
    "¬¬>¬> >¬> word¬-- ¬--¬Best,¬Ann Lee¬P.S. more¬+1 555 010 0100¬Sent from my iPhone¬-----Original Message-----"
    "¬---------- Forwarded message ---------¬Begin forwarded message:¬----- End forwarded message -----¬________"
    "¬This email is confidential.¬To unsubscribe, click here.¬Please send it."
)
DATES = "Mon,¬2¬31¬Mar¬2026¬0001¬9999¬09:30¬25:61¬PM¬+0100¬-9999¬+24¬GMT¬3/4/26¬2026-03-02¬T"
STYLES = (
    "color:¬background:¬font-size:¬font:¬opacity:¬height:¬display:¬none¬;¬rgb(¬hsl(¬)¬,¬0¬-1¬1e9¬200%¬9em¬#¬fff¬\\¬/*"
    "¬!important¬ ¬{¬}¬@media¬p¬hsl(1,200%,200%)¬rgba(0,0,0,9)"
)

sentences = phrases.map("The {} is there.".format)
moments = st.datetimes(datetime(1990, 1, 1), datetime(2030, 1, 1)).map(lambda t: t.replace(second=0, microsecond=0))


def is_drawn_from(part, whole):
    """Whether `part` is `whole` with some characters left out, spaces aside."""
    remaining = iter(whole)
    return all(character in remaining for character in "".join(part.split()))


@given(
    st.lists(st.lists(st.sampled_from(["From here on", "From -", "A: b", "", "x" * 70_000]), max_size=5), min_size=1),
    st.integers(1, 200),
)
def test_an_mbox_gives_back_the_mails_that_were_put_in(bodies, block):
    raws = [f"Subject: {n}\n\n" + "".join(f"{line}\n" for line in body) for n, body in enumerate(bodies)]
    file = io.BufferedReader(io.BytesIO(mails.mbox(*map(str.encode, raws))))
    assert mbox.is_mbox(file)
    with patch.object(mbox, "BLOCK_BYTES", block):
        assert [entry.raw.decode() for entry in mbox.entries(file)] == [f"{raw}\n" for raw in raws]


@given(sentences, phrases, st.booleans())
def test_a_mail_reads_as_it_was_written(body, subject, as_html):
    parts = {"body": None, "html": f"<p>{body}</p>"} if as_html else {"body": body}
    item = parse_mail(mails.mail(subject=subject, **parts), arrived=SENT)
    assert (item.subject, item.body) == (subject, body)


@given(st.lists(sentences, min_size=1, max_size=3), st.lists(sentences, min_size=1), st.sampled_from(INTRODUCTIONS))
def test_a_reply_keeps_its_own_words_above_or_below_the_quote(own, earlier, introduction):
    answer, quote = "\n".join(own), "\n> ".join([introduction, *earlier])
    outlook = "\n".join([answer, "", "-----Original Message-----", HEADERS, "", *earlier])
    for text in (f"{answer}\n\n{quote}", f"{quote}\n\n{answer}", outlook):
        found = passages(text, subject="Re: Plan", is_reply=True, sent=SENT)
        assert [(passage.text, passage.author) for passage in found] == [(answer, None)]


@given(sentences, sentences)
def test_a_forward_is_credited_to_its_author(own, theirs):
    text = f"{own}\n\n---------- Forwarded message ---------\n{HEADERS}\n\n{theirs}"
    found = passages(text, subject="Fwd: Plan", is_reply=False, sent=SENT)
    assert [(passage.text, passage.author) for passage in found] == [(own, None), (theirs, ANN)]


@given(soup(LINES, "\n"), st.sampled_from(["Plan", "Re: Plan", "Fwd: Plan"]))
def test_dropping_quotes_signatures_and_footers_adds_nothing(text, subject):
    found = passages(text, subject=subject, is_reply=False, sent=SENT)
    assert is_drawn_from("".join(passage.text for passage in found), text)
    assert is_drawn_from(without_signature(text, ANN), text)
    assert is_drawn_from(without_footers(text), text)


@given(st.lists(sentences, min_size=1), st.sampled_from(["-- \nAnn Lee\nAcme", "Best,\nAnn", "Sent from my iPhone"]))
def test_only_the_signature_goes(lines, signature):
    text = "\n".join(lines)
    assert without_signature(f"{text}\n\n{signature}", ANN) == text


@given(st.lists(phrases, min_size=1, max_size=5))
def test_a_list_of_people_reads_back(names):
    people = tuple(Party(name, f"p{n}@example.com") for n, name in enumerate(names))
    assert parse_parties(", ".join(formataddr((each.name, each.address)) for each in people)) == people


@given(soup('Ann¬ ¬,¬;¬:¬"¬<¬>¬(¬)¬\\¬@¬a@b.example¬[mailto:¬]¬=?utf-8?b?¬?=¬/¬ on behalf of '))
def test_any_header_gives_people_with_a_label_and_one_bare_address(text):
    for party in parse_parties(text):
        assert party.label
        assert not party.address or (party.address.count("@") == 1 and not set(party.address) & set(' <>",;'))


@given(phrases, st.sampled_from(["utf-8", "iso-8859-1"]), st.integers(20, 78))
def test_encoded_words_read_back_however_they_are_folded(text, charset, width):
    assert readable(Header(text, charset, width).encode()) == text


@given(moments, st.integers(-48, 56), st.sampled_from(["%a, %d %b %Y at %H:%M %z", "%B %d, %Y %I:%M %p %z"]))
def test_dates_read_back_from_headers_and_quotes(moment, quarters, form):
    moment = moment.replace(tzinfo=timezone(timedelta(minutes=15 * quarters)))
    assert parse_date(format_datetime(moment)) == quoted_date(f"{moment:{form}}", SENT) == moment


@given(soup(DATES, " ", 7))
def test_any_date_is_plausible_or_none(text):
    for moment in filter(None, (parse_date(text), quoted_date(text, SENT))):
        assert moment.utcoffset() is not None
        assert 1970 <= moment.astimezone(UTC).year <= 2100


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["p", "div", "b", "pre"]),
            st.sampled_from(["", "hidden", "class=gone", "style='font-size:0'", "style='color:#fff'"]),
            phrases | st.sampled_from(["<b>", "&amp;", "a<b", "<!--"]),
        )
    )
)
def test_html_shows_the_visible_words_and_no_others(parts):
    page = "".join(f"<{tag} {hiding}>{html.escape(text)}</{tag}> " for tag, hiding, text in parts)
    shown = html_to_text(page + "<style>.gone{display:none}</style>")
    assert shown.split() == " ".join(text for _, hiding, text in parts if not hiding).split()


@given(soup(STYLES), soup("<¬>¬</¬p¬td¬<style>¬<pre>¬<!--¬&#0;¬&#xd800;¬&#x202e;¬<meta charset=utf-16>¬</html>¬word"))
def test_any_style_and_markup_leave_earlier_text_alone(style, markup):
    shown = html_to_text(f'<div style="display:block">First</div><p style="{style}">x</p><style>p{{{style}}}</style>')
    assert shown.split()[0] == "First"
    assert html_to_text(f"<div>First</div>{markup}").encode().lstrip().startswith(b"First")
