// Each kind of mistake that a host can make.

#include <math.h>
#include <pthread.h>

#include "game.h"

static Game game;
static int meddling, meddled;

static void *intrude(void *unused) {
    uint64_t value;
    FAILS(pop_world_hash(game.world, &value), POP_ERROR_BUSY, "another thread");
    FAILS(pop_world_destroy(game.world), POP_ERROR_BUSY, "another thread");
    return unused;
}

static uint64_t on_zone(void *user, const char *zone) {
    pthread_t thread;
    if (meddling && strcmp(zone, "Sense") == 0) {
        FAILS(pop_object_remove(game.world, game.guard), POP_ERROR_IN_CALLBACK, "callback");
        FAILS(pop_world_destroy(game.world), POP_ERROR_IN_CALLBACK, "callback");
        CHECK(!pthread_create(&thread, NULL, intrude, user) && !pthread_join(thread, NULL));
        meddled++;
    }
    return 0;
}

static void on_problem(void *lines, const char *file, uint32_t line, uint32_t column, const char *cause) {
    CHECK(strcmp(file, "mine.toml") == 0 && column > 0 && *cause);
    *(uint32_t *)lines = *(uint32_t *)lines * 10 + line;
}

static void *allocate(void *user, size_t size, size_t alignment) {
    return size + alignment ? user : NULL;
}

static void release(void *user, void *memory, size_t size, size_t alignment) {
    CHECK(user == memory && size + alignment);
}

static void refusals(void) {
    const uint64_t before = hash(game.world);
    const float point[3] = {0, 0, 0};
    struct { pop_input known; uint64_t later; } grown;
    pop_new_object object;
    pop_input input;
    pop_loaded loaded;
    pop_output blank;
    pop_settings settings;
    pop_world *world;
    POP_INIT(input);
    POP_INIT(object);
    POP_INIT(loaded);
    memset(&blank, 0, sizeof blank);
        POP_INIT(settings);
    FAILS(pop_world_create(NULL, game.level, game.content, &settings, &world), POP_ERROR_INVALID, "pop_settings_default");
FAILS(pop_world_step(NULL, &input, &game.output), POP_ERROR_INVALID, "world: the pointer is null");
    FAILS(pop_world_step(game.world, NULL, &game.output), POP_ERROR_INVALID, "pop_input");
    FAILS(pop_world_step(game.world, &input, NULL), POP_ERROR_INVALID, "pop_output");
    FAILS(pop_world_step(game.world, &input, &blank), POP_ERROR_INVALID, "POP_INIT");
    input.viewer_count = 1;
    FAILS(pop_world_step(game.world, &input, &game.output), POP_ERROR_INVALID, "viewer_positions: the pointer is null");
    input.viewer_positions = (pop_column){point, 4};
    FAILS(pop_world_step(game.world, &input, &game.output), POP_ERROR_INVALID, "the stride 4");
    input.viewer_count = (size_t)-1;
    FAILS(pop_world_start_step(game.world, &input), POP_ERROR_INVALID, "too many");
    POP_INIT(input);
    input.seconds = NAN;
    FAILS(pop_world_start_step(game.world, &input), POP_ERROR_INVALID, "seconds");
    FAILS(pop_world_finish_step(game.world, &game.output), POP_ERROR_INVALID, "no step");
    FAILS(pop_object_create(game.world, &object, NULL), POP_ERROR_INVALID, "type_name");
    object.type_name = "gaurd";
    FAILS(pop_object_create(game.world, &object, NULL), POP_ERROR_INVALID, "did you mean `guard`");
    object.type_name = "\xff";
    FAILS(pop_object_create(game.world, &object, NULL), POP_ERROR_INVALID, "UTF-8");
    FAILS(pop_object_teleport(game.world, game.guard, point, NULL), POP_ERROR_INVALID, "facing");
    FAILS(pop_world_load(game.world, "POP-SAVE", 8, &loaded), POP_ERROR_DAMAGED, "cut short");
    FAILS(pop_world_load(game.world, "POP-SAVE\7\0\0", 12, &loaded), POP_ERROR_NEWER, "version 7");
    FAILS(pop_world_load(game.world, NULL, 8, &loaded), POP_ERROR_INVALID, "null");
    FAILS(pop_set_allocator(allocate, release, NULL), POP_ERROR_INVALID, "first call");

    // A program that was built against a later header works until it sets a later field.
    memset(&grown, 0, sizeof grown);
    grown.known.struct_size = sizeof grown;
    grown.later = 1;
    FAILS(pop_world_step(game.world, &grown.known, &game.output), POP_ERROR_INVALID, "later Populace");
    CHECK(hash(game.world) == before);
    grown.later = 0;
    OK(pop_world_start_step(game.world, &grown.known));
    FAILS(pop_object_remove(game.world, game.guard), POP_ERROR_BUSY, "pop_world_finish_step");
    OK(pop_world_finish_step(game.world, &game.output));
}

static void bad_rows(void) {
    const struct { pop_object_id object; float position[3]; } poses[] = {{99, {0}}, {game.guard, {NAN}}, {game.guard, {3}}};
    const struct { pop_command_id command; uint32_t kind; } outcomes[] = {{12345, POP_OUTCOME_DONE}, {1, 77}};
    const uint32_t expected[][3] = {
        {POP_INPUT_OUTCOMES, 0, POP_FAULT_NOT_OPEN}, {POP_INPUT_OUTCOMES, 1, POP_FAULT_OUT_OF_RANGE},
        {POP_INPUT_POSES, 0, POP_FAULT_NO_OBJECT}, {POP_INPUT_POSES, 1, POP_FAULT_NOT_FINITE}};
    pop_input input;
    pop_object guard;
    POP_INIT(input);
    POP_INIT(guard);
    input.pose_count = 3;
    input.pose_objects = COLUMN(poses, object);
    input.pose_positions = COLUMN(poses, position);
    input.outcome_count = 2;
    input.outcome_commands = COLUMN(outcomes, command);
    input.outcome_kinds = COLUMN(outcomes, kind);
    OK(pop_world_step(game.world, &input, &game.output));
    CHECK(game.output.bad_rows.count == 4);
    for (size_t nth = 0; nth < 4; nth++) {
        const pop_bad_row *row = POP_ROW(pop_bad_row, game.output.bad_rows, nth);
        CHECK(row->array == expected[nth][0] && row->index == expected[nth][1] && row->fault == expected[nth][2]);
    }
    OK(pop_object_get(game.world, game.guard, &guard));
    CHECK(guard.position[0] == 3);
}

int main(void) {
    const char *text = "[types.a]\nneeds = ['eet']\n[types.b]\nwalk_speed = -1\n";
    pop_content *content = NULL;
    pop_world *world = NULL;
    uint32_t lines = 0;
    pop_source source;
    pop_host host;
    POP_INIT(host);
    host.zone_begin = on_zone;
    begin(&game, &host, 1);
    meddling = 1;
    play(&game, 1);
    meddling = 0;
    CHECK(meddled == 1);
    refusals();
    bad_rows();

    POP_INIT(source);
    source.name = "mine.toml";
    source.data = text;
    source.length = strlen(text);
    FAILS(pop_content_parse(&source, 1, 1, on_problem, &lines, &content), POP_ERROR_PROBLEMS, "mine.toml:2:10");
    host.up = 9;
    FAILS(pop_world_create(&host, game.level, game.content, NULL, &world), POP_ERROR_INVALID, "pop_host.up");
    CHECK(lines == 24 && !content && !world);
    OK(pop_world_destroy(NULL));
    end(&game);
    puts("ok");
}
