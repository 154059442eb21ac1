"""Builds a user's C or Go program against an installed library, as the manual says to."""

import shlex

from tests.bench.shell import ROOT, run


def build_c(source, program, env):
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "holecopy", env=env))
    run("cc", "-Wall", "-Wextra", "-Werror", "-o", program, source, *flags, env=env)
    return program


def build_go(text, directory, env, *flags, module=ROOT / "ffi/go"):
    """Makes `directory` a module that requires ours, with `text` as its main.go."""
    directory.mkdir()
    (directory / "main.go").write_text(text)
    (directory / "go.mod").write_text(
        f'module program\n\ngo 1.19\n\nrequire holecopy v0.0.0\n\nreplace holecopy => "{module}"\n'
    )
    run("go", "build", "-buildvcs=false", *flags, cwd=directory, env=env)
    return directory / "program"
