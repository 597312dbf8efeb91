import errno

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from rag_regression.errors import UserError
from rag_regression.files import encoding_of, read_text, replacing, write_file


@given(st.text())
@example("| jo\\_neil@\u200bmail.example |")
@example("Ã© looks garbled, and is what was written")
def test_valid_utf8_is_always_read_as_utf8(text):
    assert encoding_of(f"a{text}".encode(), "a file") == "utf_8"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "a").write_bytes("“Café” – 5 €\r\nnext".encode(encoding))
    assert read_text(tmp_path / "a") == "“Café” – 5 €\nnext"


def test_a_file_over_the_limit_is_refused(tmp_path):
    (tmp_path / "a").write_bytes(b"x" * (2**20 + 1))
    with pytest.raises(UserError, match="limit of 1 MB"):
        read_text(tmp_path / "a", limit=2**20)


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(RuntimeError), replacing(tmp_path / "a") as draft:
        draft.write_text("half")
        raise RuntimeError
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_full_disk_is_named_and_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "a").write_text("old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(UserError, match="No space left"):
        write_file(tmp_path / "a", "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
