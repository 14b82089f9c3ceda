// A small game that the tests share: a street, a guard, two villagers and a player.

#include <stdio.h>
#include <stdlib.h>

#include "populace.h"

#define CHECK(condition) \
    ((condition) ? (void)0 : (printf("%s:%d: %s (%s)\n", __FILE__, __LINE__, #condition, pop_last_error()), exit(1)))
#ifndef OK
#define OK(call) CHECK((call) == POP_OK)
#endif
#define FAILS(call, status, part) CHECK((call) == (status) && strstr(pop_last_error(), part))
#define COLUMN(rows, field) ((pop_column){&(rows)[0].field, sizeof((rows)[0])})
#define PACKED(values) ((pop_column){values, 0})

typedef struct {
    pop_content *content;
    pop_level *level;
    pop_world *world;
    pop_object_id guard, near, far, player;
    pop_output output;
    int frame;
    size_t body_count, outcome_count, ray_answer_count;
    struct { char mesh; float facing[3]; pop_object_id object; float position[3]; } bodies[8];
    struct { pop_command_id command; uint32_t kind; } outcomes[8];
    struct { pop_bool clear; pop_ticket ticket; } answers[8];
} Game;

static inline pop_object_id create(Game *game, const char *type, float x) {
    pop_object_id id;
    pop_new_object object;
    POP_INIT(object);
    object.type_name = type;
    object.position[0] = x;
    object.own_body = object.suspended = strcmp(type, "player") == 0;
    OK(pop_object_create(game->world, &object, &id));
    return id;
}

static inline pop_new_static table(const char *key) {
    static const char *labels[] = {"table"};
    static const float slot[] = {10, 0, 1}, facing[] = {0, 0, 1}, entry[] = {9, 0, 1};
    static const uint32_t first = 0;
    pop_new_static object;
    POP_INIT(object);
    object.key = key;
    object.label_count = object.slot_count = object.entry_count = 1;
    object.labels = PACKED(labels);
    object.slot_positions = PACKED(slot);
    object.slot_facings = PACKED(facing);
    object.entry_slots = PACKED(&first);
    object.entry_positions = PACKED(entry);
    return object;
}

static inline void begin(Game *game, const pop_host *host, uint64_t seed) {
    struct { float position[3]; uint32_t number, next; } nodes[40];
    const float cover[] = {15, 0, 0}, facing[] = {1, 0, 0};
    pop_new_static inn = table("inn");
    pop_level_builder *builder;
    pop_settings settings;
    memset(game, 0, sizeof *game);
    memset(nodes, 0, sizeof nodes);
    for (uint32_t node = 0; node < 40; node++) {
        nodes[node].position[0] = 5.0f * (float)node;
        nodes[node].number = node;
        nodes[node].next = node + 1;
    }
    OK(pop_level_builder_create(&builder));
    OK(pop_level_builder_add_nodes(builder, 40, COLUMN(nodes, position)));
    OK(pop_level_builder_add_links(builder, 39, COLUMN(nodes, number), COLUMN(nodes, next), 0));
    OK(pop_level_builder_add_static(builder, &inn, NULL));
    OK(pop_level_builder_add_covers(builder, 1, PACKED(cover), PACKED(facing)));
    OK(pop_level_builder_build(builder, host, NULL, NULL, &game->level));
    OK(pop_level_builder_destroy(builder));
    OK(pop_content_parse(NULL, 0, 1, NULL, NULL, &game->content));
    POP_INIT(settings);
    POP_INIT(game->output);
    OK(pop_settings_default(&settings, 1));
    settings.seed = seed;
    OK(pop_world_create(host, game->level, game->content, &settings, &game->world));
    game->guard = create(game, "guard", 0);
    game->near = create(game, "villager", 20);
    game->far = create(game, "villager", 150);
    game->player = create(game, "player", 35);
}

static inline pop_name name(const Game *game, const char *text) {
    pop_name found;
    OK(pop_content_name(game->content, text, &found));
    return found;
}

static inline void obey(Game *game) {
    const pop_output output = game->output;
    game->outcome_count = 0;
    for (size_t row = 0; row < output.commands.count; row++) {
        const pop_command *command = POP_ROW(pop_command, output.commands, row);
        if (command->kind == POP_COMMAND_SPAWN) {
            game->bodies[game->body_count].object = command->object;
            memcpy(game->bodies[game->body_count++].position, command->position, sizeof command->position);
        } else if (command->kind == POP_COMMAND_START_ACTION && command->target) {
            game->outcomes[game->outcome_count].command = command->id;
            game->outcomes[game->outcome_count++].kind = POP_OUTCOME_DONE;
        }
    }
    for (game->ray_answer_count = 0; game->ray_answer_count < output.rays.count; game->ray_answer_count++) {
        game->answers[game->ray_answer_count].ticket = POP_ROW(pop_ray, output.rays, game->ray_answer_count)->ticket;
        game->answers[game->ray_answer_count].clear = 1;
    }
    for (size_t row = 0; row < output.intents.count; row++) {
        const pop_intent *intent = POP_ROW(pop_intent, output.intents, row);
        for (size_t body = 0; body < game->body_count; body++) {
            for (int axis = 0; axis < 3 && game->bodies[body].object == intent->object; axis++) {
                game->bodies[body].position[axis] += intent->velocity[axis] / 64;
                game->bodies[body].facing[axis] = intent->facing[axis];
            }
        }
    }
}

static inline void play(Game *game, int frames) {
    for (; frames > 0; frames--, game->frame++) {
        const float viewer[3] = {0, 0, 0}, health = (float)game->frame;
        const pop_name fact = name(game, "health");
        pop_input input;
        POP_INIT(input);
        input.seconds = 1.0f / 64;
        input.has_hour = game->frame == 100;
        input.hour = 20;
        input.day_seconds = game->frame == 200 ? 60 : 0;
        input.viewer_count = input.fact_count = 1;
        input.viewer_positions = PACKED(viewer);
        input.fact_objects = PACKED(&game->guard);
        input.fact_names = PACKED(&fact);
        input.fact_values = PACKED(&health);
        input.pose_count = game->body_count;
        input.pose_objects = COLUMN(game->bodies, object);
        input.pose_positions = COLUMN(game->bodies, position);
        input.pose_facings = COLUMN(game->bodies, facing);
        input.outcome_count = game->outcome_count;
        input.outcome_commands = COLUMN(game->outcomes, command);
        input.outcome_kinds = COLUMN(game->outcomes, kind);
        input.ray_answer_count = game->ray_answer_count;
        input.ray_answer_tickets = COLUMN(game->answers, ticket);
        input.ray_answer_clear = COLUMN(game->answers, clear);
        OK(pop_world_step(game->world, &input, &game->output));
        obey(game);
    }
}

static inline uint64_t hash(const pop_world *world) {
    uint64_t value;
    OK(pop_world_hash(world, &value));
    return value;
}

static inline void end(Game *game) {
    OK(pop_level_destroy(game->level));
    OK(pop_content_destroy(game->content));
    OK(pop_world_destroy(game->world));
}
