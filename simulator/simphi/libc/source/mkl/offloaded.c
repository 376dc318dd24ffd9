/* The automatic offload of a product whose matrices are stored by rows. Each card gets all of B and
   some rows of A and C, packed into one buffer that it keeps. Meanwhile the host does the other rows. */
#include <offload.h>
enum { MOST_CARDS = 64 };
static real *buffers[MOST_CARDS];
static long sizes[MOST_CARDS];

static void $multiply(int trans_a, int trans_b, int m, int n, int k, real alpha, const real *a, int lda,
                      const real *b, int ldb, real beta, real *c, int ldc)
{
    PRODUCT(real)
}

/* Whether the card's buffer has so many elements, or could be made anew with them. */
static int $reserve(int card, long size)
{
    real *buffer = buffers[card];
    _Offload_status status;
    if (size <= sizes[card]) return 1;
    if (sizes[card]) {
#pragma offload_transfer target(mic : card) nocopy(buffer : length(sizes[card]) alloc_if(0) free_if(1) targetptr)
    }
#pragma offload_transfer target(mic : card) nocopy(buffer : length(size) alloc_if(1) free_if(0) targetptr) status(status)
    buffers[card] = buffer, sizes[card] = status.result == OFFLOAD_SUCCESS ? size : 0;
    return sizes[card] > 0;
}

void mkl_offloaded_$gemm(int trans_a, int trans_b, int m, int n, int k, real alpha, const real *a, int lda,
                         const real *b, int ldb, real beta, real *c, int ldc)
{
    int cards = mkl_mic_get_device_count(), done = 0, shares[MOST_CARDS], rows;
    long a_step = trans_a == PLAIN ? lda : 1, b_rows = trans_b == PLAIN ? k : n, b_columns = n + k - b_rows;
    long a_rows, a_columns, a_at = (long)n * k, c_at;
#define REACH(x, rows, columns) __reach(x, ((rows - 1L) * ld##x + columns) * sizeof(real));
    REACH(a, (trans_a == PLAIN ? m : k), (trans_a == PLAIN ? k : m)) REACH(b, b_rows, b_columns) REACH(c, m, n)
    for (int card = 0; card < cards; card++) {
        shares[card] = __rows_of_card(card);
        if (shares[card] && !$reserve(card, a_at + (long)shares[card] * (k + n))) shares[card] = 0, __card_is_full(card);
    }
    for (int card = 0; card < cards; card++) {
        if (!(rows = shares[card])) continue;
        a_rows = trans_a == PLAIN ? rows : k, a_columns = rows + k - a_rows, c_at = a_at + (long)rows * k;
        real *buffer = buffers[card];
        const real (*A)[lda] = (const void *)(a + done * a_step), (*B)[ldb] = (const void *)b;
        real (*C)[ldc] = (void *)(c + (long)done * ldc);
#define KEPT alloc_if(0) free_if(0)
#pragma offload target(mic : card) signal(buffers + card) \
    in(B[0 : b_rows][0 : b_columns] : into(buffer[0 : a_at]) KEPT) \
    in(A[0 : a_rows][0 : a_columns] : into(buffer[a_at : c_at - a_at]) KEPT) \
    in(C[0 : beta ? rows : 0][0 : n] : into(buffer[c_at : (long)rows * n]) KEPT) \
    out(buffer[c_at : (long)rows * n] : into(C[0 : rows][0 : n]) KEPT)
        $multiply(trans_a, trans_b, rows, n, k, alpha, buffer + a_at, a_columns, buffer, b_columns, beta, buffer + c_at, n);
        done += rows;
    }
    if (done < m) $multiply(trans_a, trans_b, m - done, n, k, alpha, a + done * a_step, lda, b, ldb, beta, c + (long)done * ldc, ldc);
    for (int card = 0; card < cards; card++)
        if (shares[card]) {
#pragma offload_wait target(mic : card) wait(buffers + card)
        }
    __report_product(sizeof(real));
}
