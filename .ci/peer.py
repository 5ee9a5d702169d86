"""The benchmark's rival: what a careful pandas and scikit-learn user would write.

    python .ci/peer.py TABLE.csv classes|measurement [TEST.csv]

It picks among four sizes of tree by 5-fold search, and prints the tree and its cross-validated
score. If TEST.csv is given, the last line has the accuracy or R^2 there, and
for two classes the AUC.
"""

import sys

import pandas
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, export_text


def read(path):
    table = pandas.read_csv(path, na_values=["?", " "])
    return table.iloc[:, :-1], table.iloc[:, -1]


def main(path, task, testPath=None):
    features, y = read(path)
    words = features.select_dtypes(exclude="number")
    identifiers = [name for name in words if words[name].nunique() > len(words) / 2]
    x = pandas.get_dummies(features.drop(columns=[*identifiers, "Id"], errors="ignore"))
    make = DecisionTreeClassifier if task == "classes" else DecisionTreeRegressor
    folds = KFold(5, shuffle=True, random_state=0)
    search = GridSearchCV(make(random_state=0), {"max_leaf_nodes": [8, 32, 128, 512]}, cv=folds)
    search.fit(x, y)
    print(export_text(search.best_estimator_, feature_names=list(x.columns), max_depth=200))
    print(search.best_score_)
    if testPath:
        features, y = read(testPath)
        x = pandas.get_dummies(features).reindex(columns=x.columns, fill_value=0)
        scores = [search.score(x, y)]
        if task == "classes" and len(search.classes_) == 2:
            scores.append(roc_auc_score(y == search.classes_[1], search.predict_proba(x)[:, 1]))
        print(*scores)


if __name__ == "__main__":
    main(*sys.argv[1:])
