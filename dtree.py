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

1. The chapter     createDataSet  calcShannonEnt  splitDataSet  calcInfoGain  chooseBestFeature
                   majorityCnt  createTree  classify  getNumLeafs  getTreeDepth
2. The best split  calcGini  calcGainRatio; thresholds, subsets, weights, missing values
3. The walk        classifyAll  classifyProba
4. The checks      the algorithms, the options, and the kind of each column
5. Pruning         seven ways to cut a tree back
6. Scoring trees   evaluate  crossValidate  featureImportance
7. Showing         formatTree  printTree  formatRules  createPlot  explainTree  explainRow
8. Storing         storeTree  grabTree
9. Reading tables  loadDataSet
10. The command    python dtree.py data/loan.txt, or python dtree.py --help

Edit calcShannonEnt, splitDataSet, chooseBestFeature or majorityCnt, and the trees change.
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
import os
import pickle
import random
import re
import sys
import time
import unicodedata
from argparse import Namespace
from binascii import crc32
from bisect import bisect_left, bisect_right
from collections import Counter, _count_elements, defaultdict  # type: ignore[attr-defined]
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime, timezone
from decimal import Context, Decimal
from functools import cache, cached_property, lru_cache, partial
from html import escape
from itertools import accumulate, chain, combinations, compress, islice, repeat, takewhile
from math import ceil, fsum, inf, isfinite, log2, sqrt, ulp
from operator import add, gt, is_, itemgetter, le, mul, sub
from statistics import NormalDist
from typing import Any, NamedTuple, NoReturn, Optional, TypeVar, Union, cast

__version__ = "2.1.0"

Cell = Any  # a feature's value, or a class
Test = Any  # the key of a branch: a value, ('<=', t), ('>', t) or ('in', values)
Tree = Any  # {feature: {test: subtree}}, or a leaf
Row = Sequence[Cell]
DataSet = Sequence[Row]
Rows = list[list[Cell]]  # a data set that has been checked
Labels = Sequence[Hashable]  # the names of the features
Parts = Collection[Sequence[float]]  # each branch's rows in each class, such as [(6, 3), (0, 6)]
Path = tuple[tuple[Hashable, Test], ...]  # (feature, test) for each step from the root

_TIE = 1e-12  # Scores this close differ only by rounding.


class DTreeError(ValueError):
    """Bad input. The message says where, what was expected and what came."""


# ======================================================================================
# 1. The chapter
# ======================================================================================
#
# Two things are not in the book, and can be skipped at first. `rules` holds the options, which
# serve C4.5, CART and regression. `listen` is told of each step, for explanations and progress.


def createDataSet(name: str = "loan") -> tuple[Rows, list[str]]:
    """Return (dataSet, labels): Li Hang's 'loan' applicants, or the book's five 'fish'.

    The loan features are age (0 young, 1 middle, 2 old), has a job (0 or 1), owns a home
    (0 or 1) and credit (0 fair, 1 good, 2 very good).
    """
    if name == "fish":
        fish: Rows = [[1, 1, "yes"], [1, 1, "yes"], [1, 0, "no"], [0, 1, "no"], [0, 1, "no"]]
        return fish, ["no surfacing", "flippers"]
    if name != "loan":
        raise DTreeError(f"name: expected 'loan' or 'fish', got {_brief(name)}")
    loan: Rows = [
        [0, 0, 0, 0, "no"],  [0, 0, 0, 1, "no"],  [0, 1, 0, 1, "yes"],
        [0, 1, 1, 0, "yes"], [0, 0, 0, 0, "no"],  [1, 0, 0, 0, "no"],
        [1, 0, 0, 1, "no"],  [1, 1, 1, 1, "yes"], [1, 0, 1, 2, "yes"],
        [1, 0, 1, 2, "yes"], [2, 0, 1, 2, "yes"], [2, 0, 1, 1, "yes"],
        [2, 1, 0, 1, "yes"], [2, 1, 0, 2, "yes"], [2, 0, 0, 0, "no"],
    ]  # fmt: skip
    return loan, ["年龄", "有工作", "有自己的房子", "信贷情况"]


def calcShannonEnt(dataSet: DataSet | _Tally) -> float:
    """Return the entropy of the classes in bits: H(D) = -sum of p * log2(p).

    >>> round(calcShannonEnt(createDataSet()[0]), 3)
    0.971
    """
    counts = _classCounts(dataSet)
    size, entropy = sum(counts), 0.0
    for count in counts:
        if count > 0.0:
            p = count / size
            entropy -= p * log2(p)
    return entropy


def splitDataSet(dataSet: DataSet, axis: int, value: Test) -> Rows:
    """Return the rows that hold `value` in column `axis`, without that column.

    >>> homeOwners = splitDataSet(createDataSet()[0], 2, 1)
    >>> len(homeOwners), homeOwners[0]
    (6, [0, 1, 0, 'yes'])
    """
    rows = _checkRows(dataSet, axis, value)
    if type(value) is tuple:  # A test like ('<=', 2.45) keeps its column, to be tested again.
        passes, bound = _comparison(value)
        return [row for row in rows if row[axis] is not None and passes(row[axis], bound)]
    subSet = [row[:] for row in rows if row[axis] == value]
    for row in subSet:
        del row[axis]
    return subSet


def calcInfoGain(dataSet: DataSet, axis: int) -> float:
    """Return a feature's information gain: g(D, A) = H(D) - H(D|A).

    >>> [round(calcInfoGain(createDataSet()[0], axis), 3) for axis in range(4)]
    [0.083, 0.324, 0.42, 0.363]
    """
    return _scoreFeature(dataSet, axis, "gain")  # as chooseBestFeature scores it


def _conditionalEnt(parts: Parts, classes: list[Cell], entropy: Impurity) -> float:
    """Return H(D|A) = sum of |Di| / |D| * H(Di), from the class counts of each part Di."""
    total, weighted = 0.0, 0.0
    for part in parts:
        size = sum(part)
        total += size
        if size not in part:  # A part of one class has no entropy.
            weighted += size * entropy(_Tally(classes, part))
    return weighted / total


def chooseBestFeature(
    dataSet: DataSet, rules: _Rules | None = None, splits: dict[int, _Split] | None = None
) -> int | None:
    """Return the column of greatest gain, or None. Leave each feature's best split in `splits`.

    >>> chooseBestFeature(createDataSet()[0])
    2
    """
    if rules is None:
        dataSet, rules = _asInTheBook(dataSet, "gain")
    groups, splits = _Groups(dataSet, rules), {} if splits is None else splits
    for axis in range(len(dataSet[0]) - 1):
        # Its score is the gain: calcShannonEnt of all the rows, less _conditionalEnt of its parts.
        split = _bestSplit(groups, axis, rules)
        if split:
            splits[axis] = split
            if split.score >= groups.perfectScore:
                break  # Nothing can beat it.
    if rules.isQuinlan:
        splits = _quinlansShortlist(splits, rules)
    bestFeature, bestScore = None, -inf  # Even a gain of 0 will do: XOR pays off a level down.
    for axis, split in splits.items():
        if split.score > bestScore + _TIE:  # The earlier column wins a tie.
            bestFeature, bestScore = axis, split.score
    return None if _gainsTooLittle(bestScore, groups, rules) else bestFeature


chooseBestFeatureToSplit = chooseBestFeature  # Both names are in circulation.


def majorityCnt(classList: Iterable[Cell]) -> Cell:
    """Return the commonest class. The one seen first wins a tie.

    >>> majorityCnt(["no", "yes", "yes"])
    'yes'
    """
    classCount = _countClasses(_asSequence(classList, "classList"))
    if not classCount:
        raise DTreeError("classList: expected at least one class, but it is empty")
    most = max(classCount.values()) * (1 - _TIE)  # Weights make fractions, which get rounded.
    for label, count in classCount.items():
        if count >= most:
            return label


def createTree(
    dataSet: DataSet, labels: Labels, featLabels: list[Any] | None = None, **options: Any
) -> Tree:
    """Return the tree that the rows teach, and append the features it uses to `featLabels`.

    The chapter needs none of the options, which section 4 describes.
    """
    listen = options.pop("listen", _ignore)
    with _collectorPaused():
        table = _holdOut(_checkTable(dataSet, labels, options), listen)
        tree, _ = _grow(_inTieOrder(table.dataSet, table.rules), table.labels, table.rules, listen)
        return _finish(_prune(tree, table, listen), table, featLabels)


def _grow(
    dataSet: Rows, labels: list[Hashable], rules: _Rules, listen: Listener, path: Path = ()
) -> tuple[Tree, _Summary]:
    """Stop, choose, split, recurse: the book's createTree. Also return the rows' counts."""
    classList = [row[-1] for row in dataSet]
    if rules.regression:
        summary = _average(classList)
    else:
        summary = _summarise(classList, majorityCnt(classList))
    reason = _reasonToStop(dataSet, summary, len(path), rules)  # such as "all rows agree"
    splits: dict[int, _Split] = {}
    best = None if reason else chooseBestFeature(dataSet, rules, splits)
    listen("node", dataSet, labels, rules, path, summary, best, reason)
    if best is None or not (tests := _testsFor(dataSet, best, rules, splits.get(best))):
        return summary.answer, summary

    feature = labels[best]
    branches = Branches(summary, _surrogatesFor(dataSet, labels, best, tests, rules))  # a dict
    subSets = _divide(dataSet, labels, best, tests, branches, rules)  # {test: its rows}
    if type(tests[0]) is not tuple:  # With a branch for each value, the feature is used up.
        subSets = {value: splitDataSet(rows, best, value) for value, rows in subSets.items()}
        labels, rules = labels[:best] + labels[best + 1 :], rules.without(best)
    dataSet.clear()  # A deep tree must not hold a copy of the table for every level.
    for test, subSet in subSets.items():
        below = (*path, (feature, test))
        branches[test], branches.summaries[test] = _grow(subSet, labels, rules, listen, below)
    return {feature: branches}, summary


def classify(tree: Tree, labels: Labels, testVec: Row) -> Cell:
    """Return the tree's answer for a row that has one value for each name in `labels`.

    >>> featLabels = []
    >>> tree = createTree(*createDataSet(), featLabels)
    >>> featLabels, classify(tree, featLabels, [0, 1])
    (['有自己的房子', '有工作'], 'yes')
    """
    labels, testVec = _checkQuery(tree, labels, testVec)
    try:
        return _descend(tree, labels, testVec)
    except (KeyError, TypeError, ValueError):
        pass  # A value is missing, new or wrong. The walk takes a vote, or says what is wrong.
    return _outcome(tree, _walk(tree, labels, testVec, _remembered(tree), {})).answer


def _descend(tree: Tree, labels: Labels, testVec: Row) -> Cell:
    """Follow the row's branches down to a leaf: the book's classify."""
    if not isinstance(tree, dict):
        return tree
    [(feature, branches)] = tree.items()
    test = _findBranch(branches, testVec[labels.index(feature)])
    return _descend(branches[test], labels, testVec)


def getNumLeafs(tree: Tree) -> int:
    """Return the number of leaves.

    >>> getNumLeafs(createTree(*createDataSet()))
    3
    """
    feature, branches = _top(tree)
    return sum([getNumLeafs(subtree) for subtree in branches.values()]) if branches else 1


def getTreeDepth(tree: Tree) -> int:
    """Return the number of tests on the longest path.

    >>> getTreeDepth(createTree(*createDataSet()))
    2
    """
    feature, branches = _top(tree)
    return 1 + max([getTreeDepth(subtree) for subtree in branches.values()]) if branches else 0


# The chapter ends here. Its createPlot is in section 7, and storeTree and grabTree in section 8.


# ======================================================================================
# 2. The best split of one feature
# ======================================================================================

Counts = Sequence[float]  # how many of some rows are in each class, such as (6, 9)
Impurity = Callable[["_Tally"], float]  # calcShannonEnt, or calcGini
_T = TypeVar("_T")
_CRUMB = 1e-6  # Weights this close are equal, as in Weka.


def calcGini(dataSet: DataSet | _Tally) -> float:
    """Return the Gini index of the classes: Gini(D) = 1 - sum of p * p.

    >>> round(calcGini(createDataSet()[0]), 3)
    0.48
    """
    size = squares = 0.0
    for count in _classCounts(dataSet):
        size += count
        squares += count * count
    return 1.0 - squares / (size * size) if size else 0.0


def calcGainRatio(dataSet: DataSet, axis: int) -> float:
    """Return a feature's gain divided by the entropy of its branch sizes.

    >>> dataSet, labels = createDataSet()
    >>> [round(calcGainRatio(dataSet, axis), 3) for axis in range(4)]
    [0.052, 0.352, 0.433, 0.232]
    """
    return _scoreFeature(dataSet, axis, "ratio")


def _scoreFeature(dataSet: DataSet, axis: int, criterion: str) -> float:
    dataSet, rules = _asInTheBook(dataSet, criterion, axis)
    split = _bestSplit(_Groups(dataSet, rules), 0, rules)
    return max(split.score, 0.0) if split else 0.0


def _twoing(left: Counts, right: Counts) -> float:
    """Return pL * pR / 4 * (sum over the classes of |p(class | L) - p(class | R)|) ** 2."""
    nLeft, nRight = sum(left), sum(right)
    distance = sum(abs(a / nLeft - b / nRight) for a, b in zip(left, right))
    return nLeft * nRight * (distance / (nLeft + nRight)) ** 2 / 4


_CRITERIA = {  # Each names its measure of impurity, and the algorithms that may use it.
    "gain": ("entropy", ("ID3", "C4.5", "CART", "hybrid")),
    "ratio": ("entropy", ("ID3", "C4.5")),
    "gini": ("Gini", ("ID3", "CART", "hybrid")),
    "twoing": ("Gini", ("CART", "hybrid")),
    "variance": ("variance", ("CART",)),
}


def _impurityFor(criterion: str) -> Impurity:
    return calcShannonEnt if _CRITERIA[criterion][0] == "entropy" else calcGini


@contextmanager
def _collectorPaused() -> Iterator[None]:
    """Rows form no cycles, yet Python's search for them takes a third of a large table's time."""
    if wasOn := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if wasOn:
            gc.enable()


# ---- Counting classes ----


class Share(NamedTuple):
    """A class cell whose row does not weigh 1. Riding there, the weight survives every split."""

    label: Cell
    weight: float


def _unpack(cell: Cell) -> tuple[Cell, float]:
    return cell if type(cell) is Share else (cell, 1.0)


def _countClasses(classList: Sequence[Cell]) -> dict[Cell, float]:
    """Return the weight of each class, in order of appearance. A missing class is left out."""
    counts: dict[Cell, float] = {}
    for cell, rows in _countCells(classList).items():
        label, weight = cell if type(cell) is Share else (cell, 1.0)
        if type(label) is str or (label := _plain(label)) is not None:
            counts[label] = counts.get(label, 0.0) + weight * rows
    return counts


class _Tally:
    """Rows that are already counted. To the book's own calcShannonEnt they are still rows."""

    __slots__ = ("classes", "counts")

    def __init__(self, classes: Iterable[Cell], counts: Counts) -> None:
        self.classes, self.counts = classes, counts

    def __iter__(self) -> Iterator[Row]:
        # Fractions of a row cannot be listed, so 10,000 rows in their proportions stand in.
        areWhole = all(abs(n - round(n)) < 1e-9 for n in self.counts)
        for label, n in zip(self.classes, self.counts):
            yield from repeat([label], round(n if areWhole else n / sum(self.counts) * 10_000))

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _classCounts(dataSet: DataSet | _Tally) -> Counts:
    if isinstance(dataSet, _Tally):
        return dataSet.counts
    return list(_countClasses([row[-1] for row in _checkRows(dataSet)]).values())


class _Summary(NamedTuple):
    """What a tree remembers of the training rows that reached one node."""

    answer: Cell  # the majority or the mean
    size: float
    error: float  # the weight outside the majority, or the sum of squared errors
    counts: dict[Cell, float]  # empty in regression

    def probability(self, label: Cell) -> float:
        return self.counts.get(label, 0.0) / self.size


def _targets(classList: Sequence[Cell]) -> tuple[Sequence[Cell], Sequence[float]]:
    """Return what some class cells hold, and their weights."""
    if Share not in map(type, classList):
        return classList, [1.0] * len(classList)
    ys, weights = zip(*map(_unpack, classList))
    return ys, weights


def _average(classList: Sequence[Cell]) -> _Summary:
    ys, weights = _targets(classList)
    low, size = min(ys), fsum(weights)
    if low == max(ys):
        return _Summary(low + 0.0, size, 0.0, {})
    ys = [y - low for y in ys]  # A large offset would drown the differences.
    mean = fsum(map(mul, ys, weights)) / size
    return _Summary(low + mean, size, fsum([w * (y - mean) ** 2 for y, w in zip(ys, weights)]), {})


def _summarise(classList: list[Cell], answer: Cell) -> _Summary:
    counts = _countClasses(classList)
    size = fsum(counts.values())
    return _Summary(answer, size, size - counts.get(answer, 0.0), counts)


def _summaryOf(dataSet: DataSet, rules: _Rules) -> _Summary:
    cells = [row[-1] for row in dataSet]
    return _average(cells) if rules.regression else _summarise(cells, majorityCnt(cells))


def _inTieOrder(dataSet: Rows, rules: _Rules) -> Rows:
    """Line the rows up by class, except in ID3, so that a tied vote goes to the table's first."""
    if rules.algorithm == "ID3" or rules.regression:
        return list(dataSet)
    piles = _groupBy(dataSet, -1)
    cells = sorted(piles, key=lambda cell: rules.classes[_unpack(cell)[0]])
    return list(chain.from_iterable(map(piles.__getitem__, cells)))


def _reasonToStop(dataSet: DataSet, summary: _Summary, depth: int, rules: _Rules) -> str:
    if len(summary.counts) < 2 and not (rules.regression and summary.error):
        return "all rows agree"
    if len(dataSet[0]) == 1:
        return "no features are left"
    if summary.error < rules.minError * (1 - _CRUMB):
        return "only a fraction of a row disagrees"
    size = summary.size + _CRUMB if rules.isQuinlan else len(dataSet)
    if size < rules.minSplit or size < 2 * rules.minLeaf:
        return "too few rows to split"
    return "the depth limit is reached" if depth >= rules.maxDepth else ""


# ---- Counting a feature's values ----

_CROWD = 24  # From about this many rows, counting in C is worth its start-up.


class _Groups:
    """A node's rows, turned into columns once so that each feature is quick to count.

    Many rows of one class and weight make a crowd, with columns of its own. The others stand
    together in `columns`, beside their class numbers `ks` and their `weights`.
    """

    def __init__(self, dataSet: DataSet, rules: _Rules) -> None:
        self.crowds: list[tuple[int, float, list[Row]]] = []  # (class number, weight, columns)
        self.ks: Sequence[Any]
        self.weights: Sequence[float]
        self.unit = 1.0  # turns a score into the user's units
        others = self.scale(dataSet) if rules.regression else self.sortClasses(dataSet, rules)
        self.columns = list(zip(*others)) or [()] * len(dataSet[0])
        self.impurity = _impurityFor(rules.criterion)
        self.before = self.impurity(_Tally(self.classes, self.whole))
        pure = 1.0 if rules.criterion == "ratio" else self.before  # the score of pure branches
        self.perfectScore = inf if rules.isQuinlan else pure - _TIE
        self.blank = ([0.0] * len(self.classes)).copy
        if rules.regression and 2 < len(dataSet) < 9 and None not in chain(*self.columns):
            # No feature beats the target itself, and among so few rows one soon equals it.
            _, left, _ = _sweepTwo(sorted(zip(self.ks, self.ks, self.weights)), self.whole, None)
            if left:
                self.perfectScore = _scoreCut(self, self.whole, left, rules).score - _TIE

    def sortClasses(self, dataSet: DataSet, rules: _Rules) -> DataSet:
        piles, others = _groupBy(dataSet, -1), []
        cells, ks, weights = list(map(_unpack, piles)), [], []
        self.classes = sorted({label for label, _ in cells}, key=rules.classes.__getitem__)
        self.whole, numbers = [0.0] * len(self.classes), _places(self.classes)
        for (label, weight), rows in zip(cells, piles.values()):
            k = numbers[label]
            self.whole[k] += weight * len(rows)
            if len(rows) >= _CROWD:
                self.crowds.append((k, weight, list(zip(*rows))))
            else:
                others += rows
                ks += [k] * len(rows)
                weights += [weight] * len(rows)
        self.ks, self.weights = ks, weights
        self.crowds.sort(key=lambda crowd: len(crowd[2][0]))
        return others

    # Regression needs no score of its own. Scale a node's targets to run from 0 to 1, and count a
    # row as y of class 1 and 1 - y of class 0: the drop in Gini is twice the drop in variance.
    def scale(self, dataSet: DataSet) -> DataSet:
        ys, self.weights = _targets([row[-1] for row in dataSet])
        low = min(ys)
        span = max(ys) - low or 1.0
        self.ks, self.unit = [(y - low) / span for y in ys], span**2 / 2
        ones = fsum(map(mul, self.ks, self.weights))
        self.classes, self.whole = [0, 1], [fsum(self.weights) - ones, ones]
        return dataSet

    def cells(self, axis: int) -> list[Cell]:
        return list(chain(self.columns[axis], *[columns[axis] for _, _, columns in self.crowds]))


def _groupBy(dataSet: DataSet, axis: int) -> dict[Cell, list[Any]]:
    piles = defaultdict(list)
    for row in dataSet:
        piles[row[axis]].append(row)
    return piles


def _places(items: Iterable[_T]) -> dict[_T, int]:
    return {item: place for place, item in enumerate(items)}


def _addUp(parts: Iterable[Counts]) -> Counts:
    return list(map(sum, zip(*parts)))


def _countCells(cells: Iterable[Cell]) -> dict[Cell, int]:
    """Return Counter(cells) by Counter's own C loop, but without its slow start."""
    counts: dict[Cell, int] = {}
    try:
        _count_elements(counts, cells)
    except TypeError:
        raise DTreeError(f"expected text or numbers, got {_brief(cells)}") from None
    return counts


def _countValues(cells: Row, column: _Column) -> Iterable[tuple[Cell, int]]:
    if len(column.values) == 2 and not column.hasGaps:  # Counting one value counts the other.
        first, second = column.values
        rows = cells.count(first)
        if 0 < rows < len(cells):
            return (first, rows), (second, len(cells) - rows)
        return ((cells[0], len(cells)),)
    return _countCells(cells).items()


def _countParts(groups: _Groups, axis: int, rules: _Rules) -> dict[Cell, list[float]]:
    """Return the class counts of each value of a feature."""
    parts = _countMoves(groups, zip(groups.columns[axis], groups.ks, groups.weights), rules)
    for k, weight, columns in groups.crowds:
        for value, rows in _countValues(columns[axis], rules.columns[axis]):
            parts[value][k] += weight * rows
    return parts


def _countMoves(groups: _Groups, moves: Iterable[Move], rules: _Rules) -> dict[Cell, list[float]]:
    parts: dict[Cell, list[float]] = defaultdict(groups.blank)
    if rules.regression:
        for value, y, weight in moves:
            part = parts[value]
            part[0] += weight - weight * y
            part[1] += weight * y
    else:
        for value, k, weight in moves:
            parts[value][k] += weight
    return parts


# ---- Scoring a split ----


class _Split(NamedTuple):
    score: float  # what the chooser compares: the gain, or the gain ratio
    gain: float
    parts: Parts  # among the rows whose value is known
    cut: Any  # the highest value below a threshold, or the values of one subset


def _bestSplit(groups: _Groups, axis: int, rules: _Rules) -> _Split | None:
    """Return the best way to divide the rows by one feature, if it offers any."""
    search = _bestThreshold if rules.columns[axis].isMeasured else _bestBranches
    split = search(groups, axis, rules)
    if split and split.gain < _CRUMB and not rules.isQuinlan and _knownRowsAgree(groups, axis):
        return None
    return split


def _bestBranches(groups: _Groups, axis: int, rules: _Rules) -> _Split | None:
    """Return a branch for each of a feature's values or, for CART, its best two subsets."""
    parts = _countParts(groups, axis, rules)
    known = _addUp(parts.values()) if parts.pop(None, None) else groups.whole
    if len(parts) < 2:
        return None
    if rules.isBinary and len(parts) > 2:
        return _bestSubset(groups, axis, parts, known, rules)
    if rules.isQuinlan:  # C4.5 counts weight, and is content with two large branches.
        if sorted(map(sum, parts.values()))[-2] < rules.minLeaf - _CRUMB:
            return None
    elif rules.minLeaf > 1 and min(_rowsOf(groups, axis, parts)) < rules.minLeaf:
        return None
    return _scoreSplit(groups, known, parts.values(), rules)


def _rowsOf(groups: _Groups, axis: int, values: Iterable[Cell]) -> list[int]:
    return list(map(_countCells(groups.cells(axis)).__getitem__, values))


def _knownRowsAgree(groups: _Groups, axis: int) -> bool:
    seen = {k for value, k in zip(groups.columns[axis], groups.ks) if value is not None}
    return len(seen | {k for k, _, cs in groups.crowds if set(cs[axis]) != {None}}) < 2


def _scoreSplit(
    groups: _Groups, known: Counts, parts: Parts, rules: _Rules, cut: Any = None, cuts: int = 1
) -> _Split:
    isWhole, classes = known is groups.whole, groups.classes
    if rules.criterion == "twoing":
        gain = _twoing(*parts)
    else:
        before = groups.before if isWhole else groups.impurity(_Tally(classes, known))
        gain = before - _conditionalEnt(parts, classes, groups.impurity)
    if not isWhole:
        gain *= sum(known) / sum(groups.whole)  # Rows without the value gain nothing.
    if rules.isQuinlan:
        gain -= log2(cuts) / sum(groups.whole)  # the bits it takes to name one of the cuts
    score = gain / _splitInfo(groups, parts) if rules.criterion == "ratio" else gain
    return _Split(score, gain, parts, cut)


def _scoreCut(
    groups: _Groups, known: Counts, left: Counts, rules: _Rules, cut: Any = None, cuts: int = 1
) -> _Split:
    return _scoreSplit(groups, known, (left, list(map(sub, known, left))), rules, cut, cuts)


def _splitInfo(groups: _Groups, parts: Parts) -> float:
    """Return the entropy of the branch sizes. Rows without the value count as one more."""
    sizes = list(map(sum, parts))
    sizes.append(sum(groups.whole) - sum(sizes))
    return calcShannonEnt(_Tally(range(len(sizes)), sizes)) or inf


def _gainsTooLittle(score: float, groups: _Groups, rules: _Rules) -> bool:
    return max(score + _TIE, 0) * groups.unit < rules.minGain


def _quinlansShortlist(splits: dict[int, _Split], rules: _Rules) -> dict[int, _Split]:
    """Keep the splits of at least average gain, since the ratio alone favours lopsided ones."""
    least = _averageGain(splits, rules) - 0.001  # Quinlan's margin
    return {axis: s for axis, s in splits.items() if s.gain >= least and s.score > _CRUMB}


def _averageGain(splits: dict[int, _Split], rules: _Rules) -> float:
    """Return the mean gain, less thresholds that gain nothing and features of many values."""
    pairs = [(rules.columns[axis], split.gain) for axis, split in splits.items()]
    gains = [gain for c, gain in pairs if (gain >= _CRUMB if c.isMeasured else not c.isMany)]
    return fsum(gains) / len(gains) if gains else inf


# ---- The sweep, which cuts both measurements and lined-up categories ----
#
# All the rows start on the right, and a list of moves takes them to the left. Wherever the moves'
# key changes there is a cut to try. For a threshold, the key is simply the value.

Move = tuple[Cell, Any, float]  # (key, class number, weight)
_KEY = itemgetter(0)
Keys = Optional[set[Cell]]  # those after which minLeaf allows a cut; None for all
Cut = tuple[Any, Counts, int]  # (the last key moved, the counts on the left, how many were tried)


# Most of the time on a numeric table goes here, so Gini and entropy are not worked out afresh
# at each cut. Both depend on a sum with one term for each class (n * n, or n * log2(n)), and
# a move changes only its own class's term.
def _sweep(moves: list[Move], known: Counts, allowed: Keys, rules: _Rules) -> Cut:
    if len(known) == 2 and rules.criterion in ("gini", "variance"):
        return _sweepTwo(moves, known, allowed)
    squares, logs = rules.criterion == "gini", rules.criterion in ("gain", "ratio")
    left, size, total = [0.0] * len(known), 0.0, sum(known)
    tie = _TIE * total
    low = _quinlansLeast(known, rules) - _CRUMB if rules.isQuinlan else tie
    high, below, above = total - low, 0.0, sum(map(mul, known, known)) if squares else 0.0
    terms = [n * log2(n) if n > 0 else 0.0 for n in known] if logs else []
    last, most, cuts, bestKey, bestLeft = moves[0][0], -inf, 0, None, []
    for key, k, weight in moves:
        if key != last:
            if low < size and size < high:
                rest = total - size
                if squares:
                    merit = below / size + above / rest
                elif logs:
                    merit = below - size * log2(size) - rest * log2(rest)
                    cuts += 1
                else:
                    merit = total * _twoing(left, list(map(sub, known, left)))
                if merit > most and (allowed is None or last in allowed):
                    most, bestKey, bestLeft = merit + tie, last, left[:]
            last = key
        size += weight
        left[k] = moved = left[k] + weight
        stay = known[k] - moved
        if squares:
            below += weight * (moved + moved - weight)
            above -= weight * (stay + stay + weight)
        elif logs:
            term = moved * log2(moved) if moved > 0.0 else 0.0
            term += stay * log2(stay) if stay > 0.0 else 0.0
            below += term - terms[k]
            terms[k] = term
    return bestKey, bestLeft, cuts


# With two classes, and so in regression, Gini needs only one sum. If the left side holds d more
# of class 1 than its share, the gain is 2 * d * d / (left size * right size).
def _sweepTwo(moves: list[Move], known: Counts, allowed: Keys) -> Cut:
    total = known[0] + known[1]
    share, tie, size, d = known[1] / total, _TIE * total, 0.0, 0.0
    last, most, best = moves[0][0], -1.0, (None, 0.0, 0.0)
    for key, y, weight in moves:
        if d * d > most * size * (total - size) and key != last:
            isAllowed = allowed is None or last in allowed
            if isAllowed and tie < size < total - tie:
                most, best = d * d / (size * (total - size)) + _TIE / 2, (last, size, d)
        last = key
        size += weight
        d += (y - share) * weight
    key, size, d = best
    return key, [size - share * size - d, share * size + d] if size else [], 1


# ---- Thresholds ----


def _bestThreshold(groups: _Groups, axis: int, rules: _Rules) -> _Split | None:
    """Return the threshold of greatest gain. The lowest wins a tie."""
    moves, known, skipped = _sortedMoves(groups, axis, rules)
    if not moves or moves[0][0] == moves[-1][0] or sum(known) <= 0:  # or lost in rounding
        return None
    allowed, least = None, rules.minLeaf
    if least > 1 and not rules.isQuinlan:
        cells = sorted([cell for cell in groups.cells(axis) if cell is not None])
        allowed = set(cells[least - 1 : -least]).difference(cells[-least:])
    low, left, tried = _sweep(moves, known, allowed, rules)
    return _scoreCut(groups, known, left, rules, low, tried + skipped) if left else None


def _quinlansLeast(counts: Counts, rules: _Rules) -> float:
    """C4.5 wants a tenth of an average class on each side of a threshold, up to 25 rows."""
    return max(rules.minLeaf, min(0.1 * sum(counts) / len(rules.classes), 25))


def _sortedMoves(groups: _Groups, axis: int, rules: _Rules) -> tuple[list[Move], Counts, int]:
    """Return the rows that have a value as sorted moves, their counts, and any cuts skipped."""
    column, known = rules.columns[axis], groups.whole
    inner: list[Cell] = []
    moves = list(zip(groups.columns[axis], groups.ks, groups.weights))
    for k, weight, columns in groups.crowds:
        cells = columns[axis]
        if columns is groups.crowds[-1][2]:  # The largest crowd moves in runs.
            least = _quinlansLeast(known, rules) / weight if rules.isQuinlan else rules.minLeaf
            cells, inner = _trim(cells, least, column.hasGaps)
        if len(column.values) < len(cells):  # Rows that are alike move together.
            moves += [(value, k, weight * rows) for value, rows in _countCells(cells).items()]
        elif cells:
            moves += zip(cells, repeat(k), repeat(weight))
    if column.hasGaps and (unknown := [move for move in moves if move[0] is None]):
        known = list(map(sub, known, _countMoves(groups, unknown, rules)[None]))
        moves = [move for move in moves if move[0] is not None]
    moves.sort(key=_KEY)
    merged = _mergeRuns(moves, inner, *groups.crowds[-1][:2]) if inner else moves
    return merged, known, len(set(inner)) + len(moves) - len(merged) if rules.isQuinlan else 0


def _trim(cells: Row, least: float, hasGaps: bool) -> tuple[Row, list[Cell]]:
    """Return the missing cells with the `least` lowest and highest, and then the rest in order."""
    ordered = sorted([cell for cell in cells if cell is not None] if hasGaps else cells)
    low = ceil(min(least, len(ordered)))
    high = max(low, len(ordered) - low)
    return [None] * (len(cells) - len(ordered)) + ordered[:low] + ordered[high:], ordered[low:high]


def _mergeRuns(moves: list[Move], cells: list[Cell], k: int, weight: float) -> list[Move]:
    """Merge the sorted cells of one class into the moves, with one move for each run of them.

    The best cut is never inside a run (Fayyad and Irani), except where minLeaf just allows one.
    """
    merged, start, end = [], 0, len(cells)
    for move in moves:
        value = move[0]
        if start < end and cells[start] <= value:
            below = bisect_left(cells, value, start)
            if below > start:
                merged.append((cells[below - 1], k, weight * (below - start)))
            start = below
            if below < end and cells[below] == value:
                start = bisect_right(cells, value, below)
                merged.append((value, k, weight * (start - below)))
        merged.append(move)
    return merged if start == end else [*merged, (cells[-1], k, weight * (end - start))]


_DECIMALS = Context(prec=40)  # In binary, halfway from 0.198 to 0.211 is 0.20450000000000002.


def _midpoint(low: Cell, high: Cell) -> Cell:
    """Return a tidy t with low <= t < high: halfway, in whole days or seconds for times."""
    if isinstance(low, datetime):
        middle = (low + (high - low) / 2).replace(microsecond=0)
        if low.time() == high.time() == datetime.min.time():
            middle = datetime.combine(middle, low.time())
    else:
        middle = float(_DECIMALS.divide(_DECIMALS.add(Decimal(str(+low)), Decimal(str(+high))), 2))
    return middle if low <= middle < high else low


def _threshold(low: Cell, high: Cell, column: _Column, rules: _Rules) -> Cell:
    """Return the midpoint or, for C4.5, the greatest value in the table that is not above it."""
    threshold, isTime = _midpoint(low, high), column.kind == "date"
    if rules.isQuinlan:
        if not isTime:  # A value may equal the midpoint only on paper.
            threshold += 4 * ulp(max(abs(low), abs(high)))
        end = min(bisect_right(column.values, threshold), bisect_left(column.values, high))
        threshold = column.values[end - 1]
    return str(threshold).removesuffix(" 00:00:00") if isTime else threshold


# ---- CART's subsets ----

_MAX_EXHAUSTIVE = 12  # Up to this many categories, even a search of all 2,047 subsets is quick.
Subsets = Iterator[tuple[list[int], Counts]]  # (the numbers of some categories, their counts)


def _bestSubset(
    groups: _Groups, axis: int, parts: Mapping[Cell, Counts], known: Counts, rules: _Rules
) -> _Split | None:
    """Return the best division of a feature's values into two subsets.

    With two classes or a measurement it is a prefix of the values in order of share (Breiman),
    unless minLeaf rules that one out.
    """
    values = rules.columns[axis].inOrder(parts)
    rows = _rowsOf(groups, axis, values) if rules.minLeaf > 1 else []
    rows = rows if rows and min(rows) < rules.minLeaf else []  # They matter only if it may bind.
    bundles, counts, best = [[value] for value in values], [parts[v] for v in values], None
    if len(known) > 2 and len(values) > 4 and not rows:
        bundles, counts = _bundleAlike(values, counts) or (bundles, counts)
    isOrdered = len(bundles) > _MAX_EXHAUSTIVE or (len(known) == 2 and not rows)
    for subset, left in (_prefixes if isOrdered else _searchSubsets)(counts, known, rows, rules):
        split = _scoreCut(groups, known, left, rules, {v for i in subset for v in bundles[i]})
        best = best if best and split.score <= best.score + _TIE else split
    return best


def _bundleAlike(values: list[Cell], counts: list[Counts]) -> tuple[Rows, list[Counts]] | None:
    """Bundle the values that have the same mix of classes: the best subset never parts them."""
    bundles, totals = defaultdict(list), dict[Counts, Counts]()
    for value, part in zip(values, counts):
        size = sum(part)
        mix = tuple([n / size for n in part])
        bundles[mix].append(value)
        totals[mix] = list(map(add, totals[mix], part)) if mix in totals else part
    return (list(bundles.values()), list(totals.values())) if len(bundles) > 1 else None


class _Side(NamedTuple):
    """Some categories that stand together."""

    members: int  # a bit for each
    counts: Counts
    merit: float  # their term in the split's score; never more together than apart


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


def _searchSubsets(parts: list[Counts], known: Counts, rows: list[int], rules: _Rules) -> Subsets:
    """Yield the best subset, by branch and bound.

    It first tries each category against the rest. Then it places them left or right one by one,
    best first, and gives up a start that would lose even with the merit that the others have alone.
    """
    side, tie = partial(_side, rules.criterion, known), _TIE * sum(known)
    singles, every = [side(1 << i, part) for i, part in enumerate(parts)], 2 ** len(parts) - 1
    stack = [(0, one, side(every - one.members, [*map(sub, known, one.counts)])) for one in singles]
    stack.sort(key=lambda start: start[1].merit + start[2].merit)
    *others, first = [one for _, one, _ in stack]
    hopes = list(accumulate([one.merit for one in others], initial=tie))
    if len(parts) > 3:
        stack.insert(0, (len(others), first, side(0, [0.0] * len(known))))
    most, found = -inf, []
    while stack:
        todo, left, right = stack.pop()  # how many of the others are yet to be placed
        if (merit := left.merit + right.merit) + hopes[todo] < most:
            continue
        if todo:
            bit, part, _ = others[todo - 1]
            moreLeft = side(left.members | bit, [*map(add, left.counts, part)])
            moreRight = side(right.members | bit, [*map(add, right.counts, part)])
            stack += (todo - 1, left, moreRight), (todo - 1, moreLeft, right)
        elif _isEnough(left, tie, rows, rules) and _isEnough(right, tie, rows, rules):
            most = max(most, merit)
            found.append((left if left.members & 1 else right, merit))
    if best := min([each for each, merit in found if merit >= most - tie], default=None):
        yield [i for i in range(len(parts)) if best.members >> i & 1], best.counts


def _isEnough(side: _Side, tie: float, rows: list[int], rules: _Rules) -> bool:
    if rows and sum([n for i, n in enumerate(rows) if side.members >> i & 1]) < rules.minLeaf:
        return False
    return sum(side.counts) > tie


def _prefixes(parts: list[Counts], known: Counts, rows: list[int], rules: _Rules) -> Subsets:
    """Yield the best prefix of each of a few orders of the categories."""
    for positions in _positions(parts, known):
        order, allowed = sorted(range(len(parts)), key=positions.__getitem__), None
        if rows:
            most, taken = sum(rows) - rules.minLeaf, accumulate(map(rows.__getitem__, order))
            allowed = {i for i, n in zip(order, taken) if rules.minLeaf <= n <= most}
        moves = [(i, k, n) for i in order for k, n in enumerate(parts[i]) if n]
        last, left, _ = _sweep(moves, known, allowed, rules)
        if left:
            yield order[: order.index(last) + 1], left


def _positions(parts: list[Counts], known: Counts) -> Iterator[list[float]]:
    """Yield ways to line the categories up: first by their share of the largest class.

    With more than two classes, also along the direction in which their shares differ most: the
    principal component, by power iteration.
    """
    largest, sizes, total = known.index(max(known)), list(map(sum, parts)), sum(known)
    yield [part[largest] / size for part, size in zip(parts, sizes)]
    if len(known) > 2:
        shares = [[a / n - b / total for a, b in zip(part, known)] for part, n in zip(parts, sizes)]
        byClass = list(zip(*shares))
        positions = list(max(byClass, key=lambda xs: fsum(map(mul, sizes, map(mul, xs, xs)))))
        for _ in range(12):
            weighted = list(map(mul, positions, sizes))
            direction = [fsum(map(mul, weighted, xs)) / total for xs in byClass]
            positions = [fsum(map(mul, direction, share)) for share in shares]
        yield positions


# ---- Dividing the rows, and missing values ----

Surrogates = list[tuple[Hashable, dict[Test, int], float]]  # (feature, test -> branch, agreement)
Mimic = tuple[float, Any, tuple[int, int]]  # (the weight that agrees, the cut, its branches)


def _testsFor(
    dataSet: DataSet, axis: int, rules: _Rules, split: _Split | None = None
) -> list[Test]:
    """Return the keys of a feature's branches: its values, or the two sides of its best split."""
    column, cells = rules.columns[axis], [row[axis] for row in dataSet]
    if not (column.isMeasured or rules.isBinary):
        return column.inOrder(cells)
    split = split or _bestSplit(_Groups(dataSet, rules), axis, rules)
    return _twoTests(cells, split.cut, column, rules) if split else []


def _twoTests(cells: Iterable[Cell], cut: Any, column: _Column, rules: _Rules) -> list[Test]:
    if column.isMeasured:
        above = min([cell for cell in cells if cell is not None and cell > cut])
        threshold = _threshold(cut, above, column, rules)
        return [("<=", threshold), (">", threshold)]
    values = column.inOrder(cells)
    cut = cut or values[:1]  # None for two values
    sides = [value for value in values if value in cut], [v for v in values if v not in cut]
    return [("in", tuple(side)) for side in (sides if values[0] in cut else sides[::-1])]


def _divide(
    dataSet: Rows, labels: Labels, axis: int, tests: list[Test], branches: Branches, rules: _Rules
) -> dict[Test, Rows]:
    """Return the rows for each test, with a place for those that lack the value."""
    if type(tests[0]) is tuple:
        dataSet = _Checked(dataSet)
        subSets = {test: splitDataSet(dataSet, axis, test) for test in tests}
    else:
        piles = _groupBy(dataSet, axis)  # in one pass, however many values there are
        subSets = {value: _Checked(piles[value]) for value in tests}
    unknown = [row for row in dataSet if row[axis] is None] if rules.columns[axis].hasGaps else []
    if unknown and rules.isBinary:  # Such a row goes whole, where a surrogate sends it.
        unplaced: list[Any] = []
        for row in unknown:
            standIn = _findStandIn(branches, labels, row)
            (subSets[tests[standIn[0]]] if standIn else unplaced).append(row)
        max(subSets.values(), key=_weightOf).extend(unplaced)
    elif unknown:
        _shareOut(unknown, subSets, axis, rules.minPiece)
    return {t: _inTieOrder(rows, rules) for t, rows in subSets.items()} if unknown else subSets


def _weightOf(dataSet: DataSet) -> float:
    return fsum([row[-1].weight if type(row[-1]) is Share else 1.0 for row in dataSet])


def _shareOut(unknown: Rows, subSets: dict[Test, list[Any]], axis: int, least: float) -> None:
    """Send a piece of each row down each branch, in proportion to the branch's weight.

    Pieces multiply at every level, so one lighter than `least` is left to the larger branches.
    """
    sizes = {test: _weightOf(rows) for test, rows in subSets.items()}
    tests, total = sorted(sizes, key=sizes.__getitem__, reverse=True), fsum(sizes.values())
    for cell, rows in _groupBy(unknown, -1).items():
        label, weight = _unpack(cell)
        ways = [test for test in tests if weight * sizes[test] / total >= least] or tests[:1]
        taken = fsum(map(sizes.__getitem__, ways))
        for test in ways:
            piece = Share(label, weight * (sizes[test] / taken))
            value = None if type(test) is tuple else test  # for splitDataSet to find
            for copy in map(list.copy, rows):
                copy[axis], copy[-1] = value, piece
                subSets[test].append(copy)


def _surrogatesFor(
    dataSet: DataSet, labels: Labels, axis: int, tests: list[Test], rules: _Rules
) -> Callable[[], Surrogates] | Surrogates | None:
    """Put off the search for surrogates: most splits are pruned before any row needs them."""
    if not rules.surrogates:
        return [] if rules.isBinary else None
    return partial(_findSurrogates, _Checked(dataSet), labels, axis, tests, rules)


def _findSurrogates(
    dataSet: DataSet, labels: Labels, best: int, tests: list[Test], rules: _Rules
) -> Surrogates:
    """Return CART's stand-ins for a split: the other features that best tell a row's side."""
    sided = [
        [*row[:-1], Share(side, row[-1].weight) if type(row[-1]) is Share else side]
        for side, test in enumerate(tests)
        for row in splitDataSet(dataSet, best, test)
    ]
    # A stand-in needs 2 rows on each side, so _sortedMoves must not merge the outermost ones.
    rules = rules._replace(regression=False, classes={0: 0, 1: 1}, minLeaf=2)
    groups, useful = _Groups(sided, rules), []
    for axis, column in enumerate(rules.columns):
        mimic = _mimicByThreshold if column.isMeasured else _mimicBySubset
        if axis != best and (found := mimic(groups, axis, rules))[0] > max(groups.whole) + _CRUMB:
            useful.append((axis, *found))  # It beats always following the larger branch.
    useful.sort(key=itemgetter(1), reverse=True)
    surrogates = []
    for axis, agreed, cut, ways in useful[: rules.surrogates]:
        column = rules.columns[axis]
        if column.isMeasured:  # Rows with no side still decide where the midpoint falls.
            routes = _twoTests([row[axis] for row in dataSet], cut, column, rules)
        else:
            routes = [("in", tuple(side)) for side in cut]
        surrogates.append((labels[axis], dict(zip(routes, ways)), agreed / fsum(groups.whole)))
    return surrogates


def _mimicBySubset(groups: _Groups, axis: int, rules: _Rules) -> Mimic:
    """Send each category the way that most of its rows went."""
    parts = _countParts(groups, axis, rules)
    parts.pop(None, None)
    usual = fsum([a - b for a, b in parts.values()]) <= 0  # the side for a category that is tied
    sides: tuple[list[Cell], list[Cell]] = [], []
    for value in rules.columns[axis].inOrder(parts):
        a, b = parts[value]
        sides[usual if a == b else b > a].append(value)
    return fsum(map(max, parts.values())), sides, (0, 1)


def _mimicByThreshold(groups: _Groups, axis: int, rules: _Rules) -> Mimic:
    """Find the cut that agrees most, either way round, with at least 2 rows on each side."""
    moves, (lefts, agreed), _ = _sortedMoves(groups, axis, rules)
    best: Mimic = 0.0, None, (0, 1)
    total, most, last = lefts + agreed, max(groups.whole) + _CRUMB, None
    for value, side, weight in moves:
        if (agreed > most or total - agreed > most) and value != last:
            ends = {last, value} & {moves[0][0], moves[-1][0]}
            if last is not None and (not ends or min(map(groups.cells(axis).count, ends)) > 1):
                best = max(agreed, total - agreed), last, (0, 1) if agreed > most else (1, 0)
                most = best[0] + _CRUMB
        agreed += -weight if side else weight
        last = value
    return best


# ======================================================================================
# 3. The walk down a tree
# ======================================================================================

_MAX_DEPTH = 200  # Python's own pickle gives up near 250.
Unseen = list[tuple[Hashable, Cell]]  # (feature, value) for rows that found no branch
Counted = dict[int, dict[Test, _Summary]]  # what _summaries said of each Branches, by its id


class _Reading(NamedTuple):
    """How a file's cells were read, so that later files can be read the same way."""

    missing: Sequence[str] = ("?", "NA", "N/A", "n/a", "NaN")  # as well as an empty cell
    decimal: str | None = None
    keepCase: bool = False
    forms: Mapping[str, str] = {}  # column -> its unit, or the order of its dates


class _About(NamedTuple):
    """What the root remembers of the table."""

    columns: list[Hashable]
    kinds: list[str]  # 'numeric', 'date', or one of _kindOf's answers
    target: Hashable
    classes: list[Cell]
    regression: bool
    summary: _Summary | None
    layout: list[Hashable]  # every column of the training file, for reading one with no header
    reading: _Reading = _Reading()
    criterion: str | None = None
    guess: Cell = None  # the majority or mean of the rows, whatever they weigh


class Branches(dict[Test, Tree]):
    """The inner dict of {feature: {test: subtree}}, with training counts as attributes.

    They do not show in == or print. Bare pickles of trees hold this class's name.
    """

    def __init__(self, total: Any = None, surrogates: Any = None) -> None:
        self.total: _Summary = total
        self.summaries: dict[Test, _Summary] = {}
        self.surrogates = surrogates  # None where a row that lacks the value is shared out
        self.shown: float | None = None  # a short threshold that selects the same rows
        self.about: _About | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Branches, (), (_dumpSplit(self), _dumpAbout(self.about)), None, iter(self.items())

    def __setstate__(self, state: tuple[Any, Any]) -> None:
        _loadSplit(self, state[0])
        self.about = _loadAbout(state[1])


def _summaries(branches: Mapping[Test, Tree]) -> dict[Test, _Summary]:
    """Return each branch's training counts, or none if it was typed or edited by hand."""
    summaries: dict[Test, _Summary] = getattr(branches, "summaries", {})
    for test, subtree in branches.items():
        summary = summaries.get(test)
        if not summary or not (isinstance(subtree, dict) or subtree == summary.answer):
            return {}
    return summaries if len(summaries) == len(branches) else {}


def _surrogates(branches: Branches) -> Surrogates:
    """Return a split's surrogates, searching for them if that was put off."""
    if callable(branches.surrogates):
        branches.surrogates = branches.surrogates()
    return branches.surrogates or []


# ---- The shape of a tree ----


def _top(tree: Tree) -> tuple[Hashable, Any]:
    """Return the feature and branches at the top of a tree; (None, {}) for a leaf."""
    if isinstance(tree, dict) and len(tree) == 1:
        [(feature, branches)] = tree.items()
        if isinstance(branches, dict) and branches:
            return feature, branches
    elif type(tree) is str or _isValue(tree):
        return None, {}
    what = type(tree).__name__
    raise DTreeError(f"expected a tree, {{feature: {{value: subtree}}}} or a leaf; got a {what}")


def _forks(tree: Tree) -> Iterator[tuple[Hashable, Any]]:
    """Yield (feature, branches) for each split, from the top down."""
    stack = [tree]
    while stack:
        feature, branches = _top(stack.pop())
        if branches:
            yield feature, branches
            stack += reversed(branches.values())


def _checkTree(tree: Tree) -> Tree:
    """Return the tree, or refuse it if it is malformed or, through sharing, all but endless."""
    level, seen, repeats = [tree], set(), 0
    for _ in range(_MAX_DEPTH + 1):
        forks = [(feature, branches) for feature, branches in map(_top, level) if branches]
        for feature, branches in forks:
            repeats += len(branches) if id(branches) in seen else 0
            seen.add(id(branches))
            if repeats > 100_000:
                raise DTreeError("the tree repeats shared subtrees for over 100,000 branches")
            _checkTests(feature, branches)
        if not (level := [subtree for _, branches in forks for subtree in branches.values()]):
            return tree
    raise DTreeError(f"the tree is over {_MAX_DEPTH} levels deep, or holds itself")


def _checkTests(feature: Hashable, tests: Collection[Test]) -> None:
    for test in tests:
        if type(test) is tuple and len(test) == 2:
            sign, bound = test
            if sign == "in":
                isSound = type(bound) is tuple
            else:
                isBound = isinstance(bound, (int, float)) or _asTime(bound) is not None
                isSound = sign in ("<=", ">") and isBound
        else:
            isSound = _isValue(test)
        if not isSound:
            raise DTreeError(
                f"the branches of {_brief(feature)}: expected values, or tests like ('<=', 2.5), "
                "('>', 2.5) and ('in', ('a', 'b'))"
            )


def _leaves(tree: Tree) -> list[Cell]:
    subtrees = (subtree for _, branches in _forks(tree) for subtree in branches.values())
    return [subtree for subtree in subtrees if not isinstance(subtree, dict)] or [tree]


def _members(test: Test) -> Sequence[Cell]:
    """Return the values that a test names: its category, its subset or its threshold."""
    return (test,) if type(test) is not tuple else test[1] if test[0] == "in" else test[1:]


def _testsByFeature(tree: Tree) -> dict[Hashable, list[Test]]:
    tests: dict[Hashable, list[Test]] = {}
    for feature, branches in _forks(tree):
        tests.setdefault(feature, []).extend(branches)
    return tests


def _kindOfTests(tests: Collection[Test]) -> str:
    kind = _kindOf(chain.from_iterable(map(_members, tests)))
    if any(type(test) is tuple and test[0] != "in" for test in tests):
        return "date" if kind == "text" else "numeric"
    return kind


def _remembered(tree: Tree) -> _About | None:
    return getattr(_top(tree)[1], "about", None)


def _about(tree: Tree) -> _About:
    """Return what the tree remembers of its table, or else what its branches show."""
    tests, leaves, about = _testsByFeature(_checkTree(tree)), _leaves(tree), _remembered(tree)
    areNumbers = _kindOf(leaves) == "codes"
    if about and tests.keys() <= set(about.columns) and (areNumbers or not about.regression):
        return about
    regression = areNumbers and not _areCodes({leaf for leaf in leaves if type(leaf) is float})
    columns, kinds = list(tests), list(map(_kindOfTests, tests.values()))
    classes = [] if regression else list(dict.fromkeys(leaves))
    return _About(columns, kinds, _UNNAMED, classes, regression, None, [*columns, _UNNAMED])


# ---- One step ----


_SIGNS: dict[str, Callable[[Cell, Any], bool]] = {  # what passes a test, in training and after
    "<=": le, ">": gt, "in": lambda value, members: value in members,
}  # fmt: skip


def _comparison(test: Test) -> tuple[Callable[[Cell, Any], bool], Any]:
    """Return a test's sign and bound, made ready for many rows."""
    sign, bound = test
    if type(bound) is str:
        return lambda value, time: _SIGNS[sign](_asTime(value), time), _asTime(bound)
    return _SIGNS[sign], set(bound) if sign == "in" else bound


def _findBranch(tests: Collection[Test], value: Cell) -> Test:
    """Return the test that a value passes, or None if it is missing or passes none."""
    if value is None or (type(value) not in _PLAIN and (value := _plain(value)) is None):
        return None
    if value in tests:
        return value
    for test in tests:
        if type(test) is not tuple:
            break
        sign, bound = test
        if type(bound) is str:
            value, bound = _asTime(value), _asTime(bound)
        if _SIGNS[sign](value, bound):
            return test
    return None


def _otherCases(text: str) -> list[str]:
    """Yes, yes and YES are one word. But A and a, Aa and aa, or hid and hId may be meant."""
    word = text.lower()
    usual = [word, word.upper(), word.capitalize(), word.title()]
    return usual if text in usual and len(set(filter(str.islower, word))) > 1 else []


def _findTwin(tests: Collection[Test], value: Cell, about: _About | None) -> Test:
    """Return the branch for a word in another case: two files may each settle on their own."""
    mayDiffer = isinstance(value, str) and about and not about.reading.keepCase
    words = _otherCases(value) if mayDiffer else []
    return next((test for word in words if (test := _findBranch(tests, word)) is not None), None)


def _findStandIn(branches: Branches, labels: Labels, row: Row) -> tuple[int, Hashable, Cell] | None:
    """Return (branch number, feature, value) for the first surrogate that can place a row."""
    for feature, routes, _ in _surrogates(branches):
        if feature in labels and (value := _plain(row[labels.index(feature)])) is not None:
            with suppress(TypeError):
                if (test := _findBranch(routes, value)) is not None:
                    return routes[test], feature, value
            if (kind := _kindOfTests(routes)) in ("numeric", "date"):
                _checkKind(feature, value, kind)
    return None


def _checkKind(feature: Hashable, value: Cell, kind: str) -> None:
    """Refuse a value that found no branch because it is of the wrong kind, not merely new."""
    if not _isValue(value) or kind not in ("mixed", _kindOf([value])):
        words = {"text": "text", "boolean": "True or False", "date": "a date, such as 2024-12-31"}
        expected = "a value" if kind == "mixed" else words.get(kind, "a number")
        raise DTreeError(f"{_brief(feature)}: expected {expected}, got {_brief(value)}")


def _refuseStep(tree: Tree, labels: Labels, row: Row) -> NoReturn:
    """Say why the top of a tree could not be applied to a row."""
    feature, branches = _top(tree)
    _checkTests(feature, branches)
    if feature in labels:
        _checkKind(feature, _plain(row[labels.index(feature)]), _kindOfTests(branches))
    raise DTreeError(
        f"the tree tests {_brief(feature)}, which is not in {_brief(labels)}"
    ) from None


def _checkUnseen(tree: Tree, labels: Labels, row: Row, about: _About | None) -> None:
    """Refuse a value that has no branch through a slip."""
    feature, branches = _top(tree)
    value = _plain(row[labels.index(feature)])
    if not about or feature not in about.columns:
        _checkTests(feature, branches)
        return _checkKind(feature, value, _kindOfTests(branches))
    axis = about.columns.index(feature)
    if 0 <= len(row) - len(about.columns) <= 1 and _findBranch(branches, row[axis]) is not None:
        raise DTreeError(
            f"{_brief(feature)} has no branch {_brief(value)}: the row seems to be in the "
            f"table's order, {_brief(about.columns)}, but the labels are {_brief(labels)}"
        )
    _checkKind(feature, value, about.kinds[axis])


# ---- A whole row ----


# (how much of the row takes it, the feature, its branches, the one taken if there is one, and
# the training rows there if the walk ends)
_Step = tuple[float, Hashable, Any, Test, Optional[_Summary]]
_End = tuple[float, _Summary]  # the first and last of those


def _walk(
    tree: Tree, labels: Labels, row: Row, about: _About | None, counted: Counted, share: float = 1.0
) -> list[_Step]:
    """Return a row's steps from the top down. A missing value may send it several ways."""
    if not isinstance(tree, dict):
        return []
    try:
        [(feature, branches)] = tree.items()
        test = _findBranch(branches, value := row[labels.index(feature)])
    except (TypeError, ValueError):
        _refuseStep(tree, labels, row)
    if (summaries := counted.get(id(branches))) is None:
        summaries = counted[id(branches)] = _summaries(branches)
    if test is None and _plain(value) is None:
        ways = _waysWithout(branches, summaries, labels, row)
    elif test is not None or (test := _findTwin(branches, value, about)) is not None:
        ways = [(test, 1.0)]
    else:
        _checkUnseen(tree, labels, row, about)
        end = branches.total if summaries else _voteOfLeaves(tree)
        return [(share, feature, branches, None, end)]
    steps: list[_Step] = []
    for test, part in ways:
        below, part = branches[test], share * part
        end = None if isinstance(below, dict) else summaries.get(test) or _voteOfLeaves(below)
        steps.append((part, feature, branches, test, end))
        steps += () if end else _walk(below, labels, row, about, counted, part)
    return steps


def _waysWithout(
    branches: Branches, summaries: dict[Test, _Summary], labels: Labels, row: Row
) -> list[tuple[Test, float]]:
    """Return how much of a row that lacks the value goes down each branch."""
    if not summaries:
        leaves = list(map(getNumLeafs, branches.values()))
        total = sum(leaves)
        return [(test, n / total) for test, n in zip(branches, leaves)]
    if branches.surrogates is None:
        return [(test, summary.size / branches.total.size) for test, summary in summaries.items()]
    if standIn := _findStandIn(branches, labels, row):
        return [(list(summaries)[standIn[0]], 1.0)]
    return [(max(summaries, key=lambda test: summaries[test].size), 1.0)]


def _voteOfLeaves(tree: Tree) -> _Summary:
    """With no training counts, each leaf votes once."""
    leaves = _leaves(tree)
    return _Summary(majorityCnt(leaves), len(leaves), 0.0, _countClasses(leaves))


def _outcome(tree: Tree, steps: Sequence[_Step | _End]) -> _Summary:
    """Return the training rows where a walk ends, mixed by its shares if it ends in several."""
    ends = [(step[0], step[-1]) for step in steps if step[-1]]
    if len(ends) < 2:
        return ends[0][1] if ends else _voteOfLeaves(tree)
    root = getattr(_top(tree)[1], "total", None)
    votes = dict.fromkeys(root.counts if root else (), 0.0)  # The table's order settles a tie.
    for share, (answer, size, _, counts) in ends:
        for label, count in (counts or {answer: size}).items():
            votes[label] = votes.get(label, 0.0) + share * count / size
    return _Summary(majorityCnt([Share(*vote) for vote in votes.items()]), 1.0, 0.0, votes)


def _hasCounts(counted: Counted) -> bool:
    return bool(counted) and all(counted.values())


def classifyProba(tree: Tree, labels: Labels, testVec: Row) -> dict[Cell, float]:
    """Return each class's share of the training rows where this row ends up.

    >>> dataSet, labels = createDataSet()
    >>> classifyProba(createTree(dataSet, labels), labels, [0, None, 0, 0])
    {'no': 0.6666666666666666, 'yes': 0.3333333333333333}
    """
    counted: Counted = {}
    steps = _walk(tree, *_checkQuery(tree, labels, testVec), _remembered(tree), counted)
    if not _hasCounts(counted):
        raise DTreeError("no probabilities: a lone leaf or a dict made by hand has no counts")
    end, classes = _outcome(tree, steps), _top(tree)[1].total.counts
    if not classes:
        raise DTreeError("no probabilities: a regression tree has no classes")
    return {label: end.probability(label) for label in classes | end.counts}


# ---- Many rows ----


def classifyAll(tree: Tree, labels: Labels, rows: Iterable[Row]) -> list[Cell]:
    """Return classify's answer for each row.

    >>> dataSet, labels = createDataSet()
    >>> classifyAll(createTree(dataSet, labels), labels, dataSet[:3])
    ['no', 'no', 'yes']
    """
    labels = _checkLabels(labels)
    queries = _Data(rows).features(labels, tree)
    for number, row in enumerate(queries if len(set(map(len, queries))) > 1 else queries[:1], 1):
        _within(f"row {number}", _checkQuery, tree, labels, row)
    return [end.answer for end in _outcomes(tree, labels, queries)]


def _outcomes(
    tree: Tree, labels: Labels, rows: DataSet, about: _About | None = None,
    unseen: Unseen | None = None,
) -> list[_Summary]:  # fmt: skip
    """Return each row's _outcome, and add to `unseen` any (feature, value) that has no branch."""
    if not _top(tree)[1]:
        summary = about.summary if about else None
        return [summary._replace(answer=tree) if summary else _voteOfLeaves(tree)] * len(rows)
    about, counted, outcomes = about or _remembered(tree), Counted(), list[_Summary]()
    root = _index(tree, _places(labels), counted)
    for row in rows:
        node = root
        try:
            while type(node) is tuple:
                axis, ways, _, _, _ = node
                test = _findBranch(ways, row[axis])
                if test is None:
                    node = _outcome(tree, _lookUp(node, labels, row, 1.0, []))
                else:
                    node = ways[test]
            outcomes.append(node)
        except (KeyError, TypeError, ValueError):  # The walk knows what to do, or what is wrong.
            steps = _within(f"row {len(outcomes) + 1}", _walk, tree, labels, row, about, counted)
            outcomes.append(_outcome(tree, steps))
            if unseen is not None:
                stuck = [feature for _, feature, _, test, _ in steps if test is None]
                unseen += [(feature, row[labels.index(feature)]) for feature in stuck[:1]]
    return outcomes


def _index(tree: Tree, axes: dict[Hashable, int], counted: Counted) -> Any:
    """Return the tree with column numbers and a key for each value, so that no step searches."""
    feature, branches = _top(tree)
    ways, summaries = {}, counted.setdefault(id(branches), _summaries(branches))
    for test, subtree in branches.items():
        if isinstance(subtree, dict):
            ways[test] = _index(subtree, axes, counted)
        else:
            ways[test] = summaries.get(test) or _voteOfLeaves(subtree)
    for test in reversed(branches):  # The first subset to hold a value wins it.
        if type(test) is tuple and test[0] == "in":
            ways.update(dict.fromkeys(test[1], ways[test]))
    return axes.get(feature), ways, branches, summaries, []


def _lookUp(node: Any, labels: Labels, row: Row, share: float, ends: list[_End]) -> list[_End]:
    """Add to `ends` each leaf of an indexed tree that a row with missing values reaches."""
    while type(node) is tuple:
        axis, ways, branches, summaries, forks = node
        value = row[axis]
        test = None if value is None else _findBranch(ways, value)
        if test is None and (value is None or _plain(value) is None):
            if not forks or getattr(branches, "surrogates", None):  # Else all such rows go alike.
                parts = _waysWithout(branches, summaries, labels, row)
                forks[:] = [(ways[test], part) for test, part in parts]
            for below, part in forks:
                _lookUp(below, labels, row, share * part, ends)
            return ends
        node = ways[test]
    ends.append((share, node))
    return ends


# ======================================================================================
# 4. The checks at the door
# ======================================================================================


class _Column(NamedTuple):
    """What is known of one feature from the whole table."""

    kind: str  # 'numeric', 'date', or one of _kindOf's answers
    isMeasured: bool
    hasGaps: bool
    values: Any  # measurements in a sorted list, or {category: its place in the table}
    isMany: bool = False  # It has so many categories that C4.5 distrusts its gain.

    def inOrder(self, cells: Iterable[Cell]) -> list[Cell]:
        """Return the categories among some cells, in their order in the table."""
        return sorted(set(cells) - {None}, key=self.values.__getitem__)


class _Rules(NamedTuple):
    """The settled options, and a few facts about the whole table."""

    algorithm: str
    criterion: str
    prune: str = "none"
    isBinary: bool = False  # two subsets and surrogates, not a branch a value and pieces of rows
    isQuinlan: bool = False  # C4.5's shortlist, thresholds and collapsing
    minLeaf: int = 0
    minPiece: float = 1e-9  # the lightest piece that a missing value may cut off a row
    confidence: float = 0.25
    regression: bool = False
    maxDepth: int = _MAX_DEPTH
    minSplit: int = 2
    minGain: float = 0.0
    minError: float = 0.0  # the least weight outside the majority that is worth a split
    surrogates: int = 0
    alpha: float | None = None
    seed: int = 0
    classes: Mapping[Cell, int] = {}  # each with its place in the table
    columns: tuple[_Column, ...] = ()

    def without(self, axis: int) -> _Rules:
        return _Rules(*self[:-1], self.columns[:axis] + self.columns[axis + 1 :])


_ALGORITHMS = {
    "ID3": _Rules("ID3", "gain"),
    "C4.5": _Rules("C4.5", "ratio", "error-based", isQuinlan=True, minLeaf=2),
    "CART": _Rules("CART", "gini", isBinary=True),
    "hybrid": _Rules("hybrid", "gain", "error-based", isBinary=True, confidence=0.02),
}


# ---- The options ----

_OPTIONS_HELP = """
    algorithm    'ID3', 'C4.5', 'CART' or 'hybrid'; by default ID3, or CART for a measurement
    criterion    'gain', 'ratio', 'gini' or 'twoing', in place of the algorithm's own score
    regression   whether the last column is a measurement; by default its values decide
    categorical  names of features to take as categories
    numeric      names of features to split at thresholds
    maxDepth     the most tests on a path; 200 by default and at most
    minSplit     the fewest rows in a node that is split
    minLeaf      the fewest rows in a branch (C4.5: in two of the branches, 2 by default)
    minGain      the least score, by the criterion, that is worth a split
    surrogates   stand-ins for each of CART's splits; 5 if cells are missing, else 0
    weights      a weight for each row; only their proportions matter
    classWeight  'balanced', or {class: weight}
    prune        'none', 'error-based', 'pessimistic', 'minimum-error', 'reduced-error',
                 'early', 'cost-complexity' or 'entropy'
    confidence   for error-based pruning; lower prunes more (0.25, or hybrid's 0.02)
    validation   rows for reduced-error or early pruning; by default a third is held out
    alpha        the price of a leaf: bits, or for cost-complexity error per row (cross-validated)
    seed         for those hold-outs and folds; 0 by default
"""
_OPTIONS = re.findall(r"(?m)^    (\w+)", _OPTIONS_HELP)
createTree.__doc__ = f"{createTree.__doc__}{_OPTIONS_HELP}"
_RANGES: dict[str, tuple[type, float, float]] = {
    "maxDepth": (int, 0, _MAX_DEPTH),
    "minSplit": (int, 1, sys.maxsize),
    "minLeaf": (int, 1, sys.maxsize),
    "minGain": (float, 0, sys.float_info.max),
    "surrogates": (int, 0, sys.maxsize),
    "confidence": (float, 1e-9, 0.5),
    "alpha": (float, 0, sys.float_info.max),
    "seed": (int, 0, sys.maxsize),
    "folds": (int, 2, sys.maxsize),
}
Options = dict[str, Any]


def _checkOptions(options: Options) -> Options:
    if unknown := options.keys() - set(_OPTIONS):
        raise DTreeError(f"no option {min(unknown)!r}; expected one of {', '.join(_OPTIONS)}")
    return {name: _checkOption(name, value) for name, value in options.items() if value is not None}


def _checkOption(name: str, value: Any) -> Any:
    """Return the option's value in its standard form."""
    tables: dict[str, Iterable[str]] = {
        "algorithm": _ALGORITHMS, "criterion": _CRITERIA, "prune": _PRUNERS,
    }  # fmt: skip
    if name in tables:
        for choice in tables[name]:
            if str(value).lower() == choice.lower():
                return choice
        raise DTreeError(f"{name}: expected one of {', '.join(tables[name])}; got {_brief(value)}")
    if name in _RANGES:
        (kind, low, high), value = _RANGES[name], _plain(value)
        if type(value) not in (int, kind) or not low <= value <= high:
            limits = f"from {low}" + (f" to {high}" if high < sys.maxsize else " up")
            what = "a whole number" if kind is int else "a number"
            raise DTreeError(f"{name}: expected {what} {limits}, got {_brief(value)}")
    elif name == "regression":
        if value not in (True, False):
            raise DTreeError(f"regression: expected True or False, got {_brief(value)}")
        return bool(value)
    elif name == "weights":
        return [_checkWeight(w, f"row {n}") for n, w in enumerate(_asSequence(value, name), 1)]
    elif name == "classWeight" and not (isinstance(value, str) and value == "balanced"):
        if not hasattr(value, "items"):
            raise DTreeError(f"classWeight: expected 'balanced' or a dict, got {_brief(value)}")
        return {_plain(k): _checkWeight(w, f"class {_brief(k)}") for k, w in value.items()}
    return _asList(value) if name in ("categorical", "numeric") else value


def _checkWeight(weight: Cell, whose: str) -> float:
    if not isinstance(number := _plain(weight), (int, float)) or not 0 <= number <= 1e100:
        raise DTreeError(f"{whose}: expected a weight from 0 to 1e100, got {_brief(weight)}")
    return float(number)


def _settle(options: Options, targets: list[Cell]) -> _Rules:
    """Return the algorithm's row of rules, overruled by the options."""
    chosen = {name: value for name, value in options.items() if name in _Rules._fields}
    if "regression" not in chosen:
        mayRegress = _ALGORITHMS[chosen.get("algorithm", "CART")].isBinary
        isAsked = chosen.get("criterion") == "variance"
        chosen["regression"] = mayRegress and (isAsked or _areMeasurements(targets))
    if chosen["regression"]:
        _checkMeasurements(targets)
        chosen = {"algorithm": "CART", "criterion": "variance", **chosen}
    if "validation" in options or "alpha" in options:
        chosen.setdefault("prune", "cost-complexity" if "alpha" in options else "reduced-error")
    rules = _ALGORITHMS[chosen.get("algorithm", "ID3")]._replace(**chosen)
    _checkCombination(rules, options)
    return rules


def _checkCombination(rules: _Rules, options: Options) -> None:
    algorithm, criterion, prune = rules.algorithm, rules.criterion, rules.prune
    task = "the last column is a measurement" if rules.regression else "these are classes"
    misfit = f"does not fit: {task} (see the regression option)"
    if rules.regression and algorithm != "CART":
        raise DTreeError(f"algorithm {algorithm} {misfit}, which needs CART")
    if algorithm not in (allowed := _CRITERIA[criterion][1]):
        raise DTreeError(f"criterion {criterion} needs {' or '.join(allowed)}, not {algorithm}")
    if rules.regression != (criterion == "variance"):
        raise DTreeError(f"criterion {criterion} {misfit}")
    if rules.regression and not _PRUNERS[prune].regresses:
        raise DTreeError(f"{prune} pruning counts classes, so it {misfit}")
    if rules.regression and "classWeight" in options:
        raise DTreeError(f"classWeight {misfit}")
    if "surrogates" in options and not rules.isBinary:
        raise DTreeError(f"surrogates need algorithm CART or hybrid, not {algorithm}")
    for name in ("confidence", "validation", "alpha"):
        methods = [method for method, pruner in _PRUNERS.items() if pruner.option == name]
        if name in options and prune not in methods:
            raise DTreeError(f"{name} is for {' or '.join(methods)} pruning, but prune is {prune}")
    if prune == "entropy" and rules.alpha is None:
        raise DTreeError("entropy pruning needs alpha, the price of a leaf in bits")


def _areMeasurements(targets: Sequence[Cell]) -> bool:
    """Tell a last column of measurements from one of classes."""
    values = set(targets)
    if _kindOf(values) != "codes":
        return False
    if not _areWhole(values):
        return True
    few, rows = len(values), len(targets)
    # A few recurring values are classes. So might be a run from 0 or 1, or much-repeated values.
    if few <= 10 and (rows >= 2 * few or (_areCodes(values) and (few < rows or few <= 2))):
        return False
    if (0 <= min(values) <= 1 and max(values) < 2 * few) or (few <= 100 and rows >= 5 * few):
        raise DTreeError(
            f"the last column's {few} whole numbers could be classes or measurements; "
            "say regression=False or regression=True (--no-regression or --regression)"
        )
    return True


def _areWhole(values: Iterable[Cell]) -> bool:
    """Tell whether there is neither a fraction nor a date among some cells."""
    cells = map(_plain, values)
    return not any(isinstance(x, date) or (isinstance(x, float) and x % 1) for x in cells)


def _areCodes(values: Collection[Cell]) -> bool:
    return len(values) < 20 and all(value in range(-9, 10) for value in values)


# ---- The table ----

_UNNAMED = "class"  # what the last column is called when nothing names it


class _Source(NamedTuple):
    """How a file was read."""

    target: Hashable
    layout: list[Hashable]
    reading: _Reading
    notes: list[str]  # the reader's decisions, for the summary


class _Labels(list[Any]):
    """The labels of a loaded table."""

    source: _Source


class _Table(NamedTuple):
    """createTree's arguments, made plain."""

    rows: Rows  # those that have a class and some weight
    dataSet: Rows  # the same, with any weights in the class cells
    labels: list[Hashable]
    options: Options
    rules: _Rules
    about: _About
    validation: Rows | None


def _checkTable(dataSet: DataSet, labels: Labels, given: Options) -> _Table:
    names, options, data = _checkLabels(labels), _checkOptions(given), _Data(dataSet)
    rows, target = data.labelled(names)
    _checkSameOrder(dataSet, given.get("weights"))
    if target in data.categorical:
        options.setdefault("regression", options.get("criterion") == "variance")
    declared = data.categorical.intersection(names).difference(options.get("numeric", ()))
    options["categorical"] = [*options.get("categorical", ()), *declared]
    rows = _rowsThatCount(rows, options)
    rows, rules = _withFacts(rows, names, _settle(options, [row[-1] for row in rows]), options)
    weighted, factors = _weigh(rows, options)
    source = getattr(labels, "source", None)
    if not source or not set(names) <= set(source.layout):
        source = _Source(target, [*names, target], _Reading(), [])
    plain = _summaryOf(rows, rules)
    summary = plain if weighted is rows else _summaryOf(weighted, rules)
    about = _About(
        names, [column.kind for column in rules.columns], source.target, list(rules.classes),
        rules.regression, summary, source.layout, source.reading, rules.criterion, plain.answer,
    )  # fmt: skip
    if (validation := options.get("validation")) is not None:
        validation = _within("validation", _checkValidation, validation, about, factors)
    return _Table(rows, weighted, names, options, rules, about, validation)


def _asInTheBook(dataSet: DataSet, criterion: str, axis: int | None = None) -> tuple[Rows, _Rules]:
    """Return plain rows, with one feature or all, and rules by which whole numbers are values."""
    data = _Data(dataSet)
    labels = data.names[:-1] or list(range(len(data.rows[0]) - 1 if data.rows else 0))
    rows = _rowsThatCount(data.labelled(labels)[0], {})
    if axis is not None:
        labels, rows = [labels[_checkAxis(axis, len(labels))]], [[r[axis], r[-1]] for r in rows]
    columns = zip(labels, zip(*rows))
    whole = [name for name, cells in columns if name in data.categorical or _areWhole(cells)]
    rules = _ALGORITHMS["ID3"]._replace(criterion=criterion)
    return _withFacts(rows, labels, rules, {"categorical": whole})


def _withFacts(rows: Rows, labels: Labels, rules: _Rules, options: Options) -> tuple[Rows, _Rules]:
    """Return the rows with plain cells, and the rules with the table's classes and columns."""
    categorical, numeric = options["categorical"], options.get("numeric", ())
    for name in [*categorical, *numeric]:
        if name not in labels:
            raise DTreeError(f"no feature {_brief(name)} among {_brief(labels)}")
        if name in categorical and name in numeric:
            raise DTreeError(f"feature {_brief(name)} cannot be both categorical and numeric")
    *given, classList = zip(*rows)
    isMeasured = dict.fromkeys(categorical, False) | dict.fromkeys(numeric, True)
    checked = [_checkColumn(c, n, isMeasured.get(n), rules) for c, n in zip(given, labels)]
    if any(cells is not old for (cells, _), old in zip(checked, given)):
        rows = list(map(list, zip(*[cells for cells, _ in checked], classList)))
    many = [not c.isMeasured and len(c.values) >= 0.3 * len(rows) - _CRUMB for _, c in checked]
    columns = tuple(c._replace(isMany=m and not all(many)) for (_, c), m in zip(checked, many))
    hasGaps = any(column.hasGaps for column in columns)
    if hasGaps and rules.isBinary:
        rules = rules._replace(surrogates=options.get("surrogates", 5))
    elif hasGaps and not rules.isQuinlan:
        # ID3 has no minLeaf to stop it chasing crumbs. These limits spare a textbook's table.
        rules = rules._replace(
            minError=min(1, len(rows) / 100), minPiece=min(0.1, len(rows) / 20_000)
        )
    classes = () if rules.regression else dict.fromkeys(classList)
    return rows, rules._replace(classes=_places(classes), columns=columns)


def _checkColumn(
    cells: Row, name: Hashable, isMeasured: bool | None, rules: _Rules
) -> tuple[Row, _Column]:
    """Return a feature's plain cells, and its kind: as asked, or else as its values show."""
    cells, values = _plainCells(cells, f"feature {_brief(name)}")
    hasGaps, kind, types = values.pop(None, True) is None, _kindOf(values), set(map(type, values))
    if isMeasured is None:
        areCodes = rules.algorithm == "ID3" and kind == "codes" and _areCodes(values)
        isMeasured = bool(types & {int, float, date, datetime}) and not areCodes
    if not isMeasured:
        areCopies = len(cells) > 999 and len(set(map(id, cells[:99]))) > len(set(cells[:99]))
        if kind == "text" and areCopies:  # Equal text counts faster when it is one object.
            cells = list(map(dict(zip(values, values)).get, cells))
        return cells, _Column(kind, False, hasGaps, _places(values))
    areDates = bool(types & {date, datetime})
    for value in values if kind != "codes" else ():
        if not isinstance(value, date if areDates else (int, float)):
            raise DTreeError(
                f"feature {_brief(name)}: expected {'dates' if areDates else 'numbers'}, got "
                f"{_brief(value)}; write None for a missing value, or name it in categorical="
            )
    if areDates:
        cells = list(map(cache(_asTime), cells))
        return cells, _Column("date", True, hasGaps, sorted(set(cells) - {None}))
    return cells, _Column("numeric", True, hasGaps, sorted(values))


def _checkMeasurements(answers: Iterable[Cell]) -> None:
    for answer in answers:
        if not isinstance(answer, (int, float)) or abs(answer) > 1e100:  # They get squared.
            raise DTreeError(f"regression: expected targets up to 1e100, got {_brief(answer)}")


def _checkValidation(dataSet: DataSet, about: _About, factors: Mapping[Cell, float]) -> Rows:
    rows = _rowsThatCount(_Data(dataSet).labelled(about.columns, about.target)[0], {})
    _checkAnswers(about, [row[-1] for row in rows])
    return [[*row[:-1], Share(row[-1], factors.get(row[-1], 1.0))] for row in rows]


def _checkAnswers(about: _About, actual: list[Cell]) -> None:
    """Refuse classes that are the tree's under another spelling: they would all count as wrong."""
    if about.regression:
        return _checkMeasurements(actual)
    ours, theirs = dict.fromkeys(about.classes), dict.fromkeys(actual)
    spellings = {_spelling(label) for label in ours if label not in theirs}
    isMisspelt = any(_spelling(label) in spellings for label in theirs if label not in ours)
    if isMisspelt or (len(ours) > 1 and ours.keys().isdisjoint(theirs)):
        raise DTreeError(f"the classes {_brief([*theirs])} are not the tree's, {_brief([*ours])}")


def _spelling(value: Cell) -> str:
    """Return text without what a slip of typing changes: case, width, spacing, a last dot."""
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".。")


def _finish(tree: Tree, table: _Table, featLabels: list[Any] | None) -> Tree:
    """Give a pruned tree what it must remember of the table, and fill `featLabels`."""
    if not isinstance(featLabels, (list, type(None))):
        raise DTreeError(f"featLabels: expected a list to fill, got {_brief(featLabels)}")
    columns = dict(zip(table.labels, table.rules.columns))
    for feature, branches in _forks(tree):
        _surrogates(branches)  # A search that is still put off would hold on to the rows.
        if columns[feature].kind == "numeric":
            branches.shown = _shortTest(columns[feature], next(iter(branches)))[1]
        if featLabels is not None and feature not in featLabels:
            featLabels.append(feature)
    if isinstance(tree, dict):
        _top(tree)[1].about = table.about
    return tree


def _shortTest(column: _Column, test: Test) -> Test:
    """Return a threshold in as few digits, from six up, as divide the table the same way."""
    if column.kind == "numeric" and isinstance(threshold := test[1], float):
        for digits in range(6, 17):
            short = float(f"{threshold:.{digits}g}")
            if bisect_right(column.values, short) == bisect_right(column.values, threshold):
                return test[0], short
    return test


# ---- Weights ----


def _checkSameOrder(dataSet: Any, weights: Any) -> None:
    """Refuse a Series of weights that its index and its position would pair with different rows."""
    if not (hasattr(dataSet, "iloc") and hasattr(weights, "iloc")):
        return
    ours, theirs = list(dataSet.index), list(weights.index)
    if ours != theirs and Counter(ours) == Counter(theirs):
        raise DTreeError(
            "weights: its index is in another order than the table's; pass weights[frame.index], "
            "or weights.values to go by position"
        )


def _rowsThatCount(rows: Rows, options: Options) -> Rows:
    """Return the rows that have a class and some weight, and cut the options down to them."""
    keep: list[Any] = [row[-1] is not None for row in rows]
    if isinstance(factors := options.get("classWeight"), dict):
        classes = dict.fromkeys(row[-1] for row in rows)
        for label in factors.keys() - classes.keys():
            raise DTreeError(f"classWeight: no class {_brief(label)} among {_brief([*classes])}")
        keep = [isKept and factors.get(row[-1], 1) for isKept, row in zip(keep, rows)]
        options["classWeight"] = {label: weight for label, weight in factors.items() if weight}
    if (weights := options.get("weights")) is not None:
        if len(weights) != len(rows):
            raise DTreeError(f"weights: expected {len(rows)}, one a row, got {len(weights)}")
        keep = [isKept and weight for isKept, weight in zip(keep, weights)]
        options["weights"] = list(compress(weights, keep))
    if not any(keep):
        raise DTreeError("dataSet: every row lacks a class in the last column, or weighs nothing")
    return rows if all(keep) else list(compress(rows, keep))


def _weigh(rows: Rows, options: Options) -> tuple[Rows, dict[Cell, float]]:
    """Return the rows with their weights, scaled to average 1, and the factor for each class."""
    factors, weights = options.get("classWeight", {}), options.get("weights", [1.0] * len(rows))
    if factors == "balanced":
        counts = Counter([row[-1] for row in rows])
        factors = {label: len(rows) / len(counts) * (1 / n) for label, n in counts.items()}
    if factors:
        weights = [weight * factors.get(row[-1], 1.0) for row, weight in zip(rows, weights)]
    if weights.count(weights[0]) == len(weights):
        return rows, factors
    mean = fsum(weights) / len(rows)
    weights = [max(weight / mean, 1e-100) for weight in weights]  # Its square must not be 0.
    return [[*row[:-1], Share(row[-1], w)] for row, w in zip(rows, weights)], factors


# ---- Cells ----

_PLAIN = {str, int, float, bool}


def _plain(value: Cell) -> Cell:
    """Return the scalars of NumPy, pandas and decimal as Python's own, and NaN or NaT as None."""
    if value is not None and type(value) not in _PLAIN:
        if (name := type(value).__name__) in ("NAType", "NaTType"):
            return None
        if isinstance(value, datetime):
            return datetime.combine(value, value.timetz())
        if hasattr(value, "tolist"):  # In nanoseconds, a time would become a bare number.
            value = (value.astype("M8[us]") if name == "datetime64" else value).tolist()
        elif hasattr(value, "as_integer_ratio") and not isinstance(value, int):
            value = float(value)
    return None if isinstance(value, float) and value != value else value


def _asTime(value: Cell) -> datetime | None:
    """Return a date or its ISO text as a datetime, in UTC if it has a zone, or else None."""
    if not isinstance(value, datetime):
        try:
            text = value.isoformat() if isinstance(value, date) else value.replace("Z", "+00:00")
            value = datetime.fromisoformat(text)
        except (AttributeError, TypeError, ValueError):
            return None
    moment: datetime = value
    if moment.tzinfo and 1 < moment.year < 9999:  # Beyond those, the shift could overflow.
        moment = moment.astimezone(timezone.utc)
    return moment.replace(tzinfo=None) if moment.tzinfo else moment


def _isValue(value: Cell) -> bool:
    """Tell whether something can be a category, a measurement or a leaf."""
    if isinstance(value, (int, float)):
        return abs(value) <= sys.float_info.max
    return not (value is None or value.__hash__ is None or isinstance(value, (tuple, frozenset)))


def _kindOf(values: Iterable[Cell]) -> str:
    """Return what some categories are: 'text', 'boolean', 'codes' (numbers) or 'mixed'."""
    names = {str: "text", bool: "boolean", int: "codes", float: "codes"}
    kinds = {names.get(kind, "mixed") for kind in set(map(type, values))} or {"text"}
    return kinds.pop() if len(kinds) == 1 else "mixed"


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


# ---- Rows, by position or by name ----


class _Data:
    """Any kind of rows as lists, with the names that they carry."""

    def __init__(self, data: Any) -> None:
        isFrame = hasattr(type(data), "columns")  # of pandas or polars
        self.names = _checkLabels(data.columns if isFrame else _fieldsOf(data, isRow=False))
        self.shared = set(self.names)  # the names that every row has
        pairs = zip(self.names, map(str, data.dtypes if isFrame else ()))
        self.categorical = {name for name, kind in pairs if re.match("(?i)categor|enum", kind)}
        if self.names:
            columns = [_asSequence(data[name], name) for name in self.names]
            self.rows: Rows = list(map(list, zip(*columns)))
            return
        self.rows = list(_asSequence(data, "dataSet"))
        if not (types := set(map(type, self.rows))) <= {list, tuple}:
            self.readRecords()
        elif types != {list}:
            self.rows = list(map(list, self.rows))
        if getattr(getattr(data, "dtype", None), "kind", "") == "U":
            cells = {cell for row in self.rows for cell in row[:-1]}
            if any(re.fullmatch(r"-?(\d+\.\d+|[1-9]\d+)", cell) for cell in cells):
                raise DTreeError("dataSet: NumPy has made text of its numbers; use dtype=object")

    def readRecords(self) -> None:
        fields = [tuple(_fieldsOf(row)) for row in self.rows]
        self.names = _checkLabels(list(dict.fromkeys(chain(*dict.fromkeys(fields)))))
        if type(self.rows[0]).__name__ == "Pandas" and self.names[0] == "Index":
            del self.names[0]  # It is no column: itertuples() adds it.
        self.shared, names = set(self.names).intersection(*set(fields)), tuple(self.names)
        for i, (row, own) in enumerate(zip(self.rows, fields)):
            cells = row.values() if isinstance(row, dict) else _asSequence(row, f"row {i + 1}")
            self.rows[i] = list(cells if own == names else map(dict(zip(own, cells)).get, names))

    def goesByName(self, labels: Labels, tree: Tree = None) -> bool:
        """Tell whether the names match. To lack only some that are needed is an error."""
        absent = [name for name in labels if name not in self.shared]
        if not (self.names and absent):
            return bool(self.names)
        isRenamed = any(isinstance(name, str) and not name.isidentifier() for name in absent)
        isRenamed = isRenamed and any(re.fullmatch(r"_\d+", str(name)) for name in self.names)
        ours = {_spelling(name) if isinstance(name, str) else name for name in labels}
        if not isRenamed and ours.isdisjoint(
            _spelling(n) if isinstance(n, str) else n for n in self.names
        ):
            return False
        hint = "; itertuples() renames columns, so pass the frame itself" if isRenamed else ""
        for name in absent if tree is None else filter(_testsByFeature(tree).get, absent):
            raise DTreeError(f"expected {_brief(name)} in every row of the data{hint}")
        return True

    def select(self, order: Labels) -> Rows:
        if list(order) == self.names:
            return self.rows
        axes = list(map(_places(self.names).get, order))
        return [[None if axis is None else row[axis] for axis in axes] for row in self.rows]

    def features(self, labels: Labels, tree: Tree) -> Rows:
        return self.select(labels) if self.goesByName(labels, tree) else self.rows

    def labelled(
        self, labels: Labels, target: Hashable = None, tree: Tree = None
    ) -> tuple[Rows, Hashable]:
        """Return rows with a cell for each label and then a plain class, and that class's name."""
        rows, others = _checkWidths(self.rows), [name for name in self.names if name not in labels]
        target = target if target in others else others[-1] if others else _UNNAMED
        if self.goesByName(labels, tree):
            if target not in self.shared or target in labels:
                raise DTreeError(f"expected a class in every row, besides {_brief(labels)}")
            rows = self.select([*labels, target])
        elif self.names:  # Matched by position, its columns go by the labels from here on.
            pairs, target = zip([*labels, _UNNAMED], self.names), _UNNAMED
            self.categorical = {label for label, name in pairs if name in self.categorical}
        if not rows:
            raise DTreeError("dataSet: expected rows with the class last, but it is empty")
        if len(rows[0]) != len(labels) + 1:
            expected = f"{len(rows[0]) - 1} labels, one for each column before the class"
            raise DTreeError(f"expected {expected}, got {len(labels)}")
        classes, _ = _plainCells(given := [row[-1] for row in rows], "class")
        return rows if classes is given else [[*r[:-1], c] for r, c in zip(rows, classes)], target


def _fieldsOf(data: Any, isRow: bool = True) -> Labels:
    """Return the names in a named tuple, dict or Series, or in NumPy's records."""
    if isRow and hasattr(type(data), "_fields"):
        return list(data._fields)
    if isRow and hasattr(type(data), "keys"):
        return list(data.keys())
    return getattr(getattr(data, "dtype", None), "names", None) or ()


class _Checked(list[Any]):
    """Rows that need no second look."""


def _checkRows(dataSet: DataSet, axis: int | None = None, test: Test = None) -> Rows:
    """Return the data set as equally long lists, which have a column `axis` if that is given."""
    if isinstance(dataSet, _Checked):
        return dataSet
    rows = _checkWidths(_Data(dataSet).rows)
    if rows and axis is not None:
        _checkAxis(axis, len(rows[0]))
    _checkTests("value", [test] if type(test) is tuple else [])
    return rows


def _checkWidths(rows: Rows) -> Rows:
    if rows and set(map(len, rows)) != {width := len(rows[0]) or 1}:
        number, row = next((n, row) for n, row in enumerate(rows, 1) if len(row) != width)
        raise DTreeError(f"row {number}: expected {width} values as in row 1, got {len(row)}")
    return rows


def _checkQuery(tree: Tree, labels: Labels, testVec: Row) -> tuple[Labels, Row]:
    """Return the labels, and a row that has a value for each and perhaps a class after them."""
    if not isinstance(tree, dict):
        _checkTree(tree)
    if not isinstance(labels, list):
        labels = _checkLabels(labels)
    if type(testVec) is not list and type(testVec) is not tuple:
        [testVec] = _Data([testVec]).features(labels, tree)
    if len(testVec) == 2 and type(last := testVec[1]) not in _PLAIN and _isRow(last):
        raise DTreeError("expected a row, got a pair that holds one, as iterrows() gives")
    spare = len(testVec) - len(labels)
    if spare == 1 and (about := _remembered(tree)) and len(testVec) == len(about.columns):
        spare += bool(about.classes) and _plain(testVec[-1]) not in (None, *about.classes)
    if spare not in (0, 1):  # That last cell was a feature, in a row of the whole table.
        raise DTreeError(f"expected {len(labels)} values, for {_brief(labels)}; got {len(testVec)}")
    return labels, testVec


def _isRow(value: Cell) -> bool:
    return hasattr(value, "__len__") and not _isValue(_plain(value))


def _checkAxis(axis: int, columns: int) -> int:
    if type(_plain(axis)) is not int or not 0 <= axis < columns:
        raise DTreeError(f"axis: expected a column from 0 to {columns - 1}, got {_brief(axis)}")
    return axis


def _checkLabels(labels: Labels) -> list[Hashable]:
    names = [_plain(name) for name in _asSequence(labels, "labels")]
    if not all(map(_isValue, names)):
        raise DTreeError(f"labels: expected a name for each feature, got {_brief(names)}")
    if len(set(names)) < len(names):
        raise DTreeError(f"labels: {_brief(majorityCnt(names))} is repeated")
    return names


def _asSequence(value: Any, what: Hashable) -> Sequence[Any]:
    if isinstance(value, (list, tuple)):
        return value
    if hasattr(value, "astype") and not hasattr(value, "keys") and value.dtype.kind in "MV":
        return list(value)  # for _plain: tolist() would turn nanoseconds into bare numbers
    if hasattr(value, "tolist") and isinstance(items := value.tolist(), (list, tuple)):
        return items
    if isinstance(value, (str, bytes, Mapping, set)) or not isinstance(value, Iterable):
        raise DTreeError(f"{what}: expected a list, got {_brief(value)}")
    return list(value)


def _asList(value: Any) -> list[Any]:
    """Return the items, taking a lone name as a list of one."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


# ---- Messages ----


def _brief(value: object) -> str:
    """Return a repr short enough for a one-line message."""
    text = " ".join(repr(value).split("\n"))
    return text if len(text) <= 100 else text[:97] + "..."


def _within(place: str, function: Callable[..., _T], *arguments: object) -> _T:
    """Call a function, and say where it was if it finds a mistake."""
    try:
        return function(*arguments)
    except DTreeError as error:
        raise DTreeError(f"{place}: {error}") from None


Listener = Callable[..., None]  # It is told an event's name, and then its facts.


def _ignore(*_: object) -> None:
    """Listen to nothing."""


# ======================================================================================
# 5. Pruning
# ======================================================================================

Costs = Callable[[Branches], tuple[float, float]]  # of a node as a leaf, and of its branches


def _prune(tree: Tree, table: _Table, listen: Listener) -> Tree:
    if table.rules.isQuinlan:  # Even unpruned, C4.5 collapses subtrees that fix no training error.
        tree, _ = _cutUp(tree, _charging(lambda s: s.error), "training errors", listen, 0.001)
    return _PRUNERS[table.rules.prune].prune(tree, table, listen)


def _cutUp(
    tree: Tree, costs: Costs, unit: str, listen: Listener, slack: float = 0.0, path: Path = ()
) -> tuple[Tree, float]:
    """From the leaves up, cut what costs no less than a leaf. Return the tree and its saving."""
    feature, branches = _top(tree)
    if not branches:
        return tree, 0.0
    asLeaf, kept = costs(branches)
    for test, subtree in branches.items():
        branches[test], saved = _cutUp(
            subtree, costs, unit, listen, slack, (*path, (feature, test))
        )
        kept -= saved
    if asLeaf * (1 - _TIE) > kept + slack:
        return tree, asLeaf - kept
    listen("cut", path, unit, asLeaf, kept)
    return branches.total.answer, 0.0


def _cutDown(tree: Tree, costs: Costs, unit: str, listen: Listener, path: Path = ()) -> Tree:
    """From the root down, cut what costs no less than a leaf, without a look at what is below."""
    feature, branches = _top(tree)
    if branches:
        asLeaf, kept = costs(branches)
        if asLeaf * (1 - _TIE) <= kept:
            listen("cut", path, unit, asLeaf, kept)
            return branches.total.answer
    for test, subtree in branches.items():
        branches[test] = _cutDown(subtree, costs, unit, listen, (*path, (feature, test)))
    return tree


def _charging(charge: Callable[[_Summary], float]) -> Costs:
    """Return the costs that follow from a charge for each leaf."""
    return lambda branches: (charge(branches.total), fsum(map(charge, branches.summaries.values())))


def _totalImpurity(summary: _Summary, criterion: str) -> float:
    """Return a node's rows times their entropy, Gini or variance."""
    tally = _Tally(summary.counts, list(summary.counts.values()))
    return summary.size * _impurityFor(criterion)(tally) if summary.counts else summary.error


def _pruneEntropy(tree: Tree, table: _Table, listen: Listener) -> Tree:
    """Li Hang: keep the subtree with the least rows * entropy + alpha * leaves."""
    costs = _charging(lambda s: _totalImpurity(s, "gain") + (table.rules.alpha or 0))
    return _cutUp(tree, costs, "rows * entropy + alpha * leaves", listen)[0]


def _pruneMinimumError(tree: Tree, table: _Table, listen: Listener) -> Tree:
    """Niblett and Bratko: a leaf of n rows, e wrong, errs at a rate of (e + K - 1) / (n + K)."""
    k = len(table.rules.classes)
    costs = _charging(lambda s: s.size * (s.error + k - 1) / (s.size + k))
    return _cutUp(tree, costs, "expected errors", listen)[0]


def _prunePessimistic(tree: Tree, table: _Table, listen: Listener) -> Tree:
    """Quinlan 1987: add half an error a leaf, and keep what wins by a standard error."""

    def charge(branches: Branches) -> float:
        below = [(_top(branches[test])[1], leaf) for test, leaf in branches.summaries.items()]
        return fsum([charge(more) if more else leaf.error + 0.5 for more, leaf in below])

    def costs(branches: Branches) -> tuple[float, float]:
        kept, size = charge(branches), branches.total.size
        return branches.total.error + 0.5, kept + sqrt(max(kept * (size - kept) / size, 0))

    return _cutDown(tree, costs, "pessimistic errors", listen)


# ---- Error-based pruning, as in C4.5 ----

_NORMAL = NormalDist()
_IN_HAND = 0.1 + _CRUMB  # C4.5 gives the smaller tree this many errors in hand.


def _pruneErrorBased(tree: Tree, table: _Table, listen: Listener) -> Tree:
    """Quinlan 1993: charge each leaf the upper confidence limit of its errors."""
    if table.rules.isBinary:  # Subsets have no room for the categories that raising would bring.
        costs = _charging(partial(_charge, table.rules))
        return _cutUp(tree, costs, "estimated errors", listen, _IN_HAND)[0]
    return _raiseOrCut(tree, _inTieOrder(table.dataSet, table.rules), table, listen)[0]


def _charge(rules: _Rules, summary: _Summary) -> float:
    return _upperLimit(rules.confidence, summary.size, summary.error)


def _upperLimit(confidence: float, n: float, e: float) -> float:
    """Return how many errors a leaf might really make, having made e in n rows."""
    if e < 1:  # The normal approximation fails here, so draw a line from the exact value at 0.
        atZero: float = n * (1 - confidence ** (1 / n))
        return atZero + e * (_upperLimit(confidence, n, 1) - atZero)
    if e + 0.5 >= n:
        return max(n, e)
    f, z = (e + 0.5) / n, _NORMAL.inv_cdf(1 - confidence)
    spread = z * sqrt(f * (1 - f) / n + z * z / (4 * n * n))
    return n * (f + z * z / (2 * n) + spread) / (1 + z * z / n)


def _raiseOrCut(
    tree: Tree,
    dataSet: Rows,
    table: _Table,
    listen: Listener,
    path: Path = (),
    isMoved: bool = False,
) -> tuple[Tree, _Summary, float]:
    """Return the best of the pruned subtree, a leaf and the largest branch, with its charge."""
    (feature, branches), charge = _top(tree), partial(_charge, table.rules)
    summary = _summaryOf(dataSet, table.rules) if isMoved or not branches else branches.total
    asLeaf = raised = charge(summary)
    if not branches:
        return summary.answer, summary, asLeaf
    if isMoved or any(isinstance(subtree, dict) for subtree in branches.values()):
        branches, kept = Branches(summary), 0.0
        for test, subtree, rows in _resend(tree, dataSet, table):
            pruned = _raiseOrCut(subtree, rows, table, listen, (*path, (feature, test)), isMoved)
            branches[test], branches.summaries[test], cost = pruned
            kept += cost
    else:  # Its leaves still hold the rows that they were grown on.
        kept = _charging(charge)(branches)[1]
    sizes = [Share(test, each.size) for test, each in reversed(branches.summaries.items())]
    if isinstance(largest := branches[majorityCnt(sizes)], dict):  # the last on a tie, as in Weka
        raised = _chargeFor(largest, dataSet, table)
    if asLeaf <= min(kept, raised) + _IN_HAND:
        listen("cut", path, "estimated errors", asLeaf, kept)
        return summary.answer, summary, asLeaf
    if raised <= kept + _IN_HAND:
        listen("cut", path, "estimated errors", raised, kept, "its largest branch")
        return _raiseOrCut(largest, dataSet, table, listen, path, isMoved=True)
    return {feature: branches}, summary, kept


def _chargeFor(tree: Tree, dataSet: Rows, table: _Table) -> float:
    """Return the estimated errors of a subtree if all these rows went down it."""
    if not isinstance(tree, dict):
        return _charge(table.rules, _summaryOf(dataSet, table.rules))
    return fsum(
        [_chargeFor(subtree, rows, table) for _, subtree, rows in _resend(tree, dataSet, table)]
    )


def _resend(tree: Tree, dataSet: Rows, table: _Table) -> list[tuple[Test, Tree, Rows]]:
    """Send rows down a split that stands. A value new to it gets a leaf, yet to be named."""
    (feature, branches), labels, rules = _top(tree), table.labels, table.rules
    axis = labels.index(feature)
    tests = list(branches) if rules.columns[axis].isMeasured else _testsFor(dataSet, axis, rules)
    subSets = _divide(dataSet, labels, axis, tests, branches, rules)
    return [(test, branches.get(test, ""), rows) for test, rows in subSets.items() if rows]


# ---- Pruning by rows held out ----


def _folds(table: _Table, count: int) -> Iterator[tuple[list[int], list[int]]]:
    """Yield (training, held-out) row numbers for each fold, with the classes spread evenly."""
    order, places = list(range(len(table.dataSet))), table.rules.classes
    random.Random(table.rules.seed).shuffle(order)
    order.sort(key=lambda number: places.get(table.rows[number][-1], 0))
    for fold in range(count):
        held = sorted(order[fold::count])
        yield sorted(set(order).difference(held)), held


def _splitOff(table: _Table, fold: tuple[list[int], list[int]]) -> _Table:
    training, held = ([table.dataSet[number] for number in numbers] for numbers in fold)
    return table._replace(rows=[table.rows[n] for n in fold[0]], dataSet=training, validation=held)


def _holdOut(table: _Table, listen: Listener) -> _Table:
    """Set a third of the rows aside, if the pruner needs rows and was given none."""
    if table.validation is not None or _PRUNERS[table.rules.prune].option != "validation":
        return table
    if len(table.dataSet) < 3:
        raise DTreeError(f"{table.rules.prune} pruning needs validation rows, or 3 rows or more")
    fold = next(_folds(table, 3))
    listen("held", len(fold[1]), len(table.dataSet))
    return _splitOff(table, fold)


@_collectorPaused()
def _growFold(fold: _Table, listen: Listener) -> tuple[Tree, _Summary]:
    """Grow and prune as createTree does, but leave the surrogates until a row needs one."""
    tree, root = _grow(_inTieOrder(fold.dataSet, fold.rules), fold.labels, fold.rules, listen)
    return _prune(tree, fold, listen), root


def _loss(summary: _Summary, cell: Cell) -> float:
    """Return what a leaf's answer costs on one row: an error, or the squared error."""
    actual, weight = _unpack(cell)
    miss: float = summary.answer != actual if summary.counts else (summary.answer - actual) ** 2
    return weight * miss


def _heldOutCosts(tree: Tree, table: _Table) -> Costs:
    """Return the costs that the validation rows run up."""
    asLeaf, kept = defaultdict[int, float](float), defaultdict[int, float](float)
    labels, about, counted = table.labels, table.about, Counted()
    for row in table.validation or ():
        steps = _within("validation", _walk, tree, labels, row, about, counted)
        for share, _, branches, test, _ in steps:
            below = branches.summaries.get(test, branches.total)
            asLeaf[id(branches)] += share * _loss(branches.total, row[-1])
            kept[id(branches)] += share * _loss(below, row[-1])
    return lambda branches: (asLeaf[id(branches)], kept[id(branches)])


def _pruneReducedError(tree: Tree, table: _Table, listen: Listener) -> Tree:
    """Quinlan 1987: cut a subtree that does no better than a leaf on rows it has not seen."""
    return _cutUp(tree, _heldOutCosts(tree, table), "error on validation rows", listen)[0]


def _pruneEarly(tree: Tree, table: _Table, listen: Listener) -> Tree:
    """Zhou Zhihua's pre-pruning: keep a split only if the validation rows gain by it at once."""
    return _cutDown(tree, _heldOutCosts(tree, table), "error on validation rows", listen)


def _pruneCostComplexity(tree: Tree, table: _Table, listen: Listener) -> Tree:
    """Breiman: keep the smallest subtree with the least error per row + alpha * leaves."""
    alpha, size = table.rules.alpha, len(table.dataSet)
    price = _chooseAlpha(tree, table, listen) if alpha is None else alpha
    costs = _charging(lambda summary: summary.error / size + price)
    return _cutUp(tree, costs, "error per row + alpha * leaves", listen)[0]


def _chooseAlpha(tree: Tree, table: _Table, listen: Listener) -> float:
    """Return the alpha with the least error in 10-fold cross-validation; the larger on a tie."""
    lost = defaultdict[float, int](int, {0.0: 0})  # alpha -> the leaves that go there
    for alpha, branches in _criticalAlphas(tree):
        lost[alpha] += len(branches) - 1
    critical = sorted(lost)
    if len(critical) == 1:
        return 0.0
    # Each tree of the sequence is tried in the middle of its range, and the root alone beyond it.
    alphas = [sqrt(a) * sqrt(b) for a, b in zip(critical, critical[1:])]
    errors = _errorsByAlpha(alphas, table, lambda *_: listen("fold"))
    enough = min(errors) + 1e-9 * (errors[-1] - min(errors))
    best = max(k for k, error in enumerate(errors) if error <= enough)
    leaves = list(accumulate([lost[alpha] for alpha in critical[:0:-1]], initial=1))[::-1]
    chosen = alphas[best] if best < len(alphas) else 2 * critical[-1]
    listen("alphas", list(zip(critical, leaves, errors)), best, chosen)
    return chosen


def _errorsByAlpha(alphas: list[float], table: _Table, listen: Listener) -> list[float]:
    """Return the cross-validated error per row at each alpha, and last that of the root alone."""
    atRoot, savings = 0.0, [0.0] * (len(alphas) + 1)  # [k]: by splits that outlive just k alphas
    table = table._replace(rules=table.rules._replace(prune="none"))
    for numbers in _folds(table, min(10, len(table.dataSet))):
        tree, root = _growFold(fold := _splitOff(table, numbers), listen)
        atRoot += fsum([_loss(root, row[-1]) for row in fold.validation or ()])
        costs = _heldOutCosts(tree, fold)
        for alpha, branches in _criticalAlphas(tree):
            savings[bisect_left(alphas, alpha * (1 - 1e-9))] += sub(*costs(branches))
    errors = accumulate(savings[:0:-1], sub, initial=atRoot)
    return [error / len(table.dataSet) for error in errors][::-1]


def _criticalAlphas(tree: Tree) -> list[tuple[float, Branches]]:
    """Return each split with the alpha at which weakest-link pruning removes it."""
    costs = _charging(lambda summary: summary.error)

    def links(tree: Tree) -> list[tuple[float, int, list[Branches]]]:
        # Each link is (error saved per leaf, leaves added, the splits that go together).
        branches = _top(tree)[1]
        if not branches:
            return []
        below = sorted(chain(*map(links, branches.values())), key=itemgetter(0))
        saved, added, splits = sub(*costs(branches)), len(branches) - 1, [branches]
        while below and below[-1][0] >= saved / added * (1 - 1e-9):  # It lasts as long as we do.
            rate, leaves, more = below.pop()
            saved, added = saved + rate * leaves, added + leaves
            splits += more
        return [
            *below,
            (saved / added if saved > _TIE * branches.total.error else 0, added, splits),
        ]

    size = _top(tree)[1].total.size if isinstance(tree, dict) else 1
    return [(float(f"{rate / size:.10g}"), b) for rate, _, splits in links(tree) for b in splits]


class _Pruner(NamedTuple):
    prune: Callable[[Tree, _Table, Listener], Tree]
    option: str = ""  # the one that steers it
    regresses: bool = False


_PRUNERS = {
    "none": _Pruner(lambda tree, table, listen: tree, regresses=True),
    "error-based": _Pruner(_pruneErrorBased, "confidence"),
    "pessimistic": _Pruner(_prunePessimistic),
    "minimum-error": _Pruner(_pruneMinimumError),
    "reduced-error": _Pruner(_pruneReducedError, "validation", regresses=True),
    "early": _Pruner(_pruneEarly, "validation", regresses=True),
    "cost-complexity": _Pruner(_pruneCostComplexity, "alpha", regresses=True),
    "entropy": _Pruner(_pruneEntropy, "alpha"),
}


# ======================================================================================
# 6. Scoring trees
# ======================================================================================


class Scores(dict[str, Any]):
    """The figures of an evaluation, by name. Printing them gives a report.

    For classes: rows, accuracy, baseline, confusion[actual][predicted], precision[class],
    recall[class] and, for two classes, auc. For regression: rows, rmse, mae, r2 and baseline.
    The baseline is the accuracy, or RMSE, of always giving the training majority, or mean.
    Each row counts once, whatever it weighed in training. 0 / 0 is None.
    """

    def __str__(self) -> str:
        return _formatScores(self)


class _Trial(NamedTuple):
    """What one tree made of some rows."""

    actual: list[Cell]
    ends: list[_Summary]
    guess: Cell


def evaluate(tree: Tree, labels: Labels, dataSet: DataSet) -> Scores:
    """Return the tree's scores on rows whose class is known.

    >>> dataSet, labels = createDataSet()
    >>> scores = evaluate(createTree(dataSet, labels, maxDepth=1), labels, dataSet)
    >>> scores["accuracy"], scores["baseline"]
    (0.8, 0.6)
    """
    about, labels = _about(tree), _checkLabels(labels)
    rows, _ = _Data(dataSet).labelled(labels, about.target, tree)
    return _evaluate(tree, about, labels, _rowsThatCount(rows, {}))


def _evaluate(
    tree: Tree, about: _About, labels: Labels, rows: DataSet, unseen: Unseen | None = None
) -> Scores:
    actual, guess = [row[-1] for row in rows], about.guess
    if about.summary is None:  # A dict made by hand has only its leaves to go by.
        leaves = _leaves(tree)
        if _kindOf([*leaves, *actual]) == "codes" and not _areWhole(actual):
            about = about._replace(regression=True)
        guess = _average(leaves).answer if about.regression else majorityCnt(leaves)
    _checkAnswers(about, actual)
    scores = _score(about, [_Trial(actual, _outcomes(tree, labels, rows, about, unseen), guess)])
    if "auc" in scores and not _isCounted(tree):
        scores["auc"] = None
    return scores


def _isCounted(tree: Tree) -> bool:
    return all(_summaries(branches) for _, branches in _forks(tree))


def _score(about: _About, trials: list[_Trial]) -> Scores:
    actual = [y for trial in trials for y in trial.actual]
    predicted = [end.answer for trial in trials for end in trial.ends]
    guesses = [trial.guess for trial in trials for _ in trial.actual]
    if about.regression:
        return _scoreMeasurements(actual, predicted, guesses)
    classes, n = dict.fromkeys(chain(about.classes, actual, predicted)), len(actual)
    confusion = {label: Counter[Cell]() for label in classes}
    for (label, answer), count in Counter(zip(actual, predicted)).items():
        confusion[label][answer] = count
    right = {label: counts[label] for label, counts in confusion.items()}
    precision, recall = (
        {label: right[label] / totals[label] if totals[label] else None for label in right}
        for totals in (Counter(predicted), Counter(actual))
    )
    baseline = sum(a == b for a, b in zip(actual, guesses)) / n
    figures: Options = {"confusion": confusion, "precision": precision, "recall": recall}
    if len(classes) == 2:
        figures["auc"] = _auc(trials, next(iter(classes)))
    return Scores(rows=n, accuracy=sum(right.values()) / n, baseline=baseline, **figures)


def _scoreMeasurements(actual: list[float], predicted: list[float], guesses: list[float]) -> Scores:
    _checkMeasurements(predicted)
    n = len(actual)
    error, baseline, spread = (
        fsum((a - b) ** 2 for a, b in zip(actual, ys)) / n
        for ys in (predicted, guesses, [_average(actual).answer] * n)
    )
    mae = fsum(map(abs, map(sub, actual, predicted))) / n
    r2 = 1 - error / spread if spread else None
    return Scores(rows=n, rmse=sqrt(error), mae=mae, r2=r2, baseline=sqrt(baseline))


def _auc(trials: list[_Trial], label: Cell) -> float | None:
    """Return how often a row of the class outranks one of the other. A tie counts half.

    Two trees' probabilities are not on one scale, so rows are paired within a fold if possible.
    """
    folds = [
        [(round(end.probability(label), 12), y == label) for y, end in zip(ys, ends)]
        for ys, ends, _ in trials
    ]
    for pools in (folds, [list(chain(*folds))]):
        wins, pairs = 0.0, 0
        for pool in pools:
            others = sorted([p for p, isOfClass in pool if not isOfClass])
            for (p, isOfClass), rows in Counter(pool).items():
                wins += isOfClass * rows * (bisect_left(others, p) + bisect_right(others, p)) / 2
            pairs += len(others) * (len(pool) - len(others))
        if pairs:
            return wins / pairs
    return None


def crossValidate(dataSet: DataSet, labels: Labels, *, folds: int = 10, **options: Any) -> Scores:
    """Return the scores of each row under a tree grown without it, with createTree's options.

    The folds are stratified, and `seed` fixes them. The scores also hold the trees' mean
    `leaves` and `depth`.
    """
    return _crossValidate(_checkTable(dataSet, labels, options), folds)


def _crossValidate(
    table: _Table, folds: int, listen: Listener = _ignore, used: int | None = None
) -> Scores:
    """Cross-validate on all the folds, or on the first few of them."""
    if _checkOption("folds", folds) > len(table.dataSet):
        raise DTreeError(f"folds: expected at most {len(table.dataSet)}, one a row, got {folds}")
    rows, labels, trials, sizes = table.rows, table.labels, [], []
    for numbers, held in islice(_folds(table, folds), used):
        training, tested = [rows[n] for n in numbers], [rows[n] for n in held]
        fold = _checkTable(training, labels, _foldOptions(table, numbers))
        tree, _ = _growFold(_holdOut(fold, listen), listen)
        ends = _outcomes(tree, labels, tested, table.about)
        trials.append(_Trial([row[-1] for row in tested], ends, fold.about.guess))
        sizes.append((getNumLeafs(tree), getTreeDepth(tree)))
    leaves, depth = (sum(each) / len(sizes) for each in zip(*sizes))
    return Scores(_score(table.about, trials), leaves=leaves, depth=depth)


def _foldOptions(table: _Table, numbers: list[int]) -> Options:
    """Return the options for some of the rows, which must not decide each column's kind afresh."""
    rules, options = table.rules, table.options.copy()
    options["regression"] = rules.regression
    options["numeric"] = [n for n, column in zip(table.labels, rules.columns) if column.isMeasured]
    options["categorical"] = [name for name in table.labels if name not in options["numeric"]]
    if "weights" in options:
        options["weights"] = [options["weights"][n] for n in numbers]
    if rules.isBinary:
        options["surrogates"] = rules.surrogates
    factors = options.get("classWeight")
    if isinstance(factors, dict):
        classes = {table.rows[n][-1] for n in numbers}
        options["classWeight"] = {label: factors[label] for label in factors if label in classes}
    return options


def featureImportance(tree: Tree) -> dict[Hashable, float]:
    """Return each feature's share of the tree's total drop in impurity, largest first.

    >>> shares = featureImportance(createTree(*createDataSet()))
    >>> {name: round(share, 3) for name, share in shares.items()}
    {'有工作': 0.567, '有自己的房子': 0.433, '年龄': 0.0, '信贷情况': 0.0}
    """
    about = _about(tree)
    if not _isCounted(tree):
        raise DTreeError("no importance: a dict made or edited by hand has no counts")
    drops = dict.fromkeys(about.columns, 0.0)
    for feature, branches in _forks(tree):
        usual = "gain" if branches.surrogates is None else "gini"  # Format 1 stores no criterion.
        impurity = partial(_totalImpurity, criterion=about.criterion or usual)
        before, after = _charging(impurity)(branches)
        drops[feature] += before - after if after < before * (1 - _TIE) else 0.0
    total = fsum(drops.values()) or 1.0
    return {
        name: drops[name] / total for name in sorted(drops, key=drops.__getitem__, reverse=True)
    }


# ======================================================================================
# 7. Showing and explaining
# ======================================================================================

# Characters that would steer a terminal, reorder a line or make XML invalid.
_UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def _text(value: Cell) -> str:
    """Return a name or value as one harmless line."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], str(value))


def _item(value: Cell) -> str:
    """Return a value for a list, in quotes if it could be taken for more or less than one."""
    text = _text(value)
    isPlain = text and text == text.strip() and not re.search('[,，{}"]', text)
    return text if isPlain else '"' + text.replace('"', '""') + '"'


def _some(items: Sequence[str], most: int = 30) -> str:
    return ", ".join(items[:most]) + (f", and {len(items) - most} more" if items[most:] else "")


def _short(number: float) -> str:
    """Return six significant digits, or two decimals if that is more."""
    return _text(float(f"{number:.2f}" if abs(number) >= 1e4 else f"{number:.6g}"))


def _weight(weight: float) -> str:
    return _text(float(f"{weight:.2f}" if weight >= 0.01 else f"{weight:.1g}"))


def _plural(count: float, noun: str, nouns: str = "") -> str:
    return f"{_weight(count)} {noun if _weight(count) == '1' else nouns or noun + 's'}"


def _width(text: str) -> int:
    """Return the columns that text fills: two for a Chinese character, none for an accent."""
    if text.isascii():
        return len(text)
    visible = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in visible)


def _formatTable(rows: list[list[str]], align: str) -> list[str]:
    """Return the rows as lines, with each column to the left (<) or right (>) as `align` says."""
    widths = [max(map(_width, column)) for column in zip(*rows)]

    def pad(cell: str, width: int, side: str) -> str:
        spaces = " " * (width - _width(cell))
        return cell + spaces if side == "<" else spaces + cell

    return ["  ".join(map(pad, row, widths, align)).rstrip() for row in rows]


def _formatTest(test: Test) -> str:
    members = _members(test)
    if len(members) != 1:
        return f"in {{{', '.join(map(_item, members))}}}"
    return f"{test[0] if type(test) is tuple and test[0] != 'in' else '='} {_text(members[0])}"


def _formatAnswer(summary: _Summary) -> str:
    return _text(summary.answer) if summary.counts else _short(summary.answer)


def _formatLeaf(leaf: Cell, summary: _Summary | None) -> str:
    if summary is None:
        return _text(leaf)
    wrong = f", {_weight(summary.error)} wrong" if summary.counts and summary.error > _CRUMB else ""
    return f"{_formatAnswer(summary._replace(answer=leaf))} ({_weight(summary.size)}{wrong})"


def _byCount(summary: _Summary) -> list[tuple[Cell, float]]:
    """Return the class counts, the answer first and then the largest."""
    return sorted(summary.counts.items(), key=lambda pair: (pair[0] != summary.answer, -pair[1]))


def _formatCounts(summary: _Summary, most: int = 30) -> str:
    counts = [f"{_item(label)} {_weight(count)}" for label, count in _byCount(summary)]
    return _some(counts, most) or f"mean {_formatAnswer(summary)}"


def _formatScores(scores: Scores) -> str:
    if "rmse" in scores:
        return _headline(scores)
    classes = list(scores["confusion"])
    table = [["actual \\ predicted", *map(_text, classes), "precision", "recall"]]
    for label, counts in scores["confusion"].items():
        rates = scores["precision"][label], scores["recall"][label]
        shown = ["-" if rate is None else f"{rate:.1%}" for rate in rates]
        table.append([_text(label), *(str(counts[other]) for other in classes), *shown])
    if len(classes) > 50:  # A wider matrix cannot be read.
        table = [[row[0], *row[-2:]] for row in table]
    return "\n".join([_headline(scores), "", *_formatTable(table, "<" + ">" * len(table[0]))])


def _headline(scores: Scores) -> str:
    if "rmse" in scores:
        r2 = "undefined" if scores["r2"] is None else f"{scores['r2']:.3f}"
        return (
            f"RMSE {_short(scores['rmse'])}, MAE {_short(scores['mae'])}, R² {r2}; "
            f"always guessing the mean gives RMSE {_short(scores['baseline'])}"
        )
    right = round(scores["accuracy"] * scores["rows"])
    auc = "" if scores.get("auc") is None else f"; AUC {scores['auc']:.3f}"
    return (
        f"accuracy {scores['accuracy']:.1%} ({right} of {scores['rows']}); "
        f"always guessing the majority gives {scores['baseline']:.1%}{auc}"
    )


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
    children = [
        _view(subtree, summaries.get(key), _shownTest(branches, key) if summaries else key)
        for key, subtree in branches.items()
    ]
    return _View(test, feature, branches.total if summaries else None, children)


def _shownTest(branches: Branches, test: Test) -> Test:
    return test if branches.shown is None else (test[0], branches.shown)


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


def _treeLines(view: _View, indent: str = "") -> list[str]:
    lines = [] if view.children else [f"-> {_formatLeaf(view.name, view.summary)}"]
    for child in view.children:
        fork, below = ("`-- ", "    ") if child is view.children[-1] else ("|-- ", "|   ")
        line = f"{indent}{fork}{_text(view.name)} {_formatTest(child.test)}"
        rest = _treeLines(child, indent + below)
        lines += [line, *rest] if child.children else [f"{line} {rest[0]}"]
    return lines


Conditions = dict[Hashable, dict[str, Cell]]  # feature -> the sign of a test -> its bound


def formatRules(tree: Tree) -> str:
    """Return one if-then line for each leaf.

    >>> print(formatRules(createTree(*createDataSet())))
    if 有自己的房子 = 0 and 有工作 = 0 then no (6)
    if 有自己的房子 = 0 and 有工作 = 1 then yes (3)
    if 有自己的房子 = 1 then yes (6)
    """
    return "\n".join(_ruleLines(_view(_checkTree(tree))))


def _ruleLines(view: _View, conditions: Conditions | None = None) -> list[str]:
    if not view.children:
        leaf = _formatLeaf(view.name, view.summary)
        return [f"if {_formatRule(conditions)} then {leaf}" if conditions else f"always {leaf}"]
    below = [_ruleLines(c, _narrow(conditions or {}, view.name, c.test)) for c in view.children]
    return list(chain(*below))


def _narrow(conditions: Conditions, feature: Hashable, test: Test) -> Conditions:
    """Return the conditions with one more test, merged with any like it on that feature."""
    sign, bound = test if type(test) is tuple else ("in", (test,))
    bounds = conditions.get(feature, {})
    if sign in bounds and sign == "in":
        bound = tuple(filter(set(bounds[sign]).__contains__, bound))
    elif sign in bounds:
        bound = (min if sign == "<=" else max)(bound, bounds[sign])
    return {**conditions, feature: {**bounds, sign: bound}}


def _formatRule(conditions: Conditions) -> str:
    clauses = []
    for feature, bounds in conditions.items():
        if bounds.keys() == {">", "<="}:
            clauses.append(f"{_text(bounds['>'])} < {_text(feature)} <= {_text(bounds['<='])}")
        else:
            clauses += [f"{_text(feature)} {_formatTest(test)}" for test in bounds.items()]
    return " and ".join(clauses)


# ---- Pictures ----

# The font is monospaced so that a box can fit its text without measuring it. The tree runs
# left to right so that each leaf has a line to itself, and a big tree is long but legible.
_CHAR, _LINE = 8, 16  # pixels: a character's width and a line's height
_SVG_FONT = 'font-family="Menlo, Consolas, DejaVu Sans Mono, monospace"'
_DOT_START = "digraph tree {\n  rankdir=LR; ordering=out; nodesep=0.35;"
Palette = Callable[[_View], str]


class _Picture(str):
    """A picture's source, which a notebook shows and the Python prompt does not spell out."""

    def __repr__(self) -> str:
        return f"<a picture of {len(self):,} characters; print() shows its source>"

    def _repr_svg_(self) -> str | None:
        return str(self) if self.startswith("<svg") else None


def createPlot(tree: Tree, filename: str | os.PathLike[str] | None = "tree.svg") -> str:
    """Draw the tree as SVG, or as Graphviz source if the name ends in .dot, and return that.

    With filename=None nothing is written. A notebook shows the SVG inline.
    """
    return _plot(tree, _about(tree), filename)


def _plot(tree: Tree, about: _About, filename: str | os.PathLike[str] | None) -> str:
    draw = _dot if filename is not None and _plotSuffix(filename) == ".dot" else _svg
    source = draw(_view(tree, about.summary), _palette(_leaves(tree), about))
    if filename is not None:
        _writeFile(filename, source.encode())
    return _Picture(source)


def _plotSuffix(filename: str | os.PathLike[str]) -> str:
    stem, suffix = os.path.splitext(name := _checkFilename(filename))
    if suffix.lower() not in (".svg", ".dot"):
        kind = suffix[1:].lower() or "png"
        raise DTreeError(
            f"{name}: expected a name ending in .svg or .dot; for {kind}, plot to {stem}.dot and "
            f"run Graphviz: dot -T{kind} {stem}.dot -o {stem}.{kind}"
        )
    return suffix.lower()


def _palette(leaves: list[Cell], about: _About) -> Palette:
    """Colour a node by its class, deeper if purer; or in regression, deeper for a higher mean."""
    places = _places(dict.fromkeys([*about.classes, *leaves]))
    low, high = (min(leaves), max(leaves)) if about.regression else (0, 0)

    def colour(view: _View) -> str:
        if view.children and not view.summary:
            return "#f4f6f8"
        answer = view.summary.answer if view.children and view.summary else view.name
        if about.regression:
            hue, depth = 0.58, min(max((answer - low) / (high - low or 1), 0), 1)
        else:  # Turning by the golden ratio keeps any number of hues apart.
            hue, depth = 0.58 + 0.382 * places.get(answer, 0), _purity(view.summary, len(places))
        rgb = colorsys.hls_to_rgb(hue % 1, 0.97 - 0.22 * depth, 0.7)
        return "#" + bytes(int(255 * x) for x in rgb).hex()

    return colour


def _purity(summary: _Summary | None, classes: int) -> float:
    """Return 0 for an even mix of the classes, and 1 for one class alone."""
    if summary is None or classes < 2:
        return 1.0
    return max(1 - summary.error / summary.size * classes / (classes - 1), 0.0)


def _boxLines(view: _View) -> list[str]:
    if not view.children:
        return [_formatLeaf(view.name, view.summary)]
    if not view.summary:
        return [_text(view.name)]
    counts = _wrap(_formatCounts(view.summary, 4), 24)
    return [_text(view.name), _plural(view.summary.size, "row"), *counts]


def _edgeLines(test: Test) -> list[str]:
    return _wrap(_formatTest(test).removeprefix("= "), 36)


def _wrap(text: str, width: int) -> list[str]:
    """Break a list into lines between its items."""
    lines = [""]
    for piece in re.findall('(?:"[^"]*"|[^,]|,(?! ))+(?:, )?|, ', text):
        if lines[-1] and _width(lines[-1] + piece) > width:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]


def _svg(root: _View, colour: Palette) -> str:
    shapes: list[str] = []
    _, right, bottom = _draw(root, 12, 8, colour, shapes)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{right + 12}" height="{bottom + 10}" '
        f'viewBox="0 0 {right + 12} {bottom + 10}" font-size="13" fill="#222a33" {_SVG_FONT}>\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(shapes) + "\n</svg>\n"
    )


def _draw(
    view: _View, x: int, top: int, colour: Palette, shapes: list[str]
) -> tuple[int, int, int]:
    """Draw a subtree in a band of its own. Return the y of its box, and its right and bottom."""
    box, labels = _boxLines(view), [_edgeLines(child.test) for child in view.children]
    right = edge = x + _CHAR * max(map(_width, box)) + 20
    fork, ys, height = edge + 12, [], _LINE * len(box) + 10
    end = fork + _CHAR * max(map(_width, chain([""], *labels))) + 20
    top += max(height // 2 - 34, 0)  # Two leaves are band enough for three lines, but not more.
    for child, lines in zip(view.children, labels):
        y, reach, top = _draw(child, end, top + _LINE * (len(lines) - 1), colour, shapes)
        shapes += _svgLines(lines, fork + 8, y - 6, "start")
        ys.append(y)
        right = max(right, reach)
    y, top = ((ys[0] + ys[-1]) // 2, top) if ys else (top + height - 6, top + height + 10)
    if ys:
        path = f"M{edge} {y}H{fork}V{ys[0]}V{ys[-1]}" + "".join(f"M{fork} {v}H{end}" for v in ys)
        shapes.append(f'<path d="{path}" fill="none" stroke="#8793a1"/>')
    shapes.append(
        f'<rect x="{x}" y="{y - height // 2}" width="{edge - x}" height="{height}" '
        f'rx="{3 if ys else 12}" fill="{colour(view)}" stroke="#66717e"/>'
    )
    shapes += _svgLines(box, (x + edge) // 2, y + height // 2 - 9, "middle")
    return y, right, max(top, y + height // 2 + 4)


def _svgLines(lines: list[str], x: int, bottom: int, anchor: str) -> list[str]:
    return [
        f'<text x="{x}" y="{bottom - _LINE * (len(lines) - n)}" text-anchor="{anchor}" '
        f'xml:space="preserve">{escape(line)}</text>'
        for n, line in enumerate(lines, 1)
    ]


def _dot(root: _View, colour: Palette) -> str:
    def quote(lines: list[str]) -> str:
        escaped = (re.sub(r'[\\"]', r"\\\g<0>", line).replace("&", "&amp;") for line in lines)
        return '"' + '\\n" + "'.join(escaped) + '"'

    lines = [_DOT_START, "  node [shape=box, fontname=sans, height=0.35];"]
    lines += ['  edge [color="#8793a1", fontname=sans, fontsize=12];']
    views = [root]
    for number, view in enumerate(views):
        look = f'style="filled{"" if view.children else ",rounded"}", fillcolor="{colour(view)}"'
        lines.append(f"  {number} [label={quote(_boxLines(view))}, {look}];")
        for child in view.children:
            lines.append(f"  {number} -> {len(views)} [label={quote(_edgeLines(child.test))}];")
            views.append(child)
    return "\n".join([*lines, "}", ""])


# ---- Explaining a tree ----


def explainTree(dataSet: DataSet, labels: Labels, **options: Any) -> str:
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
    explainer = _Explainer()
    createTree(dataSet, labels, listen=explainer, **options)
    return str(explainer)


class _Explainer:
    """A listener that puts each step of growing and pruning into words."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.columns: dict[Hashable, _Column] = {}

    def __call__(self, event: str, *facts: object) -> None:
        if event != "fold":  # Those trees are not the one being explained.
            self.lines += getattr(self, event)(*facts)

    def __str__(self) -> str:
        return "\n".join(self.lines).strip()

    def place(self, path: Path) -> str:
        conditions: Conditions = {}
        for feature, test in path:
            conditions = _narrow(conditions, feature, _shortTest(self.columns[feature], test))
        return _formatRule(conditions) or "Root"

    def held(self, held: int, rows: int) -> list[str]:
        return [f"{held} of the {rows} rows are held out for pruning.", ""]

    def node(
        self, dataSet: DataSet, labels: Labels, rules: _Rules, path: Path, summary: _Summary,
        best: int | None, reason: str,
    ) -> list[str]:  # fmt: skip
        self.columns = self.columns or dict(zip(labels, rules.columns))
        measure = _CRITERIA[rules.criterion][0]
        impurity = _formatFigure(_totalImpurity(summary, rules.criterion) / summary.size, rules)
        rows = f"{_plural(summary.size, 'row')} ({_formatCounts(summary)})"
        lines = [f"{self.place(path)}: {rows}; {measure} {impurity}"]
        if not reason:
            lines += ["  " + line for line in _explainChoice(dataSet, labels, rules, best)]
            reason = "no split reaches minGain" if rules.minGain else "no feature offers a split"
        if best is None:
            lines.append(f"  leaf {_formatAnswer(summary)}: {reason}")
        return [*lines, ""]

    def cut(self, path: Path, unit: str, new: float, old: float, to: str = "a leaf") -> list[str]:
        figures = f"{_short(new)} against the subtree's {_short(max(old, 0.0))}"
        return [f"Pruned to {to}: {self.place(path)}; {unit}: {figures}"]

    def alphas(self, trees: list[tuple[float, int, float]], best: int, chosen: float) -> list[str]:
        table = [["from alpha", "leaves", "cross-validated error", ""]]
        for k, (alpha, leaves, error) in enumerate(trees):
            table.append([_short(alpha), str(leaves), _short(error), "<- best" * (k == best)])
        return [
            "alpha is the price of a leaf in error per row: the share of rows wrong, or the mean",
            "squared error. rpart's cp is alpha divided by the root's error per row.",
            *["  " + line for line in _formatTable(table, ">>><")],
            f"Cross-validation chose alpha = {_short(chosen)}.",
        ]


def _formatFigure(figure: float, rules: _Rules) -> str:
    return _short(figure) if rules.regression else f"{figure if figure > 0 else 0:.3f}"


def _explainChoice(dataSet: DataSet, labels: Labels, rules: _Rules, best: int | None) -> list[str]:
    """Return a table of every feature's splits, with the chooser's verdict on them."""
    groups, rows = _Groups(dataSet, rules), list[tuple[str, str, dict[str, str], str]]()
    offers = {axis: _bestSplit(groups, axis, rules) for axis in range(len(labels))}
    splits = {axis: split for axis, split in offers.items() if split}
    verdicts = dict(_verdicts(splits, best, rules))
    for axis, label in enumerate(labels):
        values, name = set(groups.cells(axis)) - {None}, _text(label)
        if axis not in splits:
            rows.append((name, "none", {}, _whyNoSplit(groups, axis, values)))
            continue
        for cut, split in _divisions(groups, axis, values, splits[axis], rules):
            verdict = verdicts.get(axis, "") if split is splits[axis] else ""
            rows.append((name, cut, _figures(groups, split, rules), verdict))
    headings = list(dict.fromkeys(chain(*sorted([row[2] for row in rows], key=len, reverse=True))))
    table = [
        [name, cut, *[shown.get(h, "") for h in headings], end] for name, cut, shown, end in rows
    ]
    return _formatTable([["feature", "split", *headings, ""], *table], f"<<{'>' * len(headings)}<")


def _whyNoSplit(groups: _Groups, axis: int, values: set[Cell]) -> str:
    if len(values) < 2:
        return "one value here"
    return "the rows that have it agree" if _knownRowsAgree(groups, axis) else "branches too small"


def _divisions(
    groups: _Groups, axis: int, values: set[Cell], best: _Split, rules: _Rules
) -> Iterator[tuple[str, _Split]]:
    """Yield a feature's best split in words or, for up to four of CART's categories, every one."""
    column = rules.columns[axis]
    if not (column.isMeasured or rules.isBinary):
        yield f"{len(values)} branches", best
    elif column.isMeasured or len(values) > 4:
        yield _formatTest(_shortTest(column, _twoTests(values, best.cut, column, rules)[0])), best
    else:
        parts, known = _countParts(groups, axis, rules), _addUp(best.parts)
        ordered = column.inOrder(values)
        for side in chain(combinations(ordered, 1), combinations(ordered, 2)):
            rest = values.difference(side)
            if len(side) < len(rest) or (len(side) == len(rest) and ordered[0] in side):
                sides = [_addUp([parts[value] for value in each]) for each in (side, rest)]
                split = _scoreSplit(groups, known, sides, rules, side)
                yield (
                    _formatTest(("in", side)),
                    best if best.cut in (None, set(side), rest) else split,
                )


def _verdicts(
    splits: dict[int, _Split], best: int | None, rules: _Rules
) -> Iterator[tuple[int, str]]:
    """Yield (column, why it won or lost), where its score alone does not tell."""
    shortlist = _quinlansShortlist(splits, rules) if rules.isQuinlan else splits
    average = _averageGain(splits, rules)
    for axis, split in splits.items():
        if axis == best:
            yield axis, "<- best"
        elif axis in shortlist:
            if best is not None and axis > best and abs(split.score - splits[best].score) <= _TIE:
                yield axis, "tie: the earlier column wins"
        elif split.score <= _CRUMB:
            yield axis, "passed over: no gain"
        elif average == inf:
            yield axis, "passed over: too many values for so few rows"
        else:
            yield axis, f"passed over: gain below the average, {average:.3f}"


def _figures(groups: _Groups, split: _Split, rules: _Rules) -> dict[str, str]:
    """Return the figures that a textbook would list for a split, by heading."""
    known, figures = _addUp(split.parts), {}
    after = _conditionalEnt(split.parts, groups.classes, groups.impurity)
    share = sum(known) / sum(groups.whole)
    gain = (groups.impurity(_Tally(groups.classes, known)) - after) * share
    if share < 1 - _CRUMB:
        figures["known"] = share
    elif rules.regression:  # Scaled as they are, the targets' variance is half a Gini.
        mean = known[1] / sum(known)
        error = fsum([w * (y - mean) ** 2 for y, w in zip(groups.ks, groups.weights)])
        figures["squared error after"] = abs(round(2 * error - gain * sum(known), 9)) * groups.unit
    if not rules.regression:
        figures["H(D|A)" if _CRITERIA[rules.criterion][0] == "entropy" else "Gini after"] = after
    if rules.isQuinlan and gain - split.gain > _TIE:
        figures.update({"raw gain": gain, "threshold cost": gain - split.gain})
    figures["gain"] = max(split.gain if rules.isQuinlan else gain, 0.0) * groups.unit
    if rules.criterion == "ratio":
        figures["split info"] = _splitInfo(groups, split.parts)
    if rules.criterion in ("ratio", "twoing"):
        figures[rules.criterion] = split.score
    return {heading: _formatFigure(figure, rules) for heading, figure in figures.items()}


# ---- Explaining a row ----


def explainRow(tree: Tree, labels: Labels, testVec: Row) -> str:
    """Return classify's answer with its probabilities, and the path that led to it.

    >>> dataSet, labels = createDataSet()
    >>> print(explainRow(createTree(dataSet, labels), labels, [0, 0, 7, 0]))
    yes (yes 60.0%, no 40.0%)
      有自己的房子: no training row had 7 here; used the majority, 9 of 15
    """
    labels, row = _checkQuery(tree, labels, testVec)
    counted: Counted = {}
    steps = _walk(tree, labels, row, _remembered(tree), counted)
    end, depths = _outcome(tree, steps), {id(_top(tree)[1]): 1}
    lines = [_formatAnswer(end)]
    if end.counts and _hasCounts(counted):
        shares = [f"{_item(label)} {n / end.size:.1%}" for label, n in _byCount(end) if n]
        lines[0] += f" ({', '.join(shares)})"
    for step in steps:
        _, _, branches, test, _ = step
        lines.append("  " * depths[id(branches)] + _explainStep(step, labels, row))
        depths[id(_top(branches.get(test, ""))[1])] = depths[id(branches)] + 1
    return "\n".join(lines if lines[1:] else [*lines, "  the tree is a single leaf"])


def _explainStep(step: _Step, labels: Labels, row: Row) -> str:
    share, feature, branches, test, end = step
    name, summaries = _text(feature), _summaries(branches)
    value = _plain(row[labels.index(feature)])
    if test is None and end:
        return f"{name}: {_explainUnseen(_text(value), end, bool(summaries))}"
    shown = _shownTest(branches, test) if summaries else test
    if value is not None and _findBranch([shown], value) is None:
        shown = test  # This value falls between the short threshold and the real one.
    line = f"{name} {_formatTest(shown)}"
    if value is not None:
        if _members(shown) != (value,) or _kindOfTests([shown]) == "numeric":
            line += f" (it is {_text(value).removesuffix(' 00:00:00')})"
    elif not summaries or branches.surrogates is None:
        line = f"{name} is missing; {share:.1%} of the row went to {line}"
    elif standIn := _findStandIn(branches, labels, row):
        surrogate = f"{_text(standIn[1])} = {_text(standIn[2])}"
        line = f"{name} is missing; the surrogate {surrogate} sent it to {line}"
    else:
        line = f"{name} is missing; followed the larger branch, {line}"
    if isinstance(leaf := branches[test], dict):
        return line
    return f"{line} -> {_formatLeaf(leaf, summaries.get(test))}"


def _explainUnseen(value: str, end: _Summary, hasCounts: bool) -> str:
    if not end.counts:
        return f"no training row had {value} here; used the mean of {_weight(end.size)} rows"
    share = f"{_weight(max(end.counts.values()))} of {_weight(end.size)}"
    if hasCounts:
        return f"no training row had {value} here; used the majority, {share}"
    return f"no branch for {value}; used the majority of the leaves, {share}"


# ======================================================================================
# 8. Storing
# ======================================================================================

_FORMAT = 2  # Format 1 lacks the checksum, and the fields of _About that have defaults.
_MAX_BYTES = 256 * 2**20
# Pickle's opcodes to push "dtree" and pop it again. Other readers see nothing; we learn that
# a second pickle must follow, and so notice a file that was cut off just after the first.
_MARK = b"\x80\x02U\x05dtree0"
Stored = Optional[dict[str, Any]]  # a record as built-in values


def storeTree(tree: Tree, filename: str | os.PathLike[str]) -> None:
    """Save the tree as two pickles: the book's plain dict, then the counts and columns."""
    _store(tree, _remembered(tree), filename)


def grabTree(filename: str | os.PathLike[str]) -> Tree:
    """Load a tree that storeTree, the book or a bare pickle.dump saved. No code is run."""
    return _load(_readFile(filename), _checkFilename(filename))[0]


def _store(tree: Tree, about: _About | None, filename: str | os.PathLike[str]) -> None:
    def strip(tree: Tree) -> Tree:
        feature, branches = _top(tree)
        return {feature: {k: strip(child) for k, child in branches.items()}} if branches else tree

    splits = [_dumpSplit(branches) for _, branches in _forks(_checkTree(tree))]
    notes = {"format": _FORMAT, "about": _dumpAbout(about), "splits": splits}
    try:
        data = _MARK + pickle.dumps(strip(tree), 2) + pickle.dumps(notes, 2)
        data += _checksum(data)
        _load(data, "it")
    except (pickle.PicklingError, AttributeError, TypeError, DTreeError) as error:
        raise DTreeError(
            f"the tree was not stored, as it could not be read back: {error}"
        ) from None
    _writeFile(filename, data)


def _checksum(data: bytes) -> bytes:
    return crc32(data).to_bytes(4, "little")


def _dumpSplit(branches: Branches) -> Stored:
    if not _summaries(branches):
        return None
    return {
        "total": tuple(branches.total),
        "branches": {test: tuple(summary) for test, summary in branches.summaries.items()},
        "surrogates": branches.surrogates,
        "shown": branches.shown,
    }


def _loadSplit(branches: Branches, stored: Stored) -> None:
    if stored:
        branches.total = _Summary(*stored["total"])
        branches.summaries = {test: _Summary(*each) for test, each in stored["branches"].items()}
        branches.surrogates, branches.shown = stored["surrogates"], stored["shown"]


def _dumpAbout(about: _About | None) -> Stored:
    if about is None:
        return None
    summary = about.summary and tuple(about.summary)
    return {**about._asdict(), "summary": summary, "reading": about.reading._asdict()}


def _loadAbout(stored: Stored) -> _About | None:
    if stored is None:
        return None
    summary = stored["summary"] and _Summary(*stored["summary"])
    about = _About(**{"guess": summary and summary.answer, **stored})
    return about._replace(summary=summary, reading=_Reading(**stored["reading"]))


class _Unpickler(pickle._Unpickler):
    # One damaged byte makes the C unpickler, or this opcode, ask for gigabytes.
    dispatch = {
        k: load for k, load in pickle._Unpickler.dispatch.items() if k != ord(pickle.BYTEARRAY8)
    }

    def find_class(self, module: str, name: str) -> type[Branches]:
        if name != "Branches":  # from any module, since this file may have been renamed
            raise DTreeError(f"it names {_brief(f'{module}.{name}')}, which is not plain data")
        return Branches


def _load(data: bytes, name: str) -> tuple[Tree, _About | None]:
    """Return the tree in a file's bytes, and what was stored about its table."""
    # The book's Python 2 wrote strings as bytes, and in text mode: with CRLF on Windows.
    isPython2 = data.startswith(b"(dp")
    stream = io.BytesIO(data.replace(b"\r\n", b"\n") if isPython2 else data)
    try:
        tree = _checkTree(_Unpickler(stream, encoding="utf-8").load())
        if not (rest := stream.read()).strip() and not data.startswith(_MARK):
            return tree, None
        notes = _Unpickler(io.BytesIO(rest)).load()
        if notes["format"] > _FORMAT:
            raise DTreeError(f"its format is {notes['format']}, which needs a newer dtree.py")
        if notes["format"] > 1 and data[-4:] != _checksum(data[:-4]):
            raise DTreeError("it is damaged or cut off")
        about = _loadAbout(notes["about"])
        return _restore(tree, iter(notes["splits"]), about), about
    except DTreeError as error:
        raise DTreeError(f"{name} is not a tree that can be loaded: {error}") from None
    except Exception as error:  # pickle promises no particular errors on bad bytes
        if isinstance(error, UnicodeError) and data[:3] in (b"(dp", b"\x80\x02}", b"}q\x00"):
            raise DTreeError(
                f"{name} is a Python 2 pickle whose text is not UTF-8, perhaps GBK; if you trust "
                "it, open it with pickle.load(file, encoding='gbk') and store it again"
            ) from None
        raise DTreeError(f"{name} is not a stored tree, or is damaged or cut off") from None


def _restore(plain: Tree, splits: Iterator[Stored], about: _About | None = None) -> Tree:
    feature, old = _top(plain)
    if not old:
        return plain
    branches = Branches()
    _loadSplit(branches, stored := next(splits))
    branches.update({test: _restore(subtree, splits) for test, subtree in old.items()})
    if stored and not _summaries(branches):
        raise DTreeError("its counts do not fit its leaves")
    branches.about = about
    return {feature: branches}


# ---- Files ----


def _checkFilename(filename: str | os.PathLike[str]) -> str:
    if not isinstance(filename, (str, os.PathLike)):
        raise DTreeError(f"filename: expected a path, got {_brief(filename)}")
    return os.fsdecode(filename)


def _readFile(filename: str | os.PathLike[str]) -> bytes:
    """Return a file's bytes, or those of standard input for '-'."""
    name, piece = _checkFilename(filename), 2**16  # read(n) sets n bytes aside before it reads.
    if name == "-" and (sys.stdin is None or sys.stdin.closed):
        raise DTreeError("cannot read standard input: it is closed")
    try:
        with sys.stdin.buffer if name == "-" else open(name, "rb") as file:
            data = b"".join(islice(iter(partial(file.read, piece), b""), _MAX_BYTES // piece + 1))
    except OSError as error:
        raise DTreeError(f"cannot read {name}: {error.strerror}") from error
    if len(data) > _MAX_BYTES:
        raise DTreeError(f"{name} is over the limit of {_MAX_BYTES >> 20} MB")
    return data


def _writeFile(filename: str | os.PathLike[str], data: bytes) -> None:
    """Replace a file all at once, so that a failure leaves the old one whole."""
    path = os.path.realpath(name := _checkFilename(filename))
    if os.path.exists(path) and not (os.path.isfile(path) and os.access(path, os.W_OK)):
        raise DTreeError(f"cannot write {name}: it is read-only, a folder or a device")
    draft = os.path.join(os.path.dirname(path), f".dtree-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if os.path.exists(path):
                os.chmod(draft, os.stat(path).st_mode)  # A private file stays private.
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    except OSError as error:
        raise DTreeError(f"cannot write {name}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            os.remove(draft)


# ======================================================================================
# 9. Reading tables
# ======================================================================================
#
# What the reader decides it also says, in the notes. Where two readings fit and give different
# results, it refuses and names the option that settles it.

_MAX_LINES, _MAX_LINE = 5_000_000, 1_000_000
Columns = Union[str, int, Iterable[Union[str, int]]]  # each a name, or a number from 1


@_collectorPaused()
def loadDataSet(
    filename: str | os.PathLike[str],
    *,
    target: str | int | None = None,
    ignore: Columns = (),
    categorical: Columns = (),
    numeric: Columns = (),
    regression: bool | None = None,
    header: bool | None = None,
    names: Iterable[str] | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    missing: str | Iterable[str] | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    keepCase: bool = False,
) -> tuple[Rows, list[str]]:
    """Read a table of text, and return (dataSet, labels). Give columns by name or from 1.

    target       the class column; by default the last
    ignore       columns to leave out, besides row numbers and other identifiers
    categorical  columns to keep, as text
    numeric      columns to keep, as numbers
    regression   whether a class like '$12' is a measurement, and so loses its unit
    header       whether the first row holds names; by default its cells decide
    names        a name for each column, in place of any header
    separator    the character between cells; by default the one that gives even rows
    encoding     such as 'gbk'; by default UTF-8
    missing      what marks a missing cell, in place of ?, NA, N/A, n/a and NaN
    decimal      '.' or ','; the other may then group thousands
    dates        'dmy', 'mdy' or 'ymd', for dates like 01/02/03
    keepCase     keep values like 'Yes' and 'yes' apart
    """
    file, lines = _readLines(filename, encoding)
    sheet = _Sheet(file, _Reading(), missing, decimal, dates, keepCase)
    sheet.cut(lines, separator or _findSeparator(lines), header, names, _looksLikeHeader)
    if not sheet.hasNames:
        sheet.notes.append(f"no header found; the columns are col1 to col{sheet.width} (--header)")
    last = _assignRoles(sheet, target, ignore=ignore, categorical=categorical, numeric=numeric)
    sheet.findDecimal([field for field in sheet.fields if field.role in ("", "numeric")])
    isNumbered = _isRowNumber(sheet)  # Leaving rows out would break the count.
    _dropUnlabelled(sheet, last)
    _refuseOddRows(sheet, isHeaderGuessed=header is None)
    features = _chooseFeatures(sheet, last, isNumbered)
    columns = list(map(_readField, features))
    _noteMissing(sheet, features, columns)
    columns.append(_readClasses(last, regression))
    labels = _Labels(field.name for field in features)
    reading = _Reading(sheet.marks, sheet.decimal or sheet.assumed, sheet.keepCase, sheet.forms)
    labels.source = _Source(last.name, [field.name for field in sheet.fields], reading, sheet.notes)
    sheet.fields.clear()  # They point back at the sheet, which would keep all the text alive.
    return list(map(list, zip(*columns))), labels


def _assignRoles(sheet: _Sheet, target: str | int | None, **roles: Columns) -> _Field:
    """Mark the columns that the options name, and return the class's."""
    if len(sheet.fields) < 2:
        raise DTreeError(f"{sheet.file}: found one column, so no features; see --separator")
    for role, columns in roles.items():
        for field in map(sheet.find, _asList(columns)):
            if {field.role, role} == {"categorical", "numeric"}:
                raise DTreeError(f"{field.name} cannot be both categorical and numeric")
            field.role = field.role or role
    last = sheet.fields[-1] if target is None else sheet.find(target)
    if last.role == "ignore":
        raise DTreeError(f"{last.name} is the class, so it cannot be ignored; see --target")
    return last


# ---- From bytes to rows of cells ----

_MARKDOWN = re.compile(r"```\w*|(?=[-:| \t]+$).*(---|:-|-:).*")  # a code fence, or a rule
_NOT_TABLES = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "a workbook or an archive, not text; save it as CSV",
    rb"\x80[\x02-\x05]|\(dp\d": "a stored tree, not a table; open it with --load or grabTree",
    rb"(?i)(\xef\xbb\xbf)?(\s|%.*\n)*@relation\s": "in Weka's ARFF format; save it as CSV",
}


def _readLines(filename: str | os.PathLike[str], encoding: str | None) -> tuple[str, list[str]]:
    """Return the file's name for messages, and its lines."""
    data, file = _readFile(filename), "standard input" if filename == "-" else os.fspath(filename)
    for start, what in _NOT_TABLES.items():
        if re.match(start, data[:100_000]):
            raise DTreeError(f"{file} is {what}")
    text = _decode(data, file, encoding).replace("\r\r\n", "\n").replace("\r\n", "\n")
    if "\0" in (text := text.replace("\r", "\n")):
        line = text.count("\n", 0, text.index("\0")) + 1
        raise DTreeError(f"{file}, line {line}: a NUL byte; it is binary, or --encoding utf-16")
    if text.count("\n") > _MAX_LINES:
        raise DTreeError(f"{file} is over the limit of {_MAX_LINES:,} lines")
    lines = text.replace("\n\ufeff", "\n").split("\n")  # Joined files keep their BOMs.
    if len(longest := max(lines, key=len)) > _MAX_LINE:
        line = lines.index(longest) + 1
        raise DTreeError(f"{file}, line {line}: over the limit of {_MAX_LINE:,} characters")
    return file, lines


def _decode(data: bytes, file: str, encoding: str | None) -> str:
    try:
        return data.decode(encoding or "utf-8").removeprefix("\ufeff")
    except LookupError:
        raise DTreeError(f"--encoding: expected a name such as gbk, got {encoding!r}") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        likely = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "gbk (or big5, cp1252)"
        hint = "--encoding applies to every file" if encoding else f"try --encoding {likely}"
        raise DTreeError(f"{file}, line {line}: not {encoding or 'UTF-8'} text; {hint}") from None


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip()


def _parse(lines: list[str], separator: str, file: str = "") -> Iterator[tuple[int, list[str]]]:
    """Yield each row with its line number. With no file to name, a fault just ends the trial."""
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    elif separator == "|":  # as in Markdown, with its outer bars
        lines = [re.sub(r"^\s*\|(.*)\|\s*$", r"\1", line) for line in lines]
    edge = re.escape(separator)
    quoted = re.compile(f'(^|{edge}) *("(?:[^"]|"")*") *(?={edge}|$)')  # csv allows no spaces here
    tight = (quoted.sub(r"\1\2", line) if '" ' in line or ' "' in line else line for line in lines)
    reader = csv.reader((line + "\n" for line in tight), delimiter=separator, strict=bool(file))
    share, line = lru_cache(maxsize=4096)(str), 1  # so that equal cells share their memory
    try:
        for row in reader:
            if not _MARKDOWN.fullmatch(lines[line - 1]):
                yield line, list(map(share, row))
            line = reader.line_num + 1
    except csv.Error as error:
        cause = "a cell is too long" if "limit" in str(error) else "the quotes do not pair up"
        if file:
            raise DTreeError(f"{file}, line {line}: {cause} ({error})") from None


def _hasText(cells: Iterable[str]) -> bool:
    return bool("".join(cells).strip())


def _usualWidth(rows: Iterable[list[str]]) -> tuple[int, int]:
    """Return how many rows have the commonest number of cells, and that number."""
    widths = Counter(map(len, rows))
    return max(zip(widths.values(), widths), default=(0, 0))


def _findSeparator(lines: list[str]) -> str:
    """Return the separator that gives most of the first rows the same number of cells."""
    sample = list(islice(filter(str.strip, lines), 100))
    sample, even = [line for line in sample if not line.startswith("# ")] or sample, {"\t": 0}
    for mark in filter("".join(sample).__contains__, "\t;,，| "):
        even[mark], _ = _usualWidth(row for _, row in _parse(sample, mark) if row[1:])
    if " " in even:  # Cells and titles hold spaces too, so any other mark at work beats them.
        texts = ["".join(w for w in row if not _isNumeral(w)) for _, row in _parse(sample, " ")]
        if 2 * sum(bool(re.search("[;,，|]", text)) for text in texts) > len(texts):
            even[" "] = 0
        even[" "] -= even["\t"] > 1 and "\t" not in sample[0]
    return max(even, key=even.__getitem__)


# ---- From rows to named columns ----

HeaderTest = Callable[[list[list[str]], set[str]], Optional[bool]]  # None if it cannot be told


class _Sheet:
    """A file cut into columns of text, and what has been settled about reading them."""

    def __init__(
        self, file: str, before: _Reading, missing: str | Iterable[str] | None = None,
        decimal: str | None = None, dates: str | None = None, keepCase: bool | None = None,
    ) -> None:  # fmt: skip
        if decimal not in (None, ".", ","):
            raise DTreeError(f"--decimal: expected '.' or ',', got {_brief(decimal)}")
        if dates not in (None, *_DATE_ORDERS):
            raise DTreeError(f"--dates: expected dmy, mdy or ymd, got {_brief(dates)}")
        self.file, self.before, self.givenDecimal, self.dates = file, before, decimal, dates
        self.marks = list(before.missing if missing is None else map(str, _asList(missing)))
        self.missing, self.keepCase = {"", *self.marks}, bool(keepCase or before.keepCase)
        self.decimal, self.forms = decimal or before.decimal, dict(before.forms)
        self.assumed: str | None = None  # the decimal mark, where no cell proves it
        self.notes: list[str] = []

    def cut(
        self, lines: list[str], separator: str, header: bool | None, names: Iterable[str] | None,
        isHeader: HeaderTest, keepsEmpty: bool = False,
    ) -> None:  # fmt: skip
        self.separator = "\t" if separator in ("tab", "\\t") else separator
        if not isinstance(separator, str) or len(self.separator) != 1 or self.separator in '"\r\n':
            raise DTreeError(f"--separator: expected one character, got {_brief(separator)}")
        every = dict(_parse(lines, self.separator, self.file))
        numbers = [line for line, row in every.items() if _hasText(row)]
        self.measure(rows := [every[line] for line in numbers])
        self.isQuoted = lines[numbers[-1] - 1].startswith('"')
        start, header = _findStart(self, rows[:1000], header, isHeader)
        if start:
            self.notes.append(f"skipped the title or comments above line {numbers[start]}")
        for line, row in zip(numbers[start:], rows[start:]):
            if len(row) != self.width and not self.fits(row):
                expected = f"{self.width} cells separated by {self.separator!r}"
                raise DTreeError(f"{self.file}, line {line}: expected {expected}, found {len(row)}")
        self.top, self.lines = rows[start][: self.width] * header, numbers[start + header :]
        if not self.lines:
            raise DTreeError(f"{self.file} has a header but no rows (if it is a row: --no-header)")
        if keepsEmpty:
            above = numbers[start + header - 1] if start + header else 0
            self.lines = [line for line in every if above < line <= numbers[-1]]
        if "word" in map(_shape, filter(None, self.top)):  # Joined files repeat their header.
            self.skip({n for n in self.lines if lines[n - 1] == lines[numbers[start] - 1]})
        blank = [""] * self.width
        body = [row if len(row := every[line]) >= self.width else blank for line in self.lines]
        self.fields = [_Field(self, cells) for cells in islice(zip(*body), self.width)]
        self.name(self.top or [""] * self.width if names is None else _asList(names))

    def skip(self, copies: set[int]) -> None:
        if 0 < len(copies) < len(self.lines):
            self.lines = [line for line in self.lines if line not in copies]
            self.notes.append(f"skipped the header where it recurs, first on line {min(copies)}")

    def measure(self, rows: list[list[str]]) -> None:
        """Find how many columns there are, with and without empty ones at the end."""
        if not (rows := [row for row in rows if not row[0].startswith("#")] or rows):
            raise DTreeError(f"{self.file} is empty")
        self.width = self.fullWidth = _usualWidth(rows)[1]
        while not any(row[self.width - 1].strip() for row in rows if len(row) == self.fullWidth):
            self.width -= 1

    def fits(self, row: list[str]) -> bool:
        return len(row) >= self.width and not _hasText(row[self.width :])

    def name(self, given: list[str]) -> None:
        if len(given) != self.width:
            raise DTreeError(f"--names: expected {self.width} names, got {len(given)}")
        self.hasNames = _hasText(map(str, given))
        names = [_tidy(str(name)) or f"col{number}" for number, name in enumerate(given, 1)]
        if len(set(names)) < len(names):
            repeated = _brief(majorityCnt(names))
            raise DTreeError(f"{self.file}: two columns are named {repeated}; see --names")
        for field, name in zip(self.fields, names):
            field.name = name

    def find(self, column: str | int) -> _Field:
        names = [field.name for field in self.fields]
        if isinstance(column, str) and column in names:
            return self.fields[names.index(column)]
        if str(column) in map(str, range(1, self.width + 1)):
            return self.fields[int(column) - 1]
        expected = f"a number from 1 to {self.width} or one of {_brief(names)}"
        raise DTreeError(f"{self.file} has no column {_brief(column)}; expected {expected}")

    def findDecimal(self, fields: list[_Field]) -> None:
        """Settle the decimal mark: as given, or else as a cell shows, or else as in training."""
        self.isShown, isList = False, self.separator == "," != self.decimal  # such as "1,5"
        for mark in "" if self.givenDecimal else "." if isList else ",.":
            cells = (cell for field in fields for cell in field.known.values() if mark in cell)
            for numeral, _ in map(_splitUnit, cells):
                if _number(numeral, mark) is not None and _number(numeral, _OTHER[mark]) is None:
                    self.decimal, self.isShown = mark, True
                    return


class _Field:
    """One column of a sheet."""

    def __init__(self, sheet: _Sheet, cells: Sequence[str]) -> None:
        self.sheet, self.name, self.role = sheet, "", ""  # 'ignore', 'categorical' or 'numeric'
        self.fill(cells)

    def fill(self, cells: Sequence[str]) -> None:
        """Keep the cells as written, and the tidy text of each distinct one that is not missing."""
        distinct, missing = dict.fromkeys(cells), self.sheet.missing
        self.cells, pairs = cells, zip(distinct, map(_tidy, distinct))
        self.known = {cell: text for cell, text in pairs if text not in missing}
        vars(self).pop("quantities", None)

    @cached_property
    def quantities(self) -> dict[str, tuple[str, str | None]]:
        """Each cell's numeral and unit. Among numbers, nan is missing as NaN is."""
        marks = {mark.lower() for mark in self.sheet.missing}
        return {c: _splitUnit(text) for c, text in self.known.items() if text.lower() not in marks}

    def lineOf(self, cell: str) -> int:
        return self.sheet.lines[self.cells.index(cell)]

    def refuse(self, cell: str, problem: str) -> NoReturn:
        column = f"column {self.sheet.fields.index(self) + 1} ({self.name})"
        place = f"{self.sheet.file}, line {self.lineOf(cell)}, {column}"
        raise DTreeError(f"{place}: {_brief(_tidy(cell))} {problem}")

    def note(self, text: str) -> None:
        self.sheet.notes.append(f"{_text(self.name)}: {text}")


def _findStart(
    sheet: _Sheet, rows: list[list[str]], header: bool | None, isHeader: HeaderTest
) -> tuple[int, bool]:
    """Return how many rows stand above the table, and whether it starts with a header.

    Comments may stand above any table. Titles, which fill at most half a row, need a header.
    """

    def isComment(row: list[str]) -> bool:
        return row[0][:1] == "#" and (not sheet.fits(row) or row[0] + sheet.separator == "# ")

    def isTitle(row: list[str]) -> bool:
        isSparse = not sheet.fits(row) or 2 * sum(map(_hasText, row)) <= sheet.width
        return isSparse or isComment(row) or row[0].startswith("# ")

    def guess(start: int) -> bool | None:
        table = [row[: sheet.width] for row in rows[start:] if sheet.fits(row)]
        return sheet.fits(rows[start]) and isHeader(table, sheet.missing)

    comments, titles = (len(list(takewhile(each, rows[:-1]))) for each in (isComment, isTitle))
    if header is False:
        return comments, False
    if titles and guess(titles):
        return titles, True
    if (start := titles - 1) >= comments and 1 < len(rows[start]) == sheet.width - 1:
        _nameRowNames(sheet, rows[start], [row[0] for row in rows[titles:]], bool(header))
        return start, True
    if start < comments or not sheet.fits(rows[start]) or not _hasText(rows[start][1:]):
        start = titles  # Otherwise the last title may be a header with names left blank.
    if header is None and (header := guess(start)) is None:
        doubt = f"{_brief(rows[start])} could be names or a row"
        raise DTreeError(f"{sheet.file}: {doubt}; say --header or --no-header")
    return (start, True) if header else (comments, False)


def _nameRowNames(sheet: _Sheet, top: list[str], cells: list[str], isAsked: bool) -> None:
    """R writes no name above its row names, which it quotes or counts. Or the class has no name."""
    areCounted = cells == [str(n) for n in range(1, len(cells) + 1)]
    if len(set(cells)) < len(cells) or not (isAsked or areCounted or sheet.isQuoted):
        raise DTreeError(
            f"{sheet.file}: {_brief(top)} is one name short for {sheet.width} columns; name the "
            "class too or, if the first column holds R's row names, say --header"
        )
    top.insert(0, "")
    sheet.notes.append("the header is one name short, so the first column is R's row names")


def _looksLikeHeader(rows: list[list[str]], missing: set[str]) -> bool | None:
    """A header is unlike the rest: it has a word over measurements, or values that never recur.

    Numbers over numbers are names if they are outvoted, or count up as years or pandas' names do.
    """
    if (others := _withoutCopies(rows)) is not rows:
        return _looksLikeHeader(others, missing) and (len(rows[0]) > 2 or None)
    votes, numerals, isOdd = 0, [], True
    for first, cells in zip(map(_tidy, rows[0]), zip(*rows)):
        below = {t: n for c, n in Counter(cells[1:]).items() if (t := _tidy(c)) not in missing}
        usual = majorityCnt(map(_shape, list(below)[:20] or [first]))
        isLong = first.isdigit() and len(first) > 1 + max(map(len, below), default=99)  # 985 over 0
        if usual == _shape(first) != "word" and not isLong:
            numerals.append(first)
        elif first in below or first in missing:
            votes, isOdd = votes - bool(first), False
        elif usual != "word" and (_shape(first) == "date" or not first[0].isdigit()):
            return True
        else:
            votes += len(below) < sum(below.values())  # Where nothing recurs, it says nothing.
            isOdd = isOdd and 1 < len(below) <= sum(below.values()) / 2
    whole = [int(cell) for cell in numerals if cell.isdecimal()]
    if votes >= 0 and 1 < len(whole) == len(numerals) and whole == sorted(set(whole)):
        isRun = whole[-1] - whole[0] == len(whole) - 1
        if whole[0] > 1900 and whole[-1] < 2100:
            return isRun or votes > len(numerals) or None
        if isRun and whole[0] == 0:
            return all(row[-1] != rows[0][-1] for row in rows[1:])
    if votes > len(numerals) or not numerals:
        return votes >= 0
    return None if votes > 0 and isOdd else False


def _withoutCopies(rows: list[list[str]]) -> list[list[str]]:
    """Drop a few copies of the first row, as in joined files, if no other row has its values."""
    others = [row for row in rows if row != rows[0]]
    columns = zip(rows[0], map(set, zip(*others)))
    areFew = 1 < len(rows) - len(others) <= len(rows) / 5
    isHeader = areFew and all(first not in cells and len(cells) > 1 for first, cells in columns)
    return [rows[0], *others] if isHeader else rows


def _shape(cell: str) -> str:
    return "date" if _DATE.fullmatch(cell) else "word" if _splitUnit(cell)[1] is None else "number"


def _refuseOddRows(sheet: _Sheet, isHeaderGuessed: bool) -> None:
    """Refuse rows that would pass for data: Python's lists, totals, or a second header."""
    field, columns = sheet.fields[0], [field.cells for field in sheet.fields]
    first, last = field.cells[0], field.cells[-1]
    if re.fullmatch(r" *\[[^]]*", first) and "]" in columns[-1][0]:
        field.refuse(first, "starts a Python list; remove the brackets and single quotes")
    if field.role == "categorical" or len(sheet.lines) < 3:
        return
    if re.match(r"(?i) *((grand )?totals?|合计|总计)\W*$", last) and field.cells.count(last) == 1:
        field.refuse(last, "starts a row of totals; delete it, or see --categorical")
    areUnlike = (3 * len(set(c)) <= len(c) and c.count(c[0]) == 1 for c in columns)
    if isHeaderGuessed and sheet.top and all(areUnlike):
        field.refuse(first, "starts a second header; delete one, or keep this row by --header")


def _dropUnlabelled(sheet: _Sheet, last: _Field) -> None:
    known = last.known if (unit := _unitOf(last)) is None else _numbersIn(last, unit)
    if not known:
        raise DTreeError(f"{sheet.file}: no row has a value for {last.name}, the class")
    if not all(keep := [cell in known for cell in last.cells]):
        marks = sorted(map(_item, set(map(_tidy, set(last.cells).difference(known))) - {""}))
        how = f", taking {_some(marks)} as missing (--missing)" if marks else ""
        sheet.notes.append(f"left out {_plural(keep.count(False), 'row')} with no class{how}")
        sheet.lines = list(compress(sheet.lines, keep))
        for field in sheet.fields:
            field.fill(list(compress(field.cells, keep)))


def _noteMissing(sheet: _Sheet, features: list[_Field], columns: list[Row]) -> None:
    places = defaultdict(list)
    for field, values in zip(features, columns):
        gaps = compress(field.cells, map(is_, values, repeat(None)))
        for mark in dict.fromkeys(map(_tidy, gaps)):
            places[mark].append(_item(field.name))
    for mark, names in places.items():
        what = f"{_item(mark)} as missing (--missing)" if mark else "empty cells as missing"
        sheet.notes.append(f"took {what} in {_some(names)}")


# ---- Identifiers, which would win every split ----

_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?([prstu]?id|uuid)|id[\W_].*|(s\.? ?)?no\.?|index|name|#|unnamed: 0)"
    r"|.*[^A-Z]I[dD]|.*(编号|序号|学号|姓名)|样本"
)


def _isRowNumber(sheet: _Sheet) -> bool:
    """Tell whether the first column counts the rows: from 1 or, if it has no name, from 0."""
    cells = sheet.fields[0].cells
    start = 0 if _tidy(cells[0]) == "0" and not sheet.hasNames else 1
    pairs = enumerate(map(_tidy, cells), start)
    return len(cells) >= 5 and all(re.sub(r"^0+\B|[.,]0*$", "", c) == str(n) for n, c in pairs)


def _chooseFeatures(sheet: _Sheet, last: _Field, isNumbered: bool) -> list[_Field]:
    named = zip(sheet.fields, map(_hasText, sheet.top or repeat("")))
    fields = [field for field, isNamed in named if isNamed or _hasText(field.cells)]
    fields = [field for field in fields if field is not last and field.role != "ignore"]
    counter = sheet.fields[0] if isNumbered else None
    ids = [f for f in fields if not f.role and (f is counter or _isIdentifier(f))]
    if ids == fields:  # Something must be left to learn from, and a count is better than names.
        ids = ids[1:] if counter in ids else []
    if names := _some([_item(field.name) for field in ids]):
        sheet.notes.append(f"left out as identifiers: {names} (--numeric, --categorical)")
    return [field for field in fields if field not in ids]


def _isIdentifier(field: _Field) -> bool:
    """Tell a value for each row under a name like ID, or text that is mostly different."""
    sheet, values = field.sheet, len(field.known)
    rows = sum(map(field.known.__contains__, field.cells))
    isIndex = field is sheet.fields[0] and sheet.top[:1] == [""]  # as pandas and R write one
    isNamed = values == rows > 1 and bool(isIndex or _ID_NAME.fullmatch(field.name[-100:]))
    isVaried = values == rows >= 10 or (rows >= 30 and values > rows / 2)
    if not (isNamed or isVaried) or _areDates(field):
        return False
    unit = _unitOf(field)
    return unit is None or (isNamed and _areWhole(_numbersIn(field, unit).values()))


# ---- From cells to values ----


def _readField(field: _Field) -> Row:
    if field.role != "categorical" and _areDates(field):
        return _readDates(field)
    if (unit := _unitOf(field)) is None:
        return _readText(field)
    if unit:
        field.sheet.forms[field.name] = unit
        field.note(f"dropped the unit {_text(unit)} (--categorical keeps it)")
    return _readNumbers(field, unit)


def _readClasses(field: _Field, regression: bool | None) -> Row:
    """A class keeps its spelling, as in '5G' or '01', unless its numbers make a regression."""
    unit, isPadded = _unitOf(field), any(re.fullmatch(r"0\d", t) for t in field.known.values())
    if unit is not None and (unit or isPadded) and not field.role:
        if regression is None:
            numbers = [x for x in map(_numbersIn(field, unit).get, field.cells) if x is not None]
            regression = _within(field.sheet.file, _areMeasurements, numbers)
        unit = unit if regression else None
    return _readText(field) if unit is None else _readField(field)


def _readText(field: _Field, trained: Iterable[Cell] = ()) -> Row:
    """Return a column of categories, each spelt as it was first seen, here or in training."""
    values = {_tidy(str(value)): value for value in trained}
    firsts, merged = {_spelling(text): text for text in values}, []
    for cell, text in field.known.items():
        first = firsts.setdefault(_spelling(text), text)
        isTruth = type(values.get(first)) is bool  # Excel writes TRUE, and pandas True.
        if text in values or first == text or (field.sheet.keepCase and not isTruth):
            values.setdefault(text, text)
        elif first in _otherCases(text):
            values[text] = values[first]
            merged.append(f"{_item(text)} as {_item(first)}")
        else:
            twins = [c for c, t in field.known.items() if t == first]
            twin = f"on line {field.lineOf(twins[0])}" if twins else "in training"
            field.refuse(
                cell, f"may be a slip for {_brief(first)} {twin}; --keep-case if it is not"
            )
    if merged:
        field.note(f"read {_some(merged, 5)} (--keep-case)")
    return list(map({cell: values[text] for cell, text in field.known.items()}.get, field.cells))


# ---- Numbers and their units ----

_CURRENCIES = "$£¥€₩₹₽"
_NARROW = str.maketrans("．＋－−％＄￡￥", ".+--%$£¥")
_QUANTITY = re.compile(
    rf"([+-]?)(?:([{_CURRENCIES}]) ?(-?))?"
    r"([.,]?\d+(?:[.,]\d+)*\.?(?:[eE][+-]?\d+)?|(?i:inf|infinity)$)"
    rf"(?: ?([%{_CURRENCIES}]|(?:[^\W\d_]|[°℃℉])(?:[^\W\d_]|/)*))?"
)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")  # 1,234,567.8
_OTHER = {".": ",", ",": "."}


def _splitUnit(cell: str) -> tuple[str, str | None]:
    """Return a cell's numeral and its unit, which is '' for a bare number and None for a word."""
    if cell.replace(".", "", 1).isdecimal():
        return cell, ""
    if not (found := _QUANTITY.fullmatch(cell if cell.isascii() else cell.translate(_NARROW))):
        return "", None
    sign, currency, minus, digits, unit = found.groups("")
    return sign + minus + digits, currency + unit


def _isNumeral(cell: str) -> bool:
    """Tell whether a cell is a number with no letters for a unit."""
    unit = _splitUnit(cell)[1]
    return unit is not None and not any(map(str.isalpha, unit))


def _number(numeral: str, mark: str) -> float | None:
    """Return a numeral's finite value under a decimal mark, or None. Whole ones are exact ints."""
    if mark == ",":
        numeral = numeral.translate({ord("."): ",", ord(","): "."})
    if "," in numeral and _GROUPED.fullmatch(numeral):
        numeral = numeral.replace(",", "")
    try:
        x = float(numeral)
    except ValueError:
        return None
    if not abs(x) < 2**53:  # too many digits for a float
        return None if not isfinite(x) else int(Decimal(numeral)) if numeral[1:].isdigit() else x
    return int(x) if x.is_integer() else x


def _unitOf(field: _Field) -> str | None:
    """Return the unit of a column of numbers ('' for none), or None for one of categories."""
    if field.role == "categorical":
        return None
    units = Counter(map(itemgetter(1), field.quantities.values()))
    unit = max([each for each in units if each is not None], key=units.__getitem__, default=None)
    if field.role == "numeric":
        return unit or ""
    numerals = [numeral for numeral, each in field.quantities.values() if each == unit]
    if unit is None or len(units) > 1:
        return unit if unit is not None and _hasSlips(field, unit, numerals) else None
    areCodes = all(map(str.isdigit, numerals)) and any(n[2:] and n[0] == "0" for n in numerals)
    return None if areCodes else unit  # such as 007


def _hasSlips(field: _Field, unit: str, numerals: list[str]) -> bool:
    """Tell numbers with a few odd cells, to be refused, from a scale like 2, 3, 4, 5more."""
    odd = [field.known[cell] for cell, (_, each) in field.quantities.items() if each != unit]
    if _isNumeral("0" + unit) and all(map(_isNumeral, odd)):
        return True  # $5 beside €5, or beside 5
    if not _areFew(len(odd), len(field.quantities)):
        return False
    if re.fullmatch(r"(?i)#.*|null|[-.]+", odd[0]):
        return True  # a gap, as a spreadsheet or a database writes one
    if unit.isalpha() and any(re.search(r"\d", cell) and not _isNumeral(cell) for cell in odd):
        return False  # 1 year, 2 years, 10+ years
    isLone = not unit and len(field.cells) >= 20 and sum(map(field.cells.count, odd[:2])) == 1
    areMany = len(numerals) > min(5, len(field.cells) / 2) and max(map(len, numerals)) > 1
    return isLone or areMany or not all(numeral.lstrip("+-").isdigit() for numeral in numerals)


def _areFew(odd: int, cells: int) -> bool:
    return odd <= max(2, cells / 10) and 2 * odd < cells


def _numbersIn(field: _Field, unit: str) -> dict[str, float | None]:
    """Return each cell's number, or None if it holds none. A missing mark -9 also covers -9.0."""
    sheet, cells = field.sheet, field.quantities.items()
    units = {unit, ""} if field.name in sheet.before.forms else {unit}  # A learnt one may go.
    mark, gaps = sheet.decimal or ".", {_number(gap, ".") for gap in sheet.marks} - {None}
    numbers = {cell: _number(n, mark) if each in units else None for cell, (n, each) in cells}
    return {cell: x for cell, x in numbers.items() if x not in gaps} if gaps else numbers


def _readNumbers(field: _Field, unit: str) -> Row:
    values: dict[str, Any] = _numbersIn(field, unit)
    for cell in (cell for cell, number in values.items() if number is None):
        what = f"in {unit} like the rest" if unit else "a finite number"
        field.refuse(cell, f"is not {what}; correct it, or see --missing, --decimal, --categorical")
    _checkThousands(field, values, unit)
    if float in map(type, values.values()):  # Floats alone sort faster than a mixture.
        values = {cell: float(x) if abs(x) < 2**53 else x for cell, x in values.items()}
    return list(map(values.get, field.cells))


def _checkThousands(field: _Field, values: dict[str, float], unit: str) -> None:
    """Refuse 1,200 or 1.200 unless something tells whether it is twelve hundred."""
    sheet, text = field.sheet, " ".join(values)
    mark, isEuropean = sheet.decimal or ".", sheet.separator == ";"
    isMoney = unit != "" and unit in _CURRENCIES  # which seldom has three decimals
    if (doubtful := _OTHER[mark]) in text:
        isLearnt = sheet.before.decimal == mark and (mark == "," or not isEuropean)
        isShown = re.search(r"[.,]\d+[.,]", text) or (sheet.isShown and mark not in text)
        isClear = bool(sheet.givenDecimal or isLearnt or isShown or (isMoney and not isEuropean))
    elif (doubtful := mark) in text and not sheet.decimal:
        isClear = sheet.separator == "," or not (
            isEuropean or isMoney or text.count(mark) < len(values)
        )
    else:
        return
    cell, sheet.assumed = next(cell for cell in values if doubtful in cell), mark
    if not isClear:
        field.refuse(cell, "could be thousands or a fraction; see --decimal")
    if doubtful != mark:
        field.note(f"read {_text(_tidy(cell))} as {_text(values[cell])} (--decimal)")


# ---- Dates ----

_DATE_FLAGS = "--missing, --dates, --categorical"
_DATE_ORDERS = ("dmy", "mdy", "ymd")
_SHORT_YEARS = {str(year)[2:]: year for year in range(1969, 2040)}  # 55 could be either century.
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
_DATE = re.compile(
    rf"""(?ix)
    ( \d{{4}} [-/.年] \d\d? [-/.月] \d\d? 日?
    | (?:19|20)\d\d (?: [-/] (?:0[1-9]|1[0-2]) | 年 \d\d? 月 )
    | (?: (?:0[1-9]|1[0-2]) / | {_MONTH} [ -] ) (?:19|20)\d\d
    | \d\d? [ -] {_MONTH} [ -] \d\d (?:\d\d)? | {_MONTH} [ ] \d\d? ,? [ ] \d{{4}}
    | ( \d\d? [-/.] \d\d? [-/.] \d{{4}} | \d\d? [-/] \d\d? [-/] \d\d | \d\d \. \d\d \. \d\d ) )
    (?: (?:T|,?[ ]+) (\d\d?) : (\d\d) (?: : (\d\d) (?: [.,] (\d+) )? )?
        [ ]? ([AP]M)? [ ]? (Z | UTC | [+-] \d\d (?: :? \d\d )? )? )?"""
)  # Its groups are the day, that again if its order is open, and then the parts of the time.


def _areDates(field: _Field) -> bool:
    cells = field.known.values()
    if not any(map(_DATE.fullmatch, islice(cells, 20))):
        return False
    return _areFew(sum(not _DATE.fullmatch(cell) for cell in cells), len(cells))


def _readDates(field: _Field) -> Row:
    """Return a column of dates, in the one order of day, month and year that fits them all."""
    sheet, found = field.sheet, list(map(_DATE.fullmatch, field.known.values()))
    given, isOpen = sheet.dates or sheet.forms.get(field.name), any(f and f[2] for f in found)
    orders = [given] if given else _DATE_ORDERS if isOpen else ["ymd"]
    readings = {order: [each and _date(each, order) for each in found] for order in orders}
    order = min(readings, key=lambda order: readings[order].count(None))
    fitting = [each for each in readings if None not in readings[each]]
    for i, cell in enumerate(field.known):
        if not readings[order][i]:
            field.refuse(
                cell, f"is not a date like the rest, or needs its century; see {_DATE_FLAGS}"
            )
        if any(readings[each][i] != readings[order][i] for each in fitting):
            field.refuse(cell, f"has more than one reading; say --dates {' or '.join(fitting)}")
    if isOpen and len(fitting) == 1:
        sheet.forms[field.name] = order
        if not given:
            field.note(f"read the dates in the order {order} (--dates)")
    return list(map(dict(zip(field.known, readings[order])).get, field.cells))


def _date(found: re.Match[str], order: str) -> date | None:
    """Return a date or a datetime, or None if there is no such day."""
    parts = re.findall(r"\d+|[a-z]+", found[1].lower())
    if not found[2]:  # A month's name, or a year in front, settles the order.
        order = "mdy" if parts[0].isalpha() else "dmy" if parts[1].isalpha() else "ymd"
        order = "myd" if len(parts[1]) == 4 and parts[1].isdigit() else order
    d, m, y = (dict(zip(order, [*parts, "1"]))[letter] for letter in "dmy")
    hour, minute, second, fraction, half, zone = found.groups("")[2:]
    with suppress(KeyError, ValueError):
        year = int(y) if len(y) == 4 else _SHORT_YEARS[y]
        day = date(year, _MONTHS.index(m[:3]) + 1 if m.isalpha() else int(m), int(d))
        if not hour:
            return day
        hours = int(hour) % 12 + 12 * (half.upper() == "PM") if half else int(hour)
        zone = zone and (f"{zone[:3]}:{zone[3:][-2:]:0<2}" if zone[0] in "+-" else "+00:00")
        return datetime.fromisoformat(
            f"{day}T{hours:02}:{minute}:{second:0>2}.{fraction:0<6.6}{zone}"
        )
    return None


# ---- Reading for a tree that exists ----

Seen = Mapping[Hashable, Sequence[Cell]]  # the columns that must be there, with their known values


def _seenBy(tree: Tree) -> Seen:
    return {f: list(chain(*map(_members, tests))) for f, tests in _testsByFeature(tree).items()}


def _isOneColumn(lines: list[str], about: _About, seen: Seen) -> bool:
    """Tell whether each whole line is a cell of the only feature needed, spaces and all."""
    known, units = set(map(_spelling, chain(about.columns, *seen.values()))), about.reading.forms
    return len(seen) < 2 and any(
        _spelling(cell) in known or _splitUnit(cell)[1] in units.values() or _DATE.fullmatch(cell)
        for cell in map(_tidy, filter(_hasText, lines[:100]))
    )


def _namesColumns(about: _About, seen: Seen, rows: list[list[str]], missing: set[str]) -> bool:
    """Tell whether the first row is a header, by what the tree knows of names and values."""
    values = set(map(_spelling, chain(about.classes, *seen.values())))
    words = {_spelling(cell) for cell in rows[0] if _tidy(cell) not in missing}
    names = words.intersection(map(_spelling, about.layout))
    if names >= set(map(_spelling, about.columns)) != set() or not all(
        map(_isNumeral, names - values)
    ):
        return True
    return len(rows) > 3 and not words & values and bool(_looksLikeHeader(rows, missing))


def _layouts(sheet: _Sheet, about: _About, labelled: bool) -> list[list[str]]:
    """Return each list of names that fits the sheet's columns.

    With no header, they stand as in training: with or without the class and what was left out.
    """
    if sheet.hasNames:
        return [[field.name for field in sheet.fields]]
    used = [name for name in about.layout if name in about.columns or name == about.target]
    layouts = [about.layout, used]
    if not labelled:
        unlabelled = [[name for name in each if name != about.target] for each in layouts]
        layouts = [each for each in layouts if _holdsClasses(sheet, each, about)] + unlabelled
    fitting = [tuple(map(str, x)) for x in layouts if sheet.width <= len(x) <= sheet.fullWidth]
    if not fitting:
        expected = f"{len(about.columns)} values, for {_brief(about.columns)}, and perhaps a class"
        raise DTreeError(f"{sheet.file}: with no header, expected {expected}; found {sheet.width}")
    while sheet.width < max(map(len, fitting)):  # Empty cells at the end are columns after all.
        sheet.fields.append(_Field(sheet, [""] * len(sheet.lines)))
        sheet.width += 1
    return [list(names) for names in dict.fromkeys(fitting) if len(names) == sheet.width]


def _holdsClasses(sheet: _Sheet, layout: Labels, about: _About) -> bool:
    """Tell whether the class's place could hold it. If not, the columns must have shifted."""
    axis = layout.index(about.target)
    cells = sheet.fields[axis].known.values() if axis < sheet.width else ()
    if about.regression:
        return not cells or "number" in map(_shape, cells)
    found = {_spelling(each) for cell in cells for each in (cell, _number(cell, "."))}
    return not (cells and about.classes[1:]) or not found.isdisjoint(map(_spelling, about.classes))


def _rowsFor(sheet: _Sheet, names: list[str], about: _About, seen: Seen, labelled: bool) -> Rows:
    """Return a sheet's rows in the tree's column order, with the class (or None) last."""
    sheet.name(names)
    fields, target = dict(zip(names, sheet.fields)), str(about.target)
    kinds = dict(zip(map(str, about.columns), about.kinds))
    others = [name for name in names if name not in kinds]
    if labelled and target == _UNNAMED and target not in others and others:
        # Its name is not known, so it is the last column that is neither a feature nor an answer.
        target = [others[0], *takewhile(lambda name: name.rstrip("_") != "predicted", others)][-1]
        sheet.notes.append(f"took {_item(target)} as the class")
    for name in map(str, [*seen, target] if labelled else seen):
        if name not in names:
            raise DTreeError(f"{sheet.file} has no column {_brief(name)}: {_brief(names)}")
    kind = "numeric" if about.regression else _kindOf(about.classes)
    kinds[target] = kind
    sheet.findDecimal([fields[name] for name in names if kinds.get(name) in ("numeric", "codes")])
    if last := fields.get(target) if labelled else None:
        _dropUnlabelled(sheet, last)
    wanted = [(fields.get(str(n)), kinds[str(n)], seen.get(n, ())) for n in about.columns]
    columns = [_readLike(sheet, *each) for each in [*wanted, (last, kind, about.classes)]]
    return list(map(list, zip(*columns)))


def _readLike(sheet: _Sheet, field: _Field | None, kind: str, trained: Iterable[Cell]) -> Row:
    """Return a column's cells as the kind of value that it held in training."""
    if field is None:
        return [None] * len(sheet.lines)
    if kind == "date":
        return _readDates(field)
    if kind in ("numeric", "codes"):
        return _readNumbers(field, sheet.forms.get(field.name, ""))
    return _readText(field, [True, False] if kind == "boolean" else trained)


# ======================================================================================
# 10. The command line
# ======================================================================================

_EXAMPLES = """examples:
  python dtree.py data/loan.txt
  python dtree.py data/loan.txt --explain
  python dtree.py data/loan.txt --classify 青年,是,否,好
  python dtree.py data/vote.csv --compare
  python dtree.py data/iris.csv --algorithm hybrid --importance --plot iris.svg --save iris.tree
  python dtree.py --load iris.tree --predict data/iris.csv --probabilities
"""

# For each heading, each flag's name in Python, its placeholder and its help.
_FLAGS = {
    "what to do": [
        ("explain", "", "show the arithmetic at every node"),
        ("rules", "", "show the tree as if-then rules"),
        ("dict", "", "print the nested dict alone"),
        ("importance", "", "show each feature's share of the drop in impurity"),
        ("classify", "A,B", "answer for one row, and show the path; ? is a missing value"),
        ("predict", "FILE", "print a file's rows and their predictions as CSV, alone"),
        ("test", "FILE", "score the tree on another file"),
        ("cv", "K", "cross-validate in K folds (10)"),
        ("compare", "", "cross-validate every algorithm on the same folds"),
    ],
    "files": [
        ("plot", "FILE", "draw the tree as .svg, or as Graphviz .dot"),
        ("save", "FILE", "store the tree"),
        ("load", "FILE", "use a stored tree in place of a table"),
        ("probabilities", "", "with --predict, add a column for each class"),
        ("output", "FILE", "with --predict, write to a file that Excel opens"),
    ],
    "growing": [
        ("algorithm", "NAME", "id3, c4.5, cart or hybrid (id3; cart to predict a measurement)"),
        ("criterion", "NAME", f"the score: {', '.join(_CRITERIA)}"),
        ("regression", "", "whether the last column is a measurement"),
        ("maxDepth", "N", f"the most tests on a path ({_MAX_DEPTH})"),
        ("minSplit", "N", "the fewest rows in a node that is split (2)"),
        ("minLeaf", "N", "the fewest rows in a branch (c4.5: 2, in two branches)"),
        ("minGain", "X", "the least score that is worth a split (0)"),
        ("surrogates", "N", "stand-ins for each two-way split (5 if cells are missing)"),
        ("weights", "COLUMN", "the column that holds each row's weight"),
        ("classWeight", "A,B", "balanced, or a weight for each class, as in yes=5,no=1"),
        ("prune", "NAME", ", ".join(_PRUNERS)),
        ("confidence", "X", "for error-based pruning; lower prunes more (0.25; hybrid 0.02)"),
        ("validation", "FILE", "rows for reduced-error or early pruning (a third is held out)"),
        ("alpha", "X", "a leaf's price: bits, or for cost-complexity error per row"),
        ("seed", "N", "for folds and hold-outs (0)"),
    ],
    "choosing columns, by name or by number from 1": [
        ("target", "COLUMN", "the class (the last column)"),
        ("ignore", "A,B", "columns to leave out"),
        ("categorical", "A,B", "columns to take as categories"),
        ("numeric", "A,B", "columns to split at thresholds"),
    ],
    "reading files": [
        ("header", "", "whether the first row holds names"),
        ("names", "A,B", "a name for each column"),
        ("missing", "A,B", "marks for a missing cell, besides an empty one (?,NA,N/A,n/a,NaN)"),
        ("separator", "CHAR", "the character between cells, or tab"),
        ("decimal", "CHAR", "the decimal mark: . or ,"),
        ("dates", "ORDER", "dmy, mdy or ymd, for dates like 01/02/03"),
        ("keepCase", "", "keep values like Yes and yes apart"),
        ("encoding", "NAME", "such as gbk or utf-16 (utf-8)"),
    ],
}
_ACTIONS, _, _GROWING, _CHOOSING, _READING = ([f[0] for f in flags] for flags in _FLAGS.values())
_CELL_FLAGS = ("missing", "decimal", "dates", "keepCase")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise DTreeError(f"{message}; see --help")


def _flag(name: str) -> str:
    return "--" + re.sub("[A-Z]", r"-\g<0>", name).lower()


def _parseArguments(argv: Sequence[str]) -> Namespace:
    parser = _Parser(
        description="Grow a decision tree from a table whose last column is the class.",
        usage="%(prog)s TABLE [options]\n       %(prog)s --load FILE [options]",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("table", nargs="?", metavar="TABLE", help="a text file, or - for stdin")
    parser.add_argument("--version", action="version", version=f"dtree {__version__}")
    for heading, flags in _FLAGS.items():
        group = parser.add_argument_group(heading)
        for name, placeholder, text in flags:
            how = _howToParse(name, placeholder)
            group.add_argument(_flag(name), dest=name, default=None, help=text, **how)
    words: list[str] = []
    for word in argv:  # argparse would take the row -1,2 for a flag
        isValue = words and words[-1] in ("--classify", "--missing", "--class-weight")
        words.append(f"{words.pop()}={word}" if isValue and word[:2] != "--" else word)
    _checkArguments(args := parser.parse_args(words))
    _checkFiles(args)
    return args


def _howToParse(name: str, placeholder: str) -> Options:
    if not placeholder:
        isEitherWay = name in ("header", "regression")
        return {"action": argparse.BooleanOptionalAction if isEitherWay else "store_true"}
    byPlaceholder: dict[str, Options] = {
        "A,B": {"type": _commaList, "action": "extend"},
        "K": {"type": int, "nargs": "?", "const": True},
        "N": {"type": int},
        "X": {"type": float},
    }
    return {"metavar": placeholder, **byPlaceholder.get(placeholder, {})}


def _commaList(text: str) -> list[str]:
    """Return the items of a flag's value. Commas, or else Chinese ones, separate them."""
    separator = "，" if "，" in text and "," not in text else ","
    try:  # not by _parse, which would skip the missing mark --- as a Markdown rule
        items = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        raise DTreeError(f"expected one line of values, got {_brief(text)}") from None
    return list(map(_tidy, items or [""]))


def _given(args: Namespace, names: Iterable[str]) -> Options:
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def _checkArguments(args: Namespace) -> None:
    """Refuse flags that would be ignored."""
    if (args.table is None) == (args.load is None):
        raise DTreeError("expected a table such as data/loan.txt, or else --load FILE; see --help")
    clashes = {"dict": _ACTIONS, "predict": _ACTIONS}
    clashes["load"] = [*_GROWING, *_CHOOSING, "explain", "cv", "compare"]
    for name in _given(args, clashes):
        if others := [other for other in _given(args, clashes[name]) if other != name]:
            raise DTreeError(f"{_flag(name)} cannot be combined with {_flag(others[0])}")
    for name in _given(args, ["probabilities", "output"] if args.predict is None else []):
        raise DTreeError(f"{_flag(name)} needs --predict FILE")
    if args.plot is not None:
        _plotSuffix(args.plot)


def _checkFiles(args: Namespace) -> None:
    """An output may replace only an empty file, or an earlier output of its own kind."""
    files = list(_given(args, ["table", "load", "predict", "test", "validation"]).values())
    if files.count("-") > 1:
        raise DTreeError("only one file can come from standard input")
    for name, output in _given(args, ["save", "plot", "output"]).items():
        if output == "-" or any(_isSameFile(output, other) for other in files):
            raise DTreeError(f"{_flag(name)} {output} would overwrite a file that is in use")
        if os.path.isfile(output) and not _isOurs(name, _readFile(output)):
            what = {"save": "a stored tree", "plot": "a tree's picture", "output": "predictions"}
            problem = f"would overwrite a file that is not {what[name]}"
            raise DTreeError(f"{_flag(name)} {output} {problem}; delete it, or use another name")
        files.append(output)


def _isOurs(flag: str, data: bytes) -> bool:
    if not data:
        return True
    start = data[:_MAX_LINE].decode(errors="replace")
    if flag == "plot":
        return start.startswith(_DOT_START) or _SVG_FONT in start.partition("\n")[0]
    if flag == "output":
        return bool(re.match(r'\ufeff.*,predicted_*(,"?P\(.*\)"?)?\r?\n', start))
    with suppress(DTreeError):
        return data.startswith(_MARK) or isinstance(_load(data, "it")[0], dict)
    return False


def _isSameFile(one: str, other: str) -> bool:
    with suppress(OSError):
        return os.path.samestat(*(os.stat(0 if name == "-" else name) for name in (one, other)))
    return os.path.realpath(one) == os.path.realpath(other)


class _Progress:
    """A listener that counts the nodes grown, on a terminal, once a run has taken a second."""

    def __init__(self) -> None:
        self.nodes, self.line = 0, ""
        self.due = time.monotonic() + 1 if sys.stderr and sys.stderr.isatty() else inf

    def __call__(self, event: str, *_: object) -> None:
        self.nodes += event in ("node", "fold")
        if time.monotonic() > self.due:
            self.due, self.line = time.monotonic() + 0.2, f"{self.nodes:,} nodes grown"
            print(f"\r{self.line}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self.line:
            print(f"\r{' ' * len(self.line)}\r", end="", file=sys.stderr, flush=True)
        self.line = ""


# ---- From flags to rows ----


def _loadTraining(args: Namespace) -> tuple[DataSet, _Labels, Options]:
    """Return createTree's arguments."""
    options, reading = _given(args, _GROWING), _given(args, _CHOOSING + _READING)
    numeric = [*(args.numeric or ()), *_given(args, ["weights"]).values()]
    isClasses = not _ALGORITHMS[_checkOption("algorithm", args.algorithm or "CART")].isBinary
    reading.update(numeric=numeric, regression=False if isClasses else args.regression)
    dataSet, loaded = loadDataSet(args.table, **reading)
    labels = cast(_Labels, loaded)
    layout = labels.source.layout
    numeric = [name if name in layout else layout[int(name) - 1] for name in numeric]
    if args.weights is not None:
        if numeric[-1] not in labels:
            raise DTreeError("--weights: that column is ignored, or the class; see --target")
        axis = labels.index(numeric[-1])
        options["weights"] = [row.pop(axis) for row in dataSet]
        labels.source.notes.append(f"rows weigh as {_item(labels.pop(axis))} says")
    options["numeric"] = [name for name in numeric if name in labels]
    if args.classWeight:
        options["classWeight"] = _classWeights(args.classWeight, {row[-1] for row in dataSet})
    if options.get("validation") is not None:  # Its cells are read as the table's were.
        table = _checkTable(dataSet, labels, {**options, "validation": dataSet[:]})
        columns = zip(labels, table.rules.columns)
        seen = {name: () if each.isMeasured else list(each.values) for name, each in columns}
        sheet = _openSheet(args, args.validation, table.about, seen)
        options["validation"] = _readRows(sheet, table.about, seen, labelled=True)
    return dataSet, labels, options


def _classWeights(items: list[str], classes: set[Cell]) -> str | dict[Cell, float]:
    if items == ["balanced"]:
        return "balanced"
    byText, weights = {_text(label): label for label in classes}, {}
    for item in items:
        name, _, number = map(str.strip, item.rpartition("="))
        if not name or (weight := _number(number, ".")) is None:
            raise DTreeError(f"--class-weight: expected balanced or yes=5,no=1; got {_brief(item)}")
        found = [byText[each] for each in (name, *_otherCases(name)) if each in byText]
        weights[[*found, name][0]] = weight
    return weights


def _openSheet(
    args: Namespace, filename: str, about: _About, seen: Seen, keepsEmpty: bool = False
) -> _Sheet:
    file, lines = _readLines(filename, args.encoding)
    sheet = _Sheet(file, about.reading, **_given(args, _CELL_FLAGS))
    separator = args.separator or _findSeparator(lines)
    if not args.separator and separator == " " and _isOneColumn(lines, about, seen):
        separator = "\t"
    # With a table to train on, --header and --names describe that table.
    header, names = (args.header, args.names) if args.load else (None, None)
    sheet.cut(lines, separator, header, names, partial(_namesColumns, about, seen), keepsEmpty)
    return sheet


def _typedSheet(args: Namespace, about: _About) -> _Sheet:
    """Return the values given to --classify as a sheet of one row."""
    flags = _given(args, _CELL_FLAGS)
    flags["missing"] = ["?", *flags.get("missing", about.reading.missing)]
    sheet = _Sheet("--classify", about.reading, **flags)
    line = ",".join('"' + (cell or "?").replace('"', '""') + '"' for cell in args.classify)
    sheet.cut([line], ",", False, None, _looksLikeHeader)
    return sheet


def _readRows(
    sheet: _Sheet,
    about: _About,
    seen: Seen,
    labelled: bool,
    tree: Tree = "",
    byCounts: bool = False,
) -> Rows:
    """Return a sheet's rows. If its columns can be named in two ways, the answers must agree."""
    readings, errors = [], []
    for names in _layouts(sheet, about, labelled):
        try:
            readings.append((names, _rowsFor(sheet, names, about, seen, labelled)))
        except DTreeError as error:
            errors.append(error)
    if not readings:
        raise errors[0]
    (names, rows), *others = readings
    for otherNames, otherRows in others:
        pairs = zip(_outcomes(tree, about.columns, rows), _outcomes(tree, about.columns, otherRows))
        if any(a != b if byCounts else a.answer != b.answer for a, b in pairs):
            isTyped, either = sheet.file == "--classify", f"{_brief(names)} or {_brief(otherNames)}"
            wayOut = f"give just {_brief(about.columns)}" if isTyped else "add a header"
            raise DTreeError(f"{sheet.file}: the columns could be {either}; {wayOut}")
    sheet.name(names)
    for note in dict.fromkeys(sheet.notes):
        _say(f"{_text(sheet.file)}: {note}")
    return rows


def _reportUnseen(unseen: Unseen, rows: int) -> None:
    if unseen:
        example = " = ".join(map(_text, unseen[0]))
        _say(f"{len(unseen)} of {rows} rows met an unseen value, such as {example}")


def _say(note: str) -> None:
    print(note, file=sys.stderr)


# ---- Predictions ----

# Where a spreadsheet might start a cell: it may split at semicolons or tabs, and ignore quotes.
_FORMULA = re.compile(r'(^|[;\t\n])([\s"]*[-=+@＝＋－＠][^;\t\n]*)')


def _csvCell(value: Cell) -> str:
    """Return a value as a cell that a spreadsheet will not run."""

    def defuse(found: re.Match[str]) -> str:
        text = found[2].strip()
        isHarmless = not text.strip("+-") or text == "=" or _isNumeral(text)
        return found[0] if isHarmless else f"{found[1]}'{found[2]}"

    return _FORMULA.sub(defuse, str(value))


def _predictions(args: Namespace, tree: Tree, about: _About) -> str:
    """Return the file's own cells as CSV, with the answers after them."""
    if args.probabilities and (about.regression or about.summary is None or not _isCounted(tree)):
        raise DTreeError("--probabilities: a regression tree, or a dict made by hand, has none")
    seen, unseen = _seenBy(tree), Unseen()
    sheet = _openSheet(args, args.predict, about, seen, keepsEmpty=True)
    rows = _readRows(sheet, about, seen, False, tree, args.probabilities)
    ends, heading = _outcomes(tree, about.columns, rows, about, unseen), "predicted"
    _reportUnseen(unseen, len(rows))
    names = [field.name for field in sheet.fields]
    while heading in names:
        heading += "_"
    top = sheet.top if sheet.top and not (args.load and args.names) else names
    columns: list[Row] = [[name, *field.cells] for name, field in zip(top, sheet.fields)]
    columns.append([heading, *[end.answer for end in ends]])
    for label in about.classes if args.probabilities else ():
        columns.append([f"P({label})", *[_short(end.probability(label)) for end in ends]])
    show = _text if args.output is None and sys.stdout.isatty() else str
    output, cell = io.StringIO(), lru_cache(None, typed=True)(lambda value: show(_csvCell(value)))
    csv.writer(output, lineterminator="\n").writerows(zip(*(map(cell, c) for c in columns)))
    return output.getvalue().removesuffix("\n")


# ---- Reports ----


def _describeTable(table: _Table, notes: list[str]) -> str:
    about, rows, names = table.about, table.rows, defaultdict(list)
    summary = _summaryOf(rows, table.rules)
    counts = _formatCounts(summary) if len(about.classes) <= 30 else f"{len(about.classes)} classes"
    role = f"{'target' if about.regression else 'class'}: {_text(about.target)} ({counts})"
    lines = [f"{_plural(len(rows), 'row')}, {_plural(len(table.labels), 'feature')}; {role}"]
    for name, column in zip(table.labels, table.rules.columns):
        names[column.kind if column.isMeasured else "categorical"].append(_item(name))
    lines += [f"{len(each)} {kind}: {_some(each)}" for kind, each in names.items()]
    if gaps := sum(row.count(None) for row in rows):
        lines.append(_plural(gaps, "missing cell"))
    if type(table.dataSet[0][-1]) is Share:
        lines.append("the tree's counts are weights, scaled to average 1; scores count rows")
    return "\n".join([*lines, *notes])


def _describeTree(tree: Tree) -> str:
    return f"{_plural(getNumLeafs(tree), 'leaf', 'leaves')}, depth {getTreeDepth(tree)}"


def _describeTraining(tree: Tree, table: _Table, holdsOut: bool, listen: Listener) -> str:
    """Return the closing lines: the method, the tree's size, and how well it does."""
    rules, rows = table.rules, len(table.dataSet)
    method, size = rules.algorithm, _describeTree(tree)
    if rules.criterion not in (_ALGORITHMS[method].criterion, "variance"):
        method += f" by {rules.criterion}"
    if rules.prune != "none":
        method += f" with {rules.prune} pruning"
    if getTreeDepth(tree) == rules.maxDepth:
        size += " (the depth limit was reached)"
    scores = _evaluate(tree, table.about, table.labels, table.rows)
    if rules.regression:
        line = f"{method}: {size}; training RMSE {_short(scores['rmse'])}"
    else:
        line = f"{method}: {size}; {round(scores['accuracy'] * rows)} of {rows} training rows right"
    return f"{line}\n{_heldOutReport(table, scores, listen)}" if holdsOut and rows >= 100 else line


def _heldOutReport(table: _Table, training: Scores, listen: Listener) -> str:
    """Score the method on rows that it has not seen: all five folds if cheap, or down to one."""
    rules = table.rules
    trees = 11 if rules.prune == "cost-complexity" and rules.alpha is None else 1
    used = min(max(50_000 // (trees * len(table.dataSet) * len(table.dataSet[0])), 1), 5)
    scores = _crossValidate(table, 5, listen, used)
    report = f"On held-out rows ({used} of 5 folds): {_headline(scores)}"
    if rules.regression:
        isWorse = scores["rmse"] > 1.25 * training["rmse"] and (scores["r2"] or 0) < 0.99
    else:
        isWorse = scores["accuracy"] < training["accuracy"] - 0.05
    if rules.prune == "none" and isWorse:
        better = {"ID3": "--algorithm hybrid", "CART": "--prune cost-complexity"}
        flag = better.get(rules.algorithm, "--prune error-based")
        report += f"\nThe tree does better on its own rows than on new ones; try {flag}"
    return report


def _testReport(args: Namespace, tree: Tree, about: _About) -> str:
    seen, unseen = _seenBy(tree), Unseen()
    sheet = _openSheet(args, args.test, about, seen)
    rows = _readRows(sheet, about, seen, labelled=True)
    scores = _within(sheet.file, _evaluate, tree, about, about.columns, rows, unseen)
    _reportUnseen(unseen, len(rows))
    title = f"Test rows of {_text(sheet.file)}"
    if args.table and _isSameFile(args.table, args.test):
        title = f"Training rows of {_text(sheet.file)}"
    elif args.validation and _isSameFile(args.validation, args.test):
        title = f"Validation rows of {_text(sheet.file)}, which pruned the tree and so flatter it"
    return f"{title}: {scores}"


def _importanceReport(tree: Tree, about: _About) -> str:
    shares = featureImportance(tree) or dict.fromkeys(about.columns, 0.0)
    bars = [[_text(name), f"{p:.1%}", "#" * round(40 * p)] for name, p in shares.items()]
    return "\n".join(["Share of the drop in impurity:", *_formatTable(bars, "<><")])


def _compareReport(table: _Table, folds: int, isBrief: bool, listen: Listener) -> str:
    """Return a table of the algorithms' scores on the same folds; if brief, on about 2,000 rows."""
    regression = table.about.regression
    used = min(ceil(2000 * folds / len(table.rows)), folds) if isBrief else folds
    own = ("algorithm", "criterion", "surrogates", "prune", "confidence", "validation", "alpha")
    shared = {name: value for name, value in table.options.items() if name not in own}
    rivals = {name: {"algorithm": name} for name in (["CART"] if regression else _ALGORITHMS)}
    rivals["pruned CART"] = {"algorithm": "CART", "prune": "cost-complexity"}
    key, show = ("rmse", _short) if regression else ("accuracy", "{:.1%}".format)
    lines = [["algorithm", "RMSE" if regression else key, "leaves", "depth", ""]]
    for name, choice in rivals.items():
        rival = _checkTable(
            table.rows, table.labels, {**shared, **choice, "regression": regression}
        )
        scores = _crossValidate(rival, folds, listen, used)
        auc = "" if scores.get("auc") is None else f"{scores['auc']:.3f}"
        sizes = f"{scores['leaves']:.1f}", f"{scores['depth']:.1f}"
        lines[0][-1] = auc and "AUC"
        lines.append([name, show(scores[key]), *sizes, auc])
    lines.append(
        [f"always the {'mean' if regression else 'majority'}", show(scores["baseline"]), "", "", ""]
    )
    title = f"{folds}-fold cross-validation"
    if used < folds:
        title += f", on {used} of the folds ({scores['rows']} rows; --cv {folds} uses all)"
    return "\n".join([f"{title}:", *_formatTable(lines, "<>>>>")])


def _answers(args: Namespace, tree: Tree, about: _About) -> Iterator[str]:
    """Yield the paragraphs that the flags ask of a tree, in place of the tree itself."""
    if args.importance:
        yield _importanceReport(tree, about)
    if args.classify:
        [row] = _readRows(_typedSheet(args, about), about, _seenBy(tree), False, tree)
        yield explainRow(tree, about.columns, row)
    if args.test is not None:
        yield _testReport(args, tree, about)


def _validations(args: Namespace, table: _Table, listen: Listener) -> Iterator[str]:
    folds = args.cv if type(args.cv) is int else min(10, len(table.rows))
    if args.compare:
        yield _compareReport(table, folds, args.cv is None, listen)
    if args.cv is not None:
        yield f"{folds}-fold cross-validation: {_crossValidate(table, folds, listen)}"


def _report(
    args: Namespace, tree: Tree, about: _About, table: _Table | None, listen: Listener
) -> list[str]:
    """Return the tree, unless the flags ask for answers; the closing lines; and the answers."""
    answers = list(_answers(args, tree, about))
    scored = list(_validations(args, table, listen)) if table else []
    closing = _describeTraining(tree, table, not scored, listen) if table else _describeTree(tree)
    if (answers or scored) and not (args.rules or args.explain):
        return [closing, *answers, *scored]
    lines = (_ruleLines if args.rules else _treeLines)(_view(tree, about.summary))
    return ["\n".join(lines), closing, *answers, *scored]


def _run(args: Namespace, progress: _Progress) -> str:
    """Do what the flags say, and return the text for standard output."""
    table, explainer, notes = None, _Explainer(), []
    if args.load is None:
        dataSet, labels, options = _loadTraining(args)
        table, notes = _checkTable(dataSet, labels, options), labels.source.notes
        listen = explainer if args.explain else progress
        tree, about = createTree(dataSet, labels, listen=listen, **options), table.about
    else:
        tree, stored = _load(_readFile(args.load), args.load)
        about = stored if stored and not isinstance(tree, dict) else _about(tree)
    progress.clear()
    if args.dict or args.predict is not None:
        output = repr(tree) if args.dict else _predictions(args, tree, about)
        for note in notes:
            _say(note)
    else:
        opening = [_describeTable(table, notes), str(explainer)] if table else []
        output = "\n\n".join(filter(None, opening + _report(args, tree, about, table, progress)))
    return _writeFiles(args, tree, about, output + "\n")


def _writeFiles(args: Namespace, tree: Tree, about: _About, output: str) -> str:
    """Write what the flags ask for, and return whatever is left to print."""
    if args.save is not None:
        _store(tree, about, args.save)
    if args.plot is not None:
        _plot(tree, about, args.plot)
    if args.output is not None:
        _writeFile(args.output, output.encode("utf-8-sig"))  # Without a BOM, Excel garbles Chinese.
    return output if args.output is None else ""


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A Windows pipe would otherwise lose Chinese.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    progress = _Progress()
    try:
        try:
            output = _run(_parseArguments(sys.argv[1:] if argv is None else argv), progress)
        finally:
            progress.clear()
        print(output, end="", flush=True)
    except BrokenPipeError:  # as under `| head`; Python would flush into it again on exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (DTreeError, OSError, MemoryError) as error:
        _say(f"dtree: {_text(str(error) or 'out of memory')}")
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


__all__ = [
    "DTreeError", "calcGainRatio", "calcGini", "calcInfoGain", "calcShannonEnt",
    "chooseBestFeature", "chooseBestFeatureToSplit", "classify", "classifyAll", "classifyProba",
    "createDataSet", "createPlot", "createTree", "crossValidate", "evaluate", "explainRow",
    "explainTree", "featureImportance", "formatRules", "formatTree", "getNumLeafs", "getTreeDepth",
    "grabTree", "loadDataSet", "majorityCnt", "printTree", "splitDataSet", "storeTree",
]  # fmt: skip

if __name__ == "__main__":
    sys.exit(main())
