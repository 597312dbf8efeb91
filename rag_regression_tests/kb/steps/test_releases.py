"""Releases, snapshots and indexing. Every article and person here is synthetic."""

import json

import pytest

from rag_regression.assistant.steps.searching import open_search
from rag_regression.errors import UserError
from rag_regression.kb.steps.indexing import INDEX, indexed_hash, open_index
from rag_regression.kb.steps.releases import list_releases, load_release, release_hash, resolve_release
from rag_regression.mining.steps.suggestions import open_suggester
from rag_regression.tickets.ticket import Ticket
from rag_regression_tests.fake_llm import FakeLlm, Http
from rag_regression_tests.word_vectors import WordVectors

PAGE = "# Billing\n## Refunds\nRefunds take 30 days.\n## Invoices\nWrite to billing@acme.example for a copy."
FILES = {"kb/v9/billing.md": PAGE, "kb/v10/billing.md": PAGE.replace("30", "45")}


def test_the_last_release_in_natural_order_is_current_unless_settings_name_one(make_project):
    project = make_project(files=FILES | {"kb/.git/config": ""})

    assert (list_releases(project), resolve_release(project, None)) == (["v9", "v10"], "v10")
    assert resolve_release(make_project('[kb]\nrelease = "v9"'), None) == "v9"


@pytest.mark.parametrize(
    ("files", "name", "message"),
    [
        ({}, None, "kb snapshot"),
        (FILES, "../v9", "Choose from: v9, v10"),
        ({"kb/a|b/a.md": "A"}, None, "cannot name"),
    ],
)
def test_a_missing_or_misnamed_release_is_explained(make_project, files, name, message):
    with pytest.raises(UserError, match=message):
        resolve_release(make_project(files=files), name)


def test_a_release_edited_in_place_is_read_again(make_project):
    project = make_project(files=FILES)
    before = release_hash(project, "v9"), load_release(project, "v9")
    (project.paths.kb / "v9/billing.md").write_text(FILES["kb/v10/billing.md"])

    assert (release_hash(project, "v9"), load_release(project, "v9")) != before
    assert load_release(project, "v9") == load_release(project, "v10")


def test_indexing_embeds_only_changed_chunks_and_duplicates_nothing(make_project):
    project = make_project(files=FILES)
    assert indexed_hash(project, "v9") is None

    assert [INDEX.run(project, release).texts_embedded for release in ("v9", "v10", "v10")] == [2, 1, 0]
    with project.store.warehouse() as connection:
        query = "SELECT kb_release, count(*) FROM kb_release_index GROUP BY 1 ORDER BY 1"
        assert connection.execute(query).fetchall() == [("v10", 2), ("v9", 2)]
    assert indexed_hash(project, "v9") == release_hash(project, "v9")


def test_search_finds_a_section_by_meaning_with_no_database(make_project):
    project = make_project(files=FILES)

    assert open_index(project, None).search("when do I get my money back")[0].chunk.id == "billing.md#refunds"
    assert project.state != "present"


def test_a_snapshot_is_made_only_of_new_content_and_becomes_current(cli, make_project, tmp_path):
    project, export = make_project(files={"kb/v9/billing.md": PAGE}), tmp_path / "articles.json"

    def snapshot(body, votes, *options):
        export.write_text(json.dumps([{"id": 1, "title": "Pay", "body": body, "vote_sum": votes}]))
        return cli("kb", "snapshot", export, "--project", project.root, *options)

    names = [snapshot(*state).out.strip() for state in [("Card", 0), ("Card", 7), ("Cash", 7), ("Card", 7)]]

    assert names == ["v10", "v10", "v11", "v12"]
    assert "exists with other content" in snapshot("Gold", 0, "--name", "v9").err
    assert snapshot("Gold", 0, "--name", "../up").code == 2
    assert list_releases(project) == ["v9", "v10", "v11", "v12"]


def test_chunks_are_printed_without_a_project(cli, make_project, monkeypatch, tmp_path):
    folder = make_project(files=FILES).paths.kb / "v9"
    monkeypatch.chdir(tmp_path)
    rows = [json.loads(line) for line in cli("kb", "chunks", folder).out.splitlines()]

    assert [(row["id"], row["doc_id"], row["heading_path"]) for row in rows] == [
        ("billing.md#refunds", "billing.md", ["Billing", "Refunds"]),
        ("billing.md#invoices", "billing.md", ["Billing", "Invoices"]),
    ]
    assert not (tmp_path / "state").exists()


def embeddings(request):
    rows = [
        {"index": n, "embedding": v.tolist()} for n, v in enumerate(3 * WordVectors().embed(request["input"]))
    ]
    return Http(200, {"data": rows[::-1]})


def with_endpoint(make_project, endpoint):
    return make_project(f'[embedding]\nbase_url = "{endpoint.url}"\nremote_model = "fake"', FILES)


def test_an_endpoint_sees_the_kb_and_sanitized_queries_and_no_ticket(make_project):
    with FakeLlm(embeddings) as endpoint:
        project = with_endpoint(make_project, endpoint)
        hits = open_search(project, None).search("Refunds for mira.okafor@mail.example")
        open_suggester(project, None).suggest(Ticket(ticket_id="1", body="My refund is late"))

    articles, [query] = (request["input"] for request in endpoint.requests)
    assert hits[0].chunk.id == "billing.md#refunds" and 0 < hits[0].similarity < 1
    assert "billing@acme.example" in articles[1]
    assert query.startswith("Refunds for [EMAIL")


@pytest.mark.parametrize(
    ("reply", "message"),
    [(Http(401, {"error": "Refunds take"}), "status 401"), (Http(200, {}), "a vector for each")],
)
def test_a_failing_endpoint_is_explained_without_its_words(make_project, reply, message):
    with FakeLlm(reply) as endpoint, pytest.raises(UserError, match=message) as raised:
        open_search(with_endpoint(make_project, endpoint), None)

    assert "Refunds" not in str(raised.value)


def test_a_snapshot_copies_nothing_but_articles_into_the_committed_folder(cli, make_project):
    project = make_project('[kb]\nexclude = ["internal/*"]')
    kept = {
        "billing.md": PAGE,
        "_redirects": "/old /billing\n",
        "articles.json": json.dumps([{"id": 1, "title": "Pay", "body": "By card."}]),
    }
    others = {
        "users.json": json.dumps({"users": [{"id": 1, "email": "ada@mail.example"}]}),
        "internal/margins.md": PAGE,
        "launch.md": f"---\ndraft: true\n---\n{PAGE}",
    }
    source = make_project(files=kept | others, name="source").root

    first, again = (cli("kb", "snapshot", source, "--project", project.root) for _ in range(2))

    assert {path.name for path in (project.paths.kb / first.out.strip()).rglob("*")} == set(kept)
    assert "set `base_url`" in first.err
    assert (again.out, "Nothing is new" in again.err) == (first.out, True)
    assert "By card." in cli("kb", "chunks", "--project", project.root).out


def test_a_snapshot_of_an_export_holds_no_draft_excluded_article_or_author(cli, make_project):
    project = make_project('[kb]\nexclude = ["fr/3"]')
    articles = [
        {"id": 1, "title": "Pay", "body": "By card.", "updated_at": "2026-02", "author": "ada@mail.example"},
        {"id": 1, "title": "Pay", "body": "By cheque.", "updated_at": "2026-01"},
        {"id": 2, "title": "Launch", "body": "Unpublished.", "draft": True},
        {"id": 3, "title": "Margins", "body": "For staff."},
        {"id": 4, "title": "Old", "body": "Withdrawn.", "updated_at": "2026-01"},
    ]
    later = [{"id": 4, "title": "Old", "body": "Withdrawn.", "updated_at": "2026-02", "draft": True}]
    files = {"fr/1.json": json.dumps({"articles": articles}), "fr/2.json": json.dumps(later)}
    source = make_project(files=files, name="source").root

    release = cli("kb", "snapshot", source, "--project", project.root).out.strip()

    copied = "".join(file.read_text() for file in project.paths.kb.rglob("*.json"))
    assert not [word for word in ("ada@", "Unpublished", "staff", "Withdrawn") if word in copied]
    assert [(chunk.id, chunk.body) for chunk in load_release(project, release).chunks] == [
        ("fr/1#top", "By card.")
    ]
