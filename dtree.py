"""Decision trees in one file: ID3, C4.5 and CART, on the standard library alone.

It follows chapter 3 of *Machine Learning in Action*. A data set is a list of rows with the
class last, and None for a missing value. A tree is a nested dict, and a leaf is a bare class.

>>> dataSet, labels = createDataSet()
>>> dataSet[0], labels
([0, 0, 0, 0, 'no'], ['年龄', '有工作', '有自己的房子', '信贷情况'])
>>> tree = createTree(dataSet, labels)
>>> tree
{'有自己的房子': {0: {'有工作': {0: 'no', 1: 'yes'}}, 1: 'yes'}}
>>> classify(tree, labels, [2, 1, 0, 1])
'yes'

1. The chapter         createDataSet  calcShannonEnt  splitDataSet  chooseBestFeature  majorityCnt
                       createTree  growTree  classify  followTree  getNumLeafs  getTreeDepth
2. Growing the rest    thresholds, subsets, regression, weights and gaps
3. Cells and trees     what every other section uses
4. Reading columns     numbers, dates, words and identifiers, in files and frames alike
5. The walk            one row, or many, down a tree
6. Pruning             seven ways to cut a tree back
7. The options         one table for Python and the command
8. The checks          calcGini  calcInfoGain  calcGainRatio; arguments made plain
9. Answers and scores  classifyAll  classifyProba  evaluate  crossValidate  featureImportance
10. Storing            storeTree  grabTree
11. Showing            formatTree  printTree  formatRules  createPlot  explainTree  explainRow
12. Reading files      loadDataSet
13. The command        python dtree.py data/loan.txt, or python dtree.py --help

The textbooks' algorithms are in sections 1, 2 and 6. A student can skip the others.

Unlike the book:
- createTree leaves `labels` alone, so that classify can use them afterwards.
- Rows that nothing divides become a majority leaf; the book splits on the class column.
- A value with no branch gets the majority of its node, where the book crashes.
- Measurements are split at thresholds; createTree takes only one-digit whole numbers as codes.
- grabTree never runs code from the file.
"""

from __future__ import annotations

import argparse
import colorsys
import csv
import gc
import io
import operator
import os
import pickle
import random
import re
import sys
import textwrap
import time
import unicodedata
import warnings
from binascii import crc32
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime, timedelta, timezone
from datetime import time as TimeOfDay
from decimal import Context, Decimal
from enum import Enum
from functools import cached_property, lru_cache, partial
from html import escape
from itertools import accumulate, chain, combinations, compress, islice, repeat, takewhile
from math import ceil, fsum, inf, isfinite, log, log2, sqrt, ulp
from operator import add, gt, is_, itemgetter, le, mul, sub
from statistics import NormalDist, fmean
from struct import pack
from typing import Any, NamedTuple, NoReturn, Optional, TypeVar, Union

__version__ = "4.0.0"

Cell = Any  # a feature's value, or a class
Test = Any  # the key of a branch: a value, ('<=', t), ('>', t) or ('in', values)
Tests = Collection[Test]  # those of one split
Tree = Any  # {feature: {test: subtree}}, or a leaf
Row = Sequence[Cell]
Places = Sequence[int]  # such as some rows' numbers in a table, or their lines in a file
Values = Iterable[Cell]  # any cells, such as a column's
DataSet = Sequence[Row]  # rows as a caller gives them; arrays and data frames are taken too
Rows = list[list[Cell]]  # rows as plain lists
Labels = Sequence[Hashable]  # the names of the features
Names = Collection[Hashable]  # of any columns
Weights = dict[Cell, float]  # for each class: its rows, its votes or its probability
Lines = list[str]  # of text
Options = dict[str, Any]  # by their names in Python
Filename = Union[str, "os.PathLike[str]"]
Say = Callable[[str], None]  # passes a note on: as a warning, or to standard error

_MAX_DEPTH = 200  # Python's own pickle gives up near 250.
_TIE = 1e-12  # Scores this close differ only by rounding.


class DTreeError(ValueError):
    """Bad input. The message says where, what was expected and what came."""


# ======================================================================================
# 1. The chapter
# ======================================================================================
#
# This is the book's program. Edit it, or paste a listing over it, and the tree changes. Paste
# listing 3-4 as growTree(dataSet, labels), in its recursive call too, and 3-8 as followTree.
#
# It grows every ID3 tree by gain whose table has
# - no gaps, no weights and only categories: text, True and False, one-digit whole numbers, or
#   longer ones that are named as categorical;
# - at most 200,000 cells, and at most 2,000,000 for its rows times any one feature's values.
# The command then says "ID3 as in the book". Section 2 grows all other trees, and those with
# minSplit, minLeaf or minGain. No edit here affects them, so to try your own thresholds, say,
# call growTree(dataSet, labels) yourself: it takes any table.
#
# A function whose name starts with _ is a door to a later section, for data frames, gaps and
# measurements. The book's own tables pass by, so skip those lines on a first reading.


def createDataSet(name: str = "loan") -> tuple[Rows, list[str]]:
    """Return (dataSet, labels): Li Hang's 'loan' applicants, or the 'fish' of the book's table 3.1.

    The loan features are age (0 young, 1 middle, 2 old), has a job (0 or 1), owns a home
    (0 or 1) and credit (0 fair, 1 good, 2 very good).
    """
    if name == "fish":
        fish: Rows = [[1, 1, "yes"], [1, 1, "yes"], [1, 0, "no"], [0, 1, "no"], [0, 1, "no"]]
        return fish, ["no surfacing", "flippers"]
    if name != "loan":
        raise DTreeError(f"name: expected 'loan' or 'fish', got {name!r}")
    loan: Rows = [
        [0, 0, 0, 0, "no"],  [0, 0, 0, 1, "no"],  [0, 1, 0, 1, "yes"],
        [0, 1, 1, 0, "yes"], [0, 0, 0, 0, "no"],  [1, 0, 0, 0, "no"],
        [1, 0, 0, 1, "no"],  [1, 1, 1, 1, "yes"], [1, 0, 1, 2, "yes"],
        [1, 0, 1, 2, "yes"], [2, 0, 1, 2, "yes"], [2, 0, 1, 1, "yes"],
        [2, 1, 0, 1, "yes"], [2, 1, 0, 2, "yes"], [2, 0, 0, 0, "no"],
    ]  # fmt: skip
    return loan, ["年龄", "有工作", "有自己的房子", "信贷情况"]


def calcShannonEnt(dataSet: DataSet) -> float:
    """Listing 3-1. Return the classes' entropy (熵) in bits: H(D) = -sum of p * log2(p).

    >>> round(calcShannonEnt(createDataSet()[0]), 3)
    0.971
    """
    dataSet = _rowsWithAClass(dataSet)
    labelCounts: dict[Cell, int] = {}
    for featVec in dataSet:
        label = featVec[-1]
        labelCounts[label] = labelCounts.get(label, 0) + 1
    shannonEnt = 0.0
    for count in labelCounts.values():
        prob = count / len(dataSet)
        shannonEnt -= prob * log(prob, 2)
    return shannonEnt


def splitDataSet(dataSet: DataSet, axis: int, value: Cell) -> Rows:
    """Listing 3-2. Return the rows that hold `value` in column `axis`, without that column.

    >>> homeOwners = splitDataSet(createDataSet()[0], 2, 1)
    >>> len(homeOwners), homeOwners[0]
    (6, [0, 1, 0, 'yes'])
    """
    dataSet, value = _plainRowsAndValue(dataSet, axis, value)
    retDataSet = []
    for featVec in dataSet:
        if featVec[axis] == value:
            retDataSet.append(featVec[:axis] + featVec[axis + 1 :])
    return retDataSet


def groupByValue(dataSet: DataSet, axis: int) -> dict[Cell, list[Row]]:
    """Return each value's rows in one pass, where listing 3-3 calls splitDataSet for each."""
    subDataSets = defaultdict(list)
    for featVec in dataSet:
        subDataSets[featVec[axis]].append(featVec)
    return subDataSets


def chooseBestFeature(dataSet: DataSet) -> int | None:
    """Listing 3-3. Return the column of greatest gain, or None if there is nothing to divide.

    The information gain (信息增益) is g(D, A) = H(D) - H(D|A), where the conditional entropy
    (条件熵) is H(D|A) = sum of |Di| / |D| * H(Di). As in the book, whole numbers are categories
    here. A column with a fraction is scored at its best threshold.

    >>> chooseBestFeature(createDataSet()[0])
    2
    """
    if not _isMixOfClassesOnCategories(dataSet):
        return _chooseBeyondTheBook(dataSet)
    baseEntropy = calcShannonEnt(dataSet)
    bestFeature = None
    bestInfoGain = -inf  # Even a gain of 0 will do: XOR pays off a level down.
    for axis in range(len(dataSet[0]) - 1):
        subDataSets = groupByValue(dataSet, axis).values()
        if len(subDataSets) == 1:
            continue  # One value divides nothing.
        newEntropy = 0.0
        for subDataSet in subDataSets:
            prob = len(subDataSet) / len(dataSet)
            newEntropy += prob * calcShannonEnt(subDataSet)
        infoGain = baseEntropy - newEntropy
        if infoGain > bestInfoGain + _TIE:  # The earlier column wins a tie.
            bestInfoGain = infoGain
            bestFeature = axis
    return bestFeature


def chooseBestFeatureToSplit(dataSet: DataSet) -> int | None:
    """Listing 3-3, by the book's name. growTree calls it, so an edit under either name counts."""
    return chooseBestFeature(dataSet)


def majorityCnt(classList: Iterable[Cell]) -> Cell:
    """Return the majority (多数表决), as just before listing 3-4. The one seen first wins a tie.

    >>> majorityCnt(["no", "yes", "yes"])
    'yes'
    """
    classList = _knownClasses(classList)
    classCount: dict[Cell, int] = {}
    for vote in classList:
        classCount[vote] = classCount.get(vote, 0) + 1
    label, _ = max(classCount.items(), key=operator.itemgetter(1))
    return label


def createTree(
    dataSet: DataSet,
    labels: Labels | None = None,
    featLabels: list[Any] | None = None,
    **options: Any,
) -> Tree:
    """Return the tree that the rows teach, and append the features it uses to `featLabels`.

    This is the door to listing 3-4, which is growTree below. For a data frame, name the class
    by `target` and leave `labels` out to use every other column. The book needs no options.
    """
    table = _holdOut(_checkTable(dataSet, labels, options))
    if table.isForTheChapter:
        tree = growTree(table.rows, list(table.labels))
        tree = _withCounts(tree, table.root())
    else:
        tree = _growBeyondTheBook(table)
    tree = _prune(tree, table)
    return _handOver(tree, table, featLabels)


def growTree(dataSet: Rows, labels: list[Hashable]) -> Tree:
    """Listing 3-4, the book's createTree: stop, choose, split, recurse."""
    classList = [example[-1] for example in dataSet]
    if classList.count(classList[0]) == len(classList):
        return classList[0]
    if len(dataSet[0]) == 1:  # Only the class is left.
        return majorityCnt(classList)
    bestFeat = chooseBestFeatureToSplit(dataSet)
    if bestFeat is None or bestFeat == -1:  # The book says -1, and then splits on the class.
        return majorityCnt(classList)
    subLabels = labels[:bestFeat] + labels[bestFeat + 1 :]
    branches = {}
    for value in groupByValue(dataSet, bestFeat):
        subDataSet = splitDataSet(dataSet, bestFeat, value)
        branches[value] = growTree(subDataSet, subLabels)
    return {labels[bestFeat]: branches}


def classify(tree: Tree, labels: Any = None, testVec: Any = ...) -> Cell:
    """Return the tree's answer for a row that has one value for each name in `labels`.

    This is the door to listing 3-8, which is followTree below. Left out, the labels are the
    tree's own, as in classify(tree, row).

    >>> featLabels = []
    >>> tree = createTree(*createDataSet(), featLabels)
    >>> featLabels, classify(tree, featLabels, [0, 1])
    (['有自己的房子', '有工作'], 'yes')
    """
    labels, testVec = _checkQuery(tree, labels, testVec)
    try:
        return followTree(tree, labels, testVec) if isinstance(tree, dict) else tree
    except (KeyError, TypeError, ValueError):
        pass  # A value is missing, new or wrong.
    return _classifyBeyondTheBook(tree, labels, testVec)


def followTree(tree: Tree, labels: Labels, testVec: Row) -> Cell:
    """Listing 3-8, the book's classify: follow the row's values down to a leaf."""
    [(feature, branches)] = tree.items()
    key = testVec[labels.index(feature)]
    if key not in branches:
        key = _passedTest(branches, key)  # such as ('<=', 2.45)
    subtree = branches[key]
    if isinstance(subtree, dict):
        return followTree(subtree, labels, testVec)
    return subtree


def getNumLeafs(tree: Tree) -> int:
    """Listing 3-6. Return the number of leaves.

    >>> getNumLeafs(createTree(*createDataSet()))
    3
    """
    if _isLeaf(tree):
        return 1
    [branches] = tree.values()
    numLeafs = 0
    for subtree in branches.values():
        numLeafs += getNumLeafs(subtree)
    return numLeafs


def getTreeDepth(tree: Tree) -> int:
    """Listing 3-6. Return the number of tests on the longest path.

    >>> getTreeDepth(createTree(*createDataSet()))
    2
    """
    if _isLeaf(tree):
        return 0
    [branches] = tree.values()
    maxDepth = 0
    for subtree in branches.values():
        maxDepth = max(maxDepth, 1 + getTreeDepth(subtree))
    return maxDepth


# The chapter ends here. Its createPlot is in section 11, storeTree and grabTree in section 10.


# ======================================================================================
# 2. Growing the rest
# ======================================================================================
#
# This grower takes thresholds, subsets, gaps, weights and large tables. It works on counts of
# classes rather than on rows, and holds the tricks for speed. Rows keep all their columns.
#
# A _Table holds the rows, the facts about them, and the _Rules to grow by. At each _Node every
# feature offers a _Split, the best one divides the rows, and the tree keeps a _Summary of them.
# Read "The recursion" first. Each later heading is one of its steps, and can be read alone. Where
# the code is far from a textbook's, its docstring has the textbook's form, which you can run.
#
# The algorithms share all of it, and differ only in their _Rules:
#
#             score         categories get    a row that lacks the value
#     ID3     gain          a branch each     goes down every branch, in pieces
#     C4.5    gain ratio    a branch each     goes down every branch, in pieces
#     CART    Gini          two subsets       follows a surrogate
#     hybrid  worth         two subsets       follows a surrogate, or has a branch of its own

Counts = Sequence[float]  # how many of some rows are in each class, such as (6, 9)
Parts = Collection[Counts]  # the counts of each branch, such as [(6, 3), (0, 6)]
ByValue = dict[Cell, list[float]]  # the counts of each of a feature's values
Impurity = Callable[[Counts], float]

_CRUMB = 1e-6  # Weights this close are equal, as in Weka.


class _Rules(NamedTuple):
    """An algorithm's way of growing and pruning, once the options have overruled it."""

    criterion: str
    prune: str = "none"
    algorithm: str = ""
    isBinary: bool = False  # two subsets and surrogates, not a branch a value and pieces of rows
    isQuinlan: bool = False  # C4.5's shortlist, thresholds and collapsing
    isHybrid: bool = False  # Splits are judged by their worth, and a gap may be one.
    regression: bool = False
    maxDepth: int = _MAX_DEPTH
    minSplit: int = 2
    minLeaf: int = 0
    minGain: float = 0.0
    minError: float = 0.0  # the least error in a node that is worth a split
    minPiece: float = 1e-9  # the lightest piece that a missing value may cut off a row
    surrogates: int = 0
    confidence: float = 0.25
    alpha: float | None = None
    seed: int = 0


_ALGORITHMS = {
    "ID3": _Rules("gain"),
    "C4.5": _Rules("ratio", "error-based", isQuinlan=True, minLeaf=2),
    "CART": _Rules("gini", isBinary=True),
    "hybrid": _Rules("gain", "error-based", isBinary=True, isHybrid=True, confidence=0.02),
}
_REGRESSORS = {
    "CART": _Rules("variance", isBinary=True),
    "hybrid": _Rules("variance", "entropy", isBinary=True, isHybrid=True, minLeaf=5),
}


class _Column(NamedTuple):
    """What is known of one feature from the whole table."""

    kind: str  # 'numeric', 'date', or one of _kindOf's answers
    isMeasured: bool
    hasGaps: bool
    values: Any  # measurements in a sorted list, or {category: its place in the table}

    def inOrder(self, cells: Values) -> list[Cell]:
        """Return the categories among some cells, in their order in the table."""
        return sorted(set(cells) - {None}, key=self.values.__getitem__)


class _Table(NamedTuple):
    """The training rows, made plain, with all that is settled about them."""

    rules: _Rules
    labels: Labels
    columns: list[_Column]
    schema: _Schema
    classes: dict[Cell, int]  # each with its place in the table; none in regression
    rows: Rows  # those that have a class and some weight
    weightedRows: Rows  # the same, with any weights in the class cells
    options: Options  # as they were asked for, so that a fold can be settled afresh
    rare: Cell  # the class whose share hybrid's leaves show
    variance: float = 0.0  # of a measurement
    isWeighted: bool = False
    votes: Weights = {}  # the weights of classes that count only in the answers
    validation: Rows | None = None
    isForTheChapter: bool = False
    onNode: Callable[[], None] = lambda: None  # moves the command's progress line

    @property
    def rowCount(self) -> int:
        return len(self.rows)

    def root(self) -> _Node:
        return _Node(self.weightedRows[:], self)


@contextmanager
def _collectorPaused() -> Iterator[None]:
    """Rows form no cycles, yet Python's search for them takes a third of a large table's time."""
    wasOn = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if wasOn:
            gc.enable()


# ---- The recursion ----


@_collectorPaused()
def _growBeyondTheBook(table: _Table) -> Tree:
    return _grow(table.root())


def _grow(node: _Node) -> Tree:
    """Stop, choose, divide, recurse: the same four steps as growTree."""
    table = node.table
    table.onNode()
    split = None if _reasonToStop(node) else _choose(node)
    if split is None:
        return node.summary.answer

    axis = split.axis
    tests = _testsFor(node.columns[axis], split.cut, table.columns[axis], table.rules)
    branches = Branches(node.summary, _surrogatesFor(node, axis, tests))
    branches.isClear = _isClear(split, node)
    for test, child in node.children(axis, tests, branches):
        branches.summaries[test] = child.summary
        branches[test] = _grow(child)
    return {table.labels[axis]: branches}


def _reasonToStop(node: _Node) -> str:
    """Say why no split need be tried, or return ''. Such limits are pre-pruning (预剪枝)."""
    rules = node.rules
    summary = node.summary
    isMixed = summary.error > 0 if rules.regression else len(summary.counts) > 1
    if not isMixed:
        return "all rows agree"
    if not node.axes:
        return "no features are left"
    if summary.error < rules.minError * (1 - _CRUMB):
        if rules.regression:
            return "under a thousandth of the root's squared error is here"
        return "only a fraction of a row disagrees"
    size = summary.size + _CRUMB if rules.isQuinlan else node.rowCount
    if size < rules.minSplit or size < 2 * rules.minLeaf:
        return "too few rows to split"
    if node.depth >= rules.maxDepth:
        return "the depth limit is reached"
    # Pruning would undo any split here. But C4.5 collapses first, by the errors of all its leaves.
    if rules.alpha and not rules.isQuinlan and _costBeforeAlpha(summary, node.table) < rules.alpha:
        return "its whole cost is under the price of another leaf"
    return ""


def _costBeforeAlpha(summary: _Summary, table: _Table) -> float:
    """Return a leaf's cost before alpha is added, which is the most that a subtree could save."""
    if table.rules.prune == "cost-complexity":
        return summary.error / table.rowCount
    return _totalImpurity(summary, "gain") if summary.counts else inf


def _choose(node: _Node) -> _Split | None:
    """Return the best split, or None if none is worth making."""
    rules = node.rules
    splits = []
    for split in _offers(node):
        splits.append(split)
        if split.score >= node.highestScore - _TIE:
            break
    best = _winner(splits, node)
    if best is None or _reasonToDecline(best, node):
        return None
    if rules.isHybrid and node.rowCount >= _EVEN_FROM and _isNoise(best, node):
        # Only something like XOR can pay off below. The best of noise shaves off a few rows and
        # leaves the same node to search again, where an even split gets on with it.
        allowed = [split for split in splits if not _reasonToDecline(split, node)]
        return max(allowed, key=lambda split: min(map(sum, split.parts)))
    return best


def _offers(node: _Node) -> Iterator[_Split]:
    """Yield each feature's best split and, in hybrid, that of its missing rows from the rest."""
    node.lineUp()
    for axis in node.axes:
        column = node.table.columns[axis]
        search = _bestThreshold if column.isMeasured else _bestBranches
        split = search(node, axis)
        isIdle = split and split.gain < _CRUMB and not node.rules.isQuinlan
        if split and not (isIdle and node.agreesWhereKnown(axis)):
            yield split
        if node.rules.isHybrid and column.hasGaps:
            yield from _missingAgainstKnown(node, axis)


def _winner(splits: Splits, node: _Node) -> _Split | None:
    best = None
    for split in _quinlansShortlist(splits, node.table) if node.rules.isQuinlan else splits:
        if best is None or split.score > best.score + _TIE:  # The earlier column wins a tie.
            best = split
    return best


def _reasonToDecline(split: _Split, node: _Node) -> str:
    """Say why a split is not made even if it is the best, or return ''."""
    rules = node.rules
    byCriterion = split.gain if rules.isHybrid else split.score
    if max(byCriterion + _TIE, 0) * node.unit < rules.minGain:
        return "no split reaches minGain"
    if rules.isHybrid and _isNoise(split, node) and not _mayPayOffBelow(split, node):
        worth = split.score * node.rowCount
        return f"likely noise: worth {worth:.2f} bits, under log2(rows), {log2(node.rowCount):.2f}"
    return ""


# ---- Impurity ----
#
# An impurity says how mixed some rows' classes are, and is 0 if they all agree. A split's gain is
# the impurity before it, less the mean impurity of its parts. With entropy that is the information
# gain. CART takes the least Gini after the split, which is the same as the greatest gain in Gini.


def _entropy(counts: Counts) -> float:
    size = sum(counts)
    entropy = 0.0
    for count in counts:
        if count > 0.0:
            share = count / size
            entropy -= share * log2(share)
    return entropy


def _gini(counts: Counts) -> float:
    """Return the Gini index (基尼指数), 1 - sum of p * p: the chance that two rows differ."""
    size = squares = 0.0
    for count in counts:
        size += count
        squares += count * count
    return 1.0 - squares / (size * size) if size else 0.0


def _meanImpurity(parts: Parts, impurity: Impurity) -> float:
    """Return the impurity after a split: each part's, weighed by its size."""
    total = weighted = 0.0
    for part in parts:
        size = sum(part)
        total += size
        if size not in part:  # A part of one class has no impurity.
            weighted += size * impurity(part)
    return weighted / total


def _totalImpurity(summary: _Summary, criterion: str) -> float:
    """Return a node's rows times their entropy, Gini or variance."""
    if not summary.counts:
        return summary.error
    return summary.size * _CRITERIA[criterion].impurity(list(summary.counts.values()))


def _twoing(left: Counts, right: Counts) -> float:
    """Return pL * pR / 4 * (sum over the classes of |p(class | L) - p(class | R)|) ** 2."""
    nLeft = sum(left)
    nRight = sum(right)
    distance = sum(abs(a / nLeft - b / nRight) for a, b in zip(left, right))
    return nLeft * nRight * (distance / (nLeft + nRight)) ** 2 / 4


class _Criterion(NamedTuple):
    measure: str  # the name of its impurity
    impurity: Impurity
    algorithms: tuple[str, ...]  # those that may use it


_CRITERIA = {
    "gain": _Criterion("entropy", _entropy, ("ID3", "C4.5", "CART", "hybrid")),
    "ratio": _Criterion("entropy", _entropy, ("ID3", "C4.5")),
    "gini": _Criterion("Gini", _gini, ("ID3", "CART", "hybrid")),
    "twoing": _Criterion("Gini", _gini, ("CART", "hybrid")),
    "variance": _Criterion("variance", _gini, ("CART", "hybrid")),  # See _Node.scaleTargets.
}


# ---- Counting classes ----
#
# A count is a sum of weights (权重). A row weighs 1, unless the user says otherwise or it is a
# piece of a row that lacked a value higher up.


class Share(NamedTuple):
    """A class cell whose row does not weigh 1. Riding there, the weight survives every split."""

    label: Cell
    weight: float


def _unpack(cell: Cell) -> tuple[Cell, float]:
    return cell if type(cell) is Share else (cell, 1.0)


def _pilesBy(dataSet: DataSet, axis: int) -> dict[Cell, list[Any]]:
    piles = defaultdict(list)
    for row in dataSet:
        piles[row[axis]].append(row)
    return piles


def _addUp(parts: Iterable[Counts]) -> Counts:
    return list(map(sum, zip(*parts)))


def _less(counts: Counts, part: Counts) -> Counts:
    return list(map(sub, counts, part))


# ---- Counting a feature's values ----
#
# To score a split, all that matters of a row is its value, its class and its weight. Those three
# are called a move, since the search for a threshold moves rows from one side to the other.

Move = tuple[Cell, Any, float]  # (value, class number, weight), of one row or of several alike
Span = tuple[int, float, slice]  # (class number, weight, place in the columns) of a pile of rows


class _Node:
    """The rows at one node, their `summary`, and the columns still on offer there, `axes`.

    To search for a split, lineUp turns the rows into `columns`, beside each row's class number,
    in `ks`, and its weight. `whole` then has the counts of all the rows.
    """

    def __init__(self, dataSet: Rows, table: _Table, axes: Any = None, depth: int = 0) -> None:
        self.rows = dataSet
        self.rowCount = len(dataSet)
        self.table = table
        self.rules = table.rules
        self.axes = range(len(table.labels)) if axes is None else axes
        self.depth = depth
        self.summary = self.average() if table.rules.regression else self.vote()

    def vote(self) -> _Summary:
        self.piles = _pilesBy(self.rows, -1)  # the rows of each class and weight
        counts: Weights = {}
        for cell, rows in self.piles.items():
            label, weight = _unpack(cell)
            counts[label] = counts.get(label, 0.0) + weight * len(rows)
        self.classes = sorted(counts, key=self.table.classes.__getitem__)
        # A tie goes to the class seen first: at the node in ID3, and in the table in the others.
        if self.rules.algorithm != "ID3":
            counts = _among(counts, self.classes)
        return _vote(counts, self.table.isWeighted, self.table.rare)

    def average(self) -> _Summary:
        ys: Row = _classesOf(self.rows)
        weights: Any = [1.0] * self.rowCount
        if type(ys[0]) is Share:
            ys, weights = zip(*ys)
        first = ys[0]
        self.ks = [y - first for y in ys]  # A large offset would drown the differences.
        self.weights = weights
        size = fsum(weights)
        mean = fsum(map(mul, self.ks, weights)) / size
        error = fsum([weight * (y - mean) ** 2 for y, weight in zip(self.ks, weights)])
        return _Summary(first + mean, size, error, {}, self.table.isWeighted)

    def lineUp(self) -> None:
        self.spans: list[Span] = []
        self.unit = 1.0  # turns a score into the user's units
        rows = self.scaleTargets() if self.rules.regression else self.joinPiles()
        self.columns = list(zip(*rows))
        self.impurity = _CRITERIA[self.rules.criterion].impurity
        self.before = self.impurity(self.whole)
        self.highestScore = _highestScore(self)

    def joinPiles(self) -> Rows:
        """Return the rows pile by pile, with the largest last."""
        self.whole = [self.summary.counts[label] for label in self.classes]
        numbers = _places(self.classes)
        self.ks, self.weights = [], []
        ordered: Rows = []
        for rows in sorted(self.piles.values(), key=len):
            label, weight = _unpack(rows[0][-1])
            start = len(ordered)
            ordered += rows
            self.ks += [numbers[label]] * len(rows)
            self.weights += [weight] * len(rows)
            self.spans.append((numbers[label], weight, slice(start, len(ordered))))
        return ordered

    def scaleTargets(self) -> Rows:
        """Let a measurement pass for two classes, so that one search serves regression (回归树).

        The textbook's split leaves the least squared error (平方误差) around each side's mean:

        >>> def squaredError(ys):
        ...     return sum((y - sum(ys) / len(ys)) ** 2 for y in ys)
        >>> def errorAfter(dataSet, t):
        ...     low = [y for x, y in dataSet if x <= t]
        ...     high = [y for x, y in dataSet if x > t]
        ...     return squaredError(low) + squaredError(high)

        On Li Hang's exercise, it and ours both cut at 5.5:

        >>> ys = [4.5, 4.75, 4.91, 5.34, 5.8, 7.05, 7.9, 8.23, 8.7, 9]
        >>> dataSet = list(enumerate(ys, 1))
        >>> min([x + 0.5 for x in range(1, 10)], key=lambda t: errorAfter(dataSet, t))
        5.5
        >>> printTree(createTree(dataSet, ["x"], maxDepth=1))
        |-- x <= 5.5 -> 5.06 (5)
        `-- x > 5.5 -> 8.176 (5)

        Ours never goes back over a side's rows. It scales the targets to run from 0 to 1, and
        counts y as that much of a row of class 1, with the rest in class 0. A side's Gini is then
        2 * mean * (1 - mean), and any split's gain in Gini is twice its drop in variance.
        """
        low = min(self.ks)
        span = max(self.ks) - low
        self.ks = [(y - low) / span for y in self.ks]
        self.unit = span**2 / 2
        ones = fsum(map(mul, self.ks, self.weights))
        self.whole = [self.summary.size - ones, ones]
        return self.rows

    def children(
        self, axis: int, tests: list[Test], branches: Branches
    ) -> Iterator[tuple[Test, _Node]]:
        """Yield each test with the node below it. This one is then of no further use."""
        table, axes, depth = self.table, self.axes, self.depth
        subSets = _divide(self.rows, axis, tests, branches, table)
        self.rows.clear()  # A deep tree must not hold a copy of the table for every level.
        vars(self).clear()
        if not (table.rules.isBinary or table.columns[axis].isMeasured):
            axes = [other for other in axes if other != axis]  # A branch a value uses it up.
        for test, rows in subSets:
            if rows:
                yield test, _Node(rows, table, axes, depth + 1)

    def moves(self, axis: int) -> Iterator[Move]:
        return zip(self.columns[axis], self.ks, self.weights)

    def agreesWhereKnown(self, axis: int) -> bool:
        return len({k for value, k, _ in self.moves(axis) if value is not None}) < 2

    def count(self, moves: Iterable[Move]) -> ByValue:
        """Return the class counts of each value among some moves."""
        parts: ByValue = defaultdict(([0.0] * len(self.whole)).copy)
        if self.rules.regression:
            for value, y, weight in moves:
                part = parts[value]
                part[0] += weight - weight * y
                part[1] += weight * y
        else:
            for value, k, weight in moves:
                parts[value][k] += weight
        return parts

    def countValues(self, axis: int) -> tuple[ByValue, Counts]:
        """Return the class counts of each value of a feature, and of all the rows that have one."""
        isLarge = 0 < _PILE * len(self.spans) <= self.rowCount
        parts = _countInBulk(self, axis) if isLarge else self.count(self.moves(axis))
        if parts.pop(None, None):
            return parts, _addUp(parts.values())
        return parts, self.whole

    def rowsOf(self, axis: int, parts: ByValue) -> list[int]:
        """Return how many rows each of these values has, whatever they weigh."""
        if self.weights.count(1.0) == self.rowCount:
            return [round(sum(part)) for part in parts.values()]
        rows = Counter(self.columns[axis])
        return [rows[value] for value in parts]


# ---- Scoring a split ----
#
# A feature with many values gains much by chance, so C4.5 divides the gain by the entropy of the
# branches' sizes. That is the gain ratio (信息增益比, or 增益率). Where some rows lack the value,
# the gain is worked out on the others, and multiplied by their share of the node.


class _Split(NamedTuple):
    axis: int
    score: float  # what the chooser compares: the gain, the gain ratio, or hybrid's worth per row
    gain: float
    parts: Parts  # among the rows whose value is known
    cut: Any  # the highest value below a threshold, the values of one subset, or _MISSING
    charge: int = 0  # in bits, for hybrid: one for each category beyond two


Splits = list[_Split]  # what the features offer at one node


def _bestBranches(node: _Node, axis: int) -> _Split | None:
    """Return a branch for each of a feature's values or, for CART, its best two subsets."""
    rules = node.rules
    parts, known = node.countValues(axis)
    if len(parts) < 2:
        return None
    if rules.isBinary and len(parts) > 2:
        return _bestSubset(node, axis, parts, known)
    if rules.isQuinlan:  # C4.5 counts weight, and is content with two large branches.
        sizes = sorted(map(sum, parts.values()))
        if sizes[-2] < rules.minLeaf - _CRUMB:
            return None
    elif rules.minLeaf > 1 and min(node.rowsOf(axis, parts)) < rules.minLeaf:
        return None
    return _scoreSplit(node, axis, known, parts.values())


def _scoreSplit(
    node: _Node,
    axis: int,
    known: Counts,
    parts: Parts,
    cut: Any = None,
    cuts: int = 1,
    charge: int = 0,
) -> _Split:
    """Score the parts of the rows whose value is `known`. `cuts` thresholds were tried for it."""
    rules = node.rules
    isWhole = known is node.whole
    if rules.criterion == "twoing":
        gain = _twoing(*parts)
    else:
        before = node.before if isWhole else node.impurity(known)
        gain = before - _meanImpurity(parts, node.impurity)
    if not isWhole:
        gain *= sum(known) / sum(node.whole)  # Rows without the value gain nothing.
    if rules.isQuinlan:
        gain -= log2(cuts) / sum(node.whole)  # the bits it takes to name one of the cuts
    score = gain
    if rules.criterion == "ratio":
        score = gain / _splitInfo(node, parts)
    elif rules.isHybrid:
        score = _gainInBits(node, parts, gain) - (charge + _classCharge(node)) / node.rowCount
    return _Split(axis, score, gain, parts, cut, charge)


def _splitInfo(node: _Node, parts: Parts) -> float:
    """Return the entropy of the branch sizes. Rows without the value count as one more."""
    sizes = list(map(sum, parts))
    sizes.append(sum(node.whole) - sum(sizes))
    return _entropy(sizes) or inf


def _quinlansShortlist(splits: Splits, table: _Table) -> Splits:
    """Keep the splits of at least average gain, since the ratio alone favours lopsided ones."""
    least = _averageGain(splits, table) - 0.001  # Quinlan's margin
    return [split for split in splits if split.gain >= least and split.score > _CRUMB]


def _averageGain(splits: Splits, table: _Table) -> float:
    """Return the mean gain, ignoring thresholds that gain nothing and many-valued features."""
    many = 0.3 * table.rowCount - _CRUMB
    if all(not column.isMeasured and len(column.values) >= many for column in table.columns):
        many = inf  # C4.5 cannot distrust every feature.
    gains = []
    for split in splits:
        column = table.columns[split.axis]
        isCounted = split.gain >= _CRUMB if column.isMeasured else len(column.values) < many
        if isCounted:
            gains.append(split.gain)
    return fsum(gains) / len(gains) if gains else inf


# ---- Hybrid's worth ----
#
# Among enough candidates, some split always fits the rows by chance. So hybrid measures a split
# in bits, and charges it for the freedom that it had:
#
#     worth = rows * gain - 1 for each category beyond two - 2 for each class beyond two
#
# It takes a bit to say which side a category is on, and log2(rows) bits to name a threshold. A
# split that is worth less than that is noise.

_SMALL_NODE = 20  # A node with under 1 in 20 of the table's rows is never split on noise.
_EVEN_FROM = 500  # From this many rows, a node that offers only noise takes its most even split.


def _gainInBits(node: _Node, parts: Parts, gain: float) -> float:
    """Return a split's information gain, whatever the criterion that gave its `gain`."""
    if node.rules.criterion == "gain":
        return gain
    if node.rules.regression:  # A bell curve's entropy is half the logarithm of its variance.
        explained = gain * node.unit * node.summary.size / node.summary.error
        return -log2(max(1 - explained, _CRUMB)) / 2
    known = _addUp(parts)
    return (_entropy(known) - _meanImpurity(parts, _entropy)) * sum(known) / sum(node.whole)


def _classCharge(node: _Node) -> int:
    return 2 * (len(node.whole) - 2)


def _isNoise(split: _Split, node: _Node) -> bool:
    return split.score * node.rowCount < log2(node.rowCount) - _CRUMB


def _mayPayOffBelow(split: _Split, node: _Node) -> bool:
    """Tell whether noise is worth a try: XOR gains nothing until a level down.

    But noise among many categories fits the rows so well that pruning would keep it.
    """
    isLarge = _SMALL_NODE * node.rowCount >= node.table.rowCount
    return isLarge and split.charge <= log2(node.rowCount)


def _isClear(split: _Split, node: _Node) -> bool:
    """Tell a split that is so far beyond chance that error-based pruning must spare it."""
    isSpared = node.rules.isHybrid and node.rules.prune == "error-based"
    return isSpared and split.score * node.rowCount > 1.5 * log2(node.table.rowCount)


def _missingAgainstKnown(node: _Node, axis: int) -> Iterator[_Split]:
    """Yield the split of the rows that lack a value from those that have one, if both exist."""
    gaps = [move for move in node.moves(axis) if move[0] is None]
    if min(len(gaps), node.rowCount - len(gaps)) >= max(node.rules.minLeaf, 1):
        missing = node.count(gaps)[None]
        known = _less(node.whole, missing)
        if sum(known) > _TIE * sum(missing):  # or else it is lost in rounding
            yield _scoreSplit(node, axis, node.whole, (missing, known), _MISSING)


# ---- Thresholds ----

Cut = tuple[Any, Counts, int]  # (the last key moved, the counts on the left, how many were tried)
Keys = Collection[Cell]  # those after which minLeaf bars a cut
Course = tuple[list[Move], Counts, Keys]  # what to sweep: (sorted moves, their counts, barred keys)
_KEY = itemgetter(0)


def _bestThreshold(node: _Node, axis: int) -> _Split | None:
    """Return the threshold of greatest gain on a measurement (连续值). The lowest wins a tie.

    The textbook (二分法) tries the midpoint between each value and the next:

    >>> def bestThreshold(dataSet):
    ...     def entropyAfter(t):
    ...         low = [row for row in dataSet if row[0] <= t]
    ...         high = [row for row in dataSet if row[0] > t]
    ...         return len(low) * calcShannonEnt(low) + len(high) * calcShannonEnt(high)
    ...     values = sorted({row[0] for row in dataSet})
    ...     return min([(a + b) / 2 for a, b in zip(values, values[1:])], key=entropyAfter)

    On the density of Zhou Zhihua's watermelons, it and ours both give 0.3815:

    >>> good = [0.697, 0.774, 0.634, 0.608, 0.556, 0.403, 0.481, 0.437]
    >>> bad = [0.666, 0.243, 0.245, 0.343, 0.639, 0.657, 0.36, 0.593, 0.719]
    >>> melons = [[x, "是"] for x in good] + [[x, "否"] for x in bad]
    >>> round(bestThreshold(melons), 4)
    0.3815
    >>> createTree(melons, ["密度"], maxDepth=1)
    {'密度': {('<=', 0.3815): '否', ('>', 0.3815): '是'}}

    That reads every row for every midpoint. Ours sorts the rows once and moves them across one
    by one, so each cut's counts are those of the cut before, with one row more on the left.
    """
    least = 0 if node.rules.isQuinlan else node.rules.minLeaf  # C4.5's sweep goes by weight.
    moves, known, barred = _sortedMoves(node, axis, least)
    if not moves or moves[0][0] == moves[-1][0] or sum(known) <= 0:  # or lost in rounding
        return None
    cut, left, tried = _sweep(moves, known, barred, node.table)
    if not left:
        return None
    return _scoreSplit(node, axis, known, (left, _less(known, left)), cut, tried)


def _sortedMoves(node: _Node, axis: int, least: int) -> Course:
    """Return the rows that have a value, in its order, with their counts and the cuts to bar.

    A cut is barred if it would leave under `least` rows on a side.
    """
    shortcut = _fewerMoves(node, axis, least)
    if shortcut:
        return shortcut
    moves = list(node.moves(axis))
    known: Counts = node.whole
    if node.table.columns[axis].hasGaps and None in node.columns[axis]:
        known = _less(known, node.count([move for move in moves if move[0] is None])[None])
        moves = [move for move in moves if move[0] is not None]
    moves.sort(key=_KEY)
    if least < 2:
        return moves, known, ()
    lowest = list(map(_KEY, moves[:least]))
    tooLow = set(lowest).difference(lowest[-1:])
    return moves, known, tooLow.union(map(_KEY, moves[-least:]))


def _barred(keys: Values, rows: list[int], least: int) -> Keys:
    """Return the keys after which a cut leaves under `least` of their `rows` on a side."""
    most = sum(rows) - least
    return {key for key, taken in zip(keys, accumulate(rows)) if not least <= taken <= most}


def _sweep(moves: list[Move], known: Counts, barred: Keys, table: _Table) -> Cut:
    """Take the rows from the right side to the left, move by move, and return the best cut.

    Wherever the moves' key changes there is a cut to try. Most of the time on a numeric table
    goes here, so Gini and entropy are not worked out afresh. For a side with n rows of each class,

        size * entropy = size * log2(size) - sum of n * log2(n)
        size * Gini    = size - (sum of n * n) / size

    and a move changes only its own class's term in those sums. A cut's merit is the two sides'
    total, negated and without what all cuts share, so the greatest merit is the greatest gain.
    """
    rules = table.rules
    if len(known) == 2 and rules.criterion in ("gini", "variance"):
        return _sweepTwo(moves, known, barred)
    bySquares = rules.criterion == "gini"
    byLogs = rules.criterion in ("gain", "ratio")
    total = sum(known)
    low = tie = _TIE * total
    if rules.isQuinlan:  # C4.5 wants a tenth of an average class on each side, up to 25 rows.
        tenth = 0.1 * total / len(table.classes)
        low = max(rules.minLeaf, min(tenth, 25)) - _CRUMB
    high = total - low

    left = [0.0] * len(known)
    size = leftSquares = logSum = 0.0
    rightSquares = sum(map(mul, known, known)) if bySquares else 0.0
    terms = []
    if byLogs:
        terms = [n * log2(n) if n > 0 else 0.0 for n in known]
    last = moves[0][0]
    most, bestKey, bestLeft, cuts = -inf, None, [], 0
    for key, k, weight in moves:
        if key != last:
            if low < size and size < high:
                rest = total - size
                if bySquares:
                    merit = leftSquares / size + rightSquares / rest
                elif byLogs:
                    merit = logSum - size * log2(size) - rest * log2(rest)
                    cuts += 1
                else:
                    merit = total * _twoing(left, _less(known, left))
                if merit > most and last not in barred:
                    most, bestKey, bestLeft = merit + tie, last, left[:]
            last = key
        size += weight
        left[k] = moved = left[k] + weight
        stay = known[k] - moved
        if bySquares:
            leftSquares += weight * (moved + moved - weight)
            rightSquares -= weight * (stay + stay + weight)
        elif byLogs:
            term = moved * log2(moved)
            if stay > 0.0:
                term += stay * log2(stay)
            logSum += term - terms[k]
            terms[k] = term
    return bestKey, bestLeft, cuts


def _sweepTwo(moves: list[Move], known: Counts, barred: Keys) -> Cut:
    """Do _sweep's job for Gini with two classes, and so for regression, with only one sum.

    If the left side holds `excess` more of class 1 than its share, the gain is
    2 * excess ** 2 / (left size * right size).
    """
    total = known[0] + known[1]
    share = known[1] / total
    tie = _TIE * total
    size = excess = 0.0
    last = moves[0][0]
    most, bestKey, bestSize, bestExcess = -1.0, None, 0.0, 0.0
    for key, y, weight in moves:
        if excess * excess > most * size * (total - size) and key != last:
            isInside = tie < size < total - tie
            if isInside and last not in barred:
                most = excess * excess / (size * (total - size)) + _TIE / 2
                bestKey, bestSize, bestExcess = last, size, excess
        last = key
        size += weight
        excess += (y - share) * weight
    if not bestSize:
        return None, [], 1
    expected = share * bestSize
    return bestKey, [bestSize - expected - bestExcess, expected + bestExcess], 1


_DECIMALS = Context(prec=40)  # In binary, halfway from 0.198 to 0.211 is 0.20450000000000002.


def _midpoint(low: Cell, high: Cell) -> Cell:
    """Return a tidy t with low <= t < high: halfway, in whole days or seconds for times."""
    if isinstance(low, datetime):
        middle = (low + (high - low) / 2).replace(microsecond=0)
        if low.time() == high.time() == TimeOfDay.min:
            middle = datetime.combine(middle, TimeOfDay.min)
    else:  # The + makes 1 of True.
        both = _DECIMALS.add(Decimal(str(+low)), Decimal(str(+high)))
        middle = float(_DECIMALS.divide(both, 2))
    return middle if low <= middle < high else low


def _threshold(low: Cell, high: Cell, column: _Column, rules: _Rules) -> Cell:
    """Return the midpoint or, for C4.5, the greatest value in the table that is not above it."""
    threshold = _midpoint(low, high)
    isTime = column.kind == "date"
    if rules.isQuinlan:
        if not isTime:  # A value may equal the midpoint only on paper.
            threshold += 4 * ulp(max(abs(low), abs(high)))
        end = min(bisect_right(column.values, threshold), bisect_left(column.values, high))
        threshold = column.values[end - 1]
    return str(threshold).removesuffix(" 00:00:00") if isTime else threshold


# ---- CART's subsets ----

Subsets = Iterator[tuple[list[int], Counts]]  # (the numbers of some categories, their counts)


def _bestSubset(node: _Node, axis: int, parts: ByValue, known: Counts) -> _Split | None:
    """Return the best division of a feature's categories (离散值) into two subsets.

    The textbook tries every subset, and takes the one that leaves the least Gini:

    >>> from itertools import combinations
    >>> def bestSubset(dataSet):
    ...     def giniAfter(subset):
    ...         inside = [row for row in dataSet if row[0] in subset]
    ...         outside = [row for row in dataSet if row[0] not in subset]
    ...         return len(inside) * calcGini(inside) + len(outside) * calcGini(outside)
    ...     values = sorted({row[0] for row in dataSet})
    ...     subsets = [each for n in range(1, len(values)) for each in combinations(values, n)]
    ...     return min(subsets, key=giniAfter)

    On the credit of Li Hang's applicants, it and ours both part fair (0) from the rest:

    >>> credit = [row[3:] for row in createDataSet()[0]]
    >>> bestSubset(credit)
    (0,)
    >>> createTree(credit, ["信贷情况"], algorithm="CART", categorical="信贷情况", maxDepth=1)
    {'信贷情况': {('in', (0,)): 'no', ('in', (1, 2)): 'yes'}}

    Each category doubles that work. But with two classes, Breiman showed that the best subset is
    a prefix of the categories in order of their share of one class, so _prefixes sweeps them as
    it would a threshold. With more classes, _searchSubsets skips the subsets that cannot win.
    If there are too many even for that, _prefixes finds a good one, though perhaps not the best.
    """
    rules = node.rules
    parts = _among(parts, node.table.columns[axis].inOrder(parts))
    rows = node.rowsOf(axis, parts) if rules.minLeaf > 1 else []
    if rows and min(rows) >= rules.minLeaf:
        rows = []  # They matter only if minLeaf may bind.
    bundles = [[value] for value in parts]
    counts: list[Counts] = list(parts.values())
    alike = _bundleAlike(parts) if len(known) > 2 and len(parts) > 4 and not rows else bundles
    if 1 < len(alike) < len(parts):
        bundles = alike
        counts = [_addUp(map(parts.__getitem__, bundle)) for bundle in bundles]
    most = 5 if rules.isHybrid else 12  # CART is held to its reference, at up to 2,047 subsets.
    isOrdered = len(bundles) > most or (len(known) == 2 and not rows)
    search = _prefixes if isOrdered else _searchSubsets
    splits = []
    for subset, left in search(counts, known, rows, node.table):
        members = {value for number in subset for value in bundles[number]}
        sides = left, _less(known, left)
        splits.append(_scoreSplit(node, axis, known, sides, members, charge=len(parts) - 2))
    return _winner(splits, node)


def _bundleAlike(parts: ByValue) -> Rows:
    """Bundle the values that have the same mix of classes: the best subset never parts them."""
    bundles = defaultdict(list)
    for value, part in parts.items():
        size = sum(part)
        bundles[tuple([n / size for n in part])].append(value)
    return list(bundles.values())


class _Side(NamedTuple):
    """Some categories that stand together."""

    members: int  # a bit for each
    counts: Counts
    merit: float  # their term in the split's score; never more together than apart

    def numbers(self) -> list[int]:
        return [n for n in range(self.members.bit_length()) if self.members >> n & 1]


def _side(criterion: str, known: Counts, members: int, counts: Counts) -> _Side:
    size = sum(counts) or inf
    if criterion == "gain":
        merit = sum([n * log2(n / size) for n in counts if 0.0 < n < size])
    elif criterion == "twoing":
        share = sum(counts) / sum(known)
        merit = sum([abs(n - share * whole) for n, whole in zip(counts, known)]) ** 2 / size
    else:
        merit = sum(map(mul, counts, counts)) / size
    return _Side(members, counts, merit)


def _searchSubsets(parts: list[Counts], known: Counts, rows: list[int], table: _Table) -> Subsets:
    """Yield the best subset, by branch and bound.

    It first tries each category against the rest. Then it places them left or right one by one,
    best first, and gives up a start that would lose even with the merit that the others have alone.
    """
    rules = table.rules
    side = partial(_side, rules.criterion, known)
    tie = _TIE * sum(known)
    every = 2 ** len(parts) - 1
    stack = []  # (how many categories are yet to be placed, the left side, the right side)
    for number, part in enumerate(parts):
        bit = 1 << number
        stack.append((0, side(bit, part), side(every - bit, _less(known, part))))
    stack.sort(key=lambda start: start[1].merit + start[2].merit)
    *others, first = [single for _, single, _ in stack]
    hopes = list(accumulate([single.merit for single in others], initial=tie))
    if len(parts) > 3:
        stack.insert(0, (len(others), first, side(0, [0.0] * len(known))))

    def isEnough(side: _Side) -> bool:
        if rows and sum(_pick(rows, side.numbers())) < rules.minLeaf:
            return False
        return sum(side.counts) > tie

    most = -inf
    found = []
    while stack:
        todo, left, right = stack.pop()
        merit = left.merit + right.merit
        if merit + hopes[todo] < most:
            continue
        if todo:
            bit, part, _ = others[todo - 1]
            moreLeft = side(left.members | bit, [*map(add, left.counts, part)])
            moreRight = side(right.members | bit, [*map(add, right.counts, part)])
            stack.append((todo - 1, left, moreRight))
            stack.append((todo - 1, moreLeft, right))
        elif isEnough(left) and isEnough(right):
            most = max(most, merit)
            withFirstCategory = left if left.members & 1 else right
            found.append((withFirstCategory, merit))
    if found:
        best = min([subset for subset, merit in found if merit >= most - tie])
        yield best.numbers(), best.counts


def _prefixes(parts: list[Counts], known: Counts, rows: list[int], table: _Table) -> Subsets:
    """Yield the best prefix of each of a few orders of the categories."""
    for positions in _positions(parts, known):
        order = sorted(range(len(parts)), key=positions.__getitem__)
        moves = _movesOf({number: parts[number] for number in order})
        barred = _barred(order, _pick(rows, order), table.rules.minLeaf) if rows else ()
        last, left, _ = _sweep(moves, known, barred, table)
        if left:
            yield order[: order.index(last) + 1], left


def _positions(parts: list[Counts], known: Counts) -> Iterator[list[float]]:
    """Yield ways to line the categories up: first by their share of the largest class.

    With more than two classes, also along the direction in which their shares differ most: the
    principal component, by power iteration.
    """
    largest = known.index(max(known))
    sizes = list(map(sum, parts))
    yield [part[largest] / size for part, size in zip(parts, sizes)]
    if len(known) <= 2:
        return

    def spread(xs: Counts) -> float:
        return fsum(map(mul, sizes, map(mul, xs, xs)))

    total = sum(known)
    shares = [[a / n - b / total for a, b in zip(part, known)] for part, n in zip(parts, sizes)]
    byClass = list(zip(*shares))
    positions = list(max(byClass, key=spread))
    for _ in range(12):
        weighted = list(map(mul, positions, sizes))
        direction = [fsum(map(mul, weighted, xs)) / total for xs in byClass]
        positions = [fsum(map(mul, direction, share)) for share in shares]
    yield positions


# ---- Dividing the rows, and missing values ----
#
# Quinlan sends a row that lacks the value down every branch. If the known rows went 7, 5 and 3 of
# 15, its pieces weigh 7/15, 5/15 and 3/15, as in Zhou Zhihua's watermelon example.

SubSets = Iterable[tuple[Test, Rows]]


def _testsFor(cells: Values, cut: Any, column: _Column, rules: _Rules) -> list[Test]:
    """Return the keys of a feature's branches: its values, or the two sides of a cut."""
    if cut is _MISSING:
        return [_MISSING, _KNOWN]
    if column.isMeasured:
        above = min([cell for cell in cells if cell is not None and cell > cut])
        threshold = _threshold(cut, above, column, rules)
        return [("<=", threshold), (">", threshold)]
    values = column.inOrder(cells)
    if not rules.isBinary:
        return values
    cut = cut or values[:1]  # Two values need no search, and so have no cut.
    sides = defaultdict(list)  # The first value's side comes first.
    for value in values:
        sides[value in cut].append(value)
    return [("in", tuple(side)) for side in sides.values()]


def _partition(dataSet: Rows, axis: int, tests: Tests) -> tuple[dict[Test, Rows], Rows]:
    """Return the rows that pass each test, and those that pass none, in one pass."""
    subSets: dict[Test, Rows] = {test: [] for test in tests}
    others: Rows = []
    first = next(iter(subSets))
    if _signOf(first) == "<=":
        bound = _asTime(first[1]) if type(first[1]) is str else first[1]
        low, high = subSets.values()
        for row in dataSet:
            if row[axis] is None:
                others.append(row)
            elif row[axis] <= bound:
                low.append(row)
            else:
                high.append(row)
    else:
        rest = subSets.get(_KNOWN, others)
        byValue = {
            value: subSets[test] for test in subSets if test != _KNOWN for value in _members(test)
        }
        for row in dataSet:
            byValue.get(row[axis], rest).append(row)
    return subSets, others


def _divide(
    dataSet: Rows, axis: int, tests: list[Test], branches: Branches, table: _Table
) -> SubSets:
    """Return each test with its rows, and with a place for those that lack the value (缺失值).

    ID3 and C4.5 share such a row out. In CART it goes whole, where the first surrogate that can
    place it sends it, or else down the larger branch.
    """
    subSets, unknown = _partition(dataSet, axis, tests)
    if not unknown:
        return subSets.items()
    if not table.rules.isBinary:
        return _shareOut(unknown, subSets, table.rules.minPiece)
    for feature, routes, _ in _surrogates(branches):
        placed, unknown = _partition(unknown, table.labels.index(feature), routes)
        for route, rows in placed.items():
            subSets[tests[routes[route]]] += rows
    largest = max(subSets.values(), key=_weightOf)
    largest += unknown
    return subSets.items()


def _resend(tree: Tree, node: _Node) -> Iterator[tuple[Test, Tree, _Node]]:
    """Send a node's rows down a split that is already made: yield (test, subtree, child node).

    If subtree raising has brought a value that has no branch, '' stands for its leaf.
    """
    feature, branches = _top(tree)
    axis = node.table.labels.index(feature)
    column = node.table.columns[axis]
    tests = list(branches)
    if not (node.rules.isBinary or column.isMeasured):
        tests = column.inOrder([row[axis] for row in node.rows])
    for test, child in node.children(axis, tests, branches):
        yield test, branches.get(test, ""), child


def _weightOf(dataSet: DataSet) -> float:
    return fsum([row[-1].weight if type(row[-1]) is Share else 1.0 for row in dataSet])


def _shareOut(unknown: Rows, subSets: dict[Test, Rows], least: float) -> SubSets:
    """Send a piece of each row down each branch, in proportion to the branch's weight.

    Pieces multiply at every level, so one lighter than `least` is left to the larger branches.
    A branch's pieces are made only when its turn comes: thousands at once would fill the memory.
    """
    sizes = {test: _weightOf(rows) for test, rows in subSets.items()}
    largestFirst = sorted(sizes, key=sizes.__getitem__, reverse=True)
    total = fsum(sizes.values())
    batches = []
    for cell, rows in _pilesBy(unknown, -1).items():
        label, weight = _unpack(cell)
        taken = [size for size in sizes.values() if weight * size / total >= least]
        taken = taken or [sizes[largestFirst[0]]]
        batches.append((label, weight, rows, len(taken), fsum(taken)))

    ranks = _places(largestFirst)
    for test, size in sizes.items():
        subSet = subSets.pop(test)
        for label, weight, rows, ways, takenSize in batches:
            if ranks[test] < ways:
                piece = Share(label, weight * (size / takenSize))
                for copy in map(list.copy, rows):
                    copy[-1] = piece
                    subSet.append(copy)
        yield test, subSet


# ---- CART's surrogates ----
#
# A surrogate (代理分裂) is a split on another feature that sends most rows the same way as the real
# one. To find it, take each row's side as its class, and count the rows that agree.

Mimic = tuple[float, Any, tuple[int, int]]  # (the weight that agrees, the cut, each side's branch)


def _surrogatesFor(node: _Node, axis: int, tests: Tests) -> object:
    """Put off the search for surrogates: most splits are pruned before any row needs them."""
    if node.rules.surrogates and _MISSING not in tests:
        return partial(_findSurrogates, node.rows[:], axis, tests, node.table)
    return [] if node.rules.isBinary else None


def _findSurrogates(dataSet: Rows, best: int, tests: Tests, table: _Table) -> Surrogates:
    """Return CART's stand-ins for a split: the other features that best tell a row's side."""
    subSets, _ = _partition(dataSet, best, tests)
    sided = []  # the rows, with their side as their class
    for side, rows in enumerate(subSets.values()):
        for row in map(list.copy, rows):
            row[-1] = Share(side, row[-1].weight) if type(row[-1]) is Share else side
            sided.append(row)
    rules = table.rules._replace(regression=False)
    node = _Node(sided, table._replace(rules=rules, classes={0: 0, 1: 1}))
    node.lineUp()

    useful = []
    for axis, column in enumerate(table.columns):
        if axis != best:
            search = _mimicByThreshold if column.isMeasured else _mimicBySubset
            agreed, cut, ways = search(node, axis)
            if agreed > max(node.whole) + _CRUMB:  # It beats following the larger branch.
                useful.append((agreed, axis, cut, ways))
    useful.sort(key=_KEY, reverse=True)

    surrogates = []
    for agreed, axis, cut, ways in useful[: rules.surrogates]:
        column = table.columns[axis]
        if column.isMeasured:  # Rows with no side still decide the midpoint.
            routes = _testsFor([row[axis] for row in dataSet], cut, column, rules)
        else:
            routes = [("in", tuple(side)) for side in cut]
        surrogates.append((table.labels[axis], dict(zip(routes, ways)), agreed / node.summary.size))
    return surrogates


def _mimicBySubset(node: _Node, axis: int) -> Mimic:
    """Send each category the way that most of its rows went, or else most of all the rows."""
    parts, _ = node.countValues(axis)
    isLeftLarger = fsum([left - right for left, right in parts.values()]) > 0
    lefts, rights = [], []
    for value in node.table.columns[axis].inOrder(parts):
        left, right = parts[value]
        if left > right or (left == right and isLeftLarger):
            lefts.append(value)
        else:
            rights.append(value)
    return fsum(map(max, parts.values())), (lefts, rights), (0, 1)


def _mimicByThreshold(node: _Node, axis: int) -> Mimic:
    """Find the cut that agrees most, either way round, with at least 2 rows on each side."""
    moves, known, barred = _sortedMoves(node, axis, 2)
    total = sum(known)
    agreed = sum(known[1:])  # With the cut below every value, all the rows go right.
    most = max(node.whole) + _CRUMB
    bestCut, bestAgreed, ways, last = None, 0.0, (0, 1), None
    for value, side, weight in moves:
        isBetter = agreed > most or total - agreed > most
        if isBetter and last not in (value, None) and last not in barred:
            ways = (0, 1) if agreed > most else (1, 0)
            bestCut = last
            bestAgreed = max(agreed, total - agreed)
            most = bestAgreed + _CRUMB
        agreed += -weight if side else weight
        last = value
    return bestAgreed, bestCut, ways


# ---- Shortcuts ----
#
# These change no tree, so a reader can pass by. Rows of one class and weight stand together in a
# node's columns, and the node's `spans` say where, with the largest last.

_PILE = 40  # From about this many such rows, handling them together is worth its start-up.


def _highestScore(node: _Node) -> float:
    """Return a score that no feature can beat, so that the search may stop there."""
    rules = node.rules
    if rules.isQuinlan or rules.isHybrid:
        return inf  # C4.5 averages all the gains, and in hybrid a later split may cost less.
    if rules.regression and 2 < node.rowCount < 9 and None not in chain(*node.columns):
        # No feature beats the target itself, and among so few rows one soon equals it.
        _, left, _ = _sweepTwo(sorted(zip(node.ks, node.ks, node.weights)), node.whole, ())
        if left:
            return node.before - _meanImpurity([left, _less(node.whole, left)], _gini)
    return 1.0 if rules.criterion == "ratio" else node.before


def _countInBulk(node: _Node, axis: int) -> ByValue:
    """Return node.count(node.moves(axis)), with the counting done in C."""
    column = node.table.columns[axis]
    parts = node.count([])
    for k, weight, span in node.spans:
        cells = node.columns[axis][span]
        if len(column.values) == 2 and not column.hasGaps:  # Counting one counts the other.
            first, second = column.values
            rows = cells.count(first)
            tally = {first: rows, second: len(cells) - rows}
        else:
            tally = Counter(cells)
        for value, rows in tally.items():
            if rows:
                parts[value][k] += weight * rows
    return parts


def _fewerMoves(node: _Node, axis: int, least: int) -> Course | None:
    """Do _sortedMoves' job with several rows in a move, or return None if that saves little."""
    column = node.table.columns[axis]
    if 4 * len(column.values) < node.rowCount:  # Few values are counted, and only they are sorted.
        parts, known = node.countValues(axis)
        parts = _among(parts, sorted(parts))
        barred = _barred(parts, node.rowsOf(axis, parts), least) if least > 1 else ()
        return _movesOf(parts), known, barred
    if node.rules.regression or node.rules.isQuinlan or least > 1 or column.hasGaps:
        return None
    k, weight, span = node.spans[-1]
    if span.stop - span.start < max(_PILE, 0.75 * node.rowCount):
        return None

    # With no limit on sizes, the best cut is never inside a run of one class (Fayyad and Irani).
    # So the largest class moves in runs, which end at the values of the others.
    moves = list(islice(node.moves(axis), span.start))
    cells = sorted(node.columns[axis][span])
    ends = {find(cells, move[0]) for move in moves for find in (bisect_left, bisect_right)}
    start = 0
    for end in sorted({*ends, len(cells)} - {0}):
        moves.append((cells[end - 1], k, weight * (end - start)))
        start = end
    return sorted(moves, key=_KEY), node.whole, ()


def _movesOf(parts: Mapping[Cell, Counts]) -> list[Move]:
    return [(key, k, n) for key, part in parts.items() for k, n in enumerate(part) if n]


# ---- Counts for the chapter's dict ----


def _withCounts(tree: Tree, node: _Node) -> Tree:
    """Return the chapter's tree with counts, branches in the table's order, and maxDepth."""
    table, summary = node.table, node.summary
    table.onNode()
    feature, grown = _top(tree)
    if not grown or node.depth >= table.rules.maxDepth:
        return summary.answer if grown else tree

    branches = Branches(summary)
    below = _resend(tree, node) if feature in table.labels else ()
    for value, subtree, child in below:
        if value in grown:
            end = child.summary
            branches[value] = leaf = _withCounts(subtree, child)
            if _isLeaf(leaf) and leaf != end.answer:  # An edited chapter may name it otherwise.
                end = end._replace(answer=leaf, error=end.size - end.counts.get(leaf, 0))
            branches.summaries[value] = end
    if not branches:
        raise DTreeError(
            f"growTree split on {_brief(feature)}, but no row has {_brief([*grown])} there; "
            "it should make a leaf when the chooser gives None or -1"
        )
    return {feature: _withEmptyBranches(branches, grown)}


def _withEmptyBranches(branches: Branches, grown: Branches) -> Branches:
    """Keep the leaves that no row reaches: Zhou Zhihua's listing gives every value a branch."""
    for value, leaf in grown.items():
        if value not in branches and _isLeaf(leaf):
            branches[value] = leaf
            branches.summaries[value] = branches.total._replace(answer=leaf, size=0.0, error=0.0)
    return branches


# ======================================================================================
# 3. Cells and trees
# ======================================================================================
#
# Every other section uses this one, and it uses none of them. A cell is text, a number, a boolean,
# a date or None. A tree is the book's nested dict. In a grown one the inner dicts are Branches,
# which carry a _Summary of the training rows, and the root's also carries the table's _Schema. A
# dict typed or edited by hand has neither, and must work all the same.

# ---- Plain cells ----

_NUMBERS = (float, int)  # Floats come first, as they are looked for most.
_PLAIN = {str, int, float, bool}
_PLAIN_OR_NONE = _PLAIN | {type(None)}
_T = TypeVar("_T")


def _plain(value: Cell) -> Cell:
    """Return a cell as text, a number, a boolean or a date, or as None if it is missing."""
    if type(value) not in _PLAIN_OR_NONE:
        value = _convert(value)
    return None if isinstance(value, float) and value != value else value


def _convert(value: Cell) -> Cell:
    """Turn any other object into one that a tree can store, or leave it for _isValue to judge."""
    typeName = type(value).__name__
    if typeName in ("NAType", "NaTType"):
        return None
    if isinstance(value, timedelta):
        return value / timedelta(days=1)
    if isinstance(value, TimeOfDay):
        return (datetime.combine(date.min, value, None) - datetime.min) / timedelta(hours=1)
    if isinstance(value, date):  # pandas has a datetime of its own.
        return datetime.combine(value, value.timetz()) if isinstance(value, datetime) else value
    if typeName in ("datetime64", "timedelta64"):  # In nanoseconds, tolist() gives a bare number.
        return _plain(value.astype(f"{value.dtype.kind}8[us]").tolist())
    if isinstance(value, Enum):
        return value.value if isinstance(value, str) else value.name or str(value)
    if typeName in ("float32", "float16"):
        return float(str(value))  # See _asWritten.
    if hasattr(value, "as_integer_ratio"):  # Decimal, Fraction and NumPy's floats
        return int(value) if hasattr(value, "__index__") else float(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "as_py"):  # pyarrow
        return _plain(*_asWritten([value.as_py()], value))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if _isCollection(value) or not _isValue(value):
        return value
    text = str(value)
    return value if " at 0x" in text else text  # An address would part objects that are equal.


def _storageOf(cells: Any) -> str:
    """Return the type in which NumPy, pandas, polars or pyarrow keeps some cells, in words."""
    return str(cells.dtype if hasattr(cells, "dtype") else getattr(cells, "type", ""))


def _asWritten(cells: Sequence[Cell], source: Any) -> Sequence[Cell]:
    """Return narrow floats as their shortest decimals: a float32 holds 0.7 as 0.699999988."""
    narrow = re.match(r"(?i)(float32|float\b)|float16|halffloat", _storageOf(source))
    if not narrow:
        return cells
    code, fewest = ("f", 6) if narrow[1] else ("e", 3)

    def shortest(number: Cell) -> Cell:
        if isinstance(number, list):  # a row of an array
            return list(map(shortest, number))
        for digits in range(fewest, 10):
            with suppress(TypeError, OverflowError):
                short = float(f"{number:.{digits}g}")
                if pack(code, short) == pack(code, number):
                    return short
        return number

    return list(map(shortest, cells))


def _isCollection(value: Cell) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str)


def _isValue(value: Cell) -> bool:
    """Tell whether something can be a category, a measurement or a leaf."""
    if isinstance(value, _NUMBERS):
        return abs(value) <= sys.float_info.max
    return not (value is None or value.__hash__ is None or isinstance(value, (tuple, frozenset)))


def _kindOf(values: Values) -> str:
    """Return what some categories are: 'text', 'boolean', 'codes' (numbers) or 'mixed'."""
    names = {str: "text", bool: "boolean", int: "codes", float: "codes"}
    kinds = {names.get(kind, "mixed") for kind in set(map(type, values))} or {"text"}
    return kinds.pop() if len(kinds) == 1 else "mixed"


def _areWhole(values: Values) -> bool:
    """Tell whether there is neither a fraction nor a date among some cells."""
    for value in map(_plain, values):
        if isinstance(value, date) or (isinstance(value, float) and value % 1):
            return False
    return True


def _areCodes(values: Collection[Cell]) -> bool:
    return all(value in range(-9, 10) for value in values)


def _asSequence(value: Any, what: Hashable) -> Sequence[Any]:
    if isinstance(value, (list, tuple)):
        return value
    if hasattr(value, "astype") and not hasattr(value, "keys") and value.dtype.kind in "MmV":
        return list(value)  # for _plain: tolist() would turn nanoseconds into bare numbers
    for method in ("tolist", "to_pylist"):
        items = getattr(value, method)() if hasattr(value, method) else None
        if isinstance(items, (list, tuple)):
            return _asWritten(items, value)
    if isinstance(value, (str, bytes, Mapping, set)) or not isinstance(value, Iterable):
        raise DTreeError(f"{what}: expected a list, got {_brief(value)}")
    return _asWritten(list(value), value)


def _plainCells(cells: Row, where: str) -> tuple[Row, dict[Cell, None]]:
    """Return a column as plain values, and its distinct values in order of appearance."""
    with suppress(TypeError, OverflowError):  # Most columns need no work cell by cell.
        distinct = dict.fromkeys(cells)
        values = distinct.keys() - {None} if None in distinct else distinct
        types = set(map(type, values))
        if types <= {str} or (types <= _PLAIN and all(map(isfinite, values))):
            return cells, distinct
    cells = list(map(_plain, cells))
    for number, cell in enumerate(cells, 1):
        if cell is not None and not _isValue(cell):
            expected = "text, a finite number, a date or None"
            raise DTreeError(f"row {number}, {where}: expected {expected}, got {_brief(cell)}")
    return cells, dict.fromkeys(cells)


def _commonest(cells: Values) -> Cell:
    [(cell, _)] = Counter(cells).most_common(1)
    return cell


def _pick(items: Sequence[_T], numbers: Places) -> list[_T]:
    return [items[number] for number in numbers]


def _among(items: Mapping[Any, _T], keys: Iterable[Any]) -> dict[Any, _T]:
    """Return the items that have these keys, in the keys' order."""
    return {key: items[key] for key in keys if key in items}


def _classesOf(rows: DataSet) -> list[Cell]:
    return [row[-1] for row in rows]


def _asRows(columns: Iterable[Iterable[Cell]]) -> Rows:
    return list(map(list, zip(*columns)))


def _places(items: Iterable[_T]) -> dict[_T, int]:
    return {item: place for place, item in enumerate(items)}


# ---- Cells and figures as text ----
#
# Every name or value of the user's passes through _text or _brief on its way out.

# Characters that would steer a terminal, reorder a line or make XML invalid.
_UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def _text(value: Cell) -> str:
    """Return a name or value as one harmless line."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], str(value))


def _brief(value: object) -> str:
    """Return a repr short enough for a one-line message."""
    text = " ".join(repr(value).split("\n"))
    return text if len(text) <= 100 else text[:97] + "..."


def _item(value: Cell) -> str:
    """Return a value for a list, in quotes if it could be taken for more or less than one."""
    text = _text(value)
    isPlain = text and text == text.strip() and not re.search('[,，{}"]', text)
    return text if isPlain else '"' + text.replace('"', '""') + '"'


def _some(items: Sequence[str], most: int = 30) -> str:
    shown = ", ".join(items[:most])
    return f"{shown}, and {len(items) - most:,} more" if len(items) > most else shown


def _either(choices: Iterable[str]) -> str:
    *others, last = choices
    return f"{', '.join(others)} or {last}" if others else last


def _short(number: float) -> str:
    """Return six significant digits, or two decimals if that is more."""
    return _text(float(f"{number:.2f}" if abs(number) >= 1e4 else f"{number:.6g}"))


def _amount(rows: float) -> str:
    """Return a number of rows, which pieces and weights may have made a fraction."""
    return _text(float(f"{rows:.2f}" if rows >= 0.01 else f"{rows:.1g}"))


def _plural(count: float, noun: str, nouns: str = "") -> str:
    amount = _amount(count)
    return f"1 {noun}" if amount == "1" else f"{amount} {nouns or noun + 's'}"


def _width(text: str) -> int:
    """Return the columns that text fills: two for a Chinese character, none for an accent."""
    if text.isascii():
        return len(text)
    visible = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in visible)


def _formatTable(rows: list[list[str]], align: str) -> Lines:
    """Return the rows as lines, with each column to the left (<) or right (>) as `align` says."""
    widths = [max(map(_width, column)) for column in zip(*rows)]

    def pad(cell: str, width: int, side: str) -> str:
        spaces = " " * (width - _width(cell))
        return cell + spaces if side == "<" else spaces + cell

    return ["  ".join(map(pad, row, widths, align)).rstrip() for row in rows]


@contextmanager
def _errorsFrom(place: str) -> Iterator[None]:
    """Say where the work was, if it finds a mistake."""
    try:
        yield
    except DTreeError as error:
        raise DTreeError(f"{place}: {error}") from None


def _asKeywords(message: str) -> str:
    """Name a message's flags as Python does."""
    flags = r"--(categorical|numeric|missing|decimal|dates|target|keepCase)\b"
    return re.sub(flags, r"\1=", message.replace("--keep-case", "--keepCase"))


def _warn(message: str) -> None:
    """Say in Python what the command says in a note, and point at the caller's own line."""
    frame: Any = sys._getframe()
    level = 1
    while frame.f_back and frame.f_globals.get("__name__") in (__name__, "contextlib"):
        frame = frame.f_back
        level += 1
    warnings.warn(_asKeywords(message), stacklevel=level)


# ---- Dates in text ----

_DATE_ORDERS = ("dmy", "mdy", "ymd")
_SHORT_YEARS = {str(year)[2:]: year for year in range(1969, 2040)}  # 55 could be either century.
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
_DATE = re.compile(  # A group's name gives its order of day, month and year, if that shows.
    rf"""(?ix)
    (?P<day>
      (?P<ymd> \d{{4}} [-/.年] \d\d? [-/.月] \d\d? 日?
             | (?:19|20)\d\d (?: [-/] (?:0[1-9]|1[0-2]) | 年 \d\d? 月 ) )
    | (?P<myd> (?: (?:0[1-9]|1[0-2]) / | {_MONTH} [ -] ) (?:19|20)\d\d )
    | (?P<dmy> \d\d? [ -] {_MONTH} [ -] \d\d (?:\d\d)? )
    | (?P<mdy> {_MONTH} [ ] \d\d? ,? [ ] \d{{4}} )
    | \d\d? [-/.] \d\d? [-/.] \d{{4}} | \d\d? [-/] \d\d? [-/] \d\d | \d\d \. \d\d \. \d\d )
    (?: (?:T|,?[ ]+) (\d\d?) : (\d\d) (?: : (\d\d) (?: [.,] (\d+) )? )?
        [ ]? ([AP]M)? [ ]? (Z | UTC | [+-] \d\d (?: :? \d\d )? )? )?"""
)


def _date(text: str, order: str | None = None) -> date | None:
    """Return the date or datetime that some text spells, or None. 01/02/03 needs an `order`."""
    match = _DATE.fullmatch(text)
    if not match:
        return None
    parts = re.findall(r"\d+|[a-z]+", match["day"].lower())
    order = next(filter(match.group, ["ymd", "myd", "dmy", "mdy"]), order)
    byLetter = dict(zip(order or "", [*parts, "1"]))  # A month alone starts on its first day.
    try:
        year, month = byLetter["y"], byLetter["m"]
        day = date(
            int(year) if len(year) == 4 else _SHORT_YEARS[year],
            _MONTHS.index(month[:3]) + 1 if month.isalpha() else int(month),
            int(byLetter["d"]),
        )
        return _withTime(day, match)
    except (KeyError, ValueError):
        return None


def _withTime(day: date, match: re.Match[str]) -> date:
    *_, hour, minute, second, fraction, half, zone = match.groups("")
    if not hour:
        return day
    hours = int(hour) % 12 if half else int(hour)
    if half.upper() == "PM":
        hours += 12
    if zone.isalpha():
        zone = "+00:00"
    elif zone:
        zone = f"{zone[:3]}:{zone[3:][-2:]:0<2}"
    return datetime.fromisoformat(f"{day}T{hours:02}:{minute}:{second:0>2}.{fraction:0<6.6}{zone}")


@lru_cache(4096)  # A threshold is text, and is read for every row that meets it.
def _asTime(value: Cell) -> datetime | None:
    """Return a date or its text as a datetime, in UTC if it has a zone, or else None."""
    moment = _date(value) if isinstance(value, str) else value
    if not isinstance(moment, datetime):
        return datetime.combine(moment, TimeOfDay.min) if isinstance(moment, date) else None
    if moment.tzinfo and 1 < moment.year < 9999:  # Beyond those, the shift could overflow.
        moment = moment.astimezone(timezone.utc)
    return moment.replace(tzinfo=None)


# ---- Tests ----

_MISSING = ("is", None)
_KNOWN = ("is not", None)
_SIGNS: dict[str, Callable[[Cell, Any], bool]] = {  # what passes a test, in training and after
    "<=": le,
    ">": gt,
    "in": lambda value, members: value in members,
    "is": is_,
    "is not": lambda value, _: type(value) is not str,  # Text may yet be read as missing.
}


def _passedTest(tests: Tests, value: Cell) -> Test:
    """Return the threshold or subset that a value passes, or None."""
    if type(value) not in _PLAIN or value != value:
        value = _plain(value)
        if value is None:
            return None
    for test in tests:
        if type(test) is not tuple:
            break
        sign, bound = test
        if type(bound) is str:
            value = _asTime(value)
            bound = _asTime(bound)
        if _SIGNS[sign](value, bound):
            return test
    return None


def _signOf(test: Test) -> str:
    return str(test[0]) if type(test) is tuple else "="


def _members(test: Test) -> Sequence[Cell]:
    """Return the values that a test names: its category, its subset or its threshold."""
    if type(test) is not tuple:
        return (test,)
    sign, bound = test
    return tuple(bound) if sign == "in" else (bound,)


def _checkTests(feature: Hashable, tests: Tests) -> None:
    for test in tests:
        if type(test) is not tuple or len(test) != 2:
            isTest = _isValue(test)
        elif test[0] in ("<=", ">"):
            isTest = isinstance(test[1], _NUMBERS) or _asTime(test[1]) is not None
        else:
            isTest = test in (_MISSING, _KNOWN) or (test[0] == "in" and type(test[1]) is tuple)
        if not isTest:
            raise DTreeError(
                f"the branches of {_brief(feature)}: expected values, or tests like ('<=', 2.5), "
                "('>', 2.5) and ('in', ('a', 'b'))"
            )


# ---- What a tree remembers ----
#
# The names and the order of these records' fields are part of the stored format.

Surrogates = list[tuple[Hashable, dict[Test, int], float]]  # (feature, test -> branch, agreement)
Stored = Optional[dict[str, Any]]  # a record as built-in values
_MARKS = ("?", "NA", "N/A", "n/a", "NaN")  # what stands for a missing value, besides an empty cell
_UNNAMED = "class"  # what the last column is called when nothing names it


class _Summary(NamedTuple):
    """What a tree remembers of the training rows that reached one node."""

    answer: Cell  # the majority or the mean
    size: float
    error: float  # the weight outside the majority, or the sum of squared errors
    counts: Weights  # empty in regression
    isWeighted: bool = False  # The user gave weights, so these figures do not count rows.
    rare: Cell = None  # the class whose share a mixed leaf shows, in place of its errors
    grownSize: float = 0.0  # its size in growing, if classes were weighed only afterwards

    def probability(self, label: Cell) -> float:
        """A leaf that no row reached has its parent's counts."""
        return self.counts.get(label, 0) / (self.size or fsum(self.counts.values()))


def _vote(counts: Weights, isWeighted: bool = False, rare: Cell = None) -> _Summary:
    answer = _heaviest(counts)
    size = fsum(counts.values())
    return _Summary(answer, size, size - counts[answer], counts, isWeighted, rare)


def _heaviest(weights: Weights) -> Cell:
    """Return the key of greatest weight, and the first of those that tie."""
    most = max(weights.values()) * (1 - _TIE)
    for key, weight in weights.items():
        if weight >= most:
            return key


class _Form(NamedTuple):
    """How one column is written, and so how any later cell of it is read."""

    name: Hashable
    kind: str = "mixed"  # 'numeric', 'date', or for categories one of _kindOf's answers
    isMeasured: bool | None = None  # None leaves that to its values and the algorithm.
    unit: str = ""
    span: tuple[float, float] = (0, 50)  # of percentages; by default, bare fractions are doubted
    dates: str | None = None  # the order of day, month and year
    decimal: str | None = None
    missing: Sequence[str] = _MARKS
    keepCase: bool = False
    words: Mapping[Cell, None] = {}  # its categories, in the table's order
    isNeeded: bool = True  # The tree tests it, or has it as a surrogate.


Forms = dict[Hashable, _Form]  # by the column's name


class _Schema(NamedTuple):
    """What is known of a table's columns. Reading fills in some of it, and training the rest."""

    forms: Forms  # of the features
    target: _Form
    layout: list[Hashable]  # every column of the training file, for reading one with no header
    regression: bool | None = None
    counts: Hashable = None  # the column that says how many rows a line stands for
    summary: _Summary | None = None
    criterion: str | None = None
    guess: Cell = None  # the majority or mean of the rows, whatever they weigh
    hasGaps: bool = False

    @property
    def labels(self) -> Labels:
        return list(self.forms)

    @property
    def classes(self) -> Collection[Cell]:
        return self.target.words


class Branches(dict[Test, Tree]):
    """The inner dict of {feature: {test: subtree}}, with training counts as attributes.

    They do not show in == or print. Bare pickles of trees hold this class's name.
    """

    def __init__(self, total: Any = None, surrogates: Any = None) -> None:
        self.total: _Summary = total
        self.summaries: dict[Test, _Summary] = {}
        self.surrogates = surrogates  # None where a row that lacks the value is shared out
        self.shown: float | None = None  # a short threshold that selects the same rows
        self.schema: _Schema | None = None
        self.isClear = False  # Hybrid's pruning must spare it. This is not stored.

    def __reduce__(self) -> tuple[Any, ...]:
        state = _dumpSplit(self), _dumpSchema(self.schema)
        return Branches, (), state, None, iter(self.items())

    def __setstate__(self, state: tuple[Any, Any]) -> None:
        split, schema = state
        _loadSplit(self, split)
        self.schema = _loadSchema(schema)


def _dumpSplit(branches: Branches) -> Stored:
    if not _summaries(branches):
        return None
    return {
        "total": tuple(branches.total),
        "branches": {test: tuple(summary) for test, summary in branches.summaries.items()},
        "surrogates": branches.surrogates and _surrogates(branches),
        "shown": branches.shown,
    }


def _loadSplit(branches: Branches, stored: Stored) -> None:
    if stored:
        branches.total = _Summary(*stored["total"])
        branches.summaries = {test: _Summary(*each) for test, each in stored["branches"].items()}
        branches.surrogates = stored["surrogates"]
        branches.shown = stored["shown"]


def _dumpSchema(schema: _Schema | None) -> Stored:
    if schema is None:
        return None
    return {
        **schema._asdict(),
        "forms": list(map(tuple, schema.forms.values())),
        "target": tuple(schema.target),
        "summary": schema.summary and tuple(schema.summary),
    }


def _loadSchema(stored: Stored) -> _Schema | None:
    if stored is None:
        return None
    fields = _upgraded(**stored) if "reading" in stored else stored
    schema = _Schema(**fields)
    return schema._replace(
        forms={form[0]: _Form(*form) for form in fields["forms"]},
        target=_Form(*schema.target),
        summary=schema.summary and _Summary(*schema.summary),
    )


def _upgraded(columns: Any, kinds: Any, classes: Any, reading: Any, **fields: Any) -> Options:
    """Formats 1 to 3 have a kind for each column, and one way of reading for the whole file."""
    unitsAndOrders = reading.pop("forms", {})
    fields["counts"] = reading.pop("counts", None)

    def form(name: Hashable, kind: str) -> _Form:
        field = "dates" if kind == "date" else "unit"
        return _Form(name, kind, **reading, **{field: unitsAndOrders.get(str(name), "")})

    fields["forms"] = map(form, columns, kinds)
    target = form(fields["target"], "numeric" if fields["regression"] else _kindOf(classes))
    fields["target"] = target._replace(words=dict.fromkeys(classes))
    fields.setdefault("guess", fields["summary"] and fields["summary"][0])
    return fields


def _summaries(branches: Mapping[Test, Tree]) -> dict[Test, _Summary]:
    """Return each branch's training counts, or none if it was typed or edited by hand."""
    summaries: dict[Test, _Summary] = getattr(branches, "summaries", {})
    for test, subtree in branches.items():
        summary = summaries.get(test)
        if not summary or not (isinstance(subtree, dict) or subtree == summary.answer):
            return {}
    return summaries if len(summaries) == len(branches) else {}


def _isCounted(tree: Tree) -> bool:
    return all(_summaries(branches) for _, branches in _forks(tree))


def _surrogates(branches: Branches) -> Surrogates:
    """Return a split's surrogates, searching for them if that was put off."""
    if callable(branches.surrogates):
        branches.surrogates = branches.surrogates()
    return branches.surrogates or []


# ---- The shape of a tree ----

Fork = tuple[Hashable, Any]  # a feature and its branches


def _top(tree: Tree) -> Fork:
    """Return the feature and branches at the top of a tree; (None, {}) for a leaf."""
    if isinstance(tree, dict) and len(tree) == 1:
        [(feature, branches)] = tree.items()
        if isinstance(branches, dict) and branches:
            return feature, branches
    elif type(tree) is str or _isValue(tree):
        return None, {}
    what = type(tree).__name__
    raise DTreeError(f"expected a tree, {{feature: {{value: subtree}}}} or a leaf; got a {what}")


def _branchesOf(tree: Tree) -> Any:
    _, branches = _top(tree)
    return branches


def _isLeaf(tree: Tree) -> bool:
    """Tell a leaf from a dict of branches, and refuse what is neither."""
    return not _branchesOf(tree)


def _forks(tree: Tree) -> Iterator[Fork]:
    """Yield each split, in the order in which they are printed."""
    stack = [tree]
    while stack:
        feature, branches = _top(stack.pop())
        if branches:
            yield feature, branches
            stack += reversed(branches.values())


def _leaves(tree: Tree) -> Iterator[Cell]:
    if not isinstance(tree, dict):
        yield tree
    for _, branches in _forks(tree):
        yield from (subtree for subtree in branches.values() if not isinstance(subtree, dict))


def _leafSummaries(tree: Tree) -> Iterator[_Summary]:
    for _, branches in _forks(tree):
        yield from (leaf for test, leaf in branches.summaries.items() if _isLeaf(branches[test]))


# The chapter has these two as well, but the book's listings of them fail on a lone leaf.
def _countLeaves(tree: Tree) -> int:
    return sum(1 for _ in _leaves(tree))


def _countLevels(tree: Tree) -> int:
    return max([1 + _countLevels(subtree) for subtree in _branchesOf(tree).values()], default=0)


def _checkTree(tree: Tree) -> Tree:
    """Return the tree, or refuse it if it is malformed or, through sharing, all but endless."""
    seen = set()
    repeats = 0
    stack = [(tree, 1)]
    while stack:
        subtree, depth = stack.pop()
        feature, branches = _top(subtree)
        if branches and depth > _MAX_DEPTH:
            raise DTreeError(f"the tree is over {_MAX_DEPTH} levels deep, or holds itself")
        if id(branches) in seen:
            repeats += len(branches)
        if repeats > 100_000:
            raise DTreeError("the tree repeats shared subtrees for over 100,000 branches")
        seen.add(id(branches))
        _checkTests(feature, branches)
        stack += zip(branches.values(), repeat(depth + 1))
    return tree


def _testsByFeature(tree: Tree, withSurrogates: bool = False) -> dict[Hashable, list[Test]]:
    tests: dict[Hashable, list[Test]] = defaultdict(list)
    for feature, branches in _forks(tree):
        tests[feature] += branches
        if withSurrogates and isinstance(branches, Branches):
            for standIn, routes, _ in _surrogates(branches):
                tests[standIn] += routes
    return tests


def _formOfTests(feature: Hashable, tests: Tests) -> _Form:
    """Return what a feature's tests show of its form."""
    words = dict.fromkeys(chain.from_iterable(map(_members, tests)))
    words.pop(None, None)
    kind = _kindOf(words) if words else "mixed"
    if any(_signOf(test) in ("<=", ">") for test in tests):
        return _Form(feature, "date" if kind == "text" else "numeric")
    return _Form(feature, kind, words=words)


def _remembered(tree: Tree) -> _Schema | None:
    return getattr(_branchesOf(tree), "schema", None)


def _schemaOf(tree: Tree) -> _Schema:
    """Return what the tree remembers of its table if that still fits, or what its branches show."""
    tests = _testsByFeature(_checkTree(tree))
    leaves = dict.fromkeys(_leaves(tree))
    kind = _kindOf(leaves)
    schema = _remembered(tree)
    if (
        schema
        and tests.keys() <= schema.forms.keys()
        and (kind == "codes" or not schema.regression)
    ):
        return schema
    regression = kind == "codes" and not _areCodes([y for y in leaves if type(y) is float])
    forms = {feature: _formOfTests(feature, each) for feature, each in tests.items()}
    target = _Form(_UNNAMED, kind, words={} if regression else leaves)
    return _Schema(forms, target, [*tests, _UNNAMED], regression)


def _narrowed(schema: _Schema, tree: Tree) -> _Schema:
    """Mark the columns that a tree needs, and forget the words of the others."""
    tests = _testsByFeature(tree, withSurrogates=True)
    forms = {}
    for name, form in schema.forms.items():
        # An older format, or an edit by hand, leaves words that only the tests know.
        words = {**form.words, **_formOfTests(name, tests[name]).words} if name in tests else {}
        forms[name] = form._replace(isNeeded=name in tests, words=words)
    return schema._replace(forms=forms)


# ======================================================================================
# 4. Reading columns
# ======================================================================================
#
# A file, a frame and a list of dicts all become a _Sheet of named columns, and are read here by one
# set of rules. A _Field is a column made ready for that. Training guesses each column's _Form, the
# tree remembers it, and _readColumn reads by it: then and later, a whole column or a single cell.
#
# What the reader decides it also says, in the sheet's notes. Where two readings fit and give
# different results, it refuses and names the option that settles it.

_MAX_LINES = 5_000_000
_CONVENTIONS = ("missing", "decimal", "dates", "keepCase")  # the options that overrule a form
_KINDS: dict[str, tuple[str, Any]] = {  # what each is called, and the types of its cells
    "text": ("text", str),
    "boolean": ("True or False", bool),
    "codes": ("a number", _NUMBERS),
    "numeric": ("a number", _NUMBERS),
    "date": ("a date", date),
    "mixed": ("a value", object),
}


class _Sheet(NamedTuple):
    """Named columns of cells as they came, and what is known about their source."""

    columns: Mapping[Hashable, Row]
    lines: Places  # each row's line in a file, or its number from 1; none for a lone cell
    notes: dict[str, bool]  # each with whether it tells of lost data
    options: Options = {}
    top: Sequence[str] = ()  # the header as written, if there is one
    file: str = ""
    separator: str = ""
    emptyColumns: int = 0  # at the end of a file's lines
    partial: Names = ()  # the names that some dicts lack
    declared: Names = ()  # the columns that a frame holds as categories

    @property
    def names(self) -> list[Hashable]:
        return list(self.columns)

    def only(self, numbers: Places) -> _Sheet:
        """Return the sheet with just these rows, which may repeat."""
        if numbers == list(range(len(self.lines))):
            return self
        columns = {name: _pick(cells, numbers) for name, cells in self.columns.items()}
        return self._replace(columns=columns, lines=_pick(self.lines, numbers))

    def renamed(self, names: Names) -> _Sheet:
        """Return the sheet with each column under the caller's spelling of its name."""
        spellings = {_tidy(str(name)): name for name in names}
        return self.under([spellings.get(str(name), name) for name in self.columns])

    def under(self, names: Labels) -> _Sheet:
        new = dict(zip(self.columns, names))
        return self._replace(
            columns=dict(zip(names, self.columns.values())),
            partial=_among(new, self.partial).values(),
            declared=_among(new, self.declared).values(),
        )

    def lacking(self, names: Names) -> list[Hashable]:
        return [name for name in names if name not in self.columns or name in self.partial]

    def require(self, names: Names) -> None:
        for name in self.lacking(names):
            found = _brief(self.names)
            if self.file:
                raise DTreeError(f"{self.file} has no column {_brief(name)}: {found}")
            hint = "; itertuples() renames columns, so pass the frame" if "'_" in found else ""
            raise DTreeError(f"expected {_brief(name)} in every row; the names are {found}{hint}")

    def fail(self, problem: str) -> NoReturn:
        raise DTreeError(f"{self.file}: {problem}" if self.file else _asKeywords(problem))

    def note(self, text: str, isLoss: bool = False) -> None:
        self.notes[text] = isLoss

    def warn(self) -> None:
        for note in compress(self.notes, self.notes.values()):
            _warn(note)


class _Field:
    """One column of a sheet. Each distinct cell is a known word, a gap, typed, or text to read."""

    def __init__(self, sheet: _Sheet, form: _Form) -> None:
        self.sheet = sheet
        form = form._replace(**_among(sheet.options, _CONVENTIONS))
        self.cells, distinct, self.form = _plainColumn(sheet.columns[form.name], form)
        self.shownDecimal: str | None = None  # as some cell of the sheet proves it
        self.isGuessed = False
        new = [cell for cell in distinct if cell is not None and cell not in form.words]
        self.typed = [cell for cell in new if type(cell) is not str]
        strings = [cell for cell in new if type(cell) is str]
        joined = "".join(strings)
        tidy = str.strip if joined.isascii() and "'" not in joined else _tidy
        self.texts = dict(zip(strings, map(tidy, strings)))
        self.marks = {mark for mark in ("", *self.form.missing) if mark not in form.words}
        self.gaps: list[Cell] = [cell for cell, text in self.texts.items() if text in self.marks]
        for cell in self.gaps:
            del self.texts[cell]

    @cached_property
    def quantities(self) -> tuple[dict[str, str], dict[str, str | None]]:
        """Return each text's numeral and its unit, such as '7.25' and '$'."""
        numerals = self.texts.copy()
        units: dict[str, str | None] = dict.fromkeys(numerals, "")
        if not all(map(_BARE_NUMBER.fullmatch, numerals.values())):
            marks = {mark.lower() for mark in self.marks}
            for cell, text in self.texts.items():
                numerals[cell], units[cell] = _splitUnit(text)
                if text.lower() in marks:  # Among numbers, nan is missing as NaN is.
                    del numerals[cell], units[cell]
        return numerals, units

    @property
    def decimal(self) -> str | None:
        return self.shownDecimal or self.form.decimal

    def on(self, sheet: _Sheet) -> _Field:
        """Return the same column among other rows."""
        if sheet is self.sheet:
            return self
        field = _Field(sheet, self.form)
        field.shownDecimal = self.shownDecimal
        field.isGuessed = self.isGuessed
        return field

    def note(self, text: str) -> None:
        self.sheet.note(f"{_text(self.form.name)}: {text}")

    def lineOf(self, cell: Cell) -> str:
        word = "line" if self.sheet.file else "row"
        return f"{word} {self.sheet.lines[self.cells.index(cell)]}"

    def refuse(self, cell: Cell, problem: str) -> NoReturn:
        sheet, name = self.sheet, self.form.name
        shown = _brief(self.texts.get(cell, cell))
        if sheet.file:
            column = f"column {sheet.names.index(name) + 1} ({name})"
            raise DTreeError(f"{sheet.file}, {self.lineOf(cell)}, {column}: {shown} {problem}")
        place = f"{self.lineOf(cell)}, " if sheet.lines else ""
        expected, _ = _KINDS[self.form.kind]
        sheet.fail(f"{place}{_brief(name)}: expected {expected}, got {shown}, which {problem}")


def _plainColumn(given: Row, form: _Form) -> tuple[Row, dict[Cell, None], _Form]:
    """Return _plainCells' results, and the form with what the plain cells no longer show."""
    cells, distinct = _plainCells(given, f"feature {_brief(form.name)}")
    kinds = () if cells is given else set(map(type, given))
    types = {base.__name__.removesuffix("64") for kind in kinds for base in kind.__mro__}
    if "timedelta" in types and form.unit == _HOURS:  # Those are days, and these are hours.
        raise DTreeError(f"{_brief(form.name)}: expected times of day, got durations")
    if form.isMeasured is None:
        if types & {"time", "timedelta"}:  # measurements, even if they are whole
            form = form._replace(isMeasured=True, unit=_HOURS if "time" in types else "")
        elif types & {"Enum", "Period"}:  # categories, whatever their text looks like
            form = form._replace(isMeasured=False)
    return cells, distinct, form


def _fieldsOf(sheet: _Sheet, forms: Iterable[_Form]) -> list[_Field]:
    """Return some columns, with the decimal mark that the options give or that a cell proves."""
    fields = [_Field(sheet, form) for form in forms]
    decimal = sheet.options.get("decimal") or _provedDecimal(sheet, fields)
    for field in fields:
        field.shownDecimal = decimal
    return fields


def _provedDecimal(sheet: _Sheet, fields: list[_Field]) -> str | None:
    """Return the decimal mark if some cell, such as 1,25 or 0.125, can be read in only one way."""
    mayBeLists = sheet.separator == ","  # as "1,5" may be there
    numerals: list[str] = []
    for field in fields:
        form = field.form
        isOpen = form.kind == "mixed" and form.isMeasured is not False
        if isOpen or form.kind in ("numeric", "codes"):
            numerals += field.quantities[0].values()
            mayBeLists &= form.decimal != ","
    for mark in "." if mayBeLists else ",.":
        for numeral in numerals:
            isRead = mark in numeral and _number(numeral, mark) is not None
            if isRead and _number(numeral, _OTHER[mark]) is None:
                return mark
    return None


# ---- Reading by a form ----

Readings = dict[Cell, Cell]  # each distinct cell, with what it is read as


def _readColumn(field: _Field) -> Row:
    """Return a column's values. Typed cells keep their types."""
    if field.form.kind == "date":
        values = _readDates(field)
    elif field.form.kind in ("numeric", "codes"):
        values = _readNumbers(field)
    else:
        values = _readWords(field)
    values.update(dict.fromkeys(field.gaps))
    return list(map(values.get, field.cells, field.cells)) if values else field.cells


def _readCell(cell: Cell, form: _Form) -> Cell:
    [field] = _fieldsOf(_Sheet({form.name: [cell]}, (), {}), [form])
    return _readColumn(field)[0]


def _needsNoReading(cell: Cell, form: _Form) -> bool:
    if form.kind == "numeric" and type(cell) in _NUMBERS:
        return form.unit != "%" and form.missing == _MARKS and _isValue(cell)
    return not form.isNeeded or cell is None or (type(cell) in _PLAIN and cell in form.words)


def _readLater(sheet: _Sheet, forms: list[_Form], needsClass: bool = False) -> Rows:
    """Return rows with a cell for each form. A column that is not needed stays unread.

    With `needsClass`, the last form is the class's, and rows that lack one are left out unread.
    """
    needed = [form for form in forms if form.isNeeded and form.name in sheet.columns]
    fields = _fieldsOf(sheet, needed)
    if needsClass:
        sheet = _withoutUnlabelled(fields[-1], _readColumn(fields[-1]))
    read = {field.form.name: _readColumn(field.on(sheet)) for field in fields}
    cells = {**sheet.columns, **read}
    absent = [None] * len(sheet.lines)
    columns = [cells.get(form.name, absent) for form in forms]
    return _asRows(columns) if forms else [[] for _ in absent]


def _formsFor(labels: Labels, schema: _Schema) -> list[_Form]:
    return [schema.forms.get(name) or _Form(name, isNeeded=False) for name in labels]


def _readDates(field: _Field) -> Readings:
    """Return each cell's date, in the one order of day, month and year that fits them all."""
    given = field.form.dates
    readings = {given or "": [_date(text, given) for text in field.texts.values()]}
    if None in readings.get("", ()):
        readings = {
            order: [_date(t, order) for t in field.texts.values()] for order in _DATE_ORDERS
        }
    best = min(readings, key=lambda order: readings[order].count(None))
    fitting = [order for order in readings if None not in readings[order]]
    for number, cell in enumerate(field.texts):
        day = readings[best][number]
        if not day:
            problem = "is not a date like the rest, or needs its century"
            field.refuse(cell, f"{problem}; see --missing, --dates, --categorical")
        if any(readings[order][number] != day for order in fitting):
            field.refuse(cell, f"has more than one reading; say --dates {_either(fitting)}")
    if best and not given and len(fitting) == 1:
        field.form = field.form._replace(dates=best)
        field.note(f"read the dates in the order {best} (--dates)")
    return dict(zip(field.texts, readings[best]))


# ---- Words ----


def _tidy(cell: str) -> str:
    """Return a cell without stray spaces, or the single quotes in which Weka writes it."""
    text = unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip()
    if text.startswith("'") and re.fullmatch(_SINGLE_QUOTED, text):
        return re.sub(r"\\(['\"\\%])", r"\1", text[1:-1]).strip()
    return text


_SINGLE_QUOTED = r"'(?:[^'\\\n]|\\.)*'"


def _spelling(value: Cell) -> str:
    """Return text without what a slip of typing changes: case, width, spacing, a last dot."""
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    words = unicodedata.normalize("NFKC", text).casefold().split()
    return " ".join(words).rstrip(".。")


def _otherCases(text: str) -> list[str]:
    """Yes, yes and YES are one word. But A and a, Aa and aa, or hid and hId may be meant."""
    word = text.lower()
    usual = [word, word.upper(), word.capitalize(), word.title()]
    letters = set(filter(str.islower, word))
    return usual if text in usual and len(letters) > 1 else []


@lru_cache(32)  # Row after row may be read against thousands of words.
def _vocabulary(words: tuple[Cell, ...]) -> tuple[dict[str, Cell], dict[str, str]]:
    """Return the words by their text, and those texts by their _spelling."""
    values = {_tidy(str(word)): word for word in words}
    return values, {_spelling(text): text for text in values}


def _readWords(field: _Field) -> Readings:
    """Return each cell's category, spelt as it was first seen, here or in training."""
    form = field.form
    if not field.texts and not (field.typed and form.kind == "text"):
        return {}
    known = (True, False) if form.kind == "boolean" else tuple(form.words)
    values, firsts = map(dict, _vocabulary(known))
    texts = {**field.texts, **_typedAsText(field, firsts)}
    merged = []
    for cell, text in texts.items():
        first = firsts.setdefault(_spelling(text), text)
        isTruth = bool in (type(cell), type(values.get(first)))  # Excel writes TRUE, pandas True.
        if text in values or first == text:
            values.setdefault(text, text)
        elif first in _otherCases(text) and (isTruth or not form.keepCase):
            values[text] = values[first]
            merged.append(f"{_item(text)} as {_item(first)}")
        elif form.keepCase or not field.sheet.lines:  # A list's cell is the book's, and merely new.
            values[text] = text
        else:
            twins = [other for other, its in texts.items() if its == first]
            where = f"on {field.lineOf(twins[0])}" if twins else "in training"
            field.refuse(
                cell, f"may be a slip for {_brief(first)} {where}; --keep-case if it is not"
            )
    if merged:
        field.note(f"read {_some(merged, 5)} (--keep-case)")
    return {cell: values[text] for cell, text in texts.items()}


def _typedAsText(field: _Field, known: dict[str, str]) -> dict[Cell, str]:
    """Return the text behind typed cells among words: pandas makes 7 of 007, and True of true."""
    if field.form.kind != "text" or not field.typed:
        return {}
    byNumber = {_number(text, "."): text for text in known.values()}
    texts = {cell: byNumber.get(cell) or _text(cell) for cell in field.typed}
    if list(byNumber) == [None]:  # No word is a number, so a new one is of the wrong kind.
        return {cell: text for cell, text in texts.items() if _spelling(text) in known}
    return texts


# ---- Numbers and their units ----

_CURRENCIES = "$£¥€₩₹₽"
_NARROW = str.maketrans("．＋－−％＄￡￥：（）\u202f\u2009", ".+--%$£¥:()  ")
_QUANTITY = re.compile(
    rf"([+-]?)(?:([{_CURRENCIES}]) ?(-?))?"
    r"((?:[1-9]\d{0,2}(?: \d{3})+|[.,]?\d+)(?:[.,]\d+)*\.?(?:[eE][+-]?\d+)?|(?i:inf|infinity)$)"
    rf"(?: ?([%{_CURRENCIES}]|(?:[^\W\d_]|[°℃℉])(?:[^\W\d_]|/)*))?"
)
_DEBT = re.compile(rf"^([{_CURRENCIES}]? ?)\((.+)\)$")  # Accountants write -35 as (35).
_CLOCK = re.compile(r"(?i)([01]?\d|2[0-3])(:[0-5]\d)(:[0-5]\d(\.\d+)?)? ?([AP]M)?")
_HOURS = "h:mm"  # the unit of a time of day
_BARE_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")  # 1,234,567.8
_OTHER = {".": ",", ",": "."}
_EXACT = 2**53  # Beyond this, a float cannot hold every whole number.


def _splitUnit(cell: str) -> tuple[str, str | None]:
    """Return a cell's numeral and its unit, which is '' for a bare number and None for a word."""
    text = cell if cell.isascii() else cell.translate(_NARROW)
    found = _QUANTITY.fullmatch(_DEBT.sub(r"-\1\2", text) if ")" in text else text)
    if not found:
        return (text, _HOURS) if _CLOCK.fullmatch(text) else ("", None)
    sign, currency, minus, digits, unit = found.groups("")
    return sign + minus + digits.replace(" ", ""), currency + unit


def _isNumeral(cell: str) -> bool:
    """Tell whether a cell is a number with no letters for a unit."""
    _, unit = _splitUnit(cell)
    return unit is not None and not any(map(str.isalpha, unit))


def _shape(cell: str) -> str:
    if _DATE.fullmatch(cell):
        return "date"
    _, unit = _splitUnit(cell)
    return "word" if unit is None else "number"


def _number(numeral: str, mark: str) -> float | None:
    """Return a numeral's finite value under a decimal mark, or None. A huge integer stays exact."""
    if ":" in numeral:
        moment = _asTime(f"2000-01-01 {numeral}")
        return _plain(moment.time()) if moment else None
    if mark == ",":
        numeral = numeral.translate({ord("."): ",", ord(","): "."})
    if "," in numeral and _GROUPED.fullmatch(numeral):
        numeral = numeral.replace(",", "")
    try:
        number = float(numeral)
    except ValueError:
        return None
    if abs(number) < _EXACT:
        return number
    if not isfinite(number):
        return None
    return int(Decimal(numeral)) if numeral[1:].isdigit() else number


def _allNumbers(numerals: Collection[str], mark: str) -> Sequence[float | None]:
    """Return each numeral's _number. For most columns float() alone will do, and is far faster."""
    if mark == ".":
        with suppress(ValueError):
            numbers = list(map(float, numerals))
            if max(map(abs, numbers), default=0) < _EXACT:
                return numbers
    return [_number(numeral, mark) for numeral in numerals]


def _readNumbers(field: _Field) -> Readings:
    """Return each cell's number: all as ints if all are whole, since a mixture sorts slowly."""
    numerals, units = field.quantities
    unit = field.form.unit
    numbers: dict[Cell, Any] = dict(
        zip(numerals, _allNumbers(numerals.values(), field.decimal or "."))
    )
    allowed = {unit} if field.isGuessed else {unit, ""}  # Later cells may leave the unit out.
    if None in numbers.values() or not allowed.issuperset(units.values()):
        cell = next(cell for cell in numbers if numbers[cell] is None or units[cell] not in allowed)
        what = f"in {unit} like the rest" if unit else "a finite number"
        field.refuse(cell, f"is not {what}; correct it, or see --missing, --decimal, --categorical")

    # The mark -9 also covers -9.0.
    marks = {_number(mark, ".") for mark in field.marks if mark[-1:].isdigit()}
    if marks or len(numbers) < len(field.texts):
        numbers = {cell: number for cell, number in numbers.items() if number not in marks}
        field.gaps += [cell for cell in field.texts if cell not in numbers]
        field.gaps += [cell for cell in field.typed if cell in marks]
    _checkThousands(field, numbers)
    if unit == "%" and not any(units.values()):
        typed = {cell: cell for cell in field.typed if type(cell) in _NUMBERS and cell not in marks}
        _checkPercentages(field, {**numbers, **typed})
    if all(type(x) is int or (x.is_integer() and abs(x) < _EXACT) for x in numbers.values()):
        return dict(zip(numbers, map(int, numbers.values())))
    return numbers


def _spanOf(numbers: Values) -> tuple[float, float]:
    """Return the least and the greatest size of the numbers that are not 0."""
    sizes = [abs(number) for number in numbers if number] or [0]
    return min(sizes), max(sizes)


def _checkPercentages(field: _Field, numbers: dict[Cell, float]) -> None:
    """Refuse a bare 0.805 where training had 80.5%: a spreadsheet drops the sign in that way.

    It is in doubt if, times 100, the numbers fit the range of training nearly as well.
    """
    low, high = field.form.span
    least, most = _spanOf(numbers.values())

    def misfit(scale: float) -> float:
        return max(low / (scale * least), 1) * max(scale * most / high, 1)

    if most and high and not field.isGuessed and misfit(100) <= 2 * misfit(1):
        cell = next(cell for cell, number in numbers.items() if number)
        either = f"{_short(100 * numbers[cell])}% or {_short(numbers[cell])}%"
        field.refuse(cell, f"could be {either}; write the % sign, as in training")


def _checkThousands(field: _Field, numbers: dict[str, float]) -> None:
    """Refuse 1,200 or 1.200 unless something tells whether it is twelve hundred."""
    sheet, form = field.sheet, field.form
    text = " ".join(numbers)
    mark = field.decimal or "."
    isEuropean = sheet.separator == ";"
    isMoney = form.unit != "" and form.unit in _CURRENCIES  # which seldom has three decimals
    if _OTHER[mark] in text:  # 1,200 is read as thousands
        doubtful = _OTHER[mark]
        isLearnt = form.decimal == mark and (mark == "," or not isEuropean)
        hasTwoMarks = bool(re.search(r"[.,]\d+[.,]", text))  # 1,200.5
        isShownElsewhere = field.shownDecimal is not None and mark not in text
        isProved = "decimal" in sheet.options or isLearnt or hasTwoMarks or isShownElsewhere
        isClear = isProved or (isMoney and not isEuropean)
    elif mark in text and not field.decimal:  # 1.200 is read as a fraction
        doubtful = mark
        someLackIt = text.count(mark) < len(numbers)  # 1.200 beside 950
        isClear = sheet.separator == "," or not (isEuropean or isMoney or someLackIt)
    else:
        return
    cell = next(cell for cell in numbers if doubtful in cell)
    if not isClear:
        field.refuse(cell, "could be thousands or a fraction; see --decimal")
    if doubtful != mark:
        field.note(f"read {_text(field.texts[cell])} as {_text(numbers[cell])} (--decimal)")
    field.form = form._replace(decimal=mark)


# ---- Reading to train ----


def _readTraining(
    sheet: _Sheet, asked: _Schema, keepsUnlabelled: bool = False
) -> tuple[_Sheet, Rows, _Schema]:
    """Guess what `asked` leaves open. Return the rows that are left, as cells and as values."""
    *fields, classField = _fieldsOf(sheet, [*asked.forms.values(), asked.target])
    classes = _readClasses(classField, asked.regression)
    labelled = sheet  # Only the rows with a class have a say in what the columns are.
    if classes.count(None) < len(classes) or not keepsUnlabelled:
        labelled = _withoutUnlabelled(classField, classes, isNoted=not keepsUnlabelled)
    _refuseOddRows(labelled, asked.forms.get(sheet.names[0], asked.target).isMeasured is False)
    fields = [field.on(labelled) for field in fields]
    fields = _withoutIdentifiers(labelled, fields, _rowNumber(sheet))

    classesByLine = dict(zip(sheet.lines, classes))
    sheet = sheet if keepsUnlabelled else labelled
    if asked.counts:
        sheet = _writtenOut(sheet, asked.counts)
    fields = [field.on(sheet) for field in fields]
    columns = list(map(_readGuessed, fields))
    _noteMissing(sheet, [*fields, classField] if keepsUnlabelled else fields)
    if "target" not in sheet.options and len(sheet.lines) > 100:
        sheet.note(f"took the last column, {_item(asked.target.name)}, as the class (--target)")
    rows = _asRows([*columns, map(classesByLine.get, sheet.lines)])
    forms = {field.form.name: field.form for field in fields}
    return sheet, rows, asked._replace(forms=forms, target=classField.form)


def _guessForm(field: _Field) -> _Form:
    """Settle what most of a column's cells are. _readColumn refuses the few that are not."""
    form = field.form
    if form.isMeasured is False:
        form = form._replace(kind="text")
    elif not field.texts:
        form = form._replace(kind="numeric" if _kindOf(field.typed) == "codes" else "mixed")
    elif field.typed:  # A spreadsheet's mixture is judged as its file would be.
        cells = ["" if cell is None else str(cell) for cell in field.cells]
        form = _formOfText(field.on(field.sheet._replace(columns={form.name: cells})))
    else:
        form = _formOfText(field)
    field.form = form
    field.isGuessed = True
    return form


def _formOfText(field: _Field) -> _Form:
    form = field.form
    texts = field.texts.values()
    if any(map(_DATE.fullmatch, islice(texts, 20))):
        others = [text for text in texts if not _DATE.fullmatch(text)]
        if _areFew(len(others), len(texts)):
            return form._replace(kind="date", unit="")
    _, units = field.quantities
    tally = Counter(units.values())
    usual = max([unit for unit in tally if unit is not None], key=tally.__getitem__, default="")
    if len(tally) > 1:
        areNumbers = _areOddCellsSlips(field, usual)
    else:
        areNumbers = usual in tally and not _codeAmong(field)
    if not (areNumbers or form.isMeasured):
        return form._replace(kind="text", unit="")
    isMeasured = True if usual == _HOURS else form.isMeasured
    return form._replace(kind="numeric", unit=usual, isMeasured=isMeasured)


def _codeAmong(field: _Field) -> str | None:
    """Return a cell such as 007, if all are whole numbers, or (1) if all are like that.

    Two digits, as in 07, may be an hour.
    """
    texts = field.texts.values()
    numerals, units = field.quantities
    if all(re.fullmatch(r"\(\d+\)", text) for text in texts):
        return next(iter(texts), None)
    if len(set(units.values())) != 1 or not all(map(str.isdigit, numerals.values())):
        return None
    return next((each for each in numerals.values() if len(each) > 2 and each[0] == "0"), None)


def _areOddCellsSlips(field: _Field, unit: str) -> bool:
    """Tell numbers with some odd cells, to be refused, from a scale like 2, 3, 4, 5more."""
    byCell, units = field.quantities
    odd = [field.texts[cell] for cell, each in units.items() if each != unit]
    numerals = [byCell[cell] for cell, each in units.items() if each == unit]
    if _isNumeral("0" + unit) and all(map(_isNumeral, odd)):
        return True  # $5 beside €5, or beside 5
    hasFractions = not all(numeral.lstrip("+-").isdigit() for numeral in numerals)
    if not _areFew(len(odd), len(units)):
        # Such a column must not pass for free text, unless it holds codes as tickets have them.
        areCodes = not hasFractions and len(odd) > 20
        return len(odd) < len(numerals) and _isMostlyDifferent(field) and not areCodes
    if re.fullmatch(r"(?i)#.*|null|[-.]+", odd[0]):
        return True  # a gap, as a spreadsheet or a database writes one
    if unit.isalpha() and any(re.search(r"\d", cell) and not _isNumeral(cell) for cell in odd):
        return _isMostlyDifferent(field)  # 1 year, 2 years, 10+ years
    rows = len(field.cells)
    isLone = not unit and rows >= 20 and sum(map(field.cells.count, odd[:2])) == 1  # an O among 0s
    areMany = len(numerals) > min(5, rows / 2) and max(map(len, numerals)) > 1  # 40 to 80, "heavy"
    return isLone or areMany or hasFractions


def _areFew(odd: int, cells: int) -> bool:
    return odd <= max(2, cells / 10) and 2 * odd < cells


def _readGuessed(field: _Field) -> Row:
    """Read a training column, say what its form leaves out, and complete that form."""
    form = field.form
    if form.isMeasured is False and not field.sheet.file:
        field.gaps = []
        return field.cells  # Python's own categories stay just as they are.
    code = _codeAmong(field) if form.kind == "text" and form.isMeasured is None else None
    if code:
        field.note(f"kept codes such as {code} as categories (--numeric)")
    if form.unit == _HOURS:
        field.note("read times of day as hours (--categorical keeps them)")
    elif form.unit:
        field.note(f"dropped the unit {_text(form.unit)} (--categorical keeps it)")
    values = _readColumn(field)
    field.form = field.form._replace(decimal=field.decimal)
    if form.unit == "%":
        field.form = field.form._replace(span=_spanOf(values))
    return values


def _readClasses(field: _Field, regression: bool | None) -> Row:
    """Return each row's class, or None.

    A class keeps its spelling, as in '5G' or '01', unless its numbers make a regression. In Python
    it keeps the user's own cells, so that an answer equals the class of its row.
    """
    sheet = field.sheet
    isSettled = field.form.isMeasured is not None
    form = _guessForm(field)
    isSuspect = len(field.cells) >= 30 and not isSettled and "target" not in sheet.options
    if isSuspect and _isMostlyDifferent(field) and _isIdentifier(field):
        sheet.fail(f"{_item(form.name)} looks like an identifier; name the class by --target")
    if form.kind == "date":
        field.form = form._replace(kind="text")
    if form.kind != "numeric":
        classes = _readGuessed(field)
        return classes if sheet.file else _asSpelt(classes, field)

    isPadded = any(re.fullmatch(r"0\d", text) for text in field.texts.values())
    if field.texts and not isSettled and (form.unit or isPadded or not sheet.file):
        numbers = _readColumn(field)
        if regression is None:
            regression = _areMeasurements([number for number in numbers if number is not None])
        if not regression:
            return _asSpelt(numbers, field)
    return _readGuessed(field)


def _asSpelt(classes: Row, field: _Field) -> Row:
    """Return for each class the first cell that was read as it, or one that needed no reading."""
    spellings: dict[Cell, Cell] = {None: None}
    for label, cell in dict.fromkeys(zip(classes, field.cells)):
        if label not in spellings or label == cell:
            spellings[label] = field.texts[cell] if field.sheet.file else cell
    return list(map(spellings.get, classes))


def _areMeasurements(targets: Sequence[Cell]) -> bool:
    """Tell a last column of measurements from one of classes."""
    values = set(targets)
    if _kindOf(values) != "codes":
        return False
    if not _areWhole(values):
        return True
    distinct = len(values)
    rows = len(targets)
    areRecurring = rows >= 2 * distinct  # 10, 20, 10, 20
    areLikeCodes = _areCodes(values) and (distinct < rows or distinct <= 2)  # 1, 2, 3, 3
    if distinct <= 10 and (areRecurring or areLikeCodes):
        return False
    isRun = 0 <= min(values) <= 1 and max(values) < 2 * distinct  # 0 to 25, for letters
    areMuchRepeated = distinct <= 100 and rows >= 5 * distinct
    if isRun or areMuchRepeated:
        raise DTreeError(
            f"the last column's {distinct} whole numbers could be classes or measurements; "
            "say regression=False or regression=True (--no-regression or --regression)"
        )
    return True


def _noteMissing(sheet: _Sheet, fields: list[_Field]) -> None:
    places = defaultdict(list)
    for field in fields:
        for mark in dict.fromkeys(_tidy(_text(cell)) for cell in field.gaps):
            places[mark].append(_item(field.form.name))
    for mark, names in places.items():
        what = f"{_item(mark)} as missing (--missing)" if mark else "empty cells as missing"
        isLoss = bool(mark) and "missing" not in sheet.options
        sheet.note(f"took {what} in {_some(names)}", isLoss)


# ---- Rows that are not data ----

_TOTAL = re.compile(r"(?i) *((grand |sub-? ?)?totals?|合计|总计|小计)\W*$")


def _hasText(cells: Iterable[str]) -> bool:
    return bool("".join(cells).strip())


def _loosely(row: Row) -> list[str]:
    return [str(cell).strip().casefold() for cell in row]


def _copiesOf(top: Row, columns: Sequence[Row]) -> Places:
    """Return the numbers of the rows that equal this one, but for case and spaces."""
    copies: Places = range(len(columns[0]))
    for heading, cells in zip(_loosely(top), columns):
        texts = _loosely(_pick(cells, copies))
        copies = [number for number, text in zip(copies, texts) if text == heading]
    return copies


def _withoutHeaders(sheet: _Sheet) -> _Sheet:
    """Skip the header where joined files repeat it."""
    if "word" not in map(_shape, filter(None, sheet.top)):
        return sheet
    copies = _copiesOf(sheet.top, list(sheet.columns.values()))
    if not copies:
        return sheet
    rest = sheet.only(sorted(set(range(len(sheet.lines))).difference(copies)))
    if all(cells[copies[0]] in set(rest.columns[name]) for name, cells in sheet.columns.items()):
        return sheet  # It is a row, such as "a,b" under "A,B".
    line = sheet.lines[copies[0]]
    sheet.note(f"skipped the header where it recurs, first on line {line}", not sheet.file)
    return rest


def _withoutUnlabelled(field: _Field, classes: Row, isNoted: bool = True) -> _Sheet:
    sheet = field.sheet
    kept = [number for number, label in enumerate(classes) if label is not None]
    if not kept:
        sheet.fail(f"no row has a value for {field.form.name}, the class")
    if isNoted and len(kept) < len(classes):
        marks = sorted({_item(_tidy(_text(cell))) for cell in field.gaps} - {'""'})
        how = f", taking {_some(marks)} as missing (--missing)" if marks else ""
        sheet.note(
            f"left out {_plural(len(classes) - len(kept), 'row')} with no class{how}", isLoss=True
        )
    return sheet.only(kept)


def _refuseOddRows(sheet: _Sheet, isCategorical: bool) -> None:
    """Refuse rows that would pass for data: Python's lists, totals, or a second header."""
    columns = list(sheet.columns.values())
    cells = columns[0]
    isChecked = len(cells) >= 3 and not isCategorical
    mayBeHeader = isChecked and sheet.file and sheet.top and "header" not in sheet.options
    if sheet.file and re.fullmatch(r" *\[[^]]*", cells[0]) and "]" in columns[-1][0]:
        cell, problem = cells[0], "a Python list; remove the brackets"
    elif isChecked and _TOTAL.match(str(cells[-1])) and Counter(cells)[cells[-1]] == 1:
        cell, problem = cells[-1], "a row of totals; delete it, or see --categorical"
    elif mayBeHeader and all(3 * len(set(c)) <= len(c) and c.count(c[0]) == 1 for c in columns):
        cell, problem = cells[0], "a second header; delete one, or keep this row by --header"
    else:
        return
    _Field(sheet, _Form(sheet.names[0])).refuse(cell, f"starts {problem}")


def _writtenOut(sheet: _Sheet, name: Hashable) -> _Sheet:
    """Return the sheet with each row as many times as a column says."""
    [field] = _fieldsOf(sheet, [_Form(name, "numeric")])
    counts = _readColumn(field)
    for cell, count in zip(field.cells, counts):
        if count is None or count < 0 or count % 1:
            field.refuse(cell, "is not a count of rows; for shares, see --weights")
    if not 0 < sum(counts) <= _MAX_LINES:
        sheet.fail(
            f"{name} counts {_text(sum(counts))} rows; expected 1 to the limit of {_MAX_LINES:,}"
        )
    sheet.note(f"each line stands for as many rows as {_item(name)} says")
    runs = map(repeat, range(len(counts)), map(int, counts))
    return sheet.only(list(chain.from_iterable(runs)))


# ---- Identifiers, which would win every split ----

_ID_NAME = re.compile(  # customer_id, OrderId, S.No, 编号; but not humid or PAID
    r"(?i:(.*[\W_])?([prstu]?id|uuid)|id[\W_].*|(s\.? ?)?no\.?|index|name|#|unnamed: 0.*)"
    r"|.*[^A-Z]I[dD]|.*(编号|序号|学号|姓名)|样本"
)
_NAMELESS = re.compile(r"\s*|Unnamed: \d+(\.\d+)?")  # The second is how pandas reads the first.


def _withoutIdentifiers(sheet: _Sheet, fields: list[_Field], counter: Hashable) -> list[_Field]:
    """Guess the features' forms. Return those that are no identifiers, nor nameless and empty."""
    headings = dict(zip(sheet.columns, sheet.top))
    first, *_ = sheet.columns
    kept, identifiers = [], []
    for field in fields:
        name = field.form.name
        isNameless = bool(_NAMELESS.fullmatch(headings.get(name, "")))
        if isNameless and not (field.texts or field.typed or _hasText(field.gaps)):
            continue
        kept.append(field)
        isAsked = field.form.isMeasured is not None or "features" in sheet.options
        _guessForm(field)
        isIndex = name == first and name in headings and (isNameless or name == "index")
        if not isAsked and (name == counter or _isIdentifier(field, isIndex)):
            identifiers.append(name)
    if len(identifiers) == len(kept):  # Something must be left, and a count is better than names.
        identifiers = identifiers[1:] if identifiers[:1] == [counter] else []
    if identifiers:
        names = _some(list(map(_item, identifiers)))
        sheet.note(f"left out as identifiers: {names} (--numeric, --categorical)", isLoss=True)
    return [field for field in kept if field.form.name not in identifiers]


def _rowNumber(sheet: _Sheet) -> Hashable:
    """Return the first column if it counts the rows: from 1 or, if it has no name, from 0.

    Some rows may have been deleted, as in 1, 2, 4, 5, 6. But 1, 2, 4, 8, 16 is a measurement.
    """
    numbers: list[int] = []
    for cell in sheet.columns[sheet.names[0]]:
        found = re.fullmatch(r"(\d{1,15})([.,]0*)?", _tidy(str(cell)))  # 7, 007 or 7.0
        if not found or (numbers and int(found[1]) <= numbers[-1]):
            return None
        numbers.append(int(found[1]))
    steps = list(map(sub, numbers[1:], numbers))
    starts = [1] if sheet.top or "names" in sheet.options else [0, 1]
    isCount = len(numbers) >= 5 and numbers[0] in starts and 2 * steps.count(1) > len(steps)
    return sheet.names[0] if isCount else None


def _isIdentifier(field: _Field, isIndex: bool = False) -> bool:
    """Tell free text, or words or whole numbers under a name like ID. NO over 12.5 is a gas.

    Joined tables repeat their IDs a few times. But a store_id with few values is a category.
    """
    kind = field.form.kind
    if kind == "text" and _isMostlyDifferent(field):
        return True
    if not (isIndex or _ID_NAME.fullmatch(str(field.form.name)[-100:])):
        return False
    values, rows = _valuesAndRows(field)
    areMany = values > max(1, rows / 2) or values >= max(10, rows / 4)
    if kind != "numeric":
        return kind == "text" and areMany
    mark = field.decimal or "."  # If it cannot read a number, the other one may.
    numerals = field.quantities[0].values()
    numbers = [_number(each, mark) or _number(each, _OTHER[mark]) for each in numerals]
    return (areMany or (isIndex and values > 1)) and _areWhole([*numbers, *field.typed])


def _isMostlyDifferent(field: _Field) -> bool:
    """Tell free text or names: all different from 10 rows up, or over half from 30."""
    values, rows = _valuesAndRows(field)
    return values == rows >= 10 or (rows >= 30 and values > rows / 2)


def _valuesAndRows(field: _Field) -> tuple[int, int]:
    """Return how many different cells a column has, and how many in all, gaps aside."""
    values = {*field.texts, *field.typed}
    return len(values), sum(map(values.__contains__, field.cells))


# ======================================================================================
# 5. The walk down a tree
# ======================================================================================
#
# A row goes down one branch, down several if it lacks the value, or stops where its value has no
# branch. _ways decides which. _walk lists one row's _Steps, and an _Index answers many rows fast.

Ways = list[tuple[Test, float]]  # branches, each with how much of a row takes it
Ends = list[tuple[float, _Summary]]  # how much of a row ends up among which training rows
Unseen = tuple[Hashable, Cell]  # a feature, and a value of it that found no branch

# ---- One step ----


class _Query(NamedTuple):
    """A row to classify."""

    labels: Labels
    row: Row
    schema: _Schema | None


def _ways(tree: Tree, query: _Query) -> tuple[Cell, Ways]:
    """Return a row's value at the top of a tree, and where it goes: nowhere if that is unseen."""
    [(feature, branches)] = tree.items()
    if feature not in query.labels:
        raise DTreeError(
            f"the tree tests {_brief(feature)}, which is not in {_brief(query.labels)}"
        )
    value, test = _lookUp(feature, branches, query)
    if test is not None:
        return value, [(test, 1.0)]
    if value is None:
        return None, _waysWithout(branches, query)
    _checkOrder(feature, branches, value, query)
    return value, []


def _lookUp(feature: Hashable, tests: Tests, query: _Query) -> tuple[Cell, Test]:
    """Return a row's value and the test that it passes, or None.

    A cell that finds its branch is never looked at again. Any other is first read by its form.
    """
    value = _plain(query.row[query.labels.index(feature)])
    test = _findBranch(tests, value)
    if test is not None or value is None:
        return value, test
    form = query.schema.forms.get(feature) if query.schema else None
    if form is None:
        _checkTests(feature, tests)
        form = _formOfTests(feature, tests)
    elif not form.words:  # They were not stored, or the tree was edited.
        form = form._replace(words=_formOfTests(feature, tests).words)
    if _isValue(value) and value not in form.words:
        value = _readCell(value, form)
    expected, types = _KINDS[form.kind]
    if value is not None and not (_isValue(value) and isinstance(value, types)):
        raise DTreeError(f"{_brief(feature)}: expected {expected}, got {_brief(value)}")
    test = _findBranch(tests, value)
    return value, _KNOWN if test is None and value is not None and _KNOWN in tests else test


def _findBranch(tests: Tests, value: Cell) -> Test:
    """Return the branch for a plain value, or None if it has none."""
    if value is None:
        return _MISSING if _MISSING in tests else None
    try:
        return value if value in tests else _passedTest(tests, value)
    except (KeyError, TypeError, ValueError):  # The value, or a test, is of the wrong kind.
        return None


def _waysWithout(branches: Branches, query: _Query) -> Ways:
    """Return where a row goes that lacks the value."""
    summaries = _summaries(branches)
    if not summaries:
        leaves = list(map(_countLeaves, branches.values()))
        total = sum(leaves)
        return [(test, count / total) for test, count in zip(branches, leaves)]
    if branches.surrogates is None:
        size = branches.total.size
        return [(test, each.size / size) for test, each in summaries.items() if each.size]
    _, _, test = _findStandIn(branches, query)
    return [(test, 1.0)]


def _findStandIn(branches: Branches, query: _Query) -> tuple[Hashable, Cell, Test]:
    """Return the first surrogate that can place a row, its value, and the branch that it picks.

    If none can, the first two are None and the branch is the larger one.
    """
    summaries = branches.summaries
    for feature, routes, _ in _surrogates(branches):
        if feature in query.labels:
            value, route = _lookUp(feature, routes, query)
            if route is not None:
                return feature, value, list(summaries)[routes[route]]
    return None, None, max(summaries, key=lambda t: summaries[t].grownSize or summaries[t].size)


def _checkOrder(feature: Hashable, branches: Branches, value: Cell, query: _Query) -> None:
    """Refuse a value that has no branch because the labels are not in the order of the row."""
    labels, row, schema = query
    columns = schema.labels if schema else []
    if feature in columns and 0 <= len(row) - len(columns) <= 1 and labels != columns:
        cell = _plain(row[columns.index(feature)])
        if _findBranch(branches, cell) is not None:
            raise DTreeError(
                f"{_brief(feature)} has no branch {_brief(value)}: the row seems to be in the "
                f"table's order, {_brief(columns)}, but the labels are {_brief(labels)}"
            )


# ---- A whole row ----


class _Step(NamedTuple):
    """A row's way through one split."""

    depth: int
    share: float  # how much of the row takes it
    feature: Hashable
    value: Cell
    branches: Any
    test: Test  # None if the value has no branch
    hasCounts: bool
    end: _Summary | None  # the training rows there, if the walk ends


def _walk(tree: Tree, query: _Query, share: float = 1.0, depth: int = 1) -> list[_Step]:
    """Return a row's steps from the top down."""
    feature, branches = _top(tree)
    if not branches:
        return []
    summaries = _summaries(branches)
    hasCounts = bool(summaries)
    value, ways = _ways(tree, query)
    if not ways:
        return [_Step(depth, share, feature, value, branches, None, hasCounts, _voteAtTop(tree))]
    steps = []
    for test, part in ways:
        below = branches[test]
        end = None if isinstance(below, dict) else summaries.get(test) or _voteOfLeaves(below)
        steps.append(_Step(depth, share * part, feature, value, branches, test, hasCounts, end))
        steps += _walk(below, query, share * part, depth + 1)
    return steps


def _voteAtTop(tree: Tree) -> _Summary:
    """Return what answers for a value with no branch: the node's rows, or else its leaves."""
    branches: Branches = _branchesOf(tree)
    return branches.total if _summaries(branches) else _voteOfLeaves(tree)


def _voteOfLeaves(tree: Tree) -> _Summary:
    """With no training counts, each leaf votes once."""
    return _vote(dict(Counter(_leaves(tree))))


def _outcome(tree: Tree, steps: list[_Step], say: Say | None = None) -> _Summary:
    """Return the training rows where a walk ends, and `say` if it met an unseen value."""
    unseen = [(step.feature, step.value) for step in steps if step.test is None]
    _reportUnseen(unseen[:1], 1, say)
    ends = [(step.share, step.end) for step in steps if step.end]
    return _mix(tree, ends) if ends else _voteOfLeaves(tree)


def _mix(tree: Tree, ends: Ends) -> _Summary:
    """Return the training rows where a walk ends, mixed by its shares if it ends in several."""
    if len(ends) == 1:
        _, end = ends[0]
        return end
    root = getattr(_branchesOf(tree), "total", None)
    votes = dict.fromkeys(root.counts if root else (), 0.0)  # The table's order settles a tie.
    for share, end in ends:
        size = end.size or fsum(end.counts.values())
        for label, count in (end.counts or {end.answer: size}).items():
            votes[label] = votes.get(label, 0.0) + share * count / size
    return _Summary(_heaviest(votes), 1.0, 0.0, votes)


def _reportUnseen(unseen: list[Unseen], rows: int, say: Say | None) -> None:
    if not unseen or not say:
        return
    example = " = ".join(map(_text, unseen[0]))
    share = f"{len(unseen)} of {_plural(rows, 'row')}"
    note = f"{share} met a value unseen at that node, such as {example}"
    if len(unseen) == rows >= 20:
        raise DTreeError(f"{note}; is that column written as it was in training?")
    say(note)


# ---- Many rows ----


def _outcomes(
    tree: Tree, labels: Labels, rows: DataSet, schema: _Schema | None, say: Say | None = None
) -> list[_Summary]:
    """Return each row's _outcome."""
    if _isLeaf(tree):
        end = schema.summary if schema and schema.summary else _voteOfLeaves(tree)
        return [end._replace(answer=tree)] * len(rows)
    if schema and rows:
        forms = _formsFor(labels, schema)
        areMeasured = [form.isNeeded and form.kind in ("numeric", "date") for form in forms]
        if str in map(type, compress(rows[0], areMeasured)):  # Whole columns of text read faster.
            columns = dict(zip(labels, zip(*rows)))
            rows = _readLater(_Sheet(columns, range(1, len(rows) + 1), {}), forms)
    index = _Index(tree, labels, schema)
    try:
        for row in rows:
            ends: Ends = []
            index.follow(index.start, row, 1.0, ends)
            index.outcomes.append(_mix(tree, ends))
    except DTreeError as error:
        raise DTreeError(f"row {len(index.outcomes) + 1}: {error}") from None
    _reportUnseen(list(index.unseen.values()), len(rows), say)
    return index.outcomes


Node = Any  # a _Junction, or the _Summary where a row ends
Onward = list[tuple[Node, float]]  # Ways, with nodes in place of tests


class _Junction:
    """A split with its column number, and with what earlier rows found out about its values."""

    __slots__ = ("asked", "axis", "below", "byValue", "high", "low", "threshold", "tree")

    def __init__(self, tree: Tree, axes: dict[Hashable, int]) -> None:
        self.byValue: dict[Cell, Node] = {}
        self.asked: dict[Cell, tuple[Onward, Unseen | None]] = {}
        self.threshold: float | None = None  # If it has one, `low` and `high` are its two sides.
        feature, branches = _top(tree)
        self.tree = tree
        self.axis = axes.get(feature, 0)  # _ways refuses an absent feature.
        self.below: dict[Test, Node] = {}
        summaries = _summaries(branches)
        for test, subtree in branches.items():
            if isinstance(subtree, dict):
                self.below[test] = _Junction(subtree, axes)
            else:
                self.below[test] = summaries.get(test) or _voteOfLeaves(subtree)
        if feature in axes:
            self.learnTests(list(branches))

    def learnTests(self, tests: list[Test]) -> None:
        """Note the branch of each value that a test names, or the two sides of a threshold."""
        bound = tests[0][-1] if _signOf(tests[0]) == "<=" else None
        if type(bound) in _NUMBERS and tests == [("<=", bound), (">", bound)]:
            self.threshold = bound
            self.low, self.high = self.below.values()
        elif tests == [_MISSING, _KNOWN]:
            self.threshold = inf  # Every number is known.
            self.low = self.below[_KNOWN]
        elif set(map(_signOf, tests)) in ({"="}, {"in"}):
            for test in reversed(tests):  # The first subset to hold a value wins it.
                self.byValue.update(dict.fromkeys(_members(test), self.below[test]))


class _Index:
    """A tree made ready for many rows. It asks _ways once for a value, and keeps the answer."""

    def __init__(self, tree: Tree, labels: Labels, schema: _Schema | None) -> None:
        self.labels = labels
        self.schema = schema
        self.start = [(_Junction(tree, _places(labels)), 1.0)]
        self.outcomes: list[_Summary] = []
        self.unseen: dict[int, Unseen] = {}  # the first that each row met
        if not labels:
            _ways(tree, _Query(labels, [], schema))  # to say what is absent

    def follow(self, onward: Onward, row: Row, share: float, ends: Ends) -> None:
        """Add to `ends` wherever a share of the row ends up from these nodes."""
        for node, part in onward:
            while type(node) is _Junction:
                value = row[node.axis]
                if node.threshold is not None and type(value) in _NUMBERS and value == value:
                    node = node.low if value <= node.threshold else node.high
                elif type(value) in _PLAIN_OR_NONE and value in node.byValue:
                    node = node.byValue[value]
                else:
                    self.follow(self.ask(node, row), row, share * part, ends)
                    break
            else:
                ends.append((share * part, node))

    def ask(self, junction: _Junction, row: Row) -> Onward:
        """Return where a row goes from a junction, and keep that for other rows like it."""
        cell = _plain(row[junction.axis])
        if not _isCollection(cell) and cell in junction.asked:
            onward, unseen = junction.asked[cell]
        else:
            [(feature, branches)] = junction.tree.items()
            value, ways = _ways(junction.tree, _Query(self.labels, row, self.schema))
            onward = [(junction.below[test], part) for test, part in ways]
            onward = onward or [(_voteAtTop(junction.tree), 1.0)]
            unseen = None if ways else (feature, value)
            if value is not None or not getattr(branches, "surrogates", None):
                junction.asked[cell] = onward, unseen  # With surrogates, other cells matter too.
                if len(ways) == 1:  # Later rows need not even ask.
                    junction.byValue[cell], _ = onward[0]
        if unseen:
            self.unseen.setdefault(len(self.outcomes), unseen)
        return onward


# ======================================================================================
# 6. Pruning
# ======================================================================================
#
# A full tree fits the noise in its rows (过拟合), and pruning (剪枝) puts leaves in place of the
# subtrees that do not earn their keep. Every method compares what a node costs as a leaf with what
# its subtree costs. They differ in the cost, and in whether they start at the top or the bottom:
#
#     reduced-error, early   the errors on validation rows (验证集)
#     cost-complexity        the training errors, and alpha for each leaf (代价复杂度)
#     entropy                rows * entropy, and alpha for each leaf: Li Hang's loss (损失函数)
#     pessimistic            the training errors, and a half for each leaf (悲观剪枝)
#     error-based            the most errors that are likely, given those in training
#     minimum-error          the errors to expect, if each class had one more row in the leaf
#
# So _cutBack does the cutting for all of them. Only C4.5's subtree raising, which moves rows, has
# a recursion of its own. What was done goes into notes, which the explanation puts into words.

Path = tuple[tuple[Hashable, Test], ...]  # (feature, test) for each step from the root
Costs = Callable[[Branches], tuple[float, float]]  # of a node as a leaf, and of its branches


class _Pruner(NamedTuple):
    unit: str  # what its costs are in
    isTopDown: bool = False  # It judges a split before the ones below it.
    slack: float = 0.0  # how much more a leaf may cost and still win


# A note is a line of text, or for a cut (where, what replaced it, unit, new cost, old cost).
Notes = list[Union[str, tuple[Path, str, str, float, float]]]


def _train(table: _Table) -> Tree:
    table = _holdOut(table)
    return _prune(_growUnpruned(table), table)


def _growUnpruned(table: _Table) -> Tree:
    """Pick the grower as createTree does. A reader may paste over that, so we cannot call it."""
    if table.isForTheChapter:
        return _withCounts(growTree(table.rows, list(table.labels)), table.root())
    return _growBeyondTheBook(table)


@_collectorPaused()
def _prune(tree: Tree, table: _Table, notes: Notes | None = None) -> Tree:
    """Cut a grown tree back (后剪枝), and then let any weights of classes name its leaves."""
    notes = [] if notes is None else notes
    rules = table.rules
    if rules.isQuinlan:  # Even unpruned, C4.5 collapses subtrees that fix no training error.
        tree, _ = _cutBack(tree, _TRAINING_ERRORS, _COLLAPSE, notes)
    if rules.prune == "cost-complexity" and rules.alpha is None:
        table = table._replace(rules=rules._replace(alpha=_chooseAlpha(tree, table, notes)))
    if rules.prune == "error-based" and not rules.isBinary:
        # Only a branch for each value has room for the categories that raising would bring.
        tree, _ = _raiseOrCut(tree, table.root(), notes)
    elif rules.prune != "none":
        if "validation" in table.options:  # Rows that are all unseen would cut it to a leaf.
            with _errorsFrom("validation"):
                _outcomes(tree, table.labels, table.validation or (), table.schema, lambda _: None)
        tree, _ = _cutBack(tree, _costsOf(tree, table), _PRUNERS[rules.prune], notes)
    return _reweigh(tree, table) if table.votes else tree


def _costsOf(tree: Tree, table: _Table) -> Costs:
    if table.validation:
        return _heldOutCosts(tree, table)
    if table.rules.prune == "pessimistic":
        return _pessimisticCosts
    return _charging(partial(_leafCost, table))


def _reweigh(tree: Tree, table: _Table) -> Tree:
    """Return the tree with its counts, and so its answers, weighed by class."""
    if _isLeaf(tree):
        return _withVotes(table.root().summary, table).answer
    for _, branches in _forks(tree):
        branches.total = _withVotes(branches.total, table)
        for test, summary in branches.summaries.items():
            branches.summaries[test] = weighed = _withVotes(summary, table)
            if _isLeaf(branches[test]):
                branches[test] = weighed.answer
    return tree


def _withVotes(summary: _Summary, table: _Table) -> _Summary:
    counts = {label: count * table.votes[label] for label, count in summary.counts.items()}
    return _vote(counts, True, table.rare)._replace(grownSize=summary.size)


def _cutBack(
    tree: Tree, costs: Costs, pruner: _Pruner, notes: Notes, path: Path = ()
) -> tuple[Tree, float]:
    """Cut what costs no less than a leaf. Return the tree, and what it saves over a leaf."""
    feature, branches = _top(tree)
    if not branches:
        return tree, 0.0

    def cutBelow() -> float:
        saving = 0.0
        for test, subtree in branches.items():
            below = (*path, (feature, test))
            branches[test], saved = _cutBack(subtree, costs, pruner, notes, below)
            saving += saved
        return saving

    asLeaf, kept = costs(branches)
    if branches.isClear:
        kept = -inf  # It saves endlessly much, so it stays, and so do the splits above it.
    if not pruner.isTopDown:
        kept -= cutBelow()
    if asLeaf - _TIE * abs(asLeaf) <= kept + pruner.slack:
        notes.append((path, "a leaf", pruner.unit, asLeaf, kept))
        return branches.total.answer, 0.0
    if pruner.isTopDown:
        cutBelow()
    return tree, asLeaf - kept


# ---- Costs by formula ----


def _leafCost(table: _Table, leaf: _Summary) -> float:
    """Return what a leaf costs, in each of the textbooks' four methods that add leaves up."""
    rules = table.rules
    if rules.prune == "error-based":  # Quinlan 1993: the upper confidence limit of its errors
        return _upperLimit(rules.confidence, leaf.size, leaf.error)
    if rules.prune == "minimum-error":  # Niblett and Bratko: n * (e + K - 1) / (n + K)
        classes = len(table.classes)
        return leaf.size * (leaf.error + classes - 1) / (leaf.size + classes)
    price = rules.alpha or 0.0
    if rules.prune == "entropy" and rules.regression:
        # A bell curve's entropy is half of log2(variance). A tenth of a row at the root's variance
        # joins each leaf, or equal targets would cost -inf.
        variance = (leaf.error + 0.1 * table.variance) / (leaf.size + 0.1)
        return leaf.size / 2 * log2(variance) + price
    # Li Hang's rows * entropy + alpha, or Breiman's cost-complexity: error per row + alpha
    return _costBeforeAlpha(leaf, table) + price


def _charging(charge: Callable[[_Summary], float]) -> Costs:
    """Return the costs that follow from a charge for each leaf."""

    def costs(branches: Branches) -> tuple[float, float]:
        return charge(branches.total), fsum(map(charge, branches.summaries.values()))

    return costs


_TRAINING_ERRORS = _charging(lambda leaf: leaf.error)


_NORMAL = NormalDist()


def _upperLimit(confidence: float, n: float, e: float) -> float:
    """Return how many errors a leaf might really make, having made e in n rows."""
    if e < 1:  # The normal approximation fails here, so draw a line from the exact value at 0.
        atZero: float = n * (1 - confidence ** (1 / n))
        return atZero + e * (_upperLimit(confidence, n, 1) - atZero)
    if e + 0.5 >= n:
        return max(n, e)
    f = (e + 0.5) / n
    z = _NORMAL.inv_cdf(1 - confidence)
    spread = z * sqrt(f * (1 - f) / n + z * z / (4 * n * n))
    return n * (f + z * z / (2 * n) + spread) / (1 + z * z / n)


def _pessimisticCosts(branches: Branches) -> tuple[float, float]:
    """Quinlan 1987: add half an error a leaf, and keep what wins by a standard error."""
    charges = [leaf.error + 0.5 for leaf in _leafSummaries({"": branches})]
    kept = fsum(charges)
    size = branches.total.size
    standardError = sqrt(max(kept * (size - kept) / size, 0))
    return branches.total.error + 0.5, kept + standardError


# ---- Subtree raising, as in C4.5 ----
#
# C4.5 has a third choice at each node: to put its largest branch in its place, and send all the
# node's rows down that.


def _raiseOrCut(tree: Tree, node: _Node, notes: Notes, path: Path = ()) -> tuple[Tree, float]:
    """Return the best of the pruned subtree, a leaf and the largest branch, with its cost."""
    table, summary = node.table, node.summary
    asLeaf = _leafCost(table, summary)
    feature, old = _top(tree)
    if not old:
        return summary.answer, asLeaf

    dataSet = node.rows[:]
    branches = Branches(summary)
    kept = 0.0
    for test, subtree, child in _resend(tree, node):
        branches.summaries[test] = child.summary
        branches[test], cost = _raiseOrCut(subtree, child, notes, (*path, (feature, test)))
        kept += cost
    sizes = {test: each.size for test, each in reversed(branches.summaries.items())}
    largest = branches[_heaviest(sizes)]  # the last on a tie, as in Weka
    raised = asLeaf if _isLeaf(largest) else _costWith(largest, _Node(dataSet[:], table))

    pruner = _PRUNERS["error-based"]
    if asLeaf <= min(kept, raised) + pruner.slack:
        notes.append((path, "a leaf", pruner.unit, asLeaf, kept))
        return summary.answer, asLeaf
    if raised <= kept + pruner.slack:
        notes.append((path, "its largest branch", pruner.unit, raised, kept))
        return _raiseOrCut(largest, _Node(dataSet, table), notes, path)
    return {feature: _withEmptyBranches(branches, old)}, kept


def _costWith(tree: Tree, node: _Node) -> float:
    """Return the estimated errors of a subtree if all the node's rows went down it."""
    if _isLeaf(tree):
        return _leafCost(node.table, node.summary)
    return fsum([_costWith(subtree, child) for _, subtree, child in _resend(tree, node)])


# ---- Costs on rows held out ----


def _folds(table: _Table, count: int) -> Iterator[tuple[Places, Places]]:
    """Yield the numbers of each fold's rows to train on and to hold out, with classes even."""
    order = list(range(table.rowCount))
    random.Random(table.rules.seed).shuffle(order)
    places = [table.classes.get(row[-1], 0) for row in table.rows]
    order.sort(key=places.__getitem__)
    for number in range(count):
        held = sorted(order[number::count])
        yield sorted(set(order).difference(held)), held


def _splitOff(table: _Table, training: Places, held: Places) -> _Table:
    return table._replace(
        rows=_pick(table.rows, training),
        weightedRows=_pick(table.weightedRows, training),
        validation=_pick(table.weightedRows, held),
    )


def _holdOut(table: _Table) -> _Table:
    """Set a third of the rows aside, if the pruner needs rows and was given none."""
    if table.validation or table.rules.prune not in _STEERED["validation"]:
        return table
    if table.rowCount < 3:
        raise DTreeError(f"{table.rules.prune} pruning needs validation rows, or 3 rows or more")
    return _splitOff(table, *next(_folds(table, 3)))


def _loss(summary: _Summary, cell: Cell) -> float:
    """Return what a leaf's answer costs on one row: an error, or the squared error."""
    actual, weight = _unpack(cell)
    if summary.counts:
        return 0.0 if summary.answer == actual else weight
    squared: float = (summary.answer - actual) ** 2
    return weight * squared


def _heldOutCosts(tree: Tree, table: _Table) -> Costs:
    """Return the costs that the validation rows run up."""
    asLeaf: dict[int, float] = defaultdict(float)  # by the id of a split's branches
    kept: dict[int, float] = defaultdict(float)
    for row in table.validation or ():
        for step in _walk(tree, _Query(table.labels, row, table.schema)):
            here = step.branches.total
            below = step.branches.summaries.get(step.test, here)
            asLeaf[id(step.branches)] += step.share * _loss(here, row[-1])
            kept[id(step.branches)] += step.share * _loss(below, row[-1])
    return lambda branches: (asLeaf[id(branches)], kept[id(branches)])


# ---- Choosing alpha by cross-validation ----
#
# As the price of a leaf rises, the best subtree shrinks in steps, from the full tree to the root
# alone. CART finds the prices at which it steps, and lets cross-validation (交叉验证) pick one.


def _chooseAlpha(tree: Tree, table: _Table, notes: Notes) -> float:
    """Return the alpha with the least error in 10-fold cross-validation; the larger on a tie."""
    lost: dict[float, int] = defaultdict(int, {0.0: 0})  # alpha -> the leaves that go there
    for alpha, branches in _criticalAlphas(tree):
        lost[alpha] += len(branches) - 1
    critical = sorted(lost)
    if len(critical) == 1:
        return 0.0
    # Each tree of the sequence is tried in the middle of its range, and the root alone beyond it.
    alphas = [sqrt(low) * sqrt(high) for low, high in zip(critical, critical[1:])]
    errors = _errorsByAlpha(alphas, table)
    enough = min(errors) + 1e-9 * (errors[-1] - min(errors))
    best = max(k for k, error in enumerate(errors) if error <= enough)
    chosen = alphas[best] if best < len(alphas) else 2 * critical[-1]

    leaves = _countLeaves(tree)
    lines = [["from alpha", "leaves", "cross-validated error", ""]]
    for k, (alpha, error) in enumerate(zip(critical, errors)):
        leaves -= lost[alpha]
        lines.append([_short(alpha), str(leaves), _short(error), "<- best" if k == best else ""])
    notes += [
        "alpha is the price of a leaf in error per row: the share of rows wrong, or the mean",
        "squared error. rpart's cp is alpha divided by the root's error per row.",
        *["  " + line for line in _formatTable(lines, ">>><")],
        f"Cross-validation chose alpha = {_short(chosen)}.",
    ]
    return chosen


def _errorsByAlpha(alphas: list[float], table: _Table) -> list[float]:
    """Return the cross-validated error per row at each alpha, and last that of the root alone."""
    atRoot = 0.0
    savings = [0.0] * (len(alphas) + 1)  # [k]: by the splits that outlive just k of the alphas
    table = table._replace(rules=table.rules._replace(prune="none"))
    for fold in _folds(table, min(10, table.rowCount)):
        part = _splitOff(table, *fold)
        tree = _train(part)
        root = part.root().summary
        atRoot += fsum([_loss(root, row[-1]) for row in part.validation or ()])
        costs = _heldOutCosts(tree, part)
        for alpha, branches in _criticalAlphas(tree):
            asLeaf, kept = costs(branches)
            savings[bisect_left(alphas, alpha * (1 - 1e-9))] += asLeaf - kept
    errorsFromRoot = accumulate(reversed(savings[1:]), sub, initial=atRoot)
    return [error / table.rowCount for error in errorsFromRoot][::-1]


Link = tuple[float, int, list[Branches]]  # (error saved for each leaf added, leaves, the splits)


def _criticalAlphas(tree: Tree) -> Iterator[tuple[float, Branches]]:
    """Yield each split with the alpha at which weakest-link pruning removes it."""
    for rate, _, splits in _links(tree):
        alpha = rate / _branchesOf(tree).total.size
        yield from zip(repeat(float(f"{alpha:.10g}")), splits)  # Rounding must not part two rates.


def _links(tree: Tree) -> list[Link]:
    """Return the groups of splits that go together, the weakest first.

    The textbook gives each split t a strength, g(t) = (C(t) - C(Tt)) / (|Tt| - 1): the errors
    that its subtree saves, for each leaf that it adds. It cuts the weakest, and starts again.

    >>> def strengths(tree, dataSet, labels):
    ...     if isinstance(tree, dict):
    ...         classList = [row[-1] for row in dataSet]
    ...         asLeaf = len(dataSet) - classList.count(majorityCnt(classList))
    ...         kept = sum(classify(tree, labels, row) != row[-1] for row in dataSet)
    ...         [(feature, branches)] = tree.items()
    ...         yield (asLeaf - kept) / (getNumLeafs(tree) - 1)
    ...         for value, rows in groupByValue(dataSet, labels.index(feature)).items():
    ...             yield from strengths(branches[value], rows, labels)

    On Li Hang's applicants, with their homes left out, it and ours find the same weakest link:

    >>> dataSet = [row[:2] + row[3:] for row in createDataSet()[0]]
    >>> labels = ["年龄", "有工作", "信贷情况"]
    >>> tree = createTree(dataSet, labels)
    >>> min(strengths(tree, dataSet, labels)), _links(tree)[0][0]
    (0.5, 0.5)

    That goes over the whole tree after every cut. Ours goes up it once: a split takes with it the
    links below that are no weaker than itself, as those would still be standing when it is cut.
    """
    branches = _branchesOf(tree)
    if not branches:
        return []
    links = sorted(chain(*map(_links, branches.values())), key=_KEY)
    asLeaf, kept = _TRAINING_ERRORS(branches)
    saved = asLeaf - kept
    leaves = max(len(branches) - 1, 1)  # An edited chapter may split on a single value.
    splits = [branches]
    while links and links[-1][0] >= saved / leaves * (1 - 1e-9):  # It lasts as long as we do.
        rate, itsLeaves, itsSplits = links.pop()
        saved += rate * itsLeaves
        leaves += itsLeaves
        splits += itsSplits
    return [*links, (saved / leaves if saved > _TIE * asLeaf else 0, leaves, splits)]


# ---- The methods ----

_HELD_OUT = "error on validation rows"
_COLLAPSE = _Pruner("training errors", slack=0.001)
_PRUNERS = {
    # C4.5 gives the smaller tree a tenth of an error in hand.
    "error-based": _Pruner("estimated errors", slack=0.1 + _CRUMB),
    "pessimistic": _Pruner("pessimistic errors", isTopDown=True),
    "minimum-error": _Pruner("expected errors"),
    "reduced-error": _Pruner(_HELD_OUT),
    # Zhou Zhihua's pre-pruning keeps a split only if the validation rows gain by it at once.
    "early": _Pruner(_HELD_OUT, isTopDown=True),
    "cost-complexity": _Pruner("error per row + alpha * leaves"),
    "entropy": _Pruner("rows * entropy + alpha * leaves"),
}
_STEERED = {  # the methods that each option is for
    "confidence": ["error-based"],
    "validation": ["reduced-error", "early"],
    "alpha": ["cost-complexity", "entropy"],
}
_MEASURING = ("reduced-error", "early", "cost-complexity")  # They try the tree on other rows.


# ======================================================================================
# 7. The options
# ======================================================================================
#
# Each option is declared once: its name, what it _Takes, and its help. Its flag, its line in a
# docstring and its check all come from that. _settle then turns the options into _Rules.


class _Takes(NamedTuple):
    """A kind of value."""

    placeholder: str  # for --help; it also tells the command how to parse the flag
    check: Callable[[Any], Any] = lambda value: value  # returns the standard form, or raises


Menu = dict[str, tuple[_Takes, str]]  # options by name, each with what it takes and its help


def _oneOf(choices: Collection[str]) -> _Takes:
    def check(value: Any) -> str:
        for choice in choices:
            if str(value).lower() == choice.lower():
                return choice
        raise DTreeError(f"expected {_either(map(repr, choices))}, got {_brief(value)}")

    return _Takes("WHICH", check)


def _numberFrom(low: float, high: float = inf, *, isWhole: bool = False) -> _Takes:
    def check(value: Any) -> Any:
        number = _plain(value)
        types = [int] if isWhole else _NUMBERS
        if type(number) not in types or not (low <= number <= high and _isValue(number)):
            what = "a whole number" if isWhole else "a number"
            limit = "up" if high == inf else f"to {high}"
            raise DTreeError(f"expected {what} from {low} {limit}, got {_brief(number)}")
        return number

    return _Takes("N" if isWhole else "X", check)


def _asList(value: Any) -> list[Any]:
    """Return the items, taking a lone name as a list of one."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _checkYesOrNo(value: Any) -> bool:
    if value not in (True, False):
        raise DTreeError(f"expected True or False, got {_brief(value)}")
    return bool(value)


def _checkName(value: Any) -> Hashable:
    name: Hashable = _plain(value)
    if not _isValue(name):
        raise DTreeError(f"expected the name of one column, got {_brief(value)}")
    return name


def _checkWeights(weights: Any) -> list[float]:
    numbered = enumerate(_asSequence(weights, "one for each row"), 1)
    return [_checkWeight(weight, f"row {number}") for number, weight in numbered]


def _checkClassWeight(value: Any) -> str | Weights:
    if isinstance(value, str) and value == "balanced":
        return value
    if not hasattr(value, "items"):
        raise DTreeError(f"expected 'balanced' or a dict, got {_brief(value)}")
    return {_plain(k): _checkWeight(weight, f"class {_brief(k)}") for k, weight in value.items()}


def _checkWeight(weight: Cell, whose: str) -> float:
    number = _plain(weight)
    if not isinstance(number, _NUMBERS) or not 0 <= number <= 1e100:
        raise DTreeError(f"{whose}: expected a weight from 0 to 1e100, got {_brief(weight)}")
    return float(number)


def _checkSeparator(value: Any) -> str:
    separator = "\t" if value in ("tab", "\\t") else value
    if not isinstance(separator, str) or len(separator) != 1 or separator in '"\r\n':
        raise DTreeError(f"expected one character, got {_brief(value)}")
    return separator


_SWITCH = _Takes("", bool)
_YES_OR_NO = _Takes("YES/NO", _checkYesOrNo)
_LIST = _Takes("A,B", _asList)
_COLUMN = _Takes("COLUMN", _checkName)
_FILE = _Takes("FILE")
_FOLDS = _numberFrom(2, isWhole=True)._replace(placeholder="K")

_GROWING = {
    "algorithm": (_oneOf(_ALGORITHMS), "ID3 (the default), C4.5, CART (the default for a "
        "measurement) or hybrid (for a large file or frame)"),
    "criterion": (_oneOf(_CRITERIA), f"{_either(_CRITERIA)}, in place of the algorithm's "
        "own score"),
    "maxDepth": (_numberFrom(0, _MAX_DEPTH, isWhole=True), "the most tests on a path; "
        f"{_MAX_DEPTH} by default and at most"),
    "minSplit": (_numberFrom(1, isWhole=True), "the fewest rows in a node that is split"),
    "minLeaf": (_numberFrom(1, isWhole=True), "the fewest rows in a branch; in C4.5, in "
        "two of the branches, and 2 by default"),
    "minGain": (_numberFrom(0), "the least score, by the criterion, that is worth a split"),
    "surrogates": (_numberFrom(0, isWhole=True), "stand-ins for each two-way split; 5 if "
        "cells are missing, else 0"),
    "prune": (_oneOf(["none", *_PRUNERS]), _either(["none", *_PRUNERS])),
    "confidence": (_numberFrom(1e-9, 0.5), "for error-based pruning; lower prunes more; "
        "0.25 by default, or in hybrid 0.02"),
    "validation": (_FILE, "rows for reduced-error or early pruning; by default a third is "
        "held out"),
    "alpha": (_numberFrom(0), "the price of a leaf: for entropy pruning in bits, by default "
        "0.75 * log2(rows), or for a measurement log2(rows); "
        "for cost-complexity in error per row, by default cross-validated"),
    "seed": (_numberFrom(0, isWhole=True), "for hold-outs and folds; 0 by default"),
}  # fmt: skip
_WEIGHING = {
    "weights": (_Takes("COLUMN", _checkWeights), "a weight for each row, or for the command "
        "their column; only their proportions matter"),
    "classWeight": (_Takes("A,B", _checkClassWeight), "balanced, or a weight for each "
        "class: a dict, or for the command yes=5,no=1"),
}  # fmt: skip
_DESCRIBING = {
    "target": (_COLUMN, "the class's column; in a file, the last by default"),
    "regression": (_YES_OR_NO, "whether the class is a measurement; by default its values "
        "decide"),
    "categorical": (_LIST, "columns to keep, as categories"),
    "numeric": (_LIST, "columns to keep, as numbers to split at thresholds"),
}  # fmt: skip
_SELECTING = {
    "features": (_LIST, "the only columns to learn from"),
    "ignore": (_LIST, "columns to leave out, besides row numbers and other identifiers"),
    "counts": (_COLUMN, "the column that says how many rows each line stands for"),
}  # fmt: skip
_READING = {
    "header": (_YES_OR_NO, "whether the first row holds names; by default its cells decide"),
    "names": (_LIST, "a name for each column, in place of any header"),
    "separator": (_Takes("CHAR", _checkSeparator), "the character between cells, or tab; by "
        "default the one that gives even rows"),
    "encoding": (_Takes("NAME"), "such as gbk or utf-16; UTF-8 by default"),
}  # fmt: skip
_SPELLING = {
    "missing": (_Takes("A,B", lambda marks: tuple(map(str, _asList(marks)))), "what marks a "
        f"missing cell besides an empty one, in place of {_either(_MARKS)}"),
    "decimal": (_oneOf([".", ","]), "the decimal mark, . or , (the other may then group "
        "thousands)"),
    "dates": (_oneOf(_DATE_ORDERS), f"{_either(_DATE_ORDERS)}, for dates like 01/02/03"),
    "keepCase": (_SWITCH, "keep values like Yes and yes apart"),
}  # fmt: skip
_TREE_OPTIONS = _DESCRIBING | _GROWING | _WEIGHING
_FILE_OPTIONS = _DESCRIBING | _SELECTING | _READING | _SPELLING


def _document(function: Callable[..., Any], options: Menu) -> None:
    """Add a line for each option to a function's docstring."""
    lines = [textwrap.dedent(f"    {function.__doc__}").strip(), ""]
    for name, (_, text) in options.items():
        lines += textwrap.wrap(f"{name:12} {text}", 92, subsequent_indent=" " * 13)
    function.__doc__ = "\n".join(lines)


_document(createTree, _TREE_OPTIONS | _SPELLING)


def _checkOptions(given: Options, options: Menu, spell: Callable[[str], str] = str) -> Options:
    """Return the options that are not None, in standard form. A message names them by `spell`."""
    checked = {}
    for name, value in given.items():
        if name not in options:
            raise DTreeError(f"no option {name!r}; expected one of {', '.join(options)}")
        if value is not None:
            takes, _ = options[name]
            with _errorsFrom(spell(name)):
                checked[name] = takes.check(value)
    return checked


def _flag(name: str) -> str:
    return "--" + re.sub("[A-Z]", r"-\g<0>", name).lower()


# ---- From options to rules ----


_LARGE = 500  # From this many rows, a full tree is too large to read and mostly noise.
_MISFIT = {  # by whether the task is regression
    True: "does not fit: the last column is a measurement (see the regression option)",
    False: "does not fit: these are classes (see the regression option)",
}
_METHOD = ("algorithm", "criterion", "prune", "alpha", "validation")  # These rule out a choice.


def _settle(options: Options, regression: bool, suitsHybrid: bool) -> _Rules:
    """Return the algorithm's row of rules, overruled by the options."""
    chosen = _among(options, _Rules._fields)
    chosen["regression"] = regression
    if "alpha" in options:
        chosen.setdefault("prune", "cost-complexity")
    elif "validation" in options:
        chosen.setdefault("prune", "reduced-error")
    if suitsHybrid and not _among(options, _METHOD):
        chosen["algorithm"] = "hybrid"
    algorithms = _REGRESSORS if regression else _ALGORITHMS
    name = chosen.setdefault("algorithm", "CART" if regression else "ID3")
    if name not in algorithms:
        raise DTreeError(f"algorithm {name} {_MISFIT[True]}, which needs {_either(algorithms)}")
    rules = algorithms[name]._replace(**chosen)
    _checkCombination(rules, options)
    return rules


def _checkCombination(rules: _Rules, options: Options) -> None:
    algorithm, criterion, prune = rules.algorithm, rules.criterion, rules.prune
    misfit = _MISFIT[rules.regression]
    allowed = _CRITERIA[criterion].algorithms
    if algorithm not in allowed:
        raise DTreeError(f"criterion {criterion} needs {_either(allowed)}, not {algorithm}")
    if rules.regression != (criterion == "variance"):
        raise DTreeError(f"criterion {criterion} {misfit}")
    if rules.regression and prune not in ("none", "entropy", *_MEASURING):
        raise DTreeError(f"{prune} pruning counts classes, so it {misfit}")
    if rules.regression and "classWeight" in options:
        raise DTreeError(f"classWeight {misfit}")
    if "surrogates" in options and not rules.isBinary:
        raise DTreeError(f"surrogates need algorithm CART or hybrid, not {algorithm}")
    for name, methods in _STEERED.items():
        if name in options and prune not in methods:
            raise DTreeError(f"{name} is for {_either(methods)} pruning, but prune is {prune}")


# ======================================================================================
# 8. The checks at the door
# ======================================================================================
#
# A public function makes its arguments plain here, once, and the code behind it trusts them. Lists
# are the book's, and are taken as they are. Frames, dicts and named tuples become a _Sheet, which
# is read as a file is. _tabulate then settles all that growing needs, as a _Table.

Given = Union[Rows, _Sheet]  # a caller's rows: lists, or named data

# ---- Rows to train on ----


@_collectorPaused()
def _checkTable(dataSet: DataSet, labels: Any, asked: Options) -> _Table:
    options = _checkOptions(asked, _TREE_OPTIONS | _SPELLING)
    _checkSameOrder(dataSet, asked.get("weights"))
    given = _asGiven(dataSet)
    size = len(given.lines if isinstance(given, _Sheet) else given)
    try:
        rows, lines, schema = _readGiven(given, labels, options)
    except DTreeError as error:
        if not (_isCollection(labels) and len(labels) == size > 1):
            raise
        raise DTreeError(
            f"{error}. If you passed (X, y): put y in the table as its last column and pass "
            "the features' names as labels, or pass one frame and name the class by target="
        ) from None
    if "weights" in options:
        weights = options["weights"]
        if len(weights) != size:
            raise DTreeError(f"weights: expected {size}, one a row, got {len(weights)}")
        options["weights"] = [weights[line - 1] for line in lines]

    rows = _rowsThatWeigh(rows, options)
    table = _tabulate(rows, schema, options, isNamed=isinstance(given, _Sheet))
    if "validation" not in options:
        return table
    with _errorsFrom("validation"):
        given = _asGiven(options["validation"])
        held = _checkLabelled(given, table.labels, table.schema, table.labels)
    return _withValidation(table, held)


def _readGiven(
    given: Given, labels: Labels | None, options: Options
) -> tuple[Rows, Places, _Schema]:
    """Return the rows that have a class, the number of each from 1, and their columns."""
    target = options.get("target")
    if labels is None:
        if not isinstance(given, _Sheet):
            raise DTreeError("labels: expected a name for each feature, as the rows have none")
        if target is None:
            raise DTreeError(f"name the class by target=, one of {_brief(given.names)}")
        named = [target, *options.get("categorical", ()), *options.get("numeric", ())]
        given = given.renamed(named)
        labels = [name for name in given.columns if name != target]
    labels = _asSequence(labels, "labels")
    names = _checkLabels(labels)
    known = _carriedBy(labels, names)
    if not isinstance(given, _Sheet):
        for name in filter(options.get, _CONVENTIONS):
            raise DTreeError(f"{name} is for files, frames and dicts; lists are taken as they are")
        rows, lines = _labelledLists(given, names, target, known)
        return rows, lines, _asAsked(known, options)

    sheet = _withoutHeaders(_matched(given._replace(options=options), names, target, known))
    target = _findClass(sheet, names, target, known._replace(layout=[]))
    sheet.require([*names, target])
    if target != known.target.name:
        known = known._replace(target=_Form(target), layout=sheet.names, regression=None)
    sheet, rows, schema = _readTraining(sheet, _asAsked(known, options, sheet.declared))
    sheet.warn()
    return rows, sheet.lines, schema


def _carriedBy(labels: Labels, names: list[Hashable]) -> _Schema:
    """Return what loadDataSet's labels know of their file. Other labels know only their names."""
    sources = [getattr(label, "schema", None) for label in labels]
    forms = {}
    for name, source in zip(names, sources):
        forms[name] = source.forms[name] if source else _Form(name)
    schema: _Schema = next(filter(None, sources), _Schema({}, _Form(_UNNAMED), []))
    if not set(names) < set(schema.layout):
        schema = schema._replace(layout=[*names, schema.target.name])
    return schema._replace(forms=forms)


def _asAsked(schema: _Schema, options: Options, declared: Names = ()) -> _Schema:
    """Return the schema with what the options, or else a frame's types, say of its columns."""
    categorical = options.get("categorical", ())
    numeric = options.get("numeric", ())
    for name in [*categorical, *numeric]:
        if name not in schema.forms and name != schema.target.name:
            raise DTreeError(f"no feature {_brief(name)} among {_brief(schema.labels)}")
        if name in categorical and name in numeric:
            raise DTreeError(f"{_brief(name)} cannot be both categorical and numeric")

    def asked(form: _Form) -> _Form:
        if form.name in (*declared, *categorical, *numeric):
            form = form._replace(isMeasured=form.name in numeric)
        return form._replace(kind="mixed", words={}, isNeeded=True)

    forms = {name: asked(form) for name, form in schema.forms.items()}
    target = asked(schema.target)
    regression = False if target.isMeasured is False else schema.regression
    if options.get("algorithm", "CART") not in _REGRESSORS:
        regression = False
    elif options.get("criterion") == "variance":
        regression = True
    regression = options.get("regression", regression)
    return schema._replace(forms=forms, target=target, regression=regression)


def _tabulate(rows: Rows, schema: _Schema, options: Options, isNamed: bool = False) -> _Table:
    """Settle the columns, the rules, the weights and the schema for rows that all have a class."""
    *features, classList = zip(*rows)
    regression = _areMeasurements(classList) if schema.regression is None else schema.regression
    checked = list(map(_checkColumn, features, schema.forms.values()))
    plainFeatures = [cells for cells, _, _ in checked]
    if not all(map(is_, features, plainFeatures)):
        rows = _asRows([*plainFeatures, classList])

    columns = [column for _, column, _ in checked]
    schema = schema._replace(hasGaps=any(column.hasGaps for column in columns))
    isBookish = not (regression or schema.hasGaps or any(each.isMeasured for each in columns))
    rules = _settle(options, regression, isNamed and len(rows) >= _LARGE and not isBookish)
    if regression:
        _checkMeasurements(classList)
    forms = {}
    for axis, (_, column, form) in enumerate(checked):
        if rules.algorithm != "ID3" and form.isMeasured is None and column.kind == "codes":
            columns[axis] = column = _Column("numeric", True, column.hasGaps, sorted(column.values))
        words = {} if column.isMeasured else dict.fromkeys(column.values)
        forms[form.name] = form._replace(kind=column.kind, words=words)

    table = _tableOf(rows, columns, schema, rules, options)
    summary = table.root().summary
    kind = "numeric" if regression else _kindOf(table.classes)
    schema = schema._replace(
        forms=forms,
        target=schema.target._replace(kind=kind, words=dict.fromkeys(table.classes)),
        regression=regression,
        summary=_withVotes(summary, table) if table.votes else summary,
        criterion=rules.criterion,
        guess=_Node(rows, table).summary.answer if table.isWeighted else summary.answer,
    )
    return table._replace(schema=schema, isForTheChapter=not _whyNotTheChapter(table))


def _checkColumn(given: Row, form: _Form) -> tuple[Row, _Column, _Form]:
    """Return a feature's plain cells, and its kind: as asked, or else as ID3 would take it."""
    cells, values, form = _plainColumn(given, form)
    hasGaps = None in values
    values.pop(None, None)
    types = set(map(type, values))
    areDates = not types.isdisjoint({date, datetime})
    isMeasured = form.isMeasured
    if isMeasured is None:
        isMeasured = areDates or not (types.isdisjoint(_NUMBERS) or _areCodes(values))
    if not isMeasured:
        sample = cells[:99]
        if types == {str} and len(cells) > 999 and len(set(map(id, sample))) > len(set(sample)):
            firstCopies = dict(zip(values, values))  # Equal text counts faster as one object.
            cells = list(map(firstCopies.get, cells))
        return cells, _Column(_kindOf(values), False, hasGaps, _places(values)), form

    for value in () if types.issubset(_NUMBERS) else values:
        if not isinstance(value, date if areDates else _NUMBERS):
            raise DTreeError(
                f"feature {_brief(form.name)}: expected {'dates' if areDates else 'numbers'}, got "
                f"{_brief(value)}; write None for a missing value, or name it in categorical="
            )
    if not areDates:
        return cells, _Column("numeric", True, hasGaps, sorted(values)), form
    times = dict(zip(values, map(_asTime, values)))
    column = _Column("date", True, hasGaps, sorted(set(filter(None, times.values()))))
    return list(map(times.get, cells)), column, form


def _tableOf(
    rows: Rows, columns: list[_Column], schema: _Schema, rules: _Rules, options: Options
) -> _Table:
    """Return the table of some plain rows, with the classes, weights and limits that they set."""
    counts = Counter([] if rules.regression else _classesOf(rows))
    rare = counts.most_common()[-1][0] if rules.isHybrid and len(counts) == 2 else None
    table = _Table(
        rules, schema.labels, columns, schema, _places(counts), rows, rows, options, rare
    )
    table = _withWeights(table)
    if rules.regression:
        table = table._replace(variance=table.root().summary.error / len(rows))
    return table._replace(rules=_withLimits(table))


def _withLimits(table: _Table) -> _Rules:
    """Return the rules, with the defaults that depend on the table."""
    rules = table.rules
    rowCount = table.rowCount
    if table.schema.hasGaps and rules.isBinary:
        rules = rules._replace(surrogates=table.options.get("surrogates", 5))
    elif table.schema.hasGaps and not rules.isQuinlan:
        # ID3 has no minLeaf to stop it chasing crumbs. These limits spare a textbook's table.
        rules = rules._replace(
            minError=min(1, rowCount / 100), minPiece=min(0.1, rowCount / 20_000)
        )
    if rules.isHybrid and rules.regression:
        rules = rules._replace(minError=0.001 * table.variance * rowCount)
    if rules.prune == "entropy":
        usual = log2(rowCount) if rules.regression else 0.75 * log2(rowCount)
        rules = rules._replace(alpha=table.options.get("alpha", usual))
    return rules


_CHAPTER_CELLS = 200_000  # Beyond this, plain code is too slow.
_CHAPTER_READS = 2_000_000  # It reads all of a node's rows for each value of the chosen feature.


def _whyNotTheChapter(table: _Table) -> str:
    """Say why section 1 cannot grow this tree, or return ''. Its opening lines give the rule."""
    rules = table.rules
    if (rules.algorithm, rules.criterion) != ("ID3", "gain"):
        return "it has only ID3 by gain"
    if table.isWeighted:
        return "the rows have weights"
    if rules.minSplit > 2 or rules.minLeaf > 1 or rules.minGain:
        return "it has no --min-split, --min-leaf or --min-gain"
    if table.rowCount * len(table.rows[0]) > _CHAPTER_CELLS:
        return f"the table has over {_CHAPTER_CELLS:,} cells"
    for name, column in zip(map(_text, table.labels), table.columns):
        if column.isMeasured or not all(map(_isBookValue, column.values)):
            isNumeric = column.kind in ("numeric", "codes")
            return f"{name} is numeric" if isNumeric else f"{name} has dates"
        if column.hasGaps:
            return f"{name} has missing values"
        if table.rowCount * len(column.values) > _CHAPTER_READS:
            return f"{name} has too many values for so many rows"
    return ""


def _checkMeasurements(answers: Values) -> None:
    for answer in answers:
        if not isinstance(answer, _NUMBERS) or abs(answer) > 1e100:  # They get squared.
            raise DTreeError(f"regression: expected targets up to 1e100, got {_brief(answer)}")


# ---- Weights ----


def _checkSameOrder(dataSet: Any, weights: Any) -> None:
    """Refuse a Series of weights that its index and its position would pair with different rows."""
    if not (hasattr(dataSet, "iloc") and hasattr(weights, "iloc")):
        return
    ours = list(dataSet.index)
    theirs = list(weights.index)
    if ours != theirs and Counter(ours) == Counter(theirs):
        raise DTreeError(
            "weights: its index is in another order than the table's; pass weights[frame.index], "
            "or weights.values to go by position"
        )


def _rowsThatWeigh(rows: Rows, options: Options) -> Rows:
    """Return the rows that have some weight, and cut the options' weights down to them."""
    keep = options.get("weights", [1.0] * len(rows))
    factors = options.get("classWeight")
    if isinstance(factors, dict):
        classes = list(dict.fromkeys(_classesOf(rows)))
        for label in factors:
            if label not in classes:
                raise DTreeError(f"classWeight: no class {_brief(label)} among {_brief(classes)}")
        keep = [weight and factors.get(row[-1], 1) for weight, row in zip(keep, rows)]
    if not any(keep):
        raise DTreeError("dataSet: every row weighs nothing")
    if "weights" in options:
        options["weights"] = list(compress(options["weights"], keep))
    return list(compress(rows, keep))


def _classFactors(table: _Table) -> Weights:
    """Return classWeight as a dict."""
    factors = table.options.get("classWeight", {})
    if factors != "balanced":
        return dict(factors)
    counts = Counter(_classesOf(table.rows))
    return {label: table.rowCount / len(counts) * (1 / n) for label, n in counts.items()}


def _withWeights(table: _Table) -> _Table:
    """Put the rows' weights, scaled to average 1, into their class cells."""
    rows = table.rows
    if not _among(table.options, _WEIGHING):
        return table
    classes = _classesOf(rows)
    factors = _classFactors(table)
    given = table.options.get("weights", repeat(1.0))
    weights = [weight * factors.get(label, 1.0) for label, weight in zip(classes, given)]
    mean = fmean(weights)
    weights = [max(weight / mean, 1e-100) for weight in weights]  # Its square must not be 0.

    # To weigh a class tenfold does not make its rows ten times the evidence. So hybrid keeps each
    # class's mean weight for the votes, unless its pruning is to measure the weighted errors.
    isForVotes = table.rules.isHybrid and table.classes and table.rules.prune not in _MEASURING
    if isForVotes and len(set(weights)) > 1:
        piles = _pilesBy(list(zip(weights, classes)), -1)
        votes = {label: fmean(map(_KEY, pile)) for label, pile in piles.items()}
        table = table._replace(votes=votes)
        weights = [float(f"{w / votes[label]:.12g}") for w, label in zip(weights, classes)]
    if len(set(weights)) == 1:
        return table
    weighted = [[*row[:-1], Share(row[-1], weight)] for row, weight in zip(rows, weights)]
    return table._replace(weightedRows=weighted, isWeighted=True)


# ---- Rows with a class to score against ----


def _checkLabelled(
    given: Given, labels: Labels, schema: _Schema, needed: Labels, target: Hashable = None
) -> Rows:
    """Return the rows that have a class, with a cell for each label and then that class."""
    if not isinstance(given, _Sheet):
        rows, _ = _labelledLists(given, labels, target, schema)
        return rows
    sheet = _withoutHeaders(_matched(given, labels, target, schema))
    sheet.require(needed)
    target = _findClass(sheet, labels, target, schema)
    forms = [*_formsFor(labels, schema), schema.target._replace(name=target)]
    rows = _readLater(sheet, forms, needsClass=True)
    sheet.warn()
    return rows


def _labelledLists(
    rows: Rows, labels: Labels, target: Hashable, known: _Schema
) -> tuple[Rows, Places]:
    """Return the lists that have a class, made plain, and the number of each from 1."""
    if not _checkWidths(rows):
        raise DTreeError("dataSet: expected rows with the class last, but it is empty")
    if target not in (None, known.target.name):
        raise DTreeError("target: these rows have no names, so their class is the last column")
    if len(rows[0]) != len(labels) + 1:
        expected = f"{len(rows[0]) - 1} labels, one for each column before the class"
        raise DTreeError(f"expected {expected}, got {len(labels)}")
    cells = _classesOf(rows)
    classes, _ = _plainCells(cells, "class")
    if classes is not cells:
        rows = [[*row[:-1], label] for row, label in zip(rows, classes)]
    lines = [line for line, label in enumerate(classes, 1) if label is not None]
    if len(lines) < len(rows):
        _warn(f"left out {_plural(len(rows) - len(lines), 'row')} with no class")
    if _startsWithHeader(rows, labels):
        _warn("skipped the first row, which repeats the labels and so is a header")
        lines = [line for line in lines if line > 1]
    if not lines:
        raise DTreeError("dataSet: every row lacks a class in the last column")
    return [rows[line - 1] for line in lines], lines


def _startsWithHeader(rows: Rows, labels: Labels) -> bool:
    """Tell a first row that repeats two labels or more, in values found nowhere else."""
    repeats = 0
    for axis, (cell, label) in enumerate(zip(rows[0], labels)):
        if isinstance(cell, str) and _spelling(cell) == _spelling(label):
            repeats += all(_plain(row[axis]) != cell for row in rows[1:])
    return repeats >= 2


@_errorsFrom("validation")
def _withValidation(table: _Table, rows: Rows) -> _Table:
    _checkAnswers(table.schema, _classesOf(rows))
    factors = _classFactors(table)
    weighed = [[*row[:-1], Share(row[-1], factors.get(row[-1], 1.0))] for row in rows]
    return table._replace(validation=weighed)


def _checkAnswers(schema: _Schema, actual: list[Cell]) -> None:
    """Refuse classes that are the tree's under another spelling: they would all count as wrong."""
    if schema.regression:
        _checkMeasurements(actual)
        return
    ours = schema.target.words
    theirs = dict.fromkeys(actual)
    spellings = {_spelling(label) for label in ours if label not in theirs}
    isMisspelt = any(_spelling(label) in spellings for label in theirs if label not in ours)
    if isMisspelt or (len(ours) > 1 and ours.keys().isdisjoint(theirs)):
        raise DTreeError(f"the classes {_brief([*theirs])} are not the tree's, {_brief([*ours])}")


# ---- Rows to classify ----


def _checkQuery(tree: Tree, labels: Any, testVec: Any) -> tuple[Labels, Row]:
    """Return the labels, and a row that has a value for each and perhaps a class after them."""
    if not isinstance(tree, dict):
        _checkTree(tree)
    if isinstance(labels, list) and (type(testVec) is list or type(testVec) is tuple):
        if len(testVec) != len(labels) or len(testVec) == 2:
            _checkLength(tree, labels, testVec)
        return labels, testVec

    if testVec is ...:  # The labels were left out.
        labels, testVec = None, labels
    schema = _remembered(tree)
    if schema and isinstance(testVec, dict):  # A sheet would take ten times as long.
        names = schema.labels if labels is None else _checkLabels(labels)
        row = [testVec.get(name, ...) for name in names]
        if all(map(_needsNoReading, row, _formsFor(names, schema))):
            return names, row
    labels, rows = _checkQueries(tree, labels, testVec if _isTable(testVec) else [testVec])
    if len(rows) != 1:
        raise DTreeError(f"expected one row, got a frame of {len(rows)}; classifyAll takes many")
    return labels, rows[0]


def _checkQueries(tree: Tree, labels: Any, data: Any) -> tuple[Labels, Rows]:
    labels, given = _labelsAndRows(tree, labels, data)
    if isinstance(given, _Sheet):
        schema = _remembered(tree) or _schemaOf(tree)
        sheet = _matched(given, labels, None, schema)
        if sheet.lacking(labels):
            sheet.require(_testsByFeature(tree))
        if not sheet.top and sheet.lines and sheet.names != given.names:
            _checkLength(tree, labels, [cells[0] for cells in sheet.columns.values()])
        return labels, _readLater(sheet, _formsFor(labels, schema))
    for number, row in enumerate(given, 1):
        if number == 1 or len(row) != len(labels):
            try:  # _errorsFrom would double the time.
                _checkLength(tree, labels, row)
            except DTreeError as error:
                raise DTreeError(f"row {number}: {error}") from None
    return labels, given


def _labelsAndRows(tree: Tree, labels: Any, data: Any) -> tuple[Labels, Given]:
    """Return the labels as given, or else the tree's own, with the rows."""
    if data is ...:  # The labels were left out.
        labels, data = None, labels
    given = _asGiven(data)
    if labels is not None:
        return _checkLabels(labels), given
    schema = _remembered(tree)
    if schema:
        return schema.labels, given
    if isinstance(given, _Sheet) or not given:
        return list(_testsByFeature(tree)), given
    if _isLeaf(tree):
        return range(len(given[0]) - 1), given
    raise DTreeError("labels: a dict made by hand does not know its columns, so give them")


def _checkLength(tree: Tree, labels: Labels, row: Row) -> None:
    """Refuse a row unless it has a cell for each label, and then at most a class."""
    schema = _remembered(tree)
    spare = len(row) - len(labels)
    if spare == 1 and schema and type(row[-1]) in _PLAIN and row[-1] in schema.classes:
        return
    if len(row) == 2 and type(row[1]) not in _PLAIN and _isCollection(_plain(row[1])):
        raise DTreeError("expected a row, got a pair that holds one, as iterrows() gives")
    if spare == 0 or (spare == 1 and _mayEndInAClass(tree, schema, row)):
        return
    problem = f"expected {len(labels)} values, for {_brief(labels)}; got {len(row)}"
    if spare == 1:
        problem += f", and the last, {_brief(row[-1])}, is no class, so a column may have shifted"
    raise DTreeError(problem)


def _mayEndInAClass(tree: Tree, schema: _Schema | None, row: Row) -> bool:
    """Tell a spare class, even a new one, from a feature that an extra column has pushed along."""
    last = _plain(row[-1])
    if last is None or not isinstance(tree, dict):
        return True
    if schema is None:
        return any(last == leaf or _kindOf([last, leaf]) != "mixed" for leaf in _leaves(tree))
    if schema.regression:
        return type(last) in _NUMBERS
    if len(row) == len(schema.forms):  # It may be a row of the whole table, with fewer labels.
        return last in schema.classes
    if _areWhole(schema.classes) and not _areWhole([last]):
        return False
    return _kindOf(schema.classes) in ("mixed", _kindOf([last]))


# ---- Lists, and named data ----


def _asGiven(data: Any) -> Given:
    """Return rows with names as a sheet, and any others as lists."""
    if isinstance(data, _Sheet):
        return data
    if type(data).__name__ == "LazyFrame":
        data = data.collect()
    if _isTable(data):
        names = _namesIn(data)
        _checkLabels(names)
        sheet = _sheetOf({name: _asSequence(data[name], name) for name in names})
        areDeclared = [re.match("(?i)categor|enum|dictionary", _storageOf(data[n])) for n in names]
        return sheet._replace(declared=list(compress(sheet.columns, areDeclared)))

    rows = list(_asSequence(data, "dataSet"))
    types = set(map(type, rows))
    if not types <= {list, tuple} and any(map(_namesIn, rows)):
        return _sheetOfRecords(rows)
    if types != {list}:
        rows = [list(_asSequence(row, f"row {number}")) for number, row in enumerate(rows, 1)]
    if re.match("[<>]U", _storageOf(data)):
        cells = {cell for row in rows for cell in row[:-1]}
        if any(re.fullmatch(r"-?(\d+\.\d+|[1-9]\d+)", cell) for cell in cells):
            raise DTreeError("dataSet: NumPy has made text of its numbers; use dtype=object")
    return rows


def _sheetOfRecords(rows: list[Any]) -> _Sheet:
    """Line up dicts, named tuples or Series, each of which may have names of its own."""
    records = []
    for row in rows:
        record = row if isinstance(row, dict) else dict(zip(_namesIn(row), _asSequence(row, "row")))
        if type(row).__name__ == "Pandas":
            record.pop("Index", None)  # It is no column: itertuples() adds it.
        records.append(record)
    tally = Counter(chain.from_iterable(records))
    sheet = _sheetOf({name: [record.get(name) for record in records] for name in tally})
    partial = [name for name, count in zip(sheet.columns, tally.values()) if count < len(rows)]
    return sheet._replace(partial=partial)


def _sheetOf(columns: dict[Any, Row]) -> _Sheet:
    """Return a sheet whose names are tidied as a file's are. Mere numbers are no header."""
    top = list(map(str, columns))
    isNumbered = re.fullmatch(r"(column_)?\d{1,3}( (column_)?\d+)*", " ".join(top))
    lines = range(1, max(map(len, columns.values()), default=0) + 1)
    sheet = _Sheet(columns, lines, {}, top=() if isNumbered else top)
    return sheet.under(_checkLabels(_headings(columns)))


def _headings(names: Iterable[Any]) -> list[Any]:
    """Return a header's names without stray spaces, and with col1, col2 ... for any it lacks."""
    tidied = [_tidy(name.lstrip("\ufeff")) if isinstance(name, str) else name for name in names]
    return [f"col{number}" if name == "" else name for number, name in enumerate(tidied, 1)]


def _matched(sheet: _Sheet, labels: Labels, target: Hashable, known: _Schema) -> _Sheet:
    """Return the sheet under the caller's names. Only numbered columns go by position."""
    sheet = sheet.renamed([known.target.name, target, *labels])
    if sheet.top or len(sheet.lacking(labels)) < len(labels) or not labels:
        return sheet
    features = [name for name in sheet.columns if name != target]
    if not 0 <= len(features) - len(labels) <= (target is None):
        raise DTreeError(
            f"expected {len(labels)} columns, for {_brief(labels)}; got {len(features)}"
        )
    new = dict(zip(features, labels))
    return sheet.under([new.get(name, name) for name in sheet.columns])


def _findClass(sheet: _Sheet, labels: Labels, target: Hashable, known: _Schema) -> Hashable:
    """Return the class that is named or known, or the one column left over. Never guess."""
    if target is not None:
        if target in labels:
            sheet.fail(f"--target: {_brief(target)} is the class, so take it out of labels")
        with _errorsFrom("target"):
            sheet.require([target])
        return target
    others = [name for name in sheet.columns if name not in labels]
    if known.target.name in others:
        return known.target.name
    others = [name for name in others if name not in known.layout]
    if len(others) > 1:
        sheet.fail(f"the class could be any of {_brief(others)}; name it by --target")
    if not others or sheet.lacking(others):
        sheet.fail(
            f"expected a class, such as {_brief(known.target.name)}, besides {_brief(labels)}"
        )
    sheet.note(f"took {_item(others[0])} as the class")
    return others[0]


def _isTable(data: Any) -> bool:
    """Tell a frame of pandas, polars or pyarrow, or an array of NumPy's records."""
    hasRecords = getattr(getattr(data, "dtype", None), "names", None) and data.ndim
    return bool(hasRecords or hasattr(type(data), "columns"))


def _namesIn(data: Any) -> Labels:
    """Return the names in a frame, a named tuple, a dict, a Series or NumPy's records."""
    for attribute in ("column_names", "columns", "_fields"):
        if hasattr(type(data), attribute):
            return list(getattr(data, attribute))
    if hasattr(type(data), "keys"):
        return list(data.keys())
    return getattr(getattr(data, "dtype", None), "names", None) or ()


def _checkWidths(rows: Rows) -> Rows:
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]) or not row:
            expected = f"{len(rows[0]) or 1} values as in row 1"
            raise DTreeError(f"row {number}: expected {expected}, got {len(row)}")
    return rows


def _checkLabels(labels: Labels) -> list[Hashable]:
    names = [_plain(name) for name in _asSequence(labels, "labels")]
    if not all(map(_isValue, names)):
        raise DTreeError(f"labels: expected a name for each feature, got {_brief(names)}")
    if len(set(names)) < len(names):
        raise DTreeError(f"labels: {_brief(_commonest(names))} is repeated")
    return names


# ---- The finished tree ----


def _handOver(tree: Tree, table: _Table, featLabels: list[Any] | None) -> Tree:
    """Finish a tree for a caller, and fill `featLabels`."""
    if featLabels is not None:
        if not isinstance(featLabels, list):
            raise DTreeError(f"featLabels: expected a list to fill, got {_brief(featLabels)}")
        featLabels += [feature for feature in _testsByFeature(tree) if feature not in featLabels]
    with _collectorPaused():  # This also runs any search for surrogates, which holds on to rows.
        return _withSchema(tree, table, _narrowed(table.schema, tree))


def _withSchema(tree: Tree, table: _Table, schema: _Schema) -> Tree:
    """Give a pruned tree what it must remember of the table."""
    columns = dict(zip(table.labels, table.columns))
    for feature, branches in _forks(tree):
        if columns[feature].kind == "numeric":
            _, branches.shown = _shortTest(columns[feature], next(iter(branches)))
    if isinstance(tree, dict):
        _branchesOf(tree).schema = schema
    return tree


def _shortTest(column: _Column, test: Test) -> Test:
    """Return a threshold in as few digits, from six up, as divide the table the same way."""
    if column.kind != "numeric" or not isinstance(test[1], float):
        return test
    sign, threshold = test
    for digits in range(6, 17):
        short = float(f"{threshold:.{digits}g}")
        if bisect_right(column.values, short) == bisect_right(column.values, threshold):
            return sign, short
    return test


# ---- The chapter's doors ----


def calcGini(dataSet: DataSet) -> float:
    """Return the Gini index of the classes: Gini(D) = 1 - sum of p * p.

    Growing does not call this, but _gini in section 2; for thresholds, _sweep has its own sums.

    >>> round(calcGini(createDataSet()[0]), 3)
    0.48
    """
    counts = Counter(_classesOf(_rowsWithAClass(dataSet)))
    return _gini(list(counts.values()))


def calcInfoGain(dataSet: DataSet, axis: int) -> float:
    """Return a feature's information gain: g(D, A) = H(D) - H(D|A).

    As in the book, whole numbers are categories here. A column with a fraction is scored at its
    best threshold.

    >>> [round(calcInfoGain(createDataSet()[0], axis), 3) for axis in range(4)]
    [0.083, 0.324, 0.42, 0.363]
    """
    return _scoreFeature(dataSet, axis, "gain")


def calcGainRatio(dataSet: DataSet, axis: int) -> float:
    """Return a feature's gain divided by the entropy of its branch sizes.

    Growing does not call this, but _scoreSplit in section 2. Whole numbers are categories here.

    >>> dataSet, labels = createDataSet()
    >>> [round(calcGainRatio(dataSet, axis), 3) for axis in range(4)]
    [0.052, 0.352, 0.433, 0.232]
    """
    return _scoreFeature(dataSet, axis, "ratio")


def _scoreFeature(dataSet: DataSet, axis: int, criterion: str) -> float:
    splits = _offers(_withWholeNumbersAsValues(dataSet, criterion, axis))
    return max([0.0, *[split.score for split in splits]])


def _chooseBeyondTheBook(dataSet: DataSet) -> int | None:
    """Do chooseBestFeature's job for a frame, or for rows with gaps or measurements."""
    split = _choose(_withWholeNumbersAsValues(dataSet, "gain"))
    return split.axis if split else None


def _classifyBeyondTheBook(tree: Tree, labels: Labels, row: Row) -> Cell:
    """Do classify's job where a value is missing or has no branch, or say what is wrong."""
    steps = _walk(tree, _Query(labels, row, _remembered(tree)))
    return _outcome(tree, steps, _warn).answer


def _asLists(dataSet: DataSet, axis: int) -> Rows:
    """Return any rows as lists, with plain cells in one column. The chapter reads no text."""
    given = _asGiven(dataSet)
    cells = given.columns.values() if isinstance(given, _Sheet) else zip(*_checkWidths(given))
    columns = list(cells)
    if columns:
        _checkAxis(max(axis, 0), len(columns))
        columns[axis], _ = _plainCells(columns[axis], "class" if axis < 0 else f"column {axis}")
    return _asRows(columns)


def _rowsWithAClass(dataSet: Any) -> Any:
    """Return any data set as lists, without the rows that lack a class."""
    if _areBookRows(dataSet, -1):
        return dataSet
    return [row for row in _asLists(dataSet, -1) if row[-1] is not None]


def _plainRowsAndValue(dataSet: Any, axis: int, value: Cell) -> tuple[Rows, Cell]:
    """Return splitDataSet's arguments in a form that == can compare."""
    value = _plain(value)
    if value is not None and not _isValue(value):
        raise DTreeError(f"value: expected one of the column's values, got {_brief(value)}")
    if not _areBookRows(dataSet, _checkAxis(axis, inf)):
        dataSet = _asLists(dataSet, axis)
    return dataSet, value


def _areBookRows(dataSet: Any, axis: int) -> bool:
    """Tell whether these are lists of one length, with a plain value in one of their columns."""
    if type(dataSet) is not list or not dataSet or type(dataSet[0]) is not list:
        return False
    width = len(dataSet[0])
    if not -width <= axis < width:
        return False
    for row in dataSet:
        if type(row) is not list or len(row) != width:
            return False
        cell = row[axis]
        if type(cell) is not str and (type(cell) not in _PLAIN or cell != cell):
            return False
    return True


def _isMixOfClassesOnCategories(dataSet: DataSet) -> bool:
    """Tell whether these are lists with several classes, and no gap or measurement."""
    if not _areBookRows(dataSet, -1):
        return False
    *features, classList = zip(*dataSet)
    try:
        values = set().union(*features)
    except TypeError:  # A cell is a list, say.
        return False
    return len(set(classList)) > 1 and all(map(_isBookValue, values))


def _isBookValue(value: Cell) -> bool:
    return type(value) in (str, int, bool) or (type(value) is float and value.is_integer())


def _knownClasses(classList: Iterable[Cell]) -> list[Cell]:
    """Return any list or column of classes as plain values, without the missing ones."""
    cells, _ = _plainCells(_asSequence(classList, "classList"), "classList")
    known = [cell for cell in cells if cell is not None]
    if not known:
        raise DTreeError("classList: expected at least one class, but it is empty")
    return known


def _withWholeNumbersAsValues(dataSet: DataSet, criterion: str, axis: int | None = None) -> _Node:
    """Return the node of all the rows, with one feature or all, where whole numbers are values."""
    given = _asGiven(dataSet)
    rows = _rowsWithAClass(given)
    if not rows:
        raise DTreeError("dataSet: expected rows with the class last, but it is empty")
    axes = list(range(len(rows[0]) - 1))
    if axis is not None:
        axes = [_checkAxis(axis, len(axes))]
        rows = [[row[axis], row[-1]] for row in rows]
    forms: Forms = {}
    for number, cells in zip(axes, zip(*rows)):
        isDeclared = isinstance(given, _Sheet) and given.names[number] in given.declared
        forms[number] = _Form(number, isMeasured=not (isDeclared or _areWhole(cells)))
    schema = _Schema(forms, _Form(_UNNAMED), [], regression=False)
    return _tabulate(rows, schema, {"criterion": criterion}).root()


def _checkAxis(axis: int, columns: float) -> int:
    if type(_plain(axis)) is not int or not 0 <= axis < columns:
        raise DTreeError(f"axis: expected a column from 0 to {columns - 1}, got {_brief(axis)}")
    return axis


# ======================================================================================
# 9. Answers and scores
# ======================================================================================
#
# These functions put rows to a finished tree. A Trial is what one tree made of some rows, and
# Scores are the figures of one trial, or of all the folds' trials together.


def classifyProba(tree: Tree, labels: Any = None, testVec: Any = ...) -> Weights:
    """Return each class's share of the training rows where this row ends up.

    >>> dataSet, labels = createDataSet()
    >>> classifyProba(createTree(dataSet, labels), labels, [0, None, 0, 0])
    {'no': 0.6666666666666666, 'yes': 0.3333333333333333}
    """
    labels, row = _checkQuery(tree, labels, testVec)
    steps = _walk(tree, _Query(labels, row, _remembered(tree)))
    classes = _classesToShare(tree, all(step.hasCounts for step in steps))
    return _probabilities(_outcome(tree, steps, _warn), classes)


def classifyAll(
    tree: Tree, labels: Any = None, rows: Any = ..., probabilities: bool = False
) -> list[Cell]:
    """Return classify's answer for each row or, with probabilities=True, classifyProba's.

    Left out, the labels are the tree's own, as in classifyAll(tree, frame).

    >>> dataSet, labels = createDataSet()
    >>> classifyAll(createTree(dataSet, labels), labels, dataSet[:3])
    ['no', 'no', 'yes']
    """
    labels, queries = _checkQueries(tree, labels, rows)
    ends = _outcomes(tree, labels, queries, _remembered(tree), _warn)
    if not probabilities:
        return [end.answer for end in ends]
    classes = _classesToShare(tree, _isCounted(tree))
    return [_probabilities(end, classes) for end in ends]


def _classesToShare(tree: Tree, hasCounts: bool) -> Weights:
    """Return the classes at the root, or refuse a tree that has no probabilities to give."""
    branches: Branches = _branchesOf(tree)
    if not (branches and hasCounts):
        raise DTreeError("no probabilities: a lone leaf or a dict made by hand has no counts")
    if not branches.total.counts:
        raise DTreeError("no probabilities: a regression tree has no classes")
    return branches.total.counts


def _probabilities(end: _Summary, classes: Weights) -> Weights:
    return {label: end.probability(label) for label in classes | end.counts}


class Scores(dict[str, Any]):
    """The figures of an evaluation, by name. Printing them gives a report.

    For classes: rows, accuracy, baseline, confusion[actual][predicted], precision[class],
    recall[class] and, for two classes, auc. For regression: rows, rmse, mae, r2 and baseline.
    The baseline is the accuracy, or RMSE, of always giving the training majority, or mean.
    Each row counts once, whatever it weighed in training. 0 / 0 is None.
    """

    def __str__(self) -> str:
        if "rmse" in self:
            return _headline(self)
        classes = list(self["confusion"])
        across = classes if len(classes) <= 50 else []  # A wider matrix cannot be read.
        table = [["actual \\ predicted", *map(_text, across), "precision", "recall"]]
        for label, counts in self["confusion"].items():
            rates = self["precision"][label], self["recall"][label]
            shown = ["-" if rate is None else f"{rate:.1%}" for rate in rates]
            table.append([_text(label), *(str(counts[other]) for other in across), *shown])
        return "\n".join([_headline(self), "", *_formatTable(table, "<" + ">" * len(table[0]))])


Trial = list[tuple[Cell, _Summary, Cell]]  # each row's class, its end, and the guess with no tree


def evaluate(
    tree: Tree, labels: Any = None, dataSet: Any = ..., *, target: Hashable = None
) -> Scores:
    """Return the tree's scores on rows whose class is known. `target` names a frame's class.

    >>> dataSet, labels = createDataSet()
    >>> scores = evaluate(createTree(dataSet, labels, maxDepth=1), labels, dataSet)
    >>> scores["accuracy"], scores["baseline"]
    (0.8, 0.6)
    """
    schema = _schemaOf(tree)
    labels, given = _labelsAndRows(tree, labels, dataSet)
    target = _checkOptions({"target": target}, _DESCRIBING).get("target")
    rows = _checkLabelled(given, labels, schema, list(_testsByFeature(tree)), target)
    return _evaluate(tree, schema, labels, rows, _warn)


def _evaluate(tree: Tree, schema: _Schema, labels: Labels, rows: DataSet, say: Say) -> Scores:
    actual = _classesOf(rows)
    guess = schema.guess
    if schema.summary is None:  # A dict made by hand has only its leaves to go by.
        leaves = list(_leaves(tree))
        if _kindOf([*leaves, *actual]) == "codes" and not _areWhole(actual):
            schema = schema._replace(regression=True)
        guess = fmean(leaves) if schema.regression else _commonest(leaves)
    _checkAnswers(schema, actual)
    ends = _outcomes(tree, labels, rows, schema, say)
    scores = _score(schema, [list(zip(actual, ends, repeat(guess)))])
    if "auc" in scores and not _isCounted(tree):
        scores["auc"] = None
    return scores


def _score(schema: _Schema, trials: list[Trial]) -> Scores:
    actual, ends, guesses = zip(*chain(*trials))
    predicted = [end.answer for end in ends]
    if schema.regression:
        return _scoreMeasurements(actual, predicted, guesses)

    classes = list(dict.fromkeys(chain(schema.classes, actual, predicted)))
    confusion = {label: Counter[Cell]() for label in classes}
    for (label, answer), count in Counter(zip(actual, predicted)).items():
        confusion[label][answer] = count

    def rightAmong(totals: Counter[Cell]) -> dict[Cell, float | None]:
        return {k: confusion[k][k] / totals[k] if totals[k] else None for k in classes}

    scores = Scores(
        rows=len(actual),
        accuracy=fmean(map(operator.eq, actual, predicted)),
        baseline=fmean(map(operator.eq, actual, guesses)),
        confusion=confusion,
        precision=rightAmong(Counter(predicted)),
        recall=rightAmong(Counter(actual)),
    )
    if len(classes) == 2:
        scores["auc"] = _auc(trials, classes[0])
    return scores


def _scoreMeasurements(actual: Row, predicted: Row, guesses: Row) -> Scores:
    _checkMeasurements(predicted)

    def meanSquaredError(answers: Iterable[float]) -> float:
        return fmean([(y - answer) ** 2 for y, answer in zip(actual, answers)])

    error = meanSquaredError(predicted)
    variance = meanSquaredError(repeat(fmean(actual))) if len(set(actual)) > 1 else 0
    return Scores(
        rows=len(actual),
        rmse=sqrt(error),
        mae=fmean(map(abs, map(sub, actual, predicted))),
        r2=1 - error / variance if variance else None,
        baseline=sqrt(meanSquaredError(guesses)),
    )


def _auc(trials: list[Trial], label: Cell) -> float | None:
    """Return how often a row of the class outranks one of the other. A tie counts half.

    Two trees' probabilities are not on one scale, so rows are paired within a fold if possible.
    """
    wins = 0.0
    pairs = 0
    for trial in trials:
        chances = defaultdict(list)  # by whether the row is of the class
        for actual, end, _ in trial:
            chances[actual == label].append(round(end.probability(label), 12))
        others = sorted(chances[False])
        for chance in chances[True]:
            wins += (bisect_left(others, chance) + bisect_right(others, chance)) / 2
            pairs += len(others)
    if pairs:
        return wins / pairs
    return _auc([list(chain(*trials))], label) if len(trials) > 1 else None


def _headline(scores: Scores) -> str:
    if "rmse" in scores:
        r2 = "undefined" if scores["r2"] is None else f"{scores['r2']:.3f}"
        return (  # A Chinese console cannot print a raised 2.
            f"RMSE {_short(scores['rmse'])}, MAE {_short(scores['mae'])}, R^2 {r2}; "
            f"always guessing the mean gives RMSE {_short(scores['baseline'])}"
        )
    right = round(scores["accuracy"] * scores["rows"])
    auc = "" if scores.get("auc") is None else f"; AUC {scores['auc']:.3f}"
    return (
        f"accuracy {scores['accuracy']:.1%} ({right} of {scores['rows']}); "
        f"always guessing the majority gives {scores['baseline']:.1%}{auc}"
    )


def crossValidate(
    dataSet: DataSet, labels: Labels | None = None, *, folds: int = 10, **options: Any
) -> Scores:
    """Return the scores of each row under a tree grown without it, with createTree's options.

    The folds are stratified, and `seed` fixes them. The scores also hold the trees' mean
    `leaves` and `depth`.
    """
    return _crossValidate(_checkTable(dataSet, labels, options), folds)


@_collectorPaused()
def _crossValidate(table: _Table, folds: int, used: int | None = None) -> Scores:
    """Cross-validate on all the folds, or on the first few of them."""
    with _errorsFrom("folds"):
        folds = _FOLDS.check(folds)
        if folds > table.rowCount:
            raise DTreeError(f"expected at most {table.rowCount}, one a row, got {folds}")
    trials, leaves, depths = [], [], []
    for numbers, held in islice(_folds(table, folds), used):
        training = _foldOf(table, numbers)
        tree = _train(training)
        tested = _pick(table.rows, held)
        ends = _outcomes(tree, table.labels, tested, table.schema)
        guess = _Node(training.rows, training).summary.answer
        trials.append([(row[-1], end, guess) for row, end in zip(tested, ends)])
        leaves.append(_countLeaves(tree))
        depths.append(_countLevels(tree))
    scores = _score(table.schema, trials)
    scores.update(leaves=fmean(leaves), depth=fmean(depths))
    return scores


def _foldOf(table: _Table, numbers: Places) -> _Table:
    """Return some of the rows as a table that keeps the whole's columns and its grower."""
    rows = _pick(table.rows, numbers)
    options = table.options.copy()
    if "weights" in options:
        options["weights"] = _pick(options["weights"], numbers)
    if table.rules.isQuinlan:  # Its thresholds are values of the table, so these would leak.
        part = _tabulate(rows, table.schema, options)
    else:
        part = _tableOf(rows, table.columns, table.schema, table.rules, options)
    isForTheChapter = table.isForTheChapter and not part.isWeighted
    return part._replace(
        validation=table.validation, onNode=table.onNode, isForTheChapter=isForTheChapter
    )


def featureImportance(tree: Tree) -> dict[Hashable, float]:
    """Return each feature's share of the tree's total drop in impurity, largest first.

    >>> shares = featureImportance(createTree(*createDataSet()))
    >>> {name: round(share, 3) for name, share in shares.items()}
    {'有工作': 0.567, '有自己的房子': 0.433, '年龄': 0.0, '信贷情况': 0.0}
    """
    schema = _schemaOf(tree)
    if not _isCounted(tree):
        raise DTreeError("no importance: a dict made or edited by hand has no counts")
    drops = dict.fromkeys(schema.forms, 0.0)
    for feature, branches in _forks(tree):
        usual = "gain" if branches.surrogates is None else "gini"  # Format 1 stores no criterion.
        costs = _charging(partial(_totalImpurity, criterion=schema.criterion or usual))
        before, after = costs(branches)
        if after < before * (1 - _TIE):
            drops[feature] += before - after
    total = fsum(drops.values()) or 1.0
    return {name: drop / total for name, drop in Counter(drops).most_common()}


# ======================================================================================
# 10. Storing
# ======================================================================================
#
# A file is two pickles of built-in values and a CRC-32. The first is the book's plain dict, so
# the book's pickle.load opens it. The second has the format number, the schema and the counts.

# Format 4 has a form for each column; _upgraded makes those for the formats before it. Otherwise
# an older format lacks only fields that have defaults, and format 1 lacks the checksum.
_FORMAT = 4
_MAX_BYTES = 256 * 2**20
# Pickle's opcodes to push "dtree" and pop it again. Other readers see nothing; we learn that
# a second pickle must follow, and so notice a file that was cut off just after the first.
_MARK = b"\x80\x02U\x05dtree0"


def storeTree(tree: Tree, filename: Filename) -> None:
    """Save the tree as two pickles: the book's plain dict, then the counts and columns."""
    _writeFiles({_checkFilename(filename): _dump(tree, _remembered(tree))})


def grabTree(filename: Filename) -> Tree:
    """Load a tree that storeTree, the book or a bare pickle.dump saved. No code is run."""
    tree, _ = _load(_readFile(filename), filename)
    return tree


def _dump(tree: Tree, schema: _Schema | None) -> bytes:
    splits = [_dumpSplit(branches) for _, branches in _forks(_checkTree(tree))]
    extras = {"format": _FORMAT, "about": _dumpSchema(schema), "splits": splits}
    try:
        data = _MARK + pickle.dumps(_rebuilt(tree, dict), 2) + pickle.dumps(extras, 2)
        data += _checksum(data)
        _load(data, "it")
    except (pickle.PicklingError, AttributeError, TypeError, DTreeError) as error:
        raise DTreeError(f"the tree was not stored, as it cannot be read back: {error}") from None
    return data


def _rebuilt(tree: Tree, kind: type) -> Tree:
    """Return a copy of the tree whose inner dicts are of this kind: dict or Branches."""
    feature, old = _top(tree)
    if not old:
        return tree
    branches = kind()
    for test, subtree in old.items():
        branches[test] = _rebuilt(subtree, kind)
    return {_plain(feature): branches}


def _checksum(data: bytes) -> bytes:
    return crc32(data).to_bytes(4, "little")


class _Unpickler(pickle._Unpickler):
    # One damaged byte makes the C unpickler, or this opcode, ask for gigabytes.
    dispatch = pickle._Unpickler.dispatch.copy()
    del dispatch[ord(pickle.BYTEARRAY8)]

    def find_class(self, module: str, name: str) -> Any:
        if name in ("str", "unicode"):  # One of loadDataSet's labels, in a bare pickle.
            return str.__str__
        if name != "Branches":  # from any module, since this file may have been renamed
            raise DTreeError(f"it names {_brief(f'{module}.{name}')}, which is not plain data")
        return Branches


def _load(data: bytes, name: Filename) -> tuple[Tree, _Schema | None]:
    """Return the tree in a file's bytes, and what was stored about its table."""
    try:
        tree, schema = _unpickle(data)
        schema = schema or _remembered(tree)
        if schema and not _isLeaf(tree):
            _branchesOf(tree).schema = _narrowed(schema, tree)
        return tree, schema
    except DTreeError as error:
        raise DTreeError(f"{name} is not a tree that can be loaded: {error}") from None
    except Exception as error:  # pickle promises no particular errors on bad bytes
        if isinstance(error, UnicodeError) and data[:3] in (b"(dp", b"\x80\x02}", b"}q\x00"):
            raise DTreeError(
                f"{name} is a Python 2 pickle whose text is not UTF-8, perhaps GBK; if you trust "
                "it, open it with pickle.load(file, encoding='gbk') and store it again"
            ) from None
        raise DTreeError(f"{name} is not a stored tree, or is damaged or cut off") from None


def _unpickle(data: bytes) -> tuple[Tree, _Schema | None]:
    # The book's Python 2 wrote strings as bytes, and in text mode: with CRLF on Windows.
    isPython2 = data.startswith(b"(dp")
    stream = io.BytesIO(data.replace(b"\r\n", b"\n") if isPython2 else data)
    tree = _checkTree(_Unpickler(stream, encoding="utf-8").load())
    rest = stream.read()
    if not rest.strip() and not data.startswith(_MARK):
        return tree, None
    extras = _Unpickler(io.BytesIO(rest)).load()
    if extras["format"] > _FORMAT:
        raise DTreeError(f"its format is {extras['format']}, which needs a newer dtree.py")
    if extras["format"] > 1 and data[-4:] != _checksum(data[:-4]):
        raise DTreeError("it is damaged or cut off")
    tree = _rebuilt(tree, Branches)
    for number, (_, branches) in enumerate(_forks(tree)):
        _loadSplit(branches, extras["splits"][number])
        if branches.total and not _summaries(branches):
            raise DTreeError("its counts do not fit its leaves")
    return tree, _loadSchema(extras["about"])


# ---- Files ----


def _checkFilename(filename: Filename) -> str:
    if not isinstance(filename, (str, os.PathLike)):
        raise DTreeError(f"filename: expected a path, got {_brief(filename)}")
    return os.fsdecode(filename)


def _readFile(filename: Filename) -> bytes:
    """Return a file's bytes, or those of standard input for '-'."""
    name = _checkFilename(filename)
    if name == "-" and getattr(sys.stdin, "closed", True):
        raise DTreeError("cannot read standard input: it is closed")
    size = 2**16  # It goes in pieces, because read(n) sets n bytes aside before it reads.
    try:
        with sys.stdin.buffer if name == "-" else open(name, "rb") as file:
            pieces = iter(partial(file.read, size), b"")
            data = b"".join(islice(pieces, _MAX_BYTES // size + 1))
    except OSError as error:
        raise DTreeError(f"cannot read {name}: {error.strerror}") from error
    if len(data) > _MAX_BYTES:
        raise DTreeError(f"{name} is over the limit of {_MAX_BYTES >> 20} MB")
    return data


def _writeFiles(contents: dict[str, bytes]) -> None:
    """Write a draft of each file before replacing any, so that a failure leaves all whole."""
    drafts = {}
    try:
        for name, data in contents.items():
            path = os.path.realpath(name)
            if os.path.exists(path) and not (os.path.isfile(path) and os.access(path, os.W_OK)):
                raise OSError("it is read-only, a folder or a device")
            drafts[name] = os.path.join(os.path.dirname(path), f".dtree-{os.urandom(8).hex()}.tmp")
            with open(drafts[name], "xb") as file:
                if os.path.exists(path):
                    os.chmod(drafts[name], os.stat(path).st_mode)  # A private file stays private.
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        for name, draft in drafts.items():
            os.replace(draft, os.path.realpath(name))
    except OSError as error:
        raise DTreeError(f"cannot write {name}: {error.strerror or error}") from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                os.remove(draft)


# ======================================================================================
# 11. Showing and explaining
# ======================================================================================
#
# Text and pictures are both made from a tree of _Views, which pair each node with its counts.
# An explanation sends the training rows down the grown tree again, and scores each node afresh.


def _formatTest(test: Test, most: int = sys.maxsize) -> str:
    if test in (_MISSING, _KNOWN):
        return "is missing" if test == _MISSING else "is known"
    members = _members(test)
    if len(members) != 1:
        return "in {" + _some(list(map(_item, members)), most) + "}"
    sign = _signOf(test).replace("in", "=")
    return f"{sign} {_text(members[0])}"


def _formatAnswer(summary: _Summary) -> str:
    return _text(summary.answer) if summary.counts else _short(summary.answer)


def _formatSize(summary: _Summary) -> str:
    return f"weight {_amount(summary.size)}" if summary.isWeighted else _plural(summary.size, "row")


def _formatLeaf(leaf: Cell, summary: _Summary | None) -> str:
    if summary is None:
        return _text(leaf)
    figures = _formatSize(summary) if summary.isWeighted else _amount(summary.size)
    if summary.rare is not None and len(summary.counts) > 1:
        figures += f"; {summary.probability(summary.rare):.1%} {_text(summary.rare)}"
    elif summary.counts and summary.error > _CRUMB:
        figures += f", {_amount(summary.error)} wrong"
    return f"{_formatAnswer(summary._replace(answer=leaf))} ({figures})"


def _byClass(summary: _Summary, show: Callable[[float], str]) -> list[str]:
    """Return each class with its figure: the answer first, and then the largest."""
    counts = {label: count for label, count in summary.counts.items() if count}
    order = sorted(counts, key=lambda label: (label != summary.answer, -counts[label]))
    names = list(map(_item, order))
    endInNumbers = any(re.search(r"(?<![a-zA-Z\d])\d+%?$", name) for name in names)
    gap = ": " if endInNumbers else " "  # "0 549, 1 342" could not be read.
    return [name + gap + show(counts[label]) for name, label in zip(names, order)]


def _formatCounts(summary: _Summary, most: int = 30) -> str:
    return _some(_byClass(summary, _amount), most) or f"mean {_formatAnswer(summary)}"


# ---- Trees and rules as text ----


class _View(NamedTuple):
    """A node as it is shown, with the test that leads to it."""

    test: Test
    name: Cell  # the feature, or the leaf itself
    summary: _Summary | None
    children: list[_View]


def _view(tree: Tree, summary: _Summary | None = None, test: Test = None) -> _View:
    feature, branches = _top(tree)
    if not branches:
        return _View(test, tree, summary, [])
    summaries = _summaries(branches)
    children = []
    for key, subtree in branches.items():
        shown = _shownTest(branches, key) if summaries else key
        children.append(_view(subtree, summaries.get(key), shown))
    return _View(test, feature, branches.total if summaries else None, children)


def _shownTest(branches: Branches, test: Test) -> Test:
    return test if branches.shown is None else (_signOf(test), branches.shown)


def formatTree(tree: Tree) -> str:
    """Return the tree as text, with each leaf's training rows in brackets."""
    return "\n".join(_treeLines(_view(_checkTree(tree))))


def printTree(tree: Tree) -> None:
    """Print the tree.

    >>> printTree(createTree(*createDataSet()))
    |-- 有自己的房子 = 0
    |   |-- 有工作 = 0 -> no (6)
    |   `-- 有工作 = 1 -> yes (3)
    `-- 有自己的房子 = 1 -> yes (6)
    """
    print(formatTree(tree))


def _treeLines(view: _View, levels: int = _MAX_DEPTH, indent: str = "") -> Lines:
    """Return a line for each branch of the first `levels`, and say what is hidden below them."""
    if not view.children:
        return [f"-> {_formatLeaf(view.name, view.summary)}"]
    if not levels:
        return [f"... {_plural(_leavesIn(view), 'leaf', 'leaves')}"]
    lines = []
    for child in view.children:
        fork, below = ("`-- ", "    ") if child is view.children[-1] else ("|-- ", "|   ")
        line = f"{indent}{fork}{_text(view.name)} {_formatTest(child.test)}"
        rest = _treeLines(child, levels - 1, indent + below)
        if child.children and levels > 1:
            lines += [line, *rest]
        else:
            lines.append(f"{line} {rest[0]}")
    return lines


def _leavesIn(view: _View) -> int:
    return sum(map(_leavesIn, view.children)) or 1


Conditions = dict[Hashable, dict[str, Cell]]  # feature -> the sign of a test -> its bound


def formatRules(tree: Tree) -> str:
    """Return one if-then line for each leaf, and a word on gaps if the training table had any.

    >>> print(formatRules(createTree(*createDataSet())))
    if 有自己的房子 = 0 and 有工作 = 0 then no (6)
    if 有自己的房子 = 0 and 有工作 = 1 then yes (3)
    if 有自己的房子 = 1 then yes (6)
    """
    return _formatRules(tree, _schemaOf(tree))


def _formatRules(tree: Tree, schema: _Schema) -> str:
    lines = _ruleLines(_view(tree, schema.summary), {})
    if schema.hasGaps and not _isLeaf(tree):
        if _branchesOf(tree).surrogates is None:
            how = "is shared among the branches there, by their sizes, and their answers are mixed"
        else:
            how = "goes where a surrogate feature sends it, or else down the larger branch"
        lines.append(f"Where a rule compares a value that a row lacks, the row {how}.")
    return "\n".join(lines)


def _ruleLines(view: _View, conditions: Conditions) -> Lines:
    if not view.children:
        leaf = _formatLeaf(view.name, view.summary)
        return [f"if {_formatRule(conditions)} then {leaf}" if conditions else f"always {leaf}"]
    lines = []
    for child in view.children:
        lines += _ruleLines(child, _narrow(conditions, view.name, child.test))
    return lines


def _narrow(conditions: Conditions, feature: Hashable, test: Test) -> Conditions:
    """Return the conditions with one more test, merged with any like it on that feature."""
    sign, bound = test if type(test) is tuple else ("in", (test,))
    bounds = conditions.get(feature, {})
    if sign in bounds:
        earlier = bounds[sign]
        if sign == "in":
            bound = tuple(filter(set(earlier).__contains__, bound))
        elif sign == "<=":
            bound = min(bound, earlier)
        elif sign == ">":
            bound = max(bound, earlier)
    return {**conditions, feature: {**bounds, sign: bound}}


def _formatRule(conditions: Conditions) -> str:
    clauses = []
    for feature, bounds in conditions.items():
        name = _text(feature)
        tests = dict(bounds)
        if tests.keys() >= {">", "<="}:
            clauses.append(f"{_text(tests.pop('>'))} < {name} <= {_text(tests.pop('<='))}")
        if len(bounds) > 1:
            tests.pop("is not", None)  # Only a known value can be compared.
        clauses += [f"{name} {_formatTest(test)}" for test in tests.items()]
    return " and ".join(clauses)


# ---- Pictures ----

# The font is monospaced so that a box can fit its text without measuring it. The tree runs
# left to right so that each leaf has a line to itself, and a big tree is long but legible.
_CHAR = 8  # a character's width in pixels
_LINE = 16  # a line's height
_SVG_FONT = 'font-family="Menlo, Consolas, DejaVu Sans Mono, monospace"'
_DOT_START = "digraph tree {\n  rankdir=LR; ordering=out; nodesep=0.35;"
Palette = Callable[[_View], str]


class _Picture(str):
    """A picture's source, which a notebook shows and the Python prompt does not spell out."""

    def __repr__(self) -> str:
        return f"<a picture of {len(self):,} characters; print() shows its source>"

    def _repr_svg_(self) -> str | None:
        return str(self) if self.startswith("<svg") else None


def createPlot(tree: Tree, filename: Any = ...) -> str:
    """Draw the tree as SVG, or as Graphviz source if the name ends in .dot, and return that.

    With no filename it writes tree.svg and says where; with None it writes nothing. A notebook
    shows the SVG inline.
    """
    name = "tree.svg" if filename in (None, ...) else _checkFilename(filename)
    source = _plot(tree, _schemaOf(tree), name)
    if filename is not None:
        _writeFiles({name: source.encode()})
    if filename is ...:
        print(f"Wrote the picture to {os.path.abspath(name)}")
    return _Picture(source)


def _plot(tree: Tree, schema: _Schema, name: str) -> str:
    draw = _dot if _plotSuffix(name) == ".dot" else _svg
    return draw(_view(tree, schema.summary), _palette(list(_leaves(tree)), schema))


def _plotSuffix(name: str) -> str:
    stem, suffix = os.path.splitext(name)
    if suffix.lower() not in (".svg", ".dot"):
        kind = suffix[1:].lower() or "png"
        raise DTreeError(
            f"{name}: expected a name ending in .svg or .dot; for {kind}, plot to {stem}.dot and "
            f"run Graphviz: dot -T{kind} {stem}.dot -o {stem}.{kind}"
        )
    return suffix.lower()


def _palette(leaves: list[Cell], schema: _Schema) -> Palette:
    """Colour a node by its class, deeper if purer; or in regression, deeper for a higher mean."""
    places = _places(dict.fromkeys([*schema.classes, *leaves]))
    inEvenMix = 1 - 1 / max(len(places), 2)  # the share of rows that are wrong there
    low, high = (min(leaves), max(leaves)) if schema.regression else (0, 0)

    def colour(view: _View) -> str:
        summary = view.summary
        if view.children and not summary:
            return "#f4f6f8"
        answer = summary.answer if view.children and summary else view.name
        hue = 0.58  # blue
        if schema.regression:
            depth = min(max((answer - low) / (high - low or 1), 0), 1)
        else:  # Turning by the golden ratio keeps any number of hues apart.
            hue += 0.382 * places.get(answer, 0)
            wrong = summary.error / summary.size if summary and summary.error else 0
            depth = max(1 - wrong / inEvenMix, 0)
        rgb = colorsys.hls_to_rgb(hue % 1, 0.97 - 0.22 * depth, 0.7)
        return "#" + bytes(int(255 * x) for x in rgb).hex()

    return colour


def _boxLines(view: _View) -> Lines:
    if not view.children:
        return [_formatLeaf(view.name, view.summary)]
    if not view.summary:
        return [_text(view.name)]
    counts = _wrap(_formatCounts(view.summary, 4), 24)
    return [_text(view.name), _formatSize(view.summary), *counts]


def _edgeLines(test: Test) -> Lines:
    return _wrap(_formatTest(test, 20).removeprefix("= "), 36)


def _wrap(text: str, width: int) -> Lines:
    """Break a list into lines between its items."""
    lines = [""]
    for piece in re.findall('(?:"[^"]*"|[^,]|,(?! ))+(?:, )?|, ', text):
        if lines[-1] and _width(lines[-1] + piece) > width:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]


Drawn = tuple[int, int, int]  # where a subtree came to lie: (the y of its own box, right, bottom)


def _svg(root: _View, colour: Palette) -> str:
    shapes: Lines = []
    _, right, bottom = _draw(root, 12, 8, colour, shapes)
    width, height = right + 12, bottom + 10
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-size="13" fill="#222a33" {_SVG_FONT}>\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(shapes) + "\n</svg>\n"
    )


def _draw(view: _View, left: int, top: int, colour: Palette, shapes: Lines) -> Drawn:
    """Draw a subtree in a band of its own."""
    box = _boxLines(view)
    width = _CHAR * max(map(_width, box)) + 20
    height = _LINE * len(box) + 10
    if view.children:
        top += max(height // 2 - 34, 0)  # Two leaves are band enough for three lines, but not more.
        middle, right, bottom = _drawBranches(view, left + width, top, colour, shapes)
    else:
        middle, right, bottom = top + height - 6, left + width, top + height + 10
    shapes.append(
        f'<rect x="{left}" y="{middle - height // 2}" width="{width}" height="{height}" '
        f'rx="{3 if view.children else 12}" fill="{colour(view)}" stroke="#66717e"/>'
    )
    shapes += _svgLines(box, left + width // 2, middle + height // 2 - 9, "middle")
    return middle, right, max(bottom, middle + height // 2 + 4)


def _drawBranches(view: _View, left: int, top: int, colour: Palette, shapes: Lines) -> Drawn:
    labels = [_edgeLines(child.test) for child in view.children]
    fork = left + 12
    end = fork + _CHAR * max(map(_width, chain(*labels))) + 20
    right = left
    ys = []
    for child, lines in zip(view.children, labels):
        y, reach, top = _draw(child, end, top + _LINE * (len(lines) - 1), colour, shapes)
        shapes += _svgLines(lines, fork + 8, y - 6, "start")
        ys.append(y)
        right = max(right, reach)
    middle = (ys[0] + ys[-1]) // 2
    trunk = f"M{left} {middle}H{fork}V{ys[0]}V{ys[-1]}"
    twigs = "".join(f"M{fork} {y}H{end}" for y in ys)
    shapes.append(f'<path d="{trunk}{twigs}" fill="none" stroke="#8793a1"/>')
    return middle, right, top


def _svgLines(lines: Lines, x: int, bottom: int, anchor: str) -> Lines:
    return [
        f'<text x="{x}" y="{bottom - _LINE * (len(lines) - n)}" text-anchor="{anchor}" '
        f'xml:space="preserve">{escape(line)}</text>'
        for n, line in enumerate(lines, 1)
    ]


def _dot(root: _View, colour: Palette) -> str:
    def quote(lines: Lines) -> str:
        escaped = (re.sub(r'[\\"]', r"\\\g<0>", line).replace("&", "&amp;") for line in lines)
        return '"' + '\\n" + "'.join(escaped) + '"'

    lines = [
        _DOT_START,
        "  node [shape=box, fontname=sans, height=0.35];",
        '  edge [color="#8793a1", fontname=sans, fontsize=12];',
    ]
    views = [root]
    for number, view in enumerate(views):
        style = "filled" if view.children else "filled,rounded"
        label = quote(_boxLines(view))
        lines.append(f'  {number} [label={label}, style="{style}", fillcolor="{colour(view)}"];')
        for child in view.children:
            lines.append(f"  {number} -> {len(views)} [label={quote(_edgeLines(child.test))}];")
            views.append(child)
    return "\n".join([*lines, "}", ""])


# ---- Explaining a tree ----


def explainTree(dataSet: DataSet, labels: Labels | None = None, **options: Any) -> str:
    """Return the arithmetic behind createTree, node by node, and then what was pruned.

    >>> print(explainTree(*createDataSet()))  # doctest: +ELLIPSIS
    Root: 15 rows (yes 9, no 6); entropy 0.971
      feature       split       H(D|A)   gain
      年龄          3 branches   0.888  0.083
      有工作        2 branches   0.647  0.324
      有自己的房子  2 branches   0.551  0.420  <- best
      信贷情况      3 branches   0.608  0.363
    ...
    """
    _, explanation = _growExplained(_checkTable(dataSet, labels, options))
    return explanation


@_collectorPaused()
def _growExplained(whole: _Table) -> tuple[Tree, str]:
    """Return the pruned tree and its explanation."""
    table = _holdOut(whole)
    lines = []
    if table is not whole:
        held = whole.rowCount - table.rowCount
        lines += [f"{held} of the {whole.rowCount} rows are held out for pruning.", ""]
    tree = _growUnpruned(table)
    lines += _explainNodes(tree, table.root(), ())
    notes: Notes = []
    tree = _prune(tree, table, notes)
    if table.rules.alpha is not None and "alpha" not in table.options:
        lines.append(f"The price of a leaf, alpha, is {_short(table.rules.alpha)} by default.")
    for note in notes:
        if not isinstance(note, str):
            path, replacement, unit, new, old = note
            old = old if abs(old) > _TIE * new else 0  # That much is rounding.
            costs = f"{unit}: {_short(new)} against the subtree's {_short(old)}"
            note = f"Pruned to {replacement}: {_formatPath(path, table)}; {costs}"
        lines.append(note)
    if table.votes:
        lines.append("Only then are the classes weighed, which may change the leaves' answers.")
    return tree, "\n".join(lines).strip()


def _explainNodes(tree: Tree, node: _Node, path: Path) -> Lines:
    """Return a paragraph for each node of a tree that is not yet pruned."""
    rules, summary = node.rules, node.summary
    measure = _CRITERIA[rules.criterion].measure
    impurity = _formatFigure(_totalImpurity(summary, rules.criterion) / summary.size, rules)
    rows = f"{_formatSize(summary)} ({_formatCounts(summary)})"
    lines = [f"{_formatPath(path, node.table)}: {rows}; {measure} {impurity}"]

    feature, branches = _top(tree)
    reason = _reasonToStop(node)
    if branches or not reason:
        splits = list(_offers(node))
        best = _winner(splits, node)
        lines += _explainChoice(node, splits, tree)
        reason = _reasonToDecline(best, node) if best else "no feature offers a split"
    if not branches:
        answer = _formatAnswer(summary._replace(answer=tree))
        return [*lines, f"  leaf {answer}: {reason or 'the edited chapter stops here'}", ""]

    lines.append("")
    for test, subtree, child in _resend(tree, node):
        lines += _explainNodes(subtree, child, (*path, (feature, test)))
    return lines


def _formatPath(path: Path, table: _Table) -> str:
    conditions: Conditions = {}
    for feature, test in path:
        column = table.columns[table.labels.index(feature)]
        conditions = _narrow(conditions, feature, _shortTest(column, test))
    return _formatRule(conditions) or "Root"


def _formatFigure(figure: float, rules: _Rules) -> str:
    return _short(figure) if rules.regression else f"{max(0.0, figure):.3f}"


def _explainChoice(node: _Node, splits: Splits, tree: Tree) -> Lines:
    """Return a table of every feature's splits, with the verdicts on them."""
    verdicts = _verdicts(node, splits, tree)
    offers = _pilesBy([(split.axis, split, said) for split, said in zip(splits, verdicts)], 0)
    lines = []  # each by its headings; the verdict has none
    for axis in node.axes:
        name = _text(node.table.labels[axis])
        values = set(node.columns[axis]) - {None}
        if axis not in offers:
            why = (
                "the rows that have it agree"
                if node.agreesWhereKnown(axis)
                else "branches too small"
            )
            said = why if len(values) > 1 else "one value here"
            lines.append({"feature": name, "split": "none", "": said})
        for _, best, verdict in offers[axis]:
            for words, split in _divisions(node, values, best):
                said = verdict if split is best else ""
                lines.append({"feature": name, "split": words, **_figures(node, split), "": said})

    fullestFirst = sorted(lines, key=len, reverse=True)
    headings = [*filter(None, dict.fromkeys(chain(["feature", "split"], *fullestFirst))), ""]
    cells = [[line.get(heading, "") for heading in headings] for line in lines]
    align = "<<".ljust(len(headings) - 1, ">") + "<"
    return ["  " + line for line in _formatTable([headings, *cells], align)]


def _divisions(node: _Node, values: set[Cell], best: _Split) -> Iterator[tuple[str, _Split]]:
    """Yield a feature's best split in words or, for up to four of CART's categories, every one."""
    column = node.table.columns[best.axis]
    if not (column.isMeasured or node.rules.isBinary):
        yield f"{len(values)} branches", best
        return
    if column.isMeasured or len(values) > 4 or best.cut is _MISSING:
        test, _ = _testsFor(values, best.cut, column, node.rules)
        yield _formatTest(_shortTest(column, test)), best
        return
    parts, known = node.countValues(best.axis)
    ordered = column.inOrder(values)
    for side in chain(combinations(ordered, 1), combinations(ordered, 2)):
        rest = values.difference(side)
        if len(side) > len(rest) or (len(side) == len(rest) and ordered[0] in rest):
            continue  # This division is listed by its other side.
        split = best
        if best.cut not in (None, set(side), rest):
            sides = [_addUp([parts[value] for value in each]) for each in (side, rest)]
            split = _scoreSplit(node, best.axis, known, sides, charge=best.charge)
        yield _formatTest(("in", side)), split


def _verdicts(node: _Node, splits: Splits, tree: Tree) -> Iterator[str]:
    """Yield why each split won or lost, or '' where its score alone tells."""
    feature, branches = _top(tree)
    table = node.table
    least = _averageGain(splits, table)
    shortlist = _quinlansShortlist(splits, table)
    bestScore = inf  # until the winner has been passed
    for split in splits:
        isOfItsKind = (split.cut is _MISSING) == (_MISSING in branches)
        if table.labels[split.axis] == feature and isOfItsKind:
            bestScore = split.score
            if split is _winner(splits, node):
                yield "<- best, and clear" if branches.isClear else "<- best"
            elif table.isForTheChapter:
                yield "<- best, by the edited chapter"
            else:
                yield "<- the most even, as the best is likely noise"
        elif not node.rules.isQuinlan or split in shortlist:
            yield "tie: the earlier column wins" if abs(split.score - bestScore) <= _TIE else ""
        elif split.score <= _CRUMB:
            yield "passed over: no gain"
        elif least == inf:
            yield "passed over: too many values for so few rows"
        else:
            yield f"passed over: gain below the average, {least:.3f}"


def _figures(node: _Node, split: _Split) -> dict[str, str]:
    """Return the figures that a textbook would list for a split, by heading."""
    rules = node.rules
    known = _addUp(split.parts)
    share = sum(known) / sum(node.whole)
    after = _meanImpurity(split.parts, node.impurity)
    gain = (node.impurity(known) - after) * share
    figures = {}
    if share < 1 - _CRUMB:
        figures["known"] = share
    elif rules.regression:
        errorAfter = round(node.summary.error / node.unit - gain * sum(known), 9)
        figures["squared error after"] = abs(errorAfter) * node.unit
    if not rules.regression:
        heading = "H(D|A)" if node.impurity is _entropy else "Gini after"
        figures[heading] = after
    if rules.isQuinlan:
        if gain - split.gain > _TIE:
            figures["raw gain"] = gain
            figures["threshold cost"] = gain - split.gain
        gain = split.gain
    figures["gain"] = max(gain, 0.0) * node.unit
    if rules.criterion == "ratio":
        figures["split info"] = _splitInfo(node, split.parts)
        figures["ratio"] = split.score
    if rules.criterion == "twoing":
        figures["twoing"] = split.gain
    shown = {heading: _formatFigure(figure, rules) for heading, figure in figures.items()}
    if rules.isHybrid:
        shown["charge"] = str(split.charge + _classCharge(node))
        shown["worth"] = f"{split.score * node.rowCount:.2f}"
    return shown


# ---- Explaining a row ----


def explainRow(tree: Tree, labels: Any = None, testVec: Any = ...) -> str:
    """Return classify's answer with its probabilities, and the path that led to it.

    >>> dataSet, labels = createDataSet()
    >>> print(explainRow(createTree(dataSet, labels), labels, [0, 0, 7, 0]))
    yes (yes 60.0%, no 40.0%)
      有自己的房子: no training row had 7 here; used the majority, 9 of 15
    """
    labels, row = _checkQuery(tree, labels, testVec)
    query = _Query(labels, row, _remembered(tree))
    steps = _walk(tree, query)
    end = _outcome(tree, steps)
    answer = _formatAnswer(end)
    if not steps:
        return f"{answer}\n  the tree is a single leaf"
    if end.counts and all(step.hasCounts for step in steps):
        shares = _byClass(end, lambda count: f"{count / fsum(end.counts.values()):.1%}")
        answer += f" ({', '.join(shares)})"
    lines = ["  " * step.depth + _explainStep(step, query) for step in steps]
    return "\n".join([answer, *lines])


def _explainStep(step: _Step, query: _Query) -> str:
    _, share, feature, value, branches, test, hasCounts, end = step
    name = _text(feature)
    if test is None and end:
        return f"{name}: {_explainUnseen(_text(value), end, hasCounts)}"

    shown = _shownTest(branches, test) if hasCounts else test
    if shown != test and value is not None and _findBranch([shown], value) is None:
        shown = test  # This value falls between the short threshold and the real one.
    line = f"{name} {_formatTest(shown)}"
    if value is None and shown != _MISSING:
        how = f"{share:.1%} of the row went to"
        if hasCounts and branches.surrogates is not None:
            standIn, its, _ = _findStandIn(branches, query)
            how = f"the surrogate {_text(standIn)} = {_text(its)} sent it to"
            if its is None:
                how = "followed the larger branch,"
        line = f"{name} is missing; {how} {line}"
    elif _members(shown) != (value,) or _signOf(shown) in ("<=", ">"):
        line += f" (it is {_text(value).removesuffix(' 00:00:00')})"
    if end:
        line += f" -> {_formatLeaf(branches[test], end if hasCounts else None)}"
    return line


def _explainUnseen(value: str, end: _Summary, hasCounts: bool) -> str:
    if not end.counts:
        return f"no training row had {value} here; used the mean of {_formatSize(end)}"
    share = f"{_amount(max(end.counts.values()))} of {_amount(end.size)}"
    if not hasCounts:
        return f"no branch for {value}; used the majority of the leaves, {share}"
    if end.isWeighted:
        share = f"weight {share}"
    return f"no training row had {value} here; used the majority, {share}"


# ======================================================================================
# 12. Reading files
# ======================================================================================
#
# This section finds the table in a file: its separator, any title, its header and its rows. The
# result is a _Sheet of text, and section 4 reads that as it reads a frame.

_MAX_LINE = 1_000_000  # characters


class _Label(str):
    """A feature's name that knows how its file was read, so that labels[:] loses nothing."""

    schema: _Schema

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)

    def __deepcopy__(self, memo: Any) -> _Label:
        return self


@_collectorPaused()
def loadDataSet(filename: Filename, *, like: Tree = None, **options: Any) -> tuple[Rows, list[str]]:
    """Read a table of text, and return (dataSet, labels). Give columns by name or from 1.

    A row with no class has None there. With like=tree, the file is read as that tree's training
    file was, and may lack the class and the features that the tree does not test.
    """
    options = _checkOptions(options, _FILE_OPTIONS, _flag)
    if like is None or _isLeaf(like):  # A lone leaf remembers nothing, and needs no features.
        sheet, asked = _openTraining(filename, options)
        sheet, rows, schema = _readTraining(sheet, asked, keepsUnlabelled=True)
    else:
        for name in _among(options, ["features", "ignore", "categorical", "numeric", "regression"]):
            raise DTreeError(f"{name} cannot be combined with like, as the tree settles that")
        schema = _schemaOf(like)
        forms = {name: form._replace(isNeeded=True) for name, form in schema.forms.items()}
        sheet = _openLater(filename, schema, options, needsClass=False)
        sheet.require(_testsByFeature(like))
        rows = _readWithClasses(sheet, schema._replace(forms=forms), needsClass=False)
    sheet.warn()
    labels: list[Any] = [_Label(name) if isinstance(name, str) else name for name in schema.forms]
    for label in labels:
        if isinstance(label, _Label):
            label.schema = schema
    return rows, labels


_document(loadDataSet, _FILE_OPTIONS)


def _openTraining(filename: Filename, options: Options) -> tuple[_Sheet, _Schema]:
    """Return a file's table, and what the options say of its columns."""
    sheet = _openSheet(filename, options)
    if not sheet.top and "names" not in options:
        width = len(sheet.columns)
        sheet.note(f"no header found; the columns are col1 to col{width} (--header)")
    counts = _findColumn(sheet, options.get("counts"))
    names = [name for name in sheet.columns if name != counts]
    if len(names) < 2:
        sheet.fail("found one column, so no features; see --separator")
    target = _findColumn(sheet, options.get("target", names[-1]))
    named = {}
    for option in ("features", "ignore", "categorical", "numeric"):
        named[option] = [_findColumn(sheet, column) for column in options.get(option, ())]

    roles = {"the class": [target], "the counts": [counts], "a feature": named["features"]}
    roles["ignored"] = [name for name in named["ignore"] if name != counts]
    for (role, ours), (other, theirs) in combinations(roles.items(), 2):
        for name in filter(theirs.__contains__, ours):
            raise DTreeError(f"{name} is {role}, so it cannot be {other}; see --target, --features")
    wanted = named["features"] if "features" in options else names
    features = [name for name in names if name in wanted and name not in (target, *named["ignore"])]
    if not features and "features" not in options:
        raise DTreeError("--ignore leaves no feature to learn from")

    forms = {name: _Form(name) for name in sheet.columns}
    asked = _asAsked(_Schema(forms, _Form(target), list(forms), counts=counts), options | named)
    sheet = _withoutRemarks(sheet, asked.target)
    return sheet, asked._replace(forms=_among(asked.forms, features))


def _findColumn(sheet: _Sheet, column: Hashable) -> Hashable:
    """Return the name of a column that is given by name or by number, or None if none is."""
    names = sheet.names
    if column is None or (isinstance(column, str) and column in names):
        return column
    if str(column) in map(str, range(1, len(names) + 1)):
        return names[int(str(column)) - 1]
    expected = f"a number from 1 to {len(names)} or one of {_brief(names)}"
    raise DTreeError(f"{sheet.file} has no column {_brief(column)}; expected {expected}")


# ---- From bytes to rows of cells ----

_MARKDOWN = re.compile(r"```\w*|(?=[-:| \t]+$).*(---|:-|-:).*")  # a code fence, or a rule
_NOT_TABLES = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "a workbook or an archive, not text; save it as CSV",
    rb"\x80[\x02-\x05]|\(dp\d": "a stored tree, not a table; open it with --load or grabTree",
    rb"(?i)(\xef\xbb\xbf)?(\s|%.*\n)*@relation\s": "in Weka's ARFF format; save it as CSV",
}
Cells = list[str]  # a row of a file


def _decode(data: bytes, file: str, encoding: str | None) -> str:
    for start, what in _NOT_TABLES.items():
        if re.match(start, data[:100_000]):
            raise DTreeError(f"{file} is {what}")
    try:
        return data.decode(encoding or "utf-8").removeprefix("\ufeff")
    except (LookupError, TypeError):
        raise DTreeError(f"--encoding: expected a name such as gbk, got {encoding!r}") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        likely = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "gbk (or big5, cp1252)"
        hint = "--encoding applies to every file" if encoding else f"try --encoding {likely}"
        raise DTreeError(f"{file}, line {line}: not {encoding or 'UTF-8'} text; {hint}") from None


def _linesOf(text: str, file: str) -> Lines:
    """Return a file's lines, however they end, and refuse too many or too long ones."""
    for ending in ("\r\r\n", "\r\n", "\r"):
        text = text.replace(ending, "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise DTreeError(f"{file}, line {line}: a NUL byte; it is binary, or --encoding utf-16")
    if text.count("\n") > _MAX_LINES:
        raise DTreeError(f"{file} is over the limit of {_MAX_LINES:,} lines")
    lines = text.replace("\n\ufeff", "\n").split("\n")  # Joined files keep their BOMs.
    longest = max(lines, key=len)
    if len(longest) > _MAX_LINE:
        line = lines.index(longest) + 1
        raise DTreeError(f"{file}, line {line}: over the limit of {_MAX_LINE:,} characters")
    return lines


def _parse(lines: Lines, separator: str, file: str = "") -> Iterator[tuple[int, Cells]]:
    """Yield each row with its line number. With no file to name, a fault just ends the trial."""
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    elif separator == "|":  # as in Markdown, with its outer bars
        lines = [re.sub(r"^\s*\|(.*)\|\s*$", r"\1", line) for line in lines]
    reader = csv.reader(_requoted(lines, separator), delimiter=separator, strict=bool(file))
    share = lru_cache(maxsize=4096)(str)  # so that equal cells share their memory
    line = 1
    try:
        for row in reader:
            if not _MARKDOWN.fullmatch(lines[line - 1]):
                yield line, list(map(share, row))
            line = reader.line_num + 1
    except csv.Error as error:
        cause = "a cell is too long" if "limit" in str(error) else "the quotes do not pair up"
        if file:
            raise DTreeError(f"{file}, line {line}: {cause} ({error})") from None


def _requoted(lines: Lines, separator: str) -> Iterator[str]:
    """Yield the lines as csv wants them: with no spaces around a quoted cell, and double quotes.

    A cell in Weka's single quotes keeps them, for _tidy to remove.
    """

    def requote(found: re.Match[str]) -> str:
        before, double, single = found.groups()
        return before + (double or '"' + single.replace('"', '""') + '"')

    text = "\n".join(lines)
    edge = re.escape(separator)
    if '" ' in text or ' "' in text or ("'" in text and re.search(f"(?m)(^|{edge}) *'", text)):
        cell = rf'(?m)(^|{edge}) *(?:("(?:[^"]|"")*")|({_SINGLE_QUOTED})) *(?={edge}|$)'
        lines = re.sub(cell, requote, text).split("\n")
    return (line + "\n" for line in lines)


def _usualWidth(rows: Iterable[Cells]) -> tuple[int, int]:
    """Return how many rows have the commonest number of cells, and that number."""
    widths = Counter(map(len, rows))
    return max(zip(widths.values(), widths), default=(0, 0))


def _findSeparator(lines: Lines) -> str:
    """Return the separator that gives most of the first rows the same number of cells."""
    sample = list(islice(filter(str.strip, lines), 100))
    sample = [line for line in sample if not line.startswith("# ")] or sample
    evenRows = {"\t": 0}
    for mark in filter("".join(sample).__contains__, "\t;,，| "):
        evenRows[mark], _ = _usualWidth(row for _, row in _parse(sample, mark) if len(row) > 1)
    if " " in evenRows:  # Cells and titles hold spaces too, so any other mark at work beats them.
        rows = [row for _, row in _parse(sample, " ")]
        words = ["".join(cell for cell in row if not _isNumeral(cell)) for row in rows]
        marked = [text for text in words if re.search("[;,，|]", text)]  # "a, b", but not "1,5"
        if 2 * len(marked) > len(rows):
            evenRows[" "] = 0
        if evenRows["\t"] > 1 and "\t" not in sample[0]:  # "Our weather log" over three tabs
            evenRows[" "] -= 1
    return max(evenRows, key=evenRows.__getitem__)


# ---- From rows to named columns ----


class _Grid(NamedTuple):
    """The shape of a file's rows, before its header is found."""

    file: str
    separator: str
    width: int
    missing: set[str]
    isQuoted: bool  # Its last line starts with a quote, as R's row names do.

    def fits(self, row: Cells) -> bool:
        spare = len(row) - self.width
        return spare == 0 or (spare > 0 and not _hasText(row[self.width :]))


def _openSheet(
    filename: Filename, options: Options, known: _Schema | None = None, keepsEmptyRows: bool = False
) -> _Sheet:
    """Find the table in a file. For a later file, what is `known` from training helps."""
    data = _readFile(filename)
    file = "standard input" if filename == "-" else os.fspath(filename)
    text = _linesOf(_decode(data, file, options.get("encoding")), file)
    separator = options.get("separator") or _findSeparator(text)
    if separator == " " and known and "separator" not in options and _isOneColumn(text, known):
        separator = "\t"
    byLine = dict(_parse(text, separator, file))
    filled = [line for line, row in byLine.items() if _hasText(row)]
    if not filled:
        raise DTreeError(f"{file} is empty")
    rows = [byLine[line] for line in filled]
    width, fullWidth = _measure(rows)
    marks = options.get("missing", known.target.missing if known else _MARKS)
    grid = _Grid(file, separator, width, {"", *marks}, text[filled[-1] - 1].startswith('"'))

    start, top = _findStart(grid, rows[:1000], options.get("header"), known)
    notes = {f"skipped the title or comments above line {filled[start]}": False} if start else {}
    if top and len(rows[start]) < width:
        notes["the header is one name short, so the first column is R's row names"] = False
        rows[start].insert(0, "")
    for line, row in zip(filled[start:], rows[start:]):
        if not grid.fits(row):
            expected = f"{width} cells separated by {separator!r}"
            raise DTreeError(f"{file}, line {line}: expected {expected}, found {len(row)}")
    start += bool(top)
    lines = filled[start:]
    if not lines:
        raise DTreeError(f"{file} has a header but no rows (if it is a row: --no-header)")
    if keepsEmptyRows:
        above = filled[start - 1] if start else 0
        lines = [line for line in byLine if above < line <= filled[-1]]

    sheet = _Sheet({}, lines, notes, options, top, file, separator, fullWidth - width)
    return _withColumns(sheet, [byLine[line] for line in lines], width)


def _withColumns(sheet: _Sheet, rows: list[Cells], width: int) -> _Sheet:
    """Turn the rows into columns, under the header's names or those of the options."""
    blank = [""] * width
    given = sheet.options.get("names", sheet.top or blank)
    if len(given) != width:
        raise DTreeError(f"--names: expected {width} names, got {len(given)}")
    names = _headings(map(str, given))
    if len(set(names)) < width:
        sheet.fail(f"two columns are named {_brief(_commonest(names))}; see --names")
    body = [row if len(row) >= width else blank for row in rows]
    return _withoutHeaders(sheet._replace(columns=dict(zip(names, zip(*body)))))


def _measure(rows: list[Cells]) -> tuple[int, int]:
    """Return how many columns there are, without and with the empty ones at the end."""
    rows = [row for row in rows if not row[0].startswith("#")] or rows
    _, fullWidth = _usualWidth(rows)
    width = fullWidth
    while not any(row[width - 1].strip() for row in rows if len(row) == fullWidth):
        width -= 1
    return width, fullWidth


# ---- Titles, headers and footers ----


def _findStart(
    grid: _Grid, rows: list[Cells], hasHeader: bool | None, known: _Schema | None
) -> tuple[int, Cells]:
    """Return how many rows stand above the table, and its header if it has one."""

    def isComment(row: Cells) -> bool:  # "# made in May", but not the column "# of rooms"
        isSplitAtSpace = row[0] == "#" and grid.separator == " "
        return isSplitAtSpace or (row[0].startswith("#") and not grid.fits(row))

    def mayBeTitle(row: Cells) -> bool:  # "Weather,,," or "In,,Out,": at most half is filled
        isSparse = not grid.fits(row) or 2 * sum(map(_hasText, row)) <= grid.width
        return isSparse or isComment(row) or row[0].startswith("# ")

    def startsHeader(start: int) -> bool | None:
        table = [row[: grid.width] for row in rows[start:] if grid.fits(row)]
        isHeader = partial(_namesColumns, known) if known else _looksLikeHeader
        return grid.fits(rows[start]) and isHeader(table, grid.missing)

    comments = len(list(takewhile(isComment, rows[:-1])))
    titles = len(list(takewhile(mayBeTitle, rows[:-1])))
    if hasHeader is False:
        return _firstRow(grid, rows, comments, known), []
    if titles and startsHeader(titles):
        return titles, rows[titles][: grid.width]

    start = titles
    if titles > comments:  # The last title may itself be a header that lacks some names.
        last = rows[titles - 1]
        if 1 < len(last) == grid.width - 1:
            _checkRowNames(grid, rows[titles - 1 :], hasHeader)
            return titles - 1, ["", *last]
        if grid.fits(last) and _hasText(last[1:]):
            start = titles - 1
    if hasHeader is None:
        hasHeader = startsHeader(start)
    if hasHeader is None:
        doubt = f"{_brief(rows[start])} could be names or a row"
        raise DTreeError(f"{grid.file}: {doubt}; say --header or --no-header")
    if hasHeader:
        return start, rows[start][: grid.width]
    return _firstRow(grid, rows, comments, known), []


def _firstRow(grid: _Grid, rows: list[Cells], start: int, known: _Schema | None) -> int:
    """With no header, skip a title such as "my data", but not a row that was cut short."""
    values = set(map(_tidy, chain(*filter(grid.fits, rows))))
    if known:
        values.update(_wordsOf(known))
    for row in rows[start:-1]:
        words = [text for text in map(_tidy, row) if text]
        if grid.fits(row) or _shape(words[0]) != "word" or values.intersection(words):
            break
        start += 1
    return start


def _checkRowNames(grid: _Grid, rows: list[Cells], isAsked: bool | None) -> None:
    """R writes no name above its row names, which it quotes or counts. Or the class has no name."""
    _, *names = [row[0] for row in rows]
    areCounted = all(name == str(number) for number, name in enumerate(names, 1))
    if len(set(names)) < len(names) or not (isAsked or areCounted or grid.isQuoted):
        raise DTreeError(
            f"{grid.file}: {_brief(rows[0])} is one name short for {grid.width} columns; name the "
            "class too or, if the first column holds R's row names, say --header; or if it is a "
            "title, --no-header"
        )


def _looksLikeHeader(rows: list[Cells], missing: set[str]) -> bool | None:
    """Tell whether the first row is a header, allowing for the copies that joined files have.

    None means that it cannot be told.
    """
    copies = _copiesOf(rows[0], list(zip(*rows)))
    areFew = len(copies) <= len(rows) / 5
    areApart = all(later - earlier > 1 for earlier, later in zip(copies, copies[1:]))
    if len(copies) < 2 or not (areFew or areApart) or not _standsAlone(rows[0], rows):
        return _isUnlikeTheRest(rows, missing)

    # It recurs, and no other row has any of its values. So might a rare kind of row.
    others = [row for number, row in enumerate(rows) if number not in copies]
    if not _isUnlikeTheRest([rows[0], *others], missing):
        return False
    if any(_shape(_tidy(a)) == "word" != _shape(_tidy(b)) for a, b in zip(rows[0], others[0])):
        return True  # a word over a number
    classesVary = len({row[-1] for row in others}) > 1
    isTheOddOne = areFew or not _standsAlone(others[0], rows)
    return True if len(rows[0]) > 2 and classesVary and isTheOddOne else None


def _standsAlone(row: Cells, rows: list[Cells]) -> bool:
    """Tell whether a row's values are found only in copies of that row."""
    own = _loosely(row)
    others = [other for other in map(_loosely, rows) if other != own]
    return all(cell not in column for cell, column in zip(own, zip(*others)))


def _isUnlikeTheRest(rows: list[Cells], missing: set[str]) -> bool | None:
    """A header has a word over measurements, or values that never recur. Each column votes."""
    votes = 0
    numerals = []  # numbers over numbers, which might be either
    isOddEverywhere = True
    for top, column in zip(map(_tidy, rows[0]), zip(*rows)):
        tally = [(_tidy(cell), count) for cell, count in Counter(column[1:]).items()]
        below = dict.fromkeys(text for text, _ in tally if text not in missing)
        filled = sum(count for text, count in tally if text in below)
        usual = _commonest(map(_shape, list(below)[:20] or [top]))
        isLong = top.isdigit() and len(top) > 1 + max(map(len, below), default=99)  # 985 over 0
        if usual == _shape(top) != "word" and not isLong:
            numerals.append(top)
        elif top in below or top in missing:  # "sunny" over "sunny"
            isOddEverywhere = False
            if top:
                votes -= 1
        elif usual != "word" and (_shape(top) == "date" or not top[0].isdigit()):
            return True  # "age" over 21, but not "5more" over 2
        else:
            if len(below) < filled:  # Where nothing recurs, a new value says nothing.
                votes += 1
            isOddEverywhere = isOddEverywhere and 1 < len(below) <= filled / 2

    whole = [int(cell) for cell in numerals if cell.isdecimal()]
    if votes >= 0 and 1 < len(whole) == len(numerals) and whole == sorted(set(whole)):
        isRun = whole[-1] - whole[0] == len(whole) - 1
        if whole[0] > 1900 and whole[-1] < 2100:  # 2019, 2020, 2021 are names; 2010, 2015 may be
            return True if isRun or votes > len(numerals) else None
        if isRun and whole[0] == 0:  # 0, 1, 2, as pandas names columns
            return all(row[-1] != rows[0][-1] for row in rows[1:])
    if votes > len(numerals) or not numerals:
        return votes >= 0
    return None if votes > 0 and isOddEverywhere else False


def _withoutRemarks(sheet: _Sheet, target: _Form) -> _Sheet:
    """Drop the titles, footers and totals that have no class. Other rows with none are data."""
    classes = _Field(sheet, target)
    if not classes.gaps or len(classes.gaps) == len(set(classes.cells)):
        return sheet
    labelled = [number for number, cell in enumerate(classes.cells) if cell not in classes.gaps]
    table = sheet.only(labelled)
    fields = [_Field(table, _Form(name, missing=target.missing)) for name in sheet.columns]
    for field in fields:
        _guessForm(field)
    kept = []
    for number, row in enumerate(zip(*sheet.columns.values())):
        isAtAnEnd = not labelled[0] < number < labelled[-1]
        if classes.cells[number] not in classes.gaps or not _isRemark(row, fields, isAtAnEnd):
            kept.append(number)
    if len(kept) < len(sheet.lines):
        skipped = _plural(len(sheet.lines) - len(kept), "line")
        sheet.note(f"skipped {skipped} of remarks or totals", isLoss=True)
    return sheet.only(kept)


def _isRemark(row: Row, fields: list[_Field], isAtAnEnd: bool) -> bool:
    """Judge a row with no class by the cells that the labelled rows' `fields` do not have."""
    missing = {mark.lower() for mark in fields[0].marks}
    filled = [pair for pair in zip(row, fields) if _tidy(pair[0]).lower() not in missing]
    for cell, field in filled:
        if cell in field.texts:
            continue
        if _TOTAL.match(cell):
            return True
        _, unit = _splitUnit(_tidy(cell))
        if field.form.kind == "numeric":  # "Mean" or "4 rows" under numbers
            isOdd = unit not in ("", field.form.unit)
        elif field.form.kind == "date":
            isOdd = _shape(_tidy(cell)) != "date"
        else:  # "Source: us" or "End of report" alone, but not "11:30" or "New York"
            isOdd = len(filled) == 1 and bool(re.search(r"\D[:：]|\S +\S+ +\S", cell))
        if isOdd and isAtAnEnd:
            return True
    return False


# ---- Files for a tree that exists ----


def _openLater(filename: Filename, schema: _Schema, options: Options, needsClass: bool) -> _Sheet:
    """Return a file's table under the tree's names. To predict, even its empty rows stay."""
    sheet = _openSheet(filename, options, schema, keepsEmptyRows=not needsClass)
    if sheet.top or "names" in options:
        return sheet.renamed(schema.layout)
    return _withLayout(sheet, schema, needsClass)


def _readWithClasses(sheet: _Sheet, schema: _Schema, needsClass: bool) -> Rows:
    """Return a later file's rows in the tree's column order, with the class or None last."""
    name = schema.target.name
    if "target" in sheet.options:
        name = _findColumn(sheet, sheet.options["target"])
    elif needsClass or (name == _UNNAMED and sheet.lacking([name])):
        others = [other for other in sheet.columns if other not in schema.layout]
        if needsClass or (len(others) == 1 and _mayHoldClasses(sheet, others[0], schema)):
            name = _findClass(sheet, schema.labels, None, schema)
    target = schema.target._replace(name=name)

    counts = _findColumn(sheet, sheet.options.get("counts"))
    if name in sheet.columns and _Field(sheet, target._replace(words={})).texts:
        sheet = _withoutRemarks(sheet, target)
        counts = counts or schema.counts
    if counts in sheet.columns:
        sheet = _writtenOut(sheet, counts)
    return _readLater(sheet, [*schema.forms.values(), target], needsClass)


def _wordsOf(schema: _Schema) -> list[Cell]:
    return [word for form in schema.forms.values() for word in form.words]


def _isOneColumn(lines: Lines, known: _Schema) -> bool:
    """Tell whether each whole line, such as "very wet", is a name or a cell that training knows."""
    words = set(map(_spelling, chain(known.forms, _wordsOf(known))))
    units = {form.unit for form in known.forms.values() if form.unit}
    return any(
        _spelling(cell) in words or _splitUnit(cell)[1] in units or _DATE.fullmatch(cell)
        for cell in map(_tidy, filter(_hasText, lines[:100]))
    )


def _namesColumns(known: _Schema, rows: list[Cells], missing: set[str]) -> bool:
    """Tell whether the first row is a header, by what the tree knows of names and values."""
    values = set(map(_spelling, chain(known.classes, _wordsOf(known))))
    features = set(map(_spelling, known.forms))
    words = {_spelling(text) for text in map(_tidy, rows[0]) if text not in missing}
    names = words.intersection(map(_spelling, known.layout))
    if features and features <= names:
        return True
    if not all(map(_isNumeral, names - values)):  # One name will do, unless it could be a cell.
        return True
    return len(rows) > 3 and not words & values and bool(_looksLikeHeader(rows, missing))


def _withLayout(sheet: _Sheet, schema: _Schema, needsClass: bool) -> _Sheet:
    """Name the columns of a sheet with no header, by their number.

    They stand as in training: with or without the class, and with or without what was left out.
    """
    target = schema.target.name
    given = sheet.names
    layouts = []
    used = [name for name in schema.layout if name in (target, *schema.forms)]
    for names in (schema.layout, used):
        axis = names.index(target)
        if needsClass or axis >= len(given) or _mayHoldClasses(sheet, given[axis], schema):
            layouts.append(tuple(names))
        if not needsClass:
            layouts.append(tuple(names[:axis] + names[axis + 1 :]))
    fitting = [names for names in layouts if 0 <= len(names) - len(given) <= sheet.emptyColumns]
    features = _brief(schema.labels)
    if not fitting:
        expected = f"{len(schema.forms)} values, for {features}, and perhaps a class"
        sheet.fail(f"with no header, expected {expected}; found {len(given)}")
    width = max(map(len, fitting))  # Empty cells at the end are columns after all.
    first, *others = dict.fromkeys(names for names in fitting if len(names) == width)
    if others:
        wayOut = f"give just {features}" if sheet.file == "--classify" else "add a header"
        sheet.fail(f"the columns could be {_brief([*first])} or {_brief([*others[0]])}; {wayOut}")
    columns = chain(sheet.columns.values(), repeat([""] * len(sheet.lines)))
    return sheet._replace(columns=dict(zip(first, columns)))


def _mayHoldClasses(sheet: _Sheet, name: Hashable, schema: _Schema) -> bool:
    texts = _Field(sheet, _Form(name, missing=schema.target.missing)).texts.values()
    if schema.regression:
        return not texts or "number" in map(_shape, texts)
    if not texts or len(schema.classes) < 2:
        return True
    found = {_spelling(each) for text in texts for each in (text, _number(text, "."))}
    return not found.isdisjoint(map(_spelling, schema.classes))


# ======================================================================================
# 13. The command
# ======================================================================================
#
# The flags are a dict of the options that were given, by their names in Python. _run trains or
# loads a _Model, and each flag that asks something of it adds a paragraph to the report.

_EXAMPLES = """examples:
  python dtree.py data/loan.txt
  python dtree.py data/loan.txt --explain
  python dtree.py data/loan.txt --classify 青年,是,否,好
  python dtree.py data/vote.csv --compare
  python dtree.py data/iris.csv --algorithm hybrid --importance --plot iris.svg --save iris.tree
  python dtree.py --load iris.tree --predict data/iris.csv --probabilities
"""
_SCREEN = 60  # the most lines of a tree that a terminal gets

_ACTIONS = {
    "explain": (_SWITCH, "show the arithmetic at every node"),
    "rules": (_SWITCH, "show the tree as if-then rules"),
    "dict": (_SWITCH, "print the nested dict alone"),
    "importance": (_SWITCH, "show each feature's share of the drop in impurity"),
    "classify": (_LIST, "answer for one row, given in order or as sex=f,age=30, and show "
        "the path; ? is a missing value"),
    "predict": (_FILE, "print a file's rows and their predictions as CSV, alone"),
    "test": (_FILE, "score the tree on another file"),
    "cv": (_FOLDS, "cross-validate in K folds; 10 by default"),
    "compare": (_SWITCH, "cross-validate every algorithm on the same folds"),
}  # fmt: skip
_FILES = {
    "plot": (_FILE, "draw the tree as .svg, or as Graphviz .dot"),
    "save": (_FILE, "store the tree"),
    "load": (_FILE, "use a stored tree in place of a table"),
    "probabilities": (_SWITCH, "with --predict, add a column for each class"),
    "output": (_FILE, "with --predict, write to a file that Excel opens"),
}  # fmt: skip
_HEADINGS = {
    "what to do": _ACTIONS,
    "files": _FILES,
    "growing": _GROWING | _WEIGHING,
    "choosing columns, by name or by number from 1": _DESCRIBING | _SELECTING,
    "reading files": _READING | _SPELLING,
}


class _Model(NamedTuple):
    """The tree that the command works with. One that was loaded has nothing but its schema."""

    tree: Tree
    schema: _Schema
    table: _Table | None = None
    notes: Iterable[str] = ()  # the reader's
    explanation: str = ""
    choice: str = ""  # It says so if the command picked hybrid.


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    if isinstance(getattr(sys.stdout, "buffer", None), io.FileIO):
        # Under python -u, a write that a full disk cuts short would pass for a whole one.
        sys.stdout = open(sys.stdout.fileno(), "w", closefd=False)  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A Windows pipe would otherwise lose Chinese.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        output = _run(_parseFlags(sys.argv[1:] if argv is None else argv))
        print(output, end="", flush=True)
    except OSError as error:  # Standard output failed, and Python would flush it again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # as under `| head`
            return 1
        _say(f"dtree: cannot write the output: {error.strerror}")
        return 2
    except (DTreeError, MemoryError) as error:
        _say(f"dtree: {_text(str(error) or 'out of memory')}")
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


@_collectorPaused()
def _run(flags: Options) -> str:
    """Do what the flags say, and return the text for standard output."""
    progress = _Progress()
    try:
        if "load" in flags:
            tree, stored = _load(_readFile(flags["load"]), flags["load"])
            model = _Model(tree, stored if stored and _isLeaf(tree) else _schemaOf(tree))
        else:
            model = _trainModel(flags, progress)
        if "dict" in flags or "predict" in flags:  # These can be piped, so notes go elsewhere.
            output = repr(model.tree) if "dict" in flags else _predictions(flags, model)
            for note in filter(None, [*model.notes, model.choice]):
                _say(note)
        else:
            output = "\n\n".join(filter(None, _report(flags, model)))
    finally:
        progress.clear()

    files = {}
    if "save" in flags:
        files[flags["save"]] = _dump(model.tree, _narrowed(model.schema, model.tree))
    if "plot" in flags:
        files[flags["plot"]] = _plot(model.tree, model.schema, flags["plot"]).encode()
    if "output" in flags:  # Without a BOM, Excel garbles Chinese.
        files[flags["output"]] = f"{output}\n".encode("utf-8-sig")
    _writeFiles(files)
    return "" if "output" in flags else f"{output}\n"


def _say(note: str) -> None:
    print(note, file=sys.stderr)


def _isTerminal(stream: Any) -> bool:
    return bool(stream and stream.isatty())


class _Progress:
    """A count of the nodes grown, shown on a terminal once a run has taken a second."""

    def __init__(self) -> None:
        self.nodes = 0
        self.line = ""
        self.due = time.monotonic() + 1 if _isTerminal(sys.stderr) else inf

    def count(self) -> None:
        self.nodes += 1
        if time.monotonic() > self.due:
            self.due = time.monotonic() + 0.2
            self.line = f"{self.nodes:,} nodes grown"
            print(self.line, end="\r", file=sys.stderr, flush=True)  # A note covers it.

    def clear(self) -> None:
        if self.line:
            print(" " * len(self.line), end="\r", file=sys.stderr, flush=True)


# ---- The flags ----


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise DTreeError(f"{message}; see --help")


def _parseFlags(argv: Sequence[str]) -> Options:
    parser = _Parser(
        description="Grow a decision tree from a table whose last column is the class.\nFrom "
        f"{_LARGE} rows up, a table with numbers or gaps gets hybrid by default.",
        usage="%(prog)s TABLE [options]\n       %(prog)s --load FILE [options]",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
    )
    parser.add_argument("table", nargs="?", metavar="TABLE", help="a text file, or - for stdin")
    parser.add_argument("--version", action="version", version=f"dtree {__version__}")
    for heading, options in _HEADINGS.items():
        group = parser.add_argument_group(heading)
        for name, (takes, text) in options.items():
            settings = _PARSING.get(takes.placeholder, {"metavar": takes.placeholder})
            group.add_argument(_flag(name), dest=name, help=text, **settings)
    flags = vars(parser.parse_args(_withDashesKept(argv)))
    # Weights are checked once the table has been read.
    ready = _ACTIONS | _FILE_OPTIONS | _GROWING
    flags |= _checkOptions(_among(flags, ready), ready, _flag)
    _checkFlags(flags)
    _checkFiles(flags)
    return flags


def _withDashesKept(argv: Sequence[str]) -> list[str]:
    """Put a space before values that argparse would take for a flag or drop, such as -1,2 or --."""
    words = []
    for before, word in zip(["", *argv], argv):
        mayBeDashed = before in ("--classify", "--missing", "--class-weight")
        isValue = mayBeDashed and not re.match("--[a-z]", word)
        words.append(f" {word}" if isValue else re.sub("^(--[a-z-]+=)--$", r"\1 --", word))
    return words


def _commaList(text: str) -> list[str]:
    """Return the items of a flag's value. Commas, or else Chinese ones, separate them."""
    separator = "，" if "，" in text and "," not in text else ","
    try:  # not by _parse, which would skip the missing mark --- as a Markdown rule
        items = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        raise DTreeError(f"expected one line of values, got {_brief(text)}") from None
    return list(map(_tidy, items or [""]))


_PARSING: dict[str, Options] = {  # argparse's settings, by what a flag takes
    "": {"action": "store_true"},
    "YES/NO": {"action": argparse.BooleanOptionalAction},
    "A,B": {"metavar": "A,B", "type": _commaList, "action": "extend"},
    "K": {"metavar": "K", "type": int, "nargs": "?"},  # A bare --cv gives None.
    "N": {"metavar": "N", "type": int},
    "X": {"metavar": "X", "type": float},
}


def _checkFlags(flags: Options) -> None:
    """Refuse flags that would be ignored."""
    if ("table" in flags) == ("load" in flags):
        raise DTreeError("expected a table such as data/loan.txt, or else --load FILE; see --help")
    training = [*_TREE_OPTIONS, *_SELECTING, "explain", "cv", "compare"]
    if "test" in flags:  # A stored tree may not know its class's name.
        training.remove("target")
    for name, rivals in [("dict", _ACTIONS), ("predict", _ACTIONS), ("load", training)]:
        for rival in _among(flags, rivals):
            if name in flags and rival != name:
                raise DTreeError(f"{_flag(name)} cannot be combined with {_flag(rival)}")
    for name in ("probabilities", "output"):
        if name in flags and "predict" not in flags:
            raise DTreeError(f"{_flag(name)} needs --predict FILE")
    if "plot" in flags:
        _plotSuffix(flags["plot"])


def _checkFiles(flags: Options) -> None:
    """An output may replace only an empty file, or an earlier output of its own kind."""
    inputs = ("table", "load", "predict", "test", "validation")
    files = list(_among(flags, inputs).values())
    if files.count("-") > 1:
        raise DTreeError("only one file can come from standard input")
    outputs = {"save": "a stored tree", "plot": "a tree's picture", "output": "predictions"}
    for name, output in _among(flags, outputs).items():
        if output == "-" or any(_isSameFile(output, other) for other in files):
            raise DTreeError(f"{_flag(name)} {output} would overwrite a file that is in use")
        old = _readFile(output) if os.path.isfile(output) else b""
        if old and not _isOurs(name, old):
            problem = f"would overwrite a file that is not {outputs[name]}"
            raise DTreeError(f"{_flag(name)} {output} {problem}; delete it, or use another name")
        files.append(output)


def _isOurs(flag: str, data: bytes) -> bool:
    start = data[:_MAX_LINE].decode(errors="replace")
    if flag == "plot":
        return start.startswith(_DOT_START) or _SVG_FONT in start.partition("\n")[0]
    if flag == "output":
        return bool(_HEADER_OF_PREDICTIONS.match(start))
    with suppress(DTreeError):
        return data.startswith(_MARK) or isinstance(_load(data, "it")[0], dict)
    return False


def _isSameFile(one: str, other: str) -> bool:
    with suppress(OSError):
        return os.path.samestat(*(os.stat(0 if name == "-" else name) for name in (one, other)))
    return os.path.realpath(one) == os.path.realpath(other)


# ---- From flags to a tree ----


def _trainModel(flags: Options, progress: _Progress) -> _Model:
    sheet, asked = _openTraining(flags["table"], flags)
    weighing = _findColumn(sheet, flags.get("weights"))
    if weighing == asked.target.name:
        raise DTreeError("--weights: that column is the class; see --target")
    asked.forms.pop(weighing, None)
    sheet, rows, schema = _readTraining(sheet, asked)
    options = _among(flags, _GROWING)
    if weighing:
        options["weights"] = _readWeights(sheet, schema, weighing)
    if "classWeight" in flags:
        options["classWeight"] = _classWeights(flags["classWeight"], set(_classesOf(rows)))

    options = _checkOptions(options, _TREE_OPTIONS, _flag)
    table = _tabulate(_rowsThatWeigh(rows, options), schema, options, isNamed=True)
    if "validation" in flags:
        later = _openLater(flags["validation"], table.schema, _laterOptions(flags), needsClass=True)
        table = _withValidation(
            table, _readRows(later, table.schema, table.labels, needsClass=True)
        )
    table = table._replace(onNode=progress.count)
    tree, explanation = _growExplained(table) if "explain" in flags else (_train(table), "")
    choice = ""
    if table.rules.isHybrid and "algorithm" not in flags:
        full = "cart" if table.rules.regression else "id3"
        choice = (
            f"Chose hybrid to predict {_text(schema.target.name)}, as the table has {_LARGE} rows "
            f"or more; --algorithm {full} grows the full tree"
        )
    tree = _withSchema(tree, table, table.schema)
    return _Model(tree, table.schema, table, sheet.notes, explanation, choice)


def _readWeights(sheet: _Sheet, schema: _Schema, name: Hashable) -> Row:
    [field] = _fieldsOf(sheet, [_Form(name, isMeasured=True, decimal=schema.target.decimal)])
    _guessForm(field)
    weights = _readGuessed(field)
    hint = " (--counts, if each stands for that many rows)" if _areWhole(weights) else ""
    sheet.note(f"rows weigh as {_item(name)} says{hint}")
    return weights


def _classWeights(items: list[str], classes: set[Cell]) -> str | Weights:
    if items == ["balanced"]:
        return "balanced"
    byText = {_text(label): label for label in classes}
    weights = {}
    for item in items:
        name, _, numeral = map(str.strip, item.rpartition("="))
        weight = _number(numeral, ".")
        if not name or weight is None:
            raise DTreeError(f"--class-weight: expected balanced or yes=5,no=1; got {_brief(item)}")
        found = [byText[each] for each in (name, *_otherCases(name)) if each in byText]
        label = found[0] if found else name
        weights[label] = weight
    return weights


# ---- Later files ----


def _laterOptions(flags: Options) -> Options:
    """Return the options for a later file. With a table to train on, most describe only that."""
    names = _FILE_OPTIONS if "load" in flags else ["separator", "encoding", *_SPELLING]
    return _among(flags, names)


def _readRows(sheet: _Sheet, schema: _Schema, needed: Names, needsClass: bool = False) -> Rows:
    """Return a later file's rows, and say what was decided about them."""
    sheet.require(needed)
    if needsClass:
        rows = _readWithClasses(sheet, schema, needsClass)
    else:
        rows = _readLater(sheet, list(schema.forms.values()))
    for note in sheet.notes:
        _say(f"{_text(sheet.file)}: {note}")
    return rows


def _typedRow(flags: Options, schema: _Schema) -> _Sheet:
    """Return --classify's values as a sheet of one row. They come in order, or as sex=f."""
    items = flags["classify"]
    longestFirst = sorted(map(str, schema.layout), key=len, reverse=True)  # A name may hold a =.
    pattern = re.compile(f"({'|'.join(map(re.escape, longestFirst))}) *= *")
    # Tell sex=f, or its misspelling sx=f, from a category such as <=30 or pH=7.
    others = [item for item in items if item not in _wordsOf(schema)]
    arePairs = others == items and all(re.match("[^<>!=]+=", item) for item in items)
    areNamed = arePairs or any(map(pattern.match, others))

    cells = _valuesByName(items, pattern, schema) if areNamed else dict(enumerate(items))
    columns = {name: [None if cell == "?" else cell] for name, cell in cells.items()}
    sheet = _Sheet(columns, [1], {}, _laterOptions(flags), file="--classify", separator=",")
    return sheet if areNamed else _withLayout(sheet, schema, needsClass=False)


def _valuesByName(items: list[str], pattern: re.Pattern[str], schema: _Schema) -> dict[Any, str]:
    """Return a value for each feature from items like sex=f. One that is not named is missing."""
    given: dict[str, str] = {}
    for item in items:
        found = pattern.match(item)
        if not found:
            expected = f"name=value, with a name from {_brief(schema.labels)}"
            raise DTreeError(f"--classify: expected {expected}; got {_brief(item)}")
        if found[1] in given:
            raise DTreeError(f"--classify: {_brief(found[1])} is given twice")
        given[found[1]] = item[found.end() :]
    return {name: given.get(str(name), "?") for name in schema.forms}


# ---- Predictions ----

_HEADER_OF_PREDICTIONS = re.compile(
    r"""(?x) \ufeff (?: "[^"]*" | [^"\n] )*            # the file's own columns
    , predicted_*                                     # with a _ for each time that it was taken
    (?: , P\( [^,"\n]* \) | , (?="P\() (?:"[^"]*")+ )*  # any probabilities
    \r?\n"""
)
# Where a spreadsheet might start a cell: it may split at semicolons or tabs, and ignore quotes.
_FORMULA = re.compile(r'(^|[;\t\n])([\s"]*[-=+@＝＋－＠][^;\t\n]*)')


def _csvCell(value: Cell) -> str:
    """Return a value as a cell that a spreadsheet will not run."""

    def defuse(found: re.Match[str]) -> str:
        text = found[2].strip()
        isHarmless = not text.strip("+-") or text == "=" or _isNumeral(text)
        return found[0] if isHarmless else f"{found[1]}'{found[2]}"

    return _FORMULA.sub(defuse, str(value))


def _predictions(flags: Options, model: _Model) -> str:
    """Return the file's own cells as CSV, with the answers after them."""
    tree = model.tree
    schema = _narrowed(model.schema, tree)
    withProbabilities = "probabilities" in flags
    if withProbabilities and (schema.regression or schema.summary is None or not _isCounted(tree)):
        raise DTreeError("--probabilities: a regression tree, or a dict made by hand, has none")
    sheet = _openLater(flags["predict"], schema, _laterOptions(flags), needsClass=False)
    rows = _readRows(sheet, schema, _testsByFeature(tree))
    with _errorsFrom(sheet.file):
        ends = _outcomes(tree, schema.labels, rows, schema, _say)

    top = sheet.top if sheet.top and "names" not in sheet.options else sheet.names
    columns: list[Row] = [[name, *cells] for name, cells in zip(top, sheet.columns.values())]
    heading = "predicted"
    while heading in sheet.columns:
        heading += "_"
    columns.append([heading, *[end.answer for end in ends]])
    if withProbabilities:
        for label in schema.classes:
            columns.append([f"P({label})", *[_short(end.probability(label)) for end in ends]])
    return _formatCsv(columns, "output" not in flags and _isTerminal(sys.stdout))


def _formatCsv(columns: list[Row], isForTerminal: bool) -> str:
    @lru_cache(None, typed=True)
    def show(value: Cell) -> str:
        return _text(_csvCell(value)) if isForTerminal else _csvCell(value)

    output = io.StringIO()
    rows = zip(*(map(show, column) for column in columns))
    csv.writer(output, lineterminator="\n").writerows(rows)
    return output.getvalue().removesuffix("\n")


# ---- Reports ----


def _report(flags: Options, model: _Model) -> Lines:
    """Return the paragraphs: the table, the tree unless answers are asked for, and the answers."""
    table = model.table
    answers = list(_answers(flags, model))
    shown = ""
    if "rules" in flags:
        shown = _formatRules(model.tree, model.schema)
    elif "explain" in flags or not answers:
        shown = _treeForOutput(model)
    if table is None:
        return [shown, _describeSize(model.tree), *answers]
    holdsOut = "cv" not in flags and "compare" not in flags
    closing = "\n".join([*_describeTraining(model.tree, table, holdsOut), model.choice]).strip()
    return [_describeTable(table, model.notes), model.explanation, shown, closing, *answers]


def _treeForOutput(model: _Model) -> str:
    """Return the tree as text: whole, unless a terminal has room for only its first levels."""
    view = _view(model.tree, model.schema.summary)
    lines = _treeLines(view)
    if len(lines) <= _SCREEN or not _isTerminal(sys.stdout):
        return "\n".join(lines)
    levels = 1
    while len(_treeLines(view, levels + 1)) <= _SCREEN:
        levels += 1
    shown = _treeLines(view, levels)
    if len(shown) > _SCREEN:  # The root alone has too many branches.
        rest = view._replace(children=view.children[_SCREEN - 1 :])
        hidden = f"{len(rest.children):,} more branches, with {_leavesIn(rest):,} leaves"
        shown[_SCREEN - 1 :] = [f"`-- ... {hidden}"]
    howToSeeAll = f"To see all {len(lines):,} lines, send them to a file or a pager: add > tree.txt"
    return "\n".join([*shown, howToSeeAll])


def _describeTable(table: _Table, notes: Iterable[str]) -> str:
    schema = table.schema
    if len(schema.classes) > 30:
        counts = f"{len(schema.classes)} classes"
    else:
        counts = _formatCounts(_Node(table.rows, table).summary)
    role = "target" if schema.regression else "class"
    size = f"{_plural(table.rowCount, 'row')}, {_plural(len(table.labels), 'feature')}"
    lines = [f"{size}; {role}: {_text(schema.target.name)} ({counts})"]

    byKind = defaultdict(list)
    for name, column in zip(table.labels, table.columns):
        byKind[column.kind if column.isMeasured else "categorical"].append(_item(name))
    lines += [f"{len(names)} {kind}: {_some(names)}" for kind, names in byKind.items()]
    if schema.hasGaps:
        lines.append(_plural(sum(row.count(None) for row in table.rows), "missing cell"))
    if table.isWeighted or table.votes:
        lines.append("the tree's counts are weights, scaled to average 1; scores count rows")
    return "\n".join([*lines, *notes])


def _describeSize(tree: Tree) -> str:
    return f"{_plural(_countLeaves(tree), 'leaf', 'leaves')}, depth {_countLevels(tree)}"


def _describeTraining(tree: Tree, table: _Table, holdsOut: bool) -> Iterator[str]:
    """Yield the closing lines: the method, the tree's size, and how well it does."""
    rules = table.rules
    method = rules.algorithm
    if rules.criterion not in (_ALGORITHMS[method].criterion, "variance"):
        method += f" by {rules.criterion}"
    whyNot = _whyNotTheChapter(table) if method == "ID3" else ""
    if table.isForTheChapter:
        method += " as in the book"
    if rules.prune != "none":
        method += f" with {rules.prune} pruning"
    size = _describeSize(tree)
    if _countLevels(tree) == rules.maxDepth:
        size += " (the depth limit was reached)"
    rowCount = table.rowCount
    error = _trainingError(tree, table)
    if rules.regression:
        score = f"training RMSE {_short(sqrt(error))}"
    else:
        score = f"{round(rowCount * (1 - error))} of {rowCount} training rows right"
    held = rowCount - _holdOut(table).rowCount
    if held:
        score += f"; {held} of the rows were held out for pruning, and are not in the leaves"
    yield f"{method}: {size}; {score}"
    if whyNot:
        yield f"section 1 was not used, as {whyNot}"
    if holdsOut and rowCount >= 100:
        yield from _heldOutReport(table, error)


def _trainingError(tree: Tree, table: _Table) -> float:
    """Return the share of the training rows that are wrong, or their mean squared error."""
    leaves = list(_leafSummaries(tree))
    hasPieces = table.schema.hasGaps and not table.rules.isBinary
    hasAllRows = sum(leaf.size for leaf in leaves) == table.rowCount
    if hasAllRows and not (hasPieces or table.isWeighted or table.votes):
        return fsum([leaf.error for leaf in leaves]) / table.rowCount  # They know it already.
    ends = _outcomes(tree, table.labels, table.rows, table.schema)
    return fmean([_loss(end, row[-1]) for end, row in zip(ends, table.rows)])


def _heldOutReport(table: _Table, trainingError: float) -> Iterator[str]:
    """Score the method on rows that it has not seen: 1,000 of them, or all if that is cheap."""
    rules = table.rules
    cells = table.rowCount * len(table.rows[0])
    if rules.prune == "cost-complexity" and rules.alpha is None:
        cells *= 11  # It grows ten more trees to choose alpha.
    affordable = 50_000 // cells
    needed = ceil(5 * 1000 / table.rowCount)
    used = min(max(affordable, needed), 5)
    scores = _crossValidate(table, 5, used)
    yield f"On held-out rows ({used} of 5 folds): {_headline(scores)}"
    if rules.regression:
        isWorse = scores["rmse"] > 1.25 * sqrt(trainingError) and (scores["r2"] or 0) < 0.99
    else:
        isWorse = 1 - scores["accuracy"] > trainingError + 0.05
    if rules.prune == "none" and isWorse:
        better = {"ID3": "--algorithm hybrid", "CART": "--prune cost-complexity"}
        flag = better.get(rules.algorithm, "leaving out --prune none")
        yield f"The tree does better on its own rows than on new ones; try {flag}"


def _answers(flags: Options, model: _Model) -> Iterator[str]:
    """Yield the paragraphs that the flags ask of a tree, in place of the tree itself."""
    tree, schema, table, *_ = model
    if "importance" in flags:
        shares = featureImportance(tree) or dict.fromkeys(schema.forms, 0.0)
        bars = [[_text(name), f"{p:.1%}", "#" * round(40 * p)] for name, p in shares.items()]
        yield "\n".join(["Share of the drop in impurity:", *_formatTable(bars, "<><")])
    if "classify" in flags:
        schema = _narrowed(schema, tree)
        [row] = _readRows(_typedRow(flags, schema), schema, _testsByFeature(tree))
        yield explainRow(tree, schema.labels, row)
    if "test" in flags:
        yield _testReport(flags, tree, _narrowed(schema, tree))
    if table:
        folds = flags.get("cv") or min(10, table.rowCount)
        if "compare" in flags:
            enough = ceil(2000 * folds / table.rowCount)  # to score about 2,000 rows
            yield _compareReport(table, folds, folds if "cv" in flags else min(enough, folds))
        if "cv" in flags:
            yield f"{folds}-fold cross-validation: {_crossValidate(table, folds)}"


def _testReport(flags: Options, tree: Tree, schema: _Schema) -> str:
    sheet = _openLater(flags["test"], schema, _laterOptions(flags), needsClass=True)
    rows = _readRows(sheet, schema, _testsByFeature(tree), needsClass=True)
    file = _text(sheet.file)
    with _errorsFrom(file):
        scores = _evaluate(tree, schema, schema.labels, rows, _say)
    if "table" in flags and _isSameFile(flags["table"], flags["test"]):
        return f"Training rows of {file}: {scores}"
    if "validation" in flags and _isSameFile(flags["validation"], flags["test"]):
        return f"Validation rows of {file}, which pruned the tree and so flatter it: {scores}"
    return f"Test rows of {file}: {scores}"


def _compareReport(table: _Table, folds: int, used: int) -> str:
    """Return a table of the algorithms' scores on the same folds."""
    regression = table.rules.regression
    shared = _among(
        table.options, ["maxDepth", "minSplit", "minLeaf", "minGain", "seed", *_WEIGHING]
    )
    rivals = {name: {"algorithm": name} for name in (_REGRESSORS if regression else _ALGORITHMS)}
    rivals["pruned CART"] = {"algorithm": "CART", "prune": "cost-complexity"}
    key = "rmse" if regression else "accuracy"
    show = _short if regression else "{:.1%}".format

    lines = [["algorithm", "RMSE" if regression else key, "leaves", "depth", ""]]
    for name, choice in rivals.items():
        rival = _tabulate(table.rows, table.schema, shared | choice)
        scores = _crossValidate(rival._replace(onNode=table.onNode), folds, used)
        size = f"{scores['leaves']:.1f}", f"{scores['depth']:.1f}"
        lines.append([name, show(scores[key]), *size, ""])
        if scores.get("auc") is not None:
            lines[0][-1] = "AUC"
            lines[-1][-1] = f"{scores['auc']:.3f}"
    guess = "always the mean" if regression else "always the majority"
    lines.append([guess, show(scores["baseline"]), "", "", ""])  # All have the same folds.
    title = f"{folds}-fold cross-validation"
    if used < folds:
        title += f", on {used} of the folds ({scores['rows']} rows; --cv {folds} uses all)"
    return "\n".join([f"{title}:", *_formatTable(lines, "<>>>>")])


__all__ = [
    "DTreeError", "calcGainRatio", "calcGini", "calcInfoGain", "calcShannonEnt",
    "chooseBestFeature", "chooseBestFeatureToSplit", "classify", "classifyAll", "classifyProba",
    "createDataSet", "createPlot", "createTree", "crossValidate", "evaluate", "explainRow",
    "explainTree", "featureImportance", "followTree", "formatRules", "formatTree", "getNumLeafs",
    "getTreeDepth", "grabTree", "groupByValue", "growTree", "loadDataSet", "majorityCnt",
    "printTree", "splitDataSet", "storeTree",
]  # fmt: skip

if __name__ == "__main__":
    sys.exit(main())
