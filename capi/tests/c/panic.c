// One of two worlds panics. With `panic=abort`, the process stops after the handler's line.

#include "game.h"

static void on_fault(void *user, const char *message) {
    fprintf(user, "fault: %s\n", message);
    fflush(user);
}

int main(void) {
    Game broken, sound;
    pop_input input;
    pop_array recorded;
    OK(pop_set_panic_handler(on_fault, stdout));
    begin(&broken, NULL, 1);
    begin(&sound, NULL, 1);
    OK(pop_world_start_recording(broken.world, 1));
    FAILS(pop_world_simulate_panic(broken.world), POP_ERROR_PANIC, "the host asked for this");
    POP_INIT(input);
    FAILS(pop_object_remove(sound.world, 5), POP_ERROR_STALE, "does not exist");
    FAILS(pop_world_step(broken.world, &input, &broken.output), POP_ERROR_PANIC, "the host asked for this");
    OK(pop_world_take_recording(broken.world, &recorded));
    CHECK(recorded.count > 0);
    play(&sound, 60);
    end(&broken);
    end(&sound);
    puts("ok");
}
