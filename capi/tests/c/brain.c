// A game's own content from C: a reload, a stimulus, options, groups, plans and explanations.

#include "game.h"

static const char text[] =
    "stimuli.bang = { parameters.force = 1, set.alarm = true }\n"
    "facts.alarm = { default = false, of = 'group' }\n"
    "goals.calm.wants.alarm = false\n"
    "actions.ring = { effects.alarm = false, learns = {} }\n"
    "options.cower = { if = 'bang.force > 2', score = 7, do = { task = 'wait', time = '9 s' } }\n"
    "types.villager = { tree.select = [{ choose = 'all' }, { plan = 'calm' }], actions = ['ring'] }\n";

static void count_problem(void *count, const char *file, uint32_t line, uint32_t column, const char *cause) {
    *(int *)count += strcmp(file, "mine") == 0 && line == 1 && column > 0 && strstr(cause, "`types`");
}

// Whether the explanation of `object` has such a row.
static int has_note(Game *game, pop_object_id object, pop_topic topic, const char *about, pop_verdict verdict) {
    pop_explanation *explanation;
    pop_array notes;
    int found = 0;
    OK(pop_object_notes(game->world, object, &explanation, &notes));
    for (size_t row = 0; row < notes.count; row++) {
        const pop_note *note = POP_ROW(pop_note, notes, row);
        CHECK(note->topic == POP_TOPIC_HISTORY ? note->event->name == note->name : !note->event);
        found |= note->topic == topic && note->name == name(game, about) && note->verdict == verdict &&
                 strstr(note->text, about);
    }
    OK(pop_explanation_destroy(explanation));
    return found;
}

int main(void) {
    const char problem[] = "facts.up = false\ngoal.up = true\nactions.climb = { cost = 2.5, effects.up = true }";
    pop_source source = {sizeof source, "mine", "typs.a = {}", 11};
    const float place[] = {20, 0, 0}, parameters[] = {3, 0, 0, 0};
    pop_success_rate rates[2]; // The civilian's and the villager's.
    pop_array adjustments;
    pop_object object;
    pop_input input;
    pop_bytes steps;
    pop_name bang;
    pop_bool has;
    size_t count;
    int problems = 0;
    double cost;
    float value;
    Game game;
    begin(&game, NULL, 1);
    play(&game, 10);
    CHECK(pop_world_reload(game.world, &source, 1, 1, count_problem, &problems, NULL) != POP_OK && problems == 1);
    source.data = text, source.length = sizeof text - 1;
    OK(pop_world_reload(game.world, &source, 1, 1, NULL, NULL, &adjustments));
    CHECK(adjustments.count && POP_ROW(pop_adjustment, adjustments, 0)->kind == POP_ADJUSTMENT_RESTARTED);
    OK(pop_content_destroy(game.content));
    OK(pop_world_content(game.world, &game.content));

    POP_INIT(input), POP_INIT(object);
    OK(pop_object_set_group(game.world, game.far, game.near));
    OK(pop_object_get(game.world, game.far, &object));
    bang = name(&game, "bang");
    CHECK(pop_content_stimulus_parameter(game.content, bang, name(&game, "alarm"), &count) != POP_OK);
    OK(pop_content_stimulus_parameter(game.content, bang, name(&game, "force"), &count));
    CHECK(parameters[count] == 3);
    input.stimulus_count = 1, input.stimulus_names = PACKED(&bang), input.stimulus_positions = PACKED(place);
    input.stimulus_parameters = PACKED(parameters), input.viewer_count = 1, input.viewer_positions = PACKED(place);
    OK(pop_world_step(game.world, &input, &game.output));
    obey(&game);
    play(&game, 10);
    OK(pop_object_fact(game.world, game.far, name(&game, "alarm"), &value));
    CHECK(value == 1 && object.leader == game.near);
    CHECK(has_note(&game, game.near, POP_TOPIC_STEP, "ring", POP_VERDICT_RUNNING));

    OK(pop_object_set_option(game.world, game.near, name(&game, "cower"), 1));
    OK(pop_object_has_option(game.world, game.near, name(&game, "cower"), &has));
    play(&game, 1);
    CHECK(has && has_note(&game, game.near, POP_TOPIC_OPTION, "cower", POP_VERDICT_RUNNING));
    CHECK(has_note(&game, game.near, POP_TOPIC_HISTORY, "calm", POP_VERDICT_NONE));

    OK(pop_world_freeze_learning(game.world, 1));
    OK(pop_world_set_success_rate(game.world, name(&game, "villager"), name(&game, "ring"), 0.5f));
    OK(pop_world_success_rates(game.world, rates, 2, &count));
    CHECK(count == 2 && rates[1].factor == 2);
    OK(pop_world_reset_learning(game.world));
    OK(pop_world_success_rates(game.world, rates, 2, &count));
    CHECK(rates[1].rate == 1);

    source.data = problem, source.length = sizeof problem - 1;
    OK(pop_plan_solve(&source, NULL, NULL, &cost, &steps));
    CHECK(cost == 2.5 && strcmp((char *)steps.data, "climb\n") == 0);
    OK(pop_bytes_free(&steps));
    end(&game);
    puts("ok");
    return 0;
}
