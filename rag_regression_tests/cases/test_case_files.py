import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag_regression.cases.case import Case
from rag_regression.cases.files import case_json, case_paths, load_cases, write_cases
from rag_regression.cases.schema import case_schema
from rag_regression.errors import UserError
from rag_regression_tests.loopback_target import case_data, make_case, write_suite

words = st.text(min_size=1, max_size=20).filter(str.strip)
cases = st.builds(
    Case,
    test_id=words,
    query=words,
    tags=st.lists(words, max_size=2).map(tuple),
    severity=st.sampled_from(["low", "high"]),
    context_constraints=st.dictionaries(words, st.none() | st.integers() | words, max_size=2),
    expected_answer=st.fixed_dictionaries(
        {"should_abstain": st.booleans(), "must_include_facts": st.lists(words)}
    ),
)


@given(st.lists(cases, min_size=1, max_size=3, unique_by=lambda case: case.test_id))
def test_written_cases_load_again_unchanged_and_stay_in_their_folder(written):
    with tempfile.TemporaryDirectory() as name:
        assert {write_cases(Path(name), [case])[0].parent for case in written} == {Path(name)}
        loaded = {case.test_id: case for case in load_cases(Path(name))}
    assert loaded == {case.test_id: case for case in written}
    assert [case_json(loaded[case.test_id]) for case in written] == list(map(case_json, written))


def test_a_minimal_case_is_approved_and_high(tmp_path):
    minimal = {"test_id": "a", "query": "q", "expected_answer": {"should_abstain": True}, "$schema": "s.json"}
    [case] = load_cases(write_suite(tmp_path / "a.json", [minimal]))
    assert (case.status, case.severity) == ("approved", "high")
    assert json.loads(case_json(case))["$schema"] == "s.json"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lists_lines_and_subfolders_all_load(tmp_path, encoding):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "a.JSON").write_text(json.dumps([case_data("a"), case_data("b")]), encoding)
    (tmp_path / "c.jsonl").write_text(
        f"{json.dumps(case_data('c'))}\r\n\r\n{json.dumps(case_data('d'))}", encoding
    )
    (tmp_path / "case.schema.json").write_text(case_schema())
    assert sorted(case.test_id for case in load_cases(tmp_path)) == ["a", "b", "c", "d"]


@pytest.mark.parametrize("name", ["both.jsonl", "both.json"])
def test_rewriting_a_case_keeps_its_file_and_its_neighbours(tmp_path, name):
    write_suite(tmp_path / name, [case_data("a"), case_data("b")])
    write_cases(tmp_path, [make_case("b", version=2)])
    assert [(case.test_id, case.version) for case in load_cases(tmp_path)] == [("a", 1), ("b", 2)]
    assert set(case_paths(tmp_path).values()) == {tmp_path / name}


def test_a_new_case_never_overwrites_a_file_of_its_name(tmp_path):
    write_suite(tmp_path / "b.json", [case_data("a")])
    write_cases(tmp_path, [make_case("b")])
    assert sorted(case_paths(tmp_path)) == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps(case_data(severty="low")), "unknown key 'severty' (did you mean 'severity'?)"),
        (json.dumps(case_data(expected_answer={"must_include": ["x"]})), "did you mean 'must_include_facts'"),
        ('{"test_id": "a", "query": "q"}', "expects nothing"),
        ('{"test_id": "a",\n "query": }', "line 2: not valid JSON"),
        ('{"test_id": "a", "query": "q", "query": "r"}', "'query' appears twice"),
        (json.dumps([case_data(), case_data()]), "'refund' is also in"),
        (json.dumps(case_data(quarantine={"until": "2030-01-01"})), "'quarantine.reason' is required"),
        (json.dumps(case_data(quarantine={"reason": "flaky"})), "'quarantine.until' is required"),
        ("[" * 100_000, "nested too deeply"),
        (json.dumps(case_data(notes="\ud800")), "half a character"),
        ("", "is empty"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_case_is_refused_by_file_and_cause(tmp_path, text, message):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(UserError) as refusal:
        load_cases(tmp_path)
    assert "bad.json" in str(refusal.value)
    assert message in str(refusal.value)


def test_a_case_saved_in_another_format_is_not_passed_over(tmp_path):
    (tmp_path / "a.yaml").write_text("test_id: a")
    with pytest.raises(UserError, match="would not be run"):
        load_cases(tmp_path)


def test_the_shipped_schema_is_up_to_date():
    shipped = Path(__file__).parents[2] / "docs" / "case.schema.json"
    assert shipped.read_text() == case_schema(), "run `rag-regression schema > docs/case.schema.json`"
