// The program's own function has a routine's name, and other flags. The routines beside it are still the library's.
static void cblas_sger(char order, int m, int n, float alpha, const float *x, int incx, const float *y, int incy,
                       float *A, int lda) {
  other_library_ger(order == 'R', m, n, alpha, x, incx, y, incy, A, lda);
}

void update(float *x, float *y, float *A) {
  cblas_sger('R', 4, 4, 1, x, 1, y, 1, A, 4);
  cblas_sgemv(CblasColMajor, 'N', 4, 4, 1, A, 4, x, 1, 0, y, 1);  // error: invalid-flag trans
}

void other_allocators(cublasHandle_t handle, queue &gpu) {
    const float two = 2;
    cublasSscal(handle, 8, &two, pool::memory::malloc<float>(8), 1);
    cublasSscal(handle, 8, &two, (float *)accel::malloc(32), 1);
    cublasSscal(handle, 8, &two, malloc<float>(8), 1);
    cublasSscal(handle, 8, &two, (float *)malloc(32, gpu, usm::alloc::device), 1);
    cublasSscal(handle, 8, &two, (float *)std::malloc(32), 1);  // error: residency x
    cublasSscal(handle, 8, &two, (float *)::malloc(32), 1);  // error: residency x
}
