// One villager walks down a street to a table, and eats.

#include <stdio.h>
#include <stdlib.h>

#include "populace.h"

static void check(pop_status status) {
    if (status != POP_OK) {
        fprintf(stderr, "%s\n", pop_last_error());
        exit(1);
    }
}

int main(void) {
    // A level: two nodes, a link, and a table with one seat.
    const float nodes[2][3] = {{0, 0, 0}, {20, 0, 0}}, seat[3] = {21, 0, 0}, east[3] = {1, 0, 0};
    const uint32_t from = 0, to = 1;
    const char *label = "table";
    pop_new_static table;
    POP_INIT(table);
    table.key = "inn/table";
    table.label_count = table.slot_count = 1;
    table.labels.data = &label;
    table.slot_positions.data = seat;
    table.slot_facings.data = east;
    pop_level_builder *builder;
    check(pop_level_builder_create(&builder));
    check(pop_level_builder_add_nodes(builder, 2, (pop_column){nodes, 0}));
    check(pop_level_builder_add_links(builder, 1, (pop_column){&from, 0}, (pop_column){&to, 0}, 0));
    check(pop_level_builder_add_static(builder, &table, NULL));

    // A world from that level and the stock content, with one villager in it.
    pop_level *level;
    pop_content *content;
    pop_world *world;
    check(pop_level_builder_build(builder, NULL, NULL, NULL, &level));
    check(pop_content_parse(NULL, 0, 1, NULL, NULL, &content));
    check(pop_world_create(NULL, level, content, NULL, &world));
    pop_new_object villager;
    POP_INIT(villager);
    villager.type_name = "villager";
    check(pop_object_create(world, &villager, NULL));

    // The game's own bodies. Populace reads their fields where they lie.
    struct { pop_object_id object; float position[3], facing[3]; } bodies[1];
    const float camera[3] = {10, 2, 10};
    pop_input input;
    pop_output output;
    POP_INIT(input);
    POP_INIT(output);
    input.seconds = 1.0f / 60;
    input.viewer_count = 1;
    input.viewer_positions.data = camera;
    input.pose_objects = (pop_column){&bodies[0].object, sizeof bodies[0]};
    input.pose_positions = (pop_column){bodies[0].position, sizeof bodies[0]};
    input.pose_facings = (pop_column){bodies[0].facing, sizeof bodies[0]};

    for (int frame = 0; frame < 20 * 60; frame++) {
        check(pop_world_step(world, &input, &output));
        for (size_t row = 0; row < output.commands.count; row++) {
            const pop_command *command = POP_ROW(pop_command, output.commands, row);
            if (command->kind == POP_COMMAND_SPAWN) {
                bodies[0].object = command->object;
                memcpy(bodies[0].position, command->position, sizeof command->position);
                input.pose_count = 1;
            } else if (command->kind == POP_COMMAND_RELEASE) {
                input.pose_count = 0;
            } else if (command->kind == POP_COMMAND_START_ACTION) {
                printf("At x = %.1f the villager starts to %s.\n", bodies[0].position[0],
                       pop_content_text(content, command->name));
            }
        }
        for (size_t row = 0; row < output.intents.count; row++) {
            const pop_intent *intent = POP_ROW(pop_intent, output.intents, row);
            for (int axis = 0; axis < 3; axis++) {
                bodies[0].position[axis] += intent->velocity[axis] * input.seconds;
                bodies[0].facing[axis] = intent->facing[axis];
            }
        }
    }

    check(pop_world_destroy(world));
    check(pop_content_destroy(content));
    check(pop_level_destroy(level));
    check(pop_level_builder_destroy(builder));
    return 0;
}
