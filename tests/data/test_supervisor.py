import subprocess
import sys

import psutil

from projects import eventually, gone
from termloom_data.supervisor import supervised

PARENT = """
import time
from termloom_data.supervisor import supervised

with supervised(["sh", "-c", "sleep 600 & echo started; wait"], {}):
    time.sleep(600)
"""


def test_a_killed_parent_takes_all_that_it_started_with_it():
    with psutil.Popen([sys.executable, "-c", PARENT], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        processes = parent.children(recursive=True)
        parent.kill()
    assert len(processes) == 3
    eventually(lambda: gone(processes), 20)


def test_the_commands_status_is_passed_on():
    with supervised(["sh", "-c", "exit $CODE"], {"CODE": "7"}) as process:
        assert process.wait() == 7
