"""Time dtree beside its peers, and print ratios of median CPU time.

    python .ci/bench.py [PART ...] [--tables FOLDER] [--files FILE ...]

The peers are installed in .venv/bench. FOLDER adds real CSV tables (header first, class last,
? for missing) to the generated ones, and each FILE adds one more to firstRun and accuracy.
"""

import argparse
import csv
import gc
import itertools
import math
import os
import random
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
import venv
import warnings
from collections import defaultdict
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / ".venv" / "bench"
PEER = ROOT / ".ci" / "peer.py"
PEERS = ["scikit-learn==1.9.*", "pandas", "cartlet==0.8.*"]
sys.path.insert(0, str(ROOT))
import dtree  # noqa: E402

# ---- Tables ----


def generate(rows, kinds, classes=2, noise=0.05, missing=0.0, seed=1):
    """Return a table with a column for each letter of kinds: c(ategory) or n(umber).

    The target depends on four of the columns; classes=0 makes it a measurement.
    """
    rng, table = random.Random(seed), []
    words = ["red", "green", "blue", "grey"]
    a, b, c, d = rng.sample(range(len(kinds)), 4)
    for _ in range(rows):
        x = [rng.random() if kind == "n" else rng.randrange(4) / 4 for kind in kinds]
        y = (x[a] + x[b] * x[c] + x[d] / 2) / 2
        if classes:
            y = f"k{rng.randrange(classes) if rng.random() < noise else int(y * classes) % classes}"
        else:
            y = round(y + rng.gauss(0, noise), 4)
        cells = [round(v, 4) if kind == "n" else words[int(v * 4)] for v, kind in zip(x, kinds)]
        table.append([None if missing and rng.random() < missing else v for v in cells] + [y])
    return table, [f"x{i}" for i in range(len(kinds))]


def fromTree(rows, kinds, classes=3, noise=0.05, missing=0.0, values=None, seed=1):
    """Return a table whose target comes from a hidden tree of depth 4.

    A category has 2 to 6 values unless `values` says otherwise.
    """
    rng, table = random.Random(seed), []
    words = [[f"v{i}" for i in range(values or rng.randint(2, 6))] for _ in kinds]
    names = [f"k{k}" for k in range(classes)]

    def plant(depth):
        if not depth:
            answer = rng.choice(names) if classes else 10 * rng.random()
            return lambda row: answer
        axis, cut = rng.randrange(len(kinds)), rng.uniform(0.3, 0.7)
        below = [
            plant(depth - 1) for _ in range(2 if kinds[axis] == "n" else min(6, len(words[axis])))
        ]
        if kinds[axis] == "n":
            return lambda row: below[row[axis] > cut](row)
        ways = dict(zip(words[axis], itertools.cycle(below)))
        return lambda row: ways[row[axis]](row)

    truth = plant(4)
    for _ in range(rows):
        row = [round(rng.random(), 4) if k == "n" else rng.choice(w) for k, w in zip(kinds, words)]
        if classes:
            y = rng.choice(names) if rng.random() < noise else truth(row)
        else:
            y = round(truth(row) + rng.gauss(0, 1), 3)
        table.append([None if missing and rng.random() < missing else x for x in row] + [y])
    return table, [f"x{i}" for i in range(len(kinds))]


def realTables(folder):
    """Yield (name, table, labels) for each complete table that has a numeric feature."""
    for path in sorted(folder.glob("*.csv")) if folder else ():
        table, labels = dtree.loadDataSet(path, keepCase=True)
        hasNumbers = any(not isinstance(cell, str) for cell in table[0][:-1])
        if len(table) >= 200 and hasNumbers and not any(None in row for row in table):
            yield path.stem, table, labels


def save(table, labels, path):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([[*labels, "y"], *table])
    return str(path)


# ---- Peers ----


def bookEntropy(table):
    counts = {}
    for row in table:
        counts[row[-1]] = counts.get(row[-1], 0) + 1
    return -sum(n / len(table) * math.log2(n / len(table)) for n in counts.values())


def bookSplit(table, axis, value):
    return [row[:axis] + row[axis + 1 :] for row in table if row[axis] == value]


def bookTree(table, labels):
    classes = [row[-1] for row in table]
    if classes.count(classes[0]) == len(classes) or not labels:
        return max(set(classes), key=classes.count)
    remainders = []
    for axis in range(len(labels)):
        parts = [bookSplit(table, axis, value) for value in {row[axis] for row in table}]
        remainders.append(sum(len(part) * bookEntropy(part) for part in parts))
    best = remainders.index(min(remainders))
    rest, values = labels[:best] + labels[best + 1 :], {row[best] for row in table}
    return {labels[best]: {v: bookTree(bookSplit(table, best, v), rest) for v in values}}


def bookClassify(tree, labels, row):
    feature = list(tree.keys())[0]
    child = tree[feature][row[labels.index(feature)]]
    return bookClassify(child, labels, row) if isinstance(child, dict) else child


def sklearnTree(table, criterion="gini"):
    """Return the number of leaves, and a function that predicts the training rows."""
    from sklearn import preprocessing, tree

    x, y = [row[:-1] for row in table], [row[-1] for row in table]
    if isinstance(x[0][0], str):
        x = preprocessing.OneHotEncoder(sparse_output=False, dtype="float32").fit_transform(x)
    isClass = isinstance(y[0], str)
    make = partial(tree.DecisionTreeClassifier, criterion=criterion)
    model = (make if isClass else tree.DecisionTreeRegressor)(random_state=0).fit(x, y)
    return model.get_n_leaves(), lambda: model.predict(x)


def cartletTree(table, labels):
    import cartlet

    task = "classification" if isinstance(table[0][-1], str) else "regression"
    features = [
        {"name": name, "dtype": "str", "type": "cat"}
        if isinstance(cell, str)
        else {"name": name, "dtype": "float", "type": "num"}
        for name, cell in zip(labels, table[0])
    ]
    model = cartlet.DecisionTree(features=features, task=task, criterion="gini")
    model.load_data([row[:-1] for row in table], [row[-1] for row in table])
    model.train(validation_split=0)
    return cartlet.count_leaves(model.model), lambda: [model.predict(row[:-1]) for row in table]


SCRIPT = """
import sys, pandas
from sklearn.tree import DecisionTreeClassifier, export_text
table = pandas.read_csv(sys.argv[1], sep=sys.argv[2])
x = pandas.get_dummies(table.iloc[:, :-1])
model = DecisionTreeClassifier(criterion="entropy").fit(x, table.iloc[:, -1])
print(export_text(model, feature_names=list(x.columns), max_depth=200))
"""

# ---- Measuring ----


def cpu():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def race(*calls):
    """Run the calls in turn, 3 to 9 times. Return their median times and their results."""
    times, results = [[] for _ in calls], [None] * len(calls)
    while len(times[0]) < 3 or (len(times[0]) < 9 and sum(map(sum, times)) < 2):
        for i, call in enumerate(calls):
            gc.collect()
            start = cpu()
            results[i] = call()
            times[i].append(cpu() - start)
    return list(map(statistics.median, times)), results


def command(*words):
    return partial(subprocess.run, [sys.executable, *words], check=True, capture_output=True)


def checkAlike(tree, table, labels, peer, factor):
    """Stop unless the peer's tree is of like size, and as right on the training rows."""
    (leaves, predict), ours = peer, dtree.getNumLeafs(tree)
    assert 1 / factor <= ours / leaves <= factor, f"{ours} leaves against the peer's {leaves}"
    right = [
        statistics.fmean(
            answer == row[-1] if isinstance(answer, str) else abs(answer - row[-1]) < 1e-3
            for answer, row in zip(answers, table)
        )
        for answers in (dtree.classifyAll(tree, labels, table), predict())
    ]
    assert abs(right[0] - right[1]) < 0.02, f"training accuracy {right}"


def show(name, text):
    print(f"  {name:44} {text}", flush=True)


def showMean(name, ratios):
    spread = f"({min(ratios):.1f} to {max(ratios):.1f})"
    show(name, f"{statistics.geometric_mean(ratios):.1f}x {spread}")


# ---- The parts ----


def id3(_):
    """ID3 on 20 categorical features with 5% noise: times faster than the peer"""
    shapes = [(fromTree, 3), (generate, 2), (generate, 26)]
    for (make, classes), rows in itertools.product(shapes, (200, 10_000, 100_000)):
        table, labels = make(rows, "c" * 20, classes)
        (ours, book, sk), (tree, theirs, model) = race(
            partial(dtree.createTree, table, labels),
            partial(bookTree, table, labels),
            partial(sklearnTree, table, "entropy"),
        )
        predict = partial(map, partial(bookClassify, theirs, labels), table)
        checkAlike(tree, table, labels, (dtree.getNumLeafs(theirs), predict), 1.1)
        checkAlike(tree, table, labels, model, 3)  # Two-way splits make fewer leaves.
        show(
            f"{rows:,} rows, {classes} classes, {make.__name__}",
            f"book {book / ours:.1f}x, sklearn {sk / ours:.1f}x",
        )


def cart(args):
    """Full CART: times faster than cartlet; CART and C4.5: multiples of scikit-learn's time"""
    tables = [
        (
            f"{rows:,} {kind}, {classes or 'no'} classes, noise {noise}",
            *generate(rows, k, classes, noise),
        )
        for kind, k, sizes in [("numeric", "n" * 20, (500, 10_000)), ("mixed", "nc" * 10, (5000,))]
        for rows in sizes
        for classes, noise in [(2, 0), (2, 0.05), (26, 0.05), (0, 0.05)]
    ]
    tables += [
        (f"5,000 numeric, {k or 'no'} classes, fromTree", *fromTree(5000, "n" * 10, k))
        for k in (3, 0)
    ]
    ratios = {"faster than cartlet": [], "CART / sklearn": [], "C4.5 / sklearn": []}
    for name, table, labels in [*tables, *realTables(args.tables)]:
        isClass = isinstance(table[0][-1], str)
        grow = partial(dtree.createTree, table, labels, regression=not isClass)
        calls = [partial(grow, algorithm="CART"), partial(cartletTree, table, labels)]
        if not any(isinstance(cell, str) for cell in table[0][:-1]):
            calls += [partial(sklearnTree, table), partial(grow, algorithm="C4.5")][: 1 + isClass]
        (ours, cartlet, *others), (tree, *peers) = race(*calls)
        for peer in peers[:2]:
            checkAlike(tree, table, labels, peer, 1.3)
        found = [cartlet / ours] + [each / others[0] for each in [ours, *others[1:]] if others]
        for key, ratio in zip(ratios, found):
            ratios[key].append(ratio)
        show(name, ", ".join(f"{key} {ratio:.1f}x" for key, ratio in zip(ratios, found)))
    for key, found in ratios.items():
        showMean(f"geometric mean, {key}", found)


def cli(args):
    """The whole command, for a full ID3 tree: times faster than a pandas and scikit-learn script"""
    files = {"the loan table": (str(ROOT / "data" / "loan.txt"), "\t")}
    for name, kind in [("categorical", "c"), ("numeric", "n")]:
        for width in (8, 20):
            path = save(*fromTree(6000, kind * width), args.scratch / f"{name}{width}.csv")
            files[f"6,000 rows, {width} {name} features"] = path, ","
    for name, (path, separator) in files.items():
        (ours, theirs), _ = race(
            command(dtree.__file__, path, "--algorithm", "id3"),
            command("-c", SCRIPT, path, separator),
        )
        show(name, f"{theirs / ours:.1f}x")


def noisyTables():
    """Yield (name, table, labels) for large tables in which much of the class is chance."""
    yield "70,000 mixed, 2 classes, noisy", *generate(70_000, "nnnnnccccccc", noise=0.5)
    yield "70,000 numeric, 3 classes", *fromTree(70_000, "n" * 10, noise=0.3, seed=2)
    yield "70,000 numeric and wide, 2 classes", *generate(70_000, "n" * 20, noise=0.4, seed=8)
    yield "30,000 wide, 2 classes", *generate(30_000, "nc" * 15, noise=0.3, seed=3)
    yield "20,000 mixed, 10% missing", *fromTree(20_000, "nc" * 6, 2, 0.3, missing=0.1, seed=4)
    yield "20,000 mixed, a measurement", *generate(20_000, "nc" * 5, classes=0, noise=0.2, seed=5)
    yield "50,000 numeric, a measurement", *fromTree(50_000, "n" * 8, classes=0, seed=6)


def firstRun(args):
    """From a CSV file to a small, scored tree: times faster than peer.py, and both test scores"""
    paths = [*args.files, *sorted(args.tables.glob("*.csv") if args.tables else [])]
    sizes = {path: len(path.read_bytes().splitlines()) - 1 for path in paths}
    tables = [
        (f"{path.stem}, {rows:,} rows", path, "real, " + ("4,000 up" if rows >= 4000 else "small"))
        for path, rows in sizes.items()
        if rows >= 500
    ]
    for number, (name, table, labels) in enumerate(noisyTables()):
        path = Path(save(table, labels, args.scratch / f"noisy{number}.csv"))
        tables.append((name, path, "generated"))

    ratios, pairs = defaultdict(list), defaultdict(list)
    for name, path, group in tables:
        isMeasured = "; target: " in command(dtree.__file__, path)().stdout.decode()
        task = "measurement" if isMeasured else "classes"
        (ours, theirs), _ = race(command(dtree.__file__, path), command(PEER, path, task))
        ratios[group].append(theirs / ours)
        scores = testScores(path, task, args.scratch)
        for key, pair in scores.items():
            pairs[f"{group}: mean {key}"].append(pair)
        shown = [f"{key} {a:.3f} against {b:.3f}" for key, (a, b) in scores.items()]
        show(name, "; ".join([f"{theirs / ours:.1f}x", *shown]))
    for group, found in ratios.items():
        showMean(f"{group}: geometric mean of {len(found)}", found)
    for name, found in pairs.items():
        ours, theirs = map(statistics.fmean, zip(*found))
        show(f"{name} of {len(found)}", f"{ours:.3f} against {theirs:.3f}")


def testScores(path, task, scratch):
    """Return dtree's and the peer's mean of each score, on the same held-out rows."""
    pairs = defaultdict(list)
    for training, test in splits(path, scratch):
        report = command(dtree.__file__, training, "--test", test)().stdout.decode()
        ours = re.findall(r"(accuracy|AUC|R\^2) (-?[\d.]+)", report.split("Test rows")[1])
        theirs = command(PEER, training, task, test)().stdout.splitlines()[-1].split()
        for (key, our), their in zip(ours, theirs):
            pairs[key].append((float(our) / (100 if key == "accuracy" else 1), float(their)))
    return {key: tuple(map(statistics.fmean, zip(*found))) for key, found in pairs.items()}


def splits(path, scratch):
    """Yield files to train and test on: five folds, or one of them for a large table."""
    header, *lines = path.read_bytes().splitlines()
    random.Random(0).shuffle(lines)
    training, test = scratch / "training.csv", scratch / "test.csv"
    for fold in range(5 if len(lines) < 10_000 else 1):
        kept = [line for number, line in enumerate(lines) if number % 5 != fold]
        training.write_bytes(b"\n".join([header, *kept]))
        test.write_bytes(b"\n".join([header, *lines[fold::5]]))
        yield training, test


def classify(_):
    """Classifying 100,000 rows: times faster than a loop over the book's classify"""
    table, labels = generate(100_000, "c" * 20)
    tree = dtree.createTree(table, labels)
    (book, one, many), answers = race(
        lambda: [bookClassify(tree, labels, row) for row in table],
        lambda: [dtree.classify(tree, labels, row) for row in table],
        lambda: dtree.classifyAll(tree, labels, table),
    )
    assert answers[0] == answers[1] == answers[2]
    show("classify, classifyAll", f"{book / one:.1f}x, {book / many:.1f}x")


def scale(_):
    """Growth, as multiples"""
    tables = [generate(rows, "c" * 20) for rows in (100_000, 1_000_000)]
    (small, large), _ = race(*(partial(dtree.createTree, *table) for table in tables))
    show("time for 1,000,000 rows / 100,000", f"{large / small:.1f}x")
    table, labels = tables[1]
    tracemalloc.start()
    dtree.createTree(table, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    show(
        "extra memory / the table's own", f"{peak / sum(map(sys.getsizeof, [table, *table])):.1f}x"
    )


def missing(_):
    """Training with 5% of cells missing: multiples of the time on a complete table"""
    for name, kinds in [("categorical", "c" * 20), ("numeric", "n" * 20)]:
        tables = [generate(10_000, kinds, missing=share) for share in (0, 0.05)]
        for algorithm in ("ID3", "C4.5", "CART"):
            (whole, gappy), _ = race(
                *(partial(dtree.createTree, *t, algorithm=algorithm) for t in tables)
            )
            show(f"{algorithm}, {name}", f"{gappy / whole:.1f}x")


def cliffs(args):
    """Awkward tables: multiples of the time on a tidy twin"""

    def ratio(name, awkward, tidy, **options):
        calls = [partial(dtree.createTree, *table, **options) for table in (awkward, tidy)]
        (slow, fast), _ = race(*calls)
        show(name, f"{slow / fast:.1f}x")

    numbers = partial(fromTree, kinds="n" * 8)
    ratio("ID3, 8,000 numeric rows, 30% missing", numbers(8000, missing=0.3), numbers(8000))
    for share in (0.3, 0.6):
        ratio(
            f"ten times the rows, {share:.0%} missing",
            *(numbers(n, missing=share) for n in (8000, 800)),
        )
    (gappy, labels), (whole, _) = numbers(8000, missing=0.3), numbers(8000)
    answer = partial(dtree.classifyAll, dtree.createTree(gappy, labels), labels)
    (slow, fast), _ = race(partial(answer, gappy), partial(answer, whole))
    show("classifyAll on that tree, 30% missing", f"{slow / fast:.1f}x")
    for classes, noise in [(3, 0.05), (3, 0.3), (10, 0.05)]:
        twins = [fromTree(5000, "c" * 10, k, noise, values=12) for k in (classes, 2)]
        ratio(f"CART, 12 values, {classes} classes / 2, noise {noise}", *twins, algorithm="CART")
    table, labels = fromTree(4000, "nc" * 8)
    gappy = [[None, *table[0][1:]], *table[1:]]
    (pruned, one), _ = race(
        partial(dtree.createTree, gappy, labels, algorithm="CART", prune="cost-complexity"),
        partial(dtree.createTree, table, labels, algorithm="CART"),
    )
    show("cost-complexity, a cell missing / one tree", f"{pruned / one:.1f}x")
    leaves = dtree.getNumLeafs(dtree.createTree(*fromTree(4000, "c" * 6, missing=0.1, values=300)))
    show("ID3, 300 values, 10% missing: leaves a row", f"{leaves / 4000:.2f}")
    paths = []
    for share in (0.1, 0):
        table, labels = generate(20_000, "cccn", noise=0.2)
        rng = random.Random(0)
        for row in table:
            code = rng.randrange(3000)
            row[0] = None if rng.random() < share else f"v{code}"
            row[-1] = row[-1] if code % 3 else "k0"
        paths.append(save(table, labels, args.scratch / f"codes{share}.csv"))
    for algorithm in ("id3", "c4.5", "hybrid"):
        calls = [command(dtree.__file__, path, "--algorithm", algorithm) for path in paths]
        (slow, fast), _ = race(*calls)
        show(f"command, {algorithm}, 3,000 values, 10% missing", f"{slow / fast:.1f}x")


def accuracy(args):
    """Real tables of over 100 rows: mean 10-fold scores, and the geometric mean of the leaves"""

    def load(paths):
        tables = [dtree.loadDataSet(path, keepCase=True) for path in paths]
        return [(rows, labels) for rows, labels in tables if len(rows) > 100]

    def compare(tables, keys, name, **options):
        scores = [dtree.crossValidate(*table, **options) for table in tables]
        if scores:
            means = [f"{key} {statistics.fmean(s[key] for s in scores):.3f}" for key in keys]
            leaves = statistics.geometric_mean(each["leaves"] for each in scores)
            show(f"{name}, {len(tables)} tables", f"{', '.join(means)}, {leaves:.1f} leaves")

    inFolder = load(sorted(args.tables.glob("*.csv")) if args.tables else [])
    withClasses = [table for table in inFolder if isinstance(table[0][0][-1], str)]
    every = inFolder + load(args.files)
    twoClasses = [table for table in every if len({row[-1] for row in table[0]}) == 2]
    for algorithm in dtree._ALGORITHMS:
        compare(withClasses, ["accuracy"], algorithm, algorithm=algorithm)
        compare(twoClasses, ["accuracy", "auc"], f"{algorithm}, two classes", algorithm=algorithm)
    measured = [table for table in every if not isinstance(table[0][0][-1], str)]
    for algorithm in dtree._REGRESSORS:
        compare(measured, ["r2"], algorithm, algorithm=algorithm, regression=True)


def features(args):
    """Other features on mixed tables of 1,000 and 10,000 rows: multiples of growing full CART"""
    lines = {}
    for rows in (1000, 10_000):
        calls = featureCalls(*generate(rows, "nc" * 10, classes=3, seed=7), args.scratch)
        times, _ = race(*calls.values())
        base = dict(zip(calls, times))
        for name, seconds in base.items():
            share = seconds / base["command" if name.startswith("command") else "createTree"]
            lines.setdefault(name, []).append(f"{share:6.2f}x")
    for name, shares in lines.items():
        show(name, " ".join(shares))


def featureCalls(table, labels, scratch):
    path, stored = save(table, labels, scratch / "table.csv"), str(scratch / "tree")
    grow = partial(dtree.createTree, table, labels, algorithm="CART")
    tree, run = grow(), partial(command, dtree.__file__, path, "--algorithm", "cart")
    return {
        "createTree": grow,
        "surrogates=5": partial(grow, surrogates=5),
        "criterion=twoing": partial(grow, criterion="twoing"),
        "classWeight=balanced": partial(grow, classWeight="balanced"),
        "weights": partial(grow, weights=[1 + n / len(table) for n in range(len(table))]),
        "algorithm=hybrid": partial(grow, algorithm="hybrid"),
        **{f"prune={name}": partial(grow, prune=name) for name in dtree._PRUNERS},
        "featureImportance": partial(dtree.featureImportance, tree),
        "crossValidate": partial(dtree.crossValidate, table, labels, algorithm="CART"),
        "explainTree": partial(dtree.explainTree, table, labels, algorithm="CART"),
        "loadDataSet": partial(dtree.loadDataSet, path),
        "evaluate": partial(dtree.evaluate, tree, labels, table),
        "formatTree": partial(dtree.formatTree, tree),
        "formatRules": partial(dtree.formatRules, tree),
        "createPlot": partial(dtree.createPlot, tree, None),
        "storeTree": partial(dtree.storeTree, tree, stored),
        "grabTree": partial(dtree.grabTree, stored),
        "command": run(),
        "command --explain": run("--explain"),
        "command --cv": run("--cv"),
        "command --compare": run("--compare"),
        "command --prune cost-complexity": run("--prune", "cost-complexity"),
        "command --rules --plot --save": run(
            "--rules", "--plot", f"{stored}.svg", "--save", stored
        ),
        "command --load --predict": command(dtree.__file__, "--load", stored, "--predict", path),
        "command --load --predict --probabilities": command(
            dtree.__file__, "--load", stored, "--predict", path, "--probabilities"
        ),
        "command --load --test": command(dtree.__file__, "--load", stored, "--test", path),
    }


PARTS = {
    part.__name__: part
    for part in (id3, cart, cli, firstRun, classify, scale, missing, cliffs, features, accuracy)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--tables", type=Path)
    parser.add_argument("--files", type=Path, nargs="+", default=[])
    args = parser.parse_args()
    if Path(sys.prefix) != HOME:
        python = str(HOME / "bin" / "python")
        venv.create(HOME, with_pip=True, symlinks=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *PEERS], check=True)
        os.execv(python, [python, *sys.argv])
    warnings.filterwarnings("ignore", category=UserWarning)  # dtree's notes on the tables
    with tempfile.TemporaryDirectory() as scratch:
        args.scratch = Path(scratch)
        for name in args.parts or PARTS:
            print(PARTS[name].__doc__)
            PARTS[name](args)


if __name__ == "__main__":
    main()
