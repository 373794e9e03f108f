/* The cublas.h API: letters for flags, and scalars by value. */
#include "cublas.h"
#define DEPTH 3
#define HEIGHT DEPTH
#define WIDTH 5

int main(void) {
  float *host = malloc(DEPTH * WIDTH * sizeof(float)), *left, *right, *result;
  cublasInit();
  if (cublasAlloc(HEIGHT * DEPTH, sizeof(float), (void **)&left) != CUBLAS_STATUS_SUCCESS) return 1;
  cublasAlloc(DEPTH * WIDTH, sizeof(float), (void **)&right);
  cublasAlloc(HEIGHT * WIDTH, sizeof(float), (void **)&result);
  cublasSetMatrix(DEPTH, WIDTH, sizeof(float), host, DEPTH, right, DEPTH);
  cublasSetMatrix(DEPTH, WIDTH, sizeof(float), host, 1, right, 1);  // error: leading-dimension lda, leading-dimension ldb
  cublasSgemm('n', 'n', HEIGHT, WIDTH, DEPTH, 1, left, HEIGHT, right, DEPTH, 0, result, HEIGHT);
  cublasSgemm('t', 't', HEIGHT, WIDTH, DEPTH, 1, left, HEIGHT, right, DEPTH, 0, result, HEIGHT);  // error: leading-dimension ldb
  printf("%f", cublasSdot(DEPTH, host, 1, result, 1));  // error: residency x
  return 0;
}
