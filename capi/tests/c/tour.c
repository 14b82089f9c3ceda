// The calls that a frame does not need.

#include "game.h"

static Game game;

static pop_object get(pop_object_id id) {
    pop_object object;
    POP_INIT(object);
    OK(pop_object_get(game.world, id, &object));
    return object;
}

static void reading(void) {
    const float from[] = {0, 0, 0}, to[] = {20, 0, 0};
    float points[2][3], value;
    pop_object_id ids[2];
    pop_condition *condition;
    pop_bytes text, file;
    pop_level_counts counts;
    pop_stats stats;
    pop_token tokens[32], token = {0, 0};
    pop_bool holds;
    size_t count;
    pop_route route;
    POP_INIT(route);
    POP_INIT(counts);
    POP_INIT(stats);
    CHECK(strcmp(pop_content_text(game.content, get(game.guard).type_name), "guard") == 0 && *pop_version());
    CHECK(pop_content_stand_in(game.content, name(&game, "shoot")) == 0.8f);
    CHECK(POP_ROW(pop_bulk, game.output.bulk, 0)->object == game.far && get(game.far).presence == POP_PRESENCE_BULK);
    OK(pop_content_condition(game.content, "in_cover and health == 399", &condition));
    OK(pop_object_holds(game.world, game.guard, condition, &holds));
    OK(pop_condition_destroy(condition));
    OK(pop_object_fact(game.world, game.guard, name(&game, "target.known"), &value));
    OK(pop_object_explain(game.world, game.guard, &text));
    CHECK(holds && value == 1 && strstr((char *)text.data, "take_cover"));
    OK(pop_bytes_free(&text));
    OK(pop_world_objects(game.world, ids, 2, &count));
    CHECK(count == 4 && ids[1] == game.near);
    OK(pop_world_tokens(game.world, tokens, 32, &count));
    for (size_t row = 0; row < count; row++) {
        if (tokens[row].held > 0) token = tokens[row];
    }
    OK(pop_world_stats(game.world, &stats));
    pop_memory memory;
    POP_INIT(memory);
    OK(pop_world_memory(game.world, &memory));
    CHECK(token.name == name(&game, "combat") && token.held == 1 && stats.frames == 400 && stats.real == 3);
    OK(pop_world_route(game.world, NULL, from, to, points[0], 2, &route));
    OK(pop_level_count(game.level, &counts));
    CHECK(route.count == 5 && route.cost == 20 && points[1][0] == 5 && counts.links == 39 && memory.total > memory.dynamic);
    OK(pop_content_stock_source(0, &file, &text));
    CHECK(strstr((char *)file.data, ".toml") && strstr((char *)text.data, "[types."));
    OK(pop_bytes_free(&file));
    OK(pop_bytes_free(&text));
}

static void taking_charge(void) {
    const float there[] = {190, 0, 0}, facing[] = {0, 0, 1};
    const pop_new_static camp = table("camp");
    uint32_t place, found;
    pop_bytes key;
    OK(pop_object_keep_real(game.world, game.far, 1));
    OK(pop_object_teleport(game.world, game.far, there, facing));
    OK(pop_object_suspend(game.world, game.far));
    OK(pop_object_set_user_data(game.world, game.far, 42));
    OK(pop_object_set_fact(game.world, game.far, name(&game, "health"), 5));
    OK(pop_world_add_static(game.world, &camp, &place));
    play(&game, 1);
    CHECK(get(game.far).presence == POP_PRESENCE_REAL && get(game.far).position[0] == 190 && get(game.far).suspended);
    CHECK(get(game.far).user_data == 42 && get(game.far).health == 5 && get(game.far).kept_real);
    OK(pop_object_resume(game.world, game.far));
    OK(pop_world_find_static(game.world, "camp", &found));
    OK(pop_world_static_key(game.world, place, &key));
    CHECK(!get(game.far).suspended && found == place && strcmp((char *)key.data, "camp") == 0);
    OK(pop_bytes_free(&key));
}

static void saving(void) {
    const char *only_guards = "[types.guard]";
    pop_bytes save, file, attachment;
    pop_content *content;
    pop_level *level;
    pop_world *world;
    pop_loaded loaded;
    pop_source source;
    POP_INIT(loaded);
    POP_INIT(source);
    OK(pop_world_save(game.world, "act 2", 5, &save));
    OK(pop_save_attachment(save.data, save.length, &attachment));
    OK(pop_level_to_bytes(game.level, &file));
    OK(pop_level_from_bytes(file.data, file.length, &level));
    OK(pop_world_create(NULL, level, game.content, NULL, &world));
    OK(pop_world_load(world, save.data, save.length, &loaded));
    CHECK(loaded.exact && hash(world) == hash(game.world) && strcmp((char *)attachment.data, "act 2") == 0);
    CHECK(POP_ROW(pop_command, loaded.commands, 0)->object == game.guard);
    OK(pop_world_destroy(world));

    source.name = "patch.toml";
    source.data = only_guards;
    source.length = strlen(only_guards);
    OK(pop_content_parse(&source, 1, 0, NULL, NULL, &content));
    OK(pop_world_create(NULL, level, content, NULL, &world));
    OK(pop_level_destroy(level));
    OK(pop_content_destroy(content));
    OK(pop_world_load(world, save.data, save.length, &loaded));
    const pop_adjustment *removal = POP_ROW(pop_adjustment, loaded.adjustments, 2);
    CHECK(!loaded.exact && removal->kind == POP_ADJUSTMENT_REMOVED && removal->user_data == 42);
    CHECK(strcmp(removal->name, "villager") == 0 && strstr(removal->message, "no type"));
    OK(pop_world_destroy(world));
    OK(pop_bytes_free(&save));
    OK(pop_bytes_free(&file));
    OK(pop_bytes_free(&attachment));
}

// Gives the world a level with the same street as a road, and a yard behind a door as a template in a piece.
static void rebuilding(void) {
    const float street[2][3] = {{0, 0, 0}, {195, 0, 0}}, yard[2][3] = {{0, 0, 0}, {5, 0, 0}}, east[] = {1, 0, 0};
    const uint32_t first = 0, second = 1;
    const char *road = "road";
    pop_level_builder *whole, *piece, *parts;
    pop_prepared_level *prepared;
    pop_array adjustments;
    pop_level *level;
    pop_bytes file;
    pop_lane lane;
    pop_gate door;
    POP_INIT(lane);
    POP_INIT(door);
    lane.property_count = 1;
    lane.properties = PACKED(&road);
    door.key = door.kind = "door";
    door.ends[1][0] = 5;
    OK(pop_level_builder_create(&parts));
    OK(pop_level_builder_add_nodes(parts, 2, PACKED(yard)));
    OK(pop_level_builder_add_ways(parts, 1, PACKED(&first), PACKED(&second), &lane, 1));
    OK(pop_level_builder_mark_seams(parts, 1, PACKED(&first)));
    OK(pop_level_builder_add_gate(parts, &door));
    OK(pop_level_builder_create(&piece));
    OK(pop_level_builder_add_template(piece, parts, "yard/", street[1], east));
    OK(pop_level_builder_to_bytes(piece, &file));
    OK(pop_level_builder_destroy(piece));
    OK(pop_level_builder_from_bytes(file.data, file.length, &piece));
    OK(pop_level_builder_create(&whole));
    OK(pop_level_builder_add_road(whole, 2, PACKED(street), &lane, 1));
    OK(pop_level_builder_set_piece(whole, "yard", piece));
    OK(pop_level_builder_build(whole, NULL, NULL, NULL, &level));
    OK(pop_prepared_level_create(NULL, level, game.content, &prepared));
    OK(pop_world_swap_level(game.world, prepared, &adjustments));
    FAILS(pop_world_swap_level(game.world, prepared, NULL), POP_ERROR_INVALID, "has been used");
    CHECK(adjustments.count > 0 && POP_ROW(pop_adjustment, adjustments, 0)->kind == POP_ADJUSTMENT_NEED_DROPPED);
    OK(pop_prepared_level_destroy(prepared));
    OK(pop_level_destroy(level));
    OK(pop_bytes_free(&file));
    OK(pop_level_builder_destroy(whole));
    OK(pop_level_builder_destroy(piece));
    OK(pop_level_builder_destroy(parts));
}

static void travelling(void) {
    const float start[] = {0, 0, 0}, east[] = {1, 0, 0}, targets[2][3] = {{200, 0, 0}, {195, 0, 0}};
    const pop_area fire = {{100, 0, 0}, 1, 2};
    float costs[2], position[3];
    size_t nearest, count;
    uint32_t node, state;
    uint64_t area;
    pop_bool connected;
    pop_errand errand;
    pop_bytes key;
    OK(pop_world_add_area(game.world, fire, 0, &area));
    OK(pop_world_travel_costs(game.world, NULL, start, 2, PACKED(targets), costs, &nearest));
    CHECK(nearest == 1 && costs[1] > 215 && costs[0] > costs[1] + 6.9f);
    OK(pop_world_remove_area(game.world, area));
    OK(pop_world_close_link(game.world, 0, 1, 1, 0));
    OK(pop_world_connected(game.world, NULL, start, targets[1], &connected));
    OK(pop_world_open_link(game.world, 0, 1, 1));
    OK(pop_world_nearest_node(game.world, NULL, targets[0], &node));
    OK(pop_world_node_position(game.world, node, position));
    OK(pop_world_road_ahead(game.world, NULL, start, east, 60, NULL, 0, &count));
    OK(pop_world_gate_state(game.world, "yard/door", &state));
    CHECK(state == POP_GATE_SHUT);
    OK(pop_world_set_gate(game.world, "yard/door", POP_GATE_LOCKED, 5));
    OK(pop_world_gate_key(game.world, 0, &key));
    OK(pop_world_gate_state(game.world, (char *)key.data, &state));
    CHECK(!connected && position[0] == 200 && count == 3 && state == POP_GATE_LOCKED);
    OK(pop_bytes_free(&key));

    POP_INIT(errand);
    OK(pop_object_set_profile(game.world, game.far, name(&game, "cart")));
    OK(pop_object_send(game.world, game.far, &errand));
    play(&game, 5);
    CHECK(get(game.far).moving && get(game.far).profile == name(&game, "cart"));
    OK(pop_object_recall(game.world, game.far));
    play(&game, 1);
    CHECK(!get(game.far).moving && get(game.player).own_body);
}

static void replaying(void) {
    pop_array recorded;
    pop_content *content;
    pop_world *replay;
    pop_bool stepped = 1;
    double share = 0;
    OK(pop_world_stop_recording(game.world));
    OK(pop_world_take_recording(game.world, &recorded));
    OK(pop_replay_open(recorded.data, recorded.count, NULL, &replay));
        CHECK(pop_replay_is_exact(replay, &stepped) == POP_OK && stepped);
while (stepped) OK(pop_replay_step(replay, &stepped, &share, &game.output));
    FAILS(pop_object_remove(replay, game.guard), POP_ERROR_INVALID, "replay");
    OK(pop_world_content(replay, &content));
    CHECK(share == 1 && hash(replay) == hash(game.world));
    CHECK(pop_world_validate(replay) == POP_OK && pop_world_validate(game.world) == POP_OK);
    CHECK(strcmp(pop_content_text(content, get(game.guard).type_name), "guard") == 0);
    OK(pop_content_destroy(content));
    OK(pop_world_destroy(replay));
}

int main(void) {
    begin(&game, NULL, 1);
    OK(pop_world_start_recording(game.world, 1));
    play(&game, 400);
    reading();
    taking_charge();
    saving();
    rebuilding();
    travelling();
    replaying();
    end(&game);
    puts("ok");
}
