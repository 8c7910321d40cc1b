// Hands routine registration to extendr. The reference also makes the linker keep the Rust library.

#include <R_ext/Rdynload.h>

void R_init_rustbart_extendr(void *dll);

void R_init_rustbart(DllInfo *dll) {
    R_init_rustbart_extendr(dll);
}
