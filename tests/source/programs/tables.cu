// Arrays of pointers.
#define N CUBLAS_OP_N
#define FACTOR(table, count) cublasSgetrfBatched(h, 4, table, 4, nullptr, info, count)
#define BYTES (16 * sizeof(float))

void whole(cublasHandle_t h, int *info, int batch) {
  std::vector<float *> matrices(batch);
  float **table, **half, **empty, **by_kernel;
  for (int i = 0; i < batch; i++) cudaMalloc(&matrices[i], BYTES);
  cudaMalloc(&table, batch * sizeof(float *));
  cudaMalloc(&half, batch * sizeof(float *));
  cudaMalloc(&empty, batch * sizeof(float *));
  cudaMalloc(&by_kernel, batch * sizeof(float *));
  cudaMemcpy(table, matrices.data(), batch * sizeof(float *), cudaMemcpyHostToDevice);
  cudaMemcpy(half, matrices.data(), batch * sizeof(float), cudaMemcpyHostToDevice);
  fill<<<1, batch>>>(by_kernel);
  FACTOR(table, batch);
  FACTOR(by_kernel, batch);
  FACTOR(half, batch);  // error: table-copy A
  FACTOR(empty, batch);  // error: unfilled-table A
  FACTOR(matrices.data(), batch);  // error: residency A
  cublasSgetrfBatched(h, 5, table, 5, nullptr, info, batch);  // error: out-of-bounds A
}

void piece_by_piece(cublasHandle_t h, int *info) {
  float *first, *second, **table, **narrow, **contents, **looped;
  cudaMalloc(&first, BYTES);
  cudaMalloc(&second, 3 * BYTES);
  cudaMalloc(&table, 24);
  cudaMalloc(&narrow, 8);
  cudaMalloc(&contents, 8);
  cudaMalloc(&looped, 24);
  cudaMemcpy(table, &first, sizeof(first), cudaMemcpyHostToDevice);
  cudaMemcpy(&table[1], &second, sizeof(float *), cudaMemcpyHostToDevice);
  cudaMemcpy(narrow, &first, sizeof(float), cudaMemcpyHostToDevice);
  cudaMemcpy(contents, first, sizeof(float *), cudaMemcpyHostToDevice);
  for (int i = 0; i < 3; i++) {
    float *entry = second + 16 * i;
    cudaMemcpy(looped + i, &entry, sizeof entry, cudaMemcpyHostToDevice);
  }
  FACTOR(table, 2);
  FACTOR(looped, 3);
  FACTOR(table, 3);  // error: unfilled-table A
  FACTOR(narrow, 1);  // error: table-copy A
  FACTOR(contents, 1);  // error: table-copy A
}

void entries(cublasHandle_t h, int *info) {
  float **on_host = new float *[3], **slices = (float **)malloc(24), **table, **sliced, **managed, *pool;
  cudaMalloc(&pool, 3 * BYTES);
  cudaMalloc(&table, 24);
  cudaMalloc(&sliced, 24);
  cudaMallocManaged(&managed, 24);
  for (int i = 0; i < 3; ++i) {
    on_host[i] = new float[16];
    slices[i] = pool + 17 * i;
    managed[i] = pool + 16 * i;
  }
  cudaMemcpy(table, on_host, 24, cudaMemcpyHostToDevice);
  cublasSetVector(3, sizeof(float *), slices, 1, sliced, 1);
  FACTOR(managed, 3);
  FACTOR(table, 3);  // error: residency A
  FACTOR(sliced, 3);  // error: out-of-bounds A
}

void appended(cublasHandle_t h, int *info, float *pool, int batch) {
  std::vector<float *> matrices;
  for (int i = 0; i < batch; i++) matrices.push_back(pool + 16 * i);
  thrust::device_vector<float *> table(matrices.begin(), matrices.end()), assigned(batch), copied = matrices;
  for (int i = 0; i < batch; i++) assigned[i] = matrices[i];
  FACTOR(table.data().get(), batch);
  FACTOR(assigned.data().get(), batch);
  FACTOR(copied.data().get(), batch);
}
