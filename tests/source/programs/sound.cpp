// Correct programs, each in a style that could mislead the scanner. None may have a finding.
#define N CUBLAS_OP_N
#define GEMV(m, n, A, lda, x, y) cublasSgemv(h, N, m, n, &two, A, lda, x, 1, &two, y, 1)
#define SCAL(n, x) cublasSscal(h, n, &two, x, 1)
static const float two = 2;
static cublasHandle_t h;

struct Lazy {
  float *data = nullptr;
  size_t capacity = 0;
  float *reserve(size_t count) {
    if (count > capacity) { if (data) cudaFree(data); cudaMalloc(&data, count * sizeof(float)); capacity = count; }
    return data;
  }
};
void lazily(int n) { Lazy w; SCAL(4, w.reserve(4)); SCAL(n, w.reserve(n)); SCAL(8, w.reserve(8)); }

void kept_between_calls(int n) {
  static float *scratch = NULL;
  static int size = 0;
  if (size < n) { cudaFree(scratch); cudaMalloc(&scratch, n * sizeof(float)); size = n; }
  SCAL(n, scratch);
}

void ping_pong(float *A, int n, int steps) {
  float *x, *y, *buffers[2];
  cudaMalloc(&x, n * sizeof(float));
  cudaMalloc(&y, n * sizeof(float));
  for (int i = 0; i < steps; i++) { GEMV(n, n, A, n, x, y); float *t = x; x = y; y = t; }
  for (int i = 0; i < steps; i++) { GEMV(n, n, A, n, x, y); std::swap(x, y); }
  for (int i = 0; i < 2; i++) cudaMalloc(&buffers[i], n * sizeof(float));
  for (int i = 0; i < steps; i++) GEMV(n, n, A, n, buffers[i % 2], buffers[1 - i % 2]);
  GEMV(n, n, A, n, buffers[0], buffers[1]);
  cudaFree(buffers[0]);
  SCAL(n, buffers[1]);
}

void carved(int m, int n) {
  char *arena;
  cudaMalloc(&arena, (m * n + m + n) * sizeof(float));
  float *A = (float *)arena, *x = (float *)(arena + m * n * sizeof(float)), *y = x + n;
  GEMV(m, n, A, m, x, y);
  float *cursor = A;
  for (int j = 0; j < n; j++, cursor += m) SCAL(m, cursor);
}

void pitched(int m, int n, float *x, float *y) {
  float *A;
  size_t pitch = 0;
  cudaMallocPitch(&A, &pitch, m * sizeof(float), n);
  GEMV(m, n, A, pitch / sizeof(float), x, y);
}

void by_residence(bool on_gpu) {
  float *x;
  if (on_gpu) cudaMalloc(&x, 32); else x = (float *)malloc(32);
  if (on_gpu) SCAL(8, x); else cblas_sscal(8, 2, x, 1);
}

void mapped() {
  float *host, *device = nullptr;
  cudaHostAlloc(&host, 32, cudaHostAllocMapped);
  cudaHostGetDevicePointer(&device, host, 0);
  SCAL(8, device);
}

__device__ float on_device[8];
__managed__ float shared[8];
void symbols() { float *p = NULL; cudaGetSymbolAddress((void **)&p, on_device); SCAL(8, p); SCAL(8, shared); }

void dims(int &m, int &n) { m = 8; n = 2; }
std::pair<int, int> more();
void by_reference(float *A, float *x, float *y) {
  int m = 100, n = 100, ld = 1;
  dims(m, n);
  GEMV(m, n, A, 8, x, y);
  std::tie(m, ld) = more();
  GEMV(m, n, A, ld, x, y);
  int &alias = ld;
  ld = 1, alias = 8;
  GEMV(8, n, A, ld, x, y);
  int *pointer = n > unknown ? &ld : &m;
  ld = m = 1, *pointer = 8;
  GEMV(8, n, A, ld * m, x, y);
  auto [rows, pitch] = more();
  GEMV(rows, n, A, pitch, x, y);
}

void options(Parser &parser, float *A, float *x, float *y) {
  int ld;
  parser.add("ld", &ld);
  ld = 0;
  parser.parse();
  GEMV(8, 8, A, ld, x, y);
}

namespace small { const int size = 2; }
namespace large { const int size = 200; void f(float *A, float *x, float *y) { GEMV(small::size, 2, A, 2, x, y); GEMV(100, 2, A, size, x, y); } }

void shadowed(float *A, float *x, float *y) {
  int ld = 8;
  { int ld = 1; use(ld); }
  for (int ld = 0; ld < 2; ld++) {}
  GEMV(8, 8, A, ld, x, y);
}

void cleaned_up() {
  float *x = NULL;
  if (cudaMalloc(&x, 32) != cudaSuccess) goto fail;
  if (broken()) { cudaFree(x); goto fail; }
  SCAL(8, x);
fail:
  cudaFree(x);
}

void caught() {
  float *x = nullptr;
  try { might_throw(); } catch (...) { cudaMalloc(&x, 32); }
  int ld = 1;
  switch (kind()) { case 0: ld = 8; break; case 1: ld = 16; break; }
  GEMV(8, 8, matrix(), ld, input(), output());
}

struct Owner {
  float *p = nullptr;
  Owner() = default;
  Owner(Owner &&other) : p(other.p) { other.p = nullptr; }
  Owner &operator=(Owner &&other) { std::swap(p, other.p); return *this; }
  ~Owner() { cudaFree(p); }
  float *&get() { return p; }
  float **address() { return &p; }
};
struct Pair { Owner first, second; Pair() { cudaMalloc(&first.get(), 32); cudaMalloc(second.address(), 32); } };
struct Sized { float *p; Sized() { cudaMalloc(&p, 32); } };
struct Holder { Sized inner; };
void owners() { Pair pair; SCAL(8, pair.first.p); Owner moved = std::move(pair.second); SCAL(8, moved.p); Holder holder; SCAL(8, holder.inner.p); }

struct Base { float *p = nullptr; Base() { cudaMalloc(&p, 32); } virtual int count() { return 100; } void run() { SCAL(count(), p); } };
struct Derived : Base { int count() override { return 8; } };
struct Inherited : Base { Inherited() { flag = 1; } int flag; };
void derived() { Derived d; d.run(); Inherited i; SCAL(8, i.p); Base *b = new Derived; b->run(); }

struct Shape { int rows = 1; Shape &operator*=(int factor) { rows *= factor; return *this; } };
struct Config { int ld = 0; };
std::istream &operator>>(std::istream &, Config &);
void operators(float *A, float *x, float *y) {
  Shape s;
  s *= 8;
  GEMV(8, 8, A, s.rows, x, y);
  Config c, d;
  std::cin >> c;
  GEMV(8, 8, A, c.ld, x, y);
  fread(&d, sizeof d, 1, stdin);
  GEMV(8, 8, A, d.ld, x, y);
}

void allocate_all(std::initializer_list<float **> list) { for (auto p : list) cudaMalloc(p, 32); }
template <class... P> void allocate_each(P &...p) { (cudaMalloc(&p, 32), ...); }
void lists() {
  float *a = nullptr, *b = nullptr, *c = nullptr, *d = nullptr, *e = nullptr;
  allocate_all({&a, &b});
  allocate_each(c, d);
  auto make = [&](auto &p) { cudaMalloc(&p, 32); };
  make(e);
  SCAL(8, a); SCAL(8, b); SCAL(8, c); SCAL(8, d); SCAL(8, e);
  std::vector<float *> many(4, nullptr);
  for (auto &p : many) cudaMalloc(&p, 32);
  SCAL(8, many[2]);
}

void later(float *A, float *x, float *y) {
  int ld = 1;
  std::function<void()> job = [&] { GEMV(8, 8, A, ld, x, y); };
  queue.push_back([&] { GEMV(8, 8, A, ld, x, y); });
  ld = 8;
  job();
  run_all();
  int set_by_thread = 0;
  std::thread worker([&] { set_by_thread = 8; });
  worker.join();
  GEMV(8, 8, A, set_by_thread, x, y);
}

void restored(float *x, float *result) {
  cublasHandle_t own;
  cublasCreate(&own);
  cudaMalloc(&result, 4);
  for (int i = 0; i < 10; i++) {
    cublasSscal(own, 8, &two, x, 1);
    cublasSetPointerMode(own, CUBLAS_POINTER_MODE_DEVICE);
    cublasSnrm2(own, 8, x, 1, result);
    cublasSetPointerMode(own, CUBLAS_POINTER_MODE_HOST);
  }
  bool async = wanted();
  if (async) cublasSetPointerMode(own, CUBLAS_POINTER_MODE_DEVICE);
  cublasSscal(own, 8, async ? result : &two, x, 1);
  cublasSetPointerMode(own, CUBLAS_POINTER_MODE_DEVICE);
  Context::current().reset(own);
  cublasSscal(own, 8, &two, x, 1);
}

void triangular(float *A, int n) {
  cudaMalloc(&A, n * n * sizeof(float));
  for (int k = 0; k < n; k++) {
    SCAL(n - k - 1, A + k * n + k + 1);
    cublasSger(h, n - k - 1, n - k - 1, &two, A + k * n + k + 1, 1, A + (k + 1) * n + k, n, A + (k + 1) * (n + 1), n);
  }
  for (int k = n - 1; k >= 0; k--) SCAL(k, A + k * n);
  for (int k = n; k-- > 0;) SCAL(n, A + k * n);
  for (unsigned k = 0; k < n; k += 2) SCAL(n, A + k * n);
}

void shrinking(int n) {
  float *x;
  cudaMalloc(&x, 10 * sizeof(float));
  int count = 20;
  for (int i = 0; i < count; i++) { count = 10; cublasSscal(h, 1, &two, x + i, 1); }
  for (int i = 0; i < 20; i++) { if (done(i)) exit(0); cublasSscal(h, 1, &two, x + i, 1); }
  for (int i = 0; i < 20 && i < n; i++) cublasSscal(h, 1, &two, x + i, 1);
  for (int i = 0; i < 20; i++) { cublasSscal(h, 1, &two, x + i, 1); if (i == 9) i = 20; }
}

void reinterpreted() {
  cuComplex *z;
  void *raw;
  cudaMalloc(&z, 8 * sizeof(cuComplex));
  cudaMalloc(&raw, 128);
  SCAL(16, (float *)z);
  SCAL(32, static_cast<float *>(raw));
  double twice = 2;
  cublasDscal(h, 16, &twice, (double *)raw, 1);
  float pair[2] = {2, 0};
  std::complex<float> factor(2, 0);
  cublasCscal(h, 8, (cuComplex *)pair, z, 1);
  cublasCscal(h, 8, reinterpret_cast<cuComplex *>(&factor), z, 1);
  float out[2];
  cublasSnrm2(h, 8, (float *)z, 2, &out[1]);
  cublasSscal(h, 8, &two, &z->x, 2);
}

void typed(bool use_half, int n) {
  float wide = 2;
  __half narrow = 2;
  void *x, *alpha = use_half ? (void *)&narrow : (void *)&wide;
  cudaDataType type = use_half ? CUDA_R_16F : CUDA_R_32F;
  cudaMalloc(&x, n * n * (use_half ? 2 : 4));
  cublasGemmEx(h, N, N, n, n, n, alpha, x, type, n, x, type, n, alpha, other, type, n, use_half ? CUBLAS_COMPUTE_16F : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

void expected_to_be_empty(float *x) { SCAL(0, nullptr); int n = 0; if (n > 0) SCAL(n - 1, x); }
struct Fields { float x[8], y[8]; };
void fields(Fields *on_gpu, float *A) { GEMV(8, 8, A, 8, on_gpu->x, on_gpu->y); Fields *made; cudaMalloc(&made, sizeof *made); GEMV(8, 8, A, 8, made->x, made->y); }
void chars(char t, float *A, float *x, float *y) { t = toupper(t); int ld = t == 'N' ? 2 : 9; cublasSgemm(t, 'N', 2, 2, 9, 1, A, ld, x, 9, 0, y, 2); }
void twins(float *A, float *x, float *y, const char *s) { int ld = s[0] == 'n' ? 2 : 9; cublasSgemm(h, strcmp(s, "n") ? CUBLAS_OP_T : N, N, 2, 2, 9, &two, A, ld, x, 9, &two, y, 2); }
void reassigned_vector() { std::vector<float> v(2), w(9); v = w; cblas_sscal(9, 2, v.data(), 1); std::vector<float> u; u.insert(u.end(), 9, 0.f); cblas_sscal(9, 2, &u[0], 1); std::vector<float> t; std::generate_n(std::back_inserter(t), 9, rand); cblas_sscal(9, 2, t.data(), 1); }
void grown() { float *p = (float *)malloc(8); p = (float *)realloc(p, 64); cblas_sscal(16, 2, p, 1); std::vector<float> v; for (int i = 0; i < 9; i++) v.push_back(i); cblas_sscal(9, 2, v.data(), 1); v.clear(); v.reserve(20); cblas_sscal(20, 2, v.data(), 1); }

void transposes(cuComplex *A, cuComplex *C, const cuComplex *given) {
  cuComplex unit = make_cuComplex(1, 0), made = make_cuComplex(0, 0), listed = {0, 0}, *none = nullptr;
  cublasCgeam(h, CUBLAS_OP_T, N, 2, 3, &unit, A, 3, &made, none, 2, C, 2);
  cublasCgeam(h, CUBLAS_OP_T, CUBLAS_OP_T, 2, 3, &unit, A, 3, &listed, C, 3, C, 2);
  cublasCgeam(h, N, CUBLAS_OP_T, 2, 3, given, NULL, 2, &unit, A, 3, C, 2);
}

void freed_by_a_guard() { float *x; cudaMalloc(&x, 32); auto guard = finally([&] { cudaFree(x); }); SCAL(8, x); }
void freed_by_a_macro() { float *x; cudaMalloc(&x, 32); DEFER(cudaFree(x)); SCOPE_EXIT({ cudaFree(x); }); SCAL(8, x); }
void freed_on_failure() { float *x, *y; cudaMalloc(&x, 32); CUDA_TRY(cudaMalloc(&y, 32), cudaFree(x)); ON_ERROR(cudaFree(x)); SCAL(8, x); }
void named_but_not_freed() { float *x; cudaMalloc(&x, 32); decltype(cudaFree(x)) status; SCAL(8, x); }

template <class F> struct Finally { F f; Finally(F f) : f(f) {} ~Finally() { f(); } };
template <class F> struct AtExit { F f; ~AtExit() { f(); } };
#define WITH_MODE_RESTORED(...) { \
  cublasCreate(&h); \
  float *norm; cudaMalloc(&norm, 4); \
  { __VA_ARGS__; cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE); cublasSnrm2(h, 8, x, 1, norm); } \
  SCAL(8, x); }
#define TO_HOST cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST)
void restored_by_a_macro(float *x) WITH_MODE_RESTORED(DEFER(TO_HOST))
void restored_by_a_callback(float *x) WITH_MODE_RESTORED(auto guard = finally([&] { TO_HOST; }))
void restored_by_a_class(float *x) WITH_MODE_RESTORED(Finally guard([&] { TO_HOST; }))
void restored_by_an_aggregate(float *x) WITH_MODE_RESTORED(AtExit guard{[&] { TO_HOST; }})

void set_by_macros(float *A, float *x, float *y) {
  int reset = 8, counted = 1, repeated = 0;
  DEFER(reset = 0); UNROLL(7, counted++); REPEAT(8) { repeated++; }
  GEMV(8, 8, A, reset, x, y); GEMV(8, 8, A, counted, x, y); GEMV(8, 8, A, repeated, x, y);
}
void in_sections() { float *x; cudaMalloc(&x, 32); SECTION("a") { SCAL(8, x); cudaFree(x); } SECTION("b") { SCAL(8, x); } }
void freed_under_a_macro() { float *x; cudaMalloc(&x, 32); IF_FAILED(status) cudaFree(x); SCAL(8, x); }

struct Restorer { int *at, old; Restorer(int *at, int value) : at(at), old(*at) { *at = value; } ~Restorer() { *at = old; } };
struct Alias { int &value; };
void restored(float *A, float *x, float *y) { int lda = 8; { Restorer guard(&lda, 1); } GEMV(8, 8, A, lda, x, y); }
void aliased(float *A, float *x, float *y) { int lda = 1; Alias alias{lda}; alias.value = 8; GEMV(8, 8, A, lda, x, y); }

float *workspace;
void renewed_unseen() { cudaMalloc(&workspace, 32); cudaFree(workspace); restart(); SCAL(8, workspace); }
void renewed_by_reference() { float *x; cudaMalloc(&x, 32); cudaFree(x); renew(x); SCAL(8, x); }
void freed_for_each_failure() { float *x; cudaMalloc(&x, 32); while (next_failure()) cudaFree(x); SCAL(8, x); }
void either_variable(float *A, float *x, float *y, bool b) { int p = 0, q = 0; (b ? p : q) = 8; GEMV(8, 8, A, p + q, x, y); }
void shifted(float *A, float *x, float *y) { GEMV(8, 8, A, ~0u >> 28, x, y); }

template <class T> void scale_as_floats(int n, const std::complex<float> &alpha, const T &other, float *x) {
    if (n > 4) {
        cblas_cscal(n, (float *)&alpha, x, 1);
        cblas_cscal(n, (float *)&other, x, 1);
    }
}

void scale_by_cast(const complex<float> &alpha, float *x) {
    cblas_cscal(4, (float *)&alpha, x, 1);
}
