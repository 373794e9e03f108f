/* Reading the program's memory through pointers that may be junk. */
#include "interposer.h"

#include <errno.h>

#define PAGE 4096 /* No larger than any real page. */

/* Pages in which numbers and scalars were found before, to spare a system call for each. */
static uintptr_t known_pages[256];

/* The kernel copies in the signal set before it refuses the operation, so the error tells. */
bool readable(uintptr_t address) {
    return address >= PAGE && (syscall(SYS_rt_sigprocmask, -1, address & -8, NULL, 8L) == 0 || errno != EFAULT);
}

/* Copies as many of the bytes as can be read, and returns their number. */
size_t peek(void *copy, uintptr_t address, size_t size) {
    uintptr_t page = address & -PAGE, *known = &known_pages[address / PAGE % LENGTH(known_pages)];
    if (!page || __atomic_load_n(known, __ATOMIC_RELAXED) != page) {
        if (!readable(address)) return 0;
        __atomic_store_n(known, page, __ATOMIC_RELAXED);
    }
    do page += PAGE;
    while (page - address < size && readable(page));
    size = MIN(size, page - address);
    memcpy(copy, (const void *)address, size);
    return size;
}
