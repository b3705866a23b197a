#ifdef _OPENMP
#include <omp.h>
#define ir_threads() omp_get_max_threads()
#else
#define ir_threads() 1
#endif
