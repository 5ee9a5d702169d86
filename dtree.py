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

From a shell: python dtree.py data/loan.txt, or python dtree.py --help.

1. The chapter     createDataSet  calcShannonEnt  splitDataSet  calcInfoGain  chooseBestFeature
                   majorityCnt  createTree  classify  getNumLeafs  getTreeDepth
2. Scoring splits  calcGini  calcGainRatio; thresholds, subsets, missing values
3. Setting up      the three algorithms, the options, and checks on the table
4. Walking a tree  classifyAll  classifyProba
5. Pruning
6. Showing         formatTree  printTree  formatRules  createPlot  explainTree  explainRow
7. Storing         storeTree  grabTree
8. Reading tables  loadDataSet
9. Scoring trees   evaluate  crossValidate
10. The command line

Where it departs from the book:
- createTree leaves `labels` alone, so that classify can use them afterwards.
- Rows that nothing divides become a majority leaf; the book splits on the class column.
- A tied vote goes to the class seen first in the table, not at the node.
- A value with no branch gets the majority of its node, where the book crashes.
- Measurements are split at thresholds; only one-digit whole numbers are the book's codes.
- grabTree never runs code from the file.
"""

from __future__ import annotations

import argparse
import colorsys
import csv
import io
import os
import pickle
import random
import re
import sys
import time
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, MutableMapping, Sequence
from contextlib import suppress
from decimal import Context, Decimal
from functools import cached_property, lru_cache, partial
from html import escape
from itertools import accumulate, chain, compress, islice, repeat
from math import fsum, inf, isfinite, log2, nan, sqrt, ulp
from operator import add, itemgetter, mul, sub
from statistics import NormalDist
from typing import Any, NamedTuple, NoReturn

__all__ = [
    "DTreeError", "calcGainRatio", "calcGini", "calcInfoGain", "calcShannonEnt",
    "chooseBestFeature", "chooseBestFeatureToSplit", "classify", "classifyAll", "classifyProba",
    "createDataSet", "createPlot", "createTree", "crossValidate", "evaluate", "explainRow",
    "explainTree", "formatRules", "formatTree", "getNumLeafs", "getTreeDepth", "grabTree",
    "loadDataSet", "majorityCnt", "printTree", "splitDataSet", "storeTree",
]  # fmt: skip

Row = Sequence[Any]
DataSet = Sequence[Row]
Labels = Sequence[Any]
Tree = Any  # {feature: {test: subtree}}, or a leaf
Key = Any  # a branch's test: a category, ('<=', t), ('>', t) or ('in', categories)
Counts = tuple[float, ...]  # the weight of each class among some rows
Groups = dict[tuple[int, float], list[int]]  # (class number, weight) -> the numbers of such rows
Path = tuple[tuple[Any, Key], ...]  # (feature, test) for each step from the root

_MAX_DEPTH = 200  # Python's own pickle gives up near 250.
_TIE = 1e-12  # Scores this close differ only by rounding.
_CRUMB = 1e-6  # Weights this close are equal, as in Weka.


class DTreeError(ValueError):
    """Bad input. The message says where, what was expected and what came."""


# ======================================================================================
# 1. The chapter
# ======================================================================================
#
# The book copies the rows at every split. To be fast, and to grow C4.5 and CART too, the same
# steps here pass around a few records that later sections define:
#
#   job      the checked table and the options
#   node     the rows that reach one place in the tree
#   summary  their number (size), majority (answer), and how many disagree with it (error)
#   split    one feature's way to divide a node, with its score
#   test     the key of a branch; in the chapter, simply a value of the feature


def createDataSet(name: str = "loan") -> tuple[list[list[Any]], list[str]]:
    """Return (dataSet, labels): Li Hang's 'loan' applicants, or the book's five 'fish'.

    The loan features are age (0 young, 1 middle, 2 old), has a job (0 or 1), owns a home
    (0 or 1) and credit (0 fair, 1 good, 2 very good).
    """
    if name == "fish":
        fish: list[list[Any]] = [
            [1, 1, "yes"], [1, 1, "yes"], [1, 0, "no"], [0, 1, "no"], [0, 1, "no"],
        ]  # fmt: skip
        return fish, ["no surfacing", "flippers"]
    if name != "loan":
        raise DTreeError(f"name: expected 'loan' or 'fish', got {_brief(name)}")
    loan: list[list[Any]] = [
        [0, 0, 0, 0, "no"],  [0, 0, 0, 1, "no"],  [0, 1, 0, 1, "yes"],
        [0, 1, 1, 0, "yes"], [0, 0, 0, 0, "no"],  [1, 0, 0, 0, "no"],
        [1, 0, 0, 1, "no"],  [1, 1, 1, 1, "yes"], [1, 0, 1, 2, "yes"],
        [1, 0, 1, 2, "yes"], [2, 0, 1, 2, "yes"], [2, 0, 1, 1, "yes"],
        [2, 1, 0, 1, "yes"], [2, 1, 0, 2, "yes"], [2, 0, 0, 0, "no"],
    ]  # fmt: skip
    return loan, ["年龄", "有工作", "有自己的房子", "信贷情况"]


def calcShannonEnt(dataSet: DataSet) -> float:
    """Return the entropy of the classes in bits: H(D) = -sum of p * log2(p).

    >>> dataSet, labels = createDataSet()
    >>> round(calcShannonEnt(dataSet), 3)
    0.971
    """
    return _entropy(_classCounts(dataSet))


def _entropy(counts: Counts) -> float:
    total, bits = sum(counts), 0.0
    for count in counts:
        if count > 0:
            p = count / total
            bits -= p * log2(p)
    return bits


def splitDataSet(dataSet: DataSet, axis: int, value: Any) -> list[list[Any]]:
    """Return the rows that hold `value` in column `axis`, without that column.

    >>> dataSet, labels = createDataSet()
    >>> homeOwners = splitDataSet(dataSet, 2, 1)
    >>> len(homeOwners), homeOwners[0]
    (6, [0, 1, 0, 'yes'])
    """
    rows = _checkRows(dataSet)
    _checkAxis(axis, len(rows[0]))
    return [[*row[:axis], *row[axis + 1 :]] for row in rows if row[axis] == value]


def calcInfoGain(dataSet: DataSet, axis: int) -> float:
    """Return a feature's information gain: g(D, A) = H(D) - sum of |Di| / |D| * H(Di).

    There is a part Di for each value or, for a measurement, each side of its best threshold.
    _scoreFeature counts the classes in each part, and _gain below does the arithmetic.

    >>> dataSet, labels = createDataSet()
    >>> [round(calcInfoGain(dataSet, axis), 3) for axis in range(4)]
    [0.083, 0.324, 0.42, 0.363]
    """
    return _scoreFeature(dataSet, axis, "gain")


def _gain(impurity: Callable[[Counts], float], whole: Counts, parts: Collection[Counts]) -> float:
    """Return how far the impurity drops when `whole` is split into `parts`."""
    after = 0.0
    for part in parts:
        after += sum(part) * impurity(part)
    return impurity(whole) - after / sum(whole)


def chooseBestFeature(dataSet: DataSet) -> int | None:
    """Return the column of greatest gain, or None if no feature divides the rows.

    >>> dataSet, labels = createDataSet()
    >>> chooseBestFeature(dataSet)
    2
    """
    rows = _checkRows(dataSet)
    best = _choose(_Job(rows, range(len(rows[0]) - 1), {"algorithm": "ID3"}).root())
    return None if best is None else best.column.axis


chooseBestFeatureToSplit = chooseBestFeature  # Both names are in circulation.


def _choose(node: _Node) -> _Split | None:
    """Return the split with the highest score. The earlier column wins a tie."""
    best = None
    for split in _candidates(node):
        if best is None or split.score > best.score + _TIE:
            best = split
            if best.score >= node.ceiling:
                break  # A perfect split cannot be beaten.
    return best


def majorityCnt(classList: Iterable[Any]) -> Any:
    """Return the commonest class. The one seen first wins a tie.

    >>> dataSet, labels = createDataSet()
    >>> majorityCnt([row[-1] for row in dataSet])
    'yes'
    """
    return _vote(_countClasses(classList))


def _vote(counts: MutableMapping[Any, Any]) -> Any:
    most = max(counts.values()) * (1 - _TIE)  # Counts can be fractions, and so be rounded.
    for label, count in counts.items():
        if count >= most:
            return label


def createTree(
    dataSet: DataSet, labels: Labels, featLabels: list[Any] | None = None, **options: Any
) -> Tree:
    """Return the tree that the rows teach, and append the features it uses to `featLabels`.

    With no options this is ID3, and gives what the book's own recursion gives:

    >>> def bookTree(dataSet, labels):
    ...     classList = [row[-1] for row in dataSet]
    ...     best = chooseBestFeature(dataSet)
    ...     if len(set(classList)) == 1 or best is None:
    ...         return majorityCnt(classList)
    ...     rest = labels[:best] + labels[best + 1 :]
    ...     values = {row[best] for row in dataSet}
    ...     return {labels[best]: {v: bookTree(splitDataSet(dataSet, best, v), rest)
    ...                            for v in values}}
    >>> dataSet, labels = createDataSet()
    >>> createTree(dataSet, labels) == bookTree(dataSet, labels)
    True

    The options, none of which the chapter needs:

    algorithm    'ID3', 'C4.5' or 'CART'; by default ID3, or CART to predict a measurement
    criterion    'gain', 'ratio', 'gini' or 'twoing', in place of the algorithm's own score
    regression   whether the last column is a measurement; by default its values decide
    categorical  names of features to take as categories
    numeric      names of features to split at thresholds
    maxDepth     the most tests on a path; 200 by default and at most
    minSplit     the fewest rows in a node that is split
    minLeaf      the fewest rows in a branch (C4.5: in two of the branches, 2 by default)
    minGain      the least drop in impurity per row that is worth a split
    surrogates   stand-ins that CART keeps for each split; 5 if cells are missing, else 0
    prune        'none', 'error-based' (C4.5's default), 'pessimistic', 'minimum-error',
                 'reduced-error' or 'cost-complexity'
    confidence   for error-based pruning: 0.25 by default, and lower prunes more
    validation   rows for reduced-error pruning; by default a third of the rows is held out
    alpha        the price of a leaf in cost-complexity pruning; by default cross-validated
    seed         for those hold-outs and folds; 0 by default
    """
    if not isinstance(featLabels, (list, type(None))):
        raise DTreeError(f"featLabels: expected a list to fill, got {_brief(featLabels)}")
    tree = _train(_Job(dataSet, labels, options))  # _grow below, then any pruning
    if featLabels is not None:
        featLabels += [feature for feature in _testsByFeature(tree) if feature not in featLabels]
    return tree


def _grow(node: _Node) -> Tree:
    """Stop, choose, split, recurse. All three algorithms grow their trees here."""
    best = None if _reasonToStop(node) else _choose(node)
    node.job.watch(node, best)  # for explanations and progress
    if best is None or _gainsTooLittle(node, best):
        return node.summary.answer
    branches = Branches(node.summary, _findSurrogates(node, best))  # a dict that keeps counts
    tests = _tests(node.job, best.column, best.cut)
    for test, child in _children(node, best.column, tests, branches.surrogates):
        branches.add(test, _grow(child), child.summary)
    return {best.column.name: branches}


def _reasonToStop(node: _Node) -> str:
    options = node.job.options
    if node.isPure:
        return "all rows agree"
    if options.algorithm == "ID3" and node.summary.error < 1 - _CRUMB:
        return "less than one row disagrees"  # Missing values can split a row into fractions.
    if node.summary.size < max(options.minSplit, 2 * options.minLeaf) - _CRUMB:
        return "too few rows to split"
    if len(node.path) >= options.maxDepth:
        return "the depth limit is reached"
    return ""


def _gainsTooLittle(node: _Node, best: _Split) -> bool:
    least = node.job.options.minGain  # By default even 0 will do: XOR pays off a level down.
    return bool(least) and _drop(node, best) < least * (1 - _TIE)


def classify(tree: Tree, labels: Labels, testVec: Row) -> Any:
    """Return the tree's answer for a row that has one value for each name in `labels`.

    >>> featLabels = []
    >>> tree = createTree(*createDataSet(), featLabels)
    >>> featLabels, classify(tree, featLabels, [0, 1])
    (['有自己的房子', '有工作'], 'yes')
    """
    try:
        node, spare = tree, len(testVec) - len(labels)
        for _ in _LEVELS:  # The book's walk: read the feature, and follow the row's branch.
            if type(node) is not dict:
                break
            [feature] = node
            branches = node[feature]
            value = testVec[labels.index(feature)]
            node = branches[value if value in branches else _match(branches, value)]
        isSound = not spare or (spare == 1 and type(testVec[-1]) is type(node))  # a class
        if isSound and type(node) in _PLAIN and type(testVec) in _LISTS:
            return node
    except (LookupError, TypeError, ValueError, AttributeError):
        pass
    # A missing value, a value with no branch, or a mistake: section 4 tells them apart.
    return _vote(_ballots(_walk(tree, labels, testVec)))


def getNumLeafs(tree: Tree) -> int:
    """Return the number of leaves. Each split turns one leaf into several.

    >>> getNumLeafs(createTree(*createDataSet()))
    3
    """
    return 1 + sum(len(branches) - 1 for _, branches, _ in _forks(tree))


def getTreeDepth(tree: Tree) -> int:
    """Return the number of tests on the longest path.

    >>> getTreeDepth(createTree(*createDataSet()))
    2
    """
    return max((depth for _, _, depth in _forks(tree)), default=0)


# The chapter ends here. Its storeTree and grabTree are in section 7, createPlot in section 6.


# ======================================================================================
# 2. Scoring splits
# ======================================================================================


def calcGini(dataSet: DataSet) -> float:
    """Return the Gini index of the classes: Gini(D) = 1 - sum of p * p.

    >>> round(calcGini(createDataSet()[0]), 3)
    0.48
    """
    return _gini(_classCounts(dataSet))


def calcGainRatio(dataSet: DataSet, axis: int) -> float:
    """Return a feature's gain divided by the entropy of its branch sizes.

    >>> dataSet, labels = createDataSet()
    >>> [round(calcGainRatio(dataSet, axis), 3) for axis in range(4)]
    [0.052, 0.352, 0.433, 0.232]
    """
    return _scoreFeature(dataSet, axis, "ratio")


def _scoreFeature(dataSet: DataSet, axis: int, criterion: str) -> float:
    rows = _checkRows(dataSet)
    _checkAxis(axis, len(rows[0]) - 1)
    options = {"algorithm": "ID3", "criterion": criterion}
    best = _choose(_Job([(row[axis], row[-1]) for row in rows], [axis], options).root())
    return 0.0 if best is None else max(best.score, 0.0)


def _gini(counts: Counts) -> float:
    return 1 - sum(map(mul, counts, counts)) / sum(counts) ** 2


def _twoing(_: object, whole: Counts, parts: Collection[Counts]) -> float:
    """Return pL * pR / 4 * (sum over the classes of |p(class | L) - p(class | R)|) ** 2."""
    left, right = parts
    nLeft, nRight = sum(left), sum(right)
    distance = sum(abs(a / nLeft - b / nRight) for a, b in zip(left, right))
    return nLeft * nRight * (distance / sum(whole)) ** 2 / 4


class _Criterion(NamedTuple):
    measure: str  # what explanations call the impurity
    impurity: Callable[[Counts], float]
    gain: Callable[[Any, Counts, Collection[Counts]], float] = _gain
    algorithms: tuple[str, ...] = ("ID3", "CART")
    isRatio: bool = False
    shortcut: str = ""  # names the running sum that _sweep may keep in place of calling `gain`


# Regression needs no score of its own. Scale a node's targets to run from 0 to 1, and count a
# row as y of one class and 1 - y of another: the drop in Gini is twice the drop in variance.
_CRITERIA = {
    "gain": _Criterion("entropy", _entropy, _gain, ("ID3", "C4.5", "CART"), shortcut="logs"),
    "ratio": _Criterion("entropy", _entropy, _gain, ("ID3", "C4.5"), isRatio=True, shortcut="logs"),
    "gini": _Criterion("Gini", _gini, _gain, ("ID3", "CART"), shortcut="squares"),
    "twoing": _Criterion("Gini", _gini, _twoing, ("CART",)),
    "variance": _Criterion("variance", _gini, _gain, ("CART",), shortcut="squares"),
}


class _Split(NamedTuple):
    """The best way to divide a node's rows by one feature."""

    score: float  # what the chooser compares: the gain, or the gain ratio
    gain: float
    column: _Column
    parts: Collection[Counts]  # for each branch, among the rows whose value is known
    cut: Any  # the two values either side of a threshold, or the codes of each branch
    penalty: float  # what C4.5 took off the gain for the choice of threshold


class _Summary(NamedTuple):
    """What a tree remembers of the training rows that reached one node."""

    answer: Any  # the majority or the mean
    size: float
    error: float  # the weight outside the majority, or the sum of squared errors
    counts: dict[Any, float]  # by class, in the table's order; empty for regression


class _Node:
    """The training rows at one place in a growing tree.

    Keeping them in groups makes counting the classes free. A row weighs 1, unless a missing
    value has shared it out among branches. In regression all rows are in class 0.
    """

    def __init__(self, job: _Job, groups: Groups, path: Path = (), classes: Labels = ()) -> None:
        self.job, self.groups, self.path = job, groups, path
        self.span = 0.0  # of the targets, in regression
        classes = classes or job.classes
        self.summary = self.count(classes) if classes else self.average()
        self.isPure = not self.span and len(self.summary.counts) < 2

    def count(self, classes: Labels) -> _Summary:
        self.totals: dict[int, float] = {}
        for (k, weight), rows in sorted(self.groups.items()):
            self.totals[k] = self.totals.get(k, 0.0) + weight * len(rows)
        self.whole = tuple(self.totals.values())
        counts = {classes[k]: total for k, total in self.totals.items()}
        answer, size = _vote(counts), fsum(self.whole)
        return _Summary(answer, size, size - counts[answer], counts)

    def average(self) -> _Summary:
        ys = [self.job.answers[row] for row in self.groups[0, 1.0]]
        self.low, size = min(ys), len(ys)
        ys = [y - self.low for y in ys]  # A large offset would drown the differences.
        self.span, mean = max(ys), fsum(ys) / size
        scaled = size * mean / (self.span or 1)
        self.whole = (scaled, size - scaled)
        return _Summary(self.low + mean, size, fsum([(y - mean) ** 2 for y in ys]), {})

    @cached_property
    def rows(self) -> list[int]:
        return sorted(chain(*self.groups.values()))

    @cached_property
    def ceiling(self) -> float:
        """The score of a split whose branches are all pure."""
        criterion = self.job.criterion
        return (1 if criterion.isRatio else criterion.impurity(self.whole)) - _TIE

    @cached_property
    def cases(self) -> dict[int, tuple[int, float]]:
        """For each row, its class's place in the counts and its weight."""
        slots, cases = {k: slot for slot, k in enumerate(self.totals)}, {}
        for (k, weight), rows in self.groups.items():
            cases.update(dict.fromkeys(rows, (slots[k], weight)))
        return cases

    @cached_property
    def amounts(self) -> dict[int, float]:
        """For each row, how much of it belongs to the first of two classes."""
        if self.span:
            ys, low, span = self.job.answers, self.low, self.span
            return {row: (ys[row] - low) / span for row in self.rows}
        return dict.fromkeys(self.rows, 0.0) | dict.fromkeys(self.groups[min(self.groups)], 1.0)

    @cached_property
    def lanes(self) -> list[Counts]:
        """The class counts of every category that _pack has given a byte."""
        packed, width = self.job.packed.__getitem__, self.job.width
        batches: dict[int, list[Iterable[float]]] = {k: [] for k in self.totals}
        for (k, weight), rows in self.groups.items():
            for i in range(0, len(rows), 255):  # A byte can count no further.
                counts = sum(map(packed, rows[i : i + 255])).to_bytes(width, "little")
                batches[k].append(counts if weight == 1 else map(mul, counts, repeat(weight)))
        return list(zip(*[map(sum, zip(*b)) if len(b) > 1 else b[0] for b in batches.values()]))


def _candidates(node: _Node) -> Iterable[_Split]:
    """Return the best split of each feature that may be chosen, in column order."""
    offers = map(_bestSplit, repeat(node), node.job.columns)
    splits = (offer for offer in offers if not isinstance(offer, str))
    return _quinlansShortlist(node, list(splits)) if node.job.algorithm.quinlan else splits


def _quinlansShortlist(node: _Node, splits: list[_Split]) -> list[_Split]:
    """Keep the splits of at least average gain, since the ratio alone favours lopsided ones."""
    least = _averageGain(node, splits) - 0.001  # Quinlan's margin
    return [split for split in splits if split.gain >= least and split.score > _CRUMB]


def _averageGain(node: _Node, splits: list[_Split]) -> float:
    """Return the mean gain, leaving out features with so many values that they inflate it."""
    many = 0.3 * len(node.job.rows) - _CRUMB
    gains = [split.gain for split in splits if len(split.column.values) < many]
    if not gains and all(len(column.values) >= many for column in node.job.columns):
        gains = [split.gain for split in splits]
    return fsum(gains) / len(gains) if gains else inf


def _bestSplit(node: _Node, column: _Column) -> _Split | str:
    """Return the best split of one feature, or the reason why it has none."""
    if column.kind == "numeric":
        return _bestThreshold(node, column)
    tally = _tally(node, column)
    if len(tally) < 2:
        return "one value here"
    known = tuple(map(sum, zip(*tally.values()))) if column.hasGaps else node.whole
    if node.job.algorithm.binary:
        return _bestSubset(node, column, known, tally)
    if least := node.job.options.minLeaf:
        enough = sum([sum(part) >= least - _CRUMB for part in tally.values()])
        if enough < (2 if node.job.algorithm.quinlan else len(tally)):
            return "branches too small"
    criterion, parts = node.job.criterion, tally.values()
    return _scoreSplit(node, column, criterion.gain(criterion.impurity, known, parts), parts, tally)


def _scoreSplit(
    node: _Node, column: _Column, gain: float, parts: Collection[Counts], cut: Any, cuts: int = 1
) -> _Split:
    """Return a split's score, given its gain among the rows whose value is known."""
    penalty = 0.0
    if column.hasGaps:
        gain *= sum(map(sum, parts)) / node.summary.size  # Rows without the value gain nothing.
    if node.job.algorithm.quinlan:
        penalty = log2(cuts) / node.summary.size  # the bits it takes to name one of the cuts
        gain -= penalty
    score = gain / _splitInfo(node, parts) if node.job.criterion.isRatio else gain
    return _Split(score, gain, column, parts, cut, penalty)


def _splitInfo(node: _Node, parts: Collection[Counts]) -> float:
    """Return the entropy of the branch sizes. Rows without the value count as one more."""
    sizes = tuple(map(sum, parts))
    return _entropy((*sizes, node.summary.size - sum(sizes))) or inf


def _drop(node: _Node, split: _Split) -> float:
    """Return the drop in impurity per row in the user's units: bits, Gini or variance."""
    known = tuple(map(sum, zip(*split.parts)))
    drop = _gain(node.job.criterion.impurity, known, split.parts) * sum(known) / node.summary.size
    return max(drop - split.penalty, 0.0) * (node.span**2 / 2 if node.span else 1)


# ---- Categories ----


def _pack(columns: list[_Column], height: int) -> tuple[list[int], int]:
    """Return each row as a big integer, with a byte for each category that is 1 if it has it.

    Adding such rows counts all the categories of all the features in one C-level call. Only
    features with few categories are packed, and each is told where its bytes lie.
    """
    lanes: list[bytes] = []
    for column in columns:
        if 0 < len(column.values) <= 12:  # More would outweigh the table itself.
            codes, start = str(column.cells).encode(), len(lanes)
            for code in column.values:
                lanes.append(codes.translate(bytes(ord(code)) + b"\1" + bytes(255 - ord(code))))
            column.lanes = slice(start, len(lanes))
    block, number = b"".join(lanes), int.from_bytes
    return [number(block[row::height], "little") for row in range(height)], len(lanes)


def _tally(node: _Node, column: _Column) -> dict[str, Counts]:
    """Return the class counts for each code of the column that occurs in the node."""
    if column.lanes and not node.span:
        return {
            code: part for code, part in zip(column.values, node.lanes[column.lanes]) if any(part)
        }
    tally = _tallyRows(node, node.rows, column.cells)
    return {code: tuple(tally[code]) for code in sorted(tally) if code != _GAP}


def _tallyRows(node: _Node, rows: Iterable[int], cells: Sequence[Any]) -> dict[Any, list[float]]:
    tally: dict[Any, list[float]] = defaultdict(([0.0] * len(node.whole)).copy)
    if node.span:
        amounts = node.amounts
        for row in rows:
            part, amount = tally[cells[row]], amounts[row]
            part[0] += amount
            part[1] += 1.0 - amount
    else:
        cases = node.cases
        for row in rows:
            slot, weight = cases[row]
            tally[cells[row]][slot] += weight
    return tally


_MAX_EXHAUSTIVE = 12  # Up to this many categories, trying all 2,047 subsets is affordable.


def _bestSubset(
    node: _Node, column: _Column, known: Counts, tally: dict[str, Counts]
) -> _Split | str:
    """Return the best division of the categories into two groups."""
    criterion, least = node.job.criterion, node.job.options.minLeaf
    best, most, limit = None, -inf, sum(known) - least
    for members, left in _subsets(list(tally.values()), known, least):
        if least - _CRUMB <= sum(left) <= limit + _CRUMB:
            parts = left, tuple(map(sub, known, left))
            gain = criterion.gain(criterion.impurity, known, parts)
            if gain > most:
                best, most = (members, parts), gain + _TIE
    if best is None:
        return "branches too small"
    members, parts = best
    sides: tuple[list[str], list[str]] = [], []
    for i, code in enumerate(tally):
        sides[(members >> i ^ members) & 1].append(code)  # The first category goes left.
    return _scoreSplit(node, column, most - _TIE, parts if members & 1 else parts[::-1], sides)


def _subsets(parts: list[Counts], known: Counts, least: float) -> Iterator[tuple[int, Counts]]:
    """Yield the subsets worth trying, each as (a bit for every member, their counts).

    With two classes or a measurement, the best subset is a prefix of the categories in
    order of share (Breiman), unless minLeaf rules that one out.
    """

    def join(subset: tuple[int, Counts], i: int) -> tuple[int, Counts]:
        return subset[0] | 1 << i, tuple(map(add, subset[1], parts[i]))

    orderIsExact = len(known) == 2 and (least <= 1 or min(map(sum, parts)) >= least)
    if len(parts) == 2 or (len(parts) <= _MAX_EXHAUSTIVE and not orderIsExact):
        subsets = [(1, parts[0])]
        for i in range(1, len(parts)):
            subsets += [join(subset, i) for subset in subsets]
        yield from subsets[:-1]
    else:
        for positions in _positions(parts, known):
            first, *middle, _ = sorted(range(len(parts)), key=positions.__getitem__)
            yield from accumulate(middle, join, initial=(1 << first, parts[first]))


def _positions(parts: list[Counts], known: Counts) -> Iterator[list[float]]:
    """Yield ways to place the categories along a line.

    First by their share of the largest class. Then, with more than two classes, along the
    direction in which their shares differ most: the principal component, by power iteration.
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


# ---- Thresholds ----

Sweep = tuple[int, Collection[Counts], float, int]  # (rows left of the cut, parts, gain, cuts)


def _bestThreshold(node: _Node, column: _Column) -> _Split | str:
    """Return the cut of greatest gain. The lowest wins a tie."""
    job, least, cells = node.job, node.job.options.minLeaf, column.cells
    rows, known = _sortRows(node, column)
    if not rows or cells[rows[0]] == cells[rows[-1]]:
        return "one value here"
    if job.algorithm.quinlan:  # He asks for a tenth of an average class, up to 25 rows.
        least = max(least, min(0.1 * sum(known) / len(job.classes), 25))
    isSimple = len(known) == 2 and job.algorithm.binary and job.criterion.shortcut == "squares"
    end, parts, gain, cuts = (_sweepTwo if isSimple else _sweep)(node, cells, rows, known, least)
    if not end:
        return "branches too small"
    split = _scoreSplit(node, column, gain, parts, (cells[rows[end - 1]], cells[rows[end]]), cuts)
    if job.algorithm.quinlan and split.gain < _CRUMB:
        return f"its gain is less than the threshold's cost, {split.penalty:.3f}"
    return split


def _sortRows(node: _Node, column: _Column) -> tuple[list[int], Counts]:
    """Return the rows whose value is known, in order of that value, and their counts."""
    cells = column.cells
    if not column.hasGaps:
        return sorted(node.rows, key=cells.__getitem__), node.whole
    unknown = _tallyRows(node, [row for row in node.rows if cells[row] is None], cells)[None]
    rows = [row for row in node.rows if cells[row] is not None]
    return sorted(rows, key=cells.__getitem__), tuple(map(sub, node.whole, unknown))


# Most of the time on a numeric table goes here, so Gini and entropy are not worked out afresh
# at each cut. Both depend on a sum with one term for each class (n * n, or n * log2(n)), and
# moving a row changes only its own class's term. Any other criterion is simply called.
def _sweep(node: _Node, cells: Row, rows: list[int], known: Counts, least: float) -> Sweep:
    """Move the sorted rows to the left one by one, and return the best place to stop."""
    rule, cases, total = node.job.criterion, node.cases, sum(known)
    squares, logs = rule.shortcut == "squares", rule.shortcut == "logs"
    least = max(least - _CRUMB, _CRUMB)
    left, size, limit, tie = [0.0] * len(known), 0.0, total - least, _TIE * total
    below, above = 0.0, sum(map(mul, known, known))  # the sums of squares on each side
    change, terms = 0.0, [n * log2(n) if n > 0 else 0.0 for n in known if logs]
    last, most, cuts, best = cells[rows[0]], -inf, 0, (rows[0], left)
    for row in rows:
        value = cells[row]
        if value != last:
            last = value
            if least <= size and size <= limit:
                rest = total - size
                cuts += 1
                if squares:
                    merit = below / size + above / rest
                elif logs:
                    merit = change - size * log2(size) - rest * log2(rest)
                else:
                    sides = tuple(left), tuple(map(sub, known, left))
                    merit = total * rule.gain(rule.impurity, known, sides)
                if merit > most:
                    most, best = merit + tie, (row, left[:])
        slot, weight = cases[row]
        size += weight
        left[slot] = moved = left[slot] + weight
        stay = known[slot] - moved
        if squares:
            below += weight * (moved + moved - weight)
            above -= weight * (stay + stay + weight)
        elif logs:
            term = moved * log2(moved) + (stay * log2(stay) if stay > 0.0 else 0.0)
            change += term - terms[slot]
            terms[slot] = term
    end, parts = rows.index(best[0]), (tuple(best[1]), tuple(map(sub, known, best[1])))
    return end, parts, end and rule.gain(rule.impurity, known, parts), cuts


# With two classes, and so in regression, one running sum is enough, and much faster.
# If the first i of n rows hold d more of one class than their share, the gain in Gini is
# 2 * d * d / (i * (n - i)).
def _sweepTwo(node: _Node, cells: Row, rows: list[int], known: Counts, least: int) -> Sweep:
    n = len(rows)
    end, left, peak = _peak(node, cells, rows, 0.0, known[0] / n, _giniScales(n, least))
    return end, (left, (known[0] - left[0], known[1] - left[1])), 2 * peak * peak, 1


def _peak(
    node: _Node, cells: Row, rows: list[int], start: float, share: float, scales: list[float]
) -> tuple[int, Counts, float]:
    """Find the cut where abs(start + d) * scale peaks: (rows to its left, their counts, peak)."""
    amounts, last, d, most, best = node.amounts, rows[0], start, -1.0, (rows[0], start)
    for row, scale in zip(rows, scales):
        if abs(d) * scale > most and cells[row] != cells[last]:
            most, best = abs(d) * scale + _TIE, (row, d)
        d += amounts[row] - share
        last = row
    end = rows.index(best[0])
    first = best[1] - start + share * end
    return end, (first, end - first), most - _TIE


@lru_cache(maxsize=2)
def _giniScales(n: int, least: int) -> list[float]:
    """Return a factor for each cut: NaN, which never wins, where a side is too small."""
    return [nan] * least + [1 / sqrt(i * (n - i)) for i in range(least, n - least + 1)]


_DECIMALS = Context(prec=40)  # In binary, halfway from 0.198 to 0.211 is 0.20450000000000002.


def _midpoint(low: float, high: float) -> float:
    """Return a tidy t with low <= t < high: halfway, if there is a float between them."""
    middle = float(_DECIMALS.divide(_DECIMALS.add(Decimal(str(+low)), Decimal(str(+high))), 2))
    return middle if low <= middle < high else low


def _trainingValue(column: _Column, low: float, high: float) -> float:
    """Return C4.5's threshold: the greatest value in the table that is not above the midpoint."""
    slack = 4 * ulp(max(abs(low), abs(high)))  # A value may equal the midpoint only on paper.
    end = bisect_right(column.ordered, _midpoint(low, high) + slack)
    return column.ordered[min(end, bisect_left(column.ordered, high)) - 1]


# ---- Dividing the rows, and missing values ----

Surrogates = list[tuple[Any, dict[Key, int], float]]  # (feature, test -> branch, agreement)
Mimic = tuple[float, "_Column", Any, tuple[int, int]]  # (rows that agree, column, cut, branches)


def _tests(job: _Job, column: _Column, cut: Any) -> list[Key]:
    """Return the keys that the branches of a split get in the tree."""
    if column.kind == "numeric":
        threshold = _trainingValue(column, *cut) if job.algorithm.quinlan else _midpoint(*cut)
        return [("<=", threshold), (">", threshold)]
    if job.algorithm.binary:
        return [("in", tuple([column.values[code] for code in side])) for side in cut]
    return [column.values[code] for code in cut]


def _children(
    node: _Node, column: _Column, tests: list[Key], surrogates: Surrogates | None
) -> Iterator[tuple[Key, _Node]]:
    """Yield each test with the node that it leads to, placing rows that lack the value too."""
    for cache in ("rows", "cases", "amounts"):  # A deep tree must not keep one for every level.
        vars(node).pop(cache, None)
    *sides, unknown = _deal(node.groups, column, tests)
    if unknown and surrogates is None:
        _shareOut(unknown, sides)
    elif unknown and surrogates is not None:  # Such a row goes whole, as a stand-in says.
        for feature, routes, _ in surrogates:
            *placed, unknown = _deal(unknown, node.job.byName[feature], list(routes))
            for groups, way in zip(placed, routes.values()):
                _merge(sides[way], groups)
        _merge(max(sides, key=_size), unknown)
    for test, groups in zip(tests, sides):
        yield test, _Node(node.job, groups, (*node.path, (column.name, test)))


def _shareOut(unknown: Groups, sides: list[Groups]) -> None:
    """Send every row that lacks the value down every branch, with that branch's share of it."""
    sizes = list(map(_size, sides))
    total = fsum(sizes)
    for side, size in zip(sides, sizes):
        if size / total > _CRUMB:
            _merge(side, unknown, size / total)


def _size(groups: Groups) -> float:
    return fsum([weight * len(rows) for (_, weight), rows in groups.items()])


def _merge(groups: Groups, more: Groups, share: float = 1.0) -> None:
    for (k, weight), rows in more.items():
        groups.setdefault((k, weight * share), []).extend(rows)


def _deal(groups: Groups, column: _Column, tests: list[Key]) -> list[Groups]:
    """Return the rows that pass each test, and last the rows that pass none."""
    cells, isNumeric = column.cells, column.kind == "numeric"
    sides: list[Groups] = [{} for _ in range(len(tests) + 1)]
    ways: dict[Any, int] = {False: 0, True: 1}
    if not isNumeric:
        ways = {column.codes[value]: way for way, t in enumerate(tests) for value in _members(t)}
    for key, rows in groups.items():
        piles = defaultdict(list)
        if isNumeric:
            threshold = tests[0][1]
            for row in rows:
                piles[None if cells[row] is None else cells[row] > threshold].append(row)
        else:
            for row in rows:
                piles[cells[row]].append(row)
        for label, pile in piles.items():
            sides[ways.get(label, -1)].setdefault(key, []).extend(pile)
    return sides


def _members(test: Key) -> Sequence[Any]:
    """Return the values that a test names: its category, its subset or its threshold."""
    return (test,) if type(test) is not tuple else test[1] if test[0] == "in" else test[1:]


def _findSurrogates(node: _Node, split: _Split) -> Surrogates | None:
    """Return CART's stand-ins for a split: the other features that best mimic it."""
    job, wanted = node.job, node.job.options.surrogates
    if not wanted:
        return [] if job.algorithm.binary else None
    dealt = _deal(node.groups, split.column, _tests(job, split.column, split.cut))
    left, right, unknown = (list(chain(*groups.values())) for groups in dealt)
    sides = _Node(job, {(0, 1.0): left, (1, 1.0): right}, classes=["left", "right"])
    found = [
        _mimicByThreshold(sides, column, unknown)
        if column.kind == "numeric"
        else _mimic(sides, column)
        for column in job.columns
        if column is not split.column
    ]
    useful = [mimic for mimic in found if mimic[0] > max(sides.whole)]  # beats the larger branch
    useful.sort(key=itemgetter(0), reverse=True)
    return [
        (column.name, dict(zip(_tests(job, column, cut), ways)), agreed / len(sides.rows))
        for agreed, column, cut, ways in useful[:wanted]
    ]


def _mimic(sides: _Node, column: _Column) -> Mimic:
    """Send each category the way that most of its rows went."""
    tally = _tally(sides, column)
    usual = sum(a - b for a, b in tally.values()) <= 0  # the side for a category that is tied
    codes: tuple[list[str], list[str]] = [], []
    for code, (a, b) in tally.items():
        codes[usual if a == b else b > a].append(code)
    return sum(map(max, tally.values())), column, codes, (0, 1)


def _mimicByThreshold(sides: _Node, column: _Column, unknown: list[int]) -> Mimic:
    """Find the cut that agrees most, either way round, with at least 2 rows on each side."""
    rows, (lefts, rights) = _sortRows(sides, column)
    if len(rows) < 4:
        return 0, column, None, (0, 1)
    scales = [nan, nan] + [1.0] * (len(rows) - 3)
    # Counting from half the surplus of rights, abs(d) is how far the agreement exceeds half.
    end, (a, b), _ = _peak(sides, column.cells, rows, (rights - lefts) / 4, 0.5, scales)
    same, crossed = a + rights - b, b + lefts - a
    low, high = column.cells[rows[end - 1]], column.cells[rows[end]]
    # Rows with no side cannot agree, but their values still decide where the midpoint falls.
    values = [column.cells[row] for row in unknown]
    high = min([high, *(value for value in values if value is not None and value > low)])
    return max(same, crossed), column, (low, high), (0, 1) if same >= crossed else (1, 0)


# ======================================================================================
# 3. Setting up
# ======================================================================================


class _Algorithm(NamedTuple):
    criterion: str
    prune: str
    minLeaf: int
    binary: bool  # two subsets and surrogates, not a branch a value and fractional rows
    quinlan: bool  # C4.5's shortlist, thresholds and collapsing


_ALGORITHMS = {
    "ID3": _Algorithm("gain", "none", minLeaf=0, binary=False, quinlan=False),
    "C4.5": _Algorithm("ratio", "error-based", minLeaf=2, binary=False, quinlan=True),
    "CART": _Algorithm("gini", "none", minLeaf=1, binary=True, quinlan=False),
}


class _Options(NamedTuple):
    """createTree's options. None stands for a default that depends on the rest."""

    algorithm: Any = None
    criterion: Any = None
    regression: Any = None
    categorical: Any = ()
    numeric: Any = ()
    maxDepth: Any = _MAX_DEPTH
    minSplit: Any = 2
    minLeaf: Any = None
    minGain: Any = 0.0
    surrogates: Any = None
    prune: Any = None
    confidence: Any = None
    validation: Any = None
    alpha: Any = None
    seed: Any = 0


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
_PRUNED_BY = {
    "validation": "reduced-error",
    "alpha": "cost-complexity",
    "confidence": "error-based",
}


def _checkOption(name: str, value: Any) -> Any:
    """Return the option's value in its standard form."""
    tables: dict[str, Any] = {"algorithm": _ALGORITHMS, "criterion": _CRITERIA, "prune": _PRUNERS}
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
    elif name == "regression" and value not in (True, False):
        raise DTreeError(f"regression: expected True or False, got {_brief(value)}")
    elif name in ("categorical", "numeric"):
        return _asList(value)
    return value


def _settle(given: dict[str, Any], targets: list[Any]) -> _Options:
    """Return the options with every default filled in."""
    if unknown := given.keys() - _Options._fields:
        raise DTreeError(
            f"no option {min(unknown)!r}; expected one of {', '.join(_Options._fields)}"
        )
    chosen = {name: _checkOption(name, value) for name, value in given.items() if value is not None}
    if "regression" not in chosen:
        mayRegress = chosen.get("algorithm", "CART") == "CART"
        isAsked = chosen.get("criterion") == "variance"
        chosen["regression"] = mayRegress and (isAsked or _areMeasurements(targets))
    algorithm = _ALGORITHMS[
        chosen.setdefault("algorithm", "CART" if chosen["regression"] else "ID3")
    ]
    implied = [_PRUNED_BY[name] for name in ("validation", "alpha") if name in chosen]
    chosen.setdefault("prune", implied[0] if implied else algorithm.prune)
    chosen.setdefault("criterion", "variance" if chosen["regression"] else algorithm.criterion)
    chosen.setdefault("minLeaf", algorithm.minLeaf)
    options = _Options(**chosen)
    _checkCombination(options)
    return options


def _checkCombination(options: _Options) -> None:
    algorithm, criterion, prune = options.algorithm, options.criterion, options.prune
    if options.regression and algorithm != "CART":
        raise DTreeError(f"regression needs algorithm CART, not {algorithm}")
    if algorithm not in (allowed := _CRITERIA[criterion].algorithms):
        raise DTreeError(f"criterion {criterion} needs {' or '.join(allowed)}, not {algorithm}")
    if options.regression != (criterion == "variance"):
        task = "the last column is a measurement" if options.regression else "these are classes"
        raise DTreeError(f"criterion {criterion} does not fit: {task} (see the regression option)")
    if options.regression and not _PRUNERS[prune].regresses:
        raise DTreeError(f"{prune} pruning counts wrong classes, so it cannot prune a regression")
    if options.surrogates is not None and algorithm != "CART":
        raise DTreeError(f"surrogates need algorithm CART, not {algorithm}")
    for name, method in _PRUNED_BY.items():
        if getattr(options, name) is not None and prune != method:
            raise DTreeError(f"{name} is for {method} pruning, but prune is {prune}")


def _areMeasurements(targets: list[Any]) -> bool:
    """Tell a last column of measurements from one of classes."""
    values = set(targets)
    if not set(map(type, values)) <= {int, float}:
        return False
    if any(value % 1 for value in values):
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


def _areCodes(values: Collection[Any]) -> bool:
    return len(values) < 20 and all(value in range(-9, 10) for value in values)


# ---- The table ----

_PLAIN, _LISTS = {str, int, float, bool}, {list, tuple}
_GAP = "\0"  # the code of a missing category


class _Column:
    """One feature. Numbers stay as they are; each category becomes a one-character code."""

    def __init__(self, axis: int, name: Any, rows: DataSet, options: _Options) -> None:
        self.axis, self.name = axis, name
        self.lanes: slice | None = None
        cells, distinct = _readColumn(rows, axis, f"feature {_brief(name)}")
        self.hasGaps = distinct.pop(None, True) is None
        self.kind = _kindOfFeature(name, distinct, options)
        self.values: dict[str, Any] = {}
        if self.kind != "numeric":
            if len(distinct) > 1_000_000:
                raise DTreeError(f"feature {_brief(name)} has over 1,000,000 categories")
            self.values = {chr(code): value for code, value in enumerate(distinct, 1)}
        self.codes = {None: _GAP, **{value: code for code, value in self.values.items()}}
        self.cells: Sequence[Any] = cells
        if self.kind != "numeric":
            self.cells = "".join(map(self.codes.__getitem__, cells))

    @cached_property
    def ordered(self) -> list[float]:
        return sorted(set(self.cells) - {None})


def _readColumn(rows: DataSet, axis: int, where: str) -> tuple[list[Any], dict[Any, None]]:
    """Return a column as plain values, and its distinct values in order of appearance."""
    cells = list(map(itemgetter(axis), rows))
    with suppress(TypeError, OverflowError):  # Most columns need no work cell by cell.
        distinct = dict.fromkeys(cells)
        values = distinct.keys() - {None} if None in distinct else distinct
        types = set(map(type, values))
        if types <= {str} or (types <= _PLAIN and all(map(isfinite, values))):
            return cells, distinct
    cells = list(map(_plain, cells))
    for number, cell in enumerate(cells, 1):
        if cell is not None and not _isValue(cell):
            expected = "text, a finite number or None"
            raise DTreeError(f"row {number}, {where}: expected {expected}, got {_brief(cell)}")
    return cells, dict.fromkeys(cells)


def _plain(value: Any) -> Any:
    """Return NumPy's scalars and other numbers as Python's own, and NaN as None."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    elif hasattr(value, "as_integer_ratio") and not isinstance(value, int):  # such as a Decimal
        value = float(value)
    isGap = value != value if isinstance(value, float) else type(value).__name__ == "NAType"
    return None if isGap else value


def _isValue(value: Any) -> bool:
    """Tell whether something can be a category, a number to compare, or a leaf."""
    if isinstance(value, (int, float)):
        return abs(value) <= sys.float_info.max
    return not (value is None or value.__hash__ is None or isinstance(value, (tuple, frozenset)))


def _kindOf(values: Iterable[Any]) -> str:
    """Return what some categories are: 'text', 'boolean', 'codes' (numbers) or 'mixed'."""
    names = {str: "text", bool: "boolean", int: "codes", float: "codes"}
    kinds = {names.get(kind, "mixed") for kind in set(map(type, values))} or {"text"}
    return kinds.pop() if len(kinds) == 1 else "mixed"


def _kindOfFeature(name: Any, values: Collection[Any], options: _Options) -> str:
    kind = _kindOf(values)
    if name in options.categorical:
        return kind
    if kind == "codes" and name not in options.numeric:
        return kind if options.algorithm == "ID3" and _areCodes(values) else "numeric"
    if name in options.numeric or (kind == "mixed" and {int, float} & set(map(type, values))):
        for value in values:
            if not isinstance(value, (int, float)):
                raise DTreeError(
                    f"feature {_brief(name)}: expected numbers, got {_brief(value)}; write None "
                    "for a missing value, or name the feature in categorical="
                )
        return "numeric"
    return kind


class _Job:
    """A checked table with its settled options: all that growing a tree needs."""

    def __init__(self, dataSet: DataSet, labels: Labels, options: dict[str, Any]) -> None:
        self.labels = _checkLabels(labels)
        self.rows, self.answers = _labelledRows(dataSet, len(self.labels))
        self.given, self.options = options, _settle(options, self.answers)
        self.algorithm = _ALGORITHMS[self.options.algorithm]
        self.criterion = _CRITERIA[self.options.criterion]
        self.readTargets()
        self.readFeatures()
        self.source = labels if isinstance(labels, _Labels) else _Labels(self.labels)
        self.tick: Callable[[], None] = lambda: None  # called at every node, to show progress
        self.log: list[str] | None = None  # a list, if the work is to be explained

    def readTargets(self) -> None:
        if self.options.regression:
            _checkMeasurements(self.answers)
            self.classes, self.classNumbers = [], [0] * len(self.rows)
        else:
            self.classes = list(dict.fromkeys(self.answers))
            numbers = {label: k for k, label in enumerate(self.classes)}
            self.classNumbers = list(map(numbers.__getitem__, self.answers))

    def readFeatures(self) -> None:
        options = self.options
        for name in chain(options.categorical, options.numeric):
            if name not in self.labels:
                raise DTreeError(f"no feature {_brief(name)} among {_brief(self.labels)}")
            if name in options.categorical and name in options.numeric:
                raise DTreeError(f"feature {_brief(name)} cannot be both categorical and numeric")
        self.columns = [_Column(i, name, self.rows, options) for i, name in enumerate(self.labels)]
        self.byName = {column.name: column for column in self.columns}
        if self.algorithm.binary and options.surrogates is None:
            hasGaps = any(column.hasGaps for column in self.columns)
            self.options = options._replace(surrogates=5 if hasGaps else 0)
        self.packed, self.width = _pack(self.columns, len(self.rows))

    def root(self, rows: Iterable[int] | None = None) -> _Node:
        byClass = defaultdict(list)
        for row in range(len(self.rows)) if rows is None else rows:
            byClass[self.classNumbers[row]].append(row)
        return _Node(self, {(k, 1.0): group for k, group in byClass.items()})

    def watch(self, node: _Node, best: _Split | None) -> None:
        self.tick()
        if self.log is not None:
            self.log += _explainNode(node, best)

    def note(self, line: str) -> None:
        if self.log is not None:
            self.log.append(line)

    @cached_property
    def summary(self) -> _Summary:
        return self.root().summary

    @cached_property
    def about(self) -> _About:
        kinds, source = [column.kind for column in self.columns], self.source
        layout = source.layout or [*self.labels, source.target]
        return _About(
            self.labels, kinds, source.target, self.classes, bool(self.options.regression),
            self.summary, layout, source.reading or _checkReading(),
        )  # fmt: skip


def _train(job: _Job) -> Tree:
    """Grow and prune a tree, and give it what it must remember of the table."""
    tree = _PRUNERS[job.options.prune].train(job)
    for feature, branches, depth in _forks(tree):
        branches.about = job.about if depth == 1 else None
        if job.byName[feature].kind == "numeric":
            branches.shown = _shortTest(job.byName[feature], next(iter(branches)))[1]
    return tree


# ---- Checking arguments ----


def _brief(value: Any) -> str:
    """Return a repr short enough for a one-line message."""
    text = " ".join(repr(value).split("\n"))
    return text if len(text) <= 100 else text[:97] + "..."


def _within(place: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function, and say where it was if it finds a mistake."""
    try:
        return function(*arguments)
    except DTreeError as error:
        raise DTreeError(f"{place}: {error}") from None


def _asList(value: Any) -> list[Any]:
    """Return the items, taking a lone name as a list of one."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _asSequence(value: Any, what: str) -> Sequence[Any]:
    if isinstance(value, (list, tuple)):
        return value
    value = value.to_numpy(object) if hasattr(value, "to_numpy") else value  # pandas
    if hasattr(value, "tolist") and isinstance(items := value.tolist(), list):
        return items
    if isinstance(value, (str, bytes, dict, set)) or not isinstance(value, Iterable):
        raise DTreeError(f"{what}: expected a list, got {_brief(value)}")
    return list(value)


def _checkRows(dataSet: Any) -> DataSet:
    """Return the data set as a list of equally long rows."""
    rows = _asSequence(dataSet, "dataSet")
    if not set(map(type, rows)) <= _LISTS:
        rows = [_asSequence(row, f"row {number}") for number, row in enumerate(rows, 1)]
    isText = getattr(getattr(dataSet, "dtype", None), "kind", "") == "U"
    if isText and any(
        re.fullmatch(r"-?(\d+\.\d+|[1-9]\d+)", cell) for row in rows for cell in row[:-1]
    ):
        raise DTreeError("dataSet: NumPy has turned its numbers into text; use dtype=object")
    if not rows or not rows[0]:
        raise DTreeError("dataSet: expected rows with the class last, but it is empty")
    if len(set(map(len, rows))) > 1:
        number, row = next((i, row) for i, row in enumerate(rows, 1) if len(row) != len(rows[0]))
        raise DTreeError(
            f"row {number}: expected {len(rows[0])} values as in row 1, got {len(row)}"
        )
    return rows


def _checkRow(testVec: Any, labels: Labels, about: _About | None) -> Row:
    """Return a row that has a value for each label, and perhaps a class after them."""
    row = _asSequence(testVec, "testVec")
    spare = len(row) - len(labels)
    if spare == 1 and about and about.classes and len(row) == len(about.columns):
        spare += _plain(row[-1]) not in (None, *about.classes)  # It is a row of the whole table.
    if not 0 <= spare <= 1:
        raise DTreeError(f"expected {len(labels)} values, for {_brief(labels)}; got {len(row)}")
    return row


def _checkAxis(axis: int, columns: int) -> None:
    if type(_plain(axis)) is not int or not 0 <= axis < columns:
        raise DTreeError(f"axis: expected a column from 0 to {columns - 1}, got {_brief(axis)}")


def _checkLabels(labels: Any) -> list[Any]:
    names = [_plain(name) for name in _asSequence(labels, "labels")]
    if not all(map(_isValue, names)):
        raise DTreeError(f"labels: expected a name for each feature, got {_brief(names)}")
    if len(set(names)) < len(names):
        raise DTreeError(f"labels: {_brief(_vote(Counter(names)))} is repeated")
    return names


def _labelledRows(dataSet: Any, features: int) -> tuple[DataSet, list[Any]]:
    """Return the rows that have a class, and those classes."""
    rows = _checkRows(dataSet)
    if len(rows[0]) != features + 1:
        raise DTreeError(
            f"expected {len(rows[0]) - 1} labels, one for each column before the class, "
            f"got {features}"
        )
    answers, distinct = _readColumn(rows, -1, "class")
    if None in distinct:
        rows = [row for row, answer in zip(rows, answers) if answer is not None]
        answers = [answer for answer in answers if answer is not None]
    if not rows:
        raise DTreeError("dataSet: expected a class in the last column, but all are missing")
    return rows, answers


def _checkMeasurements(answers: Iterable[Any]) -> None:
    for answer in answers:
        if not isinstance(answer, (int, float)) or abs(answer) > 1e100:  # They get squared.
            raise DTreeError(f"regression: expected targets up to 1e100, got {_brief(answer)}")


def _countClasses(classList: Any) -> Counter[Any]:
    rows = list(zip(_asSequence(classList, "classList")))
    if not rows:
        raise DTreeError("classList: expected at least one class, but it is empty")
    return Counter(_labelledRows(rows, 0)[1])


def _classCounts(dataSet: DataSet) -> Counts:
    return tuple(_countClasses([row[-1] for row in _checkRows(dataSet)]).values())


# ======================================================================================
# 4. Walking a tree
# ======================================================================================

_LEVELS = range(_MAX_DEPTH + 1)  # bounds every walk, even of a dict that holds itself


class _About(NamedTuple):
    """What the root remembers of the table."""

    columns: list[Any]
    kinds: list[str]  # 'numeric', or one of _kindOf's answers
    target: Any
    classes: list[Any]
    regression: bool
    summary: _Summary | None
    layout: list[Any]  # every column of the training file, for reading one with no header
    reading: dict[str, Any]  # the options that its cells were read with


class Branches(dict[Key, Tree]):
    """The inner dict of {feature: {test: subtree}}, with training counts as attributes.

    They do not show in == or print. Bare pickles of trees hold this class's name.
    """

    def __init__(self, total: Any = None, surrogates: Surrogates | None = None) -> None:
        self.total: _Summary = total
        self.summaries: dict[Key, _Summary] = {}
        self.surrogates = surrogates  # None where a row that lacks the value is shared out
        self.shown: float | None = None  # a short threshold that selects the same rows
        self.about: _About | None = None

    def add(self, test: Key, subtree: Tree, summary: _Summary) -> None:
        self.summaries[test] = summary
        self[test] = subtree

    def __setitem__(self, test: Key, subtree: Tree) -> None:
        summary = self.summaries.get(test)
        if not summary or not (isinstance(subtree, dict) or subtree == summary.answer):
            self.summaries = {}  # An edit by hand has made the counts untrue.
        super().__setitem__(test, subtree)

    # dict's own versions would bypass __setitem__.
    update, setdefault = MutableMapping.update, MutableMapping.setdefault

    def __ior__(self, other: Any) -> Branches:  # type: ignore[misc]
        self.update(other)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Branches, (), (_dumpSplit(self), _dumpAbout(self.about)), None, iter(self.items())

    def __setstate__(self, state: tuple[Any, Any]) -> None:
        _loadSplit(self, state[0])
        self.about = _loadAbout(state[1])


def _hasCounts(branches: Any) -> bool:
    return isinstance(branches, Branches) and len(branches) == len(branches.summaries)


def _match(tests: Iterable[Key], value: Any) -> Key:
    """Return the threshold or subset test that `value` passes, or None."""
    for test in tests:
        if type(test) is not tuple:
            break
        sign, bound = test
        if (sign == "<=" and value <= bound) or (sign == ">" and value > bound):
            return test
        if sign == "in" and value in bound:
            return test
    return None


def _top(tree: Tree) -> tuple[Any, Any]:
    """Return the feature and branches at the top of a tree; (None, {}) for a leaf."""
    if _isValue(tree):
        return None, {}
    if isinstance(tree, dict) and len(tree) == 1:
        [(feature, branches)] = tree.items()
        if isinstance(branches, dict) and branches and _isValue(feature):
            return feature, branches
    what = type(tree).__name__
    raise DTreeError(f"expected a tree, {{feature: {{value: subtree}}}} or a leaf; got a {what}")


def _checkTests(feature: Any, tests: Collection[Key]) -> None:
    def isSound(test: Key) -> bool:
        if type(test) is not tuple or len(test) != 2:
            return False
        if test[0] == "in":
            return type(test[1]) is tuple and len(test[1]) > 0 and all(map(_isValue, test[1]))
        return test[0] in ("<=", ">") and isinstance(test[1], (int, float)) and _isValue(test[1])

    if not all(map(_isValue, tests)) and not all(map(isSound, tests)):
        raise DTreeError(
            f"the branches of {_brief(feature)}: expected values, or tests like ('<=', 2.5), "
            "('>', 2.5) and ('in', ('a', 'b'))"
        )


def _forks(tree: Tree) -> Iterator[tuple[Any, Any, int]]:
    """Yield (feature, branches, depth) for each split from the top down, checking the tree."""
    stack, seen, repeats = [(tree, 1)], set(), 0
    while stack:
        node, depth = stack.pop()
        feature, branches = _top(node)
        if branches:
            repeats += len(branches) if id(branches) in seen else 0
            seen.add(id(branches))
            if depth > _MAX_DEPTH:
                raise DTreeError(f"the tree is over {_MAX_DEPTH} levels deep, or holds itself")
            if repeats > 100_000:
                raise DTreeError("the tree repeats shared subtrees for over 100,000 branches")
            _checkTests(feature, branches)
            yield feature, branches, depth
            stack += [(child, depth + 1) for child in reversed(branches.values())]


def _checkTree(tree: Tree) -> Tree:
    list(_forks(tree))
    return tree


def _leaves(tree: Tree) -> list[Any]:
    children = (child for _, branches, _ in _forks(tree) for child in branches.values())
    return [child for child in children if not isinstance(child, dict)] or [tree]


def _kindOfTests(tests: Collection[Key]) -> str:
    if any(type(test) is tuple and test[0] != "in" for test in tests):
        return "numeric"
    return _kindOf(chain.from_iterable(map(_members, tests)))


def _testsByFeature(tree: Tree) -> dict[Any, list[Key]]:
    tests = defaultdict[Any, list[Key]](list)
    for feature, branches, _ in _forks(tree):
        tests[feature] += branches
    return dict(tests)


def _remembered(tree: Tree) -> _About | None:
    return getattr(_top(tree)[1], "about", None)


def _about(tree: Tree) -> _About:
    """Return what the tree remembers of its table, or else what its branches show."""
    tests, leaves, about = _testsByFeature(tree), _leaves(tree), _remembered(tree)
    areNumbers = _kindOf(leaves) == "codes"
    if about and tests.keys() <= set(about.columns) and (areNumbers or not about.regression):
        return about
    regression = areNumbers and not _areCodes({leaf for leaf in leaves if type(leaf) is float})
    columns, kinds = list(tests), list(map(_kindOfTests, tests.values()))
    classes = [] if regression else list(dict.fromkeys(leaves))
    return _About(
        columns, kinds, "class", classes, regression, None, [*columns, "class"], _checkReading()
    )


class _Step(NamedTuple):
    """One branch that a row takes. `test` is None if its value has no branch."""

    feature: Any
    branches: Any
    value: Any
    test: Key
    share: float  # how much of the row comes this way
    depth: int
    standIn: Any  # the (feature, value) that placed a row without a value, if any did


def _walk(tree: Tree, labels: Labels, testVec: Row, about: _About | None = None) -> list[_Step]:
    """Return every step that a row takes, from the top down."""
    about, names = about or _remembered(tree), _asSequence(labels, "labels")
    row = _checkRow(testVec, names, about)
    if not isinstance(
        tree, dict
    ):  # A lone leaf hangs from a branch with no test, to be like any other.
        return [_Step(None, {(): tree}, None, (), 1.0, 0, None)]
    steps, stack = [], _nextSteps(tree, names, row, about, 1.0, 0)[::-1]
    while stack:
        steps.append(step := stack.pop())
        if step.depth == _MAX_DEPTH or len(steps) == 100_000:
            _checkTree(tree)  # refuses a dict that holds or repeats itself
        if step.test is not None:
            subtree = step.branches[step.test]
            stack += _nextSteps(subtree, names, row, about, step.share, step.depth + 1)[::-1]
    return steps


def _nextSteps(
    tree: Tree, labels: Labels, row: Row, about: _About | None, share: float, depth: int
) -> list[_Step]:
    feature, branches = _top(tree)
    if not branches:
        return []
    if feature not in labels:
        raise DTreeError(f"the tree tests {_brief(feature)}, which is not in {_brief(labels)}")
    value, standIn = _plain(row[labels.index(feature)]), None
    if value is None:
        ways, standIn = _waysWithout(branches, labels, row, about)
    else:
        ways = {_findBranch(feature, branches, value): 1.0}
        if None in ways:
            _checkUnseen(feature, branches, value, labels, row, about)
    return [
        _Step(feature, branches, value, test, share * part, depth, standIn)
        for test, part in ways.items()
    ]


def _findBranch(feature: Any, tests: Collection[Key], value: Any) -> Key:
    """Return the test that a value passes, or None, as for text against a threshold."""
    try:
        return value if value in tests else _match(tests, value)
    except (TypeError, ValueError):
        _checkTests(feature, tests)
        return None


def _waysWithout(
    branches: Any, labels: Labels, row: Row, about: Any
) -> tuple[dict[Key, float], Any]:
    """Return how much of a row with no value goes down each branch, and the stand-in used."""
    hasCounts = _hasCounts(branches)
    sizes = {
        test: branches.summaries[test].size if hasCounts else getNumLeafs(child)
        for test, child in branches.items()
    }
    if not hasCounts or branches.surrogates is None:
        total = fsum(sizes.values())
        return {test: size / total for test, size in sizes.items()}, None
    for feature, routes, _ in branches.surrogates:
        if feature in labels and (value := _plain(row[labels.index(feature)])) is not None:
            if (test := _findBranch(feature, routes, value)) is not None:
                return {list(branches.summaries)[routes[test]]: 1.0}, (feature, value)
            _checkUnseen(feature, routes, value, labels, row, about)
    return {_vote(sizes): 1.0}, None


def _checkUnseen(
    feature: Any, tests: Collection[Key], value: Any, labels: Labels, row: Row, about: Any
) -> None:
    """Refuse a value that found no branch through a slip, not because it is new."""
    if not about or feature not in about.columns:
        kind = _kindOfTests(tests)
    else:
        axis = about.columns.index(feature)
        kind, couldBeInOrder = about.kinds[axis], 0 <= len(row) - len(about.columns) <= 1
        if couldBeInOrder and _findBranch(feature, tests, _plain(row[axis])) is not None:
            raise DTreeError(
                f"{_brief(feature)} has no branch {_brief(value)}: the row seems to be in the "
                f"table's order, {_brief(about.columns)}, but the labels are {_brief(labels)}"
            )
    kind = "codes" if kind == "numeric" else kind
    if not _isValue(value) or kind not in ("mixed", _kindOf([value])):
        expected = {"codes": "a number", "boolean": "True or False", "text": "text"}
        raise DTreeError(
            f"{_brief(feature)}: expected {expected.get(kind, 'a value')}, got {_brief(value)}"
        )


def _ends(steps: list[_Step]) -> list[_Step]:
    return [s for s in steps if s.test is None or not isinstance(s.branches[s.test], dict)]


def _summaryAt(step: _Step) -> _Summary:
    """Return the training rows where a step ends. With no counts, each leaf votes once."""
    if _hasCounts(step.branches):
        summaries: dict[Key, _Summary] = step.branches.summaries
        return summaries.get(step.test, step.branches.total)
    subtree = {step.feature: step.branches} if step.test is None else step.branches[step.test]
    counts: dict[Any, float] = dict(Counter(_leaves(subtree)))
    return _Summary(_vote(counts), sum(counts.values()), 0.0, counts)


def _ballots(steps: list[_Step]) -> dict[Any, float]:
    """Return the share of the vote that each class gets where the steps end."""
    top = getattr(steps[0].branches, "total", None)
    votes = dict.fromkeys(top.counts if top else (), 0.0)  # The table's order settles a tie.
    for step in _ends(steps):
        summary = _summaryAt(step)
        for label, count in (summary.counts or {summary.answer: summary.size}).items():
            votes[label] = votes.get(label, 0.0) + step.share * count / summary.size
    return votes


def classifyProba(tree: Tree, labels: Labels, testVec: Row) -> dict[Any, float]:
    """Return each class's share of the training rows where this row ends up.

    >>> dataSet, labels = createDataSet()
    >>> classifyProba(createTree(dataSet, labels), labels, [0, None, 0, 0])
    {'no': 0.6666666666666666, 'yes': 0.3333333333333333}
    """
    steps = _walk(tree, labels, testVec)
    if not all(_hasCounts(step.branches) for step in steps):
        raise DTreeError("no probabilities: a lone leaf or a dict made by hand has no counts")
    if not steps[0].branches.total.counts:
        raise DTreeError("no probabilities: a regression tree has no classes")
    return _ballots(steps)


def classifyAll(tree: Tree, labels: Labels, rows: Iterable[Row]) -> list[Any]:
    """Return classify's answer for each row.

    >>> dataSet, labels = createDataSet()
    >>> classifyAll(createTree(dataSet, labels), labels, dataSet[:3])
    ['no', 'no', 'yes']
    """
    return _classifyAll(tree, _checkLabels(labels), _asSequence(rows, "rows"))[0]


def _classifyAll(tree: Tree, labels: Labels, rows: DataSet) -> tuple[list[Any], list[_Step]]:
    """Return the answers, and a step for each row that met a value with no branch."""
    root = _index(_checkTree(tree), {name: axis for axis, name in enumerate(labels)})
    about = _remembered(tree)
    if set(map(type, rows)) <= _LISTS and len(set(map(len, rows))) == 1:
        _within("row 1", _checkRow, rows[0], labels, about)  # The rest have the same shape.
    else:
        rows = [_within(f"row {n}", _checkRow, row, labels, about) for n, row in enumerate(rows, 1)]
    answers: list[Any] = []
    unseen: list[_Step] = []
    for row in rows:
        node = root
        try:
            while type(node) is tuple:
                axis, ways = node
                value = row[axis]
                node = ways[value if value in ways else _match(ways, value)]
        except (KeyError, TypeError, ValueError):
            steps = _within(f"row {len(answers) + 1}", _walk, tree, labels, row)
            node = _vote(_ballots(steps))
            unseen += [step for step in steps if step.test is None][:1]
        answers.append(node)
    return answers, unseen


def _index(tree: Tree, axes: dict[Any, int]) -> Any:
    """Return the tree as (column, {value: subtree}), so that no step has to search."""
    feature, branches = _top(tree)
    ways = {test: _index(child, axes) for test, child in branches.items()}
    for test in reversed(branches):  # The first subset to hold a value wins it, as in _match.
        if type(test) is tuple and test[0] == "in":
            ways.update(dict.fromkeys(test[1], ways[test]))
    return (axes.get(feature), ways) if ways else tree


# ======================================================================================
# 5. Pruning
# ======================================================================================

Costs = Callable[[Branches], tuple[float, float]]  # of a node as a leaf, and of its branches


def _growFull(job: _Job, rows: Iterable[int] | None = None) -> Tree:
    """Grow a tree. Even unpruned, C4.5 collapses subtrees that fix no training error."""
    tree = _grow(job.root(rows))
    if job.algorithm.quinlan:
        tree, _ = _cutBack(job, tree, _charging(lambda s: s.error), "training errors", 0.001)
    return tree


def _cutBack(
    job: _Job, tree: Tree, costs: Costs, unit: str, slack: float = 0.0, path: Path = ()
) -> tuple[Tree, float]:
    """From the leaves up, cut what costs no less than a leaf. Return the tree and its saving."""
    feature, branches = _top(tree)
    if not branches:
        return tree, 0.0
    asLeaf, kept = costs(branches)
    for test, child in branches.items():
        branches[test], saved = _cutBack(job, child, costs, unit, slack, (*path, (feature, test)))
        kept -= saved
    if asLeaf * (1 - _TIE) > kept + slack:
        return tree, asLeaf - kept
    _explainCut(job, path, unit, asLeaf, kept)
    return branches.total.answer, 0.0


def _charging(charge: Callable[[_Summary], float]) -> Costs:
    """Return the costs that follow from a charge for each leaf."""
    return lambda branches: (charge(branches.total), fsum(map(charge, branches.summaries.values())))


def _pruneMinimumError(job: _Job) -> Tree:
    """Niblett and Bratko: a leaf of n rows, e wrong, errs at a rate of (e + K - 1) / (n + K)."""
    k = len(job.classes)
    costs = _charging(lambda s: s.size * (s.error + k - 1) / (s.size + k))
    return _cutBack(job, _growFull(job), costs, "expected errors")[0]


def _prunePessimistic(job: _Job) -> Tree:
    """Quinlan 1987: add half an error a leaf, and keep what wins by a standard error."""

    def charge(tree: Tree, summary: _Summary) -> float:
        branches = _top(tree)[1]
        below = [charge(child, branches.summaries[test]) for test, child in branches.items()]
        return fsum(below) if below else summary.error + 0.5

    def prune(tree: Tree, path: Path) -> Tree:
        feature, branches = _top(tree)
        if branches:
            total = branches.total
            kept = charge(tree, total)
            kept += sqrt(max(kept * (total.size - kept) / total.size, 0))
            if total.error + 0.5 <= kept + _CRUMB:
                _explainCut(job, path, "pessimistic errors", total.error + 0.5, kept)
                return total.answer
        for test, child in branches.items():
            branches[test] = prune(child, (*path, (feature, test)))
        return tree

    return prune(_growFull(job), ())


# ---- Error-based pruning, as in C4.5 ----


def _pruneErrorBased(job: _Job) -> Tree:
    """Quinlan 1993: charge each leaf the upper confidence limit of its errors."""
    return _raiseOrCut(_growFull(job), job.root())[0]


def _estimate(node: _Node) -> float:
    confidence = node.job.options.confidence or 0.25
    return _upperLimit(node.summary.size, node.summary.error, confidence)


@lru_cache(maxsize=8192)
def _upperLimit(n: float, e: float, confidence: float) -> float:
    """Return how many errors a leaf might really make, having made e in n rows."""
    if e < 1:  # The normal approximation fails here, so draw a line from the exact value at 0.
        atZero: float = n * (1 - confidence ** (1 / n))
        return atZero + e * (_upperLimit(n, 1, confidence) - atZero)
    if e + 0.5 >= n:
        return max(n, e)
    f, z = (e + 0.5) / n, NormalDist().inv_cdf(1 - confidence)
    spread = z * sqrt(f * (1 - f) / n + z * z / (4 * n * n))
    return n * (f + z * z / (2 * n) + spread) / (1 + z * z / n)


def _raiseOrCut(tree: Tree, node: _Node) -> tuple[Tree, float]:
    """Return the best of the pruned subtree, a leaf and the largest branch, with its charge."""
    job, asLeaf = node.job, _estimate(node)
    feature, old = _top(tree)
    if not old:
        return node.summary.answer, asLeaf
    branches, kept = Branches(node.summary, old.surrogates), 0.0
    for test, subtree, child in _resend(tree, node):
        pruned, charge = _raiseOrCut(subtree, child)
        branches.add(test, pruned, child.summary)
        kept += charge
    sizes = {test: summary.size for test, summary in reversed(branches.summaries.items())}
    largest = branches[_vote(sizes)]  # the last on a tie, as in Weka
    # CART's subsets have no room for the categories that raising would bring.
    raised = inf if job.algorithm.binary else _chargeFor(largest, node)
    if asLeaf <= min(kept, raised) + 0.1 + _CRUMB:  # C4.5 gives the smaller tree 0.1 in hand.
        _explainCut(job, node.path, "estimated errors", asLeaf, kept)
        return node.summary.answer, asLeaf
    if raised <= kept + 0.1 + _CRUMB:
        _explainCut(job, node.path, "estimated errors", raised, kept, "its largest branch")
        return _raiseOrCut(largest, node)
    return {feature: branches}, kept


def _chargeFor(tree: Tree, node: _Node) -> float:
    """Return the estimated errors of a subtree if all the node's rows went down it."""
    if not isinstance(tree, dict):
        return _estimate(node)
    return fsum([_chargeFor(subtree, child) for _, subtree, child in _resend(tree, node)])


def _resend(tree: Tree, node: _Node) -> Iterator[tuple[Key, Tree, _Node]]:
    """Send a node's rows down a split that stands. A value new to it gets a leaf."""
    job, (feature, branches) = node.job, _top(tree)
    column, tests = job.byName[feature], list(branches)
    if column.kind != "numeric" and not job.algorithm.binary:
        codes = set(map(column.cells.__getitem__, chain(*node.groups.values())))
        tests = _tests(job, column, sorted(codes - {_GAP}))
    for test, child in _children(node, column, tests, branches.surrogates):
        yield test, branches.get(test, child.summary.answer), child


# ---- Pruning by rows held out ----


def _folds(job: _Job, count: int) -> list[tuple[list[int], list[int]]]:
    """Return (training, held-out) row numbers for each fold, with the classes spread evenly."""
    order = list(range(len(job.rows)))
    random.Random(job.options.seed).shuffle(order)
    order.sort(key=job.classNumbers.__getitem__)
    helds = [sorted(order[fold::count]) for fold in range(count)]
    return [(sorted(set(order).difference(held)), held) for held in helds]


def _heldOutCosts(job: _Job, tree: Tree, rows: Iterable[Row]) -> Costs:
    """Return the costs that the rows run up: errors, or squared errors in regression."""
    asLeaf, kept = defaultdict[int, float](float), defaultdict[int, float](float)

    def loss(summary: _Summary, actual: Any) -> Any:
        return (
            (summary.answer - actual) ** 2 if job.options.regression else summary.answer != actual
        )

    for row in rows if isinstance(tree, dict) else ():
        actual = _plain(row[-1])
        for step in _walk(tree, job.labels, row, job.about):
            branches, total = step.branches, step.branches.total
            asLeaf[id(branches)] += step.share * loss(total, actual)
            kept[id(branches)] += step.share * loss(
                branches.summaries.get(step.test, total), actual
            )
    return lambda branches: (asLeaf[id(branches)], kept[id(branches)])


def _pruneReducedError(job: _Job) -> Tree:
    """Quinlan 1987: cut what does no better than a leaf on rows that it has not seen."""
    if job.options.validation is not None:
        rows, answers = _within(
            "validation", _labelledRows, job.options.validation, len(job.labels)
        )
        _within("validation", _checkAnswers, job.about, answers)
        tree = _growFull(job)
    elif len(job.rows) < 3:
        raise DTreeError("reduced-error pruning needs validation rows, or 3 rows to hold one out")
    else:
        training, held = _folds(job, 3)[0]
        job.note(f"{len(held)} of the {len(job.rows)} rows are held out for pruning.\n")
        tree, rows = _growFull(job, training), [job.rows[row] for row in held]
    unit = f"{'squared error' if job.options.regression else 'errors'} on validation rows"
    return _cutBack(job, tree, _within("validation", _heldOutCosts, job, tree, rows), unit)[0]


def _pruneCostComplexity(job: _Job) -> Tree:
    """Breiman: keep the smallest subtree with the least error + alpha * leaves."""
    tree, alpha = _growFull(job), job.options.alpha
    if alpha is None:
        log, job.log = job.log, None  # The folds' trees are not the one being explained.
        alpha = _chooseAlpha(job, tree)
        job.log = log
        job.note(f"Cross-validation chose alpha = {_short(alpha)}.")
    costs = _charging(lambda summary: summary.error / len(job.rows) + alpha)
    return _cutBack(job, tree, costs, "error per row + alpha * leaves")[0]


def _chooseAlpha(job: _Job, tree: Tree) -> float:
    """Return the alpha with the least error in 10-fold cross-validation; the larger on a tie."""
    critical = sorted({0.0, *(alpha for alpha, _ in _criticalAlphas(tree))})
    if len(critical) == 1:
        return 0.0
    alphas = [sqrt(a) * sqrt(b) for a, b in zip(critical, critical[1:])]
    savings = [0.0] * (len(alphas) + 1)  # [k]: by the splits that outlive just the first k alphas
    for training, held in _folds(job, min(10, len(job.rows))):
        foldTree = _growFull(job, training)
        costs = _heldOutCosts(job, foldTree, [job.rows[row] for row in held])
        for alpha, branches in _criticalAlphas(foldTree):
            savings[bisect_left(alphas, alpha * (1 - 1e-9))] += sub(*costs(branches))
    totals = list(accumulate(reversed(savings[1:]), initial=0.0))
    choices, enough = [critical[-1] * 2, *reversed(alphas)], max(totals) * (1 - 1e-9)
    return next(alpha for alpha, total in zip(choices, totals) if total >= enough)


def _criticalAlphas(tree: Tree) -> list[tuple[float, Branches]]:
    """Return each split with the alpha at which weakest-link pruning removes it."""

    def links(tree: Tree) -> list[tuple[float, int, list[Branches]]]:
        # Each link is (error saved per leaf, leaves added, the splits that go together).
        branches = _top(tree)[1]
        if not branches:
            return []
        below = sorted(chain(*map(links, branches.values())), key=itemgetter(0))
        saved = sub(*_charging(lambda summary: summary.error)(branches))
        added, splits = len(branches) - 1, [branches]
        while below and below[-1][0] >= saved / added * (1 - 1e-9):  # It lasts as long as we do.
            rate, leaves, more = below.pop()
            saved, added = saved + rate * leaves, added + leaves
            splits += more
        return [*below, (max(saved, 0.0) / added, added, splits)]

    size = _top(tree)[1].total.size if isinstance(tree, dict) else 1
    return [(float(f"{rate / size:.10g}"), b) for rate, _, splits in links(tree) for b in splits]


class _Pruner(NamedTuple):
    train: Callable[[_Job], Tree]  # It grows the tree too, since it may hold rows back.
    regresses: bool


_PRUNERS = {
    "none": _Pruner(_growFull, regresses=True),
    "error-based": _Pruner(_pruneErrorBased, regresses=False),
    "pessimistic": _Pruner(_prunePessimistic, regresses=False),
    "minimum-error": _Pruner(_pruneMinimumError, regresses=False),
    "reduced-error": _Pruner(_pruneReducedError, regresses=True),
    "cost-complexity": _Pruner(_pruneCostComplexity, regresses=True),
}


# ======================================================================================
# 6. Showing and explaining
# ======================================================================================

# Characters that would steer a terminal, reorder a line or make XML invalid.
_UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def _text(value: Any) -> str:
    """Return a name or value as one harmless line."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], str(value))


def _short(number: float) -> str:
    """Return six significant digits, or two decimals if that is more."""
    return _text(float(f"{number:.2f}" if abs(number) >= 1e4 else f"{number:.6g}"))


def _weight(weight: float) -> str:
    return _text(float(f"{weight:.2f}" if weight >= 0.01 else f"{weight:.1g}"))


def _plural(count: float, noun: str, nouns: str = "") -> str:
    return f"{_weight(count)} {noun if count == 1 else nouns or noun + 's'}"


def _shortTest(column: _Column, test: Key) -> Key:
    """Return a threshold in as few digits, from six up, as divide the table the same way."""
    if column.kind == "numeric" and isinstance(threshold := test[1], float):
        for digits in range(6, 17):
            short = float(f"{threshold:.{digits}g}")
            if short == threshold or (
                bisect_right(column.ordered, short) == bisect_right(column.ordered, threshold)
            ):
                return test[0], short
    return test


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


def _formatTest(test: Key) -> str:
    members = _members(test)
    if len(members) != 1:
        return f"in {{{', '.join(map(_text, members))}}}"
    return f"{test[0] if type(test) is tuple and test[0] != 'in' else '='} {_text(members[0])}"


def _formatAnswer(answer: Any, isMean: bool) -> str:
    return _short(answer) if isMean and isinstance(answer, float) else _text(answer)


def _formatLeaf(leaf: Any, summary: _Summary | None) -> str:
    if summary is None:
        return _text(leaf)
    wrong = f", {_weight(summary.error)} wrong" if summary.counts and summary.error > _CRUMB else ""
    return f"{_formatAnswer(leaf, not summary.counts)} ({_weight(summary.size)}{wrong})"


def _formatCounts(summary: _Summary) -> str:
    if not summary.counts:
        return f"mean {_formatAnswer(summary.answer, True)}"
    counts = sorted(summary.counts.items(), key=itemgetter(1), reverse=True)
    return ", ".join(f"{_text(label)} {_weight(count)}" for label, count in counts)


class _View(NamedTuple):
    """A node as it is shown, with the test that leads to it."""

    test: Key
    name: Any  # the feature, or the leaf itself
    summary: _Summary | None
    children: list[_View]


def _view(tree: Tree, summary: _Summary | None = None) -> _View:
    def build(test: Key, tree: Tree, summary: _Summary | None) -> _View:
        feature, branches = _top(tree)
        summaries = branches.summaries if _hasCounts(branches) else {}
        children = [
            build(_shownTest(branches, key) if summaries else key, child, summaries.get(key))
            for key, child in branches.items()
        ]
        return _View(test, feature if branches else tree, summary, children)

    return build(None, _checkTree(tree), summary)


def _shownTest(branches: Branches, test: Key) -> Key:
    isThreshold = type(test) is tuple and test[0] != "in" and branches.shown is not None
    return (test[0], branches.shown) if isThreshold else test


def formatTree(tree: Tree) -> str:
    """Return the tree as text, with each leaf's training rows in brackets."""
    return "\n".join(_treeLines(_view(tree)))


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


Conditions = dict[Any, dict[str, Any]]  # feature -> the sign of a test -> its bound


def formatRules(tree: Tree) -> str:
    """Return one if-then line for each leaf.

    >>> print(formatRules(createTree(*createDataSet())))
    if 有自己的房子 = 0 and 有工作 = 0 then no (6)
    if 有自己的房子 = 0 and 有工作 = 1 then yes (3)
    if 有自己的房子 = 1 then yes (6)
    """
    return "\n".join(_ruleLines(_view(tree)))


def _ruleLines(view: _View, conditions: Conditions | None = None) -> list[str]:
    if not view.children:
        leaf = _formatLeaf(view.name, view.summary)
        return [f"if {_formatRule(conditions)} then {leaf}" if conditions else f"always {leaf}"]
    below = [_ruleLines(c, _narrow(conditions or {}, view.name, c.test)) for c in view.children]
    return list(chain(*below))


def _narrow(conditions: Conditions, feature: Any, test: Key) -> Conditions:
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
_CHAR, _LINE, _BOX = 8, 16, 26  # pixels: a character's width, a line's height, a box's height


class _Picture(str):
    """SVG source that a notebook shows as a picture."""

    def _repr_svg_(self) -> str:
        return str(self)


def createPlot(tree: Tree, filename: Any = "tree.svg") -> str:
    """Draw the tree as SVG, or as Graphviz source if the name ends in .dot, and return that.

    With filename=None nothing is written. A notebook shows the SVG inline.
    """
    return _plot(tree, _about(tree), filename)


def _plot(tree: Tree, about: _About, filename: Any) -> str:
    isDot = filename is not None and _plotSuffix(filename) == ".dot"
    source = (_dot if isDot else _svg)(_view(tree, about.summary), _palette(_leaves(tree), about))
    if filename is not None:
        _writeFile(filename, source.encode())
    return source


def _plotSuffix(filename: Any) -> str:
    stem, suffix = os.path.splitext(name := _checkFilename(filename))
    if suffix.lower() not in (".svg", ".dot"):
        kind = suffix[1:].lower() or "png"
        raise DTreeError(
            f"{name}: expected a name ending in .svg or .dot; for {kind}, plot to {stem}.dot and "
            f"run Graphviz: dot -T{kind} {stem}.dot -o {stem}.{kind}"
        )
    return suffix.lower()


def _palette(leaves: list[Any], about: _About) -> dict[Any, str]:
    """Return a colour for each leaf: its class's own, or a deeper blue for a higher mean."""
    if about.regression:
        low, span = min(leaves), max(leaves) - min(leaves) or 1
        tints = {leaf: (0.58, 0.95 - 0.27 * ((leaf - low) / span)) for leaf in leaves}
    else:  # Turning by the golden ratio keeps any number of hues apart.
        classes = enumerate(dict.fromkeys([*about.classes, *leaves]))
        tints = {label: (0.58 + 0.382 * k, (0.82, 0.74, 0.89)[k // 5 % 3]) for k, label in classes}
    shades = {
        leaf: colorsys.hls_to_rgb(hue % 1, light, 0.7) for leaf, (hue, light) in tints.items()
    }
    return {leaf: "#" + bytes(int(255 * x) for x in rgb).hex() for leaf, rgb in shades.items()}


def _caption(view: _View) -> str:
    return _text(view.name) if view.children else _formatLeaf(view.name, view.summary)


def _edgeLines(test: Key) -> list[str]:
    """Return a branch's label, with a long subset broken after its commas."""
    lines = [""]
    for piece in re.split("(?<=, )", _formatTest(test).removeprefix("= ")):
        if lines[-1] and _width(lines[-1] + piece) > 36:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]


def _svg(root: _View, colours: dict[Any, str]) -> str:
    shapes: list[str] = []
    _, right, bottom = _draw(root, 12, 8, colours, shapes)
    return _Picture(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{right + 12}" height="{bottom + 10}" '
        f'viewBox="0 0 {right + 12} {bottom + 10}" font-size="13" fill="#222a33" '
        'font-family="Menlo, Consolas, DejaVu Sans Mono, monospace">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(shapes) + "\n</svg>\n"
    )


def _draw(
    view: _View, x: int, top: int, colours: dict[Any, str], shapes: list[str]
) -> tuple[int, int, int]:
    """Draw a subtree in a band of its own. Return the y of its box, and its right and bottom."""
    right = edge = x + _CHAR * _width(_caption(view)) + 20
    labels = [_edgeLines(child.test) for child in view.children]
    fork, ys = edge + 12, []
    end = fork + _CHAR * max(map(_width, chain([""], *labels))) + 20
    for child, lines in zip(view.children, labels):
        y, reach, top = _draw(child, end, top + _LINE * (len(lines) - 1), colours, shapes)
        for up, line in enumerate(reversed(lines)):
            shapes.append(f'<text x="{fork + 8}" y="{y - 6 - _LINE * up}">{escape(line)}</text>')
        ys.append(y)
        right = max(right, reach)
    y, top = ((ys[0] + ys[-1]) // 2, top) if ys else (top + _BOX - 6, top + _BOX + 10)
    if ys:
        path = f"M{edge} {y}H{fork}V{ys[0]}V{ys[-1]}" + "".join(f"M{fork} {v}H{end}" for v in ys)
        shapes.append(f'<path d="{path}" fill="none" stroke="#8793a1"/>')
    look = 'rx="3" fill="#f4f6f8"' if ys else f'rx="12" fill="{colours[view.name]}"'
    shapes.append(
        f'<rect x="{x}" y="{y - _BOX // 2}" width="{edge - x}" height="{_BOX}" {look} '
        f'stroke="#66717e"/><text x="{(x + edge) // 2}" y="{y + 4}" text-anchor="middle">'
        f"{escape(_caption(view))}</text>"
    )
    return y, right, top


def _dot(root: _View, colours: dict[Any, str]) -> str:
    def quote(*lines: str) -> str:
        escaped = (re.sub(r'[\\"]', r"\\\g<0>", line).replace("&", "&amp;") for line in lines)
        return '"' + '\\n" + "'.join(escaped) + '"'

    lines = ["digraph tree {", "  rankdir=LR; ordering=out; nodesep=0.35;"]
    lines += ['  node [shape=box, style=filled, fillcolor="#f4f6f8", fontname=sans, height=0.35];']
    lines += ['  edge [color="#8793a1", fontname=sans, fontsize=12];']
    views = [root]
    for number, view in enumerate(views):
        look = (
            "" if view.children else f', style="filled,rounded", fillcolor="{colours[view.name]}"'
        )
        lines.append(f"  {number} [label={quote(_caption(view))}{look}];")
        for child in view.children:
            lines.append(f"  {number} -> {len(views)} [label={quote(*_edgeLines(child.test))}];")
            views.append(child)
    return "\n".join([*lines, "}", ""])


# ---- Explanations ----


def explainTree(dataSet: DataSet, labels: Labels, **options: Any) -> str:
    """Return the arithmetic behind createTree, node by node, and then what was pruned.

    >>> print(explainTree(*createDataSet()))  # doctest: +ELLIPSIS
    Root: 15 rows (yes 9, no 6); entropy 0.971
      feature       split        gain
      年龄          3 branches  0.083
      有工作        2 branches  0.324
      有自己的房子  2 branches  0.420  <- best
      信贷情况      3 branches  0.363
    ...
    """
    job = _Job(dataSet, labels, options)
    job.log = []
    _train(job)
    return "\n".join(job.log).strip()


def _formatPlace(job: _Job, path: Path) -> str:
    conditions: Conditions = {}
    for feature, test in path:
        conditions = _narrow(conditions, feature, _shortTest(job.byName[feature], test))
    return _formatRule(conditions) or "Root"


def _explainNode(node: _Node, best: _Split | None) -> list[str]:
    summary, criterion = node.summary, node.job.criterion
    impurity = criterion.impurity(node.whole) if summary.counts else summary.error / summary.size
    lines = [
        f"{_formatPlace(node.job, node.path)}: {_plural(summary.size, 'row')} "
        f"({_formatCounts(summary)}); {criterion.measure} {_formatFigure(node, impurity)}"
    ]
    if not (reason := _reasonToStop(node)):
        lines += ["  " + line for line in _explainChoice(node, best)]
        if best is None or _gainsTooLittle(node, best):
            reason = "the gain is below minGain" if best else "no feature offers a split"
    if reason:
        lines.append(f"  leaf {_formatAnswer(summary.answer, not summary.counts)}: {reason}")
    return [*lines, ""]


def _formatFigure(node: _Node, figure: float) -> str:
    return f"{max(figure, 0.0):.3f}" if node.summary.counts else _short(figure)


def _explainChoice(node: _Node, best: _Split | None) -> list[str]:
    """Return a table of every feature's best split, with the chooser's verdict on it."""
    job = node.job
    offers = {column.name: _bestSplit(node, column) for column in job.columns}
    splits = [offer for offer in offers.values() if isinstance(offer, _Split)]
    eligible = [split.column for split in _candidates(node)]
    figures = {split.column.name: _figures(node, split) for split in splits}
    headings = list(dict.fromkeys(chain(*sorted(figures.values(), key=len, reverse=True))))
    rows = [["feature", "split", *headings, ""]]
    for name, offer in offers.items():
        if isinstance(offer, str):
            rows.append([_text(name), "none", *[""] * len(headings), offer])
            continue
        if offer.column not in eligible:
            verdict = _explainPass(offer, _averageGain(node, splits))
        elif best is None or offer.score < best.score - _TIE:
            verdict = ""
        else:
            verdict = "<- best" if offer.column is best.column else "tie: the earlier column wins"
        shown = {heading: _formatFigure(node, x) for heading, x in figures[name].items()}
        cells = [shown.get(heading, "") for heading in headings]
        rows.append([_text(name), _formatCut(job, offer), *cells, verdict])
    return _formatTable(rows, "<<" + ">" * len(headings) + "<")


def _explainPass(split: _Split, average: float) -> str:
    if split.score <= _CRUMB:
        return "passed over: no gain"
    if average == inf:
        return "passed over: too many values for so few rows"
    return f"passed over: gain below the average, {average:.3f}"


def _formatCut(job: _Job, split: _Split) -> str:
    tests = _tests(job, split.column, split.cut)
    if type(tests[0]) is not tuple:
        return f"{len(tests)} branches"
    return _formatTest(_shortTest(split.column, tests[0]))


def _figures(node: _Node, split: _Split) -> dict[str, float]:
    """Return the figures that a textbook would list for a split, by heading."""
    criterion, known, figures = node.job.criterion, sum(map(sum, split.parts)), {}
    if known < node.summary.size - _CRUMB:
        figures["known"] = known / node.summary.size
    elif node.span:
        after = node.summary.error - _drop(node, split) * known
        figures["squared error after"] = after if after > node.summary.error * _TIE else 0.0
    if criterion.impurity is not _entropy and not node.span:
        after = sum(sum(part) * criterion.impurity(part) for part in split.parts)
        figures[f"{criterion.measure} after"] = after / known
    if split.penalty:
        figures.update({"raw gain": split.gain + split.penalty, "threshold cost": split.penalty})
    figures["gain"] = _drop(node, split)
    if criterion.isRatio:
        figures["split info"] = _splitInfo(node, split.parts)
    if criterion.isRatio or criterion.gain is not _gain:
        figures[node.job.options.criterion] = split.score
    return figures


def _explainCut(
    job: _Job, path: Path, unit: str, new: float, old: float, replacement: str = "a leaf"
) -> None:
    if job.log is not None:
        figures = f"{_short(new)} against the subtree's {_short(max(old, 0.0))}"
        job.log.append(f"Pruned to {replacement}: {_formatPlace(job, path)}; {unit}: {figures}")


def explainRow(tree: Tree, labels: Labels, testVec: Row) -> str:
    """Return classify's answer with its probabilities, and the path that led to it.

    >>> dataSet, labels = createDataSet()
    >>> print(explainRow(createTree(dataSet, labels), labels, [0, 0, 7, 0]))
    yes (yes 60.0%, no 40.0%)
      有自己的房子: no training row had 7 here; used the majority, 9 of 15
    """
    steps = _walk(tree, labels, testVec)
    votes, summary = _ballots(steps), _summaryAt(steps[-1])
    answer = _formatAnswer(_vote(votes), not summary.counts)
    if summary.counts and all(_hasCounts(step.branches) for step in steps):
        shares = sorted(votes.items(), key=itemgetter(1), reverse=True)
        answer += f" ({', '.join(f'{_text(label)} {p:.1%}' for label, p in shares if p)})"
    return "\n".join([answer, *("  " * (step.depth + 1) + _explainStep(step) for step in steps)])


def _explainStep(step: _Step) -> str:
    if step.feature is None:
        return "the tree is a single leaf"
    name, branches, hasCounts = _text(step.feature), step.branches, _hasCounts(step.branches)
    if step.test is None:
        return f"{name}: {_explainUnseen(step, _summaryAt(step))}"
    test = _shownTest(branches, step.test) if hasCounts else step.test
    if step.value is not None and _findBranch(step.feature, [test], step.value) is None:
        test = step.test  # This value falls between the short threshold and the real one.
    line = f"{name} {_formatTest(test)}"
    if step.standIn:
        feature, value = map(_text, step.standIn)
        line = f"{name} is missing; the surrogate {feature} = {value} sent it to {line}"
    elif step.value is None and hasCounts and branches.surrogates is not None:
        line = f"{name} is missing; followed the larger branch, {line}"
    elif step.value is None:
        line = f"{name} is missing; {step.share:.1%} of the row went to {line}"
    elif _members(test) != (step.value,) or _kindOfTests([test]) == "numeric":
        line += f" (it is {_text(step.value)})"
    if not isinstance(leaf := branches[step.test], dict):
        line += f" -> {_formatLeaf(leaf, _summaryAt(step) if hasCounts else None)}"
    return line


def _explainUnseen(step: _Step, summary: _Summary) -> str:
    value, size = _text(step.value), _weight(summary.size)
    if not summary.counts:
        return f"no training row had {value} here; used the mean of {size} rows"
    share = f"{_weight(max(summary.counts.values()))} of {size}"
    if _hasCounts(step.branches):
        return f"no training row had {value} here; used the majority, {share}"
    return f"no branch for {value}; used the majority of the leaves, {share}"


# ======================================================================================
# 7. Storing
# ======================================================================================

_FORMAT = 1
_MAX_BYTES = 256 * 2**20
# Pickle's opcodes to push "dtree" and pop it again. Other readers see nothing; we learn that
# a second pickle must follow, and so notice a file that was cut off just after the first.
_MARK = b"\x80\x02U\x05dtree0"


def storeTree(tree: Tree, filename: Any) -> None:
    """Save the tree as two pickles: the book's plain dict, then the counts and columns."""
    _store(tree, _remembered(tree), filename)


def grabTree(filename: Any) -> Tree:
    """Load a tree that storeTree, the book or a bare pickle.dump saved. No code is run."""
    return _load(_readFile(filename), _checkFilename(filename))[0]


def _store(tree: Tree, about: _About | None, filename: Any) -> None:
    def strip(tree: Tree) -> Tree:
        feature, branches = _top(tree)
        return {feature: {k: strip(child) for k, child in branches.items()}} if branches else tree

    splits = [_dumpSplit(branches) for _, branches, _ in _forks(tree)]
    notes = {"format": _FORMAT, "about": _dumpAbout(about), "splits": splits}
    try:
        data = _MARK + pickle.dumps(strip(tree), 2) + pickle.dumps(notes, 2)
        _load(data, "it")
    except (pickle.PicklingError, AttributeError, TypeError, DTreeError) as error:
        raise DTreeError(
            f"the tree was not stored, as it could not be read back: {error}"
        ) from None
    _writeFile(filename, data)


def _dumpSplit(branches: Branches) -> Any:
    if not _hasCounts(branches):
        return None
    return {
        "total": tuple(branches.total),
        "branches": {test: tuple(summary) for test, summary in branches.summaries.items()},
        "surrogates": branches.surrogates,
        "shown": branches.shown,
    }


def _dumpAbout(about: _About | None) -> Any:
    return about and {**about._asdict(), "summary": about.summary and tuple(about.summary)}


def _require(condition: object) -> None:
    if not condition:
        raise DTreeError("its counts or columns are damaged")


def _loadSummary(stored: Any) -> _Summary:
    summary = _Summary(*stored)
    _require(_isValue(summary.answer) and all(map(_isValue, summary.counts)))
    _require(all(0 < n < 1e18 for n in [summary.size, *summary.counts.values()]))
    _require(0 <= summary.error < 1e300)
    return summary


def _loadSplit(branches: Branches, stored: Any) -> None:
    if stored is None:
        return
    branches.total = _loadSummary(stored["total"])
    branches.summaries = {test: _loadSummary(each) for test, each in stored["branches"].items()}
    branches.surrogates, branches.shown = stored["surrogates"], stored["shown"]
    _require(branches.shown is None or isfinite(branches.shown))
    branches.update(branches)  # drops counts that do not fit the leaves
    for feature, routes, _ in () if branches.surrogates is None else branches.surrogates:
        _checkTests(feature, routes)
        _require(_isValue(feature) and len(branches.summaries) == 2)
        _require(all(type(way) is int and way in (0, 1) for way in routes.values()))


def _loadAbout(stored: Any) -> _About | None:
    if stored is None:
        return None
    about = _About(**stored)
    for items in (about.columns, about.kinds, about.classes, about.layout):
        _require(type(items) is list and all(map(_isValue, items)))
    _require(len(about.kinds) == len(about.columns) and _isValue(about.target))
    _require(about.reading == _checkReading(**about.reading))
    return about._replace(summary=None if about.summary is None else _loadSummary(about.summary))


class _Unpickler(pickle._Unpickler):
    # One damaged byte makes the C unpickler, or this opcode, ask for gigabytes.
    dispatch = {
        k: load for k, load in pickle._Unpickler.dispatch.items() if k != ord(pickle.BYTEARRAY8)
    }

    def find_class(self, module: str, name: str) -> Any:
        if name != "Branches":  # from any module, since this file may have been renamed
            raise DTreeError(f"it names {_brief(f'{module}.{name}')}, which is not plain data")
        return Branches


def _load(data: bytes, name: str) -> tuple[Tree, _About | None]:
    """Return the tree in a file's bytes, and what was stored about its table."""
    # The book's Python 2 wrote strings as bytes, and in text mode: with CRLF on Windows.
    stream = io.BytesIO(data.replace(b"\r\n", b"\n") if data.startswith(b"(dp") else data)
    try:
        tree = _checkTree(_Unpickler(stream, encoding="utf-8").load())
        if (rest := stream.read()).strip() or data.startswith(_MARK):
            return _restore(tree, _Unpickler(io.BytesIO(rest)).load())
        return tree, None
    except DTreeError as error:
        raise DTreeError(f"{name} is not a tree that can be loaded: {error}") from None
    except Exception:  # pickle promises no particular errors on bad bytes
        raise DTreeError(f"{name} is not a stored tree, or is damaged or cut off") from None


def _restore(plain: Tree, notes: Any) -> tuple[Tree, _About | None]:
    if notes["format"] != _FORMAT:
        raise DTreeError(f"its format is {_brief(notes['format'])}, which needs a newer dtree.py")
    splits = iter(notes["splits"])

    def build(tree: Tree) -> Tree:
        feature, old = _top(tree)
        if not old:
            return tree
        branches, stored = Branches(), next(splits)
        _loadSplit(branches, stored)
        branches.update({test: build(child) for test, child in old.items()})
        _require(stored is None or _hasCounts(branches))
        return {feature: branches}

    tree, about = build(plain), _loadAbout(notes["about"])
    if isinstance(tree, dict):
        _top(tree)[1].about = about
    return tree, about


# ---- Files ----


def _checkFilename(filename: Any) -> str:
    if not isinstance(filename, (str, os.PathLike)) or "\0" in os.fsdecode(filename):
        raise DTreeError(f"filename: expected a path, got {_brief(filename)}")
    return os.fsdecode(filename)


def _readFile(filename: Any) -> bytes:
    """Return a file's bytes, or those of standard input for '-'."""
    name = _checkFilename(filename)
    try:
        with sys.stdin.buffer if name == "-" else open(name, "rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise DTreeError(f"cannot read {name}: {error.strerror}") from error
    if len(data) > _MAX_BYTES:
        raise DTreeError(f"{name} is over the limit of {_MAX_BYTES >> 20} MB")
    return data


def _writeFile(filename: Any, data: bytes) -> None:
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
# 8. Reading tables
# ======================================================================================

_MISSING = ["?", "NA", "N/A", "n/a", "NaN"]  # An empty cell is always missing.
_MAX_LINES, _MAX_LINE = 5_000_000, 1_000_000

_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")  # 1,234,567.8
# Meant as a number, though perhaps not one that we can read: $1,200.50, 12%, inf.
_NUMERAL = re.compile(r"(?i)[+−-]?([$¥￥€£]?[.,]?\d+([.,]\d+)*\.?(e[+-]?\d+)? ?[%€]?|inf(inity)?)")
_MARKDOWN = re.compile(r"(```\w*|:?-{3,}:?|:-+:?|-+:)?")  # a code fence, or a rule's cell
_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?([prstu]?id|uuid)|id[\W_].*|(s\.? ?)?no\.?|index|name|#|unnamed: 0)"
    r"|.*[^A-Z]I[dD]|.*(编号|序号|学号|姓名)|样本"
)

Record = tuple[int, list[str]]  # a line number and its cells


class _Labels(list[Any]):
    """The labels of a loaded table, which also carry what else the file said."""

    target: Any = "class"
    layout: list[Any] | None = None
    reading: dict[str, Any] | None = None
    notes: Sequence[str] = ()  # decisions that the reader made, for the summary


def loadDataSet(
    filename: Any,
    *,
    target: str | int | None = None,
    ignore: Any = (),
    categorical: Any = (),
    numeric: Any = (),
    header: bool | None = None,
    names: Any = None,
    separator: str | None = None,
    encoding: str | None = None,
    missing: Any = None,
    decimal: str | None = None,
    keepCase: bool = False,
) -> tuple[list[list[Any]], list[str]]:
    """Read a table of text, and return (dataSet, labels). Give columns by name or from 1.

    target       the class column; by default the last
    ignore       columns to leave out, besides those that look like identifiers
    categorical  columns to keep, as text
    numeric      columns to keep, as numbers
    header       whether the first row holds names; by default its cells decide
    names        a name for each column, in place of any header
    separator    the character between cells; by default the one that gives even rows
    encoding     such as 'gbk'; by default UTF-8
    missing      what marks a missing cell, in place of ?, NA, N/A, n/a and NaN
    decimal      '.' or ','; the other may then group thousands
    keepCase     keep values like 'Aa' and 'aa' apart, where by default they are an error
    """
    reading = _checkReading(missing, decimal, keepCase)
    sheet = _Sheet(*_readRecords(filename, separator, encoding), reading)
    sheet.cut(header, names, _looksLikeHeader)
    if len(sheet.names) < 2:
        raise DTreeError(f"{sheet.file}: found one column, so no features; see --separator")
    last = len(sheet.names) - 1 if target is None else sheet.find(target)
    ignored, text, numbers = (
        set(map(sheet.find, _asList(x))) for x in (ignore, categorical, numeric)
    )
    if last in ignored:
        raise DTreeError(f"{sheet.names[last]} is the class, so it cannot be ignored; see --target")
    if both := text & numbers:
        raise DTreeError(f"{sheet.names[min(both)]} cannot be both categorical and numeric")
    sheet.dropUnlabelled(last)
    _refuseOddRows(sheet, isHeaderGuessed=header is None, isFirstText=0 in text)
    axes = [*_chooseFeatures(sheet, {last, *ignored}, text | numbers), last]
    columns = [_readCells(sheet, axis, axis in text, axis in numbers) for axis in axes]
    labels = _Labels(sheet.names[axis] for axis in axes)
    labels.target, labels.layout = labels.pop(), sheet.names
    labels.reading, labels.notes = reading, sheet.notes
    return list(map(list, zip(*columns))), labels


def _checkReading(
    missing: Any = None, decimal: Any = None, keepCase: Any = False
) -> dict[str, Any]:
    """Return the options for reading cells, which a tree keeps for reading later files."""
    if decimal not in (None, ".", ","):
        raise DTreeError(f"--decimal: expected '.' or ',', got {_brief(decimal)}")
    marks = _MISSING if missing is None else list(map(str, _asList(missing)))
    return {"missing": marks, "decimal": decimal, "keepCase": bool(keepCase)}


# ---- From bytes to rows of cells ----


def _readRecords(filename: Any, separator: Any, encoding: Any) -> tuple[str, list[Record], str]:
    """Return the file's name for messages, its rows, and the separator."""
    file = "standard input" if filename == "-" else _checkFilename(filename)
    lines = _splitLines(_decode(_readFile(filename), file, encoding), file)
    separator = "\t" if separator in ("tab", "\\t") else separator or _findSeparator(lines)
    if not isinstance(separator, str) or len(separator) != 1 or separator in '"\r\n':
        raise DTreeError(f"--separator: expected one character, got {_brief(separator)}")
    records = list(_parse(lines, separator, file))
    if not records:
        raise DTreeError(f"{file} is empty")
    return file, records, separator


def _decode(data: bytes, file: str, encoding: str | None) -> str:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise DTreeError(f"{file} is a workbook or an archive, not text; save it as CSV")
    try:
        return data.decode(encoding or "utf-8").removeprefix("\ufeff")
    except LookupError:
        raise DTreeError(f"--encoding: expected a name such as gbk, got {encoding!r}") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        likely = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "gbk (or big5, cp1252)"
        hint = "--encoding applies to every file" if encoding else f"try --encoding {likely}"
        raise DTreeError(f"{file}, line {line}: not {encoding or 'UTF-8'} text; {hint}") from None


def _splitLines(text: str, file: str) -> list[str]:
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise DTreeError(f"{file}, line {line}: a NUL byte; it is binary, or --encoding utf-16")
    if text.count("\n") > _MAX_LINES:
        raise DTreeError(f"{file} is over the limit of {_MAX_LINES:,} lines")
    lines = unicodedata.normalize("NFC", text).split("\n")
    if len(longest := max(lines, key=len)) > _MAX_LINE:
        line = lines.index(longest) + 1
        raise DTreeError(f"{file}, line {line}: over the limit of {_MAX_LINE:,} characters")
    return lines


def _parse(lines: Iterable[str], separator: str, file: str = "") -> Iterator[Record]:
    """Yield each row that holds anything. With no file to name, this is a trial: faults pass."""
    if separator == " ":
        lines = (" ".join(line.split()) for line in lines)
    elif separator == "|":
        lines = (
            line[1:-1] if line[:1] == line[-1:] == "|" else line for line in map(str.strip, lines)
        )
    # csv refuses spaces after a closing quote.
    quoted = re.compile(f'("(?:[^"]|"")*")(?: +(?={re.escape(separator)}|$))?')
    lines = ((quoted.sub(r"\1", line) if '" ' in line else line) + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=bool(file))
    strip = lru_cache(maxsize=4096)(str.strip)  # so that equal cells share their memory
    for line, row in _numbered(reader, file):
        cells = list(map(strip, row))
        if any(cells) and not (cells[0][:1] in "`-:" and all(map(_MARKDOWN.fullmatch, cells))):
            yield line, cells


def _numbered(reader: Any, file: str) -> Iterator[Record]:
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        cause = "a cell is too long" if "limit" in str(error) else "the quotes do not pair up"
        if file:
            raise DTreeError(f"{file}, line {line}: {cause} ({error})") from None


def _usualWidth(records: Iterable[Record]) -> tuple[int, int]:
    """Return how many rows have the commonest number of cells, and that number."""
    widths = Counter(len(row) for _, row in records)
    return max(zip(widths.values(), widths), default=(0, 0))


def _findSeparator(lines: list[str]) -> str:
    """Return the separator that gives most of the first rows the same number of cells."""
    sample, even = list(islice(filter(str.strip, lines), 100)), {}
    for mark in "\t;,，| ":
        even[mark], _ = _usualWidth(record for record in _parse(sample, mark) if record[1][1:])
    # Cells and titles hold spaces too, so spaces win only where no other mark is at work.
    words = [[w for w in row if not _NUMERAL.fullmatch(w)] for _, row in _parse(sample, " ")]
    if 2 * sum(bool(re.search("[;,，|]", "".join(row))) for row in words) > len(words):
        even[" "] = 0
    elif even["\t"] > 1 and "\t" not in sample[0]:
        even[" "] -= 1
    return max(even, key=even.__getitem__)


# ---- From rows to named columns ----


class _Sheet:
    """A file's cells as text, with the line that each row came from."""

    def __init__(self, file: str, records: list[Record], separator: str, reading: Any) -> None:
        self.file, self.records, self.separator, self.reading = file, records, separator, reading
        self.missing = {"", *reading["missing"]}
        self.notes: list[str] = []
        self.width = self.fullWidth = _usualWidth(records)[1]
        usual = [row for _, row in records if len(row) == self.fullWidth]
        while not any(row[self.width - 1] for row in usual):  # trailing separators
            self.width -= 1

    def fits(self, row: list[str]) -> bool:
        return len(row) >= self.width and not any(row[self.width :])

    def opening(self) -> tuple[int, DataSet]:
        """Return how many rows look like a title, and the table's first rows below them."""
        rows = {i: r[: self.width] for i, (_, r) in enumerate(self.records[:1000]) if self.fits(r)}
        # A spreadsheet pads its title with empty cells.
        full = (i for i, r in rows.items() if sum(map(bool, r)) > 1 or (len(r) < 3 and r[-1]))
        first = next(full, 0)
        return first, [row for i, row in rows.items() if i >= first] or [[]]

    def cut(self, header: Any, names: Any, isHeader: Callable[[DataSet, set[str]], bool]) -> None:
        """Cut the rows into columns, and name them. Only a header may have a title above it."""
        title, rows = self.opening()
        isSparse = 2 * rows[0].count("") >= self.width > 2 and len(rows) > 2
        if header is None and isSparse and all(rows[1]) and isHeader(rows[1:], self.missing):
            title, rows = title + 1, rows[1:]  # names for groups of columns
        header = isHeader(rows, self.missing) if header is None else header
        records, self.records = self.records[title if header else 0 :], []
        if header and title:
            self.notes.append(f"skipped the title above line {records[0][0]}")
        for line, row in records:
            if len(row) != self.width and not self.fits(row):
                expected = f"{self.width} cells separated by {self.separator!r}"
                raise DTreeError(f"{self.file}, line {line}: expected {expected}, found {len(row)}")
        self.top = records.pop(0)[1][: self.width] if header else [""] * self.width
        if not records:
            raise DTreeError(f"{self.file} has a header but no rows (if it is a row: --no-header)")
        lines, rows = zip(*records)
        self.setColumns(lines, [list(map(itemgetter(axis), rows)) for axis in range(self.width)])
        self.setNames(self.top if names is None else list(map(str, _asList(names))))

    def setColumns(self, lines: Sequence[int], columns: list[list[str]]) -> None:
        self.lines, self.columns = lines, columns
        self.distinct = [dict.fromkeys(column) for column in columns]
        self.numbers: dict[int, dict[str, Any]] = {}  # column -> cell -> its number, once read

    def setNames(self, names: list[str]) -> None:
        if len(names) != self.width:
            raise DTreeError(f"--names: expected {self.width} names, got {len(names)}")
        self.hasNames = any(names)
        self.names = [name or f"col{number}" for number, name in enumerate(names, 1)]
        if len(set(self.names)) < len(names):
            repeated = _brief(_vote(Counter(self.names)))
            raise DTreeError(f"{self.file}: two columns are named {repeated}; see --names")
        if not self.hasNames:
            self.notes.append(f"no header found; the columns are col1 to col{len(names)}")

    def find(self, column: Any) -> int:
        """Return the index of a column given by name or by its number from 1."""
        for choices in (
            self.names,
            range(1, self.width + 1),
            list(map(str, range(1, self.width + 1))),
        ):
            if column in choices:
                return choices.index(column)
        raise DTreeError(
            f"{self.file} has no column {_brief(column)}; expected a number from 1 to "
            f"{self.width} or one of {_brief(self.names)}"
        )

    def dropUnlabelled(self, axis: int) -> None:
        numbers = self.numbersIn(axis)
        known = set(self.known(axis) if None in numbers.values() or not numbers else numbers)
        keep = [cell in known for cell in self.columns[axis]]
        if not known:
            raise DTreeError(f"{self.file}: no row has a value for {self.names[axis]}, the class")
        if not all(keep):
            self.notes.append(f"left out {_plural(keep.count(False), 'row')} with no class")
            columns = [list(compress(column, keep)) for column in self.columns]
            self.setColumns(list(compress(self.lines, keep)), columns)

    def known(self, axis: int) -> list[str]:
        """Return a column's distinct cells, other than missing ones."""
        return [cell for cell in self.distinct[axis] if cell not in self.missing]

    @cached_property
    def decimal(self) -> str:
        """The decimal mark, or '' if it cannot be told: between semicolons, 1.234 may be 1234."""
        if self.reading["decimal"] or self.separator == ",":
            return self.reading["decimal"] or "."
        for mark in ",." if self.separator == ";" else ",":
            cells = (cell.replace(mark, ",") for cell in chain(*self.distinct) if mark in cell)
            if any(re.fullmatch(r"[+-]?\d*,\d+", c) and not _GROUPED.fullmatch(c) for c in cells):
                return mark
        return "" if self.separator == ";" else "."

    def number(self, cell: str) -> float | None:
        """Return the finite number that a cell holds, or None. Whole numbers are exact ints."""
        if self.decimal != ".":
            cell = cell.translate(str.maketrans(".,", ",." if self.decimal else ",,"))
        if self.reading["decimal"] and _GROUPED.fullmatch(cell):
            cell = cell.replace(",", "")
        if not _NUMBER.fullmatch(cell := cell.replace("−", "-")) or not isfinite(x := float(cell)):
            return None
        if abs(x) >= 2**53:  # too many digits for a float
            return int(Decimal(cell)) if cell[1:].isdigit() else x
        return int(x) if x.is_integer() else x

    def numbersIn(self, axis: int) -> dict[str, Any]:
        """Return a column's cells as numbers or None. Here nan is NaN, and -999.0 is -999."""
        if axis not in self.numbers:
            marks = {mark.casefold() for mark in self.missing}
            gaps = set(map(self.number, marks)) - {None}
            cells = [cell for cell in self.distinct[axis] if cell.casefold() not in marks]
            pairs = zip(cells, map(self.number, cells))
            self.numbers[axis] = {cell: x for cell, x in pairs if x not in gaps}
        return self.numbers[axis]

    def lineOf(self, axis: int, cell: str) -> int:
        return self.lines[self.columns[axis].index(cell)]

    def refuse(self, axis: int, cell: str, problem: str) -> NoReturn:
        place = f"line {self.lineOf(axis, cell)}, column {axis + 1} ({self.names[axis]})"
        raise DTreeError(f"{self.file}, {place}: {_brief(cell)} {problem}")


def _looksLikeHeader(rows: DataSet, missing: set[str]) -> bool:
    """Let each column vote on whether its first cell is a name or a value like the rest."""
    top = [cell for cell in rows[0] if cell]
    if len(top) > 2 and top[:-1] == list(map(str, range(len(top) - 1))):  # pandas' 0, 1, 2, ...
        isName = top[-1] == str(len(top) - 1) or not _NUMERAL.fullmatch(top[-1])
        return isName and all(row[-1] != top[-1] for row in rows[1:])
    votes = 0.0
    for first, *cells in zip(*rows):
        below = [cell for cell in cells if cell not in missing]
        numbers = list(filter(_NUMERAL.fullmatch, below))
        overNumbers = 2 * len(numbers) > len(below)
        if first in below or (first and first in missing):
            votes -= 1
        elif _NUMERAL.fullmatch(first) and (overNumbers or not below):
            # It outweighs a class that is merely rare, unless it is far longer, like 985 over 0.
            isOdd = below and first.isdigit() and len(first) > max(map(len, numbers)) + 1
            votes -= 0 if isOdd else 1.1
        elif first and overNumbers and not first[0].isdigit():
            return True
        elif len(set(below)) < len(below):  # Where nothing recurs, a new value says nothing.
            votes += 1
    return votes >= 0 and not all(map(_NUMERAL.fullmatch, top))


def _refuseOddRows(sheet: _Sheet, isHeaderGuessed: bool, isFirstText: bool) -> None:
    """Refuse rows that would pass for data: Python's lists, a second header, or totals."""
    first, last = sheet.columns[0][0], sheet.columns[0][-1]
    if first[:1] == "[" and first.count("[") > first.count("]") and "]" in sheet.columns[-1][0]:
        sheet.refuse(0, first, "starts a Python list; remove the brackets and single quotes")
    if isFirstText or len(sheet.lines) < 3:
        return
    if (
        re.fullmatch(r"(?i)((grand )?totals?|合计|总计)[:：]?", last)
        and sheet.lineOf(0, last) == sheet.lines[-1]
    ):
        sheet.refuse(0, last, "starts a row of totals; delete it, or see --categorical")
    pairs = zip(sheet.columns, sheet.distinct)
    isUnlike = all(
        3 * len(known) <= len(cells) and cells.count(cells[0]) == 1 for cells, known in pairs
    )
    if isHeaderGuessed and any(sheet.top) and isUnlike:
        sheet.refuse(0, first, "starts a second header; delete one, or keep this row by --header")


def _chooseFeatures(sheet: _Sheet, skipped: set[int], wanted: set[int]) -> list[int]:
    """Return the columns to learn from. An identifier would win every split."""
    axes = [
        i
        for i in range(sheet.width)
        if i not in skipped and (sheet.top[i] or any(sheet.distinct[i]))
    ]
    ids = {axis for axis in axes if axis not in wanted and _isIdentifier(sheet, axis)}
    if not 0 < len(ids) < len(axes):
        return axes
    names = ", ".join(_text(sheet.names[axis]) for axis in sorted(ids))
    sheet.notes.append(f"left out as identifiers: {names} (--categorical keeps one)")
    return [axis for axis in axes if axis not in ids]


def _isIdentifier(sheet: _Sheet, axis: int) -> bool:
    values, column = len(sheet.known(axis)), sheet.columns[axis]
    rows = len(column) - sum(column.count(m) for m in sheet.missing if m in sheet.distinct[axis])
    isIndex = axis == 0 and any(sheet.top) and not sheet.top[0]  # as pandas and R write one
    if values == rows > 1 and (isIndex or _ID_NAME.fullmatch(sheet.names[axis][-100:])):
        return True
    isVaried = values == rows >= 10 or (rows >= 30 and values > rows / 2)
    return isVaried and not _meansNumbers(sheet, axis)


# ---- From cells to values ----


def _meansNumbers(sheet: _Sheet, axis: int) -> bool:
    """Tell numbers, even with a few odd cells, from categories like 007 or 2, 3, 4, 5more."""
    cells, column = sheet.numbersIn(axis), sheet.columns[axis]
    words = [cell for cell, x in cells.items() if x is None and not _NUMERAL.fullmatch(cell)]
    if not words:
        hasZeros = any(cell[1:] and cell[0] == "0" for cell in cells)
        return bool(cells) and not (hasZeros and all(map(str.isdigit, cells)))
    numbers = cells.keys() - words
    if len(words) > max(2, len(cells) / 10) or len(words) >= len(numbers):
        units = {re.sub(r"^[\d.,]+ ?", "#", word) for word in words}  # 41kg, 67kg, ...
        return len(words) > 5 and len(units) == 1 and units.pop()[1:].isalpha()
    isGap = re.fullmatch(r"(?i)#.*|null|[-.]+", words[0])  # as a spreadsheet or database writes one
    isLone = len(column) >= 20 and sum(map(column.count, words[:2])) == 1
    areMany = len(numbers) > min(5, len(column) / 2) and max(map(len, numbers)) > 1
    return bool(isGap) or isLone or areMany or not all(c.lstrip("+-").isdigit() for c in numbers)


def _readCells(sheet: _Sheet, axis: int, asText: bool, asNumbers: bool) -> Row:
    isNumeric = asNumbers or (not asText and _meansNumbers(sheet, axis))
    return _readNumbers(sheet, axis) if isNumeric else _readText(sheet, axis)


def _readNumbers(
    sheet: _Sheet, axis: int, hint: str = "--missing, --decimal, --categorical"
) -> Row:
    values = sheet.numbersIn(axis)
    for cell, number in values.items():
        if number is None:
            sheet.refuse(axis, cell, f"is not a finite number; correct it, or see {hint}")
    if float in map(type, values.values()):  # Floats alone sort faster than a mixture.
        values = {cell: float(x) if abs(x) < 2**53 else x for cell, x in values.items()}
    return list(map(values.get, sheet.columns[axis]))


def _readText(sheet: _Sheet, axis: int, trained: Iterable[Any] = ()) -> Row:
    """Return a column of categories. A cell that spells a value seen in training is that value."""
    known = {unicodedata.normalize("NFC", str(value)): value for value in trained}
    truths = {text.lower(): v for text, v in known.items() if text.lower() in ("true", "false")}
    spellings, values = {_spelling(text): text for text in known}, dict(known)
    for cell in (cell for cell in sheet.known(axis) if cell not in known):
        values[cell] = truths.get(cell.lower(), cell)  # Excel writes TRUE, and pandas True.
        other = spellings.setdefault(_spelling(cell), cell)
        if other != cell and cell.lower() not in truths and not sheet.reading["keepCase"]:
            twin = "in training" if other in known else f"on line {sheet.lineOf(axis, other)}"
            problem = f"may be a slip for {_brief(other)} {twin}; --keep-case keeps them apart"
            sheet.refuse(axis, cell, problem)
    return list(map(values.get, sheet.columns[axis]))


def _spelling(value: Any) -> str:
    """Return text without what a slip of typing changes: case, width, spacing, a last dot."""
    return " ".join(unicodedata.normalize("NFKC", _text(value)).casefold().split()).rstrip(".。")


# ---- Reading for a tree that exists ----

Needs = dict[Any, list[Any]]  # the columns that must be there, and the values known in each


def _needs(tree: Tree) -> Needs:
    return {f: list(chain(*map(_members, tests))) for f, tests in _testsByFeature(tree).items()}


def _namesColumns(about: _About, needs: Needs, rows: DataSet, missing: set[str]) -> bool:
    """Tell whether the first row is a header, by what the tree knows of names and values."""
    names = set(map(_spelling, about.layout))
    values = set(map(_spelling, chain(about.classes, *needs.values())))
    words = {_spelling(cell) for cell in rows[0] if cell not in missing}
    if names <= words or not all(map(_NUMBER.fullmatch, words & names - values)):
        return True
    return len(rows) > 3 and not words & values and _looksLikeHeader(rows, missing)


def _nameByOrder(sheet: _Sheet, about: _About, labelled: bool) -> None:
    """Name the columns of a sheet with no header, by their order in training."""
    classes = set(map(_spelling, about.classes))
    unlabelled = [name for name in about.layout if name != about.target]
    for layout in (about.layout, unlabelled, [*about.columns, about.target], about.columns):
        if sheet.width <= len(layout) <= sheet.fullWidth:
            # If no value in the class's place is a class, the columns must have shifted.
            cells = [sheet.known(i) for i in range(sheet.width) if layout[i] == about.target]
            found = {_spelling(x) for c in chain(*cells) for x in (c, sheet.number(c) or c)}
            if labelled or len(classes) < 2 or not found or found & classes:
                blanks = [[""] * len(sheet.lines)] * (len(layout) - sheet.width)
                sheet.setColumns(sheet.lines, sheet.columns + blanks)
                sheet.names, sheet.notes = list(map(str, layout)), []
                return
    expected = f"{len(about.columns)} values, for {_brief(about.columns)}, and perhaps a class"
    raise DTreeError(f"{sheet.file}: with no header, expected {expected}; found {sheet.width}")


def _rowsFor(sheet: _Sheet, about: _About, needs: Needs, labelled: bool) -> DataSet:
    """Return a sheet's rows in the tree's column order, with the class (or None) last."""
    if not sheet.hasNames:
        _nameByOrder(sheet, about, labelled)
    for name in [*needs, about.target] if labelled else needs:
        if str(name) not in sheet.names:
            raise DTreeError(f"{sheet.file} has no column {_brief(name)}: {_brief(sheet.names)}")
    classes: Row = [None] * len(sheet.lines)
    if labelled:
        sheet.dropUnlabelled(sheet.names.index(str(about.target)))
        kind = "numeric" if about.regression else _kindOf(about.classes)
        classes = _readLike(sheet, about.target, kind, [c for c in about.classes if kind != "text"])
    columns = [
        _readLike(sheet, n, kind, needs.get(n, ())) for n, kind in zip(about.columns, about.kinds)
    ]
    return list(zip(*columns, classes))


def _readLike(sheet: _Sheet, name: Any, kind: str, trained: Iterable[Any]) -> Row:
    """Return a column's cells as the kind of value that it held in training."""
    if str(name) not in sheet.names:
        return [None] * len(sheet.lines)
    axis = sheet.names.index(str(name))
    if kind in ("numeric", "codes"):
        return _readNumbers(sheet, axis, "--missing, --decimal")
    return _readText(sheet, axis, [True, False] if kind == "boolean" else trained)


# ======================================================================================
# 9. Scoring trees
# ======================================================================================


class Scores(dict[str, Any]):
    """The figures of an evaluation, by name. Printing them gives a report.

    For classes: rows, accuracy, baseline, confusion[actual][predicted], precision[class] and
    recall[class]. For regression: rows, rmse, mae, r2 and baseline. The baseline is the
    accuracy, or RMSE, of always giving the training majority, or mean. 0 / 0 is None.
    """

    def __str__(self) -> str:
        if "rmse" in self:
            r2 = "undefined" if self["r2"] is None else f"{self['r2']:.3f}"
            return (
                f"RMSE {_short(self['rmse'])}, MAE {_short(self['mae'])}, R² {r2}; "
                f"always guessing the mean gives RMSE {_short(self['baseline'])}"
            )
        right, classes = round(self["accuracy"] * self["rows"]), list(self["confusion"])
        table = [["actual \\ predicted", *map(_text, classes), "precision", "recall"]]
        for label, counts in self["confusion"].items():
            rates = self["precision"][label], self["recall"][label]
            shown = ["-" if rate is None else f"{rate:.1%}" for rate in rates]
            table.append([_text(label), *(str(counts[other]) for other in classes), *shown])
        if len(classes) > 50:  # A wider matrix cannot be read.
            table = [[row[0], *row[-2:]] for row in table]
        headline = (
            f"accuracy {self['accuracy']:.1%} ({right} of {self['rows']}); "
            f"always guessing the majority gives {self['baseline']:.1%}"
        )
        return "\n".join([headline, "", *_formatTable(table, "<" + ">" * len(table[0]))])


def evaluate(tree: Tree, labels: Labels, dataSet: DataSet) -> Scores:
    """Return the tree's scores on rows whose class is known.

    >>> dataSet, labels = createDataSet()
    >>> scores = evaluate(createTree(dataSet, labels, maxDepth=1), labels, dataSet)
    >>> scores["accuracy"], scores["baseline"]
    (0.8, 0.6)
    """
    return _evaluate(tree, _about(tree), labels, dataSet)


def _evaluate(
    tree: Tree,
    about: _About,
    labels: Labels,
    dataSet: DataSet,
    predict: Callable[[Tree, Labels, DataSet], list[Any]] = classifyAll,
) -> Scores:
    rows, actual = _labelledRows(dataSet, len(_checkLabels(labels)))
    leaves = _leaves(tree)
    if about.summary is None and _kindOf([*leaves, *actual]) == "codes":
        about = about._replace(regression=about.regression or any(y % 1 for y in actual))
    _checkAnswers(about, actual)
    guess = fsum(leaves) / len(leaves) if about.regression else majorityCnt(leaves)
    guesses = [about.summary.answer if about.summary else guess] * len(rows)
    return _score(about, actual, predict(tree, labels, rows), guesses)


def _checkAnswers(about: _About, actual: list[Any]) -> None:
    """Refuse classes that are the tree's under another spelling: they would all count as wrong."""
    if about.regression:
        return _checkMeasurements(actual)
    ours, theirs = dict.fromkeys(about.classes), dict.fromkeys(actual)
    spellings = {_spelling(label) for label in ours if label not in theirs}
    isMisspelt = any(_spelling(label) in spellings for label in theirs if label not in ours)
    if isMisspelt or (len(ours) > 1 and ours.keys().isdisjoint(theirs)):
        raise DTreeError(f"the classes {_brief([*theirs])} are not the tree's, {_brief([*ours])}")


def _score(about: _About, actual: list[Any], predicted: list[Any], guesses: list[Any]) -> Scores:
    n = len(actual)
    if about.regression:
        _checkMeasurements(chain(predicted, guesses))
        means = [actual[0] + fsum(y - actual[0] for y in actual) / n] * n
        error, baseline, spread = (
            fsum((a - b) ** 2 for a, b in zip(actual, ys)) / n for ys in (predicted, guesses, means)
        )
        mae = fsum(map(abs, map(sub, actual, predicted))) / n
        r2 = 1 - error / spread if spread else None
        return Scores(rows=n, rmse=sqrt(error), mae=mae, r2=r2, baseline=sqrt(baseline))
    confusion = {
        label: Counter[Any]() for label in dict.fromkeys(chain(about.classes, actual, predicted))
    }
    for (label, answer), count in Counter(zip(actual, predicted)).items():
        confusion[label][answer] = count
    right = {label: counts[label] for label, counts in confusion.items()}
    precision, recall = (
        {label: right[label] / totals[label] if totals[label] else None for label in right}
        for totals in (Counter(predicted), Counter(actual))
    )
    baseline = sum(a == b for a, b in zip(actual, guesses)) / n
    figures = {"confusion": confusion, "precision": precision, "recall": recall}
    return Scores(rows=n, accuracy=sum(right.values()) / n, baseline=baseline, **figures)


def crossValidate(dataSet: DataSet, labels: Labels, *, folds: int = 10, **options: Any) -> Scores:
    """Return the scores of each row under a tree grown without it, with createTree's options.

    The folds are stratified, and `seed` fixes them. The scores also hold the trees' mean
    `leaves` and `depth`.
    """
    return _crossValidate(_Job(dataSet, labels, options), folds)


def _crossValidate(job: _Job, folds: int) -> Scores:
    if _checkOption("folds", folds) > len(job.rows):
        raise DTreeError(f"folds: expected at most {len(job.rows)}, one for each row, got {folds}")
    # A fold must not decide afresh, from its own rows, what kind each column is.
    numeric = [column.name for column in job.columns if column.kind == "numeric"]
    categorical = [column.name for column in job.columns if column.kind != "numeric"]
    options = job.options._replace(numeric=numeric, categorical=categorical)._asdict()
    options["minLeaf"] = options["minLeaf"] or None
    actual, predicted, guesses, sizes = [], [], [], []
    for training, held in _folds(job, folds):
        fold = _Job([job.rows[row] for row in training], job.labels, options)
        fold.tick, fold.about = job.tick, job.about
        tree = _train(fold)
        actual += [job.answers[row] for row in held]
        predicted += classifyAll(tree, job.labels, [job.rows[row] for row in held])
        guesses += [fold.summary.answer] * len(held)
        sizes.append((getNumLeafs(tree), getTreeDepth(tree)))
    leaves, depth = (sum(each) / folds for each in zip(*sizes))
    return Scores(_score(job.about, actual, predicted, guesses), leaves=leaves, depth=depth)


def _compare(job: _Job, folds: int) -> str:
    """Return a table of the algorithms' scores on the same folds."""
    shared = ("regression", "categorical", "numeric", "maxDepth", "minSplit", "minGain", "seed")
    options = {name: getattr(job.options, name) for name in shared}
    options["minLeaf"] = job.given.get("minLeaf")
    rivals = {
        name: {"algorithm": name} for name in (["CART"] if job.about.regression else _ALGORITHMS)
    }
    rivals["pruned CART"] = {"algorithm": "CART", "prune": "cost-complexity"}
    key, show = ("rmse", _short) if job.about.regression else ("accuracy", "{:.1%}".format)
    table = [["algorithm", "RMSE" if job.about.regression else key, "leaves", "depth"]]
    for name, choice in rivals.items():
        rival = _Job(job.rows, job.labels, {**options, **choice})
        rival.tick = job.tick
        scores = _crossValidate(rival, folds)
        table.append([name, show(scores[key]), f"{scores['leaves']:.1f}", f"{scores['depth']:.1f}"])
    guess = "mean" if job.about.regression else "majority"
    table.append([f"always the {guess}", show(scores["baseline"]), "", ""])
    return "\n".join(_formatTable(table, "<>>>"))


# ======================================================================================
# 10. The command line
# ======================================================================================

_EXAMPLES = """examples:
  python dtree.py data/loan.txt
  python dtree.py data/loan.txt --explain
  python dtree.py data/loan.txt --classify 青年,是,否,好
  python dtree.py data/vote.csv --compare
  python dtree.py data/iris.csv --algorithm c4.5 --cv --plot iris.svg --save iris.tree
  python dtree.py --load iris.tree --predict data/iris.csv
"""


def _commaList(text: str) -> list[str]:
    """Return the items of a flag's value. Commas, or else Chinese ones, separate them."""
    text = unicodedata.normalize("NFC", text)
    separator = "，" if "，" in text and "," not in text else ","
    try:
        items = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        raise DTreeError(f"expected one line of values, got {_brief(text)}") from None
    return [item.strip() for item in items or [""]]


# For each heading, each flag's name in Python, its placeholder and its help.
_FLAGS = {
    "what to do": [
        ("explain", "", "show the arithmetic at every node"),
        ("rules", "", "show the tree as if-then rules"),
        ("dict", "", "print the nested dict alone"),
        ("plot", "FILE", "draw the tree as .svg, or as Graphviz .dot"),
        ("save", "FILE", "store the tree"),
        ("load", "FILE", "use a stored tree in place of a table"),
        ("classify", "A,B", "answer for one row, and show the path; ? is a missing value"),
        ("predict", "FILE", "print a file's rows and their predictions as CSV, alone"),
        ("test", "FILE", "score the tree on another file"),
        ("cv", "K", "cross-validate in K folds (10)"),
        ("compare", "", "cross-validate ID3, C4.5, CART and pruned CART on the same folds"),
    ],
    "growing": [
        ("algorithm", "NAME", "id3, c4.5 or cart (id3; cart to predict a measurement)"),
        ("criterion", "NAME", f"the score: {', '.join(_CRITERIA)}"),
        ("regression", "", "whether the last column is a measurement"),
        ("maxDepth", "N", f"the most tests on a path ({_MAX_DEPTH})"),
        ("minSplit", "N", "the fewest rows in a node that is split (2)"),
        ("minLeaf", "N", "the fewest rows in a branch (c4.5: 2, in two branches)"),
        ("minGain", "X", "the least drop in impurity worth a split (0)"),
        ("surrogates", "N", "cart's stand-ins for each split (5 if cells are missing)"),
        ("prune", "NAME", ", ".join(_PRUNERS)),
        ("confidence", "X", "for error-based pruning; lower prunes more (0.25)"),
        ("validation", "FILE", "rows for reduced-error pruning (a third is held out)"),
        ("alpha", "X", "a leaf's price in cost-complexity pruning (cross-validated)"),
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
        ("missing", "A,B", "marks for a missing cell, besides an empty one (?,NA,N/A,NaN)"),
        ("separator", "CHAR", "the character between cells, or tab"),
        ("decimal", "CHAR", "the decimal mark: . or ,"),
        ("keepCase", "", "keep values like Aa and aa apart"),
        ("encoding", "NAME", "such as gbk or utf-16 (utf-8)"),
    ],
}
_ACTIONS, _GROWING, _CHOOSING, _READING = ([flag[0] for flag in flags] for flags in _FLAGS.values())


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise DTreeError(f"{message}; see --help")


def _flag(name: str) -> str:
    return "--" + re.sub("[A-Z]", r"-\g<0>", name).lower()


def _parseArguments(argv: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(
        description="Grow a decision tree from a table whose last column is the class.",
        usage="%(prog)s TABLE [options]\n       %(prog)s --load FILE [options]",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("table", nargs="?", metavar="TABLE", help="a text file, or - for stdin")
    for heading, flags in _FLAGS.items():
        group = parser.add_argument_group(heading)
        for name, placeholder, text in flags:
            how = _howToParse(name, placeholder)
            group.add_argument(_flag(name), dest=name, default=None, help=text, **how)
    words: list[str] = []
    for word in argv:  # argparse would take the row -1,2 for a flag
        isValue = words and words[-1] in ("--classify", "--missing") and word[:2] != "--"
        words.append(f"{words.pop()}={word}" if isValue else word)
    return parser.parse_args(words)


def _howToParse(name: str, placeholder: str) -> dict[str, Any]:
    if not placeholder:
        isEitherWay = name in ("header", "regression")
        return {"action": argparse.BooleanOptionalAction if isEitherWay else "store_true"}
    byPlaceholder: dict[str, dict[str, Any]] = {
        "A,B": {"type": _commaList, "action": "extend"},
        "K": {"type": int, "nargs": "?", "const": True},
        "N": {"type": int},
        "X": {"type": float},
    }
    return {"metavar": placeholder, **byPlaceholder.get(placeholder, {})}


def _given(args: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def _checkArguments(args: argparse.Namespace) -> None:
    """Refuse flags that would be ignored, and outputs that would overwrite a file in use."""
    if (args.table is None) == (args.load is None):
        raise DTreeError("expected a table such as data/loan.txt, or else --load FILE; see --help")
    printing = [name for name in _ACTIONS if name not in ("plot", "save", "load")]
    clashes = {"dict": printing, "predict": printing}
    clashes["load"] = [*_GROWING, *_CHOOSING, "explain", "cv", "compare"]
    for name in _given(args, clashes):
        if others := [other for other in _given(args, clashes[name]) if other != name]:
            raise DTreeError(f"{_flag(name)} cannot be combined with {_flag(others[0])}")
    files = list(_given(args, ["table", "load", "predict", "test", "validation"]).values())
    if files.count("-") > 1:
        raise DTreeError("only one file can come from standard input")
    for name, output in _given(args, ["save", "plot"]).items():
        if output == "-" or any(_isSameFile(output, other) for other in files):
            raise DTreeError(f"{_flag(name)} {output} would overwrite a file that is in use")
        files.append(output)
    if args.plot is not None:
        _plotSuffix(args.plot)


def _isSameFile(output: str, other: str) -> bool:
    with suppress(OSError):
        return os.path.samestat(os.stat(output), os.stat(0 if other == "-" else other))
    return os.path.realpath(output) == os.path.realpath(other)


class _Progress:
    """A count of the nodes grown, shown on a terminal once a run has taken a second."""

    def __init__(self) -> None:
        self.nodes, self.line = 0, ""
        self.due = time.monotonic() + 1 if sys.stderr.isatty() else inf

    def tick(self) -> None:
        self.nodes += 1
        if time.monotonic() > self.due:
            self.due, self.line = time.monotonic() + 0.2, f"{self.nodes:,} nodes grown"
            print(f"\r{self.line}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self.line:
            print(f"\r{' ' * len(self.line)}\r", end="", file=sys.stderr, flush=True)
        self.line = ""


def _prepareJob(args: argparse.Namespace) -> _Job:
    dataSet, labels = loadDataSet(args.table, **_given(args, _CHOOSING + _READING))
    options = _given(args, _GROWING)
    layout = getattr(labels, "layout", [])
    named = [name if name in layout else layout[int(name) - 1] for name in args.numeric or ()]
    options["numeric"] = [name for name in named if name in labels]
    job = _Job(dataSet, labels, options)
    if args.validation is not None:  # Only now is it known how to read that file's cells.
        needs = {column.name: list(column.values.values()) for column in job.columns}
        _, rows = _readRows(args, args.validation, job.about, needs, labelled=True)
        job.options = job.options._replace(validation=rows)
    return job


def _readingFor(args: argparse.Namespace, about: _About) -> dict[str, Any]:
    """Return the tree's own options for reading cells, overruled by any flags."""
    return _checkReading(**about.reading | _given(args, about.reading))


def _readRows(
    args: argparse.Namespace, filename: str, about: _About, needs: Needs, labelled: bool
) -> tuple[_Sheet, DataSet]:
    reading = _readingFor(args, about)
    sheet = _Sheet(*_readRecords(filename, args.separator, args.encoding), reading)
    # With a table to train on, --header and --names describe that table.
    header, names = (args.header, args.names) if args.load else (None, None)
    sheet.cut(header, names, partial(_namesColumns, about, needs))
    rows = _rowsFor(sheet, about, needs, labelled)
    for note in sheet.notes:
        print(f"{_text(sheet.file)}: {note}", file=sys.stderr)
    return sheet, rows


def _describeTable(job: _Job) -> str:
    summary, about = job.summary, job.about
    role = "target" if about.regression else "class"
    counts = _formatCounts(summary) if len(job.classes) <= 30 else f"{len(job.classes)} classes"
    lines = [
        f"{_plural(len(job.rows), 'row')}, {_plural(len(job.labels), 'feature')}; "
        f"{role}: {_text(about.target)} ({counts})"
    ]
    if numeric := [_text(column.name) for column in job.columns if column.kind == "numeric"]:
        lines.append(f"{len(numeric)} numeric: {', '.join(numeric)}")
    if gaps := sum(c.cells.count(None if c.kind == "numeric" else _GAP) for c in job.columns):
        lines.append(_plural(gaps, "missing cell"))
    return "\n".join([*lines, *job.source.notes])


def _describeTree(tree: Tree, job: _Job | None) -> str:
    depth = getTreeDepth(tree)
    size = f"{_plural(getNumLeafs(tree), 'leaf', 'leaves')}, depth {depth}"
    if job is None:
        return size
    options, scores = job.options, _evaluate(tree, job.about, job.labels, job.rows)
    method = options.algorithm
    if options.criterion not in (job.algorithm.criterion, "variance"):
        method += f" by {options.criterion}"
    if options.prune != "none":
        method += f" with {options.prune} pruning"
    if depth == options.maxDepth:
        size += " (the depth limit was reached)"
    if options.regression:
        return f"{method}: {size}; training RMSE {_short(scores['rmse'])}"
    right = round(scores["accuracy"] * scores["rows"])
    return f"{method}: {size}; {right} of {scores['rows']} training rows right"


def _typedRow(args: argparse.Namespace, tree: Tree, about: _About) -> Row:
    """Return the values given to --classify, read like a file of one row."""
    reading = _readingFor(args, about)
    reading["missing"] = ["?", *reading["missing"]]
    sheet = _Sheet("--classify", [(1, [cell or "?" for cell in args.classify])], ",", reading)
    sheet.cut(False, None, _looksLikeHeader)
    return _rowsFor(sheet, about, _needs(tree), labelled=False)[0]


def _classifyAloud(tree: Tree, labels: Labels, rows: DataSet) -> list[Any]:
    """Return the rows' answers, and say on standard error how many met an unseen value."""
    answers, unseen = _classifyAll(tree, labels, rows)
    if unseen:
        example = f"{_text(unseen[0].feature)} = {_text(unseen[0].value)}"
        print(
            f"{len(unseen)} of {len(rows)} rows met an unseen value, such as {example}",
            file=sys.stderr,
        )
    return answers


def _csvCell(value: Any) -> str:
    """Return a value as a cell that a spreadsheet will not run, nor a terminal obey."""
    text = str(value)
    isFormula = text.lstrip()[:1] in tuple("=+-@") and text.strip("+-") and text != "="
    text = "'" + text if isFormula and not _NUMERAL.fullmatch(text) else text
    return _text(text) if sys.stdout.isatty() else text


def _predictions(args: argparse.Namespace, tree: Tree, about: _About) -> str:
    sheet, rows = _readRows(args, args.predict, about, _needs(tree), labelled=False)
    heading = "predicted"
    while heading in sheet.names:
        heading += "_"
    columns = [[name, *column] for name, column in zip(sheet.names, sheet.columns)]
    columns.append([heading, *_classifyAloud(tree, about.columns, rows)])
    output, cell = io.StringIO(), lru_cache(maxsize=None, typed=True)(_csvCell)
    csv.writer(output, lineterminator="\n").writerows(zip(*(map(cell, c) for c in columns)))
    return output.getvalue().removesuffix("\n")


def _testReport(args: argparse.Namespace, tree: Tree, about: _About) -> str:
    sheet, rows = _readRows(args, args.test, about, _needs(tree), labelled=True)
    scores = _within(sheet.file, _evaluate, tree, about, about.columns, rows, _classifyAloud)
    title = "Training" if args.table and _isSameFile(args.table, args.test) else "Test"
    return f"{title} rows of {_text(sheet.file)}: {scores}"


def _report(args: argparse.Namespace, tree: Tree, about: _About, job: _Job | None) -> list[str]:
    """Return the paragraphs that the flags ask for. The tree is shown unless they ask for more."""
    answers = []
    folds = args.cv if type(args.cv) is int or not job else min(10, len(job.rows))
    if args.classify:
        answers.append(explainRow(tree, about.columns, _typedRow(args, tree, about)))
    if args.test is not None:
        answers.append(_testReport(args, tree, about))
    if job and args.compare:
        answers.append(f"{folds}-fold cross-validation:\n{_compare(job, folds)}")
    if job and args.cv is not None:
        answers.append(f"{folds}-fold cross-validation: {_crossValidate(job, folds)}")
    paragraphs = [_describeTable(job), "\n".join(job.log or []).strip()] if job else []
    if args.rules or args.explain or not answers:
        lines = (_ruleLines if args.rules else _treeLines)(_view(tree, about.summary))
        paragraphs.append("\n".join(lines))
    return [*filter(None, paragraphs), _describeTree(tree, job), *answers]


def _run(args: argparse.Namespace, progress: _Progress) -> str:
    """Do what the flags say, and return the text for standard output."""
    _checkArguments(args)
    if args.load is None:
        job = _prepareJob(args)
        job.tick, job.log = progress.tick, [] if args.explain else None
        tree, about = _train(job), job.about
    else:
        job, (tree, stored) = None, _load(_readFile(args.load), args.load)
        about = stored if stored and not isinstance(tree, dict) else _about(tree)
    progress.clear()
    if args.dict or args.predict is not None:
        for note in job.source.notes if job else ():
            print(note, file=sys.stderr)
        output = repr(tree) if args.dict else _predictions(args, tree, about)
    else:
        output = "\n\n".join(_report(args, tree, about, job))
    if args.save is not None:
        _store(tree, about, args.save)
    if args.plot is not None:
        _plot(tree, about, args.plot)
    return output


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
        print(output, flush=True)
    except BrokenPipeError:  # as under `| head`; Python would flush into it again on exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (DTreeError, OSError, MemoryError) as error:
        print(f"dtree: {_text(str(error) or 'out of memory')}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
