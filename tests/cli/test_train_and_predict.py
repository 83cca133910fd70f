"""The commands beside LIBSVM 3.37."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from libsvm import svmutil
from numpy.testing import assert_allclose, assert_array_equal
from threadpoolctl import threadpool_limits

pytestmark = pytest.mark.usefixtures("data")


@pytest.fixture(autouse=True, scope="module")
def _libsvm_on_one_thread():
    """Its threads spin, which is very slow on a busy machine."""
    with threadpool_limits(1, "openmp"):
        yield


def libsvm_trains(name, flags):
    model = svmutil.svm_train(*svmutil.svm_read_problem(name), flags)
    svmutil.svm_save_model("theirs", model)


def libsvm_predicts(name, model, flags=""):
    y, X = svmutil.svm_read_problem(name)
    return svmutil.svm_predict(y, X, svmutil.svm_load_model(model), f"-q {flags}")


def assert_same_but_for_rounding(ours, theirs):
    number = r"-?\d[\d.]*(?:e[-+]\d+)?"
    assert re.sub(number, "#", ours) == re.sub(number, "#", theirs)
    figures = [np.array(re.findall(number, text), float) for text in (ours, theirs)]
    assert_allclose(*figures, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("two", ""),
        ("two", "-t 0 -c 0.5 -w-1 3 -w+1 0.5 -h 0 -m 1"),
        ("three", "-g 0 -w2 4"),
        ("three", "-s 1 -n 0.4 -t 1 -d 2 -r 1 -g 0.3"),
        ("two", "-s 2 -n 0.2"),
        ("two", "-t 3 -r -0.5 -g 0.01"),
        ("real", "-s 3 -p 0.2 -c 2"),
        ("real", "-s 4 -n 0.3"),
    ],
)
def test_train_writes_and_prints_what_svm_train_does(run, capfd, name, flags):
    def results(out):
        return "\n".join(re.findall(r"^(?:Total )?\w+ = .*", out, re.MULTILINE))

    libsvm_trains(name, f"-e 1e-8 {flags}")
    theirs = capfd.readouterr().out
    ours = run(f"train -e 1e-8 {flags} {name}").out
    assert "nSV" in results(theirs)
    assert_same_but_for_rounding(results(ours), results(theirs))
    assert "duality gap" in ours
    assert_same_but_for_rounding(
        Path(f"{name}.model").read_text(), Path("theirs").read_text()
    )


def test_long_flags_mean_the_same(run):
    run("train -s 0 -t 1 -c 2 -g 0.5 -w-1 2 -q two short")
    long = "--type c-svc --kernel poly --cost 2 --gamma 0.5 --weight -1 2 --quiet"
    assert run(f"train {long} two long") == (0, "", "")
    assert Path("long").read_text() == Path("short").read_text()


def test_predict_writes_labels_and_the_accuracy(run):
    libsvm_trains("three", "-q")
    labels, (accuracy, *_), _ = libsvm_predicts("three.t", "theirs")
    out = run("predict three.t theirs out").out
    assert Path("out").read_text() == "".join(f"{label:g}\n" for label in labels)
    assert out == f"Accuracy = {accuracy:g}% ({accuracy:g}/100) (classification)\n"


def test_predict_writes_values_and_their_errors(run):
    run("train -s 3 -b 1 real ours")
    values, (_, error, correlation), _ = libsvm_predicts("real.t", "ours")
    sigma = svmutil.svm_load_model("ours").get_svr_probability()
    assert run("predict -b 1 real.t ours out").out == (
        "Prob. model for test data: target value = predicted value + z,\n"
        f"z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma={sigma:g}\n"
        f"Mean squared error = {error:g} (regression)\n"
        f"Squared correlation coefficient = {correlation:g} (regression)\n"
    )
    assert_allclose(np.loadtxt("out"), values, atol=1e-9)
    theirs = svmutil.svm_train(*svmutil.svm_read_problem("real"), "-q -s 3 -b 1")
    assert sigma == pytest.approx(theirs.get_svr_probability(), rel=0.2)


@pytest.mark.parametrize(
    ("name", "flags", "header", "tolerance"),
    [
        ("two", "", "labels 1 -1", 1e-6),
        # LIBSVM stops coupling more than two classes at a residual of about 1e-3.
        ("three", "", "labels 5 2 -3", 5e-3),
        ("two", "-s 2", "label normal outlier", 1e-6),
    ],
)
def test_probabilities_are_written_as_by_svm_predict(
    run, name, flags, header, tolerance
):
    run(f"train -b 1 {flags} {name} ours")
    labels, _, chances = libsvm_predicts(f"{name}.t", "ours", "-b 1")
    run(f"predict -b 1 {name}.t ours out")
    assert Path("out").read_text().startswith(f"{header}\n")
    table = np.loadtxt("out", skiprows=1)
    assert_array_equal(table[:, 0], labels)
    assert_allclose(table[:, 1:], chances, atol=tolerance)
    assert "but disabled" in run(f"predict {name}.t ours out").out


def test_one_class_marks_are_libsvms(run):
    run("train -s 2 -b 1 -e 1e-8 two ours")
    libsvm_trains("two", "-q -s 2 -b 1 -e 1e-8")
    marks = [
        np.array(re.findall("marks (.*)", Path(name).read_text())[0].split(), float)
        for name in ("ours", "theirs")
    ]
    # Rows on the boundary fall on either side of it, which moves the marks a little.
    assert_allclose(*marks, atol=0.05 * np.ptp(marks[1]))


@pytest.mark.parametrize(("name", "flags"), [("three", "-c 2"), ("real", "-s 3")])
def test_leave_one_out_prints_libsvms_figures(run, capfd, name, flags):
    flags += " -q -e 1e-8 -v 100"
    svmutil.svm_train(*svmutil.svm_read_problem(name), flags)
    theirs = capfd.readouterr().out
    assert_same_but_for_rounding(run(f"train {flags} {name}").out, theirs)
    assert not Path(f"{name}.model").exists()


def test_cross_validation_holds_out_a_class_of_one_row(run):
    Path("rare").write_text("1 1:0\n1 1:0.1\n1 1:0.2\n2 1:9\n")
    assert run("train -v 9 rare").out == "Cross Validation Accuracy = 75%\n"


@pytest.mark.parametrize("model_format", ["libsvm", "widemargin"])
@pytest.mark.parametrize("first", ["1:1", "0:1", "2147483646:1"])
def test_test_rows_may_be_narrower_or_wider(run, model_format, first):
    Path("fit").write_text(f"1 {first}\n2 2:1 3:1\n-1 1:-1 3:0.5\n")
    run("train -s 3 -g 0.5 fit reference")
    run(f"train -s 3 -g 0.5 --format {model_format} fit ours")
    for rows in "0 1:1\n0\n", f"0 {first}\n0 2:1 77:1\n":
        Path("query").write_text(rows)
        run("predict query ours out")
        model = svmutil.svm_load_model("reference")
        _, X = svmutil.svm_read_problem("query")
        assert_allclose(np.loadtxt("out"), svmutil.svm_predict([], X, model, "-q")[0])


def test_a_precomputed_kernel_follows_the_serial_numbers(run):
    rng = np.random.default_rng(1)
    points = rng.normal(size=(30, 3))

    def write(name, rows):
        lines = (
            f"{int(points[i, 0] > 0)} 0:{i + 1} "
            + " ".join(f"{j}:{k}" for j, k in enumerate(points[:20] @ points[i], 1))
            for i in rows
        )
        Path(name).write_text("\n".join(lines))

    write("gram", rng.permutation(20)[:15])
    write("gram.t", range(20, 30))
    run("train -t 4 -e 1e-8 gram ours")
    libsvm_trains("gram", "-q -t 4 -e 1e-8")
    assert_same_but_for_rounding(Path("ours").read_text(), Path("theirs").read_text())
    run("predict gram.t theirs out")
    assert_array_equal(np.loadtxt("out"), libsvm_predicts("gram.t", "theirs")[0])


def test_info_summarises_both_formats(run):
    run("train -c 2 -g 0.25 three ours")
    out = run("info ours").out
    assert "rbf, gamma = 0.25" in out
    assert "5, 2, -3" in out
    run("train -c 2 --format widemargin three ours")
    out = run("info ours").out
    assert "c_svc, C = 2" in out
    assert "Certificate: " in out


@pytest.mark.parametrize(
    "line", ["train two", "predict two.t two.model out", "scale two"]
)
def test_libsvm_files_need_no_scikit_learn(run, line):
    run("train two")
    command = [sys.executable, "-X", "importtime", "-m", "widemargin", *line.split()]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "widemargin.cli" in imports
    assert "sklearn" not in imports
