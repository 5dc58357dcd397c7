"""Runs the unittest files that it is given and writes a JSON line for each test to $CORTEX_REPORT."""
import atexit
import importlib
import json
import os
import sys
import traceback
import unittest

report_file = open(os.environ["CORTEX_REPORT"], "a", buffering=1)
atexit.register(report_file.close)
root = sys.path[0] = os.getcwd()


def record(test, status):
    report_file.write(json.dumps({"id": test.id(), "status": status}) + "\n")


class Result(unittest.TextTestResult):
    def addSuccess(self, test):
        super().addSuccess(test)
        record(test, "pass")

    def addFailure(self, test, error):
        super().addFailure(test, error)
        record(test, "fail")

    def addError(self, test, error):
        super().addError(test, error)
        record(test, "fail")

    def addSubTest(self, test, subtest, error):
        super().addSubTest(test, subtest, error)
        if error is not None:
            record(test, "fail")


def load(path):
    """Imports a file from the top of its package, as discovery does."""
    folder, name = os.path.split(os.path.join(root, os.path.splitext(path)[0]))
    while folder != root and os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        name = package + "." + name
    if folder not in sys.path:
        sys.path.insert(1, folder)
    return unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(name))


if __name__ == "__main__":
    suite = unittest.TestSuite()
    loaded = True
    for path in sys.argv[1:]:
        try:
            suite.addTest(load(path))
        except unittest.SkipTest:
            pass
        except BaseException:
            traceback.print_exc()
            loaded = False
    result = unittest.TextTestRunner(resultclass=Result).run(suite)
    sys.exit(0 if loaded and result.wasSuccessful() else 1)
