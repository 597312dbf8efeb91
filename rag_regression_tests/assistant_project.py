"""A small synthetic help centre, with a rules table, for the assistant's tests."""

import json

RULES = """
[[assistant.rules]]
policy = "policies/refunds.md#refund-window"
issue_type = "refund"
route_to = "billing_ops"
severity = "medium"
actions = ["issue_refund"]
applies_to = { plan = ["pro"] }
within_days = 30
"""
REFUND = "policies/refunds.md#refund-window"
REFUND_QUESTION = "How many days do I have to get a full refund of an order?"
REFUND_REQUEST = "I bought this order 5 days ago. Please give me a full refund of the purchase."


def document(title, sections, **front):
    matter = "".join(f"{key}: {value}\n" for key, value in front.items())
    body = "".join(f"\n## {heading}\n\n{text}\n" for heading, text in sections.items())
    return f"---\ntitle: {title}\n{matter}---\n\n# {title}\n{body}"


def policy(title, sections, **front):
    return document(title, sections, **{"kind": "policy", "owner": "legal", **front})


KB = {
    "kb/r1/policies/refunds.md": policy(
        "Refund policy",
        {"Refund window": "Customers can get a full refund of an order within 30 days of the purchase."},
        effective_from="2025-01-01",
    ),
    "kb/r1/policies/old-refunds.md": policy(
        "Earlier refund policy",
        {"Refund window": "Customers can get a full refund of an order within 90 days of the purchase."},
        effective_to="2024-12-31",
        superseded_by="policies/refunds.md",
    ),
    "kb/r1/policies/eu.md": policy(
        "EU guarantee",
        {"Statutory warranty": "A faulty kettle is repaired under the statutory warranty for 2 years."},
        region="[eu]",
    ),
    "kb/r1/password.md": document(
        "Reset your password",
        {
            "Steps": "1. Open the sign-in page.\n2. Choose Forgot password.\n3. Follow the link.",
            "Lockouts": "After 5 wrong password attempts the account is locked for 15 minutes.",
        },
        owner="identity",
        url="https://help.example/password",
    ),
    "kb/r1/errors.md": document(
        "Sync errors",
        {
            "Error E4012": "Error E4012 means that the server rejected the saved credentials during a sync.",
            "Error E4020": "Error E4020 means that the server did not answer during a sync.",
        },
    ),
    "kb/r1/cache.md": document(
        "Clear the cache",
        {"Clearing": "Open Tools, choose Storage and press Clear cache to remove temporary files."},
        owner="desktop",
    ),
}


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def ticket(ticket_id, **fields):
    return {
        "ticket_id": ticket_id,
        "subject": "Blank purple screen",
        "body": "The window is blank and purple since the update.",
        "resolution": "Clearing the cache mends that. Marmalade is our word for it.",
        "linked_kb_article": "cache.md",
        "status": "resolved",
        "created_at": "2025-06-01T10:00:00Z",
        **fields,
    }
