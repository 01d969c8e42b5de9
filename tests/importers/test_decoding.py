import os

import pytest

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.system.text_files import read_text

TEXT = "# Café\n\nMüller’s rule — “keep it” under 5 €.\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "notes.md"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
def test_every_way_of_saving_reads_the_same(path, encoding, newline):
    path.write_bytes((TEXT * 3000).replace("\n", newline).encode(encoding))
    assert read_text(path) == TEXT * 3000


def test_files_joined_end_to_end_read_as_one(path):
    path.write_bytes(TEXT.encode("utf-8-sig") * 2)
    assert read_text(path) == TEXT * 2


@pytest.mark.parametrize("text", ["5 €", "Använd åäö på rätt sätt", "¿Qué? ¡Sí!", "„groß“ ————— •"])
@pytest.mark.parametrize("above", ["", "plain\n" * 20_000], ids=["short", "long"])
def test_windows_1252_is_recognised_by_a_few_characters(path, above, text):
    path.write_bytes((above + text).encode("cp1252"))
    assert read_text(path) == above + text


def test_an_empty_file_is_empty_text(path):
    path.touch()
    assert read_text(path) == ""


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"SQLite format 3\0" + bytes(200), "binary"),
        (b"Run the tests\0 first\n", "binary"),
        (b"Run the tests\0 first.\n", "binary"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", "binary"),
        ("Сначала откатите базу".encode("cp1251"), "Save it as UTF-8"),
        (("Run the tests first.\n" * 30 + "Откатите базу").encode("cp1251"), "Save it as UTF-8"),
        ("上线失败时先回滚数据库".encode("gbk"), "Save it as UTF-8"),
        ("先にデータベースを戻す".encode("shift-jis"), "Save it as UTF-8"),
        (TEXT.encode() + TEXT.encode("cp1252"), "Save it as UTF-8"),
        (TEXT.encode("utf-16")[:-1], "Save it as UTF-8"),
    ],
)
def test_what_cannot_be_decoded_is_refused_not_garbled(path, content, cause):
    path.write_bytes(content)
    with pytest.raises(InvalidInput, match=f"notes.md .*{cause}"):
        read_text(path)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "does not exist"),
        (os.mkdir, "is a folder"),
        (os.mkfifo, "is a pipe"),
        (lambda path: path.symlink_to(path), "symbolic links"),
        (lambda path: path.write_bytes(b"a" * (2**20 + 1)), "limit of 1 MB"),
    ],
)
def test_the_error_names_the_file_and_the_cause(path, make, cause):
    make(path)
    with pytest.raises(InvalidInput, match=f"notes.md.*{cause}"):
        read_text(path, limit=2**20)
