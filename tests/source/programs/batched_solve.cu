// One right-hand side, with its scalars on the device and a pointer that is copied by half.
#define TRY(status) { if (status != 0) report(#status); }

void apply(const float *matrix, const float *rhs, int order) {
  cublasHandle_t blas;
  TRY(cublasCreate(&blas));
  float *m, *v, *out, *one, *zero, **ms, **vs, **outs;
  TRY(cudaMalloc(&m, sizeof(float) * order * order));
  TRY(cudaMalloc(&v, sizeof(float) * order));
  TRY(cudaMalloc(&out, sizeof(float) * order));
  TRY(cudaMalloc(&one, sizeof(float)));
  TRY(cudaMalloc(&zero, sizeof(float)));
  TRY(cudaMalloc(&ms, sizeof(float *)));
  TRY(cudaMalloc(&vs, sizeof(float *)));
  TRY(cudaMalloc(&outs, sizeof(float *)));
  TRY(cudaMemcpy(ms, &m, sizeof(float *), cudaMemcpyHostToDevice));
  TRY(cudaMemcpy(vs, &v, sizeof(float *), cudaMemcpyHostToDevice));
  TRY(cudaMemcpy(outs, &out, sizeof(float), cudaMemcpyHostToDevice));
  TRY(cublasSgemmBatched(blas, CUBLAS_OP_N, CUBLAS_OP_N, order, 1, order, one,  // warning: leading-dimension ldb; error: pointer-mode alpha, pointer-mode beta, table-copy Carray
                         ms, order, vs, 1, zero, outs, order, 1));
}
