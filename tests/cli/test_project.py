"""Folders, `.gitignore` and settings."""

import os
from pathlib import Path

import pytest

BAD = "routine: saxpy\nargs: {n: 4, incx: 1, incy: 0, x: {memory: host}}\n"
SOURCE = "void f() { cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, 5, 1, 5, &a, A, 5, B, LDB, &b, C, 5); }\n"


def found(rows):
    return {row["path"]: sorted(finding["rule"] for finding in row["findings"]) for row in rows}


def test_a_folder_yields_its_specs_and_nothing_else(blaslint, rows, write):
    for name in ("b/deep/calls.YML", "a.yaml", "venv/calls.yaml", ".git/calls.yaml", "calls.yaml.bak"):
        write(name, BAD)
    write("venv/pyvenv.cfg", "")
    write("package.json", '{"name": "x", // a comment\n}')
    write("jobs.yaml", "routine: backup\nargs: [--all]\n")
    write("nested.toml", '[tool]\nroutine = "sgemm"\nargs = {}\n')
    write("report.jsonl", blaslint("check --format jsonl a.yaml").stdout)
    write("build.log", "nothing to see\n")
    write("empty.json", "")
    os.mkfifo("pipe.json")
    Path("loop").symlink_to(".")
    Path("dangling.yaml").symlink_to("nowhere")
    assert list(found(rows("."))) == ["a.yaml", "b/deep/calls.YML"]
    assert blaslint("check .").exit_code == 1


@pytest.mark.parametrize(
    "text", ["routine: sgem\nargs: {n: 1}\n", "routine: sgemm\narg: {}\n", "routine: sgemm\nargs: {n: 1\n"]
)
def test_a_malformed_spec_in_a_folder_is_reported(blaslint, write, text):
    write("calls.yaml", text)
    assert blaslint("check .").exit_code == 2


def test_gitignore_is_respected_at_every_level(rows, write):
    write(".gitignore", "build/\r\n*.old.yaml\r\n/top.yaml\r\n!\r\n[z-a]\r\n")
    write("src/.gitignore", "!keep.old.yaml\nlocal.yaml\n")
    for name in ("build/a", "top", "local", "src/top", "src/local", "src/a.old", "src/keep.old", "src/build/a"):
        write(f"{name}.yaml", BAD)
    assert list(found(rows("."))) == ["local.yaml", "src/keep.old.yaml", "src/top.yaml"]
    assert list(found(rows("src"))) == ["src/keep.old.yaml", "src/top.yaml"]
    assert list(found(rows("top.yaml"))) == ["top.yaml"]


def test_each_file_takes_the_nearest_settings(rows, write):
    write("pyproject.toml", '[tool.blaslint]\nignore = ["residency"]\nexclude = ["vendor/"]\n')
    write("sub/blaslint.toml", '\ufeffselect = "Residency"\r\n')
    write("other/pyproject.toml", "[tool.ruff]\n")
    for folder in (".", "sub", "other", "vendor"):
        write(f"{folder}/a.yaml", BAD)
    assert found(rows(".")) == {"a.yaml": ["increment"], "other/a.yaml": ["increment"], "sub/a.yaml": ["residency"]}
    assert found(rows("--select residency a.yaml")) == {"a.yaml": ["residency"]}
    assert found(rows("--config sub/blaslint.toml vendor")) == {"vendor/a.yaml": ["residency"]}


def test_a_file_outside_any_project_takes_the_working_folders_settings(rows, write, monkeypatch):
    write("project/blaslint.toml", 'ignore = ["residency"]')
    write("elsewhere/a.yaml", BAD)
    monkeypatch.chdir("project")
    assert found(rows("../elsewhere")) == {"../elsewhere/a.yaml": ["increment"]}


def test_an_excluded_path_may_start_with_a_dot(rows, write):
    write("blaslint.toml", 'exclude = ["./vendor"]\n')
    write("vendor/a.yaml", BAD)
    write("src/vendor/a.yaml", BAD)
    assert list(found(rows("."))) == ["src/vendor/a.yaml"]


def test_force_exclude_treats_named_files_as_found(rows, write):
    write("blaslint.toml", 'exclude = ["vendor"]\n')
    names = [write("vendor/a.yaml", BAD), write("a.yaml", BAD), write("ci.yaml", "on: push\n"), "blaslint.toml"]
    assert list(found(rows("--force-exclude", *names))) == ["a.yaml"]
    assert list(found(rows("vendor/a.yaml"))) == ["vendor/a.yaml"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('ignor = ["overlap"]', "unknown key 'ignor'; did you mean ignore?"),
        ('ignore = ["overlaps"]', "unknown rule 'overlaps'; did you mean overlap?"),
        ("exclude = [1]", "exclude must be a list of strings"),
        ('target = "mkl"', "unknown target 'mkl'"),
        ("notes = true\nNotes = false", "given twice"),
        ("select = [", "invalid TOML"),
    ],
)
def test_bad_settings_get_status_2_and_their_cause(blaslint, write, settings, message):
    write("blaslint.toml", settings)
    result = blaslint("check", write("a.yaml", BAD))
    assert result.exit_code == 2
    assert "blaslint.toml: " in result.stderr
    assert message in result.stderr


def test_source_takes_the_machines_facts(rows, write):
    write("a.cu", "void f() { float x[4]; cublasSscal(h, 4, &a, x, 1); }")
    assert (found(rows("a.cu")), found(rows("a.cu --pageable-access"))) == ({"a.cu": ["residency"]}, {"a.cu": []})


def test_source_takes_macros_and_headers_from_options_and_settings(blaslint, rows, piped, write):
    write("a.cu", '#include "sizes.h"\n' + SOURCE)
    write("include/sizes.h", "#define LDB 1\n")
    assert found(rows("a.cu -DLDB=5")) == {"a.cu": []}
    assert found(rows("a.cu -I include")) == {"a.cu": ["leading-dimension"]}
    assert piped("check - --stdin-filename b.cu -D LDB=1", SOURCE).returncode == 1
    assert piped("check - -D LDB=1", SOURCE).returncode == 1
    write("blaslint.toml", 'define = ["LDB=2"]')
    assert "ldb = 2" in blaslint("check", write("b.cu", SOURCE)).stdout
