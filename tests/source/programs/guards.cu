// Correct programs in which a guard is all that makes a call legal. They are also damaged, one token at a time.
static const float one = 1;

void early_return(cublasHandle_t h, float *A, float *x, float *y, int n) {
    if (n > 1) return;
    cublasSgemv(h, CUBLAS_OP_N, n, 4, &one, A, 1, x, 1, &one, y, 1);
}

int early_block(cublasHandle_t h, float *A, float *x, float *y, int m, int n) {
    int rows = m;
    if (m != 1 || n < 1) {
        printf("one row only");
        return -1;
    }
    cublasSgemv(h, CUBLAS_OP_N, rows, n, &one, A, 1, x, 1, &one, y, 1);
    return 0;
}

void either_side(cublasHandle_t h, float *A, float *x, float *y, int m, int n) {
    if (m == 1) {
        printf("a row");
        cublasSgemv(h, CUBLAS_OP_N, m, n, &one, A, 1, x, 1, &one, y, 1);
    } else {
        printf("a matrix");
        cublasSgemv(h, CUBLAS_OP_N, m, n, &one, A, m, x, 1, &one, y, 1);
    }
}

void widened(cublasHandle_t h, float *A, float *x, float *y, int m) {
    int ld = 1;
    if (m > ld) {
        ld = m;
    }
    cublasSgemv(h, CUBLAS_OP_N, m, 4, &one, A, ld, x, 1, &one, y, 1);
}

void bounded(cublasHandle_t h, float *A, float *x, float *y, int m) {
    if (m > 8) {
        exit(1);
    }
    cublasSgemv(h, CUBLAS_OP_N, m, 4, &one, A, 8, x, 1, &one, y, 1);
}
void too_large(cublasHandle_t h, float *A, float *x, float *y) {
    bounded(h, A, x, y, 9);
}

void released_on_failure(cublasHandle_t h, int n) {
    float *x = NULL;
    cudaMalloc((void **)&x, n * sizeof(float));
    if (failed()) {
        cudaFree(x);
        return;
    }
    cublasSscal(h, n, &one, x, 1);
    cudaFree(x);
}

void by_place(cublasHandle_t h, bool on_gpu) {
    float *x = (float *)malloc(32);
    if (on_gpu) {
        free(x);
        cudaMalloc(&x, 32);
        cublasSscal(h, 8, &one, x, 1);
    } else {
        cblas_sscal(8, one, x, 1);
    }
}

void skipping(cublasHandle_t h) {
    float *x;
    cudaMalloc(&x, 4 * sizeof(float));
    for (int i = 0; i < 6; i++) {
        if (i >= 4) continue;
        cublasSscal(h, 1, &one, x + i, 1);
    }
}

void by_kind(cublasHandle_t h, float *A, float *x, float *y, int kind) {
    int m = 8, ld = 8;
    switch (kind) {
    case 0:
        m = 16;
        ld = 16;
        break;
    default:
        ld = 4;
        m = 4;
    }
    cublasSgemv(h, CUBLAS_OP_N, m, 4, &one, A, ld, x, 1, &one, y, 1);
}

void asserted(cublasHandle_t h, float *A, float *x, float *y, int n) {
    assert(n == 1);
    cublasSgemv(h, CUBLAS_OP_N, n, 4, &one, A, 1, x, 1, &one, y, 1);
}

void mode_restored(float *x, float *norm) {
    cublasHandle_t h;
    cublasCreate(&h);
    cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE);
    cublasSnrm2(h, 8, x, 1, norm);
    cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST);
    cublasSscal(h, 8, &one, x, 1);
}
