import os
import signal
import subprocess
import sys

import pytest
from widemargin.files.streams import writing


def write_in_child(path, before="", during=""):
    script = f"""
import os, resource
from widemargin.files.streams import writing
{before}
with writing({str(path)!r}) as stream:
    stream.write(b"new" * 9999)
    {during}
"""
    return subprocess.run([sys.executable, "-c", script], capture_output=True)


@pytest.fixture
def old(tmp_path):
    (path := tmp_path / "model").write_bytes(b"old")
    return path


def test_a_kill_leaves_the_old_file(old):
    child = write_in_child(old, during="stream.flush(); os.kill(os.getpid(), 9)")
    assert child.returncode == -signal.SIGKILL
    assert old.read_bytes() == b"old"


def test_running_out_of_room_leaves_the_old_file_and_no_draft(old):
    child = write_in_child(old, "resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))")
    assert f"File too large: '{old}'" in child.stderr.decode()
    assert old.read_bytes() == b"old"
    assert os.listdir(old.parent) == ["model"]


def test_links_and_permissions_survive(old):
    old.chmod(0o600)
    (link := old.with_name("latest")).symlink_to(old)
    with writing(link) as stream:
        stream.write(b"new")
    assert link.is_symlink()
    assert (old.read_bytes(), old.stat().st_mode & 0o777) == (b"new", 0o600)


def test_standard_output_is_written_through():
    assert write_in_child("/dev/stdout").stdout == b"new" * 9999
