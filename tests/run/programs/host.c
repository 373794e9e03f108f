/* Calls to a host BLAS, right and wrong. */
#include "blas.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void legal(void) {
    int two = 2, three = 3, one = 1;
    float half = 0.5f, *junk = (float *)0xdead0;
    float complex x[] = {1 + 2 * I, 3 - I};
    double complex z[] = {2 - I, 5 + 7 * I};
    cblas_sgemm(ROWS, N, T, 2, 2, 3, 1.5f, a, 3, b, 3, 0, c, 2);
    sgemm_("t", "N", &two, &two, &three, &half, a, &three, b, &three, &half, c, &two, 1, 1);
    cblas_saxpy(0, 2, junk, 1, junk, 1);
    cblas_sgemm(COLUMNS, N, N, 0, 2, 2, 1, junk, 1, NULL, 2, 0, junk, 1);
    printf("%g %g %g %zu %g\n", c[0], c[3], cblas_sdot(6, a, 1, b, 1), cblas_isamax(6, a, 1), cblas_dnrm2(4, (double *)z, 1));
    float complex u = cdotu_(&two, x, &one, x, &one);
    double complex v = zdotc_(&one, z, &one, z + 1, &one);
    printf("%g %g %g %g\n", crealf(u), cimagf(u), creal(v), cimag(v));
}

static void faults(void) {
    int two = 2, three = 3;
    float one = 1;
    cblas_sgemm(COLUMNS, N, N, 2, 2, 2, 1, a, 2, b, 2, 0, a + 3, 2); // finds: overlap C
    sgemm_("N", "/", &two, &two, &two, &one, a, &two, b, &two, &one, c, &two, 1, 1); // finds: invalid-flag transb
    sgemm_("N", "N", &two, &two, &three, &one, a, &two, b, &two, &one, c, &two, 1, 1); // finds: leading-dimension ldb
    cblas_sgemm(ROWS, N, N, 2, 2, 3, 1, a, 2, b, 2, 0, c, 2); // finds: leading-dimension lda
}

/* The same call from the same line is first legal, and then not. */
static void scalars(void) {
    for (float alpha = 0; alpha < 2; alpha++) cblas_saxpy(4, alpha, a, 1, a + 1, 1); // finds: overlap y
    for (float beta = 1; beta < 3; beta++) cblas_sgemv(COLUMNS, N, 2, 0, 1, a, 2, b, 1, beta, c, 1); // finds: unwritten-output n
}

static void unmapped(void) {
    float *x = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < 2; i++) {
        cblas_saxpy(4, 1, x, 1, c, 1); // finds: freed-memory x
        munmap(x, 4096);
    }
}

static void repeats(void) {
    for (int i = 0; i < 1000; i++) cblas_saxpy(4, i + 1, a + i, 1, a + i + 1, 1);
    for (int n = 2; n < 102; n++) cblas_saxpy(n, 1, a, 1, a + 1, 1);
}

static void *work(void *argument) {
    float *own = c + 128 * (size_t)argument;
    for (int i = 0; i < 200; i++) cblas_saxpy(1 + i % 100, 1, a, 1, own, 1);
    cblas_saxpy(4, 1, own, 1, own + 1, 1);
    return NULL;
}

/* Forks while 24 threads are asking. Each child works, and then becomes another program that does. */
static void crowd(void) {
    pthread_t threads[24];
    for (size_t i = 0; i < 24; i++) pthread_create(&threads[i], NULL, work, (void *)i);
    for (int i = 0; i < 3; i++)
        if (!fork()) {
            work((void *)25);
            execl(arguments[0], arguments[0], "once", NULL);
        }
    for (size_t i = 0; i < 24; i++) pthread_join(threads[i], NULL);
    while (wait(NULL) > 0) continue;
}

static void once(void) {
    puts("before");
    cblas_saxpy(4, 1, a, 1, a + 1, 1); // finds: overlap y
    puts("after");
    if (arguments[2]) exit(atoi(arguments[2]));
}

SCENARIOS(S(legal), S(faults), S(scalars), S(unmapped), S(repeats), S(crowd), S(once))
