//! The table of calls that change a world. `persist/call.rs` makes their records and their replay from it, and the
//! fuzzer, which includes this file, makes its list of C calls.

/// Hands the table to the macro `$consumer`. Each row has:
///
/// - The call's number, and the arguments that are recorded. Stored recordings hold both, so neither ever changes, and
///   a number is never used again. Numbers 0 and 1 are the start and the end of a frame.
/// - `replay`: how the call is made again from those arguments.
/// - `fuzz`: the call's C function, with a `_` for each parameter.
macro_rules! call_table {
    ($consumer:ident) => {
        $consumer! {
            |world|

            2 => Create(object: NewObject<'a>) {
                replay: world.create(&object),
                fuzz: [pop_object_create(_, _, _)],
            }
            3 => Remove(object: ObjectId) {
                replay: world.remove(object),
                fuzz: [pop_object_remove(_, _)],
            }
            4 => Teleport(object: ObjectId, position: [f32; 3], facing: [f32; 3]) {
                replay: world.teleport(object, position, facing),
                fuzz: [pop_object_teleport(_, _, _, _)],
            }
            5 => KeepReal(object: ObjectId, keep: bool) {
                replay: world.keep_real(object, keep),
                fuzz: [pop_object_keep_real(_, _, _)],
            }
            6 => Suspend(object: ObjectId) {
                replay: world.suspend(object),
                fuzz: [pop_object_suspend(_, _)],
            }
            7 => Resume(object: ObjectId) {
                replay: world.resume(object),
                fuzz: [pop_object_resume(_, _)],
            }
            8 => SetUserData(object: ObjectId, user_data: u64) {
                replay: world.set_user_data(object, user_data),
                fuzz: [pop_object_set_user_data(_, _, _)],
            }
            9 => SetFact(write: FactValue) {
                replay: world.set_fact(write.object, write.fact, write.value),
                fuzz: [pop_object_set_fact(_, _, _, _)],
            }
            10 => AddStatic(object: NewStatic) {
                replay: world.add_static(&object),
                fuzz: [pop_world_add_static(_, _, _)],
            }
            11 => Load(save: Bytes<'a>) {
                replay: world.load(save.0),
                fuzz: [pop_world_load(_, _, _, _)],
            }
            12 => CloseLink(from: u32, to: u32, both_ways: bool, seconds: Option<f32>) {
                replay: world.close_link(from, to, both_ways, seconds),
                fuzz: [pop_world_close_link(_, _, _, _, _)],
            }
            13 => OpenLink(from: u32, to: u32, both_ways: bool) {
                replay: world.open_link(from, to, both_ways),
                fuzz: [pop_world_open_link(_, _, _, _)],
            }
            14 => SetGate(key: &'a str, state: GateState, seconds: Option<f32>) {
                replay: world.set_gate(key, state, seconds),
                fuzz: [pop_world_set_gate(_, _, _, _)],
            }
            15 => AddArea(area: Area, seconds: Option<f32>) {
                replay: world.add_area(area, seconds),
                fuzz: [pop_world_add_area(_, _, _, _)],
            }
            16 => RemoveArea(area: AreaId) {
                replay: world.remove_area(area),
                fuzz: [pop_world_remove_area(_, _)],
            }
            17 => Send(object: ObjectId, errand: Errand) {
                replay: world.send(object, &errand),
                fuzz: [pop_object_send(_, _, _)],
            }
            18 => Recall(object: ObjectId) {
                replay: world.recall(object),
                fuzz: [pop_object_recall(_, _)],
            }
            19 => SetProfile(object: ObjectId, profile: Name) {
                replay: world.set_profile(object, profile),
                fuzz: [pop_object_set_profile(_, _, _)],
            }
            20 => SwapLevel(level: Bytes<'a>) {
                replay: world.swap_level(prepare_level(world, level.0)?),
                // The fuzzer cannot make the handle that `pop_world_swap_level` takes.
                fuzz: [],
            }
            21 => AddTile(tile: Bytes<'a>) {
                replay: world.add_tile(tile.0),
                fuzz: [pop_world_add_tile(_, _, _, _)],
            }
            22 => AddProp(prop: Prop) {
                replay: world.add_prop(&prop),
                fuzz: [pop_world_add_prop(_, _, _)],
            }
            23 => MoveProp(prop: PropId, position: [f32; 3], facing: [f32; 3]) {
                replay: world.move_prop(prop, position, facing),
                fuzz: [pop_world_move_prop(_, _, _, _)],
            }
            24 => RemoveProp(prop: PropId) {
                replay: world.remove_prop(prop),
                fuzz: [pop_world_remove_prop(_, _)],
            }
            25 => DestroyCovers(centre: [f32; 3], radius: f32) {
                replay: world.destroy_covers(centre, radius),
                fuzz: [pop_world_destroy_covers(_, _, _)],
            }
            26 => Reload(sources: Cow<'a, [Source]>) {
                replay: world.reload(&sources),
                // The fuzzer cannot make the sources that `pop_world_reload` takes.
                fuzz: [],
            }
            27 => SetOption(object: ObjectId, option: Name, has: bool) {
                replay: world.set_option(object, option, has),
                fuzz: [pop_object_set_option(_, _, _, _)],
            }
            28 => SetGroup(object: ObjectId, other: ObjectId) {
                replay: world.set_group(object, other),
                fuzz: [pop_object_set_group(_, _, _)],
            }
            29 => SetSuccessRate(type_name: Name, action: Name, rate: f32) {
                replay: world.set_success_rate(type_name, action, rate),
                fuzz: [pop_world_set_success_rate(_, _, _, _)],
            }
            30 => FreezeLearning(frozen: bool) {
                replay: world.freeze_learning(frozen),
                fuzz: [pop_world_freeze_learning(_, _)],
            }
            31 => ResetLearning {
                replay: world.reset_learning(),
                fuzz: [pop_world_reset_learning(_)],
            }
            32 => AddPosition(position: Position) {
                replay: world.add_position(&position),
                fuzz: [pop_world_add_position(_, _, _)],
            }
            33 => AddVolume(volume: Volume, seconds: Option<f32>) {
                replay: world.add_volume(&volume, seconds),
                fuzz: [pop_world_add_volume(_, _, _, _)],
            }
            34 => RemoveVolume(volume: VolumeId) {
                replay: world.remove_volume(volume),
                fuzz: [pop_world_remove_volume(_, _)],
            }
            35 => Post(object: ObjectId, post: Post) {
                replay: world.post(object, &post),
                fuzz: [pop_object_post(_, _, _)],
            }
            36 => AddThreat(object: ObjectId, other: ObjectId, amount: f32) {
                replay: world.add_threat(object, other, amount),
                fuzz: [pop_object_add_threat(_, _, _, _)],
            }
            37 => FixThreat(object: ObjectId, other: ObjectId, threat: Option<f32>) {
                replay: world.fix_threat(object, other, threat),
                fuzz: [pop_object_fix_threat(_, _, _, _, _)],
            }
            38 => SetEnabled(key: &'a str, enabled: bool) {
                replay: world.set_enabled(key, enabled),
                fuzz: [pop_world_set_enabled(_, _, _)],
            }
            39 => AddSpawner(marker: Marker) {
                replay: world.add_spawner(&marker),
                fuzz: [pop_world_add_spawner(_, _)],
            }
            40 => WakeSpawner(key: &'a str) {
                replay: world.wake_spawner(key),
                fuzz: [pop_world_wake_spawner(_, _)],
            }
            41 => SetLabel(object: ObjectId, label: Name, has: bool) {
                replay: world.set_label(object, label, has),
                fuzz: [pop_object_set_label(_, _, _, _)],
            }
            42 => Mount(object: ObjectId, parent: ObjectId, drives: bool) {
                replay: world.mount(object, parent, drives),
                fuzz: [pop_object_mount(_, _, _, _)],
            }
            43 => Dismount(object: ObjectId) {
                replay: world.dismount(object),
                fuzz: [pop_object_dismount(_, _)],
            }
            44 => Acquire(object: ObjectId, quest: u64) {
                replay: world.quest_acquire(object, quest),
                fuzz: [pop_quest_acquire(_, _, _)],
            }
            45 => Release(object: ObjectId) {
                replay: world.quest_release(object),
                fuzz: [pop_quest_release(_, _)],
            }
            46 => PushGoal(object: ObjectId, goal: QuestGoal) {
                replay: world.quest_push_goal(object, &goal),
                fuzz: [pop_quest_push_goal(_, _, _)],
            }
            47 => ClearGoals(object: ObjectId) {
                replay: world.quest_clear_goals(object),
                fuzz: [pop_quest_clear_goals(_, _)],
            }
            48 => SetSchedule(object: ObjectId, schedule: Name) {
                replay: world.quest_set_schedule(object, schedule),
                fuzz: [pop_quest_set_schedule(_, _, _)],
            }
            49 => Skip(seconds: f32) {
                replay: world.skip(seconds),
                fuzz: [pop_world_skip(_, _)],
            }
            50 => PreRoll(steps: u32) {
                replay: world.pre_roll(steps),
                fuzz: [pop_world_pre_roll(_, _)],
            }
            51 => GiveOrder(object: ObjectId, order: Directive) {
                replay: world.give_order(object, &order),
                fuzz: [pop_object_give_order(_, _, _)],
            }
            52 => GiveObjective(object: ObjectId, objective: Directive) {
                replay: world.give_objective(object, &objective),
                fuzz: [pop_object_give_objective(_, _, _)],
            }
            53 => ClearOrders(object: ObjectId) {
                replay: world.clear_orders(object),
                fuzz: [pop_object_clear_orders(_, _)],
            }
            54 => ClearObjectives(object: ObjectId) {
                replay: world.clear_objectives(object),
                fuzz: [pop_object_clear_objectives(_, _)],
            }
            55 => SetHostile(faction: Name, other: Name, hostile: bool) {
                replay: world.set_hostile(faction, other, hostile),
                fuzz: [pop_world_set_hostile(_, _, _, _)],
            }
            56 => HandToPlayer(object: ObjectId) {
                replay: world.hand_to_player(object),
                fuzz: [pop_object_hand_to_player(_, _)],
            }
            57 => HandToAi(object: ObjectId, busy_seconds: f32) {
                replay: world.hand_to_ai(object, busy_seconds),
                fuzz: [pop_object_hand_to_ai(_, _, _)],
            }
            58 => SetTargeting(object: ObjectId, targeting: Targeting) {
                replay: world.set_targeting(object, targeting),
                fuzz: [pop_object_set_targeting(_, _, _, _)],
            }
            59 => SetPreference(object: ObjectId, option: Name, preference: Preference) {
                replay: world.set_preference(object, option, preference),
                fuzz: [pop_object_set_preference(_, _, _, _)],
            }
            60 => UseOption(object: ObjectId, option: Name) {
                replay: world.use_option(object, option),
                fuzz: [pop_object_use_option(_, _, _, _)],
            }
        }
    };
}

pub(crate) use call_table;
