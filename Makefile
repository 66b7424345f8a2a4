# The front door to CMake and Ninja. `make help` lists the targets.

BUILD_PACKAGES := gcc libc6-dev cmake ninja-build pkg-config libxml2-dev libicu-dev libpcre2-dev libssl-dev \
                  libxxhash-dev libsqlite3-dev libpq-dev unixodbc-dev libyaml-dev libjansson-dev zlib1g-dev \
                  libcurl4-openssl-dev libgraphviz-dev libzstd-dev libmicrohttpd-dev tzdata ca-certificates
TEST_PACKAGES := libcriterion-dev python3-pytest python3-pytest-xdist python3-jsonschema python3-yaml zstd sqlite3 util-linux \
                 chromium postgresql mariadb-server-core mariadb-client-core odbcinst odbc-postgresql odbc-mariadb \
                 help2man openssl zsh
LINT_PACKAGES := clang-format clang-tidy flake8 mypy

PREFIX ?= /usr/local
# Debian's own, which sees the packages above.
PYTHON ?= /usr/bin/python3
PYTEST = $(PYTHON) -m pytest tests/e2e --numprocesses=$$(nproc)
C_FILES = $(shell find src tests -name '*.[ch]' | sort)
COMMA := ,
# These try commands, files and servers around the engine, whose threads the other tests cover.
AROUND_ENGINE := hub plan_ init short_jobs saved_files full_jobs guides pmcmd schedule state eval diff shadow preflight \
                 command_line compatibility connections settings service_settings overrides commands tasks log_files \
                 resume xml_targets completion install faults kills limits
SLOW_UNDER_ADDRESS := under_fire or killed_twenty or odbc-postgresql or test_guides.py or corpus or test_report.py or \
                      test_hub_server.py or ((test_hub or test_plan_ or test_resume) and (postgresql or odbc))

# A sanitizer's report must not look like one of Penstock's own exit statuses.
export ASAN_OPTIONS := exitcode=97
export UBSAN_OPTIONS := exitcode=97:print_stacktrace=1
export TSAN_OPTIONS := exitcode=97:halt_on_error=1:atexit_sleep_ms=0
# Older sanitizer runtimes cannot map their memory under the address randomisation of newer kernels.
FIXED_ADDRESSES = $(shell setarch -R true 2>/dev/null && echo setarch -R)

# $(call build,FOLDER,SANITIZERS,TARGETS,CMAKE-OPTIONS)
define build
	@test -f $(1)/build.ninja || cmake -S . -B $(1) -G Ninja -DPENSTOCK_SANITIZE=$(2) $(4) $(CMAKE_FLAGS)
	@ninja -C $(1) $(3)
endef

.PHONY: all help demo install package manual test test-optimised test-address test-thread test-faults test-cluster lint format \
        coverage fuzz test-release pages bench bench-cluster clean build-packages test-packages lint-packages
.NOTPARALLEL:

all: build-packages ## Build build/penstock and build/pmcmd
	$(call build,build,,all)

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F'|' '{printf "make %-16s%s\n", $$1, $$2}'

demo: all ## Run the example export
	build/penstock run examples/sales/wf_regional_sales.xml --root build/demo --source-dir examples/sales/in
	cat build/demo/TgtFiles/regional_sales.csv

install: manual ## Install under PREFIX (default: /usr/local) and DESTDIR
	cmake --install build --strip --prefix "$(PREFIX)"

package: manual ## Build a .deb in build/
	@tools/install-packages.sh dpkg-dev file
	cd build && cpack

manual: all
	@tools/install-packages.sh help2man
	@ninja -C build manual

test: test-optimised test-address test-thread ## Run the three below

test-optimised: test-packages ## Unit and end-to-end tests
	$(call build,build,,all unit_tests fault_seam)
	build/unit_tests
	PENSTOCK=$(CURDIR)/build/penstock $(PYTEST)

test-address: test-packages ## The same under AddressSanitizer and UndefinedBehaviorSanitizer
	$(call build,build/address,address$(COMMA)undefined,all unit_tests fault_seam)
	$(FIXED_ADDRESSES) build/address/unit_tests
	PENSTOCK=$(CURDIR)/build/address/penstock $(FIXED_ADDRESSES) $(PYTEST) --shapes=1 \
	    -k 'not ($(SLOW_UNDER_ADDRESS))'

test-thread: test-packages ## The end-to-end tests of the engine under ThreadSanitizer
	$(call build,build/thread,thread,all)
	PENSTOCK=$(CURDIR)/build/thread/penstock $(FIXED_ADDRESSES) $(PYTEST) --shapes=1 -k 'not odbc and not postgresql and not corpus' \
	    $(AROUND_ENGINE:%='--ignore-glob=*/test_%*.py')

test-faults: test-packages ## Fail each allocation, read, write, sync and rename of small jobs in turn, and kill at each
	$(call build,build,,all fault_seam)
	PENSTOCK=$(CURDIR)/build/penstock $(PYTEST) -k 'test_faults.py' --every-fault -rP

test-release: package ## The package and the README's commands, each on a fresh Debian 12 root; takes PART; needs root
	@tools/install-packages.sh debootstrap git
	tests/release/run.sh $(PART)

test-cluster: test-packages ## Tests on real Spark, HDFS and Hive servers, from conda-forge; takes CLUSTER_PREFIX and ONLY
	@tools/install-packages.sh iproute2 libjersey1-core-java libjersey1-server-java libjersey1-servlet-java
	$(call build,build,,all)
	PENSTOCK=$(CURDIR)/build/penstock tests/cluster/run.sh $(PYTHON) -m pytest tests/cluster -k "$(ONLY)"

coverage: test-packages ## The share of the lines under src/ that the tests run; fails under 85%
	@tools/install-packages.sh gcovr
	$(call build,build/coverage,,all unit_tests fault_seam,-DPENSTOCK_COVERAGE=ON)
	@find build/coverage -name '*.gcda' -delete
	build/coverage/unit_tests
	GCOV_ERROR_FILE=/dev/null PENSTOCK=$(CURDIR)/build/coverage/penstock $(PYTEST) --shapes=1
	gcovr --filter src/ -j "$$(nproc)" --txt build/coverage/lines.txt --print-summary --fail-under-line 85 build/coverage

fuzz: test-packages all ## Fuzz each parser for ten minutes, under sanitizers; takes ONLY and FUZZ_SECONDS
	@tools/install-packages.sh clang libclang-rt-dev llvm
	$(call build,build/fuzz,address$(COMMA)undefined$(COMMA)fuzzer-no-link,fuzzer,-DCMAKE_C_COMPILER=clang)
	$(PYTHON) tests/fuzz/seeds.py build/fuzz/work
	$(FIXED_ADDRESSES) tests/fuzz/run.sh build/fuzz/fuzzer build/fuzz/work $(or $(FUZZ_SECONDS),600) $(ONLY)

lint: lint-packages ## Formatting, layers, uncalled functions, compiler warnings, clang-tidy, flake8 and mypy
	@echo clang-format; clang-format --dry-run -Werror $(C_FILES)
	$(PYTHON) tools/check_layers.py
	$(PYTHON) tools/check_callers.py
	$(PYTHON) -m flake8
	$(PYTHON) -m mypy
	@cmake -S . -B build -G Ninja -DPENSTOCK_WARNINGS_ARE_ERRORS=ON >/dev/null
	@ninja -C build all unit_tests
	@echo clang-tidy; echo $(filter %.c,$(C_FILES)) | xargs -n 8 -P "$$(nproc)" clang-tidy -p build --quiet \
	    --extra-arg=-fno-caret-diagnostics

format: lint-packages ## Format the C files
	@clang-format -i $(C_FILES)

pages: all ## Write the pages and the schema in docs/ that come from the product's tables
	build/penstock settings > docs/settings.md
	build/penstock compatibility > docs/compatibility.md
	build/penstock schema > docs/job.schema.json

bench: all ## Race DuckDB, Polars and psql; takes ROWS, JOBS, RUNS, PLOT and BENCH_PYTHON
	@BENCH_PYTHON="$(BENCH_PYTHON)" bench/run.sh $(if $(ROWS),--rows $(ROWS)) $(if $(RUNS),--runs $(RUNS)) \
	    $(if $(PLOT),--plot $(PLOT)) $(JOBS)

bench-cluster: all ## Race Spark SQL on a real cluster; takes ROWS, JOBS, RUNS and CLUSTER_PREFIX
	@tools/install-packages.sh iproute2
	@PYTHONPATH=tests/cluster tests/cluster/run.sh $(PYTHON) bench/on_spark.py $(if $(ROWS),--rows $(ROWS)) \
	    $(if $(RUNS),--runs $(RUNS)) $(JOBS)

clean: ## Remove all that was built
	rm -rf build

build-packages:
	@tools/install-packages.sh $(BUILD_PACKAGES)

test-packages:
	@tools/install-packages.sh $(BUILD_PACKAGES) $(TEST_PACKAGES)

lint-packages:
	@tools/install-packages.sh $(BUILD_PACKAGES) $(TEST_PACKAGES) $(LINT_PACKAGES)
