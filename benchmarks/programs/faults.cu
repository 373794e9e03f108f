// One fault a function. The program runs the function whose number it is given, and prints what the caller can see.
#include <cstdio>
#include <cstdlib>
#include <cublas_v2.h>

static const float one = 1, zero = 0;
#define N CUBLAS_OP_N

static float *floats(size_t count) {
    float *memory;
    cudaMalloc(&memory, count * sizeof(float));
    cudaMemset(memory, 0, count * sizeof(float));
    return memory;
}

int no_fault(cublasHandle_t handle) {
    return cublasSgemm(handle, N, N, 6, 4, 8, &one, floats(48), 6, floats(32), 8, &zero, floats(24), 6);
}

int short_leading_dimension(cublasHandle_t handle) {
    return cublasSgemm(handle, N, N, 6, 4, 8, &one, floats(48), 6, floats(32), 4, &zero, floats(24), 6);
}

int zero_increment_in_gemv(cublasHandle_t handle) {
    return cublasSgemv(handle, N, 6, 8, &one, floats(48), 6, floats(8), 0, &zero, floats(6), 1);
}

int host_matrix(cublasHandle_t handle) {
    float a[48] = {0};
    return cublasSgemm(handle, N, N, 6, 4, 8, &one, a, 6, floats(32), 8, &zero, floats(24), 6);
}

int device_alpha_in_host_mode(cublasHandle_t handle) {
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
    return cublasSgemm(handle, N, N, 6, 4, 8, floats(1), floats(48), 6, floats(32), 8, &zero, floats(24), 6);
}

int output_too_small(cublasHandle_t handle) {
    return cublasSgemm(handle, N, N, 6, 4, 8, &one, floats(48), 6, floats(32), 8, &zero, floats(16), 6);
}

int output_is_an_input(cublasHandle_t handle) {
    float *both = floats(64);
    return cublasSgemm(handle, N, N, 8, 8, 8, &one, both, 8, floats(64), 8, &zero, both, 8);
}

int batch_writes_one_output(cublasHandle_t handle) {
    float *a = floats(128), *b = floats(128), *c = floats(128);
    return cublasSgemmStridedBatched(handle, N, N, 8, 8, 8, &one, a, 8, 64, b, 8, 64, &zero, c, 8, 0, 2);
}

int unsupported_types(cublasHandle_t handle) {
    float *a = floats(64), *b = floats(64), *c = floats(64);
    return cublasGemmEx(handle, N, N, 8, 8, 8, &one, a, CUDA_R_32F, 8, b, CUDA_R_32F, 8, &zero, c, CUDA_R_32F, 8,
                        CUBLAS_COMPUTE_16F, CUBLAS_GEMM_DEFAULT);
}

int float_alpha_in_half_compute(cublasHandle_t handle) {
    void *a = floats(32), *b = floats(32), *c = floats(32);
    return cublasGemmEx(handle, N, N, 8, 8, 8, &one, a, CUDA_R_16F, 8, b, CUDA_R_16F, 8, &zero, c, CUDA_R_16F, 8,
                        CUBLAS_COMPUTE_16F, CUBLAS_GEMM_DEFAULT);
}

int main(int, char **words) {
    int (*faults[])(cublasHandle_t) = {
        no_fault, short_leading_dimension, zero_increment_in_gemv, host_matrix, device_alpha_in_host_mode,
        output_too_small, output_is_an_input, batch_writes_one_output, unsupported_types, float_alpha_in_half_compute,
    };
    cublasHandle_t handle;
    cublasCreate(&handle);
    int status = faults[atoi(words[1])](handle);
    printf("status %d, sync %d\n", status, cudaDeviceSynchronize());
}
