// Orders, objectives and relations from C.

#include "game.h"

// Plays until an event of this kind, and gives its reason.
static pop_reason await_event(Game *game, pop_event_kind kind) {
    for (int frame = 0; frame < 2000; frame++) {
        play(game, 1);
        for (size_t row = 0; row < game->output.events.count; row++) {
            const pop_event *event = POP_ROW(pop_event, game->output.events, row);
            if (event->kind == kind) return event->reason;
        }
    }
    CHECK(0);
    return POP_REASON_NONE;
}

int main(void) {
    pop_directive directive;
    pop_object object;
    pop_object_id raider;
    pop_bool hostile;
    Game game;
    begin(&game, NULL, 1);
    raider = create(&game, "assault_raider", 5);

    OK(pop_world_is_hostile(game.world, name(&game, "raiders"), name(&game, "players"), &hostile));
    CHECK(hostile);
    OK(pop_world_set_hostile(game.world, name(&game, "raiders"), name(&game, "players"), 0));
    OK(pop_world_is_hostile(game.world, name(&game, "raiders"), name(&game, "players"), &hostile));
    CHECK(!hostile);

    POP_INIT(directive), POP_INIT(object);
    directive.kind = name(&game, "move");
    CHECK(pop_object_give_order(game.world, raider, &directive) != POP_OK && strstr(pop_last_error(), "needs a position"));
    directive.has_position = 1, directive.position[0] = 15;
    OK(pop_object_give_order(game.world, raider, &directive));
    OK(pop_object_get(game.world, raider, &object));
    CHECK(object.order == directive.kind && object.objective == 0);
    CHECK(await_event(&game, POP_EVENT_ORDER_DONE) == POP_REASON_NONE);
    OK(pop_object_get(game.world, raider, &object));
    CHECK(object.order == 0 && object.position[0] > 14);

    OK(pop_object_give_order(game.world, raider, &directive));
    OK(pop_object_clear_orders(game.world, raider));
    CHECK(await_event(&game, POP_EVENT_ORDER_FAILED) == POP_REASON_HOST);

    directive.kind = name(&game, "defend"), directive.seconds = 1;
    OK(pop_object_give_objective(game.world, raider, &directive));
    CHECK(await_event(&game, POP_EVENT_OBJECTIVE_DONE) == POP_REASON_NONE);
    OK(pop_object_give_objective(game.world, raider, &directive));
    OK(pop_object_clear_objectives(game.world, raider));
    CHECK(await_event(&game, POP_EVENT_OBJECTIVE_FAILED) == POP_REASON_HOST);
    end(&game);
    puts("ok");
    return 0;
}
