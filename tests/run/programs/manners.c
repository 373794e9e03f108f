/* What a program can see of its surroundings, which must be the same with and without the interposer. */
#include "blas.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

static void faulty(void) {
    cblas_saxpy(4, 1, a, 1, a + 1, 1);
}

static void error_number(void) {
    errno = EDOM;
    dlsym(RTLD_DEFAULT, "no_such_symbol");
    faulty();
    printf("%d %d\n", errno, dlerror() != NULL);
}

static void descriptors(void) {
    faulty();
    printf("%d\n", open("/dev/null", O_RDONLY));
    int file = open("own", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    for (int other = file + 1; other < 600; other++) dup2(file, other);
    cblas_saxpy(5, 1, a, 1, a + 1, 1);
    struct stat status;
    for (int other = file; other < 600; other++)
        if (fstat(other, &status) || !S_ISREG(status.st_mode) || status.st_size) printf("%d was touched\n", other);
}

static void ignore(int number) {
    (void)number;
}

static void interruptions(void) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (int n = 1; n < 500; n++) cblas_saxpy(n, 1, a, 1, c, 1);
    faulty();
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    printf("%g\n", c[5]);
}

static jmp_buf recovery;

void xerbla_(void) {
    longjmp(recovery, 1);
}

static void long_jump(void) {
    for (volatile int ld = 1; ld < 3; ld++)
        if (!setjmp(recovery)) cblas_sgemm(COLUMNS, N, N, 3, 3, 3, 1, a, ld, b, 3, 0, c, 3);
        else puts("recovered");
}

/* Goes on after each line of input. */
static void patient(void) {
    char line[16];
    for (int n = 1; fgets(line, sizeof line, stdin); n++) {
        printf("%g\n", cblas_sdot(n, a, 1, b, 1));
        fflush(stdout);
    }
    puts("done");
}

SCENARIOS(S(error_number), S(descriptors), S(interruptions), S(long_jump), S(patient))
