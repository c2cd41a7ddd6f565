"""The normaliser, and the way from edits back to text."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_irony.text import english
from fairseq_irony.text.edits import Edit, apply, diff, permitted
from fairseq_irony.text.splice import splice
from fairseq_irony.text.windows import windows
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
    ],
)
def test_names_are_protected(text, names):
    words = split(text, english=True)
    assert [text[word.start : word.end] for word in words if word.protected and word.form.isalpha()] == names


@given(texts, st.booleans())
def test_words_cover_everything_but_spaces(text, is_english):
    done = 0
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
        ('He said "not good" today', 'he said " good " today', 'He said "good" today'),
        ('It is "good".', 'it is " not good at all " .', 'It is "not good at all".'),
        ("Great, more rain", "more rain", "More rain"),
        ("well, no", "well no", "well no"),
        ("I like it a lot.", "i like it .", "I like it."),
        ("THIS IS BAD", "this is so good", "THIS IS SO GOOD"),
        ("  bad\tday ", "good <other> day", "  good\tday "),
    ],
)
def test_english_edits_fit_their_place(text, view, rewrite):
    words = split(text, english=True)
    assert splice(text, words, english.fit(text, words, diff(forms(words), view.split()))) == rewrite


@pytest.mark.parametrize(
    ("text", "rewrite"), [("静かだ。", "静かです。"), ("猫だ", "黒い猫だよ"), ("Tu viens !", "Vous venez !")]
)
def test_spacing_in_other_languages(text, rewrite):
    words = split(text)
    assert splice(text, words, diff(forms(words), forms(split(rewrite)))) == rewrite


def test_windows_end_with_a_sentence_where_they_can():
    line = "a b . c d e f g h i".split()
    assert [" ".join(line[window]) for window in windows(line, 5)] == ["a b .", "c d e f g", "h i"]
