/* MKL's threads and modes. */
static int chosen, is_dynamic = 1, mode = 2;
static __thread int chosen_here;
static __thread long threads_from; /* multiplications; 0 until the machine has been asked */

void mkl_set_num_threads(int count) { if (count > 0) chosen = count; }
int mkl_domain_set_num_threads(int count, int domain) { return mkl_set_num_threads(count), 1; }
void mkl_set_dynamic(int is_on) { is_dynamic = is_on != 0; }
int mkl_get_dynamic(void) { return is_dynamic; }

int mkl_set_num_threads_local(int count)
{
    int old = chosen_here;
    chosen_here = count;
    return old;
}

int mkl_get_max_threads(void)
{
    if (chosen_here > 0) return chosen_here;
    if (is_dynamic && omp_get_num_threads() > 1) return 1;
    int count = chosen ? chosen : __mkl_environment();
    return count ? count : omp_get_max_threads();
}

int __mkl_threads(long work)
{
    if (!threads_from) threads_from = __threads_from() + 1;
    return work + 1 < threads_from ? 1 : mkl_get_max_threads();
}

/* CBLAS's number for a letter of Fortran, or 0. */
int __option(char letter, const char *letters, int first)
{
    for (int k = 0; letters[k]; k++)
        if (letters[k] == (letter & ~32)) return first + k;
    return 0;
}

void mkl_free_buffers(void) {}
void mkl_thread_free_buffers(void) {}

unsigned vmlGetMode(void) { return mode; }

unsigned vmlSetMode(unsigned wanted)
{
    unsigned old = mode;
    mode = wanted;
    return old;
}
