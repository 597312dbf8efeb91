"""Every article and address here is synthetic."""

import json

import pytest

ARTICLES = {
    "billing/refunds.md": "---\naliases: [/money-back]\n---\n## Rules\n### The window\nA.\n"
    "## Fees {#cost}\nB.",
    "02-team/index.md": "## Linux\n### Setup\nA.\n## Mac\n### Setup\nB.",
    "security/overview.md": "## Вход\nA.",
    "a/limits.md": "A.",
    "b/limits.md": "B.",
    "en/sign-in.md": "A.",
    "de/sign-in.md": "B.",
    "_redirects": "/oldest /older 301\n/older /billing/refunds#cost\n/x /y\n/y /x\n/team /a/limits",
    "zendesk.json": json.dumps(
        [{"id": 3601, "title": "T", "body": "A", "locale": c} for c in ("de", "en-us")]
    ),
}


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("kb/billing/refunds.md#the-window", "billing/refunds.md#the-window"),
        ("billing/refunds.md#gone", "billing/refunds.md"),
        ("billing\\Refunds", "billing/refunds.md"),
        ("https://help.acme.example/pt-BR/kb/refunds/?a=1#w_the-window", "billing/refunds.md#the-window"),
        ("help.acme.example/billing/refunds.html#Fees).", "billing/refunds.md#cost"),
        ("https://help.acme.example/billing/refunds#rules", "billing/refunds.md#the-window"),
        ("https://help.acme.example/billing/refunds#:~:text=fees", "billing/refunds.md"),
        ("https://help.acme.example/team#setup-1", "02-team/index.md#mac-setup"),
        ("/security/overview#%D0%B2%D1%85%D0%BE%D0%B4", "security/overview.md#вход"),
        ("https://help.acme.example/money-back#fees", "billing/refunds.md#cost"),
        ("https://help.acme.example/oldest", "billing/refunds.md#cost"),
        ("https://help.acme.example/de-at/sign-in", "de/sign-in.md"),
        ("https://help.acme.example/fr/sign-in", "en/sign-in.md"),
        ("https://acme.zendesk.example/hc/de/articles/3601-Alter-Titel", "de/3601"),
        ("https://acme.zendesk.example/hc/ja/articles/3601", "en-us/3601"),
        ("https://acme.freshdesk.example/support/solutions/articles/3601-t", "en-us/3601"),
        ("3601", "en-us/3601"),
        ("https://acme.zendesk.example/hc/en-us/articles/77-refunds", "billing/refunds.md"),
        ("https://help.acme.example/b/limits", "b/limits.md"),
        ("https://help.acme.example/limits", None),
        ("https://help.acme.example/billing/overview", None),
        ("https://acme.zendesk.example/agent/tickets/3601", None),
        ("https://bank.example/refunds", None),
        ("/x", None),
        ("https://[broken", None),
        ("", None),
    ],
)
def test_a_link_leads_to_its_section_or_article(read_files, link, expected):
    assert read_files(ARTICLES).resolve_link(link) == expected


def test_a_kb_that_knows_its_address_ignores_other_help_centres(read_files):
    kb = read_files(ARTICLES, base_url="https://help.acme.example")

    assert kb.resolve_link("https://www.acme.example/refunds") == "billing/refunds.md"
    assert kb.resolve_link("https://help.bank.example/billing/refunds") is None


def test_a_relative_link_starts_at_its_own_article(read_files):
    kb = read_files(ARTICLES)

    assert kb.resolve_link("limits.md", from_doc="b/other.md") == "b/limits.md"
    assert kb.resolve_link("#fees", from_doc="billing/refunds.md") == "billing/refunds.md#cost"
