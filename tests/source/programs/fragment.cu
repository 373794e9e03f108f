// Statements with no function around them: host tables, and a result that is sized like the wrong operand.
using element = cuComplex;
int rows = 20, inner = 10, columns = 30;
CUdeviceptr left, right, product;
Util::Must(cuMemAlloc(&left, rows * inner * sizeof(element)), HERE);
Util::Must(cuMemAlloc(&right, inner * columns * sizeof(mystery)), HERE);
Util::Must(cuMemAlloc(&product, inner * columns * sizeof(element)), HERE);
cuComplex *lefts[] = {reinterpret_cast<cuComplex *>(left)};
cuComplex *rights[] = {reinterpret_cast<cuComplex *>(right)};
cuComplex *products[] = {reinterpret_cast<cuComplex *>(product)};
Util::Must(cublasCgemmBatched(blas, CUBLAS_OP_N, CUBLAS_OP_N, rows, columns, inner, &unit,  // error: residency Aarray, residency Barray, residency Carray, out-of-bounds Carray
                              lefts, rows, rights, inner, &nought, products, rows, 1), HERE);
