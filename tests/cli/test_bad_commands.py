from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("data")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train absent", "absent: No such file"),
        ("train .", "Is a directory"),
        ("train two absent/model", "absent/model: No such file"),
        ("train two two", "would replace the input two"),
        ("train -s 7 two", "0 or c_svc"),
        ("train -c -1 two", "C must be a positive number"),
        ("train -c x two", "invalid float value: 'x'"),
        ("train -g nan two", "gamma must be"),
        ("train -v 1 two", "2 folds or more"),
        ("train -w1 -2 two", "the weight of class 1"),
        ("train -s 1 -n 1 three", "nu is infeasible"),
        ("train -c inf -t 0 two", "two: The classes cannot be separated"),
        ("train real", "real, line 1: the class label"),
        ("train -t 4 two", "two, line 1: with a precomputed kernel"),
        ("train --device tpu two", "device must be"),
        ("train --one-hot a two", "for a table"),
        ("train -t laplacian --format libsvm two", "cannot hold the kernel"),
        ("train broken model", "broken, line 2: the index 2 appears twice"),
        ("predict broken model out", "broken, line 2: the index 2 appears twice"),
        ("predict two.t two out", "two, line 1: "),
        ("predict two.t model model", "would replace the input model"),
        ("predict -b 1 two.t model out", "train it with -b 1"),
        ("predict two.t model", "required: output_file"),
        ("info two", "not part of a model"),
        ("scale -l 1 -u 1 two", "must be below"),
        ("scale -s a -r b two", "not allowed with"),
        ("scale -r model two", "model, line 1: expected the 'x' or 'y'"),
        ("scale -s ranges broken", "broken, line 2"),
    ],
)
def test_one_line_names_the_cause_and_no_file_changes(run, refuse, line, cause):
    run("train two model")
    Path("broken").write_text("1 1:0.5 2:1\n-1 2:4 2:0.25\n")
    Path("out").write_text("old")
    assert cause in refuse(line)


def test_a_weight_for_no_class_is_only_a_warning(run):
    assert run("train -q -w9 2 two").err == (
        "widemargin: warning: no row has the weighted label 9\n"
    )


def test_index_zero_is_refused_by_a_model_that_counts_from_one(run, refuse):
    run("train --format widemargin two model")
    Path("shifted").write_text("1 1:1\n1 0:1\n")
    assert "shifted, line 2: the index 0 is used" in refuse("predict shifted model out")
    run("predict --zero-based shifted model out")
