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
    pop_token token;
    pop_bool holds;
    size_t count;
    POP_INIT(counts);
    POP_INIT(stats);
    CHECK(strcmp(pop_content_text(game.content, get(game.guard).type_name), "guard") == 0 && *pop_version());
    CHECK(pop_content_stand_in(game.content, name(&game, "shoot")) == 0.8f);
    CHECK(POP_ROW(pop_bulk, game.output.bulk, 0)->object == game.far && get(game.far).presence == POP_PRESENCE_BULK);
    OK(pop_condition_compile(game.content, "in_cover and health == 399", &condition));
    OK(pop_object_holds(game.world, game.guard, condition, &holds));
    OK(pop_condition_destroy(condition));
    OK(pop_object_fact(game.world, game.guard, name(&game, "target.known"), &value));
    OK(pop_object_explain(game.world, game.guard, &text));
    CHECK(holds && value == 1 && strstr((char *)text.data, "take_cover"));
    OK(pop_bytes_free(&text));
    OK(pop_world_objects(game.world, ids, 2, &count));
    CHECK(count == 4 && ids[1] == game.near);
    OK(pop_world_tokens(game.world, &token, 1, &count));
    OK(pop_world_stats(game.world, &stats));
    CHECK(token.name == name(&game, "combat") && token.held == 1 && stats.frames == 400 && stats.real == 3);
    OK(pop_level_route(game.level, from, to, points[0], 2, &count));
    OK(pop_level_count(game.level, &counts));
    CHECK(count == 5 && points[1][0] == 5 && counts.links == 39 && stats.total_bytes > stats.dynamic_bytes);
    OK(pop_content_stock_source(0, &file, &text));
    CHECK(strstr((char *)file.data, ".toml") && strstr((char *)text.data, "[types."));
    OK(pop_bytes_free(&file));
    OK(pop_bytes_free(&text));
}

static void taking_charge(void) {
    const float there[] = {190, 0, 0}, facing[] = {0, 0, 1};
    const pop_static_object camp = table("camp");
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
    OK(pop_level_from_bytes(file.data, file.length, NULL, NULL, NULL, &level));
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

static void replaying(void) {
    pop_array recorded;
    pop_content *content;
    pop_world *replay;
    pop_bool stepped = 1;
    double share = 0;
    OK(pop_world_stop_recording(game.world));
    OK(pop_world_take_recording(game.world, &recorded));
    OK(pop_replay_open(recorded.data, recorded.count, NULL, NULL, NULL, &replay));
    while (stepped) OK(pop_replay_step(replay, &stepped, &share, &game.output));
    FAILS(pop_object_remove(replay, game.guard), POP_ERROR_INVALID, "replay");
    OK(pop_world_content(replay, &content));
    CHECK(share == 1 && hash(replay) == hash(game.world));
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
    replaying();
    end(&game);
    puts("ok");
}
