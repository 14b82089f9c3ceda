//! The stages of a journey.

use populace_core::code;

code! {
    /// How far a [`Journey`] has come.
    pub struct Stage {
        /// Going nowhere.
        STILL = 0,
        /// On the network, or on the way to it.
        TRAVELLING = 1,
        /// Past the last node, and heading straight for the goal.
        APPROACHING = 2,
        /// At the goal.
        ARRIVED = 3,
        /// It has failed.
        NO_ROUTE = 4,
        /// A body has come to a gate that it must cross.
        AT_GATE = 5,
        /// It is walking to that gate's panel.
        TO_PANEL = 6,
        /// It is where the crossing begins, and waits for the host to play that.
        CROSSING = 7,
        /// A flier has taken off, and climbs.
        RISING = 8,
        /// It flies level, to above its goal.
        CRUISING = 9,
        /// It comes down.
        LANDING = 10,
        /// The host is taking a body to its goal.
        HOSTED = 11,
    }
}
