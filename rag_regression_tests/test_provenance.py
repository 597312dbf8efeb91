import os

from rag_regression.provenance import login_name


def test_a_container_user_with_no_account_is_named_by_number(monkeypatch):
    for variable in ("LOGNAME", "USER", "LNAME", "USERNAME"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr(os, "getuid", lambda: 1000680000)
    assert login_name() == "uid 1000680000"
