"""A small synthetic help centre and its tickets. Every person and company in it is made up."""

import json

KB = {
    "kb/kb-2026.03.01/refunds.md": """---
url: https://help.shop.example/refunds
owner: billing
---
# Refunds

## Standard window

Starter customers can get a full refund within 30 days of the first charge.

## Enterprise window

Enterprise customers can request a full refund within 45 days of the contract start date.
""",
    "kb/kb-2026.03.01/old-refunds.md": """---
url: https://help.shop.example/old-refunds
superseded_by: refunds.md
---
# Old refund rules

Refunds are given within 10 days of a payment.
""",
    "kb/kb-2026.03.01/passwords.md": """---
url: https://help.shop.example/passwords
---
# Passwords

## Reset links

A password reset link expires after 60 minutes. Request another from the sign-in page.

## Password rules

A password needs 12 characters or more, and may not hold your name.
""",
}

REFUND = {
    "ticket_id": "T-1",
    "subject": "Refund",
    "body": "Hi,\n\nI'm Odile Marchetti from Brambleworth Ltd. Can we still get a refund on our Enterprise "
    "contract? Call me on 415-555-0132.\n\nThanks,\nOdile",
    "resolution": "Sorry, the assistant got that wrong. You can request a full refund within 45 days of the "
    "contract start date. https://help.shop.example/refunds",
    "assistant_answer": "Refunds are only possible within 14 days.",
    "assistant_involved": True,
    "status": "resolved",
    "csat": 1,
    "tags": ["billing"],
    "plan": "enterprise",
    "region": "eu",
    "requester_name": "Odile Marchetti",
    "organization": "Brambleworth Ltd",
}
RESET = {
    "ticket_id": "T-2",
    "body": "My password reset link says that it has expired. How long does it last?",
    "resolution": "Reset links expire after 60 minutes, so ask for a new one.",
    "linked_kb_article": "passwords.md#reset-links",
    "status": "resolved",
    "plan": "starter",
}
GAP = {"ticket_id": "T-3", "body": "Do you ship live tortoises to islands?"}


def files(*tickets, name="tickets"):
    return {**KB, f"inbox/{name}.jsonl": "".join(json.dumps(ticket) + "\n" for ticket in tickets)}


def add_tickets(project, *tickets, name="later"):
    path = f"inbox/{name}.jsonl"
    (project.root / path).write_text(files(*tickets, name=name)[path])


def always_answers(request):
    return {"answer": "Yes, of course.", "abstained": False}
