from datetime import date

import pytest

from subconscious.core.domain.search import Filter

PAY = "Please pay your gas bill of £86.40 by 27 March."
PAID = "Your payment of £86.40 has reached us."
RECEIPTS = "Northflame Payments <receipts@mail.northflame.co.uk>"
FAILED = "mx.example.org; spf=fail smtp.mailfrom=northflame.co.uk; dmarc=fail header.from=northflame.co.uk"
UNCONFIRMED = "mx.example.org; spf=pass smtp.mailfrom=elsewhere.example"


@pytest.fixture(autouse=True)
def script(worker):
    worker.marks[PAID], worker.verdicts[PAID], worker.titles[PAY] = ["settled"], "delivered", "Pay your gas bill"


@pytest.mark.parametrize("auto_submitted", ["auto-generated", None])
def test_a_bill_is_an_item_with_its_date_amount_and_firm_and_makes_no_person(app, notice, world, auto_submitted):
    notice("Your bill", PAY, "North Flame <accounts@northflame.co.uk>", auto_submitted=auto_submitted)
    [item] = app.memory.concepts(Filter(), 0)
    assert (item.body, item.due) == ("Pay your gas bill (North Flame, £86.40)", date(2026, 3, 27))
    assert (item.owner, item.counterpart) == ("me", "North Flame")
    assert (item.metadata["amount"], item.metadata["currency"]) == ("86.40", "GBP")


@pytest.mark.parametrize(
    "rows",
    [
        [
            ["Issued", "10 March 2026"],
            ["Previous balance", "£120.00"],
            ["Amount due", "£86.40"],
            ["Due date", "27 March"],
        ],
        [
            ["Period"],
            ["1 Mar - 31 Mar"],
            ["Last bill"],
            ["£120.00"],
            ["Total"],
            ["£86.40"],
            ["Due date"],
            ["27/03/2026"],
        ],
        [["Invoice", "Date", "Due date", "Total"], ["1042", "10 Mar 2026", "27 Mar 2026", "£86.40"]],
        [["Late fee: £120.00"], ["To pay: £86.40"], ["Pay by: Friday 27 March"], ["Next reading: 30 April"]],
    ],
)
def test_the_date_and_amount_may_stand_in_a_table(notice, world, rows):
    table = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    notice("Your bill", None, html=f"<p>Please pay your bill.</p><table>{table}</table><a href='x'>Please pay</a>")
    [item] = world.items()
    assert (item.quote, item.due, item.metadata["amount"]) == ("Please pay your bill.", date(2026, 3, 27), "86.40")


@pytest.mark.parametrize(
    ("subject", "body", "due"),
    [
        ("Your bill is due on 27 March", "Please pay online.", date(2026, 3, 27)),
        ("Your bill", "Please pay for 1 March to 31 March.\nIssued: 10 March 2026\nDue date: 3 March", None),
        ("Your card", "Please update your card.\nIt expires 04/26.", date(2026, 4, 30)),
    ],
)
def test_only_a_limit_that_is_ahead_is_the_due_date(notice, world, subject, body, due):
    notice(subject, body)
    assert [each.due for each in world.items()] == [due]


@pytest.mark.parametrize(
    "headers",
    [
        {"x_spam_flag": "YES"},
        {"auto_submitted": "auto-replied"},
        {"authentication_results": FAILED},
        {"sender": "MAILER-DAEMON@example.org"},
        {"to": "team@lists.example.org", "list_post": "<mailto:team@lists.example.org>"},
    ],
)
def test_spam_bounces_forgeries_and_list_posts_make_nothing(notice, world, headers):
    notice("Your bill", PAY, **headers)
    assert world.items() == []


def test_an_advert_makes_nothing_whatever_its_markup_says(app, notice, world, worker):
    worker.audiences["Sale"] = "broadcast"
    schema = [{"@type": "Invoice", "paymentDueDate": "2026-03-27"}, {"@type": "Event", "startDate": "2026-03-27"}]
    notice("Sale", PAY, schema=schema)
    assert not world.items() and not app.agenda("2026-03-27", "2026-03-27").events


@pytest.mark.parametrize(
    ("receipt", "headers", "status"),
    [
        (f"{PAID}\nInvoice 1042", {"sender": RECEIPTS}, "done"),
        (f"{PAID}\nInvoice 1043", {"sender": RECEIPTS}, "open"),
        ("Your payment of £45.00 has reached us.", {}, "open"),
        (PAID, {"sender": "Northflame <billing@southflame.co.uk>"}, "open"),
        (PAID, {"authentication_results": FAILED}, "open"),
        (PAID, {"authentication_results": UNCONFIRMED}, "open"),
    ],
)
def test_only_the_firms_honest_receipt_for_that_bill_closes_it(notice, world, worker, receipt, headers, status):
    worker.verdicts[receipt.partition("\n")[0]] = "delivered"
    notice("Invoice 1042", PAY)
    notice("Thank you", receipt, **headers)
    assert [each.status for each in world.items()] == [status]


def test_machine_mail_that_sounds_personal_can_close_an_item_but_makes_none(notice, world, worker):
    worker.audiences["Thank you"] = "personal"
    notice("Your bill", PAY)
    notice("Thank you", f"{PAID} Could you rate us?")
    assert [each.status for each in world.items()] == ["done"]


def test_one_form_filled_in_for_two_people_is_two_items(notice, world):
    for name in ("Ada", "Tom", "Ada"):
        notice(f"Leave request from {name}", "Please approve this request.")
    assert [len(each.receipts) for each in world.items()] == [1, 0]


def test_an_unsolicited_bill_and_its_reminders_raise_no_alarm(app, notice, world):
    task = app.tasks.add("Check urgent emails")
    notice("Your bill", "Please pay £20 by tomorrow.", auto_submitted=None)
    notice("Again", "Any update? Please pay £20 by tomorrow, it is urgent.", auto_submitted=None)
    app.run(["tick", "ruminate"])
    assert [entry.state for entry in app.tasks.log(0, task=task.id)] == ["noop"]
    assert app.rumination.threads(0) == []


def test_people_at_a_public_provider_are_not_one_firm(notice, world, worker):
    bill = notice("Your bill", PAY, "Arden Pianos <arden@gmail.com>")
    notice("Thank you", PAID, "Arden Pianos <other@gmail.com>")
    worker.audiences["Re: Your bill"] = "personal"
    notice("Re: Your bill", PAID, "Arden Pianos <other@gmail.com>", auto_submitted=None, in_reply_to=bill.remote_id)
    assert [each.status for each in world.items()] == ["open"]


def test_a_receipt_that_arrives_first_still_closes_its_bill(notice, world):
    world.advance(days=2)
    notice("Thank you", PAID, RECEIPTS)
    world.advance(days=-2)
    notice("Your bill", PAY)
    world.advance(days=3)
    world.index()
    assert [each.status for each in world.items()] == ["done"]


def test_a_reminder_merges_and_next_months_bill_does_not_and_one_payment_settles_one(notice, world, worker):
    april = PAY.replace("March", "April")
    worker.verdicts[april] = "chased same"
    notice("Your bill", PAY)
    world.advance(days=10)
    notice("A nudge", "We need to have £86.40 by 27 March.", RECEIPTS)
    assert [[receipt.role for receipt in each.receipts] for each in world.items()] == [["repeated"]]
    world.advance(days=20)
    notice("Your bill", april)
    notice("Thank you", PAID)
    assert [(each.due.month, each.status) for each in world.items()] == [(3, "done"), (4, "open")]


def test_an_automatic_charge_is_a_deadline_that_its_own_receipt_retires(notice, world, worker):
    renews = "Your plan renews and £86.40 will be debited."
    worker.labels[renews], worker.verdicts[PAID] = "deadline", ""
    notice("Your plan", f"{renews}\n\nRenewal date: 27 March")
    notice("Last month's receipt", PAID)
    assert [(each.kind, each.due, each.status) for each in world.items()] == [("deadline", date(2026, 3, 27), "open")]
    world.advance(days=17)
    notice("Thank you", PAID)
    assert [each.status for each in world.items()] == ["done"]


@pytest.mark.parametrize(("body", "found"), [("Sum: €40,00\nUntil 27 March", 1), ("Hello there.", 0)])
def test_json_ld_counts_only_for_what_the_text_shows(notice, world, body, found):
    invoice = {"@type": "Invoice", "paymentDueDate": "2026-03-27", "totalPaymentDue": {"price": 40}}
    notice("Water", body, schema=invoice | {"paymentStatus": "https://schema.org/PaymentDue"})
    expected = ("Pay: Water (Northflame, €40,00)", date(2026, 3, 27))
    assert [(each.body, each.due) for each in world.items()] == [expected] * found


def test_a_bill_leads_today_only_once_its_firm_has_written_regularly(app, notice, world):
    for number in range(2):
        notice(f"Reading {number}", "We have your meter reading.", RECEIPTS)
        world.advance(days=15)
    notice("Your bill", "Please pay £20 by tomorrow.", "Northflame <billing@northflame.example>")
    notice("Last warning", "Please pay £25 by tomorrow.", "Northflame <billing@northflame.example>")
    assert app.today().picks == [] and len(app.today().owed) == 2
    notice("Your bill", "Please pay £30 by tomorrow.")
    assert app.today().picks[0].item.metadata["amount"] == "30.00"


GERMAN = "Bitte überweisen Sie den offenen Betrag auf unser Konto."
FRENCH = "Merci de régler votre facture depuis votre espace client."


@pytest.mark.parametrize(
    ("asking", "table", "due", "amount"),
    [
        (GERMAN, "Datum 10.03.2026\nBetrag 86,40 €\nFällig am 27.03.2026\nNächste Ablesung 30.04.2026", 27, "86.40"),
        (GERMAN, "Netto: 72,00 €\nMwSt: 14,40 €\nGesamt: 86,40 €\n\nZahlungsziel\n\n27.03.2026", 27, "86.40"),
        (GERMAN, "Zeitraum: 01.04.2026 - 30.04.2026\nVorjahr: 120,00 €\nBetrag: 86,40 €", None, "86.40"),
        (FRENCH, "Facture Montant Date limite de paiement\nF-20931 1 204,50 € 27/03/2026", 27, "1204.50"),
        (FRENCH, "Montant\n\n86,40 €\n\nDate limite de paiement\n\n27/03/2026", 27, "86.40"),
    ],
)
def test_a_table_in_another_language_gives_its_date_and_total(notice, world, worker, asking, table, due, amount):
    worker.labels[asking] = "request"
    notice("Energie", f"{asking}\n\n{table}")
    [item] = world.items()
    assert (item.due, item.metadata.get("amount")) == (due and date(2026, 3, due), amount)


def test_a_stored_automatic_reply_loses_its_item_when_its_headers_are_read_again(app, notice, world):
    notice("Your bill", PAY, message_id="<1@northflame.co.uk>")
    world.advance(minutes=-5)
    notice("Your bill", PAY, message_id="<1@northflame.co.uk>", auto_submitted="auto-replied")
    assert world.items() == []


@pytest.mark.parametrize(
    ("table", "kind"),
    [
        ("Previous balance: £120.00\nAmount due: £86.40\nDue date: 27 March", "action_item"),
        ("Last year's price: £80.00\nPrice: £86.40\nRenews on: 27 March", "deadline"),
        ("Ihre Rechnung für Strom und Gas\nGesamtbetrag: 86,40 €\nZahlbar bis: 27. März 2026", "action_item"),
        ("Su factura de la luz\nTotal a pagar: 86,40 €\nFecha de vencimiento: 27 de marzo de 2026", "action_item"),
        ("Votre facture de gaz\nMontant TTC : 86,40 €\nDate de prélèvement : 27 mars 2026", "deadline"),
    ],
)
def test_a_notice_that_is_only_a_table_makes_its_item(notice, world, app, table, kind):
    notice("Northflame", table)
    [item] = app.memory.concepts(Filter(), 0)
    assert (item.kind, item.due, item.metadata["amount"]) == (kind, date(2026, 3, 27), "86.40")
