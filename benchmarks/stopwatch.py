"""Run a command on the given cores; print its wall time, CPU time and peak memory.

    python stopwatch.py CORE,CORE COMMAND...

This is a process of its own because a child's peak memory starts from its parent's.
"""

import json
import os
import sys
import time

if __name__ == "__main__":
    os.sched_setaffinity(0, map(int, sys.argv[1].split(",")))
    start = time.perf_counter()
    to_stderr = [(os.POSIX_SPAWN_DUP2, 2, 1)]
    child = os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ, file_actions=to_stderr)
    _, status, usage = os.wait4(child, 0)
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(json.dumps({"wall": wall, "cpu": cpu, "megabytes": usage.ru_maxrss * 1024 / 1e6}))
    sys.exit(os.waitstatus_to_exitcode(status))
