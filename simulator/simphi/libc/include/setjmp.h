/* Only so that code which is never reached may name it. */
typedef long jmp_buf[25];
