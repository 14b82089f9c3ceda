// A game makes each call, and runs each job, in a float mode of its own. Its own arithmetic stays in the default one.

#include <pthread.h>

#include "populace.h"

// The mode and the exception flags of a thread.
typedef uint64_t Mode;

#if defined(__x86_64__)
#include <xmmintrin.h>
static Mode get_mode(void) { return _mm_getcsr(); }
static void set_mode(Mode mode) { _mm_setcsr((unsigned)mode); }
// The default, flush-to-zero with denormals-are-zero, three roundings, traps on all, and a flag that is already raised.
static const Mode modes[] = {0x1f80, 0x9fc0, 0x3f80, 0x5f80, 0x7f80, 0x0000, 0x1f84};
#elif defined(__aarch64__)
static Mode get_mode(void) {
    uint64_t control, status;
    __asm__ volatile("mrs %0, fpcr\n mrs %1, fpsr" : "=r"(control), "=r"(status));
    return control | status << 32;
}
static void set_mode(Mode mode) {
    __asm__ volatile("msr fpcr, %0\n msr fpsr, %1" : : "r"(mode & 0xffffffff), "r"(mode >> 32) : "memory");
}
// The same. Few of these processors can trap, so default NaNs stand in for that.
static const Mode modes[] = {0, 1 << 24, 1 << 22, 2 << 22, 3 << 22, 1 << 25, (Mode)2 << 32};
#else
static Mode get_mode(void) { return 0; }
static void set_mode(Mode mode) { (void)mode; }
static const Mode modes[] = {0};
#endif

// The mode of the game's calls and that of its jobs.
static Mode caller_mode, job_mode;
static __thread int is_in_job;
static int overlaps, wrong_modes, logs, shares, zones, allocations, jobs, panics;

static void expect_own_mode(void) { wrong_modes += get_mode() != (is_in_job ? job_mode : caller_mode); }

static pop_status back_to_default(pop_status status) {
    expect_own_mode();
    set_mode(modes[0]);
    return status;
}

static pop_status step(pop_world *world, const pop_input *input, pop_output *output) {
    if (!overlaps) return pop_world_step(world, input, output);
    pop_status status = pop_world_start_step(world, input);
    return status == POP_OK ? pop_world_finish_step(world, output) : status;
}

#define IN_MODE(call) (set_mode(caller_mode), back_to_default(call))
#define OK(call) CHECK(IN_MODE(call) == POP_OK)
#define pop_world_step step
#include "game.h"

// A callback must find the game's mode. It leaves another behind, which must do no harm.
static void called_back(int *count) {
    expect_own_mode();
    set_mode(modes[++*count % (sizeof modes / sizeof *modes)]);
}

static void on_log(void *user, pop_log_level level, const char *line) {
    (void)user, (void)level, (void)line, called_back(&logs);
}
static void on_progress(void *user, float share) { (void)user, (void)share, called_back(&shares); }
static uint64_t on_zone(void *user, const char *text) { return (void)user, (void)text, called_back(&zones), 0; }
static void on_panic(void *user, const char *message) { (void)user, (void)message, called_back(&panics); }

// The block that `malloc` gave is noted just below the aligned one.
static void *allocate(void *user, size_t size, size_t alignment) {
    char *block = malloc(size + alignment + sizeof block), *start = block + sizeof block;
    start += (alignment - (uintptr_t)start % alignment) % alignment;
    memcpy(start - sizeof block, &block, sizeof block);
    (void)user, called_back(&allocations);
    return start;
}

static void release(void *user, void *memory, size_t size, size_t alignment) {
    char *block;
    memcpy(&block, (char *)memory - sizeof block, sizeof block);
    free(block);
    (void)user, (void)size, (void)alignment, called_back(&allocations);
}

static void *run_job(void *job) {
    is_in_job = 1;
    set_mode(job_mode);
    pop_job_run(job);
    expect_own_mode();
    return NULL;
}

// It waits for the job's thread, so that one does all the work.
static void submit(void *user, pop_job *job) {
    pthread_t thread;
    (void)user, called_back(&jobs);
    CHECK(pthread_create(&thread, NULL, run_job, job) == 0 && pthread_join(thread, NULL) == 0);
}

static uint64_t mix(uint64_t sum, const void *bytes, size_t length) {
    while (length--) sum = sum * 1099511628211u + ((const uint8_t *)bytes)[length];
    return sum;
}

// Bakes a slope of two tiles, and gives a hash of the level's bytes and of a path over it.
static uint64_t bake_and_ask(const pop_host *host) {
    static const float corners[4][3] = {{20.1f, 0, 0.3f}, {20.1f, 0, 7.7f}, {45.3f, 1.7f, 7.7f}, {45.3f, 1.7f, 0.3f}};
    static const uint32_t triangles[2][3] = {{0, 1, 2}, {0, 2, 3}};
    pop_geometry *geometry;
    pop_level_builder *builder;
    pop_level *level;
    pop_world *world;
    pop_bytes bytes;
    pop_mesh mesh;
    float cost;
    POP_INIT(mesh);
    mesh.name = "slope", mesh.vertex_count = 4, mesh.vertices = PACKED(corners);
    mesh.triangle_count = 2, mesh.triangles = PACKED(triangles);
    OK(pop_geometry_create(&geometry));
    OK(pop_geometry_add_mesh(geometry, &mesh));
    OK(pop_bake_run(geometry, NULL, host, on_progress, NULL, &builder));
    OK(pop_level_builder_build(builder, host, on_progress, NULL, &level));
    OK(pop_level_to_bytes(level, &bytes));
    OK(pop_world_for_tools(host, level, &world));
    OK(pop_world_path_costs(world, NULL, corners[0], 1, PACKED(corners[2]), &cost));
    const uint64_t sum = mix(mix(0, bytes.data, bytes.length), &cost, sizeof cost);
    OK(pop_bytes_free(&bytes));
    OK(pop_world_destroy(world));
    OK(pop_level_destroy(level));
    OK(pop_level_builder_destroy(builder));
    OK(pop_geometry_destroy(geometry));
    return sum;
}

// Plays, loads and replays, and then has a call fail and the world panic. Gives the hash.
static uint64_t play_and_replay(const pop_host *host) {
    const float denormal = 1e-40f;
    Game game;
    pop_world *replay;
    pop_bytes save;
    pop_loaded loaded;
    pop_array recorded;
    pop_bool stepped = 1;
    double share;
    POP_INIT(loaded);
    begin(&game, host, 1);
    OK(pop_world_start_recording(game.world, 10));
    const pop_name health = name(&game, "health");
    OK(pop_object_set_fact(game.world, game.near, health, denormal));
    play(&game, 60);
    OK(pop_world_save(game.world, NULL, 0, &save));
    OK(pop_world_load(game.world, save.data, save.length, &loaded));
    OK(pop_bytes_free(&save));
    // A pose for nobody is a bad row, which is logged.
    game.bodies[game.body_count++].object = 77;
    play(&game, 60);
    const uint64_t sum = hash(game.world);

    OK(pop_world_take_recording(game.world, &recorded));
    OK(pop_replay_open(recorded.data, recorded.count, host, &replay));
    while (stepped) OK(pop_replay_step(replay, &stepped, &share, &game.output));
    CHECK(hash(replay) == sum);
    OK(pop_world_destroy(replay));

    CHECK(IN_MODE(pop_object_remove(game.world, 77)) == POP_ERROR_STALE);
    CHECK(IN_MODE(pop_world_simulate_panic(game.world)) == POP_ERROR_PANIC);
    end(&game);
    return sum;
}

int main(void) {
    uint64_t baked = 0, played = 0;
    pop_host host;
    POP_INIT(host);
    host.log = on_log, host.zone_begin = on_zone;
    caller_mode = modes[0];
    OK(pop_set_allocator(allocate, release, NULL));
    OK(pop_set_panic_handler(on_panic, NULL));
    for (overlaps = 0; overlaps < 2; overlaps++) {
        host.threads = overlaps ? 2 : 1, host.submit = overlaps ? submit : NULL;
        for (size_t nth = 0; nth < sizeof modes / sizeof *modes; nth++) {
            caller_mode = overlaps ? modes[0] : modes[nth], job_mode = modes[nth];
            const uint64_t level = bake_and_ask(&host), world = play_and_replay(&host);
            if (!baked) baked = level, played = world;
            CHECK(level == baked && world == played && wrong_modes == 0);
        }
    }
    CHECK(logs && shares && zones && allocations && jobs && panics);
    puts("ok");
}
