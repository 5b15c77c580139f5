PYTHON ?= python3
BIN := .venv/bin

# A sourced ROS 2 is used as it is. Without one, the pinned rclpy builds go into the environment.
ifdef ROS_DISTRO
VENV_FLAGS := --system-site-packages
EXTRAS := .
else
EXTRAS := .[ros]
endif
# Named for the ROS in use, so that sourcing another one rebuilds the environment.
ENV := .venv/.made-for-$(or $(ROS_DISTRO),no-ros)

.PHONY: env demo test lint

env: $(ENV)

$(ENV): setup.py
	test -f $@ || $(PYTHON) -m venv --clear $(VENV_FLAGS) .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '$(EXTRAS)'
	touch $@

.venv/.with-%: $(ENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@

demo: env
	@$(BIN)/anunnaki demo $(ARGS)

# ROS 2's own pytest plug-ins do not load under a current pytest.
test: .venv/.with-test
	PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 $(BIN)/python -m pytest $(ARGS)

lint: .venv/.with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
