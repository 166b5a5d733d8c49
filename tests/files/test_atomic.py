import os
import subprocess
import sys

import pytest

from boundary_gui.files.atomic import replacing

KILLED = """
import os, sys
from boundary_gui.files.atomic import replacing
with replacing(sys.argv[1]) as stream:
    os._exit(9)
"""


def write(path):
    with replacing(path) as stream:
        stream.write(b"whole")


def kill_a_write(path):
    assert subprocess.run([sys.executable, "-c", KILLED, path]).returncode == 9
    (partial,) = path.parent.glob(".*.part")
    return partial


@pytest.mark.parametrize("name", ["a [1].csv", "n" * 200 + ".csv"])
def test_the_next_write_clears_what_a_killed_one_left(tmp_path, name):
    write(tmp_path / name)
    kill_a_write(tmp_path / name)
    write(tmp_path / name)
    assert list(tmp_path.iterdir()) == [tmp_path / name]


def test_a_write_of_another_file_clears_it_only_when_it_is_old(tmp_path):
    partial = kill_a_write(tmp_path / ("n" * 50 + "1"))
    write(tmp_path / ("n" * 50 + "2"))
    assert partial.exists()  # it might be another process's, under way
    (download := tmp_path / ".film.mp4.part").touch()
    for path in (partial, download):
        os.utime(path, (0, 0))
    os.utime(tmp_path, (0, 0))
    write(tmp_path / "b")
    assert (partial.exists(), download.exists()) == (False, True)
