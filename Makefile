BITCODE := $(patsubst bitcode/%.cl,build/.bitcode/%.bc,$(wildcard bitcode/*.cl))

.PHONY: device-library
device-library: build/lib/rosehip/device.bc

build/.bitcode/%.bc: bitcode/%.cl $(wildcard bitcode/*.h)
	@mkdir -p $(@D)
	clang-22 -x cl -cl-std=CL3.0 -target spirv64 -O2 -Wall -Werror -emit-llvm -c $< -o $@

# The folder is a prerequisite so that removing a source links the library again.
build/lib/rosehip/device.bc: $(BITCODE) bitcode
	@mkdir -p $(@D)
	llvm-link-22 $(BITCODE) -o $@.new
	@mv $@.new $@
