import pytest

from rag_regression.errors import UserError


@pytest.mark.parametrize("table", ['[llm]\nmodel = "m"', '[embedding]\nremote_model = "m"'])
@pytest.mark.parametrize(
    "lines",
    [
        'base_url = "http://127.0.0.1/v1"\napi_key_env = "hf_synthetic0secret"',
        'base_url = "http://me:synthetic0secret@127.0.0.1/v1"',
    ],
)
def test_a_key_written_in_settings_is_refused_and_not_repeated(make_project, table, lines):
    with pytest.raises(UserError, match="api_key_env") as refusal:
        make_project(f"{table}\n{lines}")
    assert "synthetic0secret" not in str(refusal.value)
