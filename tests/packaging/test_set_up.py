"""What the set-up installs and refuses, on a made-up machine whose programs only keep a log."""

import shutil
import sys

import pytest

from tests.packaging.sandbox import attempt, copy_build_files


class Machine:
    """A checkout, and a PATH with nothing but the basic tools and what a test adds."""

    def __init__(self, folder):
        self.checkout, self.bin, self.log = folder / "checkout", folder / "bin", folder / "log"
        copy_build_files(self.checkout)
        self.bin.mkdir()
        self.log.touch()
        for name in ("bash", "dirname", "env", "flock", "grep", "tr"):
            (self.bin / name).symlink_to(shutil.which(name))

    def program(self, name, body):
        path = self.bin / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def python(self, name, version):
        body = f'[ "$1" = -c ] && echo {version} || echo "{name} $*" >>"{self.log}"'
        return self.program(name, body)

    def debian(self, installed, *, user=1000, sudo=True):
        self.program("dpkg-query", "\n".join(f"echo '{line} '" for line in installed))
        self.program("id", f"echo {user}")
        self.program("apt-get", f'echo "apt-get $*" >>"{self.log}"')
        if sudo:
            self.program("sudo", f'printf "sudo " >>"{self.log}"; exec "$@"')
        (self.checkout / "scripts" / "system-packages.txt").write_text(
            "# build commented-out\n\nbuild gcc libx\nbuild libx1\ntest git\n"
        )

    def environment(self, version):
        for name in ("python", "pip"):
            self.python(self.checkout / ".venv" / "bin" / name, version)

    def script(self, name, *arguments, **variables):
        command = (self.bin / "bash", f"scripts/{name}", *arguments)
        return attempt(*command, cwd=self.checkout, PATH=self.bin, **variables)

    def calls(self):
        return self.log.read_text().splitlines()


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def refusal(machine, result):
    assert (result.returncode, result.stdout, machine.calls()) == (1, "", [])
    (line,) = result.stderr.splitlines()
    return line


def test_without_a_usable_python_it_says_how_to_get_one(machine):
    machine.python("python3", "3.12")
    machine.program("python3.13", "echo 'pyenv: python3.13: command not found' >&2; exit 127")
    line = refusal(machine, machine.script("setup.sh", ".venv"))
    assert "no Python 3.11 or 3.13" in line
    assert "PYTHON=" in line


def test_a_named_python_of_another_version_is_refused(machine):
    machine.python("python3.11", "3.11")
    result = machine.script("setup.sh", ".venv", PYTHON=machine.python("other", "3.12"))
    assert "is 3.12, but bpy needs Python 3.11 or 3.13" in refusal(machine, result)


def test_a_named_python_that_does_not_run_is_refused(machine):
    result = machine.script("setup.sh", ".venv", PYTHON="nowhere/python")
    assert "PYTHON=nowhere/python does not run" in refusal(machine, result)


def test_an_environment_of_another_python_is_not_replaced(machine):
    machine.environment("3.11")
    result = machine.script("setup.sh", ".venv", PYTHON=machine.python("other", "3.13"))
    assert "delete .venv to switch" in refusal(machine, result)


def test_an_environment_whose_python_is_gone_is_named(machine):
    machine.environment("3.11")
    (machine.checkout / ".venv" / "bin" / "python").unlink()
    assert ".venv has no working Python" in refusal(machine, machine.script("setup.sh", ".venv"))


def test_a_shim_that_fails_is_passed_over(machine):
    machine.program("python3.11", "exit 127")
    machine.python("python3.13", "3.13")
    machine.script("setup.sh", ".venv")
    assert machine.calls() == ["python3.13 -m venv .venv"]


def test_without_python_3_13_or_micromamba_the_version_tests_say_what_to_get(machine):
    machine.environment("3.11")
    result = machine.script("test_versions.sh", ".venv", "5")
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert "no Python 3.13" in line
    assert "micromamba" in line


def test_sudo_is_not_used_when_no_system_package_is_missing(machine):
    machine.debian(["installed gcc", "installed libx", "installed libx1t64 libx1 (= 2), other"])
    result = machine.script("system_packages.sh", "build")
    assert (result.returncode, result.stdout, machine.calls()) == (0, "", [])


@pytest.mark.parametrize(("user", "program"), [(1000, "sudo apt-get"), (0, "apt-get")])
def test_only_missing_system_packages_are_named_and_installed(machine, user, program):
    machine.debian(["installed gcc", "config-files libx", "installed libx1"], user=user)
    result = machine.script("system_packages.sh", "build", "test")
    assert result.returncode == 0
    assert result.stdout.endswith(": libx git\n")
    assert machine.calls()[-1].startswith(program)
    assert machine.calls()[-1].endswith("--no-install-recommends libx git")


def test_without_root_or_sudo_it_gives_the_command_to_run(machine):
    machine.debian(["installed gcc"], sudo=False)
    line = refusal(machine, machine.script("system_packages.sh", "build"))
    assert line.endswith("as root, run: apt-get install libx libx1")


def test_pip_runs_again_only_when_a_list_changes(machine):
    attempt(sys.executable, "-m", "venv", "--without-pip", ".venv", cwd=machine.checkout)
    machine.program(machine.checkout / ".venv" / "bin" / "pip", "")
    (next(machine.checkout.glob(".venv/lib/*/site-packages")) / "pip.py").write_text(
        f"import sys\nprint(*sys.argv[1:], file=open({str(machine.log)!r}, 'a'), flush=True)\n"
    )
    assert "pillow" in machine.script("setup.sh", ".venv", "test").stdout
    first_calls = machine.calls()
    assert "pillow" in first_calls[0]

    assert machine.script("setup.sh", ".venv", "test").stdout == ""
    assert machine.calls() == first_calls

    pyproject = machine.checkout / "pyproject.toml"
    pyproject.write_text(pyproject.read_text().replace('"pillow"', '"pillow", "newcomer"'))
    assert "newcomer" in machine.script("setup.sh", ".venv", "test").stdout
    (new_call,) = machine.calls()[len(first_calls) :]
    assert "newcomer" in new_call
