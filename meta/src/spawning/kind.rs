//! The kinds of spawner that content declares.

use std::num::NonZeroU16;

use populace_core::{Duration, Metres, Name, Names, Reader, Spanned, Value};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::ObjectType;
use crate::spawning::spawner::MAX_SPAWN_SLOTS;

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "member", deny_unknown_fields)]
struct MemberEntry {
    /// A type.
    #[serde(rename = "type")]
    type_name: Spanned<String>,
    /// How many (1).
    count: Option<NonZeroU16>,
    /// Their level.
    level: Option<NonZeroU16>,
    /// The type of the mount that each drives.
    rides: Option<Spanned<String>>,
}

/// A kind of spawner, as content gives it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename = "spawner", deny_unknown_fields)]
pub struct SpawnerEntry {
    /// What it makes.
    members: Spanned<Vec<MemberEntry>>,
    /// The metres over which it spreads them (5).
    radius: Option<Metres>,
    /// Whether they follow the first.
    #[serde(default)]
    group: bool,
    /// When the dead are replaced (never).
    returns: Option<Returns>,
}

/// When the dead of a spawner are replaced.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename = "returns", deny_unknown_fields)]
pub(crate) struct Returns {
    /// How long after a death.
    pub(crate) after: Duration,
    /// How far off all viewers must be (the bulk range).
    pub(crate) beyond: Option<Metres>,
    /// Whether none returns before all can.
    #[serde(default)]
    pub(crate) together: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub(crate) kind: u16,
    pub(crate) level: Option<NonZeroU16>,
    /// Whether the previous member rides this one.
    pub(crate) is_mount: bool,
}

/// What a spawner makes, and by which rules.
#[derive(Clone, Debug)]
pub struct SpawnerKind {
    /// The kind's name in content.
    pub name: Name,
    pub(crate) members: Vec<Member>,
    pub(crate) radius: f32,
    pub(crate) is_group: bool,
    pub(crate) returns: Option<Returns>,
}

impl SpawnerKind {
    /// A spawner kind that makes one object of the type `kind`, and never replaces it.
    pub fn of_type(name: Name, kind: u16) -> Self {
        Self {
            name,
            members: vec![Member {
                kind,
                level: None,
                is_mount: false,
            }],
            radius: 5.0,
            is_group: false,
            returns: None,
        }
    }

    /// The type of each object that the spawner makes.
    pub fn types(&self) -> impl Iterator<Item = usize> + '_ {
        self.members.iter().map(|member| member.kind.into())
    }

    /// The type that the spawner's `nth` object rides, if any.
    pub fn mount_of(&self, nth: usize) -> Option<usize> {
        self.members
            .get(nth + 1)
            .filter(|next| next.is_mount)
            .map(|mount| mount.kind.into())
    }

    /// How many objects the spawner makes.
    pub fn size(&self) -> usize {
        self.members.len()
    }

    /// Reads a spawner kind, whose members must be of some of the `types`.
    pub fn load(
        reader: &mut Reader<'_>,
        names: &Names,
        name: Name,
        value: &Value<'_>,
        types: &[ObjectType],
    ) -> Option<Self> {
        let entry: SpawnerEntry = reader.read(value)?;
        let mut members = Vec::new();
        let known = types.iter().map(|kind| names.text(kind.name));
        for MemberEntry {
            type_name,
            count,
            level,
            rides,
        } in entry.members.get_ref()
        {
            let rider = Member {
                kind: reader.find("type", type_name, known.clone())? as u16,
                level: *level,
                is_mount: false,
            };
            let mut both = vec![rider];
            if let Some(text) = rides {
                let kind = reader.find("type", text, known.clone())?;
                if types[kind].seats == 0 {
                    return reader.fail(text.span(), "this type has no `seats`");
                }
                both.push(Member {
                    kind: kind as u16,
                    level: None,
                    is_mount: true,
                });
            }
            members.extend(both.repeat(count.map_or(1, |count| count.get().into())));
            if members.len() > MAX_SPAWN_SLOTS {
                return reader.fail(
                    type_name.span(),
                    format!("a spawner makes at most {MAX_SPAWN_SLOTS} objects"),
                );
            }
        }
        if members.is_empty() {
            return reader.fail(entry.members.span(), "a spawner needs at least one member");
        }
        Some(Self {
            name,
            members,
            radius: entry.radius.map_or(5.0, |radius| radius.0),
            is_group: entry.group,
            returns: entry.returns,
        })
    }
}
