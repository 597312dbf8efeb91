import csv
import io
import json

from hypothesis import given, settings
from hypothesis import strategies as st

BODIES = st.lists(st.text(',;|\t"\n\\{}[]é€ ab1').map(lambda text: f"<{text}>"), min_size=1, max_size=8)
KEYS = """id ticket_id subject description body status requester_id via url comments author_id public tags
source author type conversation_parts part_type fields key incoming private ratings messages role name score
created_at custom_fields child_events tickets fr_due_by conversations reopens replies""".split()  # noqa: SIM905
LEAVES = st.sampled_from([None, True, 0, 4, -1.5, "", "7", "agent", "conversation", "é\ud800", "01/02/2026"])
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=6,
)


@settings(max_examples=10)
@given(BODIES, st.sampled_from(",;\t|"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_text_survives_any_delimiter_and_encoding(read, bodies, delimiter, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("id", "body"), *enumerate(bodies)])
    reading = read(export=text.getvalue().encode(encoding))
    assert ([ticket.body for ticket in reading.tickets], reading.problems) == (bodies, [])


@settings(max_examples=10)
@given(st.lists(st.dictionaries(st.sampled_from(KEYS), VALUES, min_size=3, max_size=12), max_size=10))
def test_no_record_however_strange_costs_its_neighbour(read, records):
    good = {"ticket_id": "good", "body": "Q"}
    reading = read(export="".join(json.dumps(record) + "\n" for record in (*records, good)))
    assert "good" in reading.ids
