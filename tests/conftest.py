import os
import signal
import sys

import pytest


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail any test that would skip")


def pytest_configure():
    # A shell starts a background job deaf to Ctrl-C, and the tests that press it would then hang.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # AVX2 is what most users have. `tests/vm/jit/test_widths.py` tries the other widths.
    os.environ.setdefault("SHADERLAB_VECTOR_BITS", "256")


@pytest.hookimpl(tryfirst=True)  # Before `-m` chooses among them.
def pytest_collection_modifyitems(items):
    for item in items:
        if "lab" in item.fixturenames:
            item.add_marker("browser")


@pytest.fixture(autouse=True)
def _close_figures():
    """pyplot keeps figures for the whole process, where a later test would count them."""
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def _refuse_skip(report, config):
    if report.skipped and config.getoption("--no-skips"):
        report.outcome = "failed"
        report.longrepr = f"this run allows no skips: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _refuse_skip((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _refuse_skip((yield), collector.config)
