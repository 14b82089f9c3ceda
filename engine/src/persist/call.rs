//! The record of each call, and its replay. Both follow from the table in `api/calls.rs`.

use std::borrow::Cow;

use populace_core::{Damage, ObjectId, Source, decode};
use serde::{Deserialize, Serialize, Serializer};

use crate::api::calls::call_table;
use crate::persist::recording::{FrameEnd, Given, as_bytes, damaged};
use crate::{
    Area, AreaId, Directive, Errand, Error, FactValue, GateState, Level, Marker, Name, NewObject,
    NewStatic, Position, Post, Preference, PreparedLevel, Prop, PropId, QuestGoal, Targeting,
    Volume, VolumeId, World,
};

/// The number of the record that begins a frame.
pub(crate) const STEP: u32 = 0;
/// The number of the record that ends a frame.
pub(crate) const STEPPED: u32 = 1;

/// A file that is the argument of a call. It is written in one piece, which is faster than byte by byte.
#[derive(Serialize, Deserialize)]
pub(crate) struct Bytes<'a>(#[serde(serialize_with = "as_bytes")] pub(crate) &'a [u8]);

/// What a replay keeps of a call's return value: whether the world took the call, or why it refused.
pub(crate) type Acceptance = Result<(), Error>;

/// The return value of a call.
trait Returned {
    fn acceptance(self) -> Acceptance;
}

impl Returned for () {
    fn acceptance(self) -> Acceptance {
        Ok(())
    }
}

impl<T> Returned for Result<T, Error> {
    fn acceptance(self) -> Acceptance {
        self.map(drop)
    }
}

/// Reads the next value from the `body` of a call's record.
pub(crate) fn read<'a, T: Deserialize<'a>>(body: &mut &'a [u8]) -> Result<T, Error> {
    decode(body, "a call").map_err(damaged)
}

fn prepare_level(world: &World, file: &[u8]) -> Result<PreparedLevel, Error> {
    PreparedLevel::new(&world.host, &Level::from_bytes(file)?, world.content())
}

macro_rules! records {
    (
        |$world:ident|
        $($number:literal => $call:ident $(($($argument:ident: $type:ty),+))? {
            replay: $replay:expr,
            fuzz: $fuzz:tt,
        })+
    ) => {
        /// Each record after the first: a number, and then the arguments. A call that was refused changed nothing,
        /// and is not noted.
        ///
        /// The numbers are discriminants, so one that is used twice does not compile. A replay builds no `Call`, so a
        /// call that no method notes is dead code, and does not compile either.
        #[deny(dead_code)]
        #[repr(u32)]
        pub(crate) enum Call<'a> {
            /// A frame begins. It is noted before it runs, so the recording of a crash has the input that caused it.
            Step(Given<'a>) = STEP,
            Stepped(FrameEnd<'a>) = STEPPED,
            $($call $(($($type),+))? = $number,)+
        }

        impl Serialize for Call<'_> {
            fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                match self {
                    Self::Step(given) => (STEP, given).serialize(out),
                    Self::Stepped(end) => (STEPPED, end).serialize(out),
                    $(Self::$call $(($($argument),+))? => {
                        let number: u32 = $number;
                        (number, $($($argument),+)?).serialize(out)
                    })+
                }
            }
        }

        /// Makes the call with this `number` again. It is an error if the record is damaged, but not if the world
        /// refuses the call.
        pub(crate) fn repeat<'a>(
            $world: &mut World,
            number: u32,
            mut arguments: &'a [u8],
        ) -> Result<Acceptance, Error> {
            match number {
                $($number => {
                    $($(let $argument: $type = read(&mut arguments)?;)+)?
                    Ok($replay.acceptance())
                })+
                _ => Err(damaged(Damage::new("its part `a call` makes no sense"))),
            }
        }
    };
}

call_table!(records);
