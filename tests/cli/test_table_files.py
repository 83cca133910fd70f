import gzip
import re
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import widemargin
from numpy.testing import assert_allclose

CLEAN = """\
size,colour,weight,kind
1.5,red,-2,cat
1.25,grün,-1.5,cat
0.5,red,-3,cat
4.5,dark blue,2,Émile
5,grün,1.75,Émile
3.5,dark blue,3,Émile
"""
FLAGS = "--target kind --one-hot colour"
TRAIN = f"train {FLAGS} pets.csv model"


def write(text, name="pets.csv"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())


def each_line(change):
    return "".join(change(line) + "\n" for line in CLEAN.splitlines())


@pytest.fixture
def clean_model(run):
    write(CLEAN)
    run(TRAIN)
    return Path("model").read_bytes()


def test_a_table_gives_the_model_of_its_numbers(clean_model):
    frame = pd.read_csv("pets.csv")
    X = np.column_stack([frame["size"], pd.get_dummies(frame.colour), frame.weight])
    expected = widemargin.SVC(gamma=1 / 5).fit(X, frame.kind).decision_function(X)
    model = widemargin.load("model")
    for rows in X, frame[frame.columns[::-1]], pl.read_csv("pets.csv"):
        assert_allclose(model.decision_function(rows), expected)


SAVED_AS = {
    "excel": ("\ufeff" + CLEAN.replace("\n", "\r\n"), ""),
    "old mac": (CLEAN.replace("\n", "\r"), ""),
    "semicolons": (CLEAN.replace(",", ";"), ""),
    "tabs": (CLEAN.replace(",", "\t"), ""),
    "blanks": (CLEAN.replace(",", " , "), ""),
    "quotes": (each_line(lambda line: '"' + line.replace(",", '","') + '"'), ""),
    "titles": ("Pets by kind,,,\nkind\n,,,\n" + CLEAN, ""),
    "separator line": ("sep=;\n" + CLEAN.replace(",", ";"), ""),
    "empty rows": (CLEAN.replace("cat\n", "cat\n,,,\n \n") + "\n", ""),
    "empty columns": (each_line(lambda line: f",{line},,"), ""),
    "split accents": (unicodedata.normalize("NFD", CLEAN), ""),
    "minus sign": (CLEAN.replace("-", "\N{MINUS SIGN}"), ""),
    "decimal comma": (CLEAN.replace(",", ";").replace(".", ","), "--decimal-comma"),
    "windows": (CLEAN.encode("cp1252"), "--encoding cp1252"),
    "unicode text": (CLEAN.replace(",", "\t").encode("utf-16"), "--encoding utf-16"),
    "row numbers": (each_line(lambda line: f"7,{line}")[1:], "--ignore 1"),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_however_it_is_saved_the_model_is_the_same(run, clean_model, way):
    text, flags = SAVED_AS[way]
    write(text)
    run(f"{TRAIN} {flags}")
    assert Path("model").read_bytes() == clean_model


def test_a_compressed_table_is_the_same(run, clean_model):
    write(gzip.compress(CLEAN.encode()), "pets.CSV.gz")
    run(f"train {FLAGS} pets.CSV.gz other")
    assert Path("other").read_bytes() == clean_model


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SAVED_AS["decimal comma"][0], "line 2: .*'1,5'.* pass --decimal-comma"),
        (SAVED_AS["windows"][0], "line 3: .* --encoding cp1252"),
        (SAVED_AS["unicode text"][0], "line 1: .*not utf-8"),
        (SAVED_AS["row numbers"][0], "line 2: column 1 has a value but no name"),
        (CLEAN.replace("-3", ""), "line 4: the column 'weight' lacks a value"),
        (CLEAN.replace("-3", "#DIV/0!"), "line 4: the column 'weight' lacks a value"),
        (CLEAN.replace("-3", "1e999"), "line 4: .* not a finite float64"),
        (CLEAN.replace("-3", "20_1"), "line 4: .* holds text"),
        (CLEAN.replace("-3", '"1,234.5"'), "line 4: .* thousands separators"),
        (CLEAN.replace("-3", "1,234"), "line 4: the row has 5 cells, but line 1 has 4"),
        (CLEAN.replace("-3,", ""), "line 4: the row has 3 cells"),
        (CLEAN.replace("-3", '"3'), "line 4: a cell is badly quoted"),
        (CLEAN.replace("red", '"r\nd"', 1) + "1,red,2,\n", "line 9: .* lacks a label"),
        (CLEAN.replace("weight", "size"), "line 1: two columns are named 'size'"),
        (CLEAN.partition("\n")[2], "line 1: no column is named 'kind'.* --no-header"),
        ("1,red,2,cat\n" + CLEAN, "line 1: .* the header is on line 2"),
        (CLEAN.partition("\n")[0], "line 1: the header has no rows"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_line(refuse, text, cause):
    write(text)
    assert re.search(f"pets.csv, {cause}", refuse(TRAIN))


def test_a_text_column_is_refused_with_its_flag(refuse):
    write(CLEAN)
    assert "--one-hot 'colour'" in refuse("train --target kind pets.csv")
    assert "with --target" in refuse("train pets.csv")


def test_a_row_of_numbers_is_not_taken_for_the_header(run, refuse):
    write("0.5,7,1\n1.5,8,1\n4,2,3\n5,1,3\n")
    assert "pass --no-header" in refuse("train --target 1 pets.csv")
    assert "pass --no-header" in refuse("train -s 2 pets.csv")
    run("train --no-header --target 3 pets.csv model")
    assert "(4/4)" in run("predict --no-header pets.csv model out").out
    assert Path("out").read_text() == "prediction\n1\n1\n3\n3\n"


def test_measurements_are_not_taken_for_classes(run, refuse):
    write("x,y\n" + "".join(f"{i},{i / 4}\n" for i in range(40)))
    assert "line 3: the column 'y' holds measurements" in refuse(
        "train --target y pets.csv"
    )
    run("train -s 3 -t 0 -p 0 --target y pets.csv model")
    assert "Mean squared error" in run("predict pets.csv model out").out
    assert_allclose(pd.read_csv("out").prediction, np.arange(40) / 4, atol=1e-3)


def test_prediction_matches_columns_by_name(run, refuse, clean_model):
    write("note;Weight ;COLOUR;size\nx;2.5;red;4\ny;-2;pink;1\n", "new.csv")
    result = run("predict new.csv model out.csv")
    assert Path("out.csv").read_text("utf-8-sig") == "prediction\nÉmile\ncat\n"
    assert result.out == ""
    assert "line 3: training never saw 'pink'" in result.err
    assert "(6/6)" in run("predict pets.csv model out.csv").out
    write("size,colour\n1,red\n", "new.csv")
    assert "no column is named 'weight'" in refuse("predict new.csv model out.csv")


def test_labels_stay_text_in_a_spreadsheet(run):
    labels = ["=1+1", "@x", "-a", "007", "7", "1/2", "1e5", "a;=b", "3 cats"]
    write("x,y\n" + "".join(f'{9 * i},"{label}"\n' for i, label in enumerate(labels)))
    run("train --target y pets.csv model")
    assert "(9/9)" in run("predict pets.csv model out.csv").out
    expected = ["prediction", *(f"'{label}" for label in labels[:7]), *labels[7:]]
    assert Path("out.csv").read_text().splitlines() == [
        f'"{cell}"' for cell in expected
    ]


def test_a_label_that_may_be_mistyped_is_pointed_out(run):
    write(CLEAN.replace("cat", "Cat", 1))
    assert "line 2: in the column 'kind', 'Cat' counts as different" in run(TRAIN).err


def test_a_model_from_python_takes_a_table(run, refuse):
    write(CLEAN)
    frame = pd.read_csv("pets.csv")
    features = frame[["weight", "size"]]
    model = widemargin.SVC(probability=True, random_state=0).fit(features, frame.kind)
    model.save("model")
    assert "(6/6)" in run("predict -b 1 --target kind pets.csv model out.tsv").out
    table = pd.read_csv("out.tsv", sep="\t")
    assert_allclose(table[["P(cat)", "P(Émile)"]], model.predict_proba(features))

    widemargin.SVC().fit(features.to_numpy(), frame.kind).save("model")
    assert "takes 2 features, but the table has 4" in refuse(
        "predict pets.csv model out"
    )
    frame[["weight", "kind", "size"]].to_csv("two.csv", index=False)
    assert "(6/6)" in run("predict --target kind two.csv model out").out
