//go:build hindcast_library && cgo

// The three functions that a game's C library exports. They are in C so that each thread can have its own error.

#include "_cgo_export.h"

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

static _Thread_local char message[1024];

static int32_t run(uint32_t fingerprint, uint32_t client, uint32_t call, int pointers,
                   const void *args, size_t args_size, void *result, size_t *result_size) {
	size_t none = 0;
	return hindcastRun(fingerprint, client, call, pointers, (void *)args, args_size,
	                   result, result_size ? result_size : &none, message, sizeof message);
}

EXPORT int32_t hindcast_call(uint32_t fingerprint, uint32_t client, uint32_t call,
                             const void *args, size_t args_size, void *result, size_t *result_size) {
	return run(fingerprint, client, call, 0, args, args_size, result, result_size);
}

EXPORT int32_t hindcast_call_with_pointers(uint32_t fingerprint, uint32_t client, uint32_t call,
                                           const void *args, size_t args_size, void *result, size_t *result_size) {
	return run(fingerprint, client, call, 1, args, args_size, result, result_size);
}

EXPORT const char *hindcast_error(void) { return message; }
