# The Python package.

.PHONY: develop-python test-python lint-python

# A debug build of the extension, with the package installed in editable form.
develop-python: venv
	VIRTUAL_ENV="$(abspath $(VENV))" $(VENV)/bin/maturin develop --quiet

test-python: develop-python ## Test the Python package, its stubs and its examples
	$(VENV)/bin/python -m pytest -q
	$(VENV)/bin/python -m mypy.stubtest --mypy-config-file pyproject.toml \
		--allowlist python/tests/stubtest-allowlist.txt holecopy

lint-python: venv
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check python core examples tests
	$(VENV)/bin/mypy
