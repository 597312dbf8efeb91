import pytest

from rag_regression.kb.reading import read_kb
from rag_regression.settings.kb import KbSettings


@pytest.fixture
def read_files(tmp_path):
    """Read `{relative path: text or bytes}` as a KB."""

    def read(files, **settings):
        for name, content in files.items():
            path = tmp_path / "articles" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_kb(tmp_path / "articles", KbSettings(**settings))

    return read
