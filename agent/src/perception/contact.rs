//! What an NPC knows of each hostile: only what it has sensed or been told.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{ObjectId, Ticket, Tickets, Time};
use populace_meta::Objects;

use crate::directive::Directive;
use crate::facts::bias;
use crate::perception::rays::RayQuestion;
use crate::squad::Squads;
use crate::{Brains, Scene};

/// The most hostiles that one NPC keeps track of.
pub(crate) const CONTACTS: usize = 4;

/// What one NPC knows of one hostile.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Contact {
    /// Null in a free place.
    pub object: ObjectId,
    /// The open ray to it. A contact is kept while it has one, so an agent never has more than `CONTACTS` open.
    pub(crate) ray: Ticket,
    /// When it was last sensed, by this NPC or by the one who told.
    pub(crate) seen_at: Time,
    /// When the NPC last saw it with its own eyes, or else first learnt of it.
    pub(crate) sighted_at: Time,
    /// Its last known position: where to walk, and where to aim.
    pub(crate) position: Vec3,
    pub(crate) aim: Vec3,
    /// The lowest keep their places.
    pub(crate) rank: f32,
    /// The alertness that the sight of it adds in a second. It is infinite where that starts combat.
    pub(crate) rate: f32,
    /// The threat from what it has done, which decays; or all of its threat, if a script has fixed that.
    pub(crate) threat: f32,
    /// The seconds for which it has been the target, and in sight, without a break.
    pub(crate) steady: f32,
    pub(crate) is_fixed: u8,
    /// 1 if it is known to be there and hostile, and not forgotten.
    pub(crate) known: u8,
    /// 1 if it was in a cone at the last look.
    pub(crate) in_cone: u8,
    /// 1 if it is in a cone, and the last ray was clear.
    pub(crate) visible: u8,
    /// 1 if Resolve should ask for a ray.
    pub(crate) wants_ray: u8,
    /// 1 if it was in cover at the last look that found it.
    pub(crate) in_cover: u8,
    /// 1 if what is known of it is from the NPC's own senses.
    pub(crate) is_first_hand: u8,
    /// 1 if a ray has just found it dead.
    pub is_body: u8,
}

impl Contact {
    /// Itself, if it is known. The first contact is the target, if this gives it.
    #[inline]
    pub(crate) fn if_known(&self) -> Option<&Self> {
        (self.known == 1).then_some(self)
    }

    pub(crate) fn of(object: ObjectId, position: Vec3) -> Self {
        Self {
            object,
            position,
            ..Self::zeroed()
        }
    }

    /// Whether it should give up its place only for another that is known.
    pub(crate) fn is_pressing(&self) -> bool {
        self.known == 1 && (self.is_fixed == 1 || self.threat >= 1.0)
    }
}

/// The place of `object` among `contacts`. If it has none it gets a free one, or that of one that ranks after `rank`.
pub(crate) fn place_for(
    contacts: &mut [Contact; CONTACTS],
    object: ObjectId,
    rank: f32,
) -> Option<usize> {
    contacts
        .iter()
        .position(|contact| contact.object == object)
        .or_else(|| {
            let free = contacts.iter().position(|contact| contact.object.is_null());
            let spare = |&place: &usize| {
                contacts[place].ray.is_null()
                    && (place > 0 || contacts[0].known == 0)
                    && !contacts[place].is_pressing()
            };
            let weakest = (0..CONTACTS)
                .filter(spare)
                .max_by(|&a, &b| contacts[a].rank.total_cmp(&contacts[b].rank));
            let place = free.or(weakest.filter(|&place| contacts[place].rank > rank))?;
            contacts[place] = Contact::of(object, Vec3::ZERO);
            Some(place)
        })
}

/// Where one at `from` aims at a hostile that it cannot see, and takes to be at `place`.
pub(crate) fn aim_at(
    scene: &Scene<'_>,
    objects: &Objects,
    other: usize,
    place: Vec3,
    from: Vec3,
) -> Vec3 {
    scene
        .covers
        .peek_point(place, from)
        .unwrap_or(place + Vec3::Y * scene.agent_type(objects, other).eye_height)
}

/// Has the NPC `agent` know that the hostile `news` is about was there at its time, unless it knows better. That is
/// combat. Returns the contact, if there is room for it.
pub(crate) fn learn<'a>(
    scene: &Scene<'_>,
    brains: &'a mut Brains,
    squads: &'a Squads,
    agent: usize,
    news: &Contact,
) -> Option<&'a mut Contact> {
    // A member of a party is told of its foes by that alone.
    (squads.duties[agent].allegiance.is_member == 0).then_some(())?;
    let contacts = &mut brains.contacts[agent];
    let alert = &mut brains.alert[agent];
    alert.fight(news.seen_at, scene.now());
    // What others tell does not push out what it sees itself.
    let contact = &mut contacts[place_for(
        contacts,
        news.object,
        if news.is_first_hand == 1 { -1.0 } else { 1.0 },
    )?];
    brains.awake[agent] |= contact.known ^ 1;
    if contact.visible == 0 && (contact.known == 0 || contact.seen_at < news.seen_at) {
        contact.seen_at = news.seen_at;
        contact.position = news.position;
        contact.aim = news.aim;
        contact.is_first_hand = news.is_first_hand;
        contact.in_cover = news.in_cover;
        contact.rank = 1.0;
    }
    contact.sighted_at = if contact.known == 0 {
        contact.sighted_at.max(news.seen_at)
    } else {
        contact.sighted_at
    };
    contact.known = 1;
    Some(contact)
}

/// If the NPC `agent` has no place for `other`, has it forget the hostile whose deeds are least, unless those are worth
/// more than `threat`. It keeps its target, and those that a script has fixed.
pub(crate) fn make_room(
    brains: &mut Brains,
    squads: &Squads,
    rays: &mut Tickets<RayQuestion>,
    agent: usize,
    other: ObjectId,
    threat: f32,
) {
    let contacts = &mut brains.contacts[agent];
    if squads.duties[agent].allegiance.is_member == 0
        && contacts
            .iter()
            .all(|contact| contact.object != other && !contact.object.is_null())
        && let Some(least) = contacts[1..]
            .iter_mut()
            .filter(|contact| contact.is_fixed == 0 && contact.threat < threat)
            .min_by(|a, b| a.threat.total_cmp(&b.threat))
    {
        rays.close(std::mem::replace(least, Contact::zeroed()).ray);
    }
}

/// Has the NPC `agent` know of the hostile in the row `other`, as if that were at `place` now.
pub(crate) fn learn_of<'a>(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &'a mut Brains,
    squads: &'a Squads,
    agent: usize,
    other: usize,
    place: Vec3,
) -> Option<&'a mut Contact> {
    let aim = aim_at(
        scene,
        objects,
        other,
        place,
        objects.position(brains.object[agent].index()),
    );
    learn(
        scene,
        brains,
        squads,
        agent,
        &Contact {
            seen_at: scene.now(),
            aim,
            is_first_hand: 1,
            ..Contact::of(objects.id(other), place)
        },
    )
}

/// Adds to the threat that `other` is to the NPC `agent`, which then knows where that is. Returns false if `other`
/// is no real hostile, or all its contacts are fixed.
pub fn add_threat(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    squads: &Squads,
    rays: &mut Tickets<RayQuestion>,
    agent: usize,
    other: ObjectId,
    amount: f32,
) -> bool {
    let Some(other) = scene.hostile(objects, brains.object[agent].index(), other) else {
        return false;
    };
    make_room(
        brains,
        squads,
        rays,
        agent,
        objects.id(other),
        f32::INFINITY,
    );
    let Some(contact) = learn_of(
        scene,
        objects,
        brains,
        squads,
        agent,
        other,
        objects.position(other),
    ) else {
        return false;
    };
    contact.threat += if contact.is_fixed == 0 { amount } else { 0.0 };
    brains.wake(agent);
    true
}

/// Fixes that threat, or with `None` lets it go again. Meanwhile `other` is not forgotten.
pub fn fix_threat(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    squads: &Squads,
    rays: &mut Tickets<RayQuestion>,
    agent: usize,
    other: ObjectId,
    threat: Option<f32>,
) -> bool {
    let is_hostile =
        threat.is_none() || add_threat(scene, objects, brains, squads, rays, agent, other, 0.0);
    for contact in brains.contacts[agent]
        .iter_mut()
        .filter(|contact| contact.object == other && is_hostile)
    {
        contact.threat = threat.unwrap_or(0.0);
        contact.is_fixed = threat.is_some().into();
    }
    is_hostile
}

/// The target of the NPC `agent`, or null.
pub fn target_of(objects: &Objects, brains: &Brains, agent: usize) -> ObjectId {
    let target = brains.contacts[agent][0]
        .if_known()
        .map(|contact| contact.object);
    target
        .filter(|&target| objects.ids.row(target).is_some())
        .unwrap_or_default()
}

/// Tells all who are under `directive` where a hostile is, and adds to its threat.
pub(crate) fn point_out(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    squads: &Squads,
    rays: &mut Tickets<RayQuestion>,
    directive: &Directive,
    hostile: ObjectId,
    threat: f32,
) {
    for place in squads.directives.roster(directive.id) {
        if let Some(agent) = bias::agent_under(
            objects,
            squads,
            directive,
            squads.directives.rosters[place].object,
        ) {
            let awake = brains.awake[agent] | u8::from(threat > 0.0);
            add_threat(scene, objects, brains, squads, rays, agent, hostile, threat);
            brains.awake[agent] = awake;
        }
    }
}
