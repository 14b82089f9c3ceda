//! What the host can change about how NPCs decide: content, options, groups and what types have learnt.

use std::ffi::c_void;

use populace::Plan;

use crate::api::objects::change::pop_object_id;
use crate::content::{pop_name, pop_problem_fn, pop_source, with_sources};
use crate::ffi::pointer::{list_out, optional_out, out, pop_array, pop_bool, pop_bytes};
use crate::ffi::status::{guard, pop_status};
use crate::persist::save::Report;
use crate::world::{change, hold, pop_world, read};

/// Compiles sources as `pop_content_parse` does, and puts them in the place of the content of `world`.
///
/// Each name keeps its number, and `pop_world_content` has the new ones. Objects keep their bodies, facts, needs and
/// inventories. A real NPC goes on where it was if its tree, its option and its plan are written as before, and otherwise
/// starts its tree afresh. `adjustments`, which may be null, gets rows of `pop_adjustment` as for a load.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_reload(
    world: *mut pop_world,
    sources: *const pop_source,
    count: usize,
    with_stock: pop_bool,
    on_problem: pop_problem_fn,
    user: *mut c_void,
    adjustments: *mut pop_array,
) -> pop_status {
    hold(world, |inner| {
        let give = optional_out(adjustments, "adjustments")?;
        let world = inner.state.world_mut()?;
        let lost = with_sources(sources, count, with_stock, on_problem, user, |sources| {
            world.reload(sources)
        })?;
        inner.report = Report::new(Vec::new(), &lost);
        give(pop_array::of(&inner.report.adjustments));
        Ok(())
    })
}

/// Gives an object of any presence an option that content declares, or takes it away, whatever its type says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_set_option(
    world: *mut pop_world,
    object: pop_object_id,
    option: pop_name,
    has: pop_bool,
) -> pop_status {
    change(world, |world| {
        Ok(world.set_option(object.into(), option.into(), has != 0)?)
    })
}

/// Whether an object has an option.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_has_option(
    world: *const pop_world,
    object: pop_object_id,
    option: pop_name,
    has: *mut pop_bool,
) -> pop_status {
    read(world, |world| {
        out(has, "has")?.write(world.has_option(object.into(), option.into())?.into());
        Ok(())
    })
}

/// Puts an object in the group of `other`, who leads a new one if it has none. With zero, the object only leaves its
/// group, and keeps what that knew. When a leader leaves or is removed, another member leads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_set_group(
    world: *mut pop_world,
    object: pop_object_id,
    other: pop_object_id,
) -> pop_status {
    change(world, |world| {
        Ok(world.set_group(object.into(), other.into())?)
    })
}

/// How often an action has succeeded of late for the NPCs of one type.
#[repr(C)]
pub struct pop_success_rate {
    /// The type.
    pub type_name: pop_name,
    /// The action.
    pub action: pop_name,
    /// From 0 to 1.
    pub rate: f32,
    /// What that multiplies the action's cost by.
    pub factor: f32,
}

/// `count` gets the number of actions that learn, once for each type that has them. `rates` gets up to `capacity` of
/// them, and may be null if that is zero. They are saved with the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_success_rates(
    world: *const pop_world,
    rates: *mut pop_success_rate,
    capacity: usize,
    count: *mut usize,
) -> pop_status {
    read(world, |world| {
        list_out(rates, capacity, count)?(world.success_rates().map(|ours| {
            let [type_name, action] = [ours.type_name, ours.action].map(|name| name.into());
            pop_success_rate {
                type_name,
                action,
                rate: ours.rate,
                factor: ours.factor,
            }
        }));
        Ok(())
    })
}

/// Sets one of those, from 0 to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_set_success_rate(
    world: *mut pop_world,
    type_name: pop_name,
    action: pop_name,
    rate: f32,
) -> pop_status {
    change(world, |world| {
        Ok(world.set_success_rate(type_name.into(), action.into(), rate)?)
    })
}

/// Stops outcomes from changing those rates, or lets them again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_freeze_learning(
    world: *mut pop_world,
    frozen: pop_bool,
) -> pop_status {
    change(world, |world| {
        world.freeze_learning(frozen != 0);
        Ok(())
    })
}

/// Puts each rate back to where content starts it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_reset_learning(world: *mut pop_world) -> pop_status {
    change(world, |world| {
        world.reset_learning();
        Ok(())
    })
}

/// Solves the planning problem in `source`, apart from any world. `cost` gets that of a cheapest plan, or -1 if there is
/// none, and `steps` the name of each of its actions, a line for each. `on_problem` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_plan_solve(
    source: *const pop_source,
    on_problem: pop_problem_fn,
    user: *mut c_void,
    cost: *mut f64,
    steps: *mut pop_bytes,
) -> pop_status {
    guard(|| {
        let cost = out(cost, "cost")?;
        let steps = out(steps, "steps")?;
        let plan = with_sources(source, 1, 0, on_problem, user, |sources| {
            Plan::solve(&sources[0])
        })?;
        cost.write(plan.as_ref().map_or(-1.0, |plan| plan.cost));
        steps.write(pop_bytes::of(
            plan.iter()
                .flat_map(|plan| &plan.steps)
                .map(|step| format!("{step}\n"))
                .collect::<String>(),
        ));
        Ok(())
    })
}
