import bz2
import gzip
import lzma

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from widemargin import SVC, _core, load_libsvm

CLEAN = b"1 1:0.5 2:1\n-1\n1 2:4\n"


@pytest.fixture
def load(tmp_path):
    def write_and_load(content, name="data", **options):
        (tmp_path / name).write_bytes(content)
        return load_libsvm(tmp_path / name, **options)

    return write_and_load


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        b"+1\t1:0.5  2:1 # first\r\n\r\n-1\r\n1 2:4e0",
        b"\xef\xbb\xbf" + CLEAN,
        CLEAN.replace(b"\n", b"\r"),
        b"# a title\n  \n 1 qid:7 2:1 1:+.5\n-1.0 qid:7 \n1 qid:8 1:1e-999 2:4.#\n\n",
    ],
)
def test_any_spelling_gives_the_same_rows(load, content):
    X, y = load(content)
    assert_array_equal(X.toarray(), [[0.5, 1], [0, 0], [0, 4]])
    assert_array_equal(y, [1, -1, 1])


@pytest.mark.parametrize(
    ("suffix", "module"), [("gz", gzip), ("BZ2", bz2), ("xz", lzma)]
)
def test_compressed_files_are_read_whole_or_refused(load, suffix, module):
    packed = module.compress(CLEAN)
    assert_array_equal(load(packed, f"data.{suffix}")[1], [1, -1, 1])
    for damaged in packed[:-9], CLEAN:
        with pytest.raises(ValueError, match=rf"data\.{suffix}: the file is damaged"):
            load(damaged, f"data.{suffix}")


def test_a_file_of_many_blocks_agrees_with_scikit_learn(tmp_path):
    rng = np.random.default_rng(0)
    X = sparse.random_array((3000, 50), density=0.3, rng=rng).toarray()
    X *= 10.0 ** rng.integers(-30, 30, X.shape)
    path = str(tmp_path / "data")
    dump_svmlight_file(X, rng.normal(size=3000), path, zero_based=False)
    ours, theirs = load_libsvm(path), load_svmlight_file(path)
    assert_array_equal(ours[0].toarray(), theirs[0].toarray())
    assert_array_equal(ours[1], theirs[1])


def test_blocks_may_end_anywhere():
    text = b"\xef\xbb\xbf1 1:0.5\r\n\r\n2 3:4\r3\n"
    labels, lines, *_, values = _core.parse_rows([bytes([b]) for b in text], 1, 1)
    assert (list(labels), list(lines), list(values)) == ([1, 2, 3], [1, 3, 4], [0.5, 4])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"-1 2:4 2:0.25", "the index 2 appears twice"),
        (b"-1 3:1 2:4 3:1", "the index 3 appears twice"),
        (b"1 1:nan", "the value 'nan' is not a finite"),
        (b"1 1:1e999", "the value '1e999' is not a finite"),
        (b"inf 1:1", "the label 'inf' is not a finite"),
        (b"cat 1:1", "the label 'cat' is not a number"),
        (b"1 1:+-2", "is not a number"),
        (b"1 1:0,5", "decimal points"),
        (b"1,2 1:1", "one label a row"),
        (b"1:1 2:1", "starts with '1:1' instead of a label"),
        (b"1 1:1 2:", "expected index:value but found '2:'"),
        (b"1 7", "expected index:value"),
        (b"1 -1:1", "the index '-1' is not"),
        (b"1 2147483647:1", "from 0 to 2147483646"),
        (b"1 99999999999999999999:1", "from 0 to 2147483646"),
        (b"1 qid:9223372036854775808 1:1", "query id"),
        (b"1 0:1", "pass zero_based=True"),
        ("1 1:1".encode("utf-16"), "UTF-16"),
        (b"\x1b[2J 1:1", r"'\\x1b\[2J'"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(load, line, cause):
    with pytest.raises(ValueError, match=f"data, line 3: .*{cause}"):
        load(b"1 1:0.5 2:1\r\n\r\n" + line + b"\n1 1:1\n")


def test_a_file_without_rows_is_refused(load):
    with pytest.raises(ValueError, match="data: the file has no rows"):
        load(b"# nothing\n")


def test_an_endless_line_is_refused():
    blocks = iter(lambda: b"0" * (1 << 24), None)
    with pytest.raises(ValueError, match="line 1: the line is longer than 256 MiB"):
        _core.parse_rows(blocks, 1, 1)


def test_the_first_use_of_index_zero_moves_no_value(load):
    text = b"1 1:0.5\n-1 2:4\n"
    before, _ = load(text, n_features=3, zero_based=True)
    after, _ = load(text + b"1 0:1\n", n_features=3, zero_based=True)
    assert_array_equal(before.toarray(), [[0, 0.5, 0], [0, 0, 4]])
    assert_array_equal(after.toarray(), [[0, 0.5, 0], [0, 0, 4], [1, 0, 0]])


def test_n_features_pads_or_cuts(load):
    assert_array_equal(load(CLEAN, n_features=3)[0].toarray()[0], [0.5, 1, 0])
    with pytest.warns(UserWarning, match="line 1: features past the first 1"):
        assert_array_equal(load(CLEAN, n_features=1)[0].toarray(), [[0.5], [0], [0]])


def test_the_largest_index_takes_no_memory(load):
    X, _ = load(b"1 2147483646:3\n")
    assert (X.shape, list(X.indices)) == ((1, 2147483646), [2147483645])


def test_query_ids_are_exact(load):
    *_, ids = load(b"1 qid:9007199254740993 1:0.5\n-1 qid:2 2:4\n", query_id=True)
    assert ids.tolist() == [2**53 + 1, 2]
    with pytest.raises(ValueError, match="only 1 of its 2 rows have a qid"):
        load(b"1 qid:1 1:1\n1 1:1\n", query_id=True)


def test_what_is_loaded_can_be_fitted(load):
    X, y = load(b"1 1:2 2:1\n1 1:3\n-1 2:-1\n-1 1:-2 2:0.5\n")
    assert_array_equal(SVC().fit(X, y).predict(X), y)
