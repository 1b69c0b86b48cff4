PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: lab test lint notebooks

lab: $(INSTALLED)
	$(BIN)/python -m gamelab lab notebooks $(ARGS)

# One core each, or the two workers and their kernels fight over the cores.
test: export LOKY_MAX_CPU_COUNT := 1
test: export OMP_NUM_THREADS := 1
test: export OPENBLAS_NUM_THREADS := 1
test: export MKL_NUM_THREADS := 1
test: export VECLIB_MAXIMUM_THREADS := 1
test: lint
	$(BIN)/python -m pytest -q -n 2 $(ARGS)

lint: $(INSTALLED)
	$(BIN)/python -m ruff check .
	$(BIN)/python -m ruff format --check .
	$(BIN)/python -m mypy
	$(BIN)/lint-imports

NOTEBOOKS ?= notebooks/*.ipynb
notebooks: $(INSTALLED)
	TQDM_DISABLE=1 JUPYTER_PREFER_ENV_PATH=1 $(BIN)/python -m nbconvert --to notebook --execute --inplace \
		--ExecutePreprocessor.kernel_name=python3 \
		--ExecutePreprocessor.record_timing=False \
		--ExecutePreprocessor.store_widget_state=False \
		--CoalesceStreamsPreprocessor.enabled=True \
		--ClearMetadataPreprocessor.enabled=True \
		--ClearMetadataPreprocessor.preserve_cell_metadata_mask=tags \
		--ClearMetadataPreprocessor.preserve_cell_metadata_mask=jupyter \
		--ClearMetadataPreprocessor.preserve_nb_metadata_mask=kernelspec \
		$(NOTEBOOKS)

# The last step builds matplotlib's font cache, whose notice would otherwise land in a notebook.
$(INSTALLED): pyproject.toml constraints.txt
	@"$(PYTHON)" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "gamelab needs Python 3.11 or later, and '$(PYTHON)' is older or missing." \
			"Name another, as in: make lab PYTHON=python3.12" >&2; exit 1; }
	$(BIN)/python -m pip --version >/dev/null 2>&1 || "$(PYTHON)" -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	$(BIN)/python -c 'import matplotlib.font_manager'
	touch $@
