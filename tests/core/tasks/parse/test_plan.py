import pytest

from subconscious.core.base.errors import UserError
from subconscious.core.domain.message import Party
from subconscious.core.tasks.parse import write_words
from subconscious.core.tasks.parse.phrases import Phrases
from subconscious.core.tasks.parse.plan import read_plan


def read(text):
    plan = read_plan(text)
    return " ".join([plan.kind, *plan.lists, *plan.types, *plan.places, *plan.people, *(t.words for t in plan.terms)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tell me when anyone mentions the lease", "watch lease"),
        ("LET ME KNOW IF SOMEBODY TALKS ABOUT RENT.", "watch rent"),
        ("Ping me when the contract comes up", "watch contract"),
        ("Tell me whenever the word deposit appears", "watch deposit"),
        ("Tell me when anyone mentions the report", "watch report"),
        ("keep an eye on the mortgage", "watch mortgage"),
        ("Notify me about anything to do with the visa or passport", "watch visa passport"),
        ("Watch for “Project Falcon” in #general", "watch #general Project Falcon"),
        ("When anyone mentions the boiler in Slack, tell me", "watch slack boiler"),
        ("Let me know if Dana writes", "watch Dana"),
        ("Alert me when an email from omar@example.net arrives", "watch mail omar@example.net"),
        ("Notify me about emails from my boss", "watch mail boss"),
        ("Tell me about emails from Dana", "watch mail Dana"),
        ("Tell me about mail from dana or the tax office about the lease", "watch mail dana tax office lease"),
        ("Forward bills from the bank to books@example.org", "watch bank bills"),
        ("Summarize emails from last week", "summary mail"),
        ("Summarize messages from Slack", "summary slack"),
        ("Tell me about emails from angry customers", "open"),
        ("Every morning remind me of my to-dos", "list owed"),
        ("Remind me what I need to do", "list owed"),
        ("Tell me when I'm mentioned on Slack", "watch slack me"),
        ("Check urgent emails", "urgent mail"),
        ("Is there anything important in my inbox?", "urgent mail"),
        ("Tell me about time-sensitive messages", "urgent"),
        ("What do I owe Dana?", "list owed Dana"),
        ("If anyone mentions the lease, tell me right away", "watch lease"),
        ("Check for overdue tasks", "list overdue"),
        ("Summarize what Dana said this week", "summary Dana"),
        ("Morning briefing at 7:30", "summary"),
        ("Tell me if someone in #eng is blocked", "open #eng"),
        ("Show my to-dos", "list owed"),
        ("Who owes me something?", "list waiting"),
        ("Every morning tell me what's due today", "list due"),
        ("List what is overdue", "list overdue"),
        ("Summarise the week's decisions", "list decision"),
        ("Summarize Notion updates", "summary notion"),
        ("What changed in Notion?", "summary notion"),
        ("Catch me up on WhatsApp", "summary whatsapp"),
        ("Recap emails about the budget", "summary mail budget"),
        ("Post a summary of messages in #dev to #team", "summary #dev"),
        ("Remind me every Monday to water the plants", "reminder"),
        ("Tell me when a customer sounds unhappy", "open"),
        ("Check whether any email asks for a meeting", "open mail"),
        ("Tell me when anyone mentions that they are leaving", "open"),
        ("Show me emails that are not urgent", "open"),
        ("Summarize everything except Slack", "open"),
        ("What do people need from me?", "list owed"),
        ("Fill me in on WhatsApp every evening", "summary whatsapp"),
        ("mail from billing@northwind.example", "watch mail billing@northwind.example"),
        ("slack mentions of pricing", "watch slack pricing"),
        ("watch #eng for rollback", "watch #eng rollback"),
        ("daily slack digest", "summary slack"),
        ("Please inform me for the urgent mails", "urgent mail"),
        ("Daily: what other people promised me", "list waiting"),
        ("Emails with insurance in the subject", "open mail"),
        ("Forward anything suspicious to it@example.org", "open"),
        ("Forward invoices to books@example.org but don't forward ones from the bank", "open"),
        ("Forward invoices from Ana Jones to books@example.org", "watch Ana Jones invoices"),
        ("let me know if hmrc get in touch", "watch hmrc"),
        ("tell me if the council reach out", "watch council"),
        ("let me know if hmrc don't get in touch", "silence hmrc"),
        ("In case Wei will not respond until Monday, notify me", "silence Wei"),
        ("watch for contract but not draft", "open"),
        ("watch for lease, no email", "open"),
        ("summarize everything daily but not mail", "open"),
        ("watch for budget not forecast", "open"),
        ("summarize #eng daily, do not post it anywhere", "summary #eng"),
        ("recap #support weekly but don't post it", "summary #support"),
        ("send me my to-dos on slack", "list owed"),
        ("show me my to-dos on slack", "list owed slack"),
        ("notify me on slack when anyone mentions the lease", "watch lease"),
        ("ping me when anyone mentions the lease on slack", "watch slack lease"),
        ("let me know by email if Dana writes", "watch Dana"),
        ("show me the emails that can't wait", "urgent mail"),
        ("search my inbox for warranty and tell me when new ones come", "watch mail warranty"),
        ("check slack for outage and ping me if others appear", "watch slack outage"),
        ("Make me please a resume of #eng each day", "open #eng"),
        ("Do me a precis of #ops every evening", "open #ops"),
        ("every morning remind me about emails from Dana", "open"),
    ],
)
def test_rules_take_only_what_they_fully_understand(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("on the last friday of each month remind me about expenses", "expenses"),
        ("every Tuesday remind me of timesheets", "timesheets"),
        ("remind me about invoices tomorrow at 9", "invoices"),
        ("remind me after lunch about payroll", "payroll"),
    ],
)
def test_a_reminder_with_a_time_is_not_a_watch(text, says):
    plan = read_plan(text)
    assert (plan.kind, plan.text) == ("reminder", says)


@pytest.mark.parametrize("word", ["overseas", "encrypted", "threatening", "duplicate", "zorbly"])
@pytest.mark.parametrize("text", ["Forward {} emails from Dana to a@example.org", "Forward {} mail to a@example.org"])
def test_an_unknown_word_is_never_ignored(text, word):
    plan = read_plan(text.format(word))
    assert plan.kind == "open" or word in " ".join(term.words for term in plan.terms)


@pytest.mark.parametrize(
    "exception",
    [
        *(f"{cue} #hr" for cue in ("not", "no", "never", "except", "without", "minus", "other than", "apart from")),
        *(f"{cue} #hr" for cue in ("besides", "ignoring", "excluding", "skip", "omit", "leave out", "don't use")),
        *("unless it is in #hr", "keep #hr out", "with #hr excluded"),
    ],
)
def test_a_channel_that_is_left_out_is_not_named_as_one_to_share(exception):
    plan = read_plan(f"Post a summary to #team, {exception}")
    assert (plan.kind, plan.places, plan.scope_words) == ("open", (), "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Send daily summary to Slack", ["slack.post:"]),
        ("Post a daily summary to #Team on Slack", ["slack.post:#team"]),
        ("When anyone mentions the outage, post it in #ops and #oncall", ["slack.post:#ops", "slack.post:#oncall"]),
        ("Send a summary to the general channel", ["slack.post:#general"]),
        ("DM me a summary", ["slack.post:@me"]),
        ("Email me a weekly digest", ["mail.send:me"]),
        ("Email bob@example.org a summary of Notion", ["mail.send:bob@example.org"]),
        ("Forward invoices to books@example.org.", ["mail.forward:books@example.org"]),
        ("If someone sends a bill, forward it to my accountant", ["mail.forward:"]),
        ("Draft replies to urgent emails but never send them", ["mail.draft:the sender"]),
        ("Don't post to #general, post a summary to #team", ["slack.post:#team"]),
        ("when someone mentions outage in #ops post it to #incidents", ["slack.post:#incidents"]),
        ('if anyone says "refund" forward it to a@example.org', ["mail.forward:a@example.org"]),
        ("when people in #ops post it to #incidents tell me", []),
        ("tell me when people in #ops post it to #incidents", []),
        ("when a bug is filed tell me if people in #ops post it to #incidents", []),
        ("when Dana emails forward it to a@example.org", ["mail.forward:a@example.org"]),
        ("when people in #ops post it to #incidents", []),
        ("if anyone mentions the lease do not forward it to a@example.org", []),
        ("when a bill comes Dana should forward it to a@example.org", []),
        ("send me my to-dos on slack", ["slack.post:@me"]),
        ("dm me my to-dos on slack", ["slack.post:@me"]),
        ("send me a summary of #eng via slack", ["slack.post:@me"]),
        ("let me know by email if Dana writes", ["mail.send:me"]),
        ("forward me receipts by email", ["mail.forward:me"]),
        ("send me my to-dos on slack, never send anything", []),
        ("send me a summary of the Atlas decisions by email every Friday", ["mail.send:me"]),
        ("send me what I owe Dana via slack", ["slack.post:@me"]),
        ("forward me Dana's emails via slack", ["slack.post:@me"]),
        ("send me anything from the landlord on slack", []),
        ("send me a summary of #eng, anywhere but on slack", []),
        ("if a bill comes dont send it to a@example.org", []),
        ("dont tell me by email when Dana writes", []),
        ("stop pinging me on slack when Dana writes", []),
        ("when a bill comes I'll forward it to a@example.org", []),
        ("when a bill comes let Dana forward it to a@example.org", []),
        ("send Omar the summary by email", []),
        ("tell me if anyone messages me on slack", []),
        ("summarize mail but do not ping me on slack", []),
        ("tell me about a daily post in #ops", []),
        ("Summarize unread messages", []),
        ("Send me a summary of Slack", []),
        ("Never send anything", []),
        ("Do not forward invoices to books@example.org", []),
        ("Summarize my mail without posting to #team", []),
        ("Post a summary to #team. Never send anything.", []),
        ("Tell me when Dana sends mail to bob@example.org", []),
        ("Tell me if anyone asks me to forward something to it@example.org", []),
        ('Watch for "send it to bob@example.org"', []),
        ("Summarize posts in #team", []),
    ],
)
def test_only_an_order_asks_for_a_write(text, expected):
    assert [f"{each.action}:{each.destination}" for each in read_plan(text).writes.asked] == expected


@pytest.mark.parametrize("text", ["tell me on slack if Dana writes", "when Dana emails forward it to a@example.org"])
@pytest.mark.parametrize(("chance", "count"), [(0.5, 0), (1, 1)])
def test_a_write_that_only_a_model_reads_as_an_order_waits_for_approval(monkeypatch, text, chance, count):
    monkeypatch.setattr(write_words, "chance_of", lambda *_: chance)
    writes = write_words.take_writes(Phrases(text))
    assert (len(writes.asked), writes.ask_first) == (count, bool(count))


@pytest.mark.parametrize("negation", ["do not", "dont", "never"])
def test_there_is_no_write_after_a_negation_however_sure_the_model_is(monkeypatch, negation):
    monkeypatch.setattr(write_words, "chance_of", lambda *_: 1)
    assert write_words.take_writes(Phrases(f"if Dana writes {negation} forward it to a@example.org")).asked == ()


def test_a_sender_is_matched_by_name_or_address_and_an_unknown_one_is_pointed_out(desk, world):
    task = desk.add("Tell me about emails from the bank")
    hit = world.receive("Your statement is ready.", sender=Party("Harbour Bank", "post@example.net"))
    world.receive("I got two emails from the bank.")
    assert desk.tick(task).messages == (hit.id,)
    assert not desk.tasks.propose(task.title).notes
    assert "No recent sender is called “boss”" in desk.tasks.propose("Tell me about emails from my boss").notes[0]


def test_a_schedule_given_apart_settles_words_that_cannot_be_read(desk):
    assert (
        desk.add("Remind me after lunch to stretch", schedule="daily at 13:00").schedule.words == "every day at 13:00"
    )


def test_a_proposal_shows_the_schedule_the_grant_and_the_need_for_sources(desk):
    proposal = desk.tasks.propose("Every Friday at 4pm post a summary of Notion to #team")
    assert proposal.schedule.words == "every Friday at 16:00"
    assert f"{proposal.first_run:%a %d %H:%M}" == "Fri 13 16:00"
    assert proposal.understood == "Summarises what is new in notion, and posts to #team."
    assert [str(grant) for grant in proposal.grants] == ["slack.post:#team"]
    assert proposal.needs_sources
    assert not any(desk.tasks.propose(text).needs_sources for text in ("Email me a summary", "Draft replies to Dana"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Remind me tomorrow at 9 to call the bank", "once, on Wed 11 Mar 09:00"),
        ("Remind me to call the bank on Friday", "once, on Fri 13 Mar 08:00"),
        ("Remind me in 2 hours to call the bank", "once, on Tue 10 Mar 11:00"),
        ("Remind me next week to call Ana", "once, on Mon 16 Mar 08:00"),
        ("Remind me to call Ana next month", "once, on Wed 1 Apr 08:00"),
        ("Remind me on the 15th to call Ana", "once, on Sun 15 Mar 08:00"),
        ("Remind me about the dentist tomorrow", "once, on Wed 11 Mar 08:00"),
        ("Remind me on Friday to check if the parcel came", "once, on Fri 13 Mar 08:00"),
        ("Remind me to mention the budget tomorrow", "once, on Wed 11 Mar 08:00"),
        ("Remind me tomorrow to send the weekly report", "once, on Wed 11 Mar 08:00"),
        ("remind me tmrw at 9 to call mum", "once, on Wed 11 Mar 09:00"),
        ("Remind me Friday to send the invoice", "once, on Fri 13 Mar 08:00"),
        ("Remind me Friday next week to send it", "once, on Fri 20 Mar 08:00"),
        ("Remind me March 20 to file the return", "once, on Fri 20 Mar 08:00"),
        ("Remind me to check the oven in 20 mins", "once, on Tue 10 Mar 09:20"),
        ("Remind me in half an hour to stretch", "once, on Tue 10 Mar 09:30"),
        ("Remind me in 3 months to renew", "once, on Wed 10 Jun 08:00"),
        ("Remind me this afternoon to book", "once, on Tue 10 Mar 15:00"),
        ("Remind me tomorrow evening to book", "once, on Wed 11 Mar 18:00"),
        ("Remind me tonight to book", "once, on Tue 10 Mar 21:00"),
        ("daily recap 6pm", "every day at 18:00"),
        ("Tomorrow at 5pm summarize my mail", "once, on Wed 11 Mar 17:00"),
    ],
)
def test_a_single_moment_is_not_made_daily(desk, text, words):
    assert desk.tasks.propose(text).schedule.words == words


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        (" ", {}, "no words"),
        ("word " * 200, {}, "at most 500"),
        ("Remind me to call the bank", {}, "doesn't say when"),
        ("Remind me about the dentist", {}, "doesn't say when"),
        ("Remind me to check if the parcel came", {}, "doesn't say when"),
        ("Remind me after lunch to call Ana", {}, "'after lunch' can't be read"),
        ("Remind me on Friday and Monday to water the plants", {}, "Monday' can't be read"),
        ("Remind me every year to renew", {}, "'every year' can't be read"),
        ("Remind me every February 30 to renew", {}, "February has no day 30"),
        ("Every weekday at 9am Eastern list what I owe", {}, "'Eastern' can't be read"),
        ("Every day at 9 until Friday list what I owe", {}, "'until Friday' can't be read"),
        ("Summarize mail every 3 months", {}, "'every 3 months' can't be read"),
        ("Summarize mail", {"sources": ["nowhere"]}, "no source called"),
        ("Summarize mail", {"sources": []}, "at least one source"),
        ("Summarize mail", {"allow": ["mail.delete:all"]}, "not an action"),
        ("Summarize mail", {"allow": ["mail.send:*"]}, "one destination"),
        ("Summarize mail", {"allow": ["mail.send:a@example.org, b@example.org"]}, "one destination"),
        ("Post a summary to #team", {}, "--source"),
        ("Send daily summary to Slack", {"allow": ["slack.post:#team"]}, "--source"),
    ],
)
def test_a_task_that_cannot_work_is_refused_and_not_stored(desk, text, options, said):
    with pytest.raises(UserError, match=said):
        desk.tasks.add(text, **options)
    assert all(task.system for task in desk.tasks.all())
