// Paths that leave the order of the text, and code that never runs.
#define GEMV(m, lda) cublasSgemv(h, CUBLAS_OP_N, m, 2, &two, A, lda, x, 1, &two, y, 1)
#define SCAL(n, x) cublasSscal(h, n, &two, x, 1)
#define ARRAYS float *A, float *x, float *y
static const float two = 2;
static cublasHandle_t h;
static jmp_buf env;

void second_return(ARRAYS) { volatile int ld = 0; if (setjmp(env)) { GEMV(8, ld); return; } ld = 8; work(); }
void lent_after_setjmp(ARRAYS) { int ld = 0, *at = &ld; if (sigsetjmp(env, 1)) { GEMV(8, ld); return; } *at = 8; work(); }
void left_by_longjmp(ARRAYS) { int m = 9; if (m > 8) longjmp(env, 1); GEMV(m, 8); }
void untouched_by_setjmp(ARRAYS) { int ld = 4; if (setjmp(env)) return; work(); GEMV(8, ld); }  // error: leading-dimension lda

void retried(ARRAYS) { int ld = 0; again: if (ready()) { GEMV(8, ld); return; } ld = 8; goto again; }
void counted_by_goto(ARRAYS) { int ld = 0; top: ld++; if (ld < limit()) goto top; GEMV(8, ld); }
void searched(ARRAYS) { int ld = 0; for (int i = 0; i < count(); i++) if (fits(i)) { ld = 8; goto found; } complain(); found: GEMV(8, ld); }
int obtain(float **p) { if (possible()) { cudaMalloc(p, 32); goto out; } *p = NULL; return 1; out: return 0; }
void obtained() { float *p; obtain(&p); SCAL(8, p); }
void only_by_goto(ARRAYS) { int ld = 4; if (ready()) goto call; return; call: GEMV(8, ld); }  // error: leading-dimension lda

void set_by_a_handler(ARRAYS) { int ld = 0; try { probe(); } catch (...) { ld = 8; } GEMV(8, ld); }
int fallback() { try { probe(); return 0; } catch (const Error &) { return 8; } }
void returned_by_a_handler(ARRAYS) { GEMV(8, fallback()); }
void set_before_the_throw(ARRAYS) { int ld = 0; try { ld = 8; probe(); ld = 0; } catch (...) { GEMV(8, ld); } }
void structured(ARRAYS) { int ld = 0; __try { probe(); } __finally { ld = 8; } GEMV(8, ld); }
void validated(ARRAYS, int m) { try { validate(m); } catch (...) { return; } GEMV(m, 1); }
void in_a_handler(ARRAYS) { int ld = 4; try { probe(); } catch (...) { GEMV(8, ld); } }  // error: leading-dimension lda
void past_a_handler(ARRAYS) { int ld = 8; try { ld = 4; } catch (...) { return; } GEMV(8, ld); }  // error: leading-dimension lda

int pitch;
struct Narrow { Narrow() { pitch = 1; } ~Narrow() { pitch = 8; } };
struct Outer { Narrow inner; };
void restored_global(ARRAYS) { { Narrow narrow; } GEMV(8, pitch); }
void restored_by_a_member(ARRAYS) { pitch = 1; delete new Outer; GEMV(8, pitch); }
#define MODE(which) cublasSetPointerMode(h, CUBLAS_POINTER_MODE_##which)
struct OnDevice { OnDevice() { MODE(DEVICE); } ~OnDevice() { MODE(HOST); } };
void restored_mode(float *x) { cublasCreate(&h); { OnDevice scope; } SCAL(8, x); }
void by_a_deleter(float *x) { cublasCreate(&h); { std::shared_ptr<void> guard(nullptr, [&](void *) { MODE(HOST); }); MODE(DEVICE); } SCAL(8, x); }
void by_an_attribute(float *x) { cublasCreate(&h); { __attribute__((cleanup(to_host))) cublasHandle_t guard = h; MODE(DEVICE); } SCAL(8, x); }

[[noreturn]] void refuse(const char *);
void never_back(ARRAYS) { int m = 9; if (m > 8) refuse("too large"); GEMV(m, 8); }
void named_as_fatal(ARRAYS) { int m = 9; if (m > 8) { fatal_error("too large"); } GEMV(m, 8); }
void logged_as_fatal(ARRAYS) { int m = 9; if (m > 8) LOG(FATAL) << "too large"; GEMV(m, 8); }
void returned_by_a_macro(ARRAYS, int m) { if (m > 1) RETURN_ERROR; GEMV(m, 1); }
void tested_by_a_macro(ARRAYS, int m) { RETURN_IF(m > 1, "one row"); GEMV(m, 1); }
void failed_check(ARRAYS) { int m = 9; CHECK(m <= 8); GEMV(m, 8); }
void or_else(ARRAYS, int m) { m == 1 || die(); GEMV(m, 1); }
void halved(ARRAYS, int m) { while (m > 1) m = half_of(m); GEMV(m, 1); }
Task coroutine(ARRAYS, int m) { if (m > 1) co_return; GEMV(m, 1); }
template <int m> void at_compile_time(ARRAYS) { static_assert(m == 1); GEMV(m, 1); }
void only_warned(ARRAYS) { int m = 9; if (m > 8) perror("too large"); GEMV(m, 8); }  // error: leading-dimension lda

int widen(int &ld) { return ld = 8; }
void while_streaming(ARRAYS) { int ld = 0; std::cout << widen(ld); GEMV(8, ld); }
void while_printing(ARRAYS) { int ld = 7; float *p = NULL; printf("%d %d", ++ld, cudaMalloc(&p, 32)); GEMV(8, ld); SCAL(8, p); }

void switched_off(float *a, float *x, bool wanted) {
  if (0) cublasSscal(h, -1, a, x, 1);
  if (false && wanted) { cublasSscal(h, -1, a, x, 1); }
  if constexpr (false) cublasSscal(h, -1, a, x, 1);
  if (1) {} else cublasSscal(h, -1, a, x, 1);
  while (0) cublasSscal(h, -1, a, x, 1);
  0 && cublasSscal(h, -1, a, x, 1);
  bool verbose = false;
  if (verbose) cublasSscal(h, -1, a, x, 1);  // error: negative-size n
  do cublasSscal(h, -1, a, x, 1); while (0);  // error: negative-size n
  return;
  cublasSscal(h, -1, a, x, 1);
}
