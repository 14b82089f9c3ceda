// Spawners, searches, parents, quests, viewers and skips from C.

#include "game.h"

static pop_object get(const Game *game, pop_object_id id) {
    pop_object object;
    POP_INIT(object);
    OK(pop_object_get(game->world, id, &object));
    return object;
}

// One frame, seen by a camera that looks west from `x` and has the id 5.
static void look_from(Game *game, float x) {
    const float position[3] = {x, 0, 0}, facing[3] = {-1, 0, 0}, angle = 90;
    const uint64_t id = 5;
    pop_input input;
    POP_INIT(input);
    input.seconds = 0.1f, input.viewer_count = 1;
    input.viewer_positions = PACKED(position), input.viewer_facings = PACKED(facing);
    input.viewer_angles = PACKED(&angle), input.viewer_ids = PACKED(&id);
    OK(pop_world_step(game->world, &input, &game->output));
}

int main(void) {
    const float inn[3] = {10, 0, 1};
    pop_object_id courier, found[4];
    pop_name labels[2];
    pop_item item;
    pop_marker marker;
    pop_object_filter search;
    pop_static_object table;
    pop_quest_goal goal;
    pop_bytes words;
    uint32_t crowd, cap;
    size_t count, heard = 0;
    Game game;
    begin(&game, NULL, 1);

    look_from(&game, 30);
    CHECK(game.output.sightings.count == 4 && POP_ROW(pop_sighting, game.output.sightings, 3)->viewer == 5);
    CHECK(game.output.details.count == 3 && !POP_ROW(pop_bulk, game.output.bulk, 0)->visible);
    CHECK(get(&game, game.near).detail == POP_DETAIL_HIGH && get(&game, game.guard).detail == POP_DETAIL_MEDIUM);
    OK(pop_world_density(game.world, inn, &crowd, &cap));
    CHECK(crowd >= 2 && cap == 16);

    POP_INIT(table);
    OK(pop_world_set_enabled(game.world, "inn", 0));
    OK(pop_world_static_object(game.world, 0, &table, &words));
    CHECK(!table.enabled && table.slots == 1 && !table.claimed && strcmp((char *)words.data, "table\ntable\n") == 0);
    OK(pop_bytes_free(&words));

    POP_INIT(marker), POP_INIT(search), POP_INIT(goal);
    marker.kind = POP_MARKER_SPAWNER, marker.key = search.spawner = "post", marker.what = "courier";
    marker.position[0] = 100;
    OK(pop_content_spawner_size(game.content, "courier", &count));
    CHECK(count == 2);
    OK(pop_world_add_spawner(game.world, &marker));
    OK(pop_world_wake_spawner(game.world, "post"));
    OK(pop_world_find_objects(game.world, &search, found, 4, &count));
    CHECK(count == 2 && get(&game, found[0]).parent == found[1] && get(&game, found[1]).state == POP_STATE_CARRIED);
    OK(pop_object_dismount(game.world, found[0]));
    OK(pop_object_mount(game.world, found[0], found[1], 1));
    OK(pop_object_set_label(game.world, found[0], name(&game, "asleep"), 1));
    OK(pop_object_labels(game.world, found[0], labels, 2, &count));
    CHECK(count == 2);
    OK(pop_object_inventory(game.world, found[0], &item, 1, &count));
    CHECK(count == 0);

    search.label = name(&game, "traveller");
    OK(pop_quest_acquire_any(game.world, &search, 77, &courier));
    FAILS(pop_quest_acquire(game.world, courier, 78), POP_ERROR_INVALID, "quest 77 holds it");
    OK(pop_quest_set_schedule(game.world, courier, name(&game, "workaday")));
    goal.need = name(&game, "travel"), goal.has_position = 1, goal.position[0] = 180;
    OK(pop_quest_push_goal(game.world, courier, &goal));
    OK(pop_world_skip(game.world, 100));
    look_from(&game, 30);
    for (size_t row = 0; row < game.output.events.count; row++) {
        const pop_event *event = POP_ROW(pop_event, game.output.events, row);
        heard += event->kind == POP_EVENT_QUEST_GOAL_DONE && event->quest == 77;
    }
    CHECK(heard == 1);
    OK(pop_quest_clear_goals(game.world, courier));
    OK(pop_quest_release(game.world, courier));
    OK(pop_quest_held(game.world, 77, NULL, 0, &count));
    CHECK(count == 0);
    OK(pop_world_pre_roll(game.world, 2));
    end(&game);
    puts("ok");
    return 0;
}
