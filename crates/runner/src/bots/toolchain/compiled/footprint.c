/* Measures the memory that a bot takes in one game. It is a part of protocol.c.

   That is the peak of its heap, and the words that it changes in its globals and on its stack. A
   table there is often declared for the largest cake, so only the part that is used counts. */

struct footprint {
    /* What the globals held when the game began. */
    unsigned long *globals;
    volatile unsigned long *stack;
    size_t stack_words;
};

#ifdef __GLIBC__

#include <malloc.h>
#include <sys/resource.h>

void *__libc_malloc(size_t);
void *__libc_calloc(size_t, size_t);
void *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);
void __libc_free(void *);

/* The linker puts all globals between these two. */
extern unsigned long __data_start[], _end[];

/* This much of the stack is left alone, for the environment and the launcher's own frames. */
enum { STACK_MARGIN = 256 << 10, LARGEST_STACK = 8 << 20 };
static const unsigned long PAINT = (unsigned long)0xa5c3e1f00f1e3c5aULL;

static struct {
    int is_counted;
    /* Another thread has used the heap, which these counters cannot follow. */
    int is_shared;
    long long held;
    long long peak;
} heap;
static __thread int is_main_thread;

/* The heap is also counted while the bot's constructors run, as they may make its tables. */
static void count_the_heap(int is_counted) {
    is_main_thread = 1;
    heap.is_counted = is_counted;
    heap.peak = heap.held;
}

/* `sign` is 1 for a block that the bot has taken, and -1 for one that it gives back. */
static inline void *counted(void *block, int sign) {
    if (!heap.is_counted || block == NULL) return block;
    if (!is_main_thread) heap.is_shared = 1;
    heap.held += sign * (long long)malloc_usable_size(block);
    if (heap.held > heap.peak) heap.peak = heap.held;
    return block;
}

REPLACEABLE void *malloc(size_t bytes) { return counted(__libc_malloc(bytes), 1); }
REPLACEABLE void free(void *block) { __libc_free(counted(block, -1)); }

REPLACEABLE void *calloc(size_t count, size_t bytes) {
    return counted(__libc_calloc(count, bytes), 1);
}

REPLACEABLE void *realloc(void *block, size_t bytes) {
    void *moved = __libc_realloc(counted(block, -1), bytes);
    counted(moved == NULL && bytes > 0 ? block : moved, 1);
    return moved;
}

REPLACEABLE void *memalign(size_t alignment, size_t bytes) {
    return counted(__libc_memalign(alignment, bytes), 1);
}

REPLACEABLE void *aligned_alloc(size_t alignment, size_t bytes) {
    return counted(__libc_memalign(alignment, bytes), 1);
}

REPLACEABLE int posix_memalign(void **place, size_t alignment, size_t bytes) {
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)) != 0) return EINVAL;
    void *block = counted(__libc_memalign(alignment, bytes), 1);
    if (block == NULL) return ENOMEM;
    *place = block;
    return 0;
}

/* Fills the stack below the caller with a pattern. */
__attribute__((noinline)) static void paint_the_stack(struct footprint *footprint) {
    volatile unsigned long *stack = __builtin_alloca(footprint->stack_words * sizeof *stack);
    for (size_t at = 0; at < footprint->stack_words; at++) stack[at] = PAINT;
    /* The compiler must not learn that the address outlives this call. */
    __asm__ volatile("" : "=r"(footprint->stack) : "0"(stack) : "memory");
}

/* Returns whether the memory can be measured. */
static int begin_footprint(struct footprint *footprint) {
    struct rlimit64 limit;
    if (syscall(SYS_prlimit64, 0, RLIMIT_STACK, NULL, &limit) != 0) return 0;
    if (limit.rlim_cur < LARGEST_STACK) return 0;
    size_t words = _end - __data_start;
    footprint->globals = __libc_calloc(words, sizeof *footprint->globals);
    if (footprint->globals == NULL) return 0;
    /* Zeros are not copied, so that a large table which is unused takes no memory here either. */
    for (size_t at = 0; at < words; at++) {
        if (__data_start[at] != 0) footprint->globals[at] = __data_start[at];
    }
    footprint->stack_words = (LARGEST_STACK - STACK_MARGIN) / sizeof *footprint->stack;
    paint_the_stack(footprint);
    count_the_heap(1);
    return 1;
}

/* Returns the bytes, or -1 if they cannot be told. */
static long long end_footprint(const struct footprint *footprint) {
    long long peak = heap.peak;
    size_t changed = 0;
    count_the_heap(0);
    for (size_t at = 0; at < footprint->stack_words; at++) changed += footprint->stack[at] != PAINT;
    for (size_t at = 0; at < (size_t)(_end - __data_start); at++) {
        changed += __data_start[at] != footprint->globals[at];
    }
    __libc_free(footprint->globals);
    return heap.is_shared ? -1 : peak + (long long)(changed * sizeof PAINT);
}

#else

/* Only glibc lets its allocator be counted. */
static void count_the_heap(int is_counted) {}
static int begin_footprint(struct footprint *footprint) { return 0; }
static long long end_footprint(const struct footprint *footprint) { return -1; }

#endif
