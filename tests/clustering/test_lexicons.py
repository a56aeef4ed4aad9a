import pytest

from actionmine.base.errors import UserError
from actionmine.sentiment.clustering.lexicons import pattern_words, read_lexicon


@pytest.mark.parametrize(
    "contents",
    [
        "good,2\nnaïve,-1\n".encode(),
        "\ufeffword,score\r\nGood,2\r\nnaïve,-1\r\n\r\n".encode(),
        "word\tscore\r\ngood\t0.5\r\nnaïve\t-0.25\r\n".encode("utf-16"),
        "word;score\ngood;0,5\nnaïve;-0,25".encode("cp1252"),
        '"word","score"\n"good","2"\n"naïve","-1"\n'.encode(),
        "# my words\ngood +2\nnaïve -1\n".encode(),
        "good,2,7\nnaïve,-1,9\n".encode(),
        "good, 2\nnaïve, −1\n".encode(),
        "good\t2.0\t0.9\t[2, 1]\nnaïve\t-1.0\t0.5\t[-1, 0]\n".encode(),
    ],
)
def test_scored_words_as_people_save_them(tmp_path, contents):
    (tmp_path / "words.csv").write_bytes(contents)
    assert read_lexicon(str(tmp_path / "words.csv")).rows() == [("good", 1.0), ("naïve", -0.5)]


def test_a_folder_of_word_lists(tmp_path):
    (tmp_path / "positive-words.txt").write_text(";;;;\n; credits\n\na+\n#win\ncatch 22\n")
    (tmp_path / "Neg.txt").write_text("2-faced\n")
    (tmp_path / "readme.txt").write_text("not words")
    assert dict(read_lexicon(str(tmp_path)).rows()) == {"a+": 1, "#win": 1, "catch 22": 1, "2-faced": -1}


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("words.txt", "good\nbad\n", "line 2: expected a word and its score"),
        ("words.txt", "good,1\nfine,2\n", "needs both positive and negative"),
        ("words.txt", "", "needs both"),
        ("absent.txt", None, "absent.txt"),
    ],
)
def test_refusals(tmp_path, name, contents, message):
    if contents is not None:
        (tmp_path / name).write_text(contents)
    with pytest.raises(UserError, match=message):
        read_lexicon(str(tmp_path / name))


def test_installed_and_public_lexicons(public_data):
    assert dict(pattern_words().rows())["awful"] == -1
    words = dict(read_lexicon(str(public_data / "lexicon")).rows())
    assert (words["good"], words["bad"], words["envious"], len(words)) == (1, -1, 0, 6786)
