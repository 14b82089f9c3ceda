//! `populace explain`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::PathBuf;

use populace::{Candidate, Dropped, ObjectId, Presence, Replay, Settings};
use populace_sandbox::{Error, Overrides, Run, Scenario};
use serde_json::{Value, json};

use crate::files::in_file;
use crate::machine::Machine;
use crate::report::dossier::{Answer, named_terms};
use crate::report::focus::is_called;
use crate::report::page::short;
use crate::report::{Moment, milliseconds};
use crate::{Report, progress, run};

/// How many of a query's candidates the text lists.
const LISTED: usize = 5;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A built-in scenario, a TOML file or a recording
    source: PathBuf,
    /// Its id, such as 12v1, its name in the scenario, or its type
    #[arg(long, value_name = "WHO")]
    npc: String,
    /// Seconds from the start
    #[arg(long, value_name = "SECONDS", value_parser = run::amount, allow_negative_numbers = true)]
    at: f64,
    /// List every fact, and not only those that the rest speaks of
    #[arg(long)]
    facts: bool,
    /// For a scenario, as in `run`
    #[arg(long)]
    seed: Option<u64>,
    /// For a scenario, as in `run`
    #[arg(long)]
    lockstep: bool,
    #[command(flatten)]
    machine: Machine,
}

/// Keeps the last position query of each who may be meant.
struct Listener<'a>(&'a Arguments, BTreeMap<ObjectId, Answer>);

pub(crate) fn run(arguments: &Arguments) -> Result<Report, Error> {
    let path = &arguments.source;
    let host = arguments.machine.host()?;
    let end = milliseconds(arguments.at);
    let mut listener = Listener(arguments, BTreeMap::new());
    if let Some(bytes) = std::fs::read(path)
        .ok()
        .filter(|bytes| Replay::recognises(bytes))
    {
        if arguments.seed.is_some() || arguments.lockstep {
            return Err(in_file(path)("a recording has its own seed and budgets"));
        }
        let mut replay = Replay::open(bytes, &host).map_err(in_file(path))?;
        let mut playing = progress::bar("Replaying");
        replay.read_in_metres();
        while milliseconds(replay.seconds()) < end {
            if !replay.step().map_err(in_file(path))? {
                return Err(in_file(path)(format!(
                    "it ends at {:.2} s, before --at",
                    replay.seconds()
                )));
            }
            listener.take(&Moment::of_replay(&replay));
            playing((replay.seconds() / arguments.at) as f32);
        }
        return listener.answer(&Moment::of_replay(&replay));
    }
    let overrides = Overrides {
        seed: arguments.seed,
        ..Overrides::default()
    };
    let stage = crate::stage::build(Scenario::open(path)?, &overrides, host.threads)?;
    let mut run = Run::new(
        &stage,
        &host,
        if arguments.lockstep {
            Settings::lockstep()
        } else {
            Settings::default()
        },
    )?;
    let frames = run::frames(arguments.at);
    let mut running = progress::bar("Running");
    for frame in 0..frames {
        run.step(&mut ())?;
        listener.take(&Moment::of_run(&run, 0.0));
        running(frame as f32 / frames as f32);
    }
    listener.answer(&Moment::of_run(&run, 1.0))
}

impl Listener<'_> {
    fn is_meant(&self, moment: &Moment<'_>, id: ObjectId) -> bool {
        let type_name = moment
            .world
            .object(id)
            .map(|object| object.type_name)
            .unwrap_or_default();
        is_called(
            &self.0.npc,
            id,
            moment.name_of(id),
            moment.world.content().text(type_name),
        )
    }

    fn take(&mut self, moment: &Moment<'_>) {
        self.1
            .iter_mut()
            .for_each(|(&id, answer)| _ = answer.settle(moment.world, id));
        let meant: Vec<_> = moment
            .world
            .answered()
            .filter(|&id| self.is_meant(moment, id))
            .collect();
        self.1.extend(
            meant
                .into_iter()
                .filter_map(|id| Some((id, Answer::of(moment.world, id, moment.time)?))),
        );
    }

    fn answer(&self, moment: &Moment<'_>) -> Result<Report, Error> {
        let world = moment.world;
        let seconds = f64::from(moment.time) / 1e3;
        let mut meant: Vec<_> = world
            .objects()
            .filter(|&id| self.is_meant(moment, id))
            .collect();
        meant.sort_by_key(|&id| {
            world
                .object(id)
                .is_none_or(|object| object.presence != Presence::Real)
        });
        let Some((&id, others)) = meant.split_first() else {
            let known = world.objects().filter_map(|id| {
                Some([
                    moment.name_of(id),
                    world.content().text(world.object(id)?.type_name),
                ])
            });
            let known: BTreeSet<_> = known.flatten().filter(|name| !name.is_empty()).collect();
            let known = known.into_iter().collect::<Vec<_>>().join(", ");
            return Err(Error::Request(format!(
                "--npc {}: at {seconds} s nobody has that id, name or type; there are: {known}",
                self.0.npc
            )));
        };
        let whole = format!(
            "At {seconds:.2} s, {}",
            world.explain(id).unwrap_or_default()
        );
        let mut text = if self.0.facts {
            whole
        } else {
            without_idle_facts(&whole)
        };
        let query = self.1.get(&id);
        query
            .map(|answer| describe(answer, &mut text))
            .transpose()
            .expect("writing to a string cannot fail");
        let others: Vec<_> = others.iter().map(ObjectId::to_string).collect();
        if !others.is_empty() {
            text += &format!(
                "{} more fit `{}`, such as: {}\n",
                others.len(),
                self.0.npc,
                others[..others.len().min(8)].join(", ")
            );
        }
        let notes = world.notes(id).into_iter().flatten().map(|note| {
            let topic = note.topic.name();
let verdict = note.verdict.name();
let name = world.content().text(note.name);
            json!({ "topic": topic, "verdict": verdict, "depth": note.depth, "name": name, "value": short(note.value), "text": note.text })
        });
        let query = query.map(|answer| {
            let candidates = answer.candidates.iter().map(|Candidate { position, terms, dropped, .. }| {
                let parts: Value = named_terms(terms).into_iter().map(|(name, term)| (name, short(term))).collect();
                json!({ "position": position.position.map(short), "score": short(terms.sum()), "terms": parts, "dropped": dropped.name() })
            });
            json!({ "t": f64::from(answer.time) / 1e3, "preset": answer.preset, "taken": answer.taken, "candidates": candidates.collect::<Value>() })
        });
        let json = json!({ "t": seconds, "id": id.to_string(), "notes": notes.collect::<Value>(), "query": query, "others": others });
        Ok(Report {
            text,
            json,
            passed: true,
        })
    }
}

/// An explanation without the facts that none of its other lines speaks of.
fn without_idle_facts(text: &str) -> String {
    let others = text.lines().filter(|line| !line.starts_with("fact "));
    let words: BTreeSet<_> = others
        .flat_map(|line| line.split([' ', '(', ')', ',', ':']))
        .collect();
    let is_idle = |line: &str| {
        line.strip_prefix("fact ")
            .and_then(|rest| rest.split(':').next())
            .is_some_and(|fact| !words.contains(fact))
    };
    text.split_inclusive('\n')
        .filter(|line| !is_idle(line))
        .collect()
}

fn describe(
    Answer {
        time,
        preset,
        candidates,
        taken,
        ..
    }: &Answer,
    out: &mut String,
) -> std::fmt::Result {
    writeln!(
        out,
        "last position query: {preset} at {:.2} s, with {} candidates",
        f64::from(*time) / 1e3,
        candidates.len()
    )?;
    for (
        nth,
        Candidate {
            position,
            terms,
            dropped,
            ..
        },
    ) in candidates.iter().enumerate().take(LISTED)
    {
        let parts = named_terms(terms)
            .into_iter()
            .filter(|term| term.1 != 0.0)
            .map(|(name, term)| format!("{name} {term:+.1}"));
        let fate = match dropped {
            _ if *taken == Some(nth) => "taken",
            Dropped::No => "kept",
            dropped => dropped.name(),
        };
        writeln!(
            out,
            "  {:.1?}: {fate}, {:.1} = {}",
            position.position,
            terms.sum(),
            parts.collect::<Vec<_>>().join(", ")
        )?;
    }
    let counts = Dropped::ALL[1..].iter().map(|&why| {
        (
            why.name(),
            candidates.iter().filter(|it| it.dropped == why).count(),
        )
    });
    let counts: Vec<_> = counts
        .filter(|it| it.1 > 0)
        .map(|(why, count)| format!("{count} {why}"))
        .collect();
    writeln!(
        out,
        "  dropped: {}",
        if counts.is_empty() {
            "none".into()
        } else {
            counts.join(", ")
        }
    )
}
