import pytest

from actionmine import UserError
from actionmine.tweets.topics.topic_file import read_topics


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "topics").write_text(text, encoding=encoding, newline="")
    return {topic.name: set(topic.keys) for topic in read_topics(str(tmp_path / "topics"))}


@pytest.mark.parametrize(
    "text",
    [
        "bag: luggage, carry on\nservice: agents, #support\n",
        "# ours\r\n\r\nbag = Luggage; Carry  On\r\nservice:agent|support",
        'name,words\nbag,"luggage, carry on"\nservice,"agent, support"\n',
        "Topic;Word 1;Word 2;\nbag;luggage;carry on;\nservice;agent;support;\n;;;\n",
        "topic\tword\nbag\tluggage\nBag\tcarry on\nservice\tagent\nservice\tsupport\n",
        'Our topics\n\n,Words,Topic,Remark\n,"luggage, carry on",bag,check\n,"agent, support",service,\n',
        "name,words\nbag,luggage,carry on\nservice,agent,support\n",
        '{"bag": ["luggage", "carry on"], "service": "agent, support"}',
        "bag:\n  - luggage\n  - carry on\nservice: [agent, support]\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_usual_way_to_write_them_gives_the_same_topics(text, encoding, tmp_path):
    expected = {"bag": {"bag", "luggage", "carry on"}, "service": {"service", "agent", "support"}}
    assert read(tmp_path, text, encoding) == expected


def test_spaces_part_the_words_where_nothing_else_does(tmp_path):
    assert read(tmp_path, "bag: luggage suitcases\ndelay\n") == {
        "bag": {"bag", "luggage", "suitcase"},
        "delay": {"delay"},
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing\n", "there is no topic"),
        (": luggage, bags", "have no name"),
        ('["bag"]', "give an object"),
        ('{"bag": 3}', "needs a list of words"),
        ("\n".join(f"t{n}" for n in range(201)), "the limit is 200 topics"),
    ],
    ids=lambda text: text[:20],
)
def test_mistakes_get_a_message(text, message, tmp_path):
    with pytest.raises(UserError, match=message):
        read(tmp_path, text)
