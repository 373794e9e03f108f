/* A profiler's library, to be preloaded. With LARGE_TLS, it needs static thread-local storage as jemalloc does. */
#include "blas.h"

#include <dlfcn.h>

#ifdef LARGE_TLS
__thread int calls[20000] __attribute__((tls_model("initial-exec")));
#else
static int calls[1];
#endif

void cblas_saxpy(int n, float alpha, const float *x, int incx, float *y, int incy) {
    __typeof__(cblas_saxpy) *next = dlsym(RTLD_NEXT, "cblas_saxpy");
    printf("call %d\n", ++calls[0]);
    next(n, alpha, x, incx, y, incy);
}
