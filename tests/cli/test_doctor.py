import json
import shutil
import subprocess

import pytest

from blaslint.doctor import Health

PROPERTY = "int {function}(int which, int *value) {{ int parts[] = {{{version}}}; *value = parts[which]; return 0; }}"


@pytest.fixture
def install(tmp_path):
    """A cuBLAS and a cuBLASLt that can tell their versions, and nothing else."""
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")

    def install(version, lt_version):
        link = ["-Wl,--no-as-needed", f"-L{tmp_path}", "-l:libcublasLt.so.12", f"-Wl,-rpath,{tmp_path}"]
        for name, parts, flags in (("cublasLt", lt_version, []), ("cublas", version, link)):
            source = PROPERTY.format(function=f"{name}GetProperty", version=parts.replace(".", ","))
            subprocess.run(
                ["cc", "-shared", "-fPIC", "-xc", "-", "-o", f"lib{name}.so.12", *flags],
                input=source,
                text=True,
                check=True,
            )

    return install


def test_the_loaders_choice_is_shown_and_a_mismatch_is_flagged(blaslint, install, tmp_path, monkeypatch):
    install("12.4.5", "12.1.3")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    result = blaslint("doctor")
    assert result.exit_code == 1
    assert f"12.4.5  {tmp_path.resolve()}/libcublas.so.12" in result.stdout
    assert "mismatch: cuBLAS 12.4.5 loads cuBLASLt 12.1.3" in result.stdout


def test_a_matching_pair_is_fine(blaslint, install):
    install("12.4.5", "12.4.5")
    result = blaslint("doctor --library libcublas.so.12")
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "No problem found.")


def test_a_module_in_the_working_folder_is_not_imported(blaslint, install, write):
    install("12.4.5", "12.4.5")
    write("json.py", "raise SystemExit(5)")
    result = blaslint("doctor --library libcublas.so.12")
    assert (result.exit_code, "loader's choice" in result.stdout) == (0, False)


def test_a_library_that_does_not_load_is_a_problem(blaslint, write):
    result = blaslint("doctor --library", write("libcublas.so.12", "not a library"))
    assert result.exit_code == 1
    assert "does not load" in result.stdout


@pytest.mark.parametrize(("driver", "problems"), [("12.8", 1), ("13.0", 0)])
def test_the_driver_must_be_of_the_librarys_major_version(driver, problems):
    health = Health({"libcublas.so.13": {"version": "13.1.0", "lt_version": "13.1.0"}}, {"cuda": driver}, {})
    assert len(list(health.problems())) == problems


@pytest.mark.gpu
def test_the_real_gpu_and_libraries_are_found(blaslint):
    import cupy

    health = json.loads(blaslint("doctor --format jsonl").stdout)
    assert health["driver"]["gpus"][0]["architecture"] == int(cupy.cuda.Device(0).compute_capability)
    assert any(found["version"] == found["lt_version"] for found in health["cublas"].values())
    assert "GPU 0" in blaslint("doctor").stdout
