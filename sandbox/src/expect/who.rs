//! Whom an expectation is about.

use std::collections::BTreeSet;

use populace::internal::Spanned;
use populace::{Content, Name, ObjectId};

use crate::run::Named;
use crate::{Error, Stage};

/// Whom something is about.
pub(crate) enum Who {
    Everyone,
    Type(Name),
    Named(String, BTreeSet<ObjectId>),
}

impl Who {
    pub(crate) fn new(
        stage: &Stage,
        content: &Content,
        named: &Named,
        who: &Spanned<String>,
    ) -> Result<Self, Error> {
        let text = who.get_ref();
        let unknown = |_| {
            stage
                .scenario
                .problem(
                    who,
                    format!("no object, player, spawner or type is called `{text}`"),
                )
                .into()
        };
        match named.get(text) {
            Some(ids) => Ok(Self::Named(text.clone(), ids.iter().copied().collect())),
            None => content.type_named(text).map(Self::Type).map_err(unknown),
        }
    }

    pub(crate) fn has(&self, id: ObjectId, type_name: impl FnOnce() -> Option<Name>) -> bool {
        match self {
            Self::Everyone => true,
            Self::Type(name) => type_name() == Some(*name),
            Self::Named(_, ids) => ids.contains(&id),
        }
    }

    /// Takes in those whom spawners have made since.
    pub(crate) fn refresh(&mut self, named: &Named) {
        if let Self::Named(name, ids) = self {
            ids.extend(named.get(name).into_iter().flatten());
        }
    }
}
