/* A stand-in for the CUDA driver, and cuBLAS entry points that do nothing, for machines that we have not got.
 * Device memory is an address that the CPU cannot read, SHADOW bytes above the memory that holds its contents. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define SHADOW (1UL << 60)

static struct {
    uintptr_t start, size;
} allocations[64];
int pageable_access, is_capturing, is_busy, device_mode;

void *allocate(size_t size, const void *contents) {
    static int count;
    void *memory = aligned_alloc(256, size + 256);
    if (contents) memcpy(memory, contents, size);
    allocations[count].start = (uintptr_t)memory + SHADOW;
    allocations[count].size = size;
    return (void *)allocations[count++].start;
}

void resize(void *pointer, size_t size) {
    for (int i = 0; i < 64; i++)
        if (allocations[i].start == (uintptr_t)pointer) allocations[i].size = size;
}

int cuPointerGetAttributes(unsigned count, int *attributes, void **answers, uintptr_t address) {
    for (int i = 0; i < 64; i++)
        for (unsigned j = 0; j < count && address - allocations[i].start < allocations[i].size; j++) {
            if (attributes[j] == 2 || attributes[j] == 10) *(int *)answers[j] = 2;
            if (attributes[j] == 11) *(uintptr_t *)answers[j] = allocations[i].start;
            if (attributes[j] == 12) *(size_t *)answers[j] = allocations[i].size;
        }
    return 0;
}

int cuMemcpyAsync(void *to, uintptr_t from, size_t size) { return !memcpy(to, (void *)(from - SHADOW), size); }
int cuCtxGetDevice(int *device) { return *device = 0; }
int cuDeviceGetAttribute(int *value, int which) { return *value = which == 88 ? pageable_access : which == 75 ? 9 : 0, 0; }
int cuStreamIsCapturing(void *stream, int *status) { return *status = is_capturing, 0; }
int cuStreamQuery(void) { return is_busy ? 600 : 0; }
int cuStreamSynchronize(void) { return 0; }
int cuThreadExchangeStreamCaptureMode(void) { return 0; }
int cublasGetPointerMode_v2(void *handle, int *mode) { return *mode = device_mode, 0; }
int cublasSaxpy_v2(void) { return 0; }
int cublasSgemmBatched(void) { return 0; }
int cublasSgemmGroupedBatched(void) { return 0; }
int cublasZgemv(void) { return 0; }
