"""The page's own logic: equal to the exports' and the search's where it mirrors them, and sound."""

import json
import random
from dataclasses import replace
from itertools import pairwise

import pytest
from transcripts import spoken

import sat
from sat.editor.doubts import bars, places_to_check
from sat.layout.readable import disfluent
from sat.study.searching import search
from sat.text.direction import is_rtl
from sat.text.folding import fold
from sat.transcript import Transcript, Turn, Word

TEXTS = [" we", " go", " So", " Yes.", " it.", " Dr.", " U.S.", " no?”", "-ish", "你好", "。", " É"]
# Each case is edited at random. The page reports what it shows, what it would save, and what is
# left once every edit is undone.
EDITING = """async (cases) => {
  const [{ Draft, textOf }, edits, { applied, reversed }] = await Promise.all(
    ["draft.js", "edits.js", "changes.js"].map((name) => import(name)));
  return JSON.stringify(JSON.parse(cases).map(([stored, wishes]) => {
    const [draft, made] = [new Draft(stored, 1000, {}), []];
    for (const [kind, share, length, speaker, text] of wishes) {
      if (!draft.words.length) break;
      const first = Math.floor(share * draft.words.length);
      const last = Math.min(first + length, draft.paragraphAt(first).last);
      const words = draft.words.slice(first, last + 1);
      const from = words[0].speaker;
      const edit = {
        assign: () => edits.assign(draft, { first, last }, speaker),
        rename: () => from !== speaker && edits.rename(draft, from, speaker),
        write: () => edits.write(draft, words, text),
        add: () => edits.add(draft, words[0].start, speaker, text),
      }[kind]();
      if (edit) draft.show(applied(draft.state, made[made.push(edit) - 1]));
    }
    const shown = draft.paragraphs.map(({ first, last }) =>
      [draft.words[first].speaker, textOf(draft.words.slice(first, last + 1))]);
    const undone = made.reduceRight((state, edit) => applied(state, reversed(edit)), draft.state);
    return { shown, saved: draft.toDocument(), undone };
  }));
}"""
DOUBTING = """async (cases) => {
  const { Draft } = await import("draft.js");
  return JSON.parse(cases).map(([stored, ...view]) => new Draft(stored, 0, ...view).doubts.length);
}"""
SEARCHING = """async (cases) => {
  const [{ Draft }, { found, indexed }] = await Promise.all(
    ["draft.js", "finding.js"].map((name) => import(name)));
  return JSON.parse(cases).map(([stored, disfluent, query]) => {
    const draft = new Draft(stored, 0, {}, disfluent);
    const hits = found(indexed(draft.words, (word) => draft.isLeftOut(word)), query);
    return hits.map((hit) => hit.words[0].start);
  });
}"""
REPLACING = """async (cases) => {
  const { replaced, replacementOf, wholeHits } = await import("replacing.js");
  return JSON.stringify(JSON.parse(cases).map(([{ words, language }, old, text]) => {
    const hits = wholeHits(words, old, text, language);
    return replaced(words, hits.filter((hit) => replacementOf(hit, old, text) !== null), old, text);
  }));
}"""
REWRITING = """async (cases) => {
  const { rewritten } = await import("rewriting.js");
  return cases.map(([words, text]) => {
    const changes = rewritten(words, text, { start: 0, end: 60 });
    return words.flatMap((word) => changes.get(word) ?? word);
  });
}"""


@pytest.fixture(scope="module")
def page(browser, tmp_path_factory):
    with browser.new_context() as context:
        tab = context.new_page()
        tab.goto(spoken(("1", "a")).write(tmp_path_factory.mktemp("rules") / "a.html").as_uri())
        yield tab


def crosstalk(chance):
    """Three people who talk regardless of each other, with their words in order of time."""
    words, turns = [], []
    for speaker in "123":
        end = 0.0
        for _ in range(chance.randint(1, 15)):
            start = end + chance.choice([0, 0, 0, 0, 0.1, 0.7, 1.5, 4, 11])
            end = start + chance.choice([0.1, 0.25, 0.4, 0.9])
            sure = chance.choices([0.3, 0.99], k=2)
            words.append(Word(chance.choice(TEXTS), start, end, speaker, *sure))
            turns.append(Turn(start, end, speaker))
    words.sort(key=lambda word: word.start)
    turns.sort(key=lambda turn: (round(turn.start, 3), round(turn.end, 3)))
    return Transcript(tuple(words), tuple(turns)).rounded()


def phrase(chance, most):
    return "".join(chance.choices(TEXTS, k=chance.randint(0, most)))


def test_after_any_edits_the_page_shows_what_is_exported_and_can_undo_them(page):
    chance = random.Random(0)

    def wish():
        kind = chance.choice(["assign", "assign", "rename", "write", "add"])
        return kind, chance.random(), chance.randint(0, 5), chance.choice("1234"), phrase(chance, 4)

    cases = [(crosstalk(chance).to_dict(), [wish() for _ in range(n % 5)]) for n in range(400)]
    results = json.loads(page.evaluate(EDITING, json.dumps(cases)))
    for (stored, _), result in zip(cases, results, strict=True):
        edited = Transcript.from_dict(result["saved"])
        assert result["shown"] == [[p.speaker, p.text] for p in edited.paragraphs]
        assert result["undone"]["words"] == stored["words"]
        undone = Transcript.from_dict(stored | {"turns": result["undone"]["turns"]})
        assert set(undone.turns) == set(Transcript.from_dict(stored).turns)


def flagged(transcript):
    return sorted(disfluent(transcript.words, transcript.language))


def talk_of(chance, texts, language="en"):
    """Two people who say these texts at random, mostly in turn."""
    words, end, speaker = [], 0.0, "1"
    for text in chance.choices(texts, k=chance.randint(1, 25)):
        speaker = chance.choice([speaker] * 9 + ["1", "2"])
        start = end + chance.choice([0] * 20 + [0.5, 9.5, 10.5])
        end = start + 0.4
        words.append(Word(text, start, end, speaker, 0.5, keep=chance.random() < 0.05))
    return Transcript(tuple(words), language=language).rounded()


def test_the_page_counts_the_doubts_that_the_library_does(page):
    chance = random.Random(0)
    talks = [crosstalk(chance) for _ in range(50)]
    talks += [talk_of(chance, [" um", " we", " go."]) for _ in range(50)]
    cases = [(talk.to_dict(), bars(talk), flagged(talk)) for talk in talks]
    assert page.evaluate(DOUBTING, json.dumps(cases)) == list(map(places_to_check, talks))


def test_the_page_finds_what_the_command_finds_across_stumbles(page):
    chance = random.Random(0)
    talks = [
        talk_of(chance, [" um", " uh,", " we", " we", " w", " go", " go."]) for _ in range(300)
    ]
    queries = chance.choices(["we go", "um we", "go, we go", "we (1.2) go", "uh"], k=len(talks))
    cases = [(t.to_dict(), flagged(t), query) for t, query in zip(talks, queries, strict=True)]
    results = page.evaluate(SEARCHING, json.dumps(cases))
    for talk, query, starts in zip(talks, queries, results, strict=True):
        matches = search(query, [talk])  # It gives only the first hit of each sentence.
        assert {match.start for match in matches} <= set(starts), (query, talk.text)
        assert [match.start for match in matches[:1]] == starts[:1], (query, talk.text)
    assert sum(map(bool, results)) > 150


def test_the_page_replaces_as_the_command_does(page, tmp_path):
    said = """Anna Berg berg, Berg. Annas Anna's (Anna) anna-berg Uh, uh uh. “uh uh,” and and. we're
        re José's s 15 0.15 15,000 10:15 1/15 e-mail email E mail Dr. Jon C++ C ZOË O'Neill Neill"""
    texts = [*(f" {text}" for text in said.split()), "李", "明", "。", "book", " Mac", " a Jon b"]
    pairs = """Berg=Anna Berg|anna berg=AB|Anna Berg=Hanna Borg|anna=hanna|Anna=|uh=|uh uh=
        |and=und so|re=Ray|s=x|15=50|email=e-mail|e-mail=post|Dr. Jon=Dr John|C++=Go|zoe=chloë
        |Neill=x|李明=黎鸣|macbook=PC|jon=Jon|berg=berg"""
    chance, cases, expected = random.Random(0), [], []
    for pair in pairs.split("|"):
        old, new = pair.strip().split("=")
        near = [
            text for text in texts if any(fold(text)[-3:-1] in fold(part) for part in pair.split())
        ]
        phrase = [f" {part}" for part in old.split()]
        talks = [
            talk_of(chance, texts + near + 9 * phrase, chance.choice(["en", "de"]))
            for _ in range(9)
        ]
        joined = Transcript(
            tuple(
                replace(word, start=word.start + 300 * n, end=word.end + 300 * n)
                for n, talk in enumerate(talks)
                for word in talk.words
            ),
            language=talks[0].language,
        ).rounded()
        sat.replace(file := joined.write(tmp_path / f"{len(cases)}" / "a.json"), {old: new})
        cases.append((joined.to_dict(), old, new))
        expected.append(sat.load(file).to_dict()["words"])
    results = json.loads(page.evaluate(REPLACING, json.dumps(cases)))
    for (_, *pair), words, right in zip(cases, results, expected, strict=True):
        assert words == [pytest.approx(word, abs=0.0011) for word in right], pair
    assert sum(case[0]["words"] != words for case, words in zip(cases, results, strict=True)) > 17


def test_rewritten_words_say_what_was_typed_in_order_of_time(page):
    chance, cases = random.Random(0), []
    for _ in range(500):
        texts, words, end = chance.choices(TEXTS, k=chance.randint(1, 6)), [], 1
        for text in texts:
            start = end + chance.choice([0, 0, 1])
            words.append({"text": text, "start": start, "end": (end := start + 0.5)})
        kept = (chance.choice([text, text, phrase(chance, 3), text + " go"]) for text in texts)
        cases.append((words, phrase(chance, 1) + "".join(kept)))
    for (words, typed), made in zip(cases, page.evaluate(REWRITING, cases), strict=True):
        assert "".join(word["text"] for word in made).strip() == typed.strip(), words
        assert all(0 <= word["start"] < word["end"] for word in made)
        assert all(a["end"] <= b["start"] for a, b in pairwise(made))


def test_the_page_folds_finds_and_turns_text_as_the_commands_do(page):
    said = "E-mail the well-known Straße café, don’t ask ØRSTED: the rapist 50% ﬁne ΟΔΟΣ שָׁלוֹם"
    words = [f" {text}" for text in said.split()]
    transcript = spoken(("1", [*words, "你好", "，", "世界"]), ("2", "mm"), ("1", "iPhone חדש"))
    queries = ["email", "e mail", "well known", "wellknown", "strasse cafe", "dont", "don't ask"]
    queries += ["orsted", "therapist", "50%", "fine", "οδος", "שלום", "好世", "世界 iphone", "the"]
    script = """async ([words, queries, texts]) => {
      const [{ found, indexed }, { fold }, { isRightToLeft }] = await Promise.all(
        ["finding.js", "folding.js", "passages.js"].map((name) => import(name)));
      const index = indexed(words, () => false);
      const starts = (query) => found(index, query).map((hit) => hit.words[0].start);
      return [queries.map(starts), texts.map(fold), texts.map((text) => isRightToLeft(text))];
    }"""
    texts = [*words, said, "iPhone חדש", "a new iPhone חדש"]
    starts, folded, turned = page.evaluate(script, [transcript.to_dict()["words"], queries, texts])
    assert [hits[:1] for hits in starts] == [
        [match.start for match in search(query, [transcript])][:1] for query in queries
    ]
    assert sum(map(bool, starts)) >= 13
    assert folded == [fold(text) for text in texts]
    assert turned == [is_rtl(text) for text in texts]
