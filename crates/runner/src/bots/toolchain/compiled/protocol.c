/* Speaks the launchers' protocol for C, C++ and Rust. It is compiled once, and linked with each bot.
   A bot's own `read`, `write` or `free` would take the place of the library's, so none is called. */

#define _GNU_SOURCE
#include "protocol.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PARAM_BYTES = 48, ORDER_BYTES = 72, LONGEST_CAUSE = 200, LONGEST_ANSWER = 21 };

/* A bot's own function of the same name takes the place of one that is marked so. */
#define REPLACEABLE __attribute__((weak))

struct buffer {
    char *bytes;
    size_t room;
};

static int from_host;
static int to_host;
static struct cake_arena_request request;
/* The cakes and the parameters stay in the request with which their games began. */
static struct buffer latest, first;
static struct buffer games, moves, reply;
/* How many turns of a replay are timed together. With 0, the replay asks for the memory. */
static int replay_stretch;

static void count_the_heap(int is_counted);

/* Makes room for `bytes`. What is added holds zeros. */
static void *reserve(struct buffer *buffer, size_t bytes) {
    if (bytes > buffer->room) {
        buffer->bytes = realloc(buffer->bytes, bytes);
        if (buffer->bytes == NULL) abort();
        memset(buffer->bytes + buffer->room, 0, bytes - buffer->room);
        buffer->room = bytes;
    }
    return buffer->bytes;
}

/* Whatever the bot prints is debug text, and it has nothing to read. This runs before the
   constructors of its globals, which may print. */
__attribute__((constructor(101))) static void take_the_pipes(void) {
    from_host = syscall(SYS_dup, 0);
    to_host = syscall(SYS_dup, 1);
    syscall(SYS_dup3, syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDONLY), 0, 0);
    syscall(SYS_dup3, 2, 1, 0);
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    count_the_heap(1);
}

/* A call fails only if one of the bot's own signals interrupts it, or if the host has gone. */
static size_t transfer(long call, int pipe, const char *bytes, size_t count) {
    long done;
    do done = syscall(call, pipe, bytes, count);
    while (done < 0 && errno == EINTR);
    if (done <= 0) _Exit(0);
    return done;
}

static void send_line(const char *line, size_t length) {
    fflush(stdout);
    for (size_t sent = 0; sent < length;) {
        sent += transfer(SYS_write, to_host, line + sent, length - sent);
    }
}

void cake_arena_greet(int interleaves) {
    const char *greeting = interleaves ? "ready choose interleaved\n" : "ready choose\n";
    count_the_heap(0);
    send_line(greeting, strlen(greeting));
}

/* The host waits for each reply, so a read never goes past the end of a request. */
static const int *read_request(void) {
    size_t wanted = sizeof(int);
    reserve(&latest, 1 << 16);
    for (size_t count = 0; count < wanted;) {
        count += transfer(SYS_read, from_host, latest.bytes + count, latest.room - count);
        if (count >= sizeof(int)) wanted = sizeof(int) + *(unsigned *)latest.bytes;
        reserve(&latest, wanted);
    }
    return (const int *)latest.bytes;
}

/* Returns what follows the games. */
static const int *begin_games(const int *fields) {
    struct buffer spare = first;
    first = latest;
    latest = spare;
    request.is_ring = fields[0];
    request.is_least = fields[1];
    request.first_move = fields[2];
    request.order = (const char *)(fields + 4);
    request.mine = request.order + ORDER_BYTES;
    const long long *param_count = (const long long *)(request.order + ORDER_BYTES + fields[3]);
    request.param_count = *param_count;
    request.params = param_count + 1;
    request.games = reserve(&games, request.new_games * sizeof *request.games);
    const char *after_params = (const char *)request.params + request.param_count * PARAM_BYTES;
    const long long *next = (const long long *)after_params;
    /* There are no more moves than slices, and no more slices than fit in the request. */
    int *next_moves = reserve(&moves, first.room / sizeof *next * sizeof(int));
    for (int place = 0; place < request.new_games; place++) {
        struct cake_arena_game *game = &request.games[place];
        game->number = next[0];
        game->seed = next[1];
        game->head_start = next[2];
        game->slices = next[3];
        game->cake = next + 4;
        game->random = game->seed;
        game->note_bytes = 0;
        game->moves = next_moves;
        game->move_count = 0;
        next = game->cake + game->slices;
        next_moves += game->slices;
    }
    return (const int *)next;
}

/* A ring's opening has no moves before it, so their room is free for the list of all slices. */
static void allow_all(struct cake_arena_game *game) {
    for (int index = 0; index < game->slices; index++) game->moves[index] = index;
    game->legal = game->moves;
    game->legal_count = game->slices;
}

const struct cake_arena_request *cake_arena_receive(void) {
    const int *fields = read_request();
    request.new_games = fields[1];
    request.turns = fields[2];
    int new_moves = fields[3];
    if (request.turns == 0) replay_stretch = new_moves;
    request.places = request.new_games > 0 ? begin_games(fields + 4) : fields + 4;
    const int *move = request.places + request.turns;
    const int *left = move + (size_t)request.turns * new_moves;
    const int *right = left + request.turns;
    for (int turn = 0; turn < request.turns; turn++) {
        struct cake_arena_game *game = &request.games[request.places[turn]];
        int move_count = game->move_count;
        for (int count = 0; count < new_moves; count++) game->moves[move_count++] = *move++;
        game->move_count = move_count;
        game->ends[0] = left[turn];
        game->ends[1] = right[turn];
        game->legal = game->ends;
        game->legal_count = 2;
        if (left[turn] < 0) allow_all(game);
    }
    return &request;
}

/* Writes a number that ends just before `end`, and returns where it begins. */
static char *prepend_number(char *end, long long number) {
    /* Most indexes are small, and the CPU cannot guess whether the next has one digit or two. */
    if (number >= 0 && number < 100) {
        end[-1] = '0' + number % 10;
        end[-2] = '0' + number / 10;
        return end - 1 - (number >= 10);
    }
    unsigned long long rest = number < 0 ? -(unsigned long long)number : (unsigned long long)number;
    do *--end = '0' + rest % 10;
    while (rest /= 10);
    if (number < 0) *--end = '-';
    return end;
}

void cake_arena_answer(void) {
    size_t room = (size_t)request.turns * LONGEST_ANSWER + 2;
    char *end = (char *)reserve(&reply, room) + room;
    char *start = end;
    *--start = '\n';
    *--start = ']';
    for (int turn = request.turns - 1; turn >= 0; turn--) {
        start = prepend_number(start, request.games[request.places[turn]].answer);
        *--start = turn > 0 ? ',' : '[';
    }
    send_line(start, end - start);
}

/* Only ASCII is sure to be valid in JSON. The debug text has the message as it is. */
void cake_arena_fail(const char *kind, const char *message) {
    char cause[LONGEST_CAUSE + 1];
    char line[2 * LONGEST_CAUSE + 3];
    size_t length = 0;
    fflush(stdout);
    fprintf(stderr, "%s%s\n", kind, message);
    snprintf(cause, sizeof cause, "%s%s", kind, message);
    line[length++] = '"';
    for (const char *next = cause; *next != '\0'; next++) {
        unsigned char byte = *next;
        if (byte == '"' || byte == '\\') line[length++] = '\\';
        line[length++] = byte < ' ' ? ' ' : byte > '~' ? '?' : byte;
    }
    line[length++] = '"';
    line[length++] = '\n';
    send_line(line, length);
}

/* The library's generators take a microsecond to seed, have one state for all games, and differ
   between libraries. These take their place, unless the bot has functions of the same names. */

static unsigned long long state_before_games;
unsigned long long *cake_arena_random = &state_before_games;

/* This is the generator SplitMix64. */
static unsigned long long random_bits(int count) {
    unsigned long long bits = *cake_arena_random += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (bits ^ bits >> 31) >> (64 - count);
}

REPLACEABLE int rand(void) { return random_bits(31); }
REPLACEABLE long random(void) { return random_bits(31); }
REPLACEABLE long lrand48(void) { return random_bits(31); }
REPLACEABLE long mrand48(void) { return (int)random_bits(32); }
REPLACEABLE double drand48(void) { return random_bits(48) * 0x1p-48; }
REPLACEABLE void srand(unsigned seed) { *cake_arena_random = seed; }
REPLACEABLE void srandom(unsigned seed) { *cake_arena_random = seed; }
REPLACEABLE void srand48(long seed) { *cake_arena_random = seed; }

#include "replay.c"
