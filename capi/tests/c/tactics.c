// Alertness, threat, volumes, posts and position queries from C.

#include "game.h"

typedef struct {
    int kept, in_hazard;
    float best_x, best_own;
} Tally;

static float eastward(void *user, const pop_position *position) {
    (void)user;
    return 10 * position->position[0];
}

static void count_candidate(void *user, const pop_candidate *candidate) {
    Tally *tally = user;
    if (candidate->dropped == POP_DROPPED_NO && !tally->kept++) {
        tally->best_x = candidate->position->position[0], tally->best_own = candidate->own;
    }
    tally->in_hazard += candidate->dropped == POP_DROPPED_HAZARD;
}

static pop_alert_level alert_of(Game *game, pop_object_id object) {
    for (size_t row = 0; row < game->output.intents.count; row++) {
        const pop_intent *intent = POP_ROW(pop_intent, game->output.intents, row);
        if (intent->object == object) return intent->alert;
    }
    CHECK(0);
    return POP_ALERT_IDLE;
}

int main(void) {
    const float threat[] = {40, 0, 0};
    pop_position points[2];
    pop_volume_id id, listed;
    pop_volume volume, back;
    pop_position_query query;
    pop_post post;
    size_t count;
    Tally before = {0}, after = {0};
    Game game;
    begin(&game, NULL, 1);
    play(&game, 10);

    POP_INIT(query), POP_INIT(points[0]), POP_INIT(points[1]);
    points[0].position[0] = 20, points[1].position[0] = 28;
    query.preset = name(&game, "open_firing"), query.from[0] = 20, query.term = eastward;
    query.threat_count = 1, query.threats = PACKED(threat), query.point_count = 2, query.points = points;
    OK(pop_world_query_positions(game.world, &query, count_candidate, &before));
    CHECK(before.kept == 2 && before.best_x == 28 && before.best_own == 280);

    POP_INIT(volume), POP_INIT(back);
    volume.kind = name(&game, "fire"), volume.position[0] = 28;
    volume.size[0] = volume.size[1] = volume.size[2] = 2;
    OK(pop_world_add_volume(game.world, &volume, 0, &id));
    OK(pop_world_volumes(game.world, &listed, 1, &count));
    OK(pop_world_volume(game.world, id, &back));
    CHECK(count == 1 && listed == id && back.kind == volume.kind && back.facing[0] == 1);
    OK(pop_world_query_positions(game.world, &query, count_candidate, &after));
    CHECK(after.in_hazard == 1 && after.best_x == 20);
    OK(pop_world_add_position(game.world, &points[0], NULL));
    OK(pop_world_remove_volume(game.world, id));
    CHECK(pop_world_volume(game.world, id, &back) != POP_OK);
    OK(pop_world_find_volume(game.world, "nowhere", &id));
    CHECK(id == 0 && alert_of(&game, game.near) == POP_ALERT_IDLE);

    POP_INIT(post);
    post.script = POP_SCRIPT_HOLD, post.facing[0] = 1;
    OK(pop_object_post(game.world, game.near, &post));
    play(&game, 2);
    CHECK(alert_of(&game, game.near) == POP_ALERT_COMBAT);
    CHECK(pop_object_add_threat(game.world, game.near, game.far, 5) != POP_OK && strstr(pop_last_error(), "hostile"));
    OK(pop_object_fix_threat(game.world, game.near, game.far, 0, 0));
    end(&game);
    puts("ok");
    return 0;
}
