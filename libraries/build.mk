# The math libraries, which the staged hipcc builds. They use only HIP's public interface.

OBJECTS := build/.libraries.d
MATH_FLAGS := -O2 -std=c++20 -fPIC -fvisibility=hidden -Wall -Werror
MATH_HEADERS := $(wildcard libraries/*.h libraries/include/*/*.h) build/include/hipblas/routines.h
COMPILER := build/libexec/rosehip/llvm-spirv-22 build/lib/rosehip/device.bc
BLAS := $(patsubst libraries/%.hip,$(OBJECTS)/%.o,$(wildcard libraries/blas/src/*.hip)) $(OBJECTS)/blas/entries.o
FFT := $(patsubst libraries/%.hip,$(OBJECTS)/%.o,$(wildcard libraries/fft/src/*.hip)) $(OBJECTS)/fft/device.o
RAND_SOURCES := .deps/rocrand/rocrand
RAND := $(patsubst %,$(OBJECTS)/rand/rocrand%.o,_sobol32_precomputed _sobol64_precomputed _scrambled_sobol32_precomputed \
  _scrambled_sobol64_precomputed) $(OBJECTS)/rand/rocrand.o

# Each library finds the runtime beside itself, wherever the tree is moved.
LINK_LIBRARY = clang++-22 -shared $^ -Lbuild/lib -lrosehip '-Wl,-rpath,$$ORIGIN,-soname,$(@F),--exclude-libs,ALL,--gc-sections,-z,defs' \
  $(shell clang++-22 --rtlib=compiler-rt -print-libgcc-file-name) -o $@

.PHONY: math-libraries
math-libraries: build/lib/libhipblas.so.3
# These need sources from Debian, which another system lacks.
math-libraries: $(if $(wildcard .deps/rocrand/.complete),build/lib/libhiprand.so.1 build/lib/libhipfft.so.0)
math-libraries: $(patsubst %,build/lib/rosehip/cuda/include/rosehip_cu%_names.h,blas fft $(if $(wildcard .deps/rocrand/.complete),rand))

build/lib/rosehip/cuda/include/rosehip_cu%_names.h: scripts/cuda-library-names $(MATH_HEADERS)
	$< $* >$@

$(BLAS): $(wildcard libraries/blas/src/*.h)
$(FFT): $(wildcard libraries/fft/src/*.h)

$(OBJECTS)/%.o: libraries/%.hip $(MATH_HEADERS) $(COMPILER)
	@mkdir -p $(@D)
	build/bin/hipcc $(MATH_FLAGS) -c $< -o $@

$(OBJECTS)/blas/entries.o: $(RELEASE)/rosehip-blas-api $(MATH_HEADERS)
	@mkdir -p $(@D)
	$(RELEASE)/rosehip-blas-api entries >$(@:.o=.cpp)
	build/bin/hipcc $(MATH_FLAGS) -O1 --offload-host-only -Ilibraries/blas/src -c $(@:.o=.cpp) -o $@

build/include/hipblas/routines.h: $(RELEASE)/rosehip-blas-api
	$< header >$@

# VkFFT only writes kernels' text, so its own speed matters little.
$(OBJECTS)/fft/device.o: libraries/fft/src/device.cpp $(MATH_HEADERS) .deps/vkfft/.complete
	@mkdir -p $(@D)
	build/bin/hipcc $(MATH_FLAGS) -O0 -x c++ -isystem .deps/vkfft/usr/include -c $< -o $@

build/lib/libhipblas.so.3: $(BLAS)
	$(LINK_LIBRARY)

build/lib/libhipfft.so.0: $(FFT) $(RELEASE)/librosehip_host_fft.a
	$(LINK_LIBRARY)

# rocRAND and hipRAND are AMD's own.
$(OBJECTS)/rand/rocrand.o: $(COMPILER) .deps/rocrand/.complete
	@mkdir -p $(@D)
	build/bin/hipcc -O2 -w -fPIC -Drocrand_EXPORTS -c $(RAND_SOURCES)/library/src/rocrand.cpp -o $@

$(OBJECTS)/rand/%_precomputed.o: .deps/rocrand/.complete
	@mkdir -p $(@D)
	build/bin/hipcc -O0 -w -fPIC -x c++ -c $(RAND_SOURCES)/library/src/$(@F:.o=.cpp) -o $@

$(OBJECTS)/rand/hiprand.o: .deps/rocrand/.complete
	@mkdir -p $(@D)
	build/bin/hipcc -O2 -w -fPIC -x c++ -Dhiprand_EXPORTS -c $(RAND_SOURCES)/hipRAND/library/src/hcc_detail/hiprand.cpp -o $@

build/lib/librocrand.so.1: $(RAND)
	$(LINK_LIBRARY)

build/lib/libhiprand.so.1: $(OBJECTS)/rand/hiprand.o build/lib/librocrand.so.1
	$(LINK_LIBRARY)
