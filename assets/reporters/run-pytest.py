"""Runs pytest and writes a JSON line for each test to $CORTEX_REPORT."""
import atexit
import json
import os
import sys

try:
    import pytest
except ImportError:
    print("pytest: command not found for " + sys.executable)
    sys.exit(127)

report_file = open(os.environ["CORTEX_REPORT"], "a", buffering=1)
atexit.register(report_file.close)


class Reporter:
    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            report_file.write(json.dumps({"id": report.nodeid, "status": report.outcome}) + "\n")


if __name__ == "__main__":
    sys.path[0] = os.getcwd()
    sys.exit(pytest.main(sys.argv[1:], plugins=[Reporter()]))
