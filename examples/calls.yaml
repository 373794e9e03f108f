- id: solve-step
  routine: cublasSgemmBatched
  args: {transa: N, transb: N, m: 5, n: 1, k: 5, lda: 5, ldb: 1, ldc: 5, batchCount: 1}

- id: project
  routine: cublasSgemv
  args: {trans: T, m: 64, n: 128, lda: 64, incx: 1, incy: 1, A: {dtype: float32, shape: [64, 128], order: C}}
