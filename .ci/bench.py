"""Time dtree beside its peers, and print ratios of median CPU time.

    python .ci/bench.py [--tables FOLDER] [PART ...]

The peers are installed in .venv/bench. FOLDER adds real CSV tables (header first, class last,
? for missing) to the generated ones.
"""

import argparse
import csv
import gc
import math
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
import venv
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / ".venv" / "bench"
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
            dtree._upperLimit.cache_clear()  # A repeat must not gain from the run before.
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
    for rows, classes in [(10_000, 2), (100_000, 2), (10_000, 26), (100_000, 26), (200, 2)]:
        table, labels = generate(rows, "c" * 20, classes)
        (ours, book, sk), (tree, theirs, model) = race(
            partial(dtree.createTree, table, labels),
            partial(bookTree, table, labels),
            partial(sklearnTree, table, "entropy"),
        )
        predict = partial(map, partial(bookClassify, theirs, labels), table)
        checkAlike(tree, table, labels, (dtree.getNumLeafs(theirs), predict), 1.1)
        checkAlike(tree, table, labels, model, 3)  # Two-way splits make fewer leaves.
        show(
            f"{rows:,} rows, {classes} classes",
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
    """The whole command: times faster than a pandas and scikit-learn script"""
    files = {"the loan table": (str(ROOT / "data" / "loan.txt"), "\t")}
    for name, kind in [("categorical", "c"), ("numeric", "n")]:
        path = save(*generate(10_000, kind * 20), args.scratch / f"{name}.csv")
        files[f"10,000 rows, {name}"] = path, ","
    for name, (path, separator) in files.items():
        (ours, theirs), _ = race(
            command(dtree.__file__, path), command("-c", SCRIPT, path, separator)
        )
        show(name, f"{theirs / ours:.1f}x")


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
        **{f"prune={name}": partial(grow, prune=name) for name in list(dtree._PRUNERS)[1:]},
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
        "command --prune cost-complexity": run("--prune", "cost-complexity"),
        "command --rules --plot --save": run(
            "--rules", "--plot", f"{stored}.svg", "--save", stored
        ),
        "command --load --predict": command(dtree.__file__, "--load", stored, "--predict", path),
        "command --load --test": command(dtree.__file__, "--load", stored, "--test", path),
    }


PARTS = {part.__name__: part for part in (id3, cart, cli, classify, scale, missing, features)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--tables", type=Path)
    args = parser.parse_args()
    if Path(sys.prefix) != HOME:
        python = str(HOME / "bin" / "python")
        venv.create(HOME, with_pip=True, symlinks=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *PEERS], check=True)
        os.execv(python, [python, *sys.argv])
    with tempfile.TemporaryDirectory() as scratch:
        args.scratch = Path(scratch)
        for name in args.parts or PARTS:
            print(PARTS[name].__doc__)
            PARTS[name](args)


if __name__ == "__main__":
    main()
