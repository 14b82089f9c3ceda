//! Timeouts that run out before the action which they wait for can end.

use std::collections::BTreeMap;

use populace_core::{PlayDuration, Problems, Reader, Time, Value, seconds};

use super::Flaw;
use crate::Content;
use crate::content::Sections;

/// Each action whose `stand_in` outlasts its own timeout, and each node whose timeout is too short for its actions.
pub(super) fn short_timeouts(content: &Content, sections: &Sections<'_>) -> Vec<Flaw> {
    let mut search = Search {
        content,
        sections,
        tree_times: BTreeMap::new(),
        flaws: Vec::new(),
    };
    let problems = &mut Problems::default();
    sections.read("actions", problems, |reader, name, value| {
        search.action(reader, name, value)
    });
    for table in ["trees", "types", "modifiers", "options", "actions"] {
        sections.read(table, problems, |reader, name, value| {
            search.nodes(reader, name, value);
            Some(())
        });
    }
    search.flaws
}

struct Search<'a, 'i> {
    content: &'a Content,
    sections: &'a Sections<'i>,
    /// The least time of each named tree that has been worked out.
    tree_times: BTreeMap<String, Time>,
    flaws: Vec<Flaw>,
}

impl Search<'_, '_> {
    fn note(
        &mut self,
        reader: &Reader<'_>,
        name: &str,
        place: &Value<'_>,
        cause: String,
        needed: Time,
    ) {
        self.flaws.push(Flaw {
            kind: "short_timeout",
            subject: name.into(),
            written: Some(reader.source.problem(place.span(), &cause)),
            position: None,
            cause,
            remedy: format!(
                "give it a `timeout` of more than {} s, or shorten the `stand_in`",
                seconds(needed)
            ),
        });
    }

    fn action(&mut self, reader: &Reader<'_>, name: &str, value: &Value<'_>) -> Option<()> {
        let content = &self.content.0;
        let id = self.content.name(name)?;
        let action = content.definitions.action(id)?;
        let stand_in = action
            .stand_in
            .filter(|&stand_in| stand_in > action.timeout)?;
        // The task of a looping action is done at its timeout, but a crossing fails then.
        let is_crossing = content
            .rules
            .crossings
            .iter()
            .flat_map(|it| it.manners)
            .any(|manner| manner.action == id);
        if !action.loops || is_crossing {
            let which = if value.get_ref().get("timeout").is_some() {
                "its"
            } else {
                "the default"
            };
            let cause = format!(
                "`{name}` has a `stand_in` of {} s, which is longer than {which} `timeout` of {} s, so it times out",
                seconds(stand_in),
                seconds(action.timeout)
            );
            self.note(
                reader,
                name,
                value.get_ref().get("stand_in")?,
                cause,
                stand_in,
            );
        }
        Some(())
    }

    /// Looks at each node in `value`, which is part of the entry `name`.
    fn nodes(&mut self, reader: &mut Reader<'_>, name: &str, value: &Value<'_>) {
        if let Some(written) = value.get_ref().get("timeout")
            && let Some(PlayDuration(timeout)) = reader.read(written)
            && self.plays_action(value)
            && let needed = self.least_time(value)
            && needed >= timeout
        {
            let cause = format!(
                "this node of `{name}` has a `timeout` of {} s, and the `stand_in` of what it plays comes to {} s, which leaves it no time",
                seconds(timeout),
                seconds(needed)
            );
            self.note(reader, name, written, cause, needed);
        }
        for (_, child) in value
            .get_ref()
            .as_table()
            .into_iter()
            .flatten()
            .filter(|(key, _)| key.get_ref() != "with")
        {
            self.nodes(reader, name, child);
        }
        for child in value.get_ref().as_array().into_iter().flatten() {
            self.nodes(reader, name, child);
        }
    }

    /// Whether a node has more than waits in it. A timeout is a usual way to cut a wait short.
    fn plays_action(&self, node: &Value<'_>) -> bool {
        let text = |key| node.get_ref().get(key)?.get_ref().as_str();
        let is_action = |task| {
            self.content
                .name(task)
                .is_some_and(|name| self.content.0.definitions.action(name).is_some())
        };
        let tables = node
            .get_ref()
            .as_table()
            .into_iter()
            .flatten()
            .map(|(_, child)| child);
        let mut children = tables.chain(node.get_ref().as_array().into_iter().flatten());
        text("tree").is_some()
            || text("task").is_some_and(is_action)
            || children.any(|child| self.plays_action(child))
    }

    /// How long the actions and waits take that a node must play to their end so as to succeed.
    fn least_time(&mut self, node: &Value<'_>) -> Time {
        let key = |key| node.get_ref().get(key);
        let text = |name| key(name)?.get_ref().as_str();
        let children = |name| Some(key(name)?.get_ref().as_array()?.iter());
        if let Some(task) = text("task") {
            let action = self
                .content
                .name(task)
                .and_then(|name| self.content.0.definitions.action(name));
            let own = action
                .filter(|action| !action.loops)
                .and_then(|action| action.stand_in)
                .unwrap_or(0);
            let wait_time = if task == "wait" { text("time") } else { None };
            let wait = wait_time.and_then(|time| {
                let written =
                    serde::de::value::StrDeserializer::<serde::de::value::Error>::new(time);
                <PlayDuration as serde::Deserialize>::deserialize(written).ok()
            });
            wait.map_or(own, |wait| wait.0)
                .saturating_add(key("then").map_or(0, |then| self.least_time(then)))
        } else if let Some(child) = key("repeat") {
            let times =
                key("times").and_then(|times| times.get_ref().as_integer()?.as_str().parse().ok());
            self.least_time(child).saturating_mul(times.unwrap_or(0))
        } else if let Some(steps) = children("sequence") {
            steps
                .map(|step| self.least_time(step))
                .fold(0, Time::saturating_add)
        } else if let Some(parts) = children("parallel")
            && text("until").is_none_or(|until| until == "all")
        {
            parts.map(|part| self.least_time(part)).max().unwrap_or(0)
        } else if let Some(mut parts) = children("parallel")
            && text("until") == Some("first")
        {
            parts.next().map_or(0, |first| self.least_time(first))
        } else if let Some(choices) = ["select", "random", "parallel"]
            .into_iter()
            .find_map(children)
        {
            choices
                .map(|choice| self.least_time(choice))
                .min()
                .unwrap_or(0)
        } else {
            text("tree").map_or(0, |tree| self.tree_time(tree))
        }
    }

    fn tree_time(&mut self, name: &str) -> Time {
        if let Some(&time) = self.tree_times.get(name) {
            return time;
        }
        let time = self
            .sections
            .entry("trees", name)
            .map_or(0, |tree| self.least_time(tree));
        self.tree_times.insert(name.into(), time);
        time
    }
}
