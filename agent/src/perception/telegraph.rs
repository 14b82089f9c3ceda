//! Telegraphs: an attack announces where it will land a moment before it does, to NPCs as a stimulus and to the host.

use glam::{Vec2, Vec3};
use populace_core::schema::{FlagOrNumber, Table};
use populace_core::{
    Events, Metres, Names, PlayDuration, Reader, Spanned, Tickets, Time, Within, flat,
    flat_direction,
};
use populace_meta::Population;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::facts::subject::Subject;
use crate::facts::values::FactContext;
use crate::perception::delivery;
use crate::perception::rays::RayQuestion;
use crate::tasks::action::Values;
use crate::tasks::command::Commands;
use crate::tasks::task::Task;
use crate::{
    Action, AgentDefinitions, Brains, Command, CommandKind, Knowledge, PARAMETERS, Parameter,
    Scene, Stimulus,
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "telegraph", deny_unknown_fields)]
pub(crate) struct TelegraphEntry {
    /// What those in its area sense.
    stimulus: Spanned<String>,
    /// How far into the action it comes.
    at: Spanned<PlayDuration>,
    /// How far it reaches (that of the stimulus).
    radius: Option<Metres>,
    /// Its whole opening, in degrees (all round).
    angle: Option<Within<0, 360>>,
    /// Makes it point so many degrees to the right of the body's facing.
    turn: Option<Within<-180, 180>>,
    /// Whether it lies round the target.
    #[serde(default)]
    on_target: bool,
    /// The parameters of the stimulus.
    #[serde(default)]
    #[schemars(with = "Table<FlagOrNumber>")]
    parameters: Values,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Telegraph {
    /// A place in `AgentDefinitions::stimuli`.
    kind: usize,
    /// How far into its action it comes.
    at: Time,
    radius: f32,
    /// The degrees of its opening, or zero for all round.
    angle: f32,
    /// The turn from the body's facing to its own. Without one it points at the subject of the action.
    turn: Option<Vec2>,
    /// Whether it lies round that subject, and not round the attacker.
    on_target: bool,
    parameters: [Parameter; PARAMETERS],
}

impl TelegraphEntry {
    pub(crate) fn compile(
        self,
        reader: &mut Reader<'_>,
        names: &Names,
        definitions: &AgentDefinitions,
        stand_in: Option<PlayDuration>,
    ) -> Option<Telegraph> {
        if stand_in.is_some_and(|length| self.at.get_ref().0 >= length.0) {
            return reader.fail(
                self.at.span(),
                "the action's `stand_in` is over by then, so this would never come",
            );
        }
        let number = reader.find(
            "stimulus",
            &self.stimulus,
            definitions.stimuli.iter().map(|kind| names.text(kind.name)),
        )?;
        let kind = &definitions.stimuli[number];
        let mut parameters = [Parameter::default(); PARAMETERS];
        for (parameter, &(name, _, number)) in parameters.iter_mut().zip(&kind.parameters) {
            parameter.name = name;
            parameter.number = number;
        }
        for (key, value) in &self.parameters {
            let nth = reader.find(
                "parameter",
                key,
                kind.parameters.iter().map(|it| names.text(it.0)),
            )?;
            let flag = value.get_ref().as_bool().map(f64::from);
            let given = flag
                .or(value.get_ref().as_float())
                .or(value.get_ref().as_integer().map(|it| it as f64));
            let given = given
                .map(|it| it as f32)
                .filter(|&it| it.is_finite() && kind.parameters[nth].1.has(it));
            parameters[nth].number = given
                .or_else(|| reader.fail(value.span(), "the stimulus has no such value for this"))?;
        }
        let turn = |degrees: Within<-180, 180>| libm::sincosf(degrees.0.to_radians());
        Some(Telegraph {
            kind: number,
            at: self.at.get_ref().0,
            radius: self.radius.map_or(kind.radius, |radius| radius.0),
            angle: self.angle.map_or(0.0, |angle| angle.0),
            turn: self
                .turn
                .map(turn)
                .map(|(sine, cosine)| Vec2::new(cosine, sine)),
            on_target: self.on_target,
            parameters,
        })
    }
}

impl Action {
    /// Whether the time for its telegraph has come in this frame, for a `task` that plays it.
    #[inline]
    pub(crate) fn is_announced_now(&self, scene: &Scene<'_>, task: &Task) -> bool {
        let last_frame = scene.now().saturating_sub(scene.setting.clocks.step)..scene.now();
        self.telegraph.is_some_and(|it| {
            last_frame.contains(
                &task
                    .deadline
                    .saturating_sub(self.timeout)
                    .saturating_add(it.at),
            )
        })
    }
}

pub(crate) fn announce(
    scene: &Scene<'_>,
    population: &mut Population,
    brains: &mut Brains,
    knowledge: &mut Knowledge,
    rays: &mut Tickets<RayQuestion>,
    commands: &mut Commands,
    agent: usize,
    channel: usize,
    action: &Action,
    active: &[u32],
    events: &mut Events,
) {
    let Some(telegraph) = &action.telegraph else {
        return;
    };
    let fact_context = &FactContext::new(scene, &population.objects, &population.places, knowledge);
    let view = brains.view(fact_context, agent);
    let object = brains.object[agent];
    let here = view.position();
    let own = population.objects.facing[view.row];
    let aimed_at = view
        .locate(action.subject.unwrap_or(Subject::Target))
        .map(|spot| spot.place);
    let turned = telegraph
        .turn
        .map(|turn| turn.rotate(flat(own)))
        .map(|it| Vec3::new(it.x, 0.0, it.y));
    let facing = turned
        .or_else(|| flat_direction(aimed_at? - here))
        .unwrap_or(own);
    let place = match aimed_at {
        Some(place) if telegraph.on_target => place,
        _ => here,
    };
    let task = &view.tasks[channel];

    let mut command = Command::new(
        CommandKind::Telegraph,
        object,
        scene.definitions.tasks[task.number as usize].name,
        place,
        facing,
    );
    command.id = task.command;
    command.destination = (place + facing * telegraph.radius).into();
    command.angle = telegraph.angle;
    command.parameters = telegraph.parameters;
    commands.list.push(command);
    let stimulus = Stimulus {
        source: object,
        radius: telegraph.radius,
        facing: facing.into(),
        angle: telegraph.angle,
        parameters: Some(telegraph.parameters.map(|parameter| parameter.number)),
        ..Stimulus::new(scene.definitions.stimuli[telegraph.kind].name, place.into())
    };
    _ = delivery::take_stimulus(
        scene, population, brains, knowledge, rays, active, &stimulus, events,
    );
}
