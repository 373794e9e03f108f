/* A library for Python to call. */
#include "blas.h"

float shift(int distance) {
    cblas_saxpy(4, 1, a, 1, a + distance, 1); // finds: overlap y
    return a[0];
}
