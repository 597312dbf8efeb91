"""Every article here is synthetic."""

import json
from datetime import date

import pytest

from rag_regression.errors import UserError

POLICY = """---
Title: "Café refunds"
owner: billing
kind: policy
region: [EU, no]
Plans: Pro, Starter
channel: all
effective-from: 2025/9/1
sidebar_position: 3
---
## Window

You have **14 days** – see [the form](form.md).
"""


def bodies(kb):
    return {chunk.id: chunk.body for chunk in kb.chunks}


def test_front_matter_reaches_every_chunk(read_files):
    [chunk] = read_files({"refunds.md": POLICY}, base_url="https://help.example/docs").chunks

    assert chunk.text == "Café refunds > Window\nYou have 14 days – see the form."
    assert chunk.applies_to == {"plan": ("pro", "starter"), "region": ("eu", "no")}
    assert (chunk.kind, chunk.owner, chunk.effective_from) == ("policy", "billing", date(2025, 9, 1))
    assert chunk.url == "https://help.example/docs/refunds#window"
    assert chunk.links == (("the form", "form.md"),)


@pytest.mark.parametrize(
    "saved",
    [
        POLICY.encode("utf-8-sig"),
        POLICY.encode("utf-16"),
        POLICY.encode("cp1252"),
        POLICY.replace("\n", "\r\n"),
        POLICY.replace(" ", "\u00a0"),
        POLICY.replace("region: [EU, no]", "applies_to:\n  region: EU; NO"),
        "\n" + POLICY.replace("---\n", "--- \n"),
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(read_files, saved):
    assert read_files({"a.md": saved}) == read_files({"a.md": POLICY})


def test_toml_front_matter_and_a_retired_status(read_files):
    page = '+++\ntitle = "Old"\nstatus = "Deprecated"\neffective_to = 2024-01-31\n+++\nText.'
    [chunk] = read_files({"a.md": page}).chunks

    assert (chunk.id, chunk.effective_to) == ("a.md#top", date(2024, 1, 31))
    assert chunk.superseded_by


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.md", "---\nowner: a\ntitle: Fees: all\n---\nText", r"a\.md, line 3.*quotes"),
        ("a.md", "---\nregion: eu\n\nText", "does not end"),
        ("a.md", "---\neffective_from: 01/02/2026\n---\nText", "effective_from.*YYYY-MM-DD"),
        ("a.md", "---\nregoin: eu\n---\nText", "did you mean 'region'"),
        ("a.md", "---\ndraft: true\n---\nText", "no published article"),
        ("a.json", '{"articles": [', r"a\.json is not valid JSON"),
        ("a.json", "[" * 100_000, "nested too deep"),
        ("a.json", '[{"id": 1, "title": "A", "body": "a"}, {"id": 2}]', "article 2 lacks"),
        ("a.json", '[{"id": "../x", "title": "A", "body": "a"}]', "numeric id"),
        ("a.html", "<div>" * 100_000 + "a", "unclosed"),
        ("a.md", "> - " * 50_000 + "a\n" + "b\n" * 50_000, "nested thousands deep"),
        ("_redirects", "/old", "line 1"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_cause(read_files, name, content, message):
    with pytest.raises(UserError, match=message):
        read_files({name: content})


def test_an_oversized_article_is_refused(read_files):
    with pytest.raises(UserError, match="limit of 16 MB"):
        read_files({"a.md": b"a" * (16 * 2**20 + 1)})


def test_drafts_hidden_files_other_json_and_excluded_paths_are_left_out(read_files):
    files = {
        "a.md": "Text",
        "draft.md": "---\ndraft: true\n---\nText",
        ".git/b.md": "Text",
        "internal/c.md": "Text",
        "_category_.json": '{"label": "Billing"}',
    }
    assert read_files(files, exclude=["internal/*"]).doc_ids == ("a.md",)


def test_documents_in_other_formats_are_mentioned(read_files, caplog):
    read_files({"a.md": "Text", "logo.png": b"", "terms.PDF": b""})

    assert "not read: terms.PDF (1 in all)" in caplog.text


def test_headings_in_code_and_comments_are_not_headings(read_files):
    page = "# Shell\n\n~~~sh\n# list\n```\n## all\n~~~\n\n<!--\n\n## Hidden\n-->\n\nAfter\n-----\nEnd."

    assert bodies(read_files({"a.md": page})) == {"a.md#shell": "# list\n```\n## all", "a.md#after": "End."}


def test_placeholders_and_uneven_table_rows_lose_no_text(read_files):
    page = "Open /home/<user>/<title>.\n\nimport the file from 'Downloads'\n\n|Key|\n|-|\n|Undo|Ctrl+Z|"

    assert read_files({"a.md": page}).chunks[0].body.split("\n\n") == [
        "Open /home/<user>/<title>.",
        "import the file from 'Downloads'",
        "Key\nUndo | Ctrl+Z",
    ]


def test_mdx_keeps_its_prose_and_drops_its_code(read_files):
    page = """import Tabs from '@theme/Tabs';
import {
  Image,
} from './image';

:::tip Good to know
It is free. {/* for now */}
:::

<Tabs>
  <TabItem value="w" label="Windows">
    ## Install {#on-windows}

    Run it. <Image src={url('a.png')}
      width={800} />
  </TabItem>
</Tabs>
"""
    assert bodies(read_files({"a.mdx": page})) == {
        "a.mdx#top": "Good to know\nIt is free.",
        "a.mdx#on-windows": "Windows\n\nRun it.",
    }


def test_a_saved_page_is_read_without_its_site(read_files):
    page = """<title>Fees | Site</title><meta name=region content=EU><link rel=canonical href=https://h.example/fees>
    <header><h1>Site</h1></header><nav>Menu</nav><script>track()</script>
    <main id=main><h1>Fees</h1>One &amp; two<br><br>Three<h2 id=h_01>Cards<a class=headerlink>¶</a></h2>
    <ul><li><p>Visa</p><li>Amex</ul></main><footer>Imprint</footer>"""
    kb = read_files({"fees.html": page})

    assert bodies(kb) == {"fees.html#fees": "One & two\n\nThree", "fees.html#h_01": "- Visa\n- Amex"}
    assert kb.chunks[1].heading_path == ("Fees", "Cards")
    assert (kb.chunks[1].url, kb.chunks[1].applies_to) == ("https://h.example/fees#h_01", {"region": ("eu",)})


def zendesk(number, title, body, **more):
    url = f"https://acme.example/hc/en-us/articles/{number}-{title}"
    return {"id": number, "title": title, "body": body, "locale": "en-us", "html_url": url} | more


def test_zendesk_pages_give_published_articles_by_locale_and_number(read_files):
    body = "<p><strong>Cards:</strong></p><p>Visa.</p><p><b>Never share it.</b></p><p>Ever.</p>"
    first = [zendesk(11, "Pay", body, updated_at="2026-02-01"), zendesk(12, "Soon", "a", draft=True)]
    second = [
        zendesk(11, "Old", "Cash.", updated_at="2025-01-01"),
        zendesk(11, "Zahlen", "Karte.", locale="de"),
    ]
    kb = read_files(
        {"1.json": json.dumps({"articles": first}), "2.jsonl": "\n".join(map(json.dumps, second))}
    )

    assert bodies(kb) == {"de/11#top": "Karte.", "en-us/11#cards": "Visa.\n\nNever share it.\n\nEver."}
    assert kb.chunks[0].applies_to == {"language": ("de",)}


def test_freshdesk_drafts_are_left_out_and_a_folder_gives_the_locale(read_files):
    articles = json.dumps(
        [
            {"id": 4, "status": 2, "title": "Pay", "description": "By <b>card</b>.", "description_text": "x"},
            {"id": 5, "status": 1, "title": "Soon", "description": "Later."},
        ]
    )
    kb = read_files({"articles.json": articles, "fr/articles.json": articles})

    assert bodies(kb) == {"en/4#top": "By card.", "fr/4#top": "By card."}


def test_mkdocs_and_gitbook_boxes_are_read_as_prose(read_files):
    page = """# Refunds

!!! warning "Gift cards"

    They are **not** refunded. See [the form](form.md).

    1. Keep the card.

!!! note

{% hint style="info" %}
Allow 5 days. Type `{% raw %}` as it is.
{% endhint %}

## Swaps

=== "Web"
    Open Orders.

!!! Only within 14 days
"""
    kb = read_files({"a.md": page})
    refunds, swaps = (" ".join(kb.text_of(f"a.md#{anchor}").split()) for anchor in ("refunds", "swaps"))
    assert refunds == (
        "Gift cards They are not refunded. See the form. 1. Keep the card. "
        "Allow 5 days. Type {% raw %} as it is."
    )
    assert swaps == "Web Open Orders. !!! Only within 14 days"


def test_a_site_without_main_loses_its_furniture_and_its_tooling_refuses_nothing(read_files):
    page = '<div id="top">Home</div><div id="content"><h1>Sizes</h1><p>M fits 170 cm.</p></div><p>Cookies</p>'
    kb = read_files({"a.html": page, "tsconfig.json": '{\n  // For editors\n  "strict": true\n}'})
    assert bodies(kb) == {"a.html#sizes": "M fits 170 cm."}
