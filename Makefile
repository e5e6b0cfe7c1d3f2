# `make demo`, `make test`, `make lint` and `make bench` each install whatever they need.

PYTHON ?= python3
BIN := .venv/bin
# Lets builds in other folders share compiled objects.
export CCACHE_BASEDIR := $(CURDIR)

BUILD_PACKAGES := g++ cmake ninja-build ccache python3-dev python3-venv \
                  libeigen3-dev libhwy-dev libtbb-dev libopenblas-dev libnanoflann-dev \
                  libgtest-dev libbenchmark-dev
CPP_FILES := $(shell find include src bindings tests benchmarks examples -name '*.[ch]pp')
BUILD_FILES := CMakeLists.txt $(wildcard cmake/* bindings/CMakeLists.txt)
EXTENSION_SOURCES := $(filter include/% src/% bindings/%,$(CPP_FILES)) $(BUILD_FILES)

.PHONY: demo test test-package dist test-install sanitize lint format bench setup packages clean
.NOTPARALLEL:

demo: setup
	$(BIN)/graphmetry demo population --out build/demo/population
	$(BIN)/graphmetry demo sensors --out build/demo/sensors

test: setup .venv/group-test
	cmake --preset dev
	cmake --build --preset dev --target graphmetry_tests
	ctest --preset dev
	$(BIN)/pytest

# Installs the C++ package, and builds and runs the example against it as a project of its own.
test-package: packages
	cmake --preset dev
	cmake --build --preset dev
	cmake --install build/dev --prefix build/installed >/dev/null
	cmake -S examples/cpp -B build/example -G Ninja -DCMAKE_PREFIX_PATH=$(CURDIR)/build/installed \
	    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
	cmake --build build/example
	build/example/mean | grep -x 'weights 2 and 6, variance 2'

# An sdist, and from it a wheel that holds the shared libraries it needs.
dist: packages .venv/group-dist
	scripts/build-dist

# Installs the wheel, and then the last commit, each in a new environment outside the checkout.
test-install: dist
	scripts/check-install

sanitize: packages
	cmake --preset sanitize
	cmake --build --preset sanitize
	ctest --preset sanitize

lint: setup test-package .venv/group-lint
	scripts/install-packages clang-format-22 clang-tidy-22
	clang-format-22 --dry-run --Werror $(CPP_FILES)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	cp build/python/bindings/_core.pyi python/graphmetry/
	$(BIN)/mypy
	$(BIN)/python scripts/tidy.py build/dev build/python build/example

format: .venv/group-lint
	scripts/install-packages clang-format-22
	clang-format-22 -i $(CPP_FILES)
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

# For example: make bench BENCH="mean --seed 7"
bench: setup .venv/group-test build/peers/installed
	$(BIN)/python benchmarks/run.py --peers build/peers/bin/python $(BENCH)

setup: .venv/installed

packages:
	@scripts/install-packages $(BUILD_PACKAGES)

.venv/created: | packages
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet 'pip>=26.3'
	touch $@

.PRECIOUS: .venv/group-%
.venv/group-%: pyproject.toml .venv/created
	$(BIN)/pip install --quiet --group $*
	touch $@

.venv/installed: .venv/group-build $(EXTENSION_SOURCES)
	@echo "Building graphmetry; the first build takes a few minutes."
	$(BIN)/pip install --quiet --no-build-isolation --editable . -C build-dir=build/python \
	    -C cmake.define.CMAKE_EXPORT_COMPILE_COMMANDS=ON
	touch $@

build/peers/installed: pyproject.toml .venv/created
	$(PYTHON) -m venv build/peers
	$(BIN)/pip --python build/peers/bin/python install --quiet --group peers
	$(BIN)/pip --python build/peers/bin/python install --quiet --no-deps \
	    --group peers-without-dependencies
	touch $@

clean:
	rm -rf build .venv
