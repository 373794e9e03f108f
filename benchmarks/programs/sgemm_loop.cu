// For each line "COUNT STEP" of input, makes COUNT 8x8x8 products and answers. With a step, no call ever repeats.
#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <cstdio>

int main() {
    cublasHandle_t handle;
    float *A, *B, *C, one = 1, zero = 0;
    if (cublasCreate(&handle) || cudaMalloc(&A, 1 << 28) || cudaMalloc(&B, 256) || cudaMalloc(&C, 256)) return 1;
    for (int count, step; scanf("%d %d", &count, &step) == 2; fflush(stdout)) {
        for (int i = 0; i < count; i++)
            if (cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 8, 8, 8, &one, A += step, 8, B, 8, &zero, C, 8)) return 1;
        if (cudaDeviceSynchronize()) return 1;
        puts("done");
    }
}
