"""Tasks from files: reading, splitting, judging and refusing."""

import csv
import io
import re
import unicodedata

import pytest
import torch

from course_utils import diagnose, models
from course_utils.models import END, PAD, Batch, Task, Vocabulary
from course_utils.models.tokens import UNKNOWN
from course_utils.support import layout

ROWS = [
    *(("café", "déjà vu"), ("NA", "null"), ("007", "1.50"), ("a, b", "c; d"), ("<end>", "<pad>")),
    *(('say "hi"', '5" nail'), ('"open', "€5"), *((f"n{n}", f"{n}n") for n in range(20))),
]


def saved(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def plain_tsv(rows=ROWS):
    return "".join(f"{source}\t{target}\n" for source, target in rows)


@pytest.fixture
def read(tmp_path):
    def from_content(content, **options):
        path = tmp_path / "pairs.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Task.from_file(path, **options)

    return from_content


def texts(task):
    return task.corpus.train + task.corpus.held_out


WAYS = {
    "csv": saved(),
    "bom and crlf": saved(lineterminator="\r\n").encode("utf-8-sig"),
    "old mac": saved(lineterminator="\r"),
    "excel unicode text": saved(delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "cp1252 and semicolons": ("sep=;\n" + saved(delimiter=";")).encode("cp1252"),
    "all quoted": saved(quoting=csv.QUOTE_ALL),
    "all quoted tsv": saved(quoting=csv.QUOTE_ALL, delimiter="\t"),
    "header": "Source,Target\n" + saved(),
    "swapped": "target,source\n" + saved([row[::-1] for row in ROWS]),
    "blank lines": "\n" + saved(lineterminator="\n,\n \n"),
    "empty columns": saved([("", source, "", target, "", "") for source, target in ROWS]),
    "with an index": ",source,target\n" + saved([(n, *row) for n, row in enumerate(ROWS)]),
    "no-break spaces": saved().replace(" ", "\xa0"),
    "decomposed": unicodedata.normalize("NFD", saved()),
    "title": "My pairs\n\nsource,target\n" + saved(),
    "title and no header": "My pairs,\n" + saved(),
    "title with a comma": "My pairs, version 2\nsource\ttarget\n" + plain_tsv(),
    "facts above the header": "Made by,Ann\nYear,2026\n\nsingular,plural\n" + saved(),
    "comments": "# my pairs\n# one, two, three\n" + saved(ROWS[:9]) + "#more\n" + saved(ROWS[9:]),
    "comments with one comma": "# by Ann, 2026\n" + saved() + "# end\n# rows, 27\n",
    "header as a comment": "# target,source\n" + saved([row[::-1] for row in ROWS]),
    "a second header": "source,target\nEnglish,French\n" + saved(),
    "a first header": "Vorher,Nachher\nsource,target\n" + saved(),
    "two known headers": "English,French\ntarget,source\n" + saved([row[::-1] for row in ROWS]),
    "a row of units": "source,target\n-,\n" + saved(),
    "a row of types": "input,output\nstring,string\n" + saved(),
    "two files joined": "source,target\n" + saved(ROWS[:9]) + "source,target\n" + saved(ROWS[9:]),
    "pandas": ",0,1\n" + saved([(n, *row) for n, row in enumerate(ROWS)]),
    "pandas, shuffled": ",vor,nach\n" + saved([(99 - n, *row) for n, row in enumerate(ROWS)]),
    "pandas, read again": "Unnamed: 0,lemma,form\n" + saved([(n, *r) for n, r in enumerate(ROWS)]),
    "credits": saved([(*row, "CC-BY 2.0 Attribution: #7 (Ann)") for row in ROWS], delimiter="\t"),
    "named credits": "english,french,credit\n" + saved([(*row, "Ann") for row in ROWS]),
    "in a fence": f"```csv\n{saved()}```\n",
    "reordered and repeated": saved(ROWS[::-1] + ROWS[:3]),
}


@pytest.mark.parametrize("way", WAYS)
def test_the_same_content_gives_the_same_task(way, read):
    task, plain = read(WAYS[way]), read(plain_tsv())
    assert sorted(texts(task)) == sorted(ROWS)
    assert task.train.pairs() == plain.train.pairs()
    assert task.held_out.pairs() == plain.held_out.pairs()


@pytest.mark.parametrize(
    "rows",
    [
        [('"Hi"', "a"), ("b", "c"), ("d", "e")],
        [('"open', "a"), ("b", "c"), ("d", 'close"')],
        [("1,5", "2,5"), ("a;b", "c"), ("3,5", "4")],
    ],
)
def test_in_a_tsv_other_marks_are_text(rows, read):
    assert sorted(texts(read(plain_tsv(rows)))) == sorted(rows)


DATES = "".join(f"{n}/1,1-{n}\n" for n in range(30))


@pytest.mark.parametrize(
    ("content", "sentence"),
    [
        ("a,b\n\n,c\nd,e", "Line 3 has no source"),
        ('a,"b\nb"\nc, \nd,e', "Line 3 has no target"),
        ("a, b\tc\nd, e\nf, g\th", "Line 2 has no target"),
        ("a,b\nc,d,e\nf,g", "Line 2 has 3 columns"),
        ('a,b\nc,d\ne,"f\ng,h', "Line 3 has a quotation mark"),
        ("a,b\nc," + "d" * 61, "Line 2 has a target of 61 characters"),
        ("a,b;c\nd,e;f", "Either ',' or ';'"),
        ("word,sounds\na,b\nc,d", "Line 1 may be a header"),
        ("date,iso\n" + DATES, "Line 1 may be a header"),
        ("a,b\na,c", "two different sources"),
        ("", "the file has 0"),
        (b"PK\3\4\0\0", "not a text file"),
        (b"a,b\n" * 1_250_001, "limit of 5 MB"),
        ("a,b\n" * 50_001, "limit of 50,000 pairs"),
        ("".join(f"{n},{chr(0x4E00 + n)}\n" for n in range(1201)), "targets have 1,001 different"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_a_bad_file_gets_a_sentence(content, sentence, read):
    with pytest.raises(ValueError, match=sentence):
        read(content)


def test_a_doubt_can_be_settled_as_the_sentence_says(read):
    assert len(texts(read("date,iso\n" + DATES, header=True))) == 30
    assert len(texts(read("date,iso\n" + DATES, first_line=2))) == 30
    assert ("date", "iso") in texts(read("date,iso\n" + DATES, header=False))
    assert ("a,b", "c") in texts(read("source;target\na,b;c\nd,e;f"))


VERBS = [(f"v{n}", f"v{n}{end}", tags) for n in range(20) for end, tags in ("sP", ("ed", "V;PST"))]
JOINED = sorted((f"{lemma}|{tags}", form) for lemma, form, tags in VERBS)


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize(
    ("top", "options"),
    [
        ([], {"source": [1, 3], "target": 2}),
        ([("lemma", "form", "tags")], {"source": [1, 3], "target": 2}),
        ([("lemma", "form", "tags")], {"source": ["lemma", "TAGS"]}),
        ([["Verben"], ("Wort", "Form", "Art")], {"source": ("Wort", 3), "target": "Form"}),
        ([("Wort", "Gebeugt", "Art")], {"source": [1, 3], "target": 2, "first_line": 2}),
        ([("source", "target", "tags")], {"source": ["source", "tags"]}),
    ],
)
def test_several_columns_make_a_source(top, options, delimiter, read):
    assert sorted(texts(read(saved(top + VERBS, delimiter=delimiter), **options))) == JOINED


@pytest.mark.parametrize(
    ("content", "options", "sentence"),
    [
        ("lemma,form,tags\n", {}, r"1 \('lemma'\), 2 \('form'\), 3 \('tags'\)\. Choose .* source="),
        ("", {}, r"1 \('v0'\), 2 \('v0s'\), 3 \('P'\)\. Choose"),
        ("source,target\n", {}, "not clear which columns"),
        ("lemma,form,tags\n", {"target": "form"}, "not clear which columns"),
        ("lemma,form,tags\n", {"source": "lema", "target": 2}, "no column 'lema'.* .'lemma'"),
        ("a,a,b\n", {"source": "a", "target": "b"}, "more than one column 'a'"),
        ("", {"source": 0, "target": 1}, "no column 0"),
        ("", {"source": 1, "target": 4}, "no column 4"),
        ("", {"source": [1, 2], "target": 2}, "chosen twice"),
        ("", {"source": 1, "target": [2, 3]}, "target must be one column"),
        ("", {"source": 1.5}, "source must be a column's name or number"),
        ("", {"first_line": 0}, "first_line must be"),
        ("", {"first_line": 99}, "no pair on line 99"),
        ("", {"source": 1, "target": 2, "by": ("words",)}, "one for each side"),
    ],
)
def test_an_unclear_choice_of_columns_gets_a_sentence(content, options, sentence, read):
    with pytest.raises(ValueError, match=sentence):
        read(content + saved(VERBS), **options)


def test_with_no_header_a_column_that_counts_may_be_the_source(read):
    with pytest.raises(ValueError, match="not clear which columns"):
        read("1,I,one\n2,II,two\n3,III,three\n")


def test_what_is_left_out_is_said(read, capsys):
    read("source,target\n" + saved())
    assert not capsys.readouterr().err
    task = read("Verbs\nsource,target,tags\n" + saved(VERBS))
    assert sorted(texts(task)) == sorted(row[:2] for row in VERBS)
    said = capsys.readouterr().err
    assert "columns were left out: 3 ('tags')" in said and "comments: 1 ('Verbs')" in said
    assert ("1,5", "2,5") in texts(read("1,5;2,5\n3,5;4,5\n"))
    assert "parted at ';', and not at ','" in capsys.readouterr().err


@pytest.mark.parametrize(
    "rows",
    [
        [("#tag", "tag"), ("#", "hash"), ("a", "b")],
        [("# One", "<h1>"), ("*b*", "<b>"), ("c", "c"), ("# Two", "<h1>")],
        [("hot", "cold"), ("question", "answer"), ("up", "down")],
        [("form", "forms"), ("word", "words"), ("ox", "oxen")],
    ],
)
def test_pairs_that_look_like_comments_or_headers_stay_pairs(rows, read):
    assert sorted(texts(read(saved(rows)))) == sorted(rows)


def test_a_declared_header_is_one_row(read):
    content = "# vor,nach\n-,-\n# vor,nach\nup,down\n"
    assert sorted(texts(read(content, header=True))) == [
        ("# vor", "nach"),
        ("-", "-"),
        ("up", "down"),
    ]


def test_first_line_overrules_each_guess(read):
    content = "source,target\nquestion,answer\n# a,b\nup,down\n"
    assert [len(texts(read(content, first_line=line))) for line in (1, 2, 3)] == [4, 3, 2]


def test_each_side_has_tokens_of_its_own(read):
    task = read(
        "".join(f"ab {n % 3} {n % 7},ab {n}\n" for n in range(21)), by=("words", "characters")
    )
    assert task.source_vocabulary.decode(task.example("ab 1 1")[0]) == ["ab", "1", "1"]
    assert task.target_vocabulary.decode(task.example("ab 1 1")[1]) == [*"ab 1", "<end>"]


def test_no_held_out_source_is_trained_on_and_any_of_its_targets_is_right(read):
    content = "".join(f"{n},{n}{mark}\n" for n in range(100) for mark in "ab")
    task = read(content)
    train, held_out = ({tuple(s) for s, _ in part.pairs()} for part in (task.train, task.held_out))
    assert (len(train), len(held_out), train & held_out) == (80, 20, set())
    (source, one), (same_source, other), (_, foreign), *_ = task.held_out.pairs()
    assert source == same_source and one != other and task.is_right(source, other, one)
    assert not task.is_right(source, foreign, one) and not task.is_right(source, one[:-1], one)
    assert read(content, seed=1).held_out.pairs() != task.held_out.pairs()


def test_what_training_lacks_is_unknown_and_never_right(read):
    task = read("".join(f"s{n},t{n}  too\n" for n in range(10)), by="words")
    source, target = task.held_out.pairs()[0]
    assert source == [UNKNOWN] and target == [UNKNOWN, task.target_vocabulary.ids["too"], END]
    assert not task.is_right(source, target, target)


def test_sources_that_are_both_unknown_do_not_share_their_targets(read):
    task = read("".join(f"s{n},{mark}\n" for n in range(20) for mark in (n % 2, "x")), by="words")
    zero, one, shared = ([task.target_vocabulary.ids[word], END] for word in "01x")
    assert ([UNKNOWN], zero) in task.held_out.pairs() and ([UNKNOWN], one) in task.held_out.pairs()
    assert task.is_right([UNKNOWN], shared, zero) and not task.is_right([UNKNOWN], one, zero)


def test_text_that_looks_like_a_special_token_is_not_one(read):
    words = "<pad> <start> <end> <unknown>"
    task = read("".join(f"{n},{words}\n" for n in range(5)), by="words")
    target = task.train.pairs()[0][1]
    assert (
        min(target[:-1]) > UNKNOWN and task.target_vocabulary.decode(target[:-1]) == words.split()
    )


@pytest.mark.parametrize(
    ("pair", "sentence"),
    [
        (([], [3, END]), r"pairs\[1\] has an empty source"),
        (([PAD], [3, END]), r"pairs\[1\] has an empty source"),
        (([3], []), r"pairs\[1\] has an empty target"),
        (([3], [9, END]), r"pairs\[1\] of train has the id 9"),
    ],
)
def test_a_bad_pair_in_a_task_made_by_hand_is_named(pair, sentence):
    task = Task()
    task.source_vocabulary = task.target_vocabulary = Vocabulary("ab")
    with pytest.raises(ValueError, match=sentence):
        task.train = task.held_out = Batch.of([([3], [4, END]), pair])
        models.Trainer(task, models.EncoderDecoder(task))


def test_a_transformer_has_room_for_a_long_held_out_source(read):
    task = read(DATES)
    task.held_out = Batch.of([([4] * 60, [4, END])])
    assert models.evaluate(models.Transformer(task), task).forced_loss > 0


@pytest.mark.parametrize("kind", [models.EncoderDecoder, models.Transformer])
def test_the_two_paths_agree_after_any_prefix(kind, read):
    task = read(DATES)
    score, generate, [(source, target), *_] = models.two_paths(kind(task), task)
    for prefix in ([], target[:2]):
        said = generate(source, prefix)
        assert torch.equal(
            score(source, prefix + said).argmax(-1)[len(prefix) :], torch.tensor(said)
        )


@pytest.mark.kernel
def test_the_docs_go_from_a_file_to_a_diagnosis(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page, names = (layout.ROOT / "docs/own-pairs.md").read_text(encoding="utf-8"), {}
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(block, names)
    said = capsys.readouterr().out
    assert names["scores"].success > 0.8 and "\nhealthy\n" in said
    assert said.endswith("self-fed: 2021-03-03\n")


@pytest.mark.kernel
def test_a_model_is_not_called_weak_for_sources_that_it_cannot_read(tmp_path):
    rows = "".join(f"day{n} now,{'odd' if n % 2 else 'even'} day\n" for n in range(300))
    (tmp_path / "pairs.csv").write_text("source,target\n" + rows)
    task = Task.from_file(tmp_path / "pairs.csv", by="words")
    model = models.EncoderDecoder(task, width=16, attention=True)
    models.Trainer(task, model).train(60)
    report = diagnose(*models.two_paths(model, task), is_right=task.is_right)
    assert (report.verdict, report.findings[0].name) == ("harness", "unknown-source-tokens")


def test_text_that_only_looks_unknown_gets_no_advice_on_unknown_tokens(read):
    task = read("".join(f"[unk] {n},{n}\n" for n in range(200)))
    model = models.EncoderDecoder(task, width=8)
    report = diagnose(*models.two_paths(model, task), is_right=task.is_right)
    assert "unknown-source-tokens" not in [each.name for each in report.findings]
