// A player and a porter walk round the wall of a yard, where a watchman sounds his horn and opens fire. Behind the
// wall a farmhand does his chores.
//
// Usage: game DATA_FOLDER OUT_FOLDER

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "populace.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define COLUMN(rows, field) ((pop_column){&(rows)[0].field, sizeof(rows)[0]})

enum { RATE = 30, HALF = 15 * RATE };
static const float STEP = 1.0f / RATE, BLAST_SECONDS = 0.4f, NEAR = 12;

// An object's user data is its role, since that outlasts any load. Zero is left for strangers.
enum { PLAYER = 1, PORTER, FARMHAND, WATCHMAN, ROLES };

typedef struct {
    pop_object_id object; // Zero while the role has no body.
    float position[3], facing[3];
    pop_command_id action; // Zero unless the game owes an outcome.
    pop_name action_name;
    float action_left;
} Body;

typedef struct {
    pop_world *world;
    Body bodies[ROLES];
    int frame;
    struct { int frames, frames_near, shots, blasts, horns_done, water, hens, frames_on_beat, faults; } seen;
} Game;

static pop_level *level;
static pop_content *content;
static struct { pop_name shoot, shot, horn, blasts, water, hens; } names;

static void require(bool holds, const char *what, const char *detail) {
    if (holds) return;
    fprintf(stderr, "%s: %s\n", what, detail);
    exit(2);
}

static void check(pop_status status) { require(status == POP_OK, "populace", pop_last_error()); }

static FILE *open_in(const char *folder, const char *name, const char *mode) {
    char path[4096];
    const int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    require(length > 0 && (size_t)length < sizeof path, "the path is too long", name);
    return fopen(path, mode);
}

// Gives null if there is no such file.
static void *read_file(const char *folder, const char *name, size_t *length) {
    FILE *file = open_in(folder, name, "rb");
    if (!file) return NULL;
    const long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    require(size >= 0, "cannot read", name);
    rewind(file);
    *length = (size_t)size;
    void *data = malloc(*length + 1);
    require(data && fread(data, 1, *length, file) == *length, "cannot read", name);
    fclose(file);
    return data;
}

static void read_data(const char *folder) {
    static const char *const files[] = {"content/farm.toml", "content/party.toml", "content/watch.toml"};
    pop_source sources[COUNT(files)];
    void *texts[COUNT(files)];
    for (size_t nth = 0; nth < COUNT(files); nth++) {
        POP_INIT(sources[nth]);
        sources[nth].name = files[nth];
        sources[nth].data = texts[nth] = read_file(folder, files[nth], &sources[nth].length);
        require(texts[nth] != NULL, "cannot open", files[nth]);
    }
    check(pop_content_parse(sources, COUNT(files), true, NULL, NULL, &content));
    for (size_t nth = 0; nth < COUNT(files); nth++) free(texts[nth]);
    check(pop_content_name(content, "shoot", &names.shoot));
    check(pop_content_name(content, "shot", &names.shot));
    check(pop_content_name(content, "sound_horn", &names.horn));
    check(pop_content_name(content, "blasts", &names.blasts));
    check(pop_content_name(content, "fetch_water", &names.water));
    check(pop_content_name(content, "feed_hens", &names.hens));

    size_t length = 0;
    void *bytes = read_file(folder, "yard.level", &length);
    require(bytes != NULL, "cannot open", "yard.level");
    check(pop_level_from_bytes(bytes, length, &level));
    free(bytes);
}

static Game empty_game(void) {
    pop_settings settings;
    POP_INIT(settings);
    check(pop_settings_default(&settings, true));
    settings.hour = 9;
    settings.seed = 7;
    settings.objects = 16;
    Game game = {0};
    check(pop_world_create(NULL, level, content, &settings, &game.world));
    return game;
}

static void place(Body *body, pop_object_id object, const float *position, const float *facing) {
    body->object = object;
    memcpy(body->position, position, sizeof body->position);
    memcpy(body->facing, facing, sizeof body->facing);
}

static Body *body_of(Game *game, uint64_t role) { return role && role < ROLES ? &game->bodies[role] : NULL; }

static pop_object_id create(Game *game, int role, const char *type, float x, float z) {
    pop_new_object description;
    POP_INIT(description);
    description.type_name = type;
    description.user_data = (uint64_t)role;
    description.position[0] = x;
    description.position[2] = z;
    description.facing[2] = 1;
    description.own_body = description.suspended = role == PLAYER;
    pop_object_id object;
    check(pop_object_create(game->world, &description, &object));
    if (description.own_body) place(&game->bodies[role], object, description.position, description.facing);
    return object;
}

static Game new_game(void) {
    Game game = empty_game();
    const pop_object_id player = create(&game, PLAYER, "player", 6, 14);
    check(pop_object_set_group(game.world, create(&game, PORTER, "porter", 6, 11), player));
    check(pop_object_hand_to_player(game.world, player));
    create(&game, FARMHAND, "farmhand", 7, 8);
    create(&game, WATCHMAN, "watchman", 24, 8);
    return game;
}

static float parameter(const pop_command *command, pop_name name) {
    for (size_t nth = 0; nth < COUNT(command->parameters); nth++) {
        if (command->parameters[nth].name == name) return command->parameters[nth].number;
    }
    return 0;
}

static void start_action(Game *game, Body *body, const pop_command *command) {
    float seconds = pop_content_stand_in(content, command->name);
    if (command->name == names.horn) {
        game->seen.blasts = (int)parameter(command, names.blasts);
        seconds = (float)game->seen.blasts * BLAST_SECONDS;
    }
    // What loops is ended by a cancellation, and not by the game.
    body->action = command->loops ? 0 : command->id;
    body->action_name = command->name;
    body->action_left = seconds - command->elapsed;
}

static void obey(Game *game, pop_array commands) {
    for (size_t row = 0; row < commands.count; row++) {
        const pop_command *command = POP_ROW(pop_command, commands, row);
        Body *body = body_of(game, command->user_data);
        if (!body) continue;
        switch (command->kind) {
        case POP_COMMAND_SPAWN:
        case POP_COMMAND_TELEPORT: place(body, command->object, command->position, command->facing); break;
        case POP_COMMAND_RELEASE: *body = (Body){0}; break;
        case POP_COMMAND_START_ACTION: start_action(game, body, command); break;
        case POP_COMMAND_CANCEL_ACTION:
            if (body->action == command->id) body->action = 0;
            break;
        default: break;
        }
    }
}

// The player goes 16 m along the wall, and then 22 m past its end.
static void walk_player(Game *game) {
    Body *player = &game->bodies[PLAYER];
    const float walked = 2 * STEP * (float)game->frame;
    const bool turned = walked > 16;
    player->position[0] = 6 + (!turned ? 0 : walked < 38 ? walked - 16 : 22);
    player->position[2] = 14 + (turned ? 16 : walked);
    player->facing[0] = turned;
    player->facing[2] = !turned;
}

static void observe(Game *game, const pop_output *output) {
    for (size_t row = 0; row < output->events.count; row++) {
        const pop_event *event = POP_ROW(pop_event, output->events, row);
        game->seen.water += event->kind == POP_EVENT_NEED_MET && event->name == names.water;
        game->seen.hens += event->kind == POP_EVENT_NEED_MET && event->name == names.hens;
        game->seen.horns_done += event->kind == POP_EVENT_TASK_DONE && event->name == names.horn;
    }
    for (size_t row = 0; row < output->bad_rows.count; row++) {
        game->seen.faults += POP_ROW(pop_bad_row, output->bad_rows, row)->fault != POP_FAULT_NOT_OPEN;
    }
    const Body *player = &game->bodies[PLAYER], *porter = &game->bodies[PORTER];
    const float x = porter->position[0] - player->position[0], z = porter->position[2] - player->position[2];
    game->seen.frames_near += porter->object && x * x + z * z < NEAR * NEAR;
    game->seen.frames++;
}

static void step(Game *game) {
    Body poses[ROLES];
    struct { pop_command_id command; uint32_t kind; } outcomes[ROLES];
    Body shooters[ROLES];
    pop_name noises[ROLES];
    pop_input input;
    pop_output output;
    POP_INIT(input);
    POP_INIT(output);

    game->frame++;
    walk_player(game);
    for (int role = PLAYER; role < ROLES; role++) {
        Body *body = &game->bodies[role];
        if (!body->object) continue;
        poses[input.pose_count++] = *body;
        if (!body->action || (body->action_left -= STEP) > 0) continue;
        outcomes[input.outcome_count].command = body->action;
        outcomes[input.outcome_count++].kind = POP_OUTCOME_DONE;
        body->action = 0;
        if (body->action_name == names.shoot) {
            game->seen.shots += role == WATCHMAN;
            noises[input.stimulus_count] = names.shot;
            shooters[input.stimulus_count++] = *body;
        }
    }
    input.seconds = STEP;
    input.viewer_count = 1;
    input.viewer_positions.data = game->bodies[PLAYER].position;
    input.viewer_facings.data = game->bodies[PLAYER].facing;
    input.pose_objects = COLUMN(poses, object);
    input.pose_positions = COLUMN(poses, position);
    input.pose_facings = COLUMN(poses, facing);
    input.outcome_commands = COLUMN(outcomes, command);
    input.outcome_kinds = COLUMN(outcomes, kind);
    input.stimulus_names.data = noises;
    input.stimulus_positions = COLUMN(shooters, position);
    input.stimulus_sources = COLUMN(shooters, object);
    check(pop_world_step(game->world, &input, &output));

    obey(game, output.commands);
    for (size_t row = 0; row < output.intents.count; row++) {
        const pop_intent *intent = POP_ROW(pop_intent, output.intents, row);
        Body *body = body_of(game, intent->user_data);
        if (!body || !body->object) continue;
        for (int axis = 0; axis < 3; axis++) body->position[axis] += intent->velocity[axis] * STEP;
        memcpy(body->facing, intent->facing, sizeof body->facing);
        game->seen.frames_on_beat += intent->user_data == WATCHMAN && intent->gait == POP_GAIT_WALK && !intent->target;
    }
    observe(game, &output);
}

// `recording` may be null.
static void play(Game *game, int frames, FILE *recording) {
    while (frames-- > 0) {
        step(game);
        if (!recording) continue;
        pop_array bytes;
        check(pop_world_take_recording(game->world, &bytes));
        if (bytes.count) fwrite(bytes.data, 1, bytes.count, recording);
    }
    check(pop_world_validate(game->world));
}

// The game's own state is only how far the player's walk has come. It is text, so that any machine can read it.
static void save(const Game *game, const char *folder) {
    char frame[16];
    snprintf(frame, sizeof frame, "%d", game->frame);
    pop_bytes bytes;
    check(pop_world_save(game->world, frame, strlen(frame), &bytes));
    FILE *file = open_in(folder, "game.save", "wb");
    require(file && fwrite(bytes.data, bytes.length, 1, file) && !fclose(file), "cannot write", "game.save");
    check(pop_bytes_free(&bytes));
}

// Gives false if the folder has no save.
static bool load(Game *game, const char *folder, bool *exact) {
    size_t length = 0;
    void *bytes = read_file(folder, "game.save", &length);
    if (!bytes) return false;
    *game = empty_game();
    pop_bytes frame;
    pop_loaded loaded;
    POP_INIT(loaded);
    check(pop_save_attachment(bytes, length, &frame));
    check(pop_world_load(game->world, bytes, length, &loaded));
    game->frame = atoi((const char *)frame.data);
    check(pop_bytes_free(&frame));
    free(bytes);
    *exact = loaded.exact;
    obey(game, loaded.commands);

    // No command brings back the player's body.
    for (size_t row = 0; row < loaded.own_bodies.count; row++) {
        const pop_object_id id = *POP_ROW(pop_object_id, loaded.own_bodies, row);
        pop_object object;
        POP_INIT(object);
        check(pop_object_get(game->world, id, &object));
        Body *body = body_of(game, object.user_data);
        if (body) place(body, id, object.position, object.facing);
    }
    return true;
}

static bool report(bool holds, const char *what, int count, const char *unit) {
    printf("%s: %s (%d %s)\n", holds ? "ok" : "FAILED", what, count, unit);
    return holds;
}

static bool porter_kept_near(const Game *game) { return game->seen.frames_near >= game->seen.frames * 3 / 4; }

// A load that is not exact starts everyone afresh, so this asks only for what comes about either way.
static bool go_on(Game *game, const char *what, bool exact, int frames) {
    play(game, frames, NULL);
    bool sound = game->seen.shots > 0 && porter_kept_near(game) && !game->seen.faults;
    for (int role = PLAYER; role < ROLES; role++) sound = sound && game->bodies[role].object;
    check(pop_world_destroy(game->world));
    return report(sound, what, game->seen.shots, exact ? "shots after an exact load" : "shots after an inexact load");
}

int main(int argc, char **argv) {
    require(argc == 3, "usage", "game DATA_FOLDER OUT_FOLDER");
    const char *data = argv[1], *out = argv[2];
    read_data(data);

    // This world plays both halves, and a fresh one plays the second again.
    Game game = new_game();
    FILE *recording = open_in(out, "game.recording", "wb");
    require(recording != NULL, "cannot write", "game.recording");
    check(pop_world_start_recording(game.world, RATE));
    play(&game, HALF, recording);
    save(&game, out);
    play(&game, HALF, recording);
    require(!ferror(recording) && !fclose(recording), "cannot write", "game.recording");
    check(pop_world_destroy(game.world));

    const int shots = game.seen.shots, chores = game.seen.water + game.seen.hens;
    bool ok = report(game.seen.frames_on_beat > 2 * RATE && shots, "the watchman patrolled and shot", shots, "shots");
    ok &= report(game.seen.water && game.seen.hens, "the farmhand met both needs", chores, "chores");
    ok &= report(porter_kept_near(&game), "the porter stayed near", game.seen.frames_near, "frames");
    ok &= report(game.seen.horns_done && game.seen.blasts == 3, "the horn was sounded", game.seen.blasts, "blasts");
    ok &= report(!game.seen.faults, "all input was taken", game.seen.faults, "bad rows");

    bool exact;
    require(load(&game, out, &exact), "cannot open", "game.save");
    ok &= go_on(&game, "the new save went on", exact, HALF);
    if (load(&game, data, &exact)) ok &= go_on(&game, "the stored save went on", exact, 10 * RATE);

    check(pop_content_destroy(content));
    check(pop_level_destroy(level));
    return ok ? 0 : 1;
}
