// Faults that people make with the legacy API, each with its correction.
#include <cublas.h>

#include "scenarios.cuh"

static void transposed() {
    int ldb = corrected ? 5 : 3;
    cublasSgemm('t', 't', 3, 5, 3, 1, ones(9), 3, ones(15), ldb, 0, ones(15), 3); // finds: leading-dimension ldb
}

static void banded() {
    std::vector<float> band(2 * 15 * 8, 1), x(2 * 8, 1), y(8);
    float *A = ones(15 * 8), *dx = ones(8), *dy = ones(8);
    int size = corrected ? sizeof *dx : sizeof dx, ld = corrected ? 15 : 1;
    cublasSetVector(8, size, x.data(), 1, dx, 1); // finds: out-of-bounds devicePtr
    cublasSetMatrix(15, 8, sizeof *A, band.data(), ld, A, ld); // finds: leading-dimension lda, leading-dimension ldb
    if (!corrected) A = band.data(), dx = x.data(), dy = y.data();
    cublasSgbmv('n', 8, 8, 7, 7, 1, A, 15, dx, 1, 1, dy, 1); // finds: residency A, residency x, residency y
}

SCENARIOS(cublasInit(), S(transposed), S(banded))
