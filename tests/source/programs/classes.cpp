// Classes, templates, overloads and lambdas.
#define N CUBLAS_OP_N

template <typename T> class Buffer {
 public:
  explicit Buffer(size_t count) : count_(count) { cudaMalloc(&data_, count * sizeof(T)); }
  ~Buffer() { cudaFree(data_); }
  T *get() const { return data_; }
  operator T *() { return data_; }
  int size() const { return count_; }

 private:
  T *data_ = nullptr;
  size_t count_;
};

struct Blas {
  Blas() { cublasCreate(&handle); }
  ~Blas() { cublasDestroy(handle); }
  void scale(const float *factor, float *x, int n);
  cublasHandle_t handle;
};

void Blas::scale(const float *factor, float *x, int n) {
  cublasSscal(handle, n, factor, x, 1);  // error: pointer-mode alpha
}

struct DeviceMode {
  DeviceMode(cublasHandle_t h) : h(h) { cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE); }
  ~DeviceMode() { cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST); }
  cublasHandle_t h;
};

void objects() {
  Blas blas;
  Buffer<float> x(8), factor(1);
  float two = 2;
  cublasSscal(blas.handle, x.size(), &two, x.get(), 1);
  cublasSscal(blas.handle, x.size() + 1, &two, x, 1);  // error: out-of-bounds x
  blas.scale(factor.get(), x.get(), 8);
  {
    DeviceMode guard(blas.handle);
    cublasSscal(blas.handle, 8, factor, x, 1);
  }
  cublasSscal(blas.handle, 8, &two, x, 1);
}

struct View { float *data; int rows, cols, ld; };

static void multiply(cublasHandle_t h, const View &a, const View *b, View c) {
  const float two = 2;
  cublasSgemm(h, N, N, c.rows, c.cols, a.cols, &two, a.data, a.ld, b->data, b->ld, &two, c.data, c.ld);  // error: leading-dimension ldb
}

void structs(cublasHandle_t h, float *p, float *q, float *r) {
  View a = {p, 2, 3, 2}, b{.data = q, .rows = 3, .cols = 4, .ld = 2}, c;
  c.data = r, c.rows = 2, c.cols = 4, c.ld = 2;
  multiply(h, a, &b, c);
}

inline void scal(cublasHandle_t h, int n, const float *a, float *x) { cublasSscal(h, n, a, x, 1); }
inline void scal(cublasHandle_t h, int n, const double *a, double *x) { cublasDscal(h, n, a, x, 1); }  // error: out-of-bounds x

template <typename T, int Count> void overloaded(cublasHandle_t h) {
  T *x, two = 2;
  cudaMalloc(&x, Count * sizeof(float));
  scal(h, Count, &two, x);
}

template <class T> void dispatched(cublasHandle_t h, T *x, T a) {
  if (std::is_same<T, double>::value) cublasDscal(h, 8, (double *)&a, (double *)x, 1);
  else cublasSscal(h, 8, (float *)&a, (float *)x, 1);
  if (typeid(T) == typeid(double)) cublasDscal(h, 8, (double *)&a, (double *)x, 1);
}

template <class T> struct Traits;
template <> struct Traits<float> { static constexpr cudaDataType type = CUDA_R_32F; };
template <> struct Traits<double> { static constexpr cudaDataType type = CUDA_R_64F; };

void templates(cublasHandle_t h) {
  overloaded<float, 8>(h);
  overloaded<double, 8>(h);
  Buffer<float> x(8);
  float two = 2;
  dispatched(h, x.get(), two);
  cublasScalEx(h, 8, &two, CUDA_R_32F, x.get(), Traits<float>::type, 1, CUDA_R_32F);
  cublasScalEx(h, 9, &two, CUDA_R_32F, x.get(), Traits<float>::type, 1, CUDA_R_32F);  // error: out-of-bounds x
}

void lambdas(cublasHandle_t h, const float *a) {
  auto x = std::make_unique<Buffer<float>>(8);
  int n = 8;
  auto early = [=] { cublasSscal(h, n, a, x->get(), 1); };
  auto late = [&](int step) { cublasSscal(h, n, a, x->get(), step); };  // error: out-of-bounds x
  n = 9;
  early();
  late(1);
  measure([&] { cublasSscal(h, -n, a, x->get(), 1); });  // error: negative-size n
}

struct Layer {
  virtual int pitch() { return 1; }
  void forward(cublasHandle_t h, const float *a, float *x, float *y) {
    cublasSgemv(h, N, 8, columns, a, weights, pitch(), x, 1, a, y, 1);
    cublasSgemv(h, N, rows, columns, a, weights, this->rows - 1, x, 1, a, y, 1);  // error: leading-dimension lda
  }
  int rows = 1, columns = 1;
  float *weights = nullptr;
};

void copies() {
  std::vector<double> a(16), b(16, 1.0), grown;
  std::vector<double> c = a;
  std::array<double, 4> small;
  grown.resize(4);
  grown.resize(16);
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 4, 4, 4, 1, a.data(), 4, b.data(), 4, 0, c.data(), 4);
  cblas_dcopy(16, a.data(), 1, grown.data(), 1);
  cblas_dcopy(a.size(), a.data(), 1, small.data(), 1);  // error: out-of-bounds y
}

class Dense {
 public:
  Dense(int inputs, int outputs) : inputs_(inputs), outputs_(outputs) {
    cublasCreate(&handle_);
    cudaMalloc(&weights_, inputs * outputs);
    cudaMalloc(&factor_, sizeof(float));
    cudaMalloc(&scratch_, 4);
  }
  void grow() { cudaMalloc(&scratch_, outputs_ * sizeof(float)); }
  void decay(const float *a) { cublasSscal(handle_, inputs_ * outputs_, a, weights_, 1); }  // error: out-of-bounds x
  void scale() { cublasSscal(handle_, outputs_, factor_, scratch_, 1); }  // error: pointer-mode alpha
  void shown(const float *a) { cublasSscal(handle_, 8, a, output, 1); }
  float *output = nullptr;

 private:
  cublasHandle_t handle_;
  int inputs_, outputs_;
  float *weights_, *factor_, *scratch_;
};
