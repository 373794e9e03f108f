/* A program that is linked to no BLAS, and opens those that its arguments name. */
#include "blas.h"

#include <dlfcn.h>

#pragma weak cblas_sgemm

static void show(const char *what, void *function) {
    Dl_info info;
    if (function && dladdr(function, &info)) printf("%s: %s in %s\n", what, info.dli_sname, info.dli_fname);
    else printf("%s: %s\n", what, function ? "nowhere" : "none");
}

static void scopes(void) {
    show("weak", cblas_sgemm);
    show("before", dlsym(RTLD_DEFAULT, "cblas_sgemm"));
    void *library = dlopen(arguments[2], RTLD_NOW | RTLD_LOCAL);
    show("handle", dlsym(library, "cblas_sgemm"));
    show("absent", dlsym(library, "cublasSgemm_v2"));
    show("local", dlsym(RTLD_DEFAULT, "cblas_sgemm"));
    show("next", dlsym(RTLD_NEXT, "cblas_sgemm"));
    dlopen(arguments[2], RTLD_NOW | RTLD_GLOBAL);
    show("global", dlsym(RTLD_NEXT, "cblas_sgemm"));
    printf("same: %d\n", dlsym(RTLD_DEFAULT, "cblas_sgemm") == dlsym(library, "cblas_sgemm"));
}

static void side_by_side(void) {
    for (char **path = arguments + 2; *path; path++) {
        void (*gemm)() = dlsym(dlopen(*path, RTLD_LAZY | RTLD_LOCAL), "sgemm_");
        int one = 1, two = 2;
        gemm("N", "N", &two, &two, &two, a, a, &two, b, &one, a, c, &two, 1L, 1L); // finds: leading-dimension ldb
    }
}

static void reopened(void) {
    for (int i = 0; i < 70; i++) {
        void *library = dlopen(arguments[2], RTLD_NOW);
        ((gemm_function *)dlsym(library, "cblas_sgemm"))(COLUMNS, N, N, 2, 2, 2, 1, a, 2, b, 2, 1, c, 2);
        dlclose(library);
    }
    printf("%g\n", c[0]);
}

SCENARIOS(S(scopes), S(side_by_side), S(reopened))
