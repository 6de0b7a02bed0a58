from subconscious.models.reader.notice_gist import with_gist
from subconscious.models.reader.schema import Line, LineLabel

CODE = ["Your sign-in code", "Here is your verification code: 552 190.", "Type it into the app."]
BILL = ["Your water bill is overdue", "Amount due: £61.20", "Please pay by 3 April."]


def judged(audience, texts, confidence, facts=("only_recipient",)):
    labels = [LineLabel(), LineLabel(), LineLabel("request", confidence)]
    audience, labels = with_gist(audience, [Line(text, facts) for text in texts], labels)
    return audience, labels[-1].label, labels[-1].confidence > confidence


def test_an_order_in_a_notice_that_needs_nothing_is_no_job():
    assert judged("notice", CODE, 0.7)[:2] == ("notice", "nothing")


def test_a_doubted_bill_is_surer_and_is_a_notice_even_if_it_read_like_an_advert():
    assert judged("broadcast", BILL, 0.4) == ("notice", "request", True)


def test_peoples_mail_and_announcements_to_many_are_left_as_they_were_read():
    assert judged("personal", CODE, 0.7) == ("personal", "request", False)
    assert judged("broadcast", CODE, 0.7) == ("broadcast", "request", False)
    assert judged("broadcast", BILL, 0.7, ("crowd",)) == ("broadcast", "request", False)
