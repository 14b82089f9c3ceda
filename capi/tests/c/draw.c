// Debug drawing from C.

#include "game.h"

int main(void) {
    pop_draw_filter filter;
    pop_drawing drawing;
    pop_canvas *canvas;
    int named = 0;
    Game game;
    begin(&game, NULL, 1);
    play(&game, 600);
    POP_INIT(filter), POP_INIT(drawing);
    OK(pop_canvas_create(&canvas));
    OK(pop_world_draw(game.world, &filter, canvas, &drawing));
    for (size_t row = 0; row < drawing.labels.count; row++) {
        const pop_drawn_label *label = POP_ROW(pop_drawn_label, drawing.labels, row);
        named += label->object == game.guard && strncmp(drawing.text + label->start, "guard ", 6) == 0;
    }
    CHECK(named == 1 && drawing.lines.count > 39);

    filter.categories = 1u << POP_DRAW_NETWORK, filter.centre[0] = 102, filter.radius = 4;
    OK(pop_world_draw(game.world, &filter, canvas, &drawing));
    CHECK(drawing.lines.count == 3 && !drawing.shapes.count && POP_ROW(pop_drawn_line, drawing.lines, 0)->from[0] > 90);

    filter.categories = 1u << POP_DRAW_CONES, filter.object = game.guard;
    OK(pop_world_draw(game.world, &filter, canvas, &drawing));
    CHECK(drawing.shapes.count && POP_ROW(pop_drawn_shape, drawing.shapes, 0)->kind == POP_SHAPE_SECTOR);
    filter.radius = -1;
    FAILS(pop_world_draw(game.world, &filter, canvas, &drawing), POP_ERROR_INVALID, "radius");
    OK(pop_canvas_destroy(canvas));
    end(&game);
    puts("ok");
    return 0;
}
