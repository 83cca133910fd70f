import shutil
import subprocess
from pathlib import Path

import pytest

ROWS = "10 1:2 2:5 4:-1\n30 1:4 2:5\n15 2:5 4:3\n"


@pytest.fixture(autouse=True)
def _rows(run):
    Path("rows").write_text(ROWS)


def test_absent_entries_count_and_constant_features_vanish(run):
    result = run("scale -s ranges rows")
    assert result.out == "10 4:-1 \n30 1:1 4:-0.5 \n15 1:-1 4:1 \n"
    assert Path("ranges").read_text() == "x\n-1 1\n1 0 4\n4 -1 3\n"


def test_restored_ranges_overrule_the_flags_and_drop_new_features(run):
    run("scale -l 0 -u 2 -y -1 1 -s ranges rows")
    assert Path("ranges").read_text() == "y\n-1 1\n10 30\nx\n0 2\n1 0 4\n4 -1 3\n"
    Path("more").write_text("50 1:8 3:1\n20\n")
    result = run("scale -l -9 -r ranges more")
    assert result.out == "3 1:4 4:0.5 \n0 4:0.5 \n"
    assert "from index 3, have no range in ranges" in result.err


def test_the_largest_index_takes_no_memory(run):
    Path("wide").write_text("1 2147483646:4\n2 7:1\n")
    assert run("scale -l 0 wide").out == "1 2147483646:1 \n2 7:1 \n"


def test_rows_without_any_range_keep_their_labels(run):
    Path("flat").write_text("1 1:3\n2 1:3\n")
    assert run("scale flat").out == "1 \n2 \n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "ranges: the file ends before"),
        ("x\n-1 1\n1 0\n", "line 3: it has 1 numbers instead of 2"),
        ("x\n-1 1\n1 0 4\n1 0 5\n", "line 4: the index 1 appears twice"),
        ("x\n-1 1\n1 4 0\n", "line 3: 4 to 0 is not a range"),
        ("x\n-1 1\n1e12 0 1\n", "line 3: '1e12' is not a whole number"),
        ("x\n-1 1\n1 0 5e-324\n4 0 1\n", "not a finite float64"),
    ],
)
def test_a_bad_range_file_is_refused(refuse, text, cause):
    Path("ranges").write_text(text)
    assert cause in refuse("scale -r ranges rows")


@pytest.mark.skipif(not shutil.which("svm-scale"), reason="LIBSVM's tools are absent")
@pytest.mark.parametrize("flags", ["", "-l 0", "-l 0.25 -u 7 -y -2 3"])
def test_every_byte_is_svm_scales(run, data, flags):
    def theirs(line):
        command = ["svm-scale", *line.split()]
        return subprocess.run(
            command, capture_output=True, text=True, check=True
        ).stdout

    assert run(f"scale {flags} -s ours real").out == theirs(f"{flags} -s theirs real")
    assert Path("ours").read_text() == Path("theirs").read_text()
    assert run("scale -r theirs real.t").out == theirs("-r ours real.t")
