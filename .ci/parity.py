"""Compare dtree's C4.5 with Weka's J48, on the example tables that Weka ships.

    apt-get install weka
    python .ci/parity.py [TABLE.arff ...]

For each table it compares the trees on all rows, and the accuracy on the same 10 folds. It
fails unless 9 trees in 10 are the same and the mean accuracy is within 0.1 points.
"""

import csv
import random
import re
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from statistics import fmean

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import dtree

JAR = "/usr/share/java/weka.jar"
EXAMPLES = Path("/usr/share/doc/weka/examples")


def readArff(path):
    """Return the rows, or None if the table has free text or a numeric target."""
    head, body = re.split(r"(?im)^@data\s*$", path.read_text("latin-1"))
    kinds = re.findall(r"(?im)^@attribute\s+(?:'[^']*'|\S+)\s*(\S+)", head)
    if "string" in kinds or not kinds[-1].startswith("{"):
        return None
    lines = [line for line in body.splitlines() if line.strip() and not line.startswith("%")]
    return [
        [
            None if cell == "?" else cell if kind.startswith("{") else float(cell)
            for cell, kind in zip(map(str.strip, row), kinds)
        ]
        for row in csv.reader(lines, quotechar="'", skipinitialspace=True)
    ]


def recode(rows):
    """Return the rows with plain names for the categories, so that J48's output is easy to read."""
    codes = {}
    return [
        [codes.setdefault(x, f"v{len(codes)}") if isinstance(x, str) else x for x in row]
        for row in rows
    ]


def writeArff(path, rows, declared):
    """Write rows, declaring the categories in their order of appearance, which settles ties."""
    lines = ["@relation table"]
    for axis, column in enumerate(zip(*declared)):
        values = [value for value in dict.fromkeys(column) if isinstance(value, str)]
        lines.append(f"@attribute x{axis} " + ("{" + ",".join(values) + "}" if values else "real"))
    lines += ["@data", *(",".join("?" if x is None else str(x) for x in row) for row in rows)]
    path.write_text("\n".join(lines))
    return str(path)


def j48(train, test, *flags):
    """Return J48's tree as lines, less its empty leaves, and how many test rows it gets right."""
    with tempfile.TemporaryDirectory() as folder:
        files = [
            writeArff(Path(folder, f"{i}.arff"), rows, train + test)
            for i, rows in enumerate([train, test])
        ]
        words = ["java", "-cp", JAR, "weka.classifiers.trees.J48", "-t", files[0], "-T", files[1]]
        out = subprocess.run([*words, *flags], capture_output=True, text=True, check=True).stdout
    listing = out.split("------------------")[1].split("Number of Leaves")[0].strip().splitlines()
    lines = [re.sub(r" \(.*", "", line) for line in listing if not line.endswith("(0.0)")]
    return lines, int(re.findall(r"Correctly Classified Instances\s+(\d+)", out)[-1])


def listing(tree, indent=""):
    """Return our tree in J48's layout."""
    if not isinstance(tree, dict):
        return [f": {tree}"]
    [(feature, branches)], lines = tree.items(), []
    for test, child in branches.items():
        sign, value = test if isinstance(test, tuple) else ("=", test)
        line, below = f"{indent}{feature} {sign} {value}", listing(child, indent + "|   ")
        lines += [line, *below] if isinstance(child, dict) else [line + below[0]]
    return lines


def areSame(ours, theirs):
    """Compare two listings. J48 takes values within 1e-5 as equal, so thresholds may differ so."""
    ours, theirs = (
        re.split(r"(?:(?<=<= )|(?<=> ))([^:\n]+)", "\n".join(x)) for x in (ours, theirs)
    )
    thresholds = zip(map(float, ours[1::2]), map(float, theirs[1::2]))
    return ours[::2] == theirs[::2] and all(abs(a - b) < 1e-5 for a, b in thresholds)


def compare(rows):
    """Return whether the trees are the same, our accuracy and J48's."""
    labels = [f"x{axis}" for axis in range(len(rows[0]) - 1)]
    isSame = areSame(listing(dtree.createTree(rows, labels, algorithm="C4.5")), j48(rows, rows)[0])
    shuffled, ours, theirs = random.Random(0).sample(rows, len(rows)), 0, 0
    for fold in range(10):
        train, test = [row for i, row in enumerate(shuffled) if i % 10 != fold], shuffled[fold::10]
        answers = dtree.classifyAll(dtree.createTree(train, labels, algorithm="C4.5"), labels, test)
        ours += sum(answer == row[-1] for answer, row in zip(answers, test))
        theirs += j48(train, test)[1]
    return isSame, 100 * ours / len(rows), 100 * theirs / len(rows)


def main():
    if not Path(JAR).exists():
        sys.exit("Weka is not installed: apt-get install weka")
    warnings.filterwarnings("ignore", ".* met a value unseen")  # Any fold may hold a new value.
    results = []
    for path in list(map(Path, sys.argv[1:])) or sorted(EXAMPLES.glob("*.arff")):
        if rows := readArff(path):
            results.append(compare(recode(rows)))
            isSame, ours, theirs = results[-1]
            verdict = "same tree" if isSame else "other tree"
            print(f"{path.stem:20} {verdict:10} {ours:6.2f}%  J48 {theirs:6.2f}%", flush=True)
    same, ours, theirs = zip(*results)
    print(
        f"J48's tree on {sum(same)} of {len(same)}; {fmean(ours):.2f}% against {fmean(theirs):.2f}%"
    )
    return sum(same) < 0.9 * len(same) or fmean(ours) < fmean(theirs) - 0.1


if __name__ == "__main__":
    sys.exit(main())
