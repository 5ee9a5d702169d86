"""Tests in the order of dtree.py. Expected values come from textbooks, peers or brute force."""

import ast
import copy
import csv
import doctest
import enum
import gc
import io
import itertools
import math
import os
import pickle
import random
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
import tracemalloc
import unicodedata
import warnings
from collections import Counter, namedtuple
from contextlib import nullcontext, suppress
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from statistics import fmean, pvariance
from xml.etree import ElementTree

import pytest
from pytest import approx

import dtree
from dtree import (
    DTreeError,
    calcGainRatio,
    calcGini,
    calcInfoGain,
    calcShannonEnt,
    chooseBestFeature,
    classify,
    classifyAll,
    classifyProba,
    createDataSet,
    createPlot,
    createTree,
    crossValidate,
    evaluate,
    explainRow,
    explainTree,
    featureImportance,
    formatRules,
    formatTree,
    getNumLeafs,
    getTreeDepth,
    grabTree,
    loadDataSet,
    majorityCnt,
    splitDataSet,
    storeTree,
)

ROOT = Path(__file__).parent
LOAN_TREE = {"有自己的房子": {0: {"有工作": {0: "no", 1: "yes"}}, 1: "yes"}}
STUMP = {"有自己的房子": {0: "no", 1: "yes"}}
LI_HANG = [[x, y] for x, y in enumerate([4.5, 4.75, 4.91, 5.34, 5.8, 7.05, 7.9, 8.23, 8.7, 9], 1)]
ALGORITHMS = ["ID3", "C4.5", "CART", "hybrid"]
PRUNERS = [
    "error-based", "pessimistic", "minimum-error", "reduced-error", "early", "cost-complexity",
    "entropy",
]  # fmt: skip
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # Some tests look for them.
cases = pytest.mark.parametrize
seeds = cases("seed", range(25))


# ---- Helpers ----


def data(name):
    return loadDataSet(ROOT / "data" / name)


def table(text):
    """Return rows written as 'a,1,y / b,?,n'."""
    cell = lambda c: None if c == "?" else int(c) if c.isdigit() else c  # noqa: E731
    return [[cell(c) for c in row.split(",")] for row in text.split(" / ")]


def grow(rows, **options):
    return createTree(rows, list("xyzuvw"[: len(rows[0]) - 1]), **options)


def randomTable(seed, kinds="ccnn", rows=40, classes=3, values=4, missing=0):
    """Return rows of c(ategories) and n(umbers); classes=0 gives a measurement."""
    rng, result = random.Random(seed), []
    for _ in range(rows):
        codes = [rng.randrange(values if kind == "c" else 30) for kind in kinds]
        cells = [f"v{n}" if kind == "c" else n / 4 + 10 for n, kind in zip(codes, kinds)]
        y = codes[0] if rng.random() < 0.5 else rng.randrange(60)
        y = f"k{y % classes}" if classes else y + rng.random()
        result.append([None if rng.random() < missing else cell for cell in cells] + [y])
    return result


def counted(**branches):
    """Return rows with so many of the classes y, n and m in each branch."""
    return [
        [v, k] for v, counts in branches.items() for k, n in zip("ynm", counts) for _ in range(n)
    ]


def top(tree):
    [(feature, branches)] = tree.items()
    return feature, branches


def passes(value, test):
    if not isinstance(test, tuple):
        return value == test
    return value in test[1] if test[0] == "in" else (value <= test[1]) == (test[0] == "<=")


def partition(tree, rows):
    feature, branches = top(tree)
    axis = "xyzuvw".index(feature)
    return {test: [row for row in rows if passes(row[axis], test)] for test in branches}


def shares(rows):
    return [n / len(rows) for n in Counter(row[-1] for row in rows).values()]


def merit(criterion, left, right):
    """Return a two-way split's score straight from its definition."""
    n = len(left) + len(right)
    if criterion == "twoing":
        a, b = (Counter(row[-1] for row in side) for side in (left, right))
        distance = sum(abs(a[k] / len(left) - b[k] / len(right)) for k in a | b)
        return len(left) * len(right) / n**2 / 4 * distance**2
    impurity = {
        "gain": lambda rows: -sum(p * math.log2(p) for p in shares(rows)),
        "gini": lambda rows: 1 - sum(p * p for p in shares(rows)),
        "variance": lambda rows: pvariance([row[-1] for row in rows], fmean(r[-1] for r in rows)),
    }[criterion]
    return impurity(left + right) - (len(left) * impurity(left) + len(right) * impurity(right)) / n


def bookEntropy(dataSet):
    """Entropy as the book works it out: by len(), and a loop over the rows."""
    seen = {}
    for row in dataSet:
        seen[row[-1]] = seen.get(row[-1], 0) + 1
    size = len(dataSet)
    return -sum(n / size * math.log2(n / size) for n in seen.values())


def bookTree(rows, labels):
    classes, after = [row[-1] for row in rows], {}

    def parts(i):
        return {v: [r[:i] + r[i + 1 :] for r in rows if r[i] == v] for v in {r[i] for r in rows}}

    for axis in range(len(labels)):
        if len(parts(axis)) > 1:
            after[axis] = round(sum(len(p) * bookEntropy(p) for p in parts(axis).values()), 9)
    if len(set(classes)) == 1 or not after:
        return max(classes, key=classes.count)
    best = min(after, key=after.get)
    rest = labels[:best] + labels[best + 1 :]
    return {labels[best]: {v: bookTree(part, rest) for v, part in parts(best).items()}}


def lopsided(seed, classes, missing=0):
    """Return rows that are nearly all of one class, with some values alike."""
    rng = random.Random(seed)
    cell = lambda: None if rng.random() < missing else rng.randrange(600) / 4  # noqa: E731
    return [
        [cell(), cell(), f"k{rng.randrange(classes) if rng.random() < 0.1 else 0}"]
        for _ in range(300)
    ]


def frameOf(library, rows, names):
    return library.DataFrame(dict(zip(names, map(list, zip(*rows)))))


def subtrees(tree, rows, held=()):
    """Return (error on rows, error on held, leaves) for every way to prune the tree."""
    ys = [row[-1] for row in rows]
    if isinstance(ys[0], str):
        answer = max(["k0", "k1", "k2"], key=ys.count)
        leaf = [(*(sum(row[-1] != answer for row in each) for each in (rows, held)), 1)]
    else:
        leaf = [(*(sum((row[-1] - fmean(ys)) ** 2 for row in each) for each in (rows, held)), 1)]
    if not isinstance(tree, dict):
        return leaf
    parts = zip(
        top(tree)[1].values(), partition(tree, rows).values(), partition(tree, held).values()
    )
    ways = itertools.product(*(subtrees(*part) for part in parts))
    return leaf + [tuple(map(sum, zip(*way))) for way in ways]


def shape(tree):
    if not isinstance(tree, dict):
        return "leaf"
    feature, branches = top(tree)
    return {feature: {test: shape(below) for test, below in branches.items()}}


def prunedBy(cost, tree, rows):
    """Return the shape of the subtree whose leaves cost least, and that cost."""
    if not isinstance(tree, dict):
        return "leaf", cost(rows)
    feature, branches = top(tree)
    below = {t: prunedBy(cost, branches[t], part) for t, part in partition(tree, rows).items()}
    kept = sum(each for _, each in below.values())
    if cost(rows) <= kept + 1e-9:
        return "leaf", cost(rows)
    return {feature: {test: subtree for test, (subtree, _) in below.items()}}, kept


def error(tree, rows):
    pairs = zip(classifyAll(tree, ["x", "y"], rows), (row[-1] for row in rows))
    return sum(a != b if isinstance(b, str) else (a - b) ** 2 for a, b in pairs)


def width(text):
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def mutations(content, count):
    rng = random.Random(0)
    for _ in range(count):
        changed = bytearray(content)
        for _ in range(rng.randint(1, 3)):
            at, size = rng.randrange(len(changed)), rng.randrange(3)
            changed[at : at + size] = rng.choice(
                [rng.randbytes(1), *map(str.encode, '\n",;\t -0e')]
            )
        yield bytes(changed)


def csvOf(rows):
    return "".join(
        ",".join(map(str, row)) + "\n" for row in [[*"xyzu"[: len(rows[0]) - 1], "t"], *rows]
    )


def lines(text):
    """Return a file's text from lines written as 'x,y / a,b'."""
    return text.replace(" / ", "\n") + "\n"


# ---- Fixtures ----


@pytest.fixture(params=["pandas", "polars"])
def frames(request):
    return pytest.importorskip(request.param)


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def paste(monkeypatch):
    """Paste a function over dtree's own, as a reader would."""

    def paste(listing):
        functions = {}
        exec(textwrap.dedent(listing), vars(dtree), functions)
        [(name, function)] = functions.items()
        monkeypatch.setattr(dtree, name, function)

    return paste


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Run the command line beside a copy of data/. Return its output, or its one-line error."""
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)

    def run(words, fails=False):
        status = dtree.main(shlex.split(words))
        out, run.err = capsys.readouterr()
        assert bool(status) == fails, run.err
        assert not fails or (out == "" and run.err.count("\n") == 1)
        return run.err if fails else out

    return run


# ---- 1. The chapter ----


def test_loan_gives_the_textbook_figures_and_tree():
    dataSet, labels = createDataSet()
    assert calcShannonEnt(dataSet) == 0.9709505944546686
    gains = [calcInfoGain(dataSet, axis) for axis in range(4)]
    assert gains == approx([0.08301, 0.32365, 0.41997, 0.36299], abs=1e-5)
    assert chooseBestFeature(dataSet) == dtree.chooseBestFeatureToSplit(dataSet) == 2
    featLabels = []
    tree = createTree(dataSet, labels, featLabels)
    assert tree == LOAN_TREE
    assert type(tree) is dict
    assert repr(tree) == repr(LOAN_TREE)
    assert featLabels == ["有自己的房子", "有工作"]
    assert classify(tree, featLabels, [0, 1]) == "yes"
    assert (dataSet, labels) == createDataSet()


@cases(
    "name, entropy, gains",
    [
        ("lenses.txt", 1.326088, [0.03940, 0.03951, 0.37701, 0.54879]),
        ("weather.txt", 0.940286, [0.24675, 0.02922, 0.15184, 0.04813]),
    ],
)
def test_entropy_and_gains_are_the_published_ones(name, entropy, gains):
    dataSet, _ = data(name)
    assert calcShannonEnt(dataSet) == approx(entropy, abs=1e-6)
    assert [calcInfoGain(dataSet, axis) for axis in range(4)] == approx(gains, abs=1e-5)


def test_fish_gives_the_books_tree():
    fish = {"no surfacing": {0: "no", 1: {"flippers": {0: "no", 1: "yes"}}}}
    assert createTree(*createDataSet("fish")) == createTree(*data("fish.txt")) == fish


def test_lenses_gives_the_books_tree():
    old = {"prescript": {"myope": "no lenses", "hyper": "soft"}}
    hyper = {"age": {"young": "hard", "pre": "no lenses", "presbyopic": "no lenses"}}
    normal = {
        "no": {"age": {"young": "soft", "pre": "soft", "presbyopic": old}},
        "yes": {"prescript": {"myope": "hard", "hyper": hyper}},
    }
    lenses = createTree(*data("lenses.txt"))
    assert lenses == {"tearRate": {"reduced": "no lenses", "normal": {"astigmatic": normal}}}
    assert (getNumLeafs(lenses), getTreeDepth(lenses)) == (9, 4)


def test_weather_gives_quinlans_tree_with_its_branches_in_the_tables_order():
    sunny = {"humidity": {"high": "no", "normal": "yes"}}
    rainy = {"windy": {"false": "yes", "true": "no"}}
    weather = {"outlook": {"sunny": sunny, "overcast": "yes", "rainy": rainy}}
    assert repr(createTree(*data("weather.txt"))) == repr(weather)


def test_the_interview_tree_gets_every_row_right():
    rows, labels = data("interview.txt")
    assert labels[0] == "985"
    assert classifyAll(createTree(rows, labels), labels, rows) == [row[-1] for row in rows]


@seeds
def test_id3_equals_the_books_recursion(seed):
    rows = randomTable(seed, "cccc", rows=10 + 20 * seed, classes=2 + seed % 5, values=2 + seed % 3)
    assert grow(rows) == bookTree(rows, list("xyzu"))


@seeds
@cases("options", [{}, {"maxDepth": 2}, {"prune": "error-based"}, {"prune": "entropy", "alpha": 4}])
def test_the_two_growers_give_one_tree(seed, options, monkeypatch):
    rows = randomTable(seed, "cccc", rows=10 + 20 * seed, classes=2 + seed % 5, values=2 + seed % 3)
    byTheChapter = grow(rows, **options)
    monkeypatch.delattr(dtree, "growTree")
    onCounts = grow([[*row[:-1], 0.5, row[-1]] for row in rows], **options)  # It divides nothing.
    assert repr(onCounts) == repr(byTheChapter)
    assert formatTree(onCounts) == formatTree(byTheChapter)


# Listings in the book's manner: sets of values, -1 for no feature, and labels that get used up.
LISTINGS = {
    "calcShannonEnt": """
        def calcShannonEnt(dataSet):
            tally = {}
            for i in range(len(dataSet)):
                tally[dataSet[i][-1]] = tally.get(dataSet[i][-1], 0) + 1
            return -sum(n / len(dataSet) * log(n / len(dataSet), 2) for n in tally.values())
    """,
    "splitDataSet": """
        def splitDataSet(dataSet, axis, value):
            kept = []
            for row in dataSet:
                if row[axis] == value:
                    kept.append(row[:axis])
                    kept[-1].extend(row[axis + 1:])
            return kept
    """,
    "chooseBestFeatureToSplit": """
        def chooseBestFeatureToSplit(dataSet):
            most, winner = 0.0, -1
            for i in range(len(dataSet[0]) - 1):
                gain = calcShannonEnt(dataSet)
                for value in set(row[i] for row in dataSet):
                    part = splitDataSet(dataSet, i, value)
                    gain -= len(part) / float(len(dataSet)) * calcShannonEnt(part)
                if gain > most + 1e-9:
                    most, winner = gain, i
            return winner
    """,
    "majorityCnt": """
        def majorityCnt(classList):
            votes = {label: classList.count(label) for label in classList}
            return sorted(votes.items(), key=operator.itemgetter(1), reverse=True)[0][0]
    """,
    "growTree": """
        def growTree(dataSet, labels):
            classes = [row[-1] for row in dataSet]
            if len(set(classes)) == 1 or len(dataSet[0]) == 1:
                return majorityCnt(classes)
            axis = chooseBestFeatureToSplit(dataSet)
            name = labels.pop(axis)
            tree = {name: {}}
            for value in set(row[axis] for row in dataSet):
                tree[name][value] = growTree(splitDataSet(dataSet, axis, value), labels[:])
            return tree
    """,
    "createTree": """
        def createTree(dataSet, labels):
            return growTree(dataSet, labels)
    """,
    "classify": """
        def classify(tree, labels, row):
            name = list(tree.keys())[0]
            below = tree[name][row[labels.index(name)]]
            return classify(below, labels, row) if type(below).__name__ == "dict" else below
    """,
    "getNumLeafs": """
        def getNumLeafs(tree):
            below = tree[list(tree.keys())[0]].values()
            return sum(getNumLeafs(t) if type(t).__name__ == "dict" else 1 for t in below)
    """,
}
RATIO_CHOOSER = """
    def NAME(dataSet):
        ratios = {}
        for i in range(len(dataSet[0]) - 1):
            parts = [splitDataSet(dataSet, i, v) for v in {row[i] for row in dataSet}]
            after = sum(len(part) / len(dataSet) * calcShannonEnt(part) for part in parts)
            if len(parts) > 1:
                splitInfo = calcShannonEnt([[row[i]] for row in dataSet])
                ratios[i] = round((calcShannonEnt(dataSet) - after) / splitInfo, 9)
        return max(ratios, key=ratios.get, default=-1)
"""


@cases("names", [*([name] for name in LISTINGS), list(LISTINGS)])
def test_pasted_listings_give_the_same_output_and_break_no_other_table(names, run, paste):
    commands = [
        "data/loan.txt --explain",
        "data/lenses.txt --cv 4 --rules --prune pessimistic",
        "data/loan.txt --max-depth 0 --classify 青年,是,否,好",
        "data/vote.csv --max-depth 3",
        "data/watermelon-numeric.txt --algorithm c4.5 --class-weight balanced",
        "data/cars.csv --predict data/cars.csv",
    ]
    before = list(map(run, commands))
    for name in names:
        paste(LISTINGS[name])
    assert list(map(run, commands)) == before


@cases("name", ["chooseBestFeature", "chooseBestFeatureToSplit"])
def test_a_gain_ratio_chooser_under_either_name_gives_the_ratio_tree(name, paste):
    named = [[f"#{i}", *row] for i, row in enumerate(data("loan.txt")[0])]
    tables = [named, *(randomTable(seed, "cccc", rows=150) for seed in range(5))]
    byGain = list(map(grow, tables))
    paste(RATIO_CHOOSER.replace("NAME", name))
    byRatio = [grow(rows, criterion="ratio") for rows in tables]
    assert list(map(grow, tables)) == byRatio != byGain


def test_gini_written_into_calcshannonent_gives_the_gini_tree(monkeypatch):
    rows = randomTable(0, "cccc", rows=200)
    byGain, byGini = grow(rows), grow(rows, criterion="gini")
    monkeypatch.setattr(dtree, "calcShannonEnt", lambda rows: 1 - sum(p * p for p in shares(rows)))
    assert grow(rows) == byGini != byGain


def test_the_books_minus_one_makes_a_leaf_and_never_splits_on_the_class(paste):
    paste(LISTINGS["chooseBestFeatureToSplit"])
    assert grow(table("p,y / p,n / p,y")) == "y"


def test_the_chapter_scores_every_feature_on_real_lists(monkeypatch):
    parts = []
    monkeypatch.setattr(dtree, "calcShannonEnt", lambda p: parts.append(p) or bookEntropy(p))
    rows, labels = createDataSet()
    createTree(rows, labels)
    assert {type(each) for part in parts for each in [part, *part]} == {list}
    # The second node has 9 rows, and credit is scored there though the job's split is perfect.
    assert [len(part) for part in parts[-9:]] == [9, 4, 2, 3, 6, 3, 4, 4, 1]


def test_an_edit_shows_in_the_commands_tree_explanation_and_folds(run, monkeypatch):
    before = run("data/loan.txt --cv 5")
    monkeypatch.setattr(dtree, "chooseBestFeature", lambda dataSet: 0)
    assert "\n|-- 年龄 = 青年\n" in run("data/loan.txt")
    assert re.search(
        r"年龄 .* 0.083  <- best, by the edited chapter", run("data/loan.txt --explain")
    )
    assert run("data/loan.txt --cv 5").split("validation")[1] != before.split("validation")[1]
    assert "ID3 as in the book" in run("data/loan.txt --prune cost-complexity")


def test_a_limit_written_into_the_recursion_keeps_whole_classes(monkeypatch):
    def limited(dataSet, labels):
        if len(labels) < 4:
            return majorityCnt([row[-1] for row in dataSet])
        return growTree(dataSet, labels)

    growTree, (rows, labels) = dtree.growTree, createDataSet()
    monkeypatch.setattr(dtree, "growTree", limited)
    assert createTree(rows, labels) == STUMP
    assert "leaf no: the edited chapter stops here" in explainTree(rows, labels)


def test_an_edited_vote_names_the_leaves(monkeypatch):
    monkeypatch.setattr(dtree, "majorityCnt", min)
    tree = grow(counted(a=(3, 1), b=(2,)))
    assert formatTree(tree) == "|-- x = a -> n (4, 3 wrong)\n`-- x = b -> y (2)"


def test_a_recursion_whose_branches_fit_no_row_is_named(monkeypatch):
    monkeypatch.setattr(dtree, "growTree", lambda *_: {"x": {"<=3": "y"}})
    with pytest.raises(DTreeError, match="growTree split on 'x'"):
        grow(table("1,y / 5,n"))


@cases(
    "rows, options, isByTheChapter",
    [
        (table("a,y / b,n"), {}, True),
        (table("a,y / b,n"), {"maxDepth": 1, "prune": "pessimistic"}, True),
        (table("10,y / 20,n"), {"categorical": "x"}, True),
        (table("10,y / 20,n"), {}, False),
        ([[0.5, "y"], [1.5, "n"]], {"categorical": "x"}, False),
        (table("a,y / b,n / ?,n"), {}, False),
        (table("a,y / b,n"), {"weights": [1, 2]}, False),
        (table("a,y / b,n"), {"criterion": "ratio"}, False),
        (table("a,y / b,n"), {"algorithm": "CART", "criterion": "gain"}, False),
        (table("a,y / b,n"), {"minLeaf": 2}, False),
        (table("a,y / b,n"), {"minSplit": 3}, False),
        (table("a,y / b,n"), {"minGain": 0.1}, False),
        (table("a,a,a,y / b,a,a,n") * 25_000, {}, True),
        (table("a,a,a,y / b,a,a,n") * 25_001, {}, False),
        ([[f"v{n % 1000}", "y"] for n in range(2000)], {}, True),
        ([[f"v{n % 1001}", "y"] for n in range(2000)], {}, False),
    ],
)
def test_the_chapter_grows_exactly_the_tables_that_it_says(
    rows, options, isByTheChapter, monkeypatch
):
    monkeypatch.setattr(dtree, "growTree", lambda *_: "the chapter's")
    assert (grow(rows, **options) == "the chapter's") == isByTheChapter


def test_the_folds_of_a_table_with_one_gap_all_stay_out_of_the_chapter(monkeypatch):
    monkeypatch.delattr(dtree, "growTree")
    assert crossValidate(table("a,y / a,y / b,n / b,n / ?,y"), ["x"], folds=5)["rows"] == 5


@cases(
    "words, reason",
    [
        ("watermelon-numeric.txt", "密度 is numeric"),
        ("watermelon-missing.txt", "色泽 has missing values"),
        ("loan.txt --class-weight balanced", "the rows have weights"),
        (
            "loan.txt --min-leaf 2 --prune entropy",
            "it has no --min-split, --min-leaf or --min-gain",
        ),
    ],
)
def test_the_command_says_why_the_chapter_did_not_grow_an_id3_tree(words, reason, run):
    out = run(f"data/{words}")
    assert f"\nsection 1 was not used, as {reason}\n" in out
    assert "as in the book" not in out


@cases(
    "rows, values, reason",
    [(4000, 501, "x has too many values for so many rows"), (100_001, 20, "the table has over")],
)
def test_a_table_too_large_for_the_chapter_is_told_from_a_column(rows, values, reason, run, write):
    lines = [f"v{n % values},{'ab'[n % values % 2]}" for n in range(rows)]
    write("\n".join(["x,y", *lines]))
    assert f"\nsection 1 was not used, as {reason}" in run("table.txt --header")


def test_the_chapter_is_named_only_where_it_grew_the_tree_or_might_have(run):
    assert "\nID3 as in the book: " in run("data/lenses.txt")
    for flags in ("", "--criterion ratio", "--algorithm cart --criterion gain"):
        assert "section 1" not in run(f"data/lenses.txt {flags}")


def test_the_recursion_can_be_called_on_a_table_that_createtree_keeps_from_it():
    rows = [[0.5, "y"], [1.5, "n"], [2.5, "n"]]
    assert dtree.growTree(rows, ["x"]) == {"x": {0.5: "y", 1.5: "n", 2.5: "n"}}


def test_the_books_way_of_reading_lenses_skips_our_header():
    text = (ROOT / "data/lenses.txt").read_text("utf-8")
    rows = [line.strip().split("\t") for line in text.splitlines()]
    with pytest.warns(UserWarning, match="skipped the first row"):
        tree = createTree(rows, ["age", "prescript", "astigmatic", "tearRate"])
    assert getNumLeafs(tree) == 9


@cases("text", ["x,y,a / x,q,b / p,q,b", "x,q,a / p,q,b / p,r,b"])
def test_a_first_row_stays_if_its_values_recur_or_only_one_is_a_label(text):
    assert "a" in classifyAll(grow(table(text)), ["x", "y"], table(text))


@pytest.fixture
def zhous(monkeypatch):
    """Edit the recursion to give every value a branch, as Zhou Zhihua's figure 4.2 does."""
    growTree, (rows, labels) = dtree.growTree, data("watermelon.txt")

    def withEmptyBranches(dataSet, names):
        tree = growTree(dataSet, names)
        if isinstance(tree, dict):
            feature, branches = top(tree)
            for row in rows:
                branches.setdefault(row[labels.index(feature)], majorityCnt(r[-1] for r in dataSet))
        return tree

    monkeypatch.setattr(dtree, "growTree", withEmptyBranches)
    return rows, labels


def test_zhous_empty_branch_is_kept_shown_and_stored(zhous, tmp_path, run):
    tree = createTree(*zhous)
    assert getNumLeafs(tree) == 9
    assert "色泽 = 浅白 -> 是 (0)" in formatTree(tree)
    assert "色泽 = 浅白 then 是 (0)" in formatRules(tree)
    assert "是 (0)" in createPlot(tree, None)
    assert "9 leaves" in run("data/watermelon.txt --explain --importance --cv 3")
    storeTree(tree, tmp_path / "tree")
    assert formatTree(grabTree(tmp_path / "tree")) == formatTree(tree)
    # Its parent has his rows 6, 8 and 15: two good melons and one bad.
    pale = ["浅白", "稍蜷", "浊响", "清晰", "稍凹", "硬滑"]
    assert classifyProba(tree, pale) == approx({"是": 2 / 3, "否": 1 / 3})
    assert explainRow(tree, pale).startswith("是 (是 66.7%, 否 33.3%)")
    # A gap in colour is shared among the other branches, both of which say good for this melon.
    assert classifyProba(tree, [None, *pale[1:]]) == approx({"是": 1, "否": 0})
    assert classifyProba(tree, [*pale[:3], None, *pale[4:]])["是"] == approx(9 / 17 * 2 / 3)


@cases("prune", PRUNERS)
def test_an_empty_branch_takes_no_rows_in_any_pruning(prune, zhous):
    rows, labels = zhous
    validation = {"validation": rows} if prune in ("reduced-error", "early") else {}
    text = formatTree(createTree(rows * 9, labels, prune=prune, **validation))
    assert sum(map(int, re.findall(r"-> \w \((\d+)", text))) == 17 * 9
    assert ("色泽 = 浅白 -> 是 (0)" in text) == ("色泽" in text)


def test_the_closing_line_says_how_many_rows_were_held_out(run):
    out = run("data/watermelon.txt --prune reduced-error")
    assert sum(map(int, re.findall(r"-> \w \((\d+)", out))) == 11
    assert "6 of the rows were held out for pruning" in out
    assert "held out" not in run("data/watermelon.txt --validation data/watermelon.txt")


def test_a_picture_with_no_name_says_where_it_went(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    source = createPlot(LOAN_TREE)
    assert str(tmp_path / "tree.svg") in capsys.readouterr().out
    assert (tmp_path / "tree.svg").read_text("utf-8") == source
    createPlot(LOAN_TREE, "named.svg")
    assert capsys.readouterr().out == ""


def test_the_chapters_doors_take_gaps_and_measurements():
    rows = [["a", "y"], [math.nan, "n"], ["a", None], ["b", math.nan]]
    assert calcShannonEnt(rows) == 1
    assert splitDataSet(rows, 0, None) == [["n"]]
    assert majorityCnt([None, None, math.nan, "y"]) == "y"
    # As categories the first column would be perfect. At its best threshold it is not.
    assert chooseBestFeature([[0.1, "p", "y"], [0.2, "q", "n"], [0.3, "p", "y"]]) == 1


def test_no_later_section_needs_the_chapters_functions(run, monkeypatch):
    for name in [*LISTINGS, "chooseBestFeature", "groupByValue", "followTree", "getTreeDepth"]:
        monkeypatch.delattr(dtree, name)
    out = run("data/vote.csv --algorithm c4.5 --explain --importance --test data/vote.csv")
    assert "C4.5 with error-based pruning: 6 leaves" in out


def test_a_star_import_gives_every_function_that_the_overview_lists():
    listed = re.findall(r"\b[a-z]+[A-Z]\w+|classify|evaluate", dtree.__doc__.split("1. The")[1])
    assert set(listed) <= set(dtree.__all__) <= set(vars(dtree))
    assert not any(name.startswith("_") for name in dtree.__all__)


def test_whole_numbers_are_categories_in_the_chapters_functions():
    rows = [[float(n), *row] for n, row in enumerate(createDataSet()[0], 1)]
    assert [calcInfoGain(rows, 0), calcGainRatio(rows, 0)] == approx([0.971, 0.2485], abs=1e-3)
    assert chooseBestFeature(rows) == 0


def test_an_empty_part_has_no_entropy():
    empty = splitDataSet(createDataSet()[0], 0, 7)
    assert (calcShannonEnt(empty), calcGini(empty), splitDataSet(empty, 0, 1)) == (0.0, 0.0, [])


@cases("algorithm", ["ID3", "CART"])
def test_xor_is_learnt_and_the_class_column_is_never_split(algorithm):
    xor = table("0,0,n / 0,1,y / 1,0,y / 1,1,n")
    assert classifyAll(grow(xor, algorithm=algorithm), ["x", "y"], xor) == list("nyyn")
    assert grow(xor, algorithm=algorithm, minGain=0.01) == "n"
    assert grow(table("p,y / p,n / p,y"), algorithm=algorithm) == "y"
    assert chooseBestFeature(table("p,y / p,n / p,y")) is None


def test_featlabels_names_each_feature_once_when_both_branches_split():
    featLabels, rows = [], table("a,p,s,1 / a,q,s,2 / b,p,s,3 / b,p,t,4") * 2
    for _ in range(2):
        tree = createTree(rows, list("xyz"), featLabels)
    assert featLabels == ["x", "y", "z"]
    assert classifyAll(tree, featLabels, rows[:4]) == [1, 2, 3, 4]


# ---- 2. Growing the rest ----


@cases(
    "name, gains",
    [
        ("watermelon.txt", [0.10813, 0.14267, 0.14078, 0.38059, 0.28916, 0.00605]),
        ("watermelon-missing.txt", [0.25197, 0.17118, 0.14480, 0.42356, 0.28883, 0.00571]),
        ("watermelon-numeric.txt", [0.26244, 0.34929]),
    ],
)
def test_watermelon_gives_zhous_gains(name, gains):
    rows, labels = data(name)
    found = [calcInfoGain(rows, axis) for axis in range(len(labels))]
    assert found[-len(gains) :] == approx(gains, abs=1e-5)


@cases(
    "name, leaves",
    [("watermelon.txt", 8), ("watermelon-missing.txt", 12), ("watermelon-numeric.txt", 5)],
)
def test_watermelon_gives_zhous_trees(name, leaves):
    rows, labels = data(name)
    tree = createTree(rows, labels)
    assert (top(tree)[0], getNumLeafs(tree), evaluate(tree, labels, rows)["accuracy"]) == (
        "纹理",
        leaves,
        1,
    )


@cases("algorithm", ["ID3", "CART"])
def test_a_tied_score_goes_to_the_earlier_column_and_the_lower_threshold(algorithm):
    assert top(grow(table("a,a,y / b,b,n / b,b,y / a,a,y"), algorithm=algorithm))[0] == "x"
    assert ("<=", 15) in grow(table("10,a / 20,b / 30,b / 40,a"), algorithm=algorithm)["x"]


def test_a_row_placed_by_a_surrogate_does_not_upset_the_order_of_a_tie():
    rows = table("1,p,x / 1,p,x / 1,p,x / 9,q,y / ?,q,x")
    assert list(
        grow([[x, z, y] for x, z, y in rows], algorithm="CART", maxDepth=1)["x"].values()
    ) == ["x", "x"]


def test_gini_is_the_published_one():
    found = [calcGini(data(name)[0]) for name in ("loan.txt", "weather.txt")]
    assert found == approx([0.48, 0.459], abs=1e-3)


def test_gain_ratios_are_the_published_ones():
    (loan, _), (weather, _) = data("loan.txt"), data("weather.txt")
    ratios = [calcGainRatio(rows, axis) for rows in (loan, weather) for axis in range(4)]
    published = [0.05237, 0.35245, 0.43254, 0.23185, 0.15643, 0.01877, 0.15184, 0.04885]
    assert ratios == approx(published, abs=1e-5)


def test_an_identifier_wins_by_gain_but_not_by_ratio():
    named = [[f"#{i}", *row] for i, row in enumerate(data("loan.txt")[0])]
    assert top(grow(named))[0] == "x"
    assert top(grow(named, criterion="ratio"))[0] == "u"


@cases("criterion", ["gain", "ratio", "gini"])
def test_every_criterion_gives_the_loan_tree(criterion):
    assert createTree(*createDataSet(), criterion=criterion) == LOAN_TREE


@seeds
@cases("criterion", ["gain", "gini", "twoing", "variance"])
def test_the_threshold_is_the_best_by_brute_force(seed, criterion):
    rows, least = randomTable(seed, "n", classes=0 if criterion == "variance" else 4), 1 + seed % 6
    merits = {}
    for a, b in zip(values := sorted({row[0] for row in rows}), values[1:]):
        sides = [row for row in rows if row[0] <= a], [row for row in rows if row[0] > a]
        if min(map(len, sides)) >= least:
            merits[(a + b) / 2] = round(merit(criterion, *sides), 10)
    tree = grow(rows, algorithm="CART", criterion=criterion, maxDepth=1, minLeaf=least)
    assert next(iter(top(tree)[1])) == ("<=", max(merits, key=merits.get))


@seeds
@cases(
    "criterion, classes", [("gini", 2), ("gini", 5), ("gain", 3), ("twoing", 4), ("variance", 0)]
)
def test_the_subset_is_the_best_by_brute_force(seed, criterion, classes):
    rows, least = randomTable(seed, "c", classes=classes, values=6), [1, 14][seed % 2]
    values = sorted({row[0] for row in rows})
    splits = [
        ([row for row in rows if row[0] in subset], [row for row in rows if row[0] not in subset])
        for size in (1, 2, 3)
        for subset in itertools.combinations(values, size)
    ]
    best = max(merit(criterion, *sides) for sides in splits if min(map(len, sides)) >= least)
    tree = grow(rows, algorithm="CART", criterion=criterion, maxDepth=1, minLeaf=least)
    assert merit(criterion, *partition(tree, rows).values()) == approx(best)


@cases("seed", range(6))
@cases("criterion, classes", [("gini", 3), ("gini", 9), ("gain", 4), ("twoing", 5)])
def test_the_search_of_twelve_values_gives_up_no_better_subset(seed, criterion, classes):
    rng = random.Random(seed)
    rows = [[n % 12, f"k{rng.randrange(classes)}"] for n in range(60)]
    sides = lambda bits: [[r for r in rows if bits >> r[0] & 1 == s] for s in (0, 1)]  # noqa: E731
    best = max(merit(criterion, *sides(bits)) for bits in range(1, 2**11))
    tree = grow(rows, algorithm="CART", criterion=criterion, maxDepth=1, categorical="x")
    assert merit(criterion, *partition(tree, rows).values()) == approx(best)


@seeds
@cases("missing", [0, 0.3])
def test_a_few_measurements_get_the_best_split_of_any_feature(seed, missing):
    rows = randomTable(seed, "nnnnn", rows=4 + seed % 5, classes=0, missing=missing)
    gains = [0.0] * 5
    for axis, row in itertools.product(range(5), rows):
        known = [each for each in rows if None not in (each[axis], row[axis])]
        sides = [[r for r in known if (r[axis] > row[axis]) == side] for side in (False, True)]
        if all(sides):
            gains[axis] = max(gains[axis], round(merit("variance", *sides) * len(known), 6))
    assert top(grow(rows, maxDepth=1))[0] == "xyzuv"[gains.index(max(gains))]


@seeds
@cases("options", [{"criterion": "gain"}, {"criterion": "twoing"}, {"regression": True}])
def test_weights_too_small_to_count_do_not_upset_the_other_rows(seed, options):
    rows = randomTable(seed, "ccnn", rows=12, classes=0 if "regression" in options else 4, values=6)
    tree = grow(rows, algorithm="CART", weights=[1e100] * 6 + [1e-300, 1e80] * 3, **options)
    assert classifyAll(tree, list("xyzu"), rows[:6]) == approx([row[-1] for row in rows[:6]])


@cases("algorithm", ALGORITHMS)
@cases("isOn", [True, False])
def test_growing_leaves_the_collector_as_it_was_and_nothing_for_it(algorithm, isOn):
    rows = randomTable(0, rows=300, classes=4, values=7, missing=0.1)
    gc.collect()
    (gc.enable if isOn else gc.disable)()
    try:
        grow(rows, algorithm=algorithm, prune="reduced-error")
        data("vote.csv")
        with pytest.raises(DTreeError):
            grow(rows, maxDepth=-1)
        assert gc.isenabled() == isOn
        assert gc.collect() < 100
    finally:
        gc.enable()


def test_many_categories_are_ordered_so_that_like_ones_stay_together():
    mixes = ["aaabbc", "aaacdd", "aaabbb", "aaaddd"]  # The largest class tells them nothing.
    rows = [[f"v{i}", label] for i in range(40) for label in mixes[i % 4]]
    even, odd = (tuple(f"v{i}" for i in range(first, 40, 2)) for first in (0, 1))
    assert list(top(grow(rows, algorithm="CART"))[1]) == [("in", even), ("in", odd)]


def test_cart_gives_the_published_roots():
    feature, branches = top(createTree(*data("weather.txt"), algorithm="CART"))
    assert (feature, *branches) == ("outlook", ("in", ("sunny", "rainy")), ("in", ("overcast",)))
    assert grow(LI_HANG, maxDepth=1) == {
        "x": {("<=", 5.5): approx(5.06), (">", 5.5): approx(8.176)}
    }
    assert 10 * evaluate(grow(LI_HANG, maxDepth=1), ["x"], LI_HANG)["rmse"] ** 2 == approx(
        3.359, abs=1e-3
    )


J48 = {
    "iris.csv": """petalwidth <= 0.6 -> Iris-setosa (50); petalwidth > 0.6; petalwidth <= 1.7;
        petallength <= 4.9 -> Iris-versicolor (48, 1 wrong); petallength > 4.9;
        petalwidth <= 1.5 -> Iris-virginica (3); petalwidth > 1.5 -> Iris-versicolor (3, 1 wrong);
        petalwidth > 1.7 -> Iris-virginica (46, 1 wrong)""",
    "vote.csv": """physician-fee-freeze = y;
        synfuels-corporation-cutback = n -> republican (145.71, 4 wrong);
        synfuels-corporation-cutback = y; mx-missile = n;
        adoption-of-the-budget-resolution = n -> republican (22.61, 3.32 wrong);
        adoption-of-the-budget-resolution = y;
        anti-satellite-test-ban = n -> democrat (5.04, 0.02 wrong);
        anti-satellite-test-ban = y -> republican (2.21);
        mx-missile = y -> democrat (6.03, 1.03 wrong);
        physician-fee-freeze = n -> democrat (253.41, 3.75 wrong)""",
    "lenses.txt": """tearRate = reduced -> no lenses (12); tearRate = normal;
        astigmatic = no -> soft (6, 1 wrong); astigmatic = yes; prescript = myope -> hard (3);
        prescript = hyper -> no lenses (3, 1 wrong)""",
    "weather-numeric.txt": """outlook = sunny; humidity <= 75 -> yes (2); humidity > 75 -> no (3);
        outlook = overcast -> yes (4); outlook = rainy; windy = false -> yes (3);
        windy = true -> no (2)""",
    "weather.txt": """outlook = sunny; humidity = high -> no (3); humidity = normal -> yes (2);
        outlook = overcast -> yes (4); outlook = rainy; windy = false -> yes (3);
        windy = true -> no (2)""",
    "loan.txt": """有自己的房子 = 否; 有工作 = 否 -> 否 (6); 有工作 = 是 -> 是 (3);
        有自己的房子 = 是 -> 是 (6)""",
    "fish.txt": "no surfacing <= 0 -> no (2); no surfacing > 0 -> yes (3, 1 wrong)",
    "interview.txt": "编程语言 = C++ -> No (4, 1 wrong); 编程语言 = Java -> Yes (6, 1 wrong)",
    "watermelon.txt": """纹理 = 清晰; 触感 = 硬滑 -> 是 (6); 触感 = 软粘 -> 否 (3, 1 wrong);
        纹理 = 稍糊 -> 否 (5, 1 wrong); 纹理 = 模糊 -> 否 (3)""",
    "watermelon-missing.txt": """纹理 = 清晰 -> 是 (7.93, 1.47 wrong);
        纹理 = 稍糊 -> 否 (5.67, 1.33 wrong); 纹理 = 模糊 -> 否 (3.4, 0.2 wrong)""",
    "watermelon-numeric.txt": """纹理 = 清晰; 密度 <= 0.36 -> 否 (2); 密度 > 0.36 -> 是 (7);
        纹理 = 稍糊 -> 否 (5, 1 wrong); 纹理 = 模糊 -> 否 (3)""",
}

# rpart 4.1.19 with minsplit 2 and maxdepth 2: the columns that it tests, and its leaves' rows.
RPART = {
    "cars.csv": ([0, 1, 3], [3, 3, 12, 14]),
    "fish.txt": ([0, 1], [1, 2, 2]),
    "interview.txt": ([0, 1, 2], [1, 3, 3, 3]),
    "iris.csv": ([2, 3], [46, 50, 54]),
    "lenses.txt": ([2, 3], [6, 6, 12]),
    "loan.txt": ([1, 2], [3, 6, 6]),
    "vote.csv": ([2, 3, 10], [25, 33, 145, 232]),  # It drops a row with no votes: 231 + 1.
    "watermelon.txt": ([0, 3, 5], [2, 3, 6, 6]),
    "watermelon-missing.txt": ([0, 1, 3], [2, 3, 5, 7]),
    "watermelon-numeric.txt": ([0, 3, 6], [2, 2, 6, 7]),
    "weather.txt": ([0, 2], [4, 5, 5]),
    "weather-numeric.txt": ([0, 2], [4, 5, 5]),
}


@cases("name", RPART)
def test_cart_gives_the_top_two_levels_of_rparts_tree(name):
    (rows, labels), tested = data(name), []
    tree = createTree(rows, labels, tested, algorithm="CART", maxDepth=2)
    sizes = map(int, re.findall(r"-> .* \((\d+)", formatTree(tree)))
    assert (sorted(map(labels.index, tested)), sorted(sizes)) == RPART[name]


@cases("name", J48)
def test_c45_gives_the_tree_and_weights_of_wekas_j48(name):
    shown = formatTree(createTree(*data(name), algorithm="C4.5")).splitlines()
    assert [line.lstrip("|`- ") for line in shown] == re.split(r";\s+", J48[name])


def test_c45_leaves_a_many_valued_feature_out_of_the_average_gain():
    # x gains 1 and y 0.655, with ratios 0.387 and 0.668. Counting x would put y below average.
    rows = [[f"v{i // 2}", "pq"[i > 6], "yn"[i > 5]] for i in range(12)]
    assert top(grow(rows, algorithm="C4.5"))[0] == "y"


@cases("rows, boundary, cut", [(200, 4, 10), (1000, 10, 25), (1000, 30, 30)])
def test_c45_keeps_a_tenth_of_an_average_class_on_each_side_up_to_25(rows, boundary, cut):
    tree = grow([[x, x > boundary] for x in range(1, rows + 1)], algorithm="C4.5", prune="none")
    assert next(iter(tree["x"])) == ("<=", cut)


def test_unpruned_c45_takes_no_split_that_gains_nothing_or_fixes_no_error():
    xor = table("a,a,n / a,b,y / b,a,y / b,b,n") * 4
    assert grow(xor, algorithm="C4.5", prune="none") == "n"
    assert grow(counted(a=(5,), b=(3, 2)), algorithm="C4.5", prune="none") == "y"


@cases("values", [2, 13])
def test_counting_a_long_table_in_bulk_gives_the_gain_by_its_definition(values):
    rows = randomTable(0, "c", rows=3000, classes=2, values=values)
    parts = [splitDataSet(rows, 0, f"v{i}") for i in range(values)]
    after = sum(len(part) * bookEntropy(part) for part in parts) / 3000
    assert calcInfoGain(rows, 0) == approx(bookEntropy(rows) - after, abs=1e-12)


@seeds
@cases(
    "options",
    [
        {"algorithm": "ID3"},
        {"algorithm": "C4.5", "prune": "none"},
        {"algorithm": "CART"},
        {"algorithm": "CART", "minLeaf": 9},
        {"algorithm": "CART", "criterion": "twoing"},
    ],
)
def test_the_shortcuts_for_large_nodes_change_no_tree(seed, options, monkeypatch):
    rows = lopsided(seed, 2 + seed % 2, missing=0.05 * (seed % 3))
    rows = [[x, y and y // 10, k] for x, y, k in rows]  # One has many values, and one has few.
    tree = grow(rows, maxDepth=3, **options)
    monkeypatch.setattr(dtree, "_fewerMoves", lambda *_: None)
    monkeypatch.setattr(dtree, "_PILE", math.inf)
    assert formatTree(tree) == formatTree(grow(rows, maxDepth=3, **options))


@cases("step", [1, 10])
def test_c45_charges_for_each_cut_that_it_could_try(step):
    rows = [[n // step + 0.5, "ab"[n >= 150]] for n in range(200)]
    cuts = sum(10 <= left <= 190 for left in range(step, 200, step))  # A side needs 200 / 2 / 10.
    text = explainTree(rows, ["x"], algorithm="C4.5")
    assert f"{bookEntropy(rows):.3f} {math.log2(cuts) / 200:.3f}" in " ".join(text.split())


@cases("algorithm", ["ID3", "CART"])
def test_a_feature_offers_no_split_where_the_rows_that_have_it_agree(algorithm):
    for known in ("a,y / b,y", "10,y / 20,y"):
        assert grow(table(f"{known} / ?,n / ?,n / ?,n"), algorithm=algorithm) == "n"
    assert grow([[1, 2.5], [2, 2.5], [None, 4.0]]) == 3


def test_pieces_of_rows_do_not_multiply_the_leaves_of_a_large_table():
    rows = randomTable(0, "cccc", rows=3000, values=300, missing=0.1)
    assert getNumLeafs(grow(rows)) < 3000


@cases("algorithm", ALGORITHMS)
def test_one_boundary_gives_one_cut_and_a_constant_column_is_passed_over(algorithm):
    tree = grow([[5.5, x, int(x > 7)] for x in range(1, 101)], algorithm=algorithm)
    cut = 7 if algorithm == "C4.5" else 7.5
    assert repr(tree) == repr({"y": {("<=", cut): 0, (">", cut): 1}})


@cases("algorithm", ALGORITHMS)
@cases(
    "low, high",
    [
        (1.5, math.nextafter(1.5, 2)),
        (2**53, 2**53 + 1),
        (2**70 + 1, 2**70 + 2),
        (1e308, 1.7e308),
        (-5e-324, 5e-324),
    ],
)
def test_neighbouring_and_extreme_values_split_correctly(algorithm, low, high):
    tree = grow([[low, "a"], [high, "b"]] * 3, algorithm=algorithm, prune="none")
    assert classifyAll(tree, ["x"], [[low], [high]]) == ["a", "b"]


def test_a_midpoint_is_tidy():
    assert ("<=", 0.2045) in grow([[0.198, "a"], [0.211, "b"]])["x"]
    assert ("<=", 0.5) in grow([[False, "a"], [True, "b"]], numeric=["x"])["x"]
    assert ("<=", 5e-06) in grow([[-0.3, "a"], [0.30001, "b"]])["x"]


@cases("algorithm", ALGORITHMS)
@cases("factor", [1e-9, 1e12])
def test_scaling_the_features_changes_only_the_thresholds(algorithm, factor):
    rows, labels = data("iris.csv")
    scaled = [[x * factor for x in row[:-1]] + row[-1:] for row in rows]
    texts = [formatTree(createTree(each, labels, algorithm=algorithm)) for each in (rows, scaled)]
    assert len({re.sub(r"(<=|>) [\d.e+-]+", "", text) for text in texts}) == 1


@cases("prune", ["none", "cost-complexity", "reduced-error"])
@cases("change", [lambda y: y + 10**9, lambda y: y * 1e-9])
def test_shifting_or_scaling_a_target_changes_only_the_leaves(prune, change):
    rows = [
        [*row[:-1], int(row[-1]) + 5 * int(row[2])] for row in randomTable(3, rows=80, classes=0)
    ]
    changed = [[*row[:-1], change(row[-1])] for row in rows]
    texts = [formatTree(grow(each, regression=True, prune=prune)) for each in (rows, changed)]
    assert len({re.sub(r"-> \S+", "", text) for text in texts}) == 1
    assert "|--" in texts[0]


def test_rows_without_the_value_gain_nothing_and_are_shared_out():
    rows = table("a,y / a,y / a,y / b,n / ?,y")
    assert calcInfoGain(rows, 0) == approx(4 / 5 * 0.811278)
    assert calcGainRatio(rows, 0) == approx(4 / 5 * 0.811278 / 1.370951)
    assert formatTree(grow(rows)) == "|-- x = a -> y (3.75)\n`-- x = b -> n (1.25, 0.25 wrong)"
    assert grow([[math.nan if x is None else x, y] for x, y in rows]) == grow(rows)


def test_cart_sends_a_missing_value_by_a_surrogate_or_else_the_larger_branch():
    assert classify(grow(table("1,a / 2,a / 8,b / ?,a"), algorithm="CART"), ["x"], [None]) == "a"
    rows = table("1,90,a / 2,80,a / 3,70,a / 4,10,a / 8,20,b / 9,30,b / 9,40,b / ?,15,b")
    tree = grow(rows, algorithm="CART", maxDepth=1)
    assert formatTree(tree) == "|-- x <= 6 -> a (4)\n`-- x > 6 -> b (4)"
    assert classifyAll(tree, ["x", "y"], table("?,54 / ?,56 / ?,?")) == ["b", "a", "a"]
    with pytest.raises(DTreeError, match="'y': expected a number"):
        classify(tree, ["x", "y"], [None, "tall"])
    assert (
        classify(grow(rows, algorithm="CART", maxDepth=1, surrogates=0), ["x", "y"], [None, 15])
        == "a"
    )


@cases(
    "rows, routes",
    [
        ("1,10,a / 2,20,a / 3,30,a / 4,40,a / 9,90,b", []),  # Each side needs two rows.
        (
            "1,10,a / 2,20,a / 3,95,a / 7,70,b / 8,80,b / 9,90,b / ?,30,b",
            [{("<=", 25): 0, (">", 25): 1}],
        ),
        (
            "1,p,a / 2,q,a / 7,q,b / 8,r,b / 9,r,b",  # The tied q follows the larger side.
            [{("in", ("p",)): 0, ("in", ("q", "r")): 1}],
        ),
    ],
)
def test_surrogates_follow_rparts_rules(rows, routes):
    surrogates = grow(table(rows), algorithm="CART", surrogates=5)["x"].surrogates
    assert [found for _, found, _ in surrogates] == routes


def test_a_complete_table_gets_no_surrogates_and_an_unplaced_row_joins_the_larger_branch():
    assert grow(table("1,p,a / 2,p,a / 8,q,b / 9,q,b"), algorithm="CART")["x"].surrogates == []
    assert "-> a (3)" in formatTree(grow(table("1,a / 2,a / 8,b / ?,a"), algorithm="CART"))


def test_the_surrogates_on_vote_are_rparts():
    surrogates = top(createTree(*data("vote.csv"), algorithm="CART"))[1].surrogates
    assert [(name, round(424 * agreement)) for name, _, agreement in surrogates] == [
        ("adoption-of-the-budget-resolution", 365), ("el-salvador-aid", 363),
        ("aid-to-nicaraguan-contras", 354), ("education-spending", 343), ("mx-missile", 334),
    ]  # fmt: skip


def worths(rows):
    """Return the worth of each way to divide the rows by one feature, from its definition."""
    isMeasured = isinstance(rows[0][-1], float)
    classes = 2 if isMeasured else len({row[-1] for row in rows})
    found = []
    for axis in range(len(rows[0]) - 1):
        values = sorted({row[axis] for row in rows})
        sides, charge = [values[:n] for n in range(1, len(values))], 2 * (classes - 2)
        if isinstance(values[0], str):
            sides = [s for n in range(1, len(values)) for s in itertools.combinations(values, n)]
            charge += len(values) - 2
        for side in sides:
            parts = [[row for row in rows if (row[axis] in side) == s] for s in (True, False)]
            if not isMeasured:
                found.append((len(rows) * merit("gain", *parts) - charge, parts))
            elif min(map(len, parts)) >= 5:
                left = 1 - merit("variance", *parts) / pvariance([row[-1] for row in rows])
                found.append((-len(rows) * math.log2(left) / 2 - charge, parts))
    return found


@cases("seed", range(3))
@cases("classes", [2, 3, 0])
def test_hybrid_takes_the_split_of_most_worth_and_leaves_a_small_nodes_noise(seed, classes):
    def check(tree, rows):
        found = worths(rows) if len({row[-1] for row in rows}) > 1 else []
        most = max([worth for worth, _ in found], default=-math.inf)
        isLeft = not found or (len(rows) < 300 / 20 and most < math.log2(len(rows)) - 1e-6)
        assert isinstance(tree, dict) != isLeft
        if not isLeft:
            parts = partition(tree, rows)
            assert list(parts.values()) in [
                order for w, each in found if w == approx(most) for order in (each, each[::-1])
            ]
            for test, part in parts.items():
                check(top(tree)[1][test], part)

    rows = randomTable(seed, "ccn", rows=300, classes=classes)
    check(grow(rows, algorithm="hybrid", prune="none"), rows)


def test_an_explanation_shows_hybrids_charge_and_worth():
    rows = counted(a=(30, 2, 2), b=(2, 30, 2), c=(28, 3, 1), d=(3, 28, 1))
    sides = [[row for row in rows if row[0] in side] for side in ("ac", "bd")]
    worth = len(rows) * merit("gain", *sides) - (4 - 2) - 2 * (3 - 2)
    assert re.search(
        rf"a, c.* 4 +{worth:.2f}  <- best", explainTree(rows, ["x"], algorithm="hybrid")
    )


@cases("rare, leaves", [(14, 1), (15, 2)])
def test_a_clear_split_stays_though_both_sides_give_one_class(rare, leaves):
    rows = counted(a=(512,), b=(512 - rare, rare))
    assert (1024 * merit("gain", rows[:512], rows[512:]) > 1.5 * 10) == (leaves == 2)
    assert getNumLeafs(grow(rows, algorithm="hybrid")) == leaves


def test_the_splits_above_a_clear_one_stay():
    risks = {"pp": 0, "pq": 40, "qp": 40, "qq": 0}  # The first split gains nothing.
    rows = [[*cells, "yn"[n < risk]] for cells, risk in risks.items() for n in range(200)]
    assert formatRules(grow(rows, algorithm="hybrid")).count("y (200; 20.0% n)") == 2


@cases("seed", range(3))
@cases("kinds", ["c", "cnn"])
def test_hybrid_finds_nothing_in_many_random_categories_or_an_unrelated_target(seed, kinds):
    rng = random.Random(seed)
    rows = randomTable(seed, kinds, rows=600, values=150)
    assert grow([[*r[:-1], "yn"[rng.random() < 0.2]] for r in rows], algorithm="hybrid") == "y"
    rows = [[*row[:-1], rng.gauss(0, 1)] for row in rows]
    assert crossValidate(rows, list("xyz"[: len(kinds)]), algorithm="hybrid")["r2"] > -0.1


GAPS = [[None, "bad"]] * 50 + [[n + 0.5, "good"] for n in range(50)]


def test_hybrid_learns_that_a_value_is_missing(tmp_path):
    storeTree(createTree(GAPS, ["income"], algorithm="hybrid"), tmp_path / "tree")
    tree, rows = grabTree(tmp_path / "tree"), [[None], [math.nan], [3], [1e9]]
    assert tree == {"income": {("is", None): "bad", ("is not", None): "good"}}
    for each in (tree, ast.literal_eval(repr(tree))):
        assert classifyAll(each, ["income"], rows) == ["bad", "bad", "good", "good"]
        assert [classify(each, ["income"], row) for row in rows] == ["bad", "bad", "good", "good"]
    assert formatTree(tree) == "|-- income is missing -> bad (50)\n`-- income is known -> good (50)"
    assert formatRules(tree).startswith("if income is missing then bad (50)\nif income is known")
    assert ">is known<" in createPlot(tree, None)
    assert explainRow(tree, None, [None]).endswith("\n  income is missing -> bad (50)")
    assert explainRow(tree, None, [7]).endswith("\n  income is known (it is 7) -> good (50)")
    assert re.search("is missing .* 100.00  <- best", explainTree(GAPS, ["x"], algorithm="hybrid"))
    assert grow(GAPS, algorithm="CART") == grow(GAPS, algorithm="hybrid", minLeaf=51) == "bad"


def test_a_rule_that_compares_a_value_need_not_say_that_it_is_known():
    rows = [[None, "c"]] * 90 + [[n + 0.5, "ab"[n > 24]] for n in range(50)]
    assert "\nif x <= 25 then a (25)\n" in formatRules(grow(rows, algorithm="hybrid"))


@cases("weighing", ["classWeight", "weights"])
def test_hybrid_weighs_classes_only_in_the_votes(weighing):
    rng = random.Random(0)
    rows = [[n % 2, rng.randrange(9), "yn"[rng.random() < 0.02 + n % 2 / 5]] for n in range(2000)]
    weights = {"classWeight": {"n": 9}, "weights": [9 if row[-1] == "n" else 1 for row in rows]}
    plain = grow(rows, algorithm="hybrid")
    tree = grow(rows, algorithm="hybrid", **{weighing: weights[weighing]})
    assert plain == {"x": {("<=", 0.5): "y", (">", 0.5): "y"}}
    assert tree == {"x": {("<=", 0.5): "y", (">", 0.5): "n"}}
    rare = sum(row[-1] == "n" for row in rows[1::2])
    assert classifyProba(tree, None, [1, 0])["n"] == approx(9 * rare / (1000 + 8 * rare))


def test_a_gap_follows_the_branch_that_was_larger_in_growing_whatever_the_classes_weigh():
    tree = grow(counted(a=(60,), b=(0, 20)), algorithm="hybrid", classWeight={"n": 10})
    assert classify(tree, None, [None]) == "y"


def test_hybrids_mixed_leaves_give_the_share_of_the_rarer_class(tmp_path):
    rows = counted(a=(100,), b=(90, 30), c=(5, 45))
    storeTree(grow(rows, algorithm="hybrid"), tmp_path / "tree")
    tree = grabTree(tmp_path / "tree")
    for text in (formatTree(tree), formatRules(tree), createPlot(tree, None)):
        assert all(leaf in text for leaf in ("y (100)", "y (120; 25.0% n)", "n (50; 90.0% n)"))
    assert "y (120, 30 wrong)" in formatTree(grow(rows, algorithm="CART"))


@cases("classWeight", [None, "balanced", {"odd": 3}])
@cases("bits", [2, 4])
def test_hybrid_learns_xor_and_parity(bits, classWeight):
    corners = itertools.product("pq", repeat=bits)
    rows = [[*cells, "odd" if cells.count("p") % 2 else "even"] for cells in corners] * 100
    tree = grow(rows, algorithm="hybrid", classWeight=classWeight)
    assert evaluate(tree, None, rows)["accuracy"] == 1


@cases("seed", range(3))
def test_hybrid_learns_xor_beside_columns_of_noise(seed):
    rng = random.Random(seed)
    corners = [[a, b, "yn"[a == b]] for a in "pq" for b in "pq"] * 500
    rows = [[rng.random(), rng.random(), *corner] for corner in corners]
    tree = grow(rows, algorithm="hybrid")
    assert (getNumLeafs(tree), evaluate(tree, None, rows)["accuracy"]) == (4, 1)
    assert "<- the most even" in explainTree(rows, list("xyzu"), algorithm="hybrid")


@cases("seed", range(6))
@cases("options", [{"algorithm": "hybrid"}, {"algorithm": "CART", "prune": "entropy", "alpha": 3}])
def test_a_measurement_is_pruned_in_bits(seed, options):
    def cost(part):
        squaredError = len(part) * pvariance([row[-1] for row in part])
        variance = (squaredError + 0.1 * pvariance([row[-1] for row in rows])) / (len(part) + 0.1)
        return len(part) / 2 * math.log2(variance) + options.get("alpha", 7)

    rows = [[*row[:-1], row[-1] / 900 + row[2] / 20] for row in randomTable(seed, "ccn", 128, 0)]
    full = grow(rows, algorithm=options["algorithm"], prune="none")
    expected, _ = prunedBy(cost, full, rows)
    assert shape(grow(rows, **options)) == expected != shape(full)


def test_hybrid_leaves_a_node_with_under_a_thousandth_of_the_squared_error():
    def leaves(step):  # Each half's squared error is 50 * 0.25, and the root's 25 * step**2 + 25.
        rows = [[x, step * (x >= 50) + (x % 50 >= 25) + 0.5] for x in range(100)]
        return getNumLeafs(grow(rows, algorithm="hybrid", prune="none"))

    assert (leaves(22), leaves(23)) == (4, 2)


def test_the_pieces_for_many_branches_are_not_all_held_at_once():
    rows = [[f"v{n // 4}", "yn"[n // 4 % 2]] for n in range(1200)] + [[None, "y"]] * 400
    tracemalloc.start()
    tree = grow(rows, algorithm="C4.5")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert getNumLeafs(tree) == 300
    assert peak < 300 * 400 * sys.getsizeof(["v", "y"]) / 4


# ---- 3 and 5. Trees, and the walk down them ----


@cases("algorithm, answer", [("ID3", "y"), ("CART", "x")])
def test_a_tied_vote_goes_to_the_first_class_of_the_node_in_id3_or_else_of_the_table(
    algorithm, answer
):
    tree = grow(table("a,x / a,x / b,y / b,x"), algorithm=algorithm)
    assert list(tree["x"].values()) == ["x", answer]
    assert classify(tree, ["x"], ["b"]) == classifyAll(tree, ["x"], [["b"]])[0] == answer
    assert explainRow(tree, ["x"], ["b"]).startswith(f"{answer} ({answer} 50.0%")
    assert evaluate(tree, ["x"], [["b", answer]])["accuracy"] == 1


def test_a_value_with_no_branch_gets_that_nodes_majority():
    tree = grow(table("a,p,y / a,p,y / a,q,n / b,p,n / b,p,n / b,p,n / b,r,n"))
    assert classifyAll(tree, ["x", "y"], table("a,r / a,zzz / c,p")) == ["y", "y", "n"]


def test_a_lone_leaf_is_a_tree_everywhere(tmp_path):
    tree = grow(table("a,y / b,y"))
    assert (tree, getNumLeafs(tree), getTreeDepth(tree)) == ("y", 1, 0)
    assert classify(tree, ["x"], ["q"]) == "y"
    assert explainRow(tree, ["x"], ["q"]).startswith("y\n")
    assert (formatTree(tree), formatRules(tree)) == ("-> y", "always y")
    assert evaluate(tree, ["x"], table("a,y / b,n"))["accuracy"] == 0.5
    assert ">y<" in createPlot(tree, None)
    storeTree(tree, tmp_path / "leaf")
    assert grabTree(tmp_path / "leaf") == "y"


def test_a_row_in_column_order_is_refused_with_featlabels_in_another():
    (rows, labels), featLabels = data("lenses.txt"), []
    tree = createTree(rows, labels, featLabels)
    for row in rows:
        assert classify(tree, featLabels, [row[labels.index(f)] for f in featLabels]) == row[-1]
        with pytest.raises(DTreeError, match="table's order"):
            classify(tree, featLabels, row[:-1])
    tree = grow([[10, 1.5, "a"], [10, 2.5, "b"]])  # Its thresholds would take any number.
    for call in (classify, lambda tree, names, row: classifyAll(tree, names, [row])):
        with pytest.raises(DTreeError, match="expected 1 values"):
            call(tree, ["y"], [10, 1.5])


def test_a_missing_value_mixes_the_branches_by_their_training_weight():
    rows, labels = data("weather.txt")
    tree = createTree(rows, labels, algorithm="C4.5")
    assert classifyProba(tree, labels, [None, "hot", "high", "true"]) == approx(
        {"no": 10 / 14, "yes": 4 / 14}
    )
    assert classifyProba(tree, labels, ["fog", "hot", "high", "true"]) == approx(
        {"no": 5 / 14, "yes": 9 / 14}
    )
    assert classifyProba(tree, labels, rows[0]) == {"no": 1, "yes": 0}


def test_a_dict_typed_by_hand_shares_a_missing_value_by_its_leaves():
    tree = {"x": {"p": "a", "q": {"y": {0: "b", 1: "a"}}}}
    assert classifyAll(tree, ["x", "y"], [[None, 0], [None, 1]]) == ["b", "a"]


def test_a_dict_typed_or_edited_by_hand_votes_by_leaves_and_has_no_probabilities():
    (rows, labels), query = createDataSet(), [0, 0, 7, 0]
    edited = createTree(rows, labels)
    edited["有自己的房子"] |= {1: "no"}
    assert classify(LOAN_TREE, labels, query) == "yes"
    assert classify(edited, labels, query) == "no"
    assert formatTree(edited).endswith("= 1 -> no")
    for tree in (LOAN_TREE, edited, "yes", grow(LI_HANG)):
        with pytest.raises(DTreeError, match="no probabilities"):
            classifyProba(tree, [*labels, "x"], [*query, 1])


@cases("seed", range(6))
@cases("algorithm, classes", [("ID3", 3), ("C4.5", 3), ("CART", 3), ("CART", 0)])
def test_every_way_to_classify_agrees_even_after_storing(seed, algorithm, classes, tmp_path):
    tree = grow(randomTable(seed, classes=classes, missing=0.1), algorithm=algorithm, prune="none")
    rows, labels = randomTable(seed + 99, classes=classes, values=5, missing=0.2), list("xyzu")
    answers = [classify(tree, labels, row) for row in rows]
    storeTree(tree, tmp_path / "tree")
    for twin in (tree, grabTree(tmp_path / "tree"), copy.deepcopy(tree)):
        assert classifyAll(twin, labels, rows) == answers
        assert formatTree(twin) == formatTree(tree)
    for row, answer in zip(rows, answers):
        said = explainRow(tree, labels, row).split()[0]
        if classes:
            chances = classifyProba(tree, labels, row)
            assert sum(chances.values()) == approx(1)
            assert chances[answer] == approx(max(chances.values()))
        assert said == answer if classes else float(said) == approx(answer, rel=1e-5)


@cases("value, answer", [(Decimal("0.3"), "a"), (Decimal("0.31"), "b"), (True, "b")])
def test_every_way_to_classify_reads_a_number_alike(value, answer):
    tree = {"x": {("<=", 0.3): "a", (">", 0.3): "b"}}
    assert classify(tree, ["x"], [value]) == classifyAll(tree, ["x"], [[value]])[0] == answer
    assert explainRow(tree, ["x"], [value])[0] == answer


def test_every_way_to_classify_reads_a_float32_as_training_would():
    tree, row = (
        {"x": {("<=", 0.1): "a", (">", 0.1): "b"}},
        [pytest.importorskip("numpy").float32(0.1)],
    )
    assert (
        classify(tree, ["x"], row)
        == classifyAll(tree, ["x"], [row])[0]
        == explainRow(tree, ["x"], row)[0]
        == "a"
    )


@cases("edit", [lambda b: b.update({1: "no"}), lambda b: b.pop(1), lambda b: b.setdefault(2, "no")])
def test_any_edit_of_the_branches_is_noticed(edit):
    rows, labels = createDataSet()
    edit((tree := createTree(rows, labels))["有自己的房子"])
    with pytest.raises(DTreeError, match="no probabilities"):
        classifyProba(tree, labels, rows[0])


@seeds
@cases("algorithm", ALGORITHMS)
def test_classifyall_gives_classifyprobas_probabilities(seed, algorithm):
    tree = grow(randomTable(seed, missing=0.1), algorithm=algorithm, prune="none")
    rows = randomTable(seed + 99, values=5, missing=0.3) * 2
    expected = [classifyProba(tree, None, row) for row in rows]
    assert classifyAll(tree, None, rows, probabilities=True) == expected


@cases("tree", [LOAN_TREE, "yes", grow(LI_HANG)])
def test_classifyall_makes_up_no_probabilities(tree):
    with pytest.raises(DTreeError, match="no probabilities"):
        classifyAll(tree, ["有自己的房子", "有工作", "x"], [[0, 1, 1]], probabilities=True)


def test_two_gaps_multiply_their_shares():
    rows, labels = createDataSet()
    tree = createTree(rows, labels)
    # 6 of 15 own a home and are all granted. Of the other 9, the 3 with a job are.
    assert classifyProba(tree, labels, [0, None, None, 0])["yes"] == approx(6 / 15 + 9 / 15 * 3 / 9)
    assert explainRow(tree, labels, [0, None, None, 0]).splitlines() == [
        "yes (yes 60.0%, no 40.0%)",
        "  有自己的房子 is missing; 60.0% of the row went to 有自己的房子 = 0",
        "    有工作 is missing; 40.0% of the row went to 有工作 = 0 -> no (6)",
        "    有工作 is missing; 20.0% of the row went to 有工作 = 1 -> yes (3)",
        "  有自己的房子 is missing; 40.0% of the row went to 有自己的房子 = 1 -> yes (6)",
    ]


@cases(
    "tree, values, answers",
    [
        ({"x": {("<=", 2): "a", (">", 2): "b"}}, [2, 2.0, 2.01, -math.inf], "aaba"),
        ({"x": {(">", 2): "b", ("<=", 2): "a"}}, [2, 3], "ab"),
        ({"x": {("<=", 2): "a", ("<=", 5): "b", (">", 5): "c"}}, [1, 3, 6], "abc"),
        ({"x": {("in", ("p", "q")): "a", ("in", ("q", "r")): "b"}}, ["q", "r"], "ab"),
        ({"x": {("<=", 2): "a", (">", 2): "b", "n/a": "c"}}, [1, "n/a"], "ac"),
    ],
)
def test_every_way_to_classify_takes_the_same_branch_of_a_typed_dict(tree, values, answers):
    rows = [[value] for value in values] * 2
    assert [classify(tree, ["x"], row) for row in rows] == list(answers * 2)
    assert classifyAll(tree, ["x"], rows) == list(answers * 2)
    assert [explainRow(tree, ["x"], row)[0] for row in rows] == list(answers * 2)


def test_nan_in_a_column_of_dates_is_missing():
    tree = grow([[date(2024, 1, day), "late" if day > 2 else "early"] for day in range(1, 8)])
    assert classify(tree, ["x"], [math.nan]) == "late"
    assert classifyAll(tree, ["x"], [[math.nan]], probabilities=True) == [
        approx({"early": 2 / 7, "late": 5 / 7})
    ]


@cases(
    "classes, spare, isTaken",
    [
        (["a", "b"], "new", True),
        (["a", "b"], None, True),
        (["a", "b"], 0.2, False),
        (["a", "b"], 7, False),
        ([0, 1], 2, True),
        ([0, 1], 0.2, False),
        ([0, 1], "a", False),
        ([0.5, 1.5], 7, True),
        ([0.5, 1.5], "a", False),
    ],
)
def test_a_spare_last_cell_must_be_of_the_classes_kind(classes, spare, isTaken):
    tree = grow([[10, classes[0]], [20, classes[1]]])
    rows = [[20, classes[1]], [10, spare]]
    if isTaken:
        assert classifyAll(tree, ["x"], rows) == classes[::-1]
        assert classify(tree, ["x"], rows[1]) == classes[0]
    else:
        with pytest.raises(DTreeError, match="row 2: .*shifted"):
            classifyAll(tree, ["x"], rows)
        with pytest.raises(DTreeError, match="shifted"):
            classify(tree, ["x"], rows[1])


def test_a_typed_dict_refuses_a_shifted_row_too():
    with pytest.raises(DTreeError, match="shifted"):
        classify(LOAN_TREE, ["有自己的房子", "有工作"], [7, 0, 1])


# ---- 4. One reading, whichever way a table comes in ----


def messyTable(seed):
    """Return a CSV's text, and the clean rows and labels that it stands for."""
    rng = random.Random(seed)
    day = lambda n: date(2024, 1, 13) + timedelta(n)  # noqa: E731
    words = ["red", "green", "New York", "O'Hare"]
    kinds = {  # name: the value for a number from 0 to 59, and the ways to write that value
        "word": (lambda n: words[n % 4], lambda v: rng.choice([v, v, f" {v} ", v.upper()])),
        "size": (lambda n: n / 4, lambda v: rng.choice([str(v), f" {v}"])),
        "code": (lambda n: n % 3, str),
        "price": (lambda n: n * 50 - 500, lambda v: f"${v:,}.00" if v >= 0 else f"(${-v}.00)"),
        "rate": (lambda n: n + 10.5, lambda v: f"{v}%"),
        "count": (lambda n: n * 107, lambda v: f"{v:,}".replace(",", " ")),
        "on": (day, rng.choice([str, lambda v: f"{v:%d/%m/%Y}"])),
        "at": (lambda n: n / 4, lambda v: f"{int(v)}:{int(v % 1 * 60):02}"),
        "doors": (lambda n: ["2", "3", "5more"][n % 3], str),
    }
    labels = rng.sample(list(kinds), rng.randint(2, 5))
    ids = rng.choice([[], ["id"], [""]])
    gaps, isMeasured = rng.choice([0, 0.08]), rng.random() < 0.3
    text, rows = io.StringIO(), []
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*ids, *[rng.choice([name, f" {name}"]) for name in labels], "y"])
    for line in range(rng.choice([70, 70, 600])):
        ns = [rng.randrange(60) if line > 11 else line * 5 for _ in labels]
        values = [kinds[name][0](n) for name, n in zip(labels, ns)]
        cells = [
            v if name == "word" and line < 4 else kinds[name][1](v)
            for name, v in zip(labels, values)
        ]
        for axis in range(len(labels) if line > 11 else 0):
            if rng.random() < gaps:
                values[axis], cells[axis] = None, rng.choice(["", "?", "NA"])
        y = ns[0] % 4 + ns[1] / 20 + rng.random()
        y = round(y, 2) if isMeasured else ["low", "high"][y > 3.5]
        if line > 11 and rng.random() < gaps / 2:
            y = None
        writer.writerow([*[line] * len(ids), *cells, "" if y is None else y])
        rows.append([*values, y])
    return text.getvalue(), rows, labels


@cases("seed", range(20))
@cases("library", ["csv", "pandas", "polars"])
def test_a_file_and_its_rows_or_frame_give_one_tree_and_one_answer(seed, library, run, write):
    text, rows, labels = messyTable(seed)
    path = write(text)
    if library == "csv":
        given = list(csv.DictReader(io.StringIO(text)))
    else:
        options = {"infer_schema_length": None} if library == "polars" else {}
        given = pytest.importorskip(library).read_csv(path, **options)
    isHybrid = "Chose hybrid" in run("table.txt --save file.tree")
    clean = createTree(
        rows, labels, algorithm="hybrid" if isHybrid else None, numeric={"at"} & {*labels}
    )
    tree = createTree(given, target="y")
    assert tree == grabTree("file.tree") == clean

    answers = classifyAll(clean, rows)
    storeTree(tree, "python.tree")
    for name in ("file.tree", "python.tree"):
        tree = grabTree(name)
        _, *printed = csv.reader(io.StringIO(run(f"--load {name} --predict table.txt")))
        assert [row[-1] for row in printed] == list(map(str, answers))
        assert classifyAll(tree, given) == answers
        assert classifyAll(tree, loadDataSet(path, like=tree)[0]) == answers
        assert evaluate(tree, given) == evaluate(clean, rows)
        asLists = [row[-2 - len(labels) : -2] for row in printed]
        assert [classify(tree, row) for row in asLists[:70]] == answers[:70]


def test_a_tree_reads_later_cells_as_training_read_its_own(write):
    text = (
        "k,n,on,month,y / WD ,1,true,Jan-2018,a / New,2,false,Mar-2018,b / New,2,false,May-2018,b"
    )
    for name, cell in {"k": " wd", "n": "1", "on": True, "month": "Jan-2018"}.items():
        tree = createTree(*loadDataSet(write(lines(text)), features=name))
        assert classify(tree, [cell]) == classify(tree, {name: cell}) == "a"
        for gap in ("", "NA", None):
            assert " is missing" in explainRow(tree, {name: gap})
            assert " is missing" in explainRow(tree, [gap])


def test_a_missing_mark_is_not_a_known_value():
    tree = grow(
        [[None, "bad"]] * 50 + [[f"v{n % 2}", "good"] for n in range(50)], algorithm="hybrid"
    )
    rows = [["NA"], [""], ["v0"], ["new"]] * 2
    assert (
        classifyAll(tree, rows)
        == [classify(tree, r) for r in rows]
        == ["bad", "bad", "good", "good"] * 2
    )


def test_a_number_finds_the_code_that_it_was_read_from():
    tree = grow([["007", "a"], ["120", "b"], ["5more", "b"]])
    assert classifyAll(tree, [{"x": 7}, {"x": 120.0}, {"x": 8}]) == ["a", "b", "b"]


def test_numbers_as_text_in_dicts_are_cut_at_a_threshold():
    rows = [{"x": str(i + 0.5), "y": "hi" if i >= 20 else "lo"} for i in range(40)]
    tree = createTree(rows, target="y")
    assert tree == {"x": {("<=", 20): "lo", (">", 20): "hi"}}
    assert classify(tree, {"x": "35.6"}) == "hi"


def test_a_spreadsheets_mixture_of_numbers_and_text_is_read_as_its_file_would_be():
    dicts = lambda cells: [{"x": x, "y": y} for x, y in zip(cells, "aabb")]  # noqa: E731
    assert createTree(dicts([1.5, "2.5", 3.5, "?"]), target="y", maxDepth=1)["x"].keys() == {
        ("<=", 3),
        (">", 3),
    }
    assert list(createTree(dicts([2, "2", 3, "5more"]), target="y")["x"]) == ["2", "3", "5more"]
    with pytest.raises(DTreeError, match="row 4, 'x'.*'pending'.*categorical="):
        createTree(dicts([1.5, 2.5, 3.5, "pending"]), target="y")


def test_a_class_keeps_the_users_own_cells():
    for classes in (["0", "1"], [" <=50K", " >50K"], [True, False], [3, 4]):
        rows = [{"x": x, "y": y} for x, y in zip("pq", classes)] * 2
        tree = createTree(rows, target="y")
        assert repr(classifyAll(tree, rows[:2])) == repr(classes)
        assert evaluate(tree, rows)["accuracy"] == 1


def test_named_data_takes_the_readers_options():
    rows = [{"on": f"0{n}/02/2024", "x": n - 1000, "y": "ab"[n > 2]} for n in range(1, 5)]
    with pytest.raises(DTreeError, match="more than one reading; say dates="):
        createTree(rows, target="y")
    tree = createTree(rows, target="y", dates="mdy", missing=-999)
    assert ("<=", "2024-02-16") in tree["on"]
    assert classify(tree, {"on": "03/01/2024"}) == "b"
    assert "is missing" in explainRow(createTree(rows, ["x"], target="y", missing=-999), rows[0])


@cases("name, start", [("Id", 1), ("Unnamed: 0", 0), ("", 0), ("index", 0)])
@cases("parts", [1, 3, 30])
def test_identifiers_are_left_out_of_named_data_even_if_joined_tables_repeat_them(
    name, start, parts
):
    rows, labels = data("iris.csv")
    ids = [start + n % (150 // parts) for n in range(150)]
    dicts = [dict(zip([name, *labels, "t"], [n, *row])) for n, row in zip(ids, rows)]
    if (name, parts) == ("Id", 30):  # Five values, thirty times each, may be a shop's or a group's.
        assert "Id" in featureImportance(createTree(dicts, target="t"))
        return
    with pytest.warns(UserWarning, match="left out as identifiers.*numeric="):
        tree = createTree(dicts, target="t")
    assert tree == createTree(rows, labels)
    assert list(featureImportance(tree)) == list(featureImportance(createTree(rows, labels)))
    if name:
        assert name not in featureImportance(createTree(dicts, [name, *labels]))
        assert name in featureImportance(createTree(dicts, target="t", numeric=name))


def test_named_data_gets_the_commands_algorithm_and_its_folds_follow():
    rows = randomTable(0, rows=500)
    dicts = [dict(zip("xyzut", row)) for row in rows]
    assert createTree(dicts, target="t") == grow(rows, algorithm="hybrid") != grow(rows)
    assert createTree(dicts[1:], target="t") == grow(rows[1:])
    hybrid = crossValidate(rows, list("xyzu"), folds=3, algorithm="hybrid")
    assert crossValidate(dicts, target="t", folds=3) == hybrid


def test_weights_stay_with_their_rows_when_others_are_left_out():
    rows = [{"x": "p", "t": t} for t in ("?", "a", "", "b")]
    assert createTree(rows, target="t", weights=[9, 1, 9, 2]) == "b"
    assert grow(table("p,? / p,a / p,? / p,b"), weights=[9, 1, 9, 2]) == "b"


@cases("copied", [lambda labels: labels[:], copy.deepcopy, lambda labels: [*filter(None, labels)]])
def test_the_labels_carry_how_their_file_was_read(copied, write):
    path = write(lines("x,y / 1,1 / 2,1 / -999,2 / 3,2 / 4,2"))
    rows, labels = loadDataSet(path, numeric="x", regression=True, missing="-999")
    tree = createTree(rows, copied(labels))
    assert repr(tree) == repr({"x": {("<=", 2.5): 4 / 3, (">", 2.5): 2.0}})
    assert loadDataSet(path, like=tree)[0][2] == [None, 2]
    assert [type(name) for name in (*tree, *pickle.loads(pickle.dumps(labels)))] == [str, str]


def test_the_books_own_tree_on_loaded_labels_is_stored_as_plain_text(write, tmp_path):
    tree = dtree.growTree(*data("loan.txt"))
    storeTree(tree, tmp_path / "tree")
    assert b"unicode" not in (tmp_path / "tree").read_bytes()
    for protocol in range(6):
        assert grabTree(write(pickle.dumps(tree, protocol))) == tree


def test_names_that_do_not_match_are_an_error_and_only_numbers_go_by_position():
    tree = createTree([[20, 90000, "a"], [60, 90000, "b"]], ["age", "income"])
    for row in ({"Income_USD": 30000, "Age_Years": 20}, {2019: 20, 2020: 1}):
        with pytest.raises(DTreeError, match="expected 'age'"):
            classify(tree, row)
    assert (
        classify(tree, {0: 20, 1: 30000}) == classify(tree, {"column_0": 20, "column_1": 9}) == "a"
    )
    with pytest.raises(DTreeError, match="shifted"):
        classify(tree, {0: 7, 1: 20, 2: 30000})


def test_a_category_that_spells_a_missing_mark_stays_a_category(run, write):
    storeTree(grow(table("NA,a / EU,b / EU,b")), "t")
    write(lines("x / NA / EU / ?"))
    assert run("--load t --predict table.txt") == "x,predicted\nNA,a\nEU,b\n?,b\n"


@cases("size", [19, 20])
def test_rows_that_all_meet_an_unseen_value_are_refused_from_twenty(size, run, write):
    training, rows = table("yes,a / no,b"), [["YN"[n % 2], "a"] for n in range(size)]
    storeTree(grow(training), "t"), write(csvOf(rows).replace("t", "class", 1))
    isRefused = size == 20
    for call in (classifyAll, evaluate):
        expected = pytest.raises(DTreeError) if isRefused else pytest.warns(UserWarning)
        with expected as caught:
            call(grow(training), rows)
        [said] = [caught.value] if isRefused else [each.message for each in caught]
        assert f"{size} of {size} rows met a value unseen at that node, such as x = Y" in str(said)
    for flag in ("--predict", "--test"):
        run(f"--load t {flag} table.txt", fails=isRefused)
        assert "such as x = Y" in run.err
    if isRefused:
        with pytest.raises(DTreeError, match="validation: 20 of 20"):
            grow(training, validation=rows)


@cases(
    "call, message",
    [
        (lambda write: classify(grow(AB), ["new", "p"]), "1 of 1 row met .* x = new"),
        (lambda write: classifyProba(grow(AB), ["new", "p"]), "x = new"),
        (lambda write: grow(table("a,y / b,n / a,?")), "left out 1 row with no class"),
        (lambda write: evaluate(grow(AB), table("p,p,y / p,p,?")), "left out 1 row"),
        (lambda write: createTree([{"x": "NA", "t": "y"}], target="t"), "took NA as missing"),
        (lambda write: createTree([{"x": 1, "t": t} for t in "a?"], target="t"), "left out 1 row"),
        (lambda write: loadDataSet(write(CLEAN)), r"took \? as missing \(missing=\) in wind"),
        (lambda write: loadDataSet(write(lines("id,x,y / 1,p,a / 2,p,b"))), "identifiers: id"),
        (lambda write: loadDataSet(write(lines("x,y / 1,a / 2,a / Total,"))), "remarks or totals"),
    ],
)
def test_lost_data_gets_one_warning_at_the_callers_line(call, message, write):
    with pytest.warns(UserWarning, match=message) as caught:
        call(write)
    assert [each.filename for each in caught] == [__file__]


def test_nothing_is_said_where_nothing_is_lost(write):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        rows, labels = loadDataSet(write(FORMS["units"].replace("?", "")))
        assert loadDataSet(write(CLEAN), missing="?")[0] == rows
        assert evaluate(createTree(rows, labels), rows)["accuracy"] == 1


def test_labels_may_be_left_out():
    tree, row = grow(AB), {"y": "q", "x": "p"}
    assert classify(tree, row) == classify(tree, testVec=["p", "q"]) == "n"
    assert classifyAll(tree, [row], probabilities=True) == [classifyProba(tree, row)]
    assert explainRow(tree, row) == explainRow(tree, ["x", "y"], row)
    assert evaluate(tree, AB) == evaluate(tree, ["x", "y"], AB)


def test_a_column_that_the_tree_does_not_need_is_neither_read_nor_stored(run, write):
    write(lines("x,size,town,y / p,1.5,Secretville,a / q,1.5,Secretville,b"))
    run("table.txt --save t")
    assert b"Secretville" not in Path("t").read_bytes()
    assert classifyAll(grabTree("t"), [{"x": "q", "size": "tall", "town": 7}]) == ["b"]


@cases("kind", ["array", "pandas", "polars", "pyarrow", "scalars"])
def test_a_float32_is_its_shortest_decimal(kind):
    numpy = pytest.importorskip("numpy")
    cells = numpy.array([[0.7, 0], [0.7, 0], [0.9, 1], [0.9, 1]], "float32")
    given = {"array": cells, "scalars": list(map(list, cells))}.get(kind)
    if given is None:
        library = pytest.importorskip(kind)
        make = library.table if kind == "pyarrow" else library.DataFrame
        given = make({"x": cells[:, 0].copy(), "y": cells[:, 1].copy()})
    tree = createTree(given, ["x"], algorithm="C4.5")
    assert tree == {"x": {("<=", 0.7): 0, (">", 0.7): 1}}
    assert classifyAll(tree, given) == [0, 0, 1, 1]


@cases(
    "text, answer", [("10:00:00+08", "a"), ("10:01+0800", "b"), ("2:00 AM", "a"), ("2:01Z", "b")]
)
def test_a_date_in_text_is_read_as_a_file_would_have_it(text, answer):
    tree = grow([[datetime(2024, 1, 1, 1), "a"], [datetime(2024, 1, 1, 3), "b"]])
    assert classify(tree, [f"2024-01-01 {text}"]) == answer


# ---- 6. Pruning ----


@seeds
@cases("classes, alpha", [(3, 0), (3, 0.025), (3, 0.04), (0, 5), (0, 15)])
def test_cost_complexity_keeps_the_best_subtree_by_brute_force(seed, classes, alpha):
    rows, options = randomTable(seed, "nn", classes=classes), {"algorithm": "CART", "maxDepth": 4}
    ways = subtrees(grow(rows, **options), rows)
    cost, leaves = min((round(e / 40 + alpha * n, 9), n) for e, _, n in ways)
    tree = grow(rows, prune="cost-complexity", alpha=alpha, **options)
    assert (error(tree, rows) / 40 + alpha * leaves, getNumLeafs(tree)) == (approx(cost), leaves)


@seeds
@cases("classes", [3, 0])
def test_reduced_error_keeps_the_best_subtree_by_brute_force(seed, classes):
    rows = [[1, 1, f"k{k}"] for k in range(classes)] + randomTable(seed, "nn", classes=classes)
    held, options = (
        randomTable(seed + 50, "nn", classes=classes),
        {"algorithm": "CART", "maxDepth": 4},
    )
    least, leaves = min((round(e, 6), n) for _, e, n in subtrees(grow(rows, **options), rows, held))
    tree = grow(rows, prune="reduced-error", validation=held, **options)
    assert (error(tree, held), getNumLeafs(tree)) == (approx(least), leaves)


@seeds
def test_leave_one_out_chooses_the_alpha_that_brute_force_does(seed):
    rows = randomTable(seed, "nn", rows=10, classes=0)  # Ten folds of ten rows need no seed.
    ways = subtrees(grow(rows), rows)
    critical, (e, _, n) = [0], min(ways)
    while n > 1:
        alpha, n, e = min(((e2 - e) / (n - n2) / 10, n2, e2) for e2, _, n2 in ways if n2 < n)
        critical.append(alpha)
    losses = {
        alpha: sum(error(grow(rows[:i] + rows[i + 1 :], alpha=alpha), [rows[i]]) for i in range(10))
        for alpha in [1e9, *[math.sqrt(a * b) for a, b in zip(critical, critical[1:])][::-1]]
    }
    assert grow(rows, prune="cost-complexity") == grow(rows, alpha=min(losses, key=losses.get))


@cases(
    "prune, rows, leaves",
    [
        # As a leaf 4 + 1/2; as a subtree E = 2 + 1 and SE = sqrt(3 * 17 / 20), together 4.597.
        ("pessimistic", counted(a=(15, 1), b=(1, 3)), 1),
        ("pessimistic", counted(a=(14, 1), b=(1, 4)), 2),
        # As a leaf (3 + 1) / 12 = 0.333; backed up, 0.7 * 2/9 + 0.3 * 2/5 = 0.276.
        ("minimum-error", counted(a=(6, 1), b=(1, 2)), 2),
        # With three classes, (4 + 2) / 13 = 0.462 against 0.7 * 5/10 + 0.3 * 3/6 = 0.5.
        ("minimum-error", counted(a=(4, 2, 1), b=(2, 1)), 1),
        # Quinlan's example: three pure leaves of 6, 9 and 1 rows give way to one of 16.
        ("error-based", counted(a=(6,), b=(9,), c=(0, 1)), 1),
        ("error-based", counted(a=(6,), b=(9,), c=(0, 3)), 3),
    ],
)
def test_pruning_by_formula_follows_the_worked_figures(prune, rows, leaves):
    assert getNumLeafs(grow(rows, prune=prune)) == leaves


def test_pruning_compares_the_worked_figures():
    text = explainTree(counted(a=(4, 2, 1), b=(2, 1)), ["x"], prune="minimum-error")
    assert text.endswith("expected errors: 4.61538 against the subtree's 5")


@cases("algorithm", ALGORITHMS)
@cases("prune", PRUNERS)
def test_every_method_prunes_every_algorithm_repeatably(algorithm, prune):
    rows = randomTable(4, rows=120, missing=0.05)
    tree = grow(rows, algorithm=algorithm, prune=prune)
    assert 1 < getNumLeafs(tree) < getNumLeafs(grow(rows, algorithm=algorithm, prune="none"))
    assert tree == grow(rows, algorithm=algorithm, prune=prune)


@cases(
    "seed, confidence, leaves, right",  # from Weka 3.6.14, not counting its empty leaves
    [
        (0, 0.25, 58, 186), (2, 0.4, 65, 200), (3, 0.25, 26, 166), (4, 0.1, 12, 154),
        (5, 0.4, 64, 193), (11, 0.4, 72, 212), (13, 0.1, 9, 133), (15, 0.25, 37, 168),
        (27, 0.25, 43, 182), (47, 0.4, 54, 183), (57, 0.25, 51, 179), (70, 0.1, 39, 179),
        (42, 0.25, 67, 193),
    ],
)  # fmt: skip
def test_c45_prunes_and_raises_as_wekas_j48_does(seed, confidence, leaves, right):
    rows = randomTable(seed, "nccnc", rows=300, values=5, missing=0.05 * (seed % 2))
    tree = grow(rows, algorithm="C4.5", confidence=confidence)
    assert getNumLeafs(tree) == leaves
    assert evaluate(tree, list("xyzuv"), rows)["accuracy"] == approx(right / 300)


@cases(
    "name, alpha, leaves",
    [
        ("loan.txt", 7, 3),
        ("loan.txt", 8, 1),
        *(("lenses.txt", a, n) for a, n in [(1, 9), (2, 4), (3, 3), (10, 2), (14, 1)]),
    ],
)
def test_pruning_by_entropy_gives_li_hangs_trees(name, alpha, leaves):
    assert getNumLeafs(createTree(*data(name), prune="entropy", alpha=alpha)) == leaves


@cases("prune", ["early", "reduced-error"])
def test_pruning_by_validation_gives_zhous_stump(prune):
    rows, labels = data("watermelon.txt")
    rows, labels = (
        [[row[4], *row[:4], *row[5:]] for row in rows],
        [labels[4], *labels[:4], labels[5]],
    )
    training = [rows[n - 1] for n in (1, 2, 3, 6, 7, 10, 14, 15, 16, 17)]
    held = [row for row in rows if row not in training]
    tree = createTree(training, labels, prune=prune, validation=held)
    assert tree == {"脐部": {"凹陷": "是", "稍凹": "是", "平坦": "否"}}
    assert evaluate(tree, labels, held)["accuracy"] == approx(5 / 7)


def test_early_pruning_does_not_look_below_a_split():
    xor = table("0,0,n / 0,1,y / 1,0,y / 1,1,n")
    assert [
        getNumLeafs(grow(xor, prune=p, validation=xor)) for p in ("early", "reduced-error")
    ] == [1, 4]


@seeds
@cases("algorithm", ["ID3", "CART"])
@cases("prune, alpha", [("cost-complexity", 0.02), ("entropy", 5)])
def test_stopping_under_a_leafs_price_gives_the_tree_of_growing_in_full(
    seed, algorithm, prune, alpha
):
    def cost(rows):
        if prune == "entropy":
            return len(rows) * bookEntropy(rows) + alpha
        return len(rows) * (1 - max(shares(rows))) / 120 + alpha

    rows = randomTable(seed, rows=120)
    expected, _ = prunedBy(cost, grow(rows, algorithm=algorithm), rows)
    assert shape(grow(rows, algorithm=algorithm, prune=prune, alpha=alpha)) == expected


def test_a_node_under_a_leafs_price_is_not_searched():
    # The variance of Li Hang's ten targets is 2.76, and each half's is under 0.5.
    text = explainTree(LI_HANG, ["x"], alpha=0.5)
    assert text.count("under the price of another leaf") == 2
    assert "Pruned" not in text


@seeds
def test_entropy_pruning_has_a_price_of_its_own(seed):
    rows = randomTable(seed, rows=128)
    assert grow(rows, prune="entropy") == grow(rows, prune="entropy", alpha=0.75 * 7)
    assert "alpha, is 5.25 by default" in explainTree(rows, list("xyzu"), prune="entropy")


@cases("criterion", ["gini", "twoing"])
def test_hybrids_worth_is_in_bits_whatever_the_criterion(criterion):
    # Li Hang's gain for owning a home is 0.41997, on 15 rows.
    text = explainTree(*createDataSet(), algorithm="hybrid", criterion=criterion)
    assert re.search(r"有自己的房子 .* 6\.30  <- best", text)


def test_weights_of_classes_name_a_lone_leaf_too():
    rows = counted(a=(30, 10))
    assert grow(rows, algorithm="hybrid") == "y"
    assert grow(rows, algorithm="hybrid", classWeight={"n": 4}) == "n"


# ---- 7. The options ----


@cases(
    "options",
    [
        {"algorithm": "C5"}, {"max_depth": 3}, {"maxDepth": 201}, {"maxDepth": 1.5},
        {"minLeaf": 0}, {"minGain": math.nan}, {"surrogates": 2}, {"criterion": "twoing"},
        {"algorithm": "C4.5", "criterion": "gini"}, {"algorithm": "CART", "criterion": "ratio"},
        {"confidence": 0.1}, {"algorithm": "C4.5", "confidence": 0.9}, {"regression": True},
        {"prune": "pessimistic", "alpha": 0.1}, {"prune": "none", "validation": [[0] * 5]},
        {"categorical": ["age"]}, {"categorical": ["年龄"], "numeric": ["年龄"]},
        {"algorithm": "ID3", "regression": True}, {"regression": "yes"}, {"folds": 3},
        {"seed": -1}, {"weights": [1] * 14}, {"weights": [0] * 15}, {"classWeight": "even"},
        {"weights": [-1] + [1] * 14}, {"weights": [None] + [1] * 14}, {"classWeight": {"maybe": 2}},
        {"classWeight": {"yes": math.nan}},
    ],
)  # fmt: skip
def test_options_that_make_no_sense_are_refused(options):
    with pytest.raises(DTreeError):
        createTree(*createDataSet(), **options)


@cases(
    "options",
    [
        {"prune": "pessimistic"},
        {"prune": "error-based"},
        {"criterion": "gini"},
        {"algorithm": "hybrid", "criterion": "gain"},
        {"classWeight": "balanced"},
    ],
)
def test_options_for_classes_are_refused_in_regression(options):
    with pytest.raises(DTreeError, match="regression"):
        grow(LI_HANG, **options)


@cases(
    "options, tree",
    [
        ({"maxDepth": 1}, STUMP), ({"maxDepth": 0}, "yes"),
        ({"minSplit": 10}, STUMP), ({"minSplit": 9}, LOAN_TREE), ({"minLeaf": 3}, LOAN_TREE),
        ({"minGain": 0.419}, LOAN_TREE), ({"minGain": 0.421}, "yes"),
        ({"criterion": "ratio", "minGain": 0.432}, LOAN_TREE),
        ({"criterion": "ratio", "minGain": 0.433}, "yes"),
    ],
)  # fmt: skip
def test_limits_stop_the_growth_exactly_where_they_say(options, tree):
    assert createTree(*createDataSet(), **options) == tree


def test_minleaf_bars_a_feature_with_one_small_branch():
    assert "有工作" not in repr(createTree(*createDataSet(), minLeaf=4))


def test_mingain_in_regression_is_a_drop_in_variance():
    drop = ((8.176 - 5.06) / 2) ** 2
    assert [getNumLeafs(grow(LI_HANG, minGain=drop * k)) for k in (0.999, 1.001)] == [2, 1]


def test_every_option_is_in_a_docstring_and_has_a_flag(capsys):
    with pytest.raises(SystemExit):
        dtree.main(["--help"])
    flags = capsys.readouterr().out
    for name in ("target", "features", "counts", "header", "encoding", "missing", "keepCase"):
        assert re.search(rf"(?m)^{name} +\w", loadDataSet.__doc__)
        assert "--" + re.sub("([A-Z])", r"-\1", name).lower() in flags
    for name in ("target", "algorithm", "minLeaf", "classWeight", "seed"):
        assert re.search(rf"(?m)^{name} +\w", createTree.__doc__)


# ---- 8. The checks ----


@cases(
    "call, message",
    [
        (lambda: createTree([], []), "empty"),
        (lambda: majorityCnt([]), "empty"),
        (lambda: majorityCnt(table("a,y")), "row 1, classList: expected text"),
        (lambda: splitDataSet(table("1,y"), 0, ("<=", 1)), "one of the column's values"),
        (lambda: loadDataSet(None), "expected a path"),
        (lambda: classify(grow(table("a,y / b,n")), ["x"], {"X": "a"}), "expected 'x'"),
        (lambda: grow(table("a,b,y / a,n")), "row 2: expected 3 values"),
        (lambda: createTree(table("a,b,y"), ["x"]), "expected 2 labels"),
        (lambda: createTree(table("a,b,y"), ["x", "x"]), "'x' is repeated"),
        (lambda: createTree(["ay", "bn"], ["x"]), "row 1: expected a list"),
        (lambda: grow([[math.inf, "y"], [1, "n"]]), "row 1, feature 'x'.*inf"),
        (lambda: grow([["a", "y"], [["b"], "n"]]), "row 2, feature 'x'"),
        (lambda: grow(table("a,y"), missing="a"), "lists are taken as they are"),
        (lambda: grow([[1.5, "y"], ["?", "n"]]), r"expected numbers, got '\?'"),
        (lambda: calcInfoGain(table("a,y"), 1), "axis"),
        (lambda: grow(table("a,y / b,n"), validation=[]), "validation: .*empty"),
        (lambda: splitDataSet(table("a,y"), 2, "a"), "axis"),
        (lambda: createDataSet("iris"), "'loan' or 'fish'"),
        (lambda: classify(table("a,y"), ["x"], ["a"]), "expected a tree"),
        (lambda: getNumLeafs(table("a,y")), "expected a tree"),
        (lambda: formatTree({"x": {}}), "expected a tree"),
        (lambda: formatTree({"x": {("<", 1): "y"}}), "branches of 'x'"),
        (lambda: classify(LOAN_TREE, ["有自己的房子"], [1, 1, 1]), "expected 1 values"),
        (lambda: classify(LOAN_TREE, ["有工作"], [1]), "tests '有自己的房子'"),
        (lambda: classify(LOAN_TREE, ["有自己的房子"], ["a"]), "expected a number, got 'a'"),
        (lambda: classify(grow(table("10,y / 20,n")), ["x"], ["1x"]), "expected a number"),
        (lambda: classify(grow(table("a,y / b,n")), ["x"], [1]), "expected text"),
        (lambda: classifyAll(grow(table("a,y / b,n")), ["x"], [["a"], [1]]), "row 2"),
        (lambda: classifyAll(grow(table("a,y / b,n")), ["x"], [["a"], []]), "row 2"),
        (lambda: classifyAll(grow(table("a,y / b,n")), ["x"], ["a", "b"]), "row 1"),
    ],
)
def test_bad_arguments_get_a_clear_error(call, message):
    with pytest.raises(DTreeError, match=message):
        call()


def test_only_id3_reads_one_digit_numbers_as_codes_and_names_overrule_it():
    digits, tens = table("1,a / 2,b / 3,b"), table("10,a / 20,b / 30,b")
    assert grow(digits) == {"x": {1: "a", 2: "b", 3: "b"}}
    cut = {"x": {("<=", 1.5): "a", (">", 1.5): "b"}}
    assert grow(digits, numeric=["x"]) == grow(digits, algorithm="CART") == cut
    assert grow(tens) == {"x": {("<=", 15): "a", (">", 15): "b"}}
    assert grow(tens, categorical="x") == {"x": {10: "a", 20: "b", 30: "b"}}
    assert ("in", (True,)) in grow([[True, "a"], [False, "b"]], algorithm="CART")["x"]


@cases(
    "targets, regression",
    [([0, 1, 1], False), ([1, 2, 3, 3], False), ([0.5, 1, 1], True), ([150, 320, 275, 990], True)],
)
def test_the_last_column_decides_between_classes_and_regression(targets, regression):
    rows = [[f"v{i}", y] for i, y in enumerate(targets)]
    assert ("rmse" in evaluate(grow(rows), ["x"], rows)) == regression
    assert "accuracy" in evaluate(grow(rows, algorithm="ID3"), ["x"], rows)


def test_codes_that_could_be_measurements_ask_for_a_decision():
    rows = [[i, i % 26] for i in range(104)]
    with pytest.raises(DTreeError, match="regression="):
        grow(rows)
    assert type(classify(grow(rows, regression=False), ["x"], [3])) is int
    assert type(classify(grow(rows, regression=True), ["x"], [3])) is float


def test_tuples_and_arrays_give_plain_values_and_rows_with_no_class_are_left_out():
    class Array:  # NumPy's arrays and scalars both give their plain form by tolist().
        def __init__(self, value):
            self.tolist = lambda: value

    rows, labels = createDataSet()
    forms = [tuple(map(tuple, rows)), Array(rows), [list(map(Array, row)) for row in rows]]
    for form in [*forms, [*rows, [1, 1, 1, 1, None]]]:
        assert repr(createTree(form, tuple(labels))) == repr(LOAN_TREE)


WEEKS = [[date(2024, 1, 1) + timedelta(7 * n), "low" if n < 6 else "high"] for n in range(12)]


@cases("algorithm", ALGORITHMS)
def test_dates_are_cut_at_iso_text_and_compared_as_times(algorithm, tmp_path):
    storeTree(grow(WEEKS, algorithm=algorithm), tmp_path / "tree")
    tree, cut = grabTree(tmp_path / "tree"), "2024-02-05" if algorithm == "C4.5" else "2024-02-08"
    assert tree == {"x": {("<=", cut): "low", (">", cut): "high"}}
    times = [date(2024, 4, 30), cut, f"{cut}T00:00", f"{cut} 00:01", datetime(2023, 1, 1, 12)]
    assert classifyAll(tree, ["x"], zip(times)) == ["high", "low", "low", "high", "low"]


@cases("value", ["01/04/2024", "soon", 20240430])
def test_a_date_threshold_refuses_anything_else(value):
    with pytest.raises(DTreeError, match="expected a date"):
        classify(grow(WEEKS), ["x"], [value])


def test_times_with_zones_are_compared_in_utc():
    east = timezone(timedelta(hours=8))
    rows = [
        [datetime(2024, 1, 1, 9, tzinfo=east), "a"],
        [datetime(2024, 1, 1, 2, tzinfo=timezone.utc), "b"],
    ]
    assert grow(rows) == {
        "x": {("<=", "2024-01-01 01:30:00"): "a", (">", "2024-01-01 01:30:00"): "b"}
    }


def test_text_that_spells_a_date_stays_a_category():
    assert getNumLeafs(grow([[str(day), label] for day, label in WEEKS])) == 12


@seeds
@cases("algorithm, classes", [("ID3", 3), ("CART", 3), ("CART", 0)])
def test_a_whole_weight_is_that_many_copies_of_the_row(seed, algorithm, classes):
    rows, rng = randomTable(seed, classes=classes), random.Random(seed)
    weights = [rng.randrange(4) for _ in rows]
    copies = [row for row, weight in zip(rows, weights) for _ in range(weight)]
    trees = grow(rows, algorithm=algorithm, weights=weights), grow(copies, algorithm=algorithm)
    assert len({re.sub(r" \(.*", "", formatTree(tree)) for tree in trees}) == 1


@cases("algorithm", ALGORITHMS)
@cases("prune", ["none", *PRUNERS])
def test_only_the_proportions_of_weights_matter(algorithm, prune):
    rows, options = randomTable(5, rows=60, missing=0.05), {"algorithm": algorithm, "prune": prune}
    byRow = grow(rows, weights=[4096 if row[-1] == "k1" else 1024 for row in rows], **options)
    assert formatTree(byRow) == formatTree(grow(rows, classWeight={"k1": 4}, **options))
    assert formatTree(byRow) != formatTree(grow(rows, **options))


def test_rows_too_light_to_register_offer_no_split():
    rows = table("10,a / 20,b / ?,a / ?,b / ?,b")
    assert grow(rows, algorithm="CART", weights=[1e-30, 1e-30, 1, 1, 1]) == "b"


def test_balanced_classes_weigh_the_same():
    tree = grow(counted(a=(6,), b=(2, 2)), classWeight="balanced")
    assert formatTree(tree).splitlines() == [
        "|-- x = a -> y (weight 3.75)",
        "`-- x = b -> n (weight 6.25, 1.25 wrong)",
    ]


@cases("kind", [str, float])
def test_limits_count_rows_whatever_they_weigh(kind):
    rows, weights = [[kind(10 * n), "ab"[n > 1]] for n in range(1, 5)], [1e-6, 1, 1, 1]
    assert classify(grow(rows, algorithm="CART", weights=weights), ["x"], rows[0]) == "a"
    limited = grow(rows, algorithm="CART", weights=[9, 1, 1, 1], minLeaf=2)
    assert [len(part) for part in partition(limited, rows).values()] == [2, 2]


AB = table("p,p,y / p,q,n / q,p,y / q,q,y")
Pair = namedtuple("Pair", "b a")


@cases(
    "row", [{"b": "q", "a": "p"}, {"id": 7, "b": "q", "a": "p"}, Pair("q", "p"), {0: "p", 1: "q"}]
)
def test_a_row_goes_by_its_names_unless_it_has_none_of_ours(row):
    tree, labels = createTree(AB, ["a", "b"]), ["a", "b"]
    assert classify(tree, labels, row) == classifyAll(tree, labels, [row])[0] == "n"
    assert classifyProba(tree, labels, row)["n"] == 1
    assert explainRow(tree, labels, row)[0] == "n"


def test_only_the_names_that_the_tree_tests_are_needed():
    tree = createTree(AB, ["a", "b"])
    with pytest.raises(DTreeError, match="expected 'b'"):
        classifyAll(tree, ["a", "b"], [{"a": "q", "b": "p"}, {"a": "q", "B": "p"}])
    assert classify(tree, ["a", "b", "c"], {"a": "p", "b": "q"}) == "n"


def test_the_class_is_the_column_left_over_or_the_trees_own_and_is_never_guessed():
    tree = createTree([{"t": t, "b": b, "a": a} for a, b, t in AB], ["a", "b"])
    wider = [{"t": t, "b": b, "a": a, "note": "y"} for a, b, t in AB]
    assert tree == createTree(AB, ["a", "b"])
    assert evaluate(tree, ["a", "b"], wider)["accuracy"] == 1
    assert createTree(wider, ["a", "b"], target="t") == tree
    with pytest.raises(DTreeError, match=r"any of \['t', 'note'\].*target="):
        createTree(wider, ["a", "b"])
    with pytest.raises(DTreeError, match="target="):
        evaluate(createTree(AB, ["a", "b"]), ["a", "b"], wider)


def test_a_frame_is_matched_by_name_in_every_function(frames):
    rows, labels = data("iris.csv")
    frame, tree = (
        frameOf(frames, rows, [*labels, "kind"])[["kind", *labels[::-1]]],
        createTree(rows, labels),
    )
    assert repr(createTree(frame, labels)) == repr(tree)
    assert classifyAll(tree, labels, frame) == [row[-1] for row in rows]
    assert evaluate(tree, labels, frame) == evaluate(tree, labels, rows)
    assert crossValidate(frame, labels, folds=3) == crossValidate(rows, labels, folds=3)
    assert explainTree(frame, labels, validation=frame) == explainTree(
        rows, labels, validation=rows
    )
    with pytest.raises(DTreeError, match="expected 'petalwidth'"):
        classifyAll(tree, labels, frame[labels[:3]])


def test_the_chapters_functions_take_a_frame(frames):
    rows, labels = createDataSet()
    frame = frameOf(frames, rows, [*labels, "class"])
    assert (calcShannonEnt(frame), chooseBestFeature(frame)) == (calcShannonEnt(rows), 2)
    assert (splitDataSet(frame, 2, 1), majorityCnt(frame["class"])) == (
        splitDataSet(rows, 2, 1),
        "yes",
    )


def test_a_frames_times_are_measurements_and_its_gaps_are_missing(frames):
    rows = [[datetime(day.year, day.month, day.day), label] for day, label in WEEKS] + [
        [None, "low"]
    ]
    frame = frameOf(frames, rows, ["x", "level"])
    assert formatTree(createTree(frame, ["x"])) == formatTree(grow(rows))
    assert classifyAll(grow(rows), ["x"], frame) == [row[-1] for row in rows]


@cases("names", [["x", "y"], [0, 1]])
def test_a_categorical_column_of_numbers_is_categories(names):
    frame = frameOf(pytest.importorskip("pandas"), table("10,150 / 20,320 / 30,990"), names)
    assert repr(createTree(frame.astype("category"), ["x"])) == "{'x': {10: 150, 20: 320, 30: 990}}"


def test_series_and_itertuples_go_by_name():
    frame = frameOf(pytest.importorskip("pandas"), AB, "abt")[["t", "b", "a"]]
    tree = createTree(frame.itertuples(), ["a", "b"])
    assert classifyAll(tree, ["a", "b"], frame.itertuples()) == list("ynyy")
    assert [classify(tree, ["a", "b"], row) for _, row in frame.iterrows()] == list("ynyy")


@cases("labels", [["a", "petal length"], ["sepal length", "petal length"]])
def test_names_that_itertuples_changed_are_an_error(labels):
    frame = frameOf(pytest.importorskip("pandas"), AB, [*labels, "t"])
    with pytest.raises(DTreeError, match="pass the frame"):
        classifyAll(createTree(frame, labels), labels, frame[labels[::-1]].itertuples())


def test_numpys_records_and_times_are_made_plain():
    numpy = pytest.importorskip("numpy")
    records = numpy.array(
        [(label, day) for day, label in WEEKS], dtype=[("t", "U4"), ("x", "M8[ns]")]
    )
    assert repr(createTree(records, ["x"])) == repr(grow(WEEKS))
    assert classify(grow(WEEKS), ["x"], records[-1]) == "high"
    assert classify(grow(WEEKS), ["x"], records[-1:]) == "high"


def test_weights_in_another_order_than_their_frame_are_refused():
    pandas = pytest.importorskip("pandas")
    frame, weights = frameOf(pandas, table("a,y / a,n"), "xt"), pandas.Series([1, 9])
    assert createTree(frame, ["x"], weights=weights) == "n"
    assert createTree(frame[::-1], ["x"], weights=weights[frame[::-1].index]) == "n"
    with pytest.raises(DTreeError, match="another order"):
        createTree(frame[::-1], ["x"], weights=weights)


def test_numbered_rows_are_not_read_as_a_feature_and_a_class():
    rows = table("10,y / 20,n")
    with pytest.raises(DTreeError, match="a pair"):
        classifyAll(grow(rows), ["x"], enumerate(rows))
    with pytest.raises(DTreeError, match="a pair"):
        classifyAll(
            grow(rows), ["x"], frameOf(pytest.importorskip("pandas"), rows, "xt").iterrows()
        )


def test_a_frame_of_one_row_is_that_row_and_a_longer_one_is_refused(frames):
    rows, labels = data("lenses.txt")
    frame, tree = frameOf(frames, rows, [*labels, "t"]), createTree(rows, labels)
    for number, row in enumerate(rows):
        one = frame[number : number + 1]
        assert classify(tree, labels, one) == row[-1]
        assert classifyProba(tree, None, one)[row[-1]] == 1
        assert explainRow(tree, None, one) == explainRow(tree, labels, row)
    for call in (classify, classifyProba, explainRow):
        with pytest.raises(DTreeError, match="classifyAll"):
            call(tree, labels, frame[:2])


def test_target_names_a_frames_class_and_labels_default_to_the_rest(frames):
    rows, labels = data("lenses.txt")
    frame = frameOf(frames, rows, [*labels, "t"])[["t", *labels]]
    tree = createTree(frame, target="t")
    assert tree == createTree(rows, labels)
    assert classifyAll(tree, None, frame) == [row[-1] for row in rows]
    assert evaluate(tree, None, frame)["accuracy"] == 1
    assert evaluate(createTree(rows, labels[:]), None, frame, target="t")["accuracy"] == 1
    assert crossValidate(frame, target="t", folds=3) == crossValidate(rows, labels, folds=3)
    assert explainTree(frame, labels[2:], target="t", validation=frame).startswith("Root: 24 rows")


@cases(
    "call, message",
    [
        (lambda frame: createTree(frame), "target="),
        (lambda frame: createTree(frame, ["a"]), r"any of \['b', 't'\]"),
        (lambda frame: createTree(frame, target="T"), "target: expected 'T'"),
        (lambda frame: createTree(frame, ["a", "t"], target="t"), "out of labels"),
        (lambda frame: createTree(frame[["a", "b"]], frame["t"]), r"\(X, y\).*last column"),
        (lambda frame: createTree(frame[["a", "b"]].to_numpy(), [1, 2, 3, 4]), r"\(X, y\)"),
        (lambda frame: createTree(AB, ["a", "b"], target="t"), "no names"),
        (lambda frame: createTree(AB), "labels: expected"),
        (lambda frame: classify({"a": {"p": "y"}}, None, ["p"]), "made by hand"),
    ],
)
def test_a_class_that_is_not_clear_is_an_error(call, message, frames):
    with pytest.raises(DTreeError, match=message):
        call(frameOf(frames, AB, "abt"))


@cases(
    "name, cells, values",
    [
        ("customerID", [f"c{n}" for n in range(30)], None),
        ("note", [f"word {n % 16}" for n in range(30)], None),
        ("note", [f"word {n % 15}" for n in range(30)], [f"word {n % 15}" for n in range(30)]),
        ("total", ["1.5", " ", "2.25", "1.5"], [1.5, None, 2.25, 1.5]),
        ("total", ["$7.25", "$9.50"], [7.25, 9.5]),
        ("total", ["1,5", "2,25"], [1.5, 2.25]),
        ("total", ["1e-05", "2e-05"], [1e-05, 2e-05]),
        ("doors", ["2", "3", "4", "5more"], ["2", "3", "4", "5more"]),
        ("zip", ["00501", "10001"], ["00501", "10001"]),
        ("day", ["2024-01-31", "2024-02-02"], [date(2024, 1, 31), date(2024, 2, 2)]),
    ],
)
def test_a_frames_text_is_read_unless_it_is_named_as_categorical(name, cells, values, frames):
    def rowsOf(column):
        return [["p", cell, f"k{number % 2}"] for number, cell in enumerate(column)]

    frame, labels = frameOf(frames, rowsOf(cells), ["x", name, "t"]), ["x", name]
    assert createTree(frame, labels, categorical=name) == createTree(rowsOf(cells), labels)
    assert createTree(frame, labels) == (createTree(rowsOf(values), labels) if values else "k0")


def test_a_frames_target_of_numbers_held_as_text_is_a_measurement(frames):
    frame = frameOf(frames, [[n, f"{n}.5"] for n in range(30)], "xt")
    assert classify(createTree(frame, target="t"), [7]) == 7.5
    assert classify(createTree(frame, target="t", regression=False), [7]) == "7.5"


@cases(
    "cells, threshold",
    [
        ([timedelta(days=n) for n in range(8)], 3.5),
        ([timedelta(hours=6 * n) for n in range(8)], 0.875),
        ([time(n, 30) for n in range(8)], 4),
    ],
)
def test_a_duration_is_days_and_a_time_of_day_is_hours(cells, threshold, frames):
    rows = [list(pair) for pair in zip(cells, "aaaabbbb")]
    frame, tree = frameOf(frames, rows, "xt"), grow(rows)
    assert tree == {"x": {("<=", threshold): "a", (">", threshold): "b"}}
    assert createTree(frame, ["x"]) == tree
    assert classifyAll(tree, None, frame) == list("aaaabbbb")
    assert classify(tree, None, rows[4]) == "b"


def test_bins_periods_and_enums_become_text_that_can_be_stored(tmp_path):
    pandas, Level = pytest.importorskip("pandas"), enum.Enum("Level", "LOW HIGH")
    columns = {
        ("(0, 5]", "(5, 9]"): pandas.cut([1, 7], [0, 5, 9]),
        ("2024-01", "2024-02"): pandas.period_range("2024-01", periods=2, freq="M"),
        ("LOW", "HIGH"): list(Level),
    }
    for texts, cells in columns.items():
        frame = pandas.DataFrame({"x": cells, "t": ["a", "b"]})
        storeTree(createTree(frame, ["x"]), tmp_path / "tree")
        tree = grabTree(tmp_path / "tree")
        assert tree == {"x": dict(zip(texts, "ab"))}
        assert classifyAll(tree, None, frame) == ["a", "b"]
        assert classify(tree, None, [cells[1]]) == "b"


def test_a_pyarrow_dictionary_column_is_categorical():
    pandas, pyarrow = pytest.importorskip("pandas"), pytest.importorskip("pyarrow")
    arrow = pyarrow.table({"x": pyarrow.array([10, 200]).dictionary_encode(), "t": ["a", "b"]})
    for frame in (arrow, arrow.to_pandas(types_mapper=pandas.ArrowDtype)):
        assert createTree(frame, target="t") == {"x": {10: "a", 200: "b"}}


def test_a_lazy_frame_is_collected():
    frame = frameOf(pytest.importorskip("polars"), AB, "abt").lazy()
    assert classifyAll(createTree(frame, target="t"), None, frame) == list("ynyy")


def test_splitdataset_takes_pandas_own_missing_mark():
    gap = pytest.importorskip("pandas").NA
    assert splitDataSet([[gap, "a"], [1, "b"]], 0, 1) == [["b"]]
    assert splitDataSet([[gap, "a"], [1, "b"]], 0, gap) == [["a"]]


@cases(
    "call, message",
    [
        (lambda: grow(table("a,? / b,?")), "every row lacks a class"),
        (lambda: createTree([{"x": "a", "y": "NA"}], target="y"), "no row has a value for y"),
        (lambda: createTree([{"x": "a", "y": "p"}], target=["y"]), "the name of one column"),
        (lambda: createTree([{"x": "a"}], ["x"]), "expected a class"),
        (lambda: createTree(table("a,y"), [["x"]]), "a name for each feature"),
        (lambda: createTree(table("a,y"), ["x"], "x"), "featLabels: expected a list"),
        (lambda: grow(table("a,y / b,n"), prune="early"), "3 rows or more"),
        (lambda: calcInfoGain([], 0), "it is empty"),
        (lambda: chooseBestFeature([[[1], "y"], [[2], "n"]]), r"row 1, feature 0: .* got \[1\]"),
        (lambda: splitDataSet(table("a,y"), 2, "a"), "axis: expected a column from 0 to 1"),
        (lambda: classifyAll(LOAN_TREE, [], [[]]), "the tree tests '有自己的房子'"),
        (lambda: loadDataSet(ROOT / "data/loan.txt", separator="::"), "one character"),
        (lambda: loadDataSet(ROOT / "data/loan.txt", encoding="klingon"), "such as gbk"),
        (lambda: loadDataSet(ROOT / "data/loan.txt", names=["a"]), "expected 5 names, got 1"),
    ],
)
def test_a_wrong_argument_is_named(call, message):
    with pytest.raises(DTreeError, match=message):
        call()


def test_text_in_lists_is_read_by_a_measured_column_for_many_rows_as_for_one():
    tree = grow([[n + 0.5, "hi" if n >= 20 else "lo"] for n in range(40)])
    rows = [["35.6"], [" 2 "], ["20.1"]]
    assert classifyAll(tree, rows) == [classify(tree, row) for row in rows] == ["hi", "lo", "hi"]


def test_a_lone_dict_is_read_as_it_is_among_many():
    records = [
        {"x": str(n + 0.5), "rate": f"{50 + n % 2 * 30}%", "k": "ab"[n % 4 == 0], "y": label}
        for n, label in enumerate(["lo"] * 10 + ["hi"] * 30)
    ]
    tree = createTree(records, target="y", missing="-999")
    # As a number, -999 would be low. As a gap it goes mostly with the 30 high rows.
    assert classify(tree, {"x": -999}) == classify(tree, {"x": math.nan}) == "hi"
    tree = createTree(records, target="y")
    assert classify(tree, {"x": -999}) == classify(tree, {" x ": 2}) == "lo"
    with pytest.raises(DTreeError, match="expected 'x' in every row"):
        classify(tree, {"X_value": 2})
    with pytest.raises(DTreeError, match="could be 80% or 0.8%"):
        classify(createTree(records, ["rate"], target="k"), {"rate": 0.8})


def test_durations_are_refused_where_training_had_times_of_day():
    tree = createTree([{"t": "0:30", "y": "a"}, {"t": "2:00", "y": "b"}], target="y")
    assert classify(tree, {"t": time(2)}) == "b"
    with pytest.raises(DTreeError, match="expected times of day, got durations"):
        classify(tree, {"t": timedelta(hours=2)})


def test_each_row_with_an_unseen_value_is_counted_though_the_value_recurs():
    tree = grow(table("a,y / b,n"))
    with pytest.warns(UserWarning, match="3 of 4 rows met a value unseen"):
        classifyAll(tree, [["c"], ["a"], ["c"], ["c"]])


# ---- 9. Answers and scores ----


def test_scores_for_classes_follow_from_the_confusion_matrix():
    tree = grow(table("a,y / a,y / b,n"))
    scores = evaluate(tree, ["x"], table("a,y / a,n / a,n / b,n / b,m"))
    assert (scores["accuracy"], scores["baseline"]) == (2 / 5, 1 / 5)
    assert scores["confusion"]["n"] == {"y": 2, "n": 1}
    assert scores["precision"] == {"y": 1 / 3, "n": 1 / 2, "m": None}
    assert scores["recall"] == {"y": 1, "n": 1 / 3, "m": 0}


def test_scores_for_regression_follow_from_the_residuals():
    scores = evaluate(grow([["a", 1.5], ["b", 5.5]]), ["x"], [["a", 2.5], ["b", 8.5]])
    assert scores == approx({"rows": 2, "rmse": 5**0.5, "mae": 2, "r2": 4 / 9, "baseline": 13**0.5})
    assert evaluate(200.0, ["x"], [["a", 100], ["b", 300]])["rmse"] == 100


@cases("rows", ["a,y. / b,n.", "a,y / b,N", "a,1 / b,0"])
def test_classes_under_another_spelling_are_an_error_not_a_low_score(rows):
    with pytest.raises(DTreeError, match=r"not the tree's, \['y', 'n'\]"):
        evaluate(grow(table("a,y / b,n")), ["x"], table(rows))


@cases("algorithm", ALGORITHMS)
def test_leave_one_out_equals_brute_force(algorithm):
    rows, labels = data("lenses.txt")
    trees = [createTree(rows[:i] + rows[i + 1 :], labels, algorithm=algorithm) for i in range(24)]
    right = sum(classify(tree, labels, row) == row[-1] for tree, row in zip(trees, rows))
    scores = crossValidate(rows, labels, folds=24, algorithm=algorithm)
    assert (scores["accuracy"], scores["leaves"]) == approx(
        (right / 24, fmean(map(getNumLeafs, trees)))
    )


def test_folds_are_stratified_seeded_and_keep_the_whole_tables_kinds():
    rows = [[x, "ab"[x > 4]] for x in (0, 1, 2, 3, 6, 7, 8, 10)]  # Without 10, these are codes.
    assert crossValidate(rows, ["x"], folds=8)["accuracy"] == 1
    assert crossValidate(table("a,y / b,n") * 5 + [[1, "y"]], ["x"], categorical="x")["rows"] == 11
    assert {crossValidate(rows, ["x"], folds=4, seed=s)["baseline"] for s in range(20)} == {0.5}
    scores = [crossValidate(LI_HANG, ["x"], folds=3, seed=s)["rmse"] for s in (0, 0, 1, 2, 3)]
    assert scores[0] == scores[1]
    assert len(set(scores)) > 1


def test_auc_counts_a_tie_as_half():
    rows = counted(a=(3, 1), b=(1, 3))
    assert evaluate(grow(rows), ["x"], rows)["auc"] == 0.75
    assert evaluate({"x": {"a": "y", "b": "n"}}, ["x"], rows)["auc"] is None


@seeds
def test_auc_equals_brute_force(seed):
    tree, rows = (
        grow(randomTable(seed, classes=2), maxDepth=2),
        randomTable(99, classes=2, missing=0.1),
    )
    ps = [
        [round(classifyProba(tree, list("xyzu"), r)["k0"], 9) for r in rows if r[-1] == k]
        for k in ("k0", "k1")
    ]
    wins = fmean((a > b) + (a == b) / 2 for a, b in itertools.product(*ps))
    assert evaluate(tree, list("xyzu"), rows)["auc"] == approx(wins)


@cases("folds", [3, 11])
def test_a_lone_leaf_has_an_auc_of_a_half(folds):
    rows = counted(a=(7, 4))
    assert (
        evaluate("y", ["x"], rows)["auc"] == crossValidate(rows, ["x"], folds=folds)["auc"] == 0.5
    )


@cases("classWeight", ["balanced", {"hard": 4}])
def test_each_fold_works_out_its_own_weights_and_scores_count_rows(classWeight):
    (rows, labels), weights, right = data("lenses.txt"), [1 + n % 3 for n in range(24)], 0
    options = {"classWeight": classWeight, "maxDepth": 2}
    for i, row in enumerate(rows):
        tree = createTree(
            rows[:i] + rows[i + 1 :], labels, weights=weights[:i] + weights[i + 1 :], **options
        )
        right += classify(tree, labels, row) == row[-1]
    scores = crossValidate(rows, labels, folds=24, weights=weights, **options)
    assert (scores["accuracy"], scores["baseline"]) == approx((right / 24, 15 / 24))


@cases("seed", range(8))
@cases(
    "classes, options",
    [(3, {}), (2, {"classWeight": "balanced"}), (3, {"criterion": "gain"}), (0, {})],
)
def test_weighted_cart_and_its_importance_are_scikit_learns(seed, classes, options):
    peer, rng = pytest.importorskip("sklearn.tree"), random.Random(seed)
    xs, weights = (
        [[rng.random() for _ in "xyz"] for _ in range(300)],
        [rng.random() ** 2 for _ in range(300)],
    )
    ys = [x[0] + x[1] * x[2] + rng.random() for x in xs]
    ys = [f"k{int(y * 1.5) % classes}" for y in ys] if classes else ys
    theirs = {
        "class_weight": options.get("classWeight"),
        "criterion": "entropy" if "criterion" in options else "gini",
    }
    make = peer.DecisionTreeClassifier(**theirs) if classes else peer.DecisionTreeRegressor()
    model = make.set_params(min_samples_leaf=12, random_state=0).fit(xs, ys, weights)
    tree = grow(
        [[*x, y] for x, y in zip(xs, ys)], algorithm="CART", weights=weights, minLeaf=12, **options
    )
    assert classifyAll(tree, list("xyz"), xs) == approx(model.predict(xs).tolist())
    assert featureImportance(tree) == approx(dict(zip("xyz", model.feature_importances_)))


def test_importance_on_loan_follows_from_the_textbooks_gains():
    shares = featureImportance(createTree(*createDataSet()))
    assert list(shares.values()) == approx(
        [9 / 15 * 0.91830 / 0.97095, 0.41997 / 0.97095, 0, 0], abs=1e-4
    )


@cases("name", ["format-1.tree", "format-1.pickle"])
def test_importance_takes_the_stored_criterion_or_else_the_algorithms_own(name, tmp_path):
    table, options = data("watermelon-numeric.txt"), {"algorithm": "CART", "maxDepth": 2}
    byGini, byGain = createTree(*table, **options), createTree(*table, **options, criterion="gain")
    storeTree(byGain, tmp_path / "tree")
    assert featureImportance(grabTree(ROOT / ".ci/fixtures" / name)) == featureImportance(byGini)
    assert (
        featureImportance(grabTree(tmp_path / "tree"))
        == featureImportance(byGain)
        != featureImportance(byGini)
    )


def test_a_dict_with_no_counts_has_no_importance():
    with pytest.raises(DTreeError, match="no counts"):
        featureImportance(LOAN_TREE)


def test_a_regressions_scores_can_be_printed_on_a_chinese_console():
    text = str(evaluate(grow(LI_HANG), ["x"], LI_HANG))
    assert "R^2 1.000" in text.encode("gbk").decode("gbk")


# ---- 10. Storing ----


def test_the_books_pickle_load_opens_a_stored_tree(tmp_path):
    storeTree(createTree(*createDataSet()), tmp_path / "tree")
    tree = pickle.loads((tmp_path / "tree").read_bytes())
    assert tree == LOAN_TREE
    assert type(tree["有自己的房子"]) is dict


def test_a_file_in_format_1_still_opens_whole(write):
    # Written out by hand: releases must keep reading exactly this layout.
    low, high = ("<=", 2.4999999), (">", 2.4999999)
    total = ("a", 5.5, 2.0, {"a": 3.5, "b": 2.0})
    split = {
        "total": total,
        "branches": {low: ("a", 3.5, 0.0, {"a": 3.5}), high: ("b", 2.0, 0.0, {"b": 2.0})},
        "surrogates": [("y", {("in", ("p",)): 0, ("in", ("q",)): 1}, 0.9)],
        "shown": 2.5,
    }
    about = {
        "columns": ["y", "x"], "kinds": ["text", "numeric"], "target": "t", "classes": ["a", "b"],
        "regression": False, "summary": total, "layout": ["id", "y", "x", "t"],
        "reading": {"missing": ["?"], "decimal": None, "keepCase": False},
    }  # fmt: skip
    pickles = {"x": {low: "a", high: "b"}}, {"format": 1, "about": about, "splits": [split]}
    tree = grabTree(write(b"\x80\x02U\x05dtree0" + b"".join(pickle.dumps(p, 2) for p in pickles)))
    assert formatTree(tree) == "|-- x <= 2.5 -> a (3.5)\n`-- x > 2.5 -> b (2)"
    assert classifyProba(tree, ["y", "x"], ["q", None]) == {"a": 0, "b": 1}
    with pytest.raises(DTreeError, match="newer dtree"):
        grabTree(write(pickle.dumps("a") + pickle.dumps({"format": 5})))


@cases("name", [f"format-{n}.{kind}" for n in (1, 2, 3, 4) for kind in ("tree", "pickle")])
def test_a_tree_stored_or_pickled_by_an_earlier_release_opens_whole(name):
    tree, (rows, labels) = grabTree(ROOT / ".ci/fixtures" / name), data("watermelon-numeric.txt")
    fresh = createTree(rows, labels, algorithm="CART", maxDepth=2, surrogates=2)
    assert tree == fresh
    assert formatTree(tree) == formatTree(fresh)
    for row in rows:
        row[3] = None  # so that the surrogates are needed
        assert classifyProba(tree, labels, row) == classifyProba(fresh, labels, row)


@cases("protocol", range(6))
def test_the_books_files_and_bare_pickles_open(protocol, write):
    assert grabTree(write(pickle.dumps(LOAN_TREE, protocol))) == LOAN_TREE
    tree = createTree(*data("vote.csv"), algorithm="CART", maxDepth=2)
    twin = grabTree(write(pickle.dumps(tree, protocol).replace(b"dtree", b"trees")))
    assert formatTree(twin) == formatTree(tree)
    assert vars(top(twin)[1]) == vars(top(tree)[1])


def test_a_python_2_pickle_opens_with_its_chinese_and_windows_line_ends(write):
    text = b"(dp0\nS'\\xe6\\x88\\xbf'\np1\n(dp2\nI0\nS'no'\np3\nsI1\nS'yes'\np4\nss."
    for content in (text, text.replace(b"\n", b"\r\n")):
        assert grabTree(write(content)) == {"房": {0: "no", 1: "yes"}}


def test_a_pickle_that_names_a_function_is_refused_and_not_run(write, tmp_path):
    with pytest.raises(DTreeError, match="names 'os.mkdir'"):
        grabTree(write(f"cos\nmkdir\n(V{(tmp_path / 'made').as_posix()}\ntR."))
    assert not (tmp_path / "made").exists()


def test_a_file_cut_off_anywhere_is_refused(write, tmp_path):
    storeTree(grow(table("a,y / b,n")), tmp_path / "tree")
    whole = (tmp_path / "tree").read_bytes()
    for end in range(len(whole)):
        with pytest.raises(DTreeError):
            grabTree(write(whole[:end]))


def test_pickles_that_are_no_tree_or_an_endless_one_are_refused(write):
    loop, shared = {"x": {}}, "y"
    loop["x"][0] = loop
    for _ in range(40):
        shared = {"x": {0: shared, 1: shared}}
    for value in ([1, 2], None, {}, {"a": 1}, {"x": {0: ["y"]}}, loop, shared):
        with pytest.raises(DTreeError):
            grabTree(write(pickle.dumps(value)))


def test_a_failed_store_leaves_the_old_file_whole(write, monkeypatch, tmp_path):
    path = write("old")
    with pytest.raises(DTreeError, match="cannot be read back"):
        storeTree({"x": {0: date(2020, 1, 1)}}, path)
    monkeypatch.setattr(os, "fsync", lambda _: os.close(-1))
    with pytest.raises(DTreeError, match="cannot write"):
        storeTree(LOAN_TREE, path)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_storing_over_a_file_keeps_its_permissions(write):
    (path := write("old")).chmod(0o600)
    mode = path.stat().st_mode
    storeTree(LOAN_TREE, path)
    assert path.stat().st_mode == mode
    assert grabTree(path) == LOAN_TREE


def test_a_tree_at_the_depth_limit_prints_draws_stores_and_loads(run, write):
    write("".join(f"{x},{'ab'[x % 2]}\n" for x in range(2000)))
    assert "depth 200 (the depth limit was reached)" in run(
        "table.txt --algorithm id3 --save t --plot t.svg"
    )
    assert run("--load t --rules").count("if ") == 201
    assert formatTree(pickle.loads(pickle.dumps(grabTree("t")))) in run("--load t")


def test_a_damaged_tree_is_refused(write, tmp_path):
    storeTree(grow(randomTable(0, rows=12, missing=0.1), algorithm="CART"), tmp_path / "tree")
    whole = (tmp_path / "tree").read_bytes()
    for content in set(mutations(whole, 300)) - {whole}:
        with pytest.raises(DTreeError):
            grabTree(write(content))


def test_a_python_2_pickle_in_gbk_is_named_as_such(write):
    with pytest.raises(DTreeError, match="Python 2 pickle.*GBK"):
        grabTree(write(b"(dp0\nS'\\xb7\\xbf'\np1\n(dp2\nI0\nS'no'\np3\nss."))


def test_reading_a_small_file_takes_little_memory():
    tracemalloc.start()
    data("loan.txt")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**20


# ---- 11. Showing and explaining ----

NASTY = ['<=30 & "x"', "back\\slash\\", "two\nlines", "\x1b[31mred", "</text>&amp;"]


@cases(
    "low, high, shown",
    [
        (0.00001, 0.00003, "2e-05"),
        (0.36, 0.403, "0.3815"),
        (1 / 3, 2 / 3 + 0.1, "0.55"),
        (1.00000011, 1.00000015, "1.00000013"),
    ],
)
def test_a_printed_threshold_is_short_but_selects_the_same_rows(low, high, shown):
    assert formatTree(grow([[low, "a"], [high, "b"]])).startswith(f"|-- x <= {shown} ->")


def test_rules_merge_the_tests_on_a_feature():
    rules = formatRules(grow(table("10,a / 20,b / 30,c / 40,d"))).splitlines()
    assert rules[1:3] == ["if 15 < x <= 25 then b (1)", "if 25 < x <= 35 then c (1)"]
    assert (rules[0], rules[3]) == ("if x <= 15 then a (1)", "if x > 35 then d (1)")
    rules = formatRules(grow(table("p,a / p,a / q,b / r,c / s,c"), algorithm="CART")).splitlines()
    assert rules[1:] == ["if x = q then b (1)", "if x in {r, s} then c (2)"]


@cases(
    "name, algorithm",
    [("loan.txt", "ID3"), ("iris.csv", "C4.5"), ("cars.csv", "CART"), (None, "CART")],
)
def test_nothing_in_a_picture_overlaps_or_is_cut_off(name, algorithm):
    rows, labels = (
        data(name) if name else (randomTable(1, rows=300, values=25, classes=9), list("xyzu"))
    )
    rows = rows if name else [[*row[:-1], row[-1] * 9] for row in rows]  # for tall boxes
    tree = createTree(rows, labels, algorithm=algorithm)
    svg = ElementTree.fromstring(createPlot(tree, None)._repr_svg_())
    spans = []
    for e in svg.iterfind("{*}text"):
        x, y, size = int(e.get("x")), int(e.get("y")), 7.9 * width(e.text)
        x -= size / 2 if e.get("text-anchor") == "middle" else 0
        spans.append((x, y - 11, x + size, y + 3))
    rects = [
        [int(e.get(k)) for k in ("x", "y", "width", "height")] for e in svg.iterfind("{*}rect[@rx]")
    ]
    boxes = [(x, y, x + w, y + h) for x, y, w, h in rects]
    inside = lambda a, b: b[0] <= a[0] and b[1] <= a[1] and a[2] <= b[2] and a[3] <= b[3]  # noqa: E731
    free = [span for span in spans if not any(inside(span, box) for box in boxes)]
    leaves = getNumLeafs(tree)
    assert len(spans) - len(free) >= leaves + 3 * (len(boxes) - leaves)
    assert all(
        inside(a, (0, 0, int(svg.get("width")), int(svg.get("height")))) for a in boxes + free
    )
    for a, b in itertools.combinations(boxes + free, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


def test_each_class_has_a_colour_of_its_own():
    svg = createPlot(grow([[f"v{i}", f"k{i % 26}"] for i in range(52)]), None)
    fills = re.findall(r'rx="12" fill="(#\w{6})"', svg)
    assert len(set(fills)) == 26
    assert fills[:26] == fills[26:]


def test_users_text_stays_text_in_every_output(tmp_path):
    rows = [[text, text] for text in NASTY]
    tree, shown = grow(rows), [text.replace("\n", "\\n").replace("\x1b", "\\x1b") for text in NASTY]
    assert set(shown) <= {e.text for e in ElementTree.fromstring(createPlot(tree, None))}
    createPlot(tree, tmp_path / "tree.dot")
    dot = (tmp_path / "tree.dot").read_text()
    assert r'"<=30 &amp; \"x\""' in dot
    assert r'"back\\slash\\"' in dot
    assert "&amp;amp;" in dot
    assert len(formatTree(tree).splitlines()) == len(formatRules(tree).splitlines()) == 5
    assert "\x1b" not in dot + explainTree(rows, ["x"]) + explainRow(tree, ["x"], rows[3])


def test_a_value_with_a_comma_is_quoted_in_a_subset():
    tree = grow([["Paris, TX", "a"], ["Lyon", "a"], ["Rome", "b"]], algorithm="CART")
    assert 'x in {"Paris, TX", Lyon} ' in formatTree(tree)
    assert '"Paris, TX"' in formatRules(tree)


def test_spaces_inside_a_value_are_kept_in_svg():
    svg = ElementTree.fromstring(createPlot(grow([["a   b", "y"], ["c", "n"]]), None))
    [text] = [e for e in svg if e.text == "a   b"]
    assert text.get("{http://www.w3.org/XML/1998/namespace}space") == "preserve"


@cases("name", ["t.svg", "t.dot"])
def test_a_picture_counts_each_nodes_rows_and_deepens_with_purity(name, tmp_path):
    source = createPlot(grow(counted(a=(9,), b=(6, 2), c=(5, 4))), tmp_path / name)
    assert "26 rows" in source
    assert "y 20, n 6" in source
    assert len(repr(source)) < 80
    fills = re.findall(r'(?:rx="12" fill|rounded", fillcolor)="#(\w{6})"', source)
    pure, mixed, even = (sum(bytes.fromhex(fill)) for fill in fills)
    assert pure < mixed < even


def test_the_alphas_are_listed_with_their_leaves_and_errors():
    text = explainTree(LI_HANG, ["x"], prune="cost-complexity")
    alpha, leaves, error = re.findall(
        r"(?m)^ +([\d.]+) +(\d+) +([\d.]+)", text.split("from alpha")[1]
    )[-1]
    ys = [y for _, y in LI_HANG]
    assert (float(alpha), leaves) == (
        approx(pvariance(ys) - 0.3359, abs=1e-3),
        "1",
    )
    assert "cp" in text
    assert float(error) == approx(fmean((y - (sum(ys) - y) / 9) ** 2 for y in ys), rel=1e-5)


def test_a_png_name_gets_the_command_that_makes_one():
    with pytest.raises(DTreeError, match="dot -Tpng t.dot -o t.png"):
        createPlot(LOAN_TREE, "t.png")


@cases(
    "name, options, figures",
    [
        ("loan.txt", {}, "0.971 0.083 0.324 0.420 best 0.363 0.918 0.252 0.918 best 0.474 agree"),
        ("loan.txt", {"algorithm": "CART"}, "0.480 0.440 0.320 0.267 best 0.320"),
        ("loan.txt", {"algorithm": "CART", "criterion": "twoing"}, "0.213 0.107 best"),
        ("loan.txt", {"prune": "reduced-error"}, "5 15 held Root: 10"),
        ("weather.txt", {"algorithm": "CART"}, "0.459 0.357 best"),
        (
            "weather.txt",
            {"algorithm": "C4.5"},
            "0.940 0.247 1.577 0.156 best 0.029 1.557 0.019 average",
        ),
        ("iris.csv", {"algorithm": "CART"}, "2.45 best 0.8 tie"),
        ("lenses.txt", {"algorithm": "C4.5"}, "few Pruned astigmatic errors"),
        ("lenses.txt", {"maxDepth": 1, "alpha": 0.5}, "depth Pruned Root 0.875 1.29167"),
        ("cars.csv", {"minGain": 100}, "variance 35.189 2.26 minGain"),
        ("cars.csv", {"maxDepth": 1}, "squared 2.26 391.12 best"),  # rpart: 346.5665 + 44.5533
        ("loan.txt", {}, "H(D|A) 0.888 0.083 0.647 0.324 0.551 0.420 0.608 0.363"),
        (
            "loan.txt",
            {"algorithm": "CART"},
            "青年 0.440 中年 0.480 老年 0.440 0.320 0.267 best 一般 0.320 好 0.474 非常好 0.364",
        ),
        ("watermelon.txt", {"criterion": "gini"}, "0.427 0.422 0.424 0.277 best 0.345 0.494"),
    ],
)
def test_explanations_show_the_textbooks_figures_in_order(name, options, figures):
    pattern = ".*?".join(map(re.escape, figures.split()))
    assert re.search(pattern, explainTree(*data(name), **options), re.DOTALL)


def test_explanations_line_up_with_chinese_names():
    lines = explainTree(*data("loan.txt")).splitlines()[2:6]
    assert len({width(line[: line.index("0.")]) for line in lines}) == 1


def test_a_row_is_explained_in_words_when_a_value_is_unseen_or_missing():
    rows, labels = data("loan.txt")
    tree = createTree(rows, labels)
    unseen = explainRow(tree, labels, ["青年", "否", "租", "好"])
    assert "no training row had 租 here; used the majority, 9 of 15" in unseen
    assert "is missing; 40.0% of the row" in explainRow(tree, labels, ["青年", "否", None, "好"])
    tree = createTree(rows, labels, algorithm="CART", surrogates=1)
    assert "the surrogate 信贷情况 = 非常好" in explainRow(
        tree, labels, [None, "否", None, "非常好"]
    )
    assert "followed the larger branch" in explainRow(tree, labels, [None] * 4)


def test_the_loan_tables_explanation_is_li_hangs_example_line_for_line():
    assert explainTree(*data("loan.txt")).split("\n\n")[1:] == [
        "有自己的房子 = 否: 9 rows (否 6, 是 3); entropy 0.918\n"
        "  feature   split       H(D|A)   gain\n"
        "  年龄      3 branches   0.667  0.252\n"
        "  有工作    2 branches   0.000  0.918  <- best\n"
        "  信贷情况  3 branches   0.444  0.474",
        "有自己的房子 = 否 and 有工作 = 否: 6 rows (否 6); entropy 0.000\n"
        "  leaf 否: all rows agree",
        "有自己的房子 = 否 and 有工作 = 是: 3 rows (是 3); entropy 0.000\n"
        "  leaf 是: all rows agree",
        "有自己的房子 = 是: 6 rows (是 6); entropy 0.000\n  leaf 是: all rows agree",
    ]


@cases(
    "rows, options, words",
    [
        ("a,y / a,n / b,n", {}, "leaf y: no features are left"),
        ("a,y / a,n", {}, "one value here\n  leaf y: no feature offers a split"),
        ("a,y / b,n", {"maxDepth": 0}, "leaf y: the depth limit is reached"),
        ("a,y / b,n", {"minSplit": 3}, "leaf y: too few rows to split"),
        ("a,y / b,n", {"minGain": 2}, "leaf y: no split reaches minGain"),
        ("a,y / a,y / a,y / b,n", {"minLeaf": 2}, "branches too small"),
        ("a,y / b,y / ?,n", {}, "the rows that have it agree"),
        ("a,y / a,n / b,y / b,n", {"algorithm": "C4.5"}, "passed over: no gain"),
        ("a,y / a,y / a,y / b,n / ?,y", {}, "0.800   0.000  0.649"),  # known, H(D|A) and gain
        ("a,y / a,y / a,y / b,n / ?,y", {}, "x = b: 1.25 rows (n 1, y 0.25); entropy 0.722"),
    ],
)
def test_an_explanation_gives_the_reason_for_each_leaf_and_feature(rows, options, words):
    assert words in explainTree(table(rows), ["x"], **options)


@seeds
@cases("algorithm", ["ID3", "CART", "hybrid"])
def test_an_explanation_meets_the_rows_that_grew_each_leaf(seed, algorithm):
    rows, options = randomTable(seed, missing=0.1), {"algorithm": algorithm, "prune": "none"}
    nodes = explainTree(rows, list("xyzu"), **options).split("\n\n")
    leaves = [re.search(r"(?s): ([\d.]+) rows? .*leaf (\w+):", node) for node in nodes]
    shown = re.findall(r"-> (\w+) \(([\d.]+)", formatTree(grow(rows, **options)))
    assert [(found[2], found[1]) for found in leaves if found] == shown


def test_raising_a_branch_is_explained():
    rows = randomTable(0, "nccnc", rows=300, values=5)
    assert "Pruned to its largest branch: " in explainTree(rows, list("xyzuv"), algorithm="C4.5")


def test_a_dot_picture_has_the_trees_nodes_and_edges(tmp_path):
    source = createPlot(createTree(*data("loan.txt")), tmp_path / "t.dot").replace('" + "', "")
    names = dict(re.findall(r'(?m)^  (\d+) \[label="([^"\\]*)', source))
    edges = re.findall(r'(\d+) -> (\d+) \[label="(.*)"\]', source)
    assert [(names[a], test, names[b]) for a, b, test in edges] == [
        ("有自己的房子", "否", "有工作"),
        ("有自己的房子", "是", "是 (6)"),
        ("有工作", "否", "否 (6)"),
        ("有工作", "是", "是 (3)"),
    ]


def test_each_line_of_a_picture_ends_at_the_box_of_its_branch():
    svg = createPlot(createTree(*data("lenses.txt")), None)
    boxes = re.findall(r'<rect x="(\d+)" y="(\d+)" width="\d+" height="(\d+)"', svg)
    middles = [(int(x), int(y) + int(height) // 2) for x, y, height in boxes]
    twigs = [(int(x), int(y)) for y, x in re.findall(r'M\d+ (\d+)H(\d+)(?=[M"])', svg)]
    assert sorted(twigs) == sorted(middles)[1:]  # Only the root has none.


def test_a_higher_mean_is_drawn_deeper():
    svg = createPlot(grow([[10, 0.5], [20, 1.5], [30, 9.5]]), None)
    low, middle, high = (sum(bytes.fromhex(x)) for x in re.findall(r'rx="12" fill="#(\w+)', svg))
    assert low > middle > high


@cases("name", ["t.svg", "t.dot"])
def test_a_long_subset_is_cut_short_in_a_picture_but_not_in_text(name, tmp_path):
    tree = grow([[f"v{n}", "ab"[n >= 2020]] for n in range(2023)], algorithm="CART")
    source = createPlot(tree, tmp_path / name)
    assert "and 2,000 more" in source
    assert "v20," not in source
    assert "v2019}" in formatTree(tree)


def test_a_weighted_trees_figures_are_called_weights_even_after_storing(tmp_path):
    rows = counted(a=(6,), b=(2, 2))
    storeTree(grow(rows, classWeight="balanced"), tmp_path / "tree")
    tree = grabTree(tmp_path / "tree")
    assert ">weight 10<" in createPlot(tree, None)
    assert " rows" not in createPlot(tree, None)
    assert formatRules(tree).startswith("if x = a then y (weight 3.75)")
    assert explainRow(tree, None, ["a"]).endswith("y (weight 3.75)")
    assert explainRow(tree, None, ["c"]).endswith("weight 5 of 10")
    assert explainTree(rows, ["x"], classWeight="balanced").startswith("Root: weight 10 (")


@cases("algorithm, how", [("ID3", "shared among the branches"), ("CART", "surrogate")])
def test_rules_end_with_a_word_on_gaps_only_if_training_had_some(algorithm, how, tmp_path):
    storeTree(grow(table("a,y / b,n / ?,y"), algorithm=algorithm), tmp_path / "tree")
    assert how in formatRules(grabTree(tmp_path / "tree")).splitlines()[2]
    assert len(formatRules(grow(table("a,y / b,n"), algorithm=algorithm)).splitlines()) == 2


def test_classes_that_are_numbers_are_set_off_from_their_counts():
    rows = table("a,0 / a,0 / a,1 / b,1 / b,1")
    assert explainTree(rows, ["x"]).startswith("Root: 5 rows (1: 3, 0: 2)")
    assert explainRow(grow(rows), None, ["a"]).startswith("0 (0: 66.7%, 1: 33.3%)")


# ---- 12. Reading files ----

CLEAN = "sky,wind speed,play\nsun,1.5,no\nsun,12,no\nrain,2.25,yes\nrain,?,yes\n"
ROWS = [["sun", 1.5, "no"], ["sun", 12, "no"], ["rain", 2.25, "yes"], ["rain", None, "yes"]]
FORMS = {
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "bare cr": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "stray spaces": CLEAN.replace(",", " , "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "runs of spaces": CLEAN.replace("wind speed", '"wind speed"').replace(",", "   "),
    "spaces and decimal commas": CLEAN.replace("wind speed", '"wind speed"')
    .replace(",", " ")
    .replace(".", ","),
    "chinese commas": CLEAN.replace(",", "，"),
    "quotes": re.sub(r"[^,\n]+", r'"\g<0>" ', CLEAN),
    "blank rows": CLEAN.replace("\n", "\n \n,,\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators in some rows": CLEAN.replace("no\n", "no,\n"),
    "empty column": re.sub(r"(?m)^\w+,", r"\g<0>,", CLEAN),
    "title": "Weather, by day\n\n" + CLEAN,
    "title in a spreadsheet": "Weather,,\n,,\n" + CLEAN,
    "title of three words over tabs": "Our weather log\n" + CLEAN.replace(",", "\t"),
    "comments": "# Weather, by day\n#\n" + CLEAN,
    "other cases": CLEAN.replace("?,yes", "?,YES").replace("sun,12", "Sun,12"),
    "units": re.sub(r"\d,", lambda m: m[0][0] + " km/h,", CLEAN),
    "R's write.table": 'sky "wind speed" play\n'
    + "".join(
        f'"{n}" {line}\n' for n, line in enumerate(CLEAN.replace(",", " ").splitlines()[1:], 1)
    ),
    "markdown": re.sub(
        r"(?m)^.+$",
        r"| \g<0> |",
        CLEAN.replace("play\n", "play\n---,:-:,--:\n").replace(",", " | "),
    ),
    "other missing marks": CLEAN.replace("?", "nan"),
    "no-break space": CLEAN.replace(" ", "\xa0"),
    "empty cell": CLEAN.replace("?", ""),
    "footer": CLEAN + "Source: our station,,\nEnd of report,,\n",
    "totals with no class": CLEAN.replace("rain,2", "Subtotal,13.5,\nrain,2") + "Total,15.75,\n",
    "index from pandas": "".join(
        f"{n},{line}\n" for n, line in zip(["", *"0123"], CLEAN.splitlines())
    ),
}


@cases("form", FORMS)
def test_a_table_as_people_save_it_reads_like_the_clean_one(form, write):
    assert loadDataSet(write(FORMS[form])) == (ROWS, ["sky", "wind speed"])


@cases("encoding", ["gbk", "utf-16"])
def test_another_encoding_is_named_and_never_guessed(encoding, write):
    path = write((ROOT / "data/loan.txt").read_text("utf-8").encode(encoding))
    with pytest.raises(DTreeError, match=f"--encoding {encoding}"):
        loadDataSet(path)
    assert loadDataSet(path, encoding=encoding) == data("loan.txt")


@cases("name", sorted(path.name for path in ROOT.glob("data/*") if path.suffix != ".md"))
def test_every_table_reads_the_same_without_its_header(name, write):
    rows, labels = loadDataSet(write((ROOT / "data" / name).read_bytes().split(b"\n", 1)[1]))
    assert rows == data(name)[0]
    assert labels[0] == "col1"


@cases(
    "text, labels",
    [
        ("word,spam\nbuy,spam\nbuy,spam\nhi,ham", ["word"]),
        ("985,job\n1,yes\n0,no\n1,yes", ["985"]),
        (",0,1,2\n0,1.5,2.5,a\n1,3.5,4.5,b", ["0", "1"]),
        ("0,1,a\n1,0,b\n1,1,a", ["col1", "col2"]),
        ("a,A,y\n1,2,p\n3,4,q", ["a", "A"]),
        ("1,4.5\n2,4.75\n3,4.91", ["col1"]),
        ("1.5,rare\n2.5,b\n3.5,b", ["col1"]),
        ("2019,2020,2021,trend\n1200,1300,1450,up\n1900,1500,1100,down", ["2019", "2020", "2021"]),
        ("2024-01-01,trend\n12,up\n19,down", ["2024-01-01"]),
        ("# made by hand\n# in May\n1.5,a\n2.5,b\n3.5,a", ["col1"]),
        ("# two words\n1.5 p a\n2.5 q b\n3.5 p a", ["col1", "col2"]),
        ("# of rooms,y\n2,a\n3,b\n2,a", ["# of rooms"]),
        ("5more,y\n2,y\n3,n\n4,n\n5more,y", ["col1"]),
    ],
)
def test_the_first_row_is_a_header_only_if_it_is_unlike_the_rest(text, labels, write):
    assert loadDataSet(write(text))[1] == labels


def test_a_row_of_group_names_above_the_header_is_skipped(write):
    path = write("In,,Out,\na,b,c,y\np,1,r,k\np,2,r,k")
    assert loadDataSet(path) == ([["p", 1, "r", "k"], ["p", 2, "r", "k"]], ["a", "b", "c"])


@cases(
    "text, options, rows",
    [
        (CLEAN, {"target": "sky", "ignore": [2]}, [[c, a] for a, _, c in ROWS]),
        (CLEAN, {"missing": ["sun", "?"], "ignore": 2}, [[None, "no"]] * 2 + [["rain", "yes"]] * 2),
        ("x,y\n1,a", {"header": False, "categorical": 1}, [["x", "y"], ["1", "a"]]),
        ("x,y\nNA,a\nnone,b", {"missing": "?"}, [["NA", "a"], ["none", "b"]]),
        ('x,y\n"1,234",a\n5,b', {"decimal": "."}, [[1234, "a"], [5, "b"]]),
        ("x\ty\n1.200\ta\n950\tb", {"decimal": ","}, [[1200, "a"], [950, "b"]]),
        ("x,y\n-9.0,a\n5,b", {"missing": -9}, [[None, "a"], [5, "b"]]),
        ("a,,b,c\np,,q,r", {"target": 3, "header": True}, [["p", "r", "q"]]),
        ("x,y\n007,a\n12,b", {"numeric": "x"}, [[7, "a"], [12, "b"]]),
        ("x,y\nYes,a\nyes,b", {"keepCase": True}, [["Yes", "a"], ["yes", "b"]]),
        ("x,y\n4G,a\n5G,b", {"categorical": "x"}, [["4G", "a"], ["5G", "b"]]),
        ("x,y\n01/02/2024,a", {"dates": "mdy"}, [[date(2024, 1, 2), "a"]]),
        ("x,y\np,$4.5\nq,$5", {"regression": False}, [["p", "$4.5"], ["q", "$5"]]),
        ("x y\n1 p a\n2 q b", {"header": True}, [["p", "a"], ["q", "b"]]),
    ],
)
def test_options_overrule_the_readers_decisions(text, options, rows, write):
    assert loadDataSet(write(text), **options)[0] == rows


@cases("space", [" ", "\xa0", "\u202f"])
def test_a_space_may_group_thousands(space, write):
    text = lines("x;y / 1_007;a / 950;b / 12_345_678,5;a").replace("_", space)
    assert [row[0] for row in loadDataSet(write(text))[0]] == [1007, 950, 12345678.5]


@cases(
    "line, cell",
    [
        ("'Paris, TX',a", "Paris, TX"),
        ("'New York',a", "New York"),
        (r"'O\'Hare, \"IL\"',a", 'O\'Hare, "IL"'),
        ("O'Hare,a", "O'Hare"),
        ("'90s,a", "'90s"),
        ("\"x,'y',z\",a", "x,'y',z"),
    ],
)
def test_wekas_single_quotes_are_quotes_but_an_apostrophe_is_text(line, cell, write):
    path = write(lines(f"'home town',y / {line} / {line} / '80s,b"))
    assert loadDataSet(path) == ([[cell, "a"], [cell, "a"], ["'80s", "b"]], ["home town"])


@cases("odd", ["<0.5 pending", "<0.5 pending <0.1 >90 n.d. lost"])
@cases("style", ["{}.5", "{}7", "{}.5mg"])
def test_a_column_that_is_mostly_numbers_is_never_free_text(odd, style, write):
    cells = [*map(style.format, range(1, 41)), *odd.split()]
    with pytest.raises(DTreeError, match="line 42.*'<0.5'"):
        loadDataSet(write("a,x,y\n" + "".join(f"p,{cell},k\n" for cell in cells)))


def test_ticket_codes_are_identifiers_though_most_are_numbers(write):
    cells = [f"PC {n}" if n % 4 == 0 else n for n in range(17000, 17100)]
    assert loadDataSet(write("a,x,y\n" + "".join(f"p,{cell},k\n" for cell in cells)))[1] == ["a"]


@cases("name, style", [("who", "user{}"), ("order_id", "{}")])
def test_a_last_column_that_is_an_identifier_is_refused_unless_named(name, style, run, write):
    write(f"x,{name}\n" + "".join(f"{'pq'[n % 2]},{style.format(n + 99)}\n" for n in range(40)))
    assert "identifier; name the class by --target" in run("table.txt", fails=True)
    assert "40 rows" in run(f"table.txt --target {name}")


@cases(
    "trained, cells, isRefused",
    [
        ("20% 180%", "0.3 1.5", True),
        ("10.5% 87.5%", "0.3 1.5", True),
        ("0.1% 2%", "0.3 0.9", False),
        ("1% 99%", "5", False),
    ],
)
def test_bare_percentages_are_compared_with_the_trees_range(trained, cells, isRefused, write):
    tree = createTree([{"rate": r, "y": y} for r, y in zip(trained.split(), "ab")], target="y")
    rows = [{"rate": float(cell)} for cell in cells.split()]
    path = write("\n".join(["rate", *cells.split()]))
    for call in (lambda: classifyAll(tree, rows), lambda: loadDataSet(path, like=tree)[0]):
        with (
            pytest.raises(DTreeError, match="could be 30% or 0.3%") if isRefused else nullcontext()
        ):
            assert len(call()) == len(rows)


def test_names_replace_the_header(write):
    assert loadDataSet(write(CLEAN), names=list("abc")) == (ROWS, ["a", "b"])


def test_a_quoted_cell_keeps_its_quotes_and_commas(write):
    assert loadDataSet(write('x,y\n"5"" , a" ,k\n1,k'))[0][0] == ['5" , a', "k"]


@cases("cells", [[0.697, 1.774], [1.234, 2.345], [1.125, 2, 0.5]])
def test_points_between_tabs_are_decimal_unless_some_cells_lack_one(cells, write):
    rows, _ = loadDataSet(write("x\ty\n" + "".join(f"{cell}\tk\n" for cell in cells)))
    assert [row[0] for row in rows] == cells


@cases(
    "cell, value",
    [
        *(
            (cell, date(2024, 4, 30))
            for cell in [
                "2024-04-30",
                "2024/4/30",
                "2024.04.30",
                "2024年4月30日",
                "30/04/2024",
                "4/30/2024",
                "30.04.2024",
                "4/30/24",
                "30-Apr-24",
                "April 30, 2024",
            ]
        ),
        *((cell, date(2024, 4, 1)) for cell in ["2024-04", "04/2024", "Apr 2024"]),
        ("2024-04-30 7:05", datetime(2024, 4, 30, 7, 5)),
        ("4/30/2024 12:05:09 AM", datetime(2024, 4, 30, 0, 5, 9)),
        ("2024-04-30T07:05:09.25+0100", datetime(2024, 4, 30, 6, 5, 9, 250000, timezone.utc)),
    ],
)
def test_dates_are_read_as_people_write_them(cell, value, write):
    assert loadDataSet(write(f'x,y\n"{cell}",k\n'))[0] == [[value, "k"]]


@cases(
    "cells, classes",
    [("$7.25 $9", [7.25, 9]), ("4G 5G 4G 5G", ["4G", "5G"] * 2), ("01 02 01 02", ["01", "02"] * 2)],
)
def test_a_class_loses_its_spelling_only_to_make_a_regression(cells, classes, write):
    rows, _ = loadDataSet(write("x,y\n" + "".join(f"p,{cell}\n" for cell in cells.split())))
    assert [row[-1] for row in rows] == classes


def test_two_files_that_settle_on_different_cases_still_agree(write):
    tree = createTree(*loadDataSet(write("x,y\nblue,n\nblue,n\nblue,n\nRed,y\nred,y")))
    rows, labels = loadDataSet(write("x,y\nred,y\nRed,y\nblue,n\nblue,n"))
    assert (
        classifyAll(tree, labels, rows) == [classify(tree, labels, r) for r in rows] == list("yynn")
    )


def test_an_identifier_with_thousands_marks_is_whole_beside_decimal_commas(write):
    path = write(lines("id;a;y / 1.234;1,5;p / 2.345;2,5;q / 3.456;1,5;p"))
    assert loadDataSet(path)[1] == ["a"]


def test_numeric_keeps_a_row_number(write):
    path = write("".join(f"{n},p,k{n % 2}\n" for n in range(1, 7)))
    assert (loadDataSet(path)[1], loadDataSet(path, numeric=1)[1]) == (["col2"], ["col1", "col2"])


@cases(
    "name, cells, isKept",
    [
        *((name, range(4), False) for name in ["ID", "customer_id", "OrderId", "RID", "编号"]),
        *((name, range(40), True) for name in ["x", "humid", "PAID"]),
        *((name, range(1, 6), False) for name in ["Day", "x"]),
        ("Day", range(1, 5), True),
        ("id", [f"{n}A" for n in range(1001, 1006)], False),
        ("year", range(1990, 2020), True),
        ("NO", [12.5, 48.1, 20.2, 7], True),
        ("NO", ["1e-05", "2e-05", "7e-05"], True),
        ("id", ["1.5e3", "2.5e3", "3.5e3"], False),
        ("hour", [f"{n:02}" for n in range(24)], True),
        ("when", [date(2024, 1, 1) + timedelta(7 * n) for n in range(40)], True),
        ("group_id", [1, 1, 2, 2], True),
        ("name", [f"p{i % 30}" for i in range(40)], False),
        ("town", [f"p{i % 15}" for i in range(40)], True),
        ("colour", ["red", "green", "blue", "grey"], True),
    ],
)
def test_identifiers_are_left_out_unless_asked_for_or_alone(name, cells, isKept, write):
    path = write(f"{name},a,y\n" + "".join(f"{cell},p,k{i % 2}\n" for i, cell in enumerate(cells)))
    assert (name in loadDataSet(path)[1]) == isKept
    assert loadDataSet(path, categorical=name)[1] == [name, "a"]
    assert loadDataSet(path, ignore="a")[1] == [name]


@cases(
    "cells, values",
    [
        ("2 3 4 5more", ["2", "3", "4", "5more"]),
        ("007 120 007", ["007", "120", "007"]),
        ("1.0 2e1 −3 １２", [1, 20, -3, 12]),
        ("５．１ 2", [5.1, 2.0]),
        ("9007199254740993 1", [2**53 + 1, 1]),
        ("00 07 23", [0, 7, 23]),
        ('$7.25 "$1,071.28" -$3', [7.25, 1071.28, -3.0]),
        ('"$1,200" $950', [1200, 950]),
        ("27.9% 5%", [27.9, 5.0]),
        ("125k 60k", [125, 60]),
        ("25岁 30岁", [25, 30]),
        (
            "1st 2nd 3rd 4th 5th 6th 7th 8th 9th",
            ["1st", "2nd", "3rd", "4th", "5th", "6th", "7th", "8th", "9th"],
        ),
        (
            "1year 2years 3years 4years 10+years",
            ["1year", "2years", "3years", "4years", "10+years"],
        ),
        ("No no NO yes", ["No", "No", "No", "yes"]),
        ("9:30 14:15 0:00:36", [9.5, 14.25, 0.01]),
        ("1:30PM 12:00am", [13.5, 0.0]),
        ("16:9 4:3", ["16:9", "4:3"]),
        ("($35.00) $12.50 $(1.25)", [-35.0, 12.5, -1.25]),
        ("(35) 12", [-35, 12]),
        ("(1) (2)", ["(1)", "(2)"]),
        ("1_0 none", ["1_0", "none"]),
        ("caf\u00e9 cafe\u0301", ["café", "café"]),
    ],
)
def test_a_column_is_numbers_only_if_every_cell_is_one(cells, values, write):
    rows, _ = loadDataSet(write("x,y\n" + "".join(f"{cell},k\n" for cell in cells.split())))
    assert repr([row[0] for row in rows]) == repr(values)


@cases(
    "content, message",
    [
        (CLEAN.replace("12", "12kg"), r"table.txt, line 3, column 2 \(wind speed\): '12kg'"),
        (CLEAN.replace("12", '"1,234"'), "line 3, column 2.*'1,234'.*--decimal"),
        (CLEAN.replace("12", "inf"), "line 3.*'inf' is not a finite number"),
        (CLEAN.replace("12", "1e999"), "line 3.*not a finite number"),
        ("x,y\n1,a\n0,b\n#DIV/0!,b", "line 4.*'#DIV/0!'"),
        ("x,y\n10%,a\n20%,b\n30,b", "line 4.*'30' is not in %"),
        ("x,y\n$10,a\n$20,b\n€30,b", r"line 4.*'€30' is not in \$"),
        ("x\ty\n1.200\ta\n1.450\ta\n950\tb\n800\tb", "line 2.*'1.200'.*--decimal"),
        ("age,income\n25,300,no\n31,500,yes\n47,800,yes", "one name short.*--header"),
        ("country,2010,2015\nPeru,1000,1500\nChad,1037,1489", "--header or --no-header"),
        ("x,y\n13-Jan-55,a\n15-Feb-75,b", "line 2.*century"),
        ("x,y\n40kg,a\n52kg,a\n74kg,b\n75,b", "line 5.*'75' is not in kg"),
        ("x\ty\n1.200 €\ta\n1.450 €\tb", "line 2.*--decimal"),
        ("x,y\n01/02/2024,a\n03/04/2024,b", "line 2.*--dates dmy or mdy"),
        ("x,y\n13/02/2024,a\n14/02/2024,a\n02/15/2024,b", "line 4.*not a date like the rest"),
        ("x,y\n2024-01-01,a\n2024-01-02,a\nsoon,b", "line 4.*'soon'.*--missing"),
        ("10,20,trend\n" + "12,13,up\n19,15,down\n" * 2, "--header or --no-header"),
        ("% made by Weka\n\n@RELATION t\n@attribute x real", "ARFF"),
        (pickle.dumps(LOAN_TREE), "a stored tree, not a table"),
        *(
            (f"x,y\n{a},p\n{b},q", f"line 3.*'{b}'.*'{a}' on line 2; --keep-case")
            for a, b in [("Aa", "aa"), ("A", "a"), ("hid", "hId"), ("no", "no.")]
        ),
        ("x;y\n1,5;a\n2.5;b", "line 3.*'2.5'"),
        (CLEAN.replace("12,", ""), "line 3: expected 3 cells.*found 2"),
        (CLEAN.replace("12,", "1,2,"), "line 3: expected 3 cells.*found 4"),
        (CLEAN.replace("12,", '12,"'), "line 3: the quotes"),
        (CLEAN + "Total,15.75,4", "line 6.*a row of totals"),
        ("x,y\n1,a\n2,b\nNULL,b\nNULL,b", "line 4.*'NULL'.*--missing"),
        ("x,y\n" + "".join(f"{n}kg,a\n" for n in range(40, 80)) + "heavy,b", "line 42.*'heavy'"),
        ("x;y\n1.200;a\n950;b", "line 2.*'1.200'.*--decimal"),
        ("['a','p','y'],\n['a','p','y'],\n['b','q','n']", "Python list"),
        ("Table one\nx y\n" + "a p\nb q\n" * 5, "line 2.*second header"),
        ("1\n1,2,a\n3,4,a", "line 1: expected 3 cells"),
        ("p\np,2,a\nq,4,a", "line 1: expected 3 cells"),
        ("a,a,y\n1,2,p", "two columns are named 'a'"),
        ("", "empty"),
        ("a,b,y\n", "a header but no rows"),
        ("a\nb\nc\n", "one column"),
        (b"\x00\x01\x02", "binary"),
        (b"PK\x03\x04\xff", "save it as CSV"),
        pytest.param("x," * 600_000, "line 1: over the limit", id="long line"),
    ],
)
def test_an_ambiguous_or_broken_table_gets_a_message_that_names_the_cause(content, message, write):
    with pytest.raises(DTreeError, match=message):
        loadDataSet(write(content))


@cases("name", ["vote.csv", "iris.csv", "weather.txt"])
@cases("bom", ["", "\ufeff"])
def test_joined_files_give_the_rows_of_both(name, bom, write):
    (rows, labels), text = data(name), (ROOT / "data" / name).read_text("utf-8")
    assert loadDataSet(write((bom + text) * 2)) == (rows * 2, labels)


def test_a_first_row_that_recurs_is_kept_or_else_queried(write):
    assert len(loadDataSet(write("a,p,y\n" + "b,p,n\nc,q,y\n" * 5 + "a,p,y\n"))[0]) == 12
    with pytest.raises(DTreeError, match="could be names or a row"):
        loadDataSet(write("a,m\n" + "b,n\nc,y\n" * 5 + "a,m\n"))


def test_a_damaged_table_gives_our_error_or_a_tree(write):
    grown = 0
    for content in mutations(CLEAN.encode(), 1500):
        with suppress(DTreeError):
            grown += bool(formatTree(createTree(*loadDataSet(write(content)))))
    assert 0 < grown < 1500


@cases(
    "text, rows",
    [
        ("age,city / 21,A / 65, / 22,B", [[21, "A"], [65, None], [22, "B"]]),
        ("age,city / 21,A / 22,B / 65,", [[21, "A"], [22, "B"], [65, None]]),
        ("age,city / 21,A / 65,? / 22,B / Source,", [[21, "A"], [65, None], [22, "B"]]),
        ("age,city / 21, / 65,", [[21, None], [65, None]]),
        ("at,y / 09:00,a / 09:00,b / 11:30,", [[9, "a"], [9, "b"], [11.5, None]]),
        ("x,y / p,a / not so sure, / p,b", [["p", "a"], ["not so sure", None], ["p", "b"]]),
        ("x,y / 1.5,a / nan,b / 2.5,a / 3 rows,", [[1.5, "a"], [None, "b"], [2.5, "a"]]),
        ("f,x,y / p,1.5,a / p,2.5,b / Checked,Ann,", [["p", 1.5, "a"], ["p", 2.5, "b"]]),
        ("x,y / p,01 / q,02 / p,nan / q,02", [["p", "01"], ["q", "02"], ["p", None], ["q", "02"]]),
        ("id,x,y / 7,p,a / 9,p,b / 7,q,", [["p", "a"], ["p", "b"], ["q", None]]),
        (
            "town,y / Rome,a / Rome,b / New York,",
            [["Rome", "a"], ["Rome", "b"], ["New York", None]],
        ),
        ("town,y / Rome,a / Rome,b / Source: us,", [["Rome", "a"], ["Rome", "b"]]),
    ],
)
def test_a_row_with_no_class_is_kept_but_a_footer_is_not(text, rows, write):
    assert loadDataSet(write(lines(text)))[0] == rows


@cases(
    "text, rows",
    [
        ("y,on,kg / a,01/02/2024,45", [[45, date(2024, 2, 1), "a"]]),
        ("kg / 45 kg /  / 70 kg", [[45, None, None], [None, None, None], [70, None, None]]),
        ("45,01/02/2024", [[45, date(2024, 2, 1), None]]),
        ("kg,y / 45, / 70,b", [[45, None, None], [70, None, "b"]]),
    ],
)
def test_like_reads_a_file_as_the_trees_own_was_read(text, rows, write):
    tree = createTree(*loadDataSet(write(lines("kg,on,y / 40 kg,31/01/2024,a / 80 kg,1/2/2024,b"))))
    assert loadDataSet(write(lines(text)), like=tree) == (rows, ["kg", "on"])


@cases(
    "text, options, message",
    [
        ("rate / 90 kg", {}, "'90 kg' is not in %"),
        ("rate / 0.805 / 0.1", {}, r"line 2.*80.5% or 0.805%"),
        ("other / 5", {"header": True}, "no column 'rate'"),
        ("rate / 5%", {"ignore": 1}, "cannot be combined"),
    ],
)
def test_like_refuses_a_file_that_differs_from_the_trees(text, options, message, write):
    tree = createTree(*loadDataSet(write(lines("rate,y / 10.5%,a / 87.5%,b"))))
    with pytest.raises(DTreeError, match=message):
        loadDataSet(write(lines(text)), like=tree, **options)


@cases("cells, numbers", [("0.5 / 80", [0.5, 80]), ("0.5% / 0.8%", [0.5, 0.8]), ("0", [0])])
def test_percentages_that_are_not_in_doubt_are_read(cells, numbers, write):
    tree = createTree(*loadDataSet(write(lines("rate,y / 10.5%,a / 87.5%,b"))))
    rows, _ = loadDataSet(write(lines(f"rate / {cells}")), like=tree)
    assert [row[0] for row in rows] == numbers


@cases("text", ["f,n,c / p,3,y / q,0,y / q,2,n", "f,c,n / p,y,3 / q,y,0 / q,n,2"])
def test_counts_write_the_rows_out(text, write):
    rows, labels = loadDataSet(write(lines(text)), counts="n")
    assert (rows, labels) == ([["p", "y"]] * 3 + [["q", "n"]] * 2, ["f"])
    assert rows[0] is not rows[1]


@cases(
    "count, message",
    [("1.5", "line 3.*not a count"), ("-1", "line 3"), ("", "line 3"), ("1e12", "5,000,000")],
)
def test_a_count_that_is_no_number_of_rows_is_refused(count, message, write):
    with pytest.raises(DTreeError, match=message):
        loadDataSet(write(lines(f"f,n,c / p,3,y / q,{count},n")), counts="n")


@cases("heading", ["id", '""'])
def test_identifiers_are_judged_before_the_rows_are_written_out(heading, write):
    path = write(lines(f"{heading},x,y,n / 1,a,no,3 / 2,b,no,4 / 3,a,yes,2"))
    rows = [["a", "no"]] * 3 + [["b", "no"]] * 4 + [["a", "yes"]] * 2
    assert loadDataSet(path, counts="n") == (rows, ["x"])


def test_like_applies_the_trees_counts_only_to_a_file_with_classes(write):
    path = write(lines("f,n,c / p,3,y / q,2,n"))
    tree = createTree(*loadDataSet(path, counts="n"))
    assert loadDataSet(path, like=tree)[0] == [["p", "y"]] * 3 + [["q", "n"]] * 2
    assert loadDataSet(write(lines("f,n / p,3")), like=tree)[0] == [["p", None]]


def test_a_row_with_no_class_cannot_make_words_of_a_column_of_numbers(write):
    with pytest.raises(DTreeError, match="line 4.*'big'"):
        loadDataSet(write(lines("size,y / 2,a / 3,b / big, / 2,a")))


def test_a_first_row_cut_short_is_no_title(write):
    with pytest.raises(DTreeError, match="line 1: expected 4 cells"):
        loadDataSet(write(lines("fog,hot / sun,hot,p,n / sun,mild,p,y / rain,hot,q,n")))
    tree = createTree(table("sun,lo,y / cloud,lo,n"), ["sky", "wind"])
    with pytest.raises(DTreeError, match="line 1: expected 2 cells"):
        loadDataSet(write(lines("cloud / sun,lo / sun,hi")), like=tree)


def test_features_are_the_only_columns_read(write):
    path = write(lines("id,a,b,y / 7,p,1.5,k / 9,q,oops,m / 8,q,2.5,m / 6,p,3.5,k"))
    assert loadDataSet(path, features=["a", 1])[1] == ["id", "a"]
    for options in ({"features": "y"}, {"features": "a", "ignore": "a"}, {"features": "c"}):
        with pytest.raises(DTreeError):
            loadDataSet(path, **options)


@cases(
    "numbers, isKept",
    [("1 2 4 5 6 7", False), ("1 2 4 8 16", True), ("2 3 4 5 6", True), ("1 2 3 3 4 5", True)],
)
def test_a_row_number_may_have_rows_deleted(numbers, isKept, write):
    path = write("Day,f,c\n" + "".join(f"{n},p,y\n" for n in numbers.split()))
    assert ("Day" in loadDataSet(path)[1]) == isKept


@cases("copies", [2, 4])
@cases("again", ["sky,site,go", '"sky","site","go"', "SKY,SITE,GO", "sky,site,go "])
def test_short_files_joined_give_their_rows_however_the_header_recurs(again, copies, write):
    body = "sun,A,y / rain,A,n / sun,A,y"
    path = write(lines(f"sky,site,go / {body}" + f" / {again} / {body}" * (copies - 1)))
    assert loadDataSet(path) == (table(body) * copies, ["sky", "site"])


def test_a_row_that_spells_the_header_is_kept_if_its_values_are_usual(write):
    assert len(loadDataSet(write(lines("A,B / a,b / a,c / d,b")), header=True)[0]) == 3


@cases("title", ["my data", "my data,,", "Iris, in part, by us, today"])
@cases("options", [{}, {"header": False}])
def test_a_title_needs_no_header_below_it(title, options, write):
    path = write(lines(f"{title} / 5.1,3.5,a / 4.9,3.1,a / 6.3,2.5,b"))
    assert loadDataSet(path, **options)[0] == [[5.1, 3.5, "a"], [4.9, 3.1, "a"], [6.3, 2.5, "b"]]


# ---- 13. The command ----


def test_the_summary_says_what_was_read(run, write):
    write(
        "id,x,region,on,y\n1,$10,NA,31/1/2024,a\n2,?,EU,1/2/2024,A1\n3,$30,eu,2/2/2024,a\n4,$40,EU,,\n"
    )
    assert run("table.txt").split("\n\n")[0].splitlines() == [
        "3 rows, 3 features; class: y (a 2, A1 1)",
        "1 numeric: x",
        "1 categorical: region",
        "1 date: on",
        "2 missing cells",
        "left out 1 row with no class",
        "left out as identifiers: id (--numeric, --categorical)",
        "x: dropped the unit $ (--categorical keeps it)",
        "region: read eu as EU (--keep-case)",
        "on: read the dates in the order dmy (--dates)",
        "took ? as missing (--missing) in x",
        "took NA as missing (--missing) in region",
    ]


def test_from_100_rows_the_closing_lines_give_a_held_out_score_and_advice(run, write):
    rows = randomTable(0, rows=100)
    write(csvOf(rows)), write(csvOf(rows[:99]), "short.csv")
    scores, out = crossValidate(rows, list("xyzu"), folds=5), run("table.txt")
    assert f"(5 of 5 folds): accuracy {scores['accuracy']:.1%}" in out
    assert f"majority gives {scores['baseline']:.1%}" in out
    assert out.endswith("--algorithm hybrid\n")
    assert "try" not in run("table.txt --algorithm hybrid")
    assert "held-out" not in run("short.csv") + run("table.txt --dict")


def test_a_large_table_is_scored_on_fewer_folds(run, write):
    write(csvOf([[n % 7, n % 5, n % 3, n % 2, f"k{n % 2}"] for n in range(7000)]))
    assert "(1 of 5 folds): accuracy 100.0% (1400 of 1400)" in run("table.txt")
    write("".join("p," * 40 + "pq"[n % 2] + f",k{n % 2}\n" for n in range(1500)), "wide.txt")
    assert "(4 of 5 folds): accuracy 100.0% (1200 of 1200)" in run("wide.txt")
    assert "on 3 of the folds (2100 rows; --cv 10 uses all)" in run("table.txt --compare")


def test_importance_is_shown_as_bars_even_for_a_stored_tree(run):
    run("data/loan.txt --save t")
    assert re.search(
        r"有工作 +56.7%  #{23}\n有自己的房子  43.3%  #{17}\n", run("--load t --importance")
    )


def test_weights_come_from_a_column_or_by_class(run, write):
    write("x,w,y\np,1,a\np,1,a\np,3,b\n")
    assert run("table.txt --ignore w --dict") == "'a'\n"
    assert run("table.txt --weights w --dict") == "'b'\n"
    assert run("table.txt --ignore w --class-weight a=1,b=5 --dict") == "'b'\n"
    assert "1 of 3 training rows right" in run("table.txt --weights w")


@cases("depth, line", [(1, "q,n,0.25,0.75"), (0, "q,y,0.5,0.5")])
def test_probabilities_follow_the_prediction_even_for_a_lone_leaf(depth, line, run, write):
    write(csvOf(counted(p=(3, 1), q=(1, 3)))), write("x\nq\n", "new.csv")
    run(f"table.txt --max-depth {depth} --save t")
    assert run("--load t --predict new.csv --probabilities") == f"x,predicted,P(y),P(n)\n{line}\n"


def test_output_is_utf8_with_a_bom(run):
    assert run("data/loan.txt --predict data/loan.txt --output o.csv") == ""
    assert Path("o.csv").read_bytes() == run("data/loan.txt --predict data/loan.txt").encode(
        "utf-8-sig"
    )


@cases(
    "flags",
    [
        "--save o.svg",
        "--plot o.svg",
        "--predict data/loan.txt --output o.svg",
        "--predict data/loan.txt --probabilities --output o.svg",
    ],
)
def test_an_output_replaces_only_an_empty_file_or_its_own_kind(flags, run, write):
    path = write("\ufeffday,predicted,notes\n1,2,3\n", "o.svg")
    assert "would overwrite" in run(f"data/loan.txt {flags}", fails=True)
    assert "notes" in path.read_text("utf-8")
    write("", "o.svg")
    run(f"data/loan.txt {flags} --max-depth 0")
    first = path.read_bytes()
    run(f"data/loan.txt {flags}")
    assert first != path.read_bytes()


def test_predictions_line_up_with_the_file_and_echo_its_cells(run, write):
    (
        write("x,z,y\np,1.5,a\np,2.5,a\nq,1.5,b\n"),
        write("x, z\nQ1,01.50\n,\n\n q ,NA\n,\n\n", "new.csv"),
    )
    assert run("table.txt --predict new.csv") == "x, z,predicted\nQ1,01.50,a\n,,a\n,,a\n q ,NA,b\n"


@cases("text", ["sky now\nvery wet\nvery dry\n", "very wet\nvery dry\n"])
def test_a_one_column_file_may_hold_spaces(text, run, write):
    write("sky now,y\nvery wet,a\nvery dry,b\nvery wet,a\n"), write(text, "new.csv")
    assert run("table.txt --predict new.csv") == "sky now,predicted\nvery wet,a\nvery dry,b\n"


@cases(
    "cell, safe", [("＝1+1", "'＝1+1"), ("x;=2", "x;'=2"), ("x\t@a", "x\t'@a"), ("x;-2", "x;-2")]
)
def test_a_formula_is_defused_wherever_a_spreadsheet_might_find_it(cell, safe, run, write):
    write("x,y\na,p\nb,q\na,p\n"), write(f"x,note\na,{cell}\na,\n", "new.csv")
    assert f"\na,{safe},p\n" in run("table.txt --predict new.csv")


def test_two_layouts_that_both_fit_are_refused(run, write):
    write("id,area,rooms,rent\n1,50,2,500.5\n2,130,4,1500\n3,60,2,600\n4,120,3,1400\n5,70,3,700\n")
    write("130,4,0\n", "new.csv")
    assert "give just ['area', 'rooms']" in run("table.txt --classify 130,4,0", fails=True)
    assert "add a header" in run("table.txt --predict new.csv", fails=True)
    assert "\n1500\n" in run("table.txt --classify 130,4")
    assert "could be" in run("table.txt --classify 9,4,0", fails=True)
    write("7,130,4,\n", "new.csv")
    assert run("table.txt --predict new.csv") == "id,area,rooms,rent,predicted\n7,130,4,,1500.0\n"


def test_a_saved_tree_remembers_what_was_worked_out(run, write):
    write("x;z;on;y\n1,5;40 kg;31/01/2024;a\n2,5;50 kg;03/02/2024;b\n3,5;60 kg;04/02/2024;b\n")
    write("x\tz\ton\n1,250\t40\t01/02/2024\n", "new.csv")
    for ignored in ("z,on", "x,on", "x,z"):
        run(f"table.txt --ignore {ignored} --save t")
        assert run("--load t --predict new.csv").endswith(",a\n")
    assert "is not in kg" in run("table.txt --ignore x,on --classify '90 lb'", fails=True)


def test_a_column_learnt_as_text_stays_text(run, write):
    storeTree(
        grow([["2024-01-01", "5G", "a"], ["2024-01-08", "5G", "b"], ["2024-01-08", "4G", "c"]]), "t"
    )
    assert "\nc (c 100.0%)" in run("--load t --classify 2024-01-08,4G")


def test_a_tree_that_does_not_know_its_classs_name_takes_only_a_lone_spare_column(run, write):
    storeTree(grow(table("p,a / q,b")), "t")
    write(lines("x,y / p,a / q,b")), write(lines("x,y,z / p,a,b / q,b,a"), "two.txt")
    assert "accuracy 100.0%" in run("--load t --test table.txt")
    assert "took y as the class" in run.err
    assert "any of ['y', 'z']; name it by --target" in run("--load t --test two.txt", fails=True)
    assert "accuracy 0.0%" in run("--load t --test two.txt --target z")


def test_a_closed_standard_input_is_named(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    assert "standard input: it is closed" in run("-", fails=True)


def test_dashes_can_be_named_as_a_missing_mark(run, write):
    write("x,y\n1.5,a\n---,a\n3.5,b\n4.5,b\n")
    assert "took --- as missing" in run("table.txt --missing=---")


def test_version_is_the_modules(capsys):
    with pytest.raises(SystemExit):
        dtree.main(["--version"])
    assert capsys.readouterr().out == f"dtree {dtree.__version__}\n"


def test_flags_reach_the_same_options_as_python(run):
    flags = "--algorithm c4.5 --max-depth 2 --min-leaf 5 --target 5 --ignore petalwidth"
    rows, labels = loadDataSet("data/iris.csv", ignore=4)
    tree = createTree(rows, labels, algorithm="C4.5", maxDepth=2, minLeaf=5)
    assert ast.literal_eval(run(f"data/iris.csv {flags} --dict")) == tree
    assert "('<=', 0.5)" in run("data/fish.txt --numeric 1 --dict")


def test_trees_pass_between_the_command_line_and_a_script(run):
    run("data/lenses.txt --save a")
    assert grabTree("a") == createTree(*data("lenses.txt"))
    storeTree(createTree(*createDataSet()), "b")
    assert "yes (yes 100.0%)" in run("--load b --classify 0，1，0，0")
    storeTree(LOAN_TREE, "c")
    assert "\nno\n" in run("--load c --classify 0,0")
    assert "Iris-setosa (" in run("data/iris.csv --classify -1,?,1,1")


@cases(
    "text",
    ["y,doors\n?,2\n?,3\n", "Other,doors\nq,2\nq,3\n", "1,2\n2,3\n", "1,2,no\n2,3,no\n", "2\n3\n"],
)
def test_predictions_match_columns_by_name_or_training_order_and_keep_their_kind(text, run, write):
    write("id,doors,y\n1,2,no\n2,3,yes\n3,5more,no\n"), write(text, "new.csv")
    run("table.txt --save t")
    for source in ("table.txt", "--load t"):
        rows = list(csv.reader(io.StringIO(run(f"{source} --predict new.csv"))))
        assert [row[-1] for row in rows] == ["predicted", "no", "yes"]


def test_predictions_count_unseen_values_and_defuse_formulas(run, write):
    write("x,y\na,+\na,+\nb,-\nc,=1+1\n"), write("x,note\na,-5\nb,@cmd\nc,-A1\nd,+-\n", "new.csv")
    lines = run("table.txt --predict new.csv").splitlines()
    assert lines[1:] == ["a,-5,+", "b,'@cmd,-", "c,'-A1,'=1+1", "d,+-,+"]
    assert run.err == "1 of 4 rows met a value unseen at that node, such as x = d\n"


def test_predictions_keep_escape_codes_in_a_pipe_but_show_them_on_a_terminal(
    run, write, monkeypatch
):
    write("x,y\na,\x1b[31m\na,\x1b[31m\nb,n\n")
    assert "\x1b" in run("table.txt --predict table.txt")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "a,\\x1b[31m,\\x1b[31m" in run("table.txt --predict table.txt")


def test_a_saved_tree_reads_later_files_as_it_read_its_own(run, write):
    write('id,x,on,y\n1,"1,200",true,a\n2,950,true,b\n3,-,false,c\n4,950,false,c\n')
    run("table.txt --decimal . --missing - --save t")
    assert "accuracy 100.0%" in run("--load t --test table.txt")
    assert "--decimal: expected" in run("--load t --classify 9,950,true --decimal x", fails=True)
    assert "\na (a 100.0%)" in run("""--load t --classify '9,"1,300",TRUE'""")


def test_a_test_file_whose_classes_end_in_a_dot_is_predicted_but_not_scored(run, write):
    write("sunny,hot,high,false,no.\nrainy,mild,high,false,yes.\n")
    assert run("data/weather.txt --predict table.txt").endswith("yes.,yes\n")
    assert "'no.' may be a slip for 'no' in training" in run(
        "data/weather.txt --test table.txt", fails=True
    )


def test_scores_are_named_for_the_rows_they_come_from(run):
    shutil.copy("data/cars.csv", "copy.csv")
    assert re.search("training RMSE.*Test rows", run("data/cars.csv --test copy.csv"), re.DOTALL)
    assert "Training rows" in run("data/cars.csv --test data/cars.csv")
    assert "which pruned the tree" in run("data/cars.csv --validation copy.csv --test copy.csv")


def test_compare_gives_each_algorithm_its_own_cross_validation(run):
    out = run("data/lenses.txt --compare --cv 4 --seed 3")
    for algorithm in ALGORITHMS:
        scores = crossValidate(*data("lenses.txt"), folds=4, seed=3, algorithm=algorithm)
        assert re.search(rf"\n{algorithm} +{scores['accuracy']:.1%} +{scores['leaves']:.1f}", out)
    assert "5-fold" in run("data/fish.txt --compare")
    assert "pruned CART" in out
    assert "ID3" not in run("data/cars.csv --compare")


def test_a_lone_leaf_keeps_its_counts_and_columns_on_the_command_line(run):
    assert "-> 是 (15, 6 wrong)" in run("data/loan.txt --max-depth 0 --save t --plot t.svg")
    assert "accuracy 60.0%" in run("--load t --test data/loan.txt --classify 青年,是,否,好")


@cases(
    "words, message",
    [
        ("", "expected a table"),
        ("nowhere.csv", "cannot read nowhere.csv"),
        ("data", "cannot read data"),
        ("data/loan.txt --frobnicate", "unrecognized"),
        ("data/loan.txt --target 9", "no column '9'"),
        ("data/loan.txt --classify 青年", "expected 4 values"),
        ("data/iris.csv --classify 1,2,x,4", "petallength"),
        ("data/iris.csv --classify 0,6.1,3,5,2", "expected 4 values"),
        ("data/weather.txt --classify suNny,hot,high,true", "'suNny' may be a slip for 'sunny'"),
        ("data/loan.txt --cv 16", "at most 15"),
        ("data/loan.txt --cv 0", "--cv: expected a whole number from 2"),
        ("data/loan.txt --ignore 1,2,3,4", "no feature"),
        ("data/loan.txt --dict --rules", "cannot be combined"),
        ("--load t --max-depth 2", "cannot be combined"),
        ("--load data/loan.txt", "not a stored tree"),
        ("data/loan.txt --predict data/iris.csv", "no column"),
        ("data/weather-numeric.txt --test data/weather.txt", "line 2, column 3"),
        ("data/loan.txt --save data/../data/loan.txt", "overwrite"),
        ("data/loan.txt --save t.svg --plot t.svg", "overwrite"),
        ("data/loan.txt --save no/such/folder", "cannot write"),
        ("data/loan.txt --plot t.pdf", "dot -Tpdf"),
        ("data/loan.txt --probabilities", "needs --predict"),
        ("data/cars.csv --predict data/cars.csv --probabilities", "regression"),
        ("data/loan.txt --class-weight yes=2", "no class 'yes'"),
        ("data/loan.txt --class-weight 2", "expected balanced or"),
        ("data/cars.csv --weights 6", "is the class"),
        ("data/loan.txt --dates dym", "--dates: expected 'dmy', 'mdy' or 'ymd'"),
    ],
)
def test_a_mistake_is_one_line_on_standard_error(words, message, run):
    assert message in run(words, fails=True)
    assert Path("data/loan.txt").read_bytes() == (ROOT / "data/loan.txt").read_bytes()


def test_ctrl_c_ends_quietly(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(dtree, "growTree", interrupt)
    assert dtree.main([str(ROOT / "data/loan.txt")]) == 130


def test_progress_is_shown_on_a_terminal_only(run, monkeypatch):
    monkeypatch.setattr(dtree.time, "monotonic", itertools.count(step=2).__next__)
    assert run("data/loan.txt")
    assert run.err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert run("data/loan.txt")
    assert "\r5 nodes grown\r" in run.err
    assert "\n" not in run.err


def test_a_renamed_copy_gives_the_same_bytes_in_any_locale_and_under_any_hash_seed(tmp_path):
    shutil.copy(ROOT / "dtree.py", tmp_path / "trees.py")
    outputs = set()
    for seed, setting in enumerate(
        [{"PYTHONIOENCODING": "cp1252"}, {"LC_ALL": "C", "PYTHONUTF8": "0"}]
    ):
        done = subprocess.run(
            [sys.executable, "trees.py", "-", "--algorithm", "cart", "--cv", "--save", "t"],
            input=(ROOT / "data/loan.txt").read_bytes(), capture_output=True, check=True,
            cwd=tmp_path, env={**os.environ, "PYTHONHASHSEED": str(seed), **setting},
        )  # fmt: skip
        outputs.add((done.stdout.decode(), (tmp_path / "t").read_bytes()))
    assert len(outputs) == 1
    assert "类别" in outputs.pop()[0]


@cases("flags", [[], ["-u"]])
def test_output_that_a_full_disk_cuts_short_is_an_error(flags, tmp_path):
    resource = pytest.importorskip("resource")
    words = [sys.executable, *flags, "dtree.py", "data/iris.csv", "--predict", "data/iris.csv"]
    with open(tmp_path / "out.csv", "w") as out:
        done = subprocess.run(
            words, cwd=ROOT, stdout=out, stderr=subprocess.PIPE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        )  # fmt: skip
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].startswith(b"dtree: cannot write")


def test_no_output_is_replaced_unless_all_can_be_written(run):
    run("data/fish.txt --save a")
    before = Path("a").read_bytes()
    assert "cannot write" in run("data/loan.txt --save a --plot nodir/b.svg", fails=True)
    assert Path("a").read_bytes() == before
    assert sorted(os.listdir()) == ["a", "data"]


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    words = [sys.executable, "dtree.py", "data/loan.txt"]
    done = subprocess.run(words, cwd=ROOT, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.stderr == b""


@cases(
    "table, flags, method",
    [
        ({"rows": 500}, "", "hybrid"),
        ({"rows": 500, "kinds": "cc", "missing": 0.01}, "", "hybrid"),
        ({"rows": 500, "kinds": "cc", "classes": 0}, "", "hybrid"),
        ({"rows": 500}, "--max-depth 3 --confidence 0.1", "hybrid"),
        ({"rows": 499}, "", "ID3"),
        ({"rows": 499, "classes": 0}, "", "CART"),
        ({"rows": 500, "kinds": "cc"}, "", "ID3 as in the book"),
        ({"rows": 500}, "--categorical z,u", "ID3 as in the book"),
        ({"rows": 500}, "--algorithm id3", "ID3"),
        ({"rows": 500}, "--criterion gini", "ID3 by gini"),
        ({"rows": 500}, "--prune none", "ID3"),
        ({"rows": 500}, "--alpha 0.01", "ID3"),
        ({"rows": 500}, "--validation table.txt", "ID3"),
    ],
)
def test_the_command_picks_hybrid_for_a_large_table_unless_a_flag_decides(
    table, flags, method, run, write
):
    write(csvOf(randomTable(0, **table)).replace("None", "?"))
    closing = run(f"table.txt {flags}").split("\n\n")[-1]
    assert re.match(f"{method}(:| with)", closing)
    assert ("Chose hybrid to predict t" in closing) == (method == "hybrid")


@cases("classes, full", [(3, "id3"), (0, "cart")])
def test_the_commands_choice_names_the_flag_for_createtrees_own_tree(classes, full, run, write):
    rows = randomTable(0, rows=500, classes=classes)
    write(csvOf(rows))
    assert ast.literal_eval(run("table.txt --dict")) == grow(rows, algorithm="hybrid")
    assert f"--algorithm {full} grows the full tree" in run.err
    assert ast.literal_eval(run(f"table.txt --dict --algorithm {full}")) == grow(rows)


def test_a_terminal_gets_the_levels_that_fit_and_a_pipe_gets_all(run, write, monkeypatch):
    corners = itertools.product("pqr", repeat=4)
    write(csvOf([[*cells, f"k{sum(map(ord, cells)) % 3}"] for cells in corners]))
    assert run("table.txt").count("-- ") == 3 + 9 + 27 + 81
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out = run("table.txt")
    assert out.count("-- ") == 3 + 9 + 27
    assert out.count(" ... 3 leaves\n") == 27
    assert "To see all 120 lines" in out


@cases(
    "values, last", [(60, "`-- x = v59 -> k1 (2)"), (61, "`-- ... 2 more branches, with 2 leaves")]
)
def test_a_terminal_gets_at_most_60_branches_of_the_root(values, last, run, write, monkeypatch):
    write(csvOf([[f"v{n}", f"k{n % 2}"] for n in range(values)] * 2))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert run("table.txt").split("\n\n")[1].splitlines()[59] == last


def test_counts_give_the_tree_scores_and_folds_of_the_rows_written_out(run, write):
    write(lines("f,n,c / p,300,y / p,20,n / q,10,y / q,400,n"))
    write("f,c\n" + "p,y\n" * 300 + "p,n\n" * 20 + "q,y\n" * 10 + "q,n\n" * 400, "long.txt")
    short = run("table.txt --counts n --algorithm c4.5 --rules --cv --save t")
    long = run("long.txt --algorithm c4.5 --rules --cv")
    assert short.split("\n\n")[1:] == long.split("\n\n")[1:]
    assert grabTree("t") == {"f": {"p": "y", "q": "n"}}  # as J48 gives
    assert "(700 of 730)" in run("--load t --test table.txt")
    assert len(run("--load t --predict table.txt").splitlines()) == 5
    assert "--counts" in run("table.txt --weights n")


def test_features_leave_room_for_the_weights(run, write):
    write(lines("x,z,w,y / p,1,0.5,a / p,2,0.5,a / p,3,3.5,b"))
    assert run("table.txt --features x --weights w --dict") == "'b'\n"
    assert "--counts" not in run.err


@cases(
    "row, answer",
    [
        ("plan=a,sex=m", "no (no 100.0%)"),
        ("'sex = f'", "yes (yes 100.0%)"),
        ("plan=a", "yes (yes 75.0%, no 25.0%)"),
        ("m,<=30", "no (no 100.0%)"),
        ("m,x=1", "no (no 100.0%)"),
    ],
)
def test_classify_takes_values_by_name_or_in_order(row, answer, run, write):
    write(lines("sex,plan,y / f,a,yes / f,<=30,yes / f,x=1,yes / m,a,no"))
    assert f"\n{answer}\n" in run(f"table.txt --classify {row}")


@cases("row", ["sx=f", "sex=f,a", "sex=f,sex=m"])
def test_classify_refuses_a_name_that_is_wrong_absent_or_repeated(row, run, write):
    write(lines("sex,plan,y / f,a,yes / f,b,yes / m,a,no"))
    assert "--classify" in run(f"table.txt --classify {row}", fails=True)


def test_the_summary_names_the_flags_for_padded_codes_and_the_last_column(run, write):
    write(lines("x,y / 00020,a / 00035,b / 00400,a"))
    assert "such as 00020 as categories (--numeric)" in run("table.txt")
    assert "--numeric" not in run("table.txt --categorical x")
    assert "as the class (--target)" in run("data/iris.csv")
    assert "--target" not in run("data/iris.csv --target 5") + run("data/loan.txt")


@cases("flag", ["--missing=--", "--missing --"])
def test_two_dashes_can_be_the_missing_mark(flag, run, write):
    write(lines("x,y / 1.5,a / --,a / 3.5,b / 4.5,b"))
    assert "took -- as missing" in run(f"table.txt {flag}")


def test_output_replaces_its_own_file_when_a_name_holds_a_line_break(run, write):
    write('"x\nnow",y\n1.5,a\n2.5,"b\nc"\n3.5,a\n')
    for _ in range(2):
        run("table.txt --predict table.txt --probabilities --output o.csv")
    assert Path("o.csv").read_text("utf-8-sig").startswith('"x\nnow",y,predicted,')


# ---- The README ----

README = (ROOT / "README.md").read_text("utf-8")


def test_the_readmes_commands_print_what_it_shows_and_write_their_files(run):
    examples = re.findall(r"(?m)^\$ python dtree.py (.*)\n((?:(?!\$ |```).*\n)*)", README)
    assert len(examples) >= 3
    for words, shown in examples:
        out = run(words)
        assert doctest.OutputChecker().check_output(shown, out, doctest.ELLIPSIS), out
    assert "physician-fee-freeze" in "".join(ElementTree.parse("vote.svg").getroot().itertext())
    with open("answers.csv", encoding="utf-8-sig", newline="") as file:
        answers = list(csv.DictReader(file))
    assert len(answers) == 435
    assert fmean(row["predicted"] == row["Class"] for row in answers) > 0.95
    for row in answers:
        assert float(row["P(democrat)"]) + float(row["P(republican)"]) == approx(1, abs=1e-5)


def test_the_examples_in_help_run(run, capsys):
    with pytest.raises(SystemExit):
        dtree.main(["--help"])
    examples = re.findall(r"python dtree.py (.*)", capsys.readouterr().out)
    assert len(examples) >= 3
    assert all(run(words) for words in examples)


@cases("needsPandas", [False, True])
def test_the_readmes_python_runs(needsPandas, run):
    if needsPandas:
        pytest.importorskip("pandas")
    blocks = re.findall(r"```pycon\n(.*?)```", README, re.DOTALL)
    code = "\n".join(block for block in blocks if ("pandas" in block) == needsPandas)
    examples = doctest.DocTestParser().get_doctest(code, {}, "README", "", 0)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert result.attempted >= 5
    assert not result.failed


def test_the_readmes_commands_in_chinese_run(run, write):
    write((ROOT / "data/loan.txt").read_text("utf-8").encode("gbk"), "我的表.csv")
    examples = re.findall(r"(?m)^python dtree.py (.*?) +#", README)
    assert len(examples) == 3
    assert all("leaves" in run(words) or "leaf" in run(words) for words in examples)


def test_the_readmes_homework_edit_gives_the_ratio_tree(run, write):
    [edit] = re.findall(r"```diff\n(.*?)```", README, re.DOTALL)
    old, new = ("".join(re.findall(rf"(?m)^[{sign}](.*\n)", edit)) for sign in "-+")
    source = (ROOT / "dtree.py").read_text("utf-8")
    assert source.count(old) == 1
    words = [sys.executable, write(source.replace(old, new), "edited.py"), "data/watermelon.txt"]
    edited = subprocess.run(words, capture_output=True, check=True, encoding="utf-8").stdout
    assert "ID3 as in the book" in edited
    assert edited.split("\n\n")[1] == run("data/watermelon.txt --criterion ratio").split("\n\n")[1]
    assert "纹理 = 清晰\n|   |-- 触感" in edited
    assert "纹理 = 清晰\n|   |-- 根蒂" in run("data/watermelon.txt")


def test_the_readmes_links_lead_to_files():
    links = re.findall(r"\]\(([^)#]+)", README)
    assert len(links) >= 4
    assert all((ROOT / link).is_file() for link in links)


def test_the_readmes_picture_is_up_to_date():
    assert (ROOT / ".github/loan.svg").read_text("utf-8") == createPlot(
        createTree(*data("loan.txt")), None
    )
