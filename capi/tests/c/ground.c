// Baking from vertex arrays, streaming, props, and questions about the result.

#include "game.h"

static const float west[] = {5, 0, 5}, east[] = {15, 0, 5}, along_x[] = {1, 0, 0};

static void count_cover(void *count, const pop_position *position) {
    *(int *)count += position->height == POP_COVER_HIGH && !position->player_only;
}

static void count_mud(void *count, const pop_polygon *polygon) {
    *(int *)count += polygon->corner_count == 3 && polygon->walls[0] && strcmp(polygon->property, "mud") == 0;
}

static void count_guards(void *count, const pop_marker *marker) {
    *(int *)count += marker->kind == POP_MARKER_SPAWNER && strcmp(marker->what, "guard") == 0 ? (int)marker->count : 0;
}

// A floor of 20 by 10 m with a pane of glass across most of it, and an island of the game's own navmesh.
static pop_level *bake(void) {
    const struct { float position[3]; uint32_t colour; } vertices[] = {
        {{0, 0, 0}, 0},  {{0, 0, 10}, 0}, {{20, 0, 10}, 0}, {{20, 0, 0}, 0},
        {{10, 0, 0}, 0}, {{10, 0, 8}, 0}, {{10, 3, 8}, 0},  {{10, 3, 0}, 0}};
    const uint32_t triangles[4][3] = {{0, 1, 2}, {0, 2, 3}, {4, 5, 6}, {4, 6, 7}}, sides = 3;
    const float island[3][3] = {{0, 0, 20}, {0, 0, 25}, {5, 0, 20}};
    const char marks[] = "meshes.pane = ['see_through']";
    pop_source source = {sizeof source, "marks.toml", marks, sizeof marks - 1};
    pop_agent_size sizes[] = {{sizeof *sizes, 0, 0, 0.5f, 0}, {sizeof *sizes, 1.2f, 2, 0.5f, 45}};
    pop_position cover = {sizeof cover, {1, 0, 21}, {1, 0, 0}, 1, POP_COVER_HIGH, POP_FIRE_LEFT, 0};
    pop_geometry *geometry;
    pop_level_builder *builder;
    pop_level *level;
    pop_marker camp;
    pop_mesh mesh;
    pop_bake how;
    POP_INIT(mesh), POP_INIT(camp), POP_INIT(how);
    OK(pop_geometry_create(&geometry));
    FAILS(pop_geometry_import(geometry, "gone.obj", 1, POP_UP_Y, 0), POP_ERROR_INVALID, "gone.obj");
    FAILS(pop_bake_run(geometry, NULL, NULL, NULL, NULL, &builder), POP_ERROR_INVALID, "no triangles");
    mesh.vertex_count = 8, mesh.vertices = COLUMN(vertices, position), mesh.triangle_count = 2;
    mesh.name = "floor", mesh.triangles = PACKED(triangles);
    OK(pop_geometry_add_mesh(geometry, &mesh));
    mesh.name = "pane", mesh.triangles = PACKED(triangles + 2);
    OK(pop_geometry_add_mesh(geometry, &mesh));
    OK(pop_geometry_add_markers(geometry, &source));
    camp.kind = POP_MARKER_SPAWNER, camp.key = "first", camp.what = "guard", camp.count = 3;
    OK(pop_geometry_add_marker(geometry, &camp));
    how.agents = sizes, how.agent_count = 2;
    OK(pop_bake_run(geometry, &how, NULL, NULL, NULL, &builder));
    camp.key = "second";
    OK(pop_level_builder_add_marker(builder, &camp));
    OK(pop_level_builder_add_polygons(builder, 1, PACKED(&sides), PACKED(island), "mud", 0.3f));
    OK(pop_level_builder_add_positions(builder, &cover, 1));
    OK(pop_level_builder_build(builder, NULL, NULL, NULL, &level));
    OK(pop_level_builder_destroy(builder));
    OK(pop_geometry_destroy(geometry));
    return level;
}

static void asking(const pop_level *level) {
    const float eyes[2][3] = {{5, 1, 5}, {15, 1, 5}}, gap[] = {10, 0, 9}, away[] = {3, 0, 2};
    float points[8][3], portals[8][6], cost;
    int covers = 0, mud = 0, guards = 0;
    uint64_t id;
    pop_bool clear[2];
    pop_world *world;
    pop_travel wide;
    pop_path path;
    pop_spot spot;
    pop_prop crate;
    POP_INIT(wide), POP_INIT(path), POP_INIT(spot), POP_INIT(crate);
    OK(pop_world_for_tools(NULL, level, &world));
    OK(pop_world_path(world, NULL, west, east, *points, 8, *portals, 8, &path));
    OK(pop_world_path_costs(world, NULL, west, 1, PACKED(east), &cost));
    CHECK(path.cost > 12 && path.cost < 13 && cost == path.cost && points[1][2] > 8 && path.portal_count > 0);
    wide.radius = 1.2f;
    OK(pop_world_path(world, &wide, west, east, NULL, 0, NULL, 0, &path));
    CHECK(path.count == 0);
    OK(pop_world_walk_line(world, NULL, west, east, &spot));
    CHECK(spot.found && !spot.clear && spot.point[0] > 9 && spot.point[0] < 10);
    OK(pop_world_random_point(world, NULL, west, 1, 7, &spot));
    CHECK(spot.found && spot.point[0] >= 4 && spot.point[0] <= 6);
    OK(pop_world_test_lines(world, POP_LINE_SIGHT, 1, PACKED(eyes), PACKED(eyes + 1), clear));
    OK(pop_world_test_lines(world, POP_LINE_FIRE, 1, PACKED(eyes), PACKED(eyes + 1), clear + 1));
    OK(pop_world_polygons(world, west, 99, count_mud, &mud));
    OK(pop_world_markers(world, count_guards, &guards));
    OK(pop_world_destroy_covers(world, west, 12));
    OK(pop_world_positions(world, west, 99, count_cover, &covers));
    CHECK(clear[0] && !clear[1] && mud == 1 && guards == 6 && covers == 1);

    memcpy(crate.position, gap, sizeof gap);
    crate.size[0] = crate.size[1] = crate.size[2] = 2;
    OK(pop_world_add_prop(world, &crate, &id));
    OK(pop_world_nearest_point(world, NULL, gap, 0.5f, &spot));
    CHECK(!spot.found);
    OK(pop_world_move_prop(world, id, away, along_x));
    OK(pop_world_nearest_point(world, NULL, gap, 0.5f, &spot));
    CHECK(spot.found);
    OK(pop_world_remove_prop(world, id));
    FAILS(pop_world_remove_prop(world, id), POP_ERROR_INVALID, "removed");
    OK(pop_world_destroy(world));
}

// The game streams the tiles and finds the paths of a guard, who goes where the game says that it is nearest.
static void hosting(const pop_level *level) {
    const char text[] = "profiles.own = { costs = { ground = 1 }, host_moves = true }\n"
                        "types.guard = { faction = 'garrison', tree = 'guard', profile = 'own', sight = {} }\n"
                        "position_queries.firing_cover.must_aim = false";
    const pop_source source = {sizeof source, "own.toml", text, sizeof text - 1};
    static Game game;
    pop_path_question question;
    const pop_command *move = NULL;
    const float costs[8] = {-1, 3, -1, -1, -1, -1, -1, -1};
    pop_input input;
    pop_stats stats;
    POP_INIT(input), POP_INIT(game.output), POP_INIT(stats);
    OK(pop_level_without_tiles(level, &game.level));
    OK(pop_content_parse(&source, 1, 1, NULL, NULL, &game.content));
    OK(pop_world_create(NULL, game.level, game.content, NULL, &game.world));
    OK(pop_world_set_enabled(game.world, "first", 0));
    OK(pop_world_set_enabled(game.world, "second", 0));
    game.guard = create(&game, "guard", 2);
    create(&game, "player", 19);
    while (game.output.path_questions.count == 0 && game.frame < 200) {
        play(&game, 1);
        for (size_t row = 0; row < game.output.tiles.count; row++) {
            pop_array tile;
            OK(pop_level_tile(level, *POP_ROW(uint32_t, game.output.tiles, row), &tile));
            OK(pop_world_add_tile(game.world, tile.data, tile.count, NULL));
        }
    }
    OK(pop_world_stats(game.world, &stats));
    pop_memory memory;
    POP_INIT(memory);
    OK(pop_world_memory(game.world, &memory));
    CHECK(game.output.path_questions.count == 1 && stats.tiles > 0 && memory.navmesh > 0);
    question = *POP_ROW(pop_path_question, game.output.path_questions, 0);
    input.seconds = 0.02f, input.viewer_count = 1, input.viewer_positions = PACKED(west);
    input.path_answer_count = 1, input.path_answer_tickets = PACKED(&question.ticket), input.path_answer_costs = PACKED(costs);
    for (int frame = 0; frame < 20 && !move; frame++, input.path_answer_count = 0) {
        OK(pop_world_step(game.world, &input, &game.output));
        move = game.output.commands.count ? POP_ROW(pop_command, game.output.commands, 0) : NULL;
    }
    CHECK(move && move->kind == POP_COMMAND_MOVE && memcmp(move->destination, question.goals[1], sizeof west) == 0);
    end(&game);
}

// The segment through the pane, in a world that has no tile in memory.
static uint32_t shot_through_pane(const pop_level *level) {
    const float eyes[2][3] = {{5, 1, 5}, {15, 1, 5}};
    uint32_t state;
    pop_bool clear;
    pop_content *content;
    pop_world *world;
    OK(pop_content_parse(NULL, 0, 1, NULL, NULL, &content));
    OK(pop_world_create(NULL, level, content, NULL, &world));
    OK(pop_world_classify_lines(world, POP_LINE_FIRE, 1, PACKED(eyes), PACKED(eyes + 1), &state));
    OK(pop_world_test_lines(world, POP_LINE_FIRE, 1, PACKED(eyes), PACKED(eyes + 1), &clear));
    CHECK(!clear);
    OK(pop_world_destroy(world));
    OK(pop_content_destroy(content));
    return state;
}

static void absent_tiles(const pop_level *level) {
    pop_level *bare;
    OK(pop_level_without_tiles(level, &bare));
    CHECK(shot_through_pane(level) == POP_LINE_BLOCKED && shot_through_pane(bare) == POP_LINE_UNKNOWN);
    OK(pop_level_destroy(bare));
}

static void unity(const pop_level *level) {
    const float mirrored[] = {-5, 0, 5};
    pop_world *world;
    pop_host host;
    pop_spot spot;
    POP_INIT(host), POP_INIT(spot);
    host.axes[0] = POP_AXIS_MINUS_X, host.axes[1] = POP_AXIS_PLUS_Y;
    FAILS(pop_world_for_tools(&host, level, &world), POP_ERROR_INVALID, "pop_host.axes");
    host.axes[2] = POP_AXIS_PLUS_Z;
    OK(pop_world_for_tools(&host, level, &world));
    OK(pop_world_nearest_point(world, NULL, mirrored, 0.5f, &spot));
    CHECK(spot.found && spot.point[0] == -5 && spot.point[2] == 5);
    OK(pop_world_destroy(world));
}

static void keep_link(void *last, const pop_link *link) { *(pop_link *)last = *link; }

static void links_and_corpses(void) {
    const float beside[] = {12, 0, 1};
    Game game;
    pop_link link;
    begin(&game, NULL, 1);
    OK(pop_world_links(game.world, beside, 1.5f, keep_link, &link));
    CHECK(link.from == 3 && link.to == 2 && link.to_position[0] == 10 && link.gate == POP_NO_PLACE && !link.closed);
    OK(pop_world_close_link(game.world, link.from, link.to, 1, 0));
    OK(pop_world_links(game.world, beside, 1.5f, keep_link, &link));
    CHECK(link.closed && !link.one_way);

    int corpses = 0;
    OK(pop_object_set_fact(game.world, game.near, name(&game, "health"), 0));
    // The guard's health is the number of the frame.
    game.frame = 1;
    while (game.frame < 30) {
        play(&game, 1);
        for (size_t row = 0; row < game.output.commands.count; row++) {
            const pop_command *command = POP_ROW(pop_command, game.output.commands, row);
            CHECK(command->dead == (command->kind == POP_COMMAND_SPAWN && command->object == game.near));
            corpses += command->dead;
        }
    }
    CHECK(corpses == 1);
    end(&game);
}

int main(void) {
    pop_level *level = bake();
    asking(level);
    hosting(level);
    absent_tiles(level);
    unity(level);
    links_and_corpses();
    OK(pop_level_destroy(level));
    puts("ok");
}
