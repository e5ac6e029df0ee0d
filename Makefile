# `make` stages an installed tree in build/. docs/building-and-testing.md describes every target.

PREFIX ?= /usr/local
CARGO_TARGET_DIR ?= target
export PREFIX DESTDIR CARGO_TARGET_DIR

RELEASE := $(CARGO_TARGET_DIR)/release
BITCODE := $(patsubst bitcode/%.cl,build/.bitcode/%.bc,$(wildcard bitcode/*.cl))
SELF_TEST := build/libexec/rosehip/self-test
# Debian's compiler-rt is for the build machine alone.
FOR_ARM := --target=aarch64-linux-gnu --rtlib=libgcc -L$(CURDIR)/build/aarch64
C_FILES := '*.c' '*.cl' '*.cpp' '*.cu' '*.cuh' '*.h' '*.hip' '*.hpp'

.PHONY: all toolchain programs device-library static-files
.PHONY: test-all check-ocloc test-rusticl test-mpi test-clone check-panfrost gpu-kit test-gpu-kit aarch64-runtime test-aarch64 test-mesa
.PHONY: demo test lint install package bench check-random check-locks check-threads check-aarch64 test-intel-driver test-libraries test-apps clean

# Only a second make sees whether the first has changed the compiler.
all: programs device-library static-files
	@$(MAKE) --silent --jobs=$$(nproc) $(SELF_TEST) math-libraries

include libraries/build.mk

toolchain:
	@scripts/setup toolchain

programs: toolchain
	cargo build --release --locked --workspace
	@install -C -D -t build/bin "$(RELEASE)/hipcc" "$(RELEASE)/hipconfig" "$(RELEASE)/hipInfo"
	@install -C -D -t build/lib "$(RELEASE)/librosehip.so"
	@install -C -D -t build/libexec/rosehip "$(RELEASE)/llvm-spirv-22"
	@install -C -D -t build/test $(patsubst %,"$(RELEASE)/librosehip_%.so",mali_layer test_driver vulkan_layer)

device-library: build/lib/rosehip/device.bc

build/.bitcode/%.bc: bitcode/%.cl $(wildcard bitcode/*.h bitcode/*/*.h) include/hip/api/primitives.h | toolchain
	@mkdir -p $(@D)
	clang-22 -x cl -cl-std=CL3.0 -target spirv64 -O2 -Wall -Werror -emit-llvm -c $< -o $@

# The folder is a prerequisite so that removing a source links the library again.
build/lib/rosehip/device.bc: $(BITCODE) bitcode
	@mkdir -p $(@D)
	llvm-link-22 $(BITCODE) -o $@.new
	@mv $@.new $@

static-files: programs
	@scripts/stage

# It is linked by hand, so that it finds the runtime wherever the tree is moved.
$(SELF_TEST): hiprt/src/bin/hipInfo/self_test.hip build/libexec/rosehip/llvm-spirv-22 build/lib/rosehip/device.bc
	build/bin/hipcc -O2 -c $< -o build/.self-test.o
	clang++-22 build/.self-test.o -Lbuild/lib -lrosehip '-Wl,-rpath,$$ORIGIN/../../lib' -o $@

demo: all
	@scripts/demo

test: all
	@scripts/setup test
	cargo test --release --locked --workspace --no-fail-fast
	scripts/test

lint: toolchain
	@scripts/setup linters
	cargo fmt --all --check
	git ls-files -z $(C_FILES) | xargs -0 clang-format-22 --dry-run --Werror
	git grep -lzE '^#!.*(/| )(ba)?sh$$' -- ':!*.md' ':!*.rs' | xargs -0 shellcheck --external-sources --check-sourced
	.deps/actionlint/env/bin/actionlint
	git ls-files -z '*.py' | xargs -0 .deps/ruff/bin/ruff check --no-cache
	cargo clippy --release --locked --workspace --all-targets --test suite -- -D warnings

install: all
	@scripts/install "$$PREFIX"

package: all
	@scripts/package dist

gpu-kit: all
	"$(RELEASE)/rosehip-kit-pack" dist/rosehip-gpu-kit.tar.gz

test-gpu-kit: gpu-kit
	tests/kit/check dist/rosehip-gpu-kit.tar.gz

bench: all
	@scripts/setup pocl intel-cpu vulkan rivals
	benches/run $(ARGS)

check-random: all
	@scripts/setup pocl intel-cpu level0 spirv-tools
	tests/random/run $(ARGS)

check-aarch64: all
	@scripts/check-aarch64

aarch64-runtime: all
	scripts/aarch64-cargo build --release --package rosehip-runtime --lib
	install -C -D -t build/aarch64 "$(CARGO_TARGET_DIR)/aarch64/aarch64-unknown-linux-gnu/release/librosehip.so"

test-aarch64: aarch64-runtime
	@scripts/setup mesa-arm64
	HIPCC_COMPILE_FLAGS_APPEND='$(FOR_ARM)' scripts/test --ignored ::vulkan-arm64

test-mesa: all
	tests/mesa/run

test-all: test
	scripts/test --ignored --skip ::rusticl --skip ::vulkan-arm64 --skip backends::dry_

check-ocloc: all
	scripts/test --include-ignored ::ocloc

test-rusticl: all
	@scripts/setup rusticl
	scripts/test --ignored ::rusticl

test-mpi: all
	samples/mpi/run

test-clone:
	@scripts/test-clone

check-panfrost: all
	tests/panfrost/run

test-intel-driver: all
	@scripts/setup intel-gpu
	scripts/test --ignored backends::dry_

check-threads: all
	build/bin/hipcc -O2 tests/runtime/threads.hip -o $(CARGO_TARGET_DIR)/threads
	for device in pocl intel-cpu; do scripts/on $$device $(CARGO_TARGET_DIR)/threads $(or $(ARGS),600) || exit; done

check-locks: all
	cargo build --locked --package rosehip-runtime --lib --features rosehip-core/check-locks
	scripts/install "$(CARGO_TARGET_DIR)/checked"
	cp "$(CARGO_TARGET_DIR)/debug/librosehip.so" "$(CARGO_TARGET_DIR)/checked/lib"
	ROSEHIP_PREFIX="$$(realpath "$(CARGO_TARGET_DIR)/checked")" scripts/test runtime/ --skip ::intel --skip ::level0 \
	  --skip ::mali --skip ::vulkan

test-libraries: all
	@scripts/test-libraries $(ARGS)

test-apps: all
	@scripts/test-apps $(ARGS)

clean:
	rm -rf build dist
	cargo clean
