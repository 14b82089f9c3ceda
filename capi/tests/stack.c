// Prints the bytes of stack that each kind of call takes. It runs on a stack of its own, which it paints before each call.

#define _POSIX_C_SOURCE 200112L

#include <pthread.h>

#include "populace.h"

enum { STACK_BYTES = 1 << 20, PAINTED_BYTES = 256 << 10, PAINT = 0xa5, OWN_FRAMES = 256 };

// The most that any call has taken since the last report.
static size_t most;
static volatile uint8_t *top;

// The painted part begins a little below the caller's frame.
static void paint(void) {
    volatile uint8_t here = 0;
    top = (volatile uint8_t *)((uintptr_t)&here - OWN_FRAMES);
    for (volatile uint8_t *byte = top - PAINTED_BYTES; byte < top; byte++) *byte = PAINT;
}

static pop_status measure(pop_status status) {
    volatile uint8_t *byte = top - PAINTED_BYTES;
    while (byte < top && *byte == PAINT) byte++;
    if (most < (size_t)(top - byte) + OWN_FRAMES) most = (size_t)(top - byte) + OWN_FRAMES;
    return status;
}

#define OK(call) CHECK((paint(), measure(call)) == POP_OK)
#include "c/game.h"

static void report(const char *calls) {
    printf("%s %zu\n", calls, most);
    most = 0;
}

static pop_job *waiting;

static void submit(void *user, pop_job *job) { (void)user, waiting = job; }
static void on_log(void *user, pop_log_level level, const char *line) { (void)user, (void)level, (void)line; }
static pop_status run_waiting_job(void) { return pop_job_run(waiting), waiting = NULL, POP_OK; }

static void bake(void) {
    const float corners[4][3] = {{0, 0, 0}, {0, 0, 10}, {40, 0, 10}, {40, 0, 0}};
    const uint32_t triangles[2][3] = {{0, 1, 2}, {0, 2, 3}};
    float cost;
    pop_bool clear;
    pop_geometry *geometry;
    pop_level_builder *builder;
    pop_level *level;
    pop_world *world;
    pop_mesh mesh;
    POP_INIT(mesh);
    mesh.name = "floor", mesh.vertex_count = 4, mesh.vertices = PACKED(corners);
    mesh.triangle_count = 2, mesh.triangles = PACKED(triangles);
    OK(pop_geometry_create(&geometry));
    OK(pop_geometry_add_mesh(geometry, &mesh));
    OK(pop_bake_run(geometry, NULL, NULL, NULL, NULL, &builder));
    OK(pop_level_builder_build(builder, NULL, NULL, NULL, &level));
    report("bake");
    OK(pop_world_for_tools(NULL, level, &world));
    report("tools");
    OK(pop_world_path_costs(world, NULL, corners[0], 1, PACKED(corners[2]), &cost));
    OK(pop_world_connected(world, NULL, corners[0], corners[2], &clear));
    OK(pop_world_test_lines(world, POP_LINE_SIGHT, 2, PACKED(corners), PACKED(corners + 2), (pop_bool[2]){0}));
    report("questions");
}

// Each tree is made of the next, as deep as trees may be.
static void load_deep_trees(void) {
    static char text[128 * 48];
    pop_source source = {sizeof source, "deep.toml", text, 0};
    pop_content *content;
    for (int depth = 0; depth < 127; depth++) {
        source.length += (size_t)sprintf(text + source.length, "trees.t%d.tree = 't%d'\n", depth, depth + 1);
    }
    source.length += (size_t)sprintf(text + source.length, "trees.t127.task = 'routine'\n");
    OK(pop_content_parse(&source, 1, 1, NULL, NULL, &content));
    report("deep_content");
}

static void *try_each(void *unused) {
    static Game game;
    pop_content *content;
    pop_world *world;
    pop_bytes save;
    pop_array recorded;
    pop_loaded loaded;
    pop_input input;
    pop_host host;
    pop_bool stepped;
    double share;
    POP_INIT(host), POP_INIT(loaded), POP_INIT(input);
    input.seconds = 1.0f / 64;
    host.log = on_log, host.submit = submit;
    begin(&game, &host, 1);
    most = 0;
    OK(pop_content_parse(NULL, 0, 1, NULL, NULL, &content));
    report("content");
    OK(pop_world_create(NULL, game.level, content, NULL, &world));
    report("create");
    OK(pop_world_start_recording(game.world, 50));
    OK(pop_world_save(game.world, NULL, 0, &save));
    report("save");
    OK(pop_world_load(world, save.data, save.length, &loaded));
    report("load");

    // A pose for nobody is a bad row, which is logged.
    game.bodies[game.body_count++].object = 77;
    play(&game, 300);
    for (int frame = 0; frame < 60; frame++) {
        OK(pop_world_start_step(game.world, &input));
        if (frame % 2) OK(run_waiting_job());
        OK(pop_world_finish_step(game.world, &game.output));
    }
    report("step");

    OK(pop_world_take_recording(game.world, &recorded));
    OK(pop_replay_open(recorded.data, recorded.count, NULL, &world));
    report("open_replay");
    for (stepped = 1; stepped;) OK(pop_replay_step(world, &stepped, &share, &game.output));
    report("replay");
    OK(pop_world_reload(game.world, NULL, 0, 1, NULL, NULL, NULL));
    report("reload");
    load_deep_trees();
    bake();
    return unused;
}

int main(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    void *stack;
    CHECK(posix_memalign(&stack, 1 << 16, STACK_BYTES) == 0 && pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstack(&attributes, stack, STACK_BYTES) == 0);
    CHECK(pthread_create(&thread, &attributes, try_each, NULL) == 0 && pthread_join(thread, NULL) == 0);
}
