# pytest makes a test of each call.
- id: update
  routine: dgemv_
  args: {trans: N, m: 100, n: 30, lda: 100, incx: 1, incy: 1, A: {shape: [100, 30], order: F}}

- id: ldb-is-not-the-number-of-columns
  routine: dgemm_
  expect: leading-dimension
  args: {transa: N, transb: N, m: 5, n: 1, k: 5, lda: 5, ldb: 1, ldc: 5}
