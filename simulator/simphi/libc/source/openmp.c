/* Simulated threads take turns, so a lock never has to wait. */
void omp_init_lock(int *lock) { *lock = 0; }
void omp_destroy_lock(int *lock) { *lock = 0; }
void omp_set_lock(int *lock) { __lock(); }
void omp_unset_lock(int *lock) { __unlock(); }
int omp_test_lock(int *lock) { __lock(); return 1; }
void omp_init_nest_lock(int *lock) { *lock = 0; }
void omp_destroy_nest_lock(int *lock) { *lock = 0; }
void omp_set_nest_lock(int *lock) { __lock(); ++*lock; }
void omp_unset_nest_lock(int *lock) { --*lock; __unlock(); }
int omp_test_nest_lock(int *lock) { __lock(); return ++*lock; }

/* Teams keep their size, and a nested one has one thread. */
void omp_set_dynamic(int on) {}
int omp_get_dynamic(void) { return 0; }
void omp_set_nested(int on) {}
int omp_get_nested(void) { return 0; }
int omp_get_num_teams(void) { return 1; }
int omp_get_team_num(void) { return 0; }
double omp_get_wtick(void) { return 1e-9; }
