"""The normaliser, and the way from edits back to text."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_irony.text import cautions, english, verbatim
from fairseq_irony.text.edits import Edit, apply, diff, permitted
from fairseq_irony.text.splice import splice
from fairseq_irony.text.windows import sentences, windows
from fairseq_irony.text.words import forms, split

FRAGMENTS = ["I", "hate", "A", "don’t", " ", "  ", "\t", "\u00a0", "\u2028", ".", "!!", '"', "(", "@me", "#tag", "5"]
FRAGMENTS += ["http://a.bc/d", "👩‍🚒", "東京", "▁", "</s>", "é", "e\u0301", "McX"]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=25).map("".join)


@pytest.mark.parametrize(
    ("text", "view"),
    [
        ("I DON’T like it!!!!!", "i don't like it !!!"),
        ("Sooooooo well-known...", "sooo well-known ..."),
        ("see (https://a.org/x?y=1), or a.org/bad.", "see ( <url> ) , or <url> ."),
        ("ask @a_b or first.terrible@host.org #Now", "ask <user> or <url> <hashtag>"),
        ("$1,299.50 at 6:45am, 30% off", "<number> at <number> , <number> off"),
        ("fine 👨‍👩‍👧 🇮🇪 :(", "fine <emoji> <emoji> <emoji>"),
        ("a <b>bad</b> </s> &amp; snake_case\tb", "a <other> <other> <other> <other> <other> b"),
        ("\t only Привет ", "only <other>"),
        ("don´t don`t don‘t can`t", "don't don't don't can't"),
    ],
)
def test_the_english_view(text, view):
    assert forms(split(text, english=True)) == view.split()


def test_other_languages_keep_their_case_and_scripts():
    assert forms(split("Können Sie's? Привет 静かだ。 नमस्ते")) == "Können Sie's ? Привет 静 か だ 。 नमस्ते".split()
    assert not any(word.protected for word in split("Fragen Sie Herrn McX"))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Terrible. Awful trip to Paris, and I'm SO done with iTunes", ["Paris", "iTunes"]),
        ("I Hate Waiting in Line", []),
        ("@bob Hate this", []),
        ("Breaking Bad is on, and then Pride and Prejudice", "Breaking Bad Pride and Prejudice".split()),
        ("Stuck in Leeds. The Tesco van is late. Awful Monday", ["Leeds", "Tesco", "Monday"]),
    ],
)
def test_names_are_protected(text, names):
    words = split(text, english=True)
    assert [text[word.start : word.end] for word in words if word.protected and word.form.isalpha()] == names


@pytest.mark.parametrize(
    "span",
    [
        *("bad.geojson", "Awful.Rmd", "worst.7z", ".badrc", "hate.photography", "bad+news@mail.example"),
        *("/opt/bad", "~/bad", "../not/good", "src/bad", r"C:\bad\not_good", r"\\host\bad"),
        *("`not good`", "``not good``", "--no-cache", "is_bad(x)", "mode=bad", "std::bad"),
        *('"not good at all"', "“not good”", "'it isn't good'", "‘not good’", "«not good»"),
        *("[a bad page](docs/bad.md)", "![bad](bad.png)"),
    ],
)
def test_a_path_code_or_quotation_is_one_protected_word(span):
    for text in f"we saw {span} today", f"we saw ({span}), sadly":
        words = split(text, english=True)
        assert [text[word.start : word.end] for word in words if word.protected] == [span]


def test_other_styles_may_edit_a_quotation_but_no_code():
    assert forms(split('Say "go away" or `go away`')) == ["Say", '"', "go", "away", '"', "or", "<other>"]


def test_markdown_inside_one_text_is_protected():
    text = "- bad day\n## Bad news\n* bad tea\n```sh\nnot good\n\n```\n> not mine\nsad"
    editable = [word.form for word in split(text, english=True) if not word.protected]
    assert editable == ["bad", "day", "bad", "tea", "sad"]


@pytest.mark.parametrize("piece", ['"a ', "a/", "`", "[", "(a", "\n ", "'a ", "- ", "“", "\n```a"])
def test_unclosed_marks_do_not_stop_a_long_line_from_being_split(piece):
    text = "so " + piece * (30_000 // len(piece)) + " bad"
    assert split(text, english=True)[-1].end == len(text)


@pytest.mark.parametrize(
    ("text", "view", "fits"),
    [
        ("Why is it late?", "why is it late .", False),
        ("Why is it late?", "why is it so early ?", True),
        ("Why is it late?", "isn't it nice that it is late . ?", False),
        ("It is late.", "isn't it late ?", False),
        ("It is late", "it is late !", False),
        ("we saw New York", "we saw new great york", False),
        ("it is *bad*", "it is <other> not bad <other>", False),
        ("it is *not* bad", "it is <other> <other> bad", False),
        ("it is *bad*", "it is <other> good <other>", True),
    ],
)
def test_an_edit_keeps_questions_names_and_emphasis_whole(text, view, fits):
    words = split(text, english=True)
    assert english.is_fitting(words, diff(forms(words), view.split())) == fits


@pytest.mark.parametrize(
    "wanted",
    [
        ["Dr. Ito came at 5 p.m. today.", "Yay!! 🙃 #fun", "so... that was it...", "Was it?"],
        ["A long line that\nwas wrapped\n-", "an item\n", "The end"],
    ],
)
def test_sentences(wanted):
    text = " ".join(wanted)
    words = split(text, english=True)
    assert [text[words[run][0].start : words[run][-1].end] for run in sentences(text, words)] == wanted


@pytest.mark.parametrize(
    ("text", "forbids"),
    [
        *((text, True) for text in ("Never feed it grapes", "@kim please don’t press that", "Avoid using the lift")),
        *((text, True) for text in ("DO NOT BRING IT IN", "You should never do that", "dont cross here")),
        *(
            (text, False)
            for text in ("Don't like it", "Never coming back", "Never worked", "I never win", "Never again")
        ),
    ],
)
def test_prohibitions(text, forbids):
    assert cautions.is_prohibition(split(text, english=True)) == forbids


@given(texts, st.booleans())
def test_words_cover_everything_but_spaces(text, is_english):
    done = verbatim.margin(text.rstrip())
    for word in split(text, is_english):
        assert done <= word.start < word.end
        assert not text[done : word.start].strip()
        assert word.form.split() == [word.form]
        done = word.end
    assert not text[done:].strip()


@given(texts, st.booleans(), st.data())
def test_any_text_comes_back_byte_for_byte_outside_the_edits(text, is_english, data):
    words = split(text, is_english)
    source = forms(words)
    wish = [
        new for form in source for new in data.draw(st.sampled_from([[form]] * 4 + [[], ["zz"], [form, "zz", ","]]))
    ]
    edits = permitted(diff(source, wish), [word.protected for word in words])
    edits = english.fit(text, words, edits) if is_english else edits

    # The text between edits, verbatim, and in each edit's place its words with only spaces around.
    pattern, done = "", 0
    for start, end, new in edits:
        assert not any(word.protected for word in words[start:end])
        pattern += re.escape(text[done : words[start - 1].end if start else words[0].start])
        pattern += r"\s*".join(["", *map(re.escape, new), ""])
        done = words[end].start if end < len(words) else words[-1].end
    assert re.fullmatch(pattern + re.escape(text[done:]), splice(text, words, edits))


@given(st.lists(st.sampled_from("abc")), st.lists(st.sampled_from("abc")))
def test_a_diff_leads_to_the_rewrite(source, rewrite):
    assert apply(source, diff(source, rewrite)) == rewrite


def test_a_garbled_name_does_not_cost_the_edit_beside_it():
    assert permitted(diff(["hate", "bob"], ["love", "bop"]), [False, True]) == [Edit(0, 1, ("love",))]
    assert permitted([Edit(0, 1, ("<url>",)), Edit(2, 2, ("a\nb",)), Edit(3, 3, ("9",))], [False] * 3) == []


@pytest.mark.parametrize(
    ("text", "view", "rewrite"),
    [
        ("I  HATE   it", "i love it", "I  LOVE   it"),
        ("Terrible day.", "great day .", "Great day."),
        ("What a terrible day", "what a awesome day", "What an awesome day"),
        ("An awful day", "an good day", "A good day"),
        ("what a day", "what a awful day", "what an awful day"),
        ("Not a good day", "a good day", "A good day"),
        ("The bus is late.", "oh great , the bus is late .", "Oh great, the bus is late."),
        ("Sam is late", "great , sam is late", "Great, Sam is late"),
        ("It rained.", "it rained . great .", "It rained. Great."),
        ("Working late again", "i love working late again", "I love working late again"),
        ("I am late", "great , i am late", "Great, I am late"),
        ("Gotta love it", "i hate it", "I hate it"),
        ("So I love it", "so we love it", "So we love it"),
        ("It’s fun", "it's not fun , isn't it", "It’s not fun, isn’t it"),
        ("It was (not good) today", "it was ( good ) today", "It was (good) today"),
        ("It is (good).", "it is ( not good at all ) .", "It is (not good at all)."),
        ("Haven't slept.", "great , haven't slept .", "Great, haven't slept."),
        ("Traffic is bad.", "love how traffic is bad .", "Love how traffic is bad."),
        ("A bus broke down.", "great , a bus broke down .", "Great, a bus broke down."),
        ("Slack is down.", "great , slack is down .", "Great, Slack is down."),
        ("IT is down.", "great , it is down .", "Great, IT is down."),
        ("It´s fun", "it's fun , isn't it", "It´s fun, isn´t it"),
        ("We don`t like it", "we love it", "We love it"),
        ("- [ ] The tap leaks", "great , the tap leaks", "- [ ] Great, the tap leaks"),
        ("12. Bad idea", "good idea", "12. Good idea"),
        ("Great, more rain", "more rain", "More rain"),
        ("well, no", "well no", "well no"),
        ("I like it a lot.", "i like it .", "I like it."),
        ("THIS IS BAD", "this is so good", "THIS IS SO GOOD"),
        ("Down http://a.org/b", "down <url> . how nice .", "Down http://a.org/b How nice."),
        ("Late :(", "late <emoji> . how nice .", "Late :( How nice."),
        ("  bad\tday ", "good <other> day", "  good\tday "),
    ],
)
def test_english_edits_fit_their_place(text, view, rewrite):
    words = split(text, english=True)
    assert splice(text, words, english.fit(text, words, diff(forms(words), view.split()))) == rewrite


@pytest.mark.parametrize(
    ("text", "rewrite"),
    [
        ("静かだ。", "静かです。"),
        ("猫だ", "黒い猫だよ"),
        ("Tu viens !", "Vous venez !"),
        ("Tu viens ?", "Venez donc !"),
        ("Viens donc ?", "Viens !"),
        ("Du kommst.", "Kommen Sie!"),
    ],
)
def test_spacing_in_other_languages(text, rewrite):
    words = split(text)
    assert splice(text, words, diff(forms(words), forms(split(rewrite)))) == rewrite


def test_windows_end_with_a_sentence_where_they_can():
    line = "a b . c d e f g h i".split()
    assert [" ".join(line[window]) for window in windows(line, 5)] == ["a b .", "c d e f g", "h i"]


def test_only_irony_adds_a_question_and_only_plain_speech_answers_one():
    def fits(text, view, to):
        words = split(text, english=True)
        return english.is_fitting(words, diff(forms(words), view.split()), to)

    asks, answers = ("It is late.", "it is late . who needs sleep ?"), ("Who needs sleep?", "i need sleep .")
    assert [fits(*case, to) for case in (asks, answers) for to in ("ironic", "literal")] == [True, False, False, True]
