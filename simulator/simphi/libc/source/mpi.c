/* MPI with one rank. A collective copies, and a message can only go to the rank itself. */
#include <mpi.h>

static int has_begun, has_ended, communicators = MPI_COMM_SELF, level;
#define TRUNCATED "bad-argument The message is longer than the buffer that receives it."

static void usable(int comm)
{
    if (!has_begun) __fail("bad-argument This call of MPI comes before MPI_Init.");
    if (has_ended) __fail("bad-argument This call of MPI comes after MPI_Finalize.");
    if (comm <= MPI_COMM_NULL || comm > communicators) __fail("bad-argument This call's communicator is MPI_COMM_NULL, or none at all. Check the order of its arguments.");
}

static long bytes_of(int count, long type)
{
    if (count < 0) __fail("bad-argument This call of MPI has a negative count.");
    if (count && type <= MPI_DATATYPE_NULL) __fail("bad-argument This call's type is MPI_DATATYPE_NULL, or none at all.");
    return count * type;
}

static int only_rank(int rank)
{
    if (rank) __refuse("unsupported-c This call names another MPI rank than 0, and simphi runs one rank only.");
    return 0;
}

/* What a collective does. */
static int copied(int comm, const void *in, int count, long type, void *out, int room, long out_type)
{
    usable(comm);
    if (in == MPI_IN_PLACE || out == MPI_IN_PLACE) return 0;
    long bytes = bytes_of(count, type);
    if (bytes > bytes_of(room, out_type)) __fail(TRUNCATED);
    if (bytes && in == out) __fail("bad-argument This call sends from the buffer that it receives in. Give MPI_IN_PLACE for one of them.");
    return memmove(out, in, bytes), 0;
}

int MPI_Init(void *argc, void *argv)
{
    if (has_begun) __fail("bad-argument MPI has been started already. It can start only once.");
    return __start_rank(), has_begun = 1, 0;
}

int MPI_Init_thread(void *argc, void *argv, int wanted, int *given) { return *given = level = wanted, MPI_Init(argc, argv); }
int MPI_Query_thread(int *given) { return *given = level, 0; }
int MPI_Initialized(int *flag) { return *flag = has_begun, 0; }
int MPI_Finalize(void) { return usable(MPI_COMM_WORLD), has_ended = 1, 0; }
int MPI_Finalized(int *flag) { return *flag = has_ended, 0; }
int MPI_Abort(int comm, int status) { return exit(status), 0; }
double MPI_Wtime(void) { return omp_get_wtime(); }
double MPI_Wtick(void) { return omp_get_wtick(); }
int MPI_Get_processor_name(char *name, int *length) { return gethostname(name, MPI_MAX_PROCESSOR_NAME), *length = strlen(name), 0; }
int MPI_Get_version(int *version, int *subversion) { return *version = MPI_VERSION, *subversion = MPI_SUBVERSION, 0; }
int MPI_Alloc_mem(long bytes, int info, void *target) { return !(*(void **)target = malloc(bytes)); }
int MPI_Free_mem(void *block) { return free(block), 0; }

int MPI_Comm_rank(int comm, int *rank) { return usable(comm), *rank = 0; }
int MPI_Comm_size(int comm, int *size) { return usable(comm), *size = 1, 0; }
int MPI_Comm_dup(int comm, int *made) { return usable(comm), *made = ++communicators, 0; }
int MPI_Comm_split(int comm, int color, int key, int *made) { return usable(comm), *made = color == MPI_UNDEFINED ? MPI_COMM_NULL : ++communicators, 0; }
int MPI_Comm_free(int *comm) { return *comm = MPI_COMM_NULL; }
int MPI_Comm_set_errhandler(int comm, int handler) { return 0; }
int MPI_Type_contiguous(int count, long type, long *made) { return *made = count * type, 0; }
int MPI_Type_size(long type, int *size) { return *size = type, 0; }
int MPI_Type_commit(long *type) { return 0; }
int MPI_Type_free(long *type) { return *type = MPI_DATATYPE_NULL; }

int MPI_Barrier(int comm) { return usable(comm), 0; }
int MPI_Bcast(void *data, int count, long type, int root, int comm) { return usable(comm), bytes_of(count, type), only_rank(root); }
int MPI_Allreduce(const void *in, void *out, int count, long type, int op, int comm) { return copied(comm, in, count, type, out, count, type); }
int MPI_Scan(const void *in, void *out, int count, long type, int op, int comm) { return copied(comm, in, count, type, out, count, type); }
int MPI_Exscan(const void *in, void *out, int count, long type, int op, int comm) { return usable(comm), 0; }

int MPI_Reduce(const void *in, void *out, int count, long type, int op, int root, int comm)
{
    return only_rank(root), copied(comm, in, count, type, out, count, type);
}

int MPI_Allgather(const void *in, int count, long type, void *out, int room, long out_type, int comm)
{
    return copied(comm, in, count, type, out, room, out_type);
}

int MPI_Alltoall(const void *in, int count, long type, void *out, int room, long out_type, int comm)
{
    return copied(comm, in, count, type, out, room, out_type);
}

int MPI_Gather(const void *in, int count, long type, void *out, int room, long out_type, int root, int comm)
{
    return only_rank(root), copied(comm, in, count, type, out, room, out_type);
}

int MPI_Scatter(const void *in, int count, long type, void *out, int room, long out_type, int root, int comm)
{
    return only_rank(root), copied(comm, in, count, type, out, room, out_type);
}

int MPI_Allgatherv(const void *in, int count, long type, void *out, const int *rooms, const int *places, long out_type, int comm)
{
    return copied(comm, in, count, type, (char *)out + *places * out_type, *rooms, out_type);
}

int MPI_Gatherv(const void *in, int count, long type, void *out, const int *rooms, const int *places, long out_type, int root,
                int comm)
{
    return only_rank(root), copied(comm, in, count, type, (char *)out + *places * out_type, *rooms, out_type);
}

int MPI_Scatterv(const void *in, const int *counts, const int *places, long type, void *out, int room, long out_type, int root,
                 int comm)
{
    return only_rank(root), copied(comm, (const char *)in + *places * type, *counts, type, out, room, out_type);
}

int MPI_Alltoallv(const void *in, const int *counts, const int *from, long type, void *out, const int *rooms, const int *to,
                  long out_type, int comm)
{
    if (in == MPI_IN_PLACE) return usable(comm), 0;
    return copied(comm, (const char *)in + *from * type, *counts, type, (char *)out + *to * out_type, *rooms, out_type);
}

/* A message that has been sent and not received, or a receive that has been posted. */
typedef struct __message { struct __message *next; void *data; long bytes; int source, tag, comm, is_done; } Message;
static Message *sent, *posted;

static Message *appended(Message **list, Message message)
{
    while (*list) list = &(*list)->next;
    *(*list = malloc(sizeof message)) = message;
    return *list;
}

/* Gives each posted receive, in order, the first message that fits it. */
static void deliver(void)
{
    for (Message **link = &posted; *link;) {
        Message *wanted = *link, **at = &sent;
        while (*at && ((*at)->comm != wanted->comm || (wanted->tag != MPI_ANY_TAG && (*at)->tag != wanted->tag))) at = &(*at)->next;
        if (wanted->source == MPI_PROC_NULL) wanted->bytes = 0, wanted->tag = MPI_ANY_TAG, wanted->is_done = 1;
        else if (*at) {
            Message *found = *at;
            if (found->bytes > wanted->bytes) __fail(TRUNCATED);
            memcpy(wanted->data, found->data, found->bytes);
            wanted->bytes = found->bytes, wanted->source = 0, wanted->tag = found->tag, wanted->is_done = 1;
            *at = found->next, free(found->data), free(found);
        }
        if (wanted->is_done) *link = wanted->next;
        else link = &wanted->next;
    }
}

int MPI_Send(const void *data, int count, long type, int rank, int tag, int comm)
{
    usable(comm), bytes_of(count, type);
    if (rank == MPI_PROC_NULL) return 0;
    only_rank(rank);
    appended(&sent, (Message){NULL, memcpy(malloc(count * type + 1), data, count * type), count * type, 0, tag, comm});
    return deliver(), 0;
}

int MPI_Isend(const void *data, int count, long type, int rank, int tag, int comm, struct __message **request)
{
    return *request = NULL, MPI_Send(data, count, type, rank, tag, comm);
}

int MPI_Irecv(void *data, int count, long type, int rank, int tag, int comm, struct __message **request)
{
    usable(comm), bytes_of(count, type);
    if (rank != MPI_PROC_NULL && rank != MPI_ANY_SOURCE) only_rank(rank);
    *request = appended(&posted, (Message){NULL, data, count * type, rank, tag, comm});
    return deliver(), 0;
}

int MPI_Test(struct __message **request, int *is_done, struct MPI_Status *status)
{
    Message *own = *request;
    if (!(*is_done = !own || own->is_done)) return 0;
    if (status) *status = own ? (MPI_Status){own->source, own->tag, 0, own->bytes} : (MPI_Status){MPI_ANY_SOURCE, MPI_ANY_TAG};
    return free(own), *request = NULL, 0;
}

int MPI_Wait(struct __message **request, struct MPI_Status *status)
{
    int is_done;
    MPI_Test(request, &is_done, status);
    if (!is_done) __refuse("unsupported-c This call waits for a message that only another MPI rank could send, and simphi runs one rank only.");
    return 0;
}

int MPI_Waitall(int count, struct __message **requests, struct MPI_Status *statuses)
{
    for (int k = 0; k < count; k++) MPI_Wait(requests + k, statuses ? statuses + k : statuses);
    return 0;
}

int MPI_Recv(void *data, int count, long type, int rank, int tag, int comm, struct MPI_Status *status)
{
    Message *request;
    return MPI_Irecv(data, count, type, rank, tag, comm, &request), MPI_Wait(&request, status);
}

int MPI_Sendrecv(const void *in, int count, long type, int to, int tag, void *out, int room, long out_type, int from, int out_tag,
                 int comm, struct MPI_Status *status)
{
    return MPI_Send(in, count, type, to, tag, comm), MPI_Recv(out, room, out_type, from, out_tag, comm, status);
}

int MPI_Get_count(const struct MPI_Status *status, long type, int *count)
{
    return *count = status->__bytes % type ? MPI_UNDEFINED : status->__bytes / type, 0;
}
