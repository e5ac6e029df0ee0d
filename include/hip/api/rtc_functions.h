// Generated from hiprt by `ROSEHIP_UPDATE=1 cargo test -p rosehip-runtime`.
// clang-format off
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// Gives the release of HIP that Rosehip provides.
hiprtcResult hiprtcVersion(int *major, int *minor);

// Returns a result's name.
const char *hiprtcGetErrorString(hiprtcResult result);

// Makes a program from its source and the headers that it may include.
hiprtcResult hiprtcCreateProgram(hiprtcProgram *program, const char *text, const char *name, int count, const char *const *headers, const char *const *header_names);

// Destroys a program, with its code and names.
hiprtcResult hiprtcDestroyProgram(hiprtcProgram *program);

// Asks for a kernel or variable to be instantiated, and for its mangled name.
hiprtcResult hiprtcAddNameExpression(hiprtcProgram program, const char *expression);

// Compiles a program with hipcc's options, unless the cache holds the result.
hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int count, const char *const *options);

// Gives the mangled name for an expression that was added.
hiprtcResult hiprtcGetLoweredName(hiprtcProgram program, const char *expression, const char **name);

// Gives the size of the compiler's messages with their terminator, or zero if there are none.
hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t *size);

// Gives the compiler's messages.
hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char *log);

// Gives the size of the code for `hipModuleLoadData`.
hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t *size);

// Gives the code for `hipModuleLoadData`. It ends in a spare zero, since some callers drop the last byte as a text's end.
hiprtcResult hiprtcGetCode(hiprtcProgram program, char *code);

// Gives the size of the bitcode from a compilation with `-fgpu-rdc`.
hiprtcResult hiprtcGetBitcodeSize(hiprtcProgram program, size_t *size);

// Gives the bitcode from a compilation with `-fgpu-rdc`.
hiprtcResult hiprtcGetBitcode(hiprtcProgram program, char *bitcode);

// Makes a linker. The options are ignored.
hiprtcResult hiprtcLinkCreate(unsigned int count, hipJitOption *options, void **values, hiprtcLinkState *linker);

// Adds bitcode, plain or bundled.
hiprtcResult hiprtcLinkAddData(hiprtcLinkState linker, hipJitInputType input_type, void *data, size_t size, const char *name, unsigned int count, hipJitOption *options, void **values);

// Adds a file of bitcode, plain or bundled.
hiprtcResult hiprtcLinkAddFile(hiprtcLinkState linker, hipJitInputType input_type, const char *path, unsigned int count, hipJitOption *options, void **values);

// Links, and gives code for `hipModuleLoadData` that lasts as long as the linker.
hiprtcResult hiprtcLinkComplete(hiprtcLinkState linker, void **code, size_t *size);

// Destroys a linker, and the code that it made.
hiprtcResult hiprtcLinkDestroy(hiprtcLinkState linker);

#ifdef __cplusplus
}
#endif
