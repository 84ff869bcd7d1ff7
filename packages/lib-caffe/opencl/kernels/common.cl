/*
 * The host defines PIXELS, PIECE, BLOCK, DENSE_ROWS, DENSE_IMAGES, MAX_LOCAL and WIDE (1 for
 * a GPU).
 *
 * Every kernel takes a number of tasks, then its buffers, integers and floats. With no tasks it
 * touches nothing. The grid has two dimensions only to keep each one small.
 */

#define GROUP_INDEX ((uint)(get_group_id(1) * get_num_groups(0) + get_group_id(0)))

/* Declares `task`, for a kernel in which each work item has a task of its own. */
#define TAKE_TASK                                                                                  \
    if (GROUP_INDEX * (uint)get_local_size(0) + (uint)get_local_id(0) >= (uint)tasks)              \
        return;                                                                                    \
    const int task = GROUP_INDEX * (uint)get_local_size(0) + (uint)get_local_id(0)

/*
 * A long sum is shared out among the lanes of a work group on a GPU, so that neighbours read
 * neighbouring memory. On a CPU one work item does it all, and no barrier is needed.
 */
#if WIDE
#define LANE ((int)get_local_id(0))
#define LANES ((int)get_local_size(0))
#define TAKE_SHARED_TASK                                                                           \
    if (GROUP_INDEX >= (uint)tasks)                                                                \
        return;                                                                                    \
    const int task = GROUP_INDEX
#else
#define LANE 0
#define LANES 1
#define TAKE_SHARED_TASK TAKE_TASK
#endif

/* Gives every lane the sum, or else the largest, of all the lanes' values. */
static inline float across_lanes(float value, bool sum, local float *shared)
{
#if WIDE
    shared[LANE] = value;
    for (int step = LANES / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (LANE < step) {
            float a = shared[LANE], b = shared[LANE + step];
            shared[LANE] = sum ? a + b : fmax(a, b);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    value = shared[0];
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    return value;
}

/* For a float or a vector. Adding 0 turns -0 into 0. */
#define RECTIFIED(x, slope) ((x) < 0.0f ? (x) * (slope) + 0.0f : (x))

static inline float rectified(float x, float slope)
{
    return RECTIFIED(x, slope);
}

/*
 * An array is seen as runs of equal length, and a task is up to PIECE elements of one run. On a GPU
 * that is one element. On a CPU it is enough to repay the divisions, and to fill vectors.
 */
typedef struct {
    int run, first, end; /* first and end count from the start of the array */
} Piece;

static inline Piece take_piece(int task, int length)
{
    int pieces = (length + PIECE - 1) / PIECE, run = task / pieces, at = task % pieces * PIECE;
    Piece piece = {run, run * length + at, run * length + min(at + PIECE, length)};
    return piece;
}

/* Sets to[i] for each i of the piece. VALUE(AT) reads an array's i-th element as AT(array). */
#define MAP(piece, to, VALUE)                                                                      \
    do {                                                                                           \
        int i = piece.first;                                                                       \
        for (; !WIDE && i + 8 <= piece.end; i += 8)                                                \
            vstore8(VALUE(EIGHT_AT), 0, (to) + i);                                                 \
        for (; i < piece.end; i++)                                                                 \
            (to)[i] = VALUE(ONE_AT);                                                               \
    } while (0)
#define EIGHT_AT(array) vload8(0, (array) + i)
#define ONE_AT(array) (array)[i]
