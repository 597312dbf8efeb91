"""Every person, company and number here is synthetic."""

import re

import pytest

from rag_regression.privacy.sanitizer import Sanitizer
from rag_regression.settings.privacy import PrivacySettings

ARTICLES = [
    "Tallyfern connects from 203.0.113.10. Write to help@tallyfern.example. See https://help.tallyfern.example/sso.",
    "Use Fernsync to copy data. For example, invite Dmitri Volkov as a viewer of the workspace.",
]

# What must go is in «marks», and everything else must stay.
REMOVED = [
    ("PERSON", "Please ask «Maria Okonkwo» about the refund."),
    ("PERSON", "please ask «maria okonkwo» about the refund"),
    ("PERSON", "PLEASE ASK «MARIA OKONKWO» ABOUT THE REFUND"),
    ("PERSON", "my name is «hope long» and the export fails"),
    ("PERSON", "I spoke to «Dr. Anneke van der Berg» yesterday."),
    ("PERSON", "My colleague «Jose\u0301 A. Nu\u0301n\u0303ez» cannot sign in."),
    ("PERSON", "the export fails\n«senthil kumaran»\nokay"),
    ("PERSON", "It still fails.\n\nKind regards,\n«Sunny Day»"),
    ("PERSON", "«Dmitri Volkov» was charged twice."),
    ("PERSON", "See Invoice_«MariaOkonkwo»_2026.pdf."),
    ("USERNAME", "Locked out: «jneil88»."),
    ("SECRET", 'The password was "«blue horse battery»".'),
    ("ID", "The sort code is «20-45-67»."),
    ("ORG", "We are «Brightwater Logistics GmbH» and need an invoice."),
    ("ORG", "our company name is «blue kettle»"),
    ("EMAIL", "Write to «o'neil.jo+tag@mail.fernbrook.example»."),
    ("EMAIL", "Write to «jo @ fernbrook.example» today"),
    ("EMAIL", "Write to «jo dot neil at fernbrook dot com» today"),
    ("EMAIL", "Write to «joneil[at]fernbrook.example» today"),
    ("EMAIL", "Write to «jo＠fernbrook.example» today"),
    ("EMAIL", "my email is «joneil 88 gmailcom»"),
    ("PHONE", "Call «+44 (0)20 7946 0958» after lunch."),
    ("PHONE", "Call «(415) 555-0150 x12» after lunch."),
    ("PHONE", "Call «415\u00a0555\u00a00150» after lunch."),
    ("PHONE", "My mobile is «07700900123»."),
    ("ADDRESS", "Send it to «11 Alder Hollow Road, Fernbrook, OR 97000» please."),
    ("ADDRESS", "send it to «221b baker street london» please"),
    ("ADDRESS", "We moved to «Lindenstrasse 14, 10969 Berlin» last week."),
    ("ADDRESS", "Use «PO Box 4471» instead."),
    ("CARD", "You charged «4111 1111 1111 1112» twice."),
    ("CARD", "You charged «4111-1111-111-1111» twice."),
    ("CARD", "You charged **** **** **** «4242» twice."),
    ("CARD", "It is «4111 1111 1111 1111», exp «08/29»."),
    ("IBAN", "Refund to «DE89 3704 0044 0532 0130 01» please."),
    ("IBAN", "refund to «gb00west12345698765432» please"),
    ("ID", "Account «ACCT-88213» was charged twice for order «ORD-551902»."),
    ("ID", "My order #«48213» is late, and so is invoice «INV-2026-00412»."),
    ("ID", "The card ending in «4242» was declined."),
    ("ID", "change my seat\n«qp 71 z 4»\nthanks"),
    ("ID", "The customer is «cus_Nf3kQ9zLm2»."),
    ("ID", "See https://help.tallyfern.example/users/«jneil»/export?format=csv&ref=«a81f3»"),
    ("USERNAME", "My username is «jneil_88» on the forum."),
    ("USERNAME", "Ping «@jneil» about it."),
    ("USERNAME", "It is in C:\\Users\\«Jo Neil»\\AppData\\Roaming."),
    ("USERNAME", "It is in /home/«will»/exports."),
    ("IP", "Requests from «198.51.100.23» and «2001:db8::8a2e:370:7334» are blocked."),
    ("SECRET", "My password is «Tr0ub4dor&3» and it fails."),
    ("SECRET", "My password is «zorblatt»."),
    ("SECRET", "password: «sunshine»"),
    ("SECRET", "I use the key «sk_live_4eC39HqLyjWDarjt» for that."),
    ("SECRET", "Authorization: Bearer «9f8e7d6c5b4a»"),
    ("SECRET", "The PIN is «4821»."),
    ("URL", "See «https://admin.tallyfern.example/accounts/991» for the notes."),
    ("URL", "See «https://wiki.corp/refunds» for the notes."),
    ("URL", "We sign in at «quillfeather.tallyfern.example»."),
    ("URL", "Our site is «www.quillfeather.org»."),
    ("URL", "It is on \\\\«QF-FS01»\\exports now."),
    ("EMAIL", "reach me at «jo dot neil at gmail dot com» please"),
    ("SECRET", "The password fails, and the old one was «Winter2025!» before."),
    ("SECRET", "I run curl -u «admin:Passw0rd» and it fails."),
    ("IBAN", "The BIC is «COBADEFFXXX»."),
    ("ORG", "Our company «Quillfeather & Daughters» needs exports."),
    ("ORG", "Transfer the ownership to «Grace Park», we have 25 seats."),
    ("DATE", "I was born on «4 March 1988»."),
]

KEPT = [
    "Can I get a refund within 45 days on the annual Enterprise plan?",
    "It costs $1,200 a year, or 4999 dollars for 25 seats, less 15%.",
    "I get error E4012, then 0x800CCC0E, then HTTP 503 and 550 5.7.1.",
    "The error code is 40123 and sometimes ERR-2107.",
    "Since version 115.2.1, build 20240115093012, and 10.0.19045 it fails.",
    "It fails with ORA-00942 and errno 10061 on the invoice for 1299.",
    "We use port 5432, ports 993 and 465, and localhost:8080.",
    "The export to S3 stops at 100000 rows or 2048 MB.",
    "I was charged on 2026-03-04 at 10:15 and again on 05/03/2026.",
    "Are you ISO-27001 and SOC 2 certified, and is CVE-2024-12345 fixed?",
    "It stops at 1048576 cells with an AADSTS50011 error.",
    "My password is wrong and my username is missing.",
    "The password must be 12 characters long.",
    "My name is misspelled on the invoice.",
    "Will you mark the bill as paid?",
    "Outlook and Gmail work on Windows 11 with imap.gmail.com.",
    "Fernsync fails in Tallyfern.",
    "Is 203.0.113.10 yours? I wrote to help@tallyfern.example.",
    "See https://help.tallyfern.example/billing/refunds#enterprise-refund-window.",
    "For example, invite Dmitri Volkov as a viewer of the workspace.",
    "[PERSON_1] at [ORG_2] wrote from [EMAIL_1] about order [ID_1].",
    "It is in C:\\Users\\<username>\\AppData and prefs.js.",
]


@pytest.fixture(scope="module")
def sanitizer():
    return Sanitizer(PrivacySettings(), ARTICLES, ["Tallyfern", "Set up Fernsync"])


@pytest.mark.parametrize(("kind", "marked"), REMOVED)
def test_personal_data_goes_whole_and_nothing_else_does(sanitizer, kind, marked):
    text = re.sub("[«»]", "", marked)
    found = [(span.type, text[span.start : span.end]) for span in sanitizer.detect(text)]
    assert found == [(kind, value) for value in re.findall("«(.*?)»", marked)]


@pytest.mark.parametrize("text", KEPT)
def test_what_a_test_needs_stays(sanitizer, text):
    assert sanitizer.redact(text).text == text


def test_a_signature_goes_with_its_job_title(sanitizer):
    text = "The export fails.\n\nRegards,\nJo Neil\nHead of Finance\n+1 415 555 0150"
    assert (
        sanitizer.redact(text).text == "The export fails.\n\nRegards,\n[PERSON_1]\n[SIGNATURE_1]\n[PHONE_1]"
    )
