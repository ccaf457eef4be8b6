"""Runs against an installed wheel, from outside the checkout."""

import subprocess
import sys
from pathlib import Path

import atomcheck
import atomcheck.numba
import pytest
from numba import cuda

HEADER = """
#include <atomcheck/atomics.cuh>
__device__ float right(float* cell, float value) { return atomcheck::fetch_mul(cell, value); }
__device__ int atomic_max(int* cell, int value) { return atomicMax((unsigned*)cell, value); }
"""
QUICK = {"arch": "sm_86", "cases": 200, "seed": 1}


@pytest.fixture(autouse=True)
def header(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("-my atomics.cuh").write_text(HEADER)
    return "-my atomics.cuh"


def test_the_command_and_the_module_are_the_program():
    for command in (
        [Path(sys.executable).with_name("atomcheck")],
        [sys.executable, "-m", "atomcheck"],
    ):
        doctor = subprocess.run([*command, "doctor"], capture_output=True, text=True)
        assert doctor.returncode == 0, doctor.stdout
        assert Path(atomcheck.get_include()).name in doctor.stdout
    assert Path(atomcheck.get_include(), "atomcheck/atomics.cuh").is_file()
    assert Path(atomcheck.get_cmake_dir(), "atomcheckConfig.cmake").is_file()


def test_a_right_subject_passes_and_is_proved(header):
    subject = {"function": "right", "type": "float", "op": "mul", "flags": ["-std=c++17"]}
    atomcheck.check(header, **subject, **QUICK).assert_passes()
    assert "proved" in str(atomcheck.prove(header, **subject, arch="sm_86"))


def test_a_scan_finds_the_wrong_one():
    report = atomcheck.scan(".", **QUICK)
    assert report.verdict == "fail"
    assert {(each.subject, each.kind) for each in report.findings} == {
        ("atomic_max<int>", "wrong-value")
    }
    assert Path(report.findings[0].case_file).is_file()


def test_only_a_pass_passes(header):
    subject = {"function": "right", "type": "float", "op": "mul"}
    for verdict, options in (("inconclusive", {"time": "0.01s"}), ("error", {"arch": "x"})):
        with pytest.raises(AssertionError, match=verdict):
            atomcheck.check(header, **subject, **options).assert_passes()
    with pytest.raises(TypeError, match="fnction"):
        atomcheck.check(header, fnction="right")


def test_numbas_add_passes_and_is_proved():
    def add(a, i, v):
        cuda.atomic.add(a, i, v)

    atomcheck.numba.check(add, dtype="float64", op="add", **QUICK).assert_passes()
    atomcheck.numba.prove(add, dtype="int32", op="add").assert_passes()


def test_a_lost_update_in_numba_shows_its_line():
    def racy(a, i, v):
        a[i] += v

    report = atomcheck.numba.check(racy, dtype="int32", op="add", **QUICK)
    assert [each.kind for each in report.findings] == ["lost-update"]
    assert f"test_wheel.py:{racy.__code__.co_firstlineno + 1}" in str(report)


def test_numbas_float_max_returns_the_value_that_it_first_loaded():
    report = atomcheck.numba.check(lambda a, i, v: cuda.atomic.max(a, i, v), "float64", op="max")
    assert [each.kind for each in report.findings if each.severity == "fault"] == [
        "not-linearizable"
    ]
    assert "first loaded" in report.findings[0].likely_cause
