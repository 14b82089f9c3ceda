// A party from C.

#include "game.h"

int main(void) {
    pop_directive order;
    pop_object object;
    pop_object_id archer;
    pop_name storm;
    pop_bool used;
    uint32_t preference;
    float seconds;
    Game game;
    begin(&game, NULL, 1);
    archer = create(&game, "archer", 20), storm = name(&game, "arrow_storm");
    OK(pop_object_remove(game.world, game.guard));
    game.guard = game.far;
    OK(pop_object_hand_to_player(game.world, game.player));
    OK(pop_object_set_group(game.world, archer, game.player));
    OK(pop_object_set_targeting(game.world, archer, POP_TARGETING_DEFEND, game.player));
    FAILS(pop_object_set_targeting(game.world, archer, 9, 0), POP_ERROR_INVALID, "pop_targeting");
    play(&game, 300);
    POP_INIT(object);
    OK(pop_object_get(game.world, archer, &object));
    CHECK(object.position[0] > 29);

    OK(pop_object_set_preference(game.world, archer, storm, POP_PREFERENCE_DISABLED));
    OK(pop_object_preference(game.world, archer, storm, &preference));
    CHECK(preference == POP_PREFERENCE_DISABLED);
    OK(pop_object_hand_to_player(game.world, archer));
    OK(pop_object_use_option(game.world, archer, storm, &used));
    OK(pop_object_cooldown(game.world, archer, storm, &seconds));
    CHECK(used && seconds == 40);
    OK(pop_object_hand_to_ai(game.world, archer, 0));

    POP_INIT(order);
    order.kind = name(&game, "use_ability"), order.option = name(&game, "drink_potion");
    OK(pop_object_give_order(game.world, archer, &order));
    play(&game, 5);
    OK(pop_object_get(game.world, archer, &object));
    CHECK(object.doing == order.option);
    end(&game);
    puts("ok");
    return 0;
}
